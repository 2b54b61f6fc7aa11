"""Average precision of a table in ranges, with the variance that it has in memory.

Its influences are not linear in the later columns, but depend on those only through four sums. So
one pass finds what each range adds to the sums, and a second starts each range from the true ones.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocwise._kernels.jit import Array
from rocwise._measures.ranking import sober_precision
from rocwise._tables import areas
from rocwise._tables.counts import running_totals
from rocwise._tables.sample import Sample
from rocwise.dask._runner import constant
from rocwise.dask._sample import OwnSlopes, ThinTrace, View
from rocwise.dask._sums import Summed, powers_of, shifted


class Precision(NamedTuple):
    """The value, its `sober_precision`, and the sums over the columns after each range."""

    value: float
    sober: float
    later: Array

    @classmethod
    def of(cls, trace: ThinTrace, parts: Sequence[Array]) -> "Precision":
        """From each range's `own_precision`."""
        changes, own = np.split(np.array(parts), [2], axis=1)
        rough = _values(trace.context.sample())
        value, sober = (math.fsum([*each]) for each in np.vstack((rough, changes)).T)
        later = np.zeros(own.shape)
        later[:-1] = own[:0:-1].cumsum(axis=0)[::-1]
        return cls(min(max(value, 0), 1), sober, later)

    def summed(self, trace: ThinTrace, effect: float | None = None) -> Summed:
        """If a row leaves as `effect` rows would. With 0, the influences are the gradient."""
        slopes = [partial(_influences, self.value, effect, later) for later in self.later]
        tasks = trace.asked(_own_powers, map(constant, slopes))
        powers = np.array(trace.need_ranges().runner.gather(tasks, "Summing precisions"))
        weight, total, _ = powers[:, :, 1].sum(axis=(0, 2))
        return shifted(self.value, slopes, powers, np.full((len(slopes), 2), -total / weight))


def own_precision(view: View) -> Array:
    """What a range changes in the two values of the outline, and adds to the sums."""
    sums = np.zeros(areas.LEVERAGE_SUMS)
    _jackknife(view, 0, None, sums)
    return np.append(_values(view.sample) - _values(view.context.sample()), sums)


def _values(sample: Sample) -> Array:
    value = float(areas.average_precision(sample.totals))
    return np.array([value, sober_precision(sample) if sample.weighted else value])


def _own_powers(view: View, slopes: OwnSlopes) -> Array:
    return powers_of(slopes(view), view.tally)


def _influences(value: float, effect: float | None, later: Array, view: View) -> Array:
    """At a range's columns, and not centred."""
    sums = np.append(later[:-1], 0)
    centred = _jackknife(view, value, effect, sums)
    return centred + sums[-1] / view.totals.sum()


def _jackknife(view: View, value: float, effect: float | None, sums: Array) -> Array:
    """Of a range's columns and an empty one after them, at which all rows are flagged."""
    own = np.pad(view.tally.sums, ((0, 0), (0, 1)))
    flagged = running_totals(own[:2])
    flagged += view.before[:, None]
    flagged[:, -1] = view.totals
    squares = own[2:] if view.tally.weighted else None
    if effect is not None:
        squares = effect * own[-2:]
    return areas.average_precision_jackknife(own[:2], value, squares, flagged, sums)[:, :-1]
