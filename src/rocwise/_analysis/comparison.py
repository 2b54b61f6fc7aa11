"""The findings of a comparison of models, and the verdict of a gate."""

from contextlib import suppress
from itertools import zip_longest
from typing import Any

from rocwise._analysis.base import Measured, why_undefined
from rocwise._analysis.groups import MOST_GROUPS_TESTED, alike_in_case
from rocwise._analysis.jobs import MOST_MODELS_RECORDED_BY_PAIRS, Job, crowded_record
from rocwise._analysis.over_time import analysis_type
from rocwise._common.errors import Argument, InputError, UndefinedError
from rocwise._common.lazy import lazy
from rocwise._common.recorded import record_of, rows_of
from rocwise._figures.records import Drawing
from rocwise._inference.comparing.compare import compare
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.verdicts import worst_verdict
from rocwise._results.access import NO_THRESHOLD, drawing_of, take_measure
from rocwise._results.collections.comparisons import Comparisons
from rocwise._results.collections.groups import MOST_GROUPS_WITH_INTERVALS
from rocwise._results.collections.leaderboard import MOST_MODELS_BY_PAIRS, Leaderboard
from rocwise._results.display import Table


class ComparisonJob(Job):
    """One measure of each model: every pair's test, or each other model's `against` a baseline.

    `options` are `against`, `gate`, which alone has a verdict, and those of `rocwise.compare`.
    """

    def __init__(self, models: Any, level: float, measure: str, cuts: Any, **options: Any):
        first = next(iter(models.values()))
        super().__init__(models, analysis_type(first)(first, level))
        self.measure, self.cuts = measure, cuts
        self.gate, self.against = options.pop("gate"), options.pop("against")
        self._options = {"level": level, **options}
        self.values = {
            name: Measured(take_measure(each, measure, cuts.get(name, NO_THRESHOLD)), level)
            for name, each in models.items()
        }

    def _compared(self, models: Any) -> Any:
        cuts = self.cuts or NO_THRESHOLD
        return models.compare(self.measure, threshold=cuts, against=self.against, **self._options)

    @lazy
    def tests(self) -> dict[tuple[Any, Any], Comparison] | Comparisons:
        """By pair. Only several have adjusted p-values and a joint test."""
        if len(self.values) > 2:
            return self._compared(self.evaluation)
        first, second = sorted(self.values, key=lambda name: name == self.against)
        ahead, behind = self.values[first].estimate, self.values[second].estimate
        return {(first, second): compare(ahead, behind, **self._options)}

    def _ranked(self, models: Any) -> Leaderboard:
        cuts, method = self.cuts or NO_THRESHOLD, self._options["method"]
        return models.leaderboard(self.measure, threshold=cuts, level=self.level, method=method)

    @lazy
    def leaderboard(self) -> Leaderboard | None:
        """What is shown in place of `tests`, if the pairs are too many to read."""
        is_crowded = len(self.evaluation) > MOST_MODELS_BY_PAIRS and self.against is None
        return self._ranked(self.evaluation) if is_crowded else None

    @property
    def _has_pairs(self) -> bool:
        return not self.leaderboard or len(self.evaluation) <= MOST_MODELS_RECORDED_BY_PAIRS

    @lazy
    def gated(self) -> dict[tuple[Any, ...], Comparison]:
        """Each test that a gate must pass, by its two models and then any group."""
        return dict(self.tests)

    @lazy
    def not_passed(self) -> dict[tuple[Any, ...], Comparison]:
        return {key: test for key, test in self.gated.items() if test.verdict != "pass"}

    @property
    def verdict(self) -> str:
        return worst_verdict(self.gated.values())

    @property
    def notes(self) -> list[str]:
        return self.evaluation.notes + why_undefined(self.values.values())

    def _tests_record(self) -> dict[str, Any]:
        if self.leaderboard:
            return crowded_record(self.leaderboard, lambda: self._compared(self.evaluation))
        if isinstance(self.tests, Comparisons):
            return record_of(self.tests)
        (((first, second), test),) = self.tests.items()
        record = {"first": first, "second": second, **record_of(test)}
        return {key: value for key, value in record.items() if self.gate or key != "verdict"}

    @property
    def table(self) -> Table:
        if self.leaderboard and not self._has_pairs:
            return self.leaderboard.table()
        if not isinstance(self.tests, Comparisons):
            return Table({name: [value] for name, value in self._tests_record().items()})
        verdicts = {"verdict": [test.verdict for test in self.tests.values()]} if self.gate else {}
        return Table(self.tests.table() | verdicts)

    def _record(self) -> dict[str, Any]:
        models = [{"name": name, self.measure: value} for name, value in self.values.items()]
        record = super()._record() | {"models": models, **self._tests_record()}
        if self.gate:
            blocking = [
                dict(zip_longest(("first", "second", "group"), key), verdict=test.verdict)
                for key, test in self.not_passed.items()
            ]
            record |= {"verdict": self.verdict, "not_passed": blocking}
        return record


class GroupedComparisonJob(ComparisonJob):
    """The same tests on all rows and within each group. A gate must pass them all."""

    def __init__(self, groups: Any, *arguments: Any, **options: Any) -> None:
        if len(groups) > MOST_GROUPS_TESTED:
            raise InputError(
                Argument("by"),
                f" has {len(groups):,} groups, and at most {MOST_GROUPS_TESTED:,} are tested. "
                "Name a column with fewer.",
            )
        super().__init__(groups.overall, *arguments, **options)
        self.groups = groups

    @lazy
    def group_values(self) -> Table:
        cuts, ci = self.cuts or NO_THRESHOLD, len(self.groups) <= MOST_GROUPS_WITH_INTERVALS
        table = self.groups.table(self.measure, threshold=cuts, ci=ci, level=self.level)
        return Table(table, group=[str(label) for label in self.groups for _ in self.values])

    @lazy
    def group_leaderboards(self) -> dict[str, Leaderboard]:
        """Of the groups in which the measure is defined."""
        boards = {}
        for label, models in self.groups.items() if self.leaderboard else ():
            with suppress(UndefinedError):
                boards[str(label)] = self._ranked(models)
        return boards

    @lazy
    def group_tests(self) -> Any:
        return self._compared(self.groups)

    @lazy
    def gated(self) -> dict[tuple[Any, ...], Comparison]:
        return dict(self.tests) | {
            (*pair, str(label)): test
            for label, tests in self.group_tests.items()
            for pair, test in tests.items()
        }

    @property
    def notes(self) -> list[str]:
        return super().notes + self.groups.notes + alike_in_case(self.groups)

    @property
    def drawing(self) -> Drawing:
        cuts = self.cuts or NO_THRESHOLD
        return drawing_of(self.groups, self.level, measure=self.measure, threshold=cuts)

    @property
    def table(self) -> Table:
        if not self._has_pairs:
            return self.group_values
        tests = (test for tests in self.group_tests.values() for test in tests.values())
        verdicts = {"verdict": [test.verdict for test in tests]} if self.gate else {}
        return Table(self.group_tests.table() | verdicts)

    def _record(self) -> dict[str, Any]:
        record = super()._record() | {
            "groups": rows_of(self.group_values),
            "group_comparisons": None,
        }
        if self._has_pairs:
            rows = record_of(self.group_tests)["comparisons"]
            record["group_comparisons"] = [row | {"group": str(row["group"])} for row in rows]
        return record | (
            {"group_leaderboards": self.group_leaderboards} if self.leaderboard else {}
        )
