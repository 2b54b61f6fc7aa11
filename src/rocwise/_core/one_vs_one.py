"""The AUCs of a score matrix with a column for each class.

`scores` is shaped (rows, classes), in any layout and without NaN. Only a column at a time is
copied. `codes` gives the column of each row's class, and no weight is negative.
"""

from collections.abc import Callable

import numpy as np

from rocwise._core.counts import running_totals
from rocwise._core.numbers import exact_copy, rankable
from rocwise._kernels.classes import half_wins_by_class
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.tally import tally
from rocwise._kernels.threads import run_all, threads_for


def one_vs_rest_aucs(scores: Array, codes: Array, weight: Array | None) -> Array:
    """Each column's AUC for its class against all others; NaN if either side has no weight."""

    def against_rest(column: int, half_wins: Array) -> float:
        half_wins[column] = 0
        return half_wins.sum()

    half_wins, sizes = _count_columns(scores, codes, weight, against_rest)
    # Subtracting from the total would lose a light rest beside a heavy class.
    rest = running_totals(sizes)[:-1] + running_totals(sizes[::-1])[-2::-1]
    return _share(half_wins, sizes * rest)


def pairwise_aucs(scores: Array, codes: Array, weight: Array | None) -> Array:
    """Entry [i, j] is the AUC of column i for class i against class j.

    It is NaN on the diagonal, and where either class has no weight.
    """
    half_wins, sizes = _count_columns(scores, codes, weight, lambda _, half_wins: half_wins)
    np.fill_diagonal(half_wins, np.nan)
    return _share(half_wins, np.outer(sizes, sizes))


def _share(half_wins: Array, pairs: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.minimum(half_wins / (2 * pairs), 1)


def _count_columns(
    scores: Array,
    codes: Array,
    weight: Array | None,
    summarise: Callable[[int, Array], Array | float],
) -> tuple[Array, Array]:
    """A summary of each class's half wins over every class, and each class's weight."""
    classes = scores.shape[1]
    codes = frozen(codes.astype(np.uint32))
    weights = frozen(np.empty(0) if weight is None else np.ascontiguousarray(weight))
    sizes = np.zeros(classes)

    def count(column: int) -> Array | float:
        members = np.flatnonzero(codes == column)
        if not len(members):
            return summarise(column, np.zeros(classes))
        values = scores[:, column]
        is_plain = values.dtype.kind == "f" and values.itemsize <= 8
        values = (
            np.ascontiguousarray(values, float) if is_plain else exact_copy(values, None, "")[0]
        )
        ranked, _ = rankable(values, descending=True)
        own = ranked._replace(bits=frozen(ranked.bits[members]))
        own_weight = None if weight is None else weight[members]
        own_bits, totals = tally(own, np.ones(len(members), np.bool_), own_weight)
        before = running_totals(totals[1])
        sizes[column] = before[-1]
        half_wins = half_wins_by_class(own_bits, before, *ranked, codes, weights, classes)
        return summarise(column, half_wins)

    return np.array(run_all(count, range(classes), threads_for(scores.size))), sizes
