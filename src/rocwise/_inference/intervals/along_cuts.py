"""The default intervals of rates at a thousand cuts at once, by the rules of `score.py`."""

from functools import reduce

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.cut_matrices import CutMatrices, quadratic
from rocwise._inference.intervals.rules import ENOUGH_IN_A_CELL, log_limits, ratio_limits
from rocwise._inference.intervals.score import (
    LATITUDES,
    LONGITUDES,
    ScoreRegion,
    Share,
    expected_cells,
    unit_vectors,
)
from rocwise._kernels.jit import Array
from rocwise._tables.rates import Rate

# A climb starts from the best of these directions, and takes long steps, then short ones. They
# look further along the circles of latitude, where a peak may be stretched to a ridge.
STARTS = np.mgrid[4:LATITUDES:8, 0:LONGITUDES:12]
STEPS = np.mgrid[-3:4:3, -6:7:3], np.mgrid[-1:2, -6:7]
# A variance that is a smaller share than this of independent rows' is rounding.
NO_SPREAD = 1e-12


class AlongCuts:
    """All limits are shaped (2, cuts)."""

    def __init__(self, cells: CutMatrices, z: float) -> None:
        self.cells, self.z = cells, z

    @np.errstate(divide="ignore", invalid="ignore")
    def of_proportion(self, hits: Array, among: Array) -> Array:
        return Share.of(self.cells, hits, among).limit(self.z * np.array([[-1], [1]]))

    @np.errstate(divide="ignore", invalid="ignore")
    def limits(self, rate: Rate) -> Array:
        """Of F1, MCC, J or a likelihood ratio."""
        if rate.depends_on_prevalence:
            reached = np.array([self._climbed(rate, sign) for sign in (-1, 1)])
        else:
            reached = rate(*self._circle)
        value = rate(*self.cells.counts)
        limits = np.array([end(end.reduce(reached), value) for end in (np.fmin, np.fmax)])
        return self._with_logs(rate, limits) if rate.kind == "ratio" else limits

    @lazy
    def _disc(self) -> ScoreRegion:
        return ScoreRegion.of(self.cells, 2)

    @lazy
    def _ball(self) -> ScoreRegion:
        return ScoreRegion.of(self.cells, 3)

    @lazy
    def _circle(self) -> tuple[Array, ...]:
        return self._towards(self._disc, unit_vectors(2)[..., None], slice(None))

    def _towards(self, region: ScoreRegion, ways: Array, cuts: Array | slice) -> tuple[Array, ...]:
        """The matrices of some `cuts` in directions that are shaped (dimensions, tries, cuts)."""
        count = self.cells.counts.shape[1]
        roots = np.broadcast_to(region.correlation_root, (count, len(ways), len(ways)))[cuts]
        moves = [reduce(np.add, map(np.multiply, row, ways)) for row in roots.transpose(1, 2, 0)]
        shares = region.fpr, region.tpr, region.prevalence
        own = (Share(*(np.broadcast_to(each, count)[cuts] for each in share)) for share in shares)
        return expected_cells(*map(Share.limit, own, (self.z * move for move in [*moves, 0])))

    def _climbed(self, rate: Rate, sign: int) -> Array:
        """The extreme over the sphere's directions, which has one peak, without trying them all."""
        sphere = unit_vectors(3).reshape(3, LATITUDES, LONGITUDES)

        def best_of(tried: Array, cuts: Array) -> tuple[Array, Array]:
            up, around = tried[0].clip(0, LATITUDES - 1), tried[1] % LONGITUDES
            values = sign * rate(*self._towards(self._ball, sphere[:, up, around], cuts))
            best = np.fmax(values, -np.inf).argmax(axis=0), np.arange(len(cuts))
            return np.array([up[best], around[best]]), values[best]

        every = np.arange(self.cells.counts.shape[1])
        place, height = best_of(STARTS.reshape(2, -1, 1).repeat(len(every), axis=2), every)
        for steps in STEPS:
            rising = every
            while len(rising):
                before = height[rising]
                tried = place[:, None, rising] + steps.reshape(2, -1, 1)
                place[:, rising], height[rising] = best_of(tried, rising)
                rising = rising[height[rising] > before]
        return sign * height

    def _with_logs(self, rate: Rate, limits: Array) -> Array:
        """The log interval, in place of the score's `limits` wherever no cell is empty."""
        cells, shares = self.cells, (self._disc.fpr, self._disc.tpr)
        # The ratio is of the classes' shares in one column: the flagged, or else the spared.
        counted = np.array([[False], [True]]) == (rate.better == "higher")
        slopes = counted / cells.totals - 1 / cells.totals.sum(axis=1, keepdims=True)
        slopes[0] *= -1
        variance = quadratic(cells.ratio_covariance, slopes)
        has_spread = variance > NO_SPREAD * quadratic(cells.of_single_rows, slopes)
        rarer = (share.size * np.minimum(share.value, 1 - share.value) for share in shares)
        full = np.flatnonzero(cells.counts.all(axis=0) & has_spread)
        numbers = np.array([rate(*cells.counts), variance**0.5, np.minimum(*rarer)])[:, full]
        for at, value, error, fewest in zip(full.tolist(), *numbers.tolist(), strict=True):
            log = log_limits(value, value * error, self.z)
            is_enough = fewest >= ENOUGH_IN_A_CELL
            limits[:, at] = log if is_enough else ratio_limits(log, tuple(limits[:, at]), fewest)
        return limits
