"""Follow-up times, and which of them ended in censoring or in the event of interest."""

import operator
import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import Argument, InputError, RowError, listed, naming
from rocwise._common.text import score_text
from rocwise._data.label_pairs import folded
from rocwise._data.labels import Labels, sorted_levels
from rocwise._data.numbers import as_floats, as_threshold
from rocwise._data.precision import ScoreForm
from rocwise._data.rows import Rows
from rocwise._kernels.jit import Array

# The labels that can only mean censored, in any letter case. False equals 0.
CENSORED = {0, "0", "false", "no", "n", "censored", "censor", "cens"}
OFTEN_CENSORED = {-1, "alive", "living"}
# CNSR is CDISC's name. Those such as "cens" and "censor" mostly stand beside 1 for an event.
NAMED_CENSORED = r"cnsr|(is|was|right)?[ _.]?censored"
MOST_CAUSES = 20
ONE_TIME = "One of times"


class Events(NamedTuple):
    """Rows that are neither censored nor a case had a competing event."""

    is_censored: Array
    is_case: Array
    name: str  # Of the event of interest: "event", or "event 2" if there are others.


def checked_time(argument: str, time: Any) -> float:
    """A time by which the event is predicted."""
    with suppress(InputError):
        if (
            not isinstance(time, bool)
            and (number := as_threshold(time)) is not None
            and number >= 0
        ):
            return float(number)
    raise InputError(
        Argument(argument),
        f" is {time!r}. Pass one time of zero or more, in the units of follow-up.",
    )


def checked_time_list(times: Any) -> list[float]:
    is_one = (
        isinstance(times, str) or not isinstance(times, Iterable) or getattr(times, "ndim", 1) == 0
    )
    if not (given := [times] if is_one else list(times)):
        raise InputError("times is empty. Pass one or more times.")
    return [checked_time(ONE_TIME, each) for each in given]


def checked_times(times: Array, form: ScoreForm, events: Events, rows: Rows) -> Array:
    """The times of the rows in use. Only a censored row's may be infinite."""
    if form.levels:
        raise InputError(
            Argument("time"),
            f" has the categories {listed(form.levels, 4)}. Give each row's length of follow-up "
            "as a number.",
        )
    times = as_floats(rows.keep(times))
    with rows.numbered_as_given():
        if times.min() < 0:
            row, remedy = int((times < 0).argmax()), "Count from the start of each row's follow-up."
            raise RowError("time", row, f"the negative value {score_text(times.item(row))}", remedy)
        if times.max() == np.inf and (never := (times == np.inf) & ~events.is_censored).any():
            remedy = "A row that never has an event is censored."
            raise RowError("time", int(never.argmax()), "infinity beside an event", remedy)
    return times


def check_name(name: str | None, censored: Any) -> None:
    """A column that is named after censoring may well have 1 where others have 0."""
    if censored is None and name and re.fullmatch(NAMED_CENSORED, name, re.IGNORECASE):
        raise InputError(
            f"The events are in a column called {name!r}, which could mark either kind of row. "
            "Name the code that the censored rows have, as in ",
            Argument("censored", 1),
            " or ",
            Argument("censored", 0),
            ".",
        )


def censored_zero(value_labels: Mapping[str, str]) -> str | None:
    """The label of the code 0, which stands for censoring unless that of another code says so."""
    others = (label for code, label in value_labels.items() if code != "0")
    is_disputed = any(folded(label) in CENSORED | OFTEN_CENSORED for label in others)
    return None if is_disputed else value_labels.get("0")


def split_events(labels: Labels, rows: Rows, cause: Any, censored: Any) -> Events:
    """Read the codes of the rows in use."""
    codes, levels = rows.keep_labels(labels)
    if len(levels) > MOST_CAUSES or any(isinstance(each, float) and each % 1 for each in levels):
        raise InputError(
            Argument("event"),
            f" has the values {listed(levels, 4)}, which look like no codes of events. Check that "
            "it is not swapped with the time or the score.",
        )
    ends = _censored_levels(labels.levels, censored)
    causes = [level for level in sorted_levels(levels) if level not in ends]
    if not causes:
        raise InputError(Argument("event"), " shows no event: every row is censored.")
    distinct = len(set(map(folded, causes)))
    if cause is None and distinct > 1:
        raise InputError(
            Argument("event"),
            f" has several kinds of event: {listed(causes)}. Name the one that the score "
            "predicts, as in ",
            Argument("cause", causes[0]),
            "; the others then compete with it.",
        )
    wanted = [level for level in causes if cause is None or _is(level, cause)]
    if not wanted:
        raise InputError(
            Argument("cause"), f" is {cause!r}, but the events are {listed(causes)}. Name one."
        )

    def among(chosen: list[Any]) -> Array:
        masks = (codes == levels.index(level) for level in chosen if level in levels)
        return reduce(operator.or_, masks, np.zeros(len(codes), np.bool_))

    name = "event" if distinct == 1 else f"event {score_text(wanted[0])}"
    return Events(among(ends), among(wanted), name)


def _is(level: Any, named: Any) -> bool:
    return np.ndim(named) == 0 and bool(folded(level) == folded(named))


def _censored_levels(levels: list[Any], censored: Any) -> list[Any]:
    usual = [level for level in levels if folded(level) in CENSORED]
    if censored is not None:
        given = list(censored) if isinstance(censored, Set) or np.ndim(censored) else [censored]
        for code in given:
            stands_for_none = np.ndim(code) == 0 and folded(code) in CENSORED and not usual
            if not (stands_for_none or any(_is(level, code) for level in levels)):
                problem = f" is {code!r}, but the codes are {listed(levels)}."
                raise InputError(Argument("censored"), problem)
        return [level for level in levels if any(_is(level, code) for code in given)]
    if usual:
        return usual
    levels = sorted_levels(levels)
    if levels in ([1, 2], ["1", "2"]):
        raise InputError(
            Argument("event"),
            " has the codes 1 and 2, and no 0. If 1 is censored and 2 the event, as in R, pass ",
            Argument("censored", 1),
            ". If they are competing events and no row is censored, pass ",
            Argument("censored", 0),
            naming(" with the {cause}."),
        )
    if len(levels) > 1:
        # The first of some words may well be "dead", and no remedy should guess.
        likely = [level for level in levels if folded(level) in OFTEN_CENSORED]
        raise InputError(
            Argument("event"),
            f" has the codes {listed(levels)}, and no 0 for censored rows. Name their code with ",
            Argument("censored", likely[0]) if likely else naming("the option {censored}"),
            "; if no row is censored, pass ",
            Argument("censored", 0),
            ".",
        )
    return []
