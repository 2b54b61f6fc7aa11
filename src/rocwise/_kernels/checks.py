"""Checking and coding input in one pass."""

from typing import Any

import numpy as np

from rocwise._kernels.jit import Array, kernel


@kernel
def match_two(words: Array, first: Array, second: Array, is_second: Array) -> int:
    """Mark the rows of fixed-width text that equal `second`; count those that equal either."""
    found = 0
    for row in range(len(words)):
        from_first = from_second = np.uint32(0)
        for i in range(len(first)):
            from_first |= words[row, i] ^ first[i]
            from_second |= words[row, i] ^ second[i]
        is_second[row] = from_second == 0
        found += min(from_first, from_second) == 0
    return found


@kernel
def mark_higher(values: Array, start: int, stop: int, is_higher: Array) -> tuple[Any, Any, bool]:
    """The lower and higher of the first two distinct values, and whether a span has only these.

    The span's rows that have the higher are marked. If all values are one, it is both, and no row
    is marked. A NaN equals neither.
    """
    low = high = values[0]
    for i in range(len(values)):
        if values[i] != low:
            low, high = (values[i], low) if values[i] < low else (low, values[i])
            break
    part, marks, stray = values[start:stop], is_higher[start:stop], False
    for i in range(len(part)):
        marks[i] = part[i] != low
        stray |= (part[i] != low) & (part[i] != high)
    return low, high, not stray


@kernel
def all_finite(values: Array) -> bool:
    finite = True
    for i in range(len(values)):
        finite &= abs(values[i]) < np.inf
    return finite


@kernel
def mark_if_sound(
    truth: Array,
    scores: Array,
    is_higher: Array,
    weights: Array | None,
    lightest: float,
    heaviest: float,
) -> tuple[Any, Any, bool]:
    """`mark_higher` of all rows, which also says no to a score or a weight out of range.

    Infinite scores are left to the general ways in, which differ on them.
    """
    low, high, sound = mark_higher(truth, 0, len(truth), is_higher)
    faults = 0  # Counting them is quicker than packing booleans.
    for i in range(len(scores)):
        faults += not abs(scores[i]) < np.inf
    if weights is not None:
        for i in range(len(weights)):
            faults += not (lightest <= weights[i]) & (weights[i] <= heaviest)
    return low, high, sound and not faults
