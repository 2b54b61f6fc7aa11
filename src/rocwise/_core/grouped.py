"""The count tables of many groups at once."""

import numpy as np

from rocwise._core.lazy import lazy
from rocwise._core.numbers import rankable
from rocwise._core.sample import RowSample
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.pairs import half_wins_within
from rocwise._kernels.partition import partition_by_group
from rocwise._kernels.segments import segment_areas, segment_auc_gradients
from rocwise._kernels.tally import dense_ranks, put_in_order, tally_ordered


def varies_within(codes: Array, values: Array, count: int) -> Array:
    """For each code, whether its rows differ in their values."""
    some = np.zeros(count, values.dtype)
    some[codes] = values
    return np.bincount(codes[values != some[codes]], minlength=count) > 0


class GroupTables:
    """A sample split by `codes`, of which every one below `count` occurs."""

    def __init__(self, sample: RowSample, codes: Array, count: int) -> None:
        self.sample, self.codes, self.count = sample, codes, count

    def sum_by_class(self, values: Array | None) -> Array:
        """Sums shaped (2, groups), with the negatives first. None counts the rows."""
        return np.bincount(self.halves, values, 2 * self.count).reshape(2, -1)

    @lazy
    def halves(self) -> Array:
        """Each row's class and group as one code."""
        return self.sample.is_positive * self.count + self.codes

    @lazy
    def sizes(self) -> Array:
        """The observations of each class in each group."""
        return self.sum_by_class(self.sample.rows.frequency).astype(np.int64)

    @lazy
    def weights(self) -> Array:
        """The weight of each class in each group."""
        rows = self.sample.rows
        return self.sum_by_class(rows.weight) if self.sample.weighted else self.sizes.astype(float)

    @lazy
    def aucs(self) -> Array:
        """NaN for a group with one class."""
        sample = self.sample
        if sample.rows.weight is not None:
            return self.areas(self.tables[0][None])[0, 0]
        ranked, _ = rankable(sample.scores, descending=sample.descending)
        buckets = partition_by_group(ranked, sample.is_positive, self.codes, self.count)
        sizes = vars(self).setdefault("sizes", np.diff(buckets.bounds).reshape(-1, 2).T)
        with np.errstate(invalid="ignore"):
            return half_wins_within(buckets) / (2 * sizes[0] * sizes[1])

    @lazy
    def average_precisions(self) -> Array:
        return self.areas(self.tables[0][None])[1, 0]

    @lazy
    def tables(self) -> tuple[Array, Array, Array]:
        """The groups' totals end to end, the column where each starts, and each row's cell."""
        sample, weight = self.sample, self.sample.rows.weight
        ranked, _ = rankable(sample.scores, descending=sample.descending)
        numbers = np.arange(sample.rows.size)
        ordered = put_in_order(
            partition_by_group(ranked, sample.is_positive, self.codes, self.count, numbers)
        )
        cargo = numbers[:0] if weight is None else weight[ordered.buckets.cargo].view(np.int64)
        weighted = ordered._replace(buckets=ordered.buckets._replace(cargo=cargo))
        _, totals = tally_ordered(ranked, weighted)
        cells = dense_ranks(ordered) + sample.is_positive * totals.shape[1]
        return totals, ordered.first_ranks, cells

    def areas(self, totals: Array) -> Array:
        """AUCs and average precisions for a stack of totals laid out like `tables`."""
        return segment_areas(frozen(totals), self.tables[1])

    def auc_influences(self) -> Array:
        """Each row's influence on the AUC of its group."""
        totals, starts, cells = self.tables
        return segment_auc_gradients(totals, starts, self.aucs).ravel()[cells]
