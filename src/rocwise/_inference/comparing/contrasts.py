"""Intervals for the contrast of two estimates, each with the test that inverts it.

A contrast is a difference on a `Scale`, so a ratio is a difference of logarithms.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from rocwise._inference.distributions import upper_tail
from rocwise._inference.statistic import Statistic

Term = Statistic | float
LARGEST_STATISTIC = 1e4


class Scale(NamedTuple):
    """`to` carries an estimate to the scale on which it is subtracted, and `back` returns."""

    name: str
    to: Callable[[float], float]
    back: Callable[[float], float]
    slope: Callable[[float], float]


DIFFERENCE = Scale("difference", float, float, lambda _: 1.0)
RATIO = Scale(
    "ratio",
    lambda value: -math.inf if value <= 0 else math.log(value),
    lambda log: math.inf if log > 700 else math.exp(log),
    lambda value: 1 / value,
)


class Tails(NamedTuple):
    """A test statistic, and its one-sided p-values."""

    statistic: float
    greater: float
    less: float

    @classmethod
    def of(cls, statistic: float, freedom: float) -> "Tails":
        return cls(statistic, upper_tail(statistic, freedom), upper_tail(-statistic, freedom))

    def p_value(self, alternative: str) -> float:
        sided = {"greater": self.greater, "less": self.less}
        return sided.get(alternative, min(2 * min(self.greater, self.less), 1.0))


class Contrast(Protocol):
    """`z` is a critical value of t on `freedom` degrees of freedom.

    `test(null, z)` gives a statistic beyond z exactly if `limits(z)` excludes the null value.
    """

    @property
    def difference(self) -> float: ...
    @property
    def freedom(self) -> float: ...
    @property
    def method(self) -> str: ...
    def limits(self, z: float) -> tuple[float, float]: ...
    def test(self, null: float, z: float) -> Tails: ...


@dataclass(frozen=True)
class Wald:
    """A difference with a standard error."""

    difference: float
    error: float
    freedom: float
    method: str

    def limits(self, z: float) -> tuple[float, float]:
        return self.difference - z * self.error, self.difference + z * self.error

    def test(self, null: float, z: float) -> Tails:
        gap = self.difference - null
        if self.error:
            return Tails.of(gap / self.error, self.freedom)
        return Tails.of(gap * math.inf if gap else 0.0, self.freedom)


@dataclass(frozen=True)
class Combined:
    """The default limits of two terms, combined as by Zou and Donner (2008)."""

    terms: tuple[Term, Term]
    scale: Scale = DIFFERENCE
    correlation: float = 0
    method: str = "zou-donner"

    @property
    def difference(self) -> float:
        first, second = self.terms
        return self.scale.to(value_of(first)) - self.scale.to(value_of(second))

    @property
    def freedom(self) -> float:
        return min(term.degrees_of_freedom for term in self.terms if isinstance(term, Statistic))

    def limits(self, z: float) -> tuple[float, float]:
        first, second = (self.scale.to(value_of(term)) for term in self.terms)
        (low1, high1), (low2, high2) = (self._limits_of(term, z) for term in self.terms)
        if not math.isfinite(self.difference):  # Only the limits themselves can be subtracted.
            return _or_else(low1 - high2, -math.inf), _or_else(high1 - low2, math.inf)
        down = self._joint_reach(first - low1, high2 - second)
        up = self._joint_reach(high1 - first, second - low2)
        return self.difference - down, self.difference + up

    def _limits_of(self, term: Term, z: float) -> tuple[float, float]:
        if not isinstance(term, Statistic):
            return self.scale.to(term), self.scale.to(term)
        limits = term.limits(same_tail(z, self.freedom, term.degrees_of_freedom))
        return self.scale.to(limits.low), self.scale.to(limits.high)

    def _joint_reach(self, a: float, b: float) -> float:
        if not math.isfinite(a + b):
            return math.inf
        return math.sqrt(max(a * a + b * b - 2 * self.correlation * a * b, 0))

    def test(self, null: float, z: float) -> Tails:
        """The statistic is the critical value at which the interval reaches the null value."""
        sign = 1 if self.difference > null else -1

        @cache
        def clearance(reach: float) -> float:
            low, high = self.limits(reach)
            return low - null if sign > 0 else null - high

        inside, outside = 0.0, z  # Starting at z keeps the test in step with limits that jump.
        while outside < LARGEST_STATISTIC and clearance(outside) > 0:
            inside, outside = outside, 4 * outside
        reach = crossing(clearance, inside, outside) if self.difference != null else 0
        return Tails.of(sign * reach + 0.0, self.freedom)


@dataclass(frozen=True)
class Revised:
    """A contrast that revises the limits and the test of another."""

    base: Contrast

    @property
    def difference(self) -> float:
        return self.base.difference

    @property
    def freedom(self) -> float:
        return self.base.freedom


@dataclass(frozen=True)
class Anchored(Revised):
    """An interval, and a separate test of no difference that has the last word about zero.

    Where the two disagree, the limit nearer zero is Miettinen's (1976) test-based one.
    """

    tails: Tails
    method: str

    def limits(self, z: float) -> tuple[float, float]:
        (low, high), statistic = self.base.limits(z), abs(self.tails.statistic)
        if (statistic > z) != (low <= 0 <= high):
            return low, high
        inner = self.difference * (1 - z / statistic if statistic else -math.inf)
        return (inner, high) if self.difference > 0 else (low, inner)

    def test(self, null: float, z: float) -> Tails:
        return self.base.test(null, z) if null else self.tails


def value_of(term: Term) -> float:
    return term.value if isinstance(term, Statistic) else term


def crossing(falling: Callable[[float], float], inside: float, outside: float) -> float:
    """Where a function that is positive at `inside` stops being so, on the way to `outside`.

    The Illinois form of false position, which needs few calls; it bisects beside an infinity.
    """
    above, below, last_moved = falling(inside), falling(outside), 0
    if not above > 0 or below > 0:
        return outside if above > 0 else inside
    close = 1e-10 * min(above, -below, 1)
    for _ in range(100):
        share = above / (above - below) if math.isfinite(above - below) else 0.5
        middle = inside + share * (outside - inside)
        height = falling(middle)
        if abs(height) <= close or abs(outside - inside) < 1e-9 * abs(middle):
            break
        if height > 0:
            inside, above, below = middle, height, below / 2 if last_moved > 0 else below
        else:
            outside, below, above = middle, height, above / 2 if last_moved < 0 else above
        last_moved = 1 if height > 0 else -1
    return middle


def _or_else(value: float, otherwise: float) -> float:
    return otherwise if math.isnan(value) else value


def same_tail(t: float, freedom: float, other: float) -> float:
    """The value that has the same tail on `other` degrees of freedom, which are no fewer."""
    if freedom == other:
        return t
    from scipy.special import stdtrit

    return -float(stdtrit(min(other, 1e9), max(upper_tail(t, freedom), 1e-100)))
