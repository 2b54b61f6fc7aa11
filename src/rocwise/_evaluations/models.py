"""Several scores of the same rows, and so paired."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Generic, Literal, TypeVar, overload

import numpy as np

from rocwise._core.containers import named_columns
from rocwise._core.errors import InputError, listed
from rocwise._core.text import number_text, p_value_text
from rocwise._evaluations.binary import Binary, row_samples
from rocwise._evaluations.display import Displayed, Plotted, Summary, Table, estimate_row
from rocwise._evaluations.measures import NO_THRESHOLD, Measure, measure_name, take_measure
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.compare import Comparison, compare
from rocwise._inference.estimate import statistic_of
from rocwise._inference.several import JointTest, adjusted, joint_test
from rocwise._inference.venkatraman import CurveComparison, venkatraman_test

Test = TypeVar("Test", bound=Comparison | CurveComparison)


@dataclass(frozen=True, repr=False)
class _Pairs(Displayed, Generic[Test]):
    pairs: dict[tuple[Any, Any], Test]
    adjusted: dict[tuple[Any, Any], float]
    adjust: str | None

    def __getitem__(self, names: tuple[Any, Any]) -> Test:
        if names not in self.pairs:
            raise KeyError(f"There is no pair {names!r}. The pairs are {listed(self.pairs)}.")
        return self.pairs[names]

    def _table(self, *columns: str) -> Table:
        first, second = np.array([[str(name) for name in names] for names in self.pairs]).T
        table = Table(first=first, second=second)
        for column in (*columns, "statistic", "p_value"):
            table[column] = np.array([getattr(test, column) for test in self.pairs.values()])
        table["p_adjusted"] = np.array(list(self.adjusted.values()))
        return table

    def _grid(self, headers: list[str], cells: Callable[[Test], list[str]]) -> list[list[str]]:
        grid = [["", *headers, "p", f"p ({self.adjust or 'unadjusted'})"]]
        for (first, second), test in self.pairs.items():
            p_values = map(p_value_text, (test.p_value, self.adjusted[first, second]))
            grid.append([f"{first} - {second}", *cells(test), *p_values])
        return grid


@dataclass(frozen=True, repr=False)
class Comparisons(_Pairs[Comparison]):
    """Every pair of models, keyed by their two names, and one test that all are equal."""

    joint: JointTest

    def table(self) -> Table:
        """One row a pair; `p_adjusted` allows for the number of pairs."""
        return self._table("difference", "low", "high")

    def _summary(self) -> Summary:
        def cells(test: Comparison) -> list[str]:
            interval = f"{number_text(test.low)} to {number_text(test.high)}"
            return [number_text(test.difference), interval]

        lead = next(iter(self.pairs.values()))
        grid = self._grid(["difference", f"{100 * lead.level:g}% CI"], cells)
        methods = ", ".join(dict.fromkeys(test.method for test in self.pairs.values()))
        return Summary(f"{lead.name} ({methods})", grid, True, [f"All equal? {self.joint}"])


class CurveComparisons(_Pairs[CurveComparison]):
    """Venkatraman's test for every pair of models, keyed by their two names."""

    def table(self) -> Table:
        """One row a pair; `p_adjusted` allows for the number of pairs."""
        return self._table("gap")

    def _summary(self) -> Summary:
        grid = self._grid(["gap in error rate"], lambda test: [number_text(test.gap)])
        return Summary("ROC curves (paired venkatraman)", grid, True)


def _adjusted(pairs: Mapping[Any, Test], adjust: str | None) -> dict[Any, float]:
    p_values = adjusted(np.array([test.p_value for test in pairs.values()]), adjust)
    return dict(zip(pairs, p_values.tolist(), strict=True))


