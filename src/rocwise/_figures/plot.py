"""A whole figure: the drawing, its title and its legend."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rocwise._core.errors import InputError
from rocwise._evaluations.class_confusion import ClassConfusion
from rocwise._evaluations.groups import Groups
from rocwise._evaluations.models import Models
from rocwise._evaluations.per_class import PerClass
from rocwise._figures.canvas import SIZE
from rocwise._figures.confidence import at_level
from rocwise._figures.drawing import draw, kinds_of
from rocwise._figures.forest import MOST_ROWS, forest_height
from rocwise._figures.legend import add_legend
from rocwise._figures.matrix import matrix_size
from rocwise._figures.words import as_typed, wrapped


def plot(subject: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw on `ax`, or on a new pyplot figure.

    >>> import rocwise as rw
    >>> from matplotlib.figure import Figure
    >>> plot(rw.binary([0, 1, 0, 1], [1, 2, 3, 4]), Figure().subplots(), kind="pr").get_title()
    'Precision-recall curve'
    """
    if ax is not None:
        if not isinstance(ax, Axes):
            hint = f"kind={ax!r}" if isinstance(ax, str) else "ax=one pair of Matplotlib axes"
            raise InputError(f"ax is of type {type(ax).__name__}. Pass {hint}.")
        _compose(subject, ax, **options)
        return ax
    from matplotlib import pyplot

    figure, ax = pyplot.subplots(figsize=figure_size(subject, options), layout="compressed")
    try:
        fill(subject, ax, **options)
    except BaseException:
        pyplot.close(figure)  # Or a notebook would show an empty figure under the error.
        raise
    return ax


def fill(subject: Any, ax: Axes, **options: Any) -> Figure:
    """Draw on a figure of our own, which grows if the legend goes under the axes."""
    inches, figure = _compose(subject, ax, **options), ax.figure.figure
    figure.set_figheight(figure.get_figheight() + inches)
    return figure


def _compose(
    subject: Any,
    ax: Axes,
    title: str | None = None,
    legend: bool = True,
    level: float = 0.95,
    **options: Any,
) -> float:
    """Draw the figure, and return the inches that its legend takes under the axes."""
    with at_level(level):
        draw(subject, ax, **options)
    if title is not None:
        as_typed(ax.set_title(wrapped(title, 48)))
    return add_legend(ax) if legend else 0


def figure_size(subject: Any, options: dict[str, Any]) -> tuple[float, float]:
    if isinstance(subject, ClassConfusion):
        return matrix_size(len(subject))
    if isinstance(subject, Models | Groups | PerClass):
        kind = options.get("kind") or kinds_of(subject)[0]
        if kind == "forest":
            return 6.4, 0.3 + forest_height(min(len(subject), options.get("most", MOST_ROWS)))
        if kind == "confusion":
            return matrix_size(len(subject))
    return SIZE
