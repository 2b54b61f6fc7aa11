"""What reading files side by side adds to reading them in turn."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from rocwise._common.errors import InputError, RowError
from rocwise._data.levels import ordinal_scores
from rocwise._data.positive import PositiveClassError, unknown_positive
from rocwise._files.columns.data_rows import ALWAYS_MISSING, MAYBE_MISSING
from rocwise._files.columns.labels import class_keys, classes_in, match_label, whole_numbers_or_text
from rocwise._files.columns.number_style import Style
from rocwise._files.conversion import Conversion
from rocwise._files.formats.choosing import open_table
from rocwise._files.formats.parquet import Parquet
from rocwise._files.formats.reader import Reader
from rocwise._files.rows import stored_names
from rocwise._files.sources import File
from rocwise._files.table import FileTable, batches_of
from rocwise.dask._parts import Sink, placed

MOST_SPELLINGS = 100


def open_part(file: File, part: int, count: int, conversion: Conversion) -> Reader:
    """The reader of one of a file's parts. Only a Parquet file has more than one."""
    if isinstance(file.content, Path) and not file.content.exists():
        raise file.error("a worker cannot find it. Put it where all workers see it at that path.")
    names = stored_names(conversion.names)
    return (
        open_table(file, names, conversion.options)
        if count == 1
        else Parquet(file, names, part, count)
    )


def first_labels(reader: Reader, name: str, conversion: Conversion) -> tuple[list[str], bool]:
    """A column's distinct cells, read until two are surely classes; and whether two are."""
    cells = pl.Series(dtype=pl.String)
    for part in conversion.labels_of(name, [reader]):
        cells = pl.concat([cells, part.distinct]).unique(maintain_order=True)
        cells = cells.head(MOST_SPELLINGS)
        if len(set(class_keys(cells)) - {*ALWAYS_MISSING, *MAYBE_MISSING}) > 1:
            return cells.to_list(), True
    return cells.to_list(), False


def tables_of(
    reader: Reader, conversion: Conversion, known: dict[str, list[str]]
) -> Iterator[FileTable]:
    """The reader's batches, with labels judged beside the cells that are `known` from all files."""
    cells = {name: pl.Series(own, dtype=pl.String) for name, own in known.items()}
    return batches_of(reader, conversion, cells)


def by_key(labels: Any, positive: Any) -> tuple[Any, Any, dict[str, str]]:
    """Labels and the positive one, spelt as in every other file; and each key's spelling here."""
    if not isinstance(labels, pl.Series):
        return labels, None if positive is None else match_label(labels, str(positive)), {}
    spellings = labels.dtype.categories  # type: ignore[attr-defined]
    keys = class_keys(spellings)
    keyed = keys.cast(pl.Enum(keys)).gather(labels.to_physical())
    wanted = None if positive is None else class_keys(pl.Series([str(positive)]))[0]
    return keyed, wanted, dict(zip(keys, spellings, strict=True))


def numbered_groups(groups: list[Any]) -> list[Any]:
    """As the command has them. Files of different types may hold them as text and as numbers."""
    if not any(isinstance(group, str) for group in groups):
        return groups
    return whole_numbers_or_text(pl.Series(list(map(str, groups)))).to_list()


class Checker:
    """Hands a file's tables to a sink. Text labels count by a key that all spellings share."""

    def __init__(
        self, file: File, columns: Mapping[str, str], sink: Sink, known: list[str]
    ) -> None:
        self.file, self.columns, self.sink, self.known = file, columns, sink, known
        self.spellings: dict[Any, Any] = {}
        self.styles: dict[str, Style] = {}

    def add(self, table: FileTable) -> None:
        ledger, self.styles = self.sink.ledger, dict(table.styles)
        ledger.dropped += table.dropped
        if not table.rows:
            return
        values = {argument: table[name] for argument, name in self.columns.items()}
        for argument, name in self.columns.items():
            is_score = argument.startswith(("y_score", "scores["))
            if is_score and (graded := ordinal_scores(values[argument], argument)):
                values[argument], _, levels = graded
                self.styles[name] = table.styles[name]._replace(levels=levels or ())
        if "cluster" in values:  # Files of different types may hold it as text and as numbers.
            text = pl.Series(values["cluster"]).cast(pl.String)
            values["cluster"] = text.hash().reinterpret(signed=True)
        values["y_true"], ledger.positive, spellings = by_key(
            values["y_true"], self.sink.plan.positive
        )
        self.spellings = spellings | self.spellings
        try:
            self.sink.add(values)
        except RowError as error:
            raise table.explain(error, self.columns[error.argument]) from None
        except InputError as error:
            classes = classes_in(pl.Series(self.known, dtype=pl.String))
            if isinstance(error, PositiveClassError) and {*map(str, error.levels)} < {*classes}:
                # The other class is in another file, and may well be the positive one.
                error = unknown_positive([*classes.values()], ledger.positive, "y_true")
            error.args = (error.message.with_columns(self.columns),)
            raise placed(error, self.file.name) from None
