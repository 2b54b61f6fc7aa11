"""Scores of rows that Dask keeps, so that they can be paired and clustered."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy, once
from rocwise._data.numbers import Number, flags
from rocwise._data.rows import ClusterOrigin, Rows
from rocwise._inference.design import Design
from rocwise._inference.linearization import Linearization
from rocwise._kernels.jit import Array
from rocwise._measures.ranking import cluster_design_effect
from rocwise._tables.cells import Cells
from rocwise.dask._counting import counted
from rocwise.dask._influences import with_influences
from rocwise.dask._loading import LoadedRows, RowStore, Sources
from rocwise.dask._moments import Moments, StandInRows, StandIns
from rocwise.dask._sample import OwnSlopes, View
from rocwise.dask._source import PRECISION, Partitioned
from rocwise.dask._sums import SumOf

# The place of a score in the records, and a threshold of it.
Cut = tuple[int, Number | None]
# Each range's slopes, of a score's table and its place.
Slopes = Callable[[Partitioned, int], list[OwnSlopes]]


def sources_of(loaded: LoadedRows) -> Sources:
    """Ordinary ones if the rows fit in memory, and else the members of a cohort."""
    if loaded.fits_in_memory:
        return loaded.in_memory(loaded.store.gathered())
    cohort = Cohort(loaded)
    members = (each.as_member(CohortMember(cohort, at)) for at, each in enumerate(cohort.tables))
    return dict(zip(loaded.schema.names, members, strict=True))


class Cohort:
    """Each score has its count table in ranges. The rows give what those tables cannot.

    Nothing that it holds refers back to it, so its files go as soon as its results do.
    """

    def __init__(self, loaded: LoadedRows) -> None:
        self.loaded, self.store = loaded, loaded.store
        self.tables, self._placed = counted(loaded)
        self.totals = self.tables[0].trace.totals.sum(axis=1)
        self._sums: dict[SumOf, Rows] = {}
        self._cuts: dict[tuple[Cut, ...], StandIns] = {}

    def stand_ins(self, weights: Array, summed: StandIns) -> Rows:
        """Rows that weigh so much. Only `summed` knows how those weights are made up."""
        is_weighted = "sample_weight" in (self.store.kind.names or ())
        sample_weight, frequency = (weights, None) if is_weighted else (None, weights)
        rows = StandInRows(len(weights), sample_weight, frequency, summed=summed)
        if self.store.clustered:
            rows.cluster = np.zeros(rows.size, np.int64)
            if (clustering := self.loaded.schema.clustering) is not None:
                rows.origin = ClusterOrigin(clustering, rows.cluster[:0])
        return rows

    @lazy
    def rows(self) -> Rows:
        return self.stand_ins(self.totals, self.of_cuts())

    def of_cuts(self, *cuts: Cut) -> StandIns:
        """Sums by which of these cuts flag a row. Its stand-ins run by class, and then by that."""
        if cuts not in self._cuts:
            store, ways = self.store, self.loaded.schema.descending
            patterns = partial(_patterns, [(place, cut, ways[place]) for place, cut in cuts])
            self._cuts[cuts] = StandIns(lambda: store, patterns, _as_given)
        return self._cuts[cuts]

    def of_sum(self, sum_of: SumOf) -> Rows:
        """The stand-ins on which each score has its influences on this measure."""
        if sum_of not in self._sums:
            slopes = partial(_slopes_of, sum_of)
            if self.store.clustered and sum_of == PRECISION:
                gradients = self._with_slopes(partial(_precision_slopes, 0))
                slopes = partial(_clustered_precision_slopes, gradients)
            self._sums[sum_of] = self._with_slopes(slopes)
        return self._sums[sum_of]

    def _with_slopes(self, slopes: Slopes) -> Rows:
        """In each class: a stand-in without influence, and two with each score's extreme ones."""
        weights = np.zeros((2, 1 + 2 * len(self.tables)))
        weights[:, 0] = self.totals
        store = once(partial(_with_influences, self._placed, self.tables, slopes))
        return self.stand_ins(weights.ravel(), StandIns(store, _one_and_influences, _from_extremes))


def _with_influences(placed: RowStore, tables: Sequence[Partitioned], slopes: Slopes) -> RowStore:
    found = [slopes(table, place) for place, table in enumerate(tables)]
    return with_influences(placed, [table.trace for table in tables], found)


def _slopes_of(sum_of: SumOf, table: Partitioned, place: int) -> list[OwnSlopes]:
    """A score without a finite value has none, and must not spoil the sums of the others."""
    with suppress(InputError):  # Its own statistic refuses it, if that is asked for.
        if (own := table.sums[sum_of]).value < math.inf:
            return own.slopes
    return [_no_slopes] * len(table.trace.need_ranges().ways_back)


def _no_slopes(view: View) -> Array:
    return np.zeros((2, len(view.tally.scores)))


