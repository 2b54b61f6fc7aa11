"""AUC and average precision of checked scores: of one column, and averaged over a matrix.

A measure is NaN where it is undefined. The public functions then warn, once.
"""

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rocwise._data.containers import bare_numbers
from rocwise._data.intake import WEIGHT_RANGE
from rocwise._data.rows import Rows
from rocwise._kernels.counting.few_rows import PARTIAL_ROC, PRECISION, ROC
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.partition import ONE_BUCKET
from rocwise._kernels.threads import run_all, threads_for
from rocwise._tables import areas
from rocwise._tables.class_scores import UNNAMED, tables_within_rows
from rocwise._tables.grouped import GroupTables
from rocwise._tables.plain_input import plain_sample
from rocwise._tables.sample import RowSample
from rocwise.metrics._numbers import Weights, column_sums, mean, real_vector
from rocwise.metrics._points import Points, area_under
from rocwise.metrics._problems import warn, warn_undefined

# On columns no longer than this, threads would only queue for the interpreter.
SHORT_COLUMN = 2000


class RankingScore(Protocol):
    def of(self, is_positive: Array, scores: Array, weights: Weights | None) -> float:
        """The value of one vector of scores."""

    def of_rows(self, truth: Array, scores: Array) -> Array:
        """The value of each row of a matrix."""

    def settled(self, values: Array) -> Array:
        """Warn if any value is undefined, and put in what scikit-learn returns for those."""


@dataclass
class RocAuc:
    """The AUC, or McClish's standardized area up to a false positive rate below 1."""

    max_fpr: float = 1

    def of(self, is_positive: Array, scores: Array, weights: Weights | None) -> float:
        if not 0 < np.count_nonzero(is_positive) < len(is_positive):
            return math.nan
        if weights is not None and weights.lowest < 0:
            return self._under_curve(Points.of(is_positive, scores, weights))
        return self.of_sample(_sample(is_positive, scores, weights))

    def of_sample(self, sample: RowSample) -> float:
        if self.max_fpr == 1:
            return sample.area(ROC)
        span = 0.0, self.max_fpr
        scale, offset = areas.mcclish(span)
        return scale * sample.area(PARTIAL_ROC, span) + offset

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
        return _within_rows(truth, scores).aucs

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
            return _sample(is_positive, scores, weights).area(PRECISION)
        points = Points.of(is_positive, scores, weights)
        precision, recall = points.precision_recall()
        return max(float(np.diff(recall) @ precision[1:]), 0.0) if points.tp[-1] else math.nan

    def of_rows(self, truth: Array, scores: Array) -> Array:
        return np.where(truth.all(axis=1), 1.0, _within_rows(truth, scores).average_precisions)

    def settled(self, values: Array) -> Array:
        if np.isnan(values).any():
            warn(UserWarning("No positive class found in y_true, so average precision is 0 there."))
        return np.nan_to_num(values)


def of_vector(
    measure: RankingScore, is_positive: Array, scores: Array, weights: Weights | None
) -> float:
    value = measure.of(is_positive, scores, weights)
    return measure.settled(np.array(value)).item() if math.isnan(value) else value


def of_matrix(
    measure: RankingScore, truth: Array, scores: Array, weights: Weights | None, average: str | None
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
        support = column_sums(truth, row_weights)
        if not support.sum():
            return 0.0
    values = measure.settled(_of_columns(measure, truth, scores, weights))
    return values if average is None else mean(values, support)


def rescaled(weights: Weights) -> Array:
    """The weights, scaled without rounding if a product of their sums could overflow or vanish."""
    if WEIGHT_RANGE[0] <= weights.largest <= WEIGHT_RANGE[1]:
        return weights.values
    return np.ldexp(weights.values, -math.frexp(weights.largest)[1])


def plain_zeros_and_ones(y_true: Any, y_score: Any, sample_weight: Any) -> RowSample | None:
    """The cheap way in, where 1 is the greater of two whole labels, and so is positive."""
    sample = plain_sample(y_true, y_score, 1, "higher", bare_numbers(sample_weight))
    return sample if sample and sample.classes.negative in (0, -1) else None


def _sample(is_positive: Array, scores: Array, weights: Weights | None) -> RowSample:
    weight = None if weights is None else rescaled(weights)
    if len(scores) <= ONE_BUCKET:  # For read-only arrays, the kernel would be compiled again.
        is_positive, scores = is_positive.copy(), scores.copy()
        weight = None if weight is None else weight.copy()
    return RowSample(is_positive, scores, Rows(len(scores), weight), UNNAMED, descending=True)


def _of_columns(
    measure: RankingScore, truth: Array, scores: Array, weights: Weights | None
) -> Array:
    def of_column(column: int) -> float:
        is_positive = np.ascontiguousarray(truth[:, column])
        return measure.of(is_positive, real_vector(scores[:, column], "y_score"), weights)

    threads = threads_for(scores.size) if len(scores) > SHORT_COLUMN else 1
    return np.array(run_all(of_column, range(scores.shape[1]), threads))


def _within_rows(truth: Array, scores: Array) -> GroupTables:
    row_numbers = np.arange(len(truth)).repeat(truth.shape[1])
    return tables_within_rows(truth.ravel(), real_vector(scores.ravel(), "y_score"), row_numbers)
