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
from rocwise._kernels.summing.sums import partial_roc_area, precision_area, roc_area

ROC, PARTIAL_ROC, PRECISION = range(3)
UNWEIGHTED = np.empty(0)
DECLINED = -1.0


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
    return _area(negatives, positives, kind, low, high)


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
    rows = scores[::step], is_positive.view(np.uint8)[::step], weights[::step]
    negatives, positives = columns_of_sorted(*rows)
    return _area(negatives, positives, kind, low, high)


@inline
def _area(negatives: Array, positives: Array, kind: int, low: float, high: float) -> float:
    if kind == ROC:
        return roc_area(negatives, positives)
    if kind == PRECISION:
        return precision_area(negatives, positives)
    return partial_roc_area(negatives, positives, low, high)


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
