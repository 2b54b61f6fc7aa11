"""The result of testing two estimates against each other."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rocwise._common.atomic import PathLike
from rocwise._common.errors import InputError
from rocwise._common.export import saved
from rocwise._common.recorded import Recorded
from rocwise._common.references import Cited
from rocwise._common.text import interval_text, p_value_text, value_text
from rocwise._common.types import (
    Alternative,
)
from rocwise._inference.comparing.verdicts import Verdict, gate_markdown


@dataclass(frozen=True)
class Comparison(Recorded, Cited):
    """The first estimate against the second. Make one with `rocwise.compare`.

    Attributes
    ----------
    name
        What was compared, such as "AUC".
    difference
        The first minus the second; where `scale` is "ratio", the first over the second.
    first_value, second_value
        The two values themselves.
    low, high, level
        Its interval, which is two-sided for every alternative.
    statistic, p_value
        The test: a normal deviate, or t where one is used, and its p-value.
    method
        The name of the method, whose sources are in `references`.
    alternative, margin, paired, scale
        How the test was made.
    verdict
        "pass" if the interval shows that the first is at most `margin` worse, "fail" if it
        shows that it is worse than that, and else "inconclusive".

    Examples
    --------
    >>> import rocwise as rw
    >>> scores = {"a": [8, 7, 6, 3, 5, 4, 2, 1], "b": [7, 2, 6, 3, 8, 4, 5, 1]}
    >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
    >>> test = rw.compare(m["a"].auc(), m["b"].auc(), margin=0.3)
    >>> test.difference, test.verdict
    (0.375, 'pass')
    """

    name: str
    difference: float
    low: float
    high: float
    level: float
    statistic: float
    p_value: float
    method: str
    alternative: Alternative
    margin: float
    paired: bool
    verdict: Verdict
    scale: str = "difference"
    first_value: float = math.nan
    second_value: float = math.nan

    @property
    def sides(self) -> str:
        """What to add to the method's name if the test is one-sided."""
        sided = "" if self.alternative == "two-sided" else ", one-sided"
        return sided + (f", margin {self.margin:g}" if self.margin else "")

    def to_markdown(
        self, path: PathLike | None = None, names: tuple[str, str] = ("first", "second")
    ) -> str:
        """The verdict with both values, short enough for a comment on a pull request.

        Parameters
        ----------
        path
            A file to write as well, whole or not at all.
        names
            What to call the two. The tests of `Models.compare` together know their own.

        Returns
        -------
        str
            The Markdown, in which names show as they are.
        """
        if isinstance(names, str) or len(names) != 2:
            raise InputError(f"names is {names!r}. Pass two, as in names=('new', 'old').")
        return saved(gate_markdown({tuple(names): self}), path, "markdown")

    def __str__(self) -> str:
        return (
            f"{self.name} {self.scale} {value_text(self.difference, self.low, self.high)}, "
            f"{100 * self.level:g}% CI {interval_text(self.low, self.high)}, "
            f"p {'' if self.p_value < 1e-15 else '= '}{p_value_text(self.p_value)} "
            f"({self.method}{self.sides})"
        )

    __repr__ = __str__


@dataclass(frozen=True, repr=False)
class ReaderComparison(Comparison):
    """A Comparison of the means of readers, with what a paper reports of its t statistic.

    Attributes
    ----------
    standard_error
        Of the difference, or of the logarithm of the ratio. NaN if the study shows no variance.
    df
        Hillis's degrees of freedom, which are infinite if the readers are fixed.
    """

    standard_error: float = math.nan
    df: float = math.nan

    def __str__(self) -> str:
        freedom = f"; t = {self.statistic:.2f} on {self.df:.1f} df" if self.df < math.inf else ""
        return super().__str__() + freedom

    __repr__ = __str__
