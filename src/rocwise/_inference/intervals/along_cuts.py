"""The default intervals of F1, MCC, J or a likelihood ratio, for a thousand cuts at once.

The rules are those of `score.py`, for rows that are independent.
"""

from typing import Any

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.intervals.rules import ENOUGH_IN_A_CELL, log_limits, ratio_limits
from rocwise._inference.intervals.score import (
    LATITUDES,
    LONGITUDES,
    Share,
    expected_cells,
    unit_vectors,
)
from rocwise._kernels.jit import Array
from rocwise._tables.rates import Rate

STRIDES = 12, 6, 3, 2, 1, 1
NEIGHBOURS = np.mgrid[-1:2, -1:2].reshape(2, 9, 1)


class AlongCuts:
    """`sizes` are the plain rows that the negatives and the positives are worth at each cut."""

    def __init__(self, cells: Array, sizes: Array, z: float) -> None:
        self.cells, self.sizes, self.z = cells, sizes, z
        (tp, fp, fn, tn), rows = cells, sizes.sum(axis=0)
        self.fpr, self.tpr = Share(fp / (fp + tn), sizes[0]), Share(tp / (tp + fn), sizes[1])
        self.prevalence = Share(sizes[1] / rows, rows, (tp + fn) / (fp + tn) * sizes[0] / sizes[1])

    def limits(self, rate: Rate) -> Array:
        """Shaped (2, cuts)."""
        if rate.depends_on_prevalence:
            reached = np.array([self._climbed(rate, sign) for sign in (-1, 1)])
        else:
            reached = rate(*self._circle)
        value = rate(*self.cells)
        limits = np.array([end(end.reduce(reached), value) for end in (np.fmin, np.fmax)])
        return self._with_logs(rate, limits) if rate.kind == "ratio" else limits

    def _towards(self, fpr: Array, tpr: Array, prevalence: Any = 0) -> tuple[Array, ...]:
        z = self.z
        return expected_cells(
            self.fpr.limit(z * fpr), self.tpr.limit(z * tpr), self.prevalence.limit(z * prevalence)
        )

    @lazy
    def _circle(self) -> tuple[Array, ...]:
        return self._towards(*unit_vectors(2)[..., None])

    def _climbed(self, rate: Rate, sign: int) -> Array:
        """The extreme over the sphere's directions, which has one peak, without trying them all."""
        sphere, cuts = unit_vectors(3).reshape(3, LATITUDES, LONGITUDES), self.cells.shape[1]
        # It starts where sensitivity and specificity move alike, and the prevalence stays.
        place = np.tile([[LATITUDES // 2], [LONGITUDES * (5 - 2 * sign) // 8]], cuts)
        for stride in STRIDES:
            up, around = tried = place[:, None] + stride * NEIGHBOURS
            values = rate(
                *self._towards(*sphere[:, up.clip(0, LATITUDES - 1), around % LONGITUDES])
            )
            best = np.fmax(sign * values, -np.inf).argmax(axis=0), np.arange(cuts)
            place = tried[:, *best]
        return values[best]

    def _with_logs(self, rate: Rate, limits: Array) -> Array:
        """The log interval, in place of the score's `limits` wherever no cell is empty."""
        full = np.flatnonzero(self.cells.all(axis=0))
        (tp, fp, fn, tn), sizes = self.cells[:, full], self.sizes[:, full]
        rows = np.array([[fp, tp], [tn, fn]]) * sizes / [fp + tn, tp + fn]
        counted = (
            rows[0] if rate.better == "higher" else rows[1]
        )  # The flagged, or else the spared.
        # However light a cell's rows are, it varies no more than a single one does.
        errors = np.sqrt((1 / counted.clip(1) - 1 / sizes).clip(0).sum(axis=0))
        numbers = np.array([rate(tp, fp, fn, tn), errors, rows.min(axis=(0, 1))]).tolist()
        for at, value, error, fewest in zip(full.tolist(), *numbers, strict=True):
            log = log_limits(value, value * error, self.z)
            is_enough = fewest >= ENOUGH_IN_A_CELL
            limits[:, at] = log if is_enough else ratio_limits(log, tuple(limits[:, at]), fewest)
        return limits
