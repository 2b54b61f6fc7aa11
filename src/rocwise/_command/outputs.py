"""The files that a command writes beside what it prints."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rocwise._command.loading import Dataset
from rocwise._core.errors import InputError, listed
from rocwise._evaluations.display import Table
from rocwise._files.export import export

SUFFIXES = {"--plot": (".png", ".svg", ".pdf"), "--table": (".csv", ".md", ".markdown")}


def check_suffixes(plot: Path | None, table: Path | None) -> None:
    """Refuse an unknown format before any work is done."""
    for (option, suffixes), path in zip(SUFFIXES.items(), (plot, table), strict=True):
        if path and path.suffix.lower() not in suffixes:
            raise InputError(f"{option} {path}: end the name with one of {listed(suffixes)}.")


def write_plot(path: Path | None, subject: Any, dataset: Dataset, level: float) -> None:
    if path:
        from rocwise._figures.saving import save_figure

        save_figure(subject, path, dataset.paths, level=level)


def write_table(path: Path | None, make: Callable[[], Table], dataset: Dataset) -> None:
    if path:
        export(make(), path, dataset.paths)
