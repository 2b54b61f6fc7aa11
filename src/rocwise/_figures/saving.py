"""A figure straight to a file, without pyplot."""

from collections.abc import Iterable
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from rocwise._common.atomic import PathLike, replacing
from rocwise._common.errors import InputError
from rocwise._figures.canvas import own_axes, plain_text, svg_of
from rocwise._figures.plot import figure_size, fill
from rocwise._figures.records import Drawing


def _write_png(figure: Figure, path: Path) -> None:
    figure.savefig(path, format="png", dpi=300, facecolor="white", transparent=False)


def _write_svg(figure: Figure, path: Path) -> None:
    path.write_text(svg_of(figure)[0], "utf-8")


def _write_pdf(figure: Figure, path: Path) -> None:
    # Journals ask for TrueType fonts, and Matplotlib takes that option only from its global
    # settings. Only the command writes PDF, and it has its process to itself.
    with rc_context({"pdf.fonttype": 42}):
        undated = {"CreationDate": None}  # So that the same figure is the same file.
        figure.savefig(path, format="pdf", facecolor="white", metadata=undated)


WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}


def save_figure(
    drawing: Drawing, path: PathLike, inputs: Iterable[PathLike] = (), title: str | None = None
) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix.

    The file is written whole or not at all, and never over one of `inputs`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .png, .svg or .pdf.")
    with replacing(path, inputs) as draft:
        ax = own_axes(figure_size(drawing))
        figure = fill(drawing, ax, title)
        plain_text(ax)
        WRITERS[suffix](figure, draft)
