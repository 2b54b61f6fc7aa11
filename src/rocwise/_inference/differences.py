"""How uncertain the difference between two statistics is, or between one and a number."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rocwise._inference.bootstrap import Resampling, spread
from rocwise._inference.distributions import last_true
from rocwise._inference.influence import row_covariance
from rocwise._inference.statistic import ROUNDING, Statistic

Term = Statistic | float
# A class with fewer independent rows than this is too small to trust when it shows no variance.
SMALL_CLASS = 30
LARGEST_STATISTIC = 1e4


class Normal(NamedTuple):
    """A difference with a standard error."""

    difference: float
    error: float
    freedom: float
    method: str
    may_pass: bool = True

    def limits(self, z: float) -> tuple[float, float]:
        return self.difference - z * self.error, self.difference + z * self.error

    def distance(self, null: float) -> float:
        """How many standard errors the difference lies above the null value."""
        gap = self.difference - null
        if self.error:
            return gap / self.error
        return gap * math.inf if gap else 0.0


class Combined(NamedTuple):
    """A difference whose limits combine those of its two terms (Zou and Donner 2008).

    `may_pass` is False if the sample says too little to pass a gate on it.
    """

    difference: float
    terms: tuple[Term, Term]
    freedom: float
    method: str = "score"
    correlation: float = 0
    may_pass: bool = True

    def limits(self, z: float) -> tuple[float, float]:
        first, second = map(value_of, self.terms)
        (low1, high1), (low2, high2) = (_limits_of(term, z) for term in self.terms)
        if math.isinf(self.difference):
            return low1 - high2, high1 - low2
        down = self._joint_reach(first - low1, high2 - second)
        up = self._joint_reach(high1 - first, second - low2)
        return self.difference - down, self.difference + up

    def _joint_reach(self, a: float, b: float) -> float:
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


def value_of(term: Term) -> float:
    return term.value if isinstance(term, Statistic) else term


def bounds_of(term: Term) -> tuple[float, float]:
    return term.bounds if isinstance(term, Statistic) else (term, term)


def _limits_of(term: Term, z: float) -> tuple[float, float]:
    return term.limits(z)[:2] if isinstance(term, Statistic) else (term, term)


def difference_of(
    terms: tuple[Term, Term], method: str | None, plan: Resampling, *, paired: bool
) -> Normal | Combined:
    """The first term minus the second, with the kind of limits that suits them."""
    statistics = [term for term in terms if isinstance(term, Statistic)]
    lead, difference = statistics[0], value_of(terms[0]) - value_of(terms[1])
    freedom = min(term.degrees_of_freedom for term in statistics)
    resample = method == "bootstrap" if method else not all(term.smooth for term in statistics)
    name = "bootstrap" if resample else lead.variance_method
    if math.isnan(difference) or (paired and (lead is terms[1] or lead.same_as(statistics[1]))):
        return Normal(difference, 0, math.inf, name)

    def large() -> bool:
        return all(term.class_sizes.min() >= SMALL_CLASS for term in statistics)

    if method is None and len(statistics) == 1:
        varies = lead.has_spread() if lead.smooth else lead.value not in lead.bounds
        name = lead.limits(2).method
        return Combined(difference, terms, freedom, name, may_pass=varies or large())
    if math.isinf(difference):
        return Combined(difference, terms, freedom, may_pass=large())

    if paired:
        variance, test_freedom = _paired_variance(statistics, plan, resample=resample), freedom
    else:
        variance, test_freedom = _unpaired_variance(statistics, plan, resample=resample)
    if not variance > (ROUNDING * max(abs(term.value) for term in statistics)) ** 2:
        # No variance at all says that the sample is too small to show one, not that none exists.
        return Combined(difference, terms, freedom, may_pass=large())
    if method is None and all(term.compared_by_limits for term in statistics):
        correlation = _correlation(lead, statistics[1], variance) if paired else 0
        return Combined(difference, terms, freedom, correlation=correlation)
    return Normal(difference, math.sqrt(variance), test_freedom, name)


def _paired_variance(statistics: list[Statistic], plan: Resampling, *, resample: bool) -> float:
    first, second = statistics
    stratified = first.stratified and second.stratified
    stratified = stratified and np.array_equal(first.cells.strata, second.cells.strata)
    if resample:
        plan = replace(plan, stratified=stratified, paired=True)
        return spread(first.replicates(plan) - second.replicates(plan)) ** 2
    gaps = first.influence() - second.influence()
    return row_covariance(first.cells, gaps[None], stratified=stratified).item()


def _correlation(first: Statistic, second: Statistic, variance_of_difference: float) -> float:
    if not (first.has_spread() and second.has_spread()):
        return 0
    covariance = (first.variance + second.variance - variance_of_difference) / 2
    return min(max(covariance / math.sqrt(first.variance * second.variance), -1), 1)


def _unpaired_variance(
    statistics: list[Statistic], plan: Resampling, *, resample: bool
) -> tuple[float, float]:
    """The variance of the difference, and Welch's degrees of freedom as pROC counts them."""
    variances, freedoms = [], []
    for stream, term in enumerate(statistics):
        own = replace(plan, stratified=term.stratified, seed=2 * int(plan.seed or 0) + stream)
        variances.append(spread(term.replicates(own)) ** 2 if resample else term.variance)
        freedoms.append(max(min(term.degrees_of_freedom, term.cells.sizes.sum() - 1), 1))
    if len(statistics) == 1 or not sum(variances) > 0:
        return sum(variances), statistics[0].degrees_of_freedom
    shares = np.array(variances) / sum(variances)
    return sum(variances), float(1 / (shares**2 / freedoms).sum())
