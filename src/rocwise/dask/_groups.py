"""The groups of an evaluation that Dask made."""

from functools import partial
from typing import Any, NoReturn

import numpy as np

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._data.labels import Labels
from rocwise._data.rows import Rows
from rocwise._inference.batch import Estimates
from rocwise._kernels.jit import Array
from rocwise._results.access import estimates_in, one_by_one, sampling_of, take_measure
from rocwise._results.collections.comparisons import Comparisons
from rocwise._results.collections.groups import Groups
from rocwise._results.collections.model_groups import ModelGroups
from rocwise._results.collections.within_groups import WithinGroups
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models
from rocwise._results.measures import cut_of
from rocwise.dask._bundles import Bundles
from rocwise.dask._evaluation import ALL_SCORES
from rocwise.dask._moments import MOST_FETCHED, TOO_MANY_SHARED


def _stand_ins(bundles: Bundles) -> tuple[Rows, Labels]:
    """A row for each group, which occurs as often as the group's rows do."""
    labels, sizes = bundles.groups.labels, bundles.groups.sizes.sum(axis=0)
    rows = Rows(len(labels), frequency=sizes, dropped=bundles.loaded.dropped)
    return rows, Labels(np.arange(len(labels)), labels)


class LargeGroups(Groups[Binary]):
    """Those of the score with this `name`. A small group is fetched when it is looked up."""

    def __init__(self, overall: Binary, bundles: Bundles, name: Any) -> None:
        rows, groups = _stand_ins(bundles)
        super().__init__(overall, groups, rows)
        self._bundles, self._name, self._binary, self._has_mean_curve = bundles, name, True, False
        self._lie_within_clusters = bundles.lie_within_clusters

    @lazy
    def _untestable(self) -> str:  # type: ignore[override]
        """Under clusters the client holds the rows of small groups, and the others' clusters."""
        bundles, rows = self._bundles, self._bundles.groups.records
        if not bundles.clustered or rows.sum() <= MOST_FETCHED:
            return ""
        clusters = rows.clip(max=sampling_of(self.overall).clusters)
        held = np.where(bundles.bundling.shares == 1, rows, clusters).sum()
        return TOO_MANY_SHARED if held > MOST_FETCHED else ""

    def pooled(self, *_: Any, **__: Any) -> NoReturn:
        """Refused, as are the groups' means."""
        raise InputError(
            "Summing up the groups needs the rows in one place, and these are too many. "
            "Use .table(), or a sample in memory."
        )

    @lazy
    def _tables(self) -> NoReturn:
        self.pooled()

    @property
    def _class_sizes(self) -> Array:
        return self._bundles.groups.sizes.astype(np.int64)

    def _passing_part(self, index: int) -> Binary:
        return self._bundles.evaluations(index)[self._name]

    def _estimates(self, measure: Any, threshold: Any, level: float | None) -> Estimates:
        question = partial(estimates_in, measure=measure, threshold=threshold, level=level)
        parts = []
        for first, found in self._bundles.ask(question, self._name):
            if found is None:
                cut = cut_of(self._bundles.groups.labels[first], threshold)
                found = one_by_one([take_measure(self._passing_part(first), measure, cut)], level)
            parts.append(found)
        return Estimates.joined(parts)

    def _all_at_once(self, name: str, threshold: Any, level: float | None) -> Estimates:
        return self._estimates(name, threshold, level)


class LargeModelGroups(ModelGroups[Models]):
    """The same of all the scores."""

    def __init__(self, overall: Models, bundles: Bundles) -> None:
        super().__init__(overall, *_stand_ins(bundles))
        self._bundles = bundles
        self._of_models = {name: LargeGroups(each, bundles, name) for name, each in overall.items()}

    def _passing_part(self, index: int) -> Models:
        return Models(self._bundles.evaluations(index))

    def _answers(self, asked: WithinGroups) -> list[Comparisons]:
        results: list[Comparisons] = []
        for first, found in self._bundles.ask(asked.of_all, ALL_SCORES):
            label = self._bundles.groups.labels[first]
            results += found or [asked.of_one(label, self._passing_part(first))]
        return results
