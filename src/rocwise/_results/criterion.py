"""One measure as the criterion of a search or of early stopping: a plain float, and a direction."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import numpy as np

from rocwise._common.errors import InputError, check_choice, listed
from rocwise._common.types import ScoreKind
from rocwise._data.intake import Intake, check_any_rows
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.statistic import Measure
from rocwise._kernels.jit import Array
from rocwise._measures.registry import OF_NUMBERS, find_measure
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.multiclass import Multiclass
from rocwise._results.evaluations.multiclass_input import multiclass, take_in_classes
from rocwise._results.evaluations.multilabel_input import multilabel
from rocwise._results.evaluations.regression import regression
from rocwise._results.measures import NO_THRESHOLD, NamedMeasure, measure_name, take_measure
from rocwise._sources.memory import InMemory
from rocwise._tables.plain_input import plain_sample
from rocwise._tables.rates import Rate, fdr, find_rate, ppv
from rocwise._tables.sample import Classes, RowSample

Better = Literal["higher", "lower"]
NUMBER = float | int | np.floating | np.integer
# These stay the same when two classes swap their roles and the scores turn round.
EVEN_HANDED = ("auc", "gini", "ks", "equal_error_rate", "brier", "log_loss")


class Criterion:
    """A measure by name, a method's name with its `options`, or a function of an evaluation.

    A name is tried on a few rows at once. That shows its direction, and refuses a slip before any
    model is fitted: a search would turn the error into a warning and NaN.
    """

    def __init__(
        self, measure: NamedMeasure, threshold: Any, better: Better | None, options: dict[str, Any]
    ) -> None:
        check_choice("better", better, ("higher", "lower", None))
        if isinstance(measure, str):  # As in `Binary.auc`, a range of None is the whole curve.
            options = {k: v for k, v in options.items() if v is not None or k not in ("fpr", "tpr")}
        self.measure, self.threshold, self.options = measure, threshold, options
        shown = options | ({} if threshold is None else {"threshold": threshold})
        about = ",".join(f"{name}={value}" for name, value in shown.items())
        self.name = measure_name(measure) + f"({about})" * bool(about)
        if len(options) == 1 and find_measure(joined := _as_name(measure, options)):
            self.measure, self.options = joined, {}
        self.stated, self.needs = better, "table"
        # Whether it has no positive class even among two, as a macro average has none.
        self.is_of_all_classes = False
        self._rate_name = ""  # A name, since a Rate cannot be pickled.
        if isinstance(self.measure, str):
            with suppress(InputError):
                find_rate(self.measure)
                self._rate_name = self.measure
            found, example = self._tried()
            self.is_of_all_classes = not isinstance(example, Binary)
            self.stated, self.needs = better or found.better, found.needs.kind
            if self.stated is None:
                raise InputError(
                    f"Neither more nor less {found.label} is better. Pass better='higher' or "
                    "better='lower', or choose another measure."
                )
        if threshold is not None and not self.rate:
            raise InputError(
                f"{measure_name(measure)} takes no threshold. Leave it out, or name a rate such as "
                "'f1'."
            )

    @property
    def rate(self) -> Rate | None:
        return find_rate(self._rate_name) if self._rate_name else None

    @property
    def is_of_numbers(self) -> bool:
        return self.measure in OF_NUMBERS

    @property
    def only_ranks(self) -> bool:
        """Whether the scores' order alone decides it."""
        return self.needs in ("area", "cuts") and not self.rate

    @property
    def is_even_handed(self) -> bool:
        """Whether it is the same whichever of two classes is the positive one."""
        if self.options or self.threshold is not None:
            return False
        return self.rate.treats_classes_alike if self.rate else self.measure in EVEN_HANDED

    def value(self, evaluation: Any, threshold: Any = None) -> tuple[float, Better]:
        """The measure, which holds no data, and its better direction. `threshold` is a default."""
        result = self._taken(evaluation, threshold)
        if not isinstance(result, NUMBER):
            kind = type(result).__name__
            raise InputError(f"{self.name} gave the type {kind}. Return one number.")
        own = statistic_of(result).better if isinstance(result, Estimate) else None
        if self.rate in (ppv, fdr) and isinstance(evaluation, Multiclass):
            result = self._with_classes_never_predicted(float(result), evaluation)
        return float(result), self.stated or own or "higher"

    def _with_classes_never_predicted(self, mean: float, evaluation: Multiclass) -> float:
        """They count as wrong. Left out, they would reward a model that gives up on a class."""
        matrix, average = evaluation.confusion.matrix, self.options.get("average") or "macro"
        support, is_predicted = matrix.sum(axis=1), matrix.any(axis=0)
        if average == "micro":
            return mean
        weights = support if average == "weighted" else (support > 0) | is_predicted
        kept = weights[is_predicted].sum() / weights.sum()
        return float(kept * mean + (1 - kept) * (self.rate is fdr))

    def _taken(self, evaluation: Any, threshold: Any) -> Any:
        measure, options = self.measure, self.options
        if callable(measure):
            return take_measure(evaluation, lambda each: measure(each, **options))
        if "@" in measure and not isinstance(evaluation, Binary):
            raise InputError(
                f"{self.name} is of two classes. For one of many against the rest, pass positive=."
            )
        if not options:
            cut = threshold if self.threshold is None else self.threshold
            return take_measure(evaluation, measure, NO_THRESHOLD if cut is None else cut)
        try:
            if self.rate:
                method = partial(evaluation.confusion.rate, measure)
            else:
                method = getattr(evaluation, measure)
            inspect.signature(method).bind(**options)
        except (AttributeError, TypeError):
            raise InputError(
                f"A {type(evaluation).__name__} evaluation has no {self.name}. Check the name and "
                "its options."
            ) from None
        return take_measure(evaluation, lambda _: method(**options))

    def _tried(self) -> tuple[Measure, Any]:
        """Its record, and the first kind of evaluation that has it."""
        errors = []
        for evaluation in _examples():
            try:
                result = self._taken(evaluation, 0.5 if isinstance(evaluation, Binary) else None)
            except InputError as error:
                errors.append(error)
                continue
            if not isinstance(result, Estimate):
                raise InputError(f"{self.name} is not an estimate. Name one such as 'auc' or 'f1'.")
            return statistic_of(result).measure, evaluation
        raise errors[0]


