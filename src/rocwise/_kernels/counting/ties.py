"""Shortcuts for scores that repeat: a few values in all, or one value in most rows."""

import numpy as np

from rocwise._kernels.jit import Array, frozen, in_any_order, inline, kernel
from rocwise._kernels.ordering.keys import LARGEST, SIGN_BIT, Ranking, to_key
from rocwise._kernels.ordering.sorting import sort_keys
from rocwise._kernels.summing.sums import BLOCK, add_exactly

# Fewer rows than this are ranked sooner than they are probed.
WORTH_PROBING = 1 << 9
MOST_SLOTS = 1 << 15
MOST_COLLISIONS = 32
# The bits of negative zero, which `_plain` never returns.
VACANT = SIGN_BIT
NO_WEIGHTS = frozen(np.empty(0))


def count_few_values(
    scores: Ranking, is_positive: Array, weights: Array = NO_WEIGHTS
) -> tuple[Array, Array] | None:
    """The bits of the distinct scores in order, and each class's weight; None if too many."""
    slots = min(1 << (len(is_positive) // 4).bit_length(), MOST_SLOTS)
    table, sums, used = np.full(slots, VACANT), np.empty((slots, 4)), np.empty(slots // 4, np.int64)
    classes = frozen(is_positive).view(np.uint8)
    distinct = _hash_count(scores.bits, classes, frozen(weights), table, sums, used)
    return _in_order(*scores[1:], table, sums, used[:distinct]) if distinct else None


def set_aside(
    scores: Ranking, is_positive: Array, common: int, weights: Array = NO_WEIGHTS
) -> tuple[Ranking, Array, Array, tuple[float, float]]:
    """The rows without the common score, and the negative and positive weight of those with it."""
    classes = frozen(is_positive).view(np.uint8)
    rest, negative, positive = rows_without(scores.bits, classes, frozen(weights), common)
    others = Ranking(frozen(scores.bits.take(rest)), *scores[1:])
    kept = weights.take(rest) if len(weights) else weights
    return others, is_positive.take(rest), kept, (negative, positive)


@inline
def _plain(bits: int) -> int:
    """The same bits for both zeros."""
    return 0 if bits == SIGN_BIT else bits


@inline
def _sampled(bits: Array, size: int) -> Array:
    seen, step = np.empty(size, np.int64), ((len(bits) - 1) // size - 1) | 1
    for i in range(size):
        seen[i] = _plain(bits[np.uint64(i * step)])
    return seen


@inline
def _copies(values: Array, value: int) -> int:
    copies = 0
    for i in range(len(values)):
        copies += values[i] == value
    return copies


@inline
def commonest(bits: Array) -> tuple[int, bool]:
    """From a few rows: some bits, and whether most rows have them."""
    seen = _sampled(bits, min(len(bits) >> 5, 64))
    for i in range(8):
        if 5 * _copies(seen, seen[i]) > 3 * len(seen):
            return seen[i], True
    return 0, False


@kernel
def probe(bits: Array) -> tuple[int, bool, bool]:
    """`commonest`, and whether other values repeat."""
    common, dominant = commonest(bits)
    seen = _sampled(bits, min(len(bits) >> 5, 64 + (len(bits) >> 11), 256))
    most = repeats = 0
    for i in range(len(seen)):
        copies = _copies(seen[i:], seen[i])
        most, repeats = max(most, copies), repeats + (copies > 1)
    return common, dominant, repeats > (most - 1 if most > 3 else 0)


@kernel
def _hash_count(
    bits: Array, classes: Array, weights: Array, table: Array, sums: Array, used: Array
) -> int:
    """Fill a table with open addressing. Return how many slots it used, or 0 on giving up.

    A slot's sums are those of the two classes, and then what rounding lost from each.
    """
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
                table[slot], used[distinct] = value, slot
                sums[slot, 0] = sums[slot, 1] = sums[slot, 2] = sums[slot, 3] = 0
                distinct += 1
        if len(weights):
            total, error = classes[i], classes[i] + 2
            sums[slot, total], sums[slot, error] = add_exactly(
                sums[slot, total], sums[slot, error], weights[i]
            )
        else:
            sums[slot, classes[i]] += 1
    return distinct


@kernel
def _in_order(
    flip: int, magnitude: int, table: Array, sums: Array, used: Array
) -> tuple[Array, Array]:
    values, counts = np.empty(len(used), np.int64), np.empty((2, len(used)))
    for i in range(len(used)):
        values[i] = to_key(table[used[i]], flip, magnitude)
    origins = sort_keys(values)
    for i in range(len(used)):
        slot = used[origins[i]]
        values[i] = table[slot]
        counts[0, i], counts[1, i] = sums[slot, 0] + sums[slot, 2], sums[slot, 1] + sums[slot, 3]
    return values, counts


@kernel
def rows_without(
    bits: Array, classes: Array, weights: Array, common: int
) -> tuple[Array, float, float]:
    """The numbers of the rows without the common score, and each class's weight at that score."""
    # Both zeros are one score, and no others differ in their sign alone.
    mask = LARGEST if common == 0 else -1
    # Every row is written, and only those to keep move the cursor on: hence the spare place.
    rest, others = np.empty(len(bits) + 1, np.int64), np.uint64(0)
    for i in range(len(bits)):
        rest[others] = i
        others += np.uint64(bits[i] & mask != common)
    if not len(weights):
        positives = 0
        for i in range(len(bits)):
            positives += classes[i]
        for i in range(others):
            positives -= classes[np.uint64(rest[i])]
        return rest[:others], float(len(bits) - np.int64(others) - positives), float(positives)
    negative = positive = negative_error = positive_error = 0.0
    for start in range(0, len(bits), BLOCK):
        block = bits[start : start + BLOCK], classes[start:], weights[start:]
        block_negative, block_positive = _weights_at(*block, mask, common)
        negative, negative_error = add_exactly(negative, negative_error, block_negative)
        positive, positive_error = add_exactly(positive, positive_error, block_positive)
    return rest[:others], negative + negative_error, positive + positive_error


@in_any_order
def _weights_at(
    bits: Array, classes: Array, weights: Array, mask: int, common: int
) -> tuple[float, float]:
    negative = positive = 0.0
    for i in range(len(bits)):
        weight = weights[i]
        tied = weight if bits[i] & mask == common else 0.0
        negative += 0.0 if classes[i] else tied
        positive += tied if classes[i] else 0.0
    return negative, positive


@kernel
def count_on_their_side(
    bits: Array, flip: int, magnitude: int, is_positive: Array, score: int
) -> tuple[int, int]:
    """How many positives come before a score, and how many negatives after it."""
    key, positives, negatives = to_key(score, flip, magnitude), 0, 0
    for i in range(len(bits)):
        before = to_key(bits[i], flip, magnitude) < key
        positives += before & is_positive[i]
        negatives += not (before | is_positive[i])
    return positives, negatives
