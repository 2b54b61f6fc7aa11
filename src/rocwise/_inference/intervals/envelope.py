"""Limits for the height of a ROC curve near one cut.

The score region is swept along the curve, which allows for the uncertainty of both axes without
estimating a slope.
"""

import numpy as np

from rocwise._inference.intervals.rules import resolved, unseen_sag, wilson
from rocwise._inference.intervals.score import ScoreRegion
from rocwise._kernels.jit import Array
from rocwise._tables.sample import Trace


def region_at(sample: Trace, cut: int, dimensions: int = 2) -> ScoreRegion:
    return ScoreRegion.of(sample.split_at(sample.counts.threshold_of(cut)), dimensions)


def _raising(directions: Array) -> Array:
    """Those that no other beats both ways, about a quarter. One of them raises a curve most."""
    ranked = directions[:, directions[0].argsort()[::-1]]
    return ranked[:, ranked[1] <= np.minimum.accumulate(ranked[1])]


class Envelope:
    """Limits for the height of a ROC curve, or of its mirror image, near one cut.

    The curve crosses tied scores in a step, as a choice of cuts does, or else in a `straight` line.
    """

    def __init__(
        self, sample: Trace, cut: int, *, mirror: bool = False, straight: bool = False
    ) -> None:
        region = region_at(sample, cut)
        order = slice(None, None, -1 if mirror else 1)
        self.sizes, self._raising = region.sizes[order], _raising(region.directions[order])
        self.flagged, self.mirror, self.straight = sample.counts.flagged, mirror, straight

    def height(self, x: Array) -> Array:
        (fp, tp), last = self.flagged, self.flagged.shape[1] - 1
        if self.mirror:
            across, up, reached = tp, fp, (1 - x) * tp[-1]
            cut = tp.searchsorted(reached - 1e-15 * tp[-1])
        else:
            across, up, reached = fp, tp, x * fp[-1]
            cut = fp.searchsorted(reached + 1e-15 * fp[-1], "right") - 1
        height = up[cut]
        if self.straight:
            onward = np.maximum(cut - 1, 0) if self.mirror else np.minimum(cut + 1, last)
            run = np.where(onward == cut, 1, across[onward] - across[cut])
            height = height + (up[onward] - height) * (reached - across[cut]) / run
        return (1 - height / up[-1] if self.mirror else height / up[-1]).clip(0, 1)

    def limit(self, x: Array, z: Array) -> Array:
        """The highest plausible height at each x or, where z is negative, the lowest."""
        x, z = x[..., None], z[..., None]
        across, up = z * self._raising[0], z * self._raising[1]
        seen = (x + across * np.sqrt(x * (1 - x) / self.sizes[0])).clip(0, 1)
        heights = wilson(self.height(seen), self.sizes[1], -up)
        heights *= unseen_sag(x, self.sizes[0], np.maximum(-across, 0))
        return np.where(z[..., 0] < 0, heights.min(axis=-1), heights.max(axis=-1))

    def limits(self, x: float, z: float) -> tuple[float, float]:
        """The lowest and highest plausible height at x."""
        lowest, highest = self.limit(np.array(x), np.array([-z, z]))
        kept = 1 if self.straight else resolved(x, self.sizes[0])  # A step can be to 0.
        return lowest * kept, highest
