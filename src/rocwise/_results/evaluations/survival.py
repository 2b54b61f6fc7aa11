"""The evaluation of a risk score against times to an event, some of which are censored."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, SupportsFloat

import numpy as np

from rocwise._common.errors import Argument, InputError, check_choice
from rocwise._common.text import score_text
from rocwise._common.types import Direction, Threshold
from rocwise._data.events import ONE_TIME, checked_time, checked_time_list
from rocwise._figures.records import CurveDrawing
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array
from rocwise._measures.concordance import censored_concordance
from rocwise._results.collections.groups import Groupable
from rocwise._results.curves.over_time import TimeCurve, time_curve, usual_times
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.display import Summary, Table, estimate_row
from rocwise._results.evaluations.binary import Binary
from rocwise._results.labelled import counted
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    add_estimates,
    measure_name,
    take_measure,
)
from rocwise._results.notes import dropped_notes, notes_over_time
from rocwise._sources.memory import InMemory
from rocwise._tables.comparable_pairs import ComparablePairs
from rocwise._tables.follow_up import FollowUp
from rocwise._tables.horizon import Horizon
from rocwise._tables.risks import HorizonSample, Risks

Times = Iterable[SupportsFloat] | SupportsFloat | None
CONCORDANCES = "concordance", "uno"


class Survival(Groupable):
    """How well a score predicts an event over time. Make one with `rocwise.survival`.

    Attributes
    ----------
    name
        The name of the score's column, or None.

    Examples
    --------
    >>> import rocwise as rw
    >>> sv = rw.survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1], [9, 5, 3, 8, 4, 1])
    >>> sv.at_time(3).auc(), sv.concordance()
    (AUC = 0.630, Harrell's C = 0.800)
    """

    _headline = "concordance"
    _group_curves = ("auc",)

    def __init__(self, risks: dict[float | None, Risks], name: str | None) -> None:
        """The key of a score is the time that it is for, or None if it is for any."""
        self._risks, self.name = risks, name
        self._first = next(iter(risks.values()))
        self._follow_up, self._cells = self._first.follow_up, self._first.cells

    @property
    def direction(self) -> Direction:
        """Which scores point to an early event: "higher" or "lower"."""
        return "higher" if self._first.descending else "lower"

    @property
    def n_events(self) -> int:
        """The rows that had the event: frequencies count, sampling weights do not."""
        return self._follow_up.count(self._follow_up.is_case)

    @property
    def n_competing(self) -> int:
        """The rows that had a competing event, counted as for `n_events`."""
        return self._follow_up.count(self._follow_up.is_competing)

    @property
    def n_censored(self) -> int:
        """The rows that were censored, counted as for `n_events`."""
        return self._follow_up.count(self._follow_up.is_censored)

    def _risks_for(self, argument: str, time: float | None) -> Risks:
        if None in self._risks or time in self._risks:
            return self._risks.get(time, self._first)
        if time is None and len(self._risks) == 1:
            return self._first
        times = ", ".join(score_text(each) for each in self._risks if each is not None)
        given = " is needed, since" if time is None else f" is {score_text(time)}, but"
        raise InputError(
            Argument(argument), f"{given} the score has a column for each of {times}. Name one."
        )

    def at_time(self, time: SupportsFloat) -> Binary:
        """The evaluation of the score against having had the event by a time.

        Rows with the event at or before the time are positive. Those followed beyond it are
        negative, as are those with a competing event. Each is weighted by one over the Kaplan-Meier
        probability of remaining uncensored, and so stands for the rows that were censored earlier.
        This assumes that censoring is independent of the outcome and of the score.

        Parameters
        ----------
        time
            In the units of the follow-up times. Some row must be followed beyond it.

        Returns
        -------
        Binary
            Its intervals and tests allow for the estimation of the weights.

        References
        ----------
        Uno et al. 2007; Blanche, Dartigues and Jacqmin-Gadda 2013

        Examples
        --------
        >>> import rocwise as rw
        >>> sv = rw.survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1], [9, 5, 3, 8, 4, 1])
        >>> sv.at_time(3).prevalence
        prevalence = 0.375
        """
        return self._at(checked_time("at_time", time), "at_time")

    def _at(self, time: float, argument: str) -> Binary:
        risks, horizon = self._risks_for(argument, time), Horizon(self._follow_up, time)
        horizon.check_cases(argument)
        horizon.check_follow_up(argument)
        return Binary(InMemory(HorizonSample(risks, horizon)), self.name)

    def concordance(
        self, method: Literal["harrell", "uno"] = "harrell", horizon: SupportsFloat | None = None
    ) -> Estimate:
        """Of the pairs in which one row is known to have the event first, the share so ranked.

        Tied scores count one half. Two events at one time are no pair, but an event precedes a
        censoring at its time. A row with a competing event never has the event, and so is compared
        with every row that has it.

        Parameters
        ----------
        method
            "harrell" counts all such pairs alike, and so depends on how much is censored. "uno"
            weighs them to stand for a cohort without censoring.
        horizon
            Count only the events at or before this time. It keeps Uno's weights moderate, and
            chooses the column of a score that has one for each time.

        Returns
        -------
        Estimate
            With an interval, and tests by `rocwise.compare`.

        References
        ----------
        Harrell et al. 1982; Uno et al. 2011; Wolbers et al. 2014

        Examples
        --------
        >>> import rocwise as rw
        >>> sv = rw.survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1], [9, 5, 3, 8, 4, 1])
        >>> sv.concordance(), sv.concordance("uno", horizon=3)
        (Harrell's C = 0.800, Uno's C up to 3 = 0.677)
        """
        check_choice("method", method, ("harrell", "uno"))
        time = None if horizon is None else checked_time("horizon", horizon)
        return self._concordance(method, time, "horizon")

    def _concordance(self, method: str, time: float | None, argument: str) -> Estimate:
        risks = self._risks_for(argument, time)
        if time is not None:
            Horizon(self._follow_up, time).check_cases(argument)
        measure = censored_concordance(time, by_censoring=method == "uno")
        return Estimate(Statistic(measure, risks))

    def _times(self, times: Times) -> Array:
        if isinstance(times, str):
            raise InputError(f"times is {times!r}. Pass numbers; or take .at_time(time) first.")
        if times is not None:
            return np.unique(checked_time_list(times))
        if None in self._risks:
            return usual_times(self._follow_up)
        return np.sort(np.array([*self._risks]))

    def _by(self, time: float, measure: NamedMeasure, threshold: Any, argument: str) -> Any:
        """A measure of the event by a time, or concordance up to it."""
        if measure in CONCORDANCES:
            return self._concordance(measure, time, argument)
        return take_measure(self._at(time, argument), measure, threshold)

    def table(
        self,
        *measures: NamedMeasure,
        times: Times = None,
        threshold: Threshold | Cutoff = NO_THRESHOLD,
        ci: bool = True,
        level: float = 0.95,
    ) -> Table:
        """One row a time, with the `events` by then, the rows still `at_risk`, and measures.

        Parameters
        ----------
        *measures
            Each is the name of a statistic of `at_time`, such as "brier", that of a rate at
            `threshold`, or a function of that evaluation; or "concordance" or "uno", up to each
            time. By default, the AUC.
        times
            By default those of the score's columns, or else round times at which enough rows have
            had the event and enough remain at risk.
        threshold
            A number or a Cutoff.
        ci
            Whether each estimate gets two more columns, for the ends of its interval.
        level
            The level of those intervals.

        Returns
        -------
        Table
            In order of time.

        Examples
        --------
        >>> import rocwise as rw
        >>> sv = rw.survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1], [9, 5, 3, 8, 4, 1])
        >>> sv.table(times=[1, 3], ci=False)
          time  events  at_risk    auc
          1          1        5  1.000
          3          2        3  0.630
        """
        times, follow_up = self._times(times), self._follow_up
        horizons = (Horizon(follow_up, time) for time in times.tolist())
        sizes = [[follow_up.count(h.is_case), follow_up.count(h.at_risk)] for h in horizons]
        table = Table(
            time=times, **dict(zip(("events", "at_risk"), np.array(sizes).T, strict=True))
        )
        for measure in measures or ("auc",):
            estimates = (self._by(time, measure, threshold, ONE_TIME) for time in times.tolist())
            add_estimates(table, measure_name(measure), estimates, level if ci else None)
        return table

    def curve(self, times: Times = None) -> TimeCurve:
        """The AUC over time.

        Parameters
        ----------
        times
            As in `table`.

        Returns
        -------
        TimeCurve
            The times are `x` and the AUCs `y`. It has a `band`, pointwise or simultaneous.

        Examples
        --------
        >>> import rocwise as rw
        >>> sv = rw.survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1], [9, 5, 3, 8, 4, 1])
        >>> sv.curve().x
        array([1., 2., 3., 4., 5.])
        """
        return time_curve(self._times(times), lambda time: self._at(time, ONE_TIME).auc())

    def _named(self, name: str, threshold: Any) -> Any:
        measure, at, number = name.rpartition("@time=")
        try:
            measure, time = (measure, float(number)) if at else (name, None)
        except ValueError:
            raise InputError(f"{name!r} needs a number, as in '{measure}@time=5'.") from None
        if time is not None:
            return self._by(checked_time("at_time", time), measure, threshold, "at_time")
        if measure not in CONCORDANCES:
            raise InputError(
                f"{name!r} needs a time, as in '{name}@time=5'; or take .at_time(5) first. "
                "Only 'concordance' and 'uno' need none."
            )
        if threshold is not NO_THRESHOLD:
            raise InputError("A threshold is for the event by one time. Take .at_time(time) first.")
        return self._concordance(measure, max(self._risks, key=lambda each: each or 0), "horizon")

    def _in_groups(self, name: str, codes: Array, count: int) -> Array | None:
        follow_up = self._follow_up
        is_plain = follow_up.rows.sample_weight is None and not follow_up.is_competing.any()
        if not (name == "concordance" and None in self._risks and is_plain):
            return None
        pairs = ComparablePairs(self._risks[None], np.inf, by_censoring=False)
        return pairs.concordance_in_groups(codes, count)

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        concordance = statistic_of(take_measure(self, self._headline))
        return dropped_notes(self.dropped) + notes_over_time(self._first, concordance)

    def _take(self, rows: Array, follow_up: FollowUp | None = None) -> Survival:
        shared = follow_up or self._follow_up.take(rows)
        risks = {time: each.take(rows, shared) for time, each in self._risks.items()}
        return Survival(risks, self.name)

    def _drawing(
        self, level: float, kind: str = "auc", times: Times = None, **options: Any
    ) -> CurveDrawing:
        if kind != "auc":
            raise InputError(
                f"Over time there is only the kind 'auc'. Draw {kind!r} with .at_time(time).plot."
            )
        return self.curve(times)._drawing(level, **{"label": self.name} | options)

    def _composition(self) -> str:
        competing = f"{self.n_competing:,} with a competing one, " if self.n_competing else ""
        name = self._follow_up.event_name
        cases = f"{self.n_events:,} with {'the event' if name == 'event' else name}"
        return f"{counted(self.n_rows, 'row')}: {cases}, {competing}{self.n_censored:,} censored"

    def _sizes_record(self) -> dict[str, Any]:
        sizes = {
            "events": self.n_events,
            "competing": self.n_competing,
            "censored": self.n_censored,
        }
        return {"rows": self.n_rows, **sizes, "dropped": self.dropped}

    def _record(self) -> dict[str, Any]:
        about = {"name": self.name, "direction": self.direction, **self._sizes_record()}
        return about | {"concordance": take_measure(self, self._headline), "notes": self.notes}

    def _summary(self) -> Summary:
        grid = [estimate_row(take_measure(self, self._headline))]
        return Summary(self._composition(), grid, notes=self.notes)
