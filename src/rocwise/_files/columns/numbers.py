"""Strict conversion of a column's cells to numbers."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl
from numpy.typing import NDArray

from rocwise._common.errors import Argument, InputError, Message, naming
from rocwise._files.columns.data_rows import ALWAYS_MISSING, MAYBE_MISSING
from rocwise._files.columns.grades import ask_for_levels
from rocwise._files.columns.number_style import SOME_PERCENT, Style
from rocwise._files.columns.raw import RawColumn
from rocwise._files.messages import NAME_THE_MARK, quoted

TRUTHS = {"false": "0", "true": "1"}
UNDER, OVER = "<≤≦\uff1c", ">≥≧\uff1e"
LIMIT_SIGN = rf"^\s*(=?[{UNDER}{OVER}]=?)\s*"
LIMIT = LIMIT_SIGN + r"[-+\u2212]?[.,]?[0-9][-+0-9.,'\u2019eE%\s]*$"

_BEYOND_A_LIMIT = (
    rf"(?i){LIMIT_SIGN}|detect|below|above|limit"
    r"|^(n\.?d\.?|b?l?lo[dq]|[ab][dlq]{2}|uloq|neg(ative)?|trace)$"
)
_GROUP_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> str:
    group = f"[{_GROUP_MARK[mark]}]"
    # Groups of two are Indian: 12,34,567.
    grouped = rf"[1-9][0-9]{{0,2}}(({group}[0-9]{{2,3}})*{group}[0-9]{{3}}|([ '][0-9]{{3}})+)"
    return rf"^[+-]?([0-9]+|{grouped})?([{mark}][0-9]*)?([eE][+-]?[0-9]+|%)?$"


_WRITTEN_WITH = {mark: _pattern(mark) for mark in ".,"}


class Converted(NamedTuple):
    """A column's values, with any value at all where `absent` is true."""

    values: Any
    absent: NDArray[Any] | None


def tidy(cells: pl.Series) -> pl.Series:
    """Trim cells, and spell typographic spaces, minus signs and apostrophes plainly."""
    plain = {"\xa0": " ", "\u202f": " ", "\u2009": " ", "\u2212": "-", "\u2019": "'"}
    return cells.str.replace_many(plain).str.strip_chars().str.replace(" %", "%", literal=True)


def is_missing(tidied: pl.Series) -> pl.Series:
    """Which cells spell a missing number."""
    return tidied.str.to_lowercase().is_in(ALWAYS_MISSING + MAYBE_MISSING).fill_null(True)


def looks_numeric(tidied: pl.Series) -> pl.Series:
    """Which cells are numbers, with either decimal mark."""
    written = tidied.str.contains("|".join(_WRITTEN_WITH.values())) & tidied.str.contains("[0-9]")
    return written | tidied.cast(pl.Float64, strict=False).is_not_null()


def likely_values(cells: pl.Series, decimal: str | None) -> pl.Series:
    """The number in each cell that has one, however the others are written.

    Where either mark would do, it is `decimal`, or else the one that more of the first cells have.
    """

    def read(some: pl.Series, mark: str) -> pl.Series:
        return _respelt(some, mark).cast(pl.Float64, strict=False)

    mark = decimal or max(".,", key=lambda each: read(cells.head(1000), each).count())
    plain = cells if mark == "." else cells.str.replace_many({".": ",", ",": "."})
    values = plain.cast(pl.Float64, strict=False)
    odd = (values.is_null() & cells.is_not_null()).arg_true()
    own, other = (read(cells.gather(odd), each) for each in (mark, _GROUP_MARK[mark]))
    return values.scatter(odd, own.fill_null(other)) if len(odd) else values


def _respelt(cells: pl.Series, mark: str) -> pl.Series:
    """Rewrite what is well formed the way Polars reads it, and spoil the rest."""
    # Moving the exponent, unlike dividing by 100, rounds only once.
    plain = {_GROUP_MARK[mark]: "", " ": "", "'": "", mark: ".", "%": "e-2"}
    cells, text = tidy(cells), pl.first()
    respelt = (
        pl.when(is_missing(cells))
        .then(None)
        .when(text.str.contains(_WRITTEN_WITH[mark]))
        .then(text.str.replace_many(plain))
        .when(text.str.contains(r"(?i)^[+-]?(inf|infinity|∞)$"))
        .then(text.str.replace("∞", "inf"))
        .otherwise(pl.lit("not a number"))
    )
    return cells.to_frame().select(respelt).to_series()


