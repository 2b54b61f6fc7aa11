"""Counting the pairs that a score ranks rightly, without a full sort.

Pairs from different buckets follow from the buckets' sizes. Within a bucket only the smaller class
is spread over cells, or sorted if it crowds one, and the rows of the larger class are looked up in
it. Counts are in half wins: two for a positive that comes before a negative, one for a tie.
"""

import numpy as np

from rocwise._kernels.counting.presorted import half_wins_if_sorted
from rocwise._kernels.counting.ties import (
    WORTH_PROBING,
    count_few_values,
    count_on_their_side,
    probe,
    set_aside,
)
from rocwise._kernels.jit import Array, frozen, inline, kernel
from rocwise._kernels.ordering.cells import assign_cells, cell_ends, fit_ruler
from rocwise._kernels.ordering.keys import LARGEST, Ranking
from rocwise._kernels.ordering.partition import (
    MOST_BUCKETS,
    ONE_BUCKET,
    Buckets,
    by_class,
    partition,
)
from rocwise._kernels.ordering.search import BLOCK, build_index, slots_among
from rocwise._kernels.ordering.sorting import sort_keys

# Up to this size of the smaller class, comparing every pair in vector registers is faster.
FEW = 16
# A cell with more keys than this repays sorting. Nearly all others hold at most AT_ONCE.
CROWDED, AT_ONCE = 12, 2
# Counting stays in cache with larger buckets than sorting does, and fewer are quicker to deal.
LARGE_BUCKET = 1 << 16


def ranked_pair_share(scores: Ranking, is_positive: Array) -> float:
    """The AUC of unweighted rows of both classes: counted in integers, and rounded once."""
    count = _count_buckets if len(is_positive) < WORTH_PROBING else _count_by_shortcuts
    half_wins, positives = count(scores, frozen(is_positive))
    return half_wins / (2 * positives * (len(is_positive) - positives))


def _count_by_shortcuts(scores: Ranking, is_positive: Array) -> tuple[int, int]:
    """The half wins and the positives, by the quickest route that the scores allow."""
    half_wins, positives = half_wins_if_sorted(*scores, is_positive)
    if half_wins >= 0:
        return half_wins, positives
    common, dominant, repeating = probe(scores.bits)
    if dominant:
        rest, classes, _, (tied_fp, tied_tp) = set_aside(scores, is_positive, common)
        half_wins, positives = _count_buckets(rest, frozen(classes))
        before, after = count_on_their_side(*rest, classes, common)
        half_wins += int(tied_fp) * (2 * before + int(tied_tp)) + 2 * after * int(tied_tp)
        return half_wins, positives + int(tied_tp)
    if repeating and (table := count_few_values(scores, is_positive)):
        negative, positive = table[1].astype(np.int64)
        return int(negative @ (2 * positive.cumsum() - positive)), int(positive.sum())
    return _count_buckets(scores, is_positive)


def _has_small_class(is_positive: Array) -> bool:
    """Such a class stays in cache whole. On more rows, buckets still pay by serving threads."""
    rows = len(is_positive)
    if rows > 4 * ONE_BUCKET:
        return False
    positives = int(np.count_nonzero(is_positive))
    return min(positives, rows - positives) <= ONE_BUCKET // 4


