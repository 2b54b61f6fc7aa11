"""How the rows were sampled: their weights, clusters and strata, and which were left out."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from rocwise._common.errors import RowError
from rocwise._common.lazy import Remembering, lazy
from rocwise._data.containers import same_index
from rocwise._data.frames import Frame
from rocwise._data.images import Images
from rocwise._data.labels import Labels
from rocwise._kernels.jit import Array


class ClusterOrigin(NamedTuple):
    """Where a part's clusters come from: the whole's column, and the code of each there."""

    column: Array
    codes: Array


def occurrences(rows: Array, frequency: Array | None) -> int:
    """How often the rows under a mask occurred. One whose frequency is missing counts once."""
    times = rows if frequency is None else np.nan_to_num(frequency[rows], nan=1, posinf=1).clip(0)
    return int(times.sum())


def varies_within(codes: Array, values: Array, count: int) -> Array:
    """For each code, whether its rows differ in their values."""
    some = np.zeros(count, values.dtype)
    some[codes] = values
    return np.bincount(codes[values != some[codes]], minlength=count) > 0


class Strata(NamedTuple):
    """Each row's stratum, and the clusters or else rows that the whole sample drew from each."""

    codes: Array
    drawn: Array


class EstimatedWeights(Protocol):
    """How some rows came to stand for all that were sampled, as the uncensored do for a cohort.

    Their weights were estimated from all of those, so the others too have an influence.
    """

    @property
    def sampled(self) -> "Rows":
        """All the rows, with their own weights and design."""

    @property
    def places(self) -> Array:
        """The numbers, among those, of the rows that stand for them; ascending."""

    def carried(self, influence: Array) -> Array:
        """The influence of every sampled row, from that of these rows if weights were fixed."""

    def again(self, weights: Array) -> Array:
        """These rows' weights in resamples, given the sampled rows', one resample to a row."""

    def of_part(self, numbers: Array) -> "Rows":
        """The rows that stand for the sampled ones with these numbers, weighted anew."""

    def within(self, groups: list[Array]) -> "Rows":
        """`of_part` of each of these groups, as one set of rows."""

    @property
    def citations(self) -> tuple[str, ...]:
        """The sources of the method."""

    @property
    def notes(self) -> list[str]:
        """What a reader should know of the weights."""


class SummedRows(Protocol):
    """Sums over rows that lie elsewhere, for which a few `Rows` stand in.

    A value for each stand-in implies one for every real row, and these are sums of those. Their
    units are the clusters if `clustered`, and else the rows.
    """

    def total(self, values: Array) -> float:
        """The weighted sum."""

    def products(self, values: Array, *, clustered: bool) -> Array:
        """Of the units' sums within classes, shaped (classes, classes, values, values)."""

    def power_sum(self, values: Array, power: int, *, clustered: bool) -> float:
        """Of the units' sums."""

    def cluster_sums(self, values: Array) -> Array:
        """The weighted sum in each cluster, in the order of `cluster_ids`."""

    @property
    def cluster_ids(self) -> Array:
        """What the `codes` of a ClusterOrigin would be."""

    @property
    def clusters_of_class(self) -> Array:
        """In how many clusters each class occurs."""


class Subset(NamedTuple):
    """Where rows lie among more, as those on which one label of several is known."""

    sampled: "Rows"
    places: Array

    def carried(self, influence: Array) -> Array:
        """The influence of all the rows, of which the others have none."""
        whole = np.zeros(self.sampled.size)
        whole[self.places] = influence
        return whole

    def again(self, weights: Array) -> Array:
        return weights[:, self.places]


