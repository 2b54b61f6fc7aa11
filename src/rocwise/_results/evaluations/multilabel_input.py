"""From users' columns to evaluations of several labels."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np

from rocwise._common.errors import InputError, RowError, listed
from rocwise._common.types import Column, Columns, Data, Ignored, Missing
from rocwise._data.class_names import (
    check_in_order,
    checked_classes,
    matched_by_name,
    matched_by_stem,
    note_on_position,
    telling_names,
)
from rocwise._data.frames import by_name
from rocwise._data.ignoring import ignored_cells
from rocwise._data.intake import Intake, check_any_rows, either
from rocwise._data.score_matrix import ScoreMatrix, admit_gaps, take_in_cells
from rocwise._kernels.jit import Array
from rocwise._results.evaluations.multilabel import Multilabel
from rocwise._results.labelled import counted
from rocwise._tables.class_scores import ClassScores

ABSENT_MARKS: tuple[int, ...] = (0, -1)


class LabelsRead(NamedTuple):
    scores: ClassScores
    remark: str | None  # What the user should know of how the columns were matched.
    lost: int  # The cells that a missing value left out.
    absent_marks: tuple[int, ...]


class Sparse(Protocol):
    """A sparse matrix or array of SciPy, in any format."""

    def tocsr(self, *, copy: bool) -> Any: ...


@by_name(several=["y_true", "y_score"])
def multilabel(
    y_true: Columns | Sparse,
    y_score: Columns,
    labels: Column | None = None,
    sample_weight: Column | None = None,
    frequency: Column | None = None,
    cluster: Column | None = None,
    missing: Missing = "raise",
    *,
    strata: Column | None = None,
    ignore: Ignored = None,
    data: Data = None,
) -> Multilabel:
    """Evaluate a column of scores for each label, of which a row can have any number.

    Parameters
    ----------
    y_true
        A dense or sparse matrix, data frame or mapping of 0 and 1, with a column for each
        label.
    y_score
        The scores, which are ranked as they are. If both have named columns, these are matched
        by name.
    labels
        The names of the columns of plain matrices, in order.
    missing, ignore
        As in `rocwise.binary`, but a missing or ignored cell leaves its row out for that label
        alone.
    sample_weight, frequency, cluster, strata, data
        As in `rocwise.binary`. With `data`, the truth and the scores are lists of names.

    Returns
    -------
    Multilabel
        A mapping from each label to its Binary.

    Examples
    --------
    >>> import rocwise as rw
    >>> truth = {"cat": [1, 0, 1], "dog": [0, 1, 1]}
    >>> rw.multilabel(truth, {"dog": [0.1, 0.8, 0.7], "cat": [0.9, 0.5, 0.4]})["cat"].auc()
    AUC = 0.500
    """
    intake = Intake(missing, ignore, data)
    sampling = sample_weight, frequency, cluster, strata
    read = label_scores(intake, y_true, y_score, labels, sampling)
    return multilabel_of(read.scores, read.remark, read.lost)


def multilabel_of(scores: ClassScores, remark: str | None, lost: int) -> Multilabel:
    """The evaluation, if there is anything to rank."""
    check_any_rows(scores.rows)
    if not scores.defined.any():
        raise InputError(
            f"No label has both rows with it and rows without it ({listed(scores.labels)}). "
            "Ranking needs at least one that has."
        )
    if lost:
        left_out = f"A missing value left out {counted(lost, 'cell')}, but not the rest of a row."
        remark = f"{remark} {left_out}" if remark else left_out
    return Multilabel(scores, remark)


def label_scores(
    intake: Intake,
    y_true: Any,
    y_score: Any,
    labels: Any,
    sampling: tuple[Any, ...],
    absent_marks: tuple[int, ...] = ABSENT_MARKS,
) -> LabelsRead:
    """Check some rows, which may be none. One of `absent_marks` must mark all absent labels."""
    marks, true_names, unmarked = take_in_cells(intake, "y_true", _densified(y_true))
    matrix, names, unscored = take_in_cells(intake, "y_score", y_score)
    if marks.shape[1] != (count := matrix.shape[1]):
        raise InputError(
            f"y_true has {marks.shape[1]:,} columns, but y_score has {count:,}. "
            "Pass one column of each for every label."
        )
    true_labels, telling = true_names, telling_names(names)
    if labels is not None:
        given = checked_classes(labels, count, "labels")
        true_labels = matched_by_name(telling_names(true_names), given) or given
        telling = telling or given
    found, order, remark = _matched(telling, true_labels, count)
    if order != sorted(order):
        matrix = ScoreMatrix(matrix.columns[order], [matrix.precisions[at] for at in order])
        names, unscored = names and [names[at] for at in order], _taken(unscored, order)

    ignored = ignored_cells(marks.columns, unmarked, intake.ignore, "y_true")
    gaps = {"y_true": (true_names, unmarked), "y_score": (names, unscored)}
    known, lost = _known_cells(intake, ignored, gaps)
    rows = intake.rows(*sampling)
    known = known if known is None or rows.kept is None else known[:, rows.kept]
    with rows.numbered_as_given():
        truth, absent_marks = _as_booleans(marks.take(rows.kept).columns, known, absent_marks)
    known = None if known is None or known.all() else known
    scores = ClassScores(truth, matrix.take(rows.kept), found, rows, known)
    return LabelsRead(
        scores, remark, 0 if lost is None else int(rows.keep(lost).sum()), absent_marks
    )


def _taken(cells: Array | None, order: list[int]) -> Array | None:
    return None if cells is None else cells[order]


def _known_cells(
    intake: Intake, ignored: Array | None, gaps: dict[str, tuple[list[Any] | None, Array | None]]
) -> tuple[Array | None, Array | None]:
    """The cells to use, and how many each row lacks. A row with none to use is left out."""
    missing = None
    for argument, (names, cells) in gaps.items():
        cells = cells if cells is None or ignored is None else cells & ~ignored
        if not intake.drops:
            admit_gaps(intake, argument, names, cells)
        missing = either(missing, cells)
    if ignored is not None:
        intake.leave_out(np.asarray(ignored.all(axis=0)))
    if (unknown := either(ignored, missing)) is None:
        return None, None
    intake.admit("y_true", unknown, unknown.shape[1], np.asarray(unknown.all(axis=0)))
    return ~unknown, None if missing is None else missing.sum(axis=0)


def _matched(
    names: list[Any] | None, labels: list[Any] | None, count: int
) -> tuple[list[Any], list[int], str | None]:
    """The labels of the truth's columns, the score column of each, and a note on any guess."""
    in_order = list(range(count))
    # Made-up labels are only the numbers of columns, which names such as "p1" need not mean.
    if names is None or labels is None or not (telling_names(labels) or set(names) == set(labels)):
        found = telling_names(labels) or names or in_order
        check_in_order(
            found, (), "List the labels of the unnamed columns, in order, in labels=[...]."
        )
        return found, in_order, None
    if names == labels:
        return labels, in_order, None
    matched = matched_by_stem(names, labels) or matched_by_name(names, labels)
    if matched is None:
        return labels, in_order, note_on_position(names, labels)
    column_of = {label: column for column, label in enumerate(matched)}
    return labels, [column_of[label] for label in labels], None


