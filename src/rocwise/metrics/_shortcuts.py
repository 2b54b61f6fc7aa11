"""The calls that training loops repeat, answered without coding the labels.

Each returns None for input that it does not recognise as valid, and leaves that to the full checks.
"""

from typing import Any

import numpy as np

from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.keys import ranking
from rocwise._kernels.pairs import ranked_pair_share
from rocwise._kernels.screening import all_finite, count_ones
from rocwise._kernels.threads import ROWS_PER_THREAD
from rocwise.metrics._numbers import is_whole


def plain_auc(y_true: Any, y_score: Any) -> float | None:
    """The AUC of a short vector of floats against zeros and ones."""
    if not _are_vectors(y_true, y_score) or len(y_true) > ROWS_PER_THREAD:
        return None
    if y_true.dtype.kind not in "bi" or y_score.dtype.char not in "df":
        return None
    labels, scores = np.ascontiguousarray(y_true, np.int64), np.ascontiguousarray(y_score, float)
    is_positive = np.empty(len(labels), np.bool_)
    if 0 < count_ones(frozen(labels), is_positive) < len(labels) and all_finite(frozen(scores)):
        return ranked_pair_share(ranking(scores, descending=True), is_positive)
    return None


def plain_matches(y_true: Any, y_pred: Any) -> Array | None:
    """Where two vectors of text, or of whole numbers, are equal."""
    if _are_vectors(y_true, y_pred) and (
        y_true.dtype.kind == y_pred.dtype.kind == "U" or (is_whole(y_true) and is_whole(y_pred))
    ):
        return y_true == y_pred
    return None


def _are_vectors(first: Any, second: Any) -> bool:
    both_arrays = type(first) is type(second) is np.ndarray
    return both_arrays and first.shape == second.shape == (first.size,) and first.size > 0
