"""Keeping the rows themselves, as records: a pair of scores or a cluster is not in any count."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError, RowError
from rocwise._data.containers import as_vector
from rocwise._data.group_labels import combined, group_labels
from rocwise._data.intake import Intake
from rocwise._data.levels import ordered_categories
from rocwise._data.numbers import is_missing
from rocwise._data.precision import ScoreForm
from rocwise._data.rows import Rows
from rocwise._kernels.jit import Array
from rocwise.dask._dealing import joined
from rocwise.dask._parts import Plan, Sink
from rocwise.dask._records import keep

# The columns that a record has only if they were given, by argument.
OPTIONAL = {"sample_weight": "f8", "frequency": "f8", "cluster": "i8"}


class GroupSizes(NamedTuple):
    """For each of some groups: its records, each class's observations, and its extreme clusters."""

    labels: list[Any]  # A RowSink's are tuples, even of one column.
    records: Array
    sizes: Array
    least_cluster: Array
    most_cluster: Array

    @property
    def lie_within_clusters(self) -> bool:
        return np.array_equal(self.least_cluster, self.most_cluster)


class Seen(NamedTuple):
    """What a RowSink found."""

    kinds: set[np.dtype]
    forms: list[list[ScoreForm]]  # Of each batch's scores.
    records: list[int]  # In each table.
    groups: list[GroupSizes]  # Of each table, whose records have their groups' places here.
    group_orders: dict[int, Sequence[Any]]  # Of the columns of groups that are ordered categories.
    clusters_are_text: set[bool]


class RowSink(Sink):
    """Keeps the rows of the scores with these arguments, in the groups of those."""

    def __init__(
        self, scores: Sequence[str], groups: Sequence[str], plan: Plan, number: int
    ) -> None:
        super().__init__(plan, number)
        self._scores, self._seen = scores, Seen(set(), [], [], [], {}, set())
        self._groups, self._group_codes = groups, dict[Any, int]()

    def add(self, values: Mapping[str, Any]) -> None:
        intake, seen = Intake(self.plan.missing, self.plan.ignore), self._seen
        truth = intake.truth("y_true", values["y_true"])
        scores, forms = zip(
            *(intake.scores(name, values[name]) for name in self._scores), strict=True
        )
        clusters = self._ids(intake, values["cluster"]) if "cluster" in values else None
        rows = intake.rows(values.get("sample_weight"), values.get("frequency"))
        if any(column.dtype != np.float64 for column in scores):
            raise InputError(
                "To pair, group or cluster rows on Dask, the scores must fit float64. Convert "
                "the column to floats, or to its ranks."
            )
        optional = [(name, kind) for name, kind in OPTIONAL.items() if name in values]
        optional += [("groups", "i4")] if self._groups else []
        kind = np.dtype([("scores", "f8", (len(scores),)), *optional, ("positive", "?")])
        records = np.zeros(rows.size, kind)
        self.ledger.dropped += rows.dropped
        if rows.size:
            records["positive"] = self.ledger.classify(truth, rows)
            for place, column in enumerate(scores):
                records["scores"][:, place] = rows.keep(column)
            for name in values.keys() & {"sample_weight", "frequency"}:
                records[name] = getattr(rows, name)
            if clusters is not None:
                records["cluster"] = rows.keep(clusters)
            if self._groups:
                records["groups"] = self._coded(values, rows)
            seen.kinds.add(kind)
            seen.forms.append(list(forms))
        self.hold(records, rows.size)

    def _ids(self, intake: Intake, clusters: Any) -> Array:
        """64 bits that every part gives the same label: a whole number's own, or else a hash."""
        given, missing = as_vector(clusters, "cluster")
        if given.dtype.kind in "biuf":
            missing = np.isnan(given) if missing is None else missing | np.isnan(given)
            intake.admit("cluster", clusters, len(given), missing if missing.any() else None)
        else:
            codes, levels = intake.labels("cluster", clusters)
            present = [level for level in levels if not is_missing(level)]
            if not all(isinstance(level, int | float) and abs(level) < 2**63 for level in present):
                # Not pandas.util: threads that enter by a submodule can deadlock.
                import pandas as pd

                self._seen.clusters_are_text.add(True)
                texts = np.array(list(map(str, levels)), object)
                hashes = pd.util.hash_array(texts, categorize=False)
                return hashes.view(np.int64)[codes]
            given = np.array([0 if is_missing(level) else level for level in levels] or [0])[codes]
            missing = np.full(1, not present)
        if not missing.all():
            self._seen.clusters_are_text.add(False)
        if given.dtype.kind != "f":
            return given.astype(np.int64)
        floats = given.astype(np.float64)  # A gap makes floats of one partition's integers.
        is_whole = (floats == np.floor(floats)) & (abs(floats) < 2**63)
        whole = np.where(is_whole, floats, 0).astype(np.int64)
        return np.where(is_whole, whole, floats.view(np.int64))

    def _coded(self, values: Mapping[str, Any], rows: Rows) -> Array:
        columns, known = [], self._group_codes
        for place, argument in enumerate(self._groups):
            try:
                columns.append(group_labels(values[argument], rows))
            except RowError as error:
                error.argument = argument
                raise
            self._seen.group_orders[place] = ordered_categories(values[argument]) or ()
        codes, labels = (
            combined(columns) if columns[1:] else (columns[0].codes, zip(columns[0].levels))
        )
        return np.array([known.setdefault(label, len(known)) for label in labels])[codes]

    def _keep(self, held: list[Array]) -> None:
        records = joined(held) if len(held) > 1 else held[0]
        self.kept.append(keep(records, self.plan.folder))
        self._seen.records.append(len(records))
        if self._group_codes:
            self._seen.groups.append(_sizes_of_groups(records, list(self._group_codes)))
        self._group_codes = {}

    def _found(self) -> Seen:
        return self._seen


def _sizes_of_groups(records: Array, labels: list[Any]) -> GroupSizes:
    codes, count = records["groups"].astype(np.int64), len(labels)
    sizes = np.bincount(
        codes + count * records["positive"], column(records, "frequency"), 2 * count
    )
    least, most = (np.full(count, end) for end in (2**63 - 1, -(2**63)))
    if (cluster := column(records, "cluster")) is not None:
        np.minimum.at(least, codes, cluster)
        np.maximum.at(most, codes, cluster)
    return GroupSizes(labels, np.bincount(codes), sizes.reshape(2, -1), least, most)


def column(records: Array, name: str) -> Array | None:
    """A contiguous copy, or None if the records have no such field."""
    return np.ascontiguousarray(records[name]) if name in (records.dtype.names or ()) else None


def with_scores(records: Array, kind: type) -> Array:
    """The same but for their groups, with blanks of this type in place of the scores."""
    names = [name for name in records.dtype.names or () if name not in ("scores", "groups")]
    scores = "scores", kind, records.dtype["scores"].shape
    blank = np.empty(len(records), [scores, *((name, records.dtype[name]) for name in names)])
    for name in names:
        blank[name] = records[name]
    return blank


def rows_of_records(records: Array) -> Rows:
    """With their weights, but without clusters."""
    return Rows(len(records), column(records, "sample_weight"), column(records, "frequency"))
