"""The rules that turn a value, its variance and an effective size into limits.

Each is a pure function of plain numbers, or of arrays of them, and is continuous in all of them.
`z` is the number of standard errors to reach. docs/formulas.md gives the same formulas.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocwise._kernels.jit import Array

# Keeps 0 / 0 out of formulas that must also serve arrays.
TINY = 1e-300
# On the logit scale, where more would overflow.
LARGEST_REACH = 700
# A sample shows none of some error one time in twenty if three are expected. Wilson's limit allows
# for z² = 3.84 of them, so where each costs a whole row's share, rows can count for this many.
RULE_OF_THREE = 1.25
# With this much of an unseen row, the gamma limit of a sample without errors allows for three.
UNSEEN_ROW = 0.7
# How much further a slope's interval reaches away from 0. Fitted to simulations.
SLOPE_SKEW = 0.5
# The prior rows of `credible_size`: for the effect of clusters, and for a gain from weights, which
# a sample also shows whenever its few heavy rows happen to agree.
PRIOR_ERRORS, PRIOR_WEIGHTED_ERRORS = 2, 30
# With few rows in a cell, the log interval of a ratio falls short of its level.
FEWEST_IN_A_CELL, ENOUGH_IN_A_CELL = 2, 5


def wilson(share: Any, size: Any, z: Any) -> Array:
    """Wilson's (1927) limit for a proportion: the lower for negative z, else the upper."""
    spread = z * np.sqrt(share * (1 - share) * size + z**2 / 4)
    limit = (share * size + z**2 / 2 + spread) / (size + z**2 + 1e-300)
    limit = np.minimum(np.maximum(limit, 0), 1)
    return np.where(z < 0, np.minimum(limit, share), np.maximum(limit, share))


def credible_size(seen: Any, worst: Any, errors: float, prior: float = PRIOR_ERRORS) -> Any:
    """An effective size between the one that a variance shows and the one of the worst design.

    It is their geometric mean, weighted `errors` to `prior`: a variance rests on the errors seen.
    """
    return worst * (seen / worst) ** (errors / (errors + prior))


def tilted(share: Any, factor: Any) -> Any:
    """The share whose odds are `factor` times as high."""
    if not np.count_nonzero(factor != 1):
        return share
    return share * factor / (share * factor + (1 - share) + TINY)


def share_limits(
    share: Any, variance: Any, size: Any, z: float, size_below: Any = None
) -> tuple[Any, Any]:
    """Wilson's (1927) score interval, for any share from 0 to 1 that has its own variance.

    It holds each x with (x - share)² <= z² V(x). With g(x) = x (1 - x), V is the sample's variance
    carried from `share` to x:

        V(x) = variance * g(x) / g(share)               if x is further from 1/2 than `share` is
        V(x) = variance + (g(x) - g(share)) / size      if it is nearer

    The first is Wilson's interval on the number of rows that the variance implies. The second
    stands for errors that the sample happened to miss, which vary as they would in a proportion of
    `size` rows. So a perfect sample has width, and a plain proportion gets Wilson's own limits.
    The lower limit may have a size of its own.

    Few rows give a rough variance, so it is first averaged with that proportion's, as `size` to 1.
    One that is NaN is taken as the largest possible.
    """
    spread = share * (1 - share)
    variance = np.fmin(variance, spread)
    variance = variance + (spread / size - variance) / (size + 1)
    low = share - _reach_up(
        1 - share, spread, variance, size if size_below is None else size_below, z
    )
    high = share + _reach_up(share, spread, variance, size, z)
    return np.maximum(low, 0), np.minimum(high, 1)


def _reach_up(share: Any, spread: Any, variance: Any, size: Any, z: float) -> Any:
    """How far the upper limit lies above the share: the positive root of a quadratic."""
    ends_nearer_half = 2 * share + z * variance**0.5 < 1
    growth = ends_nearer_half / size + ~ends_nearer_half * variance / (spread + TINY)
    curvature, drift = 1 + z * z * growth, z * z * growth * (0.5 - share)
    return (drift + (drift * drift + curvature * z * z * variance) ** 0.5) / curvature


def unequal_inflation(kish_size: Any, count: Any) -> Any:
    """What a variance is multiplied by when its `count` rows or clusters weigh unequally.

    The heavy ones pull the value towards themselves, which hides part of their own spread, and
    make the variance rough. For log-normal weights the first alone calls for a factor of 3 or 4.
    """
    return 1 + 4 * (1 / kish_size - 1 / count)


