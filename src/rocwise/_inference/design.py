"""How the rows were sampled, and so how their influences add up to a variance.

A row's influence is the change in a statistic per unit of weight added to that row. Weights,
frequencies, clusters and strata differ only in how those are summed, and this is the one place that
sums them. The formulas are those of a survey (Lumley 2010, appendix A.2). Where the weights were
estimated, an influence is first carried over to all the rows that they were estimated from.
"""

import math
from typing import Any

import numpy as np

from rocwise._data.rows import Rows, SummedRows
from rocwise._inference.intervals.rules import unequal_inflation
from rocwise._kernels.jit import Array, frozen
from rocwise._tables.cells import Cells, RowCells, are_lone
from rocwise._tables.placements import ROWS_AT_ONCE, ClusterSums

# With a censored class worth fewer rows, a normal paired test rejected up to 17% of the time.
FEW_SURVIVORS = 30


def kish(total: Any, squares: Any) -> Any:
    """How many equal units these are worth, given their weights' sum and sum of squares.

    Kish (1965), section 11.7. No units are worth 0.
    """
    return total * (total / np.where(squares > 0, squares, np.inf))


def equal_rows(totals: Array, squares: Array) -> tuple[Array, Array]:
    """For cells without rows: how many rows of what one weight give each its sum of squares."""
    frequency = np.rint(kish(totals, squares)).clip(1)
    return frequency, totals / frequency


def bessel(count: Any) -> Array:
    """n / (n - 1), and NaN where a single observation shows no spread."""
    count = np.asarray(count, np.float64)
    return count / np.where(count == 1, np.nan, count - 1)


def share_left(variance: Any, plain: Any) -> Array:
    """What a design leaves of the `plain` variance of independent rows.

    The floor keeps what strata fix outright, such as a prevalence, worth finitely many rows.
    """
    return np.where(plain == 0, 1.0, np.maximum(variance / (plain + (plain == 0)), 1e-9))


