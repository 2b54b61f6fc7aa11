"""The groups' estimates, pooled by a random-effects meta-analysis."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any, Literal, cast

import numpy as np

from rocwise._common.errors import InputError, check_choice, check_fraction, listed
from rocwise._common.recorded import rows_of
from rocwise._common.text import interval_text, value_text
from rocwise._figures.records import MOST_FOREST_ROWS, ForestDrawing
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.shared_clusters import correlation_factors, factors_of_each
from rocwise._inference.estimate import Estimate, Interval, statistic_of
from rocwise._inference.intervals.picking import picked_interval
from rocwise._inference.pooling import METHOD, Effect, MetaAnalysis, PooledMean, unbounded_scale
from rocwise._measures.calibration import FittedDistance
from rocwise._measures.registry import find_measure
from rocwise._results.collections.overlaid import forest_of
from rocwise._results.display import Plotted, Summary, Table
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    check_estimates,
    label_column,
    measure_name,
)

# With fewer groups or a lower I², tau² is too rough for a prediction interval to hold its level.
FEW_GROUPS, CLEAR_SPREAD = 10, 0.5
CLEARLY_WIDER = 1.02


@dataclass(frozen=True, repr=False)
class PredictionInterval(Interval):
    """Where the true value in a new group is likely to lie. It unpacks as `low, high`."""

    def __str__(self) -> str:
        return f"{100 * self.level:g}% prediction interval {self._ends_text()}"

    __repr__ = __str__


class PooledEstimate(Estimate, Plotted):
    """The value in a typical group, from a meta-analysis of all. Make one with `Groups.pooled`.

    Attributes
    ----------
    i_squared
        The share of the groups' scatter that chance does not explain, from 0 to 1.
    tau
        The standard deviation of the groups' true values, on the `scale`.
    scale
        On which they were pooled: "logit" for a measure with two bounds, "log" for a positive one,
        and else "raw".
    rule
        For a rate, the cut that it was taken at; else empty.
    notes
        Plain sentences on what deserves a second look.

    Examples
    --------
    >>> import rocwise as rw
    >>> ev = rw.binary([0, 1] * 6, [1, 2, 3, 4, 1, 3, 2, 4, 2, 1, 3, 4])
    >>> pooled = ev.by(list("aaaabbbbcccc")).pooled()
    >>> pooled.scale, pooled.i_squared
    ('logit', 0.0)
    """

    _groups: Any = None  # Those that were pooled, which a pickle leaves behind.

    def __new__(cls, mean: PooledMean, *_: Any) -> PooledEstimate:
        return cast(PooledEstimate, super().__new__(cls, mean))

    def __init__(
        self,
        mean: PooledMean,
        measure: str,
        rule: str,
        estimates: dict[Any, Estimate],
        notes: list[str],
    ) -> None:
        self._fit, self._measure, self._estimates = mean.fit, measure, estimates
        self.rule, self.notes = rule, notes
        self.i_squared, self.scale = mean.fit.i_squared, mean.fit.scale.name
        self.tau: float = mean.fit.tau_squared**0.5

    @property
    def prediction_interval(self) -> Interval:
        """Where the true value in a new group is likely to lie: `prediction` at 95%."""
        return self.prediction(0.95)

    def prediction(
        self, level: float = 0.95, method: Literal["hartung-knapp", "propagated"] = "hartung-knapp"
    ) -> Interval:
        """The prediction interval at any level.

        Parameters
        ----------
        level
            The share of new groups whose true value it should hold.
        method
            "hartung-knapp" takes tau as known, as metafor does. "propagated" allows for the doubt
            in tau, and so keeps its level with few or similar groups too.

        Returns
        -------
        Interval
            It is for their true value. A sample from one of them varies by more.
        """
        level = check_fraction("level", level)
        check_choice("method", method, (METHOD, "propagated"))
        fit = self._fit
        if method == METHOD:
            return PredictionInterval(*fit.limits(level, fit.tau_squared), level, method)
        return PredictionInterval(*fit.propagated_limits(level), level, method)

    def i_squared_ci(self, level: float = 0.95) -> Interval:
        """A confidence interval for `i_squared`.

        Parameters
        ----------
        level
            Its confidence level.

        Returns
        -------
        Interval
            By the Q profile. With few groups it is very wide.
        """
        level = check_fraction("level", level)
        low, high = self._fit.i_squared_limits(level)
        return Interval(min(low, self.i_squared), max(high, self.i_squared), level, "q-profile")

    def table(self, level: float = 0.95) -> Table:
        """One row for each group that was pooled.

        Parameters
        ----------
        level
            The level of their intervals.

        Returns
        -------
        Table
            Each group's value, the ends of its own interval, and its share of the `weight`.
        """
        name, estimates = self._measure, self._estimates.values()
        rows = [(each, *picked_interval(each, 1, level, highest=None)) for each in estimates]
        columns = zip((name, f"{name}_low", f"{name}_high"), np.array(rows).T, strict=True)
        labels = label_column(list(self._estimates))
        return Table(group=labels, **dict(columns), weight=self._fit.shares.copy())

    def _drawing(self, level: float, kind: str = "forest") -> ForestDrawing:
        """The groups, or those that lie furthest out, above the mean and its prediction."""
        check_choice("kind", kind, ["forest"])
        rows: list[Any] = [(label, each, "dot") for label, each in self._estimates.items()]
        if len(rows) > (most := MOST_FOREST_ROWS - 2):
            rows.sort(key=lambda row: -row[1])
            del rows[most // 2 : -most // 2]
        rows.append(("Pooled", self, "diamond"))
        forest = forest_of(rows, "group", self._measure, level, len(self._estimates))
        return forest._replace(
            names=[*forest.names, "A new group"],
            rows=np.vstack((forest.rows, [self, *self.prediction(level)])),
            room=forest.room + 1,
            shapes=[*forest.shapes, "bar"],
            title=forest.title + f", at {self.rule}" * bool(self.rule),
            chance=1 if self.scale == "log" else forest.chance,
            is_log=self.scale == "log",
        )

    def _record(self, level: float = 0.95) -> dict[str, Any]:
        return super()._record(level) | {
            "prediction_interval": self.prediction(level),
            "i_squared": self.i_squared,
            "i_squared_ci": self.i_squared_ci(level),
            "tau": self.tau,
            "scale": self.scale,
            "rule": self.rule,
            "groups": rows_of(self.table(level)),
            "notes": self.notes,
        }

    def _summary(self, level: float = 0.95) -> Summary:
        ends, (low, high) = self.ci(level), self.i_squared_ci(level)
        grid = [
            [self.name, value_text(self, *ends), str(ends)],
            ["in a new group", "", str(self.prediction(level))],
            ["I²", f"{self.i_squared:.0%}", f"{100 * level:g}% CI {low:.0%} to {high:.0%}"],
            ["tau", f"{self.tau:.3g}", f"on the {self.scale} scale"],
        ]
        title = f"Random-effects meta-analysis of {len(self._estimates):,} groups"
        return Summary(title + f", at {self.rule}" * bool(self.rule), grid, notes=self.notes)

    __repr__ = Plotted.__repr__

    def __reduce__(self) -> tuple[Any, ...]:
        about = self._measure, self.rule, self._estimates, self.notes
        return PooledEstimate, (statistic_of(self), *about)


def pool(groups: Any, measure: NamedMeasure, threshold: Any) -> PooledEstimate:
    """Pool a measure over these groups, as far as they define it."""
    entries = groups._entries(measure, threshold, groups._passing_part)
    estimates = list(map(Estimate, entries) if entries else groups._each(measure, threshold))
    check_estimates(estimates, "Pooling")
    statistics = [statistic_of(estimate) for estimate in estimates]
    defined = [each for each in statistics if not math.isnan(each.value)] or statistics
    lead = defined[0]
    if isinstance(lead.line, FittedDistance):
        raise InputError(
            f"Noise alone keeps the {lead.name} of every group above 0, so a pooled one would find "
            "fault with perfect probabilities. Pool 'observed_expected' or 'calibration_slope'."
        )
    bounds = min(each.bounds[0] for each in defined), max(each.bounds[1] for each in defined)
    scale = unbounded_scale(bounds)
    effects = [Effect.of(each, scale) for each in statistics]
    used = np.array([effect.is_usable for effect in effects])
    if used.sum() < 2:
        having = f"only {listed(compress(groups, used))}" if used.any() else "none"
        raise InputError(
            f"Pooling needs two or more groups with a defined {lead.name}, but there is "
            f"{having}. Use larger groups, or the evaluation of all rows."
        )
    if entries is None:
        factors = correlation_factors(list(compress(statistics, used)), Resampling())
    else:
        factors = factors_of_each(entries.batch, used)
    fit = MetaAnalysis(list(compress(effects, used)), bounds, factors)
    notes = _notes(groups, lead.name, effects, fit)
    mean = PooledMean(fit, f"pooled {lead.name}", lead.better)
    kept = dict(compress(zip(groups, estimates, strict=True), used))
    rule = _rule(groups.overall, measure, threshold)
    pooled = PooledEstimate(mean, measure_name(measure), rule, kept, notes)
    pooled._groups = groups
    return pooled


def _rule(overall: Any, measure: NamedMeasure, threshold: Any) -> str:
    """The cut that a rate was taken at; else empty."""
    if threshold is NO_THRESHOLD or not isinstance(measure, str):
        return ""
    name, _, time = measure.partition("@time=")
    if find_measure(name):
        return ""
    if isinstance(threshold, Mapping):
        return "each group's own cut"
    return (overall.at_time(float(time)) if time else overall).at(threshold).rule


def _notes(groups: Any, name: str, effects: list[Effect], fit: MetaAnalysis) -> list[str]:
    used = np.array([effect.is_usable for effect in effects])
    notes = []
    if not used.all():
        notes.append(f"Left out, with no usable {name}: {groups._some(~used)}.")
    if (at_bound := used & np.array([effect.at_bound for effect in effects])).any():
        notes.append(
            f"The {name} is at its bound in {groups._some(at_bound)}, which counts as half "
            "an error."
        )
    if fit.is_biased:
        notes.append(
            "The groups have so few errors each that their weights pull the pooled value towards "
            "the middle. Join them into larger ones, or take their plain mean."
        )
    if fit.reach(0.95) < fit.least_reach(0.95):
        notes.append(
            "The groups agree more closely than their sizes would suggest, so the interval is "
            "widened to that of a value that all share."
        )
    if used.sum() < FEW_GROUPS or fit.i_squared < CLEAR_SPREAD:
        wider = fit.propagated_limits(0.95)
        if np.ptp(wider) > CLEARLY_WIDER * np.ptp(fit.limits(0.95, fit.tau_squared)):
            notes.append(
                "These groups show only roughly how far groups truly differ. Allowing for that, "
                f"the 95% prediction interval is {interval_text(*wider)}."
            )
    return notes