def _as_name(measure: NamedMeasure, options: dict[str, Any]) -> str:
    """("sensitivity", fpr=0.01) stands for "sensitivity@fpr=0.01"."""
    ((option, value),) = options.items()
    return f"{measure}@{option}={':'.join(map(str, np.ravel(value)))}"


def _examples() -> Iterator[Any]:
    yield one_against_rest([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9], [0, 1], 1, None)
    rows = np.full((3, 3), 0.2) + 0.4 * np.eye(3)
    yield multiclass([0, 1, 2], rows)
    yield multilabel(np.eye(3), rows)
    yield regression([1, 2, 3], [1, 3, 2])


def one_against_rest(
    truth: Any, scores: Any, classes: Sequence[Any], positive: Any, weights: Any
) -> Binary:
    """Unlike `rocwise.binary`, this takes a fold of one class, which still has a loss."""
    others = [label for label in classes if label != positive]
    names = Classes(positive, others[0] if len(others) == 1 else f"not {positive}")
    plain = plain_sample(truth, scores, positive, "higher", weights)
    if plain and plain.classes == names:
        plain.classes = names  # The model's 1, and not the truth's 1.0.
        return Binary(InMemory(plain))
    intake = Intake()
    labels = intake.labels("y_true", truth)
    column, form = intake.scores("The model's score", scores)
    rows = intake.rows(weights)
    check_any_rows(rows)
    if unknown := [level for level in labels.levels if level not in classes]:
        raise InputError(
            f"y_true has {listed(unknown)}, but the model's classes are {listed(classes)}. "
            "Use the same labels."
        )
    is_positive = np.array([level == positive for level in labels.levels])[labels.codes]
    sample = RowSample(rows.keep(is_positive), rows.keep(column), rows, names, True, form)
    return Binary(InMemory.of_part(sample))


def of_output(
    truth: Any,
    output: Array,
    classes: list[Any],
    positive: Any,
    kind: ScoreKind | None,
    weights: Any,
) -> Any:
    """The evaluation of a classifier's scores: a column for each class, or for the last of two.

    With a `positive` class, it is that of this class against the rest.
    """
    if output.ndim == 1:
        if positive == classes[1]:
            return one_against_rest(truth, output, classes, positive, weights)
        turned = 1 - output.astype(np.float64) if kind == "probabilities" else -output
        output = np.column_stack((turned, output))
    if positive is None or kind == "logits":
        # As a batch, since a fold of one class still has a loss.
        given = truth, output, classes, kind, (weights, None, None, None)
        data, remark = take_in_classes(Intake(), *given, is_batch=True)
        check_any_rows(data.rows)
        whole = Multiclass(data, remark)
        return whole if positive is None else whole[positive]
    return one_against_rest(truth, output[:, classes.index(positive)], classes, positive, weights)
