"""Which class each column of a score matrix belongs to."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import product
from typing import Any

import numpy as np

from rocwise._core.containers import as_vector
from rocwise._core.errors import InputError, RowError, listed
from rocwise._core.labels import Labels
from rocwise._kernels.jit import Array


def checked_classes(
    classes: Any, columns: int | None = None, argument: str = "classes"
) -> list[Any]:
    """The user's list of classes, as plain Python values."""
    given = as_vector(classes, argument)[0].tolist()
    if len(set(given)) < len(given):
        raise InputError(f"{argument} repeats a label: {listed(given)}. Name each one once.")
    if columns is not None and len(given) != columns:
        raise InputError(
            f"{argument} has {len(given):,} labels, but y_score has {columns:,} columns. "
            "Pass one label for each column, in their order."
        )
    return given


def classes_of_columns(
    levels: list[Any], columns: int, names: list[Any] | None, classes: Any
) -> tuple[list[Any], bool]:
    """The class of each column, and whether that ignores names. `levels` are the sorted labels."""
    if classes is not None:
        given = checked_classes(classes, columns)
        return (names and matched_by_name(names, given)) or given, False
    if names and (matched := matched_by_name(names, levels)):
        return matched, False
    if len(levels) == columns:
        return levels, names is not None
    if all(level in range(columns) for level in levels):
        return list(range(columns)), names is not None
    raise InputError(
        f"y_true has {len(levels):,} classes ({listed(levels)}), but y_score has {columns:,} "
        "columns. Correct any mistyped label, or give each column's class with classes=[...]."
    )


def matched_by_name(names: list[Any], labels: list[Any]) -> list[Any] | None:
    """The label that each column names, or None if the names say nothing about the labels.

    A column that is left over stands for a class that does not occur.
    """
    found: dict[Any, int] = {}
    for readings, keys in _readings(names, labels):
        column_of = {reading: column for column, reading in enumerate(readings)}
        if len(column_of) < len(names) or len(set(keys)) < len(keys):
            continue
        matches = {
            label: column_of[key]
            for label, key in zip(labels, keys, strict=True)
            if key in column_of
        }
        if len(matches) == len(labels):
            label_of = {column: label for label, column in matches.items()}
            numbered = not any(isinstance(label, str) for label in labels)
            return [
                label_of[column] if column in label_of else _as_label(reading, numbered=numbered)
                for column, reading in enumerate(readings)
            ]
        found = max(found, matches, key=len)
    if not found:
        return None
    raise InputError(
        f"y_score has a column for {listed(found)}, but none for "
        f"{listed(label for label in labels if label not in found)}: its columns are "
        f"{listed(names)}. Correct the labels or the names, or pass y_score.to_numpy() and give "
        "each column's class with classes=[...]."
    )


def _as_label(reading: Any, *, numbered: bool) -> Any:
    return int(reading) if numbered and str(reading).removeprefix("-").isdecimal() else reading


def _folded(name: Any) -> str:
    """Without case or punctuation between words, and with 1.0 and 01 as 1."""
    text = re.sub(r"(?<=\w)[\s_.-]+(?=[^\W\d])|[\s_]+", " ", str(name).casefold()).strip()
    return re.sub(r"(?<![\d.])0*(\d+)(\.0+)?(?![\d.])", r"\1", text)


def _readings(names: list[Any], labels: list[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    """Ways to read the names, each with the labels in the same form; the most literal first."""
    yield names, labels
    for spelled in (str, _folded):
        texts, keys = [spelled(name) for name in names], [spelled(label) for label in labels]
        prefix, suffix = _shared_start(texts), _shared_start([text[::-1] for text in texts])
        starts = [cut for cut in range(prefix + 1) if _is_boundary(texts, cut)]
        ends = [cut for cut in range(suffix + 1) if _is_boundary(texts, -cut)]
        for start, end in product(starts, ends):
            yield [text[start : len(text) - end] for text in texts], keys
    # Last, a label as one word of names that share nothing else, as in "p cat" beside "other".
    known = set(keys)
    words = [[word for word in re.findall(r"\w+", text) if word in known] for text in texts]
    yield [own[0] if len(own) == 1 else text for own, text in zip(words, texts, strict=True)], keys


def _shared_start(texts: list[str]) -> int:
    """How many characters all these begin with."""
    first, last = min(texts), max(texts)
    return next((place for place, char in enumerate(first) if char != last[place]), len(first))


def _is_boundary(texts: list[str], cut: int) -> bool:
    """Whether a cut splits no number, so that "p11" is never read as class 1."""
    return not cut or not any(
        text[:cut][-1:].isdigit() and text[cut:][:1].isdigit() for text in texts
    )


def coded_as(labels: Labels, classes: list[Any], argument: str) -> Array:
    """Each row's index into `classes`."""
    code_of = {label: code for code, label in enumerate(classes)}
    recode = np.array([code_of.get(level, -1) for level in labels.levels])
    if recode.min() < 0:
        row = int((recode[labels.codes] < 0).argmax())
        label = labels.levels[labels.codes[row]]
        text_of = {str(known): known for known in classes}
        hint = "".join(
            f" Did you mean {text_of[text]!r}?"
            for text in get_close_matches(str(label), text_of, 1)
        )
        problem = f"the label {label!r}, which is not among the classes {listed(classes)},"
        raise RowError(argument, row, problem, f"Correct it, or add its class.{hint}")
    unchanged = labels.codes.dtype == np.int64 and (recode == np.arange(len(recode))).all()
    return labels.codes if unchanged else recode[labels.codes]
