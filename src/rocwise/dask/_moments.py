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


def moments_of(store: RowStore, features: Features, power: int = 2) -> Moments:
    """One pass over the rows, and with clusters one over their sums."""
    runner, receivers = store.runner, 0
    if store.clustered:
        receivers = min(math.ceil(store.size / store.plan.range_size), MOST_RECEIVERS)
    shared = constant((features, power, receivers, runner.folder))
    sums, found = runner.persist([task(_of_part, part, shared) for part in store.parts], "Summing")
    totals, lowest, highest, of_rows = zip(*(each for part in found for each in part), strict=True)
    of_clusters = None
    if receivers:
        tasks = [task(_of_clusters, each, power) for each in dealt(sums, receivers, runner)]
        of_clusters = _added(runner.gather(tasks, "Summing clusters"))
    runner.discard(sums)
    ends = np.min(lowest, axis=0), np.max(highest, axis=0)
    return Moments(np.sum(totals, axis=0), *ends, _added(of_rows), of_clusters)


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
            addresses = (halves["cluster"] >> 32) % receivers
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


def _of_clusters(pieces: Sequence[Array], power: int) -> UnitSums:
    records = joined(pieces)
    ids, codes = distinct_with_ranks(records["cluster"].copy(), descending=False)
    halves, count = codes + len(ids) * records["positive"], len(ids)
    sums = [np.bincount(halves, each, 2 * count).reshape(2, count) for each in records["sums"].T]
    present = np.count_nonzero(np.bincount(halves, minlength=2 * count).reshape(2, count), axis=1)
    products, powers = np.einsum("icn,jdn->cidj", sums, sums), (sums[0].sum(axis=0) ** power).sum()
    return UnitSums(products, powers, np.append(present, count))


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
        self._power_sums: dict[tuple[bytes, int], Moments] = {}

    @lazy
    def moments(self) -> Moments:
        return moments_of(self._store(), self._features)

    def _of(self, values: Array) -> Array:
        return self._factors(np.atleast_2d(values).astype(np.float64), self.moments)

    def total(self, values: Array) -> float:
        return float((self._of(values) * self.moments.totals).sum())

    def products(self, values: Array, *, clustered: bool) -> Array:
        factors, products = self._of(values), _units(self.moments, clustered).products
        return np.einsum("aci,cidj,bdj->cdab", factors, products, factors)

    def power_sum(self, values: Array, power: int, *, clustered: bool) -> float:
        if power == 2:
            return max(float(self.products(values, clustered=clustered).sum()), 0)
        (factors,) = self._of(values)
        if (key := (factors.tobytes(), power)) not in self._power_sums:
            combined = partial(_sum_of_features, self._features, factors)
            self._power_sums[key] = moments_of(self._store(), combined, power)
        return float(_units(self._power_sums[key], clustered).powers)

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


def _sum_of_features(features: Features, factors: Array, records: Array) -> Array:
    """One feature: a sum of others, with factors for each class."""
    negative, positive = np.einsum("ci,in->cn", factors, features(records))
    return np.where(records["positive"], positive, negative)[None]
