"""The confusion matrices of one sample at many cuts, as `Cells` and `Design` describe one.

A rate's influence is the same for all rows of a cell. So each sum of squares that a `Design` takes
of it is a quadratic form in four numbers, and one pass over the rows gives the forms of all cuts.
Their cells run (tn, fp, fn, tp). The last axis of every array runs over the cuts.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._data.numbers import Number
from rocwise._data.rows import Rows
from rocwise._inference.design import bessel, kish, share_left
from rocwise._kernels.jit import Array
from rocwise._tables.cells import are_lone
from rocwise._tables.sample import RowSample, Sample

CLASS_OF_CELL = np.array([0, 0, 1, 1])
DIAGONAL = np.eye(4)[..., None]


def quadratic(form: Array, slopes: Array) -> Array:
    flat = slopes.reshape(4, -1)
    return np.einsum("it,ijt,jt->t", flat, form, flat)


class CutMatrices:
    """At `thresholds`, from strict to lenient, whose `counts` are (tp, fp, fn, tn).

    They are not `complete` if weights were estimated, if clusters cross, or if a thinned table
    lacks the squared weights of a cut. They know of clusters only if the table has its rows.
    """

    def __init__(self, table: Sample, thresholds: Sequence[Number | None], counts: Array) -> None:
        cuts = np.array([*map(table.counts.cut_at, thresholds)])
        self.table, self._count, self.counts = table, len(cuts), counts
        self._totals = counts[[3, 1, 2, 0]]
        self.totals, self.sizes = self._totals.reshape(2, 2, -1), table.sizes[:, None]
        self._of_table = np.array(table.counts.counts_at(cuts))[[3, 1, 2, 0]]
        self.rows = table.rows if isinstance(table, RowSample) else Rows(0)
        self.weighted, self.plain = table.weighted, self.rows.plain and not table.weighted
        lacks_squares = table.weighted and not np.allclose(self._of_table, self._totals, 1e-10, 0)
        self.complete = not (self.rows.estimated or self.rows.crossing is not None or lacks_squares)
        # For each score, the first of the cuts that flags it.
        steps = np.arange(len(cuts) + 1, dtype=np.min_scalar_type(len(cuts)))
        self._steps = steps.repeat(np.diff(cuts, prepend=0, append=len(table.counts.scores)))

    @lazy
    def _steps_of_rows(self) -> Array:
        return np.tile(self._steps, 2)[self.table.of_rows]

    def _in_cells(self, steps: Array, of_classes: Array) -> Array:
        """Each side is summed from its own end, so that a small cell keeps its digits."""
        sums = np.array([np.bincount(steps, each, self._count + 1) for each in of_classes])
        spared, flagged = sums[:, ::-1].cumsum(axis=1)[:, -2::-1], sums.cumsum(axis=1)[:, :-1]
        return np.stack((spared, flagged), axis=1).reshape(4, -1)

    @lazy
    def squares(self) -> Array:
        if not self.weighted:
            return self.totals
        squares, known = self._in_cells(self._steps, self.table.squares), self._of_table
        typical = np.divide(squares, known, out=self._totals.copy(), where=known > 0)
        return self.totals * typical.reshape(2, 2, -1)

    @lazy
    def of_single_rows(self) -> Array:
        """The form of the rows' squared weights."""
        return DIAGONAL * self.squares.reshape(4, -1)

    @lazy
    def of_clusters(self) -> Array:
        """The form of the clusters' squared sums."""
        assert self.rows.cluster is not None
        return self._products(self.rows.cluster, self.rows.weights)

    @lazy
    def clustered_covariance(self) -> Array:
        assert self.rows.cluster is not None
        if self.rows.strata is None:
            return bessel(self.rows.clusters) * self.of_clusters
        own, of_means = self._within_strata(clustered=True)
        return self._products(self.rows.cluster, self.rows.weights * own**0.5) - of_means

    @lazy
    def independent_covariance(self) -> Array:
        """As if every row had been sampled on its own."""
        rows, classes = self.rows, np.arange(2)[:, None]
        if rows.strata is None:
            return bessel(self.table.sizes.sum()) * self.of_single_rows
        own, of_means = self._within_strata(clustered=False)
        squares = own * rows.weights * (1 if rows.sample_weight is None else rows.sample_weight)
        of_classes = squares * (self.table.row_classes == classes)
        return DIAGONAL * self._in_cells(self._steps_of_rows, of_classes) - of_means

    @lazy
    def ratio_covariance(self) -> Array:
        """That of a likelihood ratio, in which each class has its own correction, if any."""
        rows, table = self.rows, self.table
        if rows.strata is not None:
            is_lone = are_lone(rows, table.row_classes, 2).any()
            return CutDesign(self).form * (np.nan if is_lone else 1)
        if rows.cluster is None:
            return self.of_single_rows * (np.nan if 1 in table.sizes else 1)
        present = [np.bincount(rows.cluster[table.row_classes == each]) for each in (0, 1)]
        own = bessel([*map(np.count_nonzero, present)])[CLASS_OF_CELL]
        factors = np.where(CLASS_OF_CELL[:, None] == CLASS_OF_CELL, own, bessel(rows.clusters))
        return factors[..., None] * self.of_clusters

    def _within_strata(self, *, clustered: bool) -> tuple[Array, Array]:
        """Each row's correction for its stratum's size, and what the strata's means take off."""
        rows = self.rows
        assert rows.strata is not None
        drawn = rows.strata_of_units(clustered=clustered)[1][rows.strata.codes]
        own = bessel(drawn)
        return own, self._products(rows.strata.codes, rows.weights * (own / drawn) ** 0.5)

    def _products(self, units: Array, weights: Array) -> Array:
        """Of each unit's own four counts, summed. A step moves only the units of its rows."""
        steps, classes = self._steps_of_rows, self.table.row_classes
        order = steps.argsort(kind="stable")
        places, size = 2 * units.astype(np.int64) + classes, 2 * (units.max(initial=0) + 1)
        held = np.zeros((size // 2, 4))
        held[:, ::2] = np.bincount(places, weights, size).reshape(-1, 2)
        changes = np.zeros((4, 4, self._count + 1))
        edges = np.bincount(steps, minlength=self._count + 1).cumsum().tolist()
        for step, (first, last) in enumerate(pairwise([0, *edges])):
            rows = order[first:last]
            touched, which = np.unique(units[rows], return_inverse=True)
            moved = np.bincount(2 * which + classes[rows], weights[rows], 2 * len(touched))
            change, before = (moved[:, None] * [-1, 1]).reshape(-1, 4), held[touched]
            held[touched] = before + change
            changes[..., step] = np.einsum("ui,uj->ij", 2 * before + change, change)
        changes = (changes + changes.transpose(1, 0, 2)) / 2
        products = changes.cumsum(axis=2)[..., :-1]
        products[::2, ::2] = -changes[::2, ::2, ::-1].cumsum(axis=2)[..., -2::-1]
        is_filled = self._totals > 0
        return products * is_filled * is_filled[:, None]


class CutDesign:
    """As much of a `Design` as the limits of a rate need."""

    def __init__(self, cells: CutMatrices, *, keep_clusters: bool = True) -> None:
        self.cells, self.clustered = cells, keep_clusters and cells.rows.cluster is not None
        self.needs_rows = self.clustered or cells.rows.strata is not None

    @property
    def independent(self) -> "CutDesign":
        return CutDesign(self.cells, keep_clusters=False)

    @property
    def form(self) -> Array:
        """The covariance of the four counts."""
        cells = self.cells
        return cells.clustered_covariance if self.clustered else cells.independent_covariance

    def size_of_cells(self, loads: Array) -> Array:
        cells, each = self.cells, np.broadcast_to(loads, self.cells.totals.shape)
        squares = quadratic(cells.of_clusters if self.clustered else cells.of_single_rows, each)
        return kish((cells.totals * each).sum(axis=(0, 1)), squares)

    def covariance(self, gradients: Array) -> Array:
        """Shaped (statistics, statistics, cuts)."""
        flat = gradients.reshape(len(gradients), 4, -1)
        return np.einsum("ait,ijt,bjt->abt", flat, self.form, flat)

    def remaining_share_of_cells(self, gradient: Array) -> Array:
        cells = self.cells
        plain = quadratic(cells.of_single_rows, gradient) * bessel(cells.sizes.sum())
        return share_left(quadratic(cells.independent_covariance, gradient), plain)
