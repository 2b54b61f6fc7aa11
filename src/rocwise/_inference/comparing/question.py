"""What a test asks of two terms, and how a contrast answers it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rocwise._common.errors import InputError, naming
from rocwise._common.types import (
    Alternative,
)
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.contrasts import (
    DIFFERENCE,
    RATIO,
    Contrast,
    Scale,
    Tails,
    Term,
    value_of,
)
from rocwise._inference.comparing.differences import (
    paired_contrast,
)
from rocwise._inference.comparing.pair import Pair
from rocwise._inference.distributions import critical_value
from rocwise._inference.statistic import Statistic


class Question:
    """Checked options, settled for these terms. It serves any others of the same measures."""

    def __init__(
        self,
        terms: Sequence[Term],
        alternative: Alternative,
        margin: float,
        level: float,
        method: str | None,
        scale: str | None,
        plan: Resampling,
    ) -> None:
        statistics = [term for term in terms if isinstance(term, Statistic)]
        self.name = " and ".join(dict.fromkeys(each.name for each in statistics))
        self.scale, self.margin = _scale_of(scale, terms, margin), float(margin)
        self.level, self.method, self.plan = level, method, plan
        self._sign = -1 if statistics[0].better == "lower" else 1
        self._null = _null_value(self.scale, -self._sign * self.margin)
        self._possible = _possible(terms, self.scale)
        if margin and alternative == "two-sided":
            alternative = "greater" if self._sign > 0 else "less"
        self.alternative = alternative

    @classmethod
    def like(cls, test: Comparison, terms: Sequence[Term], method: str | None) -> Question:
        """The one that a test without resamples has answered."""
        asked = test.alternative, test.margin, test.level, method, test.scale
        return cls(terms, *asked, Resampling())

    def contrast(self, pair: Pair) -> Contrast:
        return paired_contrast(pair, self.scale, self.method, self.plan, gate=self.margin > 0)

    def of_pair(self, pair: Pair) -> Comparison:
        return self.answer(pair.statistics, self.contrast(pair), "paired ", paired=True)

    def answer(
        self, terms: Sequence[Term], contrast: Contrast, design: str, *, paired: bool
    ) -> Comparison:
        scale, sign, null = self.scale, self._sign, self._null
        low, high, tails = _within(self._possible, contrast, null, self.level)
        worst, best = sorted((sign * (low - null), sign * (high - null)))
        return Comparison(
            name=self.name,
            difference=scale.back(contrast.difference),
            low=scale.back(low),
            high=scale.back(high),
            level=self.level,
            statistic=tails.statistic,
            p_value=tails.p_value(self.alternative),
            method=design + contrast.method,
            alternative=self.alternative,
            margin=self.margin,
            paired=paired,
            verdict="pass" if worst >= 0 else "fail" if best < 0 else "inconclusive",
            scale=scale.name,
            first_value=value_of(terms[0]),
            second_value=value_of(terms[1]),
        )


def _scale_of(name: str | None, terms: Sequence[Term], margin: float) -> Scale:
    """A margin is in the statistic's own units, unless the ratio is asked for."""
    are_ratios = all(isinstance(t, Statistic) and t.measure.is_ratio for t in terms)
    if name == "difference" or (name is None and (margin or not are_ratios)):
        return DIFFERENCE
    for term in terms:
        if term.bounds[0] < 0 if isinstance(term, Statistic) else term <= 0:
            what = (
                f"{term.name} can be negative"
                if isinstance(term, Statistic)
                else f"one is {term:g}"
            )
            raise InputError(f"A ratio needs positive values, but {what}. Compare the difference.")
    return RATIO


def _null_value(scale: Scale, shift: float) -> float:
    if scale is DIFFERENCE:
        return shift
    if shift <= -1:
        raise InputError(
            naming(
                "{margin} is {given:g}, but that of a ratio is a share of the second. ",
                given=-shift,
            )
            + "For 10% worse, give 0.1."
        )
    return math.log1p(shift)


def _possible(terms: Sequence[Term], scale: Scale) -> tuple[float, float]:
    """The least and the most that the contrast can be."""
    (floor1, ceiling1), (floor2, ceiling2) = (
        map(scale.to, term.bounds if isinstance(term, Statistic) else (term, term))
        for term in terms
    )
    return floor1 - ceiling2, ceiling1 - floor2


def _within(
    possible: tuple[float, float], contrast: Contrast, null: float, level: float
) -> tuple[float, float, Tails]:
    """The limits and the test, both of which rule out what cannot be."""
    z, (least, most) = critical_value(level, contrast.freedom), possible
    low, high = contrast.limits(z)
    if math.isnan(low) or least <= null <= most:
        tails = contrast.test(null, z)
    else:
        tails = Tails.of(math.inf if null < least else -math.inf, math.inf)
    return float(max(low, least)), float(min(high, most)), tails
