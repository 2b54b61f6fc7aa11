"""The default intervals of rates at many cuts at once, under weights, clusters and strata.

The rules are those of `score.py`, with the sums of `CutMoments` in place of a `Design`'s.
"""

from functools import reduce
from typing import Any

import numpy as np

from rocwise._analysis.cut_moments import CLASS_OF_CELL, CutMoments, quadratic
from rocwise._inference.design import bessel, kish, share_left
from rocwise._inference.intervals.along_cuts import AlongCuts
from rocwise._inference.intervals.rules import (
    ENOUGH_IN_A_CELL,
    PRIOR_WEIGHTED_ERRORS,
    credible_size,
    log_limits,
    ratio_limits,
)
from rocwise._inference.intervals.score import (
    LATITUDES,
    PROPORTIONS,
    Share,
    _root_of_correlation,
    unit_vectors,
)
from rocwise._kernels.jit import Array
from rocwise._tables.rates import Rate

# A variance that is a smaller share than this of independent rows' is rounding.
NO_SPREAD = 1e-12


@np.errstate(divide="ignore", invalid="ignore")
def share_of(moments: CutMoments, hits: Array, among: Array) -> Share:
    """`Share.of` at every cut."""
    hits, misses = (hits & among).ravel(), (among & ~hits).ravel()
    table, totals, tilt = moments.table, moments.totals, 1.0
    sides = [np.unique(CLASS_OF_CELL[side]) for side in (hits, misses)]
    if table.weighted and table.sizes.all() and len(sides[0]) == len(sides[1]) == 1:
        weights = totals[:, 0].reshape(2, 2).sum(axis=1) / table.sizes
        tilt = (weights[sides[0]] / weights[sides[1]]).item()
    hits, counted = hits[:, None], (hits / tilt + misses)[:, None]
    total = (totals * counted).sum(axis=0)
    share = np.where(total > 0, (totals * counted * hits).sum(axis=0) / total, 0.5).clip(max=1)

    def worth(form: Array, loads: Array) -> Array:
        return kish((totals * loads).sum(axis=0), quadratic(form, loads * np.ones_like(totals)))

    of_units, of_rows = (worth(form, counted) for form in (moments.of_units, moments.squares))
    gradient, spread = counted * (hits - share) / total, share * (1 - share)
    plain = quadratic(moments.squares, gradient)
    seen = spread / plain
    if moments.rows.strata is not None:
        variance = quadratic(moments.independent_covariance, gradient)
        seen /= share_left(variance, plain * bessel(table.sizes.sum()))
    errors: Any = np.minimum(*(worth(moments.squares, counted * side) for side in (hits, ~hits)))
    size = np.fmin(seen, credible_size(seen, of_rows, errors, PRIOR_WEIGHTED_ERRORS))
    if moments.rows.cluster is not None:
        worst, variance = size * of_units / of_rows, quadratic(moments.covariance, gradient)
        size /= np.maximum(variance * seen / spread, 1)
        credible = credible_size(size, worst, size * np.minimum(share, 1 - share))
        size = np.where(np.isnan(variance), worst, credible)
    return Share(share, np.where((spread > 0) & (of_units > 0), size, of_units), tilt)


class DesignAlongCuts(AlongCuts):
    """F1, MCC, J and the likelihood ratios, whose three proportions a design ties together."""

    def __init__(self, cells: Array, moments: CutMoments, z: float) -> None:
        shares = [share_of(moments, *masks) for masks in PROPORTIONS]
        super().__init__(cells, np.array([shares[0].size, shares[1].size]), z)
        self.moments, (self.fpr, self.tpr, self.prevalence) = moments, shares
        self._slopes = np.array(
            [
                among.reshape(4, 1) * (hits.reshape(4, 1) - share.value)
                for share, (hits, among) in zip(shares, PROPORTIONS, strict=True)
            ]
        )
        covariance = np.einsum("ait,ijt,bjt->tab", self._slopes, moments.covariance, self._slopes)
        with np.errstate(invalid="ignore"):  # What strata fix may come out just under 0.
            self._roots = {n: _root_of_correlation(covariance[:, :n, :n]) for n in (2, 3)}

    def _towards(self, *moves: Any) -> tuple[Array, ...]:
        root = self._roots[len(moves)].transpose(1, 2, 0)
        return super()._towards(*(reduce(np.add, map(np.multiply, row, moves)) for row in root))

    def limits(self, rate: Rate) -> Array:
        """Correlation stretches a peak to a ridge, where a climb stalls. So all ways are tried."""
        if not rate.depends_on_prevalence:
            return super().limits(rate)
        low = high = rate(*self.cells)
        for circle in unit_vectors(3).reshape(3, LATITUDES, -1, 1).swapaxes(0, 1):
            values = rate(*self._towards(*circle))
            low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        return np.array([low, high])

    @np.errstate(divide="ignore", invalid="ignore")
    def _with_logs(self, rate: Rate, limits: Array) -> Array:
        tp, fp, fn, tn = self.cells
        above, below = (tp, fp) if rate.better == "higher" else (fn, tn)
        slopes = self._slopes[1] / above - self._slopes[0] / below
        variance = quadratic(self.moments.ratio_covariance, slopes)
        has_spread = variance > NO_SPREAD * quadratic(self.moments.squares, slopes)
        rarer = (s.size * np.minimum(s.value, 1 - s.value) for s in (self.fpr, self.tpr))
        full = np.flatnonzero(self.cells.all(axis=0) & has_spread)
        numbers = np.array([rate(*self.cells), variance**0.5, np.minimum(*rarer)])[:, full]
        for at, value, error, fewest in zip(full.tolist(), *numbers.tolist(), strict=True):
            log = log_limits(value, value * error, self.z)
            is_enough = fewest >= ENOUGH_IN_A_CELL
            limits[:, at] = log if is_enough else ratio_limits(log, tuple(limits[:, at]), fewest)
        return limits
