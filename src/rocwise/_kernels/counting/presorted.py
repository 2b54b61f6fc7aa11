"""Shortcuts for rows that come sorted by score, either way."""

import numpy as np

from rocwise._kernels.jit import Array, frozen, inline, kernel
from rocwise._kernels.ordering.keys import Ranking, to_key
from rocwise._kernels.ordering.partition import Buckets
from rocwise._kernels.summing.sums import BLOCK, add_exactly
from rocwise._kernels.threads import run_all, spans, threads_for

# Rows in no order nearly always show it within the first few.
GLANCE = 16
# By class. A look-up is quicker than a cast, and cannot become a branch.
IS_NEGATIVE = np.array([1.0, 0.0])


def sorted_buckets(
    scores: Ranking, is_positive: Array, cargo: Array
) -> tuple[Buckets, Array, Array] | None:
    """Buckets in order, each row's class, and each bucket's first rank; None unless sorted."""
    rows, labels, cargo = len(is_positive), frozen(is_positive), frozen(cargo)
    out = np.empty(rows, np.int64), np.empty(rows, np.bool_), np.empty(len(cargo), np.int64)
    threads = threads_for(rows)
    parts = spans(rows, threads)
    changes = run_all(
        lambda part: copy_in_order(*scores, labels, cargo, part.start, part.stop, *out),
        parts,
        threads,
    )
    if min(changes) < 0:
        return None
    keys, bounds, first_ranks, seen = out[0], [0], [0], 0
    for part, count in zip(parts[1:], changes, strict=False):
        # A bucket must start where its first score does.
        start, seen = int(keys.searchsorted(keys[part.start])), seen + count
        bounds += [start, start]
        first_ranks.append(seen + (start == part.start))
    buckets = Buckets(keys, out[2], np.array([*bounds, rows, rows]))
    return buckets, out[1], np.array([*first_ranks, sum(changes) + 1])


@inline
def _is_reversed(bits: Array, flip: int, magnitude: int) -> bool:
    return to_key(bits[0], flip, magnitude) > to_key(bits[-1], flip, magnitude)


@kernel
def copy_in_order(
    bits: Array,
    flip: int,
    magnitude: int,
    is_positive: Array,
    cargo: Array,
    start: int,
    stop: int,
    keys: Array,
    classes: Array,
    copied_cargo: Array,
) -> int:
    """Fill a span of the outputs. Return how often the key changes, or -1 if it ever falls."""
    origin, step = (len(bits) - 1, -1) if _is_reversed(bits, flip, magnitude) else (0, 1)
    previous, changes = to_key(bits[origin + step * max(start - 1, 0)], flip, magnitude), 0
    for i in range(start, stop):
        place, row = np.uint64(i), np.uint64(origin + step * i)
        key = to_key(bits[row], flip, magnitude)
        if key < previous:
            return -1
        keys[place], classes[place] = key, is_positive[row]
        if len(cargo):
            copied_cargo[place] = cargo[row]
        previous, changes = key, changes + (key > previous)
    return changes


@kernel
def half_wins_if_sorted(
    bits: Array, flip: int, magnitude: int, is_positive: Array
) -> tuple[int, int]:
    """Half wins and positives of rows sorted either way; -1 at the first row out of order."""
    turn = -np.int64(_is_reversed(bits, flip, magnitude))
    previous = to_key(bits[0], flip, magnitude) ^ turn
    half_wins = tp = tp_before_tie = fp_before_tie = 0
    for i in range(len(bits)):
        key, fp = to_key(bits[i], flip, magnitude) ^ turn, i - tp
        if key < previous:
            return -1, 0
        new, positive = -np.int64(key > previous), np.int64(is_positive[i])
        tp_before_tie += (tp - tp_before_tie) & new
        fp_before_tie += (fp - fp_before_tie) & new
        half_wins += ((fp - fp_before_tie) & -positive) | ((tp + tp_before_tie) & (positive - 1))
        previous, tp = key, tp + positive
    return (2 * tp * (len(bits) - tp) - half_wins if turn else half_wins), tp


@inline
def direction_of(scores: Array) -> int:
    """1 if the scores never fall, else -1 if they never rise; 0 if they do both or are none."""
    if not len(scores):
        return 0
    direction, start, size = -1 if scores[0] > scores[-1] else 1, 0, GLANCE
    while start < len(scores) - 1:
        later, earlier, turns = scores[start + 1 : start + 1 + size], scores[start:], 0
        for i in range(len(later)):
            turns += direction * later[i] < direction * earlier[i]
        if turns:
            return 0
        start, size = start + size, BLOCK
    return direction


@inline
def columns_of_sorted(scores: Array, classes: Array, weights: Array) -> tuple[Array, Array]:
    """The negatives' and positives' weights in the columns that `few_rows` describes."""
    rows, one, weighted = np.uint64(len(scores)), np.uint64(1), len(weights) > 0
    places, found = np.empty(len(scores) + 1, np.uint64), np.uint64(0)
    before = np.empty(len(weights) + 1)  # The negatives' weight ahead of each row.
    total = 0.0
    for first in range(0, len(scores), BLOCK):
        block_total = 0.0
        for row in range(np.uint64(first), np.uint64(min(first + BLOCK, len(scores)))):
            places[found] = row
            found += classes[row]
            if weighted:
                before[row] = total + block_total
                block_total += weights[row] * IS_NEGATIVE[classes[row]]
        total += block_total
    places[found], before[-1] = rows, total
    negatives, positives = np.empty(2 * np.int64(found) + 1), np.empty(2 * np.int64(found) + 1)
    met, column, passed = np.uint64(0), np.uint64(0), 0.0
    while met < found:
        start = places[met]
        score, stop = scores[start], start + one
        while start and scores[start - one] == score:
            start -= one
        while stop < rows and scores[stop] == score:
            stop += one
        ahead = before[start] if weighted else np.int64(start - met)
        own, own_error, met = weights[places[met]] if weighted else 1.0, 0.0, met + one
        while places[met] < stop:
            own, own_error = add_exactly(own, own_error, weights[places[met]] if weighted else 1.0)
            met += one
        through = before[stop] if weighted else np.int64(stop - met)
        negatives[column], negatives[column + one] = ahead - passed, through - ahead
        positives[column], positives[column + one] = 0, own + own_error
        column, passed = column + one + one, through
    negatives[column] = (before[-1] if weighted else np.int64(rows - found)) - passed
    positives[column] = 0
    return negatives[: column + one], positives[: column + one]
