"""The one strict conversion, from any reader's cells to numbers and coded labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocwise._common.errors import InputError, check_choice, listed, naming
from rocwise._files.columns import labels, lists
from rocwise._files.columns.detection_limits import Beyond
from rocwise._files.columns.labels import Coded
from rocwise._files.columns.missing_codes import (
    check_codes,
    codes_by_column,
    refuse_bare_codes,
    without_codes,
)
from rocwise._files.columns.number_style import Style
from rocwise._files.columns.numbers import Converted
from rocwise._files.columns.pooling import pooled, with_pooling
from rocwise._files.columns.raw import RawColumn
from rocwise._files.columns.roles import NUMBERS, ROLES, SCORES, guess_role
from rocwise._files.columns.scores import ScoreColumn
from rocwise._files.formats.header import fold
from rocwise._files.formats.reader import Places, Reader
from rocwise._files.joining import Join
from rocwise._files.messages import quoted
from rocwise._files.options import ROW, Options, Pooling
from rocwise._files.rows import open_rows, raw_batches
from rocwise._files.sources import File, paths_of


class Origin(NamedTuple):
    """Where a batch of rows came from, and any of its columns that are from a joined file."""

    reader: Reader
    places: Places
    joined: Mapping[str, RawColumn]


class Piece(NamedTuple):
    """A batch whose numbers are converted, and whose labels await the rest of their column."""

    origin: Origin
    columns: dict[str, Converted | Coded]
    styles: dict[str, Style]
    beyond: dict[str, Beyond]
    coded: list[NDArray[np.bool]]  # the cells that held a missing code


class Conversion:
    """All that is settled before the first batch. An "auto" role is replaced once it is known."""

    def __init__(self, files: Sequence[File], roles: Mapping[str, str], options: Options) -> None:
        if not roles or not all(isinstance(name, str) for name in roles):
            raise InputError('Name the columns to read, as in ["outcome", "risk"] or ["1", "2"].')
        for role in roles.values():
            check_choice("role", role, ROLES)
        self.files, self.roles, self.options = files, dict(roles), options
        self._codes = codes_by_column(roles, options)
        others = options.truth, *options.predicted
        self._scores = [name for name in roles if roles[name] in SCORES and name not in others]
        # An ordered outcome may be the one column of grades.
        self._is_alone = len(self._scores) == 1 and roles.get(options.truth or "") != "scores"
        if len(options.predicted) > len(self._scores):
            raise InputError(naming("{predicted} names more columns than there are scores."))
        if fold(options.truth or "") in map(fold, options.predicted):
            raise InputError(naming("{predicted} names the truth. Name the predicted classes."))
        self._predicted = dict(zip(self._scores, options.predicted, strict=False))
        self.names = [*roles, *options.predicted]
        self._join = None if options.join is None else Join(files, self.names, options)
        if self._join:
            self.names = list(self._join.main_names.values())
        if options.pooling is None:
            self.options = self._settled(options)

    def _settled(self, options: Options) -> Options:
        if options.truth is not None:
            check_codes(self.roles, options)
        if options.truth is None or not (options.negative or options.ignore):
            return replace(options, pooling=Pooling())
        batches = (batch for reader in self.readers() for batch in self._raw(reader))
        return with_pooling((batch[options.truth] for batch in batches), options)

    @property
    def notes(self) -> list[str]:
        pooling = self.options.pooling or Pooling()
        return [*(self._join.notes if self._join else ()), *pooling.notes]

    @property
    def joined_paths(self) -> list[Path]:
        return paths_of([self._join.file] if self._join else [])

    def readers(self) -> Iterator[Reader]:
        return (open_rows(file, self.names, self.options) for file in self.files)

    def _raw(self, reader: Reader) -> Iterator[dict[str, RawColumn]]:
        """Batches with all their columns, in which a missing code has left its cell empty."""
        start, (truth, pooling) = 0, (self.options.truth, self.options.pooling)
        for batch in raw_batches(reader, self.names):
            if self._join:
                rows = len(batch[ROW].cells)
                batch, start = self._join.extended(reader.file, start, batch), start + rows
            for name, codes in self._codes.items():
                batch[name] = without_codes(batch[name], codes, self.options.decimal)
            if truth and pooling and (pooling.names or pooling.ignored):
                batch = pooled(batch, truth, pooling)
            if len(batch[ROW].cells):
                yield batch

    def labels_of(self, name: str, readers: Iterable[Reader]) -> Iterator[Coded]:
        for reader in readers:
            yield from (labels.encode(batch[name].labelled().cells) for batch in self._raw(reader))

    def pieces(self, readers: Iterable[Reader]) -> Iterator[Piece]:
        """Convert each batch that has rows."""
        styles = dict.fromkeys(self.roles, Style())
        for reader in readers:
            scores = {
                name: ScoreColumn(self.options, styles[name], role, is_alone=self._is_alone)
                for name, role in self.roles.items()
            }
            for batch in self._raw(reader):
                found = {name: self._convert(name, batch, scores[name]) for name in self.roles}
                styles = {name: each.numbers.style for name, each in scores.items()}
                joined = {
                    name: replace(column, cells=column.cells.clear())
                    for name, column in batch.items()
                    if column.reader is not reader
                }
                yield Piece(
                    Origin(reader, batch[ROW].places, joined),
                    {name: values for name, (values, _) in found.items()},
                    styles,
                    {name: beyond for name, (_, beyond) in found.items() if beyond is not None},
                    [column.coded for column in batch.values() if column.coded is not None],
                )

    def _convert(
        self, name: str, batch: Mapping[str, RawColumn], scores: ScoreColumn
    ) -> tuple[Converted | Coded, Beyond | None]:
        column, options = batch[name], self.options
        is_truth = name == options.truth
        has_lists = lists.holds_lists(column.cells)
        if has_lists and self.roles[name] == "class" and not is_truth:
            return lists.as_matrix(column), None
        if not (has_lists and self.roles[name] in SCORES):
            _check_is_plain(column)
        if self.roles[name] == "auto":
            self.roles[name] = guess_role(column, options, is_truth=is_truth) or "auto"
        role = self.roles[name]
        if role in ("class", "identifier") and name in self._predicted:
            raise InputError(naming("With {predicted}, name the score right after the truth."))
        if role not in NUMBERS:
            return _as_labels(column.labelled()), None
        if role == "number":
            refuse_bare_codes(column, options)
            return scores.numbers.convert(column), None
        truth = batch[options.truth] if options.truth and not is_truth else None
        predicted = batch[self._predicted[name]] if name in self._predicted else None
        return scores.convert(column, role, truth, predicted)


def _check_is_plain(column: RawColumn) -> None:
    reader, name, dtype = column.reader, column.name, column.cells.dtype
    nested = reader.fields[len(reader.header) :]
    if inner := [field for field in nested if fold(field).startswith(f"{fold(name)}.")]:
        problem = f"several values a row. Name one: {listed(inner)}."
    elif column.stored_numbers and lists.holds_lists(column.cells):
        problem = f"lists. Give a record for each row, or name one element, such as {name}.0."
    elif dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
        problem = f"values of type {dtype}. Give a column with one number or label a row."
    else:
        return
    raise reader.file.error(f"column {quoted(name)} holds {problem}")


def _as_labels(column: RawColumn) -> Coded:
    coded = labels.encode(column.cells)
    if (row := labels.find_spreadsheet_error(coded)) is not None:
        problem = "which is a spreadsheet's error. Correct the formula, or empty the cell."
        raise column.error(row, problem)
    return coded
