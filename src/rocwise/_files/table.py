"""Reading columns by role, whole or in batches, with the place of every row."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocwise._common.errors import Argument, ByInterface, InputError, Message, RowError, naming
from rocwise._data.heaps import heap_notes
from rocwise._files.columns import detection_limits, labels
from rocwise._files.columns.detection_limits import Beyond
from rocwise._files.columns.labels import Coded
from rocwise._files.columns.missing_codes import notes_on_labelled
from rocwise._files.columns.number_style import Style
from rocwise._files.columns.numbers import Converted
from rocwise._files.conversion import Conversion, Origin, Piece
from rocwise._files.formats.reader import Reader
from rocwise._files.messages import option, quoted
from rocwise._files.options import Options
from rocwise._files.sources import Source, find_files

Mask = NDArray[np.bool]
Gaps = dict[str, Mask]  # the rows that lack a value, in each column that has any
# Cells from other batches of a column, which settle its spellings and whether its NA is a class.
Known = Mapping[str, pl.Series]


@dataclass(frozen=True)
class FileTable:
    """Columns by the names asked for, and the way back from a row to its place in the file.

    Numbers, and classes that are numbers or booleans, are NumPy arrays. Text is a Polars Series,
    and grades are an Enum of their levels.
    """

    columns: dict[str, Any]
    origins: Sequence[Origin]
    spellings: dict[str, pl.Series]  # the cells of each "label" column, without most repeats
    rows: int
    styles: dict[str, Style]
    beyond: dict[str, Beyond]  # of each column that has limits of detection
    dropped: int = 0
    kept: NDArray[Any] | None = None  # of the rows read, if any were dropped

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    @property
    def notes(self) -> list[str]:
        notes = [
            detection_limits.note_on(name, own) for name, own in self.beyond.items() if own.any()
        ]
        for name, values in self.columns.items():
            notes += notes_on_labelled(name, values, self.value_labels(name))
        return notes

    def explain(self, error: RowError, column: str | None) -> InputError:
        """Reword an error about a row, or its cell in `column`, so that it names the place."""
        subject = "this row" if column is None else f"column {quoted(column)}"
        problem = f"{subject} has {error.problem.rstrip(',')}. " + error.remedy
        return self.error(problem, error.row, column)

    def error(self, problem: str, row: int, column: str | None) -> InputError:
        reader, number, name = self._find(row, column)
        return reader.error(problem, number, name)

    def value_labels(self, column: str) -> dict[str, str]:
        reader, _, name = self._find(0, column)
        return reader.value_labels.get(name or "", {})

    def match_label(self, column: str, typed: str | None) -> Any:
        """The label that `typed` stands for, whatever its case, spacing or type."""
        typed = labels.meant(typed, self.value_labels(column))
        return None if typed is None else labels.match_label(self.columns[column], typed)

    def check_cut(self, column: str, flags: Callable[[NDArray[Any]], Any], rule: str) -> None:
        """Refuse a cut that lies beyond a limit of detection, among the values that it hides."""
        if column not in self.beyond:
            return
        values = np.ma.getdata(self[column])
        row = detection_limits.first_undecided(values, self.beyond[column], flags)
        if row is not None:
            side = "a lower" if self.beyond[column][row] < 0 else "an upper"
            problem = (
                f"column {quoted(column)} gives only {side} limit of detection, "
                f"{values[row]:.12g}, which cannot tell whether {rule}. Use a cut within the "
                "limits, or measure again."
            )
            raise self.error(problem, row, column)

    def spelling(self, column: str, label: Any) -> str | None:
        """The reverse: how the file first writes a label, if it is here."""
        return labels.find_spelling(self.spellings[column], label)

    def _find(self, row: int, column: str | None) -> tuple[Reader, int, str | None]:
        """The reader of a cell, its place, and the name that its column has there."""
        row = row if self.kept is None else int(np.flatnonzero(self.kept)[row])
        for reader, places, joined in self.origins:
            if row < len(places):
                if own := joined.get(column or ""):
                    return own.reader, int(own.places[row]), own.name
                return reader, int(places[row]), column
            row -= len(places)
        raise IndexError("The table has no such row.")


def conversion_of(source: Source, roles: Mapping[str, str], **options: Any) -> Conversion:
    """The options are the fields of `Options`."""
    return Conversion(find_files(source), roles, Options(**options))


def read_complete(conversion: Conversion, batches: int | None = None) -> FileTable:
    """The rows that lack no value, of all batches or of the first few."""
    return _without(*_read(conversion, batches))


def read_masked(conversion: Conversion) -> FileTable:
    """Mask the rows to drop, for an evaluation to drop and count."""
    table, gaps = _read(conversion)
    masks = {name: _lacking(name, gaps, conversion) for name in table.columns}
    columns = {
        n: own if masks[n] is None else _masked(own, masks[n]) for n, own in table.columns.items()
    }
    return replace(table, columns=columns)


def _lacking(name: str, gaps: Gaps, conversion: Conversion) -> Any:
    """The rows in which a column is of no use. One score's gaps do not hide another's values."""
    shared = (
        gap for other, gap in gaps.items() if other == name or conversion.roles[other] != "score"
    )
    return _any(shared)


def _any(masks: Iterable[Mask]) -> Any:
    """None for no masks."""
    masks = list(masks)
    return np.logical_or.reduce(masks) if masks else None


def _read(conversion: Conversion, batches: int | None = None) -> tuple[FileTable, Gaps]:
    files, options = conversion.files, conversion.options
    where = files[0].name + (" and the other files" if len(files) > 1 else "")
    pieces = list(islice(conversion.pieces(conversion.readers()), batches))
    if not pieces:
        problem = "every row is ignored" if options.ignore else "there are no rows under the header"
        raise InputError(f"{where}: {problem}. Check the export.")
    table, gaps = _gather(pieces, conversion, {})
    for name in dict.fromkeys([*gaps, *table.beyond]):
        dropped = (
            _lacking(name, gaps, conversion)
            if options.missing == "pairwise"
            else _any(gaps.values())
        )
        counts = np.ones(table.rows, bool) if dropped is None else ~dropped
        if not counts.any():
            raise InputError(f"{where}: every row has a missing value. Check the columns' names.")
        if name in table.beyond:
            table.beyond[name][~counts] = 0
        if name in table.beyond and not options.is_copying:  # A cut needs no order among the rows.
            detection_limits.tie(
                table[name], table.beyond[name], counts, partial(_unordered, table, name)
            )
    return table, gaps


def _unordered(table: FileTable, name: str, limited: int, other: int) -> InputError:
    limit, value = (f"{table[name][row]:.12g}" for row in (limited, other))
    sign, word = ("<=", "less") if table.beyond[name][limited] < 0 else (">=", "more")
    problem = (
        f"column {quoted(name)} has a limit of detection at {limit}, but another row has {value}, "
        "and either could be the higher. "
    )
    remedy = f"Write every value of {limit} or {word}, measured or not, as {sign}{limit}."
    if any(value in note for note in heap_notes(table[name])):
        code = Argument("missing_code", value)
        problem += naming("If that stands for no value, add {code} first. ", code=code)
    return table.error(problem + remedy, limited, name)


def read_batches(conversion: Conversion) -> Iterator[FileTable]:
    """Read as `read_complete` does, a few megabytes at a time. A batch may have no rows left."""
    known: dict[str, pl.Series] = {}
    surveyed = set()
    for piece in conversion.pieces(conversion.readers()):
        coded = {name: part for name, part in piece.columns.items() if isinstance(part, Coded)}
        for name, part in coded.items():
            if name not in surveyed and labels.may_need_all_rows(part):
                surveyed.add(name)
                known[name] = _survey(conversion, name)
        yield _alone(piece, conversion, known)
        for name, part in coded.items():
            if conversion.roles[name] != "identifier":  # Later batches keep a first spelling.
                seen = pl.concat([known.get(name, part.distinct), part.distinct])
                known[name] = seen.unique(maintain_order=True)


def batches_of(reader: Reader, conversion: Conversion, known: Known) -> Iterator[FileTable]:
    """The batches of one reader, each converted with regard only to what is `known`."""
    return (_alone(piece, conversion, known) for piece in conversion.pieces([reader]))


def _alone(piece: Piece, conversion: Conversion, known: Known) -> FileTable:
    table, gaps = _gather([piece], conversion, known)
    for name, beyond in table.beyond.items():
        problem = Message(
            f"column {quoted(name)} has a limit of detection, whose rank needs the rows in memory.",
            ByInterface(" Use rocwise.read.", " Leave out --out-of-core and --scheduler."),
        )
        raise table.error(problem, int(np.abs(beyond).argmax()), name)
    return _without(table, gaps)


def _survey(conversion: Conversion, name: str) -> pl.Series:
    """Enough of a column's distinct cells to tell whether its NA is a class."""
    seen = pl.Series(dtype=pl.String)
    for part in conversion.labels_of(name, conversion.readers()):
        seen = pl.concat([seen, part.distinct]).unique(maintain_order=True)
        if len(seen) > 1000:
            break
    return seen


