"""The source of a count table that lies in ranges, on a cluster's workers or on disk."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import numpy as np

from rocwise._common.errors import ByInterface
from rocwise._data.numbers import Number, as_floats
from rocwise._inference.needs import Window, flagged_axis
from rocwise._inference.statistic import Measure, Statistic, undefined
from rocwise._kernels.jit import Array
from rocwise._measures.ranking import AUC, AVERAGE_PRECISION, sober_precision
from rocwise._sources.memory import lacking
from rocwise._sources.source import refuse_in_pieces
from rocwise._tables.cells import Cells
from rocwise._tables.objective import Objective
from rocwise._tables.sample import Sample, Trace
from rocwise.dask._precision import Precision, own_precision
from rocwise.dask._sample import Member, ThinTrace, View
from rocwise.dask._search import with_best_cuts
from rocwise.dask._sums import AreaPart, Summed, SumOf, exact_area, exact_mean, own_area
from rocwise.dask._windows import near

ROC_AREA, PRECISION = SumOf(AUC.linearize), SumOf(AVERAGE_PRECISION.linearize)
NO_BOOTSTRAP = (
    "The bootstrap",
    "Leave out `method`: the default interval needs no resamples. For a test that has no other "
    "way, evaluate a random sample of the rows in memory.",
)


class TableSums:
    """The areas and means of a table in ranges, each summed once."""

    def __init__(self, trace: ThinTrace) -> None:
        self._trace, self._summed = trace, dict[SumOf, Summed]()
        if not lacking(*trace.sizes):  # These are summed at once, so that they outlive the cluster.
            areas, precisions = zip(*trace.ask(_usual_parts, None, "Summing areas"), strict=True)
            self._summed[ROC_AREA] = exact_area(trace, AUC.linearize, areas)
            self.precision = Precision.of(trace, precisions)

    def __getitem__(self, sum_of: SumOf) -> Summed:
        if sum_of not in self._summed:
            self._summed[sum_of] = self._sum(sum_of)
        return self._summed[sum_of]

    def _sum(self, sum_of: SumOf) -> Summed:
        if sum_of == PRECISION:
            return self.precision.summed(self._trace)
        return (exact_area if sum_of.kind == "area" else exact_mean)(self._trace, sum_of.linearize)

    def settle(self) -> None:
        """Find the variance of average precision, which takes a pass, while the ranges last."""
        if self._summed and (ranges := self._trace.ranges) and not ranges.runner.closed:
            self[PRECISION]

    def __getstate__(self) -> dict[str, Any]:
        """With the usual areas alone: the formulas of the others may be closures."""
        self.settle()
        usual = {key: each for key, each in self._summed.items() if key in (ROC_AREA, PRECISION)}
        return vars(self) | {"_summed": usual}


class Partitioned:
    """A `Source` that restores to its outline what a measure `needs`, and sums the rest."""

    thinned = True

    def __init__(self, trace: ThinTrace, *, has_hull: bool) -> None:
        self.trace, self.has_hull, self.lack = trace, has_hull, lacking(*trace.sizes)
        self.sums = TableSums(trace)

    def as_member(self, member: Member) -> "Partitioned":
        """The same, with a way to its rows."""
        joined = copy(self)
        joined.trace = ThinTrace(self.trace.context, self.trace.ranges, member)
        return joined

    def statistic(self, measure: Measure) -> Statistic:
        (kind, window, best), trace = measure.needs, self.trace
        if self.lack and measure.ranks:
            assert trace.member is not None  # Only a group can lack a class.
            cells = Cells(trace.totals, trace.member.rows, sizes=trace.sizes)
            return undefined(measure.label, cells)
        if kind == "table":
            refuse_in_pieces(f"The {measure.label}")
        if window is not None:
            trace = near(trace, window(trace.totals.sum(axis=1)))
        if best is not None:
            trace = trace.refined(
                partial(_best_in, best), trace.ranges_of(range(len(trace.counts.scores)))
            )
        sample = trace.as_sample
        line = measure.linearize(sample)  # The outline has both ends, so this checks all scores.
        line = replace(line, coarsest=partial(refuse_in_pieces, *NO_BOOTSTRAP), key=None)
        sum_of = SumOf(measure.linearize, kind)
        if sum_of == PRECISION:
            line.value = self.sums.precision.value
            sample.remember(sober_precision, lambda: self.sums.precision.sober)
        elif kind != "cuts":
            line.value = self.sums[sum_of].value
        if line.smooth:  # Its slopes are by the columns of this sample, which no other shares.
            own = line.spreads if kind == "cuts" else None
            line.summed = lambda: self.sums[sum_of].spreads if own is None else own
            line.gradient = partial(refuse_in_pieces, "A paired or clustered variance")
        line.cells = self.trace  # So that two estimates are known to be of the same rows.
        if kind != "cuts" and (member := self.trace.member):
            line = member.on_rows(line, sum_of)
        return Statistic(measure, sample, line)

    def whole(self, purpose: str, remedy: str | ByInterface = "") -> NoReturn:
        refuse_in_pieces(purpose, remedy)

    def with_cuts(self, thresholds: Sequence[Number | None]) -> Trace:
        return self.trace.with_thresholds(thresholds)

    def with_hull(self, purpose: str) -> Trace:
        return self.trace if self.has_hull else refuse_in_pieces(purpose)

    def with_best(self, objective: Objective) -> Trace:
        return self.trace.keep(with_best_cuts(self.trace, objective))

    def with_bins(self, bins: int, strategy: str) -> Trace:
        edges, trace = np.arange(1, bins) / bins, self.trace
        if trace.context.clustered:
            refuse_in_pieces("With clusters, calibration")
        if strategy == "uniform":
            trace = trace.with_thresholds(np.nextafter(edges, 1).tolist())
        else:
            axis = flagged_axis(trace.totals.sum(axis=1))
            trace = near(trace, Window(axis, tuple(edges.tolist()), wide=False))
        means = trace.context.outline.tally._replace(scores=np.concatenate(trace.ask(_mean_scores)))
        return Trace(*trace.context.parts(means))


def _usual_parts(view: View) -> tuple[AreaPart, Array]:
    return own_area(AUC.linearize, view), own_precision(view)


def _best_in(best: Callable[[Sample], int], view: View) -> list[int]:
    return [best(view.sample)]


def _mean_scores(view: View) -> Array:
    """Of each column that the outline has for this range."""
    cuts, first = view.context.outline.cuts, view.cuts[view.own.start]
    scores = as_floats(view.sample.counts.scores[view.own])
    weights = view.sample.totals[:, view.own].sum(axis=0)
    edges = cuts[(first <= cuts) & (cuts <= first + len(scores))] - first
    means = np.add.reduceat(scores * weights, edges[:-1]) / np.add.reduceat(weights, edges[:-1])
    return means.clip(scores[edges[1:] - 1], scores[edges[:-1]])  # Rounding must cross no edge.
