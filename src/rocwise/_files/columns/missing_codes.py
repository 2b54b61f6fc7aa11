"""Values such as 999 that a study writes where it has none."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rocwise._common.errors import Argument, InputError, Message, listed, naming
from rocwise._files.columns.cells import as_text
from rocwise._files.columns.numbers import likely_values
from rocwise._files.columns.raw import RawColumn
from rocwise._files.formats.header import fold
from rocwise._files.options import Options

_NO_VALUE = re.compile(
    r"(?i)\b(missing|unknown|refus\w+|declined|lost|invalid|inapplicable|n/a"
    r"|not (done|known|tested|measured|assessed|recorded|available|applicable)"
    r"|no (answer|data|result)|do(n.?t| not) know)\b"
)


def codes_by_column(roles: Mapping[str, str], options: Options) -> dict[str, list[str]]:
    """A bare code is for the truth and the scores: 999 can be a real id, weight or time."""
    found: dict[str, list[str]] = {}
    for text in options.missing_code:
        column, _, code = text.rpartition("=")
        for name, role in roles.items():
            is_usual = name == options.truth or role not in ("number", "identifier")
            if fold(name) == fold(column) if column else is_usual:
                found.setdefault(name, []).append(code)
    return found


def check_codes(roles: Mapping[str, str], options: Options) -> None:
    for text in options.missing_code:
        column, _, code = text.rpartition("=")
        if column and fold(column) not in map(fold, roles):
            problem = f" names no column that is read. Those are {listed(roles)}."
            raise InputError(Argument("missing_code", text), problem)
        if "," in code:
            remedy = (
                " could be one code or several. Write a decimal point, or repeat {missing_code}."
            )
            raise InputError(Argument("missing_code", text), naming(remedy))


def without_codes(column: RawColumn, codes: Sequence[str], decimal: str | None) -> RawColumn:
    is_coded = _are_coded(column, codes, decimal)
    cells = pl.select(pl.when(~is_coded).then(column.cells)).to_series()
    return replace(column, cells=cells, coded=is_coded.to_numpy())


def refuse_bare_codes(column: RawColumn, options: Options) -> None:
    """In a column such as a time or a weight, 999 is as likely a value as a code."""
    for code in options.missing_code:
        if "=" not in code and (is_coded := _are_coded(column, [code], options.decimal)).any():
            problem = naming(
                "which could be a value or the missing code. Name each column that has the code, "
                "as in {here} for this one, in place of the bare {code}.",
                here=Argument("missing_code", f"{column.name}={code}"),
                code=code,
            )
            raise column.error(is_coded.arg_true()[0], problem)


def notes_on_labelled(name: str, values: Any, value_labels: Mapping[str, str]) -> list[Message]:
    """Codes that a file does not declare as missing, although their labels say so."""
    if not value_labels or not isinstance(values, np.ndarray) or values.ndim > 1:
        return []
    held = set(map(as_text, np.unique(np.ma.compressed(values)).tolist()))
    return [
        Message(
            f"Column {name!r} holds {code}, which is labelled {label!r} and counts as a number. ",
            naming(
                "To leave those rows out, add {it}.", it=Argument("missing_code", f"{name}={code}")
            ),
        )
        for code, label in value_labels.items()
        if code in held and _NO_VALUE.search(label)
    ]


def _are_coded(column: RawColumn, codes: Sequence[str], decimal: str | None) -> pl.Series:
    """Which cells hold a code, however it is spelt: 9999, 9,999.0 and 9999,00 are one."""
    cells = column.cells
    numbers = pl.Series(codes).str.strip_chars().cast(pl.Float64, strict=False).drop_nulls()
    if cells.dtype.is_nested():
        return pl.repeat(False, len(cells), eager=True)
    if cells.dtype.is_numeric():
        exact = cells.dtype if cells.dtype.is_float() else pl.Float64
        is_coded = cells.cast(exact).is_in(numbers.cast(exact).implode())
    else:
        is_coded = likely_values(cells.cast(pl.String), decimal).is_in(numbers.implode())
    if not (words := column.labelled().cells).dtype.is_numeric():
        words = words.cast(pl.String).str.strip_chars().str.to_lowercase()
        is_coded |= words.is_in([code.strip().lower() for code in codes])
    return is_coded.fill_null(False)
