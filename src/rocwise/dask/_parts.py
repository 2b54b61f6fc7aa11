"""The first pass: each part of the data is checked and kept, and tells the client a little."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed

from rocwise._common.errors import InputError
from rocwise._data.precision import PERCENT, ScoreForm
from rocwise._files.columns.number_style import SOME_PERCENT, Style
from rocwise._kernels.jit import Array
from rocwise._streams.binary_ledger import BinaryLedger
from rocwise._streams.tallies import CheckedBatch, Tally, join_batches
from rocwise.dask._records import Kept, keep, pack
from rocwise.dask._runner import Runner

ARGUMENTS = ("y_true", "y_score", "sample_weight", "frequency")
RANGE_SIZE = 1 << 21
SAMPLES_PER_RANGE = 128
TABLE_ROWS = 1 << 21


class Plan(NamedTuple):
    """The options that every part is counted by."""

    positive: Any
    direction: str
    missing: str
    range_size: int
    ignore: Any = None
    folder: Path | None = None  # That of the runner.

    def ledger(self) -> BinaryLedger:
        return BinaryLedger(self.positive, self.direction, self.missing, self.ignore)

    def checked(self) -> "Plan":
        """Refuse bad options before any task runs."""
        self.ledger()
        if not isinstance(size := self.range_size, Integral) or size < 1:
            raise InputError(f"range_size is {size!r}. Pass a whole number, such as 2_000_000.")
        return self._replace(range_size=int(size))

    @property
    def sample_step(self) -> int:
        return max(self.range_size // SAMPLES_PER_RANGE, 1)


class Survey(NamedTuple):
    """What the client learns of a part."""

    place: str
    ledger: BinaryLedger
    found: Any  # What its sink found.
    spellings: dict[Any, Any]  # How the user wrote a label, if the ledger has it otherwise.
    styles: dict[str, Style]  # How a file writes each column.


class ReadTasks(NamedTuple):
    """Tasks that each give what was kept of a part, and its Survey."""

    tasks: list[Delayed]
    plan: Plan
    runner: Runner


class Sink(ABC):
    """Takes in the rows of a part, and keeps a table of every so many."""

    def __init__(self, plan: Plan, number: int) -> None:
        self.plan, self.ledger = plan, plan.ledger()
        self.kept: list[Kept] = []
        self._waiting: list[Any] = []
        self._rows_waiting = 0

    @abstractmethod
    def add(self, values: Mapping[str, Any]) -> None:
        """Check some columns, by argument, and `hold` their rows."""

    @abstractmethod
    def _keep(self, held: list[Any]) -> None: ...

    @abstractmethod
    def _found(self) -> Any: ...

    def hold(self, rows: Any, count: int) -> None:
        self._waiting += [rows] if count else []
        self._rows_waiting += count
        if self._rows_waiting >= TABLE_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            self._keep(self._waiting)
        self._waiting, self._rows_waiting = [], 0

    def finish(
        self, place: str, spellings: dict[Any, Any], styles: dict[str, Style]
    ) -> tuple[list[Kept], Survey]:
        self._flush()
        return self.kept, Survey(place, self.ledger, self._found(), spellings, styles)


NewSink = Callable[[Plan, int], Sink]
# Reads the data from its start, with any columns of groups by argument.
Read = Callable[[Plan, NewSink, Mapping[str, Any]], ReadTasks]


class Counted(NamedTuple):
    """What a CountSink found."""

    totals: Array  # The weight of each class.
    extremes: list[Array]  # Each table's first and last record.
    samples: list[Array]  # Each table's scores at even steps.


class CountSink(Sink):
    """Keeps count tables. However many rows share a score, it costs the shuffle one record."""

    def __init__(self, plan: Plan, number: int) -> None:
        super().__init__(plan, number)
        self.counted = Counted(np.zeros(2), [], [])
        # Tables are alike, so without a random start they would all sample the same quantiles.
        self._generator = np.random.default_rng(number)

    def add(self, values: Mapping[str, Any]) -> None:
        batch = self.ledger.admit(*map(values.get, ARGUMENTS)).private()
        self.hold(batch, len(batch.scores))

    def _keep(self, held: list[CheckedBatch]) -> None:
        self.keep_table(Tally.of(join_batches(held), descending=self.plan.direction == "higher"))

    def keep_table(self, tally: Tally) -> None:
        records, (totals, extremes, samples), step = (
            pack(tally),
            self.counted,
            self.plan.sample_step,
        )
        self.kept.append(keep(records, self.plan.folder))
        totals += tally.sums[:2].sum(axis=1)
        extremes.append(records[[0, -1]])
        samples.append(records["score"][self._generator.integers(step) :: step].copy())

    def _found(self) -> Counted:
        return self.counted


def joint_ledger(surveys: Sequence[Survey]) -> BinaryLedger:
    """The labels and the numbers of rows of all the parts, which must agree on the classes."""
    first = surveys[0].ledger
    ledger = BinaryLedger(None, first.direction, first.missing)
    for survey in surveys:
        if survey.ledger.labels:
            try:
                ledger.absorb(survey.ledger)
            except InputError as error:
                raise placed(error, survey.place) from None
        else:
            ledger.dropped += survey.ledger.dropped
    spellings = {key: text for s in reversed(surveys) for key, text in s.spellings.items()}
    ledger.labels = {spellings.get(key, key): flag for key, flag in ledger.labels.items()}
    return ledger


def joint_styles(surveys: Sequence[Survey]) -> dict[str, Style]:
    """How the files write each column. Parts whose styles clash are refused."""
    styles: dict[str, Style] = {}
    for survey in surveys:
        for name, own in survey.styles.items():
            styles[name] = styles.get(name, own).joined(own)
            if own.has_percent not in (None, styles[name].has_percent):
                raise InputError(f"{survey.place}: in column {name!r}, {SOME_PERCENT}")
    return styles


def form_of(style: Style, given: ScoreForm) -> ScoreForm:
    """A score's form, from how the files write it and from the values that they gave."""
    unit = PERCENT if style.has_percent else None
    return ScoreForm(given.precision, unit, style.levels or given.levels)


def placed(error: InputError, place: str) -> InputError:
    """The same error, starting with where it arose. It must not be a RowError."""
    error.args = (f"{place}: " + error.message,)
    return error
