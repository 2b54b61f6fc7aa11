"""An area straight from rows, in one call: on few rows, calls cost more than the sums.

An area needs less than a count table. Only the positives are sorted, and the negatives between two
of their scores share a column: column 2k + 1 is the positives' k-th distinct score, and column 2k
all that lies just before it.
"""

import numpy as np

from rocwise._kernels.counting.presorted import columns_of_sorted, direction_of
from rocwise._kernels.counting.ties import WORTH_PROBING, commonest, rows_without
from rocwise._kernels.jit import Array, inline, kernel
from rocwise._kernels.ordering.keys import LARGEST, SIGN_BIT
from rocwise._kernels.ordering.partition import by_class
from rocwise._kernels.ordering.search import BLOCK, build_index, slots_among
from rocwise._kernels.ordering.sorting import sort_keys
from rocwise._kernels.summing.sums import (
    UNSWEPT,
    Sweep,
    partial_roc_area,
    precision_area,
    precision_sweep,
    roc_area,
    roc_sweep,
)

ROC, PARTIAL_ROC, PRECISION = range(3)
UNWEIGHTED = np.empty(0)
DECLINED = -1.0
# Sorted rows go about so many at a time: fresh memory for all would cost more than the sums.
PART = 1 << 14


@kernel
def area_of_rows(
    scores: Array,
    descending: bool,
    is_positive: Array,
    weights: Array,
    kind: int,
    low: float,
    high: float,
) -> float:
    """For float64 scores. Only a partial area heeds `low` and `high`.

    Many sorted rows are declined, so that their quicker route is compiled only once it is met.
    """
    bits, classes = scores.view(np.int64), is_positive.view(np.uint8)
    if len(bits) >= WORTH_PROBING:
        if direction_of(scores):
            return DECLINED
        common, dominant = commonest(bits)
        if dominant:
            bits, classes, weights = _collapsed(bits, classes, weights, common)
    keys, dealt, count = by_class(bits, SIGN_BIT if descending else 0, LARGEST, classes, weights)
    if count == len(keys):
        return np.nan
    negatives, positives = _columns(keys[:count], dealt[:count], keys[count:], dealt[count:])
    if kind == PARTIAL_ROC:
        return partial_roc_area(negatives, positives, low, high)
    return _area(kind, _swept(kind, negatives, positives, UNSWEPT))


@kernel
def area_if_sorted(
    scores: Array,
    descending: bool,
    is_positive: Array,
    weights: Array,
    kind: int,
    low: float,
    high: float,
) -> float:
    """`area_of_rows` for any number of rows that are sorted either way. Others are declined."""
    direction = direction_of(scores)
    if not direction:
        return DECLINED
    step = -direction if descending else direction
    ranked, classes, ordered = scores[::step], is_positive.view(np.uint8)[::step], weights[::step]
    start, sweep = 0, UNSWEPT
    while start < len(ranked):
        # A partial area needs the totals before it starts, and so all the columns at once.
        stop = len(ranked) if kind == PARTIAL_ROC else start + PART
        while stop < len(ranked) and ranked[stop] == ranked[stop - 1]:
            stop += 1
        part = slice(start, stop)
        negatives, positives = columns_of_sorted(ranked[part], classes[part], ordered[part])
        if kind == PARTIAL_ROC:
            return partial_roc_area(negatives, positives, low, high)
        start, sweep = stop, _swept(kind, negatives, positives, sweep)
    return _area(kind, sweep)


@inline
def _swept(kind: int, negatives: Array, positives: Array, sweep: Sweep) -> Sweep:
    if kind == ROC:
        return roc_sweep(negatives, positives, sweep)
    return precision_sweep(negatives, positives, sweep)


@inline
def _area(kind: int, sweep: Sweep) -> float:
    return roc_area(sweep) if kind == ROC else precision_area(sweep)


@inline
def _columns(others: Array, weights: Array, own: Array, own_weights: Array) -> tuple[Array, Array]:
    """From the keys of the negatives and of the positives, which are overwritten."""
    origins, weighted = sort_keys(own), len(own_weights) > 0
    negatives, positives = np.empty(2 * len(own) + 1), np.empty(2 * len(own) + 1)
    for i in range(len(negatives)):
        negatives[i] = positives[i] = 0
    last, previous = 0, own[0]
    for i in range(len(own)):
        last += own[i] != previous
        previous = own[np.uint64(last)] = own[i]
        positives[np.uint64(2 * last + 1)] += own_weights[origins[i]] if weighted else 1.0
    index = build_index(own[: last + 1], 2 * (last + 1) + len(others) // 4)
    for offset in range(0, len(others), BLOCK):
        slots, block_weights = slots_among(index, others[offset : offset + BLOCK]), weights[offset:]
        for i in range(len(slots)):
            negatives[slots[i]] += block_weights[i] if weighted else 1.0
    return negatives[: 2 * last + 3], positives[: 2 * last + 3]


@inline
def _collapsed(
    bits: Array, classes: Array, weights: Array, common: int
) -> tuple[Array, Array, Array]:
    """The rows, with all that have the common score as one heavy row of each class."""
    rest, negative, positive = rows_without(bits, classes, weights, common)
    heavy = np.empty(len(rest) + 2)
    new_bits, new_classes = np.empty(len(heavy), np.int64), np.empty(len(heavy), np.uint8)
    for i in range(len(rest)):
        new_bits[i], new_classes[i] = bits[rest[i]], classes[rest[i]]
        heavy[i] = weights[rest[i]] if len(weights) else 1.0
    new_bits[-2], new_classes[-2], heavy[-2] = common, 0, negative
    new_bits[-1], new_classes[-1], heavy[-1] = common, 1, positive
    return new_bits, new_classes, heavy
