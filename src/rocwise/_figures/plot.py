"""The two ways to a figure: on Matplotlib axes, and straight to a file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes

from rocwise._core.atomic import PathLike, check_output, replacing
from rocwise._core.errors import InputError
from rocwise._evaluations.class_confusion import ClassConfusion
from rocwise._evaluations.groups import Groups
from rocwise._evaluations.models import Models
from rocwise._evaluations.per_class import PerClass
from rocwise._figures.canvas import SIZE, own_axes
from rocwise._figures.drawing import draw, kinds_of
from rocwise._figures.forest import MOST_ROWS, forest_height
from rocwise._figures.legend import add_legend
from rocwise._figures.matrix import matrix_size
from rocwise._figures.words import as_typed, wrapped

# Without a date, the same figure is the same file.
FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"dpi": 300},
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
}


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

    figure, ax = pyplot.subplots(figsize=_size(subject, options), layout="constrained")
    try:
        _grow(ax, _compose(subject, ax, **options))
    except BaseException:
        pyplot.close(figure)  # Or a notebook would show an empty figure under the error.
        raise
    return ax


def check_figure_path(path: PathLike, inputs: Iterable[PathLike] = ()) -> str:
    """Refuse a path that `save_figure` could not write, before any work. Returns its suffix."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"Cannot tell what kind of figure {path} is. End it in .png, .svg or .pdf."
        )
    check_output(path, inputs)
    return suffix


def save_figure(
    subject: Any, path: PathLike, inputs: Iterable[PathLike] = (), **options: Any
) -> None:
    """Write a figure as PNG, SVG or PDF, whole or not at all, and never over one of `inputs`."""
    suffix = check_figure_path(path, inputs)
    with own_axes(_size(subject, options)) as ax:
        _grow(ax, _compose(subject, ax, **options))
        with replacing(path) as draft:
            ax.figure.savefig(draft, format=suffix[1:], **FORMATS[suffix])  # type: ignore[union-attr]


def _compose(
    subject: Any, ax: Axes, title: str | None = None, legend: bool = True, **options: Any
) -> float:
    """Draw the figure, and return the inches that its legend takes under the axes."""
    draw(subject, ax, **options)
    if title is not None:
        as_typed(ax.set_title(wrapped(title, 48)))
    return add_legend(ax) if legend else 0


def _grow(ax: Axes, inches: float) -> None:
    figure: Any = ax.figure
    figure.set_figheight(figure.get_figheight() + inches)


def _size(subject: Any, options: dict[str, Any]) -> tuple[float, float]:
    if isinstance(subject, ClassConfusion):
        return matrix_size(len(subject))
    if isinstance(subject, Models | Groups | PerClass):
        kind = options.get("kind") or kinds_of(subject)[0]
        if kind == "forest":
            return 6.4, 0.3 + forest_height(min(len(subject), options.get("most", MOST_ROWS)))
        if kind == "confusion":
            return matrix_size(len(subject))
    return SIZE
