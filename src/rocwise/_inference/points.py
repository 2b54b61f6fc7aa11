"""Statistics that are read off one point of the ROC curve, and limits for the curve's height.

These have no smooth gradient. Their intervals sweep the score region along the curve, which
allows for the uncertainty of both axes without estimating a slope.
"""

import math
from bisect import bisect_left

import numpy as np

from rocwise._core import areas
from rocwise._core.errors import check_fraction
from rocwise._core.lazy import lazy
from rocwise._core.rates import youden
from rocwise._core.sample import Sample
from rocwise._inference.areas import RocStatistic
from rocwise._inference.score import ScoreRegion, wilson
from rocwise._inference.statistic import Limits
from rocwise._kernels.jit import Array


class Envelope:
    """Limits for the height of a ROC curve, or of its mirror image, near one cut.

    The curve crosses tied scores in a step, as a choice of cuts does, or else in a `straight` line.
    """

    def __init__(
        self, sample: Sample, cut: int, *, mirror: bool = False, straight: bool = False
    ) -> None:
        region = ScoreRegion(sample.split_at(sample.counts.threshold_of(cut)), 2)
        order = slice(None, None, -1 if mirror else 1)
        self.sizes, self.directions = region.sizes[:2][order], region.directions[order]
        self.flagged, self.mirror, self.straight = sample.counts.flagged, mirror, straight

    def _height(self, x: Array) -> Array:
        (fp, tp), last = self.flagged, self.flagged.shape[1] - 1
        if self.mirror:
            across, up, reached = tp, fp, (1 - x) * tp[-1]
            cut = tp.searchsorted(reached - 1e-15 * tp[-1])
        else:
            across, up, reached = fp, tp, x * fp[-1]
            cut = fp.searchsorted(reached + 1e-15 * fp[-1], "right") - 1
        height = up[cut]
        if self.straight:
            onward = (cut + (-1 if self.mirror else 1)).clip(0, last)
            run = np.where(onward == cut, 1, across[onward] - across[cut])
            height = height + (up[onward] - height) * (reached - across[cut]) / run
        return (1 - height / up[-1] if self.mirror else height / up[-1]).clip(0, 1)

    def limits(self, x: Array | float, z: float) -> tuple[Array, Array]:
        """The lowest and highest plausible height at each x."""
        x, (across, up) = np.asarray(x)[..., None], z * self.directions
        seen = (x + across * np.sqrt(x * (1 - x) / self.sizes[0])).clip(0, 1)
        heights = wilson(self._height(seen), self.sizes[1], -up)
        # No row shows the curve before the first false alarm. A concave one lies above its chord.
        unseen = wilson(0, self.sizes[0], np.maximum(-across, 0))
        heights *= np.divide(x, unseen, out=np.ones(heights.shape), where=x < unseen)
        return heights.min(axis=-1), heights.max(axis=-1)


class RateAt(RocStatistic):
    """Sensitivity at a specificity or, in the mirror, specificity at a sensitivity."""

    def __init__(self, sample: Sample, least: float, *, mirror: bool) -> None:
        wanted, given = ("sensitivity", "specificity")[:: -1 if mirror else 1]
        self.sample, self.mirror = sample, mirror
        self.least = least = check_fraction(given, least, closed=True)

        def measure(totals: Array) -> Array:
            return areas.sensitivity_at(areas.mirrored(totals) if mirror else totals, least)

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
        return Envelope(self.sample, crossing_cut(self.sample), straight=True)

    def limits(self, z: float) -> Limits:
        # Zoom in on both places where the line of equal errors leaves the envelope.
        inner, outer, ends = np.full(2, self.value), np.array([0.0, 1.0]), np.arange(2)
        for _ in range(7):
            rates = np.linspace(inner, outer, 17)
            lowest, highest = self.envelope.limits(rates, z)
            plausible = np.where(ends, lowest <= 1 - rates, highest >= 1 - rates)
            last = plausible[1:-1].cumprod(axis=0).sum(axis=0)
            inner, outer = rates[last, ends], rates[last + 1, ends]
        low, high = inner.tolist()
        return Limits(low, high, "score")


def crossing_cut(sample: Sample) -> int:
    """The first cut whose FPR has reached its FNR."""
    fp, tp = sample.counts.flagged
    return bisect_left(range(len(fp)), 1, key=lambda cut: fp[cut] / fp[-1] + tp[cut] / tp[-1])


class Ks(RocStatistic):
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        super().__init__("KS", sample, areas.ks, stratified=True)

    @lazy
    def region(self) -> ScoreRegion:
        counts = self.sample.counts
        widest = np.abs(counts.rates([youden])).argmax()
        return ScoreRegion(self.sample.split_at(counts.threshold_of(int(widest))), 2)

    def limits(self, z: float) -> Limits:
        sign = 1 if self.region.shares[1] >= self.region.shares[0] else -1
        # The widest of many gaps flatters itself, by a number of standard errors that falls with
        # the cube root of the signal. The factor gives Kolmogorov's limit where there is none.
        signal = 2 * self.value / math.sqrt((1 / self.region.sizes[:2]).sum())
        flattery = 1.1 * max(signal, 1) ** (-1 / 3)
        # Ties leave fewer gaps to choose from, so the upper limit cannot count on all of it.
        untied = min(self.sample.totals.shape[1] / self.region.sizes[:2].sum(), 1)
        low = (sign * youden(*self.region.boundary(z + flattery))).min()
        high = np.abs(youden(*self.region.boundary(z - min(flattery * untied, z) / 2))).max()
        return Limits(max(float(low), 0), min(float(high), 1), "score")
