"""What the analysis, the report and the command need of results beyond their public interface."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.labels import Labels
from rocwise._data.numbers import Number, as_floats
from rocwise._data.precision import ScoreForm
from rocwise._figures.records import Mark
from rocwise._inference.batch import Estimates
from rocwise._kernels.jit import Array
from rocwise._measures.losses import check_probabilities
from rocwise._results.collections.groups import Groups
from rocwise._results.collections.model_groups import ModelGroups
from rocwise._results.collections.overlaid import cuts_by_name, extremes
from rocwise._results.cutoffs.cutoff import evaluation_of
from rocwise._results.cutoffs.cutoff_file import CutoffWriter
from rocwise._results.cutoffs.thresholds import mark_of
from rocwise._results.display import drawing_of, summary_of
from rocwise._results.evaluations.binary import Binary, class_names
from rocwise._results.evaluations.models import Models
from rocwise._results.evaluations.survival import Survival
from rocwise._results.measures import NO_THRESHOLD, one_by_one, take_measure
from rocwise._tables.counts import Counts
from rocwise._tables.risks import HorizonSample

__all__ = [
    "NO_THRESHOLD",
    "CutoffWriter",
    "class_names",
    "cohort_of",
    "composition_of",
    "cut_table",
    "cuts_by_name",
    "drawing_of",
    "estimates_in",
    "evaluation_of",
    "extremes",
    "form_of",
    "grouped",
    "groups_of",
    "has_class_probabilities",
    "has_probabilities",
    "headline_of",
    "mark_on",
    "nouns_of",
    "one_by_one",
    "outcome_of",
    "row_counts",
    "sampling_of",
    "summary_of",
    "take_measure",
    "true_values",
    "why_untestable",
]


class Sampling(NamedTuple):
    """How an evaluation's rows were drawn. Those of streams and Dask are not at hand."""

    has_rows: bool
    weighted: bool
    clusters: int
    strata: int
    can_pair: bool = False  # With the other scores of the same call.
    censored: bool = False  # Whether rows are weighted for others whose follow-up ended early.

    @property
    def is_plain(self) -> bool:
        """Whether the counts are of independent rows of equal weight."""
        return not (self.weighted or self.clusters or self.strata or self.censored)


def sampling_of(evaluation: Any) -> Sampling:
    """Of an evaluation of two classes, many classes or labels, or a regression."""
    if (rows := (cells := evaluation._cells).rows) is None:
        return Sampling(False, cells.weighted, 0, 0, cells.can_pair)
    censored, rows = rows.estimated is not None, rows.sampled
    strata, weighted = len(rows.strata.drawn) if rows.strata else 0, rows.sample_weight is not None
    return Sampling(rows.summed is None, weighted, rows.clusters, strata, True, censored)


class CutTable(NamedTuple):
    """Exact counts at every cut, or at some of the `n_cuts` if the table is thinned."""

    counts: Counts
    n_cuts: int
    has_hull: bool  # Whether the corners of the ROC convex hull are all there.


def cut_table(evaluation: Any, thresholds: Iterable[Number | None]) -> CutTable:
    """The count table of a binary evaluation, with the cuts of these thresholds for certain."""
    source = evaluation._source
    trace = source.with_cuts(list(thresholds))
    return CutTable(trace.counts, trace.n_scores + 1, source.has_hull)


def count_ahead(evaluation: Binary) -> None:
    """Make the count table of rows in memory, which tasks on several threads would each make."""
    sample = evaluation._sample
    if not sample.plain:
        _ = sample.of_rows if sample.clustered else sample.squares
    _ = sample.counts.flagged


def form_of(evaluation: Binary) -> ScoreForm:
    """The precision and the unit in which a threshold meets its scores."""
    return evaluation._sample.form


def row_counts(evaluation: Binary) -> Counts:
    """The count table of the rows themselves, whatever they weigh, and censored ones included."""
    sample: Any = evaluation._sample
    scores = sample.risks.scores if isinstance(sample, HorizonSample) else sample.scores
    columns = scores, np.zeros(len(scores), np.bool_), sample.rows.sampled.frequency
    return Counts.of(*columns, descending=sample.descending)


def has_probabilities(evaluation: Binary) -> bool:
    """Whether the scores could be probabilities of the positive class."""
    try:
        check_probabilities(evaluation._sample, "")
    except InputError:
        return False
    return True


def has_class_probabilities(evaluation: Any) -> bool:
    """Whether the scores of many classes are probabilities, or logits that give them."""
    return evaluation._scores.are_probabilities


def mark_on(evaluation: Binary, cut: Any) -> Mark:
    """The threshold that a number or a Cutoff comes to on these scores, and its typeset rule."""
    return mark_of(cut, evaluation._sample, evaluation.name) or Mark(None, "flag nobody")


def true_values(regression: Any) -> tuple[Array, Array]:
    """Each row's true value, and its weight."""
    return as_floats(regression._data.outcome), regression._data.rows.weights


def outcome_of(evaluation: Any) -> str | None:
    """The name of the truth's column, if it had one."""
    return None if (rows := evaluation._cells.rows) is None else rows.sampled.outcome


def cohort_of(evaluation: Any) -> tuple[Survival, float] | None:
    """The score over all of follow-up, and the time, if this is what `at_time` gave for them."""
    if not isinstance(sample := evaluation._cells, HorizonSample):
        return None
    return Survival({None: sample.risks}, evaluation.name), sample.horizon.time


def composition_of(evaluation: Binary | Survival) -> str:
    """How many rows there are of each kind, in words."""
    return evaluation._composition()


def headline_of(groups: Any) -> str:
    """The measure that `groups.table()` shows unless told otherwise."""
    return groups._headline


def nouns_of(parts: Any) -> tuple[str, str]:
    """What one part and several are called: "class" and "classes", or "label" and "labels"."""
    return parts._noun, parts._nouns


def groups_of(pooled: Any) -> Any:
    """The groups that were pooled; None after pickling."""
    return pooled._groups


def grouped(whole: Any, groups: Labels, *, are_all: bool = True) -> Any:
    """The Groups of an evaluation in memory, or the ModelGroups of Models.

    Unless they `are_all` the groups, it is not for them to say that each lies within one cluster.
    """
    rows = whole._cells.need_rows("Grouping")
    split: Any = (
        ModelGroups(whole, rows, groups) if isinstance(whole, Models) else Groups(whole, groups)
    )
    if not are_all:
        split._lie_within_clusters = False
    return split


def estimates_in(parts: Any, measure: Any, threshold: Any, level: float | None) -> Estimates:
    """The columns that `parts.table` has for one measure."""
    return parts._estimates(measure, threshold, level)


def why_untestable(groups: Any) -> str:
    """Why `groups.compare` cannot test them against each other; empty if it can."""
    return groups._untestable
