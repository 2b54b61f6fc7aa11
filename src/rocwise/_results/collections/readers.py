"""A reader study: evaluations of the same cases, by modality and by reader."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Unpack, overload

import numpy as np

from rocwise._common.errors import InputError, check_choice, listed
from rocwise._common.recorded import rows_of
from rocwise._common.types import Adjustment, Label
from rocwise._figures.records import MOST_FOREST_ROWS, Drawing, OverlayDrawing
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.compare import compare
from rocwise._inference.comparing.comparison import ReaderComparison
from rocwise._inference.comparing.several import ADJUSTMENTS, reader_joint_test
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._results.collections.collection import Collection
from rocwise._results.collections.comparisons import (
    EVERY_OTHER,
    UNNAMED,
    Comparisons,
    asked_of,
    pairs_of,
)
from rocwise._results.collections.options import ComparisonOptions
from rocwise._results.collections.overlaid import cuts_by_name, forest_of
from rocwise._results.collections.panel import Panel
from rocwise._results.display import Summary, Table, estimate_row
from rocwise._results.evaluations.binary import Binary
from rocwise._results.labelled import counted, rekeyed
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    Thresholds,
    cut_of,
    label_column,
    stacked,
    take_measure,
)
from rocwise._results.notes import notes_of_all

# With fewer, the readers' spread is so rough that tests have little power.
FEW_READERS = 4


class Readers(Collection[Panel]):
    """A mapping from each modality to the Panel of its readers. Make one with `rocwise.readers`.

    Its `table` has a row a modality, with the mean of the readers.

    Attributes
    ----------
    fixed
        Whether results are for these very readers, and not for all such readers.
    dropped
        How many rows `missing="drop"` left out, with the other readings of their cases.

    Examples
    --------
    >>> import rocwise as rw
    >>> plain = {"A": [1, 3, 2, 4], "B": [3, 2, 1, 4]}
    >>> aided = {"A": [1, 2, 3, 4], "B": [1, 3, 2, 4]}
    >>> rw.readers([0, 0, 1, 1], {"plain": plain, "aided": aided}).table("auc")
      modality  readers    auc
      plain           2  0.625
      aided           2  0.875
    """

    _noun = "modality"
    _nouns = "modalities"

    def __init__(
        self,
        evaluations: dict[Any, dict[Any, Binary]],
        dropped: int,
        notes: list[str],
        *,
        fixed: bool,
    ) -> None:
        self.fixed, self.dropped, self._intake_notes = fixed, dropped, notes
        self._labels = list(evaluations)
        self._panels = [Panel(each, fixed=fixed) for each in evaluations.values()]

    def _part(self, index: int) -> Panel:
        return self._panels[index]

    @property
    def _first(self) -> Binary:
        return self._part(0)._part(0)

    @property
    def positive(self) -> Any:
        """The label of the positive class."""
        return self._first.positive

    def _key_columns(self) -> Table:
        sizes = np.array([len(panel) for panel in self._panels])
        return Table(modality=label_column(self._labels), readers=sizes)

    def _each(self, measure: NamedMeasure, threshold: Any) -> Iterator[Estimate]:
        for label, panel in self.items():
            yield panel.mean(measure, threshold=cut_of(label, threshold))

    def mean(
        self, measure: NamedMeasure = "auc", *, threshold: Thresholds = NO_THRESHOLD
    ) -> Estimate:
        """The readers' mean of a measure, in a study of one modality.

        Parameters
        ----------
        measure, threshold
            As in `Panel.mean`.

        Returns
        -------
        Estimate
            The mean, with its interval.
        """
        if len(self) > 1:
            raise InputError(
                f"The modalities are {listed(self)}. Pick one first, as in "
                f"study[{self._labels[0]!r}].auc(), or use .table(ci=True) for all."
            )
        return self._part(0).mean(measure, threshold=threshold)

    def auc(self) -> Estimate:
        """The readers' mean AUC, in a study of one modality."""
        return self.mean("auc")

    def reader_table(
        self,
        *measures: NamedMeasure,
        threshold: Thresholds = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row for each reader in each modality, and one column a measure.

        Parameters
        ----------
        *measures, threshold, ci, level
            As in `table`.

        Returns
        -------
        Table
            Its first columns are `modality` and `reader`.

        Examples
        --------
        >>> import rocwise as rw
        >>> ratings = {"plain": {"A": [1, 3, 2, 4], "B": [1, 2, 3, 4]}}
        >>> rw.readers([0, 0, 1, 1], ratings).reader_table("auc")
          modality  reader    auc
          plain          A  0.750
          plain          B  1.000
        """
        cuts = rekeyed(threshold)
        tables = {
            label: panel.table(*measures, threshold=cut_of(label, cuts), ci=ci, level=level)
            for label, panel in self.items()
        }
        return stacked("modality", tables)

    @overload
    def compare(
        self,
        first: NamedMeasure = ...,
        *,
        measure: NamedMeasure | None = ...,
        threshold: Thresholds = ...,
        fixed: bool | None = ...,
        adjust: Adjustment = ...,
        against: Label = ...,
        **options: Unpack[ComparisonOptions],
    ) -> Comparisons: ...
    @overload
    def compare(
        self,
        first: Label,
        second: Label,
        measure: NamedMeasure | None = ...,
        *,
        threshold: Thresholds = ...,
        fixed: bool | None = ...,
        **options: Unpack[ComparisonOptions],
    ) -> ReaderComparison: ...
    def compare(
        self,
        first: Label | NamedMeasure = UNNAMED,
        second: Label = UNNAMED,
        measure: NamedMeasure | None = None,
        *,
        threshold: Thresholds = NO_THRESHOLD,
        fixed: bool | None = None,
        adjust: Adjustment = "holm",
        against: Label = EVERY_OTHER,
        **options: Unpack[ComparisonOptions],
    ) -> ReaderComparison | Comparisons:
        """The first modality's mean minus the second's; with none named, every pair's.

        Parameters
        ----------
        first, second
            The labels of two modalities. Without `second`, `first` may be the measure.
        measure
            The name of a statistic or of a rate at `threshold`, or a function from one reader's
            evaluation to an Estimate. By default, the AUC.
        threshold
            A number or a Cutoff, or a mapping with one for each modality.
        fixed
            Whether the test is for these very readers. By default, as for the whole study.
        adjust
            How p-values allow for the number of tests: "holm", "bonferroni", or None for not at
            all.
        against
            A reference modality. The pairs are then each of the others minus that one.
        **options
            `alternative`, `margin`, `level`, `method`, `scale`, `n_resamples` and `seed`, as in
            `rocwise.compare`.

        Returns
        -------
        Comparison or Comparisons
            The test of the two, which also has its `standard_error` and `df`; or those of every
            pair, with `joint`, one test that all modalities are equal.

        References
        ----------
        Obuchowski and Rockette 1995; Hillis 2007.

        Examples
        --------
        >>> import rocwise as rw
        >>> plain = {"A": [1, 3, 2, 4], "B": [3, 2, 1, 4], "C": [2, 1, 3, 4]}
        >>> aided = {"A": [1, 2, 3, 4], "B": [1, 3, 2, 4], "C": [2, 1, 3, 4]}
        >>> study = rw.readers([0, 0, 1, 1], {"plain": plain, "aided": aided})
        >>> test = study.compare("aided", "plain")
        >>> round(test.difference, 3), round(test.df, 1)
        (0.167, 2.0)
        """
        check_choice("adjust", adjust, ADJUSTMENTS)
        if len(self) < 2:
            raise InputError(
                "There is one modality and nothing to compare. Pass modality=; or test its mean "
                "against a number, as in rocwise.compare(study.auc(), 0.8)."
            )
        chosen, baseline = asked_of(self, first, second, measure, against)
        cuts, fixed = rekeyed(threshold), self.fixed if fixed is None else fixed
        plan = Resampling(options.get("n_resamples", 2000), options.get("seed", 0))
        named = self._labels if second is UNNAMED else [first, second]
        means = {key: self[key]._mean(chosen, cut_of(key, cuts), fixed=fixed) for key in named}

        def every_pair(**changed: Any) -> dict[tuple[Any, Any], Any]:
            given: dict[str, Any] = {**options, "seed": plan.seed, **changed}
            return {
                (a, b): compare(means[a], means[b], **given) for a, b in pairs_of(named, baseline)
            }

        pairs = every_pair()
        if second is not UNNAMED:
            return pairs[first, second]
        of_equality = list(every_pair(alternative="two-sided", margin=0).values())
        statistics = [statistic_of(mean) for mean in means.values()]
        joint = reader_joint_test(statistics, of_equality, options.get("method"), plan)
        return Comparisons(pairs, adjust, joint)

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        notes, sizes = list(self._intake_notes), np.array([len(each) for each in self._panels])
        if not self.fixed and (lone := sizes == 1).any():
            notes.append(
                f"There is only one reader in {self._some(lone)}, so results are for that very "
                "reader, and say nothing of others."
            )
        if not self.fixed and ((sizes > 1) & (sizes < FEW_READERS)).any():
            notes.append(
                f"Fewer than {FEW_READERS} readers show little of how readers differ: intervals "
                "are wide, and can still be too narrow if these happen to be alike."
            )
        if len({frozenset(panel) for panel in self._panels if len(panel) > 1}) > 1:
            notes.append("Modalities have readers of their own, and share only the cases.")
        each = {
            f"reader {reader!r}" + f" in {label!r}" * (len(self) > 1): evaluation.notes
            for label, panel in self.items()
            for reader, evaluation in panel.items()
        }
        return notes + notes_of_all(each)

    def _kinds(self) -> tuple[str, ...]:
        return "forest", "roc", "pr"

    def _drawing(self, level: float, kind: Any = None, **options: Any) -> Drawing:
        check_choice("kind", kind := kind or "forest", self._kinds())
        if kind == "forest":
            return self._forest(level, **options)
        curves = [
            panel.curve(kind)._drawing(level, label=str(label), **options)
            for label, panel in self.items()
        ]
        return OverlayDrawing(kind, curves, [], "", None)

    def _forest(
        self, level: float, measure: NamedMeasure = "auc", threshold: Any = None
    ) -> Drawing:
        """Each modality's mean, under its readers if they all fit."""
        cuts, rows = cuts_by_name(self, threshold), []
        has_room = sum(len(panel) + 1 for panel in self._panels) <= MOST_FOREST_ROWS
        for label, panel in self.items():
            cut, prefix = cuts.get(label, NO_THRESHOLD), f"{label}: " * (len(self) > 1)
            for reader, each in panel.items() if has_room and len(panel) > 1 else ():
                rows.append((f"{prefix}{reader}", take_measure(each, measure, cut), "dot"))
            name = "mean" if len(panel) > 1 else panel._labels[0]
            rows.append((f"{prefix}{name}", panel.mean(measure, threshold=cut), "diamond"))
        return forest_of(rows, "reader" if has_room else "modality", measure, level)

    def _record(self) -> dict[str, Any]:
        tables = {"modalities": self.table(ci=True), "readers": self.reader_table(ci=True)}
        rows = {name: rows_of(table) for name, table in tables.items()}
        sizes = self._first._sizes_record() | {"dropped": self.dropped}
        return {**sizes, "fixed": self.fixed, **rows, "notes": self.notes}

    def _summary(self) -> Summary:
        def row(index: int) -> list[str]:
            panel = self._part(index)
            name = f"{self._labels[index]} ({counted(len(panel), 'reader')})"
            return estimate_row(panel.auc(), name)

        first, readers = self._first, "these very readers" if self.fixed else "readers"
        cases = f"{first.n_rows:,} cases, {first.n_positive:,} of the positive class"
        title = f"Mean AUC of {readers}: {cases} {self.positive!r}"
        return Summary(title, self._shown(row), notes=self.notes)
