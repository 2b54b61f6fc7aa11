"""Logistic regression of the class on one number, fitted to a count table."""

import math
from typing import NamedTuple

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.counts import BLOCK
from rocwise._core.lazy import lazy
from rocwise._inference.choices import MOST_SCORES, landmarks
from rocwise._inference.influence import row_weights
from rocwise._inference.statistic import Limits, Statistic, on_each
from rocwise._kernels.jit import Array
from rocwise._kernels.threads import run_all, threads_for

MOST_STEPS = 200
# The first fit sees no score further out than this many interquartile ranges.
OUTLIER = 100


def chances(log_odds: Array) -> tuple[Array, Array]:
    """The probability of the positive class and of the negative, each exact when it is tiny."""
    against = np.exp(-log_odds.clip(-700, 700))
    positive = 1 / (1 + against)
    return positive, against * positive


class _Sums(NamedTuple):
    log_likelihood: float
    score: Array
    information: Array


def _sums(x: Array, totals: Array, line: Array) -> _Sums:
    def of_block(first: int) -> list[float]:
        z, (negatives, positives) = x[first : first + BLOCK], totals[:, first : first + BLOCK]
        log_odds, weights = line[0] + line[1] * z, negatives + positives
        p, q = chances(log_odds)
        misses = np.where(log_odds > 0, negatives, -positives) * log_odds
        residuals, spread = (
            positives * q - negatives * p,
            weights * p * q * (np.abs(log_odds) < 700),
        )
        moment = spread * z
        terms = weights * np.log(np.maximum(p, q)) - misses, residuals, residuals * z
        return [term.sum() for term in (*terms, spread, moment, moment * z)]

    sums = np.sum(run_all(of_block, range(0, len(x), BLOCK), threads_for(len(x))), axis=0)
    return _Sums(sums[0], sums[1:3], sums[[[3, 4], [4, 5]]])


def _inverse(information: Array, *, free_slope: bool = True) -> Array:
    (a, b), (_, c) = information
    with np.errstate(all="ignore"):
        if not free_slope:
            return np.array([[1 / a, 0], [0, 0]])
        return np.array([[c, -b], [-b, a]]) / (a * c - b * b)


def _newton(x: Array, totals: Array, line: Array, *, free_slope: bool, steps: int) -> Array:
    """Climb the likelihood from a first (level, slope), halving any step that overshoots."""
    now = _sums(x, totals, line)
    for _ in range(steps):
        step = _inverse(now.information, free_slope=free_slope) @ now.score
        if not np.isfinite(step).all():
            break
        if step @ now.score < 1e-9:  # In squared standard errors; what is left is its square.
            return line + step
        floor = now.log_likelihood * (1 + 1e-13)
        while not (now := _sums(x, totals, line + step)).log_likelihood >= floor and step.any():
            step = step / 2
        line = line + step
    return line


def _firth(x: Array, totals: Array, line: Array) -> Array:
    """Firth's (1993) penalty adds half of each score's leverage to both classes there."""
    weights = totals.sum(axis=0)
    for _ in range(MOST_STEPS):
        information = _sums(x, totals, line).information
        (a, b), (_, c) = _inverse(information)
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
        edges = landmarks(len(x), middle)
        pooled = np.add.reduceat(totals, edges[:-1], axis=1)
        line = climb(z[(edges[:-1] + edges[1:]) // 2].clip(-OUTLIER, OUTLIER), pooled, line)
    elif max(abs(z[0]), abs(z[-1])) > OUTLIER:
        line = climb(z.clip(-OUTLIER, OUTLIER), totals, line)
    if max(abs(z[0]), abs(z[-1])) > OUTLIER:
        line = max(line, null, key=lambda each: _sums(z, totals, each).log_likelihood)
    level, slope = climb(z, totals, line).tolist()
    return Line(float(x[middle]), level, slope / float(unit), separated)


class Regression:
    """A line fitted to some neighbouring columns of a count table, whose scores are `x`."""

    def __init__(self, cells: Cells, x: Array, columns: slice, *, free_slope: bool = True) -> None:
        self.cells, self.x, self.columns, self.free_slope = cells, x, columns, free_slope
        self.line = self.refit(cells.totals)

    def refit(self, totals: Array) -> Line:
        used = totals[:, self.columns]
        observations = self.cells.sizes.sum() * (used.sum() / totals.sum())
        return fit_line(self.x, used, observations, free_slope=self.free_slope)

    @lazy
    def fitted(self) -> tuple[Array, Array]:
        return chances(self.line(self.x))

    def pulls(self, coefficient: str) -> Array:
        """How far a coefficient moves for each unit of residual at each score."""
        line, totals = self.line, self.cells.totals[:, self.columns]
        unit = 1 / abs(line.slope) if abs(line.slope) > 1e-300 else 1.0
        with np.errstate(over="ignore"):
            z = ((self.x - line.centre) / unit).clip(-1e100, 1e100)
        information = _sums(z, totals, np.array([line.level, line.slope * unit])).information
        contrast = [0, 1 / unit] if coefficient == "slope" else [1, -line.centre / unit]
        level, slope = _inverse(information, free_slope=self.free_slope) @ contrast
        return level + slope * z


class Coefficient(Statistic):
    """The "slope" or the "intercept" of a regression."""

    def __init__(self, name: str, regression: Regression, coefficient: str) -> None:
        self.regression, self.coefficient = regression, coefficient

        measure = on_each(lambda table: getattr(regression.refit(table), coefficient))

        def gradient(totals: Array, value: float) -> Array:
            slopes, (p, q) = np.zeros(totals.shape), regression.fitted
            slopes[:, regression.columns] = -p * self.pulls, q * self.pulls
            return slopes

        value, bounds = getattr(regression.line, coefficient), (-math.inf, math.inf)
        traits = {"stratified": False, "bounds": bounds, "better": None, "value": value}
        super().__init__(name, regression.cells, measure, gradient, **traits)

    @lazy
    def pulls(self) -> Array:
        return self.regression.pulls(self.coefficient)

    @lazy
    def model_variance(self) -> float:
        """The variance if the fitted probabilities are true, which needs no errors to be seen."""
        cells, (p, q) = self.cells, self.regression.fitted
        # Had a row been of the other class, it would have weighed as rows of that class do.
        negative, positive = weights = row_weights(cells)
        rows = (cells.squares[:, self.regression.columns] / weights[:, None]).sum(axis=0)
        return float((rows * p * q * (p * negative + q * positive) * self.pulls * self.pulls).sum())

    def limits(self, z: float) -> Limits:
        # The sandwich allows for clusters and a wrong model, but is too small on few rows.
        reach = z * math.sqrt(np.fmax(self.variance, self.model_variance))
        return Limits(self.value - reach, self.value + reach, "wald")

    def same_as(self, other: Statistic) -> bool:
        return (
            isinstance(other, Coefficient)
            and super().same_as(other)
            and np.array_equal(self.regression.x, other.regression.x)
        )
