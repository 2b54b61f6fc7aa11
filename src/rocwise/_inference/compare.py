"""The difference between two estimates, with its interval and test."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from rocwise._core.cells import Cells
from rocwise._core.errors import InputError, check_choice, check_fraction
from rocwise._core.text import number_text, p_value_text
from rocwise._inference.bootstrap import Resampling, spread
from rocwise._inference.distributions import critical_value, last_true, upper_tail
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.influence import row_covariance
from rocwise._inference.statistic import ROUNDING, Statistic
from rocwise._inference.venkatraman import CurveComparison, RocCurve, venkatraman_test

Verdict = Literal["pass", "fail", "inconclusive"]
# A class with fewer independent rows than this is too small to trust when it shows no variance.
SMALL_CLASS = 30
LARGEST_STATISTIC = 1e4


@dataclass(frozen=True)
class Comparison:
    """The first estimate minus the second. `low` and `high` are two-sided for every alternative.

    `verdict` is "pass" if the interval shows that the first is at most `margin` worse, "fail" if it
    shows that it is worse than that, and else "inconclusive".
    """

    name: str
    difference: float
    low: float
    high: float
    level: float
    statistic: float
    p_value: float
    method: str
    alternative: str
    margin: float
    paired: bool
    verdict: Verdict

    def __str__(self) -> str:
        sided = "" if self.alternative == "two-sided" else ", one-sided"
        margin = f", margin {self.margin:g}" if self.margin else ""
        return (
            f"{self.name} difference {number_text(self.difference)}, {100 * self.level:g}% CI "
            f"{number_text(self.low)} to {number_text(self.high)}, "
            f"p {'' if self.p_value < 1e-15 else '= '}{p_value_text(self.p_value)} "
            f"({self.method}{sided}{margin})"
        )

    __repr__ = __str__


class _Normal(NamedTuple):
    """A difference with a standard error."""

    difference: float
    error: float
    freedom: float
    method: str

    def limits(self, z: float) -> tuple[float, float]:
        return self.difference - z * self.error, self.difference + z * self.error

    def distance(self, null: float) -> float:
        gap = self.difference - null
        return gap / self.error if self.error else math.copysign(math.inf, gap) if gap else 0.0


class _Recovered(NamedTuple):
    """A difference whose limits combine those of its two terms (Zou and Donner 2008)."""

    difference: float
    terms: tuple[Statistic | float, Statistic | float]
    correlation: float
    freedom: float
    method: str

    def limits(self, z: float) -> tuple[float, float]:
        first, second = (term.value if isinstance(term, Statistic) else term for term in self.terms)
        (low1, high1), (low2, high2) = (_ends(term, z) for term in self.terms)
        if math.isinf(self.difference):
            return low1 - high2, high1 - low2
        down, up = (
            self._joint(first - low1, high2 - second),
            self._joint(high1 - first, second - low2),
        )
        return self.difference - down, self.difference + up

    def _joint(self, a: float, b: float) -> float:
        square = a * a + b * b - 2 * self.correlation * a * b
        return math.inf if math.inf in (a, b) else math.sqrt(max(square, 0))

    def distance(self, null: float) -> float:
        """The z at which the interval first reaches the null value."""

        def excludes(z: float) -> bool:
            low, high = self.limits(z)
            return not low <= null <= high

        reach = 1.0
        while reach < LARGEST_STATISTIC and excludes(reach):
            reach *= 2
        return math.copysign(last_true(excludes, 0, reach, steps=40), self.difference - null)


def _ends(term: Statistic | float, z: float) -> tuple[float, float]:
    return term.limits(z)[:2] if isinstance(term, Statistic) else (term, term)


@overload
def compare(first: float, second: float, *arguments: Any, **options: Any) -> Comparison: ...
@overload
def compare(first: RocCurve, second: RocCurve, **options: Any) -> CurveComparison: ...
def compare(  # type: ignore[misc]
    first: Any,
    second: Any,
    alternative: str = "two-sided",
    margin: float = 0,
    paired: bool | None = None,
    *,
    level: float = 0.95,
    method: str | None = None,
    n_resamples: int = 2000,
    seed: int | None = 0,
) -> Comparison | CurveComparison:
    """Test two Estimates against each other, one against a number, or two whole ROC curves.

    `alternative` is "two-sided", "greater" or "less", for first minus second. A `margin` says how
    much worse the first may be, and makes this a one-sided test of non-inferiority. Estimates
    from one `rocwise.models` call are paired; for others, say `paired=True` or `False`.
    `method` can force "delong" (influence values) or "bootstrap".

    >>> import rocwise as rw
    >>> scores = {"a": [8, 7, 6, 3, 5, 4, 2, 1], "b": [7, 2, 6, 3, 8, 4, 5, 1]}
    >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
    >>> rw.compare(m["a"].auc(), m["b"].auc())
    AUC difference 0.375, 95% CI -0.025 to 0.775, p = 0.0662 (paired delong)
    """
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    check_choice("method", method, (None, "delong", "delta", "bootstrap"))
    level, plan = check_fraction("level", level), Resampling(n_resamples, seed)
    if not isinstance(margin, Real) or not 0 <= margin < math.inf:
        raise InputError(
            f"margin is {margin!r}. Say how much worse the first may be, as 0 or more."
        )
    if isinstance(first, RocCurve) and isinstance(second, RocCurve):
        if (alternative, margin, method) != ("two-sided", 0, None):
            raise InputError(
                "A test of whole curves has no sides, margin or method. Compare their .auc()."
            )
        samples = first._roc_sample(), second._roc_sample()
        return venkatraman_test(*samples, plan, paired=_are_paired(*samples, paired))
    terms = _term("first", first), _term("second", second)
    statistics = [term for term in terms if isinstance(term, Statistic)]
    if not statistics:
        raise InputError("Both values are plain numbers. Pass an Estimate, such as ev.auc().")
    paired = len(statistics) == 2 and _are_paired(statistics[0].cells, statistics[1].cells, paired)
    lead, difference = statistics[0], float(first) - float(second)
    sign = -1 if lead.better == "lower" else 1
    if margin and alternative == "two-sided":
        alternative = "greater" if sign > 0 else "less"

    null = -sign * float(margin)
    test, trusted = _choose_test(terms, difference, paired, method, plan)
    if math.isnan(difference):
        low = high = z = math.nan
    else:
        (low, high), z = test.limits(critical_value(level, test.freedom)), test.distance(null)
    tails = {"two-sided": abs(z), "greater": z, "less": -z}
    p_value = upper_tail(tails[alternative], test.freedom) * (1 + (alternative == "two-sided"))
    (floor1, ceiling1), (floor2, ceiling2) = (getattr(t, "bounds", (t, t)) for t in terms)
    low, high = max(low, floor1 - ceiling2), min(high, ceiling1 - floor2)
    worst, best = (low, high) if sign > 0 else (-high, -low)
    verdict: Verdict = "fail" if best < -margin else "inconclusive"
    if worst >= -margin and trusted:
        verdict = "pass"
    design = "" if len(statistics) == 1 else "paired " if paired else "unpaired "
    results = difference, float(low), float(high), level, z, p_value, design + test.method
    name = " and ".join(dict.fromkeys(term.name for term in statistics))
    return Comparison(name, *results, alternative, float(margin), paired, verdict)


def _term(argument: str, value: float) -> Statistic | float:
    if isinstance(value, Estimate):
        return statistic_of(value)
    if not isinstance(value, Real) or not math.isfinite(value):
        kind = repr(value) if isinstance(value, Real) else f"a {type(value).__name__}"
        raise InputError(f"The {argument} is {kind}. Pass a number or an Estimate, as in ev.auc().")
    return float(value)


def _are_paired(first: Cells, second: Cells, paired: bool | None) -> bool:
    rows = first.rows
    if paired is None:
        if first is second or (rows is not None and rows is second.rows):
            return True
        raise InputError(
            "These estimates come from different calls. Pass paired=True if they score the same "
            "rows in the same order, or paired=False if their rows are independent."
        )
    if paired:
        rows, others = (cells.need_rows("A paired test") for cells in (first, second))
        same_truth = rows is others or np.array_equal(first.strata, second.strata)
        if not (rows.same_as(others) and same_truth):
            raise InputError(
                "paired=True, but the estimates differ in their rows, labels, weights or clusters. "
                "Evaluate both scores in one rocwise.models call, or pass paired=False."
            )
    return bool(paired)


def _choose_test(
    terms: tuple[Statistic | float, Statistic | float],
    difference: float,
    paired: bool,
    method: str | None,
    plan: Resampling,
) -> tuple[_Normal | _Recovered, bool]:
    """The test, and whether the sample is informative enough to pass a gate on it."""
    statistics = [term for term in terms if isinstance(term, Statistic)]
    lead, freedom = statistics[0], min(term.degrees_of_freedom for term in statistics)
    by_influence = method != "bootstrap" and (method or all(term.smooth for term in statistics))
    name = lead.variance_method if by_influence else "bootstrap"
    if math.isnan(difference) or (paired and (lead is terms[1] or lead.same_as(statistics[1]))):
        return _Normal(difference, 0, math.inf, name), True
    recovered = _Recovered(difference, terms, 0, freedom, "score")
    if method is None and len(statistics) == 1:
        varies = lead.has_spread() if lead.smooth else lead.value not in lead.bounds
        return recovered._replace(method=lead.limits(2).method), varies or _is_large(lead)
    if math.isinf(difference):
        return recovered, all(map(_is_large, statistics))
    by_limits = method is None and all(term.compared_by_limits for term in statistics)

    if paired:
        variance, correlation = _paired_variance(lead, statistics[1], bool(by_influence), plan)
        recovered = recovered._replace(correlation=correlation)
    else:
        variance, freedom = _unpaired_variance(statistics, bool(by_influence), plan)
    if not variance > (ROUNDING * max(abs(term.value) for term in statistics)) ** 2:
        # No variance at all says that the sample is too small to show one, not that none exists.
        return recovered._replace(correlation=0), all(map(_is_large, statistics))
    return recovered if by_limits else _Normal(difference, math.sqrt(variance), freedom, name), True


def _is_large(statistic: Statistic) -> bool:
    return bool(statistic.class_sizes.min() >= SMALL_CLASS)


def _paired_variance(
    first: Statistic, second: Statistic, by_influence: bool, plan: Resampling
) -> tuple[float, float]:
    """The variance of the difference and, where limits will be combined, the correlation."""
    stratified = first.stratified and second.stratified and _same_strata(first, second)
    if not by_influence:
        plan = replace(plan, stratified=stratified, paired=True)
        return spread(first.replicates(plan) - second.replicates(plan)) ** 2, 0
    gaps = first.influence() - second.influence()
    variance = float(row_covariance(first.cells, gaps[None], stratified=stratified)[0, 0])
    if not (first.compared_by_limits and first.has_spread() and second.has_spread()):
        return variance, 0
    covariance = (first.variance + second.variance - variance) / 2
    return variance, min(max(covariance / math.sqrt(first.variance * second.variance), -1), 1)


def _same_strata(first: Statistic, second: Statistic) -> bool:
    return np.array_equal(first.cells.strata, second.cells.strata)


def _unpaired_variance(
    statistics: list[Statistic], by_influence: bool, plan: Resampling
) -> tuple[float, float]:
    """The variance of the difference, and Welch's degrees of freedom as pROC counts them."""
    variances, freedoms = [], []
    for stream, term in enumerate(statistics):
        own = replace(plan, stratified=term.stratified, seed=2 * int(plan.seed or 0) + stream)
        variances.append(term.variance if by_influence else spread(term.replicates(own)) ** 2)
        freedoms.append(max(min(term.degrees_of_freedom, term.cells.sizes.sum() - 1), 1))
    if len(statistics) == 1 or not sum(variances) > 0:
        return sum(variances), statistics[0].degrees_of_freedom
    shares = np.array(variances) / sum(variances)
    return sum(variances), float(1 / (shares**2 / freedoms).sum())
