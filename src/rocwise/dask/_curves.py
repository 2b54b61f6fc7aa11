"""The curves of a table in ranges."""

from typing import Any, NoReturn

import numpy as np

from rocwise._core.numbers import as_floats
from rocwise._evaluations.calibration import CalibrationCurve, calibration_curve
from rocwise._evaluations.curve import Band, Curve
from rocwise._evaluations.display import Table
from rocwise._kernels.jit import Array
from rocwise.dask._sample import ThinSample, View, refuse
from rocwise.dask._statistics import near


class ThinnedCurve(Curve):
    """Some thousands of a curve's points, each of them exact."""

    _has_hull = True

    def auc(self) -> float:
        if self._area is None and self.title.endswith("(thinned)"):
            refuse("The area under this curve", "Use ev.auc() or ev.average_precision().")
        return super().auc()

    def hull(self) -> Curve:
        if not self._has_hull:
            refuse("A convex hull with so many corners")
        return super().hull()

    def smooth(self, *_: Any, **__: Any) -> NoReturn:
        refuse("Smoothing")

    def _roc_sample(self) -> NoReturn:
        refuse("A test of whole curves", "Compare their .auc().")


class BinnedCalibration(Curve):
    """The bins of a calibration curve. No line is fitted, since that needs the whole table."""

    def __init__(self, bins: CalibrationCurve) -> None:
        super().__init__(bins.kind, bins.title, bins.x_label, bins.y_label, bins.x, bins.y)
        self._bins = bins

    def band(self, level: float = 0.95, simultaneous: bool = False, *, x: Any = None) -> Band:
        return self._bins.band(level, simultaneous, x=x)

    def table(self) -> Table:
        return self._bins.table()

    @property
    def slope(self) -> NoReturn:
        refuse("A calibration slope or intercept")

    intercept = joint_intercept = slope


def binned_calibration(sample: ThinSample, bins: int, strategy: str) -> BinnedCalibration:
    """Find the cuts at the bins' edges, and give each column of the outline its mean score."""
    calibration_curve(sample, bins, strategy)  # It checks the options and the scores.
    edges, (negatives, positives) = np.arange(1, bins) / bins, sample.totals.sum(axis=1)
    if strategy == "uniform":
        sample = sample.with_thresholds(np.nextafter(edges, 1).tolist())
    else:
        shares = negatives / (negatives + positives), positives / (negatives + positives)
        sample = near(sample, shares, edges.tolist(), wide=False)
    outline = sample.context.outline
    means = outline.tally._replace(scores=np.concatenate(sample.ask(_mean_scores)))
    pooled = sample.context.sample(outline._replace(tally=means))
    return BinnedCalibration(calibration_curve(pooled, bins, strategy))


def _mean_scores(view: View) -> Array:
    """Of each column that the outline has for this range."""
    cuts, first = view.context.outline.cuts, view.outline.cuts[view.own.start]
    scores = as_floats(view.sample.counts.scores[view.own])
    weights = view.sample.totals[:, view.own].sum(axis=0)
    edges = cuts[(first <= cuts) & (cuts <= first + len(scores))] - first
    means = np.add.reduceat(scores * weights, edges[:-1]) / np.add.reduceat(weights, edges[:-1])
    return means.clip(scores[edges[1:] - 1], scores[edges[:-1]])  # Rounding must cross no edge.
