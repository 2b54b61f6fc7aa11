"""The count tables of rows that Dask keeps, and each row's place in them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwise._kernels.jit import Array
from rocwise._streams.tallies import Tally
from rocwise._tables.counts import Counts
from rocwise.dask._loading import LoadedRows, RowStore
from rocwise.dask._parts import CountSink, Plan
from rocwise.dask._records import Kept, fetch, keep
from rocwise.dask._rows import rows_of_records, with_scores
from rocwise.dask._runner import constant, task
from rocwise.dask._sample import Context, ThinTrace
from rocwise.dask._shuffle import Division, shuffled
from rocwise.dask._source import Partitioned


def counted(loaded: LoadedRows) -> tuple[list[Partitioned], RowStore]:
    """Each score's table; and the records, in which a score has given way to the row's column.

    Those need nothing more of the rows, which a new worker may read again in another order.
    """
    store, schema, runner = loaded.store, loaded.schema, loaded.store.runner
    ways = ["higher" if descending else "lower" for descending in schema.descending]
    plans = [store.plan._replace(direction=way) for way in ways]
    shared = constant(plans)
    tasks = [task(_count, part, shared, number) for number, part in enumerate(store.parts)]
    placed, *of_scores, found = runner.persist(tasks, "Counting rows", 1 + len(plans))
    tables = []
    for place, (parts, plan) in enumerate(zip(of_scores, plans, strict=True)):
        division = Division.of([each[place] for each in found], plan)
        outline, ranges, has_hull = shuffled(parts, division, runner, way_back=True)
        about = loaded.sizes, loaded.dropped, schema.descending[place], schema.forms[place]
        context = Context(outline, schema.classes, *about, store.clustered)
        tables.append(Partitioned(ThinTrace(context, ranges), has_hull=has_hull))
    return tables, store._replace(parts=placed)


def _count(tables: Sequence[Kept], plans: Sequence[Plan], number: int) -> tuple[Any, ...]:
    sinks, kept = [CountSink(plan, number) for plan in plans], []
    for records in map(fetch, tables):
        placed = with_scores(records, np.uint32)
        for place, sink in enumerate(sinks):
            tally, columns = _tally_of(records, place, descending=sink.ledger.descending)
            placed["scores"][:, place] = columns
            sink.keep_table(tally)
        kept.append(keep(placed, plans[0].folder))
    return kept, *(sink.kept for sink in sinks), [sink.counted for sink in sinks]


def _tally_of(records: Array, place: int, *, descending: bool) -> tuple[Tally, Array]:
    """With a column for each class that a score has, and each row's column."""
    rows, positive = rows_of_records(records), records["positive"].copy()
    scores = records["scores"][:, place].copy()
    counts, columns = Counts.with_ranks(scores, positive, rows.weight, descending=descending)
    scores, sums = counts.scores, counts.totals
    if len(scores) < len(records):
        present = sums.T > 0
        columns = (present.cumsum() - 1).take(2 * columns + positive)
        ranks, classes = np.nonzero(present)
        scores, sums = scores.take(ranks), sums.take(ranks, axis=1) * (classes == [[0], [1]])
    if rows.sample_weight is not None:
        squares = np.bincount(columns, rows.weight * rows.sample_weight)
        sums = np.vstack((sums, squares * (sums > 0)))
    return Tally(scores, sums), columns
