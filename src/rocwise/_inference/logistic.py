"""Logistic regression of the class on one number, fitted to a count table."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._inference.cuts.cut_grid import MOST_SCORES, cut_grid
from rocwise._kernels.jit import Array
from rocwise._tables.counts import in_blocks

MOST_STEPS = 200
# The first fit sees no score further out than this many interquartile ranges.
OUTLIER = 100


def chances(log_odds: Array) -> tuple[Array, Array]:
    """The probability of the positive class and of the negative, each exact when it is tiny."""
    against = np.exp(-log_odds.clip(-700, 700))
    positive = 1 / (1 + against)
    return positive, against * positive


class Likelihood(NamedTuple):
    """Of a (level, slope), with its first derivatives and the negative of its second."""

    log_likelihood: float
    score: Array
    information: Array


def likelihood(x: Array, totals: Array, line: Array) -> Likelihood:
    def of_block(block: slice) -> list[float]:
        z, (negatives, positives) = x[block], totals[:, block]
        log_odds, weights = line[0] + line[1] * z, negatives + positives
        p, q = chances(log_odds)
        misses = np.where(log_odds > 0, negatives, -positives) * log_odds
        residuals = positives * q - negatives * p
        spread = weights * p * q * (np.abs(log_odds) < 700)
        moment = spread * z
        terms = weights * np.log(np.maximum(p, q)) - misses, residuals, residuals * z
        return [term.sum() for term in (*terms, spread, moment, moment * z)]

    log_likelihood, by_level, by_slope, a, b, c = np.sum(in_blocks(of_block, len(x)), axis=0)
    return Likelihood(log_likelihood, np.array([by_level, by_slope]), np.array([[a, b], [b, c]]))


def inverse(information: Array, *, free_slope: bool = True) -> Array:
    """The covariance of (level, slope); not finite if the data cannot determine them."""
    (a, b), (_, c) = information
    with np.errstate(all="ignore"):
        if not free_slope:
            return np.array([[1 / a, 0], [0, 0]])
        return np.array([[c, -b], [-b, a]]) / (a * c - b * b)


def _newton(x: Array, totals: Array, line: Array, *, free_slope: bool, steps: int) -> Array:
    """Climb the likelihood from a first (level, slope), halving any step that overshoots."""
    now = likelihood(x, totals, line)
    for _ in range(steps):
        step = inverse(now.information, free_slope=free_slope) @ now.score
        if not np.isfinite(step).all():
            break
        if step @ now.score < 1e-9:  # In squared standard errors; what is left is its square.
            return line + step
        floor = now.log_likelihood * (1 + 1e-13)
        now = likelihood(x, totals, line + step)
        while step.any() and not now.log_likelihood >= floor:
            step = step / 2
            now = likelihood(x, totals, line + step)
        line = line + step
    return line


def _firth(x: Array, totals: Array, line: Array) -> Array:
    """Firth's (1993) penalty adds half of each score's leverage to both classes there."""
    weights = totals.sum(axis=0)
    for _ in range(MOST_STEPS):
        information = likelihood(x, totals, line).information
        (a, b), (_, c) = covariance = inverse(information)
        if not np.isfinite(covariance).all():  # Nearly all the weight lies at one score.
            break
        p, q = chances(line[0] + line[1] * x)
        leverages = weights * p * q * (a + x * (2 * b + c * x))
        last, line = line, _newton(x, totals + leverages / 2, line, free_slope=True, steps=1)
        if not (line - last) @ information @ (line - last) > 1e-18:
            break
    return line


class Line(NamedTuple):
    """Log odds of `level + slope * (x - centre)`, which stays exact far from zero."""

    centre: float
    level: float
    slope: float
    penalised: bool = False

    @property
    def intercept(self) -> float:
        return self.level - self.slope * self.centre

    def __call__(self, x: Array) -> Array:
        with np.errstate(over="ignore"):
            return self.level + (self.slope * (x - self.centre) if self.slope else np.zeros(len(x)))


NO_LINE = Line(0.0, math.nan, math.nan)


def fit_line(x: Array, totals: Array, observations: float, *, free_slope: bool = True) -> Line:
    """The most likely line for ordered, finite x; Firth's if the classes do not overlap.

    Without `free_slope` the slope is 1. A line that the data cannot determine is NaN.
    """
    present = totals > 0
    if not present.any(axis=1).all():
        return NO_LINE
    firsts, lasts = present.argmax(axis=1), len(x) - 1 - present[:, ::-1].argmax(axis=1)
    if free_slope and x[firsts.min()] == x[lasts.max()]:
        return NO_LINE
    start, stop = firsts.max(), lasts.min()
    separated = free_slope and bool(start >= stop or x[start] == x[stop])
    middle = (start + stop) // 2
    half_range = abs(x[len(x) // 4] / 2 - x[-1 - len(x) // 4] / 2) or abs(x[0] / 2 - x[-1] / 2)
    unit = (half_range or abs(x[0] - x[-1])) if free_slope else 1.0
    with np.errstate(over="ignore"):
        z = ((x - x[middle]) / unit).clip(-1e100, 1e100)
    negatives, positives = totals.sum(axis=1)
    if negatives + positives != observations:  # The penalty and the tolerances count rows.
        totals = totals * (observations / (negatives + positives))

    def climb(z: Array, totals: Array, line: Array) -> Array:
        if separated:
            return _firth(z, totals, line)
        return _newton(z, totals, line, free_slope=free_slope, steps=MOST_STEPS)

    line = null = np.array([math.log(positives / negatives), 0.0 if free_slope else 1.0])
    if len(x) > MOST_SCORES:  # A fit to pooled scores leaves two or three passes to do.
        edges = cut_grid(len(x), middle)
        pooled = np.add.reduceat(totals, edges[:-1], axis=1)
        line = climb(z[(edges[:-1] + edges[1:]) // 2].clip(-OUTLIER, OUTLIER), pooled, line)
    elif max(abs(z[0]), abs(z[-1])) > OUTLIER:
        line = climb(z.clip(-OUTLIER, OUTLIER), totals, line)
    if max(abs(z[0]), abs(z[-1])) > OUTLIER:
        line = max(line, null, key=lambda each: likelihood(z, totals, each).log_likelihood)
    level, slope = climb(z, totals, line).tolist()
    return Line(float(x[middle]), level, slope / float(unit), separated)
