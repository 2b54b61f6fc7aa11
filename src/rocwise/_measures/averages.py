"""Areas averaged over the classes of a score matrix."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from operator import iadd

import numpy as np

from rocwise._common.lazy import once
from rocwise._inference.bootstrap import sum_into
from rocwise._inference.design import bessel
from rocwise._inference.intervals.rules import ranking_limits
from rocwise._inference.linearization import Linearization
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._kernels.threads import gather, run_all, threads_for
from rocwise._measures.means import (
    mean_of_defined,
    pairs_size,
    share_of_pairs,
    side_loads,
    with_bias,
    worth_to_pairs,
)
from rocwise._measures.ranking import AUC, AVERAGE_PRECISION
from rocwise._tables import areas
from rocwise._tables.cells import Cells, are_lone
from rocwise._tables.class_scores import ClassScores, ExclusiveScores
from rocwise._tables.counts import running_totals

# Classes are summed in this many runs whatever the number of threads, so that sums repeat exactly.
RUNS = 8
# Searches among the scores of a larger class miss the cache, and sorting all rows is quicker.
MOST_MEMBERS_TO_SEARCH = 1 << 18
# Each area of a stack of tables, and its gradient. They need no scores, so coarse tables serve.
FORMULAS = {
    AUC: (areas.auc, areas.auc_gradient),
    AVERAGE_PRECISION: (areas.average_precision, areas.average_precision_gradient),
}


def averaged(area: Measure, scores: ClassScores, average: str) -> Statistic:
    """The "macro", "weighted" or "micro" average of the AUC or of average precision."""
    label, defined = f"{average} {area.label}", _defined(scores)
    if len(defined) == 1 and (average != "micro" or scores.count == 1):  # Nothing to average.
        return Statistic(replace(area, label=label), scores.sample(defined[0]))
    if average == "micro":
        linearize, bias = partial(_pooled, area), _pooled_bias
    else:
        by_size = average == "weighted"
        linearize, bias = partial(_mean, area, by_size), partial(_mean_bias, by_size)
    measure = share_of_pairs(label, linearize, area.variance_method)
    if area is AUC:
        return Statistic(measure, scores)
    if average == "micro":
        measure = replace(measure, interval=_one_ranking_interval)
    return Statistic(with_bias(measure, bias), scores)


def _one_ranking_interval(statistic: Statistic) -> Reach:
    return statistic.on_unit_scale(ranking_limits, pairs_size(statistic))


def class_shares(scores: ClassScores, *, by_size: bool) -> Array:
    """What each class counts for in an average; 0 where its area is undefined."""
    shares = np.where(scores.defined, scores.weights if by_size else 1.0, 0)
    return shares / (shares.sum() or 1)


def _defined(scores: ClassScores) -> list[int]:
    return np.flatnonzero(scores.defined).tolist()


def _slopes(area: Measure, totals: Array) -> Array:
    formula, gradient = FORMULAS[area]
    with np.errstate(divide="ignore", invalid="ignore"):  # Cells ahead of every row are empty.
        slopes = gradient(totals, float(formula(totals)))
    return slopes if np.isfinite(slopes.sum()) else np.nan_to_num(slopes)


def _reweighted(area: Measure, weights: Array, of_rows: Array, width: int) -> Array:
    totals = sum_into(weights, of_rows, 2 * width).reshape(-1, 2, width)
    return np.where(totals.sum(axis=2).min(axis=1) > 0, FORMULAS[area][0](totals), np.nan)


def _layout(table: Cells) -> tuple[Array, int]:
    """Each row's cell, and the table's width."""
    return table.of_rows.astype(np.uint32), table.totals.shape[1]


def _layouts(scores: ClassScores) -> Callable[[], dict[int, tuple[Array, int]]]:
    return once(lambda: {index: _layout(scores.table(index)) for index in _defined(scores)})


def _sum_over_classes(scores: ClassScores, term: Callable[[int], Array]) -> Array:
    def total(run: Array) -> Array:
        sums = term(int(run[0]))
        for index in run[1:].tolist():
            sums += term(index)
        return sums

    classes = _defined(scores)
    runs = np.array_split(classes, min(RUNS, len(classes)))
    return reduce(iadd, run_all(total, runs, threads_for(scores.matrix.size)))


def _mean(area: Measure, by_size: bool, scores: ClassScores) -> Linearization:
    """The mean over classes of each one's area against the rest: equally, or by their weight."""
    assert area.of_each is not None
    values, shares = area.of_each(scores), class_shares(scores, by_size=by_size)
    value, cluster, layouts = mean_of_defined(values, shares), scores.rows.cluster, _layouts(scores)
    within_classes = area is AUC and not by_size and isinstance(scores, ExclusiveScores)

    def influence_through(index: int) -> Array:
        size = scores.sizes[index]
        is_coarse = area is AUC and size <= MOST_MEMBERS_TO_SEARCH
        table = (scores.table if is_coarse else scores.sample)(index)
        of_rows = table.of_rows  # First, since ranking the rows yields the totals for free.
        slopes = _slopes(AUC, table.totals) if area is AUC else area.linearize(table).slopes()
        if area is AUC and size > 1 and not within_classes and cluster is None:
            slopes[1] *= np.sqrt(bessel(size))  # The correction that a class of its own would get.
        lone = size == 1 if cluster is None else np.ptp(cluster[scores.is_positive(index)]) == 0
        if by_size or lone:
            # A class that rests on one row shows no variance, so its gap to the others stands in.
            slopes[1] += (values[index] - value) / scores.weights[index]
        own = gather((shares[index] * slopes).ravel(), of_rows)
        if len(own) == scores.rows.size:
            return own
        influence = np.zeros(scores.rows.size)
        influence[scores.used(index)] = own
        return influence

    def reweighted(weights: Array) -> Array:
        each, sizes = [], []
        for index, (cells, width) in layouts().items():
            own = weights[:, scores.used(index)]
            each.append(_reweighted(area, own, cells, width))
            sizes.append(own[:, cells >= width].sum(axis=1) if by_size else np.ones(len(own)))
        return mean_of_defined(np.array(each).T, np.array(sizes).T)

    def loads() -> Array:
        total = scores.sum_over_used(scores.rows.weight)
        sizes = np.array([scores.sizes, scores.judged - scores.sizes])
        weights = np.array([scores.weights, np.maximum(total - scores.weights, 1e-16 * total)])
        return scores.sum_by_row(*shares * side_loads(sizes, weights))

    influence, worth = partial(_sum_over_classes, scores, influence_through), worth_to_pairs(loads)
    return Linearization.of_rows(
        scores.cells, value, influence, reweighted, worth, within_classes=within_classes
    )


