"""Printing: styled and wrapped on a terminal, and plain in a pipe or under NO_COLOR."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from rocwise._common.text import printable

if TYPE_CHECKING:
    from rocwise._results.display import Summary

WIDEST_PROSE = 100
COMPILING = "Compiling kernels that no earlier run has needed. This takes a few seconds."


def _write(text: str, stream: TextIO) -> None:
    """Spell out what the stream's encoding lacks, rather than fail on a user's label."""
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def write_out(text: str) -> None:
    _write(text, sys.stdout)


def tell(message: str) -> None:
    """A message for the person, kept out of the results. If it is lost, the run goes on."""
    if sys.stderr is not None:
        with suppress(OSError):
            _write("\n".join(map(printable, message.split("\n"))), sys.stderr)


def as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, allow_nan=False)


def as_text(summaries: Iterable["Summary"]) -> str:
    """The results as standard output can show them, with a blank line before each title."""
    is_terminal = sys.stdout.isatty()
    is_styled = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    width = shutil.get_terminal_size().columns if is_terminal else sys.maxsize
    prose_width = min(width, WIDEST_PROSE) if is_terminal else width

    def wrapped(words: str) -> list[str]:
        return textwrap.wrap(
            printable(words), prose_width, subsequent_indent="  ", break_on_hyphens=False
        )

    lines: list[str] = []
    for summary in summaries:
        if summary.title and lines:
            lines.append("")
        for line in wrapped(summary.title):
            lines.append(click.style(line, bold=True) if is_styled else line)
        lines += summary.grid_lines(width)
        for note in summary.notes:
            lines += wrapped(note)
    return "\n".join(lines)


@contextmanager
def announce_compiling() -> Iterator[None]:
    """Say why a run is slow. Kernels are compiled as jobs come to need them, not all at once."""
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                tell(COMPILING)

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
