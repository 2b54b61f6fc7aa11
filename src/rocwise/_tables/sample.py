"""A checked binary sample, from which the count table is made when something first needs it."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import Argument, InputError, RowError, check_choice
from rocwise._common.lazy import is_computed, lazy
from rocwise._data.intake import check_any_rows
from rocwise._data.labels import Labels
from rocwise._data.numbers import Number, flags
from rocwise._data.positive import split_classes
from rocwise._data.precision import ScoreForm
from rocwise._data.ranks import rankable
from rocwise._data.rows import Rows
from rocwise._kernels.counting.few_rows import (
    DECLINED,
    ROC,
    UNWEIGHTED,
    area_if_sorted,
    area_of_rows,
)
from rocwise._kernels.counting.pairs import ranked_pair_share
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.partition import ONE_BUCKET
from rocwise._tables.areas import Range, area
from rocwise._tables.cells import Cells
from rocwise._tables.counts import Counts

PLAIN = ScoreForm()
WHOLE = 0.0, 1.0
# On fewer rows, one call of a kernel is quicker than choosing a route or remembering its result.
FEW_ROWS = 1 << 11
FLOAT64 = np.dtype(np.float64)


class Classes(NamedTuple):
    """The two labels, as the user wrote them."""

    positive: Any
    negative: Any


def is_descending(direction: str) -> bool:
    """Whether the highest scores are flagged first."""
    if type(direction) is not str or direction != "higher":
        check_choice("direction", direction, ("higher", "lower"))
    return direction == "higher"


def binary_truth(
    labels: Labels, rows: Rows, positive: Any, argument: str = "y_true"
) -> tuple[Array, Classes]:
    """Which of the rows in use are positive. Both classes must be there."""
    check_any_rows(rows)
    labels = rows.keep_labels(labels)
    if len(labels.levels) > 1:
        try:
            is_positive, positive, negative = split_classes(labels, positive, argument)
        except RowError:
            with rows.numbered_as_given():  # Entered only here, to spare every call its cost.
                raise
        if negative is not None and positive in labels.levels:
            return is_positive, Classes(positive, negative)
    in_use = " among the rows that are complete, not ignored and of a weight above zero"
    among = "" if rows.kept is None else in_use
    raise InputError(
        Argument(argument),
        f" has only one class, {labels.levels[0]!r}{among}. "
        "Ranking needs at least one positive and one negative row.",
    )


class Trace(Cells):
    """Cuts with their exact counts and labels, which is all that a drawing needs.

    Scores between two cuts may be pooled, so no measure takes it. They take a `Sample`.
    """

    n_classes = 2

    def __init__(
        self,
        counts: Counts | None,
        classes: Classes,
        descending: bool,
        form: ScoreForm = PLAIN,
        dropped: int = 0,
        rows: Rows | None = None,
        squares: Array | None = None,
        sizes: Array | None = None,
    ) -> None:
        Cells.__init__(self, None, rows, None, squares, sizes)  # `super` shows in a small AUC.
        self.classes, self.descending, self.form, self.dropped = classes, descending, form, dropped
        if counts is not None:  # Else a subclass makes them when they are needed.
            self.counts = counts

    @lazy
    def counts(self) -> Counts:
        raise NotImplementedError

    @lazy
    def totals(self) -> Array:
        return self.counts.totals

    @lazy
    def n_scores(self) -> int:
        """The number of distinct scores in the data."""
        return len(self.counts.scores)

    def score_range(self) -> tuple[Any, Any]:
        low, high = sorted(self.counts.scores[[0, -1]])
        return low, high

    def scores_around(self, thresholds: Sequence[Number]) -> Array:
        """The scores at hand, among which is the last that each of these thresholds flags."""
        return self.counts.scores

    def split_at(self, threshold: Number | None) -> Cells:
        """The confusion matrix of a threshold: truth in rows, and the flagged in column 1."""
        cut = self.counts.cut_at(threshold)
        tp, fp, fn, tn = self.counts.counts_at(cut)
        totals = np.array([[tn, fp], [fn, tp]])
        if self.weighted:
            parts = self.squares[:, cut:].sum(axis=1), self.squares[:, :cut].sum(axis=1)
            cells = Cells(totals, squares=np.column_stack(parts), sizes=self.sizes)
        else:
            cells = Cells(totals)
        cells.cut_from = self
        return cells


class Sample(Trace):
    """A whole count table. Without rows, it is what a stream yields."""

    def area(self, kind: int, span: Range = WHOLE) -> float:
        return self.remember((kind, span), partial(self._area, kind, span))

    def _area(self, kind: int, span: Range) -> float:
        """A subclass may know a way that needs no table."""
        return float(area(self.totals, kind, span))


class RowSample(Sample):
    """A sample that still has its rows, and so can be paired, grouped and clustered."""

    rows: Rows
    # The two routes can differ in the last bit, so a sample keeps to the one that it first took.
    _areas_from_rows = False

    def __init__(
        self,
        is_positive: Array,
        scores: Array,
        rows: Rows,
        classes: Classes,
        descending: bool,
        form: ScoreForm = PLAIN,
    ) -> None:
        Trace.__init__(self, None, classes, descending, form, rows.dropped, rows)
        self.is_positive, self.scores = is_positive, scores

    @lazy
    def counts(self) -> Counts:
        columns = self.scores, self.is_positive, self.rows.weight
        return Counts.of(*columns, descending=self.descending)

    @lazy
    def of_rows(self) -> Array:
        columns = self.scores, self.is_positive, self.rows.weight
        counts, cells = Counts.with_ranks(*columns, descending=self.descending)
        if not is_computed(self, "counts"):
            self.counts = counts
        cells += self.is_positive * len(counts.scores)
        return cells

    @lazy
    def squares(self) -> Array:
        rows = self.rows
        if rows.sample_weight is None or self.clustered or is_computed(self, "of_rows"):
            return super().squares
        # Finding each row's cell would miss the cache three times a row.
        if rows.frequency is None and self.n_scores == rows.size:
            return self.totals**2
        columns = self.scores, self.is_positive, rows.weights * rows.sample_weight
        return Counts.of(*columns, descending=self.descending).totals

    @lazy
    def row_classes(self) -> Array:
        return self.is_positive.view(np.uint8)

    @lazy
    def sizes(self) -> Array:
        if self.rows.frequency is not None:
            return super().sizes
        positives = np.count_nonzero(self.is_positive)
        return np.array([self.rows.size - positives, positives], np.float64)

    def area(self, kind: int, span: Range = WHOLE) -> float:
        # A job that starts from the table, as a report does, is spared compiling a second route.
        is_few = len(self.scores) < FEW_ROWS and self.scores.dtype == FLOAT64
        if is_few and (self._areas_from_rows or not is_computed(self, "counts")):
            self._areas_from_rows = True
            return self._area_of_rows(kind, span)
        return super().area(kind, span)

    def _area(self, kind: int, span: Range) -> float:
        if is_computed(self, "counts"):
            return super()._area(kind, span)
        if kind == ROC and self.rows.weight is None:
            ranked, _ = rankable(self.scores, descending=self.descending)
            return ranked_pair_share(ranked, self.is_positive)
        found = self._area_of_rows(kind, span) if self.scores.dtype == FLOAT64 else DECLINED
        return super()._area(kind, span) if found == DECLINED else found

    def _area_of_rows(self, kind: int, span: Range) -> float:
        """Rows that fill more than one bucket are declined, unless they are sorted."""
        scores, is_positive, (low, high) = self.scores, self.is_positive, span
        weights = UNWEIGHTED if self.rows.weight is None else self.rows.weight
        if len(scores) <= ONE_BUCKET:
            found = area_of_rows(scores, self.descending, is_positive, weights, kind, low, high)
            if found != DECLINED:
                return found
        return area_if_sorted(scores, self.descending, is_positive, weights, kind, low, high)

    def score_range(self) -> tuple[Any, Any]:
        if is_computed(self, "counts"):
            return super().score_range()
        return self.scores[self.scores.argmin()], self.scores[self.scores.argmax()]

    def scores_around(self, thresholds: Sequence[Number]) -> Array:
        return self.scores

    def split_at(self, threshold: Number | None) -> Cells:
        def flagged() -> Array:
            return flags(self.scores, threshold, descending=self.descending)

        if (self.rows.weight is None and not is_computed(self, "counts")) or not self.rows.size:
            return cross_tabulate(self.is_positive, flagged(), self.rows)
        tp, fp, fn, tn = self.counts.counts_at(self.counts.cut_at(threshold))
        return Cells(
            np.array([[tn, fp], [fn, tp]]), self.rows, lambda: 2 * self.row_classes + flagged()
        )

    def take(self, rows: Array, design: Rows | None = None) -> "RowSample":
        """The rows with these numbers. They may lack a class, and share a `design` with others."""
        design = design or self.rows.take(rows)
        if self.rows.estimated is not None:  # The numbers are those of the rows as sampled.
            rows = self.rows.places.searchsorted(rows[design.places])
        columns = self.is_positive[rows], self.scores[rows], design
        return RowSample(*columns, self.classes, self.descending, self.form)


def cross_tabulate(is_positive: Array, flagged: Array, rows: Rows) -> Cells:
    """The confusion matrix of two boolean columns."""

    def locate() -> Array:
        return 2 * is_positive.view(np.uint8) + flagged

    if rows.weight is not None:
        return Cells.tabulate(rows, locate(), (2, 2))
    tp = np.count_nonzero(is_positive & flagged)
    fp, fn = np.count_nonzero(flagged) - tp, np.count_nonzero(is_positive) - tp
    return Cells(np.array([[rows.size - tp - fp - fn, fp], [fn, tp]], float), rows, locate)
