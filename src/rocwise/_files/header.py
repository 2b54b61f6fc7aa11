"""Finding the header row, and the asked columns in it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from rocwise._core.errors import listed
from rocwise._files import limits
from rocwise._files.messages import quoted
from rocwise._files.sources import File

_NUMBER = re.compile(r"[-+\d\s.,%]*(e[-+]?\d+)?", re.I)
# Binary data, or markup.
_NOT_A_TABLE = re.compile(r"[\x00-\x08\x0e-\x1a]|^%PDF|</\w+>|<(\?xml|!doctype|html|table)", re.I)


def fold(name: str) -> str:
    """Drop what a reader would not see as a difference: case, spacing, the form of accents."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def holds(row: Sequence[str], names: Iterable[str]) -> bool:
    """Whether a row has every one of the names."""
    return set(map(fold, names)) <= set(map(fold, row))


def likeness(row: Sequence[str], names: Iterable[str]) -> tuple[int, int]:
    """Rank a row as the header when none holds all the names: by names held, then by words."""
    cells = set(map(fold, row))
    return len(cells & set(map(fold, names))), sum(not _NUMBER.fullmatch(cell) for cell in cells)


def find_columns(file: File, header: Sequence[str], names: Iterable[str]) -> dict[str, int]:
    """Give each name its position. An exact match beats one in another letter case."""
    if len(header) > limits.COLUMNS:
        raise file.error(
            f"it has {len(header):,} columns, over the limit of {limits.COLUMNS:,}. "
            "Save only the columns that you need."
        )
    places: dict[str, list[int]] = {}
    for position, cell in enumerate(header):
        places.setdefault(fold(cell), []).append(position)
    found = {}
    for name in names:
        alike = places.get(fold(name), [])
        matches = [at for at in alike if header[at].strip() == name.strip()] or alike
        if not matches:
            raise file.error(_absent(name, header))
        if len(matches) > 1:
            raise file.error(
                f"the name {quoted(name)} is repeated, in columns {matches[0] + 1} and "
                f"{matches[1] + 1}. Rename one of them."
            )
        found[name] = matches[0]
    return found


def _absent(name: str, header: Sequence[str]) -> str:
    columns = {fold(cell)[:60]: cell.strip()[:60] for cell in header if cell.strip()}
    problem = f"there is no column {quoted(name)}."
    if _NOT_A_TABLE.search("".join(header)):
        return "it is not delimited text, JSON, Parquet or a workbook. Save it as one of those."
    if not likeness(header, ())[1]:
        return f"{problem} The table seems to have no header. Add a first row of column names."
    nearest = difflib.get_close_matches(fold(name), columns, n=1) or [
        column for column in columns if fold(name) in column
    ]
    hint = f" Did you mean {columns[nearest[0]]!r}?" if nearest else ""
    return f"{problem}{hint} The columns are {listed(columns.values(), 30)}."
