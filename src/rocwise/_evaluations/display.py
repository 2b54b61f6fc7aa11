"""How results show themselves: as text, in notebooks, as files and as figures.

Figures and files are higher layers. The few imports of them here wait until a user asks.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rocwise._core.atomic import PathLike
from rocwise._core.text import count_text, number_text, printable, score_text
from rocwise._inference.estimate import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROWS_SHOWN = 24


class Summary(NamedTuple):
    """A title, a grid of text whose first row may be a header, and sentences under it."""

    title: str
    grid: Sequence[Sequence[str]] = ()
    header: bool = False
    notes: Sequence[str] = ()

    def text(self) -> str:
        grid = [[printable(cell) for cell in row] for row in self.grid]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        pad = [str.ljust, *[str.rjust if self.header else str.ljust] * (len(widths) - 1)]
        lines = [
            "  ".join(
                ("", *(how(cell, width) for how, cell, width in zip(pad, row, widths, strict=True)))
            )
            for row in grid
        ]
        parts = [printable(self.title), *lines, *map(printable, self.notes)]
        return "\n".join(part.rstrip() for part in parts if part)

    def html(self) -> str:
        def tagged(tag: str, text: str) -> str:
            return f"<{tag}>{escape(printable(text))}</{tag}>"

        rows = "".join(
            "<tr>"
            + "".join(
                tagged("th" if not column or (self.header and not row) else "td", cell)
                for column, cell in enumerate(cells)
            )
            + "</tr>"
            for row, cells in enumerate(self.grid)
        )
        notes = "".join(tagged("p", note) for note in self.notes)
        # The classes keep notebooks from reading a user's dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{tagged("strong", self.title)}</p>'
            f"<table>{rows}</table>{notes}</div>"
        )


class Displayed:
    """A result that prints its summary, and shows it as a table in notebooks."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()


class Plotted(Displayed):
    """A result that can be drawn."""

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw on `ax`, or on a new figure, and return the Matplotlib axes."""
        from rocwise._figures.plot import plot

        return plot(self, ax, **options)


def estimate_row(estimate: Estimate, name: str | None = None) -> list[str]:
    """A name, a value and its interval, for a summary's grid."""
    return [
        name or estimate.name,
        str(estimate),
        "" if estimate != estimate else str(estimate.ci()),
    ]


def _cell_text(column: str, value: Any) -> str:
    if column == "threshold":
        return "nobody" if value != value else score_text(value)
    return number_text(value) if isinstance(value, float) else str(value)


class Table(Displayed, dict[str, Any]):
    """Columns of equal length, by name. pandas.DataFrame and polars.DataFrame both take it."""

    def _summary(self) -> Summary:
        size = len(next(iter(self.values()), ()))
        half = ROWS_SHOWN // 2
        shown = list(
            range(size) if size <= ROWS_SHOWN else (*range(half), *range(size - half, size))
        )
        columns = [
            self._texts(name, np.asarray(column)[shown].tolist()) for name, column in self.items()
        ]
        grid = [list(row) for row in zip(*columns, strict=True)]
        if size > ROWS_SHOWN:
            grid.insert(half, ["..."] * len(self))
        notes = [f"{size:,} rows"] if size > ROWS_SHOWN else []
        return Summary("", [list(self), *grid], header=True, notes=notes)

    @staticmethod
    def _texts(name: str, values: Iterable[Any]) -> list[str]:
        if name in ("tp", "fp", "fn", "tn", "rows", "positives", "negatives", "flagged", "support"):
            return [count_text(value) for value in values]
        return [_cell_text(name, value) for value in values]

    def to_csv(self, path: PathLike | None = None) -> str:
        """The table as CSV with exact numbers, also written to `path` if one is given."""
        from rocwise._files import export

        return export.saved(export.to_csv(self), path, "csv")

    def to_markdown(self, path: PathLike | None = None, digits: int | None = 3) -> str:
        """The table as Markdown, also written to `path`. Thresholds are never rounded."""
        from rocwise._files import export

        return export.saved(export.to_markdown(self, digits), path, "markdown")
