"""Summaries of a whole count table, and their gradients.

Each summary takes totals shaped (..., 2, scores), so one call serves a table or a stack of
resamples or of groups. A gradient gives the change per unit of weight added to each cell.
"""

import math
from collections.abc import Callable

import numpy as np

from rocwise._kernels.counting.few_rows import PRECISION, ROC
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.summing.leverage import precision_influences
from rocwise._kernels.summing.slopes import precision_slopes, roc_slopes
from rocwise._kernels.summing.sums import partial_roc_areas, precision_areas, roc_areas
from rocwise._tables.counts import running_totals

Range = tuple[float, float]
LEVERAGE_SUMS = 5
# Rates that differ by a smaller share are equal but for the rounding in their sums of weights.
SAME_RATE = 1e-12


def _stacked(tables: Array) -> Array:
    """With exactly one leading axis, as kernels take them."""
    count = math.prod(tables.shape[:-2])
    return frozen(np.ascontiguousarray(tables).reshape(count, *tables.shape[-2:]))


def _on_stack(kernel: Callable[..., Array], totals: Array, *numbers: float) -> Array:
    return kernel(_stacked(totals), *numbers).reshape(totals.shape[:-2])


def _gradient(kernel: Callable[..., None], value: Array | float, totals: Array) -> Array:
    stack = _stacked(totals)
    slopes = np.empty(stack.shape)
    kernel(stack, np.array(value, np.float64).reshape(-1), slopes)
    return slopes.reshape(totals.shape)


def roc_points(totals: Array) -> tuple[Array, Array]:
    """FPR and TPR at every cut."""
    rates = running_totals(totals)
    with np.errstate(invalid="ignore"):
        rates /= rates[..., -1:].copy()
    return rates[..., 0, :], rates[..., 1, :]


def mirrored(totals: Array) -> Array:
    """The table with classes and order swapped, whose ROC curve is specificity against FNR."""
    return totals[..., ::-1, ::-1]


def _at(values: Array, places: Array) -> Array:
    return np.take_along_axis(values, np.asarray(places)[..., None], axis=-1)[..., 0]


def first_highest(rates: Array) -> int:
    """Of rates that tie, the first wins, and not the one that was rounded up."""
    highest = rates.max()
    return int(np.argmax(rates >= highest - SAME_RATE * abs(highest)))


def auc(totals: Array) -> Array:
    return _on_stack(roc_areas, totals)


def auc_gradient(totals: Array, value: Array | float) -> Array:
    return _gradient(roc_slopes, value, totals)


def average_precision(totals: Array) -> Array:
    return _on_stack(precision_areas, totals)


def average_precision_gradient(totals: Array, value: Array | float) -> Array:
    return _gradient(precision_slopes, value, totals)


def average_precision_jackknife(
    totals: Array,
    value: Array | float,
    squares: Array | None,
    flagged: Array | None = None,
    sums: Array | None = None,
) -> Array:
    """What leaving a row out does: the first few move precision by more than their slopes.

    `squares` are the cells' squared weights, unless every row weighs 1. `sums` are those of
    `precision_influences`, for a stretch of a longer table.
    """
    flagged = running_totals(totals) if flagged is None else flagged
    squares = totals[..., :0] if squares is None else squares
    sums = np.zeros((*totals.shape[:-2], LEVERAGE_SUMS)) if sums is None else sums
    tables = _stacked(totals), _stacked(squares), _stacked(flagged)
    slopes, values = np.empty(tables[0].shape), np.array(value, np.float64).reshape(-1)
    precision_influences(*tables, sums.reshape(-1, LEVERAGE_SUMS), values, slopes)
    return slopes.reshape(totals.shape)


def partial_auc(totals: Array, span: Range) -> Array:
    """The raw area under the ROC curve between two false positive rates."""
    return _on_stack(partial_roc_areas, totals, *map(float, span))


def area(totals: Array, kind: int, span: Range) -> Array:
    """Any of those three, by the number that `area_of_rows` knows it by."""
    if kind == ROC:
        return auc(totals)
    return average_precision(totals) if kind == PRECISION else partial_auc(totals, span)


def _height(fpr: Array, tpr: Array, x: float) -> Array:
    """The ROC curve's height on reaching FPR x, with a last axis of one."""
    if not x:
        return np.zeros(1)
    last = np.maximum(np.count_nonzero(fpr[..., :-1] < x, axis=-1) - 1, 0)
    (x0, y0), (x1, y1) = ((_at(fpr, cut), _at(tpr, cut)) for cut in (last, last + 1))
    return np.asarray(y0 + (x - x0) / (x1 - x0) * (y1 - y0))[..., None]


def partial_auc_gradient(totals: Array, span: Range) -> Array:
    """Placements as for the AUC, each counted only within the span."""
    (fpr, tpr), (low, high) = roc_points(totals), span
    for end in span:  # Else rounding would say whether a rise at that very rate lies within.
        fpr[abs(fpr - end) <= SAME_RATE * end] = end
    x0, x1, rise = fpr[..., :-1], fpr[..., 1:], np.diff(tpr)
    width = np.where(x1 > x0, x1 - x0, 1)
    # Tied rows spread evenly over their segment: its shares before, within and after the span.
    before = np.where(x1 > x0, np.clip((low - x0) / width, 0, 1), x0 < low)
    after = np.where(x1 > x0, np.clip((x1 - high) / width, 0, 1), x0 > high)
    within, middle = 1 - before - after, (1 + before - after) / 2
    bottom, top = (_height(fpr, tpr, x) for x in span)
    placements = np.stack(
        (
            before * bottom + within * (tpr[..., :-1] + middle * rise) + after * top,
            before * (high - low) + within * (high - x0 - middle * (x1 - x0)),
        ),
        axis=-2,
    )
    weights = totals.sum(axis=-1, keepdims=True)
    return (placements - (placements * totals).sum(axis=-1, keepdims=True) / weights) / weights


def mcclish(span: Range) -> tuple[float, float]:
    """The scale and offset that turn a raw partial AUC into one where chance is 1/2, and best 1."""
    best, chance = span[1] - span[0], (span[1] ** 2 - span[0] ** 2) / 2
    scale = 0.5 / (best - chance)
    return scale, 0.5 - scale * chance


def ks(totals: Array) -> Array:
    """The largest gap, either way, between the two classes' distribution functions."""
    fpr, tpr = roc_points(totals)
    gaps = np.subtract(tpr, fpr, out=tpr)
    return np.maximum(gaps.max(axis=-1), -gaps.min(axis=-1))


def equal_error_rate(totals: Array) -> Array:
    """Where the ROC curve, drawn with straight segments, has FPR equal to FNR."""
    fpr, tpr = roc_points(totals)
    reach = np.add(tpr, fpr, out=tpr)
    last = np.maximum(np.count_nonzero(reach < 1, axis=-1) - 1, 0)
    share = (1 - _at(reach, last)) / (_at(reach, last + 1) - _at(reach, last))
    return _at(fpr, last) + share * (_at(fpr, last + 1) - _at(fpr, last))


def sensitivity_at(totals: Array, most_fpr: float) -> Array:
    """The highest sensitivity of any cut that has at most this false positive rate."""
    fpr, tpr = roc_points(totals)
    return _at(tpr, np.count_nonzero(fpr <= most_fpr, axis=-1) - 1)
