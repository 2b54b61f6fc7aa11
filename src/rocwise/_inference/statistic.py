"""A measure, and a statistic: that measure taken of some data."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._inference.bootstrap import Resampling, replicate
from rocwise._inference.design import Design
from rocwise._inference.distributions import critical_value
from rocwise._inference.intervals.rules import credible_size, share_limits
from rocwise._inference.linearization import Linearization
from rocwise._inference.needs import Needs
from rocwise._kernels.jit import Array, frozen
from rocwise._tables.cells import Cells
from rocwise._tables.sample import Sample, Trace

# A standard error this small, relative to the value, is rounding.
ROUNDING = 1e-13


def is_spread(variance: Any, value: Any) -> Any:
    """Whether the variance is defined and more than rounding."""
    return variance > (ROUNDING * value) ** 2


class Limits(NamedTuple):
    low: float
    high: float
    method: str


class Reach(NamedTuple):
    """The limits that lie any number of standard errors from a value, and their method's name.

    `limits` holds the numbers that it needs and never its statistic, which would keep the rows
    alive until the next garbage collection.
    """

    limits: Callable[[float], tuple[Any, Any]]
    method: str


def share_interval(statistic: "Statistic", size: float | None = None) -> Reach:
    """The default rule. Unseen errors vary as in a proportion of `size` rows."""
    size = float(statistic.effective_sizes.min()) if size is None else size
    return statistic.on_unit_scale(share_limits, size)


@dataclass(frozen=True, eq=False)
class Measure:
    """Everything that sources, designs, collections and tests need to know about a measure."""

    label: str
    # Its value and gradient on some data: a Sample, the scores of many classes, and so on.
    linearize: Callable[[Any], Linearization]
    interval: Callable[["Statistic"], Reach] = share_interval
    bounds: tuple[float, float] = (0, 1)
    better: Literal["higher", "lower"] | None = "higher"
    needs: Needs = field(default_factory=Needs)
    citation: str = ""
    # What its variance goes by, in the names of methods.
    variance_method: str = "delta"
    # (scale, offset), if it is `scale * what is linearized + offset`.
    rescale: tuple[float, float] | None = None
    # Whether it is undefined on rows of one class.
    ranks: bool = True
    # Whether tests should combine the default intervals, which may be far from symmetric.
    compared_by_limits: bool | Callable[["Statistic"], bool] = False
    # What the sample cannot resolve of it, as a clause.
    caveat: Callable[["Statistic"], str] | None = None
    # Its intervals by name, as functions of the level, if not just Wald's.
    methods: Mapping[str, Callable[["Statistic", float], Limits]] | None = None
    # For a proportion, the masks of the cells that it counts and of those among which it does.
    proportion: tuple[Array, Array] | None = None
    is_ratio: bool = False
    # A quick way to the value of `linearize`, which then waits until an interval needs it.
    value: Callable[[Any], float] | None = None
    # The same in each of many groups, models or classes; and the `TableLines` of those, or None.
    of_each: Callable[[Any], Array] | None = None
    linearize_each: Callable[[Any], Any] | None = None

    def rescaled(self, value: Any) -> Any:
        scale, offset = self.rescale or (1, 0)
        # Rounded, so that a perfect score stays 1.
        steps = (scale * value + offset) * 1e15
        if type(steps) is float:  # NumPy would take a microsecond.
            return round(steps) / 1e15 if math.isfinite(steps) else steps
        return np.rint(steps) / 1e15


class Statistic:
    """A measure of some `data`. A source that has already linearized it passes the `line`."""

    _last_replicates: tuple[Resampling, Array] | None = None

    def __init__(self, measure: Measure, data: Any, line: Linearization | None = None) -> None:
        self.measure, self.data = measure, data
        if line is not None:
            self.line = self._rescaled(line)
        elif not isinstance(data, Sample) and isinstance(data, Trace):
            raise TypeError(f"{measure.label} of a thinned table would not be exact.")
        if line is not None or measure.value is None:
            self.value = self.line.value
        elif measure.rescale is None:
            self.value = measure.value(data)
        else:
            self.value = measure.rescaled(measure.value(data))

    @property
    def name(self) -> str:
        return self.measure.label

    @property
    def bounds(self) -> tuple[float, float]:
        return self.measure.bounds

    @property
    def better(self) -> Literal["higher", "lower"] | None:
        return self.measure.better

    @lazy
    def line(self) -> Linearization:
        return self._rescaled(self.measure.linearize(self.data))

    def _rescaled(self, line: Linearization) -> Linearization:
        rescale = self.measure.rescale
        return line if rescale is None else line.mapped(self.measure.rescaled, rescale[0])

    @lazy
    def cells(self) -> Cells:
        return self.line.cells

    @lazy
    def design(self) -> Design:
        return Design(self.cells)

    @property
    def smooth(self) -> bool:
        return self.line.smooth

    @property
    def compared_by_limits(self) -> bool:
        decides = self.measure.compared_by_limits
        return decides if isinstance(decides, bool) else decides(self)

    @property
    def citations(self) -> list[str]:
        """Of the measure, and of how the rows' weights were estimated."""
        estimated = self.design.estimated
        return [*filter(None, [self.measure.citation]), *(estimated.citations if estimated else ())]

    @property
    def caveat(self) -> str:
        return self.measure.caveat(self) if self.measure.caveat else ""

    @lazy
    def variance(self) -> float:
        """NaN if a class has a single observation."""
        if not self.smooth:
            raise InputError(f"{self.name} has no variance formula. Use a bootstrap method.")
        return self.line.variance(self.design)

    @property
    def inflated_variance(self) -> float:
        """The variance for limits, which allows for rows or clusters of unequal weight."""
        return self.variance * self.design.inflation(by_class=self.line.worth is None)

    def has_spread(self) -> bool:
        return is_spread(self.variance, self.value)

    @property
    def degrees_of_freedom(self) -> float:
        own = self.line.freedom
        return self.design.less_strata(own) if own else self.design.degrees_of_freedom

    def replicates(self, plan: Resampling) -> Array:
        """The value on each resample."""
        last = self._last_replicates
        if last is None or last[0] != plan:
            values = replicate(self.line.resampled_cells(), self.line.reweighted, plan)
            last = self._last_replicates = plan, frozen(values)
        return last[1]

    def as_sampled(self) -> "Statistic":
        """The same on the rows as sampled, where statistics that weight them differently meet."""
        if (line := self.line.as_sampled()) is self.line:
            return self
        line.worth = lambda design: self.sizes_under(
            self.design if design.clustered else self.design.independent
        ).min()
        measure = replace(
            self.measure,
            interval=lambda _: self.reach,
            compared_by_limits=self.compared_by_limits or self.design.has_few_survivors,
            rescale=None,
            proportion=None,
        )
        return Statistic(measure, self.cells, line)

    @property
    def share(self) -> float:
        """Where the value lies between its bounds, from 0 to 1."""
        floor, ceiling = self.bounds
        return min(max((self.value - floor) / (ceiling - floor), 0), 1)

    def sizes_under(self, design: Design) -> Array:
        """What each class that is present is worth in plain rows, if a cluster acts as one."""
        if self.line.worth is not None:
            return np.array([self.line.worth(design)])
        sizes = design.class_sizes
        return sizes[sizes > 0]

    @lazy
    def class_sizes(self) -> Array:
        return self.sizes_under(self.design)

    @lazy
    def effective_sizes(self) -> Array:
        return self.credible_sizes(np.minimum(self.share, 1 - self.share))

    def credible_sizes(self, error_share: float) -> Array:
        """`class_sizes`, raised as far as the sample shows that a cluster is worth several rows."""
        if not (self.design.clustered and self.smooth and np.any(self.has_spread())):
            return self.class_sizes
        alone = self.design.independent
        seen = self.sizes_under(alone) * np.fmin(self.line.variance(alone) / self.variance, 1)
        fewest = seen.min(axis=0, where=seen > 0, initial=math.inf)  # A group may lack a class.
        credible = credible_size(seen, self.class_sizes, fewest * error_share)
        return np.where(self.has_spread(), np.maximum(credible, self.class_sizes), self.class_sizes)

    def on_unit_scale(
        self, rule: Callable[..., tuple[Any, Any]], *numbers: Any, variance: float | None = None
    ) -> Reach:
        """From a rule for shares, called with the share, its variance, `numbers`, and z."""
        floor, ceiling = self.bounds
        width, share = ceiling - floor, self.share
        of_share = (self.inflated_variance if variance is None else variance) / width**2

        def limits(z: float) -> tuple[float, float]:
            low, high = rule(share, of_share, *numbers, z)
            return floor + width * low, floor + width * high

        return Reach(limits, f"{self.measure.variance_method}-wilson")

    @lazy
    def reach(self) -> Reach:
        return self.measure.interval(self)

    def limits(self, z: float) -> Limits:
        """The default interval, reaching z standard errors."""
        low, high = self.reach.limits(z)
        return Limits(float(low), float(high), self.reach.method)

    def limits_at(self, level: float, reach: Reach | None = None) -> Limits:
        """The default interval, or another, at a confidence level."""
        limits, method = reach or self.reach
        low, high = limits(critical_value(level, self.degrees_of_freedom))
        return Limits(float(low), float(high), method)

    def wald_limits(self, level: float) -> Limits:
        """The textbook interval: symmetric, with a normal quantile, and cut off at the bounds."""
        method = self.measure.variance_method
        if math.isnan(self.variance):
            units = "clusters" if self.cells.clustered else "rows"
            raise InputError(
                f"A {method} interval needs at least two {units} of each class. "
                "Leave out `method` for an interval that needs no variance."
            )
        reach, (floor, ceiling) = critical_value(level) * math.sqrt(self.variance), self.bounds
        return Limits(max(self.value - reach, floor), min(self.value + reach, ceiling), method)

    @property
    def methods(self) -> Mapping[str, Callable[["Statistic", float], Limits]]:
        """The intervals beside the default and the bootstraps."""
        if self.measure.methods is not None:
            return self.measure.methods
        return dict.fromkeys(("delong", "delta"), Statistic.wald_limits) if self.smooth else {}


def undefined(label: str, cells: Cells, reason: str = "") -> Statistic:
    """A statistic that these rows cannot give."""
    return Statistic(Measure(label, Linearization.undefined, caveat=lambda _: reason), cells)
