"""Sums of products over kept rows and their clusters, and the stand-in rows that they serve.

Each row has a few features. Whatever the inference asks of the rows is linear in those, so their
products, summed once, answer all its questions up to variances.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._data.ranks import distinct_with_ranks
from rocwise._data.rows import Rows
from rocwise._kernels.jit import Array
from rocwise.dask._dealing import MOST_RECEIVERS, Divided, dealt, joined
from rocwise.dask._loading import RowStore
from rocwise.dask._records import Kept, fetch
from rocwise.dask._rows import rows_of_records
from rocwise.dask._runner import constant, task

# From records to their features, shaped (features, rows).
Features = Callable[[Array], Array]
# Odd and near 2^64 over the golden ratio, so that ids in even steps spread over all receivers.
MIX = np.int64(-0x61C8864680B583EB)
# Products that cancel to less, as those of two models that rank alike, keep too few digits.
LEAST_SHARE_LEFT = 1e-7
# A test between groups that share clusters brings at most so many rows or clusters to the client.
MOST_FETCHED = 1 << 24
TOO_MANY_SHARED = (
    "A test between groups that may share clusters needs their clusters in one place, and these "
    "are too many. Go by the groups' own intervals, or evaluate a sample of whole clusters."
)


class UnitSums(NamedTuple):
    """Over rows, or over clusters: of each unit's weighted features within each class."""

    products: Array  # Shaped (classes, features, classes, features).
    powers: float  # Of the first feature, whatever the class.
    occurring: Array  # The units that have the negative class, the positive, and either.


class Moments(NamedTuple):
    """All that one pass learns of some features."""

    totals: Array  # Shaped (classes, features), as are the next two.
    lowest: Array
    highest: Array
    of_rows: UnitSums
    of_clusters: UnitSums | None


class ClusterTotals(NamedTuple):
    """Each cluster's weighted features, shaped (features, classes, clusters)."""

    ids: Array
    sums: Array
    occurring: Array  # In how many each class is.

    @classmethod
    def of(cls, pieces: Sequence[Array]) -> "ClusterTotals":
        records = joined(pieces)
        ids, codes = distinct_with_ranks(records["cluster"].copy(), descending=False)
        halves, count = codes + len(ids) * records["positive"], len(ids)
        terms = *records["sums"].T, None
        *sums, sizes = (np.bincount(halves, each, 2 * count).reshape(2, count) for each in terms)
        return cls(ids, np.array(sums, float), np.count_nonzero(sizes, axis=1))


def moments_of(store: RowStore, features: Features, power: int = 2) -> Moments:
    of_tables, of_clusters = _summed(store, features, power, partial(_of_clusters, power))
    totals, lowest, highest, of_rows = zip(*of_tables, strict=True)
    ends = np.min(lowest, axis=0), np.max(highest, axis=0)
    units = _added(of_rows), _added(of_clusters) if of_clusters else None
    return Moments(np.sum(totals, axis=0), *ends, *units)


def _summed(
    store: RowStore, features: Features, power: int, reduce: Callable[[Sequence[Array]], Any]
) -> tuple[list[Any], list[Any]]:
    """One pass over the rows; and with clusters one that reduces their sums, some at a time."""
    runner, receivers, reduced = store.runner, 0, []
    if store.clustered:
        receivers = min(math.ceil(store.size / store.plan.range_size), MOST_RECEIVERS)
    shared = constant((features, power, receivers, runner.folder))
    sums, found = runner.persist([task(_of_part, part, shared) for part in store.parts], "Summing")
    if receivers:
        tasks = [task(reduce, each) for each in dealt(sums, receivers, runner)]
        reduced = runner.gather(tasks, "Summing clusters")
    runner.discard(sums)
    return [each for part in found for each in part], reduced


def _added(parts: Sequence[UnitSums]) -> UnitSums:
    return UnitSums(*(np.sum(each, axis=0) for each in zip(*parts, strict=True)))


def _of_part(
    tables: Sequence[Kept], shared: tuple[Features, int, int, Path | None]
) -> tuple[list[Divided], list[tuple[Any, ...]]]:
    (features, power, receivers, folder), sums, found = shared, [], []
    for records in map(fetch, tables):
        rows, values = rows_of_records(records), features(records)
        once = values if rows.sample_weight is None else values * rows.sample_weight
        terms = once if rows.frequency is None else once * rows.frequency
        positive, width = records["positive"].copy(), len(values)
        totals, ends = np.zeros((2, width)), np.zeros((2, 2, width))
        products = np.zeros((2, width) * 2)
        for side, members in enumerate(map(np.flatnonzero, (~positive, positive))):
            own = values.take(members, axis=1)
            left = own if once is values else once.take(members, axis=1)
            right = left if terms is once else terms.take(members, axis=1)
            totals[side] = right.sum(axis=1)
            ends[:, side] = own.min(axis=1, initial=np.inf), own.max(axis=1, initial=-np.inf)
            products[side, :, side] = np.einsum("in,jn->ij", left, right)
        powers = 0.0 if power == 2 else (math.prod([once[0]] * (power - 1)) * terms[0]).sum()
        found.append((totals, *ends, UnitSums(products, powers, np.zeros(3))))
        if receivers:
            halves = _by_cluster(records["cluster"].copy(), positive, terms)
            addresses = (halves["cluster"] * MIX >> 32) % receivers
            sums.append(Divided.by(addresses, receivers, halves, folder))
    return sums, found


