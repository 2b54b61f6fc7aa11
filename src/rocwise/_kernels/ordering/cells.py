"""Spreading keys over equal cells, the step that sorting and searching share."""

import numpy as np

from rocwise._kernels.jit import Array, inline
from rocwise._kernels.ordering.keys import LARGEST, SIGN_BIT

# Lowest and highest key, the two ends of the gap around zero, and the log2 of a cell's width.
Ruler = tuple[int, int, int, int, int]


@inline
def _close_gap(key: int, gap_low: int, gap_high: int) -> int:
    return key - min(max(key, gap_low), gap_high)


@inline
def fit_ruler(keys: Array, cells: int) -> Ruler:
    """Lay at most `cells` cells over the keys, so that the lowest and highest never share one.

    Most float keys stand for numbers nearer to zero than any real score. That gap gets no cells.
    Where most keys would crowd into one cell, they get all, and the outliers share the two ends.
    """
    low = above_zero = np.int64(LARGEST)  # For a literal, `_close_gap` would be compiled anew.
    high = below_zero = np.int64(SIGN_BIT)
    for i in range(len(keys)):
        low, high = min(low, keys[i]), max(high, keys[i])
    gap_low = gap_high = np.int64(0)
    if low <= 0 <= high:
        for i in range(len(keys)):
            key = keys[i]
            below_zero = max(below_zero, key if key < 0 else SIGN_BIT)
            above_zero = min(above_zero, key if key > 0 else LARGEST)
        gap_low, gap_high = below_zero + 1, above_zero - 1
    ruler = _ruler(low, high, gap_low, gap_high, cells)
    middle, quarter = len(keys) // 2, len(keys) // 4
    spike = cell_of(keys[middle], ruler)
    if cell_of(keys[quarter], ruler) != spike or cell_of(keys[middle + quarter], ruler) != spike:
        return ruler
    low, high, crowd = high, low, 0
    for i in range(len(keys)):
        key = keys[i]
        inside = cell_of(key, ruler) == spike
        low, high = min(low, key if inside else LARGEST), max(high, key if inside else SIGN_BIT)
        crowd += inside
    return _ruler(low, high, gap_low, gap_high, cells) if low < high and crowd > middle else ruler


@inline
def _ruler(low: int, high: int, gap_low: int, gap_high: int, cells: int) -> Ruler:
    span = np.uint64(_close_gap(high, gap_low, gap_high) - _close_gap(low, gap_low, gap_high))
    shift = 0
    while span >> np.uint64(shift) >= np.uint64(cells):
        shift += 1
    return low, high, gap_low, gap_high, shift


@inline
def cell_of(key: int, ruler: Ruler) -> np.uint32:
    """The cell of any key; those beyond the ruler fall in its end cells."""
    low, high, gap_low, gap_high, shift = ruler
    inside = min(max(key, low), high)
    offset = _close_gap(inside, gap_low, gap_high) - _close_gap(low, gap_low, gap_high)
    return np.uint32(np.uint64(offset) >> np.uint64(shift))


@inline
def assign_cells(keys: Array, ruler: Ruler) -> Array:
    """Every key's cell, in a loop of its own so that it is vectorised."""
    cells = np.empty(len(keys), np.uint32)
    for i in range(len(keys)):
        cells[i] = cell_of(keys[i], ruler)
    return cells


@inline
def cell_ends(cells: Array, ruler: Ruler) -> tuple[Array, int]:
    """How many keys lie in or before each cell, and the most that one cell holds.

    Placing the keys backwards counts each end down to its cell's start, so one spare entry follows.
    """
    ends = np.empty(cell_of(ruler[1], ruler) + 2, np.uint32)
    for cell in range(len(ends)):
        ends[cell] = 0
    for i in range(len(cells)):
        ends[cells[i]] += 1
    total = fullest = 0
    for cell in range(len(ends)):
        fullest = max(fullest, np.int64(ends[cell]))
        total += ends[cell]
        ends[cell] = total
    return ends, fullest
