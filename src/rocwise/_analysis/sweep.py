"""The rates of one score at many thresholds, each with the interval of a fixed threshold."""

from collections.abc import Iterable, Sequence

import numpy as np

from rocwise._analysis.base import rates_of
from rocwise._data.numbers import Number
from rocwise._inference.distributions import critical_value
from rocwise._inference.intervals.along_cuts import AlongCuts
from rocwise._inference.intervals.rules import wilson
from rocwise._kernels.jit import Array
from rocwise._results.access import cut_table, sampling_of
from rocwise._results.evaluations.binary import Binary
from rocwise._tables.rates import Rate, find_rate

# The cells, of (tp, fp, fn, tn), among which each proportion is taken.
AMONG = {
    "sensitivity": [0, 2],
    "specificity": [1, 3],
    "ppv": [0, 1],
    "npv": [2, 3],
    "accuracy": [0, 1, 2, 3],
    "flagged_share": [0, 1, 2, 3],
}
# Under a design, the intervals of one threshold take a pass over the rows, and as long again as
# a pass over OVERHEAD rows. A page spends about WORK rows on them.
WORK, OVERHEAD, FEWEST_ANCHORS = 12_000_000, 50_000, 9
# Rates that are not proportions take several passes each, and so have fewer anchors.
PASSES = 12


class Sweep:
    """`thresholds` run from strict to lenient. This is one `among` so many sweeps of a page.

    Plain rows have exact limits throughout. Weights, clusters and strata change the number of
    rows that a proportion is worth. That is found exactly at some anchors, the `wanted` places
    among them and the `likely` ones if they are few, and interpolated between, as for a band.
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
        counts = cut_table(evaluation, thresholds).counts
        self.cells = np.array(counts.counts_at(np.array([*map(counts.cut_at, thresholds)])))
        self.is_plain, self._z = sampling_of(evaluation).is_plain, critical_value(level)
        self._wanted, self._likely = [*wanted], [*likely]
        self._room = max(WORK // (among * (evaluation.n_rows + OVERHEAD)), FEWEST_ANCHORS)

    def values(self, rate: str) -> Array:
        return find_rate(rate)(*self.cells)

    def is_exact(self, rate: str) -> Array:
        """Where its limits are not interpolated."""
        size, room = len(self.thresholds), self._room if rate in AMONG else self._room // PASSES
        exact = np.full(size, self.is_plain or size <= room)
        # A rate's worth changes fastest near the ends, where few rows lie on one side.
        near_end = np.geomspace(1, size, room // 3).astype(np.intp) - 1
        even = np.linspace(0, size - 1, room // 3).astype(np.intp)
        likely = self._likely if 2 * len(self._likely) <= room else []
        exact[[*near_end, *(-1 - near_end), *even, *self._wanted, *likely]] = True
        return exact

    def limits(self, *rates: str) -> dict[str, Array]:
        """The lower and the upper limit of each at every threshold.

        Any that is not a proportion needs specificity and sensitivity among them.
        """
        z, anchored = self._z * np.array([[-1], [1]]), self._anchored(rates)
        limits, sizes = dict[str, Array](), dict[str, Array]()
        for name in (name for name in rates if name in AMONG):
            share, total = self.values(name), self.cells[AMONG[name]].sum(axis=0)
            worth = np.ones((2, 1)) if self.is_plain else _worth(*anchored[name], share, total, z)
            limits[name] = wilson(share, total * worth, z)
            sizes[name] = total * np.where(share > 0.5, *worth)  # That of the longer reach.
        if others := [find_rate(name) for name in rates if name not in AMONG]:
            classes = np.clip([sizes["specificity"], sizes["sensitivity"]], 1e-9, None)
            rough = AlongCuts(self.cells, classes, self._z).limits
            for rate in others:
                found = *anchored[rate.name], self.values(rate.name), rough(rate)
                limits[rate.name] = _stretched(rate, *found)
        for name, (anchors, exact) in anchored.items():
            limits[name][:, anchors] = exact
        return limits

    def _anchored(self, rates: Sequence[str]) -> dict[str, tuple[Array, Array]]:
        """The anchors of each, and its limits there. The rows are split once for all rates."""
        masks = np.array([self.is_exact(name) & (not self.is_plain) for name in rates])
        exact = np.empty((len(rates), 2, len(self.thresholds)))
        for place in np.flatnonzero(masks.any(axis=0)).tolist():
            there = rates_of(self.evaluation.at(self.thresholds[place]), self.level)
            for which in np.flatnonzero(masks[:, place]).tolist():
                exact[which, :, place] = [*there[rates[which]].interval]
        return {
            name: (np.flatnonzero(mask), ends[:, mask])
            for name, mask, ends in zip(rates, masks, exact, strict=True)
        }


@np.errstate(divide="ignore", invalid="ignore")
def _worth(anchors: Array, exact: Array, share: Array, total: Array, z: Array) -> Array:
    """The rows that a unit of weight is worth to each limit: Wilson's equation, solved for them."""
    reach = abs(exact - share[anchors])
    worth = exact * (1 - exact) * (z / np.where(reach > 1e-12, reach, np.nan)) ** 2
    return _between(anchors, worth / total[anchors], len(share))


@np.errstate(divide="ignore", invalid="ignore")
def _stretched(rate: Rate, anchors: Array, exact: Array, value: Array, rough: Array) -> Array:
    """`rough` limits, which leave out how clusters tie the classes, fitted to the `exact` ones."""
    scale, back = (np.log, np.exp) if rate.kind == "ratio" else (np.array, np.array)
    centre, reach = scale(value), scale(rough) - scale(value)
    factors = (scale(exact) - centre[anchors]) / reach[:, anchors]
    # No cluster ties the classes at either end, where a rate may also have no limits to go by.
    places, inner = len(value), (anchors > 0) & (anchors < len(value) - 1)
    factors = np.pad(factors[:, inner], [(0, 0), (1, 1)], constant_values=1)
    limits = back(centre + reach * _between(np.r_[0, anchors[inner], places - 1], factors, places))
    return np.where(np.isfinite(reach), limits, rough).clip(*rate.bounds)


def _between(anchors: Array, factors: Array, size: int) -> Array:
    """Positive factors for both limits at every place, from those that the anchors have."""
    sides = np.zeros((2, size))
    for side, logs in zip(sides, np.log(factors), strict=True):
        if (known := np.isfinite(logs)).any():
            side[:] = np.exp(np.interp(np.arange(size), anchors[known], logs[known]))
    return sides
