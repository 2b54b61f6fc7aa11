"""A random-effects meta-analysis of groups, as Debray et al. (2017) advise for centres.

On a scale without bounds, each group's estimate is normal about its own true value, and those are
normal about a mean with variance tau².
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.comparing.contrasts import DIFFERENCE, RATIO, Scale, crossing
from rocwise._inference.distributions import critical_value, last_true, level_of
from rocwise._inference.estimate import Estimate
from rocwise._inference.linearization import Linearization
from rocwise._inference.random_effects import RandomEffects
from rocwise._inference.statistic import ROUNDING, Limits, Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._tables.cells import Cells

if TYPE_CHECKING:
    from scipy.sparse import csr_array

METHOD = "hartung-knapp"
# The level of the interval that stands in where a group shows no variance.
LEVEL = 0.95


def unbounded_scale(bounds: tuple[float, float]) -> Scale:
    """The logit between two bounds, the logarithm above zero, and else the measure's own scale."""
    floor, ceiling = bounds
    if not math.isfinite(width := ceiling - floor):
        return RATIO._replace(name="log") if floor == 0 else DIFFERENCE._replace(name="raw")
    return Scale(
        "logit",
        lambda value: RATIO.to(value - floor) - RATIO.to(ceiling - value),
        lambda logit: floor + width / (1 + RATIO.back(-logit)),
        lambda value: width / ((value - floor) * (ceiling - value)),
    )


class Effect(NamedTuple):
    """A group's estimate and its variance on the unbounded scale; NaN if it has nothing to add."""

    value: float
    variance: float
    at_bound: bool = False

    @classmethod
    def of(cls, statistic: Statistic, scale: Scale) -> "Effect":
        if math.isnan(statistic.value):
            return cls(math.nan, math.nan)
        value, z = scale.to(statistic.value), critical_value(LEVEL)
        at_bound = scale.name != "raw" and abs(value) > -math.log(ROUNDING)
        error = math.nan if at_bound else Estimate(statistic).standard_error
        if error > ROUNDING * abs(statistic.value):
            return cls(value, (error * scale.slope(statistic.value)) ** 2)
        low, high = map(scale.to, statistic.limits_at(LEVEL)[:2])
        if not at_bound:
            return cls(value, ((high - low) / (2 * z)) ** 2)
        # A perfect group counts as half an error. The far limit of a score interval stands for z²
        # errors, which gives its size; a share also gains half a success, as a 2x2 table would.
        sign, far = (1, low) if value > 0 else (-1, -high)
        odds = 2 * z * z * RATIO.back(far)
        if scale.name == "log":
            return cls(sign * RATIO.to(odds), 2, at_bound=True)
        return cls(sign * math.log1p(odds), 2 + 2 / (1 + odds), at_bound=True)

    @property
    def is_usable(self) -> bool:
        return math.isfinite(self.value) and 0 < self.variance < math.inf


def between_variance(values: Array, variances: Array) -> float:
    """tau², by restricted maximum likelihood (Viechtbauer 2005). It may have several peaks."""

    def slope(tau_squared: float) -> float:
        weights = 1 / (variances + tau_squared)
        return (weights * (_misfits(values, weights) + weights / weights.sum() - 1)).sum()

    grid = np.append(0, np.geomspace(1e-8, 2, 40) * np.ptp(values) ** 2)
    weights = 1 / (variances + grid[:, None])
    fits = (np.log(weights) - _misfits(values, weights)).sum(axis=1)
    best = (fits - np.log(weights.sum(axis=1))).argmax()
    return crossing(slope, grid.item(max(best - 1, 0)), grid.item(min(best + 1, len(grid) - 1)))


def _misfits(values: Array, weights: Array) -> Array:
    """Each value's squared gap to the weighted mean, times its weight; for any rows of weights."""
    means = (weights * values).sum(axis=-1) / weights.sum(axis=-1)
    return weights * (values - means[..., None]) ** 2


