"""Groups of rows that Dask keeps.

Small groups are sent together in bundles, each of which one task evaluates as in memory. A group
too large for that is a cohort of its own.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.labels import Labels, sorted_levels
from rocwise._kernels.jit import Array
from rocwise._results.access import grouped
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models
from rocwise.dask._cohort import sources_of
from rocwise.dask._dealing import MOST_RECEIVERS, Divided, dealt, joined
from rocwise.dask._evaluation import ALL_SCORES, evaluations_of
from rocwise.dask._loading import LoadedRows, Schema, Sources
from rocwise.dask._records import Kept, fetch, keep
from rocwise.dask._rows import GroupSizes
from rocwise.dask._runner import constant, task

MOST_GROUPS = 10**6


def joint_groups(
    loaded: LoadedRows, relabel: Callable[[list[Any]], list[Any]]
) -> tuple[GroupSizes, list[list[Array]]]:
    """The groups of all tables in order; and for each part's tables, their own groups' places."""
    seen = [survey.found for survey in loaded.surveys]
    tables = [table for each in seen for table in each.groups]
    given = list(dict.fromkeys(label for table in tables for label in table.labels))
    if len(given) > MOST_GROUPS:
        raise InputError(
            f"There are {len(given):,} groups, and Dask takes {MOST_GROUPS:,}. Merge some."
        )
    columns, orders = [], []
    for place, column in enumerate(zip(*given, strict=True)):
        columns.append(own := relabel(list(column)))
        declared = dict.fromkeys(level for s in seen for level in s.group_orders.get(place, ()))
        order = declared or sorted_levels(list(dict.fromkeys(own)))
        orders.append({level: rank for rank, level in enumerate(order)})
    named = dict(zip(given, zip(*columns, strict=True), strict=True))
    keys = sorted(set(named.values()), key=lambda key: list(map(getitem, orders, key)))
    place_of, count = {key: place for place, key in enumerate(keys)}, len(keys)
    labels = [key if key[1:] else key[0] for key in keys]
    ends = np.full(count, 2**63 - 1), np.full(count, -(2**63))
    whole = GroupSizes(labels, np.zeros(count, np.int64), np.zeros((2, count)), *ends)
    places = [
        [np.array([place_of[named[own]] for own in t.labels]) for t in s.groups] for s in seen
    ]
    for table, at in zip(tables, (at for part in places for at in part), strict=True):
        np.add.at(whole.records, at, table.records)
        np.add.at(whole.sizes.T, at, table.sizes.T)
        np.minimum.at(whole.least_cluster, at, table.least_cluster)
        np.maximum.at(whole.most_cluster, at, table.most_cluster)
    return whole, places


def in_memory(
    loaded: LoadedRows, groups: GroupSizes, places: list[list[Array]]
) -> tuple[Sources, Labels]:
    """All the rows, and their groups."""
    tables, flat = loaded.store.gathered(), (at for part in places for at in part)
    codes = np.concatenate([at[table["groups"]] for table, at in zip(tables, flat, strict=True)])
    return loaded.in_memory(tables), Labels(codes, groups.labels)


class Bundling(NamedTuple):
    """Each group's first address and how many it has; small neighbours share one."""

    first: Array
    shares: Array
    receivers: int
    folder: Path | None

    @classmethod
    def of(cls, records: Array, loaded: LoadedRows) -> "Bundling":
        plan = loaded.store.plan
        most = max(plan.range_size, math.ceil(4 * records.sum() / MOST_RECEIVERS))
        first, count = np.empty(len(records), np.int64), -(-records // most)
        address, room = 0, 0
        for group, size in enumerate(records.tolist()):
            if size > room:
                address, room = address + int(count[group]), most
            first[group], room = address - count[group], max(room - size, 0)
        return cls(first, count, address, plan.folder)

    def __call__(self, tables: Sequence[Kept], places: Sequence[Array]) -> list[Divided]:
        addressed = []
        for table, at in zip(tables, places, strict=True):
            records = fetch(table).copy()
            records["groups"] = codes = at.take(records["groups"])
            addresses = self.first.take(codes) + np.arange(len(codes)) % self.shares.take(codes)
            addressed.append(Divided.by(addresses, self.receivers, records, self.folder))
        return addressed


class Bundle(NamedTuple):
    """How a task makes the groups from `first` on of the records at one address."""

    schema: Schema
    clustered: bool
    first: int
    labels: list[Any]

    def split(self, tables: Sequence[Kept], name: Any) -> Any:
        """The Groups of the score with this name, or the ModelGroups of ALL_SCORES."""
        records = fetch(tables[0])
        evaluations = evaluations_of(self.schema.in_memory(records, clustered=self.clustered))
        groups = Labels(records["groups"].astype(np.int64) - self.first, self.labels)
        whole = Models(evaluations) if name is ALL_SCORES else evaluations[name]
        return grouped(whole, groups, are_all=False)


def _as_part(pieces: Sequence[Array], folder: Path | None) -> tuple[list[Kept], int]:
    """One table, or none if it would be empty; and how many that is."""
    tables = [keep(records, folder)] if len(records := joined(pieces)) else []
    return tables, len(tables)


def _asked(tables: Sequence[Kept], bundle: Bundle, shared: tuple[Any, Callable[[Any], Any]]) -> Any:
    name, question = shared
    return question(bundle.split(tables, name))


class Bundles:
    """The rows of all groups, dealt by group."""

    def __init__(self, loaded: LoadedRows, groups: GroupSizes, places: list[list[Array]]) -> None:
        store, runner = loaded.store, loaded.store.runner
        self.loaded, self.groups, self.runner = loaded, groups, runner
        self.bundling = bundling = Bundling.of(groups.records, loaded)
        self.lie_within_clusters = store.clustered and groups.lie_within_clusters
        self.clustered = store.clustered and not self.lie_within_clusters
        shared, pairs = constant(bundling), zip(store.parts, places, strict=True)
        tasks = [task(Bundling.__call__, shared, part, constant(at)) for part, at in pairs]
        with runner.passing(tasks, "Sending rows") as sent:
            pieces = dealt(sent, bundling.receivers, runner)
            tasks = [task(_as_part, each, runner.folder) for each in pieces]
            self.parts, self._tables = runner.persist(tasks, "Joining groups")
        self._large: dict[int, dict[Any, Binary]] = {}
        self._fetched: dict[int, Array] = {}  # The records of the latest bundle's groups.

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "These groups leave their rows with Dask, and so cannot be pickled or copied. "
            "Keep their .table(), .compare() or .to_dict() instead."
        )

    def is_small(self, group: int) -> bool:
        return bool(self.bundling.shares[group] == 1)

    def ask(self, question: Callable[[Any], Any], name: Any) -> Iterator[tuple[int, Any]]:
        """Each bundle's first group and its answer; for a large group, its number and None."""
        addresses, firsts = np.unique(self.bundling.first, return_index=True)
        shared, tasks = constant((name, question)), {}
        stops = [*firsts[1:].tolist(), len(self.groups.labels)]
        for address, first, stop in zip(addresses.tolist(), firsts.tolist(), stops, strict=True):
            if self.is_small(first):
                labels = self.groups.labels[first:stop]
                bundle = Bundle(self.loaded.schema, self.clustered, first, labels)
                tasks[first] = task(_asked, self.parts[address], constant(bundle), shared)
        found = self.runner.gather(list(tasks.values()), "Evaluating groups")
        answers = dict(zip(tasks, found, strict=True))
        return ((first, answers.get(first)) for first in firsts.tolist())

    def evaluations(self, group: int) -> dict[Any, Binary]:
        first, loaded = int(self.bundling.first[group]), self.loaded
        span = slice(first, first + self.bundling.shares[group])
        size, sizes = int(self.groups.records[group]), self.groups.sizes[:, group]
        store = loaded.store._replace(
            parts=self.parts[span], tables=self._tables[span], size=size, clustered=self.clustered
        )
        if self.is_small(group):
            if group not in self._fetched:
                (records,) = store.gathered()
                records = records.take(records["groups"].argsort(kind="stable"))
                groups, starts = np.unique(records["groups"], return_index=True)
                self._fetched = dict(
                    zip(groups.tolist(), np.split(records, starts[1:]), strict=True)
                )
            rows = self._fetched[group]
            return evaluations_of(loaded.schema.in_memory(rows, clustered=self.clustered))
        if group not in self._large:
            own = loaded._replace(store=store, sizes=sizes, dropped=0)
            self._large[group] = evaluations_of(sources_of(own))
        return self._large[group]
