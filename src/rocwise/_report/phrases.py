"""Numbers and names as they read in a sentence or a table."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from rocwise._analysis.base import Measured
from rocwise._analysis.over_time import HorizonAnalysis
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._common.text import (
    count_text,
    digits_to_part,
    number_text,
    p_value_text,
    percent,
)
from rocwise._report.content import Cell, Ranged
from rocwise._results.access import class_names
from rocwise._results.confusion import Confusion

# Smaller numbers are written with an exponent; and the most digits that a column may gain.
SMALLEST_DECIMAL, MOST_DIGITS = 5e-4, 3


def amount(count: float) -> str:
    """A count in a sentence, where the decimals that weights give it would only distract."""
    return count_text(round(count)) if count >= 100 else f"{count:.3g}"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(count)} {noun if count == 1 else plural or noun + 's'}"


def quoted(label: Any) -> str:
    return f"\N{LEFT DOUBLE QUOTATION MARK}{label}\N{RIGHT DOUBLE QUOTATION MARK}"


def column_name(name: str) -> str:
    """The columns of a file without a header are called 1, 2 and so on."""
    return f"column {name}" if str(name).isdecimal() else name


def errors_text(confusion: Confusion) -> tuple[str, str]:
    return counted(confusion.fn, "miss", "misses"), counted(confusion.fp, "false alarm")


def positive_text(analysis: BinaryAnalysis) -> str:
    """What a flag stands for. A label such as 1 or yes says nothing without the outcome's name."""
    label = quoted(class_names(analysis.evaluation)[1])
    if analysis.outcome and isinstance(analysis, HorizonAnalysis):
        return f"{label} in {analysis.outcome}"
    return f"{column_name(analysis.outcome)} = {label}" if analysis.outcome else label


def joined(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def some_of(names: list[str], most: int = 4) -> str:
    rest = len(names) - most + 1
    return joined(names if len(names) <= most else [*names[: most - 1], f"{rest:,} others"])


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def p_equals(p_value: float, *, adjusted: bool = False) -> str:
    text = "p < 0.001" if p_value < 0.001 else f"p = {p_value_text(p_value)}"
    return f"adjusted {text}" if adjusted else text


def with_limits(
    value: float, low: float, high: float, *, share: bool = False, more: int = 0
) -> Cell:
    """A table's cell for a value and its interval, with at least so many `more` digits."""
    text = percent if share else number_text
    if math.isnan(value) or math.isnan(low):
        return text(float(value), more)
    more = max(more, digits_to_part(low, high, text))
    first, last = (percent(end, more) if share else _limit(end, value, more) for end in (low, high))
    return Ranged(text(value, more), f"({first} to {last})")


def _limit(limit: float, value: float, more: int) -> str:
    """A tiny limit of a larger value has that value's decimals, unless they would make it zero."""
    if not 0 < abs(limit) < SMALLEST_DECIMAL <= abs(value):
        return number_text(limit, more)
    return f"{limit:.{3 + more}f}" if round(limit, 3 + more) else number_text(limit)


def cell(value: Measured, *, share: bool = False, more: int = 0) -> Cell:
    more = more if share else max(more, _digits_for_small(value))
    shown = with_limits(value, *value.interval, share=share, more=more)
    return shown._replace(source=value) if isinstance(shown, Ranged) else shown


def column(values: Sequence[Measured]) -> list[Cell]:
    """Values to be compared, with enough digits to tell them apart."""
    ordered = sorted(value for value in values if math.isfinite(value))
    apart = min(max((digits_to_part(*pair) for pair in pairwise(ordered)), default=0), MOST_DIGITS)
    more = max(apart, *map(_digits_for_small, values))
    return [cell(value, more=more) for value in values]


def in_units(value: float, more: int = 0) -> str:
    """A number in the outcome's units, whose size is arbitrary: 0.000623, 1.250 or 269,758."""
    if not 10 <= abs(value) < math.inf:
        return number_text(value, more + _digits_for_small(value))
    return f"{value:,.{max(3 - math.floor(math.log10(abs(value))), 0) + more}f}"


def _digits_for_small(value: float) -> int:
    """Three decimals would leave the Brier score of a rare class a single digit."""
    return -math.floor(math.log10(abs(value))) - 1 if SMALLEST_DECIMAL <= abs(value) < 0.1 else 0
