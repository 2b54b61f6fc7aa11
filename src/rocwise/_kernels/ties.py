"""Shortcuts for scores that repeat: a few values in all, or one value in most rows."""

import numpy as np

from rocwise._kernels.jit import Array, frozen, kernel
from rocwise._kernels.keys import LARGEST, Ranking, to_bits, to_key
from rocwise._kernels.sorting import sort_keys

# Fewer rows than this are ranked sooner than they are probed.
WORTH_PROBING = 1 << 9
MOST_SLOTS = 1 << 15
MOST_COLLISIONS = 32


def probe(scores: Ranking) -> tuple[int, bool, bool]:
    """From a few rows: the commonest key, whether most rows have it, and whether others repeat."""
    return _probe(*scores, min(64 + (len(scores.bits) >> 11), 256))


def count_few_values(scores: Ranking, is_positive: Array) -> tuple[Array, Array] | None:
    """The bits of the distinct scores in order, and each class's rows; None if too many."""
    slots = min(1 << (len(is_positive) // 8).bit_length(), MOST_SLOTS)
    keys, counts = _hash_count(*scores, frozen(is_positive), slots.bit_length() - 1)
    return (keys, counts) if len(keys) else None


@kernel
def _probe(bits: Array, flip: int, magnitude: int, size: int) -> tuple[int, bool, bool]:
    keys = np.empty(size, np.int64)
    for i in range(size):
        keys[i] = to_key(bits[i * ((len(bits) - 1) // size | 1) % len(bits)], flip, magnitude)
    commonest = most = repeats = 0
    for i in range(size):
        later, copies = keys[i:], 0
        for j in range(len(later)):
            copies += later[j] == later[0]
        repeats += copies > 1
        if copies > most:
            commonest, most = keys[i], copies
    return commonest, 5 * most > 3 * size, repeats > (most - 1 if most > 3 else 0)


@kernel
def _hash_count(
    bits: Array, flip: int, magnitude: int, is_positive: Array, slot_bits: int
) -> tuple[Array, Array]:
    slots, distinct = 1 << slot_bits, 0
    table, hits = np.empty(slots, np.int64), np.empty((slots, 2), np.int64)
    used = np.empty(slots // 3, np.uint32)
    for slot in range(slots):
        table[slot] = LARGEST
    for i in range(len(bits)):
        key = to_key(bits[i], flip, magnitude)
        slot = np.uint64((key ^ (key >> 32)) * -0x61C8864680B583EB) >> np.uint64(64 - slot_bits)
        collisions = 0
        while table[slot] != key:
            if distinct == len(used) or collisions == MOST_COLLISIONS:
                return np.empty(0, np.int64), np.empty((2, 0), np.int64)
            if table[slot] == LARGEST:
                table[slot], hits[slot, 0], hits[slot, 1], used[distinct] = key, 0, 0, slot
                distinct += 1
            else:
                slot = (slot + np.uint64(1)) & np.uint64(slots - 1)
                collisions += 1
        hits[slot, np.uint8(is_positive[i])] += 1
    keys, counts = np.empty(distinct, np.int64), np.empty((2, distinct), np.int64)
    for i in range(distinct):
        keys[i] = table[used[i]]
    origins = sort_keys(keys)
    for i in range(distinct):
        keys[i] = to_bits(keys[i], flip, magnitude)
        counts[0, i], counts[1, i] = hits[used[origins[i]], 0], hits[used[origins[i]], 1]
    return keys, counts


@kernel
def set_aside(
    bits: Array, flip: int, magnitude: int, is_positive: Array, common: int
) -> tuple[Array, Array, int, int]:
    """The bits and classes of the rows without the common key, and the positives that have it.

    Last come the pairs of one such row and one other that are ranked rightly.
    """
    others = tied_positives = 0
    for i in range(len(bits)):
        tied = to_key(bits[i], flip, magnitude) == common
        others += not tied
        tied_positives += tied & is_positive[i]
    rest, classes = np.empty(others + 1, np.int64), np.empty(others + 1, np.bool_)
    place = np.uint64(0)
    for i in range(len(bits)):
        rest[place], classes[place] = bits[i], is_positive[i]
        place += np.uint64(to_key(bits[i], flip, magnitude) != common)
    tied_negatives, wins = len(bits) - others - tied_positives, 0
    for i in range(others):
        before = to_key(rest[i], flip, magnitude) < common
        wins += (before & classes[i]) * tied_negatives + (
            not (before | classes[i])
        ) * tied_positives
    return rest[:others], classes[:others], tied_positives, wins
