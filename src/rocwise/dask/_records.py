"""Count tables packed for keeping and sending: one record a score, usually of ten bytes."""

import secrets
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rocwise._common.errors import InputError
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

    def unlink(self) -> None:
        self.path.unlink()


# A worker keeps records in memory, and spills them itself.
Kept = Array | Stored


def record_type(scores: np.dtype, sums: np.dtype, rows: int, *, rounded: bool) -> np.dtype:
    """A decimal travels as its nearest float, with the `rest` that tells it from others there."""
    if scores.kind == "O":
        raise InputError(WIDE_SCORES)
    rest = [("rest", np.float64)] if rounded else []
    return np.dtype([("score", scores), ("sums", sums, (rows,)), *rest])


def _has_rests(records: Array) -> bool:
    return "rest" in (records.dtype.names or ())


def shared_type(samples: Sequence[Array]) -> np.dtype:
    """One type for several tables, given records of each that include its extreme scores."""
    sums = [sample["sums"] for sample in samples]
    scores = common_type([sample["score"] for sample in samples])
    rows, rounded = max(s.shape[1] for s in sums), any(map(_has_rests, samples))
    return record_type(scores, np.result_type(*{s.dtype for s in sums}), rows, rounded=rounded)


def pack(tally: Tally) -> Array:
    scores, sums = tally.settled().scores, narrowed(tally.sums)
    kind = record_type(scores.dtype, sums.dtype, len(sums), rounded=tally.scores.dtype == object)
    records = _packed_as(kind, Tally(scores, sums))
    if _has_rests(records):
        pairs = zip(tally.scores, scores.tolist(), strict=True)
        records["rest"] = [0 if exact == near else exact - Fraction(near) for exact, near in pairs]
    return records


def _packed_as(kind: np.dtype, tally: Tally) -> Array:
    records = np.zeros(len(tally.scores), kind)
    records["score"] = tally.scores
    for row, sums in enumerate(tally.with_rows(kind["sums"].shape[0])):
        records["sums"][:, row] = sums
    return records


def converted(records: Array, kind: np.dtype) -> Array:
    """The same records in the shared type."""
    if records.dtype == kind:
        return records
    scores = records["score"]
    to_integers = scores.dtype.kind == "f" and kind["score"].kind != "f"
    if to_integers and (scores != np.floor(scores)).any():
        raise InputError(WIDE_SCORES)
    shared = _packed_as(kind, Tally(scores, records["sums"].T))
    if _has_rests(records):
        shared["rest"] = records["rest"]
    return shared


def check_none_merged(records: Array, distinct_scores: int) -> None:
    """Refuse decimals, from different parts, that differ but have the same nearest float."""
    if _has_rests(records) and len(np.unique(records[["score", "rest"]])) > distinct_scores:
        raise InputError(WIDE_SCORES)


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


def fetch(kept: Kept, start: int = 0, stop: int | None = None) -> Array:
    if not isinstance(kept, Stored):
        return kept[start:stop]
    count = -1 if stop is None else stop - start
    return np.fromfile(kept.path, kept.kind, count, offset=start * kept.kind.itemsize)
