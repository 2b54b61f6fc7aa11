"""Choosing a cut again in every resample, and trying it on the rows that the resample missed."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.counts import four_counts, running_totals
from rocwise._core.errors import InputError
from rocwise._core.objective import Objective
from rocwise._core.sample import Sample
from rocwise._core.search import best_of_each, cells_at_cuts
from rocwise._inference.bootstrap import Resampler, Resampling
from rocwise._inference.landmarks import MOST_SCORES, landmarks
from rocwise._kernels.jit import Array

# Above this many rows, sampling weights are resampled by the moments of their cells.
MOST_WEIGHTED_ROWS = 1 << 18
# The default number of resamples falls so as to visit about this many rows in all.
ROW_BUDGET = 5 * 10**7
# A resample that is drawn cell by cell costs no more than so many rows.
MOST_VISITS = 10**6


class OutOfBag(NamedTuple):
    """The mean of what the chosen cuts do to the rows left out, in the resamples that allow one.

    `sums` is (tp, fp, fn, tn), followed by the cost in each of them if costs are by row.
    """

    sums: Array
    n_resamples: int
    n_skipped: int


class Search(NamedTuple):
    """The search that gave `cut`, ready to be repeated on resamples."""

    sample: Sample
    objective: Objective
    cut: int

    @property
    def needs_rows(self) -> bool:
        return self.sample.clustered or self.objective.goal.row_costs is not None

    def affordable(self, fewest: int, most: int) -> int:
        """As many resamples within these limits as are quick."""
        rows = self.sample.rows
        visits = int(self.sample.sizes.sum()) if rows is None else rows.size
        if not self.needs_rows:
            visits = min(visits, MOST_VISITS)
        return min(max(ROW_BUDGET // visits, fewest), most)

    def cuts(self, n_resamples: int, seed: int | None) -> Array:
        """The cut chosen in each resample that allows one."""
        repeats = _Repeats(self, n_resamples, seed)
        chosen = repeats.run(lambda drawn: repeats.choose(drawn)[:, None])
        return repeats.candidates[chosen[:, 0]]

    def out_of_bag(self, n_resamples: int, seed: int | None) -> OutOfBag:
        repeats = _Repeats(self, n_resamples, seed)
        results = repeats.run(repeats.choose_and_try)
        return OutOfBag(results[:, 1:].mean(axis=0), n_resamples, n_resamples - len(results))


class _Repeats:
    """Searches on resamples, which come as the number of times that each unit was drawn."""

    def __init__(self, search: Search, n_resamples: int, seed: int | None) -> None:
        self.objective, row_costs = search.objective, search.objective.goal.row_costs
        self.cells, self.candidates = _cells_and_candidates(search)
        # Costs by row need the rows as units, in their own order: paired, and not stratified.
        by_row = row_costs is not None
        stratified = not (by_row or self.objective.depends_on_prevalence)
        self.resampler = Resampler(self.cells, Resampling(n_resamples, seed, stratified, by_row))
        # The same draws, summing each row's cost if flagged and if spared.
        self.ledgers = [] if row_costs is None else [self._weighted(side) for side in row_costs]

    def _weighted(self, factors: Array) -> Resampler:
        other = copy.copy(self.resampler)
        other.weights = self.resampler.weights * factors
        return other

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

    def choose(self, drawn: Array) -> Array:
        """The best candidate in each resample; -1 where none will do."""
        totals = self.resampler.summed(drawn)
        if self.cells.weighted:
            tp, fp, fn, tn = cells_at_cuts(totals, totals)
        else:
            tp, fp, fn, tn = four_counts(running_totals(totals))
        ledgers = [ledger.summed(drawn) for ledger in self.ledgers]
        costs = cells_at_cuts(*ledgers) if ledgers else ()
        chosen = best_of_each(self.objective, tp, fp, fn, tn, *costs)
        chosen[(tp[:, -1] == 0) | (fp[:, -1] == 0)] = -1  # A class was not drawn.
        return chosen

    def choose_and_try(self, drawn: Array) -> Array:
        """For each resample, its choice and then the sums over the rows that it missed."""
        chosen, missed = self.choose(drawn), self.resampler.left_out(drawn)
        totals = self.resampler.summed(missed)
        sums = _split(totals, totals, chosen)
        if self.ledgers:
            if_flagged, if_spared = (ledger.summed(missed) for ledger in self.ledgers)
            sums += _split(if_flagged, if_spared, chosen)
        return np.column_stack((chosen, *sums))


def _cells_and_candidates(search: Search) -> tuple[Cells, Array]:
    """The cells to draw, and the sample's cut for each of theirs."""
    sample, scores = search.sample, search.sample.totals.shape[1]
    cuts = landmarks(scores, search.cut) if scores > MOST_SCORES else np.arange(scores + 1)
    cells = sample.pooled(cuts[:-1]) if scores > MOST_SCORES else sample
    many = sample.rows is not None and sample.rows.size > MOST_WEIGHTED_ROWS
    if many and sample.weighted and not search.needs_rows:
        cells = Cells(cells.totals, squares=cells.squares, sizes=sample.sizes)
    return cells, cuts


def _split(if_flagged: Array, if_spared: Array, cuts: Array) -> tuple[Array, ...]:
    """Sums over (tp, fp, fn, tn) in each of a stack of tables, at its own cut."""
    flagged = (np.arange(if_flagged.shape[-1]) < cuts[:, None]).astype(np.float64)
    fp, tp = np.einsum("rck,rk->cr", if_flagged, flagged)
    tn, fn = np.einsum("rck,rk->cr", if_spared, 1 - flagged)
    return tp, fp, fn, tn
