"""The two confusion matrices of a chosen cut: in sample, where it flatters itself, and out."""

import math

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.errors import InputError
from rocwise._core.objective import Goal
from rocwise._evaluations.confusion import Confusion
from rocwise._evaluations.display import Summary
from rocwise._inference.choices import OutOfBag
from rocwise._inference.score import FLAGGED, NEGATIVE, Share
from rocwise._kernels.jit import Array


def effective_rows(cells: Cells) -> list[float]:
    """What the negatives and the positives of a confusion matrix are worth in plain rows."""
    return [Share.of(cells, FLAGGED, among).size for among in (NEGATIVE, ~NEGATIVE)]


def cells_worth(totals: Array, rows: list[float]) -> Cells:
    """A confusion matrix without rows, whose intervals are as wide as so many would make them."""
    sizes, weights = np.array(rows), totals.sum(axis=1)
    if np.array_equal(sizes, weights) and not (totals % 1).any():
        return Cells(totals)
    return Cells(totals, squares=totals * (weights / sizes)[:, None], sizes=sizes)


class GoalValue:
    """The value of a search's goal, and what follows from it if the goal is a cost."""

    value: float
    _total_weight: float
    _is_cost: bool

    @property
    def total_cost(self) -> float | None:
        """The cost of as many rows as the sample has; None unless the goal is a cost."""
        return self.value if self._is_cost else None

    @property
    def cost_per_row(self) -> float | None:
        """The mean cost of a row; None unless the goal is a cost."""
        return self.value / self._total_weight if self._is_cost else None


class InSample(Confusion):
    """The confusion matrix of a cut on the very rows that chose it."""

    out_of_sample = False

    def _summary(self) -> Summary:
        summary = super()._summary()
        return summary._replace(title=f"{summary.title}, in sample")


class Validation(GoalValue, Confusion):
    """What choosing a cut in this way achieves on rows that had no say in it.

    The counts are the mean out-of-bag counts, scaled to the sample's class sizes. `value` is the
    goal's value there. `n_skipped` of the `n_resamples` lacked a class or allowed no cut.
    """

    out_of_sample = True
    n_resamples: int
    n_skipped: int

    @classmethod
    def _from(cls, out_of_bag: OutOfBag, goal: Goal, in_sample: Confusion) -> "Validation":
        tp, fp, fn, tn = out_of_bag.sums[:4]
        if not (tp + fn and fp + tn):
            raise InputError(
                "No resample leaves out a row of each class to try its cut on. "
                "Validation needs at least two rows, or clusters, of each class."
            )
        negatives, positives = in_sample._cells.totals.sum(axis=1)
        # The sums belong to the positives and the negatives in turn.
        factors = np.resize([positives / (tp + fn), negatives / (fp + tn)], len(out_of_bag.sums))
        tp, fp, fn, tn, *costs = out_of_bag.sums * factors
        validation, rows = cls.__new__(cls), effective_rows(in_sample._cells)
        validation._cells = cells_worth(np.array([[tn, fp], [fn, tp]]), rows)
        validation._classes, validation._is_cost = in_sample._classes, goal.is_cost
        validation.value = float(goal(tp, fp, fn, tn, *costs))
        validation._total_weight = float(negatives + positives)
        validation.n_resamples, validation.n_skipped = out_of_bag.n_resamples, out_of_bag.n_skipped
        return validation

    def at_prevalence(self, prevalence: float) -> Confusion:
        """The same where this share of rows is positive. The goal's value does not carry over."""
        moved = super().at_prevalence(prevalence)
        vars(moved).update(vars(self) | vars(moved), value=math.nan)
        return moved

    def _summary(self) -> Summary:
        summary = super()._summary()
        notes = [
            *summary.notes,
            f"The cut was chosen again in each of {self.n_resamples:,} resamples, and tried on the "
            "rows left out.",
        ]
        if self.n_skipped:
            notes.append(f"{self.n_skipped:,} of them lacked a class or allowed no cut.")
        return summary._replace(title=f"{summary.title}, out of sample", notes=notes)
