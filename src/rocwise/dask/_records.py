"""Count tables packed for keeping and sending: one record a score, usually of ten bytes."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rocwise._core.errors import InputError
from rocwise._kernels.jit import Array
from rocwise._streams.tallies import Tally, common_type, narrowed

WIDE_SCORES = (
    "The scores do not all fit one of float64, int64 and uint64, which Dask needs to exchange "
    "them. Convert the column to one of these types, or use rocwise.Accumulator."
)


class Stored(NamedTuple):
    """Records in a file."""

    path: Path
    kind: np.dtype

    def read(self, start: int = 0, count: int = -1) -> Array:
        return np.fromfile(self.path, self.kind, count, offset=start * self.kind.itemsize)


# A worker keeps records in memory, and spills them itself.
Kept = Array | Stored


def record_type(scores: np.dtype, sums: np.dtype, rows: int) -> np.dtype:
    if scores.kind == "O":
        raise InputError(WIDE_SCORES)
    return np.dtype([("score", scores), ("sums", sums, (rows,))])


def shared_type(samples: Sequence[Array]) -> np.dtype:
    """One type for several tables, given records of each that include its extreme scores."""
    sums = [sample["sums"] for sample in samples]
    scores = common_type([sample["score"] for sample in samples])
    return record_type(
        scores, np.result_type(*{s.dtype for s in sums}), max(s.shape[1] for s in sums)
    )


def pack(tally: Tally, kind: np.dtype | None = None) -> Array:
    if kind is None:
        tally = Tally(tally.scores, narrowed(tally.sums))
        kind = record_type(tally.scores.dtype, tally.sums.dtype, len(tally.sums))
    records = np.empty(len(tally.scores), kind)
    records["score"] = tally.scores
    for row, sums in enumerate(tally.with_rows(kind["sums"].shape[0])):
        records["sums"][:, row] = sums
    return records


def unpack(records: Array) -> Tally:
    sums = records["sums"].T.astype(np.float64, order="C")
    return Tally(np.ascontiguousarray(records["score"]), sums)


def converted(records: Array, kind: np.dtype) -> Array:
    """The same records in the shared type."""
    if records.dtype == kind:
        return records
    scores = records["score"]
    to_integers = scores.dtype.kind == "f" and kind["score"].kind != "f"
    if to_integers and (scores != np.floor(scores)).any():
        raise InputError(WIDE_SCORES)
    return pack(Tally(scores, records["sums"].T), kind)


def keep(records: Array, folder: Path | None) -> Kept:
    if folder is None:
        return records
    path = folder / secrets.token_hex(12)
    try:
        path.write_bytes(records.view(np.uint8).data)
    except OSError as error:
        raise InputError(
            f"Cannot keep the counts in {folder.parent} ({error.strerror}). Free some "
            "space, or set the environment variable DASK_TEMPORARY_DIRECTORY to a larger folder."
        ) from None
    return Stored(path, records.dtype)


def fetch(kept: Kept) -> Array:
    return kept.read() if isinstance(kept, Stored) else kept
