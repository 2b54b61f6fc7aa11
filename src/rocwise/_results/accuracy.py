"""The accuracy table of a paper: a row for each marker, with its cut, counts and rates as text."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any

from rocwise._common.errors import InputError, check_fraction
from rocwise._common.text import decimals_apart_from_one, estimate_cell
from rocwise._inference.estimate import Estimate
from rocwise._measures.registry import find_measure
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._results.cutoffs.thresholds import mark_of
from rocwise._results.display import Table
from rocwise._results.measures import measure_name, rate_named, take_measure
from rocwise._tables.sample import Trace

MEASURES = "sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative", "auc"
MOST_DIGITS = 12


def cuts_for(markers: Mapping[Any, Any], given: Mapping[Any, Any]) -> dict[Any, Any]:
    """Each marker's cut: the one given, the one between a test's two results, or Youden's."""

    def cut_of(name: Any, marker: Any) -> Any:
        sample = marker._sample
        has_two_words = len(sample.form.levels or ()) == 2
        # A number that was given for all is meant for the markers that are measured.
        if name in given and not (has_two_words and isinstance(given[name], Real)):
            return given[name]
        if has_two_words or (sample.n_scores == 1 and sample.counts.scores[0] in (0, 1)):
            return sample.form.printed(int(sample.descending))  # Even if no row has this result.
        return sample.counts.scores[0] if sample.n_scores == 2 else marker.best()

    return {name: cut_of(name, marker) for name, marker in markers.items()}


def marker_estimates(
    marker: Any, cut: Any, measures: Sequence[str], prevalence: float | None
) -> dict[str, Estimate]:
    """Rates at the cut and measures of the whole curve, by name."""
    confusion = marker.at(cut) if prevalence is None else marker.at(cut).at_prevalence(prevalence)
    return {
        name: take_measure(marker, name)
        if find_measure(name)
        else confusion.rate(rate_named(name, cut))
        for name in map(measure_name, measures or MEASURES)
        if name not in COUNTS
    }


def accuracy_table(
    markers: Mapping[Any, Any],
    missing: Mapping[Any, int],
    given: Mapping[Any, Any],
    measures: Sequence[str],
    prevalence: float | None,
    level: float,
    digits: int,
) -> Table:
    """`markers` are evaluations of two classes, and `missing` counts the values that each lacks."""
    if not isinstance(digits, Integral) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits is {digits!r}. Pass a whole number from 1 to {MOST_DIGITS}.")
    sure = f" ({100 * check_fraction('level', level):g}% CI)"
    write, rows = partial(_decimals, digits), []

    def cell(estimate: Estimate) -> str:
        return estimate_cell(estimate, *estimate.ci(level), write)

    for name, cut in cuts_for(markers, given).items():
        marker = markers[name]
        confusion, rule = marker.at(cut), _cut_text(cut, marker._sample)
        row = {"marker": str(name), "rows": marker.n_rows, "missing": missing[name], "cut": rule}
        row |= {count: getattr(confusion, count) for count in COUNTS}
        estimates = marker_estimates(marker, cut, measures, prevalence).values()
        row |= {estimate.name + sure: cell(estimate) for estimate in estimates}
        notes = [f"{each.name}: {each.note}" for each in estimates if each.note]
        if censored := marker.n_censored:
            notes.append(f"the counts are weighted for {censored:,} more rows that were censored")
        elif marker._sample.weighted:
            notes.append("the counts are sums of weights")
        notes += ["the cut flags all rows or none"] * (not confusion.matrix.sum(axis=0).all())
        if isinstance(cut, Cutoff) and cut.confusion == confusion:
            notes.append("the cut was chosen on these rows, which flatters its rates")
            notes += [f"{each.name} out of sample {cell(each)}" for each in _validated(cut)]
        rows.append(row | {"note": "; ".join(notes)})
    table = Table({column: [row[column] for row in rows] for column in rows[0]})
    if not any(table["note"]):
        del table["note"]
    return table


def _cut_text(cut: Any, sample: Trace) -> str:
    """The rule without the marker's name. One that flags a single level is just that level."""
    if (mark := mark_of(cut, sample, None)) is None:
        return "flag nobody"
    if (levels := sample.form.levels) and mark.threshold == (len(levels) - 1) * sample.descending:
        return levels[-sample.descending]
    return mark.rule.removeprefix("score ")


def _validated(cutoff: Cutoff) -> list[Estimate]:
    try:
        validation = cutoff.validate()
    except InputError:  # Too few rows, or a cutoff that was loaded from a file.
        return []
    return [validation.sensitivity, validation.specificity]


def _decimals(digits: int, value: float, more: int) -> str:
    """So many decimals, or as many more as it takes for only 0 to read as 0, and only 1 as 1."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else str(value)
    decimals = digits + more
    while value and not round(value, decimals):
        decimals += 1
    return f"{value:.{decimals_apart_from_one(value, decimals)}f}"
