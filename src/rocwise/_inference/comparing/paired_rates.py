"""Score tests and exact tests for two proportions of the same rows.

The sums over rows also take `TableStatistics`, and then give an array with one for each table.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np

from rocwise._common.errors import InputError, naming
from rocwise._inference.comparing.contrasts import DIFFERENCE, Anchored, Scale, Tails, crossing
from rocwise._inference.design import Design, kish
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array

# The search for the limits of a ratio ends at this logarithm.
FURTHEST_LOG_RATIO = 25
# The weight of the rows that disagree leans on that of all rows as if on this many more.
PRIOR_ROWS = 2


@dataclass(frozen=True)
class MatchedPairs:
    """The rows that both rules get, either alone, and all of them.

    Its limits are Tango's (1998) for a difference, and Nam and Blackwelder's (2002) for a ratio.
    Both tests of equality are McNemar's (1947), without a continuity correction.
    """

    both: float
    first_only: float
    second_only: float
    size: float
    scale: Scale = DIFFERENCE
    freedom: float = math.inf

    @property
    def method(self) -> str:
        return "tango" if self.scale is DIFFERENCE else "nam-blackwelder"

    @property
    def difference(self) -> float:
        first, second = (self.both + alone for alone in (self.first_only, self.second_only))
        return self.scale.to(first / self.size) - self.scale.to(second / self.size)

    def score(self, null: float) -> float:
        counts = self.both, self.first_only, self.second_only
        if null > 0:  # The formulas lose fewer digits below equality.
            both, first, second = counts
            return -self._score_below(both, second, first, -null)
        return self._score_below(*counts, null)

    def _score_below(self, both: float, first: float, second: float, null: float) -> float:
        """The gap from the null value over its error, by the likeliest shares that it allows."""
        if self.scale is DIFFERENCE:
            linear = (2 * self.size - first + second) * null - first - second
            root = math.sqrt(max(linear**2 + 8 * self.size * second * null * (1 - null), 0))
            gap = first - second - self.size * null
            variance = (root - linear) / 2 + self.size * null * (1 - null)
        else:
            ratio, hits, others = math.exp(null), both + first, both + second
            excess = hits - ratio**2 * others
            root = math.sqrt(excess**2 + 4 * ratio**2 * first * second)
            gap = hits - ratio * others
            variance = (
                (root - excess) / 2 + ratio**2 * first + ratio * (1 - ratio) * (hits + second)
            )
        if variance > 0:
            return gap / math.sqrt(variance)
        return gap * math.inf if gap else 0.0

    def limits(self, z: float) -> tuple[float, float]:
        # Many groups or models repeat the few counts that bear on a difference.
        both = 0 if self.scale is DIFFERENCE else self.both
        return _score_limits(
            MatchedPairs(both, self.first_only, self.second_only, self.size, self.scale), z
        )

    def test(self, null: float, z: float) -> Tails:
        return Tails.of(self.score(null) + 0.0, self.freedom)


@lru_cache(1 << 12)
def _score_limits(table: MatchedPairs, z: float) -> tuple[float, float]:
    end, difference = 1 if table.scale is DIFFERENCE else FURTHEST_LOG_RATIO, table.difference
    start = min(max(difference, -end), end) if not math.isnan(difference) else 0
    low = crossing(lambda null: z - table.score(null), start, -end)
    high = crossing(lambda null: z + table.score(null), start, end)
    return -math.inf if low == -end else low, math.inf if high == end else high


def share_their_rows(statistics: list[Statistic]) -> bool:
    """Whether both are shares of rows that the truth alone picks out, as sensitivities are."""
    among = _common_among(statistics)
    return among is not None and bool((among == among[:, :1]).all())


def are_predictive_values(statistics: list[Statistic]) -> bool:
    """Whether both are the same class's share of the rows that a rule picks out."""
    among = _common_among(statistics)
    if among is None or not (among == among[:1]).all():
        return False
    return np.array_equal(_masks(statistics[0])[0], _masks(statistics[1])[0])


def _masks(statistic: Statistic) -> tuple[Array, Array]:
    assert statistic.measure.proportion is not None
    return statistic.measure.proportion


def _common_among(statistics: list[Statistic]) -> Array | None:
    """The cells among which both count, if they are proportions of the same rows that agree so."""
    if any(each.measure.proportion is None or each.cells.rows is None for each in statistics):
        return None
    first, second = (_masks(each)[1] for each in statistics)
    alike = np.array_equal(first, second) and statistics[0].cells.has_classes_of(
        statistics[1].cells
    )
    return first if alike else None


