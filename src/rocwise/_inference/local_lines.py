"""The share of positives as a function of a probability, fitted locally to a count table."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise._common.lazy import once
from rocwise._kernels.jit import Array

# As in Cleveland's lowess, lines are fitted this share of the range apart, and joined.
ANCHOR_SPACING = 0.01
# A window whose spread is under this share of the range gets a level and no slope.
LEAST_SPREAD = 0.001
# Windows are weighed a few at a time, in about so many cells, which stay in the cache.
CACHED_CELLS = 15_000


class LocalLines(NamedTuple):
    """Lines that have these `heights` and `slopes` at the ascending points `at`.

    `kernel()[k, j]` is what a unit of positive weight in column j of the table adds to height k.
    """

    at: Array
    heights: Array
    slopes: Array
    kernel: Callable[[], Array]

    def fitted(self, x: Array) -> Array:
        """Each line at each column."""
        return self.heights[:, None] + self.slopes[:, None] * (x - self.at[:, None])

    def gradients(self, x: Array) -> Array:
        """Of the heights, shaped (lines, classes, columns)."""
        return self.kernel()[:, None] * (np.arange(2)[:, None] - self.fitted(x)[:, None])


def anchors_among(x: Array) -> Array:
    """Of some ascending values: the first, and from each the last within reach or else the next."""
    reach, places = float(ANCHOR_SPACING * (x[-1] - x[0])), [0]
    values = x.data  # Python's own search takes a third of the time of a call to NumPy's.
    while (last := places[-1]) < len(x) - 1:
        places.append(max(bisect_right(values, values[last] + reach, last) - 1, last + 1))
    return x[places]


def lowess(x: Array, totals: Array, at: Array, window: float) -> LocalLines:
    """Cleveland's (1979) lowess without its robustness steps, which would discard a rare class.

    Each line is fitted to the nearest columns that hold the weight `window`. `x` descends.
    """
    weights = totals.sum(axis=0)
    present = np.flatnonzero(weights)[::-1]
    radii = _radii(x[present], weights[present], at, window)
    # Measured across the range, so that squares neither cancel nor vanish.
    unit = at[-1] - at[0] or 1.0
    u, anchors = (x - at[0]) / unit, (at - at[0]) / unit
    terms = np.array([weights, weights * u, weights * u * u, totals[1], totals[1] * u])
    total, *sums = _window_sums(x, at, radii, terms)
    centre, square, level, product = sums / total
    spread = square - centre * centre
    spread[spread <= LEAST_SPREAD**2] = np.inf
    slopes, lever = (product - centre * level) / spread, (anchors - centre) / spread

    def kernel() -> Array:
        levers = 1 + lever[:, None] * (u - centre[:, None])
        return _tricube(x, at, radii) / total[:, None] * levers

    return LocalLines(at, level + slopes * (anchors - centre), slopes / unit, once(kernel))


def _window_sums(x: Array, at: Array, radii: Array, terms: Array) -> Array:
    """The weighted sums of each row of terms, shaped (terms, windows)."""
    starts = np.arange(0, len(at), step := max(CACHED_CELLS // len(x), 1))
    firsts = (-x).searchsorted(-np.maximum.reduceat(at + radii, starts))
    ends = (-x).searchsorted(-np.minimum.reduceat(at - radii, starts), "right")
    sums = np.empty((len(terms), len(at)))
    for some, near in zip(map(slice, starts, starts + step), map(slice, firsts, ends), strict=True):
        tricube = _tricube(x[near], at[some], radii[some])
        sums[:, some] = np.einsum("kj,mj->mk", tricube, terms[:, near])
    return sums


def _tricube(x: Array, at: Array, radii: Array) -> Array:
    """Each column's weight in each window. The steps are in place, which halves their time."""
    near = x - at[:, None]
    np.abs(near, out=near)
    near *= 1 / radii[:, None]
    np.putmask(near, near > 0.999, 1)
    inner = near * near
    inner *= near
    np.subtract(1, inner, out=inner)
    np.multiply(inner, inner, out=near)
    near *= inner
    return near


def _radii(x: Array, weights: Array, at: Array, window: float) -> Array:
    """How far from each point one must go to gather the weight `window`, among ascending x."""
    reached = weights.cumsum()
    # Every shortest stretch that holds it. A point takes the one whose middle is nearest.
    lasts = reached.searchsorted(reached - weights + min(window, reached[-1]) * (1 - 1e-12))
    lasts = np.maximum(lasts, np.arange(len(x)))
    lows, highs = x[lasts < len(x)], x[lasts[lasts < len(x)]]
    beside = np.array([[-1], [0]])
    near = (((lows + highs) / 2).searchsorted(at) + beside).clip(0, len(lows) - 1)
    radii = np.maximum(at - lows[near], highs[near] - at).min(axis=0)
    # The columns at the very edge get no weight, so there must be some within it.
    nearest = np.abs(x[(x.searchsorted(at) + beside).clip(0, len(x) - 1)] - at).min(axis=0)
    return np.maximum(radii, 1.002 * nearest).clip(1e-300)


def bin_lines(x: Array, totals: Array, starts: Array) -> LocalLines:
    """A line of slope 1 through each bin's mean probability and share of positives."""
    weights = totals.sum(axis=0)
    sizes = np.add.reduceat(weights, starts).clip(1e-300)  # A resample may leave a bin empty.
    at, heights = (np.add.reduceat(each, starts) / sizes for each in (x * weights, totals[1]))

    def kernel() -> Array:
        return np.repeat(np.diag(1 / sizes), np.diff(starts, append=len(x)), axis=1)[::-1]

    return LocalLines(at[::-1], heights[::-1], np.ones(len(starts)), once(kernel))
