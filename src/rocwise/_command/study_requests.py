"""The options of the commands that give the tables of a diagnostic study."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from rocwise._command.options import Data
from rocwise._command.parameters import Option
from rocwise._command.parsing import for_each_score, statistic_name
from rocwise._command.requests import OnData
from rocwise._common.errors import InputError, listed

Prevalence = Annotated[
    float | None,
    Option(help="The share of positives where the test is used.", show_default="the sample's"),
]


def _cut(data: Data, text: str) -> Any:
    """A number or one of --levels; or else a word, which may be a test's result."""
    try:
        return replace(data, score=["any"], direction=None).thresholds([text])["any"]
    except InputError:
        if text.strip().isalpha():
            return text.strip()
        raise


@dataclass(kw_only=True)
class Accuracy(OnData):
    """The accuracy table of a paper: each marker's cut, counts and rates."""

    threshold: Annotated[
        list[str] | None,
        Option(
            metavar="[COLUMN=]CUT",
            help="Once, once for each --score, or by name as in troponin=14.",
            show_default="a test's positive result, or the best by Youden's J",
        ),
    ] = None
    statistic: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A rate or statistic to show. Repeatable.",
            show_default="sensitivity, specificity, PPV, NPV, LR+, LR- and AUC",
        ),
    ] = None
    prevalence: Prevalence = None
    digits: Annotated[int, Option(help="The decimals of the rates.")] = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self.statistics = tuple(map(statistic_name, self.statistic or ()))
        typed, scores = self.threshold or [], self.data.scores
        named = [text.rpartition("=") for text in typed if "=" in text]
        if named and len(named) < len(typed):
            raise InputError("Name the column in every --threshold, as in troponin=14, or in none.")
        texts = for_each_score("--threshold", typed, scores) if typed and not named else {}
        known = {name.casefold(): name for name in scores}
        for name, _, text in named if scores else ():
            score = name if name in scores else known.get(name.strip().casefold())
            if score is None or score in texts:
                problem = "twice" if score else f"but the scores are {listed(scores)}"
                raise InputError(f"--threshold names {name!r} {problem}. Give each score one cut.")
            texts[score] = text
        self.own_cuts = {score: _cut(self.data, text) for score, text in texts.items()}

    @property
    def scores_to_suggest(self) -> int:
        return 0 if self.threshold and not self.data.scores else 1


@dataclass(kw_only=True)
class Divide(OnData):
    """The likelihood ratio of each zone between some cuts, such as rule out, grey and rule in."""

    threshold: Annotated[
        list[str], Option("--threshold", "--cut", metavar="CUT", help="A cut. Repeat for each.")
    ]
    name: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="A zone's name. Repeat for each, from the lowest scores up."),
    ] = None
    prevalence: Prevalence = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.data.scores) > 1:
            raise InputError("Zones belong to one score. Give --score once.")
        if any("," in text for text in self.threshold):
            raise InputError(
                "A cut has a comma. Repeat --cut for each, as in --cut 10 --cut 30, and write "
                "decimals with a point."
            )
        self.cuts = [_cut(self.data, text) for text in self.threshold]

    @property
    def scores_to_suggest(self) -> int:
        return int(bool(self.data.scores))  # Only the user knows which score the cuts belong to.


@dataclass(kw_only=True)
class Calibration(OnData):
    """Whether probabilities can be taken at face value: a smooth curve, the ICI, and more."""

    bins: Annotated[int, Option(help="The most bins, for the ECE and the figure's dots.")] = 10
    strategy: Annotated[
        Literal["quantile", "uniform"], Option(help="Bins of equal weight, or of equal width.")
    ] = "quantile"
