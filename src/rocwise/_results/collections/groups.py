"""One evaluation split by groups: sites, months, users or folds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, Self, TypeVar, Unpack, overload

import numpy as np

from rocwise._common.errors import InputError, check_choice
from rocwise._common.lazy import lazy
from rocwise._common.recorded import rows_of
from rocwise._common.types import Adjustment, Columns, Label
from rocwise._data.group_labels import group_labels
from rocwise._data.labels import Labels
from rocwise._data.numbers import flags
from rocwise._data.rows import Rows
from rocwise._inference.batch import (
    Estimates,
    TableStatistics,
    estimates_of_each,
    statistics_of_each,
)
from rocwise._inference.comparing.compare import compare
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.comparing.homogeneity import LEVEL, Intervals
from rocwise._inference.comparing.several import ADJUSTMENTS
from rocwise._inference.estimate import Estimate
from rocwise._inference.matrices import Matrices
from rocwise._kernels.jit import Array
from rocwise._measures.rates import rate_limits_of_each, rate_statistics_of_each
from rocwise._measures.registry import Catalogue, find_measure
from rocwise._results.collections.comparisons import EVERY_OTHER, UNNAMED, asked_of
from rocwise._results.collections.group_comparisons import (
    GroupComparisons,
    LazyPairs,
    compare_groups,
)
from rocwise._results.collections.group_means import GroupMeans
from rocwise._results.collections.options import ComparisonOptions
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._results.cutoffs.thresholds import threshold_of
from rocwise._results.display import Plotted, Summary, Table, estimate_row
from rocwise._results.labelled import counted, rekeyed
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    Thresholds,
    check_has_threshold,
    cut_of,
    one_by_one,
    rate_named,
    take_measure,
)
from rocwise._results.notes import FEW_ROWS, dropped_notes
from rocwise._sources.memory import lacking
from rocwise._tables.cells import Cells
from rocwise._tables.grouped import GroupTables, SampledTables
from rocwise._tables.rates import Rate
from rocwise._tables.sample import RowSample

# Intervals can take an evaluation of each group, and no one reads thousands of them.
MOST_GROUPS_WITH_INTERVALS = 1000


class Groupable(Plotted):
    """An evaluation that can be split into groups, and asked for a measure by name."""

    _cells: Cells
    # Its measures, as functions of `_data`, and the one that is shown unless told otherwise.
    _catalogue: ClassVar[Catalogue]
    _data: Any
    _headline = "auc"
    # The kinds of curve of which each group has one, to draw together.
    _group_curves: tuple[str, ...] = ()

    @property
    def _lack(self) -> str:
        """Why its rows cannot be ranked; empty if they can."""
        return "nothing to rank" if np.isnan(take_measure(self, self._headline)) else ""

    def _take(self, rows: Array) -> Groupable:
        """The evaluation of the rows with these numbers."""
        raise NotImplementedError

    def _in_groups(self, name: str, codes: Array, count: int) -> Array | None:
        """A measure in each group, if there is a quicker way than by their own evaluations."""
        return None

    def _named(self, name: str, threshold: Any) -> Any:
        if threshold is not NO_THRESHOLD:
            raise InputError("A threshold needs a binary evaluation, such as that of one class.")
        check_choice("measure", name, self._catalogue)
        return Estimate(self._catalogue[name](self._data))

    @property
    def n_rows(self) -> int:
        """The number of rows: frequencies count, sampling weights do not."""
        return self._cells.need_rows("Counting").observations

    @property
    def dropped(self) -> int:
        """How many rows `missing="drop"` left out."""
        return self._cells.need_rows("Counting").dropped

    def by(self, groups: Columns) -> Groups[Self]:
        """The evaluation within each group, such as a site, a month, a user or a fold.

        Parameters
        ----------
        groups
            One label for each row that was given, including any that were dropped. A data frame,
            a mapping of columns or a list of tuples groups by their combinations.

        Returns
        -------
        Groups
            A mapping from each label to an evaluation like this one.

        Examples
        --------
        >>> import rocwise as rw
        >>> g = rw.binary([0, 1, 0, 1, 1, 0], [1, 2, 3, 4, 2, 1]).by(list("aabbbb"))
        >>> g["a"].auc(), g["b"].auc()
        (AUC = 1.000, AUC = 0.750)
        """
        return Groups(self, group_labels(groups, self._cells.need_rows("Grouping")))


Evaluation = TypeVar("Evaluation", bound=Groupable)


class Groups(GroupMeans[Evaluation]):
    """A mapping from each group, in sorted order, to its evaluation. Make one with `ev.by`.

    Attributes
    ----------
    overall
        The evaluation of all rows together.

    Examples
    --------
    >>> import rocwise as rw
    >>> g = rw.binary([0, 1, 0, 1, 1, 0, 0], [1, 2, 3, 4, 2, 5, 1]).by(list("aabbbcc"))
    >>> g.table("auc")
      group  rows  positives        auc            reason
      a         2          1      1.000
      b         3          2      0.500
      c         2          0  undefined  no positive rows
    """

    # Why the groups cannot be tested against each other, if they cannot.
    _untestable = ""

    def __init__(self, evaluation: Evaluation, groups: Labels, rows: Rows | None = None) -> None:
        super().__init__(evaluation, rows or evaluation._cells.need_rows("Grouping"), groups)
        self._binary = self._has_mean_curve = isinstance(evaluation._cells, RowSample)
        self._headline = evaluation._headline

    @lazy
    def _tables(self) -> GroupTables:
        if not isinstance(sample := self.overall._cells, RowSample):
            raise InputError(
                "This needs groups of a binary evaluation. Use .table() and .compare() here, or "
                "group one class with mc[label].by(groups), r.above(value).by(groups) or "
                "sv.at_time(time).by(groups)."
            )
        codes = self._codes
        if (estimated := sample.rows.estimated) is not None:
            rows = estimated.within(self._members)
            sample, codes = sample.take(np.arange(self._rows.size), rows), codes[rows.places]
        tables = GroupTables(sample, codes, len(self))
        if estimated is not None and self._rows.cluster is None:
            tables.sampled = SampledTables(self._rows, self._codes, len(self))
        if self._lie_within_clusters:
            tables.rows = replace(sample.rows, cluster=None, origin=None, strata=None)
        return tables

    @property
    def _class_sizes(self) -> Array:
        return self._tables.sizes

    @property
    def _sizes(self) -> Array:
        return self._class_sizes.sum(axis=0) if self._binary else super()._sizes

    def _key_columns(self) -> Table:
        table = super()._key_columns()
        if self._binary:
            table["positives"] = self._class_sizes[1].copy()
        return table

    def _all_at_once(self, name: str, threshold: Any, level: float | None) -> Estimates | None:
        if not self._binary:
            is_bare = level is None and threshold is NO_THRESHOLD and self._are_many_and_small
            values = self.overall._in_groups(name, self._codes, len(self)) if is_bare else None
            return None if values is None else Estimates([values])
        if measure := find_measure(name):
            return estimates_of_each(measure, self._tables, level)
        if self._tables.rows.estimated and isinstance(threshold, Mapping):
            return None
        if name in COUNTS:
            return Estimates([self._matrices_at(threshold, name).counts[COUNTS.index(name)]])
        rate, matrices = self._rate_at(name, threshold)
        limits = () if level is None else rate_limits_of_each(rate, matrices, level)
        return None if limits is None else Estimates([rate(*matrices.counts), *limits])

    def _batch(self, name: NamedMeasure, threshold: Any) -> TableStatistics | None:
        if not (self._binary and isinstance(name, str)) or name in COUNTS:
            return None
        if self._tables.rows.strata or self._tables.rows.estimated:
            return None
        if measure := find_measure(name):
            return statistics_of_each(measure, self._tables)
        rate, matrices = self._rate_at(name, threshold)
        # A count's bound is the size of its own group.
        return None if rate.kind == "count" else rate_statistics_of_each(rate, matrices)

    def _rate_at(self, name: str, threshold: Any) -> tuple[Rate, Matrices]:
        threshold = None if name == "prevalence" else threshold
        return rate_named(name, threshold), self._matrices_at(threshold, name)

    def _matrices_at(self, threshold: Any, name: str) -> Matrices:
        check_has_threshold(name, threshold)
        sample = self._tables.sample

        def flag(part: RowSample, cut: Any) -> Array:
            return flags(part.scores, threshold_of(cut, part), descending=part.descending)

        if not isinstance(threshold, Mapping):
            return Matrices(self._tables, flag(sample, threshold))
        flagged = np.empty(self._rows.size, np.bool_)
        for label, members in zip(self, self._members, strict=True):
            flagged[members] = flag(sample.take(members), cut_of(label, threshold))
        return Matrices(self._tables, flagged)

    def _lack_of(self, index: int) -> str:
        return lacking(*self._class_sizes[:, index]) if self._binary else super()._lack_of(index)

    def _lead(self, part: Any) -> Estimate:
        return take_measure(part, self._headline)

    @overload
    def compare(
        self,
        first: NamedMeasure = ...,
        *,
        measure: NamedMeasure | None = ...,
        threshold: Thresholds = ...,
        paired: bool = ...,
        adjust: Adjustment = ...,
        against: Label = ...,
        **options: Unpack[ComparisonOptions],
    ) -> GroupComparisons: ...
    @overload
    def compare(
        self,
        first: Label,
        second: Label,
        measure: NamedMeasure | None = ...,
        *,
        threshold: Thresholds = ...,
        paired: bool = ...,
        adjust: Adjustment = ...,
        **options: Unpack[ComparisonOptions],
    ) -> Comparison: ...
    def compare(
        self,
        first: Label | NamedMeasure = UNNAMED,
        second: Label = UNNAMED,
        measure: NamedMeasure | None = None,
        *,
        threshold: Thresholds = NO_THRESHOLD,
        paired: bool = False,
        adjust: Adjustment = "holm",
        against: Label = EVERY_OTHER,
        **options: Unpack[ComparisonOptions],
    ) -> Comparison | GroupComparisons:
        """The first group's statistic minus the second's; with no groups named, every pair's.

        Parameters
        ----------
        first, second
            The labels of two groups. Without `second`, `first` may be the measure.
        measure
            The name of a statistic or of a rate at `threshold`, or a function from an evaluation to
            an Estimate. By default, the one that `table` shows.
        threshold
            A number or a Cutoff, or a mapping with one for each group.
        paired
            Whether the groups list the same cases in the same order. If not, they are independent,
            except through the clusters that they share.
        adjust
            How p-values allow for the number of tests: "holm", "bonferroni", or None for not at
            all.
        against
            A reference group. The pairs are then each of the others minus that one.
        **options
            `alternative`, `margin`, `level`, `method`, `scale`, `n_resamples` and `seed`, as in
            `rocwise.compare`.

        Returns
        -------
        Comparison or GroupComparisons
            The test of the two groups; or those of every pair, with `joint`, one test that all
            groups are equal, and the `clearest` gap.

        References
        ----------
        Cochran 1954; Holm 1979; Rao and Scott 1984.

        Examples
        --------
        >>> import rocwise as rw
        >>> g = rw.binary([0, 1] * 40, [*range(40), *[0, 1] * 20]).by(["a"] * 40 + ["b"] * 40)
        >>> g.compare("a", "b").difference
        -0.475
        >>> g.compare("sensitivity", threshold=10).joint.p_value < 0.001
        True
        """
        check_choice("adjust", adjust, ADJUSTMENTS)
        if self._untestable:
            raise InputError(self._untestable)
        chosen, baseline = asked_of(self, first, second, measure, against)
        threshold = rekeyed(threshold)

        @cache
        def estimate(label: Any) -> Estimate:
            key = self._labels[self._index(label)]
            return take_measure(self[key], chosen, cut_of(key, threshold))

        def test(first: Any, second: Any, **changes: Any) -> Comparison:
            given: dict[str, Any] = {**options, **changes}
            return compare(estimate(first), estimate(second), paired=paired, **given)

        if second is not UNNAMED:
            return test(first, second)
        if len(self) < 2:
            raise InputError("There is one group and nothing to compare. Split into two or more.")
        found = self._all_at_once(chosen, threshold, LEVEL) if isinstance(chosen, str) else None
        if found is None or len(found.columns) < len(Intervals._fields):
            found = one_by_one(map(estimate, self), LEVEL)
        pairs, intervals = LazyPairs(self._labels, test, baseline), Intervals(*found.columns)
        batch = None if self._rows.cluster is None else self._batch(chosen, threshold)
        return compare_groups(
            pairs, estimate, intervals, adjust, paired=paired, options=options, clustered=batch
        )

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        notes = dropped_notes(self.dropped)
        smaller = self._class_sizes.min(axis=0) if self._binary else self._sizes
        rows_of_all = self.overall._cells.rows if self._binary else None
        is_censored = rows_of_all is not None and rows_of_all.estimated is not None
        if (unknown := (self._sizes == 0) & is_censored).any():
            notes.append(
                f"Follow-up ends too early in {self._some(unknown)}: nothing can be estimated "
                "there. An earlier time may do."
            )
        if (alone := (smaller == 0) & ~unknown).any():
            notes.append(
                f"Only one class occurs in {self._some(alone)}: that leaves the AUC undefined, so "
                f"means are over {np.count_nonzero(smaller):,} of {len(self):,} groups."
            )
        if (few := (smaller > 0) & (smaller < FEW_ROWS)).any():
            rows = "rows of a class" if self._binary else "rows"
            notes.append(
                f"There are fewer than {FEW_ROWS} {rows} in {self._some(few)}. "
                "With so few, results are uncertain: go by the intervals."
            )
        if self._lie_within_clusters:
            notes.append(
                "Each group lies within one cluster. Its intervals and tests are for that cluster "
                "alone, and take its rows as independent."
            )
        return notes

    def _kinds(self) -> tuple[str, ...]:
        return super()._kinds() if self._binary else ("forest", *self.overall._group_curves)

    @property
    def _positive(self) -> Any:
        return getattr(self.overall, "positive", None)

    def _record(self) -> dict[str, Any]:
        table = self.table(ci=len(self) <= MOST_GROUPS_WITH_INTERVALS)
        return {"groups": rows_of(table), "overall": self.overall, "notes": self.notes}

    def _summary(self) -> Summary:
        sizes = self._sizes.tolist()

        def group_row(index: int) -> list[str]:
            size = counted(sizes[index], "row")
            return estimate_row(self._lead(self._part(index)), f"{self._labels[index]} ({size})")

        overall = self._lead(self.overall)
        grid = [*self._shown(group_row), estimate_row(overall, "all rows together")]
        count = counted(len(self), "group")
        positive = ""
        if self._binary:
            positive = f", positive class {self._positive!r}"
        return Summary(f"{overall.name} in {count}{positive}", grid, notes=self.notes)
