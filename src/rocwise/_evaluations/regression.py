"""The evaluation of a prediction against a numeric outcome."""

import math
from functools import partial
from typing import Any

import numpy as np

from rocwise._core.counts import Counts, running_totals
from rocwise._core.errors import InputError, RowError, check_choice
from rocwise._core.intake import Intake, check_any_rows
from rocwise._core.lazy import lazy
from rocwise._core.numbers import as_floats, as_threshold, flags, rankable
from rocwise._core.ordered_pairs import Paired
from rocwise._core.rows import Rows
from rocwise._core.sample import Classes, RowSample, is_descending
from rocwise._core.text import score_text
from rocwise._evaluations.averaged import ROC_AXES
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.curve import Curve
from rocwise._evaluations.display import Plotted, Summary, estimate_row
from rocwise._evaluations.groupable import Groupable
from rocwise._evaluations.notes import FEW_ROWS, dropped_notes
from rocwise._evaluations.one_class import binary_of
from rocwise._inference.concordance import Concordance, Cpa
from rocwise._inference.estimate import Estimate
from rocwise._inference.rowwise import RootMean, RowCells, RowMean, share_of
from rocwise._kernels.jit import Array
from rocwise._kernels.tally import dense_ranks, order_rows

MEASURES = ("concordance", "cpa", "mae", "rmse")
_ERROR: dict[str, Any] = {"bounds": (0, math.inf), "better": "lower"}


def _ranks(outcome: Array) -> Array:
    return dense_ranks(order_rows(rankable(outcome, descending=False)[0]))


