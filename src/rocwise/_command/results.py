"""Results in their two forms: summaries for people, and strict JSON for programs."""

import json
import math
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any

import numpy as np

from rocwise._command.terminal import show
from rocwise._core.errors import check_fraction
from rocwise._core.text import number_text
from rocwise._evaluations.display import Summary, Table
from rocwise._inference.estimate import Estimate, Interval


@dataclass
class Results:
    """What one run found, gathered in both forms side by side."""

    level: float = 0.95
    summaries: list[Summary] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_fraction("--level", self.level)

    @property
    def interval_heading(self) -> str:
        return f"{100 * self.level:g}% CI"

    def measured(self, estimate: Estimate) -> "Measured":
        return Measured(float(estimate), estimate.ci(self.level))

    def print(self, *, as_json: bool) -> None:
        if as_json:
            sys.stdout.write(json.dumps(_plain(self.record), indent=2, allow_nan=False) + "\n")
            sys.stdout.flush()
        else:
            show(self.summaries)


@dataclass(frozen=True)
class Measured:
    """A value with its interval."""

    value: float
    interval: Interval

    def cells(self) -> list[str]:
        if math.isnan(self.value):
            return [number_text(self.value), ""]
        return [number_text(self.value), " to ".join(map(number_text, self.interval))]

    def row(self, name: str) -> list[str]:
        return [name, number_text(self.value), "" if math.isnan(self.value) else str(self.interval)]


def _plain(value: Any) -> Any:
    """JSON has no NaN and no infinity: the first becomes null, the second "inf" or "-inf"."""
    if isinstance(value, Measured):
        return _plain({"value": value.value, **asdict(value.interval)})
    if isinstance(value, Table):
        return _plain(
            [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
        )
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return _plain(vars(value))
    if isinstance(value, float):
        return (
            float(value)
            if math.isfinite(value)
            else None
            if math.isnan(value)
            else str(float(value))
        )
    return value if isinstance(value, int | str | None) else str(value)
