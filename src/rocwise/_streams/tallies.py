"""Rows and count tables of parts of the data, and joining them without changing a score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._data.numbers import exact_copy, python_number
from rocwise._data.ranks import distinct_with_ranks
from rocwise._kernels.jit import Array
from rocwise._tables.counts import Counts


class CheckedBatch(NamedTuple):
    """Checked rows. `weight` is what each counts for, and `square` its term in a variance."""

    scores: Array
    is_positive: Array
    weight: Array | None = None
    square: Array | None = None

    @property
    def weighted(self) -> bool:
        """Whether the rows have sampling weights, and not only frequencies."""
        return self.square is not None

    def private(self) -> "CheckedBatch":
        """With its own copy of the scores, the one column that may still be the caller's."""
        scores, is_positive, weight, square = self
        copied = scores.astype(np.float64) if scores.dtype.kind == "f" else scores.copy()
        return CheckedBatch(copied, is_positive, weight, square)

    def part(self, span: slice | Array) -> "CheckedBatch":
        return CheckedBatch._make(None if column is None else column[span] for column in self)


class Tally(NamedTuple):
    """Scores in the order they are flagged, and a column of sums for each.

    The sums are the negative and positive weight and, if rows had sampling weights, their squares.
    """

    scores: Array
    sums: Array

    @classmethod
    def empty(cls) -> "Tally":
        return cls(np.empty(0), np.empty((2, 0)))

    @classmethod
    def of(cls, batch: CheckedBatch, *, descending: bool) -> "Tally":
        scores, is_positive, weight, square = batch
        if not len(scores):
            return cls.empty()
        counts = Counts.of(scores, is_positive, weight, descending=descending)
        if square is None:
            return cls(counts.scores, counts.totals)
        squares = Counts.of(scores, is_positive, square, descending=descending).totals
        return cls(counts.scores, np.concatenate((counts.totals, squares)))

    @classmethod
    def by_rank(cls, distinct: Array, ranks: Array, sums: Array) -> "Tally":
        """Add up columns of sums, given the place of each among the distinct scores."""
        if distinct.dtype.kind == "f":
            distinct += 0.0  # The two zeros are one score.
        return cls(distinct, np.array([np.bincount(ranks, row) for row in sums]))

    @property
    def weighted(self) -> bool:
        return len(self.sums) > 2

    def settled(self) -> "Tally":
        """With floats in place of decimals unless that merges two, as `rocwise.binary` has them."""
        if self.scores.dtype != object:
            return self
        return self._replace(scores=exact_copy(self.scores, None, "y_score")[0])

    def with_rows(self, rows: int) -> Array:
        """The sums in so many rows. Without sampling weights, the squares equal the totals."""
        return self.sums if len(self.sums) == rows else np.tile(self.sums, (2, 1))

    def counts(self, *, descending: bool) -> Counts:
        return Counts(self.scores, self.sums[:2], descending)

    @property
    def squares(self) -> Array | None:
        return self.sums[2:] if self.weighted else None


def common_type(columns: Sequence[Array]) -> np.dtype:
    """A type that holds the scores of all these columns exactly."""
    kinds = {column.dtype for column in columns if len(column)}
    if len(kinds) < 2:
        return kinds.pop() if kinds else np.dtype(np.float64)
    for kind in (np.int64, np.uint64):
        if all(_fits(column, np.iinfo(kind)) for column in columns if len(column)):
            return np.dtype(kind)
    return np.dtype(object)


def _fits(scores: Array, limits: np.iinfo) -> bool:
    return (
        scores.dtype != object
        and limits.min <= python_number(scores.min())
        and python_number(scores.max()) <= limits.max
        and (scores.dtype.kind != "f" or np.array_equal(scores, np.floor(scores)))
    )


def join_scores(columns: Sequence[Array]) -> Array:
    """Concatenate exactly. Left to itself, NumPy would round large integers to floats."""
    return np.concatenate(columns, dtype=common_type(columns), casting="unsafe")


def join_batches(batches: Sequence[CheckedBatch]) -> CheckedBatch:
    """One batch of all these rows. Where some have weights, the others count once."""
    if len(batches) == 1:
        return batches[0]
    scores, is_positive, weights, squares = zip(*batches, strict=True)
    joined = CheckedBatch(join_scores(scores), np.concatenate(is_positive))
    if all(weight is None for weight in weights):
        return joined
    filled = [np.ones(len(b.scores)) if b.weight is None else b.weight for b in batches]
    joined = joined._replace(weight=np.concatenate(filled))
    if all(square is None for square in squares):
        return joined
    terms = [weight if own is None else own for weight, own in zip(filled, squares, strict=True)]
    return joined._replace(square=np.concatenate(terms))


def combine(tallies: Sequence[Tally], *, descending: bool) -> Tally:
    """The count table of all the rows behind these."""
    if len(tallies) == 1:
        return tallies[0]
    rows = max(len(tally.sums) for tally in tallies)
    sums = np.concatenate([tally.with_rows(rows) for tally in tallies], axis=1)
    return collate(join_scores([tally.scores for tally in tallies]), sums, descending=descending)


def collate(scores: Array, sums: Array, *, descending: bool) -> Tally:
    """Put columns of sums in order of score, and add up those that share one."""
    if not len(scores):
        return Tally(scores, sums.astype(np.float64))
    return Tally.by_rank(*distinct_with_ranks(scores, descending=descending), sums)


def narrowed(sums: Array) -> Array:
    """The same sums in the smallest type that holds them: usually one byte each."""
    highest = sums.max(initial=0)
    if highest >= 2**32:
        return sums
    whole = sums.astype(np.min_scalar_type(int(highest)))
    return whole if np.array_equal(whole, sums) else sums
