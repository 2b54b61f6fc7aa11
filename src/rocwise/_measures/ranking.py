"""The areas under the ROC and precision-recall curves."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from rocwise._common.errors import InputError, check_fraction
from rocwise._inference.batch import TableDesign, TableLines
from rocwise._inference.design import Design
from rocwise._inference.intervals import rules
from rocwise._inference.intervals.resolution import unresolved
from rocwise._inference.linearization import Linearization
from rocwise._inference.needs import FPR, TPR, Needs, Window
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.counting.few_rows import PARTIAL_ROC, PRECISION, ROC
from rocwise._kernels.jit import Array
from rocwise._tables import areas
from rocwise._tables.cells import Cells
from rocwise._tables.grouped import ManyTables
from rocwise._tables.placements import auc_by_cluster, has_large_clusters
from rocwise._tables.sample import Sample

# In simulations, counting a clustered row as more than this many made tests of precision timid.
MOST_DESIGN_EFFECT = 2


def pool_runs(cells: Cells, *classes: int) -> Cells:
    """Join neighbouring scores at which only one of these classes occurs."""
    joined = np.zeros(cells.totals.shape[1], np.bool_)
    for alone in classes:
        pure = cells.totals[1 - alone] == 0
        joined[1:] |= pure[1:] & pure[:-1]
    return cells.pooled(np.flatnonzero(~joined))


def of_roc_curve(
    sample: Sample,
    value: float,
    reweighted: Callable[[Array], Array],
    gradient: Callable[[], Array] | None,
) -> Linearization:
    """A function of the ROC curve alone."""
    corners = partial(pool_runs, sample, 0, 1)
    return Linearization(sample, value, reweighted, gradient, None, True, corners)


def _by_class(sizes: Array) -> Any:
    """Python's floats for one statistic, since the rules run faster on those."""
    return sizes.tolist() if sizes.ndim == 1 else sizes


def area_sizes(statistic: Statistic) -> Any:
    """What each class is worth to an area, which is less where its heavy rows are misranked."""
    sizes = statistic.effective_sizes
    if statistic.cells.weighted:
        scale = (statistic.measure.rescale or (1, 0))[0]
        by_squares, by_weights = statistic.line.spreads / scale**2
        sizes = rules.weighted_size(sizes, by_squares, by_weights * statistic.design.row_weights)
    return _by_class(sizes)


def _auc(sample: Sample) -> Linearization:
    value = sample.area(ROC)
    line = of_roc_curve(sample, value, areas.auc, lambda: areas.auc_gradient(sample.totals, value))
    line.key = "AUC"
    if has_large_clusters(sample):
        line.by_cluster = partial(auc_by_cluster, sample, value)
    return line


def _aucs(tables: ManyTables) -> TableLines:
    totals, aucs = tables.totals, tables.aucs  # In this order, so that rows are sorted only once.
    slopes = partial(tables.layout.by_cell, areas.auc_gradient, totals, aucs)
    return TableLines(tables, aucs, slopes, within_classes=True)


AUC = Measure(
    "AUC",
    _auc,
    lambda statistic: statistic.on_unit_scale(rules.area_limits, *area_sizes(statistic)),
    needs=Needs("area"),
    citation="Hanley and McNeil 1982",
    variance_method="delong",
    value=lambda sample: sample.area(ROC),
    of_each=attrgetter("aucs"),
    linearize_each=_aucs,
)
GINI = replace(AUC, label="Gini", bounds=(-1, 1), rescale=(2, -1))


def _checked_span(argument: str, span: Any) -> areas.Range:
    if np.shape(span) != (2,):
        raise InputError(f"{argument} is {span!r}. Pass its two ends, as in {argument}=(0, 0.2).")
    low, high = (check_fraction(f"An end of {argument}", end, closed=True) for end in span)
    if low >= high:
        raise InputError(f"{argument} is {span!r}. Pass the lower end first, then a higher one.")
    return low, high


def _slides(flagged: Array, span: areas.Range, step: float, *, mirror: bool) -> Array:
    """How far the curve's mean height falls and rises if a span slides by a step each way.

    As in Woodruff's (1952) interval for a quantile, this takes the place of the curve's slope,
    which the few rows inside a narrow span cannot show.
    """
    spans = np.add.outer([-min(step, span[0]), 0, min(step, 1 - span[1])], span)
    across, ends = flagged[int(mirror)], np.array([spans[0, 0] - 1e-9, spans[2, 1] + 1e-9])
    first, last = across.searchsorted((1 - ends[::-1] if mirror else ends) * across[-1])
    cuts = flagged[:, :1], flagged[:, max(first - 1, 0) : last + 1], flagged[:, -1:]
    totals = np.diff(np.concatenate(cuts, axis=1))
    totals = areas.mirrored(totals) if mirror else totals
    return np.diff([areas.partial_auc(totals, each) for each in spans]) / (span[1] - span[0])


