"""The findings on how far a model of many classes can be trusted when it is confident."""

from typing import Any

import numpy as np

from rocwise._analysis.base import Analysis, Measured
from rocwise._analysis.shortest import shortest_threshold
from rocwise._common.lazy import lazy
from rocwise._data.precision import ScoreForm
from rocwise._results.access import has_class_probabilities
from rocwise._results.evaluations.multiclass import Multiclass

SHARES_ANSWERED = (0.5, 0.8, 0.9, 0.95, 1)


def _at_shortest(curve: Any, cut: int) -> Any:
    """The answers at one cut, by the shortest threshold that gives them."""
    last, beyond = [*curve.thresholds[cut : cut + 2].tolist(), -np.inf][:2]
    exact, short = curve.at(last), curve.at(shortest_threshold(last, beyond, ScoreForm()))
    return short if short.answered == exact.answered else exact


class ConfidenceAnalysis(Analysis):
    """The losses and top-label calibration, if the scores are probabilities; and abstention."""

    def __init__(self, evaluation: Multiclass, level: float) -> None:
        super().__init__(evaluation, level)
        self.has_probabilities = has_class_probabilities(evaluation)

    @property
    def main(self) -> dict[str, Measured]:
        return self.measures(*("log_loss", "brier", "ece") * self.has_probabilities, "aurc")

    @lazy
    def steps(self) -> dict[str, tuple[Measured, Measured]]:
        """By its rule, the share answered and the error of the strictest cut to reach each share.

        No true class has a say in these cuts, so their errors are not flattered.
        """
        curve = self.evaluation.abstention()
        cuts = np.unique(curve.x.searchsorted(np.array(SHARES_ANSWERED) - 1e-12))
        return {
            each.rule: (Measured(each.answered, self.level), Measured(each.error, self.level))
            for each in (_at_shortest(curve, cut) for cut in cuts.tolist())
        }

    def _record(self) -> dict[str, Any]:
        steps = [{"rule": rule, "answered": a, "error": e} for rule, (a, e) in self.steps.items()]
        return self.main | {"abstention": steps}
