"""Plain sentences on what deserves a second look. Ordinary data gets none."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from rocwise._common.errors import ByInterface, Message
from rocwise._data.heaps import heap_note
from rocwise._inference.distributions import critical_value
from rocwise._inference.statistic import Statistic
from rocwise._measures.ranking import AUC
from rocwise._results.labelled import counted
from rocwise._results.score_notes import AS_IF_REPEATED, confidences, repetition, saturation
from rocwise._sources.source import Source
from rocwise._tables.areas import roc_points
from rocwise._tables.risks import HorizonSample, Risks
from rocwise._tables.sample import Trace

FEW_ROWS = 10
# Kuiper's statistic exceeds this many of its units in one sample of pure noise in a thousand.
KUIPER_LIMIT = 2.3


def dropped_notes(dropped: int) -> list[str]:
    if dropped == 1:
        return ["1 row with a missing value was dropped."]
    return [f"{dropped:,} rows with a missing value were dropped."] if dropped else []


def notes_of_all(each: Mapping[Any, list[str]]) -> list[str]:
    """The notes on several evaluations. Those that do not hold for all start with their name."""
    first, *others = each.values()
    shared = [note for note in first if all(note in notes for notes in others)]
    own = [f"{name}: " + note for name in each for note in each[name] if note not in shared]
    return shared + own


def joined_notes(of_file: Iterable[str], of_results: Iterable[str]) -> list[str]:
    """Each once. A file's note on repeated rows names their column, and so replaces the others."""
    notes = list(of_file)
    is_told = any(AS_IF_REPEATED in note for note in notes)
    notes += [note for note in of_results if not (is_told and AS_IF_REPEATED in note)]
    return list(dict.fromkeys(notes))


def notes_on(source: Source) -> list[str]:
    if source.lack:
        return [f"There are {source.lack}, so the AUC is undefined."]
    sample, auc = source.trace, source.statistic(AUC)
    otherwise = None if isinstance(sample, HorizonSample) else "; else check the positive class"
    found = (
        _reversed("The AUC", auc, repr(sample.classes.positive), sample.descending, otherwise),
        _classes_as_scores(sample),
        heap_note(sample.counts.scores, sample.totals),
        confidences(sample, auc.value),
        saturation(sample),
        repetition(sample),
        _few(sample),
        _few_clusters(sample),
        _not_monotone(sample, auc),
    )
    of_weights = sample.rows.estimated.notes if sample.rows and sample.rows.estimated else []
    return dropped_notes(sample.dropped) + of_weights + [note for note in found if note]


def notes_over_time(risks: Risks, concordance: Statistic) -> list[str]:
    if math.isnan(concordance.value):
        return ["No row is known to outlast an event, so concordance is undefined."]
    follow_up, notes = risks.follow_up, []
    if note := _reversed("Concordance", concordance, "an earlier event", risks.descending, None):
        notes.append(note)
    if (events := follow_up.count(follow_up.is_case)) < FEW_ROWS:
        notes.append(f"With only {counted(events, 'event')}, go by the intervals.")
    return notes


def _reversed(
    name: str, share: Statistic, meaning: str, descending: bool, otherwise: str | None
) -> str | None:
    """A censored outcome has no other remedy, unless its scores are probabilities of survival."""
    clearly_low = share.value <= 0.47 and share.limits(critical_value(0.99)).high < 0.5
    if not (clearly_low or share.value <= 0.25):
        return None
    other = "lower" if descending else "higher"
    otherwise = otherwise or "; for probabilities of survival, take 1 minus each" * descending
    return Message(
        f"{name} is clearly under 0.5, so the score may be reversed. If {other} scores mean "
        f"{meaning}, ",
        ByInterface(f"set direction to '{other}'", f"use --direction {other}"),
        f"{otherwise}.",
    )


def _classes_as_scores(sample: Trace) -> str | None:
    scores = sample.counts.scores
    if len(scores) == 1:
        return "Every score is the same, so the score tells nothing about the class."
    if sample.form.levels or len(scores) > 2 or sorted(scores) not in ([0, 1], [-1, 1]):
        return None
    return (
        "The scores take only two values and look like predicted classes, so the AUC is just "
        "their balanced accuracy. Pass probabilities or raw scores if you have them."
    )


def _few(sample: Trace) -> str | None:
    negatives, positives = sample.sizes
    count, kind = (positives, "positive") if positives <= negatives else (negatives, "negative")
    if count >= FEW_ROWS:
        return None
    rows = f"is only 1 {kind} row" if count == 1 else f"are only {count:.0f} {kind} rows"
    return f"There {rows}. With so few, every result is uncertain: go by the intervals."


def _few_clusters(sample: Trace) -> str | None:
    count = sample.rows.clusters if sample.rows else 0
    if not 0 < count < FEW_ROWS:
        return None
    clusters = "is only 1 cluster" if count == 1 else f"are only {count} clusters"
    return f"There {clusters}. However many rows they hold, intervals will be wide and tests weak."


def _not_monotone(sample: Trace, auc: Statistic) -> str | None:
    if abs(auc.value - 0.5) > 0.1:
        return None
    fpr, tpr = roc_points(sample.totals)
    gaps = tpr - fpr
    above, below = gaps.max(), -gaps.min()
    noise = KUIPER_LIMIT * math.sqrt((1 / auc.class_sizes).sum())
    if above + below < max(noise, 0.1) or min(above, below) < (above + below) / 5:
        return None
    return (
        "The AUC is near 0.5, yet the score is informative: it is not monotone, and one class lies "
        "at both of its ends. Try the distance from a middle value as the score."
    )
