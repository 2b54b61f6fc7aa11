"""Precision at a recall, and among the rows that are flagged first.

As for the other `points` of a curve, tests resample them unless the sample shows a slope.
"""

import math
from functools import partial
from numbers import Real
from operator import methodcaller

import numpy as np

from rocwise._common.errors import InputError, UndefinedError, check_fraction
from rocwise._common.text import count_text
from rocwise._inference.design import Design
from rocwise._inference.intervals.envelope import region_at
from rocwise._inference.intervals.resolution import unresolved
from rocwise._inference.intervals.rules import ks_reach, tilted, unseen_sag, wilson
from rocwise._inference.intervals.score import (
    FLAGGED,
    NEGATIVE,
    Share,
    expected_cells,
    unit_vectors,
)
from rocwise._inference.linearization import Linearization
from rocwise._inference.needs import TPR, Needs, Window, flagged_axis, near
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._measures.points import CHORD, gradient_at, jumps_near, shows_slope
from rocwise._measures.ranking import pool_runs
from rocwise._tables.areas import first_highest
from rocwise._tables.counts import running_totals
from rocwise._tables.rates import ppv
from rocwise._tables.sample import Sample

CLASSES = np.array([[0], [1]])


def precision_at_recall(recall: float) -> Measure:
    """The highest precision of any cut that has at least this recall."""
    recall = check_fraction("recall", recall, closed=True)

    def precisions(totals: Array, least: float = recall) -> Array:
        """At every cut; -1 where it falls short of the recall, or flags nobody."""
        fp, tp = np.moveaxis(running_totals(totals), -2, 0)
        enough = (tp >= (least - 1e-15) * tp[..., -1:]) & (tp > 0)
        return np.divide(tp, tp + fp, out=np.full(tp.shape, -1.0), where=enough)

    def highest(totals: Array) -> Array:
        best = precisions(totals).max(axis=-1)
        return np.where(best < 0, np.nan, best)

    def best_cut(sample: Sample) -> int:
        return first_highest(precisions(sample.totals))

    def gradient(sample: Sample, value: float) -> Array:
        """That at a fixed cut, and that of moving the cut to keep the recall."""
        totals, cut = sample.totals, best_cut(sample)
        reach = CHORD * math.sqrt(recall * (1 - recall) / Design(sample).class_sizes[1])
        ends = max(recall - reach, 0), min(recall + reach, 1)
        before, after = (precisions(totals, end).max() for end in ends)
        moving = gradient_at(totals, cut, 0, (before - after) / (ends[1] - ends[0]))
        flagged = np.arange(totals.shape[1]) < cut
        return moving + flagged * (CLASSES - value) / sample.counts.flagged[:, cut].sum()

    def linearize(sample: Sample) -> Linearization:
        value, corners = float(highest(sample.totals)), partial(pool_runs, sample, 0, 1)
        is_smooth = shows_slope(sample, sample.sizes[1] * min(recall, 1 - recall))
        is_smooth = is_smooth and not jumps_near(sample, 1, recall)
        slopes = partial(gradient, sample, value) if is_smooth else None
        return Linearization(sample, value, highest, slopes, coarsest=corners)

    def interval(statistic: Statistic) -> Reach:
        """The curve is moved all round the score region, and the recall is found anew on each."""
        best, value, (fp, tp) = (
            best_cut(statistic.data),
            statistic.value,
            statistic.data.counts.flagged,
        )
        region = region_at(statistic.data, best, 3)
        negatives, positives = region.sizes
        gap, distinct = abs(region.tpr.value - region.fpr.value), statistic.data.n_scores

        def moved(cuts: Array | int, moves: Array, kept: Array) -> Array:
            spared = kept * (1 - wilson(fp[cuts] / fp[-1], negatives, moves[0]))
            found = np.maximum(wilson(tp[cuts] / tp[-1], positives, moves[1]), recall)
            return ppv(*expected_cells(1 - spared, found, region.prevalence.limit(moves[2])))

        def limits(z: float) -> tuple[float, float]:
            moves = z * region.directions
            seen = (recall - moves[1] * math.sqrt(recall * (1 - recall) / positives)).clip(1e-12, 1)
            # Positives that follow the edge without a false alarm only raise the precision.
            edge = fp.searchsorted(fp[tp.searchsorted((seen - 1e-15) * tp[-1])], "right") - 1
            kept = unseen_sag(np.array(1 - recall), positives, np.maximum(-moves[1], 0))
            values, beyond = moved(edge, moves, kept), np.flatnonzero(best > edge)
            # The best of many cuts flatters itself, as the widest gap does.
            ways, down = region.directions[:, beyond], ks_reach(gap, region.sizes, distinct, z)[0]
            further = ways * np.where(ways * [[1], [-1], [-1]] > 0, down, z)
            values[beyond] = np.fmax(values[beyond], moved(best, further, kept[beyond]))
            return np.fmin.reduce(values, initial=value), np.fmax.reduce(values, initial=value)

        return Reach(limits, "score")

    return Measure(
        f"precision at recall {recall:.15g}",
        linearize,
        interval,
        needs=near(TPR, recall)._replace(best=best_cut),
        compared_by_limits=True,
        caveat=lambda each: unresolved(1 - recall, each.class_sizes[1], of_positives=True),
        of_each=methodcaller("each", highest),
    )


