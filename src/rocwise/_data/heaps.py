"""Spotting a code such as 999, which a study wrote where it had no value."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwise._common.errors import ByInterface, Message

_CODE = re.compile(r"-?(9{2,}[678]?|8{2,}|7{2,}|6{3,}|9+\.9+)|-[1-9]")
MOST_CODES = 4
HEAP_ROWS = 3
# A code lies this many times further from its neighbour than the other values lie from theirs.
SPACINGS = 5


def _is_code(score: Any) -> bool:
    size = abs(np.asarray(score).item())  # In a narrow type, this or its bound would overflow.
    return bool(1 <= size < 1e12 and _CODE.fullmatch(_text(score)))


def _text(score: Any) -> str:
    return f"{score:.0f}" if score % 1 == 0 else f"{score:.7g}"


def heap_note(scores: NDArray[Any], rows: NDArray[Any]) -> Message | None:
    """A note on codes at either end of sorted, distinct scores; `rows` counts each."""
    codes = [*_at_start(scores, rows), *_at_start(scores[::-1], rows[..., ::-1])]
    if not codes:
        return None
    texts = [_text(code) for code in sorted(codes)]
    remedy = ByInterface(
        "set those scores to NaN, and pass missing='drop'",
        "add " + " ".join(f"--missing-code {text}" for text in texts),
    )
    return Message(
        f"Some scores are {' or '.join(texts)}, far from all the others, and are ranked as they "
        "stand. If that is a code for a missing value, ",
        remedy,
        " to leave those rows out.",
    )


def heap_notes(column: Any) -> list[Message]:
    """The same of a column as it stands, which is sorted only if it ends in a code."""
    scores = np.ma.compressed(column) if isinstance(column, np.ndarray) else np.zeros(0)
    if not len(scores) or not (_is_code(scores.min()) or _is_code(scores.max())):
        return []
    return list(filter(None, [heap_note(*np.unique(scores, return_counts=True))]))


def _at_start(scores: NDArray[Any], rows: NDArray[Any]) -> list[Any]:
    leading = next((at for at, s in enumerate(scores[:MOST_CODES]) if not _is_code(s)), MOST_CODES)
    for count in range(min(leading, len(scores) - 2), 0, -1):
        others = scores[count:].astype(np.float64)
        others = others[np.isfinite(others)]
        if len(others) > 2 and _is_code(others[-1]):  # It may be a code too, at the other end.
            others = others[:-1]
        if len(others) < 2:
            continue
        code, nearest, furthest = float(scores[count - 1]), others.item(0), others.item(-1)
        span = abs(furthest - nearest)
        gap, is_heap = abs(nearest - code), rows[..., :count].sum() >= HEAP_ROWS
        is_only_negative = code < 0 <= others.min()
        is_far = is_only_negative or gap > span / 4 if is_heap else gap > 2 * span
        if is_far and gap > SPACINGS * span / (len(others) - 1):
            return list(scores[:count])
    return []
