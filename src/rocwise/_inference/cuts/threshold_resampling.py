"""Choosing a cut again in every resample, to see how much it varies and how it flatters itself."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._inference.bootstrap import Resampler, Resampling, quantiles
from rocwise._inference.cuts.cut_grid import MOST_SCORES, cut_grid
from rocwise._inference.cuts.optimism import by_class, corrected, optimism_scale
from rocwise._inference.cuts.plausible_cuts import plausible_cuts
from rocwise._inference.design import Design
from rocwise._inference.distributions import critical_value
from rocwise._kernels.jit import Array
from rocwise._tables.cells import Cells
from rocwise._tables.counts import four_counts, running_totals
from rocwise._tables.objective import ROUNDING, Objective
from rocwise._tables.rates import youden
from rocwise._tables.sample import Sample
from rocwise._tables.search import best_of_each, cells_at_cuts

# Above this many rows, sampling weights are resampled by the moments of their cells.
MOST_WEIGHTED_ROWS = 1 << 18
# The default number of resamples falls so as to visit about this many rows in all.
ROW_BUDGET = 5 * 10**7
# A resample that is drawn cell by cell costs no more than so many rows.
MOST_VISITS = 10**6


class CorrectedSums(NamedTuple):
    """The chosen cut's (tp, fp, fn, tn) without their optimism; then their costs, if by row."""

    sums: Array
    n_resamples: int
    n_skipped: int
    n_moved: int  # The resamples that did not choose this cut, the skipped among them.


class CutRange(NamedTuple):
    """The strictest and the most lenient cut of an interval."""

    strict: int
    lenient: int
    method: str


