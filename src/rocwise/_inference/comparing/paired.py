"""How two statistics of the same rows vary together."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rocwise._data.rows import Rows
from rocwise._inference.bootstrap import Resampling, replicate, skewness, spread
from rocwise._inference.comparing.contrasts import Scale
from rocwise._inference.comparing.joint_cells import joint_cells
from rocwise._inference.design import equal_rows
from rocwise._inference.linearization import Linearization
from rocwise._inference.statistic import ROUNDING, Statistic
from rocwise._kernels.jit import Array
from rocwise._tables.cells import Cells


@dataclass(frozen=True)
class Spread:
    """The variance of a paired difference. The rest is worked out only if it is asked for."""

    variance: float
    varies: bool  # Whether the variance is defined and more than rounding.
    _own_variances: Callable[[], list[float]]
    _third: Callable[[], float]

    @cached_property
    def third(self) -> float:
        """The third cumulant of the difference."""
        return self._third()

    @cached_property
    def correlation(self) -> float:
        """Of the two statistics; 0 if either shows no spread."""
        first, second = self._own_variances()
        if not (first > 0 and second > 0 and math.isfinite(self.variance)):
            return 0.0
        covariance = (first + second - self.variance) / 2
        return min(max(covariance / math.sqrt(first * second), -1), 1)


def gap_line(statistics: list[Statistic], scale: Scale) -> Linearization:
    first, second = statistics
    terms = (scale.slope(first.value), first.line), (-scale.slope(second.value), second.line)
    return Linearization.sum_of(terms)


def _noise(statistics: list[Statistic], scale: Scale) -> float:
    first, second = statistics[0].value, statistics[1].value
    return ROUNDING * max(abs(scale.slope(first) * first), abs(scale.slope(second) * second))


def paired_spread(statistics: list[Statistic], scale: Scale, plan: Resampling | None) -> Spread:
    """From influence values, or from the bootstrap if there is a plan for one."""
    gap = gap_line(statistics, scale)
    if plan is None:
        variance = gap.variance(statistics[0].design)
        return smooth_spread(statistics, scale, variance, lambda: gap.cumulant(3))
    plan = replace(plan, within_classes=gap.within_classes, paired=True)
    pairs = zip(statistics, _replicates(statistics, plan), strict=True)
    values = [scale.slope(each.value) * replicates for each, replicates in pairs]
    with np.errstate(invalid="ignore"):
        gaps = values[0] - values[1]
    error, noise = spread(gaps), _noise(statistics, scale)
    return Spread(
        error**2,
        error > noise,
        lambda: [spread(each) ** 2 * (spread(each) > noise) for each in values],
        lambda: skewness(gaps) * error**3,
    )


def smooth_spread(
    statistics: list[Statistic], scale: Scale, variance: float, third: Callable[[], float]
) -> Spread:
    """Given the cumulants that the influences of the difference show."""

    def own_variances() -> list[float]:
        return [scale.slope(s.value) ** 2 * s.variance * s.has_spread() for s in statistics]

    return Spread(variance, variance > _noise(statistics, scale) ** 2, own_variances, third)


def on_sampled_rows(statistics: list[Statistic]) -> list[Statistic]:
    """Statistics that weight one cohort differently, or use other parts, put on all its rows."""
    first, *others = (each.cells.rows for each in statistics)
    if first is None or all(rows is None or first.are(rows) for rows in others):
        return statistics
    if any(rows is None or rows.whole is not first.whole for rows in others):
        return statistics
    return [each.as_sampled() for each in statistics]


def on_common_rows(statistics: list[Statistic]) -> list[Statistic]:
    """Rates at two cuts of one count table, given rows that stand for its counts.

    The stricter cut flags no row that the other passes, so the counts say how many both flag.
    Any other statistics are returned `on_sampled_rows`.
    """
    first, second = (each.cells for each in statistics)
    if first is not second and (both := first.beside(second)):
        return [Statistic(each.measure, own) for each, own in zip(statistics, both, strict=True)]
    if first is second or first.cut_from is None or first.cut_from is not second.cut_from:
        return on_sampled_rows(statistics)
    strict, lenient = sorted((first, second), key=lambda cells: cells.totals[:, 1].sum())

    def zones(outer: Array, inner: Array) -> Array:
        """Of each class: what neither cut flags, the lenient one alone, and both."""
        return np.column_stack((outer[:, 0], outer[:, 1] - inner[:, 1], inner[:, 1])).ravel()

    totals, squares = zones(lenient.totals, strict.totals), zones(lenient.squares, strict.squares)
    kept = np.flatnonzero((totals > 0) & (squares > 0))
    frequency, weights = totals[kept], None
    if first.weighted:
        frequency, weights = equal_rows(totals[kept], squares[kept])
    rows, (classes, zone) = Rows(len(kept), weights, frequency), np.divmod(kept, 3)
    tables = (2 * classes + (zone > (each.cells is strict)) for each in statistics)
    return [
        Statistic(each.measure, Cells.tabulate(rows, of_rows, (2, 2)))
        for each, of_rows in zip(statistics, tables, strict=True)
    ]


def _replicates(statistics: list[Statistic], plan: Resampling) -> list[Array]:
    cells = statistics[0].cells
    if tables := joint_cells(statistics):
        pairs = zip(tables, statistics, strict=True)
        return [replicate(table, each.line.reweighted, plan) for table, each in pairs]
    if cells.rows is not None:
        return [each.replicates(plan) for each in statistics]
    for each in statistics:
        each.line.resampled_cells()  # Refuses where the table is only an outline.
    # Without rows to draw, only the same cells give both the same resamples.
    return [replicate(cells, each.line.reweighted, plan) for each in statistics]
