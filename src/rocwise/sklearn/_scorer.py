"""Any measure as a scorer for scikit-learn's searches and cross-validation."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, is_outlier_detector, is_regressor
from sklearn.utils.metadata_routing import MetadataRequest

from rocwise._common.errors import InputError, check_choice, listed
from rocwise._common.types import Column, Columns, Label, ScoreKind, Threshold
from rocwise._data.labels import as_labels
from rocwise._data.positive import PositiveClassError, classify_levels
from rocwise._kernels.jit import Array
from rocwise._results.criterion import Better, Criterion, of_output, one_against_rest
from rocwise._results.evaluations.multiclass_input import multiclass
from rocwise._results.evaluations.multilabel_input import multilabel
from rocwise._results.evaluations.regression import regression
from rocwise._results.measures import NamedMeasure

ResponseMethod = Literal["auto", "predict_proba", "decision_function"]
KIND_OF_METHOD: dict[str, ScoreKind] = {
    "predict_proba": "probabilities",
    "decision_function": "independent",
}


class Scorer:
    """What `scoring=` takes. Make one with `rocwise.sklearn.scorer`.

    Examples
    --------
    >>> scorer("auc", fpr=(0, 0.1))
    scorer: auc(fpr=(0, 0.1))
    """

    def __init__(self, criterion: Criterion, positive: Any, response_method: str) -> None:
        self._criterion, self._positive = criterion, positive
        self._response_method = response_method
        self._weights_request: bool | str | None = True
        self.__name__ = "neg_" * (criterion.stated == "lower") + criterion.name

    def __repr__(self) -> str:
        return f"scorer: {self.__name__}"

    def __call__(
        self,
        estimator: BaseEstimator,
        X: object,
        y_true: Column | Columns,
        sample_weight: Column | None = None,
    ) -> float:
        value, better = self._value(self._evaluation(estimator, X, y_true, sample_weight))
        return 0 - value if better == "lower" else value

    def _evaluation(self, estimator: Any, X: Any, truth: Any, weights: Any) -> Any:
        criterion = self._criterion
        if criterion.is_of_numbers or (callable(criterion.measure) and is_regressor(estimator)):
            return regression(truth, estimator.predict(X), sample_weight=weights)
        if is_regressor(estimator):  # Its prediction is a score, as that of a linear model of 0/1.
            classes = np.unique(truth).tolist()
            positive = self._positive_among(classes, has_columns=False)
            return one_against_rest(truth, estimator.predict(X), classes, positive, weights)
        if np.ndim(truth) == 2 and np.shape(truth)[1] > 1:
            output = getattr(estimator, self._method(estimator, many=True))(X)
            return multilabel(truth, _of_labels(estimator, output), sample_weight=weights)
        classes = [-1, 1] if is_outlier_detector(estimator) else estimator.classes_.tolist()
        if criterion.rate and criterion.threshold is None:
            return self._of_predicted(truth, np.ravel(estimator.predict(X)), classes, weights)
        positive = self._positive_among(classes)
        method = self._method(estimator, many=len(classes) > 2)
        output = np.asarray(getattr(estimator, method)(X))
        if len(classes) == 2 and output.shape[1:] == (1,):
            output = output.ravel()
        return of_output(truth, output, classes, positive, KIND_OF_METHOD[method], weights)

    def _of_predicted(self, truth: Any, predicted: Array, classes: list[Any], weights: Any) -> Any:
        if (positive := self._positive_among(classes)) is None:
            return multiclass(truth, predicted, _with_unseen(classes, truth), None, weights)
        return one_against_rest(truth, predicted == positive, classes, positive, weights)

    def _value(self, evaluation: Any) -> tuple[float, Better]:
        # Predicted classes come as scores of 0 and 1.
        is_flagged = self._criterion.rate and hasattr(evaluation, "at")
        return self._criterion.value(evaluation, 1 if is_flagged else None)

    def _positive_among(self, classes: list[Any], *, has_columns: bool = True) -> Any:
        """None for an average over the classes."""
        positive = self._positive
        if len(classes) < 2:
            raise InputError(
                "The model has only one class. Use fewer or stratified folds. Give a "
                "RidgeClassifierCV its cv=, without which it hides two classes from every scorer."
            )
        if len(classes) > 2 or self._criterion.is_of_all_classes:
            if positive in classes or (positive is None and has_columns):
                return positive
            raise InputError(f"positive is {positive!r}. Pass one of {listed(classes)}.")
        try:
            classified = classify_levels(classes, positive, "y")
        except PositiveClassError:
            if positive is None and has_columns and self._criterion.is_even_handed:
                return classes[1]
            raise
        assert classified is not None
        return classified[1]

    def _method(self, estimator: Any, *, many: bool) -> str:
        """Probabilities can round to ties; but of many classes, only they compare across rows."""
        wanted = list(KIND_OF_METHOD)
        if self._response_method != "auto":
            wanted = [self._response_method]
        elif self._criterion.needs == "mean":
            wanted = ["predict_proba"]
        elif self._criterion.only_ranks and not many:
            wanted.reverse()
        method = next((each for each in wanted if hasattr(estimator, each)), None)
        if method is None:
            raise InputError(
                f"{type(estimator).__name__} has no {' or '.join(wanted)}, which "
                f"{self._criterion.name} needs. Wrap it in CalibratedClassifierCV, or name a rate."
            )
        if many and method == "decision_function" and _scores_pairs(estimator):
            raise InputError(
                "The decision function has a column for each pair of classes. "
                "Fit with decision_function_shape='ovr'."
            )
        return method

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say which weights metadata routing gives this scorer; by default, `sample_weight`.

        Parameters
        ----------
        sample_weight
            False for none, or the name under which they are passed.

        Returns
        -------
        Self
            This scorer.
        """
        self._weights_request = sample_weight
        self.get_metadata_routing()  # It refuses what is no request.
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """The request for weights, which scikit-learn reads."""
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self._weights_request)
        return request

    def _accept_sample_weight(self) -> bool:
        """Without routing, a weighted search of several measures asks each scorer this."""
        return self._weights_request is not False

    # TunedThresholdClassifierCV takes a scorer apart into the next three, and predicts by itself.

    @property
    def _sign(self) -> int:
        if not self._criterion.rate or self._criterion.threshold is not None:
            raise InputError(
                f"{self._criterion.name} does not change with the threshold that is being tuned. "
                "Name a rate without threshold=, such as scorer('f1'). For a cost or a bound on a "
                "rate, use rocwise.sklearn.ThresholdClassifier."
            )
        return -1 if self._criterion.stated == "lower" else 1

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {"pos_label": self._positive}

    @property
    def _score_func(self) -> Any:
        function: Any = partial(self._rate_of_labels)
        function.__name__ = self.__name__  # Learning curves label their axis with it.
        return function

    def _rate_of_labels(
        self, truth: Any, predicted: Any, sample_weight: Any = None, pos_label: Any = None
    ) -> float:
        """An undefined rate is the worst, since the tuner would take NaN for the best."""
        rate, classes = self._criterion.rate, np.union1d(truth, predicted).tolist()
        evaluation = self._of_predicted(truth, predicted, classes, sample_weight)
        positive = getattr(evaluation, "positive", classes[-1])
        if pos_label is None and positive != classes[-1]:
            raise InputError(
                f"The threshold would be one of the score for {classes[-1]!r}. For that of the "
                f"positive class, give the scorer positive={positive!r}."
            )
        value, better = self._value(evaluation)
        assert rate is not None
        return rate.bounds[better == "lower"] if math.isnan(value) else value


