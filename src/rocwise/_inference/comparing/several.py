"""Tests of several estimates at once."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rocwise._common.recorded import Recorded
from rocwise._common.references import Cited
from rocwise._common.text import p_value_text
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.paired import on_common_rows, on_sampled_rows
from rocwise._inference.distributions import upper_tail
from rocwise._inference.reader_means import CaseErrors, Components, sampled_readers
from rocwise._inference.statistic import ROUNDING, Statistic
from rocwise._kernels.jit import Array

ADJUSTMENTS = ("holm", "bonferroni", "none", None)
# The widest of several normal deviates is drawn so often, which fixes its quantile to about 0.01.
DRAWS = 50_000


@dataclass(frozen=True)
class JointTest(Recorded, Cited):
    """A test that all the estimates are equal. `name` says what kind of number `statistic` is."""

    statistic: float
    df: int
    p_value: float
    method: str
    name: str = "chi-squared"

    def __str__(self) -> str:
        result = f"{self.name} {self.statistic:.3f} on {self._df_text()} df"
        return f"{result}, p {p_value_text(self.p_value)} ({self.method})"

    __repr__ = __str__

    def _df_text(self) -> str:
        return str(self.df)


@dataclass(frozen=True, repr=False)
class FTest(JointTest):
    """A joint test whose statistic is F, on `df` and `denominator_df` degrees of freedom."""

    denominator_df: float = math.inf

    def _df_text(self) -> str:
        return f"{self.df} and {self.denominator_df:.1f}"


class GapMoments(NamedTuple):
    """Of each statistic's gap to the first: the covariance, and each class's sum of squares."""

    covariance: Array
    by_class: Array


def adjusted(p_values: Array, adjust: str | None) -> Array:
    """P-values that hold the family-wise error rate: "holm", "bonferroni" or None."""
    count = np.count_nonzero(~np.isnan(p_values))
    if adjust != "holm":
        return np.minimum(p_values * (count if adjust == "bonferroni" else 1), 1)
    order, result = p_values.argsort(), np.empty(len(p_values))
    result[order] = np.maximum.accumulate(p_values[order] * (count - np.arange(len(order))))
    return np.minimum(result, 1)


def joint_level(statistics: Iterable[Statistic], level: float) -> float:
    """The level at which the intervals of statistics of the same rows all hold, with `level`."""
    count, varied = 0, []
    for statistic in statistics:
        count, sampled = count + 1, statistic.as_sampled()
        varied += [sampled.line.influence] if statistic.has_spread() else []
    own = level ** (1 / count)  # If independent, as those that show no spread are taken to be.
    if len(varied) < 2:
        return own
    covariance = sampled.design.row_covariance(np.array(varied))
    errors = np.sqrt(covariance.diagonal())
    correlation = np.eye(count)
    correlation[: len(varied), : len(varied)] = covariance / np.outer(errors, errors)
    generator, centre = np.random.default_rng(0), np.zeros(count)
    draws = generator.multivariate_normal(centre, correlation, DRAWS, "ignore", method="eigh")
    widest = np.quantile(np.abs(draws).max(axis=1), level)
    return min(max(1 - 2 * upper_tail(widest), level), own)


def joint_test(
    statistics: list[Statistic],
    pairs: Sequence[Comparison],
    method: str | None,
    moments: Callable[[], GapMoments] | None = None,
) -> JointTest:
    """Of statistics of the same rows, given the two-sided test of equality of every pair.

    `moments` gives their `gap_moments`, if those were worked out for many tables at once.
    """
    if len(pairs) == 1:
        return pair_as_joint(pairs[0])
    by_variance = method in ("delong", "delta") or (
        not method and all(each.smooth and not each.compared_by_limits for each in statistics)
    )
    found = None
    if by_variance and pairs[0].scale == "difference":
        if moments is None:
            statistics = on_sampled_rows(statistics)
            moments = partial(_moments_on_common_rows, statistics)
        found = hotelling_test(statistics, moments)
    return found or range_test([pair.p_value for pair in pairs], len(statistics))


def reader_joint_test(
    means: list[Statistic], pairs: Sequence[Comparison], method: str | None, plan: Resampling
) -> JointTest:
    """The F test of Obuchowski and Rockette (1995), on Hillis's (2007) degrees of freedom.

    Its mean squares are sums over the gaps between each modality and the mean of all. It needs
    the same readers in each, so other designs get the test of the clearest pair.
    """
    from scipy.special import chdtrc, fdtrc

    count, df = len(means), len(means) - 1
    if count == 2:
        return pair_as_joint(pairs[0])
    by_range = range_test([pair.p_value for pair in pairs], count)
    if len(set(map(sampled_readers, means))) > 1 or pairs[0].scale == "ratio":
        return by_range
    values = np.array([mean.value for mean in means])
    if not np.isfinite(values).all():
        return by_range
    errors = CaseErrors(means, plan, resample=method == "bootstrap")
    gaps = [errors.components(factors) for factors in np.eye(count) - 1 / count]
    readers, cases = sum(gap.readers for gap in gaps), sum(gap.cases for gap in gaps)
    reader_freedom = df * max(len(sampled_readers(means[0])) - 1, 1)
    total = Components(readers, cases, readers**2 / reader_freedom, df * gaps[0].case_freedom)
    if not total.variance > ROUNDING**2:
        return by_range
    statistic, name = float(count * values.var() / total.variance), f"joint {errors.method}"
    if total.freedom == math.inf:
        return JointTest(df * statistic, df, float(chdtrc(df, df * statistic)), name)
    p_value = float(fdtrc(df, total.freedom, statistic))
    return FTest(statistic, df, p_value, name, "F", total.freedom)


def pair_as_joint(pair: Comparison) -> JointTest:
    """Two estimates are all equal exactly if the one pair is."""
    deviate = _deviate(pair.p_value) if pair.p_value else pair.statistic
    return JointTest(deviate**2, 1, pair.p_value, pair.method)


def _deviate(p_value: float) -> float:
    """The normal deviate that has this two-sided p-value."""
    return math.nan if math.isnan(p_value) else abs(NormalDist().inv_cdf(max(p_value / 2, 1e-300)))


def range_test(p_values: Sequence[float], count: int) -> JointTest:
    """The test of Tukey and Kramer (1956): the clearest pair, against the range of `count` normals.

    It needs only the pairs' two-sided p-values, so it holds wherever their tests do.
    """
    from scipy.special import ndtr

    least = min((p for p in p_values if not math.isnan(p)), default=math.nan)
    span = math.sqrt(2) * _deviate(least)
    # Given the highest of them, the chance that another lies more than the span below it.
    highest, step = np.linspace(-9, span + 9, 2001, retstep=True)
    below = ndtr(highest)
    with np.errstate(divide="ignore"):
        beyond = -np.expm1((count - 1) * np.log1p(-ndtr(highest - span) / below))
    density = count * np.exp(-(highest**2) / 2) / math.sqrt(2 * math.pi) * below ** (count - 1)
    p_value = float(np.clip((density * beyond).sum() * step, least, 1))
    return JointTest(span, count - 1, p_value, "joint tukey", "range")


def gap_moments(statistics: Sequence[Statistic]) -> GapMoments:
    lead, *others = statistics
    influences = np.array([other.line.influence for other in others]) - lead.line.influence
    covariance = lead.design.row_covariance(influences, within_classes=lead.line.within_classes)
    return GapMoments(covariance, lead.design.squares_by_class(influences))


def _moments_on_common_rows(statistics: list[Statistic]) -> GapMoments:
    """Rates that keep no rows meet only two at a time, so the pairs' variances must serve."""
    rows, count = statistics[0].cells.rows, len(statistics)
    if rows is not None and (rows.summed is None or rows is statistics[1].cells.rows):
        return gap_moments(statistics)
    variances, by_class = np.zeros((count, count)), []
    for i, j in combinations(range(count), 2):
        pair = gap_moments(on_common_rows([statistics[i], statistics[j]]))
        variances[i, j] = variances[j, i] = pair.covariance.item()
        by_class += [pair.by_class] if i == 0 else []
    to_lead = variances[0, 1:]
    return GapMoments((to_lead + to_lead[:, None] - variances[1:, 1:]) / 2, np.sum(by_class, 0))


