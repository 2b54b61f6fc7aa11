"""Shortcuts for scores that repeat: a few values in all, or one value in most rows."""

import numpy as np

from rocwise._kernels.jit import Array, frozen, inline, kernel
from rocwise._kernels.keys import SIGN_BIT, Ranking, to_key
from rocwise._kernels.sorting import sort_keys

# Fewer rows than this are ranked sooner than they are probed.
WORTH_PROBING = 1 << 9
MOST_SLOTS = 1 << 15
MOST_COLLISIONS = 32
# The bits of negative zero, which `_plain` never returns.
VACANT = SIGN_BIT


def probe(scores: Ranking) -> tuple[int, bool, bool]:
    """From a few rows: the commonest bits, whether most rows have them, and if others repeat."""
    return _probe(scores.bits, min(64 + (len(scores.bits) >> 11), 256))


def count_few_values(scores: Ranking, is_positive: Array) -> tuple[Array, Array] | None:
    """The bits of the distinct scores in order, and each class's rows; None if too many."""
    slots = min(1 << (len(is_positive) // 4).bit_length(), MOST_SLOTS)
    table, hits = np.full(slots, VACANT), np.empty((slots, 2), np.int64)
    used = np.empty(slots // 4, np.int64)
    distinct = _hash_count(scores.bits, frozen(is_positive).view(np.uint8), table, hits, used)
    return _in_order(*scores[1:], table, hits, used[:distinct]) if distinct else None


@inline
def _plain(bits: int) -> int:
    """The same bits for both zeros."""
    return 0 if bits == SIGN_BIT else bits


@kernel
def _probe(bits: Array, size: int) -> tuple[int, bool, bool]:
    seen, step = np.empty(size, np.int64), (len(bits) - 1) // size | 1
    for i in range(size):
        seen[i] = _plain(bits[i * step % len(bits)])
    commonest = most = repeats = 0
    for i in range(size):
        later, copies = seen[i:], 0
        for j in range(len(later)):
            copies += later[j] == later[0]
        repeats += copies > 1
        if copies > most:
            commonest, most = seen[i], copies
    return commonest, 5 * most > 3 * size, repeats > (most - 1 if most > 3 else 0)


@kernel
def _hash_count(bits: Array, classes: Array, table: Array, hits: Array, used: Array) -> int:
    """Fill a table with open addressing. Return how many slots it used, or 0 on giving up."""
    last, distinct = np.uint64(len(table) - 1), 0
    for i in range(len(bits)):
        value = _plain(bits[i])
        slot = (np.uint64((value ^ (value >> 29)) * -0x61C8864680B583EB) >> np.uint64(48)) & last
        if table[slot] != value:
            for _ in range(MOST_COLLISIONS):
                if table[slot] == value or table[slot] == VACANT:
                    break
                slot = (slot + np.uint64(1)) & last
            if table[slot] != value:
                if table[slot] != VACANT or distinct == len(used):
                    return 0
                table[slot], hits[slot, 0], hits[slot, 1], used[distinct] = value, 0, 0, slot
                distinct += 1
        hits[slot, classes[i]] += 1
    return distinct


@kernel
def _in_order(
    flip: int, magnitude: int, table: Array, hits: Array, used: Array
) -> tuple[Array, Array]:
    values, counts = np.empty(len(used), np.int64), np.empty((2, len(used)), np.int64)
    for i in range(len(used)):
        values[i] = to_key(table[used[i]], flip, magnitude)
    origins = sort_keys(values)
    for i in range(len(used)):
        slot = used[origins[i]]
        values[i], counts[0, i], counts[1, i] = table[slot], hits[slot, 0], hits[slot, 1]
    return values, counts


@kernel
def set_aside(
    bits: Array, flip: int, magnitude: int, is_positive: Array, common: int
) -> tuple[Array, Array, int, int]:
    """The bits and classes of the rows without the common score, and the positives that have it.

    Last come the pairs of one such row and one other that are ranked rightly.
    """
    others = tied_positives = 0
    for i in range(len(bits)):
        others += _plain(bits[i]) != common
        tied_positives += (_plain(bits[i]) == common) & is_positive[i]
    rest, classes = np.empty(others + 1, np.int64), np.empty(others + 1, np.bool_)
    place = np.uint64(0)
    for i in range(len(bits)):
        value = _plain(bits[i])
        rest[place], classes[place] = value, is_positive[i]
        place += np.uint64(value != common)
    key, positives_before, negatives_after = to_key(common, flip, magnitude), 0, 0
    for i in range(others):
        before = to_key(rest[i], flip, magnitude) < key
        positives_before += before & classes[i]
        negatives_after += not (before | classes[i])
    wins = positives_before * (len(bits) - others - tied_positives)
    return rest[:others], classes[:others], tied_positives, wins + negatives_after * tied_positives
