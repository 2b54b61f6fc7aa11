"""Evaluating the columns of a Dask data frame, or Dask arrays."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from dask.base import is_dask_collection
from dask.delayed import Delayed

from rocwise._common.errors import InputError, RowError, listed
from rocwise._common.types import Direction, Ignored, Label, Missing
from rocwise._data.frames import is_name
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models, directions_of
from rocwise.dask._pairing import check_paired, paired_blocks
from rocwise.dask._parts import ARGUMENTS, RANGE_SIZE, NewSink, Plan, ReadTasks, Survey, placed
from rocwise.dask._records import Kept
from rocwise.dask._runner import constant, current_runner, task
from rocwise.dask._scores import ScoredData, argument_of


def binary(
    data: Any = None,
    truth: Any = None,
    score: Any = None,
    *,
    positive: Label = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    strata: None = None,
    missing: Missing = "raise",
    ignore: Ignored = None,
    by: Any = None,
    range_size: int = RANGE_SIZE,
) -> Binary:
    """Evaluate a score exactly, without any process holding all the rows.

    The work runs at once, on the current `distributed` client if there is one, and else on this
    machine's cores and disk.

    Parameters
    ----------
    data
        A Dask data frame. Without one, pass Dask arrays or series, as in `binary(y_true, y_score)`.
    truth, score, sample_weight, frequency, cluster
        The names of its columns, or Dask arrays or series. They mean what they do in
        `rocwise.binary`.
    positive, direction, missing, ignore
        As in `rocwise.binary`.
    strata
        Refused, since they need the rows in one place.
    by
        The groups that `.by` will be asked for, if any. That spares reading the data again.
    range_size
        About how many distinct scores, or rows, one task holds.

    Returns
    -------
    Binary
        With many distinct scores it is a `LargeBinary`, whose count table stays in pieces.

    Examples
    --------
    >>> import dask.array as da
    >>> binary(da.from_array([1, 0, 1, 0], chunks=2), da.from_array([2, 1, 4, 3], chunks=2)).auc()
    AUC = 0.750
    """
    if strata is not None:
        raise InputError(
            "Strata need the rows in one place. Leave them out, which errs towards wider "
            "intervals, or use rocwise.binary on a sample."
        )
    data, truth, score = _shifted(data, truth, score, "binary(ddf, truth='y', score='p')")
    columns = dict(zip(ARGUMENTS, (truth, score, sample_weight, frequency), strict=True))
    read = partial(_reading, data, columns | {"cluster": cluster})
    plan = Plan(positive, direction, missing, range_size, ignore)
    scored = ScoredData(read, plan, {_name_of(score): direction}, ["y_score"])
    return scored.binary(by, clustered=cluster is not None)


def models(
    data: Any = None,
    truth: Any = None,
    scores: Any = None,
    *,
    positive: Label = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    ignore: Ignored = None,
    by: Any = None,
    range_size: int = RANGE_SIZE,
) -> Models:
    """Evaluate several scores of the same rows, so that their tests are paired as in memory.

    Parameters
    ----------
    data, truth, positive, sample_weight, frequency, cluster, missing, ignore, by, range_size
        As in `binary`.
    scores
        A list of the names of columns; or a mapping from each model's name to that of its column,
        or to a Dask array or series; or a Dask data frame of the scores.
    direction
        "higher" or "lower" for all, or a mapping by name, where those left out are "higher".

    Returns
    -------
    Models
        With more than `range_size` rows, each is a `LargeBinary`.

    Examples
    --------
    >>> import dask.array as da
    >>> y, old, new = (da.from_array(c, 2) for c in ([0, 0, 1, 1], [1, 3, 2, 4], [1, 2, 3, 4]))
    >>> models(y, {"old": old, "new": new}).compare()["old", "new"].difference
    -0.25
    """
    data, truth, scores = _shifted(data, truth, scores, "models(ddf, 'y', ['old', 'new'])")
    if isinstance(scores, list | tuple) and all(map(is_name, scores)):
        if len(set(scores)) < len(scores):
            raise InputError(f"scores repeats a name: {listed(scores)}. Name each column once.")
        scores = {name: name for name in scores}
    elif _is_frame(scores):
        scores = {name: scores[name] for name in scores.columns}
    if not (isinstance(scores, Mapping) and scores):
        raise InputError(
            "scores must name its models: pass ['old', 'new'] or {'old': ..., 'new': ...}."
        )
    named = {argument_of(name): column for name, column in scores.items()}
    design = {"sample_weight": sample_weight, "frequency": frequency, "cluster": cluster}
    read = partial(_reading, data, {"y_true": truth} | named | design)
    plan = Plan(positive, "higher", missing, range_size, ignore)
    directions = dict(zip(scores, directions_of(list(scores), direction), strict=True))
    return ScoredData(read, plan, directions, list(named)).models(by)


def _is_frame(data: Any) -> bool:
    return is_dask_collection(data) and hasattr(data, "columns") and data.ndim == 2


def _shifted(data: Any, truth: Any, scores: Any, example: str) -> tuple[Any, Any, Any]:
    """Without a data frame, the first two arguments are the columns themselves."""
    if not _is_frame(data) and data is not None:
        if truth is not None and scores is not None:
            raise InputError(
                f"The data is a {type(data).__name__}, not a Dask data frame. "
                f"For rows in memory, use rocwise.{example.partition('(')[0]}."
            )
        data, truth, scores = None, data, scores if truth is None else truth
    if truth is None or scores is None:
        raise InputError(f"Say what to evaluate, as in {example}.")
    return data, truth, scores


def _reading(
    frame: Any, given: Mapping[str, Any], plan: Plan, sink: NewSink, groups: Mapping[str, Any]
) -> ReadTasks:
    """A `Read` of the columns that are `given` by argument."""
    columns = {name: each for name, each in {**given, **groups}.items() if each is not None}
    if frame is not None and any(map(is_dask_collection, columns.values())):
        columns = {argument: _series(frame, argument, each) for argument, each in columns.items()}
        frame = None
    names = {} if frame is None else columns
    parts = paired_blocks(columns) if frame is None else _partitions(frame, names)
    plan = plan._replace(folder=(runner := current_runner()).folder)
    shared = constant((sink, plan, names))
    tasks = [task(_read, shared, number, part) for number, part in enumerate(parts)]
    return ReadTasks(tasks, plan, runner)


def _name_of(score: Any) -> str | None:
    if hasattr(score, "chunks"):  # An array's name is only its key in the graph.
        return None
    name = getattr(score, "name", score)
    return name if isinstance(name, str) and name else None


def _check_name(frame: Any, argument: str, name: Any) -> None:
    if np.ndim(name):
        raise InputError(f"With a data frame, name the column that holds {argument}.")
    present = list(frame.columns)
    if present.count(name) != 1:
        problem = "several columns" if name in present else "no column"
        raise InputError(
            f"The data frame has {problem} named {name!r}. Its columns are {listed(present, 30)}."
        )


def _series(frame: Any, argument: str, column: Any) -> Any:
    if is_dask_collection(column):
        return column
    _check_name(frame, argument, column)
    return frame[column]


def _partitions(frame: Any, names: Mapping[str, Any]) -> list[Delayed]:
    for argument, name in names.items():
        _check_name(frame, argument, name)
    return frame[list(dict.fromkeys(names.values()))].to_delayed()


def _read(
    shared: tuple[NewSink, Plan, Mapping[str, Any]], number: int, part: Any
) -> tuple[list[Kept], Survey]:
    """Take in a partition with columns of these names; or, without names, blocks by argument."""
    (new_sink, plan, names), place = shared, f"Partition {number}"
    columns = {argument: part[name] for argument, name in names.items()} or part
    sink = new_sink(plan, number)
    try:
        check_paired(columns)
        sink.add(columns)
    except RowError as error:
        if error.argument in names:
            error.argument = f"column {names[error.argument]!r}"
        raise InputError(f"{place}: {error}") from None
    except InputError as error:
        raise placed(error, place) from None
    return sink.finish(place, {}, {})
