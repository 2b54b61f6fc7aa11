"""A forest plot: one estimate a row, each with its interval."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from rocwise._common.text import interval_text, value_text
from rocwise._figures.records import MOST_FOREST_ROWS, ForestDrawing
from rocwise._figures.style import GUIDE, NEGATIVE, POSITIVE, SMALL, dress, round_ticks, text_size
from rocwise._figures.words import as_typed, told_apart, wrapped

# Up to this width in inches, which fits a phone, each interval is written under its value.
NARROW = 3.9


def forest_height(rows: int, *, narrow: bool = False) -> float:
    """The inches that so many rows need."""
    return 1 + (0.44 if narrow else 0.34) * min(rows, MOST_FOREST_ROWS)


def draw_forest(ax: Axes, forest: ForestDrawing) -> None:
    names, chance, (values, lows, highs) = forest.names, forest.chance, forest.rows.T
    places, is_narrow = np.arange(len(names)), ax.figure.figure.get_figwidth() <= NARROW
    shapes = np.array(forest.shapes or ["dot"] * len(names))
    dots, bars = shapes == "dot", shapes == "bar"
    if forest.is_log:
        ax.set_xscale("log")
        ax.xaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
    # An interval without an end runs as far as any other.
    shown = forest.rows[np.isfinite(forest.rows) & (forest.rows > 0 if forest.is_log else True)]
    drawn = forest.rows[dots, 1:].clip(shown.min(initial=np.inf), shown.max(initial=-np.inf))
    ax.hlines(places[dots], *drawn.T, color=POSITIVE, linewidth=2, capstyle="round")
    ax.plot(values[dots], places[dots], "o", color=POSITIVE, ms=7.5, markeredgecolor="white")
    for place in places[shapes == "diamond"]:
        corners = lows[place], values[place], highs[place], values[place]
        ax.fill(corners, place + np.array([0, -0.3, 0, 0.3]), color=NEGATIVE, linewidth=1)
    if bars.any():
        ax.hlines(places[bars], lows[bars], highs[bars], color=NEGATIVE, linewidth=5, alpha=0.5)
    if chance is not None and (lows < chance + 0.1).any():
        ax.axvline(chance, color=GUIDE, linewidth=1, linestyle=(0, (3, 3)))
    dress(ax, forest.title, forest.x_label, "", grid="x")
    left, right = ax.get_xlim()
    if not forest.is_log or right < 30 * left:
        even = round_ticks(3 if is_narrow else 4)
        few = LogLocator(subs=(1, 2, 5)) if forest.is_log and right > 5 * left else even
        ax.xaxis.set_major_locator(few)
    ax.set_yticks(places, [wrapped(name, 20) for name in told_apart(names, 36)])
    as_typed(*ax.get_yticklabels())
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    beside: dict[str, Any] = {"xycoords": ax.get_yaxis_transform(), "va": "center"}
    beside |= {
        "size": text_size(ax, 0.95 if is_narrow else SMALL),
        "color": ax.xaxis.label.get_color(),
    }
    for place, value, low, high in zip(places, values, lows, highs, strict=True):
        ends = "" if np.isnan(low) else interval_text(low, high)
        text = value_text(value, low, high) + (f"\n{ends}" if is_narrow else f" ({ends})") * bool(
            ends
        )
        ax.annotate(ends if bars[place] else text, (1.04, place), **beside)
