"""The findings on one score: of two classes, of many, or of a numeric outcome."""

import operator
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from rocwise._analysis.base import Analysis, Measured, rates_of
from rocwise._analysis.confidence import ConfidenceAnalysis
from rocwise._analysis.cuts import CutAnalysis
from rocwise._analysis.groups import GroupAnalysis
from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._common.recorded import record_of, rows_of
from rocwise._inference.estimate import Interval
from rocwise._kernels.threads import run_all, threads_for
from rocwise._results.access import (
    count_ahead,
    cuts_by_name,
    has_probabilities,
    outcome_of,
    sampling_of,
    true_values,
)
from rocwise._results.collections.groups import Groups
from rocwise._results.curves.calibration import CALIBRATION, CalibrationCurve
from rocwise._results.display import Table

RARE, FEWEST_FOR_SMALL_RATES = 0.1, 200
NOTABLE_GOALS: dict[str, tuple[str, dict[str, float] | None]] = {
    "f1": ("f1", None),
    "accuracy": ("accuracy", None),
    "sensitivity-90": ("specificity", {"sensitivity": 0.9}),
    "specificity-90": ("sensitivity", {"specificity": 0.9}),
}


class ScoreAnalysis(Analysis):
    """`given` is the user's own cut, if any, and `groups` a label for each row or the `Groups`.

    `asked` names the measures that the user wants beside the usual ones.
    """

    _main: tuple[str, ...]

    def __init__(
        self,
        evaluation: Any,
        level: float,
        given: Any = None,
        groups: Any = None,
        asked: tuple[str, ...] = (),
    ) -> None:
        super().__init__(evaluation, level)
        self.given, self._groups, self.sampling = given, groups, sampling_of(evaluation)
        self.asked = asked
        self.outcome = outcome_of(evaluation)

    @property
    def main(self) -> dict[str, Measured]:
        """The measures that it leads with."""
        return self.measures(*self._main, *self.asked)

    @property
    def sizes(self) -> dict[str, Any]:
        """What all scores of the same rows have in common."""
        return {"rows": self.evaluation.n_rows, "dropped": self.evaluation.dropped}

    @lazy
    def table(self) -> Table:
        return Table({name: [float(each)] for name, each in self.main.items()})

    @property
    def cut(self) -> CutAnalysis | None:
        return None

    @lazy
    def groups(self) -> GroupAnalysis | None:
        if (groups := self._groups) is None:
            return None
        groups = groups if isinstance(groups, Groups) else self.evaluation.by(groups)
        return GroupAnalysis(groups, self.level, self.cut, self.asked)

    def _record(self) -> dict[str, Any]:
        return self.main | (record_of(self.groups) if self.groups else {})


class BinaryAnalysis(ScoreAnalysis):
    _main = ("auc", "average_precision")
    in_percent = False  # Whether a file wrote the scores with a % sign, which a saved cut records.

    @property
    def sizes(self) -> dict[str, Any]:
        counts = {"positives": self.evaluation.n_positive, "negatives": self.evaluation.n_negative}
        return super().sizes | {"positive": self.evaluation.positive, **counts}

    @lazy
    def table(self) -> Table:
        return Table(
            (name + suffix, [float(value)])
            for name, each in self.main.items()
            for suffix, value in zip(("", "_low", "_high"), (each, *each.interval), strict=True)
        )

    @lazy
    def losses(self) -> dict[str, Measured]:
        return self.measures("brier", "log_loss") if self.has_probabilities else {}

    @property
    def is_rare(self) -> bool:
        """Whether false alarms swamp the positives at rates too small for a linear axis."""
        return self["prevalence"] < RARE and self.evaluation.n_negative >= FEWEST_FOR_SMALL_RATES

    @lazy
    def textbook_interval(self) -> Interval | None:
        """DeLong's symmetric interval for the AUC, where there are rows enough for it."""
        try:
            return self["auc"].estimate.ci(self.level, "delong")
        except InputError:
            return None

    @lazy
    def calibration_curve(self) -> CalibrationCurve:
        return self.evaluation.calibration()

    @lazy
    def calibration(self) -> dict[str, Measured]:
        """Of probabilities only. A table in pieces gives just two, and none with clusters."""
        if not self.has_probabilities or (self.sampling.clusters and not self.sampling.has_rows):
            return {}
        found = record_of(self.calibration_curve)
        return {name: Measured(found[name], self.level) for name in CALIBRATION if name in found}

    @lazy
    def has_probabilities(self) -> bool:
        return has_probabilities(self.evaluation)

    @lazy
    def youden(self) -> CutAnalysis:
        return CutAnalysis(self.evaluation, self.level, self.evaluation.best(), is_new=True)

    @lazy
    def cut(self) -> CutAnalysis:
        """The cut that was given, or else the best by Youden's J."""
        if self.given is None:
            return self.youden
        return CutAnalysis(self.evaluation, self.level, self.given)

    @lazy
    def notable_cuts(self) -> dict[str, CutAnalysis]:
        """The cuts that readers ask for, with `cut` first."""
        evaluation, cut = self.evaluation, self.cut
        is_usual = cut.is_youden and cut.threshold == self.youden.threshold
        found = {"youden": cut} if is_usual else {"own": cut, "youden": self.youden}
        for key, (goal, at_least) in NOTABLE_GOALS.items():
            best = evaluation.best(goal, at_least=at_least)
            found[key] = CutAnalysis(evaluation, self.level, best, is_new=True)
        if self.has_probabilities:
            half = CutAnalysis(evaluation, self.level, 0.5)
            found |= {} if half.notes else {"half": half}
        return found

    def side_by_side(self, tasks: Iterable[Callable[[], Any]]) -> list[Any]:
        """Do tasks that pass over its rows, on as many threads as those deserve."""
        threads = threads_for(self.evaluation.n_rows) if self.sampling.has_rows else 1
        if threads > 1:
            count_ahead(self.evaluation)
        return run_all(operator.call, [*tasks], threads)

    def overlap(self) -> None:
        """Find the cut and both areas at once. They take about as long, so each gets a thread."""
        self.side_by_side(
            [
                lambda: self.youden.validation,
                lambda: self["average_precision"].interval,
                lambda: self["auc"].interval,
            ]
        )

    def _record(self) -> dict[str, Any]:
        own = {} if self.given is None else {"at_threshold": self.cut}
        about = {"direction": self.evaluation.direction}
        return {**about, **self.main, "youden": self.youden, **own} | super()._record()


