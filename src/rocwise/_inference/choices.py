"""Choosing a cut again in every resample, and trying it on the rows that the resample missed."""

import copy
from typing import NamedTuple

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.counts import four_counts, running_totals
from rocwise._core.errors import InputError
from rocwise._core.objective import Objective
from rocwise._core.sample import Sample
from rocwise._core.search import best_of_each, cells_at_cuts
from rocwise._inference.bootstrap import Resampler, Resampling
from rocwise._kernels.jit import Array

# A longer table than this is resampled on fewer cuts: see `landmarks`.
MOST_SCORES = 1 << 15
SPACING = 0.01
# Above this many rows, sampling weights are resampled by the moments of their cells.
MOST_WEIGHTED_ROWS = 1 << 18
# The default number of resamples falls so as to visit about this many rows in all.
ROW_BUDGET = 5 * 10**7
# A resample that is drawn cell by cell costs no more than so many rows.
MOST_VISITS = 10**6


class Choices(NamedTuple):
    """The cut chosen in each resample that allows one, and the mean of what it does out of bag.

    `out_of_bag` is (tp, fp, fn, tn), followed by the cost in each of them if costs are by row.
    """

    cuts: Array
    out_of_bag: Array
    n_resamples: int


def landmarks(scores: int, cut: int) -> Array:
    """Every cut near the chosen one and near both ends, and ever fewer further from those.

    Neighbours lie 1% of that distance apart, which is far less than the choice varies by.
    """
    dense = round(1 / SPACING)
    steps = np.arange(np.log(scores / dense) / np.log1p(SPACING) + 1)
    distances = np.append(np.arange(dense), np.rint(dense * (1 + SPACING) ** steps)).astype(int)
    cuts = np.concatenate((distances, cut - distances, cut + distances, scores - distances))
    return np.unique(cuts.clip(0, scores))


def _resampled_cells(sample: Sample, cut: int, *, by_row: bool) -> tuple[Cells, Array]:
    """The cells to draw, and the sample's cut for each of theirs."""
    scores = sample.totals.shape[1]
    cuts = landmarks(scores, cut) if scores > MOST_SCORES else np.arange(scores + 1)
    cells = sample.pooled(cuts[:-1]) if scores > MOST_SCORES else sample
    many = sample.rows is not None and sample.rows.size > MOST_WEIGHTED_ROWS
    if many and sample.weighted and not by_row:
        cells = Cells(cells.totals, squares=cells.squares, sizes=sample.sizes)
    return cells, cuts


def choose_again(
    sample: Sample,
    objective: Objective,
    cut: int,
    n_resamples: int | range,
    seed: int | None,
) -> Choices:
    """Repeat the search that gave `cut`. From a range, take as many resamples as are quick."""
    row_costs = objective.goal.row_costs
    by_row = sample.clustered or row_costs is not None
    cells, cuts = _resampled_cells(sample, cut, by_row=by_row)
    if isinstance(n_resamples, range):
        row_by_row = cells.rows is not None and (by_row or cells.weighted)
        visits = sample.rows.size if sample.rows else int(sample.sizes.sum())
        visits = visits if row_by_row else min(visits, MOST_VISITS)
        n_resamples = min(max(ROW_BUDGET // visits, n_resamples.start), n_resamples.stop)
    # Costs by row need the rows as units, in their own order: paired, and not stratified.
    stratified = row_costs is None and not objective.depends_on_prevalence
    resampler = Resampler(cells, Resampling(n_resamples, seed, stratified, row_costs is not None))
    ledgers = [] if row_costs is None else [_reweighted(resampler, side) for side in row_costs]

    def work(seeds: Array) -> Array:
        drawn = resampler.unit_counts(seeds)
        totals = resampler.summed(drawn)
        counts: tuple[Array, ...] = (
            cells_at_cuts(totals, totals) if cells.weighted else four_counts(running_totals(totals))
        )
        if ledgers:
            counts += cells_at_cuts(*(ledger.summed(drawn) for ledger in ledgers))
        chosen = best_of_each(objective, *counts)
        chosen[(counts[0][:, -1] == 0) | (counts[1][:, -1] == 0)] = -1  # A class was not drawn.
        missed = resampler.left_out(drawn)
        totals = resampler.summed(missed)
        sums = _split(totals, totals, chosen)
        if ledgers:
            sums += _split(ledgers[0].summed(missed), ledgers[1].summed(missed), chosen)
        return np.column_stack((chosen, *sums))

    results = resampler.run(work)
    results = results[results[:, 0] >= 0]
    if not len(results):
        raise InputError(
            f"None of {n_resamples:,} resamples has both classes and a cut with the {objective}. "
            "Use more rows, or relax a constraint."
        )
    return Choices(cuts[results[:, 0].astype(int)], results[:, 1:].mean(axis=0), n_resamples)


def _reweighted(resampler: Resampler, factors: Array) -> Resampler:
    """The same draws, with each row's weight multiplied by its factor."""
    other = copy.copy(resampler)
    other.weights = resampler.weights * factors
    return other


def _split(if_flagged: Array, if_spared: Array, cuts: Array) -> tuple[Array, ...]:
    """Sums over (tp, fp, fn, tn) in each of a stack of tables, at its own cut."""
    flagged = (np.arange(if_flagged.shape[-1]) < cuts[:, None]).astype(np.float64)
    fp, tp = np.einsum("rck,rk->cr", if_flagged, flagged)
    tn, fn = np.einsum("rck,rk->cr", if_spared, 1 - flagged)
    return tp, fp, fn, tn
