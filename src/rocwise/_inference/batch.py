"""One measure of many tables, by the very rules that serve it for one.

Each number of a `Statistic` becomes an array here, whose last axis runs over the tables.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.design import bessel, kish, share_left
from rocwise._inference.distributions import critical_values
from rocwise._inference.intervals.rules import unequal_inflation
from rocwise._inference.statistic import Measure, Statistic
from rocwise._kernels.jit import Array
from rocwise._kernels.threads import gather
from rocwise._tables.grouped import ManyTables


class Estimates(NamedTuple):
    """Every part's value and, if asked for, its two limits; and its note, if any has one."""

    columns: list[Array]
    notes: list[str] | None = None

    def headed(self, name: str) -> dict[str, Array]:
        return dict(zip((name, f"{name}_low", f"{name}_high"), self.columns, strict=False))

    @classmethod
    def joined(cls, parts: Sequence["Estimates"]) -> "Estimates":
        notes = [note for part in parts for note in part.notes or [""] * len(part.columns[0])]
        columns = np.concatenate([part.columns for part in parts], axis=1)
        return cls(list(columns), notes if any(notes) else None)


def estimates_of_each(
    measure: Measure, tables: ManyTables, level: float | None
) -> Estimates | None:
    """None if the measure must be taken of one table at a time."""
    lines: TableLines | None
    if measure.of_each and level is None and (measure.caveat is None or tables.rows.plain):
        lines = TableLines(tables, measure.of_each(tables).copy())
    elif (lines := lines_of_each(measure, tables)) is None:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):  # A table may lack a class.
        batch = TableStatistics(measure, tables, lines)  # type: ignore[arg-type]
        notes = batch.caveat
        limits = () if level is None else batch.limits_of_each(level)
    return Estimates([np.array(batch.value), *limits], list(notes) if any(notes) else None)


def lines_of_each(measure: Measure, tables: ManyTables) -> "TableLines | None":
    if measure.linearize_each is None or tables.need_own_designs:
        return None
    return measure.linearize_each(tables)


def statistics_of_each(measure: Measure, tables: ManyTables) -> "TableStatistics | None":
    """None if its variance takes one table at a time."""
    lines = lines_of_each(measure, tables)
    return None if lines is None else TableStatistics(measure, tables, lines)  # type: ignore[arg-type]


def _power(values: Any, power: int) -> Any:
    return math.prod([values] * power)  # Several times as quick as `**`.


