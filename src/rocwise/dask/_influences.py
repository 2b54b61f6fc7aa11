"""Each row's influence on a measure, which goes back to the row the way that its count came.

A row knows its column in the table that its part sent, which keeps the classes of a score apart.
A range knows which cell of its own table each such column has joined. So rows never travel.
"""

from collections.abc import Sequence
from itertools import islice, repeat
from pathlib import Path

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
    runner, folder, senders = placed.runner, placed.runner.folder, []
    for trace, of_ranges in zip(traces, slopes, strict=True):
        ways_back = trace.need_ranges().ways_back
        senders += trace.asked(_sent_back, map(constant, of_ranges), ways_back, repeat(folder))
    # All scores in one exchange, or the pieces of the first would wait in memory for the last.
    with runner.passing(senders, "Finding influences") as sent:
        returned = iter(dealt(sent, sum(placed.tables), runner))
        tasks = [
            task(_at_home, part, list(islice(returned, tables)), list(map(len, slopes)), folder)
            for part, tables in zip(placed.parts, placed.tables, strict=True)
        ]
        parts, _ = runner.persist(tasks, "Giving rows their influences")
    return placed._replace(parts=parts)


def _sent_back(view: View, own: OwnSlopes, way_back: Divided, folder: Path | None) -> list[Divided]:
    slopes = own(view).ravel().take(fetch(way_back.table))
    return [way_back._replace(table=keep(slopes, folder))]


def _at_home(
    tables: Sequence[Kept], returned: Sequence[list[Array]], ranges: list[int], folder: Path | None
) -> tuple[list[Kept], None]:
    """Each table got a piece from every range. Each score in turn has so many `ranges`."""
    kept = []
    for placed, pieces in zip(map(fetch, tables), map(iter, returned), strict=True):
        records = with_scores(placed, np.float64)
        for place, count in enumerate(ranges):
            influences = np.concatenate(list(islice(pieces, count)))
            records["scores"][:, place] = influences.take(placed["scores"][:, place])
        kept.append(keep(records, folder))
    return kept, None
