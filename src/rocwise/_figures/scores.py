"""Figures along the score: its distribution in each class, and the rates of each threshold."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter

from rocwise._figures import style
from rocwise._figures.records import FitDrawing, Mark, RatesDrawing, ScoresDrawing
from rocwise._figures.score_axis import ScoreAxis
from rocwise._figures.thinning import STRIPS, visible_points
from rocwise._tables.counts import Counts

HEADROOM = 0.13


def draw_scores(ax: Axes, drawing: ScoresDrawing) -> ScoreAxis:
    """Positives above the axis and negatives below, so that a cut makes the confusion matrix.

    Each class is scaled to its own size, or a rare one would not show.
    """
    counts, score_name, mark, names, sizes, levels = drawing
    axis = ScoreAxis(counts, levels)
    centres, shares = axis.bars()
    half = axis.width * (0.5 if axis.single else 0.44)
    left, right = axis.from_even(centres - half), axis.from_even(centres + half)
    for side, sign, colour in ((1, 1, style.POSITIVE), (0, -1, style.NEGATIVE)):
        corners = [
            [(a, 0), (a, height), (b, height), (b, 0)]
            for a, b, height in zip(left, right, sign * shares[side], strict=True)
            if height
        ]
        bars = ax.add_collection(PolyCollection(corners, facecolors=colour, linewidths=0))
        rows = "1 row" if sizes[side] == 1 else f"{sizes[side]:,} rows"
        style.listed(bars, f"{names[side]} ({'positive' if side else 'negative'}, {rows})")
    ax.axhline(0, color=style.GUIDE, linewidth=0.8)
    down, up = shares.max(axis=1)
    ax.set_ylim(-down - HEADROOM * (down + up), up + HEADROOM * (down + up))
    ax.yaxis.set_major_locator(style.round_ticks(6))
    ax.yaxis.set_major_formatter(FuncFormatter(_share_tick))
    _finish(ax, axis, score_name, mark, "Scores in each class", "Share of the class")
    return axis


def _share_tick(share: float, _: int) -> str:
    return f"{100 * abs(share):.3g}%" if abs(share) < 1.001 else ""


def draw_rates(ax: Axes, drawing: RatesDrawing) -> None:
    """Rates against the threshold, as steps: one between two scores acts as the stricter."""
    counts, score_name, mark, formulas, levels = drawing
    axis = ScoreAxis(counts, levels)
    values = counts.rates(formulas)
    values[np.isinf(values)] = np.nan
    places = axis.all_even_places()
    edges = np.linspace(*axis.limits, STRIPS + 1)
    strict, lenient = axis.limits[::-1] if counts.descending else axis.limits
    for rate, row in zip(formulas, values, strict=True):
        kept = visible_points(places, row[1:], edges=edges)
        x, y = [strict, *places[kept], lenient], [row[0], *row[1:][kept], row[-1]]
        (line,) = ax.plot(axis.from_even(x), y, drawstyle="steps-post", **style.next_series(ax))
        style.listed(line, rate.label[0].upper() + rate.label[1:])
    if all(rate.bounds == (0, 1) for rate in formulas):
        ax.set_ylim(style.UNIT)
    _finish(ax, axis, score_name, mark, "Rates at each threshold", "Rate")


def draw_fit(ax: Axes, fit: FitDrawing) -> None:
    """A map from score to probability, over the share of positives at each level of the score."""
    labels = "From score to probability", f"Probability of {fit.positive}"
    ax.set_ylim(-0.03, 1.03)
    if not isinstance(counts := fit.over, Counts):
        x = scores = counts
        style.dress(ax, labels[0], fit.score_name or "Score", labels[1])
    else:
        axis = ScoreAxis(counts, fit.levels)
        x = scores = axis.from_even(np.linspace(*axis.ends, STRIPS))
        if axis.ranked:
            columns = np.linspace(0, len(counts.scores) - 1, STRIPS).astype(np.intp)
            x, scores = axis.even_places(columns), counts.scores[columns]
        _draw_observed_shares(ax, axis)
        _finish(ax, axis, fit.score_name, fit.mark, *labels)
    style.listed(ax.plot(x, fit.predict(scores), **style.next_series(ax))[0], fit.legend)
    if x is scores and x[0] <= fit.midpoint <= x[-1]:
        style.dot(ax, fit.midpoint, 0.5, style.COLOURS[1], f"50% at {fit.midpoint:,.6g}")


def _draw_observed_shares(ax: Axes, axis: ScoreAxis) -> None:
    centres, shares = axis.bars()
    weights = shares * axis.counts.flagged[:, -1:]
    rows = weights.sum(axis=0)
    sizes, observed = 6 + 60 * rows / rows.max(), weights[1] / rows
    dots = ax.scatter(axis.from_even(centres), observed, sizes, style.INK, alpha=0.45, linewidths=0)
    dots.set(clip_on=False, zorder=3)
    style.listed(dots, "Observed share (larger dots hold more rows)")


def _finish(
    ax: Axes, axis: ScoreAxis, name: str | None, mark: Mark | None, title: str, y_label: str
) -> None:
    axis.dress(ax)
    style.dress(ax, title, axis.label(name), y_label, grid="y")
    if mark is not None:
        line = ax.axvline(axis.threshold_place(mark.threshold), color=style.INK, linewidth=1.2)
        style.listed(line, mark.rule)
