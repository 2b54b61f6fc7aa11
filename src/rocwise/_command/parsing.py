"""Values that users type after an option."""

import math
from contextlib import suppress
from pathlib import Path

from rocwise._core.errors import InputError, listed


def as_number(text: str) -> float | None:
    """The number that was typed, or None. A whole one is exact however large."""
    text = text.strip()
    if text.endswith("%"):  # As in a file: moving the exponent rounds only once.
        text = text.removesuffix("%").rstrip() + "e-2"
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return None if math.isnan(float(text)) else float(text)
    return None


def typed_number(option: str, text: str) -> float:
    number = as_number(text)
    if number is None:
        raise InputError(f"{option} is {text!r}. Give a number with a decimal point, such as 0.5.")
    return number


def typed_threshold(text: str | None) -> float | None:
    return None if text is None else typed_number("--threshold", text)


def assignments(option: str, typed: list[str] | None, example: str) -> dict[str, str]:
    """The names, in lower case, and the values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for text in typed or ():
        name, _, value = text.partition("=")
        name, value = name.strip().lower(), value.strip()
        if not name or not value:
            raise InputError(f"{option} is {text!r}. Give a name and a value, as in {example}.")
        if name in found:
            raise InputError(f"{option} names {name!r} twice. Keep one of the two.")
        found[name] = value
    return found


def check_suffix(option: str, path: Path | None, suffixes: tuple[str, ...]) -> None:
    if path and path.suffix.lower() not in suffixes:
        raise InputError(f"{option} {path}: end the name with one of {listed(suffixes)}.")