def partial_auc(fpr: Any, tpr: Any, *, standardized: bool) -> Measure:
    """The area under the curve over a range of FPR, or to its right over a range of TPR."""
    try:
        return _partial_auc(fpr, tpr, standardized)
    except TypeError:  # A list or an array, which no cache takes.
        return _partial_auc.__wrapped__(fpr, tpr, standardized)


@lru_cache
def _partial_auc(fpr: Any, tpr: Any, standardized: bool) -> Measure:
    if fpr is not None and tpr is not None:
        raise InputError("Both fpr and tpr are given. A partial AUC takes a range of one of them.")
    mirror = tpr is not None
    low, high = _checked_span("tpr", tpr) if mirror else _checked_span("fpr", fpr)
    span = (1 - high, 1 - low) if mirror else (low, high)
    # The squared correlation of the rates at the span's ends: how far it can only slide as a whole.
    slid = low * (1 - high) / (high * (1 - low))

    def turned(totals: Array) -> Array:
        return areas.mirrored(totals) if mirror else totals

    def area(totals: Array) -> Array:
        return areas.partial_auc(turned(totals), span)

    def whole_gradient(totals: Array) -> Array:
        return turned(areas.partial_auc_gradient(turned(totals), span))

    def gradient(sample: Sample) -> Array:
        # Scores before the span all count alike, and so do those after it.
        across, width = sample.counts.flagged[int(mirror)], sample.totals.shape[1]
        first, last = across.searchsorted(np.array([low - 1e-9, high + 1e-9]) * across[-1])
        starts = np.arange(max(first - 2, 0), min(last + 2, width))
        starts[0] = 0
        slopes = whole_gradient(np.add.reduceat(sample.totals, starts, axis=1))
        return np.repeat(slopes, np.diff(starts, append=width), axis=1)

    def value(sample: Sample) -> float:
        return float(area(sample.totals)) if mirror else sample.area(PARTIAL_ROC, span)

    def linearize(sample: Sample) -> Linearization:
        return of_roc_curve(sample, float(area(sample.totals)), area, partial(gradient, sample))

    def linearize_each(tables: ManyTables) -> TableLines:
        slopes = partial(tables.layout.by_cell, whole_gradient, tables.totals)
        return TableLines(tables, tables.each(area), slopes, within_classes=True)

    def interval(statistic: Statistic) -> Reach:
        along, other = area_sizes(statistic)[:: -1 if mirror else 1]
        reached = along * span[1]
        if not slid:
            return statistic.on_unit_scale(rules.partial_area_limits, reached, other)
        spreads, flagged = statistic.line.spreads[0], statistic.data.counts.flagged
        kept = 1 - slid * spreads[int(mirror)] / (spreads.sum() + rules.TINY)
        middle = (low + high) / 2
        error = math.sqrt((middle * (1 - middle) - (high - low) / 6) / along)

        def rule(share: float, variance: float, z: float) -> tuple[float, float]:
            moves = math.sqrt(slid) * _slides(flagged, span, z * error, mirror=mirror)
            return rules.partial_area_limits(share, kept * variance, reached, other, z, moves)

        return statistic.on_unit_scale(rule)

    scale, offset = areas.mcclish(span) if standardized else (1, 0)
    how = "standardized" if standardized else "raw"
    return Measure(
        f"partial AUC ({'TPR' if mirror else 'FPR'} {low:g} to {high:g}, {how})",
        linearize,
        interval,
        bounds=(round(offset, 15), 1) if standardized else (0, span[1] - span[0]),
        needs=Needs("area", lambda _: Window(TPR if mirror else FPR, (low, high), wide=slid > 0)),
        citation="McClish 1989",
        rescale=(scale, offset) if standardized else None,
        compared_by_limits=True,
        caveat=lambda each: unresolved(span[1], area_sizes(each)[int(mirror)], of_positives=mirror),
        value=value,
        of_each=methodcaller("each", area),
        linearize_each=None if slid else linearize_each,
    )


