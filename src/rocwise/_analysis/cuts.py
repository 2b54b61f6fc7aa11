"""A cut that was given or chosen, and what it will really do."""

from typing import Any

from rocwise._analysis.base import Analysis, rates_of
from rocwise._analysis.shortest import shortest_threshold
from rocwise._common.errors import InputError
from rocwise._common.lazy import lazy
from rocwise._common.recorded import record_of
from rocwise._common.text import rule_text
from rocwise._figures.records import Mark
from rocwise._inference.estimate import Estimate
from rocwise._results.access import form_of, mark_on
from rocwise._results.confusion import SUMMARY_RATES
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.cutoffs.cutoff_file import BY_HAND
from rocwise._results.cutoffs.goals import prices_in
from rocwise._results.cutoffs.validation import Validation
from rocwise._results.evaluations.binary import Binary
from rocwise._tables.rates import find_rate

MAIN_RATES = (*SUMMARY_RATES, "youden")


class CutAnalysis(Analysis):
    """Its measures are the rates on these rows. `cutoff` is set if these very rows chose the cut.

    A cut that `is_new`, just chosen here, needs no such check, and has rates at its own prevalence.
    `prices` are those of a false alarm and a miss, if it was chosen by them, on any rows.
    """

    def __init__(self, evaluation: Binary, level: float, cut: Any, *, is_new: bool = False):
        if is_new:
            self.threshold, self.confusion = cut.threshold, cut.confusion
        else:
            self.threshold = mark_on(evaluation, cut).threshold if isinstance(cut, Cutoff) else cut
            self.confusion = evaluation.at(self.threshold)
        is_chosen = isinstance(cut, Cutoff) and cut.goal != BY_HAND
        self.cutoff = cut if is_chosen and cut.confusion == self.confusion else None
        self.prices = prices_in(cut.goal) if is_chosen else None
        self._is_new, self.prevalence = is_new, cut.prevalence if is_new else None
        super().__init__(evaluation, level, self._moved(self.confusion).rate)

    def _moved(self, confusion: Any) -> Any:
        return confusion if self.prevalence is None else confusion.at_prevalence(self.prevalence)

    @lazy
    def shown(self) -> Any:
        """The threshold for people. For a chosen cut, it is the shortest with the same counts."""
        cutoff = self.cutoff
        # A guarantee is about new rows, which another threshold would flag differently.
        if cutoff is None or cutoff.threshold is None or "% confidence" in cutoff.goal:
            return self.threshold
        beyond = cutoff.gap[cutoff.direction == "lower"]
        short = shortest_threshold(cutoff.threshold, beyond, cutoff.form)
        is_same = self._is_new or self.evaluation.at(short) == self.confusion
        return short if is_same and self.threshold == cutoff.threshold else self.threshold

    @lazy
    def mark(self) -> Mark:
        return mark_on(self.evaluation, self.shown)

    @property
    def rule(self) -> str:
        """As `mark.rule`, in characters that can be typed."""
        descending, name = self.evaluation.direction == "higher", self.evaluation.name or "score"
        shown = form_of(self.evaluation).printed(self.mark.threshold)
        return rule_text(shown, descending=descending, name=name)

    @property
    def is_youden(self) -> bool:
        return self.cutoff is not None and self.cutoff.goal.endswith(find_rate("youden").label)

    @lazy
    def checked(self) -> tuple[Validation | None, str]:
        """A chosen cut's validation, or else why there is none, such as too few rows."""
        try:
            return self.cutoff.validate() if self.cutoff else None, ""
        except InputError as error:
            return None, error.message

    @property
    def validation(self) -> Validation | None:
        return self.checked[0]

    @lazy
    def out_of_sample(self) -> Analysis | None:
        """The only rates of a chosen cut whose intervals allow for its choice."""
        return rates_of(self._moved(self.validation), self.level) if self.validation else None

    @lazy
    def notes(self) -> list[str]:
        """A given cut beyond all the scores is often on another scale than they are."""
        if self.cutoff:
            return self.cutoff.notes
        passed, flagged = self.confusion.matrix.sum(axis=0)
        if passed and flagged:
            return []
        return [
            f"{self.confusion.rule} flags {'every' if flagged else 'no'} row. Check the "
            "threshold's scale: a score of 55% is read as 0.55."
        ]

    def _own_rates(self, record: dict[str, Any]) -> dict[str, Any]:
        """A confusion matrix's record at this level. The job names the positive class."""
        del record["positive"]
        return record | self.measures(*(n for n in record if isinstance(record[n], Estimate)))

    def _record(self) -> dict[str, Any]:
        if self.cutoff is None:
            return {"threshold": self.threshold, **self._own_rates(record_of(self.confusion))}
        record = self._own_rates(record_of(self.cutoff))
        record |= {"in_sample": self._own_rates(record["in_sample"]), "out_of_sample": None}
        if self.validation and self.out_of_sample:
            rates = self.out_of_sample.measures(*MAIN_RATES)
            record["out_of_sample"] = {
                "goal_value": self.validation.value,
                "resamples": self.validation.n_resamples,
                **{name: float(rate) for name, rate in rates.items()},
                "intervals": {name: rate.interval for name, rate in rates.items()},
            }
        return record
