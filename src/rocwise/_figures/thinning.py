"""Fewer points that draw the same picture."""

from itertools import pairwise
from typing import Any

import numpy as np

from rocwise._kernels.jit import Array

# Finer than the pixels across a figure of five inches at 300 dots an inch.
STRIPS = 1600
# Near an end, a strip is at most this share of its distance from that end: about a pixel of an
# axis that is made logarithmic, and spans six decades.
GROWTH = 0.01
_NEAR_END = np.geomspace(1e-15, 1 / (STRIPS * GROWTH), int(np.log(1e15) / GROWTH))


def visible_points(x: Array, *ys: Array, edges: Array | None = None) -> Array:
    """The indexes of the points worth drawing, for an `x` that only rises or only falls.

    Each narrow strip of x keeps its first and last point and the extremes of each y, so no part of
    the line moves by more than a strip. Strips narrow towards both ends, which a logarithmic or a
    logit axis stretches. `edges` gives the other strips of an axis that is not linear.
    """
    size = len(x)
    if size <= 2 * STRIPS:
        return np.arange(size)
    rising = x if x[0] <= x[-1] else x[::-1]
    first, last = np.searchsorted(rising, [-np.finfo(float).max, np.inf])
    low, high = rising[min(first, size - 1)], rising[last - 1]
    if edges is None:
        edges = np.linspace(low, high, STRIPS + 1)
    near = _NEAR_END * (high - low)
    starts = np.searchsorted(rising, np.concatenate((edges, low + near, high - near)))
    bounds = np.unique([0, size, *(starts if rising is x else size - starts)])
    kept = [*bounds[:-1], *(bounds[1:] - 1)]
    for y in ys:
        if (y[1:] >= y[:-1] if y[0] < y[-1] else y[1:] <= y[:-1]).all():
            continue  # Its extremes are the strips' ends.
        for start, stop in pairwise(bounds.tolist()):
            if stop - start > 2:
                kept += start + y[start:stop].argmin(), start + y[start:stop].argmax()
    return np.unique(kept)


def curve_points(kind: str, x: Array, y: Array) -> tuple[Array, Array]:
    """The points to draw: few, and within a pixel of all of them."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    if kind == "det":
        return _det_points(x, y)
    if kind == "net_benefit":
        order = x.argsort()
        return x[order], y[order]
    kept = visible_points(x, y)
    if kind in ("pr", "abstention") and x[0] > 0:
        return np.append(0, x[kept]), np.append(y[0], y[kept])
    return x[kept], y[kept]


def _det_points(x: Array, y: Array) -> tuple[Array, Array]:
    """Ties make a straight line between two rates, which normal-deviate axes bend."""
    kept = visible_points(x, y, edges=from_deviate(np.linspace(-5.5, 5.5, 2 * STRIPS)))
    x, y = x[kept], y[kept]
    slanted = np.flatnonzero((np.diff(x) > 0.01) & (abs(np.diff(y)) > 0.01))
    within = slanted[:, None] + from_deviate(np.linspace(-2, 2, 24))
    steps = np.sort(np.concatenate((np.arange(len(x)), within.ravel())))
    return np.interp(steps, np.arange(len(x)), x), np.interp(steps, np.arange(len(y)), y)


def to_deviate(rate: Any) -> Array:
    from scipy.special import ndtri

    return ndtri(np.clip(rate, 1e-15, 1 - 1e-15))


def from_deviate(deviate: Any) -> Array:
    from scipy.special import ndtr

    return ndtr(deviate)
