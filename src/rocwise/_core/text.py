"""Numbers and users' words as text."""

import math
import unicodedata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # `--help` prints through this module, and must not wait for NumPy.
    from rocwise._core.numbers import Number


def number_text(value: float) -> str:
    """Three decimals, or three digits where those would show a small number as zero."""
    if math.isnan(value):
        return "undefined"
    return f"{value:.2e}" if 0 < abs(value) < 5e-4 else f"{value:,.3f}"


def count_text(count: float) -> str:
    """A number of rows, which weights can make fractional."""
    return f"{count:,.0f}" if float(count).is_integer() else number_text(count)


def p_value_text(p_value: float) -> str:
    if math.isnan(p_value):
        return "undefined"
    return "< 1e-15" if p_value < 1e-15 else f"{p_value:.3g}"


def score_text(score: "Number") -> str:
    """The shortest text that, typed back in, is exactly this score."""
    if isinstance(score, float) and score.is_integer() and abs(score) < 1e15:
        return str(int(score))
    return str(score)


def rule_text(threshold: "Number | None", *, descending: bool, name: str = "score") -> str:
    """The whole decision rule."""
    if threshold is None:
        return "flag nobody"
    return f"{name} {'>=' if descending else '<='} {score_text(threshold)}"


def printable(words: Any) -> str:
    """A user's label or name, with the characters that could steer a terminal spelled out."""
    return "".join(
        char if char.isprintable() or char == "\N{NO-BREAK SPACE}" else ascii(char)[1:-1]
        for char in str(words)
    )


def screen_width(text: str) -> int:
    """The columns of a terminal that text fills: two for 陽, and none for a combining accent."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)
