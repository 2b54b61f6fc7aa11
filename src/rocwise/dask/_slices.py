"""What reading files side by side adds to reading them in turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from rocwise._files.formats import Options
from rocwise._files.labels import class_keys, match_label
from rocwise._files.parquet import Parquet
from rocwise._files.reader import Batch
from rocwise._files.sources import File
from rocwise._files.table import Table, batches_of, read_batches


class ParquetPart(Parquet):
    """One of several equal stretches of a file's rows."""

    def __init__(self, file: File, names: Sequence[str], part: int, count: int) -> None:
        super().__init__(file, names)
        self._start, stop = (self._height * end // count for end in (part, part + 1))
        self._height = stop - self._start
        self._rows = self._rows.slice(self._start, self._height)

    def batches(self) -> Iterator[Batch]:
        start = self._start + 1
        for batch in super().batches():
            stop = start + len(batch.places)
            yield replace(batch, places=range(start, stop))
            start = stop


def read_part(
    file: File, part: int, count: int, roles: dict[str, str], options: Mapping[str, Any]
) -> Iterator[Table]:
    """The batches of one of a file's parts. Only a Parquet file has more than one."""
    if count == 1:
        return read_batches(file, roles, **options)
    return batches_of(ParquetPart(file, list(roles), part, count), roles, Options(**options))


def by_key(labels: Any, positive: Any) -> tuple[Any, Any, dict[str, str]]:
    """Labels and the positive one, spelt as in every other file; and each key's spelling here."""
    if not isinstance(labels, pl.Series):
        return labels, None if positive is None else match_label(labels, str(positive)), {}
    spellings = labels.dtype.categories  # type: ignore[attr-defined]
    keys = class_keys(spellings)
    keyed = keys.cast(pl.Enum(keys)).gather(labels.to_physical())
    wanted = None if positive is None else class_keys(pl.Series([str(positive)]))[0]
    return keyed, wanted, dict(zip(keys, spellings, strict=True))
