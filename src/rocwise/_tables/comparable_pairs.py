"""How well a score orders the pairs of a cohort in which one row is known to fail first.

A case is compared with every row that was followed further, and with every earlier competing event
(Wolbers et al. 2014). Uno et al. (2011) weigh a pair by one over the probability that neither of
its rows was censored before they could be compared; Harrell et al. (1982) weigh all alike.
"""

import numpy as np

from rocwise._data.ranks import distinct_with_ranks, rankable
from rocwise._kernels.counting.concordance import losses_to_higher, wins_over_lower
from rocwise._kernels.counting.outlasting import MOST_ROWS, concordant_share
from rocwise._kernels.counting.tally import order_rows
from rocwise._kernels.jit import Array
from rocwise._kernels.ordering.keys import ranking
from rocwise._kernels.summing.censoring import weight_before_level
from rocwise._tables.counts import running_totals
from rocwise._tables.risks import Risks

# For each row, the weight of some partners: of those that make a concordant pair, and of all.
Partners = tuple[Array, Array]


def plain_concordance(risks: Risks, horizon: float) -> float | None:
    """Harrell's C by a quicker count; None where there are weights or competing events."""
    follow_up, rows = risks.follow_up, risks.follow_up.rows
    if rows.weight is not None or rows.size >= MOST_ROWS or follow_up.is_competing.any():
        return None
    in_order, _ = rankable(risks.scores.take(follow_up.order), descending=not risks.descending)
    return concordant_share(
        follow_up.ordered, follow_up.count(follow_up.outlasts(horizon)), in_order
    )


class ComparablePairs:
    """The pairs whose case comes by `horizon`. Arrays have the rows from the last to the first."""

    def __init__(self, risks: Risks, horizon: float, *, by_censoring: bool) -> None:
        follow_up = self.follow_up = risks.follow_up
        self.order, self.levels, self.by_censoring = follow_up.order, follow_up.levels, by_censoring
        self.ranks, self.distinct = risks.ranks().take(self.order), risks.distinct
        self.is_case = (follow_up.is_case & ~follow_up.outlasts(horizon)).take(self.order)
        competing = follow_up.is_competing
        self.is_competing = competing.take(self.order) if competing.any() else None

    def _as_given(self, values: Array) -> Array:
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored

    def _later(self, weight: Array) -> Partners:
        """Each row's, among the rows that were followed further."""
        wins = wins_over_lower(self.levels, self.ranks, weight, self.distinct)
        return wins, weight_before_level(self.levels, weight)

    def _earlier(self, weight: Array) -> Partners:
        losses = losses_to_higher(self.levels, self.ranks, weight, self.distinct)
        return losses, weight_before_level(self.levels[::-1].copy(), weight[::-1].copy())[::-1]

    def _lower_risks(self, weight: Array) -> Array:
        """As `Partners`, but among all rows, whatever their times."""
        running = running_totals(np.bincount(self.ranks, weight))
        below = (running[:-1] + running[1:]).take(self.ranks) / 2
        return np.array([below, np.full(len(below), running[-1])])

    def _not_later(self, weight: Array) -> Array:
        return self._lower_risks(weight) - self._later(weight)

    def _not_earlier(self, weight: Array) -> Array:
        below, total = self._lower_risks(weight)
        return np.array([total - below, total]) - self._earlier(weight)

    def _weights_and_factors(self, weights: Array | None) -> tuple[Array, Array | float]:
        weight = np.ones(len(self.order)) if weights is None else weights.take(self.order)
        if not self.by_censoring:
            return weight, 1.0
        return weight, self.follow_up.factors_under(weights).take(self.order)

    def concordance(self, weights: Array | None) -> float:
        """Under a weight for each row as given. NaN if no pair can be compared."""
        weight, factor = self._weights_and_factors(weights)
        cases = weight * self.is_case
        cases *= factor**2  # Its own, and that of a row which outlasts it.
        sums = np.array([np.einsum("n,n->", cases, each) for each in self._later(weight)])
        if self.is_competing is not None:
            others = self.is_competing * factor * weight
            sums += np.einsum("n,sn->s", cases / factor, self._not_later(others))
        return min(max(float(sums[0] / sums[1]), 0), 1) if sums[1] > 0 else np.nan

    def concordance_in_groups(self, codes: Array, count: int) -> Array:
        """Harrell's C in each, if there are no sampling weights and no competing events.

        The groups follow each other with ever lower ranks, so that no row wins over another's.
        """
        moved = order_rows(ranking(codes.take(self.order), descending=False)).buckets.cargo
        rows, levels = self.order.take(moved), self.levels.take(moved)
        groups, weight = codes.take(rows), self.follow_up.rows.weights.take(rows)
        levels = np.append(0, (levels[1:] != levels[:-1]).cumsum()) + groups
        risks = self.ranks.take(moved) - groups * self.distinct
        distinct, ranks = distinct_with_ranks(risks, descending=False)
        wins = wins_over_lower(levels, ranks, weight, len(distinct))
        pairs = weight_before_level(levels, weight) - weight_before_level(groups, weight)
        cases = weight * self.is_case.take(moved)
        with np.errstate(invalid="ignore"):
            return np.divide(*(np.bincount(groups, cases * each, count) for each in (wins, pairs)))

    def influences_and_partners(self, value: float) -> tuple[Array, Array]:
        """For each row as given: its influence, and the weight of the pairs that it is in."""
        weight, factor = self._weights_and_factors(self.follow_up.rows.weight)
        own = self.is_case * factor
        with_later, with_competing = own * factor * np.array(self._later(weight)), 0.0
        if self.is_competing is not None:
            rival = self.is_competing * factor
            with_competing = own * self._not_later(weight * rival)
            with_competing += rival * self._not_earlier(weight * own)
        pairs = with_later + with_competing + self._earlier(weight * own * factor)
        gaps = np.array([1, -value]) * (2 / (weight * pairs[1]).sum())
        influences = self._as_given(np.einsum("s,sn->n", gaps, pairs))
        if self.by_censoring:  # A pair with a later row has its case's factor twice.
            loads = np.einsum("s,sn,n->n", gaps, 2 * with_later + with_competing, weight)
            influences += self.follow_up.influence_through_factors(self._as_given(loads))
        return influences, self._as_given(pairs[1])
