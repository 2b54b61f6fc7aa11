"""One evaluation split by groups: sites, months, users or folds."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rocwise._core.errors import InputError, check_choice
from rocwise._core.grouped import GroupTables
from rocwise._core.intake import Intake
from rocwise._core.lazy import lazy
from rocwise._core.numbers import as_threshold, flags
from rocwise._core.rows import Rows
from rocwise._core.sample import RowSample
from rocwise._core.text import count_text
from rocwise._evaluations.averaged import Labelled, mean_curve
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.curve import Curve
from rocwise._evaluations.display import Summary, Table, estimate_row
from rocwise._evaluations.measures import (
    NO_THRESHOLD,
    WHOLE_CURVE,
    Measure,
    add_estimates,
    label_column,
    measure_name,
    rate_named,
    take_measure,
    threshold_of,
)
from rocwise._evaluations.notes import FEW_ROWS, dropped_notes
from rocwise._evaluations.one_class import binary_of, lacking
from rocwise._inference.compare import Comparison, compare
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.grouped import Embedded, MeanAuc
from rocwise._inference.rowwise import RowCells, collapsed
from rocwise._kernels.jit import Array
from rocwise._kernels.keys import ranking
from rocwise._kernels.tally import order_rows

CUT_RATES = ("flagged", "flagged_share", "sensitivity", "specificity", "ppv")
COUNTS = ("tp", "fp", "fn", "tn")


class Groups(Labelled[Any]):
    """A mapping from each group, in sorted order, to its evaluation. Make one with `ev.by`.

    >>> import rocwise as rw
    >>> g = rw.binary([0, 1, 0, 1, 1, 0, 0], [1, 2, 3, 4, 2, 5, 1]).by(list("aabbbcc"))
    >>> g.table("auc")
      group  rows  positives        auc            reason
      a         2          1      1.000
      b         3          2      0.500
      c         2          0  undefined  no positive rows
    """

    _noun = "group"
    _nouns = "groups"

    def __init__(self, evaluation: Any, groups: Any) -> None:
        self.overall, self._binary = evaluation, isinstance(evaluation, Binary)
        rows = evaluation._sample.need_rows("Grouping") if self._binary else evaluation._rows
        labels = rows.keep_labels(Intake.beside(rows).labels("groups", groups)).sorted()
        self._rows: Rows = rows
        self._codes, self._labels = labels.codes.astype(np.int64, copy=False), labels.levels
        self._parts: dict[int, Any] = {}

    @property
    def dropped(self) -> int:
        """How many rows `missing="drop"` left out of the whole evaluation."""
        return self._rows.dropped

    @lazy
    def _tables(self) -> GroupTables:
        if not self._binary:
            raise InputError(
                "This needs groups of a binary evaluation. Use .table() and .compare() here, or "
                "group one class with mc[label].by(groups) or r.above(value).by(groups)."
            )
        return GroupTables(self.overall._sample, self._codes, len(self))

    @lazy
    def _members(self) -> list[Array]:
        """The numbers of each group's rows, in their order."""
        numbers = order_rows(ranking(self._codes, descending=False)).buckets.cargo
        return np.split(numbers, np.bincount(self._codes).cumsum()[:-1])

    @property
    def _sizes(self) -> Array:
        if self._binary:
            return self._tables.sizes.sum(axis=0)
        return np.bincount(self._codes, self._rows.frequency).astype(np.int64)

    def _new_part(self, index: int) -> Any:
        if not self._binary:
            return self.overall._take(self._members[index])
        sample: RowSample = self.overall._sample
        return binary_of(sample.take(self._members[index]), self.overall.name)

    def _part(self, index: int) -> Any:
        if index not in self._parts:  # Kept, so that two estimates of one group are paired.
            self._parts.setdefault(index, self._new_part(index))
        return self._parts[index]

    @property
    def _headline(self) -> str:
        return "auc" if self._binary else self.overall._headline

    def table(
        self,
        *measures: Measure,
        threshold: Any = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row a group, and one column a statistic; with `ci`, two more for its interval.

        A measure is the name of a statistic, a function of an evaluation, or a rate or count at
        `threshold`: a number, a Cutoff, or a mapping of those by group. If a value is undefined,
        the column `reason` says why.
        """
        values, names = Table(), []
        for measure in measures or (self._headline,):
            column = None if ci and measure not in COUNTS else self._all_at_once(measure, threshold)
            if column is not None:
                values[measure_name(measure)] = column
                names.append(measure_name(measure))
                continue
            estimates = (
                take_measure(self._new_part(index), measure, _cut_of(label, threshold))
                for index, label in enumerate(self)
            )
            names.append(add_estimates(values, measure, estimates, level if ci else None))
        table = Table(group=label_column(self._labels), rows=self._sizes)
        if self._binary:
            table["positives"] = self._tables.sizes[1].copy()
        table.update(values)
        gaps = np.isnan([values[name] for name in names])
        if gaps.any():
            table["reason"] = self._reasons(gaps, names)
        return table

    def _all_at_once(self, measure: Measure, threshold: Any) -> Array | None:
        """Every group's value without an evaluation of each, where there is such a way."""
        if not self._binary or callable(measure):
            return None
        if measure in ("auc", "average_precision"):
            return getattr(self._tables, f"{measure}s").copy()
        if measure in WHOLE_CURVE:
            return None
        threshold = None if measure == "prevalence" else threshold
        rate = rate_named("flagged" if measure in COUNTS else measure, threshold)
        counts = self._counts_at(threshold)
        return counts[COUNTS.index(measure)] if measure in COUNTS else rate(*counts)

    def _counts_at(self, threshold: Any) -> tuple[Array, Array, Array, Array]:
        tables, direction = self._tables, self.overall.direction
        sample = tables.sample

        def flag(rows: Array | slice, cut: Any) -> Array:
            number = as_threshold(threshold_of(cut, direction))
            return flags(sample.scores[rows], number, descending=sample.descending)

        if isinstance(threshold, Mapping):
            flagged = np.empty(self._rows.size, np.bool_)
            for label, members in zip(self, self._members, strict=True):
                flagged[members] = flag(members, _cut_of(label, threshold))
        else:
            flagged = flag(slice(None), threshold)
        cells = 4 * self._codes + 2 * sample.is_positive + flagged
        totals = np.bincount(cells, self._rows.weight, 4 * len(self)).astype(np.float64)
        tn, fp, fn, tp = totals.reshape(-1, 4).T
        return tp, fp, fn, tn

    def _reasons(self, gaps: Array, names: list[str]) -> Array:
        reasons = [""] * len(self)
        for index in np.flatnonzero(gaps.any(axis=0)).tolist():
            lack = lacking(*self._tables.sizes[:, index]) if self._binary else ""
            if not self._binary and self._headline != "accuracy":
                lack = "nothing to rank" * bool(np.isnan(self._lead(self._new_part(index))))
            reasons[index] = lack or f"{names[gaps[:, index].argmax()]} is 0/0"
        return np.array(reasons)

    def _lead(self, part: Any) -> Estimate:
        return take_measure(part, self._headline)

    def at(self, threshold: Any, *, ci: bool = False, level: float = 0.95) -> Table:
        """The number flagged and the main rates in every group, at one threshold or Cutoff."""
        return self.table(*CUT_RATES, threshold=threshold, ci=ci, level=level)

    def compare(
        self,
        first: Any,
        second: Any,
        measure: Measure | None = None,
        *,
        threshold: Any = NO_THRESHOLD,
        **options: Any,
    ) -> Comparison:
        """The first group's statistic minus the second's, with the options of `rocwise.compare`.

        Groups are independent, except through the clusters that occur in both.

        >>> import rocwise as rw
        >>> g = rw.binary([0, 1] * 40, [*range(40), *[0, 1] * 20]).by(["a"] * 40 + ["b"] * 40)
        >>> g.compare("a", "b").difference
        -0.475
        """
        labels, cluster = (first, second), self._rows.cluster
        a, b = (
            take_measure(self[label], measure or self._headline, _cut_of(label, threshold))
            for label in labels
        )
        own, others = (self._members[self._index(label)] for label in labels)
        if own is others:
            raise InputError(f"Both groups are {first!r}. Name two different ones.")
        if cluster is None or np.isnan(a - b) or not np.isin(cluster[own], cluster[others]).any():
            return compare(a, b, paired=False, **options)
        rows = self._rows.take(np.concatenate((own, others)))
        inner = statistic_of(a), statistic_of(b)
        strata = np.concatenate([part.cells.strata for part in inner])
        cells = RowCells(rows, partial(collapsed, rows, strata))
        spans = slice(len(own)), slice(len(own), None)
        a, b = (Estimate(Embedded(part, cells, s)) for part, s in zip(inner, spans, strict=True))
        test = compare(a, b, **options)
        return replace(test, method=test.method.replace("paired", "cluster-paired"))

    def _shares(self, weights: str) -> Array:
        check_choice("weights", weights, ("rows", "equal", "positives", "pairs"))
        negatives, positives = self._tables.weights
        shares = {"rows": negatives + positives, "positives": positives}
        return shares.get(
            weights, negatives * positives if weights == "pairs" else 1 + 0 * positives
        )

    def mean_auc(self, weights: str = "rows") -> Estimate:
        """The groups' mean AUC, weighted by "rows", "positives" or "pairs", or "equal".

        Groups with one class are left out. The interval is for these very groups; if they are a
        sample, as users are, pass them as `cluster` too.

        >>> import rocwise as rw
        >>> rw.binary([0, 1, 0, 1, 1], [1, 2, 3, 4, 2]).by(list("aabbb")).mean_auc()
        mean AUC of groups (by rows) = 0.700
        """
        how = "equally weighted" if weights == "equal" else f"by {weights}"
        return Estimate(MeanAuc(f"mean AUC of groups ({how})", self._tables, self._shares(weights)))

    def cross_validated_auc(self) -> Estimate:
        """The mean AUC of folds, with the interval of LeDell, Petersen and van der Laan (2015)."""
        return Estimate(MeanAuc("cross-validated AUC", self._tables, self._shares("equal")))

    def curve(self, kind: str = "roc", weights: str = "equal") -> Curve:
        """The groups' mean "roc" or "pr" curve: their mean height at every x."""
        (totals, starts, _), defined = self._tables.tables, ~np.isnan(self._tables.aucs)
        spans = zip(pairwise(starts.tolist()), defined, strict=True)
        tables = (totals[:, start:stop] for (start, stop), usable in spans if usable)
        shares = self._shares(weights)[defined]
        area: Callable[[], float] = partial(self.mean_auc, weights)
        if kind == "pr" and defined.any():
            area = partial(
                float, np.average(self._tables.average_precisions[defined], weights=shares)
            )
        return mean_curve(kind, "Mean", tables, shares, area)

    mean_curve = curve

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        notes = dropped_notes(self.dropped)
        smaller = self._tables.sizes.min(axis=0) if self._binary else self._sizes
        if (alone := smaller == 0).any():
            notes.append(
                f"Only one class occurs in {self._some(alone)}: that leaves the AUC undefined, so "
                f"means are over {np.count_nonzero(smaller):,} of {len(self):,} groups."
            )
        if (few := (smaller > 0) & (smaller < FEW_ROWS)).any():
            notes.append(
                f"There are fewer than {FEW_ROWS} rows{' of a class' * self._binary} in "
                f"{self._some(few)}. With so few, results are uncertain: go by the intervals."
            )
        return notes

    def _summary(self) -> Summary:
        sizes = self._sizes.tolist()

        def group_row(index: int) -> list[str]:
            size = f"{count_text(sizes[index])} row{'s' * (sizes[index] != 1)}"
            return estimate_row(self._lead(self._part(index)), f"{self._labels[index]} ({size})")

        overall = self._lead(self.overall)
        grid = [*self._shown(group_row), estimate_row(overall, "all rows together")]
        count = f"{len(self):,} group{'s' * (len(self) != 1)}"
        positive = f", positive class {self.overall.positive!r}" if self._binary else ""
        return Summary(f"{overall.name} in {count}{positive}", grid, notes=self.notes)


def _cut_of(label: Any, threshold: Any) -> Any:
    if not isinstance(threshold, Mapping):
        return threshold
    if label not in threshold:
        raise InputError(f"threshold has none for the group {label!r}. Give one for every group.")
    return threshold[label]
