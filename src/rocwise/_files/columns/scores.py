"""The forms that a score can take beside a plain number."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rocwise._common.errors import Argument, ByInterface, InputError, Message, listed, naming
from rocwise._data.label_pairs import known_pair
from rocwise._files.columns import detection_limits, labels, lists
from rocwise._files.columns.detection_limits import Beyond
from rocwise._files.columns.grades import check_order_of_codes
from rocwise._files.columns.number_style import Style
from rocwise._files.columns.numbers import Converted, Numbers, is_missing, looks_numeric, tidy
from rocwise._files.columns.raw import RawColumn
from rocwise._files.options import Options

# Two rounded probabilities may miss a sum of 1 by this much.
SUM_SLACK = 0.0201
# From about here, float64 gives one probability to log odds that float32 tells apart.
MOST_LOG_ODDS = 25


class ScoreColumn:
    """Converts one column of one file, batch by batch.

    `is_alone` says that no other column is a score.
    """

    def __init__(self, options: Options, style: Style, role: str, *, is_alone: bool) -> None:
        self._options, self._is_alone = options, is_alone
        self.numbers = Numbers(options.decimal, style, may_be_grades=role != "number")
        self._classes: dict[str, str] = {}  # the spelling of each label so far, by its key

    def convert(
        self, column: RawColumn, role: str, truth: RawColumn | None, predicted: RawColumn | None
    ) -> tuple[Converted, Beyond | None]:
        if lists.holds_lists(column.cells):
            return self._from_lists(column, role, truth), None
        if self._options.scores and self._is_alone and role == "score" and column.cells.count():
            problem = (
                "{scores} describes a score for each class. Leave it out, or add --multiclass."
            )
            raise column.error(0, "which is one score, but " + naming(problem))
        levels = self._options.levels
        grades = column if {*column.value_labels} <= {*levels} else column.labelled()
        if levels and self._is_graded(grades.cells):
            return self._places(grades, levels), None
        check_order_of_codes(column)
        if self.numbers.style.levels:
            return self._places(column, self.numbers.style.levels), None
        if predicted:
            return self._from_confidence(column, truth, predicted), None
        before = copy(self.numbers)
        try:  # Looking for limits first would slow down every plain column.
            return self.numbers.convert(column), None
        except InputError:
            column = replace(column, cells=column.cells.cast(pl.String))
            if role == "score" and (results := _as_results(column.cells)):
                return self._places(column, results), None
            if not detection_limits.has_limits(column.cells):
                raise
        self.numbers = before
        return detection_limits.convert(column, self.numbers)

    def _is_graded(self, cells: pl.Series) -> bool:
        """Beside a graded score there may be a measured one."""
        if self._is_alone or self.numbers.style.levels == self._options.levels:
            return True
        distinct = tidy(labels.encode(cells.head(1000)).distinct)
        distinct = distinct.filter(~is_missing(distinct))
        is_level = labels.class_keys(distinct).is_in(labels.keys_of(self._options.levels))
        is_word = ~looks_numeric(distinct)
        return is_level.any() and (is_level.all() or (is_level & is_word).any())

    def _places(self, column: RawColumn, levels: tuple[str, ...]) -> Converted:
        """Each grade's place among the levels, from 0."""
        distinct, codes = labels.encode(column.cells)
        place_of = {key: at for at, key in enumerate(labels.keys_of(levels))}
        keys = labels.keys_of(distinct)
        places = np.array([place_of.get(key, -1) for key in keys])
        strays = (places < 0) & ~is_missing(tidy(distinct)).to_numpy()
        if strays.any():
            problem = naming(
                "which is not among the levels {given}. Correct it, or put it in its place in "
                "{levels}.",
                given=listed(levels, 20),
            )
            raise column.error(strays[codes].argmax(), problem)
        self.numbers.style = self.numbers.style.joined(Style(levels=levels))
        absent = (places < 0)[codes]
        return Converted(places.clip(0)[codes], absent if absent.any() else None)

    def _from_lists(self, column: RawColumn, role: str, truth: RawColumn | None) -> Converted:
        scores, absent = lists.as_matrix(column)
        width, first = scores.shape[1], 0 if absent is None else int(absent.argmin())
        if width == 1:
            return Converted(scores[:, 0], absent)
        if role == "scores" and (width > 2 or truth is None):
            return Converted(scores, absent)
        if width > 2:
            problem = Message(
                f"a score for each of {width:,} classes. ",
                ByInterface("Use rocwise.multiclass", "Use `report` with --multiclass"),
                f", or name one class's score, from {column.name}.0 to {column.name}.{width - 1}.",
            )
            raise column.error(first, problem)
        place = self._positive_place(column, first, truth)
        own, other = scores[:, place], scores[:, 1 - place]
        if self._options.scores == "logits":
            return Converted(_softmax(column, own, other), absent)
        with np.errstate(invalid="ignore"):
            strays = ~(abs(own + other - 1) <= SUM_SLACK) | (scores < 0).any(axis=1)
        strays &= True if absent is None else ~absent
        if self._options.scores is None and strays.any():
            problem = naming(
                "which are not two probabilities that sum to 1. Say what they are: "
                "{scores:logits}, or {scores:independent} to rank the positive class's as it is."
            )
            raise column.error(strays.argmax(), problem)
        return Converted(np.ascontiguousarray(own), absent)

    def _positive_place(self, column: RawColumn, row: int, truth: RawColumn | None) -> int:
        positive = self._positive(column, truth)
        order = labels.keys_of(self._options.levels)
        if len(order) == 2 and {positive, *self._classes} <= {*order}:
            return order.index(positive)
        if not order and any({positive, *self._classes} <= {*own} for own in ("01", ("-1", "1"))):
            return int(positive == "1")
        first, last = min(self._classes.values()), max(self._classes.values())
        problem = naming(
            "which does not say whose score comes first. Name the classes in the list's order: "
            "{one} or {other}.",
            one=Argument("levels", f"{first},{last}"),
            other=Argument("levels", f"{last},{first}"),
        )
        raise column.error(row, problem)

    def _from_confidence(
        self, column: RawColumn, truth: RawColumn | None, predicted: RawColumn
    ) -> Converted:
        """The positive class's probability, from that of whichever class was predicted."""
        positive = self._positive(column, truth, predicted)
        confidence, absent = self.numbers.convert(column)
        distinct, codes = labels.encode(predicted.labelled().cells)
        keys = labels.keys_of(distinct)
        is_positive = np.equal(keys, positive)[codes]
        absent = ~np.isin(keys, [*self._classes])[codes] | (False if absent is None else absent)
        if (outside := ((confidence < 0) | (confidence > 1)) & ~absent).any():
            problem = "which is no probability. Write a confidence from 0 to 1, or with a % sign."
            raise column.error(outside.argmax(), problem)
        scores = np.where(is_positive, confidence, _complement(confidence))
        _check_confidence(column, confidence, scores, is_positive & ~absent, ~is_positive & ~absent)
        return Converted(scores, absent if absent.any() else None)

    def _positive(self, scores: RawColumn, *columns: RawColumn | None) -> str:
        """The key of the positive class, of the two that these columns may hold between them."""
        options, value_labels = self._options, dict[str, str]()
        for column in filter(None, columns):
            value_labels |= column.value_labels
            self._classes |= labels.classes_in(labels.encode(column.labelled().cells).distinct)
        typed = labels.meant(options.positive, value_labels)
        if options.truth is None:  # Then only the options tell what the classes are.
            named = pl.Series([typed, *options.negative], dtype=pl.String).drop_nulls()
            self._classes |= labels.classes_in(named)
        spellings = sorted(self._classes.values())
        if len(spellings) > 2:
            remedy = ByInterface(
                "pass the predicted classes to rocwise.multiclass.",
                "use --multiclass with the predicted classes as --score.",
            )
            raise scores.reader.file.error(
                f"column {scores.name!r} gives the positive class's probability only if there are "
                f"two classes, but the true and predicted labels are {listed(spellings)}. Correct "
                "any that is misspelt. For more classes, " + Message(remedy)
            )
        return _positive_key(scores, typed, self._classes)


