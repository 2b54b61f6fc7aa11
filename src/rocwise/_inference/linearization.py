"""A value, and how it would change if its rows weighed otherwise: all that the two engines need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.bootstrap import sum_into
from rocwise._inference.design import Design
from rocwise._kernels.jit import Array, frozen
from rocwise._tables.cells import Cells, RowCells
from rocwise._tables.placements import ClusterSums

Kept = TypeVar("Kept")


@dataclass(eq=False, repr=False)
class Linearization:
    """A function of the totals of `cells`.

    `reweighted` gives its values for a stack of other totals, and so serves the bootstrap. If it is
    smooth, it has a `gradient` (the change per unit of weight in each cell) or else `by_row` (the
    same for each row). Nothing is computed until an interval or a test asks for it.
    """

    cells: Cells
    value: float
    reweighted: Callable[[Array], Array]
    gradient: Callable[[], Array] | None = None
    by_row: Callable[[], Array] | None = None
    # Whether the classes' sizes do not matter to it.
    within_classes: bool = False
    # The fewest cells that still give every resample its value, if `cells` has more.
    coarsest: Callable[[], Cells] | None = None
    # What the rows are worth to it in plain rows, if not each class's Kish size.
    worth: Callable[[Design], float] | None = None
    # Its variance's degrees of freedom before any strata, if not the design's.
    freedom: float | None = None
    # A name under which its variance stays with the cells, if nothing else decides it.
    key: str | None = None
    # `spreads`, from a source that sums them itself.
    summed: Callable[[], Array] | None = None
    # All that its variance needs, where an influence for each row would take too much memory.
    by_cluster: Callable[[], ClusterSums] | None = None

    @classmethod
    def of_rows(
        cls,
        cells: Cells,
        value: float | Array,
        influence: Callable[[], Array],
        reweighted: Callable[[Array], Array],
        worth: Callable[[Design], float] = Design.size_of_rows,
        *,
        within_classes: bool = False,
    ) -> "Linearization":
        """For cells of one row each. `reweighted` takes weights shaped (resamples, rows)."""

        def of_totals(totals: Array) -> Array:
            return reweighted(totals.reshape(-1, totals.shape[-2])).reshape(totals.shape[:-2])

        line = cls(cells, float(value), of_totals, by_row=influence, worth=worth)
        line.within_classes = within_classes
        return line

    @classmethod
    def undefined(cls, cells: Cells) -> "Linearization":
        """What these rows cannot give."""
        return cls(cells, math.nan, lambda totals: np.full(totals.shape[:-2], np.nan))

    @classmethod
    def sum_of(cls, terms: Sequence[tuple[float, "Linearization"]]) -> "Linearization":
        """A weighted sum of functions of the same rows, or of the same cells, to first order."""
        lead = terms[0][1]
        value = sum(factor * line.value for factor, line in terms)

        def added(part: Callable[[Linearization], Array]) -> Array:
            parts = (part(line) if f == 1 else f * part(line) for f, line in terms)
            return sum(parts, next(parts))

        total = replace(cls.undefined(lead.cells), value=value)
        total.within_classes = all(
            line.within_classes and lead.cells.has_classes_of(line.cells) for _, line in terms
        )
        if lead.cells.rows is None:
            return replace(total, gradient=partial(added, cls.slopes))
        return replace(total, by_row=partial(added, lambda line: line.influence))

    def mapped(self, function: Callable[[Array], Array], slope: float) -> "Linearization":
        """The chain rule: a function of this, which has `slope` at the value."""
        return replace(
            self,
            value=float(function(np.float64(self.value))),  # type: ignore[arg-type]
            reweighted=lambda totals: function(self.reweighted(totals)),
            gradient=self.gradient and (lambda: slope * self.slopes()),
            by_row=self.by_row and (lambda: slope * self.influence),
            key=self.key and f"{slope} {self.key}",
            summed=self.summed and (lambda: slope**2 * self.spreads),
            by_cluster=self.by_cluster and (lambda: self._cluster_sums.scaled(slope)),
        )

    @property
    def smooth(self) -> bool:
        return self.gradient is not None or self.by_row is not None

    def slopes(self) -> Array:
        assert self.gradient is not None
        return self.gradient()

    @lazy
    def influence(self) -> Array:
        """Each row's influence on the value."""
        if self.by_row is not None:
            return self.by_row()
        of_rows = self.cells.of_rows  # First, since ranking the rows yields the totals for free.
        return frozen(self.slopes().ravel()[of_rows])

    @lazy
    def spreads(self) -> Array:
        """Each class's sum of squared slopes: a row by squared weights, and one by weights."""

        def compute() -> Array:
            cells, slopes = self.cells, self.slopes()
            weights = (cells.squares, cells.totals)[: 1 + cells.weighted]
            sums = [np.einsum("ck,ck,ck->c", slopes, slopes, each) for each in weights]
            return np.array([sums[0], sums[-1]])

        return self._kept("spreads", compute) if self.summed is None else self.summed()

    def variance(self, design: Design) -> float:
        """NaN if a class has a single observation."""
        within = self.within_classes
        if self.by_row is not None and (self.summed is None or design.needs_rows):
            return design.row_covariance(self.influence[None], within_classes=within).item()
        if self.by_cluster is not None:
            return design.of_cluster_sums(self._cluster_sums)
        if not design.needs_rows:
            return float(design.of_spreads(self.spreads[0], within_classes=within))
        return self._kept(
            f"variance {design.clustered}",
            lambda: design.covariance(self.slopes()[None], within_classes=within),
        ).item()

    @property
    def _cluster_sums(self) -> ClusterSums:
        assert self.by_cluster is not None
        return self._kept("cluster sums", self.by_cluster)

    def _kept(self, what: str, compute: Callable[[], Kept]) -> Kept:
        return self.cells.remember((self.key, what), compute) if self.key else compute()

    def cumulant(self, order: int) -> float:
        """The second or third of the value's sampling distribution, to first order."""
        cells = self.cells
        if self.by_row is not None or (cells.rows is not None and not cells.plain):
            return Design(cells).cumulant(self.influence, order)
        weights = cells.squares / np.where(cells.totals > 0, cells.totals, 1)
        return float((self.slopes() ** order * cells.totals * weights ** (order - 1)).sum())

    def as_sampled(self) -> "Linearization":
        """The same as a function of all the rows that its own stand for, or lie among."""
        rows = self.cells.rows
        if rows is None or (estimated := rows.estimated or rows.subset) is None:
            return self
        line = Linearization.of_rows(
            RowCells.unclassified(estimated.sampled),
            self.value,
            lambda: estimated.carried(self.influence),
            lambda weights: self.under(estimated.again(weights)),
        )
        return line if self.smooth else replace(line, by_row=None)

    def resampled_cells(self) -> Cells:
        return self.coarsest() if self.coarsest else self.cells

    def under(self, weights: Array) -> Array:
        """The values for a stack of row weights, shaped (resamples, rows)."""
        cells = self.resampled_cells()
        totals = sum_into(weights, cells.of_rows, cells.totals.size)
        return self.reweighted(totals.reshape(-1, *cells.totals.shape))


def on_each(of_one: Callable[[Array], float]) -> Callable[[Array], Array]:
    """Make a function of a stack of tables from one that takes a single table."""

    def of_stack(totals: Array) -> Array:
        tables = totals.reshape(-1, *totals.shape[-2:])
        return np.reshape([of_one(table) for table in tables], totals.shape[:-2])

    return of_stack
