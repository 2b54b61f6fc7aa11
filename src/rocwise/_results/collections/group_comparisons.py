"""The tests among groups: one of them all, and those of pairs, made when they are asked for."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._common.recorded import Recorded
from rocwise._common.text import interval_text, p_value_text, value_text
from rocwise._inference.batch import TableStatistics
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.homogeneity import Intervals, homogeneity_test, least_p_value
from rocwise._inference.comparing.several import adjusted, joint_test
from rocwise._inference.comparing.shared_clusters import correlation_factors, factors_of_each
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.intervals.picking import simultaneous_level
from rocwise._results.collections.comparisons import (
    EVERY_OTHER,
    OPERATORS,
    TWO_SIDED,
    Comparisons,
    pairs_of,
)
from rocwise._results.display import Summary, Table

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_GROUPS_IN_TABLE = 100
MOST_PAIRS_SHOWN = 15
# The clearest pair is the best of so many, chosen by their intervals from so many a side.
PAIRS_TESTED, GROUPS_SCREENED = 15, 300


class LazyPairs(Mapping[tuple[Any, Any], Comparison]):
    """The `pairs_of` some labels, each tested on first use. `test` also takes options."""

    def __init__(self, labels: list[Any], test: Callable[..., Comparison], baseline: Any) -> None:
        self.labels, self.test, self.baseline = labels, test, baseline
        self._known = set(labels)
        self._made: dict[tuple[Any, Any], Comparison] = {}

    def __contains__(self, pair: object) -> bool:
        return isinstance(pair, tuple) and len(pair) == len(self._known.intersection(pair)) == 2

    def __getitem__(self, pair: tuple[Any, Any]) -> Comparison:
        if pair not in self:
            raise KeyError(f"There is no pair {pair!r}. Name two different groups.")
        if pair not in self._made:
            self._made[pair] = self.test(*pair)
        return self._made[pair]

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return pairs_of(self.labels, self.baseline)

    def __len__(self) -> int:
        count = len(self.labels)
        return math.comb(count, 2) if self.baseline is EVERY_OTHER else count - 1

    def check_size(self) -> None:
        if self.baseline is EVERY_OTHER:
            _check_size(self.labels)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle carries no rows, and so holds every pair's result."""
        self.check_size()
        return vars(self) | {"_made": dict(self), "test": _without_rows}


def _without_rows(*pair: Any) -> Comparison:
    raise KeyError(f"After pickling there is only the pair {pair[::-1]!r}, in that order.")


@dataclass(frozen=True)
class ClearestGap(Recorded):
    """The higher group against the lower. The interval and p allow for picking from `pairs`."""

    higher: Any
    lower: Any
    higher_value: float
    lower_value: float
    difference: float
    low: float
    high: float
    level: float
    p_value: float
    pairs: int
    scale: str

    def __str__(self) -> str:
        picked = f", allowing for {self.pairs:,} pairs" if self.pairs > 1 else ""
        return (
            f"{self.higher} {OPERATORS[self.scale]} {self.lower} is "
            f"{value_text(self.difference, self.low, self.high)}, {100 * self.level:g}% CI "
            f"{interval_text(self.low, self.high)}, p {p_value_text(self.p_value)}{picked}"
        )

    __repr__ = __str__


class Overview(NamedTuple):
    """The groups that have a value: their labels and intervals, and how they are correlated."""

    labels: list[Any]
    intervals: Intervals
    bounds: tuple[float, float]
    factors: "csr_array | None"

    def far_apart(self) -> list[tuple[int, int]]:
        """The pairs, higher group first, whose gaps are largest beside their intervals."""
        values, lows, highs = self.intervals
        upper, lower = (np.argsort(ends)[:GROUPS_SCREENED] for ends in (-lows, highs))
        correlations = 0
        if self.factors is not None:
            correlations = (self.factors[upper] @ self.factors[lower].T).toarray().real
        with np.errstate(divide="ignore", invalid="ignore"):
            down, up = (values - lows)[upper, None], (highs - values)[lower]
            reaches = np.sqrt(np.abs(down**2 + up**2 - 2 * correlations * down * up))
            gaps = (values[upper, None] - values[lower]) / reaches
        ranks = values.argsort(kind="stable").argsort()
        first, second = np.nonzero(ranks[upper, None] > ranks[lower])
        best = np.argsort(-gaps[first, second])[:PAIRS_TESTED]
        return list(zip(upper[first[best]].tolist(), lower[second[best]].tolist(), strict=True))

    def floored(self, test: Comparison, pair: tuple[int, int]) -> float:
        """The p-value of a pair, fit to be multiplied by the number of pairs."""
        if len(self.labels) == 2 or test.margin or (test.paired and self.factors is None):
            return test.p_value
        places = np.array(pair)
        factors = None if self.factors is None else self.factors[places]
        return max(test.p_value, least_p_value(self.intervals.take(places), self.bounds, factors))


