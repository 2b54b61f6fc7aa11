"""Values that users type after an option."""

import math

from rocwise._core.errors import InputError


def as_number(text: str) -> float | None:
    """The number that was typed, with a whole one exact however large; None if it is none."""
    for kind in (int, float):
        try:
            number = kind(text)
        except ValueError:
            continue
        return None if isinstance(number, float) and math.isnan(number) else number
    return None


def typed_number(option: str, text: str) -> float:
    number = as_number(text)
    if number is None:
        raise InputError(f"{option} is {text!r}. Give a number with a decimal point, such as 0.5.")
    return number


def assignments(option: str, typed: list[str] | None, example: str) -> dict[str, str]:
    """The names and values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for text in typed or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise InputError(f"{option} is {text!r}. Give a name and a value, as in {example}.")
        if name in found:
            raise InputError(f"{option} names {name!r} twice. Keep one of the two.")
        found[name] = value
    return found
