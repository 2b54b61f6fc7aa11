"""AUC and average precision of checked scores: of one column, and averaged over a matrix.

A measure is NaN where it is undefined. The public functions then warn, once.
"""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rocwise._core import areas
from rocwise._core.counts import Counts
from rocwise._core.intake import WEIGHT_RANGE
from rocwise._core.numbers import rankable
from rocwise._kernels.jit import Array
from rocwise._kernels.keys import Ranking
from rocwise._kernels.pairs import half_wins_within, ranked_pair_share
from rocwise._kernels.partition import Buckets, partition_by_group
from rocwise._kernels.tally import put_in_order, tally_ordered
from rocwise._kernels.threads import run_all, threads_for
from rocwise.metrics._numbers import Weights, mean, real_vector
from rocwise.metrics._points import Points, area_under
from rocwise.metrics._problems import warn, warn_undefined


class Measure(Protocol):
    def of(self, is_positive: Array, scores: Array, weights: Weights | None) -> float:
        """The value of one vector of scores."""

    def of_rows(self, truth: Array, scores: Array) -> Array:
        """The value of each row of a matrix."""

    def settled(self, values: Array) -> Array:
        """Warn if any value is undefined, and put in what scikit-learn returns for those."""


@dataclass
class RocArea:
    """The AUC, or McClish's standardized area up to a false positive rate below 1."""

    max_fpr: float = 1

    def of(self, is_positive: Array, scores: Array, weights: Weights | None) -> float:
        if not 0 < np.count_nonzero(is_positive) < len(is_positive):
            return math.nan
        if self.max_fpr < 1 or (weights is not None and weights.lowest < 0):
            return self._under_curve(Points.of(is_positive, scores, weights))
        if weights is None:
            return ranked_pair_share(rankable(scores, descending=True)[0], is_positive)
        return float(areas.auc(_totals(is_positive, scores, weights)))

    def _under_curve(self, points: Points) -> float:
        fpr, tpr = points.thinned(start=1, bends=True).roc()
        remedy = "Negative weights make the false positive rate fall. Leave them out."
        if self.max_fpr == 1 or math.isnan(fpr[0]):
            return area_under(fpr, tpr, remedy)
        beyond = fpr.searchsorted(self.max_fpr, "right")
        crossing = slice(beyond - 1, beyond + 1)
        tpr[beyond] = np.interp(self.max_fpr, fpr[crossing], tpr[crossing])
        fpr[beyond] = self.max_fpr
        scale, offset = areas.mcclish((0, self.max_fpr))
        return scale * area_under(fpr[: beyond + 1], tpr[: beyond + 1], remedy) + offset

    def of_rows(self, truth: Array, scores: Array) -> Array:
        if self.max_fpr < 1:
            return _of_columns(self, truth.T, scores.T, None)
        _, buckets = _bucket_a_row(truth, scores)
        sizes = np.diff(buckets.bounds)
        with np.errstate(invalid="ignore"):
            return half_wins_within(buckets) / (2 * sizes[::2] * sizes[1::2])

    def settled(self, values: Array) -> Array:
        if np.isnan(values).any():
            warn_undefined(
                "Only one class is present in y_true, or has any weight, so ROC AUC is NaN there."
            )
        return values


class PrecisionArea:
    """Average precision."""

    def of(self, is_positive: Array, scores: Array, weights: Weights | None) -> float:
        if weights is None or weights.lowest >= 0:
            return float(areas.average_precision(_totals(is_positive, scores, weights)))
        points = Points.of(is_positive, scores, weights)
        precision, recall = points.precision_recall()
        return max(float(np.diff(recall) @ precision[1:]), 0.0) if points.tp[-1] else math.nan

    def of_rows(self, truth: Array, scores: Array) -> Array:
        ranked, buckets = _bucket_a_row(truth, scores)
        ordered = put_in_order(buckets)
        _, totals = tally_ordered(ranked, ordered)
        starts, lengths = ordered.first_ranks[:-1], np.diff(ordered.first_ranks)
        running = totals.cumsum(axis=1)
        fp, tp = running - (running[:, starts] - totals[:, starts]).repeat(lengths, axis=1)
        with np.errstate(invalid="ignore"):
            return np.add.reduceat(totals[1] * tp / (tp + fp), starts) / tp[starts + lengths - 1]

    def settled(self, values: Array) -> Array:
        if np.isnan(values).any():
            warn(UserWarning("No positive class found in y_true, so average precision is 0 there."))
        return np.nan_to_num(values)


def of_vector(
    measure: Measure, is_positive: Array, scores: Array, weights: Weights | None
) -> float:
    value = measure.of(is_positive, scores, weights)
    return value if value == value else measure.settled(np.array(value)).item()


def of_matrix(
    measure: Measure, truth: Array, scores: Array, weights: Weights | None, average: str | None
) -> float | Array:
    """A measure for each label of an indicator matrix, or one of scikit-learn's averages."""
    row_weights = None if weights is None else weights.values
    if average == "samples":
        return mean(measure.settled(measure.of_rows(truth, scores)), row_weights)
    if average == "micro":
        if weights is not None:
            weights = weights._replace(values=weights.values.repeat(truth.shape[1]))
        return of_vector(measure, truth.ravel(), real_vector(scores.ravel(), "y_score"), weights)
    support = None
    if average == "weighted":
        support = (
            truth.sum(axis=0) if row_weights is None else np.einsum("i,ij", row_weights, truth)
        )
        if not support.sum():
            return 0.0
    values = measure.settled(_of_columns(measure, truth, scores, weights))
    return values if average is None else mean(values, support)


def rescaled(weights: Weights) -> Array:
    """The weights, scaled without rounding if a product of their sums could overflow or vanish."""
    if WEIGHT_RANGE[0] <= weights.largest <= WEIGHT_RANGE[1]:
        return weights.values
    return np.ldexp(weights.values, -math.frexp(weights.largest)[1])


def _totals(is_positive: Array, scores: Array, weights: Weights | None) -> Array:
    weight = None if weights is None else rescaled(weights)
    return Counts.of(scores, is_positive, weight, descending=True).totals


def _of_columns(measure: Measure, truth: Array, scores: Array, weights: Weights | None) -> Array:
    def of_column(column: int) -> float:
        is_positive = np.ascontiguousarray(truth[:, column])
        return measure.of(is_positive, real_vector(scores[:, column], "y_score"), weights)

    # On short columns, threads would only queue for the interpreter.
    threads = threads_for(scores.size) if len(scores) > 2000 else 1
    return np.array(run_all(of_column, range(scores.shape[1]), threads))


def _bucket_a_row(truth: Array, scores: Array) -> tuple[Ranking, Buckets]:
    ranked, _ = rankable(real_vector(scores.ravel(), "y_score"), descending=True)
    rows = np.arange(len(truth)).repeat(truth.shape[1])
    return ranked, partition_by_group(ranked, truth.ravel(), rows, len(truth))
