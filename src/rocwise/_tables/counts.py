"""The count table: distinct scores in the order they are flagged, and each class's weight there."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._data.numbers import Number, python_number
from rocwise._data.ranks import rankable
from rocwise._kernels.counting.tally import dense_ranks, order_rows, tally, tally_ordered
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.summing.sums import cumulate
from rocwise._kernels.threads import Result, run_all, threads_for

BLOCK = 1 << 15


def in_blocks(work: Callable[[slice], Result], size: int) -> list[Result]:
    """Work through so many columns in blocks, whose temporaries stay in cache."""
    blocks = [slice(first, first + BLOCK) for first in range(0, size, BLOCK)]
    return run_all(work, blocks, threads_for(size))


def running_totals(totals: Array) -> Array:
    """Sums along the last axis, led by a zero: entry k is the weight of the first k scores."""
    *stack, width = totals.shape
    terms = frozen(np.ascontiguousarray(totals).reshape(math.prod(stack), width))
    sums = np.empty((len(terms), terms.shape[1] + 1))
    long_rows = threads_for(terms.shape[1]) if len(terms) == 2 else 1
    parts = [slice(0, 1), slice(1, 2)] if long_rows > 1 else [slice(None)]
    run_all(lambda part: cumulate(terms[part], sums[part]), parts, long_rows)
    return sums.reshape(*stack, -1)


def four_counts(flagged: Array) -> tuple[Array, Array, Array, Array]:
    """(tp, fp, fn, tn) at every cut, from `running_totals` of one table or a stack of them."""
    fp, tp = flagged[..., 0, :], flagged[..., 1, :]
    return tp, fp, tp[..., -1:] - tp, fp[..., -1:] - fp


@dataclass(eq=False)
class Counts:
    """`totals[0]` holds the negative weight at each score, and `totals[1]` the positive.

    Cut k flags the first k scores, so cut 0 flags nobody and cut k has threshold `scores[k - 1]`.
    """

    scores: Array
    totals: Array
    descending: bool

    def __post_init__(self) -> None:
        self.scores, self.totals = frozen(self.scores), frozen(self.totals)

    @classmethod
    def of(
        cls, scores: Array, is_positive: Array, weight: Array | None, *, descending: bool
    ) -> "Counts":
        """Count checked rows: no NaN. A score keeps its column even if its weight is zero."""
        ranked, distinct = rankable(scores, descending=descending)
        bits, totals = tally(ranked, is_positive, weight)
        return cls(_decoded(bits, scores, distinct), totals, descending)

    @classmethod
    def with_ranks(
        cls, scores: Array, is_positive: Array, weight: Array | None, *, descending: bool
    ) -> tuple["Counts", Array]:
        """`Counts.of`, and each row's column in the table, from a single sort."""
        ranked, distinct = rankable(scores, descending=descending)
        ordered = order_rows(ranked, is_positive)
        row_numbers = ordered.buckets.cargo
        cargo = row_numbers[:0] if weight is None else weight[row_numbers].view(np.int64)
        weighted = ordered._replace(buckets=ordered.buckets._replace(cargo=cargo))
        bits, totals = tally_ordered(ranked, weighted)
        return cls(_decoded(bits, scores, distinct), totals, descending), dense_ranks(ordered)

    @lazy
    def flagged(self) -> Array:
        """The flagged weight of each class at every cut."""
        return frozen(running_totals(self.totals))

    @property
    def fp(self) -> Array:
        return self.flagged[0]

    @property
    def tp(self) -> Array:
        return self.flagged[1]

    def counts_at(self, cuts: Array | int | slice) -> tuple[Array, Array, Array, Array]:
        """(tp, fp, fn, tn) at some cuts."""
        tp, fp = self.tp[cuts], self.fp[cuts]
        return tp, fp, self.tp[-1] - tp, self.fp[-1] - fp

    def rates(self, formulas: Sequence[Callable[..., Array]], cuts: slice = slice(None)) -> Array:
        """Functions of (tp, fp, fn, tn) at a range of cuts, one row each.

        They are taken in blocks, so that their temporaries stay in cache.
        """
        start, stop, _ = cuts.indices(len(self.tp))
        values = np.empty((len(formulas), stop - start))

        def fill(first: int) -> None:
            counts = self.counts_at(slice(first, min(first + BLOCK, stop)))
            for row, formula in zip(values, formulas, strict=True):
                row[first - start : first - start + BLOCK] = formula(*counts)

        run_all(fill, range(start, stop, BLOCK), threads_for(stop - start))
        return values

    def thresholds(self) -> Array:
        """Every cut's threshold, with NaN, which no score reaches, for flagging nobody."""
        thresholds = np.empty(len(self.scores) + 1, float if self.scores.dtype == float else object)
        thresholds[0], thresholds[1:] = np.nan, self.scores
        return thresholds

    def threshold_of(self, cut: int) -> Number | None:
        """The threshold of one cut; None for flagging nobody."""
        return python_number(self.scores[cut - 1]) if cut else None

    def cut_at(self, threshold: Number | None) -> int:
        """The cut that flags the same rows as this threshold."""
        if threshold is None:
            return 0

        def spared(score: object) -> bool:
            number = python_number(score)
            return number < threshold if self.descending else number > threshold

        return bisect_left(self.scores, True, key=spared)


def _decoded(bits: Array, scores: Array, distinct: Array | None) -> Array:
    return bits.view(scores.dtype) if distinct is None else distinct[bits]
