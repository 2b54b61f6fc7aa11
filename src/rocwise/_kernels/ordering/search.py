"""Finding many keys among ordered ones, nearly always without a branch."""

import numpy as np

from rocwise._kernels.jit import Array, inline
from rocwise._kernels.ordering.cells import Ruler, assign_cells, cell_ends, fit_ruler
from rocwise._kernels.ordering.keys import LARGEST

# Search this many keys at a time, so that every pass over them stays in the first-level cache.
BLOCK = 1 << 10

# The ordered keys with sentinels behind them, their ruler, each cell's start, and the first step
# of a bisection that can cross the fullest cell.
Index = tuple[Array, Ruler, Array, int]


@inline
def build_index(ordered: Array, cells: int) -> Index:
    """Index distinct, ascending keys."""
    ruler = fit_ruler(ordered, cells)
    ends, fullest = cell_ends(assign_cells(ordered, ruler), ruler)
    starts = np.empty(len(ends) + 1, np.uint32)
    starts[0] = 0
    for cell in range(len(ends)):
        starts[cell + 1] = ends[cell]
    step = 1
    while 2 * step <= fullest:
        step *= 2
    padded = np.empty(len(ordered) + 2 * step + 2, np.int64)
    for i in range(len(padded)):
        padded[i] = ordered[i] if i < len(ordered) else LARGEST
    return padded, ruler, starts, step


@inline
def slots_among(index: Index, keys: Array) -> Array:
    """Slot 2k + 1 for a key that equals the k-th indexed one, and 2k for one just before it.

    A look may reach into later cells, whose larger keys count for nothing.
    """
    ordered, ruler, starts, first_step = index
    slots, second, third = assign_cells(keys, ruler), ordered[1:], ordered[2:]
    for i in range(len(keys)):
        key, start = keys[i], np.uint64(starts[slots[i]])
        place = start + np.uint64(ordered[start] < key) + np.uint64(second[start] < key)
        if third[start] < key:  # Few cells hold so many.
            place, step = start, np.uint64(first_step)
            while step:
                place += step * np.uint64(ordered[place + step - np.uint64(1)] < key)
                step >>= np.uint64(1)
        slots[i] = place + place + np.uint64(ordered[place] == key)
    return slots