def _pooled(area: Measure, scores: ClassScores) -> Linearization:
    """The micro average: one area over every pair of a row and a class."""
    positives, pairs = scores.sizes.sum(), scores.judged.sum()
    if not 0 < positives < pairs:
        return Linearization.undefined(scores.cells)
    table = scores.pooled_table

    def by_row(per_cell: Array) -> Array:
        return scores.sum_cells(per_cell.ravel()[table.of_rows])

    def reweighted(weights: Array) -> Array:
        layout, copies = _layout(table), (scores.in_cells(each[None]) for each in weights)
        return np.concatenate([_reweighted(area, each, *layout) for each in copies])

    def loads() -> Array:
        sides = side_loads(np.array([pairs - positives, positives]), table.totals.sum(axis=1))
        return by_row(np.broadcast_to(sides[:, None], table.totals.shape))

    def influence() -> Array:
        return by_row(_slopes(area, table.totals))

    value = FORMULAS[area][0](table.totals)
    return Linearization.of_rows(scores.cells, value, influence, reweighted, worth_to_pairs(loads))


def _precision_bias(table: Cells) -> float:
    """What average precision gains because each positive counts towards its own precision."""
    used = np.flatnonzero(table.totals.any(axis=0))
    totals, squares = table.totals[:, used], table.squares[1, used]
    found = np.flatnonzero(totals[1])
    fp, tp = running_totals(totals)[:, found + 1]
    own = squares[found] / totals[1, found]
    others = tp + fp - own
    # The very first row has no others ahead of it, and is judged by those that come next.
    following = totals[:, min(1, len(used) - 1)]
    fair = np.full(len(found), following[1] / following.sum())
    np.divide(tp - own, others, out=fair, where=others > 1e-9 * own)
    return float(np.average(tp / (tp + fp) - fair, weights=totals[1, found]))


