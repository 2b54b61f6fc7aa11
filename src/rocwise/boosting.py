"""Any measure as the metric by which LightGBM or XGBoost stops early. Neither is imported here."""

import math
from typing import Any

import numpy as np

from rocwise._common.errors import InputError, check_choice
from rocwise._common.types import SCORE_KINDS, ScoreKind, Threshold
from rocwise._results.criterion import Better, Criterion, of_output
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.multilabel_input import multilabel
from rocwise._results.evaluations.regression import regression
from rocwise._results.measures import NamedMeasure
from rocwise._sources.memory import InMemory
from rocwise._tables.plain_input import plain_sample

__all__ = ["lightgbm_metric", "xgboost_metric"]
# Unless told, XGBoost maximises a metric whose name starts so, and minimises any other.
MAXIMISED_BY_XGBOOST = ("auc", "pre", "map", "ndcg")


class RoundMetric:
    """Native training passes (predictions, data set), and the estimators (truth, predictions)."""

    def __init__(self, criterion: Criterion, positive: int | None, kind: ScoreKind | None) -> None:
        check_choice("scores", kind, (None, *SCORE_KINDS))
        if not isinstance(positive, int | np.integer | None) or (positive or 0) < 0:
            raise InputError(
                f"positive is {positive!r}, but a booster numbers the classes from 0, in sorted "
                "order. Pass that number: of 'case' and 'control', 'case' is positive=0."
            )
        self.criterion, self.positive, self.kind = criterion, positive, kind
        self.__name__ = criterion.name.replace(" ", "")
        is_binary = not (criterion.is_of_numbers or criterion.is_of_all_classes)
        self._only_ranks_class_1 = is_binary and criterion.only_ranks and positive in (None, 1)

    def __repr__(self) -> str:
        return f"metric: {self.__name__}"

    def measured(self, first: Any, second: Any, weights: Any) -> tuple[float, Better]:
        """An undefined value is the worst, since no later round would count as better than NaN."""
        truth, output = first, second
        if hasattr(second, "get_label"):
            truth, output, weights = second.get_label(), first, second.get_weight()
        weights = weights if weights is not None and len(weights) else None
        evaluation = self._evaluation(np.asarray(truth), np.asarray(output), weights)
        value, better = self.criterion.value(evaluation)
        worst = math.inf if better == "lower" else -math.inf
        return worst if math.isnan(value) else value, better

    def _evaluation(self, truth: Any, output: Any, weights: Any) -> Any:
        # Labels are read anew in each round, since a data set can be given others.
        plain = self._only_ranks_class_1 and plain_sample(truth, output, 1, "higher", weights)
        if plain and plain.classes.negative == 0:
            return Binary(InMemory(plain))
        if self.criterion.is_of_numbers:
            return regression(truth, output, sample_weight=weights)
        if output.ndim == 2 and truth.size == output.size:
            return multilabel(truth.reshape(output.shape), output, sample_weight=weights)
        positive, kind = self.positive, self.kind
        count = output.shape[1] if output.ndim == 2 else 2
        if positive is not None and positive >= count:
            raise InputError(f"positive is {positive}, but the classes are 0 to {count - 1}.")
        if count == 2 and positive is None and not self.criterion.is_of_all_classes:
            positive = 1
        if output.ndim == 1:
            if truth.max() > 1:
                raise InputError(
                    "There are more than two classes, but one prediction a row. Train with an "
                    "objective that gives a probability for each class, such as multi:softprob."
                )
            truth, (output, kind) = np.where(truth == -1, 0, truth), self._one_column(output)
        elif kind == "logits" and positive is not None and not self.criterion.only_ranks:
            shifted = output - np.logaddexp.reduce(output, axis=1, keepdims=True, dtype=float)
            output, kind = np.exp(shifted), "probabilities"
        return of_output(truth, output, list(range(count)), positive, kind, weights)

    def _one_column(self, output: Any) -> tuple[Any, ScoreKind]:
        """The scores of class 1, as probabilities unless their order is all that matters."""
        if self.criterion.only_ranks or self.kind == "independent":
            return output, "independent"
        if self.kind == "logits":
            return np.exp(-np.logaddexp(0, -output)), "probabilities"
        if output.min() < 0 or output.max() > 1:
            raise InputError(
                "The predictions are not probabilities. If they are the margins of an objective of "
                "your own, pass scores='logits'; to take them as they are, scores='independent'."
            )
        return output, "probabilities"


