"""A look at a table whose columns the user has not named."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from rocwise._core.label_pairs import known_pair
from rocwise._files import labels
from rocwise._files.formats import Options, open_table
from rocwise._files.roles import guess_role
from rocwise._files.sources import Source, find_files

_TRUTH = re.compile(r"truth|true|label|outcome|target|class|actual|status|diagnos|event|^y$", re.I)
_SCORE = re.compile(r"score|prob|risk|pred|logit|marker|conf|^p$|hat", re.I)
_IDENTIFIER = re.compile(r"(^|[\W_])(id|index|row|fold)$|^unnamed", re.I)
_LABEL_TYPES = (pl.String, pl.Boolean, pl.Categorical, pl.Enum)


@dataclass(frozen=True)
class Peek:
    """A table's columns, and those that could be the truth and the score, likeliest first."""

    columns: list[str]
    truths: list[str]
    scores: list[str]
    labels: dict[str, list[str]]  # the two labels of each of `truths`


def peek(source: Source, **options: Any) -> Peek:
    """Guess from the first rows of the first file."""
    reader = open_table(find_files(source)[0], (), Options(**options))
    batch = next(reader.batches(), None)
    columns = [name.strip() for name in reader.header]
    truths, scores, classes = {}, {}, {}
    sample = batch.whole().head(100_000) if batch else pl.DataFrame()
    for name, cells in zip(columns[:500], sample, strict=False):
        if not name or not cells.count() or not _is_plain(cells):
            continue
        values, absent = labels.decode([labels.encode(cells)], "label")
        found = pl.Series(values if absent is None else pl.Series(values).filter(~absent))
        distinct = found.unique(maintain_order=True)
        if len(distinct) == 2:
            classes[name] = distinct.cast(pl.String).to_list()
            is_known = known_pair(classes[name]) is not None
            truths[name] = (bool(_TRUTH.search(name)), is_known, not _SCORE.search(name))
        elif guess_role(cells) == "number" and not _IDENTIFIER.search(name):
            is_share = found.dtype.is_float() and bool(found.is_between(0, 1).all())
            scores[name] = (bool(_SCORE.search(name)), is_share, not found.dtype.is_integer())
    return Peek([name for name in columns if name], _ranked(truths), _ranked(scores), classes)


def _is_plain(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or cells.dtype in _LABEL_TYPES


def _ranked(merits: dict[str, Any]) -> list[str]:
    return sorted(merits, key=merits.__getitem__, reverse=True)
