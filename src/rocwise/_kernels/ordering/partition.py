"""Dealing rows into buckets of neighbouring scores, each small enough to finish in cache.

Buckets are cut at the quantiles of a sample, so they are even whatever the distribution.
A score that fills a bucket by itself gets one of its own, which then needs no more work.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rocwise._kernels.jit import Array, frozen, inline, kernel
from rocwise._kernels.ordering.cells import cell_of
from rocwise._kernels.ordering.keys import Ranking, to_key
from rocwise._kernels.ordering.search import BLOCK, build_index, slots_among
from rocwise._kernels.ordering.sorting import sort_keys
from rocwise._kernels.threads import run_all, spans, threads_for

ONE_BUCKET = 1 << 15
BUCKET_ROWS = 1 << 12
MOST_BUCKETS = 1 << 9
SAMPLES_PER_BUCKET = 8
NO_CARGO = frozen(np.empty(0, np.int64))


class Buckets(NamedTuple):
    """Keys in slots: slot 2b holds bucket b's negatives, slot 2b + 1 its positives."""

    keys: Array
    cargo: Array
    bounds: Array

    def in_parallel(self, work: Callable[[int, int], None]) -> None:
        """Call work(first, stop) on runs of buckets that hold about the same number of rows."""
        rows, buckets = len(self.keys), len(self.bounds) // 2
        threads = threads_for(rows)
        if threads == 1:
            work(0, buckets)
            return
        shares = [span.start for span in spans(rows, 4 * threads)]
        edges = sorted({*self.bounds[:-1:2].searchsorted(shares).tolist(), buckets})
        run_all(lambda run: work(*run), list(pairwise(edges)), threads)