def _count_buckets(scores: Ranking, is_positive: Array) -> tuple[int, int]:
    if len(is_positive) <= ONE_BUCKET or _has_small_class(is_positive):
        return _split_and_count(*scores, is_positive)
    most = min(max(len(is_positive) // LARGE_BUCKET, MOST_BUCKETS // 2), MOST_BUCKETS)
    buckets = partition(scores, is_positive, most=most)
    bounds = buckets.bounds.tolist()
    half_wins = positives = 0
    for bucket, within in enumerate(half_wins_within(buckets).tolist()):
        start, middle, stop = bounds[2 * bucket : 2 * bucket + 3]
        half_wins += within + 2 * positives * (middle - start)
        positives += stop - middle
    return half_wins, positives


def half_wins_within(buckets: Buckets) -> Array:
    """The half wins among each bucket's own rows."""
    half_wins = np.empty(len(buckets.bounds) // 2, np.int64)
    buckets.in_parallel(
        lambda first, stop: _count(buckets.keys, buckets.bounds, first, stop, half_wins)
    )
    return half_wins


@kernel
def _count(keys: Array, bounds: Array, first: int, stop: int, half_wins: Array) -> None:
    for bucket in range(first, stop):
        negatives = keys[bounds[2 * bucket] : bounds[2 * bucket + 1]]
        positives = keys[bounds[2 * bucket + 1] : bounds[2 * bucket + 2]]
        half_wins[bucket] = _half_wins(positives, negatives)


@kernel
def _split_and_count(bits: Array, flip: int, magnitude: int, is_positive: Array) -> tuple[int, int]:
    """Rows that make one bucket, in one call: on few rows, calls cost more than counting."""
    keys, _, negatives = by_class(bits, flip, magnitude, is_positive, bits[:0])
    return _half_wins(keys[negatives:], keys[:negatives]), len(keys) - negatives


@inline
def _half_wins(positives: Array, negatives: Array) -> int:
    swap = len(negatives) < len(positives)
    count = _half_wins_of_few(negatives if swap else positives, positives if swap else negatives)
    return 2 * len(positives) * len(negatives) - count if swap else count


@inline
def _half_win(key: int, other: int) -> np.int64:
    return np.int64(key < other) + (key <= other)


@inline
def _half_wins_of_few(few: Array, many: Array) -> int:
    """The half wins of `few` over `many`. The keys of `few` are overwritten."""
    total = differences = 0
    for i in range(len(few)):
        differences |= few[i] ^ few[0]
    if len(few) <= FEW or not differences:
        for key in few if differences else few[:1]:
            for i in range(len(many)):
                total += _half_win(key, many[i])
        return total if differences else total * len(few)
    total = _half_wins_by_cell(few, many)
    return total if total >= 0 else _half_wins_by_sorting(few, many)


@inline
def _half_wins_by_cell(few: Array, many: Array) -> int:
    """-1 if a cell is crowded. Keys in earlier cells win, and those in later ones never do."""
    ruler = fit_ruler(few, 2 * len(few))
    cells = assign_cells(few, ruler)
    starts, fullest = cell_ends(cells, ruler)
    if fullest > CROWDED:
        return -1
    spread, total = np.empty(len(few) + AT_ONCE, np.int64), 0
    for i in range(AT_ONCE):
        spread[len(few) + i] = LARGEST
    for i in range(len(few)):
        starts[cells[i]] -= 1
        spread[starts[cells[i]]] = few[i]
    for offset in range(0, len(many), BLOCK):
        block = many[offset : offset + BLOCK]
        cells = assign_cells(block, ruler)
        for i in range(len(block)):
            place, stop = np.uint64(starts[cells[i]]), starts[np.uint32(cells[i] + 1)]
            total += 2 * np.int64(place)
            for _ in range(AT_ONCE):  # Whatever the cell holds, which spares a branch.
                total, place = total + _half_win(spread[place], block[i]), place + np.uint64(1)
            while place < stop:
                total, place = total + _half_win(spread[place], block[i]), place + np.uint64(1)
    return total


@inline
def _half_wins_by_sorting(few: Array, many: Array) -> int:
    sort_keys(few)
    below = np.empty(len(few) + 1, np.uint32)
    below[0], previous, last, total = 0, few[0], 0, 0
    for i in range(len(few)):
        last += few[i] != previous
        previous = few[np.uint64(last)] = few[i]
        below[np.uint64(last + 1)] = i + 1
    index = build_index(few[: last + 1], 2 * (last + 1) + len(many) // 4)
    for offset in range(0, len(many), BLOCK):
        for slot in slots_among(index, many[offset : offset + BLOCK]):
            total += np.int64(below[np.uint32(slot >> 1)]) + below[np.uint32(slot + 1 >> 1)]
    return total
