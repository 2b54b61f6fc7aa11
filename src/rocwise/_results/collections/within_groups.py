"""The tests of several models within each group."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import Any

import numpy as np

from rocwise._common.atomic import PathLike
from rocwise._common.export import saved
from rocwise._common.lazy import lazy
from rocwise._common.recorded import record_of
from rocwise._common.text import p_value_text
from rocwise._common.types import Adjustment, Label
from rocwise._inference.comparing.many_pairs import PairInTable, PairsByTable
from rocwise._inference.comparing.question import Question
from rocwise._inference.comparing.several import adjusted, joint_test
from rocwise._inference.comparing.verdicts import gate_markdown
from rocwise._results.collections.comparisons import (
    OPERATORS,
    TWO_SIDED,
    Comparisons,
    can_share_sums,
    difference_cells,
    pairs_table,
)
from rocwise._results.collections.options import PairOptions
from rocwise._results.display import ROWS_SHOWN, Summary, Table
from rocwise._results.labelled import Labelled
from rocwise._results.measures import (
    NamedMeasure,
    cut_of,
    label_column,
)


@dataclass(frozen=True)
class WithinGroups:
    """The arguments of `ModelGroups.compare`, which can travel to wherever the groups are."""

    measure: NamedMeasure | None
    adjust: Adjustment
    threshold: Any
    is_by_model: bool
    against: Label
    options: PairOptions

    def of_one(self, label: Any, models: Any) -> Comparisons:
        cut = self.threshold if self.is_by_model else cut_of(label, self.threshold)
        given = self.measure, self.adjust
        return models.compare(*given, threshold=cut, against=self.against, **self.options)

    def of_all(self, groups: Any) -> list[Comparisons]:
        """Of a ModelGroups in memory. The first group's tests check the arguments for all."""
        part = lru_cache(1)(groups._passing_part)  # Kept, so that a group's models stay paired.
        alone = (self.of_one(label, part(index)) for index, label in enumerate(groups))
        lead = next(alone)
        if not can_share_sums(test := next(iter(lead.values())), self.options):
            return [lead, *alone]

        def entries_of(name: Any) -> Any:
            cut = cut_of(name, self.threshold) if self.is_by_model else self.threshold
            measure, own = self.measure or groups.overall._headline, groups._of_models[name]
            return own._entries(measure, cut, lambda index: part(index)[name], test.level)

        models = list(takewhile(bool, map(entries_of, groups.overall)))
        if len(models) < len(groups.overall):
            return [lead, *alone]
        return self._at_once(PairsByTable(models), list(groups.overall), lead)

    def _at_once(
        self, sums: PairsByTable, names: list[Any], lead: Comparisons
    ) -> list[Comparisons]:
        method, test = self.options.get("method"), next(iter(lead.values()))
        terms = [each.batch for each in sums.models[:2]]
        asked = Question.like(test, terms, method)
        of_equality = Question.like(replace(test, **TWO_SIDED), terms, method)
        places = [(names.index(first), names.index(second)) for first, second in lead]

        def of_table(table: int) -> Comparisons:
            statistics = [each[table] for each in sums.models]
            pairs = [PairInTable(sums, statistics, both, table) for both in places]
            tests = two_sided = list(map(asked.of_pair, pairs))
            if asked.alternative != "two-sided":
                two_sided = list(map(of_equality.of_pair, pairs))
            joint = joint_test(statistics, two_sided, method, partial(sums.gap_moments, table))
            return Comparisons(dict(zip(lead, tests, strict=True)), self.adjust, joint)

        return list(map(of_table, range(len(sums.models[0]))))


class ComparisonsByGroup(Labelled[Comparisons]):
    """A mapping from each group to the tests of the models within it.

    Examples
    --------
    >>> import rocwise as rw
    >>> m = rw.models([0, 1, 0, 1], {"old": [1, 2, 4, 3], "new": [1, 2, 3, 4]})
    >>> by_group = m.by(["web", "web", "mobile", "mobile"])
    >>> by_group.compare().table()["difference"]
    array([-1.,  0.])
    """

    _noun = "group"
    _nouns = "groups"

    def __init__(self, labels: list[Any], tests: list[Comparisons]) -> None:
        self._labels, self._tests = labels, tests

    def _part(self, index: int) -> Comparisons:
        return self._tests[index]

    @lazy
    def adjusted(self) -> dict[tuple[Any, Any, Any], float]:
        """The p-value of each (group, first, second), allowing for the tests of all groups."""
        keys = [
            (label, *pair) for label, tests in zip(self, self._tests, strict=True) for pair in tests
        ]
        p_values = [test.p_value for tests in self._tests for test in tests.pairs.values()]
        return dict(
            zip(keys, adjusted(np.array(p_values), self._tests[0].adjust).tolist(), strict=True)
        )

    def table(self) -> Table:
        """One row a pair in a group; `p_adjusted` allows for every row."""
        table = Table(group=label_column(self._labels).repeat(len(self._tests[0])))
        pairs = [item for each in self._tests for item in each.pairs.items()]
        table.update(pairs_table(pairs, self.adjusted.values(), *self._tests[0]._columns))
        return table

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
        tests = {(a, b, label): self[label][a, b] for label, a, b in self.adjusted}
        return saved(gate_markdown(tests), path, "markdown")

    def _record(self) -> dict[str, Any]:
        rows = [
            {"group": label, "first": str(a), "second": str(b)}
            | record_of(self[label][a, b])
            | {"p_adjusted": p_value}
            for (label, a, b), p_value in self.adjusted.items()
        ]
        return {"comparisons": rows, "adjust": self._tests[0].adjust}

    def _summary(self) -> Summary:
        lead, adjust = next(iter(self._tests[0].values())), self._tests[0].adjust or "unadjusted"
        grid = [["", lead.scale, f"{100 * lead.level:g}% CI", "p", f"p ({adjust})"]]
        shown = list(self.adjusted)
        notes = []
        if len(shown) > ROWS_SHOWN:
            notes.append(f"The {ROWS_SHOWN} lowest p-values of {len(shown):,}; table() has all.")
            order = np.argsort([self[label][a, b].p_value for label, a, b in shown], kind="stable")
            shown = [shown[index] for index in order[:ROWS_SHOWN]]
        for label, first, second in shown:
            test = self[label][first, second]
            name = f"{label}: {first} {OPERATORS[test.scale]} {second}"
            p_values = map(p_value_text, (test.p_value, self.adjusted[label, first, second]))
            grid.append([name, *difference_cells(test), *p_values])
        return Summary(f"{lead.name} within each group (paired{lead.sides})", grid, True, notes)