def _precision_slopes(effect: float, table: Partitioned, place: int) -> list[OwnSlopes]:
    return table.sums.precision.summed(table.trace, effect).slopes


def _clustered_precision_slopes(gradients: Rows, table: Partitioned, place: int) -> list[OwnSlopes]:
    """As in memory, a row leaves with as much of its cluster as the gradient's variances show."""
    design, gradient = Design(_cells_on(gradients, table.trace)), _influence_on(gradients, place)
    variances = (
        each.row_covariance(gradient[None]).item() for each in (design, design.independent)
    )
    return _precision_slopes(float(cluster_design_effect(*variances)), table, place)


def _cells_on(rows: Rows, trace: Cells) -> Cells:
    """A cell for each class, on the stand-ins of some influences."""
    totals, classes = trace.totals.sum(axis=1, keepdims=True), np.arange(2).repeat(rows.size // 2)
    squares = trace.squares.sum(axis=1, keepdims=True) if trace.weighted else None
    return Cells(totals, rows, lambda: classes, squares, trace.sizes)


def _influence_on(rows: Rows, place: int) -> Array:
    """That of one score on those stand-ins."""
    assert isinstance(rows.summed, StandIns)
    values, first = np.zeros((2, rows.size // 2)), 1 + 2 * place
    values[:, first : first + 2] = _extremes(rows.summed.moments)[:, place]
    return values.ravel()


def _patterns(cuts: Sequence[tuple[int, Number | None, bool]], records: Array) -> Array:
    """Whether each row is flagged by each combination of the cuts; the first is the lowest bit."""
    pattern = np.zeros(len(records), np.uint8)
    for bit, (place, threshold, descending) in enumerate(cuts):
        flagged = flags(records["scores"][:, place], threshold, descending=descending)
        pattern |= flagged.view(np.uint8) << bit
    return (pattern == np.arange(2 ** len(cuts))[:, None]).astype(np.float64)


def _as_given(values: Array, moments: Moments) -> Array:
    return values.reshape(-1, *moments.totals.shape)


def _one_and_influences(records: Array) -> Array:
    return np.stack((np.ones(len(records)), *records["scores"].T))


def _extremes(moments: Moments) -> Array:
    """Of the influences, shaped (classes, scores, 2), with the larger in size first."""
    ends = np.stack((moments.lowest, moments.highest), axis=-1)[:, 1:]
    ends[np.isinf(ends)] = 0  # A group may lack a class.
    return np.where(abs(ends[..., :1]) >= abs(ends[..., 1:]), ends, ends[..., ::-1])


def _from_extremes(values: Array, moments: Moments) -> Array:
    values, largest = values.reshape(len(values), 2, -1), _extremes(moments)[..., 0]
    rises = values[..., 1::2] - values[..., :1]
    return np.concatenate((values[..., :1], rises / np.where(largest, largest, 1)), axis=-1)


class CohortMember(NamedTuple):
    """The `Member` whose score has this place in the records."""

    cohort: Cohort
    place: int

    @property
    def rows(self) -> Rows:
        return self.cohort.rows

    def on_rows(self, line: Linearization, sum_of: SumOf) -> Linearization:
        rows = self.cohort.of_sum(sum_of)
        influence = partial(_influence_on, rows, self.place)
        if line.value == math.inf:
            influence = partial(np.full, rows.size, np.nan)
        # The table's own spreads lack what clusters add to the jackknife.
        summed = None if rows.cluster is not None and sum_of == PRECISION else line.summed
        return replace(line, cells=_cells_on(rows, line.cells), by_row=influence, summed=summed)

    def of_cut(self, cells: Cells, threshold: Number | None) -> Cells:
        return CutCells(cells, self.cohort, (self.place, threshold))


class CutCells(Cells):
    """A confusion matrix of a cohort. Its counts say all, unless it is clustered or paired."""

    def __init__(self, counts: Cells, cohort: Cohort, cut: Cut) -> None:
        rows, totals = None, counts.totals
        if cohort.store.clustered:
            rows = cohort.stand_ins(totals.ravel(), cohort.of_cuts(cut))
        squares = counts.squares if counts.weighted else None
        super().__init__(totals, rows, partial(np.arange, 4), squares, counts.sizes)
        self.cohort, self.cut, self.cut_from = cohort, cut, counts.cut_from

    def beside(self, other: Cells) -> tuple[Cells, Cells] | None:
        if not (isinstance(other, CutCells) and other.cohort is self.cohort):
            return None
        summed = self.cohort.of_cuts(self.cut, other.cut)
        rows = self.cohort.stand_ins(summed.moments.totals.ravel(), summed)
        classes, patterns = np.divmod(np.arange(8), 4)

        def on_rows(cells: Cells, bit: int) -> Cells:
            places = 2 * classes + (patterns >> bit & 1)
            squares = cells.squares if cells.weighted else None
            return Cells(cells.totals, rows, lambda: places, squares, cells.sizes)

        return on_rows(self, 0), on_rows(other, 1)