def weighted_size(kish_size: Any, variance: Any, kish_variance: Any) -> Any:
    """What a weighted class is worth to an area, which is less if its errors are its heavy rows.

    `variance` is the class's part of the area's, and `kish_variance` what that would be if weights
    were unrelated to scores. Heavy rows are the rarely sampled ones, so those that a sample missed
    are heavier still: hence the square of the ratio, which is fitted to simulations. Both variances
    gain that of one row ranked at random, so that a sample without errors keeps Kish's size.
    """
    one_row = 1 / (12 * kish_size * kish_size)
    return kish_size * np.fmin((kish_variance + one_row) / (variance + one_row), 1) ** 2


def pair_size(smaller_class: Any) -> Any:
    """The size of a proportion whose errors vary as those of an AUC can.

    A row that scores like the other class misranks half of its pairs, so a row counts twice, as in
    Newcombe's (2006) variance near an AUC of 1. The smallest classes count for less, so that three
    perfect rows, which chance can give, do not rule chance out.
    """
    return 2 * smaller_class * smaller_class / (smaller_class + 2)


def area_limits(
    auc: Any, variance: Any, negatives: Any, positives: Any, z: float
) -> tuple[Any, Any]:
    """The default limits of an AUC, from DeLong's variance and the classes' effective sizes."""
    return share_limits(auc, variance, pair_size(np.minimum(negatives, positives)), z)


def partial_area_limits(
    share: Any, variance: Any, reached: Any, other: Any, z: float, moves: Any = (0, 0)
) -> tuple[Any, Any]:
    """The default limits of the mean sensitivity over a span of false positive rates.

    `reached` is the effective number of negatives up to the span's end, and `other` of positives.
    Only those negatives tell where the curve lies. A few may all have missed their own upper tail,
    which flatters the area, so the lower limit's odds fall; to 0 if there is at most one.

    `moves` are the reaches down and up of any uncertainty that `variance` leaves out. They add in
    squares (Zou and Donner 2008).
    """
    low, high = share_limits(share, variance, np.minimum(2 * reached, other), z)
    low = np.maximum(share - np.hypot(share - low, moves[0]), 0)
    high = np.minimum(share + np.hypot(high - share, moves[1]), 1)
    return tilted(low, np.maximum(1 - 1 / reached, 0) ** 2), high


def ranking_limits(precision: Any, variance: Any, size: Any, z: float) -> tuple[Any, Any]:
    """`share_limits` for the average precision of one ranking.

    A false alarm near the top costs several rows. So towards the lower limit the errors that were
    seen multiply too, as in Wilson's interval on the size that the variance implies.
    """
    spread = precision * (1 - precision)
    seen = np.fmin(variance, spread) / (spread + TINY)
    return share_limits(precision, variance, size, z, 1 / (1 / size + seen))


def precision_limits(
    precision: Any, variance: Any, negatives: Any, positives: Any, z: float, bias: Any = 0
) -> tuple[Any, Any]:
    """The default limits of an average precision, from the classes' effective sizes.

    An unseen row of either class costs a good ranking about 1 / positives, and moves a poor one by
    less: the power is fitted to simulations. The upper limit is at least that of the logit
    interval, since a rare class's value is skewed by the few rows that come first.

    Each positive counts towards its own precision, which raises the log odds of a poor ranking by
    about log(rows) / positives, and of a good one by less. Those of the lower limit fall by that
    and by any further `bias`.
    """
    size = RULE_OF_THREE * positives / (precision + TINY) ** 0.4
    low, high = ranking_limits(precision, variance, size, z)
    reach = np.fmin(z * variance**0.5 / (precision * (1 - precision) + TINY), LARGEST_REACH)
    own = ((1 - precision) * np.log(negatives + positives) + 2 * precision) / (positives + 1)
    return tilted(low, np.exp(-bias - own)), np.maximum(high, tilted(precision, np.exp(reach)))


def loss_limits(mean: Any, variance: Any, unseen: Any, z: float) -> tuple[Any, Any]:
    """Fay and Feuer's (1997) gamma interval for a mean of losses, which are skewed.

    `unseen` is the most that one more row could add. Their upper limit allows for a whole such row,
    which is more than the level needs.
    """
    low = gamma_quantile(mean, variance, -z)
    high = gamma_quantile(mean + UNSEEN_ROW * unseen, variance + UNSEEN_ROW * unseen**2, z)
    return low, np.maximum(high, mean)


def observed_limits(ratio: Any, variance: Any, down: Any, up: Any, z: float) -> tuple[Any, Any]:
    """`loss_limits` for observed over expected events, which an unseen row can also move `down`."""
    low, high = loss_limits(ratio, variance, up, z)
    return np.maximum(ratio - np.hypot(ratio - low, z * UNSEEN_ROW**0.5 * down), 0), high


