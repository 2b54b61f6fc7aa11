"""Columns from a second file, matched to the rows by their ids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocwise._common.errors import Argument, InputError, Message, listed, naming
from rocwise._files.columns.data_rows import ALWAYS_MISSING, is_word
from rocwise._files.columns.raw import RawColumn
from rocwise._files.formats.header import fold, holds
from rocwise._files.messages import quoted
from rocwise._files.options import ROW, Options
from rocwise._files.rows import first_difference, open_rows, raw_batches, stored_names
from rocwise._files.sources import File, find_files

UNMATCHED = -1
# R writes the id 100000 as 1e+05. Excel's 1.23E+15 has lost digits, and matches nothing.
_AS_R_SHORTENS = r"^[1-9](\.[0-9]{1,5})?e\+(0[5-9]|1[0-4])$"


class Join:
    """Holds the second file's columns whole. A name such as solution.csv:target picks a file.

    `main_names` are the columns to read from the main files: each by the name that was asked for.
    """

    def __init__(self, files: Sequence[File], names: Iterable[str], options: Options) -> None:
        other, *more = find_files(options.join)
        if more:
            raise InputError(
                naming("{join} takes one file. Swap it with the main one, or merge it.")
            )
        self.file = other
        if not options.on:
            raise _ask_for_ids(files[0], other, options)
        pairs = [key.partition("=") for key in options.on]
        main_keys, keys = [pair[0] for pair in pairs], [pair[2] or pair[0] for pair in pairs]
        names = list(names)
        known = [*main_keys, *_in_header(files[0], names, options)]
        sides = [(files[0], known), (other, [*keys, *_in_header(other, names, options)])]
        self.main_names, self._names = _divided(names, sides, options)
        self._columns = _whole(other, [*keys, *self._names.values()], options)
        mains = (_whole(file, known, options) for file in files)
        ids = [[columns[key] for key in main_keys] for columns in mains]
        self.notes: list[str] = []
        rows = self._match(ids, [self._columns[key] for key in keys], options)
        ends = np.cumsum([len(own[0].cells) for own in ids])
        self._rows = dict(zip(files, np.split(rows, ends), strict=False))

    def extended(
        self, file: File, start: int, columns: Mapping[str, RawColumn]
    ) -> dict[str, RawColumn]:
        """A batch that begins at a row of a main file, with the second file's columns."""
        rows = self._rows[file][start : start + len(columns[ROW].cells)]
        matched = np.flatnonzero(rows != UNMATCHED)
        own = {ROW: ROW, **self.main_names}
        joined = {name: columns[stored].take(matched) for name, stored in own.items()}
        for name, stored in self._names.items():
            column = self._columns[stored].take(rows[matched])
            if name in joined and (row := first_difference(joined[name], column)) is not None:
                raise column.error(
                    row,
                    f"but {file.name} has another column of that name. Say which is meant, as "
                    f"{file.name + ':' + name!r} or {column.reader.file.name + ':' + name!r}.",
                )
            joined[name] = column
        return joined

    def _match(
        self, main: list[list[RawColumn]], other: list[RawColumn], options: Options
    ) -> NDArray[Any]:
        """For each main row, its row in the second file."""
        names = [columns[0].reader.file.name for columns in (main[0], other)]
        names[0] += " and the other files" * (len(main) > 1)
        sides = [pl.concat(map(_ids, main)), _ids(other)]
        if [column.name for column in other] == [ROW] == [column.name for column in main[0]]:
            _check_as_long(names, sides)
        for name, ids in zip(names, sides, strict=True):
            if ids.n_unique() < len(ids):
                repeated = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
                raise InputError(
                    f"{name}: {_count(repeated)} repeated ({listed(repeated.head(3))}). Keep one "
                    "row of each, or if another column tells them apart, name that too with ",
                    Argument("on"),
                    ".",
                )
        rows = sides[0].replace_strict(
            sides[1], np.arange(len(sides[1])), default=UNMATCHED, return_dtype=pl.Int64
        )
        is_stray = np.ones(len(sides[1]), np.bool_)
        is_stray[rows.filter(rows != UNMATCHED).to_numpy()] = False
        strays = [sides[0].filter(rows == UNMATCHED), sides[1].filter(is_stray)]
        problem = ", and ".join(
            f"{_count(ids)} only in {name} ({listed(ids.head(3))}{', ...' * (len(ids) > 3)})"
            for name, ids in zip(names, strays, strict=True)
            if len(ids)
        )
        if len(strays[0]) == len(rows):
            raise InputError(f"No id is in both files: {problem}. Write the ids alike in both.")
        if problem and options.unmatched == "raise":
            remedy = "Give both files the same ids, or leave those rows out with {unmatched:drop}."
            raise InputError(f"{problem}. ", naming(remedy))
        self.notes += [f"{problem}. Those rows were left out."] * bool(problem)
        return rows.to_numpy()


