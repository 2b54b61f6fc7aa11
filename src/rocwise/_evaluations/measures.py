"""Naming a statistic, so that it can be taken of every model or group."""

from collections.abc import Callable
from typing import Any

from rocwise._core.errors import InputError, listed
from rocwise._core.rates import find_rate
from rocwise._inference.estimate import Estimate

Measure = str | Callable[[Any], Estimate]
WHOLE_CURVE = (
    "auc",
    "average_precision",
    "gini",
    "ks",
    "equal_error_rate",
    "brier",
    "log_loss",
)
NO_THRESHOLD: Any = ...


def measure_name(measure: Measure) -> str:
    name = measure if isinstance(measure, str) else getattr(measure, "__name__", "value")
    return "value" if name == "<lambda>" else name


def take_measure(evaluation: Any, measure: Measure, threshold: Any = NO_THRESHOLD) -> Estimate:
    """A statistic by name, a rate at a threshold, or a function of the evaluation."""
    if callable(measure):
        return measure(evaluation)
    if measure in WHOLE_CURVE:
        return getattr(evaluation, measure)()
    if measure == "prevalence":
        return evaluation.prevalence
    try:
        rate = find_rate(measure)
    except InputError:
        raise InputError(
            f"{measure!r} is not a statistic. Use {listed(WHOLE_CURVE)}, a rate with threshold=, "
            "or a function such as lambda ev: ev.auc(fpr=(0, 0.1))."
        ) from None
    if threshold is NO_THRESHOLD:
        raise InputError(f"{measure!r} depends on a cut. Pass one, as in threshold=0.5.")
    return evaluation.at(threshold).rate(rate)
