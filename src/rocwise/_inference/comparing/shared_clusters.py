"""The correlation between statistics of groups that have clusters or strata in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.rows import Rows, Strata
from rocwise._inference.batch import TableStatistics
from rocwise._inference.bootstrap import Resampling, replicate
from rocwise._inference.design import bessel
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array
from rocwise._tables.cells import RowCells

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def group_correlation(first: Statistic, second: Statistic, plan: Resampling) -> float:
    """0 unless the two are of parts of one evaluation that share a cluster or a stratum."""
    is_defined = not np.isnan(first.value + second.value)
    factors = correlation_factors([first, second], plan) if is_defined else None
    return 0.0 if factors is None else float((factors @ factors.T)[0, 1].real.clip(-1, 1))


def share_clusters(statistics: Sequence[Statistic]) -> bool:
    """Whether they are of parts of one evaluation, and some have a cluster in common."""
    clusters = _cluster_columns(statistics)
    return clusters is not None and _overlap(clusters)


def correlation_factors(statistics: Sequence[Statistic], plan: Resampling) -> "csr_array | None":
    """A matrix whose rows' products are the correlations; None if the groups are independent.

    A row holds a statistic's influence summed by cluster or, if it has none, its deviations in
    resamples of the design. It has length 1, or is 0 if the statistic shows no spread.
    What the strata take off a covariance has imaginary columns, which keeps the matrix sparse.
    """
    statistics = [each.as_sampled() for each in statistics]
    clusters = _cluster_columns(statistics)
    if not (share_clusters(statistics) or _share_strata(statistics, clusters)):
        return None
    from scipy.sparse import csr_array

    if all(statistic.smooth for statistic in statistics):
        # Rows are never shared, so those of a group need just one column.
        units = clusters or list(np.arange(len(statistics))[:, None])
        width = max(own.max() for own in units) + 1
        pairs = [_unit_terms(each, own, width) for each, own in zip(statistics, units, strict=True)]
    else:
        resamples = np.arange(plan.n_resamples)
        pairs = [(each, resamples) for each in _deviations(statistics, clusters, plan)]
    terms, columns = zip(*pairs, strict=True)
    starts = np.cumsum([0, *map(len, terms)])
    return _of_length_one(csr_array((np.concatenate(terms), np.concatenate(columns), starts)))


def factors_of_each(batch: TableStatistics, chosen: Array) -> "csr_array | None":
    """The same for the tables under a mask, all at once."""
    if not batch.design.clustered:
        return None
    from scipy.sparse import csr_array

    tables = batch.data
    with np.errstate(divide="ignore", invalid="ignore"):  # A table may lack a class.
        varies = batch.design.at_rows(batch.has_spread())
        terms = np.where(varies, batch.line.influence * tables.rows.weights, 0)
    sums = csr_array((terms, (tables.codes, tables.rows.cluster)))[chosen]
    return _of_length_one(sums) if _overlap([sums.indices]) else None


def _of_length_one(factors: "csr_array") -> "csr_array":
    terms, starts = np.nan_to_num(factors.data), factors.indptr
    lengths = np.sqrt(np.add.reduceat(np.square(terms).real, starts[:-1]).clip(0))
    factors.data = terms / np.where(lengths > 0, lengths, np.inf).repeat(np.diff(starts))
    return factors


def _rows_of(statistic: Statistic) -> Rows:
    return statistic.cells.need_rows("Clustering")


def _overlap(sets: list[Array]) -> bool:
    return bool(np.bincount(np.concatenate(sets)).max() > 1)


def _cluster_columns(statistics: Sequence[Statistic]) -> list[Array] | None:
    """Each statistic's clusters, numbered alike for all and without gaps, if of one evaluation."""
    parts = [each.cells.rows and each.cells.rows.sampled for each in statistics]
    found = [(rows, rows.origin) for rows in parts if rows is not None and rows.origin is not None]
    if len(found) < len(parts) or any(own.column is not found[0][1].column for _, own in found):
        return None
    codes = [rows.summed.cluster_ids if rows.summed else own.codes for rows, own in found]
    numbers = np.unique(np.concatenate(codes), return_inverse=True)[1]
    return np.split(numbers, np.cumsum([len(each) for each in codes[:-1]]))


def _share_strata(statistics: Sequence[Statistic], clusters: list[Array] | None) -> bool:
    """A stratum's size is fixed, so the more that one group has of it, the less have the others."""
    strata = [each.design.strata for each in statistics if each.design.strata is not None]
    if len(strata) < len(statistics) or any(each.drawn is not strata[0].drawn for each in strata):
        return False
    if clusters is None:
        rows = sum(_rows_of(each).observations for each in statistics)
        if statistics[0].design.clustered or rows > strata[0].drawn.sum():  # Not separate parts.
            return False
    return _overlap([np.unique(each.codes) for each in strata])


def _unit_terms(statistic: Statistic, columns: Array, width: int) -> tuple[Array, Array]:
    """Terms whose squares add up to its variance, and their columns. Strata follow at `width`."""
    design = statistic.design
    sums, copies = design.unit_sums(statistic.line.influence if statistic.has_spread() else 0)
    if design.strata is None:
        return sums, columns
    stratum, drawn, _ = _rows_of(statistic).strata_of_units(clustered=design.clustered)
    terms = sums * np.sqrt(copies * bessel(drawn[stratum]))
    if not design.clustered:
        terms = np.sqrt(np.square(terms).sum(keepdims=True))
    strata, places = np.unique(stratum, return_inverse=True)
    taken_off = 1j * np.bincount(places, sums * copies) / np.sqrt(drawn[strata] - 1)
    return np.append(terms, taken_off), np.append(columns, width + strata)


def _joined(parts: list[Rows], clusters: list[Array] | None) -> Rows:
    """The parts' rows one after the other, in the design of the whole."""
    weights = np.concatenate([rows.weights for rows in parts])
    together = Rows(len(weights), weights)
    if clusters is not None:
        pairs = zip(clusters, parts, strict=True)
        together.cluster = np.concatenate([own[rows.cluster] for own, rows in pairs])
    elif copies := [rows.frequency for rows in parts if rows.frequency is not None]:
        together.frequency = np.concatenate(copies)
        together.sample_weight = weights / together.frequency
    if strata := [rows.strata for rows in parts if rows.strata is not None]:
        together.strata = Strata(np.concatenate([each.codes for each in strata]), strata[0].drawn)
    return together


def _deviations(
    statistics: Sequence[Statistic], clusters: list[Array] | None, plan: Resampling
) -> Array:
    """Shaped (statistics, resamples), and 0 where a resample leaves a statistic undefined."""
    parts = [_rows_of(statistic) for statistic in statistics]
    if any(rows.summed for rows in parts):
        raise InputError(
            "Between groups that share clusters, this test resamples their rows, which needs them "
            "in one place. Compare an area or a rate, or a sample of whole clusters in memory."
        )
    together, ends = _joined(parts, clusters), np.cumsum([rows.size for rows in parts[:-1]])

    def measure(totals: Array) -> Array:
        weights = np.split(totals[..., 0], ends, axis=1)
        return np.column_stack([s.line.under(w) for s, w in zip(statistics, weights, strict=True)])

    cells = RowCells.unclassified(together)
    values = np.ma.masked_invalid(replicate(cells, measure, plan).T)
    return (values - values.mean(axis=1, keepdims=True)).filled(0)