class Numbers:
    """Converts one column of one file, batch by batch, holding it to one way of writing numbers.

    `style` is that of the column in the files before. The decimal mark is each file's own.
    Only a column that `may_be_grades` is advised to name its levels.
    """

    def __init__(self, decimal: str | None, style: Style, *, may_be_grades: bool) -> None:
        self._chosen, self._may_be_grades = decimal, may_be_grades
        self._mark, self._evidence = decimal, "the chosen decimal mark"
        self._is_evidence_stored: Callable[[], bool] = lambda: False
        self.style = style

    def convert(self, column: RawColumn) -> Converted:
        """Stored floats keep their type. Text gives int64 if all are integers, or else float64."""
        cells = column.cells
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            numbers = _stored(cells)
            self._check_percent(column, numbers, None)
        else:
            numbers = self._parse(replace(column, cells=cells.cast(pl.String)))
        if numbers.dtype.is_float() and numbers.is_nan().any():
            numbers = numbers.fill_nan(None)
        if not numbers.has_nulls():
            return Converted(numbers.to_numpy(), None)
        return Converted(numbers.fill_null(0).to_numpy(), numbers.is_null().to_numpy())

    def _parse(self, column: RawColumn) -> pl.Series:
        cells, stored_numbers = column.cells, column.stored_numbers
        if stored_numbers and not self._chosen and cells.str.contains(",").any():
            self._refuse_commas(column, stored_numbers())
        if self._mark is None and cells.str.contains_any([".", ","]).any():
            self._find_mark(column)
        if self._mark == "," and stored_numbers:  # No mark changes a stored number.
            with_commas = cells.str.replace(".", ",", literal=True)
            cells = with_commas.zip_with(stored_numbers(), cells)
        plain = cells
        if self._mark == "," and cells.str.contains(".", literal=True).any():
            plain = cells.str.replace_many({".": ",", ",": "."})  # spoils the cells with points
        elif self._mark == ",":
            plain = cells.str.replace(",", ".", literal=True)
        numbers = plain.cast(pl.Float64, strict=False)
        percent = None
        if numbers.null_count() > cells.null_count():
            if _are_truths(cells):
                return tidy(cells).str.to_lowercase().replace(TRUTHS).cast(pl.Int64, strict=False)
            odd = (numbers.is_null() & cells.is_not_null()).arg_true()
            plain = plain.clone().scatter(odd, _respelt(cells.gather(odd), self._mark or "."))
            numbers = plain.cast(pl.Float64, strict=False)
            if (refused := numbers.is_null() & plain.is_not_null()).any():
                raise self._not_a_number(column, refused.arg_true()[0])
            percent = cells.str.contains("%", literal=True)
        self._check_percent(column, numbers, percent)
        if self._mark == "," or (self._mark is None and numbers.is_between(100, 999).any()):
            self.style = self.style.joined(Style(expects_thousands=True))
        return _exact_integers(plain, numbers)

    def _refuse_commas(self, column: RawColumn, is_stored: pl.Series) -> None:
        """A spreadsheet that left 980,5 as text has stored the thousand 1.652 as a decimal."""
        cells = column.cells
        with_comma = cells.str.contains("[0-9],[^.]*$")
        with_point = is_stored & cells.str.contains(".", literal=True)
        if with_comma.any() and (with_point.any() or self._is_evidence_stored()):
            problem = (
                "which is text among stored numbers, so the column mixes decimal points and "
                "commas. Store them all as numbers. Or, if the stored ones are right: "
                + NAME_THE_MARK
            )
            raise column.error(with_comma.arg_true()[0], problem)

    def _find_mark(self, column: RawColumn) -> None:
        for sample in (column.cells.head(100), column.cells):
            sample = tidy(sample)
            point, comma = (sample.str.contains(_WRITTEN_WITH[mark]) for mark in ".,")
            if (telling := (point ^ comma) & sample.str.contains("[0-9]")).any():
                row = telling.arg_true()[0]
                return self._settle("." if point[row] else ",", column, row)
        either = point & comma & sample.str.contains("[0-9][.,]")
        if not either.any():
            return None
        if column.stored_numbers:
            stored, either = either, either & ~column.stored_numbers()
            if not either.any():
                return self._settle(".", column, stored.arg_true()[0])
        hints = column.reader.groups_with_points() or _mimics_thousands(sample)
        doubtful = either & (sample.str.contains(",") | hints)
        row = (doubtful if doubtful.any() else either).arg_true()[0]
        problem = "which could have a decimal mark or a thousands separator, and no other value "
        doubt = column.error(row, f"{problem}tells. " + NAME_THE_MARK)
        self.style = self.style.joined(Style(expects_thousands=doubtful.any(), doubt=doubt))
        return self._settle(".", column, row)

    def _settle(self, mark: str, column: RawColumn, row: int) -> None:
        self._mark, self._evidence = mark, f"{quoted(column.cells[row])} in {column.place(row)}"
        if stored_numbers := column.stored_numbers:  # slow, and seldom needed
            self._is_evidence_stored = lambda: stored_numbers()[row]

    def _check_percent(
        self, column: RawColumn, numbers: pl.Series, percent: pl.Series | None
    ) -> None:
        """Beside 10%, a bare 20 or 0.2 could mean either thing. Only zero is safe."""
        if percent is None and _starts_with_number(numbers):  # The usual case, without a pass.
            self.style = self.style.joined(Style(has_percent=False))
        if percent is None and self.style.has_percent is False:
            return
        telling = ((numbers != 0) & numbers.is_finite()).arg_true()
        if telling.is_empty():
            return
        signs = (column.cells.is_null() if percent is None else percent).gather(telling)
        self.style = self.style.joined(Style(has_percent=signs[0]))
        if (differs := signs != self.style.has_percent).any():
            raise column.error(telling.filter(differs)[0], f"but {SOME_PERCENT}")

    def _not_a_number(self, column: RawColumn, row: int) -> InputError:
        text = tidy(column.cells)
        cell = text.slice(row, 1)
        if cell.str.contains(LIMIT).all():
            problem = (
                "which is not a number but a limit. Leaving such rows out would bias the result: "
                "give those beyond each limit one number that lies beyond all measured values."
            )
        elif cell.str.contains(_BEYOND_A_LIMIT).all() and looks_numeric(text).any():
            problem = (
                "which is not a number. If it lies beyond a limit of detection, leaving it out "
                "would bias the result: write the limit alone, as in <0.05 or >10."
            )
        elif not looks_numeric(text).any():
            words = text.filter(~is_missing(text) | (text.str.to_lowercase() == "none"))
            remedy = ask_for_levels(words) if self._may_be_grades else "Name a column of numbers."
            problem = "which is not a number, nor are the cells around it. " + remedy
        elif looks_numeric(cell).all():
            problem = (
                f"which does not agree with {self._evidence}: the column mixes decimal points and "
                "commas. Write all its numbers one way."
            )
        else:
            remedy = (
                naming("{missing_code}; if the scores are grades, name them in order with {levels}")
                if self._may_be_grades
                else Message(Argument("missing_code", f"{column.name}={cell.item()}"))
            )
            problem = (
                "which is not a number. Correct the cell, or delete the row if it holds units, a "
                "total or a note. If it stands for no value, name it with " + remedy + "."
            )
        return column.error(row, problem)