class Design:
    """The design of the rows behind some cells. Its units are the clusters, or else the rows.

    `within_classes` says of a statistic that the classes' sizes do not matter to it. Each class
    then gets its own correction for small samples, which makes the AUC's variance DeLong's (1988),
    and with clusters Obuchowski's (1997).
    """

    def __init__(self, cells: Cells, *, keep_clusters: bool = True) -> None:
        self.cells, rows = cells, cells.rows
        self.cluster = rows.cluster if rows is not None and keep_clusters else None
        self.strata = None if rows is None else rows.strata
        self.estimated = None if rows is None else rows.estimated
        self.summed = None if rows is None else rows.summed

    @property
    def clustered(self) -> bool:
        return self.cluster is not None

    @property
    def _is_adjusted(self) -> bool:
        """Whether strata or estimated weights take something off the variance."""
        return self.strata is not None or self.estimated is not None

    @property
    def needs_rows(self) -> bool:
        """Whether two rows of one cell can differ in more than their weight."""
        return self.clustered or self._is_adjusted

    @property
    def independent(self) -> "Design":
        """The same, as if every row had been sampled on its own."""
        return Design(self.cells, keep_clusters=False)

    @property
    def _rows(self) -> Rows:
        return self.cells.need_rows("A paired or clustered variance")

    @property
    def _sampled(self) -> "Design":
        """The design of the rows that the weights were estimated from."""
        cells = RowCells.unclassified(self._rows.sampled)
        return Design(cells, keep_clusters=self.clustered)

    def total(self, values: Array) -> float:
        """The weighted sum of one value a row; of a mask, the weight under it."""
        weight = self._rows.weight
        if values.dtype == np.bool_:
            return float(np.count_nonzero(values) if weight is None else weight[values].sum())
        return (self._rows.weights * values).sum()

    def at_rows(self, value: Any) -> Any:
        """A value of the whole table, for each of its rows."""
        return value

    def unit_sums(self, values: Array | float) -> tuple[Array, Array | float]:
        """The weighted sum of one value a row over each unit, and how often each unit occurs."""
        rows = self._rows
        if self.cluster is not None and self.summed is not None:
            return self.summed.cluster_sums(np.broadcast_to(values, rows.size)), 1.0
        if self.cluster is not None:
            return _cluster_sums(rows, values), 1.0
        once = np.ones(rows.size) if rows.sample_weight is None else rows.sample_weight
        return once * values, 1.0 if rows.frequency is None else rows.frequency

    def power_sum(self, influence: Array, power: int) -> float:
        """Of the units' influences."""
        if self.summed is not None:
            return self.summed.power_sum(influence, power, clustered=self.clustered)
        sums, copies = self.unit_sums(influence)
        return float(np.sum(math.prod([sums] * power) * copies))

    def cumulant(self, influence: Array, order: int) -> float:
        """The second or third of a statistic, to first order."""
        if self.estimated is not None:
            return self._sampled.cumulant(self.estimated.carried(influence), order)
        if self.strata is None:
            return self.power_sum(influence, order)
        gaps, copies, _ = self._gaps_in_strata(influence[None])
        return float(np.sum(math.prod([gaps] * order) * copies))

    def covariance(self, gradients: Array, *, within_classes: bool = False) -> Array:
        """Of statistics, given their gradients shaped (statistics, classes, columns)."""
        cells, flat = self.cells, gradients.reshape(len(gradients), -1)
        if not self.needs_rows:
            spreads = np.einsum("ick,jck,ck->ijc", gradients, gradients, cells.squares)
            return self.of_spreads(spreads, within_classes=within_classes)
        if self.summed is not None:
            return self.row_covariance(flat[:, cells.of_rows], within_classes=within_classes)
        if not (self._is_adjusted or within_classes) and cells.totals.size <= 4:
            sums = np.einsum("ic,cn->in", flat, self._cluster_totals)
            return bessel(sums.shape[1]) * _products(sums, sums)
        if not (self._is_adjusted or within_classes) and self._rows.crossing is None:
            sums = self._cluster_sums(flat)
            return bessel(sums.shape[1]) * _products(sums, sums)
        return self.row_covariance(flat[:, cells.of_rows], within_classes=within_classes)

    def _cluster_sums(self, gradients: Array) -> Array:
        """Of flat gradients. Many take one pass over the rows, and no memory for each row."""
        of_rows, rows = self.cells.of_rows, self._rows
        if len(gradients) <= 4:
            return np.array([self.unit_sums(each[of_rows])[0] for each in gradients])
        from scipy.sparse import coo_array

        shape = rows.clusters, gradients.shape[1]
        return (coo_array((rows.weights, (self.cluster, of_rows)), shape).tocsr() @ gradients.T).T

    def of_spreads(self, spreads: Array, *, within_classes: bool) -> Array:
        """The covariance of independent rows, from each class's sum of products (the last axis)."""
        sizes = self.cells.sizes
        return (spreads * bessel(sizes if within_classes else sizes.sum())).sum(axis=-1)

    def of_cluster_sums(self, sums: ClusterSums) -> float:
        """The variance, within classes, of a statistic of rows that have only clusters."""
        if self.cluster is None:
            return float(self.of_spreads(sums.squares, within_classes=True))
        present = np.flatnonzero(sums.rows)
        classes, cluster = np.divmod(present, sums.rows.shape[1])
        return _cluster_covariance(sums.influences.ravel()[None, present], cluster, classes).item()

    def row_covariance(self, influences: Array, *, within_classes: bool = False) -> Array:
        """Of statistics, given their influences shaped (statistics, rows)."""
        cells, rows = self.cells, self._rows
        if self.summed is not None:
            return self._of_products(self.summed, influences, within_classes=within_classes)
        if self._is_adjusted:
            if within_classes and are_lone(rows, cells.row_classes, len(cells.sizes)).any():
                return np.full((len(influences),) * 2, np.nan)
            if self.estimated is not None:
                carried = np.array([self.estimated.carried(each) for each in influences])
                return self._sampled.row_covariance(carried)
            gaps, copies, drawn = self._gaps_in_strata(influences)
            return _products(gaps * (copies * bessel(drawn)), gaps)
        if self.cluster is not None:
            terms = influences if rows.weight is None else influences * rows.weight
            classes = cells.row_classes if within_classes else None
            covariance = _cluster_covariance(terms, self.cluster, classes)
            if rows.crossing is not None:
                covariance += _crossing_covariance(terms, self.cluster, rows.crossing)
            return covariance
        sizes = cells.sizes
        factors = bessel(sizes)[cells.row_classes] if within_classes else bessel(sizes.sum())
        for weight in (rows.weight, rows.sample_weight):
            if weight is not None:
                factors = factors * weight
        return _products(influences * factors, influences)

    def _of_products(self, summed: SummedRows, influences: Array, *, within_classes: bool) -> Array:
        products = summed.products(influences, clustered=self.clustered)
        own = np.einsum("ccij->ijc", products)
        if not self.clustered:
            return self.of_spreads(own, within_classes=within_classes)
        overall = bessel(self._rows.clusters)
        extra = bessel(summed.clusters_of_class) - overall if within_classes else 0
        return overall * products.sum(axis=(0, 1)) + (extra * own).sum(axis=-1)

    def squares_by_class(self, influences: Array) -> Array:
        """What each class adds to the variances of several statistics, if rows are independent."""
        if self.summed is not None:
            return np.einsum("ccii->c", self.summed.products(influences, clustered=False))
        squares = np.einsum("in,in->n", influences, influences)
        for weight in (self._rows.weight, self._rows.sample_weight):
            squares = squares if weight is None else squares * weight
        return np.bincount(self.cells.row_classes, squares)

    def _gaps_in_strata(self, influences: Array) -> tuple[Array, Array, Array]:
        """Each unit's gap to its stratum's mean (Cochran 1977, section 5.4), how often it occurs,
        and its stratum's size.

        Units that were drawn but have no row here, as in one group of the sample, follow as zeros.
        """
        units = [self.unit_sums(influence) for influence in influences]
        sums, copies = np.array([sums for sums, _ in units]), units[0][1]
        stratum, drawn, present = self._rows.strata_of_units(clustered=self.clustered)
        if len(drawn) > len(stratum):  # Else each of many groups would pay for all of many strata.
            held, stratum = np.unique(stratum, return_inverse=True)
            drawn, present = drawn[held], present[held]
        means = _sums(stratum, sums * copies, len(drawn)) / drawn
        copies = np.append(np.broadcast_to(copies, len(stratum)), drawn - present)
        return (
            np.hstack((sums - means[:, stratum], -means)),
            copies,
            np.append(drawn[stratum], drawn),
        )

    def remaining_share(self, influence: Array) -> float:
        """What strata and estimated weights leave of the variance of independent rows."""
        if not self._is_adjusted:
            return 1.0
        alone = self.independent
        plain = alone.power_sum(influence, 2) * bessel(self._rows.observations)
        return float(share_left(alone.row_covariance(influence[None]).item(), plain))

    def remaining_share_of_cells(self, gradient: Array) -> float:
        return self.remaining_share(gradient.ravel()[self.cells.of_rows])

    @property
    def _cluster_totals(self) -> Array:
        """Each cluster's own copy of a small matrix, shaped (cells, clusters)."""

        def tabulate() -> Array:
            rows, size = self._rows, self.cells.totals.size
            assert self.cluster is not None
            places = self.cells.of_rows * np.int64(rows.clusters) + self.cluster
            totals = np.bincount(places, rows.weight, size * rows.clusters)
            return totals.reshape(size, -1).astype(np.float64, copy=False)

        return self.cells.remember("cluster totals", tabulate)

    def size_of_rows(self, loads: Array | float = 1.0) -> float:
        """Kish's size of the units, if each row's weight counts `loads` times."""
        if self.summed is not None:
            each = np.broadcast_to(loads, self._rows.size)
            return float(kish(self.summed.total(each), self.power_sum(each, 2)))
        sums, copies = self.unit_sums(loads)
        return float(kish((copies * sums).sum(), (copies * sums**2).sum()))

    def size_of_cells(self, loads: Array) -> float:
        """`size_of_rows` with a load for each cell. A mask picks some cells."""
        cells = self.cells
        if self.cluster is None:
            return float(kish((cells.totals * loads).sum(), (cells.squares * loads**2).sum()))
        if cells.totals.size > 4 or self.summed is not None:
            return self.size_of_rows(loads.ravel()[cells.of_rows])
        sums = np.einsum("c,cn->n", loads.ravel(), self._cluster_totals)
        return float(kish(sums.sum(), (sums**2).sum()))

    @property
    def class_sizes(self) -> Array:
        """Kish's size of each class."""
        cells = self.cells

        def compute() -> Array:
            if self.cluster is None:
                return kish(cells.totals.sum(axis=1), cells.squares.sum(axis=1))
            classes = range(cells.n_classes)
            return np.array([self.size_of_rows(cells.row_classes == each) for each in classes])

        if self.cluster is None and not cells.weighted:
            return cells.sizes
        return cells.remember(("class sizes", self.clustered), compute)

    @property
    def row_weights(self) -> Array:
        """The typical sampling weight of a row of each class, and 0 for a class that is absent."""

        def compute() -> Array:
            totals, squares = self.cells.totals.sum(axis=1), self.cells.squares.sum(axis=1)
            return frozen(np.divide(squares, totals, out=np.zeros(len(totals)), where=totals > 0))

        return self.cells.remember("row weights", compute)

    @property
    def _worth_of_clusters(self) -> float:
        return self._rows.remember("worth of clusters", self.size_of_rows)

    @property
    def degrees_of_freedom(self) -> float:
        """A variance from few clusters is itself uncertain, which a t quantile allows for.

        Clusters of unequal weight count as fewer.
        """
        return math.inf if self.cluster is None else self.less_strata(self._worth_of_clusters - 1)

    @property
    def has_few_survivors(self) -> bool:
        """Late in follow-up a few rows stand for a whole class, and a variance rests on them."""
        return self.estimated is not None and bool(self.class_sizes.min() < FEW_SURVIVORS)

    def less_strata(self, freedom: float) -> float:
        """Degrees of freedom, of which a stratum uses up one if all of its clusters are here."""
        if self.strata is None or not self.clustered:
            return max(float(freedom), 1)
        if (clusters := (rows := self._rows.sampled).clusters) > 1:
            _, drawn, present = rows.strata_of_units(clustered=True)
            freedom *= (clusters - max(int(np.sum(present == drawn)), 1)) / (clusters - 1)
        return max(float(freedom), 1)

    def inflation(self, *, by_class: bool) -> float:
        """`unequal_inflation` of the units; `by_class`, of the class that calls for most."""
        cells = self.cells
        if self.cluster is not None:
            count = self._rows.clusters
            return unequal_inflation(min(max(self._worth_of_clusters, 2), count), count)
        if not cells.weighted:
            return 1.0
        if not by_class:
            return unequal_inflation(self.size_of_rows(), self._rows.observations)
        sizes = zip(self.class_sizes.tolist(), cells.sizes.tolist(), strict=True)
        return max(unequal_inflation(worth, count) for worth, count in sizes if worth)