def _gather(
    pieces: Sequence[Piece], conversion: Conversion, known: Known
) -> tuple[FileTable, Gaps]:
    """Every row of the pieces, and their gaps if they may have any."""
    columns, spellings, gaps = {}, {}, {}
    for name, role in conversion.roles.items():
        parts: list[Any] = [piece.columns.pop(name) for piece in pieces]
        if any(isinstance(part, Converted) for part in parts):
            columns[name], absent = _join_numbers(name, parts)
            if levels := pieces[-1].styles[name].levels:
                columns[name] = pl.Series(levels, dtype=pl.Enum(levels)).gather(columns[name])
        else:
            columns[name], absent = labels.decode(parts, role, known.get(name))
        if role == "label":
            spellings[name] = pl.concat([part.distinct for part in parts])
        if absent is not None:
            gaps[name] = absent
    origins = [piece.origin for piece in pieces]
    sizes = [len(origin.places) for origin in origins]
    beyond = {
        name: np.concatenate(
            [p.beyond.get(name, np.zeros(n, np.int8)) for p, n in zip(pieces, sizes, strict=True)]
        )
        for name in dict.fromkeys(name for piece in pieces for name in piece.beyond)
    }
    table = FileTable(columns, origins, spellings, sum(sizes), pieces[-1].styles, beyond)
    if not gaps:
        return table, gaps
    unexplained = _any(gaps.values())
    if pieces[0].coded:  # To name a code is to ask that its rows be dropped.
        unexplained = unexplained & ~np.concatenate([_any(p.coded) for p in pieces])
    if conversion.options.missing != "raise" or not unexplained.any():
        return table, gaps
    row, count = int(unexplained.argmax()), np.count_nonzero(unexplained)
    name = next(name for name, absent in gaps.items() if absent[row])
    others = f" (the first of {count:,} such rows)" if count > 1 else ""
    remedy = "Fill it in, or leave such rows out with " + option("missing", "drop") + "."
    if conversion.options.is_copying:
        remedy = "Fill it in, or leave its flag empty with " + option("missing", "empty") + "."
    raise table.explain(RowError(name, row, f"a missing value{others}", remedy), name)


