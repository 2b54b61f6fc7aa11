"""The explorer's figures, and where each stop lies on them, in percent from the top left."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocwise._analysis.scores import BinaryAnalysis
from rocwise._figures.records import ScoresDrawing
from rocwise._figures.scores import draw_scores
from rocwise._kernels.jit import Array
from rocwise._report.content import Picture
from rocwise._report.pictures import picture
from rocwise._report.stops import Stops, for_script
from rocwise._report.views import BAND, drawer
from rocwise._results.access import drawing_of


def explorer_figures(
    analysis: BinaryAnalysis, stops: Stops
) -> tuple[dict[str, Picture], dict[str, Any]]:
    places: dict[str, Any] = {}
    evaluation = analysis.evaluation

    def curve(name: str, kind: str, ax: Axes, **scale: str) -> None:
        drawn = evaluation.curve(kind)
        drawer(drawn, analysis.level, **scale)(ax)
        ax.set_box_aspect(None)  # All share one height.
        across, up = _on_axes(ax, *(rate(*stops.sweep.cells) for rate in drawn.axis_rates))
        places[name] = {"x": _rounded(across.clip(0)), "y": _rounded(1 - up)}

    def scores(ax: Axes) -> None:
        drawing = drawing_of(evaluation, kind="scores")
        assert isinstance(drawing, ScoresDrawing)
        x = draw_scores(ax, drawing._replace(counts=stops.counts)).cut_places(stops.cuts)
        places["scores"] = {"x": _rounded(_on_axes(ax, x, np.zeros(len(x)))[0])}

    drawers: dict[str, Callable[[Axes], None]] = {
        "log": partial(curve, "log", "roc", xscale="log"),
        "roc": partial(curve, "roc", "roc"),
        "pr": partial(curve, "pr", "pr"),
        "scores": scores,
    }
    if not analysis.is_rare:
        del drawers["log"]
    pictures = {name: picture(draw, size=(3.7, 3.0)) for name, draw in drawers.items()}
    pictures["roc"].methods = [BAND]
    return pictures, places


def _on_axes(ax: Axes, x: Array, y: Array) -> Array:
    ax.autoscale_view()
    return (ax.transScale + ax.transLimits).transform(np.column_stack((x, y))).T


def _rounded(shares: Array) -> list[Any]:
    return [None if math.isnan(x) else for_script(x) for x in (100 * shares).round(2).tolist()]
