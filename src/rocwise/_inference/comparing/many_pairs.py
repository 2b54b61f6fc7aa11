"""Pairs whose sums over rows are taken together: of many models, or within many groups.

They serve differences of smooth statistics. `Pair` itself serves all else.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from rocwise._common.lazy import Remembering, lazy
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.contrasts import Scale
from rocwise._inference.comparing.gate import row_effect
from rocwise._inference.comparing.pair import Pair, PairTraits
from rocwise._inference.comparing.paired import Spread, gap_line, smooth_spread
from rocwise._inference.comparing.paired_rates import generalized_score, matched_counts
from rocwise._inference.comparing.several import GapMoments, gap_moments
from rocwise._inference.entries import TableEntries
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array

# A difference that varies less than this, against its terms, would lose digits in their covariance.
LEAST_SHARE_OF_VARIANCE = 1e-4


class Crowd:
    """Many statistics of one measure and the same rows. One covariance matrix serves all pairs."""

    def __init__(self, statistics: list[Statistic]) -> None:
        self.statistics, self.traits = statistics, PairTraits(statistics[:2])
        self.row_effect = cache(lambda place: float(row_effect(statistics[place])))

    @classmethod
    def of(cls, statistics: list[Statistic]) -> "Crowd | None":
        """None unless they are alike in all but their scores."""
        lead = statistics[0]
        rows = lead.cells.rows
        if rows is None or rows.summed is not None or rows.crossing is not None:
            return None

        def is_alike(each: Statistic) -> bool:
            own = each.cells.rows
            if not (type(each) is Statistic and each.smooth and own and rows.are(own)):
                return False
            return _kind(each) == _kind(lead) and each.cells.has_classes_of(lead.cells)

        return cls(statistics) if all(map(is_alike, statistics)) else None

    @lazy
    def covariance(self) -> list[list[float]]:
        lead = self.statistics[0]
        influences = np.array([each.line.influence for each in self.statistics])
        within = lead.line.within_classes
        return lead.design.row_covariance(influences, within_classes=within).tolist()


def _kind(statistic: Statistic) -> tuple[Any, ...]:
    measure = statistic.measure
    return measure.label, measure.bounds, id(measure.proportion), statistic.line.within_classes


class PairInCrowd(Pair):
    def __init__(self, crowd: Crowd, first: int, second: int) -> None:
        super().__init__([crowd.statistics[first], crowd.statistics[second]], crowd.traits)
        self._crowd, self._places = crowd, (first, second)

    def spread(self, scale: Scale, plan: Resampling | None) -> Spread:
        covariance, (first, second) = self._crowd.covariance, self._places
        own = covariance[first][first] + covariance[second][second]
        variance = own - 2 * covariance[first][second]
        if not variance > LEAST_SHARE_OF_VARIANCE * own:
            return super().spread(scale, plan)
        return smooth_spread(
            self.statistics, scale, variance, lambda: gap_line(self.statistics, scale).cumulant(3)
        )

    def row_effects(self) -> list[float]:
        return list(map(self._crowd.row_effect, self._places))


class PairsByTable(Remembering):
    """Several models, each with one measure in all the same tables."""

    def __init__(self, models: Sequence[TableEntries]) -> None:
        self.models, self.traits = models, PairTraits([each.whole(0) for each in models[:2]])

    def of_each(self, rule: Callable[..., Any], *places: int) -> list[Any]:
        """What a rule gives in each table, for the batches of the models in these places."""

        def compute() -> list[Any]:
            with np.errstate(divide="ignore", invalid="ignore"):  # A table may lack a class.
                return rule([self.models[place].batch for place in places]).T.tolist()

        key: Hashable = rule, places
        return self.remember(key, compute)

    @lazy
    def _gap_moments(self) -> GapMoments:
        with np.errstate(divide="ignore", invalid="ignore"):
            return gap_moments([each.batch for each in self.models])

    def gap_moments(self, table: int) -> GapMoments:
        return GapMoments(*(each[..., table] for each in self._gap_moments))


def _gap_variances(batches: list[Any]) -> Array:
    first, second = batches
    gaps, within = first.line.influence - second.line.influence, first.line.within_classes
    return first.design.row_covariance(gaps[None], within_classes=within)[0, 0]


def _gap_cumulants(batches: list[Any]) -> Array:
    first, second = batches
    return first.design.power_sum(first.line.influence - second.line.influence, 3)


def _row_effects(batches: list[Any]) -> Array:
    return row_effect(*batches)


class PairInTable(Pair):
    """The two in these `places` among one table's statistics."""

    def __init__(
        self, pairs: PairsByTable, statistics: list[Statistic], places: tuple[int, int], table: int
    ) -> None:
        super().__init__([statistics[places[0]], statistics[places[1]]], pairs.traits)
        self._pairs, self._places, self._table = pairs, places, table

    def _own(self, rule: Callable[..., Any]) -> Any:
        return self._pairs.of_each(rule, *self._places)[self._table]

    def are_one(self) -> bool:
        return False  # In a group, each model has an evaluation of its own.

    def spread(self, scale: Scale, plan: Resampling | None) -> Spread:
        third = partial(self._own, _gap_cumulants)
        return smooth_spread(self.statistics, scale, self._own(_gap_variances), third)

    def matched_counts(self) -> list[float]:
        return self._own(matched_counts)

    def generalized_score(self) -> float:
        return self._own(generalized_score)

    def row_effects(self) -> list[float]:
        return [self._pairs.of_each(_row_effects, place)[self._table] for place in self._places]
