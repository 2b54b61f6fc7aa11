"""Which class each column of a score matrix belongs to."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import (
    Argument,
    ByInterface,
    InputError,
    Message,
    RowError,
    listed,
    naming,
)
from rocwise._data.labels import Labels, as_labels
from rocwise._kernels.jit import Array

# Codes for rows to ignore, in such common use that no scores can show them to be classes.
USUAL_CODES = frozenset({-100, 255, 99, -99, 999, -999})
# How a remedy ends. The command knows a column's class by its name only.
OR_PASS_CLASSES = ByInterface(
    ", or give each column's class with classes=[...].",
    ". For a list of scores in each row, name its classes in order with --levels.",
)


def checked_classes(
    classes: Any, columns: int | None = None, argument: str = "classes"
) -> list[Any]:
    """The user's list of classes, as plain Python values."""
    (codes, levels), missing = as_labels(classes, argument)
    if missing is not None:
        raise InputError(f"{argument} has a missing value. Name every class.")
    given = [levels[code] for code in codes.tolist()]
    if len(set(given)) < len(given):
        raise InputError(f"{argument} repeats a label: {listed(given)}. Name each one once.")
    if columns is not None and len(given) != columns:
        raise InputError(
            f"{argument} has {len(given):,} labels, but y_score has {columns:,} columns. "
            "Pass one label for each column, in their order."
        )
    return given


def telling_names(names: list[Any] | None) -> list[Any] | None:
    """The names of some columns, unless pandas or Polars made them up."""
    made_up = all(name in (place, f"column_{place}") for place, name in enumerate(names or ()))
    return None if made_up else names


def check_spare_columns(names: list[Any], levels: list[Any], known: list[Any]) -> None:
    """Refuse a column that no label claims, unless it is `known` or is named as the others are.

    Probabilities need no such check: their sum shows that every column is a class.
    """
    column_of, readings = best_match(names, levels)
    claimed, stems = set(column_of.values()), _stems(names)
    numbered = all(stem.isdecimal() for stem in stems)
    spare = [
        name
        for column, (name, reading) in enumerate(zip(names, readings, strict=True))
        if column not in claimed and reading not in known and _folded(reading) == _folded(name)
    ]
    if spare and not numbered:
        raise InputError(
            naming("Of the columns of {y_score}, no row of {y_true} belongs to "),
            f"{listed(spare)}. Leave out any that is no class, such as an id. If all are classes, "
            "name them alike, as in logit_cat and logit_dog",
            OR_PASS_CLASSES,
        )


def note_on_position(names: list[Any] | None, labels: list[Any]) -> str | None:
    """What to tell a user whose columns have names, but were taken in their order."""
    if names is None:
        return None
    check_in_order(names, labels, "Give them the exact names of their classes.")
    return f"The columns {listed(names, 4)} name no class, and were taken as {listed(labels, 4)}."


def check_in_order(names: list[Any], labels: Sequence[Any], remedy: str) -> None:
    """Refuse to go by position if the names hint at another order, by number or by shortening."""
    stems = _stems(names)
    places = [int(stem) for stem in stems if stem.isdecimal()]
    if sorted(places) not in (list(range(len(names))), list(range(1, len(names) + 1))):
        keys = [_folded(label) for label in labels]
        words = (stem.strip(" ()") for stem in stems)
        alike = ([at for at, key in enumerate(keys) if _abridges(word, key)] for word in words)
        places = [found[0] for found in alike if len(found) == 1]
        places = places if len(set(places)) == len(names) else []
    if places != sorted(places):
        raise InputError(
            f"The columns {listed(names)} could be meant in this order, or in the one that their "
            f"names suggest. {remedy}"
        )


