"""The count tables of many groups, or of many scores of the same rows, all at once."""

from collections.abc import Callable

import numpy as np

from rocwise._common.lazy import is_computed, lazy
from rocwise._data.numbers import as_floats
from rocwise._data.ranks import distinct_with_ranks, rankable
from rocwise._data.rows import Rows
from rocwise._kernels.counting.pairs import half_wins_within
from rocwise._kernels.counting.tally import Ordered, dense_ranks, put_in_order, tally_into
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.keys import ranking
from rocwise._kernels.ordering.partition import (
    NO_CARGO,
    Buckets,
    partition_by_column,
    partition_by_group,
)
from rocwise._kernels.threads import gather
from rocwise._tables import areas
from rocwise._tables.sample import RowSample
from rocwise._tables.stacks import Layout


class ManyTables:
    """`count` tables, to one of which each of the `rows` belongs by its code."""

    count: int
    rows: Rows
    codes: Array
    is_positive: Array
    weighted: bool
    # If the weights were estimated, and there are no clusters: the tables of the rows as sampled.
    sampled: "ManyTables | None" = None

    def _buckets(self, cargo: Array) -> Buckets:
        """One for each table."""
        raise NotImplementedError

    def sum_by_class(self, values: Array | None) -> Array:
        """Sums shaped (2, tables), with the negatives first. None counts the rows."""
        return np.bincount(self.halves, values, 2 * self.count).reshape(2, -1)

    def extremes(self, values: Array) -> Array:
        """The least and the most of one value a row, shaped (2, tables)."""
        ends = np.full((2, self.count), np.nan)
        np.fmin.at(ends[0], self.codes, values)
        np.fmax.at(ends[1], self.codes, values)
        return ends

    @property
    def need_own_designs(self) -> bool:
        """Whether variances are beyond a `TableDesign`."""
        return bool(self.rows.strata or (self.rows.estimated and self.sampled is None))

    @lazy
    def halves(self) -> Array:
        """Each row's class and table as one code."""
        return self.is_positive * self.count + self.codes

    @lazy
    def sizes(self) -> Array:
        """The observations of each class in each table."""
        return self.sum_by_class(self.rows.frequency).astype(np.int64)

    @lazy
    def weights(self) -> Array:
        """The weight of each class in each table."""
        return self.sum_by_class(self.rows.weight) if self.weighted else self.sizes.astype(float)

    @lazy
    def aucs(self) -> Array:
        """NaN for a table with one class."""
        if self.rows.weight is not None or is_computed(self, "totals"):
            return self.each(areas.auc)
        half_wins = half_wins_within(self._counted(NO_CARGO))
        with np.errstate(invalid="ignore"):
            return half_wins / (2 * self.sizes[0] * self.sizes[1])

    @lazy
    def average_precisions(self) -> Array:
        return self.each(areas.average_precision)

    def each(self, formula: Callable[[Array], Array]) -> Array:
        """A function of stacks of totals, for every table; NaN where a class is absent."""
        values = self.layout.by_table(formula, self.totals)
        return np.where(self.sizes.all(axis=0), values, np.nan)

    def table(self, index: int) -> Array:
        """The totals of one."""
        width = self.layout.widths[index]
        return np.array([self.totals[at : at + width] for at in self.layout.starts[:, index]])

    @lazy
    def layout(self) -> Layout:
        return Layout(np.diff(self._ordered.first_ranks))

    @lazy
    def totals(self) -> Array:
        """The cells of all tables, as `layout` has them."""
        ordered, totals = self._ordered, np.zeros(self.layout.size)
        weight, cargo = self.rows.weight, ordered.buckets.cargo
        cargo = cargo[:0] if weight is None else gather(weight, cargo).view(np.int64)
        weighted = ordered._replace(buckets=ordered.buckets._replace(cargo=cargo))
        unused = np.empty(ordered.first_ranks[-1], np.int64), 0, 0
        tally_into(totals, self.layout.starts[0], self.layout.starts[1], weighted, *unused)
        return totals

    @lazy
    def squares(self) -> Array:
        """The sum of squared sampling weights in each cell."""
        if self.rows.sample_weight is None:
            return self.totals
        squared = self.rows.weight * self.rows.sample_weight
        return np.bincount(self.of_rows, squared, self.layout.size)

    @lazy
    def of_rows(self) -> Array:
        """Each row's cell."""
        ordered = self._ordered if len(self._ordered.buckets.cargo) else self._with_rows()
        return dense_ranks(ordered, self.layout.starts)

    @lazy
    def _ordered(self) -> Ordered:
        """With the rows' numbers, if anything is likely to ask for them."""
        is_plain = self.rows.weight is None and self.rows.cluster is None
        return put_in_order(self._counted(NO_CARGO)) if is_plain else self._with_rows()

    def _with_rows(self) -> Ordered:
        return put_in_order(self._counted(np.arange(self.rows.size)))

    def _counted(self, cargo: Array) -> Buckets:
        """The buckets, which spare counting the `sizes`."""
        buckets = self._buckets(cargo)
        if self.rows.frequency is None:
            self.sizes = np.diff(buckets.bounds).reshape(-1, 2).T
        return buckets

    @lazy
    def clusters(self) -> tuple[Array, Array]:
        """Each row's class and cluster as one code, and each cluster's table.

        A cluster that spans tables counts as one in each.
        """
        cluster, count = self.rows.cluster, self.rows.clusters
        assert cluster is not None
        tables = np.empty(count, np.int64)
        tables[cluster] = self.codes
        if not np.array_equal(gather(tables, cluster), self.codes):
            pairs, cluster = distinct_with_ranks(self.codes * count + cluster, descending=False)
            tables = pairs // count
        return self.is_positive * len(tables) + cluster, tables

    def auc_influences(self) -> Array:
        """Each row's influence on the AUC of its table; 0 where that is undefined."""
        slopes = self.layout.by_cell(areas.auc_gradient, self.totals, self.aucs)
        return np.nan_to_num(gather(slopes, self.of_rows), copy=False)