def _products(left: Array, right: Array) -> Array:
    # Not a matrix product: BLAS would start threads of its own, and sum in an order of theirs.
    return np.einsum("in,jn->ij", left, right)


def _cluster_sums(rows: Rows, values: Array | float) -> Array:
    """In blocks, since `bincount` copies its codes and its weights at eight bytes each."""
    assert rows.cluster is not None
    values, sums = np.broadcast_to(values, rows.size), np.zeros(rows.clusters)
    step = max(ROWS_AT_ONCE, 8 * rows.clusters)
    for first in range(0, rows.size, step):
        block = slice(first, first + step)
        terms = values[block] if rows.weight is None else values[block] * rows.weight[block]
        sums += np.bincount(rows.cluster[block], terms, rows.clusters)
    return sums


def _sums(codes: Array, terms: Array, count: int = 0) -> Array:
    return np.array([np.bincount(codes, row, count) for row in terms])


def _cluster_covariance(terms: Array, cluster: Array, row_classes: Array | None) -> Array:
    sums = _sums(cluster, terms)
    overall = bessel(sums.shape[1])
    covariance = overall * _products(sums, sums)
    if row_classes is None:
        return covariance
    # Each class has its own correction, by the number of clusters in which it occurs.
    classes = int(row_classes.max()) + 1
    parts = cluster.astype(np.int64) * classes + row_classes
    if sums.shape[1] * classes <= 4 * len(parts):
        present = np.flatnonzero(np.bincount(parts))
        part_sums = _sums(parts, terms)[:, present]
    else:
        present, parts = np.unique(parts, return_inverse=True)
        part_sums = _sums(parts, terms)
    class_of_part = present % classes
    extra = bessel(np.bincount(class_of_part))[class_of_part] - overall
    return covariance + _products(part_sums * extra, part_sums)


def _crossing_covariance(terms: Array, cluster: Array, crossing: Array) -> Array:
    """What a second clustering adds (Cameron, Gelbach and Miller 2011), if that is positive."""
    both = np.unique(crossing * np.int64(cluster.max() + 1) + cluster, return_inverse=True)[1]
    whole, apart = _sums(crossing, terms), _sums(both, terms)
    values, vectors = np.linalg.eigh(
        np.nan_to_num(_products(whole, whole) - _products(apart, apart))
    )
    return vectors * values.clip(0) @ vectors.T