def _precision_of_first(flagged: Array, weight: Array) -> Array:
    """Among so much of each table's weight. Tied rows at its edge share what is left."""
    reach, tp = flagged.sum(axis=-2), flagged[..., 1, :]
    last = np.count_nonzero(reach[..., 1:-1] < weight[..., None], axis=-1)[..., None]
    (start, before), (stop, after) = (
        [np.take_along_axis(each, last + step, axis=-1)[..., 0] for each in (reach, tp)]
        for step in (0, 1)
    )
    return (before + (weight - start) / (stop - start) * (after - before)) / weight


def _gradient_of_first(sample: Sample, count: float, value: float) -> Array:
    """One more row among the first pushes out a row at their edge."""
    reach, tp = sample.counts.flagged.sum(axis=0), sample.counts.tp
    share, size = count / reach[-1], Design(sample).class_sizes.sum()
    step = CHORD * math.sqrt(share * (1 - share) / size)
    ends = reach[-1] * np.clip([share - step, share + step], 0, 1)
    at_edge = (np.diff(np.interp(ends, reach, tp)) / np.diff(ends)).item()
    flagged = ((count - reach[:-1]) / np.diff(reach)).clip(0, 1)
    return (flagged * (CLASSES - at_edge) - share * (value - at_edge)) / count


def precision_at_flagged(count: float) -> Measure:
    """The positive share of the `count` rows that come first; with weights, of so much weight."""
    if not isinstance(count, Real) or isinstance(count, bool) or not 1 <= count < math.inf:
        raise InputError(f"flagged is {count!r}. Pass a number of rows, such as 100.")

    def linearize(sample: Sample) -> Linearization:
        total = sample.totals.sum()
        if count > total * (1 + 1e-12):
            if sample.weighted:
                reason = f"the weights add up to {count_text(total)}"
                raise UndefinedError(
                    f"With sample weights, flagged is an amount of weight, and {reason}, not "
                    f"{count_text(count)}. Flag less, or scale the weights up.",
                    reason,
                )
            reason = f"fewer than {count_text(count)} rows"
            raise UndefinedError(
                f"There are {reason}, but {count_text(total)}. Flag fewer.", reason
            )

        def precision(totals: Array) -> Array:
            flagged = running_totals(totals)  # A resample flags the same share of its rows.
            return _precision_of_first(
                flagged, flagged[..., -1].sum(axis=-1) * min(count / total, 1)
            )

        value = float(_precision_of_first(sample.counts.flagged, np.array(min(count, total))))
        share, corners = count / total, partial(pool_runs, sample, 0, 1)
        is_smooth = shows_slope(sample, sample.sizes.sum() * min(share, 1 - share))
        slopes = partial(_gradient_of_first, sample, count, value) if is_smooth else None
        return Linearization(sample, value, precision, slopes, coarsest=corners)

    def interval(statistic: Statistic) -> Reach:
        """Both the share of rows that is flagged and the precision among them are moved."""
        counts, value = statistic.data.counts, statistic.value
        reach, tp = counts.flagged.sum(axis=0), counts.tp
        edge = min(int(reach.searchsorted(count)), len(reach) - 1)
        cells = statistic.data.split_at(counts.threshold_of(edge))
        rows, hits = (
            Share.of(cells, FLAGGED, FLAGGED | ~FLAGGED),
            Share.of(cells, ~NEGATIVE, FLAGGED),
        )
        # Rows that share a place count for that part of a row, and so are worth less.
        whole, tied = reach[edge - 1], reach[edge] - reach[edge - 1]
        size = hits.size / reach[edge] * count**2 / (whole + (count - whole) ** 2 / tied)

        def limits(z: float) -> tuple[float, float]:
            by_share, by_precision = z * unit_vectors(2)
            seen = reach[-1] * wilson(min(count / reach[-1], 1), rows.size, by_share).clip(1e-300)
            precision = tilted((np.interp(seen, reach, tp) / seen).clip(0, 1), 1 / hits.tilt)
            values = tilted(wilson(precision, size, by_precision), hits.tilt)
            return values.min(initial=value), values.max(initial=value)

        return Reach(limits, "score")

    def window(weights: Array) -> Window:
        return Window(flagged_axis(weights), (min(count / weights.sum(), 1),), wide=True)

    return Measure(
        f"precision of the first {count_text(count)}",
        linearize,
        interval,
        needs=Needs("cuts", window),
        ranks=False,
        compared_by_limits=True,
    )
