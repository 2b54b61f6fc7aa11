"""Concordance and the coefficient of predictive ability, as statistics."""

import math

import numpy as np

from rocwise._core.lazy import lazy
from rocwise._core.ordered_pairs import NumericSample, OrderedPairs
from rocwise._inference.rowwise import PairStatistic, RowCells, kish
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array

# A variance that rests on at least this many rows or clusters needs no score interval beside it.
ENOUGH_CARRIERS = 10


class Concordance(PairStatistic):
    label = "concordance"
    variance_method = "jackknife"

    def __init__(self, sample: NumericSample, cells: RowCells) -> None:
        self.sample = sample
        super().__init__(self.label, cells, self._observed(), ())

    @property
    def pairs(self) -> OrderedPairs:
        return self.sample.ordered

    def same_as(self, other: Statistic) -> bool:
        if not (isinstance(other, Concordance) and super().same_as(other)):
            return False
        return np.array_equal(self.pairs.ranks, other.pairs.ranks)

    def _observed(self) -> float:
        return self.sample.concordance

    def _of(self, weight: Array) -> float:
        return self.pairs.concordance(weight)

    @lazy
    def influences(self) -> Array:
        return self.pairs.as_given(self.pairs.concordance_influences(self.value))

    def reweighted(self, weights: Array) -> Array:
        return np.array([self._of(weight[self.pairs.order]) for weight in weights])

    def loads(self) -> Array:
        return self.pairs.as_given(self.pairs.partners)

    @property
    def score_size(self) -> float:
        """Near-misses of a continuous outcome involve most rows, however few pairs are wrong."""
        if 0 < self.value < 1 and self.has_spread():
            sums, copies = self.unit_sums(self.influences, clustered=True)
            if kish(sums**2, copies) >= ENOUGH_CARRIERS:
                return math.inf
        return super().score_size


class Cpa(Concordance):
    label = "CPA"

    def _observed(self) -> float:
        return self._of(self.pairs.weight)

    def _of(self, weight: Array) -> float:
        return self.pairs.cpa(weight)

    @lazy
    def influences(self) -> Array:
        return self.pairs.as_given(self.pairs.cpa_influences(self.value))
