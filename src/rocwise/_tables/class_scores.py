"""A score column for each class, and which rows belong to it."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np

from rocwise._common.errors import RowError
from rocwise._common.lazy import lazy
from rocwise._data.numbers import as_floats
from rocwise._data.precision import ScoreForm
from rocwise._data.ranks import rankable
from rocwise._data.rows import Rows
from rocwise._data.score_matrix import ScoreMatrix
from rocwise._data.truths import Truth
from rocwise._kernels.counting.few_rows import ROC
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.slots import find_slots
from rocwise._kernels.threads import run_all, threads_for
from rocwise._tables import areas
from rocwise._tables.cells import Cells, RowCells, collapsed_classes
from rocwise._tables.grouped import GroupTables
from rocwise._tables.one_vs_one import all_but_each, one_vs_rest_aucs, pairwise_aucs, tally_members
from rocwise._tables.sample import PLAIN, Classes, RowSample

UNNAMED, RIGHT_OR_WRONG = Classes(True, False), Classes("right", "wrong")
# With more classes, looking rows up among each one's few scores is quicker than counting pairs.
FEW_CLASSES = 12


def coarse_table(scores: Array, is_positive: Array, rows: Rows) -> Cells:
    """A count table in which the negatives between two positive scores share a column.

    The ROC and precision-recall curves keep their corners, and only the positives are sorted.
    """
    ranked, _ = rankable(scores, descending=True)
    members = np.flatnonzero(is_positive)
    own_bits, _ = tally_members(ranked, members, None)
    slots, width = find_slots(own_bits, *ranked), 2 * len(own_bits) + 1
    slots[members] += width
    return Cells.tabulate(rows, slots, (2, width))


def tables_within_rows(truth: Array, scores: Array, row_numbers: Array) -> GroupTables:
    """Each row of a multilabel matrix as a group. All three arrays are flattened alike."""
    sample = RowSample(truth, scores, Rows(len(truth)), UNNAMED, descending=True)
    return GroupTables(sample, row_numbers, int(row_numbers.max()) + 1)


def _row_classes(rows: Rows, truth: Array) -> Array:
    """Each row's class or, where it can have several, a small number for its set of them."""
    if truth.ndim == 1:
        return collapsed_classes(rows, truth)
    codes = np.zeros(truth.shape[1], np.int64)
    for number, members in enumerate(truth, 1):
        codes[members] += number
    return codes % 1021


class ClassScores:
    """Labels of which a row can have any number. `truth` is boolean, shaped (classes, rows).

    If some cells are left out, `known` marks the others, and `truth` is False outside them.
    """

    def __init__(
        self,
        truth: Array,
        matrix: ScoreMatrix,
        labels: list[Any],
        rows: Rows,
        known: Array | None = None,
    ) -> None:
        self.truth, self.matrix, self.labels, self.rows = truth, matrix, labels, rows
        self.count, self.known = matrix.shape[1], known
        self.cells = RowCells(rows, partial(_row_classes, rows, truth), Truth(truth, labels))

    def is_positive(self, index: int) -> Array:
        return self.truth[index]

    def used(self, index: int) -> Array | slice:
        """The rows on which a class is judged."""
        if self.known is None or self.known[index].all():
            return slice(None)
        return np.flatnonzero(self.known[index])

    def take(self, rows: Array) -> Self:
        columns = self.truth.take(rows, -1), self.matrix.take(rows)
        known = None if self.known is None else self.known.take(rows, -1)
        return type(self)(*columns, self.labels, self.rows.take(rows), known)

    def sum_over_used(self, values: Array | None) -> Array:
        """The sum of one value a row over the `used` of each class; with None, their number."""
        values = np.ones(self.rows.size) if values is None else values
        if self.known is None:
            return np.full(self.count, values.sum())
        return np.array([values[used].sum() for used in self.known])

    def sum_by_class(self, values: Array | None) -> Array:
        """The sum of one value a row over each class; with None, its number of rows."""
        if values is None:
            return np.count_nonzero(self.truth, axis=1).astype(np.float64)
        return np.array([values[members].sum() for members in self.truth])

    def sum_by_row(self, inside: Array, outside: Array) -> Array:
        """Each row's sum over the classes of one value if it belongs there, and another if not."""
        sums = np.zeros(self.rows.size)
        for index, (own, other) in enumerate(zip(inside, outside, strict=True)):
            used = self.used(index)
            sums[used] += np.where(self.truth[index, used], own, other)
        return sums

    @lazy
    def weights(self) -> Array:
        """The weight of each class."""
        return self.sum_by_class(self.rows.weight)

    @lazy
    def sizes(self) -> Array:
        """The observations in each class."""
        return self.sum_by_class(self.rows.frequency).astype(np.int64)

    @lazy
    def judged(self) -> Array:
        """The observations on which each class is judged: its own, and the rest."""
        return self.sum_over_used(self.rows.frequency).astype(np.int64)

    @lazy
    def defined(self) -> Array:
        """Which classes have both rows and a rest to rank them against."""
        return (self.sizes > 0) & (self.sizes < self.judged)

    def _columns(self, index: int) -> tuple[Array, Array, Rows]:
        used, rows = self.used(index), self.rows
        rows = rows if isinstance(used, slice) else rows.only(used)
        return self.is_positive(index)[used], self.matrix.column(index)[used], rows

    def sample(self, index: int, classes: Classes = UNNAMED) -> RowSample:
        form = self.matrix.form(index)
        return RowSample(*self._columns(index), classes, descending=True, form=form)

    def table(self, index: int) -> Cells:
        is_positive, scores, rows = self._columns(index)
        return coarse_table(scores, is_positive, rows)

    def in_cells(self, values: Array) -> Array:
        """From one value a row along the last axis, one for each cell that is known."""
        return self.known_of(np.tile(values, self.count))

    def known_of(self, values: Array) -> Array:
        """From one value a cell along the last axis, class after class, those that are known."""
        return values if self.known is None else values[..., self.known.ravel()]

    def sum_cells(self, values: Array) -> Array:
        """From one value for each known cell, their sum in each row."""
        if self.known is None:
            return values.reshape(self.count, -1).sum(axis=0)
        return np.bincount(self.in_cells(np.arange(self.rows.size)), values, self.rows.size)

    def pooled(self) -> RowSample:
        """Every pair of a row and a class as a row of its own, clustered by where it came from."""
        rows = self.rows
        origins = np.arange(rows.size) if rows.cluster is None else rows.cluster
        sample_weight, frequency, cluster = (
            None if column is None else self.in_cells(column)
            for column in (rows.sample_weight, rows.frequency, origins)
        )
        truth = np.concatenate([self.is_positive(index) for index in range(self.count)])
        is_positive, scores = self.known_of(truth), self.known_of(self.matrix.flat())
        flat = Rows(len(is_positive), sample_weight, frequency, cluster)
        return RowSample(is_positive, scores, flat, UNNAMED, descending=True)

    @lazy
    def pooled_table(self) -> Cells:
        """The `coarse_table` of `pooled`, without the rows, which are as large as the matrix."""
        sample = self.pooled()
        table = coarse_table(sample.scores, sample.is_positive, sample.rows)
        return Cells(table.totals, None, partial(np.asarray, table.of_rows), table.squares)

    @lazy
    def aucs(self) -> Array:
        return self._of_each_class(lambda index: self.sample(index).area(ROC))

    @lazy
    def average_precisions(self) -> Array:
        return self._of_each_class(lambda index: areas.average_precision(self.table(index).totals))

    def _of_each_class(self, area: Callable[[int], Array | float]) -> Array:
        values, defined = np.full(self.count, np.nan), np.flatnonzero(self.defined).tolist()
        values[defined] = run_all(area, defined, threads_for(self.matrix.size))
        return values


