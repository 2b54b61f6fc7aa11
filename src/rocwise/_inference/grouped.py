"""Statistics over groups: the mean of their AUCs, and one group's statistic seen among others."""

from functools import partial

import numpy as np

from rocwise._core.grouped import GroupTables, varies_within
from rocwise._core.lazy import lazy
from rocwise._inference.rowwise import (
    PairStatistic,
    RowCells,
    RowStatistic,
    are_lone,
    collapsed,
    mean_of_defined,
    reweighted,
    sum_into,
)
from rocwise._inference.statistic import Limits, Statistic
from rocwise._kernels.jit import Array


class MeanAuc(PairStatistic):
    """A weighted mean of the groups' AUCs.

    The groups are fixed and their rows sampled, as for cross-validation (LeDell, Petersen and van
    der Laan 2015), except for a group that lies within one cluster: that is itself sampled.
    """

    def __init__(self, name: str, tables: GroupTables, sizes: Array) -> None:
        sample, self.tables = tables.sample, tables
        self.shares = np.where(np.isnan(tables.aucs), 0, sizes)
        self.shares = self.shares / (self.shares.sum() or 1)
        cells = RowCells(sample.rows, partial(collapsed, sample.rows, tables.halves))
        value, data = mean_of_defined(tables.aucs, self.shares), (tables.codes, sample.scores)
        super().__init__(name, cells, value, data, stratified=True)

    @lazy
    def _sampled(self) -> Array:
        cluster, tables = self.cells.rows.cluster, self.tables
        if cluster is None:
            return np.zeros(tables.count, np.bool_)
        return ~varies_within(tables.codes, cluster, tables.count)

    @lazy
    def influences(self) -> Array:
        tables, codes = self.tables, self.tables.codes
        halves = tables.halves
        # A class of one row shows no variance, so its group's gap to the others stands in.
        lone = are_lone(self.cells.rows, halves, 2 * tables.count).reshape(2, -1)
        between = lone * np.nan_to_num(tables.aucs - self.value) / lone.sum(axis=0).clip(1)
        between = between.ravel()[halves] / tables.weights.ravel()[halves]
        return self.shares[codes] * (tables.auc_influences() + between)

    def loads(self) -> Array:
        return self.shares[self.tables.codes] / self.tables.weights.ravel()[self.tables.halves]

    def reweighted(self, weights: Array) -> Array:
        tables = self.tables
        totals, _, cells = tables.tables
        aucs = tables.areas(sum_into(weights, cells, totals.size).reshape(len(weights), 2, -1))[0]
        copies = sum_into(weights, tables.codes, tables.count) / tables.weights.sum(axis=0)
        return mean_of_defined(aucs, self.shares * np.where(self._sampled, copies, 1))


class Embedded(RowStatistic):
    """A statistic of the rows in `part` alone, as one of all the rows of `cells`.

    Two of these are paired, which keeps the clusters that their groups share together.
    """

    def __init__(self, inner: Statistic, cells: RowCells, part: slice) -> None:
        self.inner, self.part = inner, part
        traits = {"stratified": inner.stratified, "bounds": inner.bounds, "better": inner.better}
        super().__init__(inner.name, cells, inner.value, (), **traits)  # type: ignore[arg-type]
        self.smooth, self.variance_method = inner.smooth, inner.variance_method
        self.compared_by_limits = inner.compared_by_limits

    @lazy
    def influences(self) -> Array:
        influences = np.zeros(self.cells.rows.size)
        influences[self.part] = self.inner.influence()
        return influences

    def reweighted(self, weights: Array) -> Array:
        return reweighted(self.inner, weights[:, self.part])

    def same_as(self, other: Statistic) -> bool:
        return False

    @property
    def degrees_of_freedom(self) -> float:
        return self.inner.degrees_of_freedom

    @lazy
    def class_sizes(self) -> Array:
        return self.inner.class_sizes

    def limits(self, z: float) -> Limits:
        return self.inner.limits(z)