def _join_numbers(name: str, parts: Sequence[Converted | Coded]) -> Converted:
    # A batch was left coded if it was all missing, and so gave no hint of its role.
    numbers = [
        part
        if isinstance(part, Converted)
        else Converted(np.zeros(len(part.codes), np.int8), np.ones(len(part.codes), bool))
        for part in parts
    ]
    values = [part.values for part in numbers]
    filled = (cells for cells, absent in numbers if absent is None or not absent.all())
    shape, *others = {cells.shape[1:] for cells in filled} or {values[0].shape[1:]}
    if others:
        raise InputError(
            f"The lists of column {quoted(name)} differ in length. "
            "Give every row one score for each class."
        )
    values = [
        part if part.shape[1:] == shape else np.zeros((len(part), *shape), np.int8)
        for part in values
    ]
    if {part.dtype.kind for part in values} == {"i", "u"} and not any(
        (part < 0).any() for part in values
    ):
        values = [part.astype(np.uint64) for part in values]  # NumPy would join them as floats
    if all(part.absent is None for part in numbers):
        return Converted(np.concatenate(values), None)
    gaps = [np.zeros(len(cells), bool) if absent is None else absent for cells, absent in numbers]
    return Converted(np.concatenate(values), np.concatenate(gaps))


def _without(table: FileTable, gaps: Gaps) -> FileTable:
    if not gaps:
        return table
    incomplete = _any(gaps.values())
    kept, dropped = ~incomplete, int(np.count_nonzero(incomplete))
    columns = {
        name: values.filter(pl.Series(kept)) if isinstance(values, pl.Series) else values[kept]
        for name, values in table.columns.items()
    }
    beyond = {name: sides[kept] for name, sides in table.beyond.items()}
    rows = table.rows - dropped
    return replace(table, columns=columns, rows=rows, beyond=beyond, dropped=dropped, kept=kept)


def _masked(values: Any, incomplete: Mask) -> Any:
    if isinstance(values, pl.Series):
        return pl.select(pl.when(pl.Series(~incomplete)).then(values)).to_series()
    return np.ma.array(values, mask=np.broadcast_to(incomplete, values.T.shape).T)