class ExclusiveScores(ClassScores):
    """Classes of which each row has one. `truth` holds its column."""

    def is_positive(self, index: int) -> Array:
        return self.truth == index

    def sum_by_class(self, values: Array | None) -> Array:
        return np.bincount(self.truth, values, self.count).astype(np.float64)

    def sum_by_row(self, inside: Array, outside: Array) -> Array:
        return (inside + all_but_each(outside))[self.truth]

    @lazy
    def aucs(self) -> Array:
        if self.rows.weight is None and self.count <= FEW_CLASSES:
            return super().aucs
        return one_vs_rest_aucs(self.matrix, self.truth, self.rows.weight)

    @lazy
    def pair_aucs(self) -> Array:
        """Entry [i, j] is the AUC of column i for class i against class j."""
        return pairwise_aucs(self.matrix, self.truth, self.rows.weight)

    @property
    def predictions(self) -> Array:
        return self.matrix.highest

    @lazy
    def are_probabilities(self) -> bool:
        """Whether each row shares out a probability of 1, as logits do after softmax."""
        try:
            if not self.matrix.logits:
                self.matrix.check_probabilities("")
        except RowError:
            return False
        return True

    @lazy
    def answers(self) -> RowSample:
        """Whether each row's prediction is right, by its confidence: the row's highest score."""
        forms = {self.matrix.form(index) for index in range(self.count)}
        form = forms.pop() if len(forms) == 1 else PLAIN
        return self._answers_by(self.matrix.picked(self.predictions), form)

    @lazy
    def answers_by_probability(self) -> RowSample:
        """`answers` for arithmetic. Confident logits all round to 1, so it is not for ranking."""
        confidence = as_floats(self.answers.scores)
        probabilities = np.exp(confidence) if self.matrix.logits else confidence.clip(0, 1)
        return self._answers_by(probabilities, PLAIN)

    def _answers_by(self, confidence: Array, form: ScoreForm) -> RowSample:
        is_right = self.predictions == self.truth
        sample = RowSample(is_right, confidence, self.rows, RIGHT_OR_WRONG, True, form)
        sample.truth = self.cells.truth  # Two models of these rows are right on different ones.
        return sample

    @lazy
    def rivals(self) -> Array:
        """How many classes outscore a row's own, tie with it, and tie from a later column."""
        places = np.arange(self.count)[:, None]

        def count(block: Array, span: slice) -> Array:
            truth = self.truth[span]
            own = block[truth, np.arange(len(truth))]
            tied = block == own
            later = (tied & (places > truth)).sum(axis=0)
            return np.stack(((block > own).sum(axis=0), tied.sum(axis=0) - 1, later))

        return np.concatenate(self.matrix.by_blocks(count), axis=1)
