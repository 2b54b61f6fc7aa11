"""Sending a piece of each of many tables to each of some receivers."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import dask
import numpy as np
from dask.delayed import Delayed
from dask.sizeof import sizeof

from rocwise._kernels.jit import Array
from rocwise.dask._records import Kept, fetch, keep
from rocwise.dask._runner import Runner, task

MOST_RECEIVERS = 2**16 - 1


class Divided(NamedTuple):
    """A table, of which receiver r gets the records from `edges[r]` to `edges[r + 1]`."""

    table: Kept
    edges: Array

    @classmethod
    def by(cls, addresses: Array, receivers: int, records: Array, folder: Path | None) -> "Divided":
        """Of records in any order, given the receiver of each."""
        order = addresses.astype(np.uint16).argsort(kind="stable")
        edges = np.append(0, np.bincount(addresses, minlength=receivers).cumsum())
        return cls(keep(records.take(order), folder), edges)

    def piece(self, receiver: int) -> Array:
        return fetch(self.table, *self.edges[receiver : receiver + 2].tolist())

    def unlink(self) -> None:
        assert not isinstance(self.table, np.ndarray)
        self.table.unlink()


def dealt(parts: Sequence[Any], receivers: int, runner: Runner) -> list[Delayed]:
    """For each receiver, a task that gives its piece of every table, in the order of the tables.

    A part is a list of `Divided` tables, or a task that gives one.
    """
    if runner.folder is not None:  # On one disk, every receiver reads its pieces where they lie.
        tables = task(_flat, list(parts))
        return [task(_pieces_for, tables, receiver) for receiver in range(receivers)]
    import dask.array as da

    # Turning a grid of pieces from rows into columns is a rechunking. Unlike the shuffle of a data
    # frame, which copies each byte ten times over, that passes the pieces on as they are.
    rows = [task(_as_row, part, receivers) for part in parts]
    grid = da.concatenate([da.from_delayed(row, (1, receivers), object) for row in rows])
    # Left to choose, Dask takes a client that is not its default for a single machine.
    method = dask.config.get("array.rechunk.method", None) or "p2p"
    columns = grid.rechunk((-1, 1), method=method).to_delayed().ravel()
    return [task(_of_column, column) for column in columns]


def joined(pieces: Sequence[Array]) -> Array:
    """Records of one type. As bytes, NumPy copies them many times faster than field by field."""
    return np.concatenate([piece.view(np.uint8) for piece in pieces]).view(pieces[0].dtype)


def _flat(parts: Sequence[Sequence[Any]]) -> list[Any]:
    return list(chain.from_iterable(parts))


def _pieces_for(tables: Sequence[Divided], receiver: int) -> list[Array]:
    return [table.piece(receiver) for table in tables]


class _Grid(np.ndarray):
    """Lists of pieces. Dask holds senders back by their size, which an array of objects hides."""


sizeof.register(_Grid, lambda grid: sum(piece.nbytes for piece in _flat(grid.ravel())))


def _as_row(tables: Sequence[Divided], receivers: int) -> Array:
    pieces = (_pieces_for(tables, receiver) for receiver in range(receivers))
    return np.fromiter(pieces, object, receivers)[None].view(_Grid)


def _of_column(column: Array) -> list[Array]:
    return _flat(column.ravel().tolist())
