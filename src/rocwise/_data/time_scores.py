"""Whether several columns of risks are several models, or one model at several times."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from rocwise._common.errors import InputError, listed
from rocwise._common.text import score_text
from rocwise._data.containers import as_array, named_columns


def _are_times(names: list[Any]) -> bool:
    return all(isinstance(name, Real) for name in names)


def _times_in(names: list[Any]) -> list[float]:
    """The numbers in names such as "risk_5y", where each has one that the others lack."""
    numbers = [set(map(float, re.findall(r"\d+(?:\.\d+)?", str(name)))) for name in names]
    shared = set.intersection(*numbers) if numbers else set()
    return [number for own in numbers for number in own - shared]


def _is_matrix(score: Any) -> bool:
    """Judged by a list's first row, since converting it all can be slow or fail."""
    if isinstance(score, list | tuple):
        return bool(score) and np.ndim(score[0]) == 1
    return getattr(score, "ndim", 1) == 2


def named_models(score: Any, times: list[float] | None) -> dict[Any, Any]:
    """Each model's scores by its name; empty if `score` is that of one model."""
    columns = named_columns(score)
    if columns is None or (len(columns) == 1 and not isinstance(score, Mapping)):
        return {}
    names = [name for name, _ in columns]
    if not names or len(set(names)) < len(names):
        raise InputError(f"score has the names [{listed(names)}]. Give each model one of its own.")
    if times is not None:
        are_tables = (named_columns(each) or _is_matrix(each) for _, each in columns)
        return dict(columns) if any(are_tables) else {}
    if _are_times(names):
        raise InputError(
            f"The columns of score are named {listed(names)}, which could be times or models. If "
            "each is the risk by a time, pass those as times=; for models, name them in words."
        )
    return dict(columns)


def columns_by_time(
    argument: str, score: Any, times: list[float] | None
) -> dict[float | None, tuple[str, Any]]:
    """One model's columns, each with its name in errors. A lone one, for any time, has None."""
    columns = named_columns(score)
    if columns is None and _is_matrix(score):
        matrix = score if hasattr(score, "shape") else as_array(score, argument)[0]
        if matrix.ndim != 2:
            raise InputError(f"The rows of {argument} differ in length. Give each one risk a time.")
        parts = [(f"{argument}[:, {k}]", matrix[:, k]) for k in range(matrix.shape[1])]
    else:
        parts = [(f"{argument}[{name!r}]", column) for name, column in columns or ()]
    if times is None:
        if len(parts) > 1:
            raise InputError(
                f"{argument} has {len(parts):,} columns. If each is the risk by a time, pass those "
                "as times=; for several models, pass a mapping from their names."
            )
        return {None: (argument, score)}
    if not parts and (len(times) == 1 or argument != "score"):  # A marker may stand beside models.
        return dict.fromkeys(times, (argument, score))
    if len(parts) != len(times) or len(set(times)) < len(times):
        raise InputError(
            f"times has {len(set(times)):,} different times, but {argument} has "
            f"{len(parts) or 1:,} column{'s' * (len(parts) > 1)}. It needs one row a subject and "
            "one column a time. A single score needs no times=: name them in .table or .curve."
        )
    names = [name for name, _ in columns or ()]
    if names and _are_times(names) and names != list(range(len(names))):
        if set(names) != set(times):
            raise InputError(
                f"The columns of {argument} are named {listed(names)}, but times is "
                f"{listed(times)}. Make them agree."
            )
        times = list(map(float, names))
    elif (hinted := _times_in(names)) != times and sorted(hinted) == sorted(times):
        raise InputError(
            f"The columns of {argument} are named {listed(names)}, but times has another order: "
            f"{', '.join(map(score_text, times))}. Give both in one order."
        )
    return dict(zip(times, parts, strict=True))