class Search(NamedTuple):
    """The search that gave `cut`, ready to be repeated on resamples."""

    sample: Sample
    objective: Objective
    cut: int

    @property
    def needs_rows(self) -> bool:
        return Design(self.sample).needs_rows or self.objective.goal.row_costs is not None

    def affordable(self, fewest: int, most: int) -> int:
        """As many resamples within these limits as are quick."""
        rows = self.sample.rows
        visits = int(self.sample.sizes.sum()) if rows is None else rows.sampled.size
        if not self.needs_rows:
            visits = min(visits, MOST_VISITS)
        return min(max(ROW_BUDGET // visits, fewest), most)

    def cut_range(self, level: float, rows: list[float], plan: Resampling) -> CutRange:
        """The percentiles of the resamples' cuts, widened to take in the `plausible_cuts`."""
        repeats = _Repeats(self, plan)
        chosen = repeats.run(lambda drawn: repeats.choose(repeats.tables(drawn))[:, None])[:, 0]
        ends = [int(end) for end in quantiles(chosen, (1 - level) / 2, (1 + level) / 2)]
        others = plausible_cuts(self.objective, repeats.sums(), rows, critical_value(level))
        strict, lenient = others.min(initial=ends[0]), others.max(initial=ends[1])
        method = "percentile" if [strict, lenient] == ends else "percentile+wilson"
        # If one row alone holds the first or last score, the population's scores go on beyond it.
        cells, last = repeats.cells, len(repeats.candidates) - 1
        totals, squares = (each[:, [0, -1]].sum(axis=0) for each in (cells.totals, cells.squares))
        lone_first, lone_last = totals**2 < 1.001 * squares
        strict = 0 if strict == 1 and lone_first else strict
        lenient = last if lenient == last - 1 and lone_last else lenient
        return CutRange(int(repeats.candidates[strict]), int(repeats.candidates[lenient]), method)

    def corrected_sums(self, rows: list[float], plan: Resampling) -> CorrectedSums:
        if Design(self.sample).class_sizes.min() < 1 + 1e-9:
            raise InputError("Validation needs at least two rows, or clusters, of each class.")
        repeats = _Repeats(self, plan)
        at_cuts, sizes = repeats.sums(), repeats.cells.totals.sum(axis=1)
        sums, js = at_cuts[:, repeats.own], youden(*at_cuts[:4])
        is_youdens = not self.objective.constraints and js[repeats.own] >= js.max() - ROUNDING
        results = repeats.run(lambda drawn: repeats.try_choices(drawn, left_out=is_youdens))
        chosen, means = results[:, 0].astype(np.intp), results[:, 1:].mean(axis=0)
        # Gains over the sample's own cut, whose optimism in resamples is known to be 0 on average.
        gain = (at_cuts[:, chosen] - sums[:, None]).mean(axis=1)
        weights = by_class(sizes[1], sizes[0], sums)
        optimism = means[: len(sums)] * weights - gain
        by_left_out = None
        if is_youdens:
            gained, missed = means[len(sums) :].reshape(2, 2)
            in_j = optimism[0] / sizes[1] - optimism[1] / sizes[0]
            measured = in_j > 0 and missed.all()
            by_left_out = -np.diff(gained / missed).item() / in_j if measured else 1
        if self.cut:  # Flagging nobody has the same rates in every population.
            flagged = (sums / weights)[[1, 0]]
            scale = optimism_scale(js, np.array(rows), flagged, by_left_out)
            sums = corrected(sums, scale * optimism)
        count, same = plan.n_resamples, int(np.count_nonzero(chosen == repeats.own))
        return CorrectedSums(sums, count, count - len(results), count - same)


class _Repeats:
    """Searches on resamples, which come as the number of times that each unit was drawn."""

    def __init__(self, search: Search, plan: Resampling) -> None:
        self.objective, row_costs = search.objective, search.objective.goal.row_costs
        self.cells, self.candidates = _cells_and_candidates(search)
        self.own = int(self.candidates.searchsorted(search.cut))
        # Costs by row need the rows as units, in their own order: paired, and across classes.
        by_row = row_costs is not None
        within = not (by_row or self.objective.depends_on_prevalence)
        self.resampler = Resampler(self.cells, replace(plan, within_classes=within, paired=by_row))
        # The same draws, summing each row's cost if flagged and if spared.
        self.ledgers = [] if row_costs is None else [self._weighted(side) for side in row_costs]

    def _weighted(self, factors: Array) -> Resampler:
        other = copy.copy(self.resampler)
        other.weights = self.resampler.weights * factors
        return other

    def sums(self) -> Array:
        """The sample's own sums, with a column for each candidate."""
        return np.array(self.tables(self.resampler.frequency[None]))[:, 0]

    def run(self, work: Callable[[Array], Array]) -> Array:
        """The rows that `work` gives, led by the chosen cut, for the resamples that allow one."""
        results = self.resampler.run(lambda seeds: work(self.resampler.unit_counts(seeds)))
        allowed = results[:, 0] >= 0
        if not allowed.any():
            raise InputError(
                f"None of {len(results):,} resamples has both classes and a cut with the "
                f"{self.objective}. Use more rows, or relax a constraint."
            )
        return results[allowed]

    def tables(self, drawn: Array) -> tuple[Array, ...]:
        """Each sum at each candidate of each resample."""
        totals = self.resampler.summed(drawn)
        weighted = self.cells.weighted
        counts = cells_at_cuts(totals, totals) if weighted else four_counts(running_totals(totals))
        ledgers = [ledger.summed(drawn) for ledger in self.ledgers]
        return counts + cells_at_cuts(*ledgers) if ledgers else counts

    def choose(self, tables: tuple[Array, ...]) -> Array:
        """The best candidate in each resample; -1 where none will do."""
        chosen, (tp, fp, *_) = best_of_each(self.objective, *tables), tables
        chosen[(tp[:, -1] == 0) | (fp[:, -1] == 0)] = -1  # A class was not drawn.
        return chosen

    def try_choices(self, drawn: Array, *, left_out: bool) -> Array:
        """Each resample's choice, then what it gains there over the sample's cut, per class weight.

        With `left_out`, there follow each class's gain in flags, and its weight, in the rows that
        the resample missed.
        """
        tables = self.tables(drawn)
        chosen, resamples = self.choose(tables), np.arange(len(drawn))
        results = [chosen] + [
            (table[resamples, chosen] - table[:, self.own]) / tables[number % 2][:, -1]
            for number, table in enumerate(tables)
        ]
        if left_out:
            missed = self.resampler.summed(self.resampler.left_out(drawn))
            first, last = chosen.min(initial=self.own).clip(0), chosen.max(initial=self.own)
            between = np.arange(first, last)
            change = np.subtract(between < chosen[:, None], between < self.own, dtype=np.float64)
            results += [np.einsum("rck,rk->rc", missed[..., first:last], change), missed.sum(-1)]
        return np.column_stack(results)


def _cells_and_candidates(search: Search) -> tuple[Cells, Array]:
    """The cells to draw, and the sample's cut for each of theirs."""
    sample, scores = search.sample, search.sample.totals.shape[1]
    cuts = cut_grid(scores, search.cut) if scores > MOST_SCORES else np.arange(scores + 1)
    cells = sample.pooled(cuts[:-1]) if scores > MOST_SCORES else sample
    many = sample.rows is not None and sample.rows.size > MOST_WEIGHTED_ROWS
    if many and sample.weighted and not search.needs_rows:
        cells = cells.without_rows()
    return cells, cuts