class LightGBMMetric(RoundMetric):
    # The estimators pass weights only to a function that has exactly three parameters.
    def __call__(self, first: Any, second: Any, weights: Any = None) -> tuple[str, float, bool]:
        value, better = self.measured(first, second, weights)
        return self.__name__, value, better == "higher"


class XGBoostMetric(RoundMetric):
    """Its name tells XGBoost the direction, for which the estimators have no argument."""

    def __init__(self, criterion: Criterion, positive: int | None, kind: ScoreKind | None) -> None:
        super().__init__(criterion, positive, kind)
        self.better = criterion.stated or "higher"
        name = self.__name__.replace(":", "..")  # Its log is split at spaces and colons.
        if name.startswith(MAXIMISED_BY_XGBOOST) != (self.better == "higher") or name == "mape":
            name = ("prefer_high_" if self.better == "higher" else "low_") + name
        self.__name__ = name

    def __call__(self, first: Any, second: Any, sample_weight: Any = None) -> Any:
        value, better = self.measured(first, second, sample_weight)
        if better != self.better:
            raise InputError(f"Less {self.criterion.name} is better. Say so with better='lower'.")
        return (self.__name__, value) if hasattr(second, "get_label") else value


def lightgbm_metric(
    measure: NamedMeasure = "auc",
    *,
    positive: int | None = None,
    threshold: Threshold = None,
    scores: ScoreKind | None = None,
    better: Better | None = None,
    **options: object,
) -> LightGBMMetric:
    """A metric for `feval=` of LightGBM's `train` and `cv`, or `eval_metric=` of its estimators.

    LightGBM also stops when its own metric stalls, unless it is given `metric="None"`.

    Parameters
    ----------
    measure, better, **options
        As in `rocwise.sklearn.scorer`.
    positive
        The number of the positive class: 1 unless given, or for many classes their average.
        `LGBMClassifier` numbers the labels in sorted order, so "case" is 0 and "control" is 1.
    threshold
        Where a rate of two classes is taken, such as 0.5.
    scores
        "logits" if the objective is your own, or "independent" for one against the rest.

    Returns
    -------
    callable
        It gives the name, a plain float, and whether more is better. It uses the data's weights.

    Examples
    --------
    >>> metric = lightgbm_metric("auc", fpr=(0, 0.5))
    >>> metric([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.9])
    ('auc(fpr=(0,0.5))', 0.25, True)
    """
    return LightGBMMetric(Criterion(measure, threshold, better, options), positive, scores)


def xgboost_metric(
    measure: NamedMeasure = "auc",
    *,
    positive: int | None = None,
    threshold: Threshold = None,
    scores: ScoreKind | None = None,
    better: Better | None = None,
    **options: object,
) -> XGBoostMetric:
    """A metric for `custom_metric=` of XGBoost's `train` and `cv`, or `eval_metric=` of its models.

    XGBoost reads the direction from the name, so a measure to maximise may be logged with
    "prefer_high_" before it, and `maximize=` is not needed. XGBoost keeps six decimals: give a
    narrow partial area as `standardized=True`.

    Parameters
    ----------
    measure, positive, threshold, scores, better, **options
        As in `lightgbm_metric`.

    Returns
    -------
    callable
        It gives a plain float, after the name in native training. It uses the data's weights.

    Examples
    --------
    >>> metric = xgboost_metric("sensitivity@fpr=0.1")
    >>> metric.__name__, metric([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.9])
    ('prefer_high_sensitivity@fpr=0.1', 0.5)
    """
    return XGBoostMetric(Criterion(measure, threshold, better, options), positive, scores)
