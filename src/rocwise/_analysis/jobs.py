"""The findings of a whole job: a report on named scores, or a choice of a cut."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rocwise._analysis.base import Analysis, why_undefined
from rocwise._analysis.cuts import MAIN_RATES, CutAnalysis
from rocwise._analysis.groups import alike_in_case
from rocwise._analysis.over_time import analysis_type
from rocwise._analysis.scores import ClassAnalysis
from rocwise._common.lazy import lazy
from rocwise._common.recorded import record_of
from rocwise._figures.records import Drawing
from rocwise._inference.comparing.compare import compare
from rocwise._inference.comparing.comparison import Comparison
from rocwise._inference.intervals.picking import simultaneous_level
from rocwise._results.access import cuts_by_name, drawing_of
from rocwise._results.collections.comparisons import Comparisons
from rocwise._results.collections.leaderboard import MOST_MODELS_BY_PAIRS, Leaderboard
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.display import Table
from rocwise._results.evaluations.models import Models, PairwiseModels
from rocwise._results.measures import stacked

FEATURED, MOST_MODELS_RECORDED_BY_PAIRS = 5, 100


class Job(Analysis):
    """`drawing` is what its main figure shows, and `table` is its main table."""

    def __init__(self, evaluation: Any, lead: Any) -> None:
        super().__init__(evaluation, lead.level)
        self.lead = lead  # The analysis of the first score, which speaks for the rows of all.

    @property
    def drawing(self) -> Drawing:
        return drawing_of(self.evaluation, self.level)

    @property
    def table(self) -> Table:
        raise NotImplementedError

    def _record(self) -> dict[str, Any]:
        sizes = self.lead.sizes
        if isinstance(models := self.evaluation, PairwiseModels):  # Then none speaks for all.
            each = {name: type(self.lead)(models[name], self.level).sizes for name in models}
            sizes = {"positive": models.positive, "sizes": each}
        return sizes | {"notes": self.notes}


class ScoresJob(Job):
    """The analysis of each score of the same rows, by name. All have the same groups, or none."""

    def __init__(self, scores: Mapping[Any, Any], whole: Any = None) -> None:
        self.scores, lead = scores, next(iter(scores.values()))
        super().__init__(whole if whole and len(scores) > 1 else lead.evaluation, lead)

    @property
    def drawing(self) -> Drawing:
        """Only one score's groups can be drawn."""
        groups = self.lead.groups if len(self.scores) == 1 else None
        if groups and groups.pooled:
            return drawing_of(groups.pooled[groups.headline], self.level)
        return drawing_of((groups or self).evaluation, self.level)

    @property
    def table(self) -> Table:
        if isinstance(self.lead, ClassAnalysis) and not self.lead.groups:
            return self.lead.table
        return stacked(
            "model", {name: (each.groups or each).table for name, each in self.scores.items()}
        )

    @property
    def featured(self) -> "ScoresJob":
        """The scores that are shown in full: beside a leaderboard, only its first few."""
        return self

    def _own_notes(self) -> list[str]:
        return [
            note if note in self.lead.notes else f"{name}: " + note
            for name, each in self.scores.items()
            for note in each.notes
        ]

    @lazy
    def notes(self) -> list[str]:
        groups = filter(None, (each.groups for each in self.scores.values()))
        notes = (each.notes + alike_in_case(each.evaluation) for each in groups)
        return self._own_notes() + [note for some in notes for note in some]

    def _record(self) -> dict[str, Any]:
        models = [{"name": name, **record_of(each)} for name, each in self.scores.items()]
        return super()._record() | {"models": models}


class Contest(NamedTuple):
    """The best model against the first that it does not clearly beat, or else the runner-up."""

    rival: Any
    gap: Comparison
    p_adjusted: float
    is_won: bool
    beaten: list[Any]  # The models that it clearly beats.