class GroupTables(ManyTables):
    """A sample split by `codes`, of which every one below `count` occurs."""

    def __init__(self, sample: RowSample, codes: Array, count: int) -> None:
        self.sample, self.codes, self.count = sample, codes, count
        self.rows, self.is_positive = sample.rows, sample.is_positive
        self.weighted = sample.weighted

    @property
    def score_ranges(self) -> Array:
        """Each group's lowest score and its highest, shaped (2, groups)."""
        return self.extremes(as_floats(self.sample.scores))

    def _buckets(self, cargo: Array) -> Buckets:
        ranked, _ = rankable(self.sample.scores, descending=self.sample.descending)
        return partition_by_group(ranked, self.is_positive, self.codes, self.count, cargo)


class SampledTables(ManyTables):
    """Rows without scores or classes, whose tables serve only to sum them."""

    def __init__(self, rows: Rows, codes: Array, count: int) -> None:
        self.rows, self.codes, self.count = rows, codes, count
        self.is_positive, self.weighted = np.zeros(rows.size, bool), rows.sample_weight is not None


class ColumnTables(ManyTables):
    """Floats shaped (scores, rows), of which the highest come first, and the rows' classes."""

    def __init__(self, scores: Array, is_positive: Array, rows: Rows) -> None:
        self._scores, self._truth, self.count = scores, is_positive, len(scores)
        weight, frequency, cluster = map(
            self._tiled, (rows.sample_weight, rows.frequency, rows.cluster)
        )
        self.rows = Rows(scores.size, weight, frequency, cluster)
        self.weighted = rows.sample_weight is not None

    def _tiled(self, column: Array | None) -> Array | None:
        return None if column is None else np.tile(column, self.count)

    @lazy
    def codes(self) -> Array:  # type: ignore[override]
        return np.repeat(np.arange(self.count), len(self._truth))

    @lazy
    def is_positive(self) -> Array:  # type: ignore[override]
        return np.tile(self._truth, self.count)

    def _buckets(self, cargo: Array) -> Buckets:
        return partition_by_column(ranking(self._scores, descending=True), self._truth, cargo)
