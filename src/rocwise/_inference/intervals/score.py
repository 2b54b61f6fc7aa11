"""Score intervals, which keep their width when a sample shows no errors.

A confusion matrix is three proportions: FPR, sensitivity and prevalence. Each is moved to its
Wilson limit at some number of standard errors. The moves whose squares add up to z squared form
a region, and a statistic's extremes over that region are its interval.

Shares also take the matrices of many groups or cuts. Each number is then an array.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._inference.cut_matrices import CutDesign, CutMatrices
from rocwise._inference.design import Design
from rocwise._inference.intervals.rules import PRIOR_WEIGHTED_ERRORS, credible_size, tilted, wilson
from rocwise._inference.matrices import Matrices, MatrixDesign
from rocwise._kernels.jit import Array, frozen
from rocwise._tables.cells import Cells

AnyCells = Cells | Matrices | CutMatrices
NEGATIVE = np.array([[True, True], [False, False]])
FLAGGED = np.array([[False, True], [False, True]])
# FPR, sensitivity and prevalence: the cells that each counts, and those among which it does.
PROPORTIONS = (FLAGGED, NEGATIVE), (FLAGGED, ~NEGATIVE), (~NEGATIVE, NEGATIVE | ~NEGATIVE)
CELL_AXES = 0, 1
# The directions in which a region is searched lie on a grid of so many.
LATITUDES, LONGITUDES = 41, 96
UNCORRELATED = {dimensions: frozen(np.eye(dimensions)) for dimensions in (2, 3)}


class Share(NamedTuple):
    """A proportion of `size` plain rows, whose odds weights then multiply by `tilt`.

    In a case-control sample, one more false alarm may outweigh many hits. So the limits of a PPV
    are found for the rows, and only then weighted.
    """

    of_rows: Any
    size: Any
    tilt: Any = 1.0

    @classmethod
    def of(cls, cells: AnyCells, hits: Array, among: Array) -> "Share":
        """The share of `hits` in `among`. Without rows its size is 0, so it could be anything."""
        hits, misses = _fitted(hits & among, cells), _fitted(among & ~hits, cells)
        tilt = _tilt(cells, hits, misses)
        counted = hits / tilt + misses
        weights = cells.totals * counted
        share = np.minimum(_ratio((weights * hits).sum(CELL_AXES), weights.sum(CELL_AXES), 0.5), 1)
        return cls(share, _effective_size(cells, share, hits, counted), tilt)

    @property
    def value(self) -> Any:
        return tilted(self.of_rows, self.tilt)

    def limit(self, z: Any) -> Array:
        """The lower limit for negative z, else the upper."""
        return tilted(wilson(self.of_rows, self.size, z), self.tilt)


def _fitted(mask: Array, cells: AnyCells) -> Array:
    return mask if isinstance(cells, Cells) else mask[..., None]


def _design_of(cells: AnyCells) -> Any:
    if isinstance(cells, Cells):
        return Design(cells)
    return MatrixDesign(cells) if isinstance(cells, Matrices) else CutDesign(cells)


def _ratio(above: Any, below: Any, otherwise: float) -> Any:
    """`otherwise` where nothing is below."""
    is_empty = below == 0
    return (above + otherwise * is_empty) / (below + is_empty)


def _tilt(cells: AnyCells, hits: Array, misses: Array) -> Any:
    """What a hit weighs against a miss on average, if each comes from one class alone; else 1."""
    hit_classes, miss_classes = hits.any(axis=1), misses.any(axis=1)
    if not (cells.weighted and hit_classes.sum() == miss_classes.sum() == 1):
        return 1.0
    weights = cells.totals.sum(axis=1) / np.maximum(cells.sizes, 1e-300)
    hit, miss = weights[hit_classes.argmax()], weights[miss_classes.argmax()]
    return _ratio(hit * (miss > 0), miss * (hit > 0), 1)


def _effective_size(cells: AnyCells, share: Any, hits: Array, counted: Array) -> Any:
    """The number of plain rows that would measure a share as precisely.

    `counted` says how much each cell's weight counts. The effect of weights and strata is judged
    first, and then the clusters', which at worst make each cluster worth one row.
    """
    design = _design_of(cells)
    kish = design.size_of_cells(counted)
    if cells.plain or not (varies := (share > 0) & (share < 1) & (kish > 0)).any():
        return kish
    gradient = counted * (hits - share) / (cells.totals * counted).sum(CELL_AXES)
    spread, rarer, alone = share * (1 - share), np.minimum(share, 1 - share), design.independent
    seen = spread / (gradient**2 * cells.squares).sum(CELL_AXES)
    if alone.needs_rows:
        seen /= design.remaining_share_of_cells(gradient)
    kish_of_rows = alone.size_of_cells(counted)
    errors = np.minimum(*(alone.size_of_cells(counted * side) for side in (hits, ~hits)))
    size = np.fmin(seen, credible_size(seen, kish_of_rows, errors, PRIOR_WEIGHTED_ERRORS))
    if design.clustered:
        worst, variance = size * kish / kish_of_rows, design.covariance(gradient[None])[0, 0]
        # Clusters that happen to agree are not worth more than independent rows.
        clustered = size / np.maximum(variance * seen / spread, 1)
        size = np.where(
            np.isnan(variance), worst, credible_size(clustered, worst, clustered * rarer)
        )
    return np.where(varies, size, kish)[()]


@cache
def unit_vectors(dimensions: int, *, coarse: bool = False) -> Array:
    """Directions that cover a circle or a sphere, the axes among them."""
    turns = LONGITUDES if not coarse else 48 if dimensions == 2 else 24
    longitude = np.linspace(0, 2 * np.pi, turns, endpoint=False)
    vectors = np.array([np.cos(longitude), np.sin(longitude)])
    if dimensions == 3:
        latitude = np.linspace(-np.pi / 2, np.pi / 2, 13 if coarse else LATITUDES)[:, None]
        x, y = vectors[:, None] * np.cos(latitude)
        vectors = np.array(np.broadcast_arrays(x, y, np.sin(latitude)))
    return vectors.reshape(dimensions, -1).round(15)


def expected_cells(fpr: Any, tpr: Any, prevalence: Any) -> tuple[Array, Array, Array, Array]:
    """(tp, fp, fn, tn) of total weight 1."""
    others = 1 - prevalence
    return tpr * prevalence, fpr * others, (1 - tpr) * prevalence, (1 - fpr) * others


class ScoreRegion:
    """The plausible FPR, sensitivity and, in 3 dimensions, prevalence of a confusion matrix."""

    def __init__(self, shares: Sequence[Share], correlation_root: Array) -> None:
        self.fpr, self.tpr, self.prevalence = shares
        self.sizes = np.array([self.fpr.size, self.tpr.size])
        self.correlation_root = correlation_root

    @lazy
    def directions(self) -> Array:
        root = self.correlation_root
        return np.einsum("...ij,jd->i...d", root, unit_vectors(root.shape[-1]))

    @classmethod
    def of(cls, cells: AnyCells, dimensions: int) -> "ScoreRegion":
        return cls(*_shares_and_root(cells, dimensions))

    @classmethod
    def of_each(cls, cells: Matrices, dimensions: int, blocks: Iterable[Array]) -> Iterator[Self]:
        """For a block of groups at a time, whose numbers are shaped (groups, 1)."""
        shares, roots = _shares_and_root(cells, dimensions)
        numbers = np.array([np.broadcast_arrays(*share) for share in shares])[..., None]
        for groups in blocks:
            own = [Share(*each) for each in numbers[:, :, groups]]
            yield cls(own, roots if cells.plain else roots[groups])

    def boundary(self, z: Any) -> tuple[Array, Array, Array, Array]:
        """Confusion matrices of total weight 1, as (tp, fp, fn, tn), all round the region."""
        root, shares = self.correlation_root, (self.fpr, self.tpr, self.prevalence)
        is_round = root is UNCORRELATED[root.shape[-1]]
        moves = _distinct_moves(len(root)) if is_round else [(m, None) for m in self.directions]
        limits = [None, None, self.prevalence.value]
        for axis, (steps, places) in enumerate(moves):
            found = shares[axis].limit(z * steps)
            limits[axis] = found if places is None else found.take(places, axis=-1)
        return expected_cells(*limits)


@cache
def _distinct_moves(dimensions: int) -> list[Any]:
    """Along each axis, and every direction's place among them. Each occurs four times or more."""
    return [np.unique(moves, return_inverse=True) for moves in unit_vectors(dimensions)]


def _shares_and_root(cells: AnyCells, dimensions: int) -> tuple[list[Share], Array]:
    shares = [Share.of(cells, *masks) for masks in PROPORTIONS]
    if cells.plain:
        return shares, UNCORRELATED[dimensions]
    slopes = [
        _fitted(among, cells) * (_fitted(hits, cells) - share.value)
        for share, (hits, among) in zip(shares, PROPORTIONS[:dimensions], strict=False)
    ]
    covariance = _design_of(cells).covariance(
        _ratio(np.array(slopes), cells.totals.sum(CELL_AXES), 0)
    )
    return shares, _root_of_correlation(covariance.T)


def _root_of_correlation(covariance: Array) -> Array:
    """Of a matrix of shares, or of a stack of them. One that varies by rounding alone has none."""
    spread = np.sqrt(np.einsum("...ii->...i", covariance).clip(0))
    spread[spread < 1e-15] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = covariance / (spread[..., None] * spread[..., None, :])
    correlation = np.nan_to_num(correlation, posinf=0, neginf=0)
    np.einsum("...ii->...i", correlation)[:] = 1
    values, vectors = np.linalg.eigh(correlation)
    return vectors * np.sqrt(values.clip(0))[..., None, :] @ vectors.mT
