"""The errors that bad input raises."""

from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Input that cannot be evaluated. The message names the cause and the remedy."""


class RowError(InputError):
    """Bad input at one row. The parts stay apart so that a file's line can replace the row."""

    def __init__(self, argument: str, row: int, problem: str, remedy: str) -> None:
        super().__init__(argument, row, problem, remedy)
        self.argument, self.row, self.problem, self.remedy = argument, row, problem, remedy

    def __str__(self) -> str:
        place = f"at row {self.row} (counting from 0)"
        return f"{self.argument} has {self.problem} {place}. {self.remedy}"


def listed(values: Iterable[Any], most: int = 8) -> str:
    """Quote the first few values for a message."""
    shown = [repr(value) for value in values]
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def check_choice(argument: str, value: Any, choices: Iterable[Any]) -> None:
    """Refuse an option that is not one of its choices."""
    choices = tuple(choices)
    if not isinstance(value, str | None) or value not in choices:
        raise InputError(f"{argument}={value!r} is not known. Use one of {listed(choices, 50)}.")


def check_fraction(argument: str, value: Any, *, closed: bool = False) -> float:
    """Refuse a number outside (0, 1), or outside [0, 1] if `closed`."""
    try:
        valid = 0 <= value <= 1 if closed else 0 < value < 1
    except (TypeError, ValueError):
        valid = False
    if not valid:
        ends = "from 0 to 1" if closed else "strictly between 0 and 1"
        raise InputError(f"{argument} is {value!r}, but must be a number {ends}, such as 0.9.")
    return float(value)
