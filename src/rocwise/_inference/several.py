"""Tests of several estimates at once."""

import math
from dataclasses import dataclass

import numpy as np

from rocwise._core.text import p_value_text
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.influence import row_covariance
from rocwise._inference.statistic import ROUNDING, Statistic
from rocwise._kernels.jit import Array

ADJUSTMENTS = ("holm", "bonferroni", "none", None)


@dataclass(frozen=True)
class JointTest:
    """A chi-squared test that all the estimates are equal."""

    statistic: float
    df: int
    p_value: float
    method: str

    def __str__(self) -> str:
        result = f"chi-squared {self.statistic:.3f} on {self.df} df, p {p_value_text(self.p_value)}"
        return f"{result} ({self.method})"

    __repr__ = __str__


def adjusted(p_values: Array, adjust: str | None) -> Array:
    """P-values that hold the family-wise error rate: "holm", "bonferroni" or None."""
    count = np.count_nonzero(~np.isnan(p_values))
    if adjust != "holm":
        return np.minimum(p_values * (count if adjust == "bonferroni" else 1), 1)
    order, result = p_values.argsort(), np.empty(len(p_values))
    result[order] = np.maximum.accumulate(p_values[order] * (count - np.arange(len(order))))
    return np.minimum(result, 1)


def joint_test(statistics: list[Statistic], plan: Resampling) -> JointTest:
    """For AUCs of the same rows, the test of DeLong, DeLong and Clarke-Pearson (1988)."""
    from scipy.special import chdtrc, fdtrc

    lead, others = statistics[0], statistics[1:]
    gaps = np.array([other.value - lead.value for other in others])
    if lead.smooth:
        influences = np.array([other.influence() for other in others]) - lead.influence()
        covariance = row_covariance(lead.cells, influences, stratified=lead.stratified)
        method = f"joint {lead.variance_method}"
    else:
        plan = Resampling(plan.n_resamples, plan.seed, lead.stratified, paired=True)
        replicates = np.array([other.replicates(plan) for other in others]) - lead.replicates(plan)
        covariance = np.atleast_2d(np.cov(replicates[:, np.isfinite(replicates).all(axis=0)]))
        method = "joint bootstrap"
    if not (np.isfinite(gaps).all() and np.isfinite(covariance).all()):
        return JointTest(math.nan, len(gaps), math.nan, method)
    # Models that rank alike add no degree of freedom.
    variances, axes = np.linalg.eigh(covariance)
    varied = variances > max(1e-10 * variances.max(), ROUNDING**2)
    df = int(np.count_nonzero(varied))
    if not df:
        return JointTest(0.0, 0, math.nan if gaps.any() else 1.0, method)
    statistic = float(((gaps @ axes[:, varied]) ** 2 / variances[varied]).sum())
    freedom = lead.degrees_of_freedom
    if freedom == math.inf:
        return JointTest(statistic, df, float(chdtrc(df, statistic)), method)
    remaining = freedom - df + 1  # Hotelling's form, since few clusters give a rough covariance.
    p_value = fdtrc(df, remaining, statistic * remaining / (freedom * df))
    return JointTest(statistic, df, float(p_value), method)