def _as_results(cells: pl.Series) -> tuple[str, ...]:
    """The levels of a test that is only negative or positive, or no or yes; else nothing."""
    if len(labels.classes_in(cells.head(1000).fill_null(""))) > 2:  # Spare a column of numbers.
        return ()
    words = labels.classes_in(labels.encode(cells).distinct)
    pair = known_pair(words) if len(words) <= 2 else None
    return tuple(words.get(word, word) for word in reversed(pair or ()))


def _positive_key(scores: RawColumn, typed: str | None, classes: Mapping[str, str]) -> str:
    if typed is not None:
        (key,) = labels.keys_of([typed])
        if key in classes or len(classes) < 2:
            return key
    elif pair := known_pair(classes):
        return str(pair[0])
    first, last = (Argument("positive", end(classes.values())) for end in (min, max))
    problem = "Say which is the positive class: {first} or {last}."
    raise scores.reader.file.error(
        f"the labels are {listed(sorted(classes.values()))}. "
        + naming(problem, first=first, last=last)
    )


def _softmax(column: RawColumn, own: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        log_odds = np.where(own == other, 0, own.astype(np.float64) - other)
        probabilities = 1 / (1 + np.exp(-log_odds))
    far = abs(log_odds) > MOST_LOG_ODDS
    if len(np.unique(probabilities[far])) < len(np.unique(log_odds[far])):
        problem = (
            "logits so far apart that their probability would tie with those of other rows. "
            "Save the positive class's logit less the other's as a column, and name that."
        )
        raise column.error(abs(log_odds).argmax(), problem)
    return probabilities


def _complement(confidence: NDArray[Any]) -> NDArray[Any]:
    """1 - 0.9 as 0.1, and not as 0.09999999999999998, which a cut at 0.1 would miss."""
    if confidence.dtype != np.float64:
        return 1 - confidence
    return np.where(confidence.round(15) == confidence, (1 - confidence).round(15), 1 - confidence)


def _check_confidence(
    column: RawColumn, confidence: NDArray[Any], scores: NDArray[Any], *classes: NDArray[np.bool]
) -> None:
    """A confidence is under a half only if the cut was moved, and then agrees with that cut."""
    low = (confidence < 0.5) & (classes[0] | classes[1])
    if not low.any():
        return
    disagrees = scores[classes[0]].min(initial=1) < scores[classes[1]].max(initial=0)
    if disagrees or any(rows.any() and low[rows].all() for rows in classes):
        problem = naming(
            "which cannot be the confidence in the class that was predicted. If it is one class's "
            "probability in every row, leave out {predicted}."
        )
        raise column.error(low.argmax(), problem)
