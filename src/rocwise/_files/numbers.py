"""Strict conversion of a column's cells to numbers."""

from typing import Any, NamedTuple

import polars as pl
from numpy.typing import NDArray

from rocwise._core.errors import InputError
from rocwise._files.messages import option, quoted
from rocwise._files.reader import Places, Reader

# In lower case. Some spellings of a missing value can also be the name of a class.
ALWAYS_MISSING = ["", ".", "?", "nan", "<na>", "#n/a", "#null!", "\\n"]
MAYBE_MISSING = ["na", "n/a", "null", "none"]
TRUTHS = {"false": "0", "true": "1"}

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


class Numbers:
    """Converts one column of one file, batch by batch, holding it to one way of writing numbers."""

    def __init__(self, reader: Reader, name: str, decimal: str | None) -> None:
        self._reader, self._name = reader, name
        self._mark = reader.decimal_mark(name) or decimal
        self._evidence = "the chosen decimal mark" if self._mark == decimal else "its other numbers"
        self._has_percent: bool | None = None

    def convert(self, cells: pl.Series, places: Places) -> Converted:
        """Give int64 if all the cells are written as integers, and otherwise float64."""
        if cells.dtype.is_float():
            numbers = cells.cast(pl.Float64)
        elif cells.dtype == pl.UInt64 and (cells >= 2**63).any():
            numbers = cells
        elif cells.dtype.is_integer() or cells.dtype == pl.Boolean:
            numbers = cells.cast(pl.Int64, strict=cells.dtype != pl.Int128)
            if numbers.null_count() > cells.null_count():
                numbers = cells.cast(pl.Float64)
        else:
            numbers = self._parse(cells.cast(pl.String), places)
        if numbers.dtype.is_float() and numbers.is_nan().any():
            numbers = numbers.fill_nan(None)
        if not numbers.has_nulls():
            return Converted(numbers.to_numpy(), None)
        return Converted(numbers.fill_null(0).to_numpy(), numbers.is_null().to_numpy())

    def _parse(self, cells: pl.Series, places: Places) -> pl.Series:
        if self._mark is None and cells.str.contains_any([".", ","]).any():
            self._find_mark(cells, places)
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
            plain = plain.clone().scatter(odd, self._respell(cells.gather(odd)))
            numbers = plain.cast(pl.Float64, strict=False)
            if (refused := numbers.is_null() & plain.is_not_null()).any():
                raise self._not_a_number(cells, places, refused.arg_true()[0])
            percent = cells.str.contains("%", literal=True)
        self._check_percent(cells, places, numbers, percent)
        return _exact_integers(plain, numbers)

    def _respell(self, cells: pl.Series) -> pl.Series:
        """Rewrite what is well formed the way Polars reads it, and spoil the rest."""
        mark, text = self._mark or ".", pl.first()
        # Moving the exponent, unlike dividing by 100, rounds only once.
        plain = {_GROUP_MARK[mark]: "", " ": "", "'": "", mark: ".", "%": "e-2"}
        cells = tidy(cells)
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

    def _find_mark(self, cells: pl.Series, places: Places) -> None:
        for sample in (cells.head(100), cells):
            sample = tidy(sample)
            point, comma = (sample.str.contains(_WRITTEN_WITH[mark]) for mark in ".,")
            if (telling := (point ^ comma) & sample.str.contains("[0-9]")).any():
                row = telling.arg_true()[0]
                return self._settle("." if point[row] else ",", cells, places, row)
        either = point & comma & sample.str.contains("[0-9][.,]")
        doubtful = either & (sample.str.contains(",") | self._reader.groups_with_points())
        if doubtful.any():
            raise self._error(
                cells,
                places,
                doubtful.arg_true()[0],
                "which could have a decimal mark or a thousands separator, and no other value "
                f"tells. Name the decimal mark, point or comma, as in {option('decimal', '.')}.",
            )
        if either.any():
            self._settle(".", cells, places, either.arg_true()[0])
        return None

    def _settle(self, mark: str, cells: pl.Series, places: Places, row: int) -> None:
        self._mark = mark
        self._evidence = f"{quoted(cells[row])} in {self._reader.place(places[row], self._name)}"

    def _check_percent(
        self, cells: pl.Series, places: Places, numbers: pl.Series, percent: pl.Series | None
    ) -> None:
        """Beside 10%, a bare 20 or 0.2 could mean either thing. Only zero is safe."""
        if percent is None and self._has_percent is False:
            return
        telling = ((numbers != 0) & numbers.is_finite()).arg_true()
        if telling.is_empty():
            return
        signs = (cells.is_null() if percent is None else percent).gather(telling)
        if self._has_percent is None:
            self._has_percent = signs[0]
        if (differs := signs != self._has_percent).any():
            problem = "but only some of its numbers have a percent sign. Write them all one way."
            raise self._error(cells, places, telling.filter(differs)[0], problem)

    def _not_a_number(self, cells: pl.Series, places: Places, row: int) -> InputError:
        problem = (
            "which is not a number. Correct or empty the cell, or delete the row if it holds "
            "units, a total or a note."
        )
        if looks_numeric(tidy(cells.slice(row, 1))).all():
            problem = (
                f"which does not agree with {self._evidence}: the column mixes decimal points and "
                "commas. Write all its numbers one way."
            )
        return self._error(cells, places, row, problem)

    def _error(self, cells: pl.Series, places: Places, row: int, problem: str) -> InputError:
        holds = f"column {quoted(self._name)} holds {quoted(cells[row])}, {problem}"
        return self._reader.error(holds, places[row], self._name)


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