class TableDesign:
    """What a `Design` without strata knows of one table, for each of many."""

    def __init__(self, tables: ManyTables, *, keep_clusters: bool = True) -> None:
        self.tables, self.clustered = tables, keep_clusters and tables.rows.cluster is not None
        self.needs_rows = self.clustered or tables.sampled is not None

    @property
    def independent(self) -> "TableDesign":
        return TableDesign(self.tables, keep_clusters=False)

    def _by_cluster(self, values: Array | None) -> Array:
        """Sums shaped (2, clusters), in which a cluster that spans tables is several."""
        halves, table_of = self.tables.clusters
        return np.bincount(halves, values, 2 * len(table_of)).reshape(2, -1)

    def _by_table(self, of_clusters: Array) -> Array:
        table_of, count = self.tables.clusters[1], self.tables.count
        sums = [np.bincount(table_of, each, count) for each in np.atleast_2d(of_clusters)]
        return np.array(sums) if of_clusters.ndim == 2 else sums[0]

    @lazy
    def _cluster_weights(self) -> Array:
        return self._by_cluster(self.tables.rows.weight).astype(np.float64)

    @lazy
    def _clusters(self) -> Array:
        return np.bincount(self.tables.clusters[1], minlength=self.tables.count)

    @lazy
    def _clusters_of_class(self) -> Array:
        return self._by_table(self._cluster_weights > 0)

    def _worth(self, of_clusters: Array) -> Array:
        return kish(self._by_table(of_clusters), self._by_table(of_clusters**2))

    @lazy
    def _worth_of_clusters(self) -> Array:
        return self._worth(self._cluster_weights.sum(axis=0))

    @lazy
    def _squares(self) -> Array:
        rows = self.tables.rows
        if rows.sample_weight is None:
            return self.tables.weights
        return self.tables.sum_by_class(rows.weights * rows.sample_weight)

    def total(self, values: Array) -> Array:
        weight = self.tables.rows.weight
        return self.tables.sum_by_class(values if weight is None else values * weight).sum(axis=0)

    def at_rows(self, values: Array) -> Array:
        return gather(values, self.tables.codes)

    def remaining_share(self, influence: Array) -> Any:
        if self.tables.sampled is None:
            return 1.0
        plain = self.power_sum(influence, 2) * bessel(self.tables.sizes.sum(axis=0))
        return share_left(self.row_covariance(influence[None])[0, 0], plain)

    def _cluster_sums_by_class(self, values: Array) -> Array:
        weight = self.tables.rows.weight
        return self._by_cluster(values if weight is None else values * weight)

    def power_sum(self, influence: Array, power: int) -> Array:
        weight = self.tables.rows.sample_weight
        if self.clustered:
            return self._by_table(_power(self._cluster_sums_by_class(influence).sum(axis=0), power))
        powers = _power(influence, power)
        return self.total(powers if weight is None else powers * _power(weight, power - 1))

    def _squared_by_class(self, products: Array) -> Array:
        """Sums in which each row counts by its squared weight."""
        for weight in (self.tables.rows.weight, self.tables.rows.sample_weight):
            products = products if weight is None else products * weight
        return self.tables.sum_by_class(products)

    def squares_by_class(self, influences: Array) -> Array:
        return self._squared_by_class(np.einsum("in,in->n", influences, influences))

    def _of_spreads(self, spreads: Array, within_classes: bool) -> Array:
        sizes = self.tables.sizes
        return (spreads * bessel(sizes if within_classes else sizes.sum(axis=0))).sum(axis=0)

    def _of_clusters(self, first: Array, second: Array, within_classes: bool) -> Array:
        overall = bessel(self._clusters)
        covariance = overall * self._by_table(first.sum(axis=0) * second.sum(axis=0))
        if not within_classes:
            return covariance
        extra = bessel(self._clusters_of_class) - overall
        return covariance + (extra * self._by_table(first * second)).sum(axis=0)

    def row_covariance(self, influences: Array, *, within_classes: bool = False) -> Array:
        """Shaped (statistics, statistics, tables)."""
        tables, known = self.tables, self._with_known_weights(influences, within_classes)
        if tables.sampled is None or tables.rows.estimated is None:
            return known
        carried = np.array(list(map(tables.rows.estimated.carried, influences)))
        covariance = TableDesign(tables.sampled).row_covariance(carried)
        covariance[..., within_classes & (tables.sizes == 1).any(axis=0)] = np.nan
        return np.where(self._are_uncensored(tables.sampled), known, covariance)

    def _are_uncensored(self, sampled: ManyTables) -> Array:
        """Which tables have all their rows, so that no weight was estimated there."""
        return self.tables.sizes.sum(axis=0) == sampled.sizes[0]

    def _with_known_weights(self, influences: Array, within_classes: bool) -> Array:
        count = len(influences)
        covariance = np.empty((count, count, self.tables.count))
        sums = list(map(self._cluster_sums_by_class, influences)) if self.clustered else []
        for i, j in combinations_with_replacement(range(count), 2):
            if self.clustered:
                covariance[i, j] = self._of_clusters(sums[i], sums[j], within_classes)
            else:
                spreads = self._squared_by_class(influences[i] * influences[j])
                covariance[i, j] = self._of_spreads(spreads, within_classes)
            covariance[j, i] = covariance[i, j]
        return covariance

    def variance(self, lines: "TableLines") -> Array:
        within = lines.within_classes
        if self.needs_rows or lines.cells is not self.tables:
            return self.row_covariance(lines.influence[None], within_classes=within)[0, 0]
        return self._of_spreads(lines.spreads[0], within)

    @lazy
    def class_sizes(self) -> Array:
        if self.clustered:
            return self._worth(self._cluster_weights)
        tables = self.tables
        return kish(tables.weights, self._squares) if tables.weighted else tables.weights

    @property
    def row_weights(self) -> Array:
        weights, sampled = np.nan_to_num(self._squares / self.tables.weights), self.tables.sampled
        if sampled is None or sampled.weighted:
            return weights
        return np.where(self._are_uncensored(sampled), 1, weights)

    @property
    def degrees_of_freedom(self) -> Any:
        return np.maximum(self._worth_of_clusters - 1, 1) if self.clustered else np.inf

    def inflation(self, *, by_class: bool) -> Any:
        if self.clustered:
            count = self._clusters
            return unequal_inflation(self._worth_of_clusters.clip(2, count), count)
        if not self.tables.weighted:
            return 1.0
        return np.fmax.reduce(unequal_inflation(self.class_sizes, self.tables.sizes))


@dataclass(eq=False)
class TableLines:
    """What a `Linearization` knows of one table, for each of many. `gradient` is by cell."""

    cells: ManyTables
    value: Array
    gradient: Callable[[], Array] | None = None
    within_classes: bool = False
    worth = freedom = None

    @property
    def smooth(self) -> bool:
        return self.gradient is not None

    def mapped(self, function: Callable[[Array], Array], slope: float) -> "TableLines":
        gradient = self.gradient and (lambda: slope * self.slopes)
        return replace(self, value=function(self.value), gradient=gradient)

    @lazy
    def slopes(self) -> Array:
        assert self.gradient is not None
        return self.gradient()

    @lazy
    def influence(self) -> Array:
        """Each row's, on the value of its own table."""
        return gather(self.slopes, self.cells.of_rows)

    @lazy
    def spreads(self) -> Array:
        tables = self.cells

        def spread(slopes: Array, weights: Array) -> Array:
            return np.einsum("tck,tck,tck->ct", slopes, slopes, weights)

        weights = (tables.squares, tables.totals)[: 1 + tables.weighted]
        sums = [tables.layout.by_table(spread, self.slopes, each) for each in weights]
        return np.array([sums[0], sums[-1]])

    def variance(self, design: TableDesign) -> Array:
        return design.variance(self)


class TableStatistics(Statistic):
    """A statistic whose `line` is `TableLines`."""

    @lazy
    def design(self) -> Any:
        return TableDesign(self.data)

    @lazy
    def share(self) -> Any:
        floor, ceiling = self.bounds
        return np.clip((self.value - floor) / (ceiling - floor), 0, 1)

    def sizes_under(self, design: Any) -> Array:
        return design.class_sizes

    def limits_of_each(self, level: float) -> Array:
        """The default intervals, shaped (2, tables)."""
        reaches = critical_values(level, np.broadcast_to(self.degrees_of_freedom, self.data.count))
        limits = self.reach.limits(reaches)  # type: ignore[arg-type]
        return np.where(np.isnan(self.value), np.nan, limits)
