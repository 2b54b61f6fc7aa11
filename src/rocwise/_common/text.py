"""Numbers and users' words as text."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any, SupportsFloat

# Numbers that differ by a smaller share than this differ by floating-point rounding alone.
ROUNDING_ERROR = 1e-14
# Writes a number with so many more digits than it usually does.
NumberWriter = Callable[[float, int], str]


def decimals_apart_from_one(value: float, decimals: int) -> int:
    """So many decimals, or as many more as it takes for only 1 to read as 1."""
    while abs(round(float(value), decimals)) == 1 and abs(abs(value) - 1) > ROUNDING_ERROR:
        decimals += 1
    return decimals


def number_text(value: float, more: int = 0) -> str:
    """Three decimals, and `more`; but only 0 reads as zero, and only 1 as one."""
    if 5e-4 < value < 0.999:
        return f"{value:.{3 + more}f}"
    if math.isnan(value):
        return "undefined"
    if 0 < abs(value) < 5e-4:
        return f"{value:.{2 + more}e}"
    return f"{value:,.{decimals_apart_from_one(value, 3 + more)}f}"


def percent(share: float, more: int = 0) -> str:
    """A share, with enough decimals that only none reads 0% and only all reads 100%."""
    if 0.01 < share < 0.99:
        return f"{share:.{1 + more}%}"
    if math.isnan(share):
        return "undefined"
    nearest_end = min(abs(share), abs(1 - abs(share)))  # A gap between shares can be negative.
    if nearest_end <= ROUNDING_ERROR:
        return f"{share:.0%}"
    zeros = -math.floor(round(math.log10(nearest_end), 3)) - 1
    return f"{share:.{max(1 + more, zeros)}%}"


def digits_to_part(low: float, high: float, write: NumberWriter = number_text) -> int:
    """How many more digits than usual keep an interval with width from reading as a point."""
    if low == high or not high - low > ROUNDING_ERROR * max(abs(low), abs(high)):
        return 0
    return next((more for more in range(15) if write(low, more) != write(high, more)), 0)


def interval_text(low: float, high: float, write: NumberWriter = number_text) -> str:
    more = digits_to_part(low, high, write)
    return f"{write(low, more)} to {write(high, more)}"


def value_text(value: float, low: float, high: float, write: NumberWriter = number_text) -> str:
    """A value to stand beside its interval: as exact as the ends, so that it reads as inside."""
    return write(value, digits_to_part(low, high, write))


def estimate_cell(value: float, low: float, high: float, write: NumberWriter = number_text) -> str:
    """Such as "0.770 (0.672 to 0.844)"."""
    ends = "" if math.isnan(low) else f" ({interval_text(low, high, write)})"
    return value_text(value, low, high, write) + ends


def digits_in_row(
    names: Sequence[Any], row: Sequence[Any], write: NumberWriter = number_text
) -> list[int]:
    """The `digits_to_part` of each cell of a table, where low and high follow their value."""
    more = [0] * len(row)
    for at in range(1, len(row)):
        low, high = row[at - 1 : at + 1]
        are_ends = str(names[at - 1]).endswith("low") and str(names[at]).endswith("high")
        if are_ends and isinstance(low, float) and isinstance(high, float):
            more[max(at - 2, 0)] = more[at - 1] = more[at] = digits_to_part(low, high, write)
    return more


def count_text(count: float) -> str:
    """A number of rows, which weights can make fractional."""
    return f"{count:,.0f}" if float(count).is_integer() else number_text(count)


def p_value_text(p_value: float) -> str:
    if math.isnan(p_value):
        return "undefined"
    return "< 1e-15" if p_value < 1e-15 else f"{p_value:.3g}"


def score_text(score: SupportsFloat) -> str:
    """The shortest text that, typed back in, is exactly this score."""
    if isinstance(score, float) and score.is_integer() and abs(score) < 1e15:
        return str(int(score))
    return str(score)


def rule_text(threshold: SupportsFloat | None, *, descending: bool, name: str = "score") -> str:
    """The whole decision rule."""
    if threshold is None:
        return "flag nobody"
    return f"{name} {'>=' if descending else '<='} {score_text(threshold)}"


def printable(words: Any) -> str:
    """A user's label or name, with the characters that could steer a terminal spelled out."""
    if (text := str(words)).isprintable():
        return text
    return "".join(
        char if char.isprintable() or char == "\N{NO-BREAK SPACE}" else ascii(char)[1:-1]
        for char in text
    )


def screen_width(text: str) -> int:
    """The columns of a terminal that text fills: two for 陽, and none for a combining accent."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)
