"""The files and columns of one run.

Nothing here imports Numba, so that the files can be read while it loads.
"""

import shlex
from collections.abc import Mapping
from itertools import islice
from operator import ge, le
from typing import Any

import polars as pl

from rocwise._command.overlooked import confidence_notes, repeated_ids
from rocwise._command.requests import OnData
from rocwise._command.suggestion import ask_for_columns
from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._data.heaps import heap_notes
from rocwise._files.columns.labels import whole_numbers_or_text
from rocwise._files.formats.header import fold
from rocwise._files.overwriting import check_outputs
from rocwise._files.peek import peek
from rocwise._files.sources import File, find_files, paths_of
from rocwise._files.table import FileTable, conversion_of, read_batches, read_masked

# Of data too large for memory, no more is read again just to see how it spells a label.
BATCHES_FOR_SPELLING = 5


class Dataset:
    """Checks the outputs first, so that no long run fails at its end, and then reads the rows."""

    def __init__(self, typed: list[str], request: OnData) -> None:
        data = self.data = request.data
        self.files = find_files(data.files)
        joined = find_files(data.reading.join) if data.reading.join else []
        self.paths = paths_of([*self.files, *joined])
        self.title = self.files[0].name if len(self.files) == 1 else f"{len(self.files):,} files"
        options = data.reading_options | {"join": joined or None}

        check_outputs(filter(None, request.outputs), data.files, self.files, paths_of(joined))
        if not (data.truth and data.scores):
            raise InputError(ask_for_columns(typed, request, self.files, options))
        if joined and fold(data.truth) in map(fold, data.scores):
            data.truth = _in_one_file(data.truth, [self.files[0], joined[0]], options)
        self.truth, self.scores = data.truth, data.scores
        if len({fold(name) for name in (self.truth, *self.scores)}) <= len(self.scores):
            raise InputError("--truth and --score name a column twice. Name each column once.")
        if data.timing.time and fold(data.timing.time) == fold(self.truth):
            raise InputError("--time and --truth name one column. Give the event as --truth.")

        # The columns behind the library's arguments, beyond the usual ones, for its errors.
        self.arguments: dict[str, str] = {}
        roles = request.roles
        every = data.roles("label", "score", {}) if roles is None else roles
        self.conversion = conversion_of(self.files, every, truth=self.truth, **options)
        self.table = None if roles is None else read_masked(self.conversion)
        cuts = [(data.scores[0], cut) for cut in getattr(request, "cuts", ())]
        for score, cut in [*cuts, *getattr(request, "own_cuts", {}).items()] if self.table else ():
            self._check_cut(score, cut)

    def __getitem__(self, name: str) -> Any:
        return self._held[name]

    @property
    def _held(self) -> FileTable:
        assert self.table is not None, "The request lets no option need rows that Dask reads."
        return self.table

    @property
    def positive(self) -> Any:
        """The label that `--positive` stands for, or that `--negative` leaves."""
        return self._held.match_label(self.truth, self.conversion.options.positive)

    @property
    def value_labels(self) -> dict[str, str]:
        """The words that a statistics program shows for the truth's codes."""
        return self._held.value_labels(self.truth)

    def label(self, typed: str | None) -> Any:
        """The value of the truth that some text stands for."""
        return None if typed is None else self._held.match_label(self.truth, typed)

    @property
    def sampling(self) -> dict[str, Any]:
        """The library's arguments on how the rows were sampled, and on those that lack a value."""
        columns = {argument: self.groups(name) for argument, name in self.data.sampling.items()}
        # The reader has refused every gap but those that a missing code left.
        is_coded = self.data.missing == "raise" and self.data.reading.missing_code
        return {**columns, "missing": "drop" if is_coded else self.data.missing}

    @lazy
    def notes(self) -> list[str]:
        """What reading did to the rows, and what the other columns tell of them."""
        if self.table is None:
            return self.conversion.notes
        notes = [*self.conversion.notes, *self.table.notes]
        if self.data.timing.time or self.conversion.roles[self.truth] == "scores":
            # An evaluation of two classes looks for itself.
            notes += [note for score in self.scores for note in heap_notes(self[score])]
        knows_cases = self.data.cluster or "case" in self.arguments
        if not knows_cases and (ids := repeated_ids(self.conversion, self.table)):
            notes.append(ids.note)
        return notes + confidence_notes(self.conversion, self.table)

    def _check_cut(self, score: str, cut: Any) -> None:
        """Refuse a threshold of the user's that a value such as >10 cannot be compared with."""
        compare, sign = (ge, ">=") if self.data.directions[score] == "higher" else (le, "<=")
        if not isinstance(cut, str):
            self._held.check_cut(
                score, lambda values: compare(values, cut), f"{score} {sign} {cut}"
            )

    def groups(self, name: str | None) -> Any:
        """The column, or its name if Dask is to read it."""
        column: Any = self[name] if name and self.table else name
        is_text = isinstance(column, pl.Series) and column.dtype == pl.String
        return whole_numbers_or_text(column) if is_text else column

    def spelling(self, label: Any) -> str:
        """One of the truth's two labels as the file has it: TRUE or 1.0, and not True or 1."""
        if self.data.timing:  # The classes are then the event by a time, and no such event.
            return str(label)
        batches = read_batches(self.conversion)
        for table in [self.table] if self.table else islice(batches, BATCHES_FOR_SPELLING):
            if found := table.spelling(self.truth, label):
                return found
        return str(label)

    def has_percent_signs(self, score: str) -> bool:
        """Of data too large for memory, the first batch that tells speaks for all."""
        batches = read_batches(self.conversion)
        tables = [self.table] if self.table else batches
        told = (table.styles[score].has_percent for table in tables)
        return next((has_signs for has_signs in told if has_signs is not None), False)

    def spelled_as_truth(self, name: str) -> Any:
        """Predicted labels with the truth's letter case, which each column settles for itself.

        A list of scores in each row is a matrix, whose columns `--levels` may name.
        """
        labels, classes = self[name], self.conversion.options.levels
        if getattr(labels, "ndim", 1) == 2 and classes:
            if len(classes) != labels.shape[1]:
                raise InputError(
                    f"--levels names {len(classes):,} classes, but the lists in {name!r} have "
                    f"{labels.shape[1]:,} scores. Name the class of each, in their order."
                )
            named = (self._held.match_label(self.truth, label) for label in classes)
            return dict(zip(named, labels.T, strict=True))
        if not isinstance(labels, pl.Series):
            return labels
        predicted = labels.unique().drop_nulls()
        spellings = {label: str(self._held.match_label(self.truth, label)) for label in predicted}
        return labels.cast(pl.String).replace(spellings)


def _in_one_file(truth: str, files: list[File], options: Mapping[str, Any]) -> str:
    """Where both files have a column of this name, the truth is the only one of two classes."""
    having = [file for file in files if fold(truth) in map(fold, peek(file, **options).labels)]
    if len(having) == 1:
        return f"{having[0].name}:{truth}"
    choices = " or ".join(f"--truth {shlex.quote(f'{file.name}:{truth}')}" for file in files[::-1])
    raise InputError(f"Say which file's {truth!r} is the truth: {choices}")