class ClassAnalysis(ScoreAnalysis):
    """Of many labels, or of many classes: these have `predicted` ones, and may lack scores."""

    def __init__(self, evaluation: Any, level: float, given: Any = None, groups: Any = None):
        super().__init__(evaluation, level, given, groups)
        self.is_exclusive = hasattr(evaluation, "has_scores")
        if not self.is_exclusive:  # Each label is a column, and an outcome, of its own.
            self.outcome = None
        self.has_scores = not self.is_exclusive or evaluation.has_scores
        areas = ("auc", "hand_till", "average_precision") if self.has_scores else ()
        self._main = (*areas, "accuracy", "balanced_accuracy", "mcc")
        self.cuts = cuts_by_name(evaluation, given) if self.has_scores else {}
        # The analysis of one class against the rest, by its label.
        self.part = cache(self._part)

    def _part(self, label: Any) -> BinaryAnalysis:
        part = BinaryAnalysis(self.evaluation[label], self.level, self.cuts.get(label))
        part.outcome = self.outcome if self.is_exclusive else None
        return part

    @property
    def sizes(self) -> dict[str, Any]:
        return super().sizes | {"classes": [str(label) for label in self.evaluation]}

    @lazy
    def averages(self) -> list[Measured]:
        classes = self.evaluation
        others = (Measured(classes.auc(average=how), self.level) for how in ("weighted", "micro"))
        if not self.is_exclusive:
            return [self["auc"], *others, self["average_precision"]]
        top = (Measured(classes.top_k(k), self.level) for k in (2, 5) if k < len(classes))
        return [self["auc"], *others, self["hand_till"], self["average_precision"], *top]

    @lazy
    def ranked(self) -> list[Any]:
        """The classes that have an AUC, from the lowest up."""
        labels, aucs = list(self.evaluation), self.evaluation.auc(average=None)
        return [labels[index] for index in np.argsort(aucs)[: np.count_nonzero(~np.isnan(aucs))]]

    @lazy
    def confidence(self) -> ConfidenceAnalysis | None:
        has_confidence = self.is_exclusive and self.has_scores
        return ConfidenceAnalysis(self.evaluation, self.level) if has_confidence else None

    @lazy
    def nearly_lowest(self) -> dict[Any, float]:
        """The other classes whose AUC lies within the interval of the lowest."""
        aucs = dict(zip(self.evaluation, self.evaluation.auc(average=None), strict=True))
        lowest, *others = self.ranked
        reach = self.part(lowest)["auc"].interval.high
        return {label: aucs[label] for label in others if aucs[label] <= reach}

    def predicted(self, label: Any) -> Analysis:
        return rates_of(self.evaluation.confusion[label], self.level)

    @lazy
    def table(self) -> Table:
        areas = self.evaluation.table("auc", ci=True, level=self.level) if self.has_scores else {}
        return Table(areas | self.evaluation.confusion.table())

    def _record(self) -> dict[str, Any]:
        own = {"per_class": rows_of(self.table), "confusion": self.evaluation.confusion.matrix}
        own |= record_of(self.confidence) if self.confidence else {}
        return self.main | own | super()._record()


class RegressionAnalysis(ScoreAnalysis):
    _main = ("concordance", "cpa")

    @lazy
    def errors(self) -> dict[str, Measured]:
        """A marker that falls as the outcome rises, or that is infinite, can only rank."""
        try:
            return self.measures("mae", "rmse") if self.evaluation.direction == "higher" else {}
        except InputError:
            return {}

    @lazy
    def baseline(self) -> dict[str, tuple[float, float]]:
        """For each of the `errors`, the best constant prediction and its error."""
        outcome, weights = true_values(self.evaluation)
        median = np.quantile(outcome, 0.5, weights=weights, method="inverted_cdf")
        mean = np.average(outcome, weights=weights)
        return {
            "mae": (median, np.average(abs(outcome - median), weights=weights)),
            "rmse": (mean, np.sqrt(np.average((outcome - mean) ** 2, weights=weights))),
        }