@dataclass(frozen=True, repr=False, eq=False)
class GroupComparisons(Comparisons):
    """Every pair of groups, keyed by their two labels, and one test that all are equal.

    A pair is tested when it is asked for, in either order.

    Examples
    --------
    >>> import rocwise as rw
    >>> g = rw.binary([0, 1] * 40, [*range(40), *[0, 1] * 20]).by(["a"] * 40 + ["b"] * 40)
    >>> tests = g.compare()
    >>> tests["b", "a"].difference, tests.clearest.higher
    (0.475, 'b')
    """

    pairs: LazyPairs  # type: ignore[assignment]
    name: str
    level: float
    _overview: Overview

    def __getitem__(self, names: tuple[Any, Any]) -> Comparison:
        return self.pairs[names]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"clearest": self.clearest}

    @lazy
    def adjusted(self) -> dict[tuple[Any, Any], float]:
        """Each pair's p-value, allowing for the number of pairs."""
        self.pairs.check_size()
        p_values = {pair: self[pair].p_value for pair in self}
        places = {label: place for place, label in enumerate(self._overview.labels)}
        for first, second in self if self.adjust not in ("none", None) else ():
            if first in places and second in places:
                test = self[first, second]
                p_values[first, second] = self._overview.floored(
                    test, (places[first], places[second])
                )
        together = adjusted(np.array(list(p_values.values())), self.adjust)
        return dict(zip(self, together.tolist(), strict=True))

    def table(self) -> Table:
        """One row a pair; `p_adjusted` allows for the number of pairs."""
        self.pairs.check_size()
        return super().table()

    @lazy
    def clearest(self) -> ClearestGap | None:
        """The pair whose gap chance explains least; None unless two groups have a value."""
        overview, labels = self._overview, self._overview.labels

        def doubt(pair: tuple[int, int]) -> tuple[float, float]:
            test = self.pairs.test(labels[pair[0]], labels[pair[1]], **TWO_SIDED)
            return overview.floored(test, pair), -abs(test.statistic)

        if not (doubts := {pair: doubt(pair) for pair in overview.far_apart()}):
            return None
        pair, count = min(doubts, key=doubts.__getitem__), math.comb(len(labels), 2)
        higher, lower = (labels[place] for place in pair)
        gap = self.pairs.test(higher, lower, level=simultaneous_level(self.level, count))
        p_value, low = min(doubts[pair][0] * count, 1), gap.low
        if p_value >= 1 - self.level:  # The floor under the p-value binds the interval too.
            low = min(low, 1.0 if gap.scale == "ratio" else 0.0)
        top, bottom = overview.intervals.values[list(pair)].tolist()
        limits = low, gap.high, self.level
        return ClearestGap(
            higher, lower, top, bottom, gap.difference, *limits, p_value, count, gap.scale
        )

    def _record(self) -> dict[str, Any]:
        few = len(self.pairs.labels) <= MOST_GROUPS_IN_TABLE
        tests = super()._record() if few else {"comparisons": None, "adjust": self.adjust}
        return {"name": self.name, **tests, "joint": self.joint, "clearest": self.clearest}

    def _summary(self) -> Summary:
        many = len(self) > 1 and self.clearest is not None
        notes = [f"All equal? {self.joint}", *[f"Clearest gap: {self.clearest}"] * many]
        if len(self) > MOST_PAIRS_SHOWN:
            return Summary(f"{self.name} in {len(self.pairs.labels):,} groups", notes=notes)
        return super()._summary()._replace(notes=notes)


def compare_groups(
    pairs: LazyPairs,
    estimate: Callable[[Any], Estimate],
    intervals: Intervals,
    adjust: str | None,
    *,
    paired: bool,
    options: Mapping[str, Any],
    clustered: TableStatistics | None,
) -> GroupComparisons:
    """Add the joint test of the groups that have a value. `estimate` gives a label's.

    With `clustered`, their correlations are found all at once.
    """
    has_value = ~np.isnan(intervals.values)
    defined, intervals = list(compress(pairs.labels, has_value)), intervals.take(has_value)
    # One pair shows any fault in the options at once, and not when the pairs are read.
    first, second = defined[:2] if len(defined) > 1 else pairs.labels[:2]
    lead, statistic, factors = pairs[first, second], statistic_of(estimate(first)), None
    floor, ceiling = bounds = statistic.bounds
    if (intervals.highs > ceiling + 1e-9).any():  # The bound of a count is its own group's size.
        bounds = floor, math.inf
    statistics = (statistic_of(estimate(label)) for label in defined)
    if len(defined) == 2 or (paired and len(defined) > 2):
        _check_size(defined)
        tests = [pairs.test(*pair, **TWO_SIDED) for pair in combinations(defined, 2)]
        joint = joint_test(list(statistics), tests, options.get("method"))
    else:
        if clustered and defined:
            factors = factors_of_each(clustered, has_value)
        elif statistic.design.needs_rows and defined:
            plan = Resampling(options.get("n_resamples", 2000), options.get("seed", 0))
            factors = correlation_factors(list(statistics), plan)
        joint = homogeneity_test(intervals, bounds, factors)
    overview = Overview(defined, intervals, bounds, factors)
    return GroupComparisons(pairs, adjust, joint, lead.name, lead.level, overview)


def _check_size(labels: list[Any]) -> None:
    if len(labels) > MOST_GROUPS_IN_TABLE:
        raise InputError(
            f"{len(labels):,} groups make {math.comb(len(labels), 2):,} pairs, and all are tested "
            f"only for up to {MOST_GROUPS_IN_TABLE} groups. Name the two groups of a pair, or use "
            ".joint and .clearest of groups that are not paired."
        )