def hotelling_test(
    statistics: list[Statistic], moments: Callable[[], GapMoments]
) -> JointTest | None:
    """The statistic of DeLong, DeLong and Clarke-Pearson (1988), with Hotelling's (1931) F.

    None if the rows are too few to show the covariance that it needs.
    """
    from scipy.special import fdtrc

    lead, *others = statistics
    gaps = np.array([other.value - lead.value for other in others])
    if not np.isfinite(gaps).all():
        return None
    covariance, by_class = moments()
    if not np.isfinite(covariance).all():
        return None
    # Models that rank alike add no degree of freedom.
    variances, axes = np.linalg.eigh(covariance)
    varied = variances > max(1e-10 * variances.max(), ROUNDING**2)
    df = int(np.count_nonzero(varied))
    if not df or np.abs(gaps @ axes[:, ~varied]).sum() > 1e-4 * np.abs(gaps).sum():
        return None
    freedom = _covariance_freedom(lead, by_class)
    if (remaining := freedom - df + 1) < df:
        return None
    statistic = float(((gaps @ axes[:, varied]) ** 2 / variances[varied]).sum())
    p_value = float(fdtrc(df, remaining, statistic * remaining / (freedom * df)))
    return JointTest(statistic, df, p_value, f"joint {lead.measure.variance_method}", "T-squared")


def _covariance_freedom(lead: Statistic, shares: Array) -> float:
    """Satterthwaite's (1946) degrees of freedom, from each class's share of the variance."""
    sizes = lead.class_sizes
    if len(shares) != len(sizes):
        shares, sizes = shares.sum(keepdims=True), sizes.min(keepdims=True)
    freedom = shares.sum() ** 2 / (shares**2 / np.maximum(sizes - 1, 1)).sum()
    return min(float(freedom), lead.degrees_of_freedom)