class ModelsJob(ScoresJob):
    """Scores of two classes, which are also compared if their rows are in memory."""

    def __init__(
        self, models: Models, level: float, cut: Any, groups: Any, asked: tuple[str, ...] = ()
    ) -> None:
        self.models, self.cuts = models, cuts_by_name(models, cut)
        scores = {
            name: analysis_type(each)(each, level, self.cuts.get(name), groups, asked)
            for name, each in models.items()
        }
        super().__init__(scores, models)

    @lazy
    def ranked(self) -> list[Any]:
        """From the highest AUC down."""
        return sorted(self.scores, key=lambda name: -self.scores[name]["auc"])

    @lazy
    def tests(self) -> Comparisons | None:
        can_pair = len(self.scores) > 1 and self.lead.sampling.can_pair
        return self.models.compare(level=self.level) if can_pair and not self.leaderboard else None

    @lazy
    def leaderboard(self) -> Leaderboard | None:
        """In place of `tests`, if the pairs are too many to read."""
        is_crowded = len(self.scores) > MOST_MODELS_BY_PAIRS and self.lead.sampling.can_pair
        return self.models.leaderboard(level=self.level) if is_crowded else None

    @property
    def featured(self) -> ScoresJob:
        if not self.leaderboard:
            return self
        best, *others = self.leaderboard.ranked
        names = [best, *sorted(others, key=lambda name: name not in self.cuts)][:FEATURED]
        scores = {name: self.scores[name] for name in names}
        return ScoresJob(scores, Models({name: self.models[name] for name in names}))

    def picked_gap(self, *pair: Any) -> Comparison:
        """The gap in AUC, with an interval that holds whichever pair was picked."""
        first, second = (self.scores[name]["auc"].estimate for name in pair)
        wider = simultaneous_level(self.level, math.comb(len(self.scores), 2))
        return compare(first, second, level=wider)

    @lazy
    def contest(self) -> Contest | None:
        if self.tests is None:
            return None
        (best, *others), adjusted = self.ranked, self.tests.adjusted
        p_values = {n: adjusted[(best, n) if (best, n) in adjusted else (n, best)] for n in others}
        close = [name for name in others if not p_values[name] < 1 - self.level]
        rival = (close or others)[0]
        beaten = [name for name in others if name not in close]
        return Contest(rival, self.picked_gap(best, rival), p_values[rival], not close, beaten)

    def _own_notes(self) -> list[str]:
        notes = self.models.notes + [note for n in self.cuts for note in self.scores[n].cut.notes]
        notes += why_undefined(self.lead.main.values())
        if len(self.scores) > 1 and not self.lead.sampling.can_pair:
            notes.append("A paired test needs the rows in memory, so the models are not compared.")
        return notes

    def _record(self) -> dict[str, Any]:
        if self.leaderboard:
            return super()._record() | crowded_record(
                self.leaderboard, lambda: self.models.compare(level=self.level)
            )
        return super()._record() | (record_of(self.tests) if self.tests else {})


def crowded_record(board: Leaderboard, tests: Callable[[], Comparisons]) -> dict[str, Any]:
    """A leaderboard, and every pair's test unless they are too many even for a file."""
    is_recorded = len(board.ranked) <= MOST_MODELS_RECORDED_BY_PAIRS
    pairs = record_of(tests()) if is_recorded else dict.fromkeys(("comparisons", "adjust", "joint"))
    return {"leaderboard": board, **pairs}


class ChoiceJob(Job):
    """A cutoff that was chosen on this evaluation."""

    def __init__(self, evaluation: Any, level: float, cutoff: Cutoff) -> None:
        super().__init__(cutoff, analysis_type(evaluation)(evaluation, level))
        self.cut = CutAnalysis(evaluation, level, cutoff, is_new=True)

    @property
    def table(self) -> Table:
        return self.lead.evaluation.table(*MAIN_RATES, prevalence=self.cut.prevalence)

    @lazy
    def notes(self) -> list[str]:
        return [*self.lead.notes, *self.cut.notes]

    def _record(self) -> dict[str, Any]:
        return record_of(self.cut) | super()._record()