def partition(
    scores: Ranking, is_positive: Array, cargo: Array = NO_CARGO, most: int = MOST_BUCKETS
) -> Buckets:
    """Bucket the rows by score. `cargo` holds an int64 a row that travels with its key."""
    rows = len(is_positive)
    if rows <= ONE_BUCKET:
        return Buckets(*_one_bucket(*scores, frozen(is_positive), frozen(cargo)))

    splitters = _choose_splitters(*scores, max(2, min(rows // BUCKET_ROWS, most)))
    slots, is_positive = np.empty(rows, np.uint16), frozen(is_positive)
    bits, flip, magnitude = scores

    def find_slots(span: slice) -> Array:
        return _find_slots(bits[span], flip, magnitude, is_positive[span], splitters, slots[span])

    return _deal_in_parallel(scores, slots, cargo, find_slots)


def partition_by_group(
    scores: Ranking, is_positive: Array, groups: Array, count: int, cargo: Array = NO_CARGO
) -> Buckets:
    """Make one bucket of each group, given each row's group as a code below `count`."""
    slots = 2 * groups.astype(np.int64, copy=False) + is_positive
    return _deal_in_parallel(
        scores, slots, cargo, lambda span: np.bincount(slots[span], minlength=2 * count)
    )


def partition_by_column(columns: Ranking, is_positive: Array, cargo: Array = NO_CARGO) -> Buckets:
    """Make one bucket of each of several scores of the same rows, shaped (scores, rows).

    `cargo` has an int64 for each cell of that shape.
    """
    (count, rows), order = columns.bits.shape, is_positive.argsort(kind="stable")
    bounds = np.arange(2 * count + 1) // 2 * rows
    bounds[1::2] += rows - np.count_nonzero(is_positive)
    dealt_cargo = cargo.reshape(count, rows).take(order, axis=1).ravel() if len(cargo) else cargo
    return Buckets(_gather_keys(*columns, order).ravel(), dealt_cargo.copy(), bounds)


@kernel
def _gather_keys(bits: Array, flip: int, magnitude: int, order: Array) -> Array:
    keys = np.empty(bits.shape, np.int64)
    for column in range(len(bits)):
        given, out = bits[column], keys[column]
        for i in range(len(order)):
            out[i] = given[np.uint64(order[i])]
        for i in range(len(out)):
            out[i] = to_key(out[i], flip, magnitude)
    return keys


def _deal_in_parallel(
    scores: Ranking, slots: Array, cargo: Array, count_slots: Callable[[slice], Array]
) -> Buckets:
    threads = threads_for(len(slots))
    parts = spans(len(slots), threads)
    sizes = np.array(run_all(count_slots, parts, threads))
    bounds = np.concatenate(([0], sizes.sum(axis=0).cumsum()))
    cursors = bounds[:-1] + sizes.cumsum(axis=0) - sizes
    buckets = Buckets(np.empty(len(slots), np.int64), np.empty(len(cargo), np.int64), bounds)
    (bits, flip, magnitude), slots, cargo = scores, frozen(slots), frozen(cargo)

    def deal(part: int) -> None:
        span = parts[part]
        _deal(bits[span], flip, magnitude, slots[span], cargo[span], cursors[part], *buckets[:2])

    run_all(deal, range(threads), threads)
    return buckets


def _choose_splitters(bits: Array, flip: int, magnitude: int, buckets: int) -> Array:
    """The highest key of every bucket but the last."""
    sample = _sample_keys(bits, flip, magnitude, buckets * SAMPLES_PER_BUCKET)
    sort_keys(sample)
    quantiles = sample[SAMPLES_PER_BUCKET::SAMPLES_PER_BUCKET]
    repeated = quantiles[quantiles == sample[SAMPLES_PER_BUCKET - 1 : -1 : SAMPLES_PER_BUCKET]]
    return np.union1d(quantiles, repeated - 1)


@kernel
def _one_bucket(
    bits: Array, flip: int, magnitude: int, is_positive: Array, cargo: Array
) -> tuple[Array, Array, Array]:
    """The keys, cargo and bounds of `Buckets`, for rows that need only one."""
    keys, dealt_cargo, negatives = by_class(bits, flip, magnitude, is_positive, cargo)
    bounds = np.empty(3, np.int64)
    bounds[0], bounds[1], bounds[2] = 0, negatives, len(bits)
    return keys, dealt_cargo, bounds


@inline
def by_class(
    bits: Array, flip: int, magnitude: int, is_positive: Array, cargo: Array
) -> tuple[Array, Array, int]:
    """The keys and any cargo with the negatives' first, and how many those are.

    The two cursors stay in registers, which `_deal`'s cannot.
    """
    keys, dealt_cargo = np.empty(len(bits), np.int64), np.empty(len(cargo), cargo.dtype)
    negatives, ahead = len(bits), 0
    for i in range(len(bits)):
        negatives -= is_positive[i]
    for i in range(len(bits)):
        positive, behind = np.int64(is_positive[i]), i - ahead
        place = np.uint64(behind + ((negatives + ahead - behind) & -positive))
        keys[place], ahead = bits[i], ahead + positive
        if len(cargo):
            dealt_cargo[place] = cargo[i]
    for i in range(len(keys)):
        keys[i] = to_key(keys[i], flip, magnitude)
    return keys, dealt_cargo, negatives


@kernel
def _sample_keys(bits: Array, flip: int, magnitude: int, size: int) -> Array:
    sample = np.empty(size, np.int64)
    place = 0.0
    for i in range(size):
        # Steps of the golden ratio cover the rows evenly and fall in with no period of theirs.
        place = (place + 0.6180339887498949) % 1.0
        sample[i] = to_key(bits[int(place * len(bits))], flip, magnitude)
    return sample


@kernel
def _find_slots(
    bits: Array, flip: int, magnitude: int, is_positive: Array, splitters: Array, slots: Array
) -> Array:
    """Fill in each row's slot, and return the size of each slot.

    If no two splitters share a cell, each is moved to the end of its cell, which spares the search.
    """
    index = build_index(splitters, 32 * len(splitters))
    _, ruler, bucket_of, step = index
    sizes = np.zeros(2 * (len(splitters) + 1), np.int64)
    # Short runs leave the processor free to fetch the next from memory.
    run = BLOCK if step > 1 else 64
    keys, places = np.empty(run, np.int64), np.empty(run, np.uint32)
    for offset in range(0, len(bits), run):
        block, labels, out = bits[offset : offset + run], is_positive[offset:], slots[offset:]
        for i in range(len(block)):
            keys[i] = to_key(block[i], flip, magnitude)
            places[i] = cell_of(keys[i], ruler)
        if step > 1:
            places = slots_among(index, keys[: len(block)])
        for i in range(len(block)):
            bucket = places[i] >> 1 if step > 1 else bucket_of[places[i]]
            out[i] = slot = np.uint64(2 * bucket + labels[i])
            sizes[slot] += 1
    return sizes


@kernel
def _deal(
    bits: Array,
    flip: int,
    magnitude: int,
    slots: Array,
    cargo: Array,
    cursors: Array,
    keys: Array,
    dealt_cargo: Array,
) -> None:
    for i in range(len(bits)):
        place = np.uint64(cursors[slots[i]])
        cursors[slots[i]] += 1
        keys[place] = to_key(bits[i], flip, magnitude)
        if len(cargo):
            dealt_cargo[place] = cargo[i]
