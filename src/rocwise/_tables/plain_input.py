"""The cheap way in, for few rows of NumPy numbers that are plainly in order.

It refuses nothing. Whatever it cannot vouch for goes through `Intake`, which has the rules and the
errors, and takes several times as long as the AUC of a hundred rows.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy import empty, ndarray

from rocwise._common.errors import InputError
from rocwise._data.intake import WEIGHT_RANGE
from rocwise._data.labels import COMPILED_TYPES
from rocwise._data.positive import classify_levels
from rocwise._data.precision import FORMS
from rocwise._data.rows import Rows
from rocwise._kernels.checks import mark_if_sound
from rocwise._kernels.threads import ROWS_PER_THREAD
from rocwise._tables.sample import FLOAT64, Classes, RowSample

FORM_OF = {np.dtype(name): FORMS[name] for name in ("float32", "float64")}
DESCENDING = {"higher": True, "lower": False}
BOOL = np.dtype(np.bool_)
LIGHTEST, HEAVIEST = WEIGHT_RANGE


def plain_sample(
    truth: Any, scores: Any, positive: Any, direction: Any, weights: Any
) -> RowSample | None:
    if not (type(truth) is type(scores) is ndarray and truth.ndim == 1 == scores.ndim):
        return None
    size, form = len(truth), FORM_OF.get(scores.dtype)
    if not (1 < size == len(scores) < ROWS_PER_THREAD and form and truth.dtype in COMPILED_TYPES):
        return None
    truth, scores, is_higher = truth.ravel(), scores.astype(FLOAT64), empty(size, BOOL)
    if weights is None:
        low, high, is_sound = mark_if_sound(truth, scores, is_higher, None, LIGHTEST, HEAVIEST)
    elif type(weights) is ndarray and weights.shape == (size,) and weights.dtype in FORM_OF:
        weights = weights.astype(FLOAT64)
        low, high, is_sound = mark_if_sound(truth, scores, is_higher, weights, LIGHTEST, HEAVIEST)
    else:
        return None
    try:
        descending, classes = DESCENDING[direction], is_sound and _classes(low, high, positive)
    except (InputError, KeyError, TypeError):
        return None
    if not classes:
        return None
    is_positive = is_higher if classes[0] == high else ~is_higher
    return RowSample(is_positive, scores, Rows(size, weights), classes, descending, form)


@lru_cache(typed=True)
def _classes(low: Any, high: Any, positive: Any) -> Classes | None:
    matches, label = classify_levels([low, high], positive, "y_true") or ([], None)
    return Classes(label, high if matches[0] else low) if sorted(matches) == [False, True] else None
