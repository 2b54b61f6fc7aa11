"""Which interval and test suit two statistics, or one and a number."""

import math
from dataclasses import replace

import numpy as np

from rocwise._common.errors import InputError
from rocwise._inference.bootstrap import Resampling, spread
from rocwise._inference.comparing.contrasts import (
    Anchored,
    Combined,
    Contrast,
    Scale,
    Tails,
    Term,
    Wald,
    same_tail,
)
from rocwise._inference.comparing.gate import Guarded
from rocwise._inference.comparing.pair import Pair
from rocwise._inference.comparing.paired_rates import MatchedPairs, mcnemar
from rocwise._inference.reader_means import CaseErrors, ReaderMean, parts_of
from rocwise._inference.statistic import Statistic, is_spread

# Fewer clusters often show a correlation near 1 by chance, under which two wide intervals cancel.
FREEDOM_FOR_CORRELATION = 6.5


def paired_contrast(
    pair: Pair, scale: Scale, method: str | None, plan: Resampling, *, gate: bool
) -> Contrast:
    """The first minus the second, of the same rows. A `gate` gets limits that are safe for one."""
    first, second = statistics = pair.statistics
    combined, resample = Combined((first, second), scale), _resamples(statistics, method)
    name = "bootstrap" if resample else first.measure.variance_method
    if math.isnan(first.value) or math.isnan(second.value):
        return Wald(math.nan, math.nan, math.inf, method or name)
    if isinstance(first, ReaderMean) or isinstance(second, ReaderMean):
        return _of_readers(statistics, scale, method, plan, gate=gate)
    if method == "mcnemar":
        return mcnemar(statistics, scale)
    if pair.are_one():
        return Wald(0.0, 0, math.inf, name)
    matched = method is None and pair.traits.share_their_rows
    if matched and pair.traits.are_plain:
        return _matched_pairs(pair, scale)
    if not math.isfinite(combined.difference):
        return combined

    seen = pair.spread(scale, plan if resample else None)
    is_late, freedom = pair.traits.have_few_survivors, combined.freedom
    if (resample or is_late) and method is None:  # A small class gives a rough variance.
        sizes = first.design.class_sizes if is_late else first.effective_sizes
        freedom = min(freedom, max(float(sizes.min()) - 1, 1))
    base: Contrast
    if not seen.varies:
        # No variance at all says that the sample is too small to show one, not that none exists.
        base = replace(combined, correlation=seen.correlation)
    elif matched:
        base = _matched_pairs(pair, scale)
    elif method or not any(each.compared_by_limits for each in statistics):
        base = Wald(combined.difference, math.sqrt(seen.variance), freedom, name)
    else:
        base = replace(combined, correlation=seen.correlation)
    is_predictive = method is None and pair.traits.are_predictive_values and not matched
    is_rough = isinstance(base, Combined) and base.freedom < FREEDOM_FOR_CORRELATION
    if not seen.varies or (gate and method is None) or (is_rough and not is_predictive):
        effects = zip(pair.row_effects(), statistics, strict=True)
        return Guarded.around(base, seen, max(e * scale.slope(each.value) for e, each in effects))
    if is_predictive:
        score = pair.generalized_score()
        score = math.copysign(same_tail(abs(score), freedom, base.freedom), score)
        return Anchored(base, Tails.of(score, base.freedom), "kosinski")
    return base


def _matched_pairs(pair: Pair, scale: Scale) -> MatchedPairs:
    both, first_only, second_only, size = pair.matched_counts()
    freedom = pair.statistics[0].degrees_of_freedom
    return MatchedPairs(both, first_only, second_only, size, scale, freedom)


def _of_readers(
    means: list[Statistic], scale: Scale, method: str | None, plan: Resampling, *, gate: bool
) -> Contrast:
    """Obuchowski and Rockette's (1995) t test. One of the two may be a plain statistic."""
    if method == "mcnemar":
        raise InputError("McNemar's test is of two rates, not of means. Leave out the method.")
    combined = Combined((means[0], means[1]), scale)
    if not math.isfinite(combined.difference):
        return combined
    slopes = [scale.slope(mean.value) for mean in means]
    errors = CaseErrors(means, plan, resample=method == "bootstrap")
    found = errors.components([slopes[0], -slopes[1]])
    if math.isnan(found.variance):
        return combined
    if not is_spread(found.variance, slopes[0] * means[0].value):
        # Every reader shows the same difference, so the first can speak for them all.
        firsts = Pair([parts_of(mean)[0] for mean in means])
        return paired_contrast(firsts, scale, method, plan, gate=gate)
    return Wald(combined.difference, math.sqrt(found.variance), found.freedom, errors.method)


def _resamples(statistics: list[Statistic], method: str | None) -> bool:
    return method == "bootstrap" if method else not all(each.smooth for each in statistics)


def unpaired_contrast(
    terms: tuple[Term, Term],
    scale: Scale,
    method: str | None,
    plan: Resampling,
    correlation: float = 0,
) -> Contrast:
    """The first term minus the second, where one is a number or each has rows of its own."""
    statistics = [term for term in terms if isinstance(term, Statistic)]
    combined, resample = Combined(terms, scale, correlation), _resamples(statistics, method)
    name = "bootstrap" if resample else statistics[0].measure.variance_method
    if any(math.isnan(each.value) for each in statistics):
        return Wald(math.nan, math.nan, math.inf, name)
    if len(statistics) == 1:
        combined = replace(combined, method=statistics[0].limits(2).method)
    if method is None or not math.isfinite(combined.difference):
        return combined

    variances, freedoms = np.zeros(len(statistics)), []
    for stream, each in enumerate(statistics):
        own = replace(
            plan, within_classes=each.line.within_classes, seed=2 * int(plan.seed or 0) + stream
        )
        variance = spread(each.replicates(own)) ** 2 if resample else each.variance
        variances[stream] = variance * scale.slope(each.value) ** 2
        freedoms.append(max(min(each.degrees_of_freedom, each.cells.sizes.sum() - 1), 1))
    variance = variances.sum() - 2 * correlation * math.sqrt(variances.prod())
    if not is_spread(variance, max(each.value * scale.slope(each.value) for each in statistics)):
        return combined
    # Welch's degrees of freedom, as pROC counts them.
    welch = float(variances.sum() ** 2 / (variances**2 / freedoms).sum())
    freedom = combined.freedom if len(statistics) == 1 or correlation else welch
    return Wald(combined.difference, math.sqrt(variance), freedom, name)
