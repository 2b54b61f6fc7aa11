"""Each row's influence on a measure, which goes back to the row the way that its count came.

A row knows its column in the table that its part sent, which keeps the classes of a score apart.
A range knows which cell of its own table each such column has joined. So rows never travel.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from rocwise._kernels.jit import Array
from rocwise.dask._dealing import Divided, dealt
from rocwise.dask._loading import RowStore
from rocwise.dask._records import Kept, fetch, keep
from rocwise.dask._rows import with_scores
from rocwise.dask._runner import constant, task
from rocwise.dask._sample import OwnSlopes, ThinTrace, View


def with_influences(
    placed: RowStore, traces: Sequence[ThinTrace], slopes: Sequence[Sequence[OwnSlopes]]
) -> RowStore:
    """The same records, in which the row's columns have given way to its influences."""
    runner, starts = placed.runner, np.cumsum([0, *placed.tables]).tolist()
    with ExitStack() as stack:
        returned = []
        for trace, of_ranges in zip(traces, slopes, strict=True):
            tasks = trace.asked(
                _sent_back,
                map(constant, of_ranges),
                trace.need_ranges().ways_back,
                repeat(runner.folder),
            )
            sent = stack.enter_context(runner.passing(tasks, "Finding influences"))
            returned.append(dealt(sent, starts[-1], runner))
        of_tables = list(zip(*returned, strict=True))
        tasks = [
            task(_at_home, part, of_tables[start:stop], runner.folder)
            for part, start, stop in zip(placed.parts, starts, starts[1:], strict=False)
        ]
        parts, _ = runner.persist(tasks, "Giving rows their influences")
    return placed._replace(parts=parts)


def _sent_back(view: View, own: OwnSlopes, way_back: Divided, folder: Path | None) -> list[Divided]:
    slopes = own(view).ravel().take(fetch(way_back.table))
    return [way_back._replace(table=keep(slopes, folder))]


def _at_home(
    tables: Sequence[Kept], returned: Sequence[Sequence[list[Array]]], folder: Path | None
) -> tuple[list[Kept], Any]:
    kept = []
    for placed, of_scores in zip(map(fetch, tables), returned, strict=True):
        records = with_scores(placed, np.float64)
        for place, pieces in enumerate(of_scores):
            records["scores"][:, place] = np.concatenate(pieces).take(placed["scores"][:, place])
        kept.append(keep(records, folder))
    return kept, None