class MetaAnalysis:
    """The fitted model, on the `unbounded_scale` of these bounds.

    `factors` are the `correlation_factors` of groups that share clusters or strata.
    """

    def __init__(
        self, effects: Sequence[Effect], bounds: tuple[float, float], factors: "csr_array | None"
    ) -> None:
        self.values, self.variances, _ = np.array(effects).T
        self.bounds, self.freedom = bounds, len(effects) - 1
        self.tau_squared = between_variance(self.values, self.variances)
        weights = 1 / (self.variances + self.tau_squared)
        self.shares = weights / weights.sum()
        self.mean = float((self.shares * self.values).sum())
        self._shared = 0.0
        if factors is not None:  # An error that groups share does not show in their scatter.
            errors = self.shares * np.sqrt(self.variances)
            own = errors**2 * (factors * factors).sum(axis=1).real
            self._shared = max(float(np.square(factors.T @ errors).sum().real - own.sum()), 0)
        # That of the mean, as Hartung and Knapp (2001) estimate it, and if no groups differed.
        scatter = self._scatter(self.tau_squared) / self.freedom
        self.variance = scatter / weights.sum() + self._shared
        precisions = 1 / self.variances
        self.least_variance = 1 / precisions.sum() + self._shared
        # A typical group's own variance (Higgins and Thompson 2002, equation 9).
        self._typical = self.freedom / (precisions.sum() - np.average(precisions, None, precisions))
        self.i_squared = float(self.tau_squared / (self.tau_squared + self._typical))

    @property
    def scale(self) -> Scale:
        return unbounded_scale(self.bounds)

    @property
    def is_biased(self) -> bool:
        """Whether by over half a standard error.

        A group that lies far out on the logit scale has a larger variance v, and so weighs less.
        That moves a mean share p by about (p - 1/2) v towards the middle.
        """
        shift = abs(math.tanh(self.mean / 2)) / 2 * (self.shares * self.variances).sum()
        error = math.sqrt(max(self.variance, self.least_variance))
        return self.scale.name == "logit" and bool(shift > error / 2)

    def _scatter(self, tau_squared: float) -> float:
        """Cochran's Q, which is chi-squared if this is the true tau²."""
        return float(_misfits(self.values, 1 / (self.variances + tau_squared)).sum())

    def i_squared_limits(self, level: float) -> tuple[float, float]:
        """Where Q is neither too high nor too low: the Q profile of Viechtbauer (2007)."""
        from scipy.special import chdtri

        def limit(tail: float) -> float:
            least = chdtri(self.freedom, tail)
            return last_true(lambda i: self._scatter(self._typical * i / (1 - i)) > least, 0, 1, 40)

        return limit((1 - level) / 2), limit((1 + level) / 2)

    def reach(self, level: float, added: float = 0) -> float:
        """Hartung and Knapp's, with an `added` variance."""
        return critical_value(level, self.freedom) * math.sqrt(self.variance + added)

    def least_reach(self, level: float) -> float:
        """Groups that happen to agree must not give more certainty than their rows can."""
        return critical_value(level) * math.sqrt(self.least_variance)

    def around(self, reach: float) -> tuple[float, float]:
        return self.scale.back(self.mean - reach), self.scale.back(self.mean + reach)

    def limits(self, level: float, added: float = 0) -> tuple[float, float]:
        """For the mean or, with tau² added, for the true value in a new group."""
        return self.around(max(self.reach(level, added), self.least_reach(level)))

    def propagated_limits(self, level: float) -> tuple[float, float]:
        """For a new group, over every tau² that the groups allow (Noma and Schwarzer 2026).

        Given tau², its value is normal. Each tau² of a grid counts by its share of the confidence
        distribution: the Q profile here, where they take the exact one of Cochran's Q.
        """
        from scipy.special import chdtrc, ndtr

        edges = (self._typical + self.tau_squared) * np.geomspace(1e-5, 1e9, 700)
        scatters = _misfits(self.values, 1 / (self.variances + edges[:, None])).sum(axis=1)
        below = chdtrc(self.freedom, scatters)
        shares = np.diff(below, prepend=0, append=1)
        grid = np.concatenate(([0], np.sqrt(edges[:-1] * edges[1:]), edges[-1:]))
        weights = 1 / (self.variances + grid[:, None])
        means = weights @ self.values / weights.sum(axis=1)
        errors = np.sqrt(grid + 1 / weights.sum(axis=1) + self._shared)

        def limit(side: int) -> float:
            def excess(value: float) -> float:
                return float(shares @ ndtr(side * (means - value) / errors)) - (1 - level) / 2

            # Through sinh, the search is as quick for a limit far out as for one nearby.
            def at(step: float) -> float:
                return self.mean + side * math.sinh(step) * errors[0]

            return self.scale.back(at(crossing(lambda step: excess(at(step)), 0, 30)))

        return limit(-1), limit(1)


class PooledMean(RandomEffects):
    """The mean of a meta-analysis, back on the scale of its measure. It keeps no rows."""

    def __init__(
        self, fit: MetaAnalysis, label: str, better: Literal["higher", "lower"] | None
    ) -> None:
        def interval(_: Statistic) -> Reach:
            return Reach(lambda z: fit.limits(level_of(z, fit.freedom)), METHOD)

        def unmodified(_: Statistic, level: float) -> Limits:
            return Limits(*fit.around(fit.reach(level)), METHOD)

        measure = Measure(label, Linearization.undefined, interval, fit.bounds, better)
        measure = replace(measure, variance_method=METHOD, methods={"delta": unmodified})
        super().__init__(measure, Cells(np.zeros((2, 1))), fit.scale.back(fit.mean))
        self.fit = fit

    def __reduce__(self) -> tuple[Any, ...]:
        return PooledMean, (self.fit, self.name, self.better)

    @lazy
    def variance(self) -> float:
        fit = self.fit
        return float(max(fit.variance, fit.least_variance) / fit.scale.slope(self.value) ** 2)

    @property
    def degrees_of_freedom(self) -> float:
        return self.fit.freedom
