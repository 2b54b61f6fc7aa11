"""Normal and t quantiles, and a root finder. SciPy is loaded only for t."""

import math
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from rocwise._kernels.jit import Array


@lru_cache(256)
def critical_value(level: float, freedom: float = math.inf) -> float:
    """How many standard errors a two-sided interval of this level reaches."""
    if freedom == math.inf:
        return -NormalDist().inv_cdf((1 - level) / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, (1 - level) / 2))


def critical_values(level: float, freedoms: Array) -> Array:
    distinct, which = np.unique(freedoms, return_inverse=True)
    return np.array([critical_value(level, each) for each in distinct.tolist()])[which]


def upper_tail(statistic: float, freedom: float = math.inf) -> float:
    """The probability of a larger value."""
    if freedom == math.inf:
        return math.erfc(statistic / math.sqrt(2)) / 2
    from scipy.special import stdtr

    return float(stdtr(freedom, -statistic))


def level_of(z: float, freedom: float) -> float:
    """The inverse of `critical_value`, kept under 1."""
    return min(1 - 2 * upper_tail(z, freedom), 1 - 1e-15)


def last_true(
    holds: Callable[[float], bool], inside: float, outside: float, steps: int = 55
) -> float:
    """Bisect for the point between `inside` and `outside` where a condition stops holding."""
    for _ in range(steps):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
