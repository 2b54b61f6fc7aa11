"""Choosing a reader by what a file holds, whatever it is called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rocwise._core.errors import check_choice
from rocwise._files.delimited import Delimited
from rocwise._files.parquet import Parquet
from rocwise._files.reader import Reader
from rocwise._files.records import JsonLines, JsonRecords
from rocwise._files.sources import File
from rocwise._files.text import BOM, Text

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Options:
    """What the user can say about a file. See `rocwise.read`."""

    sheet: str | int | None = None
    missing: str = "raise"
    decimal: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        check_choice("missing", self.missing, ("raise", "drop"))
        check_choice("decimal", self.decimal, (None, ".", ","))


def open_table(file: File, names: Sequence[str], options: Options) -> Reader:
    """Find the header that holds `names`, or with no names the likeliest header."""
    with file.open() as stream:
        magic = stream.read(8)
    if magic.startswith(_WORKBOOKS):
        from rocwise._files.workbook import Workbook

        return Workbook(file, names, options.sheet)
    if options.sheet is not None:
        raise file.error("it is not a workbook, so it has no sheets. Leave the sheet option out.")
    if re.match(rb"PAR1[\x00-\x08\x15-\x1f]", magic):
        return Parquet(file, names)
    text = Text(file, options.encoding)
    opening = next(text.chunks(), b"").removeprefix(BOM).lstrip()
    if not opening:
        raise file.error("it is empty. Check that the export finished.")
    if re.match(rb"\[\s*[{\]]", opening):
        return JsonRecords(text, names)
    reader = JsonLines if re.match(rb'\{\s*["}]', opening) else Delimited
    return reader(text, next(iter(text)), names)
