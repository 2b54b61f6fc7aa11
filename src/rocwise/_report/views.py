"""The figures and answers that every kind of report uses."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from matplotlib.axes import Axes

from rocwise._analysis.base import Analysis, Measured
from rocwise._common.text import interval_text
from rocwise._figures.forest import NARROW, forest_height
from rocwise._figures.plot import draw
from rocwise._report.content import Answer, Picture, Sheet, Span
from rocwise._report.methods import cite
from rocwise._report.phrases import capitalised, cell
from rocwise._report.pictures import picture
from rocwise._results.access import drawing_of

CAPTIONS = {
    "roc": "Nearer the top left corner is better.",
    "pr": "Nearer the top right corner is better.",
    "rates": "What moving the threshold gains and loses.",
    "gain": "How many of the positives are found by checking the top share of the rows.",
    "lift": "How many times richer in positives the flagged rows are than all rows.",
    "det": "Both error rates, on axes that spread out small ones. Lower left is better.",
    "cost": "The cost of the best cut, as misses get commoner or dearer from left to right.",
    "net_benefit": "Acting on the score pays where its curve is above both reference lines.",
    "sigmoid": "A logistic curve fitted to these rows turns a score into a probability.",
    "abstention": "The error of the answers, as less and less confident rows are answered too.",
    "uroc": "The mean ROC curve of the question: is the outcome above this level? Its area is CPA.",
    "auc": "How well it tells which rows have the event by each time. Higher is better.",
    "rec": "The share of predictions that miss by no more than each tolerance.",
    "rroc": "Over- against under-estimation as a constant is added. Top left is better.",
}
METHODS = {
    "cost": f"Cost curves follow the lower envelope of all cuts {cite('Drummond and Holte 2006')}.",
    "net_benefit": f"Net benefit was shown by decision curves {cite('Vickers and Elkin 2006')}.",
    "sigmoid": "Scores were mapped to probabilities by logistic regression on the same data.",
}
BAND = (
    "The band of a ROC curve is pointwise, from Wilson's limits for both of its axes "
    f"{cite('Wilson 1927', 'formulas.md')}."
)
NAMES = {"KS": "KS distance"}
MOST_ROWS = 24


def drawer(subject: Any, level: float, **options: Any) -> Callable[[Axes], object]:
    """What draws a result's figure, without its legend."""
    return partial(draw, drawing_of(subject, level, **options))


def view(analysis: Analysis, kind: str, span: Span = "third", **options: Any) -> Picture:
    drawn = drawer(analysis.evaluation, analysis.level, kind=kind, **options)
    methods = [METHODS[kind]] if kind in METHODS else []
    return replace(picture(drawn, CAPTIONS[kind], span), methods=methods)


def logarithmic_roc(analysis: Analysis, span: Span = "third") -> Picture:
    caption = "Where positives are rare, only the smallest false positive rates are of use."
    drawn = drawer(analysis.evaluation, analysis.level, kind="roc", xscale="log")
    return picture(drawn, caption, span, title="ROC curve, logarithmic axis")


def forest(parts: Analysis, least_height: float = 0) -> Picture:
    drawn = drawer(parts.evaluation, parts.level, kind="forest", most=MOST_ROWS)
    return forest_picture(drawn, min(len(parts.evaluation), MOST_ROWS), least_height)


def forest_picture(
    drawn: Callable[[Axes], object],
    rows: int,
    least_height: float = 0,
    caption: str = "",
    title: str | None = None,
) -> Picture:
    size = NARROW, max(forest_height(rows, narrow=True), least_height)
    return picture(drawn, caption, "half", title=title, size=size, has_names=True)


def shortened(parts: Analysis, shown: int, noun: str, which: str = "") -> tuple[int, str]:
    """How many a table's rows were picked from, and its caption, which says so."""
    count, sure = len(parts.evaluation), f"{parts.level_text} interval"
    if shown == count:
        return 1, f"Each {noun} has its {sure}."
    which = (
        which or f"Of {count:,}, these are the {shown} highest and lowest; .table() has them all."
    )
    return count, f"Each {noun} has its simultaneous {sure}. {which}"


def how_sure(value: Measured, basis: str) -> Answer:
    """For a statistic on which chance gets one half."""
    low, high = value.interval
    verdict = "It includes 0.5, so these rows do not show that this is better than chance."
    if low > 0.5:
        verdict = "All of it lies above 0.5, so this is better than chance."
    elif high < 0.5:
        verdict = "All of it lies under 0.5, so the ranking points the wrong way."
    text = f"That is the {value.level_text} confidence interval, from {basis}. {verdict}"
    return Answer("How sure is that?", interval_text(low, high), text)


def estimates_sheet(title: str, values: list[Measured], span: Span = "full") -> Sheet:
    rows = [[NAMES.get(each.name) or capitalised(each.name), cell(each)] for each in values]
    return Sheet(title, ["Statistic", f"Value ({values[0].level_text} interval)"], rows, "", span)
