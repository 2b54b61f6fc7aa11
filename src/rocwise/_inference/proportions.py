"""Intervals for the rates of a confusion matrix, and for any other proportion."""

import math
from collections.abc import Callable

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.lazy import lazy
from rocwise._core.rates import Rate
from rocwise._inference.distributions import critical_value
from rocwise._inference.score import ScoreRegion, effective_size, wilson
from rocwise._inference.statistic import Limits, Statistic
from rocwise._kernels.jit import Array

# Under five rows in a cell, the log interval of a ratio falls short of its level.
FEW_IN_A_CELL = 4.5


class Proportion(Statistic):
    """The share of the weight in the cells `among` that lies in `hits`; both are masks."""

    compared_by_limits = True

    def __init__(
        self, name: str, cells: Cells, hits: Array, among: Array, **traits: object
    ) -> None:
        hits = hits & among
        self.hits, self.among = hits, among

        def measure(totals: Array) -> Array:
            with np.errstate(invalid="ignore"):
                return totals[..., hits].sum(axis=-1) / totals[..., among].sum(axis=-1)

        def gradient(totals: Array, value: float) -> Array:
            return among * (hits - value) / totals[among].sum()

        super().__init__(name, cells, measure, gradient, **traits)  # type: ignore[arg-type]

    @lazy
    def size(self) -> float:
        return effective_size(self.cells, self.hits, self.among)

    def limits(self, z: float) -> Limits:
        low, high = wilson(self.value, self.size, np.array([-z, z])).tolist()
        return Limits(low, high, "wilson")

    def clopper_pearson(self, level: float) -> Limits:
        from scipy.special import betaincinv

        tail, hits, misses = (1 - level) / 2, self.value * self.size, (1 - self.value) * self.size
        low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
        high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
        return Limits(low, high, "clopper-pearson")

    def methods(self) -> dict[str, Callable[[float], Limits]]:
        return {
            "wilson": lambda level: self.limits(critical_value(level, self.degrees_of_freedom)),
            "clopper-pearson": self.clopper_pearson,
            "delta": super().methods()["delta"],
        }


def _on_matrix(rate: Rate, totals: Array) -> Array:
    return rate(totals[..., 1, 1], totals[..., 0, 1], totals[..., 1, 0], totals[..., 0, 0])


def _rate_gradient(rate: Rate, totals: Array) -> Array:
    """Slopes by a complex step, which subtracts nothing and so is exact to rounding."""
    step = 1e-30 * totals.sum()
    nudged = totals + 1j * step * np.eye(4).reshape(2, 2, 2, 2)
    if not np.isfinite(_on_matrix(rate, totals)):
        return np.zeros((2, 2))
    return np.nan_to_num(_on_matrix(rate, nudged).imag / step, posinf=0, neginf=0)


class RateStatistic(Statistic):
    """Any rate of a 2 x 2 matrix that is not a plain proportion."""

    compared_by_limits = True

    def __init__(self, rate: Rate, cells: Cells) -> None:
        total = cells.totals.sum()
        self.rate, self._total = rate, total

        def gradient(totals: Array, value: float) -> Array:
            # Centred, since a count is that among this many rows, whose total does not vary.
            slopes = _rate_gradient(rate, totals)
            return slopes - (slopes * totals).sum() / total

        super().__init__(
            rate.label,
            cells,
            lambda totals: _on_matrix(rate, totals * (total / _sum_of_cells(totals))),
            gradient,
            stratified=not rate.depends_on_prevalence,
            bounds=(0, total) if rate.kind == "count" else rate.bounds,
            better=rate.better,
            value=float(_on_matrix(rate, cells.totals)),
        )

    @lazy
    def region(self) -> ScoreRegion:
        return ScoreRegion(self.cells, 2 if self.stratified else 3)

    def limits(self, z: float) -> Limits:
        if self.rate.kind != "ratio":
            return self._score_limits(z)
        limits, shares = self._log_limits(z), self.region.shares[:2]
        smallest = (self.region.sizes[:2] * np.minimum(shares, 1 - shares)).min()
        if limits.method == "score" or smallest > FEW_IN_A_CELL:
            return limits
        low, high, _ = self._score_limits(z)
        return Limits(min(low, limits.low), max(high, limits.high), "log+score")

    def _score_limits(self, z: float) -> Limits:
        values = self.rate(*(self._total * share for share in self.region.boundary(z)))
        values = np.append(values[~np.isnan(values)], self.value).clip(*self.bounds)
        return Limits(float(values.min()), float(values.max()), "score")

    def _log_limits(self, z: float) -> Limits:
        if not (self.cells.totals.all() and self.has_spread()):
            return self._score_limits(z)
        variance = self.variance
        if not self.cells.clustered:  # The textbook formula, which divides by n and not n - 1.
            variance = float((self._slopes() ** 2 * self.cells.squares).sum())
        factor = math.exp(min(z * math.sqrt(variance) / self.value, 700))
        return Limits(self.value / factor, self.value * factor, "log")

    def methods(self) -> dict[str, Callable[[float], Limits]]:
        def at_level(limits: Callable[[float], Limits]) -> Callable[[float], Limits]:
            return lambda level: limits(critical_value(level, self.degrees_of_freedom))

        log = {"log": at_level(self._log_limits)} if self.rate.kind == "ratio" else {}
        return {**log, "score": at_level(self._score_limits), "delta": super().methods()["delta"]}


def _sum_of_cells(totals: Array) -> Array:
    return totals.sum(axis=(-2, -1), keepdims=True)


def rate_statistic(rate: Rate, cells: Cells) -> Statistic:
    """A rate of a matrix that has the truth in its rows and the flagged in column 1."""
    if rate.kind != "proportion":
        return RateStatistic(rate, cells)
    # A proportion rises with the cells of its numerator, and falls with its other cells.
    slopes = _rate_gradient(rate, np.ones((2, 2))).round(9)
    return Proportion(
        rate.label,
        cells,
        slopes > 0,
        slopes != 0,
        stratified=not rate.depends_on_prevalence,
        better=rate.better,
        value=_on_matrix(rate, cells.totals),
    )
