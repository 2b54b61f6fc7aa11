"""The options of the command for reader studies."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from rocwise._command.options import STATISTICS
from rocwise._command.parameters import Option
from rocwise._command.parsing import check_suffix, statistic_name
from rocwise._command.requests import OnData
from rocwise._common.errors import InputError


@dataclass(kw_only=True)
class ReaderStudy(OnData):
    """Several readers of the same cases, or training runs on one test set: means and tests."""

    reader: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Who rated the row.", show_default="one for each --score"),
    ] = None
    case: Annotated[str | None, Option(metavar="COLUMN", help="What was rated.")] = None
    modality: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="The conditions to compare, such as aided and plain.",
            show_default="beside --reader, one for each --score",
        ),
    ] = None
    fixed: Annotated[
        bool, Option("--fixed", help="For these very readers, and not for all such readers.")
    ] = False
    statistic: Annotated[
        str, Option(metavar="NAME", help=f"{STATISTICS}, or a rate at --threshold.")
    ] = "auc"
    threshold: Annotated[str | None, Option(metavar="SCORE", help="One cut for all.")] = None
    against: Annotated[
        str | None, Option(metavar="LABEL", help="Test each other modality against this one.")
    ] = None
    margin: Annotated[float, Option(help="How much worse than --against the others may be.")] = 0
    gate: Annotated[
        bool, Option("--gate", help="Exit with 1 unless all are shown to be within the margin.")
    ] = False
    scale: Annotated[
        Literal["difference", "ratio"] | None,
        Option(help="Subtract or divide.", show_default="ratio for likelihood and odds ratios"),
    ] = None
    html: Annotated[Path | None, Option(metavar="OUT", help="Write a report.")] = None
    is_concordance = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.data.timing.refuse({"A reader study": (True, "Leave it out.")})
        check_suffix("--html", self.html, (".html", ".htm"))
        self.statistic = statistic_name(self.statistic)
        self.own_cuts = self.data.thresholds([self.threshold] if self.threshold else None)
        named = {"reader": self.reader, "case": self.case, "modality": self.modality}
        self.keys = {argument: name for argument, name in named.items() if name}
        if len(set(self.data.directions.values())) > 1:
            raise InputError("All readers rate in one direction. Give --direction once.")
        if (self.gate or self.margin) and self.against is None:
            raise InputError(
                "--gate and --margin need a reference modality. Name it with --against."
            )

    @property
    def outputs(self) -> list[Path | None]:
        return [*super().outputs, self.html]

    @property
    def roles(self) -> dict[str, str] | None:
        return self.data.roles("label", "score", dict.fromkeys(self.keys.values(), "identifier"))

    @property
    def scores_to_suggest(self) -> int:
        return int(bool(self.reader))  # Else only the user knows which columns are readers.
