"""What the client knows of rows that the first pass has kept as records."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.precision import ScoreForm, finest
from rocwise._data.ranks import distinct_with_ranks
from rocwise._data.rows import ClusterOrigin
from rocwise._files.columns.number_style import Style
from rocwise._kernels.jit import Array
from rocwise._sources.memory import InMemory
from rocwise._sources.source import Source
from rocwise._tables.sample import Classes, RowSample
from rocwise.dask._dealing import joined
from rocwise.dask._parts import Plan, ReadTasks, Survey, form_of, joint_ledger, joint_styles
from rocwise.dask._records import Kept, fetch
from rocwise.dask._rows import rows_of_records
from rocwise.dask._runner import Runner, task

# Of each score, by name.
Sources = Mapping[Any, Source]


class RowStore(NamedTuple):
    """Where the records lie: handles of parts, with `size` rows in all."""

    parts: Sequence[Any]
    tables: Sequence[int]  # How many each part lists.
    size: int
    kind: np.dtype
    clustered: bool
    plan: Plan
    runner: Runner

    def gathered(self) -> list[Array]:
        """The tables of all parts, in their order, on the client."""
        parts = self.runner.gather([task(_fetched, part) for part in self.parts], "Fetching rows")
        return [table for part in parts for table in part]


def _fetched(tables: Sequence[Kept]) -> list[Array]:
    return [fetch(table) for table in tables]


class Schema(NamedTuple):
    """What records leave unsaid: each score's name, direction and form, and the classes."""

    names: list[Any]
    descending: list[bool]
    forms: list[ScoreForm]
    classes: Classes
    clustering: Array | None = None  # One object for all the groups whose clusters may overlap.

    def in_memory(self, records: Array, *, clustered: bool, dropped: int = 0) -> Sources:
        rows, positive = rows_of_records(records), records["positive"].copy()
        rows.dropped, sources = dropped, {}
        if clustered:
            ids, rows.cluster = distinct_with_ranks(records["cluster"].copy(), descending=False)
            rows.origin = None if self.clustering is None else ClusterOrigin(self.clustering, ids)
        for place, (name, descending, form) in enumerate(zip(*self[:3], strict=True)):
            columns = positive, records["scores"][:, place].copy(), rows
            sources[name] = InMemory.of_part(RowSample(*columns, self.classes, descending, form))
        return sources


class LoadedRows(NamedTuple):
    """All the rows of a call, or those of one large group."""

    store: RowStore
    schema: Schema
    sizes: Array  # The observations of each class.
    dropped: int
    surveys: Sequence[Survey]

    @classmethod
    def of(cls, reading: ReadTasks, descending: Mapping[Any, bool]) -> "LoadedRows":
        tasks, plan, runner = reading
        parts, surveys = runner.persist(tasks, "Reading rows")
        ledger, styles = joint_ledger(surveys), joint_styles(surveys)
        classes, seen = ledger.classes(), [survey.found for survey in surveys]
        if len(set().union(*(each.clusters_are_text for each in seen))) > 1:
            raise InputError(
                "The clusters are numbers in some parts of the data, and text in others. "
                "Give the column one type."
            )
        forms = []
        for name, *given in zip(descending, *(f for each in seen for f in each.forms), strict=True):
            if len({form.levels for form in given}) > 1:
                raise InputError(f"The parts of {name} have different categories. Make them alike.")
            joint = given[0]._replace(precision=finest(*(form.precision for form in given)))
            forms.append(form_of(styles.get(name, Style()), joint))
        (kind,), size = set().union(*(s.kinds for s in seen)), sum(sum(s.records) for s in seen)
        tables = [len(each.records) for each in seen]
        store = RowStore(parts, tables, size, kind, "cluster" in kind.names, plan, runner)
        schema = Schema(list(descending), list(descending.values()), forms, classes)
        return cls(store, schema, np.array(ledger.sizes, float), ledger.dropped, surveys)

    @property
    def fits_in_memory(self) -> bool:
        """Whether the rows are no more than one task would hold."""
        return self.store.size <= self.store.plan.range_size

    def in_memory(self, tables: list[Array]) -> Sources:
        records, clustered = joined(tables), self.store.clustered
        return self.schema.in_memory(records, clustered=clustered, dropped=self.dropped)
