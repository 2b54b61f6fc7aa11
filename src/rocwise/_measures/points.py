"""Measures that are read off one point of the ROC curve.

Their intervals sweep the score region along the curve. Tests resample them, unless the sample is
large enough to show the curve's slope, and so to give them a gradient.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Literal

import numpy as np

from rocwise._common.errors import check_fraction
from rocwise._inference.design import Design
from rocwise._inference.intervals.envelope import Envelope, region_at
from rocwise._inference.intervals.resolution import unresolved
from rocwise._inference.intervals.rules import ks_reach, wilson
from rocwise._inference.linearization import Linearization
from rocwise._inference.needs import FPR, FPR_PLUS_TPR, TPR, Needs, near
from rocwise._inference.statistic import Measure, Reach, Statistic
from rocwise._kernels.jit import Array
from rocwise._measures.ranking import of_roc_curve
from rocwise._tables import areas
from rocwise._tables.rates import RATES, youden
from rocwise._tables.sample import Sample

# A gradient needs this many rows in all, and this many of each class that it rests on.
LARGE_SAMPLE, ENOUGH_ROWS = 100_000, 100
# The curve's slope is that of a chord which reaches this many standard errors to each side.
CHORD = 4
# A paired test trusts the bootstrap once this many independent rows lie beyond a fixed rate's cut.
ENOUGH_TO_RESAMPLE = 10
# It does not where tied scores move that rate by so many standard errors in one step. With the
# bound at such a step, equal models differed up to 13% of the time.
LEAP = 3


def shows_slope(sample: Sample, rows_in_play: float) -> bool:
    """Whether a measure that rests on so many of its rows can be given a gradient."""
    enough = min(sample.sizes.min(), rows_in_play) >= ENOUGH_ROWS
    return bool(sample.rows is not None and sample.sizes.sum() >= LARGE_SAMPLE and enough)


def jumps_near(sample: Sample, of_class: int, share: float, errors: float = 1) -> bool:
    """Whether chance may move the cut that flags this share of a class across many tied rows.

    Many are more than so many standard `errors` of the share. The measure then takes one of two
    values, and no slope describes it.
    """
    flagged = sample.counts.flagged[of_class]
    error = math.sqrt(share * (1 - share) / Design(sample).class_sizes[of_class]) * flagged[-1]
    first, last = flagged.searchsorted(share * flagged[-1] + np.array([-CHORD, CHORD]) * error)
    steps = np.diff(flagged[max(first - 1, 0) : last + 1])
    return bool(first < last and steps.max() > errors * error)


def _at_a_point(
    sample: Sample,
    formula: Callable[[Array], Array],
    gradient: Callable[[Sample, float], Array],
    rows_in_play: Callable[[float], float],
) -> Linearization:
    value = float(formula(sample.totals))
    slopes = partial(gradient, sample, value) if shows_slope(sample, rows_in_play(value)) else None
    return of_roc_curve(sample, value, formula, slopes)


def gradient_at(totals: Array, cut: float, by_fpr: float, by_tpr: float) -> Array:
    """Of a weighted sum of FPR and sensitivity. A fractional cut flags a part of one column."""
    flagged, weights = (cut - np.arange(totals.shape[1])).clip(0, 1), totals.sum(axis=1)
    rates = np.einsum("ck,k->c", totals, flagged) / weights
    return (flagged - rates[:, None]) * (np.array([by_fpr, by_tpr]) / weights)[:, None]


def rate_at(given: Literal["specificity", "fpr", "sensitivity", "fnr"], bound: float) -> Measure:
    """Sensitivity where a rate of the negatives is bounded or, in the mirror, specificity."""
    mirror, bound = given in ("sensitivity", "fnr"), check_fraction(given, bound, closed=True)
    if given in ("fpr", "fnr"):  # The slack is for sums of weights, and shrinks with the rate.
        x, least, slack = bound, 1 - bound, min(1e-15, 1e-12 * bound)
    else:  # It keeps 1 - 0.9, which rounds below 1/10, from ruling out one error in ten.
        x, least, slack = 1 - bound, bound, 1e-15
    wanted, rarer = "specificity" if mirror else "sensitivity", min(x, least)

    def formula(totals: Array) -> Array:
        return areas.sensitivity_at(areas.mirrored(totals) if mirror else totals, x + slack)

    def cut_of(sample: Sample) -> int:
        fp, tp = sample.counts.flagged
        if mirror:
            return int(tp.searchsorted((least - 1e-15) * tp[-1]))
        return int(fp.searchsorted((x + slack) * fp[-1], "right")) - 1

    def envelope_of(sample: Sample) -> Envelope:
        return Envelope(sample, cut_of(sample), mirror=mirror)

    def gradient(sample: Sample, _: float) -> Array:
        envelope = envelope_of(sample)
        reach = CHORD * math.sqrt(x * (1 - x) / envelope.sizes[0])
        ends = np.clip([x - reach, x + reach], 0, 1)
        slope = (np.diff(envelope.height(ends)) / np.diff(ends)).item()
        by_fpr, by_tpr = (-1, slope) if mirror else (-slope, 1)
        return gradient_at(sample.totals, cut_of(sample), by_fpr, by_tpr)

    def rows_along(statistic: Statistic) -> Array:
        return statistic.class_sizes[-int(mirror)]

    jumps = partial(jumps_near, of_class=int(mirror), share=least if mirror else x)

    def linearize(sample: Sample) -> Linearization:
        rows = sample.sizes[int(mirror)] * rarer
        if shows_slope(sample, rows) and jumps(sample):
            rows = 0
        return _at_a_point(sample, formula, gradient, lambda _: rows)

    def eludes_resamples(statistic: Statistic) -> bool:
        """They cannot show how far a cut may move that few rows lie beyond, or that may leap."""
        has_few_beyond = rows_along(statistic) * rarer < ENOUGH_TO_RESAMPLE
        return bool(has_few_beyond) or jumps(statistic.data, errors=LEAP)

    return Measure(
        f"{wanted} at {RATES[given].label} {bound:.15g}",
        linearize,
        lambda statistic: Reach(partial(envelope_of(statistic.data).limits, x), "score"),
        needs=near(TPR, least) if mirror else near(FPR, x),
        citation="Linnet 1987",
        compared_by_limits=eludes_resamples,
        caveat=lambda statistic: unresolved(x, rows_along(statistic), of_positives=mirror),
        of_each=methodcaller("each", formula),
    )


def _rates(sample: Sample, cut: int) -> Array:
    flagged = sample.counts.flagged
    return flagged[:, cut] / flagged[:, -1]


def _cut_reaching(sample: Sample, progress: float) -> int:
    """The first cut whose FPR and sensitivity add up to `progress`. At 1, FPR equals FNR."""
    cuts = range(len(sample.counts.tp) - 1)
    return bisect_left(cuts, progress, key=lambda cut: _rates(sample, cut).sum())


def _equal_error_gradient(sample: Sample, value: float) -> Array:
    crossing = _cut_reaching(sample, 1)
    reach = CHORD * math.sqrt(value * (1 - value) * (1 / region_at(sample, crossing).sizes).sum())
    first, last = (_cut_reaching(sample, 1 + step) for step in (-reach, reach))
    run, rise = _rates(sample, last) - _rates(sample, max(first - 1, 0))
    before, after = (_rates(sample, cut).sum() for cut in (crossing - 1, crossing))
    cut = crossing - (after - 1) / (after - before)
    return gradient_at(sample.totals, cut, rise / (run + rise), -run / (run + rise))


def _equal_error_interval(statistic: Statistic) -> Reach:
    sample, value = statistic.data, statistic.value
    envelope = Envelope(sample, _cut_reaching(sample, 1), straight=True)

    def limits(z: float) -> tuple[float, float]:
        # Zoom in on both places where the line of equal errors leaves the envelope.
        inner, outer, ends = np.full(2, value), np.array([0.0, 1.0]), np.arange(2)
        sides, steps = np.array([1.0, -1.0]), np.arange(17)[:, None] / 16
        for _ in range(7):
            rates = inner + steps * (outer - inner)
            plausible = sides * (envelope.limit(rates[1:-1], sides * z) - (1 - rates[1:-1])) >= 0
            last = np.logical_and.accumulate(plausible).sum(axis=0)
            inner, outer = rates[last, ends], rates[last + 1, ends]
        return inner[0], inner[1]

    return Reach(limits, "score")


EQUAL_ERROR_RATE = Measure(
    "equal error rate",
    lambda sample: _at_a_point(
        sample,
        areas.equal_error_rate,
        _equal_error_gradient,
        lambda value: sample.sizes.max() * value,
    ),
    _equal_error_interval,
    better="lower",
    needs=near(FPR_PLUS_TPR, 1),
    of_each=methodcaller("each", areas.equal_error_rate),
)


def _widest_gap(sample: Sample) -> tuple[int, int]:
    """Its first cut, and 1 if more of the positives are flagged there or else -1."""
    gaps = sample.counts.rates([youden])[0]
    cut = areas.first_highest(np.abs(gaps))
    return cut, 1 if gaps[cut] >= 0 else -1


def _ks_gradient(sample: Sample, _: float) -> Array:
    cut, sign = _widest_gap(sample)
    return gradient_at(sample.totals, cut, -sign, sign)


def _ks_interval(statistic: Statistic) -> Reach:
    cut, sign = _widest_gap(statistic.data)
    region, value = region_at(statistic.data, cut), statistic.value
    distinct, flagged = statistic.data.n_scores, statistic.data.counts.flagged
    # With tied scores, the cut next door can have a narrower gap and yet a higher upper limit.
    nearby = slice(max(cut - 1, 0), cut + 2)

    def gaps(cuts: slice, z: float) -> Array:
        rates = (flagged[:, cuts] / flagged[:, -1:]).clip(0, 1)[..., None]
        fpr, tpr = wilson(rates, region.sizes[:, None, None], z * region.directions[:, None])
        return tpr - fpr

    def limits(z: float) -> tuple[float, float]:
        down, up = ks_reach(value, region.sizes, distinct, z)
        low = (sign * gaps(slice(cut, cut + 1), down)).min()
        return max(low, 0), np.abs(gaps(nearby, up)).max()

    return Reach(limits, "score")


KS = Measure(
    "KS",
    lambda sample: _at_a_point(sample, areas.ks, _ks_gradient, lambda _: math.inf),
    _ks_interval,
    needs=Needs("cuts"),
    citation="Smirnov 1939",
    of_each=methodcaller("each", areas.ks),
)
