"""The threshold explorer: its figures, and the data that its script looks values up in."""

from collections.abc import Container
from functools import partial
from typing import Any

import numpy as np

from rocwise._analysis.scores import BinaryAnalysis
from rocwise._common.text import printable, score_text
from rocwise._inference.estimate import statistic_of
from rocwise._report import choice, lookups
from rocwise._report.content import Explorer, Live, Page
from rocwise._report.explorer_figures import explorer_figures
from rocwise._report.phrases import amount, counted, positive_text
from rocwise._report.saved_cuts import SavedCuts
from rocwise._report.stops import Stops, threshold_text
from rocwise._results.access import class_names
from rocwise._tables.rates import find_rate

MOST_EXPLORERS = 12


def explored(ranked: list[Any], with_cuts: Container[Any]) -> list[Any]:
    """The models or classes to explore. The reader wants to see those with a given cut first."""
    return sorted(ranked, key=lambda name: name not in with_cuts)[:MOST_EXPLORERS]


def add_explorers(page: Page, analyses: dict[Any, BinaryAnalysis]) -> None:
    """Each starts at its analysis's cut, and the methods paragraph follows the one on show."""
    first = next(iter(analyses.values()))
    prices = next(filter(None, (each.cut.prices for each in analyses.values())), (1.0, 1.0))
    page.explorers = first.side_by_side(
        partial(_explorer, each, str(name), len(analyses), prices)
        for name, each in analyses.items()
    )
    lead = page.explorers[0]
    page.methods.append(Live("method", lead.start["method"]))
    if any(map(_is_interpolated, (each.stops for each in page.explorers))):
        page.methods.append(
            f"For limits marked {lookups.ABOUT.strip()}, part of the design's effect was "
            "interpolated between neighbouring thresholds."
        )
    for cut in lead.analysis.notable_cuts.values():
        page.measured += (cut.out_of_sample or cut).measures(*choice.RATE_NAMES).values()


def _is_interpolated(stops: Stops) -> bool:
    return not all(stops.sweep.is_exact(name).all() for name in choice.RATE_NAMES)


def _explorer(
    analysis: BinaryAnalysis, title: str, among: int, prices: tuple[float, float]
) -> Explorer:
    """`prices` are those of a false alarm and of a miss, until the reader enters others."""
    evaluation, sampling, stops = analysis.evaluation, analysis.sampling, Stops(analysis, among)
    text = lookups.count_columns(stops.sweep)
    rates = lookups.rate_columns(stops.sweep, *choice.RATE_NAMES)
    if stops.rows:
        text["rows"] = [*map(stops.rows_text, stops.shown)]
    text["threshold"] = [printable(threshold_text(each)) for each in stops.shown]
    pictures, places = explorer_figures(analysis, stops)
    saved = SavedCuts(analysis)
    named = [_named(analysis, key, stops, saved) for key in stops.named]
    position = named[0]["position"]
    otherwise = choice.of_other_cuts(analysis.level_text)
    data = {
        "title": printable(title),
        "score": printable(evaluation.name or "score"),
        "descending": stops.counts.descending,
        "unit": stops.form.unit,
        "isOrdinal": bool(stops.form.levels),
        "isCensored": sampling.censored,
        "start": position,
        "costs": dict(zip(("fp", "fn"), prices, strict=True)),
        "text": text,
        "rates": rates,
        "named": named,
        "otherwise": otherwise,
        "places": places,
        "corners": stops.corners,
        "gaps": stops.gaps(),
        "files": saved.of_stops(stops),
    }
    at_start = {name: column[position] for name, column in text.items()}
    for name, column in rates.items():
        at_start[name], at_start[f"{name}_limits"] = lookups.unpacked(column, position)
    at_start |= dict(zip(("alarm", "miss"), map(score_text, prices), strict=True))
    at_start["cost"] = amount(prices @ stops.sweep.cells[1:3, position])
    at_start["rule"] = analysis.cut.mark.rule
    left_out = _left_out(analysis)
    shares = (n for n in choice.RATE_NAMES if find_rate(n).bounds[1] == 1)
    return Explorer(
        analysis=analysis,
        stops=stops,
        classes=class_names(evaluation),
        flags_as=positive_text(analysis),
        pictures=pictures,
        rates=choice.RATE_NAMES,
        bars={name: max(np.nan_to_num(stops.sweep.values(name)[position]), 0) for name in shares},
        start=otherwise | at_start | named[0]["text"],
        data=data,
        remark=_remark(analysis, stops, left_out),
        left_out=left_out,
    )


def _named(analysis: BinaryAnalysis, key: str, stops: Stops, saved: SavedCuts) -> dict[str, Any]:
    cut, position = analysis.notable_cuts[key], stops.named[key]
    threshold = stops.form.printed(cut.mark.threshold)
    text = lookups.of_named_cut(cut, analysis.sampling)
    text |= {"rows": stops.rows_text(threshold)} if stops.rows else {}
    return {
        "key": key,
        "label": choice.BUTTONS.get(key) or ("Chosen cut" if cut.cutoff else "Given cut"),
        "position": position,
        "text": text | {"threshold": printable(threshold_text(threshold))},
        "file": saved.named(cut, threshold, stops.beyond[position]),
    }


def _left_out(analysis: BinaryAnalysis) -> int:
    if not analysis.sampling.has_rows:
        return analysis.evaluation.dropped
    rows = statistic_of(analysis.evaluation.auc()).data.rows.sampled
    return rows.size_as_given - rows.size


def _remark(analysis: BinaryAnalysis, stops: Stops, left_out: int) -> str:
    sampling, table, parts = analysis.sampling, stops.table, []
    if left_out:
        parts.append(
            f"The counts leave out {counted(left_out, 'row')} with a weight of zero, or a missing "
            "or ignored value. A saved cut goes by the score alone, so on the same file it may "
            "flag more rows."
        )
    if sampling.censored:
        parts.append("The four counts are estimates for all rows, censored ones included.")
    if sampling.weighted:
        parts.append("Counts are sums of sampling weights.")
    if _is_interpolated(stops):
        parts.append(f"Limits marked {lookups.ABOUT.strip()} are interpolated between cuts.")
    if len(stops.cuts) < table.n_cuts:
        parts.append(
            f"The slider stops at {len(stops.cuts):,} of the {table.n_cuts:,} cuts, and "
            "its counts are exact at each."
        )
        parts.append(
            "The stops include the cheapest cut for any two costs."
            if stops.all_corners and table.has_hull
            else "The cheapest cut is the cheapest of those; rocwise.cost searches them all."
        )
    return " ".join(parts)
