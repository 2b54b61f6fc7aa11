"""Printing: styled and wrapped on a terminal, and plain in a pipe or under NO_COLOR."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

import typer

from rocwise._core.text import printable

if TYPE_CHECKING:
    from rocwise._evaluations.display import Summary

WIDEST = 100


def _write(text: str, stream: TextIO) -> None:
    """Spell out what the stream's encoding lacks, rather than fail on a user's label."""
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def tell(message: str) -> None:
    """A message for the person, kept out of the results on standard output."""
    _write("\n".join(map(printable, message.split("\n"))), sys.stderr)


def show(summaries: Iterable["Summary"]) -> None:
    """Print the results, with a blank line before each title."""
    terminal = sys.stdout.isatty()
    styled = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    width = min(shutil.get_terminal_size().columns, WIDEST) if terminal else sys.maxsize
    lines: list[str] = []
    for summary in summaries:
        if summary.title:
            title = printable(summary.title)
            lines += [""] * bool(lines) + [typer.style(title, bold=True) if styled else title]
        lines += summary._replace(title="", notes=()).text().splitlines()
        for note in summary.notes:
            lines += textwrap.wrap(printable(note), width, subsequent_indent="  ")
    _write("\n".join(lines), sys.stdout)


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Say once why the first run is slow."""
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                tell("Compiling kernels for this machine. This takes a few seconds, and only once.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
