"""Several models within each group: is the challenger better, and where?"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any, TypeVar, Unpack

import numpy as np

from rocwise._common.errors import InputError, check_choice, listed
from rocwise._common.lazy import lazy
from rocwise._common.recorded import rows_of
from rocwise._common.types import Adjustment, Label
from rocwise._figures.records import Drawing
from rocwise._results.collections.collection import Collection, PairedCollection
from rocwise._results.collections.comparisons import (
    EVERY_OTHER,
    Comparisons,
)
from rocwise._results.collections.groups import MOST_GROUPS_WITH_INTERVALS, Groups
from rocwise._results.collections.options import PairOptions
from rocwise._results.collections.overlaid import forest
from rocwise._results.collections.pooled import PooledEstimate
from rocwise._results.collections.split import Split
from rocwise._results.collections.within_groups import ComparisonsByGroup, WithinGroups
from rocwise._results.display import Summary, Table, estimate_row
from rocwise._results.labelled import counted
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    Thresholds,
    cut_of,
    take_measure,
)

Part = TypeVar("Part", bound=PairedCollection[Any])


class ModelGroups(Split[Part]):
    """A mapping from each group to the Models of its rows. Make one with `Models.by`.

    Attributes
    ----------
    overall
        The Models of all rows together.

    Examples
    --------
    >>> import rocwise as rw
    >>> m = rw.models([0, 1, 0, 1], {"old": [1, 2, 4, 3], "new": [1, 2, 3, 4]})
    >>> m.by(["web", "web", "mobile", "mobile"]).table("auc")
      group   model  rows  positives    auc
      mobile    old     2          1  0.000
      mobile    new     2          1  1.000
      web       old     2          1  1.000
      web       new     2          1  1.000
    """

    @lazy
    def _of_models(self) -> dict[Any, Groups[Any]]:
        found = {name: Groups(each, self._groups) for name, each in self.overall.items()}
        for groups in found.values():
            groups._lie_within_clusters = self._lie_within_clusters
        return found

    def _is_by_model(self, threshold: Any) -> bool:
        if not isinstance(threshold, Mapping):
            return False
        by_model, by_group = (threshold.keys() >= keys.keys() for keys in (self.overall, self))
        if not (by_model or by_group):
            raise InputError(
                f"threshold names {listed(threshold)}. Give one for each model "
                f"({listed(self.overall)}), or one for each group ({listed(self)})."
            )
        if by_model and by_group and len(threshold) > 1:
            raise InputError(
                f"threshold names {listed(threshold)}, which could be the models or the groups. "
                "Name only the models or only the groups; if they share names, rename the models."
            )
        return by_model

    def _cut_of_each_model(self, threshold: Any) -> dict[Any, Any]:
        by_model = self._is_by_model(threshold := self.overall._cuts(threshold))
        return {name: cut_of(name, threshold) if by_model else threshold for name in self.overall}

    def table(
        self,
        *measures: NamedMeasure,
        threshold: Thresholds = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row for each model in each group, and one column a measure.

        Parameters
        ----------
        *measures
            As in `Groups.table`.
        threshold
            A number or a Cutoff, or a mapping with one for each model or for each group.
        ci
            Whether each estimate gets two more columns, for the ends of its interval.
        level
            The level of those intervals.

        Returns
        -------
        Table
            Its first columns are `group` and `model`.

        Examples
        --------
        >>> import rocwise as rw
        >>> m = rw.models([0, 1, 0, 1], {"old": [1, 2, 4, 3], "new": [1, 2, 3, 4]})
        >>> by_group = m.by(["web", "web", "mobile", "mobile"])
        >>> by_group.table("flagged", threshold={"old": 4, "new": 2})["flagged"]
        array([1., 2., 0., 1.])
        """
        tables = [
            self._of_models[name].table(*measures, threshold=cut, ci=ci, level=level)
            for name, cut in self._cut_of_each_model(threshold).items()
        ]
        blank, names = np.full(len(self), ""), [str(name) for name in self.overall]
        table = Table(group=None, model=np.tile(names, len(self)))
        for column in dict.fromkeys(column for each in tables for column in each):
            table[column] = np.column_stack([each.get(column, blank) for each in tables]).ravel()
        return table

    def compare(
        self,
        measure: NamedMeasure | None = None,
        adjust: Adjustment = "holm",
        *,
        threshold: Thresholds = NO_THRESHOLD,
        against: Label = EVERY_OTHER,
        **options: Unpack[PairOptions],
    ) -> ComparisonsByGroup:
        """The models' paired tests within each group.

        Parameters
        ----------
        measure, against, **options
            As in `Models.compare`, but whole curves are tested one group at a time.
        adjust
            How p-values allow for the number of tests: "holm", "bonferroni", or None for not at
            all.
        threshold
            A number or a Cutoff, or a mapping with one for each model or for each group.

        Returns
        -------
        ComparisonsByGroup
            Each group's tests. Its own `adjusted` p-values allow for the tests of all groups.

        Examples
        --------
        >>> import rocwise as rw
        >>> m = rw.models([0, 1, 0, 1], {"old": [1, 2, 4, 3], "new": [1, 2, 3, 4]})
        >>> by_group = m.by(["web", "web", "mobile", "mobile"])
        >>> by_group.compare(against="old")["mobile"]["new", "old"].difference
        1.0
        """
        if measure == "curve":
            raise InputError(
                "Whole curves are tested in one group at a time, as in "
                'by_group[label].compare("curve").'
            )
        by_model = self._is_by_model(threshold := self.overall._cuts(threshold))

        asked = WithinGroups(measure, adjust, threshold, by_model, against, options)
        return ComparisonsByGroup(self._labels, self._answers(asked))

    def pooled(
        self, measure: NamedMeasure | None = None, *, threshold: Thresholds = NO_THRESHOLD
    ) -> dict[Any, PooledEstimate]:
        """Each model's random-effects meta-analysis of the groups.

        Parameters
        ----------
        measure
            As in `Groups.pooled`.
        threshold
            A number or a Cutoff, or a mapping with one for each model or for each group.

        Returns
        -------
        dict
            A PooledEstimate for each model.
        """
        cuts = self._cut_of_each_model(threshold)
        return {name: self._of_models[name].pooled(measure, threshold=cuts[name]) for name in cuts}

    def _answers(self, asked: WithinGroups) -> list[Comparisons]:
        return asked.of_all(self)

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        return next(iter(self._of_models.values())).notes

    def _drawing(self, level: float, kind: str | None = None, **options: Any) -> Drawing:
        check_choice("kind", kind or "forest", ["forest"])
        threshold, flat = (
            self.overall._cuts(options.pop("threshold", NO_THRESHOLD)),
            _Flattened(self),
        )
        by = 1 if self._is_by_model(threshold) else 0
        cuts = {
            key: cut_of(pair[by], threshold) for key, pair in zip(flat, flat.pairs, strict=True)
        }
        return forest(flat, level, {} if threshold is NO_THRESHOLD else cuts, **options)

    def _record(self) -> dict[str, Any]:
        table = self.table(ci=len(self) <= MOST_GROUPS_WITH_INTERVALS)
        return {"groups": rows_of(table), "overall": self.overall, "notes": self.notes}

    def _summary(self) -> Summary:
        flat = _Flattened(self)

        def lead(index: int) -> Any:
            return take_measure(flat._part(index), flat._headline)

        grid = flat._shown(lambda index: estimate_row(lead(index), flat._labels[index]))
        models, first = counted(len(self.overall), "model"), flat._part(0)
        title = f"{lead(0).name} of {models} in {counted(len(self), 'group')}"
        title += f", positive class {first.positive!r}" if hasattr(first, "positive") else ""
        return Summary(title, grid, notes=self.notes)


class _Flattened(Collection[Any]):
    """Every model in every group, as one list to print or draw."""

    _noun = "model in each group"

    def __init__(self, groups: ModelGroups[Any]) -> None:
        self.groups, self.pairs = groups, list(product(groups, groups.overall))
        self._headline = groups.overall._headline
        self._labels = [f"{group}: {model}" for group, model in self.pairs]

    def _part(self, index: int) -> Any:
        group, model = self.pairs[index]
        return self.groups[group][model]

    def _key_columns(self) -> Table:
        return Table()
