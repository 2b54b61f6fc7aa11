"""Rows split into groups, each with an evaluation of its own."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._data.labels import Labels
from rocwise._data.rows import Rows, varies_within
from rocwise._kernels.counting.tally import order_rows
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.keys import ranking
from rocwise._results.collections.collection import Collection
from rocwise._results.display import Table
from rocwise._results.measures import Thresholds, label_column

CUT_RATES = ("flagged", "flagged_share", "sensitivity", "specificity", "ppv")
Part = TypeVar("Part")


class Split(Collection[Part]):
    """A mapping from each group, in sorted order, to the part of `overall` that it holds."""

    _noun = "group"
    _nouns = "groups"
    overall: Part

    def __init__(self, overall: Part, rows: Rows, groups: Labels) -> None:
        self.overall, self._rows, self._groups = overall, rows.sampled, groups
        self._codes, self._labels = groups.codes.astype(np.int64, copy=False), groups.levels
        self._parts: dict[int, Part] = {}

    @property
    def dropped(self) -> int:
        """How many rows `missing="drop"` left out of the whole evaluation."""
        return self._rows.dropped

    def at(self, threshold: Thresholds, *, ci: bool = False, level: float = 0.95) -> Table:
        """The number flagged and the main rates in every group.

        Parameters
        ----------
        threshold
            A number or a Cutoff, or a mapping of those, as in `table`.
        ci
            Whether each estimate gets two more columns, for the ends of its interval.
        level
            The level of those intervals.

        Returns
        -------
        Table
            With the columns `flagged`, `flagged_share`, `sensitivity`, `specificity` and `ppv`.

        Examples
        --------
        >>> import rocwise as rw
        >>> g = rw.binary([0, 1, 0, 1, 1, 0], [1, 2, 3, 4, 2, 1]).by(list("aabbbb"))
        >>> g.at(3)["sensitivity"]
        array([0. , 0.5])
        """
        return self.table(*CUT_RATES, threshold=threshold, ci=ci, level=level)

    @lazy
    def _members(self) -> list[Array]:
        """The numbers of each group's rows, in their order."""
        numbers = order_rows(ranking(self._codes, descending=False)).buckets.cargo
        return np.split(numbers, np.bincount(self._codes).cumsum()[:-1])

    @property
    def _sizes(self) -> Array:
        return np.bincount(self._codes, self._rows.frequency).astype(np.int64)

    @lazy
    def _lie_within_clusters(self) -> bool:
        """Then a group's own results are of its cluster, and vary only with its rows."""
        cluster = self._rows.cluster
        if cluster is None or self._rows.clusters > len(self):
            return False
        return not varies_within(self._codes, cluster, len(self)).any()

    def _passing_part(self, index: int) -> Part:
        overall: Any = self.overall  # A Groupable, or Models.
        part = overall._take(self._members[index])
        if self._lie_within_clusters:
            part._cells.rows.condition_on_cluster()
        return part

    def _part(self, index: int) -> Part:
        if index not in self._parts:  # Kept, so that two estimates of one group are paired.
            self._parts.setdefault(index, self._passing_part(index))
        return self._parts[index]

    def _key_columns(self) -> Table:
        return Table(group=label_column(self._labels), rows=self._sizes)