def _marked(statistic: Statistic) -> tuple[Array, Array]:
    """Which rows are in a proportion's numerator, and which in its denominator."""
    cells, (hits, among) = statistic.cells, _masks(statistic)

    def marked(mask: Array) -> Array:
        tables = cells.totals.size // mask.size
        return cells.remember(mask.tobytes(), lambda: mask.repeat(tables)[cells.of_rows])

    return marked(hits), marked(among)


def design_effect(design: Design, residuals: Array, counted: Array) -> Array:
    """The weight that is worth one plain row, for a sum of these residuals (Rao and Scott 1981).

    It is the sum's variance over that of plain rows. Few rows that disagree may all be light by
    chance, and clusters that happen to agree are worth no more than independent rows.
    """
    alone, plain = design.independent, design.total(residuals**2)
    effect: Any = 1.0
    if design.cells.weighted:
        usual = alone.power_sum(counted, 2) / design.total(counted)
        squares = alone.power_sum(residuals, 2)
        seen, carriers = squares / plain, kish(squares, alone.power_sum(residuals, 4))
        effect = np.maximum(seen, (carriers * seen + PRIOR_ROWS * usual) / (carriers + PRIOR_ROWS))
    effect = effect * design.remaining_share(residuals)
    if design.clustered:
        effect = np.fmax(effect, design.row_covariance(residuals[None])[0, 0] / plain)
    return effect


def matched_counts(statistics: list[Statistic]) -> Array:
    """The `MatchedPairs` of two proportions that `share_their_rows`, in units of plain rows."""
    design = statistics[0].design
    (first, among), (second, _) = map(_marked, statistics)
    kinds = first & second, first & ~second, second & ~first, among
    counts = np.array(list(map(design.total, kinds)), np.float64)
    if design.cells.plain:
        return counts
    gap = design.at_rows((counts[1] - counts[2]) / counts[3])
    return counts / design_effect(design, among * (first.astype(np.float64) - second - gap), among)


def mcnemar(statistics: list[Statistic], scale: Scale) -> Anchored:
    """McNemar's exact test: a sign test of the rows on which two rules disagree."""
    from scipy.special import betainc

    if not share_their_rows(statistics):
        raise InputError(
            "McNemar's test takes two paired shares of the same rows, such as sensitivities, "
            "specificities or accuracies. "
            + naming("Leave out {method} for the test that suits these.")
        )
    if not statistics[0].cells.plain:
        raise InputError(
            "McNemar's exact test needs independent rows without sampling weights or strata, and "
            "without censoring. "
            + naming("Leave out {method} for a score test that allows for the design.")
        )
    both, wins, losses, size = matched_counts(statistics).tolist()
    table = MatchedPairs(both, wins, losses, size, scale)
    greater = float(betainc(wins, losses + 1, 0.5)) if wins else 1.0
    less = float(betainc(losses, wins + 1, 0.5)) if losses else 1.0
    tail = min(greater, less, 0.5)
    # Where the tail is too small for a float, the score statistic stands in for its deviate.
    deviate = -NormalDist().inv_cdf(tail) if tail else abs(wins - losses) / math.sqrt(wins + losses)
    tails = Tails(math.copysign(deviate, wins - losses) + 0.0, greater, less)
    return Anchored(table, tails, "mcnemar")


def generalized_score(statistics: list[Statistic]) -> Array:
    """Kosinski's (2013) weighted generalized score statistic for two predictive values."""
    (first, second), design = statistics, statistics[0].design
    (hits1, among1), (hits2, among2) = map(_marked, statistics)
    size1, size2 = design.total(among1), design.total(among2)
    pooled = (size1 * first.value + size2 * second.value) / (size1 + size2)
    # His p(1 - p) - 2C, which only the rows that one rule alone picks out contribute to.
    hits, alone = hits1 | hits2, among1 ^ among2
    squares = (
        design.total(alone & hits) * (1 - pooled) ** 2 + design.total(alone & ~hits) * pooled**2
    )
    variance: Any = squares / (size1 * size2)
    with np.errstate(divide="ignore", invalid="ignore"):
        if not design.cells.plain:
            shares = among1 / design.at_rows(size1) - among2 / design.at_rows(size2)
            residuals = (hits - design.at_rows(pooled)) * shares
            variance = variance * design_effect(design, residuals, among1 | among2)
        return np.where(squares > 0, (first.value - second.value) / np.sqrt(variance), 0.0)
