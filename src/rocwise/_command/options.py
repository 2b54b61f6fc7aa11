"""The command's options, in groups that several commands share.

This module imports nothing heavy, so that `--help` is instant.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print strict JSON and nothing else.")]
Level = Annotated[float, Option(help="Confidence level of the intervals.")]
Files = Annotated[
    list[str],
    Argument(
        metavar="FILE...",
        help="CSV, Parquet, JSON or a workbook; a folder or pattern; or - for standard input.",
    ),
]
Threshold = Annotated[
    str | None, Option(metavar="SCORE", help="A threshold of your own to evaluate.")
]
Plot = Annotated[
    Path | None, Option(metavar="OUT", help="Write the main figure as .png, .svg or .pdf.")
]


@dataclass(kw_only=True)
class Reading:
    """What a file cannot always say for itself."""

    sheet: Annotated[str | None, Option(metavar="NAME", help="A workbook's sheet.")] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option(help="The decimal mark, if values like 1,234 leave doubt.")
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="A text file's encoding, if misdetected.")
    ] = None


@dataclass(kw_only=True)
class Data:
    """Where the rows are, and what their columns mean."""

    files: Files
    truth: Annotated[str | None, Option(metavar="COLUMN", help="The true labels.")] = None
    score: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The scores. Repeat for more models.")
    ] = None
    positive: Annotated[
        str | None, Option(metavar="LABEL", help="The positive class, unless it is plain.")
    ] = None
    direction: Annotated[
        list[str] | None,
        Option(
            metavar="higher|lower",
            help="Which scores point to the positive class: once, or once for each --score.",
            show_default="higher",
        ),
    ] = None
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Sampling weights.")] = None
    frequency: Annotated[
        str | None, Option(metavar="COLUMN", help="How many rows each row stands for.")
    ] = None
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="The patient or customer of each row.")
    ] = None
    missing: Annotated[
        Literal["raise", "drop"], Option(help="What to do with rows that lack a value.")
    ] = "raise"
    reading: Reading


@dataclass(kw_only=True)
class Scale:
    """How to evaluate data that does not fit in memory."""

    out_of_core: Annotated[
        bool, Option("--out-of-core", help="For data larger than memory: spill to disk.")
    ] = False
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Evaluate on this Dask cluster.")
    ] = None

    def __bool__(self) -> bool:
        return self.out_of_core or self.scheduler is not None


@dataclass(kw_only=True)
class Report:
    """Evaluate one or more scores: AUC, average precision and the best cut."""

    data: Data
    threshold: Threshold = None
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also evaluate within each of these groups.")
    ] = None
    multiclass: Annotated[
        bool,
        Option(
            "--multiclass",
            help="Several classes: one --score for each class, or one of predicted labels.",
        ),
    ] = False
    scores_are: Annotated[
        Literal["logits", "independent"] | None,
        Option(help="What multiclass scores are, if not probabilities."),
    ] = None
    regression: Annotated[bool, Option("--regression", help="The truth is a number.")] = False
    level: Level = 0.95
    html: Annotated[
        Path | None, Option(metavar="OUT", help="Write a report with a threshold explorer.")
    ] = None
    plot: Plot = None
    table: Annotated[
        Path | None, Option(metavar="OUT", help="Write the main table as .csv or .md.")
    ] = None
    json: Json = False
    scale: Scale


@dataclass(kw_only=True)
class Choose:
    """Choose a threshold, see how it does out of sample, and save it."""

    data: Data
    goal: Annotated[
        str | None,
        Option(metavar="RATE", help="A rate to optimise, or closest.", show_default="youden"),
    ] = None
    cost: Annotated[
        list[str] | None,
        Option(
            metavar="CELL=V",
            help="Minimise cost instead: a number or a column for tp, fp, fn or tn. Repeatable.",
        ),
    ] = None
    at_least: Annotated[
        list[str] | None, Option(metavar="RATE=V", help="A floor, such as sensitivity=0.9.")
    ] = None
    at_most: Annotated[
        list[str] | None, Option(metavar="RATE=V", help="A ceiling, such as flagged=500.")
    ] = None
    confidence: Annotated[
        float | None, Option(help="Meet the constraint in the population with this probability.")
    ] = None
    prevalence: Annotated[
        float | None, Option(help="The share of positives where the cut will be used.")
    ] = None
    level: Level = 0.95
    save: Annotated[
        Path | None, Option(metavar="OUT", help="Write the cutoff as JSON, for `rocwise apply`.")
    ] = None
    plot: Plot = None
    table: Annotated[
        Path | None, Option(metavar="OUT", help="Write every threshold as .csv or .md.")
    ] = None
    json: Json = False
    scale: Scale


@dataclass(kw_only=True)
class Apply:
    """Copy a table, adding a column that is 1 where a saved cutoff flags the score."""

    cutoff: Annotated[Path, Argument(help="A file from `rocwise threshold --save`.")]
    files: Files
    score: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The scores.", show_default="the cutoff's own column"),
    ] = None
    output: Annotated[
        Path | None, Option(metavar="OUT", help="The copy.", show_default="standard output")
    ] = None
    name: Annotated[str, Option(help="The new column's name.")] = "flagged"
    missing: Annotated[
        Literal["raise", "empty"], Option(help="What to do with rows that lack a score.")
    ] = "raise"
    reading: Reading


@dataclass(kw_only=True)
class Compare:
    """Test the first --score against the second, or several against each other."""

    data: Data
    statistic: Annotated[
        str, Option(metavar="NAME", help="Such as average_precision, or a rate at --threshold.")
    ] = "auc"
    threshold: Threshold = None
    margin: Annotated[float, Option(help="How much worse the first may be.")] = 0
    gate: Annotated[
        bool,
        Option("--gate", help="Exit with 1 unless the first is shown to be within the margin."),
    ] = False
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], Option(help="For the first minus the second.")
    ] = "two-sided"
    level: Level = 0.95
    plot: Plot = None
    table: Annotated[
        Path | None, Option(metavar="OUT", help="Write the comparisons as .csv or .md.")
    ] = None
    json: Json = False


@dataclass(kw_only=True)
class Plan:
    """Plan a study: the rows needed for a power or an interval width, or the power of a size."""

    auc: Annotated[float, Option(help="The AUC that you expect.")]
    null: Annotated[
        float | None, Option(help="The AUC to test it against.", show_default="0.5")
    ] = None
    versus: Annotated[float | None, Option(help="The AUC of a second score of the same rows.")] = (
        None
    )
    correlation: Annotated[float | None, Option(help="Of the two scores, within a class.")] = None
    margin: Annotated[float, Option(help="How much worse than --versus it may be.")] = 0
    power: Annotated[float | None, Option(help="The power wanted.", show_default="0.8")] = None
    width: Annotated[float | None, Option(help="The whole width wanted of the interval.")] = None
    n_positive: Annotated[int | None, Option(help="Give the power of so many positives.")] = None
    n_negative: Annotated[int | None, Option(help="A fixed number of negatives.")] = None
    ratio: Annotated[float | None, Option(help="Negatives per positive.", show_default="1")] = None
    prevalence: Annotated[float | None, Option(help="The share of positives.")] = None
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05
    alternative: Literal["two-sided", "one-sided"] = "two-sided"
    method: Literal["binormal", "obuchowski"] = "binormal"
    json: Json = False
