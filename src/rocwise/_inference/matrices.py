"""The confusion matrices of many groups, as `Cells` and `Design` describe one.

The last axis of every array runs over the groups.
"""

import numpy as np

from rocwise._common.lazy import Remembering, lazy
from rocwise._inference.batch import TableDesign
from rocwise._inference.design import bessel, kish
from rocwise._kernels.jit import Array
from rocwise._tables.grouped import ManyTables


class Matrices(Remembering):
    """Each table's rows by their truth, and by whether they are `flagged`."""

    def __init__(self, tables: ManyTables, flagged: Array) -> None:
        self.tables, self._flagged = tables, flagged
        self.plain, self.weighted = tables.rows.plain, tables.weighted

    def _sums(self, halves: Array, count: int, values: Array | None) -> Array:
        sums = np.bincount(2 * halves + self._flagged, values, 4 * count).astype(np.float64)
        return sums.reshape(2, count, 2).transpose(0, 2, 1).copy()

    @lazy
    def totals(self) -> Array:
        return self._sums(self.tables.halves, self.tables.count, self.tables.rows.weight)

    @property
    def of_rows(self) -> Array:
        """Each row's place among the flattened `totals`."""
        tables = self.tables
        return (2 * tables.is_positive + self._flagged) * tables.count + tables.codes

    @property
    def counts(self) -> tuple[Array, Array, Array, Array]:
        """(tp, fp, fn, tn)."""
        (tn, fp), (fn, tp) = self.totals
        return tp, fp, fn, tn

    @property
    def sizes(self) -> Array:
        return self.tables.sizes

    @lazy
    def squares(self) -> Array:
        tables, rows = self.tables, self.tables.rows
        if rows.sample_weight is None:
            return self.totals
        return self._sums(tables.halves, tables.count, rows.weights * rows.sample_weight)

    @lazy
    def of_clusters(self) -> Array:
        """Each cluster's own matrix."""
        halves, table_of = self.tables.clusters
        return self._sums(halves, len(table_of), self.tables.rows.weight)


class MatrixDesign(TableDesign):
    """Without strata."""

    def __init__(self, cells: Matrices, *, keep_clusters: bool = True) -> None:
        super().__init__(cells.tables, keep_clusters=keep_clusters)
        self.cells = cells

    @property
    def independent(self) -> "MatrixDesign":
        return MatrixDesign(self.cells, keep_clusters=False)

    def _cluster_sums(self, loads: Array) -> Array:
        own = np.broadcast_to(loads, self.cells.totals.shape).take(self.tables.clusters[1], axis=2)
        return np.einsum("ckn,ckn->n", own, self.cells.of_clusters)

    def size_of_cells(self, loads: Array) -> Array:
        if self.clustered:
            return self._worth(self._cluster_sums(loads))
        totals, squares = self.cells.totals * loads, self.cells.squares * loads**2
        return kish(totals.sum(axis=(0, 1)), squares.sum(axis=(0, 1)))

    def remaining_share_of_cells(self, gradient: Array) -> Array:
        return np.asarray(self.remaining_share(gradient.ravel()[self.cells.of_rows]))

    def covariance(self, gradients: Array) -> Array:
        """Shaped (statistics, statistics, groups)."""
        if self.tables.sampled is not None:
            return self.row_covariance(gradients.reshape(len(gradients), -1)[:, self.cells.of_rows])
        if not self.clustered:
            spreads = np.einsum("ickt,jckt,ckt->ijt", gradients, gradients, self.cells.squares)
            return spreads * bessel(self.cells.sizes.sum(axis=0))
        sums = np.array([self._cluster_sums(each) for each in gradients])
        return bessel(self._clusters) * np.array([self._by_table(each * sums) for each in sums])
