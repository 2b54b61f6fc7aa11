"""A vectorised check that a block of delimited text is safe to hand to Polars.

Polars pads short rows, overlooks long ones when it reads only some columns, and joins two rows at
a stray quote. None of that can happen in a block that passes here.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_LINE_FEED, _RETURN, _QUOTE = b'\n\r"'


class Rows(NamedTuple):
    """The whole rows at the start of a block."""

    size: int  # in bytes
    last_lines: NDArray[Any]  # the line on which each row ends, counting from 1


def regular_rows(block: bytes, separator: str, fields: int) -> Rows | None:
    """Find the rows, if each is blank or has `fields` fields and all quotes are in their place."""
    data = np.frombuffer(block, np.uint8)
    has_quotes = b'"' in block
    is_mark = (data == ord(separator)) | (data == _LINE_FEED)
    if has_quotes:
        is_mark |= data == _QUOTE
    marks = np.flatnonzero(is_mark)
    kinds = data.take(marks)
    is_end = kinds == _LINE_FEED
    if b"\r" in block:
        paired = np.count_nonzero(data.take(marks[is_end] - 1) == _RETURN)
        if paired != np.count_nonzero(data == _RETURN):
            return None
    line_feeds = marks[is_end] if has_quotes else None
    if has_quotes:
        is_quote = kinds == _QUOTE
        if not _quotes_enclose_fields(data, marks.compress(is_quote), separator):
            return None
        outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
        marks, is_end = marks.compress(outside), is_end.compress(outside)
    ends = np.flatnonzero(is_end)
    if not len(ends):
        return None
    offsets = marks.take(ends)
    odd = np.flatnonzero(np.diff(ends, prepend=-1) != fields)
    if len(odd):
        lengths = np.diff(offsets, prepend=-1)[odd]
        if np.any(lengths != 1 + (data[offsets[odd] - 1] == _RETURN)):
            return None
    if line_feeds is None or len(line_feeds) == len(offsets):
        return Rows(int(offsets[-1]) + 1, np.arange(1, len(offsets) + 1))
    return Rows(int(offsets[-1]) + 1, np.searchsorted(line_feeds, offsets) + 1)


def _quotes_enclose_fields(data: NDArray[Any], quotes: NDArray[Any], separator: str) -> bool:
    is_edge = np.zeros(256, bool)
    is_edge[[ord(separator), _LINE_FEED, _RETURN, _QUOTE]] = True
    # A block ends with a line end, so index -1 is an edge and no quote is last.
    before, after = data.take(quotes[::2] - 1), data.take(quotes[1::2] + 1)
    return bool(is_edge.take(before).all() and is_edge.take(after).all())
