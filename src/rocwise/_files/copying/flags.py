"""Copying a table with one added column of flags."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rocwise._common.atomic import PathLike, is_behind, replacing
from rocwise._common.errors import InputError, check_choice, naming
from rocwise._data.heaps import heap_notes
from rocwise._files.columns.missing_codes import notes_on_labelled
from rocwise._files.copying import converting, extending
from rocwise._files.formats.delimited import Delimited
from rocwise._files.formats.header import fold
from rocwise._files.formats.parquet import Parquet
from rocwise._files.formats.reader import Reader
from rocwise._files.formats.records import JsonLines, JsonRecords
from rocwise._files.formats.workbook import Workbook
from rocwise._files.messages import quoted
from rocwise._files.overwriting import check_outputs
from rocwise._files.sources import Source, find_files
from rocwise._files.table import conversion_of, read_complete
from rocwise._files.xlsx.package import is_xlsx

_PACKERS: dict[str, Callable[..., Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 4, file, 0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb", preset=1),
}
_SYNONYMS = {".ndjson": ".jsonl", ".pq": ".parquet", ".parq": ".parquet", ".tab": ".tsv"}
_TEXT_FORMS = (".csv", ".tsv", ".txt", ".jsonl", ".json")


class Flagged(NamedTuple):
    """How many rows were copied, how many of them were flagged, and how many had no score."""

    rows: int
    flagged: int
    missing: int
    notes: tuple[str, ...] = ()


def add_flags(
    source: Source,
    score: str,
    predict: Callable[[NDArray[Any]], ArrayLike],
    output: PathLike | None = None,
    *,
    name: str = "flagged",
    missing: str = "raise",
    inputs: Iterable[PathLike] = (),
    predict_percent: Callable[[NDArray[Any]], ArrayLike] | None = None,
    rule: str = "the cut flags it",
    **options: Any,
) -> Flagged:
    """Copy a table, adding the column `name` with 1 where `predict(scores)` is true and else 0.

    The format follows the suffix of `output`; None or "-" is standard output. Every score is
    checked before anything is written. With `missing="empty"`, a row without a score gets an empty
    cell. Neither the source nor any of `inputs` is ever replaced. `predict_percent` takes the place
    of `predict` if the scores are written with % signs.
    """
    check_choice("missing", missing, ("raise", "empty"))
    if not name.strip() or not name.isprintable():
        raise InputError(f"The new column cannot be called {quoted(name)}. Choose another name.")
    files = find_files(source)
    path = None if output is None or _is_standard_output(Path(output)) else Path(output)
    form = ".txt" if path is None else _form(path)
    if options.get("unmatched") == "drop":
        raise InputError(naming("A copy keeps every row. Leave out {unmatched}."))
    dropping = "drop" if missing == "empty" else missing
    conversion = conversion_of(
        files, {score: "score"}, missing=dropping, is_copying=True, **options
    )
    check_outputs([path] if path else [], source, files, [*inputs, *conversion.joined_paths])

    table = read_complete(conversion)
    readers = list(dict.fromkeys(origin.reader for origin in table.origins))
    flags = np.full(table.rows + table.dropped, extending.NO_FLAG, np.int8)
    if predict_percent and table.styles[score].has_percent:
        predict = predict_percent
    table.check_cut(score, predict, rule)
    flags[slice(None) if table.kept is None else table.kept] = predict(table[score])
    for reader in readers:
        _check_name_is_free(reader, name)

    with _writing(path) as stream:
        _write(readers, name, flags, form, stream)
    labelled = notes_on_labelled(score, table[score], table.value_labels(score))
    notes = (*heap_notes(table[score]), *labelled)
    return Flagged(len(flags), int(np.count_nonzero(flags == 1)), table.dropped, notes)


def _is_standard_output(path: Path) -> bool:
    """A name such as /dev/stdout counts, but not one whose suffix asks for a format."""
    return str(path) == "-" or (not path.suffix and is_behind("stdout", path))


def _form(path: Path) -> str:
    is_packed = path.suffix.lower() in _PACKERS
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower()
    form = _SYNONYMS.get(suffix, suffix or ".txt")
    if form not in _TEXT_FORMS and (is_packed or form not in (".parquet", ".xlsx")):
        raise InputError(
            f"Cannot write {path}: its format is not known. End the name with .csv, .tsv, .txt, "
            ".jsonl or .json (each may add .gz), .parquet or .xlsx."
        )
    return form


def _check_name_is_free(reader: Reader, name: str) -> None:
    if isinstance(reader, JsonLines):
        reader.find_all_keys()
    if fold(name) in map(fold, reader.header):
        raise reader.file.error(
            f"it already has a column {quoted(name)}. Name the new one with --name."
        )


@contextmanager
def _writing(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        stream = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        pack = _PACKERS.get(path.suffix.lower())
        yield stack.enter_context(pack(stream)) if pack else stream


def _write(
    readers: list[Reader], name: str, flags: NDArray[Any], form: str, stream: IO[bytes]
) -> None:
    """Extend the file itself where the format stays, and convert it where it does not."""
    only = readers[0] if len(readers) == 1 else None
    if isinstance(only, Delimited) and form in (".txt", _delimited_form(only)):
        extending.extend_delimited(only, name, flags, stream)
    elif isinstance(only, JsonLines) and form in (".txt", ".jsonl"):
        extending.extend_json_lines(only, name, flags, stream)
    elif isinstance(only, JsonRecords) and form in (".txt", ".json", ".jsonl"):
        extending.extend_json_records(only, name, flags, stream, as_lines=form == ".jsonl")
    elif isinstance(only, Workbook) and form == ".xlsx" and is_xlsx(only.content):
        extending.extend_workbook(only, name, flags, stream)
    elif form != ".parquet" or not _copied_as_parquet(readers, name, flags, stream):
        converting.convert(readers, name, flags, form, stream)


def _copied_as_parquet(
    readers: list[Reader], name: str, flags: NDArray[Any], stream: IO[bytes]
) -> bool:
    if not all(isinstance(reader, Parquet) for reader in readers):
        return False
    from rocwise._files.copying.parquet_copy import copy_parquet  # This imports Arrow.

    return copy_parquet([reader.file for reader in readers], name, flags, stream)


def _delimited_form(reader: Delimited) -> str:
    return ".tsv" if reader.dialect.separator == "\t" else ".csv"
