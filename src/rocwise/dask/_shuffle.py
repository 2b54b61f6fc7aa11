"""The second pass: the parts' tables are cut by score, and each range's pieces are joined."""

import math
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rocwise._data.ranks import distinct_with_ranks
from rocwise._kernels.jit import Array
from rocwise._streams.tallies import Tally, collate
from rocwise.dask._dealing import Divided, dealt, joined
from rocwise.dask._outline import Outline, thinned
from rocwise.dask._parts import Counted, Plan
from rocwise.dask._records import Kept, check_none_merged, converted, fetch, keep, pack, shared_type
from rocwise.dask._runner import Runner, constant, task
from rocwise.dask._sample import Ranges


class Division(NamedTuple):
    """How the scores are divided. Each splitter is the last score of its range."""

    splitters: Array
    kind: np.dtype
    totals: Array  # The weight of each class; 1 for one that a group lacks.
    descending: bool
    folder: Path | None

    @classmethod
    def of(cls, counted: Sequence[Counted], plan: Plan) -> "Division":
        kind = shared_type([records for part in counted for records in part.extremes])
        parts = [scores for part in counted for scores in part.samples]
        samples = np.concatenate(parts, dtype=kind["score"], casting="unsafe")
        descending = plan.direction == "higher"
        scores, (copies,) = collate(samples, np.ones((1, len(samples))), descending=descending)
        # Each sampled score stands for `sample_step` records.
        records_so_far, records = (
            copies.cumsum() * plan.sample_step,
            len(samples) * plan.sample_step,
        )
        ranges = max(math.ceil(records / plan.range_size), 1)
        even_shares = np.arange(1, ranges) * (records / ranges)
        splitters = scores[np.unique(records_so_far.searchsorted(even_shares))]
        totals = np.sum([part.totals for part in counted], axis=0)
        return cls(splitters, kind, np.where(totals, totals, 1), descending, plan.folder)

    @property
    def ranges(self) -> int:
        return len(self.splitters) + 1

    def divided(self, table: Kept) -> Divided:
        scores = converted(fetch(table), self.kind)["score"]
        if self.descending:
            inner = len(scores) - scores[::-1].searchsorted(self.splitters)
        else:
            inner = scores.searchsorted(self.splitters, "right")
        return Divided(table, np.concatenate(([0], inner, [len(scores)])))


def shuffled(
    parts: Sequence[Any], division: Division, runner: Runner, *, way_back: bool = False
) -> tuple[Outline, Ranges, bool]:
    """The outline of the whole table, its ranges, and whether the outline has the convex hull."""
    shared = constant(division)
    pieces = dealt([task(_divided, part, shared) for part in parts], division.ranges, runner)
    tasks = [task(_joined, each, shared, n, way_back) for n, each in enumerate(pieces)]
    *kept, found = runner.persist(tasks, "Joining counts", 2)
    runner.discard(parts)
    tables, ways_back = (list(compress(each, found)) for each in kept)
    outlines, hulls = zip(*filter(None, found), strict=True)
    edges = np.cumsum([0, *(outline.cuts[-1] for outline in outlines)])
    return Outline.joined(outlines), Ranges(tables, ways_back, edges, runner), all(hulls)


def _divided(tables: Sequence[Kept], division: Division) -> list[Divided]:
    return list(map(division.divided, tables))


def _joined(
    pieces: Sequence[Array], division: Division, number: int, way_back: bool
) -> tuple[Kept | None, Divided | None, tuple[Outline, bool] | None]:
    records = joined([converted(piece, division.kind) for piece in pieces])
    if not len(records):
        return None, None, None
    scores, ranks = distinct_with_ranks(records["score"].copy(), descending=division.descending)
    tally = Tally.by_rank(scores, ranks, records["sums"].T)
    check_none_merged(records, len(scores))
    cells = None
    if way_back:
        kept = keep(_cells_of(records, ranks, len(scores)), division.folder)
        cells = Divided(kept, np.cumsum([0, *map(len, pieces)]))
    outline = thinned(tally, division.totals, number, division.ranges)
    return keep(pack(tally), division.folder), cells, outline


def _cells_of(records: Array, ranks: Array, width: int) -> Array:
    """Where records of one class each lie in the flattened table."""
    return ranks.astype(np.uint32) + np.uint32(width) * (records["sums"][:, 1] > 0)