def gamma_quantile(mean: Any, variance: Any, z: float) -> Any:
    """Wilson and Hilferty's (1931) approximation, at z standard errors."""
    root = variance**0.5 / (3 * mean + TINY)
    return mean * np.maximum(1 - root * root + z * root, 0) ** 3


def slope_limits(slope: Any, variance: Any, unseen: Any, z: float) -> tuple[Any, Any]:
    """Wald's interval for a logistic slope, stretched on both sides.

    A steeper line leaves fewer rows in doubt and so has a larger variance, which Wald's interval
    takes as fixed (Hauck and Donner 1977). A row that was not seen would flatten the line by
    `unseen` to first order, but never by more than all of its slope.
    """
    reach, size = z * variance**0.5, np.abs(slope)
    steeper = reach + SLOPE_SKEW * size * (reach / (np.hypot(slope, reach) + TINY)) ** 2
    flatter = _reach_with_unseen(variance, size * (unseen / (unseen + size + TINY)), z)
    down, up = np.where(slope < 0, (steeper, flatter), (flatter, steeper))
    return slope - down, slope + up


def intercept_limits(
    intercept: Any, variance: Any, unseen: Any, excess: Any, z: float
) -> tuple[Any, Any]:
    """Wald's interval, allowing for an `unseen` row that would move the value so far down, or up.

    A sample that lacks a row of the heavier class is also biased. So the `excess` of that row's
    move over a light one's shifts the limit, as in `loss_limits`.
    """
    below, above = (
        _reach_with_unseen(variance, move, z) + UNSEEN_ROW * shift
        for move, shift in zip(unseen, excess, strict=True)
    )
    return intercept - below, intercept + above


def _reach_with_unseen(variance: Any, move: Any, z: float) -> Any:
    return z * (variance + UNSEEN_ROW * move * move) ** 0.5


def debiased(low: float, high: float, share: float, bias: float) -> tuple[float, float]:
    """The limits of a share, moved on the logit scale against its bias, but never past it.

    The bias is itself an estimate, so the limit that moves towards the share goes half the way.
    """
    fair = min(max(share - bias, share / 2), (1 + share) / 2)
    odds = fair / share * (1 - share) / (1 - fair)
    low, high = tilted(low, min(odds, math.sqrt(odds))), tilted(high, max(odds, math.sqrt(odds)))
    return min(low, share), max(high, share)


def widest(first: Callable[[float], Any], second: Callable[[float], Any], z: float) -> Any:
    """The least interval that holds what two rules give."""
    ends = *first(z), *second(z)
    return min(ends), max(ends)


def log_limits(value: float, error: float, z: float) -> tuple[float, float]:
    """The delta method on the log scale."""
    factor = math.exp(min(z * error / value, LARGEST_REACH))
    return value / factor, value * factor


def ratio_limits(
    log: tuple[float, float], score: tuple[float, float], smallest_cell: float
) -> tuple[float, float]:
    """The log interval (Simel, Samsa and Matchar 1991), eased out to the score interval."""
    ease = np.interp(smallest_cell, [FEWEST_IN_A_CELL, ENOUGH_IN_A_CELL], [1, 0]).item()
    (low, high), (score_low, score_high) = log, score
    return min(low, low ** (1 - ease) * score_low**ease), high * max(score_high / high, 1) ** ease


def unseen_sag(x: Array, size: float, z: Array) -> Array:
    """The share of its first seen height that a ROC curve is taken to keep at FPR `x`.

    No row shows the curve before the first false alarm, whose true FPR may be as high as Wilson's
    limit for none in `size`. Up to there, the curve may sag as far as a parabola.
    """
    unseen = np.maximum(wilson(0, size, z), 1e-300)
    return np.minimum(x / unseen, 1) ** 2


def resolved(x: Any, size: float) -> Array:
    """What a lower limit keeps at FPR `x`: all if a row is expected there, and none under half."""
    return np.clip(2 * x * size - 1, 0, 1)


def ks_reach(value: float, sizes: Array, distinct: int, z: float) -> tuple[float, float]:
    """How many standard errors the limits of KS reach down and up from the widest gap.

    The widest of many gaps flatters itself, by a number of standard errors that falls with the cube
    root of the signal (Kim and Pollard 1990). Where there is none, the factor gives Kolmogorov's
    test. Tied scores and small classes leave fewer gaps to choose from.
    """
    signal = 2 * value / math.sqrt((1 / sizes).sum())
    flattery = 1.2 * max(signal, 1) ** (-1 / 3)
    gaps, untied = max(min(distinct - 1, sizes.min()), 1), min(distinct / sizes.sum(), 1)
    return z + flattery * (1 - gaps**-0.5), z - min(0.8 * flattery * untied, z / 2)
