"""Each command's options, and the combinations that make no sense.

A request checks itself as it is made, so a slip is refused before any file is read.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from rocwise._command.options import (
    STATISTICS,
    Data,
    Files,
    Json,
    Level,
    Plot,
    Reading,
    Scaling,
    Threshold,
)
from rocwise._command.parameters import Option, Positional, not_blank
from rocwise._command.parsing import (
    as_number,
    assignments,
    check_suffix,
    statistic_name,
    typed_number,
)
from rocwise._command.timing import CONCORDANCES
from rocwise._common.errors import InputError, check_choice, check_fraction


@dataclass(kw_only=True)
class OnData:
    """A request to evaluate scores against the truth."""

    data: Data
    level: Level = 0.95
    plot: Plot = None
    xscale: Annotated[
        Literal["linear", "log"], Option(help="Of a curve in --plot; log shows low FPRs.")
    ] = "linear"
    table: Annotated[
        Path | None, Option(metavar="OUT", help="Write the main table as .csv, .md or .xlsx.")
    ] = None
    json: Json = False

    def __post_init__(self) -> None:
        check_fraction("level", self.level)
        check_suffix("--plot", self.plot, (".png", ".svg", ".pdf"))
        if self.xscale != "linear" and not self.plot:
            raise InputError("--xscale is that of a figure. Add --plot.")
        check_suffix("--table", self.table, (".csv", ".md", ".markdown", ".xlsx"))

    @property
    def outputs(self) -> list[Path | None]:
        return [self.plot, self.table]

    @property
    def roles(self) -> dict[str, str] | None:
        """The columns to hold in memory, each with its role; None if Dask reads them."""
        return self.data.roles("label", "score", {})

    @property
    def scores_to_suggest(self) -> int:
        """How many scores a suggested command names; 0 if none can be suggested."""
        return 1


@dataclass(kw_only=True)
class Report(OnData):
    """Evaluate one or more scores: AUC, average precision and the best cut."""

    statistic: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"Also give this. Repeatable: {STATISTICS}.")
    ] = None
    threshold: Threshold = None
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN", callback=not_blank, help="Also evaluate within each of these groups."
        ),
    ] = None
    pool: Annotated[
        bool, Option("--pool", help="Pool the groups, as a meta-analysis does with centres.")
    ] = False
    multiclass: Annotated[
        bool,
        Option(
            "--multiclass",
            help="Several classes: one --score for each class, or one of predicted labels.",
        ),
    ] = False
    regression: Annotated[bool, Option("--regression", help="The truth is a number.")] = False
    html: Annotated[
        Path | None, Option(metavar="OUT", help="Write a report with a threshold explorer.")
    ] = None
    scaling: Scaling

    def __post_init__(self) -> None:
        super().__post_init__()
        check_suffix("--html", self.html, (".html", ".htm"))
        timing, names = self.data.timing, map(statistic_name, self.statistic or ())
        # With times, the concordances are given in any case.
        self.statistics = tuple(name for name in names if not (timing and name in CONCORDANCES))
        timing.need_horizon({"--statistic": self.statistics, "--threshold": self.threshold})
        self.own_cuts = self.data.thresholds(self.threshold)
        self.scaling.refuse(self.data, {"--pool": self.pool})
        if self.pool and not self.by:
            raise InputError("--pool needs groups, such as centres. Name their column with --by.")
        self.scores_are = self.data.reading.scores_are
        binary_only = {
            "--positive": self.data.positive,
            "--negative": self.data.reading.negative,
            "--predicted": self.data.reading.predicted,
            "--statistic": self.statistic,
            "--time": timing,
            "--threshold": self.threshold,
            "--out-of-core or --scheduler": self.scaling,
        }
        if self.multiclass:
            others = {"--regression": self.regression, "--direction": self.data.direction}
            _refuse_beside("--multiclass", others | binary_only)
        if self.regression:
            _refuse_beside("--regression", binary_only)
            if len(self.data.scores) > 1 and (self.html or self.plot):
                raise InputError("--html and --plot show one regression. Give --score once.")

    @property
    def outputs(self) -> list[Path | None]:
        return [*super().outputs, self.html]

    @property
    def roles(self) -> dict[str, str] | None:
        if self.scaling:
            return None
        truth, scores = ("scores", "scores") if self.regression else ("label", "score")
        if self.multiclass:
            truth, scores = "class", "class" if len(self.data.scores) == 1 else "number"
        return self.data.roles(truth, scores, {self.by: "identifier"} if self.by else {})

    @property
    def scores_to_suggest(self) -> int:
        # A threshold belongs to a score that only the user knows.
        is_open = self.multiclass or self.regression or (self.threshold and not self.data.scores)
        return 0 if is_open else 1


@dataclass(kw_only=True)
class Choose(OnData):
    """Choose a threshold, see how it does out of sample, and save it."""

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
    save: Annotated[
        Path | None, Option(metavar="OUT", help="Write the cutoff as JSON, for `rocwise apply`.")
    ] = None
    scaling: Scaling

    def __post_init__(self) -> None:
        super().__post_init__()
        self.data.timing.need_horizon({"A threshold": True})
        if len(self.data.scores) > 1:
            raise InputError("A threshold belongs to one score. Give --score once.")
        if self.goal and bool(self.cost) != (self.goal == "cost"):
            raise InputError(
                "Give either --goal with a rate, or costs as in --cost fp=1 --cost fn=20."
            )
        self.floors = _bounds("--at-least", self.at_least, "sensitivity=0.9")
        self.ceilings = _bounds("--at-most", self.at_most, "flagged=500")
        self.prices: dict[str, float] = {}
        self.price_columns: dict[str, str] = {}
        for cell, text in assignments("--cost", self.cost, "fn=20 or fn=amount").items():
            check_choice("cost", cell, ("tp", "fp", "fn", "tn"))
            if (price := as_number(text)) is None:
                self.price_columns[cell] = text
            else:
                self.prices[cell] = float(price)
        self.scaling.refuse(self.data, {"A cost by row": self.price_columns})

    @property
    def outputs(self) -> list[Path | None]:
        return [*super().outputs, self.save]

    @property
    def roles(self) -> dict[str, str] | None:
        if self.scaling:
            return None
        prices = dict.fromkeys(self.price_columns.values(), "number")
        return self.data.roles("label", "score", prices)


@dataclass(kw_only=True)
class Compare(OnData):
    """Test the first --score against the second, or several against each other."""

    statistic: Annotated[
        str,
        Option(
            metavar="NAME",
            help=f"{STATISTICS}, or a rate at --threshold; with --time, also concordance or uno.",
            show_default="auc; with --time but no --at-time, concordance",
        ),
    ] = ""
    threshold: Threshold = None
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", callback=not_blank, help="Also test within each of these groups."),
    ] = None
    against: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            callback=not_blank,
            help="Test each other score against this baseline.",
        ),
    ] = None
    margin: Annotated[float, Option(help="How much worse the first may be.")] = 0
    gate: Annotated[
        bool,
        Option("--gate", help="Exit with 1 unless the first is shown to be within the margin."),
    ] = False
    markdown: Annotated[
        Path | None,
        Option(metavar="OUT", help="Write the gate's summary as Markdown, for a pull request."),
    ] = None
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], Option(help="For the first minus the second.")
    ] = "two-sided"
    method: Annotated[
        Literal["delong", "bootstrap", "mcnemar"] | None,
        Option(help="A textbook test.", show_default="the one that suits the statistic"),
    ] = None
    scale: Annotated[
        Literal["difference", "ratio"] | None,
        Option(help="Subtract or divide.", show_default="ratio for likelihood and odds ratios"),
    ] = None
    scaling: Scaling

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scaling.refuse(self.data, {})
        timing = self.data.timing
        self.statistic = statistic_name(self.statistic) or (
            "concordance" if timing.is_open else "auc"
        )
        self.is_concordance = bool(timing) and self.statistic in CONCORDANCES
        timing.need_horizon({f"--statistic {self.statistic}": not self.is_concordance})
        if self.markdown and self.markdown.suffix:  # GitHub's step summary has none.
            check_suffix("--markdown", self.markdown, (".md", ".markdown", ".txt"))
        if self.markdown and not self.gate:
            raise InputError("--markdown sums up a gate. Add --gate, or use --table for the tests.")
        if self.against and self.data.scores:
            self._take_in_baseline(self.against)
        self.own_cuts = self.data.thresholds(self.threshold)
        if len(self.data.scores) == 1:
            raise InputError(
                "There is nothing to compare. Give --score twice: the new, then the old."
            )
        self.is_directed = self.gate or self.margin or self.alternative != "two-sided"
        if self.is_directed and len(self.data.scores) > 2 and not self.against:
            raise InputError(
                "--gate, --margin and --alternative take two scores: the new, then the old. "
                "With more, name the old one with --against."
            )

    @property
    def outputs(self) -> list[Path | None]:
        return [*super().outputs, self.markdown]

    def _take_in_baseline(self, typed: str) -> None:
        """It is one of the scores, in any letter case, or else joins them."""
        scores = self.data.scores
        self.against = next((n for n in scores if n.casefold() == typed.casefold()), typed)
        if self.against in scores:
            return
        if max(len(self.data.direction or ()), len(self.threshold or ())) > 1:
            raise InputError(
                f"--against {typed} has no --direction or --threshold of its own. "
                "Name it with --score too, and give it one."
            )
        self.data = replace(self.data, score=[*scores, typed])

    @property
    def roles(self) -> dict[str, str] | None:
        if self.scaling:
            return None
        return self.data.roles("label", "score", {self.by: "identifier"} if self.by else {})

    @property
    def scores_to_suggest(self) -> int:
        # Only the user knows which score is the new one, or which a threshold belongs to.
        is_open = self.is_directed or self.threshold or self.against
        return 0 if is_open and not self.data.scores else 2


@dataclass(kw_only=True)
class Apply:
    """Copy a table, adding a column that is 1 where a saved cutoff flags the score."""

    cutoff: Annotated[Path, Positional(help="A file from `rocwise threshold --save`.")]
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
class PlanStudy:
    """Plan a study: the rows needed for a power or an interval width, or the power of a size."""

    auc: Annotated[float | None, Option(help="The AUC that you expect.")] = None
    sensitivity: Annotated[float | None, Option(help="Or the sensitivity that you expect.")] = None
    specificity: Annotated[float | None, Option(help="Or the specificity, or both.")] = None
    minimum: Annotated[
        list[float] | None,
        Option(help="What a rate's lower limit must exceed: once, or once for each rate."),
    ] = None
    null: Annotated[
        float | None, Option(help="The AUC to test it against.", show_default="0.5")
    ] = None
    versus: Annotated[float | None, Option(help="A second score's AUC on the same rows.")] = None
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
    method: Annotated[
        Literal["binormal", "obuchowski", "wilson", "clopper-pearson", "normal"] | None,
        Option(help="The first two are for an AUC.", show_default="binormal, or wilson for a rate"),
    ] = None
    json: Json = False


def _refuse_beside(kind: str, options: Mapping[str, object]) -> None:
    for option, given in options.items():
        if given:
            raise InputError(f"{option} does not go with {kind}. Leave one of them out.")


def _bounds(option: str, typed: list[str] | None, example: str) -> dict[str, float] | None:
    values = assignments(option, typed, example)
    return {rate: typed_number(f"{option} {rate}", text) for rate, text in values.items()} or None
