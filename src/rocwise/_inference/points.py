"""Statistics that are read off one point of the ROC curve, and limits for the curve's height.

These have no smooth gradient. Their intervals sweep the score region along the curve, which
allows for the uncertainty of both axes without estimating a slope.
"""

import numpy as np

from rocwise._core import areas
from rocwise._core.errors import check_fraction
from rocwise._core.lazy import lazy
from rocwise._core.rates import youden
from rocwise._core.sample import Sample
from rocwise._inference.areas import RocStatistic
from rocwise._inference.distributions import last_true
from rocwise._inference.score import ScoreRegion, wilson
from rocwise._inference.statistic import Limits
from rocwise._kernels.jit import Array


class Envelope:
    """Limits for the height of a ROC curve, or of its mirror image, near one cut."""

    def __init__(self, sample: Sample, cut: int, *, mirror: bool = False) -> None:
        region = ScoreRegion(sample.split_at(sample.counts.threshold_of(cut)), 2)
        order = slice(None, None, -1 if mirror else 1)
        self.sizes, self.directions = region.sizes[:2][order], region.directions[order]
        self.x, self.y = areas.roc_points(
            areas.mirrored(sample.totals) if mirror else sample.totals
        )

    def limits(self, x: Array | float, z: float) -> tuple[Array, Array]:
        """The lowest and highest plausible height at each x."""
        x, (across, up) = np.asarray(x)[..., None], z * self.directions
        seen = (x + across * np.sqrt(x * (1 - x) / self.sizes[0])).clip(0, 1)
        heights = wilson(self.y[self.x.searchsorted(seen + 1e-15, "right") - 1], self.sizes[1], -up)
        return heights.min(axis=-1), heights.max(axis=-1)


class RateAt(RocStatistic):
    """Sensitivity at a specificity or, in the mirror, specificity at a sensitivity."""

    def __init__(self, sample: Sample, least: float, *, mirror: bool) -> None:
        wanted, given = ("sensitivity", "specificity")[:: -1 if mirror else 1]
        self.sample, self.mirror = sample, mirror
        self.least = check_fraction(given, least, closed=True)

        def measure(totals: Array) -> Array:
            return areas.sensitivity_at(areas.mirrored(totals) if mirror else totals, self.least)

        super().__init__(f"{wanted} at {given} {least:g}", sample, measure, stratified=True)

    @lazy
    def envelope(self) -> Envelope:
        flagged = self.sample.counts.tp if self.mirror else self.sample.counts.fp
        share = self.least if self.mirror else 1 - self.least
        return Envelope(
            self.sample, int(flagged.searchsorted(share * flagged[-1])), mirror=self.mirror
        )

    def limits(self, z: float) -> Limits:
        low, high = self.envelope.limits(1 - self.least, z)
        return Limits(float(low), float(high), "score")


class EqualErrorRate(RocStatistic):
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        super().__init__(
            "equal error rate", sample, areas.equal_error_rate, stratified=True, better="lower"
        )

    @lazy
    def envelope(self) -> Envelope:
        return Envelope(self.sample, crossing_cut(self.sample))

    def limits(self, z: float) -> Limits:
        low = last_true(lambda x: bool(self.envelope.limits(x, z)[1] >= 1 - x), self.value, 0)
        high = last_true(lambda x: bool(self.envelope.limits(x, z)[0] <= 1 - x), self.value, 1)
        return Limits(low, high, "score")


def crossing_cut(sample: Sample) -> int:
    """The first cut whose FPR has reached its FNR."""
    fp, tp = sample.counts.flagged
    return int((fp / fp[-1] + tp / tp[-1]).searchsorted(1))


class Ks(RocStatistic):
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        super().__init__("KS", sample, areas.ks, stratified=True)

    @lazy
    def region(self) -> ScoreRegion:
        fpr, tpr = areas.roc_points(self.sample.totals)
        widest = self.sample.counts.threshold_of(int(np.abs(tpr - fpr).argmax()))
        return ScoreRegion(self.sample.split_at(widest), 2)

    def limits(self, z: float) -> Limits:
        sign = 1 if self.region.shares[1] >= self.region.shares[0] else -1
        # The widest of many gaps flatters itself, so the lower limit reaches further.
        further = z + 2 * self.region.sizes[:2].min() ** (-1 / 6)
        low = (sign * youden(*self.region.boundary(further))).min()
        high = np.abs(youden(*self.region.boundary(z))).max()
        return Limits(max(float(low), 0), min(float(high), 1), "score")