def _densified(y_true: Any) -> Any:
    """A sparse matrix of 0 and 1 as a byte a cell, where its own type might take eight."""
    if not hasattr(y_true, "tocsr"):
        return y_true
    sparse = y_true.tocsr(copy=True)
    sparse.sum_duplicates()
    return (sparse.astype(np.bool_) if np.isin(sparse.data, (0, 1)).all() else sparse).toarray()


def _as_booleans(
    marks: Array, known: Array | None, absent_marks: tuple[int, ...]
) -> tuple[Array, tuple[int, ...]]:
    """Which of the known cells are marked, and the `absent_marks` that fit all the others."""
    if marks.dtype == np.bool_:
        marks = marks.view(np.uint8)  # Pillow stores True as 255, and kernels index with the byte.
        return marks != 0 if known is None else (marks != 0) & known, absent_marks
    truth = marks == 1
    explained = truth if known is None else truth | ~known
    valid = explained | (marks == absent_marks[0])
    if valid.all() and not explained.all():  # The usual case, in which no other mark can fit.
        fitting = absent_marks[:1]
    else:
        fitting = tuple(mark for mark in absent_marks if (explained | (marks == mark)).all())
    if fitting:
        return truth if known is None else truth & known, fitting
    row = int((~valid.all(axis=0)).argmax())
    value = marks[:, row][~valid[:, row]].tolist()[0]
    remedy = "Mark a row's labels with 1 and the rest with 0, and pass the truth before the scores."
    if value % 1 == 0:
        code = f"{value or -1:.0f}"  # A 0 is refused only after a batch with -1.
        remedy += f" If {code} marks a label that is not known, pass ignore={code}."
    raise RowError("y_true", row, f"the value {value!r}", remedy)