def _average_precision(sample: Sample) -> Linearization:
    value = sample.area(PRECISION)
    slopes, coarsest = partial(_precision_slopes, sample, value), partial(pool_runs, sample, 0)
    return Linearization(
        sample, value, areas.average_precision, slopes, coarsest=coarsest, key="AP"
    )


def _precision_slopes(sample: Sample, value: float) -> Array:
    squares = sample.squares if sample.weighted else None
    if sample.clustered:
        gradient, design = areas.average_precision_gradient(sample.totals, value), Design(sample)
        variances = (
            each.covariance(gradient[None]).item() for each in (design, design.independent)
        )
        squares = sample.squares * cluster_design_effect(*variances)
    return areas.average_precision_jackknife(sample.totals, value, squares, sample.counts.flagged)


def _average_precisions(tables: ManyTables) -> TableLines:
    layout, totals, values = tables.layout, tables.totals, tables.average_precisions
    squares = tables.squares if tables.weighted else None
    if (design := TableDesign(tables)).clustered:
        gradient = partial(layout.by_cell, areas.average_precision_gradient, totals, values)
        variances = map(TableLines(tables, values, gradient).variance, (design, design.independent))
        effects = cluster_design_effect(*variances)[:, None, None]
        squares = layout.by_cell(np.multiply, tables.squares, effects)
    slopes = partial(layout.by_cell, areas.average_precision_jackknife, totals, values, squares)
    return TableLines(tables, values, slopes)


def cluster_design_effect(together: Any, apart: Any) -> Array:
    """A row leaves with its cluster, as if it were so many times as heavy. From two variances."""
    effect = np.minimum(together / np.maximum(apart, rules.TINY), MOST_DESIGN_EFFECT)
    return np.where((together > apart) & (apart > 0), effect, 1)


def _precision_interval(statistic: Statistic) -> Reach:
    bias = _heavy_negative_bias(statistic) if statistic.cells.weighted else 0.0
    rule = partial(rules.precision_limits, bias=bias)
    return statistic.on_unit_scale(rule, *_by_class(statistic.effective_sizes))


def _heavy_negative_bias(statistic: Statistic) -> Any:
    """What missing a false alarm adds on the logit scale, if it would outweigh a hit.

    To second order, a precision's bias is that of lacking the extra weight times the share of
    false alarms. In simulations half of that was enough, beside the jackknife's variance.
    """
    seen, data, (negative, positive) = statistic.value, statistic.data, statistic.design.row_weights
    if not np.any(is_biased := (seen > 0) & (seen < 1 - 1e-12) & (negative > positive)):
        return 0.0
    if isinstance(data, ManyTables):
        extra = np.maximum(negative - positive, 0)[:, None, None]
        terms = data.layout.by_cell(_sober_terms, data.totals, extra)
        sober = data.layout.by_table(partial(np.sum, axis=(1, 2)), terms) / data.weights[1]
    else:
        sober = data.remember(sober_precision, partial(sober_precision, data))
    return np.log(np.where(is_biased, seen / sober * (1 - sober) / (1 - seen), 1))


def _sober_precisions(fp: Array, tp: Array, extra: Any) -> Array:
    """With what `_heavy_negative_bias` takes as missing."""
    missed = 0.5 * extra * (fp + extra) / (tp + fp + extra)
    return tp / (tp + fp + missed)


def _sober_terms(stack: Array, extra: Array) -> Array:
    """Each positive cell's weight times its sober precision, and 0 for the negative ones."""
    fp, tp = np.split(stack.cumsum(axis=-1), 2, axis=1)
    return np.where(stack > 0, stack * _sober_precisions(fp, tp, extra), 0) * [[0], [1]]


def sober_precision(sample: Sample) -> float:
    """The average of `_sober_precisions`. A sum over columns."""
    counts, (negative, positive) = sample.counts, Design(sample).row_weights
    found, extra = np.flatnonzero(counts.totals[1]), max(negative - positive, 0)
    fp, tp = counts.flagged[:, found + 1]
    return float(np.average(_sober_precisions(fp, tp, extra), weights=counts.totals[1, found]))


AVERAGE_PRECISION = Measure(
    "average precision",
    _average_precision,
    _precision_interval,
    needs=Needs("area"),
    citation="Boyd, Eng and Page 2013",
    value=lambda sample: sample.area(PRECISION),
    of_each=attrgetter("average_precisions"),
    linearize_each=_average_precisions,
)
