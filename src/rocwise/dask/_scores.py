"""From a way to read the data to its evaluations: of one score or several, and of their groups."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from weakref import WeakSet

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.frames import is_name
from rocwise._data.labels import Labels
from rocwise._files.columns.number_style import Style
from rocwise._results.access import grouped
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models
from rocwise._sources.memory import InMemory
from rocwise._sources.source import Source
from rocwise._tables.sample import is_descending
from rocwise.dask._bundles import Bundles, in_memory, joint_groups
from rocwise.dask._cohort import sources_of
from rocwise.dask._evaluation import ALL_SCORES, DaskModels, evaluations_of
from rocwise.dask._groups import LargeGroups, LargeModelGroups
from rocwise.dask._loading import LoadedRows, Sources
from rocwise.dask._outline import Outline
from rocwise.dask._parts import (
    CountSink,
    NewSink,
    Plan,
    Read,
    ReadTasks,
    form_of,
    joint_ledger,
    joint_styles,
)
from rocwise.dask._rows import RowSink
from rocwise.dask._runner import Runner
from rocwise.dask._sample import Context, ThinTrace, View
from rocwise.dask._shuffle import Division, shuffled
from rocwise.dask._source import Partitioned

# A table of up to so many distinct scores comes to the client whole.
SMALL_TABLE = 1 << 16
# Names of columns or Dask collections, by argument.
Columns = Mapping[str, Any]


def argument_of(name: Any) -> str:
    """What errors call one of several scores."""
    return f"scores[{name!r}]"


def columns_of(groups: Any) -> Columns:
    """One column of groups, or several whose combinations are the groups."""
    if isinstance(groups, list | tuple) and all(map(is_name, groups)):
        groups = {name: name for name in groups}
    elif hasattr(groups, "columns") and groups.ndim == 2:
        groups = {name: groups[name] for name in groups.columns}
    if isinstance(groups, Mapping) and groups:
        return {f"groups[{name!r}]": column for name, column in groups.items()}
    if (
        groups is None
        or isinstance(groups, list | tuple | Mapping)
        or getattr(groups, "ndim", 1) > 1
    ):
        raise InputError(
            "On Dask, the groups are the name of a column, or a Dask array or series. To group by "
            "several, pass a list of names, a Dask data frame, or a dict of Dask arrays."
        )
    return {"groups": groups}


def _are_same(first: Columns, second: Columns) -> bool:
    """Dask collections give no plain answer to `==`."""
    pairs = zip(first.values(), second.values(), strict=False)
    are_equal = (a is b or (is_name(a) and is_name(b) and a == b) for a, b in pairs)
    return len(first) == len(second) and all(are_equal)


class ScoredData:
    """The `DaskCall` of one call's results: data that can be `read` again.

    `directions` is by the scores' names, and `arguments` in the same order. `relabel` gives the
    labels of groups their final form, once all are known.
    """

    def __init__(
        self,
        read: Read,
        plan: Plan,
        directions: Mapping[Any, str],
        arguments: list[str],
        relabel: Callable[[list[Any]], list[Any]] = list,
    ) -> None:
        self._read, self._plan = read, plan.checked()
        self._arguments, self._relabel = arguments, relabel
        self._descending = {name: is_descending(way) for name, way in directions.items()}
        self._runners: WeakSet[Runner] = WeakSet()
        # Its identity tells a test of two groups that their clusters' ids mean the same.
        self._clustering = np.empty(0)
        # The latest columns of groups, and the rows as they divide them.
        self._by: Columns = {}
        self._divided: Bundles | tuple[Sources, Labels]

    def binary(self, by: Any = None, *, clustered: bool) -> Binary:
        """Without clusters or groups, only the counts are kept."""
        (name,) = self._descending
        if clustered or by is not None:
            return self.models(by)[name]
        reading = self._reading(CountSink, {})
        with reading.runner.closed_on_error():
            return evaluations_of({name: _counted(reading, name)}, self)[name]

    def models(self, by: Any) -> Models:
        """The rows are kept. If they are to be grouped `by` a column, that is read with them."""
        loaded = self._loaded({} if by is None else columns_of(by))
        with (runner := loaded.store.runner).closed_on_error():
            sources = sources_of(loaded)
        if loaded.fits_in_memory:
            runner.close()
        return DaskModels(evaluations_of(sources, self), self)

    def groups_of(self, whole: Any, name: Any, by: Any) -> Any:
        if not _are_same(columns := columns_of(by), self._by):
            store = (loaded := self._loaded(columns)).store
            store.runner.close() if loaded.fits_in_memory else store.runner.discard(store.parts)
        if isinstance(rows := self._divided, Bundles):
            is_all = name is ALL_SCORES
            return LargeModelGroups(whole, rows) if is_all else LargeGroups(whole, rows, name)
        evaluations, groups = evaluations_of(rows[0]), rows[1]
        return grouped(Models(evaluations) if name is ALL_SCORES else evaluations[name], groups)

    def close(self) -> None:
        for runner in self._runners:
            runner.close()
        self._by = {}

    def _reading(self, new_sink: NewSink, by: Columns) -> ReadTasks:
        reading = self._read(self._plan, new_sink, by)
        self._runners.add(reading.runner)
        return reading

    def _loaded(self, by: Columns) -> LoadedRows:
        """Read and keep the rows, and divide them `by` any groups."""
        reading = self._reading(partial(RowSink, self._arguments, list(by)), by)
        with reading.runner.closed_on_error():
            loaded = LoadedRows.of(reading, self._descending)
            if by:
                divide = in_memory if loaded.fits_in_memory else Bundles
                own = loaded._replace(schema=loaded.schema._replace(clustering=self._clustering))
                self._divided, self._by = divide(own, *joint_groups(loaded, self._relabel)), by
        return loaded


def _counted(reading: ReadTasks, name: str | None) -> Source:
    """Join the parts' count tables. A small one comes to the client."""
    tasks, plan, runner = reading
    parts, surveys = runner.persist(tasks, "Counting rows")
    ledger = joint_ledger(surveys)
    classes = ledger.classes()  # If one is missing, this says so before the shuffle.
    form = form_of(joint_styles(surveys).get(name or "", Style()), ledger.score_form)
    outline, ranges, has_hull = shuffled(
        parts, Division.of([each.found for each in surveys], plan), runner
    )
    sizes = np.array(ledger.sizes, np.float64)
    context = Context(outline, classes, sizes, ledger.dropped, ledger.descending, form)
    trace = ThinTrace(context, ranges)
    if trace.n_scores > min(SMALL_TABLE, plan.range_size):
        source = Partitioned(trace, has_hull=has_hull)
        source.sums.settle()
        return source
    whole = Outline.joined(trace.ask(View.own_outline))
    runner.close()
    return InMemory(context.sample(whole.tally))