def _by_cluster(ids: Array, positive: Array, terms: Array) -> Array:
    """A record of sums for each class that occurs in each cluster."""
    ids, codes = distinct_with_ranks(ids, descending=False)
    halves = 2 * codes + positive
    present = np.flatnonzero(np.bincount(halves))
    records = np.empty(
        len(present), [("cluster", "i8"), ("sums", "f8", (len(terms),)), ("positive", "?")]
    )
    records["cluster"], records["positive"] = ids.take(present >> 1), present & 1
    for place, each in enumerate(terms):
        records["sums"][:, place] = np.bincount(halves, each).take(present)
    return records


def _of_clusters(power: int, pieces: Sequence[Array]) -> UnitSums:
    ids, sums, occurring = ClusterTotals.of(pieces)
    products, powers = np.einsum("icn,jdn->cidj", sums, sums), (sums[0].sum(axis=0) ** power).sum()
    return UnitSums(products, powers, np.append(occurring, len(ids)))


class StandIns:
    """The `SummedRows` of some features.

    `store` gives the rows when they are first needed.
    `factors` turns values of the stand-ins into those of the features that give every real row its
    value, shaped (values, classes, features). It may use the moments.
    """

    def __init__(
        self,
        store: Callable[[], RowStore],
        features: Features,
        factors: Callable[[Array, Moments], Array],
    ) -> None:
        self._store, self._features, self._factors = store, features, factors
        self._combined: dict[tuple[bytes, int], Moments] = {}

    @lazy
    def moments(self) -> Moments:
        return moments_of(self._store(), self._features)

    def _of(self, values: Array) -> Array:
        return self._factors(np.atleast_2d(values).astype(np.float64), self.moments)

    def total(self, values: Array) -> float:
        return float((self._of(values) * self.moments.totals).sum())

    def products(self, values: Array, *, clustered: bool) -> Array:
        factors, products = self._of(values), _units(self.moments, clustered).products
        found = np.einsum("aci,cidj,bdj->cdab", factors, products, factors)
        gross = np.einsum("aci,cidj,adj->a", abs(factors), abs(products), abs(factors))
        if (np.einsum("cdaa->a", found) < LEAST_SHARE_LEFT * gross).any():
            return self._of_combined(factors, 2, clustered).products.transpose(0, 2, 1, 3)
        return found

    def power_sum(self, values: Array, power: int, *, clustered: bool) -> float:
        if power == 2:
            return max(float(self.products(values, clustered=clustered).sum()), 0)
        return float(self._of_combined(self._of(values), power, clustered).powers)

    def _of_combined(self, factors: Array, power: int, clustered: bool) -> UnitSums:
        """By another pass, which adds up the features in each row before it multiplies them."""
        if (key := (factors.tobytes(), power)) not in self._combined:
            combined = partial(_sums_of_features, self._features, factors)
            self._combined[key] = moments_of(self._store(), combined, power)
        return _units(self._combined[key], clustered)

    @lazy
    def _by_cluster(self) -> tuple[Array, Array]:
        if _units(self.moments, True).occurring[2] > MOST_FETCHED:
            raise InputError(TOO_MANY_SHARED)
        _, found = _summed(self._store(), self._features, 2, ClusterTotals.of)
        ids, sums, _ = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
        return ids, sums

    def cluster_sums(self, values: Array) -> Array:
        return np.einsum("ci,icn->n", self._of(values)[0], self._by_cluster[1])

    @property
    def cluster_ids(self) -> Array:
        return self._by_cluster[0]

    @property
    def clusters_of_class(self) -> Array:
        return _units(self.moments, True).occurring[:2]


class StandInRows(Rows):
    """Their clusters are counted when asked for, by the pass that gives all their other sums."""

    summed: StandIns

    @lazy
    def clusters(self) -> int:
        return 0 if self.cluster is None else int(_units(self.summed.moments, True).occurring[2])


def _units(moments: Moments, clustered: bool) -> UnitSums:
    return moments.of_clusters if clustered and moments.of_clusters else moments.of_rows


def _sums_of_features(features: Features, factors: Array, records: Array) -> Array:
    """Features that are sums of others, with factors for each class."""
    negative, positive = np.einsum("aci,in->can", factors, features(records))
    return np.where(records["positive"], positive, negative)
