"""Fewer points that draw the same picture."""

from itertools import pairwise

import numpy as np

from rocwise._kernels.jit import Array

# Finer than the pixels across a figure of five inches at 300 dots an inch.
STRIPS = 1600


def visible_points(x: Array, *ys: Array, edges: Array | None = None, strips: int = STRIPS) -> Array:
    """The indexes of the points worth drawing, for an `x` that only rises or only falls.

    Each narrow strip of x keeps its first and last point and the extremes of each y, so no part of
    the line moves by more than a strip. `edges` gives the strips of an axis that is not linear.
    """
    size = len(x)
    if size <= 2 * strips:
        return np.arange(size)
    rising = x if x[0] <= x[-1] else x[::-1]
    if edges is None:
        first, last = np.searchsorted(rising, [-np.finfo(float).max, np.inf])
        edges = np.linspace(rising[first], rising[last - 1], strips + 1)
    starts = np.searchsorted(rising, edges)
    bounds = np.unique([0, size, *(starts if rising is x else size - starts)])
    kept = [*bounds[:-1], *(bounds[1:] - 1)]
    for y in ys:
        for start, stop in pairwise(bounds.tolist()):
            if stop - start > 2:
                kept += start + y[start:stop].argmin(), start + y[start:stop].argmax()
    return np.unique(kept)