def _with_unseen(classes: list[Any], truth: Any) -> list[Any]:
    """A rare class may lie wholly in the test fold. Its rows are then all predicted wrongly."""
    present = as_labels(truth, "y_true")[0].levels
    unseen = [label for label in present if label not in classes]
    return classes + unseen if len(unseen) < len(present) else classes


def _scores_pairs(estimator: Any) -> bool:
    try:
        options = getattr(estimator, "best_estimator_", estimator).get_params().items()
    except AttributeError:  # The stand-in that RidgeClassifierCV scores has no parameters.
        return False
    return any(name.endswith("decision_function_shape") and way == "ovo" for name, way in options)


def _of_labels(estimator: Any, output: Any) -> Array:
    """Some classifiers give a matrix for each label, without a column for what they never saw."""
    if not isinstance(output, list):
        return output
    pairs = zip(output, estimator.classes_, strict=True)
    return np.column_stack([each[:, classes == 1].sum(axis=1) for each, classes in pairs])


def scorer(
    measure: NamedMeasure = "auc",
    *,
    positive: Label | None = None,
    threshold: Threshold = None,
    response_method: ResponseMethod = "auto",
    better: Better | None = None,
    **options: object,
) -> Scorer:
    """A scorer of any measure, which finds the positive class's scores itself.

    It returns a plain float, and negates a measure of which less is better, as scikit-learn's
    `neg_log_loss` does. A fold in which the measure is undefined scores NaN.

    Parameters
    ----------
    measure
        A name such as "auc", "log_loss", "sensitivity@fpr=0.01" or "f1"; the name of an
        evaluation's method, with its `options`; or a function of an evaluation.
    positive
        The label of the positive class. It is inferred as in `rocwise.binary`, and may also be left
        out if the measure treats both classes alike. Of more than two classes, it picks one against
        the rest in place of their average.
    threshold
        Where a rate is taken. Without it, a rate is that of the estimator's `predict`.
    response_method
        Where the scores come from. With "auto", a measure that only ranks two classes prefers the
        decision function, and any other prefers probabilities.
    better
        "higher" or "lower", if not the measure's own. For a function that returns a plain number
        it is "higher".
    **options
        For the method or function, such as `fpr=(0, 0.01)` or `average="weighted"`.

    Returns
    -------
    Scorer
        It can be pickled, and takes `sample_weight`, also through metadata routing.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[1], [2], [3], [4]], ["control", "case", "control", "case"]
    >>> model = LogisticRegression().fit(X, y)
    >>> scorer("auc")(model, X, y), scorer("sensitivity_at", fpr=0)(model, X, y)
    (0.75, 0.5)
    """
    check_choice("response_method", response_method, ("auto", *KIND_OF_METHOD))
    return Scorer(Criterion(measure, threshold, better, options), positive, response_method)
