"""The rates of a confusion matrix as measures, and any other proportion."""

import math
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from rocwise._inference.batch import TableLines, TableStatistics
from rocwise._inference.intervals.rules import ENOUGH_IN_A_CELL, log_limits, ratio_limits, tilted
from rocwise._inference.intervals.score import ScoreRegion, Share
from rocwise._inference.linearization import Linearization
from rocwise._inference.matrices import Matrices, MatrixDesign
from rocwise._inference.statistic import Limits, Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._tables.cells import Cells
from rocwise._tables.rates import Rate

# For each cell, the matrix that has 1 there.
NUDGES = np.eye(4).reshape(2, 2, 2, 2)
# Each has thousands of directions, and so many stay in cache.
REGIONS_AT_ONCE = 8


def proportion(label: str, hits: Array, among: Array, *, within_classes: bool = False) -> Measure:
    """The share of the weight in the cells `among` that lies in `hits`; both are masks."""

    def share(totals: Array) -> Array:
        with np.errstate(invalid="ignore"):
            return totals[..., hits].sum(axis=-1) / totals[..., among].sum(axis=-1)

    def linearize(cells: Cells) -> Linearization:
        value = float(share(cells.totals))

        def gradient() -> Array:
            return among * (hits - value) / cells.totals[among].sum()

        return Linearization(cells, value, share, gradient, within_classes=within_classes)

    def wilson(statistic: Statistic) -> Reach:
        rows = Share.of(statistic.cells, hits, among)
        return Reach(partial(_wilson_limits, rows, statistic.value), "wilson")

    def clopper_pearson(statistic: Statistic, level: float) -> Limits:
        from scipy.special import betaincinv

        share, size, tilt = Share.of(statistic.cells, hits, among)
        tail, found, missed = (1 - level) / 2, share * size, (1 - share) * size
        low = float(betaincinv(found, missed + 1, tail)) if found else 0.0
        high = float(betaincinv(found + 1, missed, 1 - tail)) if missed else 1.0
        return Limits(tilted(low, tilt), tilted(high, tilt), "clopper-pearson")

    methods: dict[str, Any] = {"wilson": Statistic.limits_at, "clopper-pearson": clopper_pearson}
    return Measure(
        label,
        linearize,
        wilson,
        compared_by_limits=True,
        methods=methods | {"delta": Statistic.wald_limits},
        proportion=(hits, among),
    )


def _wilson_limits(rows: Share, value: Any, z: Any) -> tuple[Any, Any]:
    low, high = rows.limit(np.array([-z, z]))
    return np.minimum(low, value), np.maximum(high, value)


def _on_matrix(rate: Rate, totals: Array) -> Array:
    return rate(totals[..., 1, 1], totals[..., 0, 1], totals[..., 1, 0], totals[..., 0, 0])


def _rate_gradient(rate: Rate, totals: Array) -> Array:
    """Of a matrix or a stack, by a complex step, which subtracts nothing and so is exact."""
    total = totals.sum(axis=(-2, -1), keepdims=True)
    step = 1e-30 * total
    nudged = totals[..., None, None, :, :] + 1j * step[..., None, None] * NUDGES
    slopes = np.nan_to_num(_on_matrix(rate, nudged).imag / step, posinf=0, neginf=0)
    slopes[~np.isfinite(_on_matrix(rate, totals))] = 0
    # Centred, since a count is that among this many rows, whose total does not vary.
    slopes -= (slopes * totals).sum(axis=(-2, -1), keepdims=True) / total
    # A rate that no row moves, as J at a cut that flags none, must not vary by rounding.
    is_flat = (abs(slopes) * totals).sum(axis=(-2, -1), keepdims=True) < 1e-14
    return np.where(is_flat & (totals > 0), 0, slopes)


def _linearize(rate: Rate, within_classes: bool, cells: Cells) -> Linearization:
    totals, total = cells.totals, cells.totals.sum()

    def reweighted(stack: Array) -> Array:
        return _on_matrix(rate, stack * (total / stack.sum(axis=(-2, -1), keepdims=True)))

    value, gradient = float(_on_matrix(rate, totals)), partial(_rate_gradient, rate, totals)
    return Linearization(cells, value, reweighted, gradient, within_classes=within_classes)


def _region(statistic: Statistic) -> ScoreRegion:
    return ScoreRegion.of(statistic.cells, 2 if statistic.line.within_classes else 3)