def _check_as_long(names: Sequence[str], sides: Sequence[pl.Series]) -> None:
    """Without ids, one absent row would give all that follow it another's partner."""
    if len(sides[0]) != len(sides[1]):
        raise InputError(
            f"{names[0]} has {len(sides[0]):,} rows, but {names[1]} has {len(sides[1]):,}, and "
            "nothing shows which are absent. Give both the same rows, with NA in place of any "
            "empty line, or give them ids."
        )


def _in_header(file: File, names: Sequence[str], options: Options) -> list[str]:
    """Where one file has no header, these names tell the other, even if no ids are named."""
    if options.header is not False or ROW not in options.on:
        return []
    fields = open_rows(file, (), replace(options, header=True)).fields
    words = filter(is_word, stored_names(_within(file, name) or name for name in names))
    return [word for word in words if holds(fields, [word])]


def _count(ids: pl.Series) -> str:
    return "1 id is" if len(ids) == 1 else f"{len(ids):,} ids are"


def _ids(columns: Sequence[RawColumn]) -> pl.Series:
    """One text for each row. 7 is the stored number 7.0, but not 007; a day is its midnight."""
    parts = []
    for column in columns:
        ids = column.cells.cast(pl.String).fill_null("").str.strip_chars().str.normalize("NFC")
        ids = ids.str.replace(r"^(-?[0-9]+)\.0$|^([-0-9]{10})[ T]00:00:00(\.0+)?$", "$1$2")
        if (is_short := ids.str.contains(_AS_R_SHORTENS)).any():
            whole = ids.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
            ids = whole.cast(pl.String).zip_with(is_short, ids)
        if (absent := ids.str.to_lowercase().is_in(ALWAYS_MISSING)).any():
            number = column.places[int(absent.to_numpy().argmax())]
            problem = f"column {quoted(column.name)} has no id. Fill it in, or delete the row."
            raise column.reader.error(problem, number, column.name)
        parts.append(ids)
    return pl.select(pl.concat_str(parts, separator=" | ")).to_series()


def _whole(file: File, names: Sequence[str], options: Options) -> dict[str, RawColumn]:
    batches = list(raw_batches(open_rows(file, names, options), names))
    if not batches:
        raise file.error("there are no rows under the header. Check the export.")
    return {name: _end_to_end([batch[name] for batch in batches]) for name in names}


def _end_to_end(parts: Sequence[RawColumn]) -> RawColumn:
    cells = [part.cells for part in parts]
    if len({each.dtype for each in cells}) > 1:
        cells = [each.cast(pl.String) for each in cells]
    stored = [part.stored_numbers for part in parts if part.stored_numbers]
    return replace(
        parts[0],
        cells=pl.concat(cells),
        places=np.concatenate([part.places for part in parts]),
        stored_numbers=(lambda: pl.concat(each() for each in stored)) if stored else None,
    )


def _divided(
    names: Sequence[str], sides: Sequence[tuple[File, list[str]]], options: Options
) -> list[dict[str, str]]:
    """Which file has which columns. One that both have is read from both, and must agree."""
    fields = [open_rows(file, keys, options).fields for file, keys in sides]
    picked = [{name: own for name in names if (own := _within(file, name))} for file, _ in sides]
    found = [dict(own) for own in picked]
    for name in names:
        if any(name in own for own in picked):
            continue
        having = [at for at in (0, 1) if holds(fields[at], [name]) or (name[:1] == ":" and not at)]
        if not having:
            (main, _), (other, _) = sides
            raise InputError(
                f"There is no column {quoted(name)}. {main.name} has {listed(fields[0], 20)}, and "
                f"{other.name} has {listed(fields[1], 20)}."
            )
        # Beside solution.csv:target, a bare target is the other file's.
        free = [at for at in having if fold(name) not in map(fold, picked[at].values())]
        for at in free or having:
            found[at][name] = name
    return found


def _within(file: File, name: str) -> str | None:
    """The column of this file that a name such as solution.csv:target stands for."""
    prefixes = (f"{own}:" for own in (file.name, PurePath(file.name).name))
    return next((name.removeprefix(own) for own in prefixes if name.startswith(own)), None)


def _ask_for_ids(main: File, other: File, options: Options) -> InputError:
    ours, theirs = (open_rows(file, (), options).header for file in (main, other))
    shared = [name.strip() for name in ours if name.strip() and holds(theirs, [name])]
    both = f" Both have {listed(shared)}." if shared else ""
    return InputError(
        naming("Name the column of ids with {on}."),
        both,
        " If the rows are in the same order and have no ids, use ",
        Message(Argument("on", ROW), "."),
    )
