"""The slope and the intercept of a logistic regression, as measures."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.intervals.rules import intercept_limits, slope_limits
from rocwise._inference.linearization import Linearization, on_each
from rocwise._inference.logistic import Line, chances, fit_line, inverse, likelihood
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._tables.cells import Cells
from rocwise._tables.counts import in_blocks

# Changes of an intercept at which its interval is tabulated, out to the log odds of any float.
_STEPS = np.concatenate([2.0 ** np.arange(*part) for part in ((-9, 0), (0, 5, 1 / 6), (5, 11))])
SHIFTS = np.concatenate((-_STEPS[::-1], [0], _STEPS))
# That table pools the log odds in bands of this width.
BAND = 0.25


class LogisticFit:
    """A line fitted to some neighbouring columns of a count table, whose scores are `x`."""

    def __init__(self, cells: Cells, x: Array, columns: slice, *, free_slope: bool = True) -> None:
        self.cells, self.x, self.columns, self.free_slope = cells, x, columns, free_slope
        self.line = self.refit(cells.totals)
        self._pulls: dict[str, Array] = {}

    def refit(self, totals: Array) -> Line:
        used = totals[:, self.columns]
        observations = self.cells.sizes.sum() * (used.sum() / totals.sum())
        return fit_line(self.x, used, observations, free_slope=self.free_slope)

    @lazy
    def fitted(self) -> tuple[Array, Array]:
        p, q = np.empty((2, len(self.x)))

        def fill(block: slice) -> None:
            p[block], q[block] = chances(self.line(self.x[block]))

        in_blocks(fill, len(p))
        return p, q

    def pulls(self, coefficient: str) -> Array:
        """How far a coefficient moves for each unit of residual at each score."""
        if coefficient in self._pulls:
            return self._pulls[coefficient]
        line, totals = self.line, self.cells.totals[:, self.columns]
        if not self.free_slope:  # The floor serves a line that leaves no row in doubt.
            doubt = np.einsum("ck,k,k->", totals, *self.fitted) + 1e-100 * totals.sum()
            return self._pulls.setdefault(coefficient, np.full(len(self.x), 1 / doubt))
        unit = 1 / abs(line.slope) if abs(line.slope) > 1e-300 else 1.0
        with np.errstate(over="ignore"):
            z = ((self.x - line.centre) / unit).clip(-1e100, 1e100)
        information = likelihood(z, totals, np.array([line.level, line.slope * unit])).information
        contrast = [0, 1 / unit] if coefficient == "slope" else [1, -line.centre / unit]
        level, slope = inverse(information) @ contrast
        return self._pulls.setdefault(coefficient, level + slope * z)

    def coefficient(self, which: str, label: str) -> Statistic:
        """The "slope" or the "intercept"."""
        return Statistic(coefficient_measure(which, label, lambda fit: fit), self)


@dataclass(eq=False, repr=False, kw_only=True)
class _Coefficient(Linearization):
    fit: LogisticFit  # Its interval needs this again.


def coefficient_measure(which: str, label: str, fit_of: Callable[[Any], LogisticFit]) -> Measure:
    """The "slope" or the "intercept" of the line that `fit_of` fits to some data."""
    linearize, interval = (lambda data: _linearize(which, fit_of(data))), partial(_interval, which)
    return Measure(label, linearize, interval, (-math.inf, math.inf), None, citation="Cox 1958")


def _linearize(which: str, fit: LogisticFit) -> Linearization:
    def gradient() -> Array:
        slopes, (p, q), pulls = np.zeros(fit.cells.totals.shape), fit.fitted, fit.pulls(which)
        negatives, positives = slopes[:, fit.columns]
        np.negative(np.multiply(p, pulls, out=negatives), out=negatives)
        np.multiply(q, pulls, out=positives)
        return slopes

    refitted = on_each(lambda table: getattr(fit.refit(table), which))
    return _Coefficient(fit.cells, float(getattr(fit.line, which)), refitted, gradient, fit=fit)


def _variance(which: str, statistic: Statistic, fit: LogisticFit) -> float:
    (p, q), pulls = fit.fitted, fit.pulls(which)
    # The variance if the fitted probabilities are true needs no errors to be seen. Had a row been
    # of the other class, it would have weighed as rows of that class do.
    negative, positive = weights = statistic.design.row_weights
    squares = fit.cells.squares[:, fit.columns]

    def of_block(block: slice) -> float:
        rows, a, b = (squares[:, block] / weights[:, None]).sum(axis=0), p[block], q[block]
        return (rows * a * b * (a * negative + b * positive) * pulls[block] ** 2).sum()

    of_model = np.sum(in_blocks(of_block, len(p)))
    # The sandwich allows for clusters and a wrong model, but is too small on few rows. It is on
    # few clusters too, since the fit follows them.
    sandwich = statistic.variance * (1 + 2 / statistic.degrees_of_freedom)
    return float(np.fmax(sandwich, of_model))


def _interval(which: str, statistic: Statistic) -> Reach:
    assert isinstance(statistic.line, _Coefficient)
    fit = statistic.line.fit
    value, variance = statistic.value, _variance(which, statistic, fit)
    # What a unit of each class would do at the first and the last score.
    (p, q), pulls, weights = fit.fitted, fit.pulls(which), statistic.design.row_weights
    moves = np.array([[-p[end] * pulls[end], q[end] * pulls[end]] for end in (0, -1)])
    excess = moves * (weights - weights.min())
    if which == "slope":
        # The variance allows for rows as light as the lighter class's, but not for heavier ones.
        unseen = (-np.sign(value) * excess).max()
        return Reach(partial(slope_limits, value, variance, unseen), "skewed-wald")
    if fit.free_slope:
        return Reach(partial(intercept_limits, value, variance, (0, 0), (0, 0)), "skewed-wald")
    whole, extra = ((-each.min(), each.max()) for each in (moves * weights, excess))
    reaches, scale = partial(intercept_limits, 0, variance, whole, extra), _scale(fit)
    return Reach(lambda z: tuple(value + np.interp(reaches(z), scale, SHIFTS)), "skewed-wald")


def _scale(fit: LogisticFit) -> Array:
    """The log odds of the expected share of positives at each of `SHIFTS`, with slope 1 at none.

    That share is what the sample measures. It hardly moves while the intercept crosses a gap in the
    log odds, such as the one between clipped probabilities and the rest.
    """
    weights = np.add(*fit.cells.totals[:, fit.columns])
    bands = np.floor(fit.x / BAND)
    starts = np.append(0, np.flatnonzero(bands[1:] != bands[:-1]) + 1)
    sums, weights = (np.add.reduceat(each, starts) for each in (weights * fit.x, weights))
    shifted = chances(fit.line(sums / weights) + SHIFTS[:, None])
    positives, negatives = (np.einsum("sk,k->s", each, weights) for each in shifted)
    log_odds, none = np.maximum.accumulate(np.log(positives) - np.log(negatives)), len(_STEPS)
    unit = fit.pulls("intercept")[0] / (1 / positives[none] + 1 / negatives[none])
    return unit * (log_odds - log_odds[none])
