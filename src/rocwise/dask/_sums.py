"""Exact areas, means and variances of a table in ranges, from the ordinary formulas.

An area is a sum over columns. So it is the outline's area, plus what each range changes by
restoring its own columns. Elsewhere that shifts the gradient only by one constant for each class
before the range and another after it, so the variance follows from a few sums a range too.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocwise._inference.linearization import Linearization
from rocwise._kernels.jit import Array
from rocwise._streams.tallies import Tally
from rocwise._tables.sample import Sample
from rocwise.dask._sample import OwnSlopes, ThinTrace, View

Linearize = Callable[[Sample], Linearization]


class SumOf(NamedTuple):
    """A measure that is a sum over columns: an "area", or a "mean"."""

    linearize: Linearize
    kind: str = "area"


class Summed(NamedTuple):
    """The value and `spreads` of a Linearization of the whole table, and each range's slopes."""

    value: float
    spreads: Array
    slopes: list[OwnSlopes]


def powers_of(slopes: Array, own: Tally) -> Array:
    """Sums of powers 0 to 2, shaped (powers, 2, classes): by squared weights, and by weights."""
    sums = [
        [
            each.sum(axis=1),
            np.einsum("ck,ck->c", each, slopes),
            np.einsum("ck,ck,ck->c", each, slopes, slopes),
        ]
        for each in own.sums.reshape(-1, *slopes.shape)
    ]
    return np.stack((sums[-1], sums[0]), axis=1)


def shifted(value: float, slopes: Sequence[OwnSlopes], powers: Array, shifts: Array) -> Summed:
    """From what each range sees, and the constant for each class that this lacks."""
    (weights, firsts, seconds), gaps = powers.swapaxes(0, 1), shifts[:, None]
    spreads = (seconds + 2 * gaps * firsts + gaps**2 * weights).sum(axis=0).clip(0)
    return Summed(
        value, spreads, [partial(_plus, *each) for each in zip(slopes, shifts, strict=True)]
    )


def _plus(slopes: OwnSlopes, shifts: Array, view: View) -> Array:
    own = slopes(view)
    own += shifts[:, None]
    return own


class AreaPart(NamedTuple):
    """What one range adds to an area. Each array has an entry for each class."""

    change: float
    shift_before: Array
    shift_after: Array
    powers: Array  # Of the gradient over its own columns.


def own_area(area: Linearize, view: View) -> AreaPart:
    rough, fine = area(view.context.sample()), area(view.sample)
    slopes = fine.slopes()
    # The columns on either side, the second counted from the end. A missing one is never used.
    sides = [max(view.own.start - 1, 0), min(view.own.stop - slopes.shape[1], -1)]
    before, after = (slopes[:, sides] - rough.slopes()[:, sides]).T
    return AreaPart(
        fine.value - rough.value, before, after, powers_of(slopes[:, view.own], view.tally)
    )


def _area_slopes(area: Linearize, view: View) -> Array:
    return area(view.sample).slopes()[:, view.own]


def exact_area(trace: ThinTrace, area: Linearize, parts: Sequence[AreaPart] = ()) -> Summed:
    """The ranges are asked for their `parts`, unless those are known."""
    parts = parts or trace.ask(partial(own_area, area), description="Summing areas")
    changes, before, after, powers = map(np.array, zip(*parts, strict=True))
    shifts = np.zeros(before.shape)
    shifts[:-1] += before[:0:-1].cumsum(axis=0)[::-1]
    shifts[1:] += after[:-1].cumsum(axis=0)
    value = min(max(math.fsum([area(trace.context.sample()).value, *changes]), 0), 1)
    return shifted(value, [partial(_area_slopes, area)] * len(parts), powers, shifts)


def _own_mean(mean: Linearize, view: View) -> tuple[float, float, Array]:
    """The range's share of the weight, its own mean, and its slopes' `powers_of`."""
    line = mean(view.context.sample(view.tally))
    share = line.cells.totals.sum() / view.totals.sum()
    return share, line.value, powers_of(share * line.slopes(), view.tally)


def _mean_slopes(mean: Linearize, view: View) -> Array:
    line = mean(view.context.sample(view.tally))
    return line.slopes() * (line.cells.totals.sum() / view.totals.sum())


def exact_mean(trace: ThinTrace, mean: Linearize) -> Summed:
    """The weighted mean of the ranges' own."""
    answers = trace.ask(partial(_own_mean, mean), description="Summing losses")
    shares, values, powers = map(np.array, zip(*answers, strict=True))
    value = math.fsum(shares * values) / math.fsum(shares)
    with np.errstate(invalid="ignore"):  # An infinite loss has no variance.
        shifts = (values - value)[:, None] / trace.totals.sum()
        return shifted(value, [partial(_mean_slopes, mean)] * len(answers), powers, shifts)