def _abridges(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


class Match(NamedTuple):
    """The column of each label that has one, and how the columns' names were read to find it."""

    column_of: dict[Any, int]
    readings: list[Any]


def best_match(names: list[Any], labels: list[Any]) -> Match:
    """The most literal reading of the names that gives the most labels a column."""
    best = Match({}, names)
    for readings, keys in _readings(names, labels):
        place_of = {reading: column for column, reading in enumerate(readings)}
        if len(place_of) < len(names) or len(set(keys)) < len(keys):
            continue
        pairs = zip(labels, keys, strict=True)
        column_of = {label: place_of[key] for label, key in pairs if key in place_of}
        if len(column_of) > len(best.column_of):
            best = Match(column_of, readings)
        if len(column_of) == len(labels):
            break
    return best


def matched_by_name(names: list[Any] | None, labels: list[Any]) -> list[Any] | None:
    """The label that each column names, or None if the names say nothing about the labels.

    A column that is left over stands for a class that does not occur.
    """
    if names is None:
        return None
    column_of, readings = best_match(names, labels)
    if not column_of:
        return None
    if unmatched := [label for label in labels if label not in column_of]:
        raise InputError(
            Argument("y_score"),
            f" has a column for {listed(column_of)}, but none for {listed(unmatched)}: its "
            f"columns are {listed(names)}. Correct the labels or the names, and leave out the "
            + naming("rows of any label that is no class with {ignore}."),
        )
    numbered = not any(isinstance(label, str) for label in labels)
    found = [_as_integer(reading) if numbered else reading for reading in readings]
    for label, column in column_of.items():
        found[column] = label
    return found


def matched_by_stem(names: list[Any], others: list[Any]) -> list[Any] | None:
    """The counterpart of each name if the lists differ only in affixes: "p_cat" and "is_cat"."""
    stems, other_of = _stems(names), dict(zip(_stems(others), others, strict=True))
    if len(stems) == len(others) and sorted(stems) == sorted(other_of):
        return [other_of[stem] for stem in stems]
    return None


def _as_integer(reading: Any) -> Any:
    return int(reading) if str(reading).removeprefix("-").isdecimal() else reading


def _folded(name: Any) -> str:
    """Without case or punctuation between words, and with 1.0 and 01 as 1."""
    text = re.sub(r"(?<=\w)[\s_.-]+(?=[^\W\d])|[\s_]+", " ", str(name).casefold()).strip()
    return re.sub(r"(?<![\d.])0*(\d+)(\.0+)?(?![\d.])", r"\1", text)


def _readings(names: list[Any], labels: list[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    """Ways to read the names, each with the labels in the same form; the most literal first."""
    yield names, labels
    for spelled in (str, _folded):
        texts, keys = [spelled(name) for name in names], [spelled(label) for label in labels]
        for start, end in product(*_affix_lengths(texts)):
            yield [text[start : len(text) - end] for text in texts], keys
    # Last, a label as one word of names that share nothing else, as in "p cat" beside "other".
    known = set(keys)
    words = [[word for word in re.findall(r"\w+", text) if word in known] for text in texts]
    yield [own[0] if len(own) == 1 else text for own, text in zip(words, texts, strict=True)], keys


def _stems(names: list[Any]) -> list[str]:
    """Each name without all that it shares with the others at either end."""
    texts = [_folded(name) for name in names]
    start, end = map(max, _affix_lengths(texts))
    return [text[start : len(text) - end] for text in texts]


def _affix_lengths(texts: list[str]) -> tuple[list[int], list[int]]:
    """The numbers of shared characters that may be cut from the start, and from the end."""
    prefix, suffix = _shared_start(texts), _shared_start([text[::-1] for text in texts])
    starts = [cut for cut in range(prefix + 1) if _is_boundary(texts, cut)]
    ends = [cut for cut in range(suffix + 1) if _is_boundary(texts, -cut)]
    return starts, ends


def _shared_start(texts: list[str]) -> int:
    """How many characters all these begin with."""
    first, last = min(texts), max(texts)
    return next((place for place, char in enumerate(first) if char != last[place]), len(first))


def _is_boundary(texts: list[str], cut: int) -> bool:
    """Whether a cut splits no number, so that "p11" is never read as class 1."""
    return not cut or not any(
        text[:cut][-1:].isdigit() and text[cut:][:1].isdigit() for text in texts
    )


def hint_to_ignore(label: Any) -> str:
    """A sentence to add, if this label that is no class looks like a code for rows to leave out."""
    if label not in USUAL_CODES and label != -1:
        return ""
    return Message(f" To leave the rows of {label!r} out, pass ", Argument("ignore", label), ".")


def coded_as(labels: Labels, classes: list[Any], argument: str) -> Array:
    """Each row's index into `classes`."""
    code_of = {label: code for code, label in enumerate(classes)}
    places = [code_of.get(level, -1) for level in labels.levels]
    recode = np.array(places, np.int64)
    if -1 in places:
        row = int((recode[labels.codes] < 0).argmax())
        label = labels.levels[labels.codes[row]]
        text_of = {str(known): known for known in classes}
        nearest = get_close_matches(str(label), text_of, 1)
        hint = f" Did you mean {text_of[nearest[0]]!r}?" if nearest else ""
        hint = (hint_to_ignore(label) if argument == "y_true" else "") or hint
        problem = f"the label {label!r}, which is not among the classes {listed(classes)},"
        raise RowError(argument, row, problem, "Correct it, or add its class." + hint)
    unchanged = labels.codes.dtype == np.int64 and places == list(range(len(places)))
    return labels.codes if unchanged else recode[labels.codes]
