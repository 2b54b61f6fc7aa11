"""A count table that lies in ranges, and exact questions about it.

The client holds only its outline. A question goes to the ranges, and each answers it on the outline
with its own columns restored. That is an ordinary sample, in which every cut has its true counts.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from dask.delayed import Delayed

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._data.numbers import Number
from rocwise._data.precision import ScoreForm
from rocwise._data.rows import Rows
from rocwise._inference.linearization import Linearization
from rocwise._kernels.jit import Array
from rocwise._sources.source import refuse_in_pieces
from rocwise._streams.tallies import Tally
from rocwise._tables.cells import Cells
from rocwise._tables.sample import Classes, Sample, Trace
from rocwise.dask._outline import Outline
from rocwise.dask._records import Kept, fetch
from rocwise.dask._runner import Runner, constant, task

Answer = TypeVar("Answer")


class Context(NamedTuple):
    """All that the client knows, in a form to send."""

    outline: Outline
    classes: Classes
    sizes: Array
    dropped: int
    descending: bool
    form: ScoreForm
    clustered: bool = False

    def parts(self, tally: Tally) -> tuple[Any, ...]:
        """The arguments of a Trace or a Sample."""
        counts, squares = tally.counts(descending=self.descending), tally.squares
        about = self.classes, self.descending, self.form, self.dropped
        return counts, *about, None, squares, self.sizes

    def sample(self, tally: Tally | None = None) -> Sample:
        """An outline, taken as if it were the whole table. The caller corrects for the rest."""
        return Sample(*self.parts(self.outline.tally if tally is None else tally))


class View:
    """The table as one range sees it: the outline, in which its `own` columns are restored."""

    def __init__(self, records: Array, first_cut: int, context: Context) -> None:
        self.context, self._records, self._first_cut = context, records, first_cut
        ends = context.outline.cuts.searchsorted([first_cut, first_cut + len(records)]).tolist()
        self._start, self._stop = ends
        self.own = slice(self._start, self._start + len(records))
        # The weight of each class before the range, and in all.
        weights = context.outline.tally.sums[:2]
        self.before, self.totals = weights[:, : self._start].sum(axis=1), weights.sum(axis=1)

    @lazy
    def _restored(self) -> Tally:
        (scores, sums), start, stop = self.context.outline.tally, self._start, self._stop
        parts = sums[:, :start], self._records["sums"].T, sums[:, stop:]
        width = sum(part.shape[1] for part in parts)
        return Tally(
            np.concatenate((scores[:start], self._records["score"], scores[stop:])),
            np.concatenate(parts, axis=1, out=np.empty((len(sums), width))),
        )

    @lazy
    def sample(self) -> Sample:
        return self.context.sample(self._restored)

    @lazy
    def tally(self) -> Tally:
        """Of its own columns."""
        scores, sums = self._restored
        return Tally(scores[self.own], sums[:, self.own])

    @lazy
    def cuts(self) -> Array:
        """The number that each cut of the sample has in the whole table."""
        cuts, own = self.context.outline.cuts, self._first_cut + np.arange(len(self._records))
        return np.concatenate((cuts[: self._start], own, cuts[self._stop :]))

    def own_outline(self) -> Outline:
        return Outline.whole(self.tally, self._first_cut)


# The slopes of a measure of the whole table, at a range's own columns.
OwnSlopes = Callable[[View], Array]


class Member(Protocol):
    """One score of a cohort, whose rows were kept and so can be paired and clustered."""

    @property
    def rows(self) -> Rows:
        """Stand-ins that know only their classes."""

    def of_cut(self, cells: Cells, threshold: Number | None) -> Cells:
        """The confusion matrix of a threshold, with a way to its rows."""

    def on_rows(self, line: Linearization, sum_of: Any) -> Linearization:
        """An area or a mean, on stand-ins that the cohort's other scores share."""


class Ranges(NamedTuple):
    """The tables of the ranges. Range r holds the scores from cut `edges[r]` to `edges[r + 1]`."""

    tables: Sequence[Any]
    ways_back: Sequence[Any]  # Of a cohort's: the `Divided` cells that each range was sent.
    edges: Array
    runner: Runner

    def asked(self, number: int, shared: Delayed, *arguments: Any) -> Delayed:
        """A task that puts a question to one range. `shared` is that question and the Context."""
        return task(_answer, self.tables[number], shared, int(self.edges[number]), *arguments)


class _OutlineSample(Sample):
    """Intervals at a point of the curve start from its confusion matrix, and so from its rows."""

    member: Member | None

    def split_at(self, threshold: Number | None) -> Cells:
        cells = super().split_at(threshold)
        return self.member.of_cut(cells, threshold) if self.member else cells