class Regression(Plotted, Groupable):
    """How well a prediction orders and matches a numeric outcome. See `rocwise.regression`."""

    _headline = "concordance"

    def __init__(
        self, outcome: Array, prediction: Array, rows: Rows, direction: str, name: str | None = None
    ) -> None:
        self._outcome, self._prediction = outcome, prediction
        self._descending, self.direction, self.name = is_descending(direction), direction, name
        self._paired = Paired(outcome, prediction, rows, descending=self._descending)
        self._cells = RowCells(rows, partial(_ranks, outcome))

    def concordance(self) -> Estimate:
        """The share of pairs with different outcomes that the prediction orders rightly.

        Tied predictions count one half. On two outcomes it is the AUC.

        >>> regression([1, 2, 3, 3], [0.1, 0.5, 0.4, 0.9]).concordance()
        concordance = 0.800
        """
        return Estimate(Concordance(self._paired, self._cells))

    def cpa(self) -> Estimate:
        """The coefficient of predictive ability (Gneiting and Walz): the UROC curve's area.

        It is concordance with each pair weighted by the steps between its two outcomes. Without
        ties it is (Spearman's correlation + 1) / 2.

        >>> regression([1, 2, 3, 3], [0.1, 0.5, 0.4, 0.9]).cpa()
        CPA = 0.857
        """
        return Estimate(Cpa(self._paired, self._cells))

    def above(self, outcome: Any) -> Binary:
        """The binary evaluation of "the outcome is above this value", strictly.

        >>> regression([1, 2, 3, 3], [0.1, 0.5, 0.4, 0.9]).above(2).auc()
        AUC = 0.750
        """
        cut = as_threshold(outcome)
        if cut is None:
            raise InputError("The outcome to be above is None. Pass a number.")
        is_above = ~flags(self._outcome, cut, descending=False)
        classes = Classes(f"above {score_text(cut)}", f"at most {score_text(cut)}")
        sample = RowSample(is_above, self._prediction, self._rows, classes, self._descending)
        return binary_of(sample, self.name)

    @lazy
    def _errors(self) -> Array:
        """Prediction minus outcome."""
        with np.errstate(invalid="ignore", over="ignore"):
            errors = as_floats(self._prediction) - as_floats(self._outcome)
        if not (finite := np.isfinite(errors)).all():
            remedy = "Errors need finite values; concordance and CPA, which rank, do not."
            with self._rows.numbered_as_given():
                raise RowError("y_true or y_pred", int(finite.argmin()), "an infinity", remedy)
        return errors

    def mae(self) -> Estimate:
        """The mean absolute error, which is the area over the REC curve."""
        return Estimate(RowMean("mean absolute error", self._cells, abs(self._errors), **_ERROR))

    def rmse(self) -> Estimate:
        """The root of the mean squared error."""
        return Estimate(RootMean("RMSE", self._cells, self._errors**2, **_ERROR))

    def within(self, tolerance: float) -> Estimate:
        """The share of predictions that miss by at most this much: one point of the REC curve."""
        limit = as_threshold(tolerance)
        if limit is None or limit < 0:
            raise InputError(f"tolerance is {tolerance!r}. Pass a number of zero or more.")
        close = flags(abs(self._errors), limit, descending=False)
        return Estimate(share_of(f"share within {score_text(limit)}", self._cells, close))

    def curve(self, kind: str = "uroc") -> Curve:
        """The "uroc", "rec" or "rroc" curve.

        UROC is the mean ROC curve of `above` every outcome. REC is the share of predictions within
        each tolerance. RROC is total under- against over-estimation as a shift, its `thresholds`,
        is added to every prediction.

        >>> rec = regression([1, 2, 3, 4], [1, 3, 2, 7]).curve("rec")
        >>> rec.x, rec.y
        (array([0., 1., 3.]), array([0.25, 0.75, 1.  ]))
        """
        check_choice("kind", kind, ("uroc", "rec", "rroc"))
        if kind != "uroc":
            return self._rec() if kind == "rec" else self._rroc()
        if not self._paired.ordered.levels[-1]:
            raise InputError("Every outcome is the same here, so there is no UROC curve.")
        return Curve(kind, "UROC curve", *ROC_AXES, *self._paired.ordered.uroc(), _area=self.cpa)

    def _tally(self, values: Array) -> tuple[Array, Array]:
        """The distinct values in ascending order, and the weight at each."""
        nobody = np.zeros(len(values), np.bool_)
        counts = Counts.of(values, nobody, self._rows.weight, descending=False)
        return counts.scores, counts.totals[0]

    def _rec(self) -> Curve:
        tolerances, weights = self._tally(abs(self._errors))
        x, y = np.concatenate(([0.0], tolerances)), running_totals(weights)
        x, y = (x[1:], y[1:] / y[-1]) if tolerances[0] == 0 else (x, y / y[-1])
        area = partial(float, (np.diff(x) * y[:-1]).sum())
        return Curve("rec", "REC curve", "Tolerance", "Share within tolerance", x, y, _area=area)

    def _rroc(self) -> Curve:
        shifts, weights = self._tally(0.0 - self._errors)
        steps = np.diff(shifts)
        # Between two corners, each row on one side moves its total by the step.
        over = np.append(0.0, (running_totals(weights)[1:-1] * steps).cumsum())
        under = np.append((running_totals(weights[::-1])[1:-1] * steps[::-1]).cumsum()[::-1], 0.0)
        axes = "Total over-estimation", "Total under-estimation"
        return Curve("rroc", "RROC curve", *axes, over, 0.0 - under, shifts)

    @property
    def notes(self) -> list[str]:
        """Plain sentences on what deserves a second look."""
        notes, pairs, concordance = (
            dropped_notes(self.dropped),
            self._paired.ordered,
            self.concordance(),
        )
        if math.isnan(concordance):
            return [*notes, "Every outcome is the same, so concordance is undefined."]
        if pairs.distinct == 1:
            notes.append("Every prediction is the same, so it tells nothing about the outcome.")
        if concordance < 0.47 and concordance.ci(0.99).high < 0.5:
            other = "lower" if self._descending else "higher"
            notes.append(
                "Concordance is clearly under 0.5, so the prediction may be reversed. "
                f"If {other} predictions mean higher outcomes, set direction to '{other}'."
            )
        if pairs.levels[-1] == 1:
            notes.append("The outcome takes only two values, so rocwise.binary has more to say.")
        if self.n_rows < FEW_ROWS:
            notes.append(f"With only {self.n_rows} rows, go by the intervals.")
        return notes

    def _measure(self, name: str) -> Estimate:
        check_choice("measure", name, MEASURES)
        return getattr(self, name)()

    def _take(self, rows: Array) -> "Regression":
        columns = self._outcome[rows], self._prediction[rows], self._rows.take(rows)
        return Regression(*columns, self.direction, self.name)

    def _summary(self) -> Summary:
        grid = [estimate_row(self.concordance()), estimate_row(self.cpa())]
        title = (
            f"{self.n_rows:,} rows with {self._paired.ordered.levels[-1] + 1:,} distinct outcomes"
        )
        return Summary(title, grid, notes=self.notes)


def regression(
    y_true: Any,
    y_pred: Any,
    direction: str = "higher",
    sample_weight: Any = None,
    frequency: Any = None,
    cluster: Any = None,
    missing: str = "raise",
) -> Regression:
    """Evaluate a prediction or marker against a numeric or ordered outcome.

    `direction` says whether "higher" or "lower" predictions point to a higher outcome.
    The other options are those of `rocwise.binary`.

    >>> regression([10, 20, 30, 40], [12, 25, 22, 41]).concordance()
    concordance = 0.833
    """
    intake = Intake(missing)
    outcome, prediction = intake.numbers("y_true", y_true), intake.numbers("y_pred", y_pred)
    rows = intake.rows(sample_weight, frequency, cluster)
    check_any_rows(rows)
    outcome, prediction = rows.keep(outcome), rows.keep(prediction)
    if (outcome == outcome[0]).all():
        raise InputError(
            f"y_true is {score_text(outcome[:1].tolist()[0])} in every row. "
            "Ranking needs at least two different outcomes."
        )
    name = getattr(y_pred, "name", None)
    named = name if isinstance(name, str) and name else None
    return Regression(outcome, prediction, rows, direction, named)