class Models(Plotted, Mapping[Any, Binary]):
    """A mapping from each model's name to its evaluation. Make one with `rocwise.models`."""

    def __init__(self, evaluations: dict[Any, Binary]) -> None:
        self._evaluations = evaluations

    def __getitem__(self, name: Any) -> Binary:
        if name not in self._evaluations:
            raise KeyError(f"There is no model {name!r}. The models are {listed(self)}.")
        return self._evaluations[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._evaluations)

    def __len__(self) -> int:
        return len(self._evaluations)

    @property
    def _first(self) -> Binary:
        return next(iter(self.values()))

    @property
    def positive(self) -> Any:
        """The label of the positive class."""
        return self._first.positive

    @property
    def dropped(self) -> int:
        """How many rows `missing="drop"` left out, for every model alike."""
        return self._first.dropped

    @property
    def notes(self) -> list[str]:
        """The models' notes; those that do not hold for all name their model."""
        each = {name: evaluation.notes for name, evaluation in self.items()}
        shared = [note for note in each[next(iter(each))] if all(note in n for n in each.values())]
        own = [f"{name}: {note}" for name in each for note in each[name] if note not in shared]
        return shared + own

    def table(
        self,
        *measures: Measure,
        threshold: Any = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row a model, and one column a statistic; with `ci`, two more for its interval."""
        table = Table(model=np.array([str(name) for name in self]))
        for measure in measures or ("auc",):
            name, estimates = measure_name(measure), self._estimates(measure, threshold)
            table[name] = np.array(estimates)
            if ci:
                table[f"{name}_low"], table[f"{name}_high"] = np.array(
                    [[*e.ci(level)] for e in estimates]
                ).T
        return table

    def _estimates(self, measure: Measure, threshold: Any) -> list[Any]:
        each = threshold if isinstance(threshold, Mapping) else dict.fromkeys(self, threshold)
        if lacking := [name for name in self if name not in each]:
            raise InputError(f"threshold lacks {listed(lacking)}. Give one for each model.")
        return [take_measure(evaluation, measure, each[name]) for name, evaluation in self.items()]

    @overload
    def compare(
        self, measure: Literal["curve"], adjust: str | None = ..., **options: Any
    ) -> CurveComparisons: ...
    @overload
    def compare(
        self, measure: Measure = ..., adjust: str | None = ..., **options: Any
    ) -> Comparisons: ...
    def compare(  # type: ignore[misc]
        self,
        measure: Measure = "auc",
        adjust: str | None = "holm",
        *,
        threshold: Any = NO_THRESHOLD,
        level: float = 0.95,
        n_resamples: int = 2000,
        seed: int | None = 0,
    ) -> Comparisons | CurveComparisons:
        """Test every pair of models, and all of them jointly.

        `measure` is the name of a statistic, a rate at `threshold` (one for all, or a mapping by
        model), or a function from an evaluation to an Estimate. "curve" tests whole ROC curves.
        """
        if len(self) < 2:
            raise InputError("There is one model and nothing to compare. Pass two or more scores.")
        plan = Resampling(n_resamples, seed)
        adjusted(np.empty(0), adjust)  # Refuse a wrong name before the work.
        if measure == "curve":
            curves = {
                (a, b): venkatraman_test(self[a]._sample, self[b]._sample, plan, paired=True)
                for a, b in combinations(self, 2)
            }
            return CurveComparisons(curves, _adjusted(curves, adjust), adjust)
        estimates = dict(zip(self, self._estimates(measure, threshold), strict=True))
        pairs = {
            (a, b): compare(
                estimates[a], estimates[b], level=level, n_resamples=n_resamples, seed=plan.seed
            )
            for a, b in combinations(self, 2)
        }
        joint = joint_test([statistic_of(estimate) for estimate in estimates.values()], plan)
        return Comparisons(pairs, _adjusted(pairs, adjust), adjust, joint)

    def _summary(self) -> Summary:
        first = self._first
        title = f"AUC of each model: {first._composition()}"
        grid = [estimate_row(evaluation.auc(), str(name)) for name, evaluation in self.items()]
        return Summary(title, grid, notes=self.notes)


def models(
    y_true: Any,
    scores: Any,
    positive: Any = None,
    direction: str | Mapping[Any, str] = "higher",
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    missing: str = "raise",
) -> Models:
    """Evaluate several scores of the same rows, given as a mapping or a data frame.

    The options are those of `rocwise.binary`; `direction` may also map names to directions.
    With `missing="drop"`, a row that any model lacks is dropped for all, so they stay paired.

    >>> m = models([0, 0, 1, 1], {"old": [1, 3, 2, 4], "new": [1, 2, 3, 4]})
    >>> m["old"].auc(), m["new"].auc()
    (AUC = 0.750, AUC = 1.000)
    """
    columns = named_columns(scores)
    if not columns:
        raise InputError(
            "scores must name its models: pass {'old': ..., 'new': ...} or a data frame."
        )
    names = [name for name, _ in columns]
    if len(set(names)) < len(names):
        raise InputError(f"scores repeats a name: {listed(names)}. Give each model its own.")
    if isinstance(direction, Mapping) and (unknown := set(direction) - set(names)):
        raise InputError(f"direction names {listed(unknown)}, but the models are {listed(names)}.")
    ways = [
        direction.get(name, "higher") if isinstance(direction, Mapping) else direction
        for name in names
    ]
    arguments = {f"scores[{name!r}]": column for name, column in columns}
    samples = row_samples(
        y_true, arguments, positive, ways, sample_weight, frequency, cluster, missing
    )
    return Models(
        {name: Binary(sample, str(name)) for name, sample in zip(names, samples, strict=True)}
    )