def _extremes(rate: Rate, region: ScoreRegion, total: Any, value: Any, z: Any) -> tuple[Any, Any]:
    """Of one region, or of a block whose numbers are all shaped (groups, 1)."""
    values, (floor, ceiling) = rate(*(total * s for s in region.boundary(z))), _bounds(rate, total)
    ends = [end(end.reduce(values, axis=-1, keepdims=True), value) for end in (np.fmin, np.fmax)]
    low, high = np.minimum(np.maximum(ends, floor), ceiling)[..., 0]
    return low, high


def _bounds(rate: Rate, total: float) -> tuple[float, float]:
    return (0, total) if rate.kind == "count" else rate.bounds


def _score_interval(rate: Rate, statistic: Statistic, region: ScoreRegion | None = None) -> Reach:
    numbers = region or _region(statistic), statistic.cells.totals.sum(), statistic.value
    return Reach(partial(_extremes, rate, *numbers), "score")


def _log_interval(rate: Rate, statistic: Statistic) -> Reach:
    if not (statistic.cells.totals.all() and statistic.has_spread()):
        return _score_interval(rate, statistic)
    value, variance = statistic.value, statistic.variance
    if not statistic.design.needs_rows:  # The textbook formula, which divides by n and not n - 1.
        variance = float(statistic.line.spreads[0].sum())
    return Reach(partial(log_limits, value, math.sqrt(variance)), "log")


def _ratio_interval(rate: Rate, statistic: Statistic) -> Reach:
    log, region = _log_interval(rate, statistic), _region(statistic)
    fewest = min(
        share.size * min(share.value, 1 - share.value) for share in (region.fpr, region.tpr)
    )
    if log.method == "score" or round(fewest, 9) >= ENOUGH_IN_A_CELL:
        return log
    score = _score_interval(rate, statistic, region)
    return Reach(lambda z: ratio_limits(log.limits(z), score.limits(z), fewest), "log+score")


def cells_of_proportion(rate: Rate) -> tuple[Array, Array]:
    """Masks of the cells that it counts, with which it rises, and of those among which it does."""
    slopes = _rate_gradient(rate, np.ones((2, 2))).round(9)
    return slopes > 0, slopes != 0


@lru_cache(maxsize=128)
def _rate_measure(rate: Rate) -> Measure:
    within_classes = not rate.depends_on_prevalence
    linearize = partial(_linearize, rate, within_classes)
    if rate.kind == "proportion":
        share = proportion(rate.label, *cells_of_proportion(rate), within_classes=within_classes)
        return replace(share, better=rate.better)

    def named(interval: Any) -> Any:
        return lambda statistic, level: statistic.limits_at(level, interval(rate, statistic))

    is_ratio = rate.kind == "ratio"
    methods = {"score": named(_score_interval), "delta": Statistic.wald_limits}
    return Measure(
        rate.label,
        linearize,
        partial(_ratio_interval if is_ratio else _score_interval, rate),
        rate.bounds,
        rate.better,
        compared_by_limits=True,
        methods={"log": named(_log_interval)} | methods if is_ratio else methods,
        is_ratio=is_ratio,
    )


def rate_statistic(rate: Rate, cells: Cells) -> Statistic:
    """A rate of a matrix that has the truth in its rows and the flagged in column 1."""
    measure = _rate_measure(rate)
    if rate.kind == "count":
        measure = replace(measure, bounds=_bounds(rate, cells.totals.sum()))
    return Statistic(measure, cells)


def rate_statistics_of_each(rate: Rate, cells: Matrices) -> TableStatistics | None:
    """None if their variances or limits take one group at a time. A ratio has no limits here."""
    if cells.tables.need_own_designs:
        return None

    def gradient() -> Array:
        return _rate_gradient(rate, cells.totals.transpose(2, 0, 1)).transpose(1, 2, 0).ravel()

    def score(_: Statistic) -> Reach:
        return Reach(partial(_extremes_of_each, rate, cells, values), "score")  # type: ignore[arg-type]

    measure, values = _rate_measure(rate), rate(*cells.counts)
    lines: Any = TableLines(cells, values, gradient, not rate.depends_on_prevalence)  # type: ignore[arg-type]
    if not measure.proportion:
        measure = replace(measure, interval=score)
    batch = TableStatistics(measure, cells.tables, lines)
    batch.design = MatrixDesign(cells)
    return batch


def rate_limits_of_each(rate: Rate, cells: Matrices, level: float) -> Array | None:
    """The default intervals, shaped (2, groups). None if they need one group at a time."""
    if (batch := rate_statistics_of_each(rate, cells)) is None:
        return None
    if rate.kind == "ratio":
        return _plain_limits_of_each(rate, cells.counts, level) if cells.plain else None
    with np.errstate(divide="ignore", invalid="ignore"):  # A group may lack a class.
        return batch.limits_of_each(level)


