"""From rows to distinct scores in order, with the weight of each class at each."""

from typing import NamedTuple

import numpy as np

from rocwise._kernels.counting.presorted import sorted_buckets
from rocwise._kernels.counting.ties import (
    NO_WEIGHTS,
    count_few_values,
    count_on_their_side,
    probe,
    set_aside,
)
from rocwise._kernels.jit import Array, frozen, inline, kernel
from rocwise._kernels.ordering.keys import INT64, Ranking, to_bits
from rocwise._kernels.ordering.partition import ONE_BUCKET, Buckets, by_class, partition
from rocwise._kernels.ordering.sorting import sort_keys
from rocwise._kernels.summing.sums import add_exactly

# Smaller inputs gain microseconds, which would not repay compiling the shortcuts.
WORTH_SHORTCUTS = 1 << 13


class Ordered(NamedTuple):
    """Buckets after sorting, each row's class, and the rank of each bucket's first score."""

    buckets: Buckets
    is_positive: Array
    first_ranks: Array


def put_in_order(buckets: Buckets) -> Ordered:
    """Sort every bucket in place."""
    is_positive = np.empty(len(buckets.keys), np.bool_)
    distinct = np.zeros(len(buckets.bounds) // 2 + 1, np.int64)
    buckets.in_parallel(lambda first, stop: _sort(*buckets, first, stop, is_positive, distinct[1:]))
    return Ordered(buckets, is_positive, distinct.cumsum())


def tally(scores: Ranking, is_positive: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The bits of the distinct scores, and two rows of weights: negative, then positive."""
    weights = NO_WEIGHTS if weights is None else weights
    if len(is_positive) >= WORTH_SHORTCUTS:
        common, dominant, repeating = probe(scores.bits)
        if dominant:
            return _tally_around(common, scores, is_positive, weights)
        if repeating and (table := count_few_values(scores, is_positive, weights)):
            return table
        if ordered := sorted_buckets(scores, is_positive, weights.view(np.int64)):
            return tally_ordered(scores, Ordered(*ordered))
    return _tally_by_sorting(scores, is_positive, weights)


def _tally_by_sorting(scores: Ranking, is_positive: Array, weights: Array) -> tuple[Array, Array]:
    if len(is_positive) <= ONE_BUCKET:
        return _split_and_tally(*scores, frozen(is_positive), frozen(weights, INT64))
    buckets = partition(scores, is_positive, weights.view(np.int64))
    return tally_ordered(scores, put_in_order(buckets))


def _tally_around(
    common: int, scores: Ranking, is_positive: Array, weights: Array
) -> tuple[Array, Array]:
    """Sort only the rows without the common score, and put its column among theirs."""
    rest, classes, rest_weights, tied = set_aside(scores, is_positive, common, weights)
    bits, totals = _tally_by_sorting(rest, classes, rest_weights)
    place, _ = count_on_their_side(frozen(bits), *scores[1:], np.ones(len(bits), np.bool_), common)
    column = np.array(tied)[:, None]
    return (
        np.concatenate((bits[:place], [common], bits[place:])),
        np.concatenate((totals[:, :place], column, totals[:, place:]), axis=1),
    )


def tally_ordered(scores: Ranking, ordered: Ordered) -> tuple[Array, Array]:
    """`tally` for rows that are in order already, with their weights, if any, as cargo."""
    first_ranks, width = ordered.first_ranks, ordered.first_ranks[-1]
    bits, totals = np.empty(width, np.int64), np.empty((2, width))
    tally_into(totals.ravel(), first_ranks, first_ranks + width, ordered, bits, *scores[1:])
    return bits, totals


def tally_into(
    totals: Array,
    negatives_at: Array,
    positives_at: Array,
    ordered: Ordered,
    bits: Array,
    flip: int,
    magnitude: int,
) -> None:
    """Write each bucket's two runs of weights where it is told, and its scores into `bits`."""
    (keys, cargo, bounds), is_positive, first_ranks = ordered
    rows = keys, is_positive, cargo, bounds
    places = first_ranks, negatives_at, positives_at
    ordered.buckets.in_parallel(
        lambda first, stop: _tally(*rows, first, stop, flip, magnitude, *places, bits, totals)
    )


def order_rows(scores: Ranking, is_positive: Array | None = None) -> Ordered:
    """Sort with the row numbers as cargo. Tied rows of one class keep their order."""
    rows = len(scores.bits)
    labels = np.zeros(rows, np.bool_) if is_positive is None else is_positive
    return put_in_order(partition(scores, labels, np.arange(rows)))


def dense_ranks(ordered: Ordered, starts: Array | None = None) -> Array:
    """Each row's index among the distinct scores, given the result of `order_rows`.

    With `starts`, shaped (2, buckets), each class of each bucket counts from there instead.
    """
    (keys, row_numbers, bounds), is_positive, first_ranks = ordered
    ranks = np.empty(len(keys), np.int64)
    rows = keys, is_positive, row_numbers, bounds
    negatives_at, positives_at = (first_ranks, first_ranks) if starts is None else starts
    places = negatives_at, positives_at
    ordered.buckets.in_parallel(lambda first, stop: _rank(*rows, first, stop, *places, ranks))
    return ranks


@kernel
def _split_and_tally(
    bits: Array, flip: int, magnitude: int, is_positive: Array, weights: Array
) -> tuple[Array, Array]:
    """Rows that make one bucket, in one call: on few rows, calls cost more than sorting.

    It calls the steps of `_sort` and `_tally` itself, as each level of calls compiles them again.
    """
    keys, cargo, negatives = by_class(bits, flip, magnitude, is_positive, weights)
    labels = np.empty(len(keys), np.bool_)
    if not _label_if_in_order(keys, negatives, labels):
        _follow(sort_keys(keys), negatives, labels, cargo)
    size = _count_distinct(keys)
    distinct, totals = np.empty(size, np.int64), np.empty((2, size))
    columns = distinct, totals[0], totals[1]
    tally_bucket(keys, labels, cargo, flip, magnitude, *columns)
    return distinct, totals


@kernel
def _sort(
    keys: Array,
    cargo: Array,
    bounds: Array,
    first: int,
    stop: int,
    is_positive: Array,
    distinct: Array,
) -> None:
    for bucket in range(first, stop):
        start, end = bounds[2 * bucket], bounds[2 * bucket + 2]
        negatives = bounds[2 * bucket + 1] - start
        inside, labels = keys[start:end], is_positive[start:end]
        if not _label_if_in_order(inside, negatives, labels):
            _follow(sort_keys(inside), negatives, labels, cargo[start:end])
        distinct[bucket] = _count_distinct(inside)


@inline
def _label_if_in_order(keys: Array, negatives: int, is_positive: Array) -> bool:
    """Spare the sort, above all for a bucket of one score, which may be huge."""
    for i in range(len(keys) - 1):
        if keys[i] > keys[i + 1]:
            return False
    for i in range(len(keys)):
        is_positive[i] = i >= negatives
    return True


@inline
def _follow(origins: Array, negatives: int, is_positive: Array, cargo: Array) -> None:
    """Give sorted keys their classes, and their cargo if there is any."""
    for i in range(len(origins)):
        is_positive[i] = origins[i] >= negatives
    if len(cargo):
        moved = np.empty(len(cargo), np.int64)
        for i in range(len(cargo)):
            moved[i] = cargo[origins[i]]
        for i in range(len(cargo)):
            cargo[i] = moved[i]


@inline
def _count_distinct(keys: Array) -> int:
    changes = min(len(keys), 1)
    for i in range(len(keys) - 1):
        changes += keys[i] != keys[i + 1]
    return changes


@kernel
def _tally(
    keys: Array,
    is_positive: Array,
    cargo: Array,
    bounds: Array,
    first: int,
    stop: int,
    flip: int,
    magnitude: int,
    first_ranks: Array,
    negatives_at: Array,
    positives_at: Array,
    bits: Array,
    totals: Array,
) -> None:
    for bucket in range(first, stop):
        start, end = bounds[2 * bucket], bounds[2 * bucket + 2]
        rows = keys[start:end], is_positive[start:end], cargo[start:end]
        columns = totals[negatives_at[bucket] :], totals[positives_at[bucket] :]
        own_bits = bits[first_ranks[bucket] : first_ranks[bucket + 1]]
        tally_bucket(*rows, flip, magnitude, own_bits, *columns)


@inline
def _weight(bits: int) -> float:
    """Viewing the whole cargo as floats would take far longer to compile."""
    return np.int64(bits).view(np.float64)


@inline
def tally_bucket(
    keys: Array,
    is_positive: Array,
    cargo: Array,
    flip: int,
    magnitude: int,
    bits: Array,
    negatives: Array,
    positives: Array,
) -> None:
    if len(bits) == len(keys):
        for i in range(len(keys)):  # Without ties, the loop can be vectorised.
            weight = _weight(cargo[i]) if len(cargo) else 1.0
            bits[i] = to_bits(keys[i], flip, magnitude)
            positives[i], negatives[i] = weight * is_positive[i], weight * (not is_positive[i])
        return
    row, end = np.uint64(0), np.uint64(len(keys))
    for rank in range(len(bits)):
        key = keys[row]
        positive = positive_error = negative = negative_error = 0.0
        while row < end and keys[row] == key:
            share = np.float64(is_positive[row])
            if len(cargo):
                weight = _weight(cargo[row])
                positive, positive_error = add_exactly(positive, positive_error, weight * share)
                negative, negative_error = add_exactly(
                    negative, negative_error, weight * (1 - share)
                )
            else:
                positive, negative = positive + share, negative + (1 - share)
            row += np.uint64(1)
        bits[rank] = to_bits(key, flip, magnitude)
        positives[rank], negatives[rank] = positive + positive_error, negative + negative_error


@kernel
def _rank(
    keys: Array,
    is_positive: Array,
    rows: Array,
    bounds: Array,
    first: int,
    stop: int,
    negatives_at: Array,
    positives_at: Array,
    ranks: Array,
) -> None:
    for bucket in range(first, stop):
        start, rank = bounds[2 * bucket], negatives_at[bucket]
        further = positives_at[bucket] - rank
        for i in range(start, bounds[2 * bucket + 2]):
            rank += keys[i] != keys[max(i - 1, start)]
            ranks[rows[i]] = rank + further * is_positive[i]
