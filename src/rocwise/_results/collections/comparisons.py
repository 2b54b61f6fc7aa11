"""The tests of every pair among several models."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeVar

import numpy as np

from rocwise._common.atomic import PathLike
from rocwise._common.errors import InputError, listed
from rocwise._common.export import saved
from rocwise._common.lazy import lazy
from rocwise._common.text import interval_text, number_text, p_value_text, value_text
from rocwise._inference.comparing.compare import compare
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.many_pairs import Crowd, PairInCrowd
from rocwise._inference.comparing.question import Question
from rocwise._inference.comparing.several import JointTest, adjusted
from rocwise._inference.comparing.venkatraman import CurveComparison
from rocwise._inference.comparing.verdicts import gate_markdown
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._results.display import ROWS_SHOWN, Displayed, Summary, Table

Test = TypeVar("Test", bound=Comparison | CurveComparison)
OPERATORS = {"difference": "-", "ratio": "/"}
MOST_PAIRS_SHOWN = 66  # Those of 12 models.
MANY_PAIRS = 28  # Those of 8, from which on one covariance matrix is quicker.
TWO_SIDED: dict[str, Any] = {"alternative": "two-sided", "margin": 0}
EVERY_OTHER: Any = ...
UNNAMED: Any = ...


def pairs_of(keys: list[Any], baseline: Any) -> Iterator[tuple[Any, Any]]:
    """Each other key with the baseline, or with EVERY_OTHER."""
    if baseline is EVERY_OTHER:
        return combinations(keys, 2)
    return ((key, baseline) for key in keys if key != baseline)


def asked_of(parts: Any, first: Any, second: Any, measure: Any, against: Any) -> tuple[Any, Any]:
    """The measure and the baseline of `parts.compare`, which names two keys or none."""
    baseline = parts._baseline(against)
    if second is not UNNAMED:
        if baseline is not EVERY_OTHER:
            raise InputError(
                f"Two {parts._nouns} are named, and against too. Leave out one or the other."
            )
        if parts._index(first) == parts._index(second):
            raise InputError(f"Both {parts._nouns} are {first!r}. Name two different ones.")
    elif first is not UNNAMED:
        if first in parts or measure or not (callable(first) or isinstance(first, str)):
            raise InputError(
                f"Only one {parts._noun} is named, {first!r}. Name a second, or none to compare "
                "all; measure= says by what."
            )
        measure = first
    return measure or parts._headline, baseline


def every_pair(
    results: Mapping[Any, Any], names: list[tuple[Any, Any]], options: dict[str, Any]
) -> dict[tuple[Any, Any], Any]:
    """`compare` of the estimates, or curves, of each two names."""

    def test(first: Any, second: Any) -> Any:
        return compare(results[first], results[second], **options)

    lead = test(*names[0])  # It checks the options for all.
    crowd = None
    if len(names) >= max(MANY_PAIRS, len(results)) and can_share_sums(lead, options):
        are_estimates = all(isinstance(each, Estimate) for each in results.values())
        crowd = Crowd.of(list(map(statistic_of, results.values()))) if are_estimates else None
    if crowd is None:
        return {names[0]: lead} | {pair: test(*pair) for pair in names[1:]}
    question = Question.like(lead, crowd.statistics[:2], options.get("method"))
    place = {name: index for index, name in enumerate(results)}
    return {(a, b): question.of_pair(PairInCrowd(crowd, place[a], place[b])) for a, b in names}


def can_share_sums(test: Any, options: Mapping[str, Any]) -> bool:
    """Whether more tests like this one can take their sums over rows together."""
    if not isinstance(test, Comparison) or test.scale != "difference":
        return False
    return options.get("paired") in (None, True) and options.get("method") != "bootstrap"


def pairs_table(
    pairs: list[tuple[tuple[Any, Any], Any]], p_adjusted: Iterable[float], *columns: str
) -> Table:
    """One row for each two names and their test."""
    first, second = np.array([(str(first), str(second)) for (first, second), _ in pairs]).T
    table = Table(first=first, second=second)
    for column in (*columns, "statistic", "p_value"):
        table[column] = np.array([getattr(test, column) for _, test in pairs])
    table["p_adjusted"] = np.array(list(p_adjusted))
    return table


def difference_cells(test: Comparison) -> list[str]:
    """A difference and its interval, for a summary's grid. An undefined one has no interval."""
    ends = test.low, test.high
    interval = "" if np.isnan(ends).all() else interval_text(*ends)
    return [value_text(test.difference, *ends), interval]


