"""What a report is made of. The templates lay these out and escape their text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rocwise._analysis.base import Measured
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._report.stops import Stops
from rocwise._results.access import Sampling
from rocwise._results.cutoffs.goals import COUNTS

Span = Literal["third", "half", "most", "full"]


class Live(NamedTuple):
    """Text that follows the explorer's cut: the name that its script looks up, and the first."""

    name: str
    text: str

    def __str__(self) -> str:
        return self.text


class Ranged(NamedTuple):
    """A value and its interval. The methods paragraph describes the interval of its `source`."""

    value: str | Live
    limits: str | Live
    source: Measured | None = None


Cell = str | Ranged


class Answer(NamedTuple):
    question: str
    headline: str
    text: str


class LegendEntry(NamedTuple):
    label: str
    shape: Literal["line", "point", "area"]
    colour: str
    width: float = 0
    dashes: str = "none"


@dataclass
class Picture:
    """A figure. Its title and legend are set by the page, where they can wrap."""

    title: str
    svg: str
    legend: list[LegendEntry]
    caption: str
    span: Span
    inset: str  # Where the axes lie in the drawing, as CSS.
    widest: int  # In pixels. Any wider, and its text would outgrow the page's.
    methods: Sequence[str] = ()  # Its sentences in the methods paragraph.


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    span: Span = "full"
    rule: Live | None = None  # The cut that its cells follow, which ends its title.


class Section(NamedTuple):
    title: str
    blocks: Sequence[Picture | Sheet]
    lead: str = ""


@dataclass
class Explorer:
    """One score's threshold explorer. `data` is what its script reads."""

    analysis: BinaryAnalysis
    stops: Stops
    classes: tuple[str, str]
    flags_as: str
    pictures: dict[str, Picture]
    rates: dict[str, str]
    bars: dict[str, float]
    start: dict[str, str]  # The texts of the cut at which the page is written.
    data: dict[str, Any]
    remark: str
    left_out: int  # The rows as given that are in no count.

    @property
    def longest_count(self) -> int:
        return max(len(count) for cell in COUNTS for count in self.data["text"][cell])


@dataclass
class Page:
    title: str
    about: str
    notes: list[str]
    sampling: Sampling
    answers: list[Answer] = field(default_factory=list)
    explored: tuple[str, str] = "model", "Model"  # In the address, and beside the list.
    explorers: list[Explorer] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)
    methods: list[str | Live] = field(default_factory=list)
    # Values whose intervals stand outside the tables, and that the methods must describe too.
    measured: list[Measured] = field(default_factory=list)
    references: dict[str, str] = field(default_factory=dict)
