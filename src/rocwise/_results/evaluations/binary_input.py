"""From users' columns to evaluations of two classes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rocwise._common.errors import Argument, InputError
from rocwise._common.types import Column, Data, Direction, Ignored, Label, Missing
from rocwise._data.containers import bare_numbers, is_series
from rocwise._data.frames import by_name
from rocwise._data.gaps import ItemizingIntake
from rocwise._data.intake import Intake
from rocwise._kernels.threads import ROWS_PER_THREAD
from rocwise._results.evaluations.binary import Binary
from rocwise._sources.memory import InMemory
from rocwise._tables.plain_input import plain_sample
from rocwise._tables.sample import RowSample, binary_truth, is_descending


def binary(
    y_true: Column,
    y_score: Column,
    positive: Label | None = None,
    direction: Direction = "higher",
    sample_weight: Column | None = None,
    frequency: Column | None = None,
    cluster: Column | None = None,
    missing: Missing = "raise",
    *,
    strata: Column | None = None,
    ignore: Ignored = None,
    data: Data = None,
) -> Binary:
    """Evaluate a score against two classes.

    A column is a list, a NumPy array, a column of pandas, Polars or Arrow, or a PyTorch tensor.
    Columns are copied, and pandas indexes must agree. Arrays of three or more dimensions, and
    lists of images, are evaluated by the pixel, with each image along the first axis as a cluster.
    Weights, clusters and strata may then have one value an image.

    Parameters
    ----------
    y_true
        The class of each row: one of two labels.
    y_score
        The score of each row: any real number, such as a probability or a marker's level; or
        an ordered category.
    positive
        The label of the positive class. It is inferred for 0/1, booleans, yes/no and the like.
    direction
        Whether "higher" or "lower" scores point to the positive class. It is never guessed.
    sample_weight
        Sampling weights: how much of the population each row stands for. Their scale changes no
        rate or interval. Rows of weight zero are left out.
    frequency
        How many times each row occurred, as whole numbers. It is the same as repeating rows.
    cluster
        A label for each row, shared by rows that may be correlated, such as those of one
        patient. It bears on intervals and tests.
    missing
        Whether a missing value in any column is an error ("raise"), or leaves its row out
        ("drop").
    strata
        A label for each row, naming the parts of the population that were sampled apart. Any
        clusters lie within them. It bears on intervals and tests.
    ignore
        A true label, or a list of them, whose rows are left out: such as -100 or 255.
    data
        A table of pandas, Polars or Arrow, a LazyFrame, a DuckDB relation or a dict. Any column
        may then be given by its name there, as may the groups of `by`. No other column is read.

    Returns
    -------
    Binary
        The evaluation, which computes each measure when asked.

    Raises
    ------
    InputError
        If the columns differ in length or hold a value that cannot be used, or if the positive
        class is in doubt.

    References
    ----------
    Kish 1965; Cochran 1977; Obuchowski 1997

    Examples
    --------
    >>> import rocwise as rw
    >>> rw.binary(["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8]).auc()
    AUC = 0.750
    >>> rw.binary(["ill", "ill", "well"], [9, 11, 14], positive="ill", direction="lower").auc()
    AUC = 1.000
    >>> rw.binary("y", "p", data={"y": [0, 1, 255], "p": [0.2, 0.7, 0.9]}, ignore=255).auc()
    AUC = 1.000
    """
    is_bare = frequency is cluster is strata is ignore is data is None and missing == "raise"
    if is_bare and (plain := plain_sample(y_true, y_score, positive, direction, sample_weight)):
        return Binary(InMemory(plain))
    if is_bare and (named := _of_plain_series(y_true, y_score, positive, direction, sample_weight)):
        return named
    sampling = sample_weight, frequency, cluster, strata
    return _through_intake(
        y_true, y_score, positive, direction, *sampling, missing, ignore, data=data
    )


def _of_plain_series(
    y_true: Any, y_score: Any, positive: Label | None, direction: Direction, weights: Any
) -> Binary | None:
    """The cheap way in for short series of numbers. `Intake` sees to their names and indexes."""
    series = y_true if is_series(y_true) else y_score
    if not is_series(series) or len(series) >= ROWS_PER_THREAD:
        return None
    columns = bare_numbers(y_true), bare_numbers(y_score)
    if not (sample := plain_sample(*columns, positive, direction, bare_numbers(weights))):
        return None
    intake, rows = Intake(), sample.rows
    for argument, column in (("y_true", y_true), ("y_score", y_score), ("sample_weight", weights)):
        intake.admit(argument, column, rows.size, None)
    intake.describe(rows)
    return Binary(InMemory(sample), intake.name_of("y_score", y_score))


@by_name("y_true", "y_score")
def _through_intake(
    y_true: Column,
    y_score: Column,
    positive: Label | None,
    direction: Direction,
    sample_weight: Column | None,
    frequency: Column | None,
    cluster: Column | None,
    strata: Column | None,
    missing: Missing,
    ignore: Ignored,
    data: Data,
) -> Binary:
    intake, scores = Intake(missing, ignore, data), {"y_score": y_score}
    (sample,) = row_samples(
        intake, y_true, scores, positive, direction, sample_weight, frequency, cluster, strata
    )
    return Binary(InMemory(sample), intake.name_of("y_score", y_score))


def row_samples(
    intake: Intake,
    y_true: Column,
    scores: Mapping[str, Column],
    positive: Label | None,
    direction: Direction | list[Direction],
    sample_weight: Column | None,
    frequency: Column | None,
    cluster: Column | None,
    strata: Column | None,
) -> list[RowSample]:
    """Check several scores of the same rows. The keys of `scores` name them in errors."""
    directions = direction if isinstance(direction, list) else [direction] * len(scores)
    labels = intake.truth("y_true", y_true)
    columns, samples = [], []  # On few rows, comprehensions would show in the time of an AUC.
    for place, argument in enumerate(scores):
        descending = is_descending(directions[place])
        columns.append((intake.scores(argument, scores[argument]), descending))
    rows = intake.rows(sample_weight, frequency, cluster, strata)
    is_positive, classes = binary_truth(labels, rows, positive)
    for (column, form), descending in columns:
        samples.append(RowSample(is_positive, rows.keep(column), rows, classes, descending, form))
    return samples


def own_row_samples(
    intake: ItemizingIntake,
    y_true: Column,
    scores: Mapping[str, Column],
    positive: Label | None,
    directions: list[Direction],
    *sampling: Column | None,
) -> list[RowSample]:
    """As `row_samples`, but each score keeps the rows that only other scores lack."""
    labels = intake.truth("y_true", y_true)
    columns = {argument: intake.scores(argument, column) for argument, column in scores.items()}
    spared = intake.sparing(scores)
    whole = spared.rows(*sampling)
    positive, samples = binary_truth(labels, whole, positive)[1].positive, []
    for (argument, (column, form)), direction in zip(columns.items(), directions, strict=True):
        rows = whole
        if argument in intake.gaps:
            rows = spared.with_gaps(spared.gaps | {argument: intake.gaps[argument]}).rows(*sampling)
        try:
            is_positive, classes = binary_truth(labels, rows, positive)
        except InputError:
            raise InputError(
                Argument(argument), " has no value in any row of one class. Leave that score out."
            ) from None
        column, descending = rows.keep(column), is_descending(direction)
        samples.append(RowSample(is_positive, column, rows, classes, descending, form))
    return samples