@dataclass(frozen=True, repr=False)
class _Pairs(Displayed, Mapping[tuple[Any, Any], Test]):
    pairs: dict[tuple[Any, Any], Test]
    adjust: str | None

    def __getitem__(self, names: tuple[Any, Any]) -> Test:
        if names not in self.pairs:
            raise KeyError(f"There is no pair {names!r}. The pairs are {listed(self.pairs)}.")
        return self.pairs[names]

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return iter(self.pairs)

    def __len__(self) -> int:
        return len(self.pairs)

    @lazy
    def adjusted(self) -> dict[tuple[Any, Any], float]:
        """Each pair's p-value, allowing for the number of pairs."""
        p_values = adjusted(np.array([test.p_value for test in self.values()]), self.adjust)
        return dict(zip(self, p_values.tolist(), strict=True))

    def _record(self) -> dict[str, Any]:
        pairs = [
            {"first": str(a), "second": str(b), **test._record(), "p_adjusted": self.adjusted[a, b]}
            for (a, b), test in self.pairs.items()
        ]
        return {"comparisons": pairs, "adjust": self.adjust}

    def _table(self, *columns: str) -> Table:
        return pairs_table(list(self.pairs.items()), self.adjusted.values(), *columns)

    def _grid(
        self, headers: list[str], cells: Callable[[Test], list[str]], operator: str = "-"
    ) -> list[list[str]]:
        grid = [["", *headers, "p", f"p ({self.adjust or 'unadjusted'})"]]
        for first, second in self._shown:
            test = self[first, second]
            p_values = map(p_value_text, (test.p_value, self.adjusted[first, second]))
            grid.append([f"{first} {operator} {second}", *cells(test), *p_values])
        return grid

    @lazy
    def _shown(self) -> list[tuple[Any, Any]]:
        """Every pair if they are few, or one for each model; or else the clearest."""
        pairs = list(self)
        if len(pairs) <= max(MOST_PAIRS_SHOWN, len({first for first, _ in pairs})):
            return pairs
        order = np.argsort([test.p_value for test in self.values()], kind="stable")
        return [pairs[index] for index in order[:ROWS_SHOWN]]

    @property
    def _cut_short(self) -> list[str]:
        note = f"The {ROWS_SHOWN} lowest p-values of {len(self):,}; table() has all."
        return [note] * (len(self._shown) < len(self))


@dataclass(frozen=True, repr=False)
class Comparisons(_Pairs[Comparison]):
    """Every pair of models, keyed by their two names, and one test that all are equal.

    Attributes
    ----------
    joint
        That test, with its `statistic` and `p_value`.
    adjust
        How `adjusted` allows for the number of pairs.

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = {"old": [7, 2, 6, 3, 8, 4, 5, 1], "new": [8, 7, 6, 3, 5, 4, 2, 1]}
    >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
    >>> tests = m.compare()
    >>> tests["old", "new"].difference, round(tests.joint.p_value, 3)
    (-0.375, 0.066)
    """

    joint: JointTest

    def table(self) -> Table:
        """One row a pair; `p_adjusted` allows for the number of pairs."""
        return self._table(*self._columns)

    @property
    def _columns(self) -> list[str]:
        are_ratios = next(iter(self.pairs.values())).scale == "ratio"
        return [*["scale"] * are_ratios, "difference", "low", "high"]

    def to_markdown(self, path: PathLike | None = None) -> str:
        """A gate's verdict on all the tests, with their values, for a comment on a pull request.

        Parameters
        ----------
        path
            A file to write as well, whole or not at all.

        Returns
        -------
        str
            The Markdown, in which names show as they are. It lists at most the 20 worst tests.
        """
        return saved(gate_markdown(self.pairs), path, "markdown")

    def _record(self) -> dict[str, Any]:
        return super()._record() | {"joint": self.joint}

    def _summary(self) -> Summary:
        lead = next(iter(self.pairs.values()))
        headers = [lead.scale, f"{100 * lead.level:g}% CI"]
        grid = self._grid(headers, difference_cells, OPERATORS[lead.scale])
        methods = ", ".join(dict.fromkeys(test.method for test in self.pairs.values()))
        return Summary(
            f"{lead.name} ({methods}{lead.sides})",
            grid,
            True,
            [*self._cut_short, f"All equal? {self.joint}"],
        )


class CurveComparisons(_Pairs[CurveComparison]):
    """Venkatraman's test for every pair of models, keyed by their two names."""

    def table(self) -> Table:
        """One row a pair; `p_adjusted` allows for the number of pairs."""
        return self._table("gap")

    def _summary(self) -> Summary:
        grid = self._grid(["gap in error rate"], lambda test: [number_text(test.gap)])
        return Summary("ROC curves (paired venkatraman)", grid, True, self._cut_short)
