"""Limits for the heights of local lines, and for their mean distance from the diagonal."""

import math
from dataclasses import dataclass

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.design import Design
from rocwise._inference.distributions import last_true, upper_tail
from rocwise._inference.intervals.rules import UNSEEN_ROW, gamma_quantile
from rocwise._inference.local_lines import LocalLines
from rocwise._kernels.jit import Array

# The design's covariance is found for so many lines. The others follow their nearest.
MOST_COVARIANCES = 24
_erf = np.vectorize(math.erf, otypes=[float])


@dataclass(frozen=True, eq=False)
class LocalShares:
    """Correlated shares of positives at some points, without their rows.

    Were a share y and not its height h, its variance would be greater by `per_row` times
    y (1 - y) - h (1 - h), as in Wilson's (1927) interval. So a stretch without errors has width.
    """

    at: Array
    heights: Array
    variances: Array
    per_row: Array
    correlation: Array
    # The share of all weight that one more row of the heavier class would have.
    unseen: float

    @classmethod
    def of(cls, lines: LocalLines, x: Array, design: Design) -> "LocalShares":
        cells, gradients = design.cells, lines.gradients(x)
        alone = np.einsum("kcj,kcj,cj->k", gradients, gradients, cells.squares)
        effects, correlation = _design_effects(gradients, alone, design)
        # Few errors give a rough variance, so it is at least the one that the fitted shares imply.
        # Had a row been of the other class, it would have weighed as rows of that class do.
        weights = np.where(design.row_weights > 0, design.row_weights, design.row_weights.max())
        rows = lines.kernel() ** 2 * (cells.squares / weights[:, None]).sum(axis=0)
        fitted, shares = lines.fitted(x).clip(0, 1), lines.heights.clip(0, 1)
        implied = (rows * fitted * (1 - fitted) * np.interp(fitted, (0, 1), weights[::-1])).sum(1)
        per_row = rows.sum(axis=1) * np.interp(shares, (0, 1), weights[::-1]) * effects.clip(1)
        variances = np.maximum(alone, implied) * effects
        unseen = weights.max() / cells.totals.sum()
        return cls(lines.at, lines.heights, variances, per_row, correlation, float(unseen))

    def variances_at(self, shares: Array) -> Array:
        given, seen = shares.clip(0, 1), self.heights.clip(0, 1)
        return (self.variances + self.per_row * (given * (1 - given) - seen * (1 - seen))).clip(0)

    def limit(self, z: float | Array, rows: float = 0) -> Array:
        """Where each share would lie z of its own standard errors off: below for negative z.

        It starts so many `rows` further out, as a correction for continuity.
        """
        seen = (self.heights.clip(0, 1) + np.sign(z) * rows * self.per_row).clip(0, 1)
        curvature, drift = 1 + z * z * self.per_row, z * z * self.per_row * (0.5 - seen)
        root = np.sqrt(drift * drift + curvature * z * z * self.variances_at(seen))
        return (seen + (drift + np.sign(z) * root) / curvature).clip(0, 1)

    def pointwise_level(self, level: float) -> float:
        """The level at each point that gives `level` at all, by the tube formula.

        Sun and Loader (1994). The curve's length adds the angles between neighbouring errors.
        """
        length = np.arccos(self.correlation.diagonal(1).clip(-1, 1)).sum()

        def misses_too_often(z: float) -> bool:
            return length / math.pi * math.exp(-z * z / 2) + 2 * upper_tail(z) > 1 - level

        return 1 - 2 * upper_tail(last_true(misses_too_often, 0, 8))

    def distance_limits(
        self, value: float, masses: Array, variance: float, z: float
    ) -> tuple[float, float]:
        """Limits for the mean of |share - point| with these `masses`, which noise inflates.

        The lower limit inverts a test. All shares move towards the diagonal by as many standard
        errors, until samples of that curve would seldom be as far from it as this one. If even
        the diagonal's samples often are, the limit is 0. `variance` is the value's own.
        """
        gaps = self.heights - self.at
        sides, distance = np.where(gaps < 0, -1, 1), float(masses @ np.abs(gaps))
        # What the points' own masses add to the variance.
        signed = masses * sides * np.sqrt(self.variances)
        rest = max(variance - signed @ self.correlation @ signed, 0)

        def moved(errors: float) -> Array:
            away = sides * (self.limit(errors * sides) - self.heights.clip(0, 1))
            return sides * (np.abs(gaps) + away).clip(0)

        def is_plausible(curve: Array) -> bool:
            mean, spread = self._moments_of_distance(curve, masses)
            share = (masses @ np.abs(curve)) / distance
            return bool(gamma_quantile(mean, spread + rest * share, z) >= distance)

        low = 0.0
        if distance and not is_plausible(np.zeros(len(gaps))):
            nearest = last_true(lambda errors: is_plausible(moved(errors)), 0, -3 * z - 3, 20)
            low = value * min(float(masses @ np.abs(moved(nearest))) / distance, 1)
        unseen = UNSEEN_ROW * self.unseen
        return low, min(value + z * math.sqrt(variance + unseen**2) + unseen, 1)

    @lazy
    def _correlation_powers(self) -> Array:
        squares = np.square(self.correlation)
        return np.array([self.correlation, squares, np.square(squares)])

    def _moments_of_distance(self, gaps: Array, masses: Array) -> tuple[float, float]:
        """The mean and variance of the distance in samples of a curve, if its errors are normal.

        Each term is a folded normal. Their covariances are a series in the correlation (Mehler's),
        of which the third term takes all that is left.
        """
        errors = np.sqrt(self.variances_at(self.at + gaps)) + 1e-150
        ratios = (gaps / errors).clip(-40, 40)
        first = errors * _erf(ratios / math.sqrt(2))
        second = errors * np.exp(-ratios * ratios / 2) / math.sqrt(math.pi)
        means = ratios * first + math.sqrt(2) * second
        left = errors**2 * (1 + ratios**2) - means**2 - first**2 - second**2
        terms = masses * np.array([first, second, np.sqrt(left.clip(0))])
        variance = float((terms[:, None] @ self._correlation_powers @ terms[..., None]).sum())
        bias = means - np.abs(ratios) * errors
        return float(masses @ (np.abs(gaps) + bias)), max(variance, 0)


def _design_effects(gradients: Array, alone: Array, design: Design) -> tuple[Array, Array]:
    """Each line's variance over the one that it has `alone`, and the lines' correlations."""
    lines = np.arange(len(gradients))
    some = np.linspace(0, lines[-1], min(len(lines), MOST_COVARIANCES)).round().astype(int)
    nearest = np.interp(lines, some, np.arange(len(some))).round().astype(int)
    covariance = np.nan_to_num(design.covariance(gradients[some]))
    seen = covariance.diagonal().clip(0)
    effects = np.divide(seen, alone[some], out=np.ones(len(some)), where=alone[some] > 1e-25)
    spread = np.where(seen > 1e-25, np.sqrt(seen), np.inf)
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)
    effects = effects.clip(design.clustered)  # Clusters that happen to agree gain nothing.
    inflation = design.inflation(by_class=True)
    return np.interp(lines, some, effects) * inflation, correlation[np.ix_(nearest, nearest)]