def _extremes_of_each(rate: Rate, cells: Matrices, values: Array, reaches: Array) -> Array:
    groups = copies = np.arange(len(values))
    if cells.plain:  # Equal counts then have equal limits.
        _, groups, copies = np.unique(cells.counts, return_index=True, return_inverse=True, axis=1)
    blocks = np.array_split(groups, -(-len(groups) // REGIONS_AT_ONCE))
    regions = ScoreRegion.of_each(cells, 3 if rate.depends_on_prevalence else 2, blocks)
    numbers = np.array([sum(cells.counts), values, reaches])[..., None]
    pairs = zip(regions, blocks, strict=True)
    found = [_extremes(rate, region, *numbers[:, block]) for region, block in pairs]
    return np.concatenate(found, axis=1)[:, copies.ravel()]


def _plain_limits_of_each(rate: Rate, counts: tuple[Array, ...], level: float) -> Array:
    @cache
    def limits_of(tp: float, fp: float, fn: float, tn: float) -> tuple[float, ...]:
        statistic = rate_statistic(rate, Cells(np.array([[tn, fp], [fn, tp]])))
        return (math.nan,) * 2 if math.isnan(statistic.value) else statistic.limits_at(level)[:2]

    return np.array(list(map(limits_of, *(count.tolist() for count in counts)))).T


def share_of_rows(label: str, cells: Cells, hits: Array) -> Statistic:
    """The share of the weight on the rows under a mask."""
    shape = int(cells.row_classes.max()) + 1, 2
    table = Cells.tabulate(cells.need_rows(label), 2 * cells.row_classes + hits, shape)
    table.truth = cells.truth
    masks = np.broadcast_to([False, True], shape), np.ones(shape, np.bool_)
    return Statistic(proportion(label, *masks), table)


def corrected_rate(
    rate: Rate, cells: Cells, with_rows: Cells, without_rows: Cells, *alternatives: Cells
) -> Statistic:
    """A rate of a matrix without its optimism, whose interval takes in those of `alternatives`.

    These matrices have no rows. What the design does beyond changing each class's effective size
    shows in sample: in the interval `with_rows`, against the one `without_rows`.
    """
    estimated = rate_statistic(rate, cells)

    def design_factor() -> float:
        if with_rows.plain:
            return 1.0
        full, bare = (rate_statistic(rate, c).limits_at(0.95) for c in (with_rows, without_rows))
        width = bare.high - bare.low
        ratio = (full.high - full.low) / width if 0 < width < math.inf else 1.0
        return ratio if 0 < ratio < math.inf else 1.0

    def interval(_: Statistic) -> Reach:
        factor, others = design_factor(), (rate_statistic(rate, each) for each in alternatives)
        defined = [estimated, *(other for other in others if not math.isnan(other.value))]

        def limits(z: float) -> tuple[float, float]:
            lows, highs, _ = zip(*(each.limits(z * factor) for each in defined), strict=True)
            return min(lows), max(highs)

        return Reach(limits, f"corrected {estimated.reach.method}")

    def of_estimated(method: Any) -> Any:
        return lambda _, level: method(estimated, level)

    methods = {name: of_estimated(method) for name, method in estimated.methods.items()}
    measure = replace(estimated.measure, interval=interval, methods=methods, proportion=None)
    return Statistic(measure, cells, estimated.line)


def probability_after(ratio: Statistic, prevalence: float) -> Statistic:
    """Bayes's rule on a likelihood ratio, and on the ends of each of its intervals."""
    against = (1 - prevalence) / prevalence

    def after(likelihood_ratio: Any) -> Any:
        with np.errstate(divide="ignore"):
            return 1 / (1 + np.divide(against, likelihood_ratio))

    def interval(_: Statistic) -> Reach:
        limits, method = ratio.reach
        return Reach(lambda z: tuple(after(limits(z))), method)

    def carried_over(method: Any) -> Any:
        def limits(_: Statistic, level: float) -> Limits:
            low, high, name = method(ratio, level)
            return Limits(after(low), after(high), name)

        return limits

    line = ratio.line.mapped(after, against / (against + ratio.value) ** 2)
    measure = Measure(
        f"probability after the test at prevalence {prevalence:g}",
        lambda _: line,
        interval,
        better=None,
        compared_by_limits=True,
        methods={name: carried_over(method) for name, method in ratio.methods.items()},
    )
    return Statistic(measure, ratio.cells)
