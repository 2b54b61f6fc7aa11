"""Limits for a paired difference that allow for rare rows on which one model fails.

Such rows are what a gate must catch, and a sample that happens to show few of them understates
both the harm and its variance. So, as in a score interval, the variance is that at the limit:

    (d - limit)^2 = z^2 (V + s |d - limit|)

With V from one kind of rare row, and s that row's effect, these are Wilson's and Tango's limits.
"""

import math
from dataclasses import dataclass

import numpy as np

from rocwise._inference.batch import TableStatistics
from rocwise._inference.comparing.contrasts import Contrast, Revised, Tails
from rocwise._inference.comparing.paired import Spread
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array

# How fast the allowance for an unseen row fades, by the variance in units of that row's. With
# less, tests on 500 positives lose power; with more, a model that fails on 3 of them gets through.
FADING = 1.5


def variance_slope(variance: float, third: float, row_effect: float) -> float:
    """s: the growth of the variance per unit moved to the side where the third cumulant points.

    It is what the sample's skew shows or, if the sample varies too little to show any, the effect
    of one row that it has not seen.
    """
    if not variance:
        return row_effect
    unseen = row_effect * math.exp(-FADING * variance / row_effect**2) if row_effect else 0
    return max(third / variance, unseen)


def guarded_reach(variance: float, slope: float, z: float) -> float:
    """|d - limit|."""
    shift = z * z * slope / 2
    return shift + math.sqrt(shift**2 + z * z * variance)


def row_effect(statistic: Statistic) -> Array:
    """How far one row could move a statistic: to its worst value, or as far as any row seen."""
    floor, ceiling = statistic.bounds
    room = ceiling - statistic.value if statistic.better == "lower" else statistic.value - floor
    sizes = statistic.effective_sizes
    fewest = np.where(sizes > 0, sizes, math.inf).min(axis=0)  # A group may lack a class.
    size = fewest if statistic.line.within_classes else np.nansum(sizes, axis=0)
    effect = np.where(np.isfinite(room), room / size, 0.0)
    if isinstance(statistic, TableStatistics):
        tables = statistic.data
        moves = statistic.line.influence * (tables.weights / sizes).ravel()[tables.halves]
        return np.fmax(effect, np.ptp(tables.extremes(moves), axis=0))
    return np.fmax(effect, np.ptp(_usual_moves(statistic))) if statistic.smooth else effect


def _usual_moves(statistic: Statistic) -> Array:
    """What each row would do with the weight of one effective row of its class.

    Its own weight, and its cluster's, already show in the variance and the skew.
    """
    cells, sizes = statistic.cells, statistic.effective_sizes
    weights = cells.totals.sum(axis=1)
    if len(weights) == len(sizes):
        usual = weights / sizes
    else:  # What the rows are worth to pairs can be a small part of their number.
        count = max(sizes.sum(), statistic.design.size_of_rows() if cells.by_row else 0)
        usual = np.full(len(weights), weights.sum() / count)
    # By cell where it can be, since stand-ins for rows include those of empty cells.
    if cells.rows is None or (statistic.line.by_row is None and cells.rows.summed is not None):
        return (statistic.line.slopes() * usual[:, None])[cells.totals > 0]
    return statistic.line.influence * usual[cells.row_classes]


@dataclass(frozen=True)
class Guarded(Revised):
    """A contrast whose limits reach at least as far as the score limits above."""

    variance: float
    slope_down: float
    slope_up: float

    @classmethod
    def around(cls, base: Contrast, spread: Spread, effect: float) -> "Guarded":
        """`effect` is the larger `row_effect` of the two, on the contrast's scale."""
        variance = spread.variance if spread.varies else 0
        down, up = (variance_slope(variance, side * spread.third, effect) for side in (-1, 1))
        return cls(base, variance, down, up)

    @property
    def method(self) -> str:
        return f"{self.base.method}+guard"

    def limits(self, z: float) -> tuple[float, float]:
        low, high = self.base.limits(z)
        down, up = (guarded_reach(self.variance, s, z) for s in (self.slope_down, self.slope_up))
        return min(low, self.difference - down), max(high, self.difference + up)

    def test(self, null: float, z: float) -> Tails:
        tails, gap = self.base.test(null, z), self.difference - null
        variance = self.variance + abs(gap) * (self.slope_down if gap > 0 else self.slope_up)
        if gap**2 >= tails.statistic**2 * variance:
            return tails
        return Tails.of(gap / math.sqrt(variance), self.freedom)
