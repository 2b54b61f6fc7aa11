"""Checking batches of many classes, as one call on all their rows would."""

from typing import Any, Self

import numpy as np

from rocwise._common.errors import InputError, check_choice, listed
from rocwise._common.types import SCORE_KINDS, ScoreKind
from rocwise._data.ignoring import matching
from rocwise._data.intake import Intake
from rocwise._data.numbers import has_nan
from rocwise._data.precision import finest
from rocwise._data.score_matrix import SUM_SLACK
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.summing.class_rows import probability_faults
from rocwise._measures.multiclass_rates import Predictions
from rocwise._results.evaluations.multiclass import Multiclass
from rocwise._results.evaluations.multiclass_input import check_rankable, take_in_classes
from rocwise._streams.base_ledger import cluster_names, form_of, lies_within
from rocwise._streams.kept_rows import KeptRows, index_type
from rocwise._streams.matrix_ledger import MatrixLedger
from rocwise._streams.saving import require
from rocwise._tables.class_scores import ExclusiveScores

# A sum that passes this is sure to pass the general check too.
PLAIN_SLACK = SUM_SLACK / 2


class ClassLedger(MatrixLedger):
    """The truth is kept as each row's column, and so are predicted classes in place of scores."""

    noun = "classes"

    def __init__(self, classes: Any, scores: ScoreKind | None, missing: str, ignore: Any) -> None:
        super().__init__(classes, missing, ignore)
        check_choice("scores", scores, (None, *SCORE_KINDS))
        if len(self.names) < 2:
            raise InputError(f"classes is [{listed(self.names)}]. List at least two.")
        self.scores, self._class_axis = scores, None
        self._are_columns = self.names == list(range(len(self.names)))
        self._code_type = index_type(len(self.names))

    def emptied(self) -> Self:
        empty = type(self)(self.names, self.scores, self.missing, self.ignore)
        empty._class_axis = self._class_axis  # The next epoch's first batch may leave it in doubt.
        return empty

    def _plain_rows(self, truth: Array, scores: Array) -> KeptRows | None:
        if not self._are_columns or truth.ndim != 1 or truth.dtype.kind not in "iu":
            return None
        kept = None
        if self.ignore and (ignored := matching(truth, self.ignore, "y_true")).any():
            kept = ~ignored
            truth, scores = truth[kept], scores[kept]
        if not len(truth) or not lies_within(truth, 0, len(self.names) - 1):
            return None
        rows = frozen(np.ascontiguousarray(scores))
        if self.scores in ("logits", "independent"):
            is_sound = not has_nan(rows)
        else:
            is_sound = not any(probability_faults(rows, PLAIN_SLACK))
        if not is_sound:
            return None
        return KeptRows(truth.astype(self._code_type), rows.T.copy(), kept=kept)

    def _admit_any(
        self, intake: Intake, y_true: Any, y_score: Any, sampling: tuple[Any, ...]
    ) -> KeptRows:
        intake.class_axis, form = self._class_axis, "predicted classes of "
        options = self.names, self.scores, sampling
        data, _ = take_in_classes(intake, y_true, y_score, *options, is_batch=True)
        truth, cluster, rows = data.truth, sampling[2], data.rows
        if isinstance(data, Predictions):
            scores, precision = data.predicted.astype(self._code_type), self.precision
        else:
            scores, precision, form = data.matrix.columns, finest(*data.matrix.precisions), ""
            if data.labels != self.names:  # The columns' own names put them in another order.
                places = np.array([self.names.index(label) for label in data.labels])
                truth, scores = places[truth], scores[places.argsort()]
        names = cluster_names(intake, cluster, rows.kept)
        kept = KeptRows.of(truth.astype(self._code_type), scores, rows, names)
        self._counted(kept, form + form_of(intake, cluster), precision, rows.dropped)
        self._class_axis = intake.class_axis
        return kept

    def absorb(self, other: Self) -> None:
        if (other.scores or "probabilities") != (self.scores or "probabilities"):
            raise InputError(
                f"Cannot merge scores={other.scores!r} into scores={self.scores!r}. Give both the "
                "same kind of scores."
            )
        super().absorb(other)

    def evaluation(self, kept: KeptRows) -> Multiclass:
        truth, rows = kept.truth.astype(np.int64), kept.rows(self.dropped)
        if kept.scores.ndim == 1:
            return Multiclass(Predictions(truth, kept.scores.astype(np.int64), self.names, rows))
        check_rankable(rows, [self.names[code] for code in np.flatnonzero(np.bincount(truth))])
        matrix = self._matrix(kept, logits=self.scores == "logits")
        return Multiclass(ExclusiveScores(truth, matrix, self.names, rows))

    def check_saved(self, kept: KeptRows) -> None:
        count = len(self.names)
        require(kept.truth.ndim == 1 and kept.scores.shape[:-1] in ((), (count,)))
        for codes in (kept.truth, kept.scores)[: 1 + (kept.scores.ndim == 1)]:
            require(codes.dtype.kind == "i" and ((codes >= 0) & (codes < count)).all())

    def state(self) -> dict[str, Any]:
        return super().state() | {"scores_are": self.scores}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        options = (state[name] for name in ("names", "scores_are", "missing", "ignore"))
        return cls(*options)._having_seen(state)
