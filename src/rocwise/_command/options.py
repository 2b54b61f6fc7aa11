"""The command's options, in groups that several commands share.

This module and `requests` import nothing heavy, so that `--help` is instant.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from rocwise._command.parameters import Option, Positional
from rocwise._command.parsing import for_each_score, typed_number
from rocwise._command.timing import Timing
from rocwise._common.errors import InputError, check_choice
from rocwise._common.types import Direction

# The names of the library's registry, which `--help` must not wait for.
STATISTICS = (
    "auc, average_precision, gini, binormal_auc, ks, equal_error_rate, brier, log_loss, "
    "observed_expected, calibration_slope, calibration_intercept, ici, ece, "
    "auc@fpr=X, auc@tpr=X, standardized_auc@fpr=X, standardized_auc@tpr=X, "
    "sensitivity@specificity=X, sensitivity@fpr=X, specificity@sensitivity=X, specificity@fnr=X, "
    "precision@recall=X, precision@flagged=X"
)
Json = Annotated[bool, Option("--json", help="Print strict JSON and nothing else.")]
Level = Annotated[float, Option(help="Confidence level of the intervals.")]
Files = Annotated[
    list[str],
    Positional(
        metavar="FILE...",
        help="CSV, Parquet, Arrow, JSON, a workbook, SPSS, Stata, SAS, ARFF, npy or npz; a folder "
        "or pattern; or - for standard input.",
    ),
]
Threshold = Annotated[
    list[str] | None,
    Option(metavar="SCORE", help="A threshold of your own: once, or once for each --score."),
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
    header: Annotated[
        bool | None,
        Option(
            "--header/--no-header",
            help="Without a header, the columns are called 1, 2, ...",
            show_default="a header, unless it looks like data",
        ),
    ] = None
    join: Annotated[
        str | None, Option(metavar="FILE", help="Take further columns from this file.")
    ] = None
    on: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The ids to join by: id, or id=key if the names differ."),
    ] = None
    unmatched: Annotated[
        Literal["raise", "drop"], Option(help="What to do with ids that only one file has.")
    ] = "raise"
    negative: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL", help="A label to count as negative, or * for the rest. Repeatable."
        ),
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Leave out this label's rows. Repeatable.")
    ] = None
    levels: Annotated[
        list[str] | None,
        Option(metavar="A,B,C", help="Grades from lowest to highest, or the classes of a list."),
    ] = None
    missing_code: Annotated[
        list[str] | None,
        Option(metavar="CODE", help="Leave out rows with this, as 999 or age=-1. Repeatable."),
    ] = None
    predicted: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The predicted class, if the score is the confidence in it."),
    ] = None
    scores_are: Annotated[
        Literal["logits", "independent"] | None,
        Option(help="What the scores of the classes are, if not probabilities."),
    ] = None

    @property
    def options(self) -> dict[str, Any]:
        """The same by the readers' names."""
        return {name.removesuffix("_are"): value for name, value in vars(self).items()}


@dataclass(kw_only=True)
class Data:
    """Where the rows are, and what their columns mean."""

    files: Files
    truth: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The true labels, or :file if each file holds one class."),
    ] = None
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
    strata: Annotated[
        str | None, Option(metavar="COLUMN", help="The stratum that each row was sampled from.")
    ] = None
    missing: Annotated[
        Literal["raise", "drop", "pairwise"],
        Option(help="What to do with rows that lack a value. pairwise: each score keeps its own."),
    ] = "raise"
    timing: Timing
    reading: Reading

    def __post_init__(self) -> None:
        self.timing.refuse(
            {
                "--positive": (self.positive, "Name the event with --cause."),
                "--negative": (self.reading.negative, "Name the censored rows with --censored."),
                "--predicted": (self.reading.predicted, "Give a risk as the --score."),
                "--missing pairwise": (self.missing == "pairwise", "Use --missing drop."),
            }
        )
        self.scores = self.score or []
        directions = self.direction or ["higher"]
        for direction in directions:
            check_choice("direction", direction, ("higher", "lower"))
        checked = cast(list[Direction], directions)
        if (
            self.reading.predicted
            and self.scores
            and len(self.reading.predicted) != len(self.scores)
        ):
            raise InputError("Give --predicted once for each --score.")
        self.directions = for_each_score("--direction", checked, self.scores)

    @property
    def reading_options(self) -> dict[str, Any]:
        """The readers' options. A bare missing code holds for each score, whatever its role."""
        codes = self.reading.missing_code or []
        named = [f"{score}={code}" for score in self.scores for code in codes if "=" not in code]
        own = {"missing": self.missing, "positive": self.positive, "missing_code": codes + named}
        return self.reading.options | own

    def thresholds(self, typed: list[str] | None) -> dict[str, Any]:
        """Each score's own threshold, if any were given: a number, or else one of the levels."""
        levels = [
            level.strip() for given in self.reading.levels or () for level in given.split(",")
        ]
        named = {level.casefold(): level for level in levels}
        texts = for_each_score("--threshold", typed, self.scores) if typed else {}
        return {
            score: named.get(text.strip().casefold()) or typed_number("--threshold", text)
            for score, text in texts.items()
        }

    @property
    def sampling(self) -> dict[str, str]:
        """The columns of weights, clusters and strata, by the library's names for them."""
        names = {"sample_weight": self.weight, "frequency": self.frequency, "cluster": self.cluster}
        names["strata"] = self.strata
        return {argument: name for argument, name in names.items() if name is not None}

    def roles(self, truth: str, scores: str, others: Mapping[str, str]) -> dict[str, str]:
        """Every column to read, with its role. A column named twice takes the later one."""
        roles = [
            (self.cluster, "identifier"),
            (self.strata, "identifier"),
            *others.items(),
            (self.weight, "number"),
            (self.frequency, "number"),
            (self.timing.time, "number"),
            (self.truth, "class" if self.timing else truth),
            *((name, scores) for name in self.scores),
        ]
        return {name: role for name, role in roles if name is not None}


@dataclass(kw_only=True)
class Scaling:
    """How to evaluate data that does not fit in memory."""

    out_of_core: Annotated[
        bool, Option("--out-of-core", help="For data larger than memory: spill to disk.")
    ] = False
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Evaluate on this Dask cluster.")
    ] = None

    def __bool__(self) -> bool:
        return self.out_of_core or self.scheduler is not None

    def refuse(self, data: Data, others: Mapping[str, object]) -> None:
        """Refuse strata and these other options, unless the rows will be in memory."""
        needing_rows = {"--strata": data.strata, **others}
        needing_rows |= {"--join": data.reading.join, "--time": data.timing}
        for option, given in needing_rows.items():
            if self and given:
                raise InputError(
                    f"{option} needs the rows in memory. "
                    "Leave it out, or leave out --out-of-core and --scheduler."
                )
