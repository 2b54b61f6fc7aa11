"""ROC AUC and average precision, for binary, multiclass and multilabel truth."""

import math
from numbers import Real
from typing import Any

import numpy as np

from rocwise._common.errors import InputError, RowError
from rocwise._data.containers import bare_numbers
from rocwise._data.labels import Labels
from rocwise._data.score_matrix import ScoreMatrix
from rocwise._kernels.counting.few_rows import PRECISION
from rocwise._kernels.jit import Array
from rocwise._tables.one_vs_one import one_vs_rest_aucs, pairwise_aucs
from rocwise.metrics._measures import (
    PrecisionArea,
    RocAuc,
    of_matrix,
    of_vector,
    plain_zeros_and_ones,
    rescaled,
)
from rocwise.metrics._numbers import Weights, mean, read_weights, unwrapped
from rocwise.metrics._options import AVERAGES, Label, check_option, check_pos_label
from rocwise.metrics._problems import InputTypeError, UnsupportedError, warn_undefined
from rocwise.metrics._scores import by_class, by_label, one_column, read_scored
from rocwise.metrics._targets import Indicators, check_is_label, has_label


def roc_auc_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    sample_weight: Any = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Any = None,
) -> Any:
    """The area under the ROC curve: a float, or an array of one a class if `average` is None.

    Of two labels, the greater is positive. `max_fpr` asks for the standardized partial area.

    More classes need `multi_class="ovr"` or `"ovo"`, and rows of probabilities with a column for
    each of `labels`, by default the sorted labels of `y_true`. An indicator matrix needs scores of
    its own shape. Data frame columns that are named after the classes are matched by name.

    >>> roc_auc_score(["no", "no", "yes", "yes"], [0.2, 0.6, 0.5, 0.9])
    0.75
    >>> scores = [[0.6, 0.3, 0.1], [0.2, 0.3, 0.5], [0.1, 0.2, 0.7]]
    >>> roc_auc_score([0, 1, 2], scores, multi_class="ovr", average=None)
    array([1.  , 0.75, 1.  ])
    """
    check_option("average", average, AVERAGES)
    check_option("multi_class", multi_class, ("raise", "ovr", "ovo"))
    y_true, y_score = unwrapped(y_true, "y_true"), unwrapped(y_score, "y_score")
    if max_fpr is not None and not (isinstance(max_fpr, (float, Real)) and 0 < float(max_fpr) <= 1):
        raise InputTypeError(f"max_fpr is {max_fpr!r}. Pass a number above 0 and at most 1.")
    measure = RocAuc(1 if max_fpr is None else float(max_fpr))
    if sample := plain_zeros_and_ones(y_true, y_score, sample_weight):
        return measure.of_sample(sample)
    truth, scores = read_scored(y_true, y_score, "y_score")
    is_narrow = scores.values.shape[1:] <= (2,)
    if is_narrow and isinstance(truth, Labels) and len(truth.levels) == 1:
        return measure.settled(np.array(math.nan)).item()  # Whatever the weights are.
    weights = read_weights(sample_weight, len(scores.values))
    if isinstance(truth, Indicators):
        return of_matrix(measure, *by_label(truth, scores), weights, average)
    if is_narrow and len(truth.levels) == 2:
        return of_vector(measure, has_label(truth, max(truth.levels)), one_column(scores), weights)

    _check_multiclass_options(multi_class, average, measure.max_fpr, weights)
    codes, matrix = by_class(truth, scores, labels)
    _check_probabilities(matrix)
    if multi_class == "ovo":
        return _one_vs_one(codes, matrix, average)
    if average == "micro" or (weights is not None and weights.lowest < 0):
        return of_matrix(measure, _one_hot(codes, matrix), matrix, weights, average)
    weight = None if weights is None else rescaled(weights)
    values = measure.settled(one_vs_rest_aucs(ScoreMatrix(matrix.T), codes, weight))
    support = np.bincount(codes, weight, len(values)) if average == "weighted" else None
    return values if average is None else mean(values, support)


def average_precision_score(
    y_true: Any,
    y_score: Any,
    *,
    average: str | None = "macro",
    pos_label: Label = 1,
    sample_weight: Any = None,
) -> Any:
    """The mean, over the positive rows, of the precision at each one's score.

    More than two classes, or an indicator matrix, need a column of scores for each class. The
    result is then a mean, or an array of one value a class if `average` is None.

    >>> average_precision_score([0, 1, 0, 0], [0.2, 0.6, 0.5, 0.9])
    0.5
    """
    check_option("average", average, AVERAGES)
    check_pos_label(pos_label, optional=False)
    columns = bare_numbers(y_true), bare_numbers(y_score), sample_weight
    if pos_label == 1 and (sample := plain_zeros_and_ones(*columns)):
        return sample.area(PRECISION)
    truth, scores = read_scored(y_true, y_score, "y_score")
    weights = read_weights(sample_weight, len(scores.values))
    if isinstance(truth, Labels) and len(truth.levels) <= 2:
        check_is_label(pos_label, truth.levels)
        return of_vector(PrecisionArea(), has_label(truth, pos_label), one_column(scores), weights)
    if pos_label != 1:
        raise InputError("pos_label applies only when y_true has two classes. Leave it at 1.")
    if isinstance(truth, Indicators):
        return of_matrix(PrecisionArea(), *by_label(truth, scores), weights, average)
    codes, matrix = by_class(truth, scores, None)
    return of_matrix(PrecisionArea(), _one_hot(codes, matrix), matrix, weights, average)


def _one_hot(codes: Array, matrix: Array) -> Array:
    return (codes == np.arange(matrix.shape[1])[:, None]).T


def _check_multiclass_options(
    multi_class: str, average: str | None, max_fpr: float, weights: Weights | None
) -> None:
    if max_fpr < 1:
        raise InputError("max_fpr is not available for more than two classes. Leave it out.")
    if multi_class == "raise":
        raise InputError("multi_class must be 'ovr' or 'ovo' for more than two classes.")
    if multi_class == "ovo" and average is None:
        raise UnsupportedError("multi_class='ovo' needs average='macro' or 'weighted'.")
    if average == "samples" or (average == "micro" and multi_class == "ovo"):
        raise InputError(
            f"average={average!r} does not go with multi_class={multi_class!r}. "
            "Use 'macro' or 'weighted'."
        )
    if multi_class == "ovo" and weights is not None:
        raise InputError(
            "sample_weight is not supported with multi_class='ovo'. Use rocwise.multiclass."
        )


def _check_probabilities(matrix: Array) -> None:
    sums = np.einsum("ij->i", matrix) if matrix.dtype == np.float64 else matrix.sum(axis=1)
    if (wrong := abs(sums - 1.0) > 1e-8 + 1e-5 * abs(sums)).any():
        row = int(wrong.argmax())
        remedy = "Pass probabilities; rocwise.multiclass also takes rounded ones, and logits."
        raise RowError("y_score", row, f"scores that sum to {sums[row]}, not 1,", remedy)


def _one_vs_one(codes: Array, matrix: Array, average: str | None) -> float:
    """Hand and Till's mean over the pairs of classes that occur."""
    sizes = np.bincount(codes, minlength=matrix.shape[1])
    if np.count_nonzero(sizes) < 2:
        warn_undefined("Only one class is present in y_true, so ROC AUC is NaN.")
        return math.nan
    table = pairwise_aucs(ScoreMatrix(matrix.T), codes, None)
    pairs = ~np.isnan(table)
    return mean(table[pairs], np.add.outer(sizes, sizes)[pairs] if average == "weighted" else None)
