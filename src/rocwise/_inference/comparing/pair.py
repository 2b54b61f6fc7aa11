"""Two statistics of the same rows, and all that their tests read off those rows.

A collection works these numbers out for all its keys at once, and the same rules then apply.
"""

from rocwise._common.lazy import lazy
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.contrasts import Scale
from rocwise._inference.comparing.gate import row_effect
from rocwise._inference.comparing.paired import Spread, paired_spread
from rocwise._inference.comparing.paired_rates import (
    are_predictive_values,
    generalized_score,
    matched_counts,
    share_their_rows,
)
from rocwise._inference.statistic import Statistic


class PairTraits:
    """What decides the kind of test. All pairs of one measure under one design share them."""

    def __init__(self, statistics: list[Statistic]) -> None:
        self._statistics = statistics

    @lazy
    def share_their_rows(self) -> bool:
        return share_their_rows(self._statistics)

    @lazy
    def are_predictive_values(self) -> bool:
        return are_predictive_values(self._statistics)

    @lazy
    def are_plain(self) -> bool:
        return self._statistics[0].cells.plain

    @lazy
    def have_few_survivors(self) -> bool:
        return self._statistics[0].design.has_few_survivors


class Pair:
    def __init__(self, statistics: list[Statistic], traits: PairTraits | None = None) -> None:
        self.statistics, self.traits = statistics, traits or PairTraits(statistics)

    def are_one(self) -> bool:
        """Whether both are the same function of one evaluation, and so equal in any sample."""
        first, second = self.statistics
        same_data = first.cells is second.cells or first.data is second.data
        return same_data and (first.name, first.value) == (second.name, second.value)

    def spread(self, scale: Scale, plan: Resampling | None) -> Spread:
        return paired_spread(self.statistics, scale, plan)

    def matched_counts(self) -> list[float]:
        return matched_counts(self.statistics).tolist()

    def generalized_score(self) -> float:
        return float(generalized_score(self.statistics))

    def row_effects(self) -> list[float]:
        return [float(row_effect(each)) for each in self.statistics]
