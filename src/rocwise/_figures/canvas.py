"""Figures that pyplot never hears of."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

SIZE = 5.2, 4.9
# Text stays text in SVG, PDF gets the TrueType fonts that journals ask for, and a fixed salt
# makes the same figure the same file.
FILE_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "rocwise", "pdf.fonttype": 42}

_settings_in_use = threading.RLock()


@contextmanager
def own_axes(size: tuple[float, float], settings: dict[str, Any] | None = None) -> Iterator[Axes]:
    """Axes to draw on and save, unaffected by the user's Matplotlib settings.

    Matplotlib takes some options only from its global settings, which are put back afterwards.
    """
    with _settings_in_use, style.context(["default", FILE_SETTINGS, settings or {}]):
        figure = Figure(size, layout="compressed")
        FigureCanvasAgg(figure)
        yield figure.add_subplot()
