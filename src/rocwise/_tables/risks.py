"""One score of a cohort, which is sorted once for all times and all pairs."""

from functools import partial

import numpy as np

from rocwise._common.lazy import Remembering, lazy
from rocwise._common.text import score_text
from rocwise._data.precision import ScoreForm, rounded
from rocwise._data.ranks import rankable
from rocwise._data.truths import Truth
from rocwise._kernels.counting.few_rows import ROC
from rocwise._kernels.counting.tally import Ordered, dense_ranks, order_rows
from rocwise._kernels.jit import Array
from rocwise._kernels.summing.censoring import auc_at_horizon
from rocwise._kernels.threads import run_all, threads_for
from rocwise._tables.areas import Range
from rocwise._tables.cells import RowCells
from rocwise._tables.follow_up import FollowUp
from rocwise._tables.horizon import Horizon
from rocwise._tables.sample import Classes, RowSample


class Risks(Remembering):
    """A score for each row. If `descending`, a higher one points to an earlier event."""

    def __init__(
        self, follow_up: FollowUp, scores: Array, form: ScoreForm, *, descending: bool
    ) -> None:
        self.follow_up, self.scores = follow_up, scores
        self.form, self.descending = form, descending

    def take(self, numbers: Array, follow_up: FollowUp) -> "Risks":
        """Those of some rows, whose `follow_up` other scores may share."""
        return Risks(follow_up, self.scores[numbers], self.form, descending=self.descending)

    @property
    def cells(self) -> RowCells:
        follow_up = self.follow_up
        return RowCells(
            follow_up.rows, partial(follow_up.is_case.view, np.uint8), Truth(follow_up.time)
        )

    @lazy
    def _ordered(self) -> Ordered:
        return order_rows(rankable(self.scores, descending=not self.descending)[0])

    def ranks(self) -> Array:
        """Each row's place among the `distinct` scores, from the lowest risk."""
        return dense_ranks(self._ordered)

    @property
    def distinct(self) -> int:
        return int(self._ordered.first_ranks[-1])

    @lazy
    def _by_score(self) -> tuple[Array, Array, Array, Array]:
        """The columns that `auc_at_horizon` takes."""
        follow_up, (keys, order, _) = self.follow_up, self._ordered.buckets
        signs = follow_up.is_case.view(np.int8) - follow_up.is_competing
        columns = follow_up.time, follow_up.factors * signs, follow_up.rows.weight

        def in_order(column: Array | None) -> Array:
            return np.empty(0) if column is None else column.take(order)

        times, marks, weights = run_all(in_order, columns, threads_for(len(order)))
        return keys, times, marks, weights

    def auc_at(self, horizon: Horizon) -> float:
        end = float(rounded(horizon.time, self.follow_up.precision))
        return auc_at_horizon(*self._by_score, end, horizon.factor_at_risk)


class HorizonSample(RowSample):
    """The rows whose outcome is known at a time. Those with the event by then are positive."""

    def __init__(self, risks: Risks, horizon: Horizon) -> None:
        self.risks, self.horizon, places = risks, horizon, horizon.places
        event = f"{risks.follow_up.event_name} by time {score_text(horizon.time)}"
        columns = horizon.is_case[places], risks.scores[places]
        classes = Classes(event, f"no {event}")
        super().__init__(*columns, horizon.rows(), classes, risks.descending, risks.form)

    def _area(self, kind: int, span: Range) -> float:
        return self.risks.auc_at(self.horizon) if kind == ROC else super()._area(kind, span)