class ThinTrace(Trace):
    """The outline, which can ask the ranges for any cut that it lacks."""

    def __init__(
        self, context: Context, ranges: Ranges | None, member: Member | None = None
    ) -> None:
        super().__init__(*context.parts(context.outline.tally))
        self.context, self.ranges, self._member = context, ranges, member
        self.rows = member.rows if context.clustered and member else None
        self.n_scores = int(context.outline.cuts[-1])
        # The outline with every cut that was asked for, so that each is fetched only once.
        self._finest: ThinTrace | None = None

    @property
    def member(self) -> Member | None:
        """Without it, clustered rows would pass for independent ones."""
        if self.context.clustered:
            self.need_ranges()
        return self._member

    @lazy
    def as_sample(self) -> Sample:
        """One object, so that a measure is known for itself when it is asked for twice."""
        sample = _OutlineSample(*self.context.parts(self.context.outline.tally))
        sample.n_scores, sample.member = self.n_scores, self.member
        return sample

    @property
    def can_pair(self) -> bool:
        return self.member is not None

    @lazy
    def of_rows(self) -> Array:
        refuse_in_pieces("With clusters, this")

    @lazy
    def row_classes(self) -> Array:
        return np.arange(2)

    def keep(self, finer: "ThinTrace") -> "ThinTrace":
        if finer is not self:
            self._finest = finer
        return finer

    def _knowing(self, thresholds: Sequence[Number | None]) -> "ThinTrace":
        return self.keep((self._finest or self).with_thresholds(thresholds))

    def split_at(self, threshold: Number | None) -> Cells:
        cells = Trace.split_at(self._knowing([threshold]), threshold)
        cells.cut_from = self
        return self.member.of_cut(cells, threshold) if self.member else cells

    def scores_around(self, thresholds: Sequence[Number]) -> Array:
        return self._knowing(thresholds).counts.scores

    def with_thresholds(self, thresholds: Sequence[Number | None]) -> "ThinTrace":
        """The outline with the cuts of these thresholds."""
        cuts, unsure = self.context.outline.cuts, []
        for threshold in thresholds:
            place = self.counts.cut_at(threshold)
            between = place + 1 < len(cuts) and cuts[place + 1] > cuts[place] + 1
            if between and threshold != self.counts.threshold_of(place):
                unsure.append(place)
        return self.refined(partial(_places_of, thresholds), self.ranges_of(unsure))

    def ranges_of(self, columns: Any) -> list[int]:
        """The ranges that these columns of the outline belong to."""
        if not len(columns):
            return []
        starts = self.context.outline.cuts[:-1].take(columns, mode="clip")
        return np.unique(self.need_ranges().edges.searchsorted(starts, "right") - 1).tolist()

    def ask(
        self,
        question: Callable[[View], Answer],
        numbers: Iterable[int] | None = None,
        description: str = "Reading the counts",
    ) -> list[Answer]:
        """Put a question to some ranges, or to all."""
        ranges, shared = self.need_ranges(), constant((question, self.context))
        numbers = range(len(ranges.tables)) if numbers is None else numbers
        return ranges.runner.gather([ranges.asked(each, shared) for each in numbers], description)

    def asked(self, question: Callable[..., Any], *arguments: Iterable[Any]) -> list[Delayed]:
        """Tasks that put a question to all ranges, each with its own of these arguments."""
        ranges, shared = self.need_ranges(), constant((question, self.context))
        each = zip(range(len(ranges.tables)), *arguments, strict=False)
        return [ranges.asked(number, shared, *own) for number, *own in each]

    def refined(self, pick: Callable[[View], Any], numbers: Sequence[int]) -> "ThinTrace":
        """The outline with more cuts: those that `pick` finds in the view of each range named."""
        if not numbers:
            return self
        outline, parts, done = self.context.outline, [], 0
        for detail in self.ask(partial(_detail, pick), numbers):
            start, stop = outline.cuts.searchsorted(detail.cuts[[0, -1]]).tolist()
            parts += [outline.columns(done, start), detail]
            done = stop
        outline = Outline.joined([*parts, outline.columns(done, len(outline.cuts) - 1)])
        return ThinTrace(self.context._replace(outline=outline), self.ranges, self._member)

    def need_ranges(self) -> Ranges:
        if self.ranges is None:
            raise InputError(
                "This result was pickled, and so left its counts behind. "
                "Ask for this before pickling, or evaluate the data again."
            )
        return self.ranges

    def __deepcopy__(self, memo: Any) -> "ThinTrace":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return ThinTrace, (self.context, None)


def _answer(
    table: Kept, shared: tuple[Callable[..., Answer], Context], first_cut: int, *arguments: Any
) -> Answer:
    question, context = shared
    return question(View(fetch(table), first_cut, context), *arguments)


def _detail(pick: Callable[[View], Any], view: View) -> Outline:
    own = view.own_outline()
    known = view.context.outline.cuts - own.cuts[0]
    return own.pooled(np.append(known, np.asarray(pick(view), np.int64) - view.own.start))


def _places_of(thresholds: Sequence[Number | None], view: View) -> list[int]:
    """Each threshold's cut, and the next, which shows that no score lies between."""
    return [view.sample.counts.cut_at(each) + step for each in thresholds for step in (0, 1)]