@dataclass(eq=False)
class Rows(Remembering):
    """The rows behind an evaluation. Estimates that share one `Rows` object are paired.

    Every weight is above zero, and cluster codes have no gaps.
    """

    size: int
    sample_weight: Array | None = None
    frequency: Array | None = None
    cluster: Array | None = None
    kept: Array | None = None  # A mask over the rows as given, if any was left out.
    dropped: int = 0  # Those of them that had a missing value.
    index: Any = None  # The pandas index of the rows as given.
    origin: ClusterOrigin | None = None  # Of the clusters of rows that were taken from others.
    crossing: Array | None = None  # Other clusters that cut across `cluster`, as users do months.
    strata: Strata | None = None
    frame: Frame | None = None  # The table that the rows as given came from, for later columns.
    images: Images | None = None  # If the rows as given are their pixels.
    estimated: EstimatedWeights | None = None
    outcome: str | None = None  # The name of the truth's column.
    subset: Subset | None = None
    summed: SummedRows | None = None  # If these only stand in for the real rows.
    dropped_times: int | None = None  # How often the dropped rows occurred, by their frequency.

    @property
    def sampled(self) -> "Rows":
        """The rows that were drawn: these, unless they stand for more. Groups divide those."""
        return self if self.estimated is None else self.estimated.sampled

    @property
    def places(self) -> Array:
        """The numbers of these rows among the `sampled`."""
        return np.arange(self.size) if self.estimated is None else self.estimated.places

    def are(self, other: "Rows") -> bool:
        """Whether both come from one call, and are the same rows with the same weights."""
        return self is other or (self.estimated is not None and self.estimated == other.estimated)

    @property
    def weight(self) -> Array | None:
        """What each row counts for, or None if each counts once."""
        if self.sample_weight is None or self.frequency is None:
            return self.frequency if self.sample_weight is None else self.sample_weight
        return self.remember("weight", partial(np.multiply, self.sample_weight, self.frequency))

    @property
    def weights(self) -> Array:
        """`weight`, with a 1 for each row if there is none."""
        return np.ones(self.size) if self.weight is None else self.weight

    @property
    def plain(self) -> bool:
        """Whether they are independent, of one population, and of equal weight."""
        return self.sample_weight is None and self.cluster is None and self.strata is None

    def strata_of_units(self, *, clustered: bool) -> tuple[Array, Array, Array]:
        """The stratum of each cluster or else row, and each stratum's units: drawn, and here."""
        assert self.strata is not None
        (stratum, drawn), copies = self.strata, self.frequency
        if clustered:
            stratum, copies = np.zeros(self.clusters, np.int64), None
            stratum[self.cluster] = self.strata.codes
        present = np.bincount(stratum, copies, len(drawn))
        as_drawn = clustered == (self.cluster is not None)
        return stratum, drawn if as_drawn else np.maximum(present, 2), present

    @lazy
    def clusters(self) -> int:
        """The number of clusters; 0 without any."""
        return 0 if self.cluster is None or not self.size else int(self.cluster.max()) + 1

    @property
    def observations(self) -> int:
        """The number of rows, each counted as often as its frequency says."""
        return self.size if self.frequency is None else int(self.frequency.sum())

    @property
    def size_as_given(self) -> int:
        return self.size if self.kept is None else len(self.kept)

    def keep(self, values: Array) -> Array:
        """From one value for each row as given, those of the rows in use."""
        return values if self.kept is None else values[self.kept]

    def keep_labels(self, labels: Labels) -> Labels:
        return labels if self.kept is None else labels.take(self.kept)

    def take(self, rows: Array) -> "Rows":
        """The rows with these numbers among the `sampled`, or those that stand for them."""
        if self.estimated is not None:
            return self.estimated.of_part(rows)
        weight, frequency, cluster = (
            None if column is None else column[rows]
            for column in (self.sample_weight, self.frequency, self.cluster)
        )
        strata = self.strata and Strata(self.strata.codes[rows], self.strata.drawn)
        if cluster is None or self.cluster is None:
            return Rows(len(rows), weight, frequency, strata=strata)
        codes, cluster = np.unique(cluster, return_inverse=True)
        origin = ClusterOrigin(self.cluster, codes)
        if self.origin is not None:
            origin = ClusterOrigin(self.origin.column, self.origin.codes[codes])
        return Rows(len(rows), weight, frequency, cluster, origin=origin, strata=strata)

    def only(self, places: Array) -> "Rows":
        """`take`, as if the others had been left out from the start. They still pair with these."""
        part, kept = self.take(places), np.zeros(self.size_as_given, np.bool_)
        kept[places if self.kept is None else np.flatnonzero(self.kept)[places]] = True
        part.kept, part.index, part.frame, part.subset = (
            kept,
            self.index,
            self.frame,
            Subset(self, places),
        )
        return part

    @property
    def whole(self) -> "Rows":
        """The rows on which these meet others from the same call."""
        return self.sampled if self.subset is None else self.subset.sampled

    def condition_on_cluster(self) -> None:
        """Let newly taken rows of one cluster speak for it alone, within which they vary freely."""
        for rows in (self, self.sampled):
            rows.cluster = rows.origin = rows.strata = None

    def same_as(self, other: "Rows") -> bool:
        """Whether these could be the same rows, though they came from different calls."""
        return self is other or (
            self.size == other.size
            and (self.estimated is None) == (other.estimated is None)
            and all(
                np.array_equal(getattr(self, column), getattr(other, column))
                for column in ("sample_weight", "frequency", "cluster", "kept")
            )
            and np.array_equal((self.strata or [0])[0], (other.strata or [0])[0])
            and (self.index is None or other.index is None or same_index(self.index, other.index))
        )

    def numbered_as_given(self) -> AbstractContextManager[None]:
        """Make errors about a row in use name its place among the rows as given."""
        return nullcontext() if self.kept is None else self._renumbering(self.kept)

    @staticmethod
    @contextmanager
    def _renumbering(kept: Array) -> Iterator[None]:
        try:
            yield
        except RowError as error:
            error.row = int(np.flatnonzero(kept)[error.row])
            error.args = (error.argument, error.row, error.problem, error.remedy)
            raise
