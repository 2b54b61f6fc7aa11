"""Score intervals, which keep their width when a sample shows no errors.

A confusion matrix is three proportions: FPR, sensitivity and prevalence. Each is moved to its
Wilson limit at some number of standard errors. The moves whose squares add up to z squared form
a region, and a statistic's extremes over that region are its interval.
"""

from functools import cache
from typing import Any

import numpy as np

from rocwise._core.cells import Cells
from rocwise._inference.influence import cell_covariance, kish_size, unclustered
from rocwise._kernels.jit import Array

NEGATIVE = np.array([[True, True], [False, False]])
FLAGGED = np.array([[False, True], [False, True]])
# A design effect seen in a few errors leans on the worst case as if on this many more.
PRIOR_ERRORS = 2


def wilson(share: Any, size: Any, z: Any) -> Array:
    """Wilson's (1927) limit for a proportion: the lower for negative z, else the upper."""
    spread = z * np.sqrt(share * (1 - share) * size + z**2 / 4)
    limit = np.clip((share * size + z**2 / 2 + spread) / (size + z**2 + 1e-300), 0, 1)
    return np.where(z < 0, np.minimum(limit, share), np.maximum(limit, share))


def _gradient(cells: Cells, hits: Array, among: Array) -> tuple[float, Array]:
    total = cells.totals[among].sum()
    share = cells.totals[hits & among].sum() / total
    return float(share), among * (hits - share) / total


def credible_size(seen: Any, worst: Any, errors: float) -> Any:
    """An effective size between the one that a variance shows and the one of the worst design."""
    return (errors + PRIOR_ERRORS) / (errors / seen + PRIOR_ERRORS / worst)


def effective_size(cells: Cells, hits: Array, among: Array) -> float:
    """The number of plain rows that would measure the share of `hits` in `among` as precisely."""
    worst = kish_size(cells, among)
    if not worst or not (cells.weighted or cells.clustered):
        return worst
    share, gradient = _gradient(cells, hits, among)
    if not 0 < share < 1:
        return worst
    if cells.clustered:
        variance = float(cell_covariance(cells, gradient[None], stratified=False)[0, 0])
        # Clusters that happen to agree are not worth more than independent rows.
        variance = max(variance, share * (1 - share) / kish_size(unclustered(cells), among))
    else:
        variance = float((gradient**2 * cells.squares).sum())
    if not variance > 0:
        return worst
    seen = share * (1 - share) / variance
    return float(credible_size(seen, worst, seen * min(share, 1 - share)))


@cache
def unit_vectors(dimensions: int, *, coarse: bool = False) -> Array:
    """Directions that cover a circle or a sphere, the axes among them."""
    turn = np.linspace(0, 2 * np.pi, (48 if dimensions == 2 else 24) if coarse else 96, False)
    circle = np.array([np.cos(turn), np.sin(turn)])
    if dimensions == 3:
        tilt = np.linspace(-np.pi / 2, np.pi / 2, 13 if coarse else 41)[:, None]
        circle = np.array([*(circle[:, None] * np.cos(tilt)), np.sin(tilt) + 0 * turn])
    return circle.reshape(dimensions, -1).round(15)


class ScoreRegion:
    """The plausible FPR, sensitivity and, in 3 dimensions, prevalence of a confusion matrix."""

    def __init__(self, cells: Cells, dimensions: int) -> None:
        everyone = NEGATIVE | ~NEGATIVE
        parts = [(FLAGGED, NEGATIVE), (FLAGGED, ~NEGATIVE), (~NEGATIVE, everyone)]
        with np.errstate(divide="ignore", invalid="ignore"):
            shares, gradients = zip(*(_gradient(cells, *part) for part in parts), strict=True)
        # An absent class has size 0, so its proportion ranges over everything.
        self.shares = np.nan_to_num(shares, nan=0.5)
        self.sizes = np.array([effective_size(cells, *part) for part in parts])
        self.correlation_root = np.eye(dimensions)
        if cells.weighted or cells.clustered:
            slopes = np.nan_to_num(gradients[:dimensions])
            covariance = cell_covariance(cells, slopes, stratified=False)
            self.correlation_root = _root_of_correlation(covariance)
        self.directions = np.einsum("ij,jd->id", self.correlation_root, unit_vectors(dimensions))

    def boundary(self, z: float) -> tuple[Array, Array, Array, Array]:
        """Confusion matrices of total weight 1, as (tp, fp, fn, tn), all round the region."""
        count = len(self.directions)
        moved = wilson(self.shares[:count, None], self.sizes[:count, None], z * self.directions)
        fpr, tpr, prevalence = (*moved, self.shares[2])[:3]
        others = 1 - prevalence
        return tpr * prevalence, fpr * others, (1 - tpr) * prevalence, (1 - fpr) * others


def _root_of_correlation(covariance: Array) -> Array:
    spread = np.sqrt(np.diag(covariance))
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = np.nan_to_num(covariance / np.outer(spread, spread), posinf=0, neginf=0)
    np.fill_diagonal(correlation, 1)
    values, vectors = np.linalg.eigh(correlation)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T
