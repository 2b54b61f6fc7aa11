"""Figures that pyplot never hears of, and that keep their look under the user's style.

Matplotlib's settings are shared by all threads, so they are overruled artist by artist.
"""

import cmath
import io
import math
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import Bbox

from rocwise._figures.style import TITLE_PLACES, title_of
from rocwise._figures.words import as_typed

SIZE = 5.2, 4.9
POINTS_AN_INCH = 72
TEXT_POINTS, TITLE_POINTS = 10, 12
# Lines lose the corners that move them by less than half a pixel.
SIMPLIFY_POINTS = 0.3
# The points from a figure's lower left corner to that of its axes, and from its upper right.
MARGINS = (46, 37), (-8, -5)


def own_axes(size: tuple[float, float], *, laid_out: bool = True) -> Axes:
    """Black on white axes, on a figure of their own. Call `plain_text` once they are drawn on.

    Axes that are not `laid_out` have the usual margins, which saves measuring all their text.
    """
    layout: Any = "compressed" if laid_out else "none"
    figure = Figure(size, dpi=100, facecolor="white", frameon=True, layout=layout)
    FigureCanvasAgg(figure)
    ax = figure.add_subplot(facecolor="white")
    if not laid_out:
        ax.set_position(Bbox(np.divide(MARGINS, size) / POINTS_AN_INCH + [[0], [1]]))
    ax.minorticks_off()
    ax.spines[:].set(visible=True, linewidth=0.8)
    sides: dict[str, Any] = {"bottom": True, "left": True, "top": False, "right": False}
    sides |= {f"label{side}": is_on for side, is_on in sides.items()}
    ax.tick_params(direction="out", length=3.5, width=0.8, pad=3.5, **sides)
    ax.tick_params(labelsize=TEXT_POINTS, labelcolor="black")
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(fontsize=TEXT_POINTS, color="black")
        axis.get_offset_text().set_fontsize(TEXT_POINTS)
    return ax


def plain_text(ax: Axes) -> None:
    """Take from all text what a style may have given it, such as TeX, which not everyone has."""
    title = title_of(ax)
    for place in TITLE_PLACES:
        ax.set_title("", loc=place)
    as_typed(ax.set_title(title, loc="center", pad=6, size=TITLE_POINTS, color="black"))
    for text in ax.findobj(Text):
        text.set_usetex(False)
        text.set_path_effects([])
        text.set_fontweight("normal")
        text.set_fontstyle("normal")
        text.set_fontvariant("normal")
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(numbers := axis.get_major_formatter(), ScalarFormatter):
            numbers.set_usetex(False)
            numbers.set_useMathText(False)
    if legend := ax.get_legend():
        legend.get_frame().set_facecolor("white")
        for text in legend.get_texts():
            text.set_color("black")


class _Renderer(RendererSVG):
    """Makes three choices for which Matplotlib has only global settings, and tracks the text."""

    def __init__(self, width: float, height: float, document: io.StringIO) -> None:
        self._ids, self.corners = count(), [0j, complex(width, height)]
        super().__init__(width, height, document, image_dpi=100, metadata={"Date": None})

    def _make_id(self, type: str, content: Any) -> str:
        """Not at random, so that the same figure is the same file."""
        return f"{type}{next(self._ids)}"

    def _draw_text_as_path(self, *arguments: Any) -> None:
        """Text stays text."""
        self._draw_text_as_text(*arguments)

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        if path.should_simplify:
            path.simplify_threshold = SIMPLIFY_POINTS
        super().draw_path(gc, path, transform, rgbFace)

    def draw_text(  # type: ignore[override]
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, **how: Any
    ) -> None:
        width, height, descent = self.get_text_width_height_descent(s, prop, how["ismath"])
        turn = cmath.rect(1, -math.radians(angle))
        ends = complex(-1, descent + 1), complex(width + 1, descent - height - 1)
        self.corners += (complex(x, y) + turn * end for end in ends)
        super().draw_text(gc, x, y, s, prop, angle, **how)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return _measured(s, prop.copy(), ismath)


# All figures have much the same ticks, and Matplotlib would measure them anew for each.
_measured = lru_cache(maxsize=1024)(text_to_path.get_text_width_height_descent)


def svg_of(figure: Figure) -> tuple[str, Bbox]:
    """The figure's SVG document, and the box that holds it and any text that sticks out of it.

    The box is in the document's points, which run down from the top left.
    """
    figure.set_dpi(POINTS_AN_INCH)
    document = io.StringIO()
    renderer = _Renderer(figure.bbox.width, figure.bbox.height, document)
    figure.draw(renderer)
    renderer.finalize()
    x, y = np.real(renderer.corners), np.imag(renderer.corners)
    return document.getvalue(), Bbox.from_extents(x.min(), y.min(), x.max(), y.max())
