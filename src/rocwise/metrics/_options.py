"""Checking the options that several metrics share."""

import inspect
from collections.abc import Iterable
from functools import wraps
from numbers import Real
from typing import Any, cast

import numpy as np

from rocwise._common.errors import InputError, check_choice
from rocwise._data.containers import as_vector
from rocwise._kernels.jit import Function
from rocwise.metrics._problems import InputTypeError, warn

Label = int | float | bool | str
AVERAGES = ("macro", "micro", "weighted", "samples", None)


def check_option(argument: str, value: Any, choices: Iterable[str | None]) -> None:
    try:
        check_choice(argument, value, choices)
    except InputError as error:
        raise InputTypeError(*error.args) from None


def check_switch(argument: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(f"{argument} is {value!r}. Pass True or False.")


def check_pos_label(pos_label: Any, *, optional: bool = True) -> None:
    if not (optional and pos_label is None) and not isinstance(
        pos_label, (int, str, Real, np.bool_)
    ):
        raise InputTypeError(f"pos_label is {pos_label!r}. Pass one number, boolean or string.")


def options_by_position_deprecated(metric: Function) -> Function:
    """Still take a metric's options by position, as scikit-learn 1.9 does, with a warning."""
    names = list(inspect.signature(metric).parameters)[2:]

    @wraps(metric)
    def lenient(*arguments: Any, **options: Any) -> Any:
        if not 2 < len(arguments) <= 2 + len(names):
            return metric(*arguments, **options)
        by_position = dict(zip(names, arguments[2:], strict=False))
        warn(FutureWarning(f"Pass {' and '.join(by_position)} by keyword, not by position."))
        return metric(*arguments[:2], **by_position, **options)

    return cast(Function, lenient)


def read_label_list(labels: Any) -> list[Any]:
    """The `labels` option as Python values."""
    return as_vector(labels, "labels")[0].tolist()
