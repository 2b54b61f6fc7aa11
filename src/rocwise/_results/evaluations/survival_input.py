"""From users' columns to evaluations of a censored outcome."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, overload

from rocwise._common.types import Column, Columns, Data, Direction, Label, Missing
from rocwise._data.events import check_name, checked_time_list, checked_times, split_events
from rocwise._data.frames import by_name
from rocwise._data.gaps import ItemizingIntake
from rocwise._data.intake import Intake, check_any_rows
from rocwise._data.time_scores import columns_by_time, named_models
from rocwise._results.evaluations.models import directions_of
from rocwise._results.evaluations.survival import Survival, Times
from rocwise._results.evaluations.survival_models import SurvivalModels
from rocwise._tables.follow_up import FollowUp
from rocwise._tables.risks import Risks
from rocwise._tables.sample import is_descending


@overload
def survival(
    time: Column,
    event: Column,
    score: Mapping[str, Columns] | list[str],
    cause: Label | None = ...,
    direction: Direction | Mapping[Any, Direction] = ...,
    *,
    censored: Label | Iterable[Label] | None = ...,
    times: None = ...,
    sample_weight: Column | None = ...,
    frequency: Column | None = ...,
    cluster: Column | None = ...,
    strata: Column | None = ...,
    missing: Missing = ...,
    data: Data = ...,
) -> SurvivalModels: ...
@overload
def survival(
    time: Column,
    event: Column,
    score: Columns,
    cause: Label | None = ...,
    direction: Direction | Mapping[Any, Direction] = ...,
    *,
    censored: Label | Iterable[Label] | None = ...,
    times: Times = ...,
    sample_weight: Column | None = ...,
    frequency: Column | None = ...,
    cluster: Column | None = ...,
    strata: Column | None = ...,
    missing: Missing = ...,
    data: Data = ...,
) -> Survival: ...
@by_name("time", "event", several=["score"])
def survival(
    time: Column,
    event: Column,
    score: Columns,
    cause: Label | None = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    *,
    censored: Label | Iterable[Label] | None = None,
    times: Times = None,
    sample_weight: Column | None = None,
    frequency: Column | None = None,
    cluster: Column | None = None,
    strata: Column | None = None,
    missing: Missing = "raise",
    data: Data = None,
) -> Survival | SurvivalModels:
    """Evaluate a risk score against the time to an event, where follow-up may end before it.

    Censoring is taken to be independent of the outcome and of the score.

    Parameters
    ----------
    time
        Each row's time from the start of follow-up to its event or its censoring: zero or more.
    event
        How each row's follow-up ended. 0, False, "no" and "censored" mean censored.
    score
        A risk or marker for each row; or a column for each of `times`. A mapping from names, or
        without `times` a data frame, holds several scores, which are then paired.
    cause
        The code of the event to predict, if there are several. The others compete with it.
    direction
        Whether "higher" or "lower" scores point to an early event. Several scores may have a
        mapping by name, where those left out are "higher".
    censored
        The code of censored rows, if it is another, such as 1 in the data sets of R; or several.
    times
        The time that each column of the score is for, as with predicted risks at 1 and 5 years.
    sample_weight, frequency, cluster, strata, missing, data
        As in `rocwise.binary`.

    Returns
    -------
    Survival or SurvivalModels
        The evaluation, whose `at_time` has all that a binary one has; or one for each score.

    Raises
    ------
    InputError
        If a time is negative, no row has the event, or the codes of `event` are in doubt.

    References
    ----------
    Uno et al. 2007; Blanche, Dartigues and Jacqmin-Gadda 2013

    Examples
    --------
    >>> import rocwise as rw
    >>> time, risk = [1, 2, 3, 4, 5, 6], [9, 5, 3, 8, 4, 1]
    >>> rw.survival(time, [1, 0, 1, 1, 0, 1], risk).at_time(3).auc()
    AUC = 0.630
    >>> rw.survival(time, [2, 0, 1, 2, 0, 1], risk, cause=2).concordance()
    Harrell's C = 1.000
    """
    intake = ItemizingIntake(None, data) if missing == "drop" else Intake(missing, data=data)
    codes, (ends, time_form) = intake.labels("event", event), intake.scores("time", time)
    own_times = None if times is None else checked_time_list(times)
    models = named_models(score, own_times)
    arguments = {f"score[{name!r}]": each for name, each in models.items()} or {"score": score}
    ways: list[Any] = directions_of(list(models), direction) if models else [direction]
    checked = [
        {at: intake.scores(*column) for at, column in columns_by_time(*each, own_times).items()}
        for each in arguments.items()
    ]
    rows = intake.rows(sample_weight, frequency, cluster, strata)
    check_any_rows(rows)
    check_name(intake.name_of("event", event), censored)
    events = split_events(codes, rows, cause, censored)
    ends = checked_times(ends, time_form, events, rows)
    follow_up = FollowUp(ends, time_form.precision, events, rows)
    risks = [
        {
            at: Risks(follow_up, rows.keep(values), form, descending=is_descending(way))
            for at, (values, form) in columns.items()
        }
        for columns, way in zip(checked, ways, strict=True)
    ]
    if not models:
        return Survival(risks[0], intake.name_of("score", score) if times is None else None)
    pairs = zip(models, risks, strict=True)
    found = SurvivalModels({name: Survival(each, str(name)) for name, each in pairs})
    if isinstance(intake, ItemizingIntake) and times is None:  # Else a score has many columns.
        found._gaps = intake.itemized(dict(zip(models, arguments, strict=True)), frequency)
    return found