def _stored(cells: pl.Series) -> pl.Series:
    """Numbers that were stored as numbers, in a type that NumPy has."""
    if cells.dtype.is_float() or (cells.dtype == pl.UInt64 and (cells >= 2**63).any()):
        return cells
    if cells.dtype.is_decimal():  # through text, which rounds correctly
        text = cells.cast(pl.String)
        return _exact_integers(text, text.cast(pl.Float64))
    numbers = cells.cast(pl.Int64, strict=False)
    return cells.cast(pl.Float64) if numbers.null_count() > cells.null_count() else numbers


def _starts_with_number(numbers: pl.Series) -> bool:
    return any(number and math.isfinite(number) for number in numbers.head(20))


def _mimics_thousands(tidied: pl.Series) -> bool:
    """Whether cells with three digits after a point stand beside hundreds, as 1.200 beside 850.

    Beside any whole number, a closing zero tells too: a writer of 1.200 would not shorten 7.000.
    """
    whole = tidied.filter(tidied.str.contains("^[+-]?[0-9]{1,3}$"))
    has_zero = tidied.str.contains(r"\.[0-9]{2}0$").any()
    return whole.str.contains("[0-9]{3}").any() or (has_zero and not whole.is_empty())


def _are_truths(cells: pl.Series) -> bool:
    """Whether the column holds predicted classes, as true and false."""
    for sample in (cells.head(10), cells):
        sample = tidy(sample)
        if not (sample.str.to_lowercase().is_in(list(TRUTHS)) | is_missing(sample)).all():
            return False
    return True


def _exact_integers(plain: pl.Series, numbers: pl.Series) -> pl.Series:
    """Read integers again, as floats would merge those beyond 2**53."""
    for rows in (100, len(plain)):
        integers = plain.head(rows).cast(pl.Int64, strict=False)
        if (integers.is_null() & numbers.head(rows).is_not_nan()).any():
            return numbers
    return integers
