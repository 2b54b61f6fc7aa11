"""A figure straight to a file, without pyplot."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rocwise._core.atomic import PathLike, replacing
from rocwise._core.errors import InputError
from rocwise._figures.canvas import own_axes
from rocwise._figures.plot import figure_size, fill

# Without a date, the same figure is the same file.
FORMATS: dict[str, dict[str, Any]] = {
    ".png": {"dpi": 300},
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
}


def save_figure(
    subject: Any, path: PathLike, inputs: Iterable[PathLike] = (), **options: Any
) -> None:
    """Write what `subject.plot(**options)` draws as PNG, SVG or PDF, by the path's suffix.

    The file is written whole or not at all, and never over one of `inputs`.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .png, .svg or .pdf.")
    with replacing(path, inputs) as draft, own_axes(figure_size(subject, options)) as ax:
        fill(subject, ax, **options).savefig(draft, format=suffix[1:], **FORMATS[suffix])
