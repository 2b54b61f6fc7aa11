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
_OTHER_FORMATS = {
    b"%PDF": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"ARROW1": "an Arrow file",
    b"SQLite format": "a database",
    b"$FL2": "an SPSS file",
    b"<stata_dta>": "a Stata file",
    b"X\n\0\0\0": "an R object",
    b"RDX": "an R workspace",
    b"<html": "a web page",
    b"<!DOCTYPE": "a web page",
    b"<?xml": "XML",
}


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
        magic = stream.read(256)
    if magic.startswith(_WORKBOOKS):
        from rocwise._files.workbook import Workbook

        return Workbook(file, names, options.sheet)
    if options.sheet is not None:
        raise file.error("it is not a workbook, so it has no sheets. Leave the sheet option out.")
    if re.match(rb"PAR1[\x00-\x08\x15-\x1f]", magic):
        return Parquet(file, names)
    for mark, kind in _OTHER_FORMATS.items():
        if magic.startswith(mark):
            raise file.error(f"it is {kind}, which cannot be read. Save it as CSV or Parquet.")
    text = Text(file, options.encoding)
    opening = magic.removeprefix(BOM).replace(b"\0", b"").lstrip(b"\xff\xfe")
    if re.match(rb"\s*\[\s*[{\]]", opening):
        return JsonRecords(text, names)
    start = next(iter(text), b"")
    if not start.removeprefix(BOM).strip():
        raise file.error("it is empty. Check that the export finished.")
    if re.match(rb'\s*\{\s*["}]', opening):
        return JsonLines(text, start, names)
    return Delimited(text, start, names)
