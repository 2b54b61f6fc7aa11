"""A few cells that give two points of curves the resamples that very many rows would.

Only the scores near its cut decide such a point, and rows that share a cell under both scores need
not be drawn one by one.
"""

import math

import numpy as np

from rocwise._data.ranks import distinct_with_ranks
from rocwise._data.rows import Rows
from rocwise._inference.needs import Window
from rocwise._inference.statistic import Statistic
from rocwise._tables.cells import Cells
from rocwise._tables.sample import Sample

MANY_ROWS = 100_000
# No resample moves a cut further than so many standard errors and so many rows together.
FURTHEST_ERRORS, FURTHEST_ROWS = 8, 40


def joint_cells(statistics: list[Statistic]) -> list[Cells] | None:
    """Each one's cells, on stand-ins for the rows of both. None if the rows must be drawn."""
    rows = statistics[0].cells.rows
    if rows is None or not rows.plain or rows.summed is not None or rows.size < MANY_ROWS:
        return None
    tables = []
    for each in statistics:
        (kind, window, best), sample = each.measure.needs, each.cells
        if kind != "cuts" or window is None or best or not isinstance(sample, Sample):
            return None
        tables.append(_pooled_outside(sample, window(sample.sizes)))
    first, second = tables
    codes = first.of_rows * second.totals.size + second.of_rows
    distinct, places = distinct_with_ranks(codes, descending=False)
    both = Rows(len(distinct), frequency=np.bincount(places, rows.frequency).astype(np.float64))
    cells = zip(tables, np.divmod(distinct, second.totals.size), strict=True)
    return [Cells.tabulate(both, of_rows, table.totals.shape) for table, of_rows in cells]


def _pooled_outside(sample: Sample, window: Window) -> Cells:
    axis, (centre,), sizes = np.array(window.axis), window.centres, sample.sizes
    size, variance = sizes[axis > 0].min(), max(centre * (1 - centre / axis.sum()), 0)
    reach = FURTHEST_ERRORS * math.sqrt(variance / size) + FURTHEST_ROWS / size
    progress = np.einsum("c,ck->k", axis / sizes, sample.counts.flagged)
    first, last = progress.searchsorted([centre - reach, centre + reach])
    starts = np.arange(max(first - 2, 0), min(last + 2, sample.totals.shape[1]))
    starts[0] = 0
    return sample.pooled(starts)
