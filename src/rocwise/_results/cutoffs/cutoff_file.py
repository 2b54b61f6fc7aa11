"""Writing a Cutoff as a small and exact JSON file. docs/thresholds.md describes the format."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from rocwise._common.atomic import PathLike, replacing
from rocwise._common.errors import InputError
from rocwise._data.containers import EXACT_INTEGERS
from rocwise._data.numbers import Number
from rocwise._results.cutoffs.chosen_cut import ChosenCut
from rocwise._results.cutoffs.cutoff_reading import (
    ABSTENTION_FORMAT,
    FORMAT,
    LARGEST_FILE,
    NOBODY,
    OPERATORS,
    VERSION,
)
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._results.cutoffs.validation import effective_rows

MOST_TIES = 100
BY_HAND = "none, as the threshold was set by hand (the value is Youden's J)"
_BLANK = re.compile(r'"\\u0000([a-z_]+)\\u0000"')


def save_cutoff(cutoff: ChosenCut, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    text = _text(_content(cutoff) | _of_classes(cutoff))
    if len(text) > LARGEST_FILE:
        raise InputError("The cutoff's labels pass the 1 MiB that its file holds. Number them.")
    with replacing(path, inputs) as draft:
        draft.write_text(text, "ascii")


def _of_classes(cutoff: Any) -> dict[str, Any]:
    """What a rule that abstains adds. Of the classes 0, 1, 2 and so on, only their number."""
    if (classes := getattr(cutoff, "classes", None)) is None:
        return {}
    numbered = all(type(label) is int and label == place for place, label in enumerate(classes))
    written = len(classes) if numbered else [_label(label) for label in classes]
    return {"format": ABSTENTION_FORMAT, "classes": written, "scores": cutoff.scores}


class CutoffWriter:
    """Writes the files of other cuts of the scores that one cutoff was chosen on."""

    def __init__(self, cutoff: ChosenCut, unit: str | None = None) -> None:
        self._like: dict[str, Any] = _content(cutoff) | {
            "ties": [],
            "unit": unit or cutoff.form.unit,
        }

    def text(
        self,
        threshold: Number | None,
        beyond: Number,
        counts: Iterable[float],
        goal: str,
        value: float,
    ) -> str:
        """`beyond` is the first score that is not flagged, and `counts` are tp, fp, fn and tn."""
        direction = self._like["direction"]
        strictest = math.inf if direction == "higher" else -math.inf
        low, high = sorted((beyond, strictest if threshold is None else threshold))
        seen = {"value": _written(value), **dict(zip(COUNTS, counts, strict=True))}
        own = {"goal": goal, "in_sample": self._like["in_sample"] | seen}
        return _text(self._like | _rule(threshold, direction, (low, high)) | own)

    def form(self, *, flags: bool) -> list[str]:
        """The file of any cut that `flags` somebody, or nobody: texts, and between them blanks.

        The blanks are named as in the file, but for "beyond". Each takes a JSON value.
        """
        names = "threshold", "beyond", "goal", "goal_is_cost", "value", *COUNTS
        threshold, beyond, goal, is_cost, *seen = (f"\0{name}\0" for name in names)
        direction = self._like["direction"]
        rule = _rule(0 if flags else None, direction, (-math.inf, math.inf))
        lenient = direction == "lower"
        rule["gap"][lenient] = beyond
        if flags:
            rule["threshold"] = rule["gap"][not lenient] = threshold
        in_sample = self._like["in_sample"] | dict(zip(names[4:], seen, strict=True))
        own = {"goal": goal, "goal_is_cost": is_cost, "in_sample": in_sample}
        return _BLANK.split(_text(self._like | rule | own))

    @staticmethod
    def number(number: Number) -> str:
        """A score, for a blank."""
        return json.dumps(_written(number))


def _text(content: dict[str, Any]) -> str:
    return json.dumps(content, indent=2, allow_nan=False) + "\n"


def _rule(threshold: Number | None, direction: str, gap: tuple[Number, Number]) -> dict[str, Any]:
    return {
        "rule": NOBODY if threshold is None else OPERATORS[direction],
        "threshold": None if threshold is None else _written(threshold),
        "direction": direction,
        "gap": [_written(end) for end in gap],
    }


def _content(cutoff: ChosenCut) -> dict[str, Any]:
    confusion = cutoff.confusion
    negatives, positives = effective_rows(confusion._cells)
    return {
        "format": FORMAT,
        "version": VERSION,
        **_rule(cutoff.threshold, cutoff.direction, cutoff.gap),
        "ties": [_written(tie) for tie in cutoff.ties[:MOST_TIES]],
        "name": cutoff.name,
        "precision": cutoff.form.precision,
        "unit": cutoff.form.unit,
        **({"levels": cutoff.form.levels} if cutoff.form.levels else {}),
        "range": cutoff.score_range,
        "positive": _label(cutoff.positive),
        "negative": _label(cutoff.negative),
        "goal": cutoff.goal,
        "goal_is_cost": cutoff._is_cost,
        "prevalence": cutoff.prevalence,
        "in_sample": {
            "value": _written(cutoff.value),
            **{cell: getattr(confusion, cell) for cell in COUNTS},
            "effective_positives": positives,
            "effective_negatives": negatives,
        },
    }


def _written(number: Number) -> float | int | str:
    """A JSON number if every parser would keep it exact, and else text."""
    if isinstance(number, float):
        return number if math.isfinite(number) else str(number)
    return number if isinstance(number, int) and abs(number) <= EXACT_INTEGERS else str(number)


def _label(label: Any) -> Any:
    plain = isinstance(label, str | int | None) or (isinstance(label, float) and abs(label) < 1e308)
    return label if plain else str(label)
