"""The rates of one score at many thresholds, each with the interval of a fixed threshold."""

from collections.abc import Iterable, Sequence

import numpy as np

from rocwise._analysis.base import rates_of
from rocwise._data.numbers import Number
from rocwise._inference.cut_matrices import CutMatrices
from rocwise._inference.distributions import critical_value
from rocwise._inference.estimate import statistic_of
from rocwise._inference.intervals.along_cuts import AlongCuts
from rocwise._inference.statistic import ROUNDING
from rocwise._kernels.jit import Array
from rocwise._measures.rates import cells_of_proportion
from rocwise._results.access import cut_table, sampling_of
from rocwise._results.evaluations.binary import Binary
from rocwise._tables.rates import Rate, find_rate

# The intervals of an anchor take a pass over the rows, and as long again as a pass over OVERHEAD
# rows. A page spends about WORK rows on them.
WORK, OVERHEAD, FEWEST_ANCHORS = 12_000_000, 50_000, 9
# Rates that are not proportions take several passes each, and so have fewer anchors.
PASSES = 4


class Sweep:
    """`thresholds` run from strict to lenient. This is one `among` so many sweeps of a page.

    Limits are exact throughout, under weights, clusters and strata too. What `CutMatrices` leave
    out, such as censoring, is found at some anchors and interpolated between. The `wanted` places
    are among those, and the `likely` ones if they are few.
    """

    def __init__(
        self,
        evaluation: Binary,
        level: float,
        thresholds: Sequence[Number | None],
        wanted: Iterable[int] = (),
        among: int = 1,
        likely: Sequence[int] = (),
    ) -> None:
        self.evaluation, self.level, self.thresholds = evaluation, level, thresholds
        counts, sampling = cut_table(evaluation, thresholds).counts, sampling_of(evaluation)
        self.cells = np.array(counts.counts_at(np.array([*map(counts.cut_at, thresholds)])))
        whole = statistic_of(evaluation.auc())
        self._matrices = CutMatrices(whole.data, thresholds, self.cells)
        self._is_complete = self._matrices.complete and (sampling.has_rows or not sampling.clusters)
        self._z = critical_value(level, whole.design.degrees_of_freedom)
        self._wanted, self._likely = [*wanted], [*likely]
        self._room = max(WORK // (among * (evaluation.n_rows + OVERHEAD)), FEWEST_ANCHORS)

    def values(self, rate: str) -> Array:
        return find_rate(rate)(*self.cells)

    def is_exact(self, rate: str) -> Array:
        """Where its limits are not interpolated."""
        size = len(self.thresholds)
        room = self._room if find_rate(rate).kind == "proportion" else self._room // PASSES
        exact = np.full(size, self._is_complete or size <= room)
        # A rate's worth changes fastest near the ends, where few rows lie on one side.
        near_end = np.geomspace(1, size, room // 3).astype(np.intp) - 1
        even = np.linspace(0, size - 1, room // 3).astype(np.intp)
        likely = self._likely if 2 * len(self._likely) <= room else []
        exact[[*near_end, *(-1 - near_end), *even, *self._wanted, *likely]] = True
        return exact

    def limits(self, *rates: str) -> dict[str, Array]:
        """The lower and the upper limit of each at every threshold."""
        along = AlongCuts(self._matrices, self._z)
        limits = {name: _limits_along(along, find_rate(name)) for name in rates}
        for name, (anchors, exact) in ({} if self._is_complete else self._anchored(rates)).items():
            found = anchors, exact, self.values(name), limits[name]
            limits[name] = _stretched(find_rate(name), *found)
            limits[name][:, anchors] = exact
        return limits

    def _anchored(self, rates: Sequence[str]) -> dict[str, tuple[Array, Array]]:
        """The anchors of each, and its limits there. The rows are split once for all rates."""
        masks = np.array([*map(self.is_exact, rates)])
        exact = np.empty((len(rates), 2, len(self.thresholds)))
        for place in np.flatnonzero(masks.any(axis=0)).tolist():
            there = rates_of(self.evaluation.at(self.thresholds[place]), self.level)
            for which in np.flatnonzero(masks[:, place]).tolist():
                exact[which, :, place] = [*there[rates[which]].interval]
        return {
            name: (np.flatnonzero(mask), ends[:, mask])
            for name, mask, ends in zip(rates, masks, exact, strict=True)
        }


def _limits_along(along: AlongCuts, rate: Rate) -> Array:
    is_share = rate.kind == "proportion"
    return along.of_proportion(*cells_of_proportion(rate)) if is_share else along.limits(rate)


@np.errstate(divide="ignore", invalid="ignore")
def _stretched(rate: Rate, anchors: Array, exact: Array, value: Array, rough: Array) -> Array:
    """`rough` limits, which leave out some of the design, fitted to the `exact` ones."""
    scale, back = (np.log, np.exp) if rate.kind == "ratio" else (np.array, np.array)
    centre, reach = scale(value), scale(rough) - scale(value)
    factors = (scale(exact) - centre[anchors]) / reach[:, anchors]
    factors[abs(reach[:, anchors]) < ROUNDING] = np.nan
    limits = back(centre + reach * _between(anchors, factors, len(value)))
    return np.where(np.isfinite(reach), limits, rough).clip(*rate.bounds)


def _between(anchors: Array, factors: Array, size: int) -> Array:
    """Positive factors for both limits at every place, from those that the anchors have."""
    sides = np.ones((2, size))
    for side, logs in zip(sides, np.log(factors), strict=True):
        if (known := np.isfinite(logs)).any():
            side[:] = np.exp(np.interp(np.arange(size), anchors[known], logs[known]))
    return sides
