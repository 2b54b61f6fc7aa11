"""Adding a column to one sheet of an xlsx file, and copying every other byte.

A library that loads and saves the workbook keeps either its formulas or their values, and loses
charts and pictures. So the new cells are put straight into the sheet's XML.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from typing import IO
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from rocwise._files.xlsx import column_letters, column_number, writable

# Some writers give every element a prefix, as in <x:row>.
_ROW = re.compile(rb"<(\w+:|)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.S)
_CELL = re.compile(rb"<(\w+:|)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.S)
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(rb"(dimension ref=.\w+:)([A-Z]+)")
# Cells that must not be written to, though they may have no value: merged ones, and formulas.
_TAKEN = re.compile(rb"""mergeCell ref=["']\w+:([A-Z]+)|c r=["']([A-Z]+)[^>/]*>\s*<(?:\w+:)?f\b""")


def add_column(
    workbook: bytes, sheet: str, width: int, cells: Mapping[int, str | int], stream: IO[bytes]
) -> None:
    """Write the workbook with these cells, by row number, beside the sheet's `width` columns."""
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as source,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        part = _part_of(source, sheet)
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, _extended(content, width, cells) if name == part else content)


def _part_of(workbook: zipfile.ZipFile, sheet: str) -> str:
    """The archive's member that holds a sheet."""
    tabs = ElementTree.fromstring(workbook.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    tab = next(tab for tab in tabs if tab.get("name") == sheet)
    wanted = next(value for key, value in tab.items() if key.endswith("}id"))
    links = ElementTree.fromstring(workbook.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == wanted)
    return posixpath.normpath(posixpath.join("/xl", target)).removeprefix("/")


def _extended(xml: bytes, width: int, cells: Mapping[int, str | int]) -> bytes:
    taken = {merged or formula for merged, formula in _TAKEN.findall(xml)}
    column = max([width, *map(column_number, taken)]) + 1
    letters, number = column_letters(column), 0

    def extended_row(row: re.Match[bytes]) -> bytes:
        nonlocal number
        prefix, attributes, content = row.groups(b"")
        reference = _REFERENCE.search(attributes)
        number = int(reference[2]) if reference else number + 1
        if number not in cells:
            return row[0]
        cell = _cell(prefix.decode(), f"{letters}{number}", cells[number])
        attributes = _SPANS.sub(b"", attributes)  # a hint that would now be wrong
        return b"<%brow%b>%b</%brow>" % (prefix, attributes, _with(content, cell, column), prefix)

    def widened(dimension: re.Match[bytes]) -> bytes:
        return dimension[1] + max(dimension[2], letters.encode(), key=column_number)

    return _ROW.sub(extended_row, _DIMENSION.sub(widened, xml, count=1))


def _with(row: bytes, cell: bytes, column: int) -> bytes:
    """Cells must stay in order, and a row may go on with some that are only formatted."""
    number = end = 0
    for found in _CELL.finditer(row):
        reference = _REFERENCE.search(found[2])
        number = column_number(reference[1]) if reference else number + 1
        if number >= column:
            return row[:end] + cell + row[found.end() if number == column else end :]
        end = found.end()
    return row[:end] + cell + row[end:]


def _cell(prefix: str, reference: str, value: str | int) -> bytes:
    if isinstance(value, int):
        return f'<{prefix}c r="{reference}"><{prefix}v>{value}</{prefix}v></{prefix}c>'.encode()
    text = f"<{prefix}is><{prefix}t>{escape(writable(value))}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{reference}" t="inlineStr">{text}</{prefix}c>'.encode()