def _mean_bias(by_size: bool, scores: ClassScores) -> float:
    shares = class_shares(scores, by_size=by_size)
    return sum(shares[index] * _precision_bias(scores.table(index)) for index in _defined(scores))


def _pooled_bias(scores: ClassScores) -> float:
    return _precision_bias(scores.pooled_table)


def _pairwise(by_size: bool, scores: ExclusiveScores) -> Linearization:
    """The mean AUC over pairs of classes: equally, or by their weight.

    The pairs of one column add up to its AUC against a rest whose classes are reweighted, so this
    takes one table a class and not one a pair.
    """
    codes, sizes, layouts = scores.truth, scores.weights, _layouts(scores)
    both_occur = np.outer(scores.defined, scores.defined)
    np.fill_diagonal(both_occur, val=False)
    shares = np.where(both_occur, np.add.outer(sizes, sizes) if by_size else 1.0, 0)
    shares /= shares.sum() or 1
    value = mean_of_defined(scores.pair_aucs.ravel(), shares.ravel())

    def factors_in(index: int, sizes: Array) -> Array:
        """What a unit of each class's weight counts for in one column, given the class weights."""
        pairs = sizes + sizes[..., index, None] if by_size else np.ones(sizes.shape)
        return np.divide(pairs, sizes, out=np.zeros(sizes.shape), where=sizes > 0)

    def influence_through(index: int) -> Array:
        table, factors = scores.table(index), factors_in(index, sizes)[codes]
        totals = np.bincount(table.of_rows, scores.rows.weights * factors, table.totals.size)
        slopes = shares[index].sum() * _slopes(AUC, totals.reshape(2, -1))
        return slopes.ravel()[table.of_rows] * factors

    def influence() -> Array:
        within = _sum_over_classes(scores, influence_through)
        gaps = np.nan_to_num(scores.pair_aucs - value)
        gaps = (gaps + gaps.T) * shares
        # Class sizes matter only through the pairs' shares. As in `_mean`, a lone class shows no
        # variance, so its gap to the others stands in.
        between = np.where(are_lone(scores.rows, codes, len(sizes)), gaps.sum(axis=1), 0)
        if by_size:
            between += sizes * (gaps / np.add.outer(sizes, sizes).clip(1e-300)).sum(axis=1)
        offsets = between - scores.sum_by_class(scores.rows.weights * within)
        return within + offsets[codes] / sizes[codes]

    def reweighted(weights: Array) -> Array:
        drawn, each, counted = sum_into(weights, codes, scores.count), [], []
        for index, layout in layouts().items():
            factors = factors_in(index, drawn)
            each.append(_reweighted(AUC, weights * factors[:, codes], *layout))
            counted.append(np.delete(factors * drawn, index, axis=1).sum(axis=1))
        return mean_of_defined(np.array(each).T, np.array(counted).T)

    def loads() -> Array:
        sides = (np.array(np.meshgrid(n, n, indexing="ij")) for n in (scores.sizes, sizes))
        return 2 * (shares * side_loads(*sides)[0]).sum(axis=1)[codes]

    return Linearization.of_rows(
        scores.cells,
        value,
        influence,
        reweighted,
        worth_to_pairs(loads),
        within_classes=not by_size,
    )


HAND_TILL = replace(
    share_of_pairs("Hand-Till AUC", partial(_pairwise, False), "delong"),
    citation="Hand and Till 2001",
)
WEIGHTED_PAIRS = share_of_pairs("weighted one-against-one AUC", partial(_pairwise, True), "delong")
