"""Words whose order goes without saying. It is suggested, and never applied unasked."""

from collections.abc import Sequence

import polars as pl

from rocwise._common.errors import Argument, Message, listed, naming
from rocwise._data.label_pairs import folded, known_pair
from rocwise._files.columns.raw import RawColumn

MOST_GRADES = 30
_SCALE = "none;very low;low|mild;mid|medium|moderate|intermediate;high|severe;very high"
_RANKS = {word: rank for rank, words in enumerate(_SCALE.split(";")) for word in words.split("|")}


def _usual_order(words: Sequence[str]) -> list[str] | None:
    """From lowest to highest."""
    if len(words) == 2 and (pair := known_pair(words)):
        return sorted(words, key=lambda word: folded(word) == pair[0])
    ranks = {_RANKS.get(word.lower().replace("_", " "), -1): word for word in words}
    is_known = -1 not in ranks and len(ranks) == len(words) > 1
    return [ranks[rank] for rank in sorted(ranks)] if is_known else None


def _as_levels(words: Sequence[str]) -> Argument:
    return Argument("levels", ",".join(words))


def ask_for_levels(cells: pl.Series) -> Message:
    """The remedy for a column of words."""
    words = (
        cells.filter(cells.str.to_lowercase().is_first_distinct()).head(MOST_GRADES + 1).to_list()
    )
    if len(words) > MOST_GRADES:
        return Message("Write each as a bare number, or name another column.")
    if order := _usual_order(words):
        return naming("Add {order} to rank these grades.", order=_as_levels(order))
    return naming(
        "Name another column, or if {found} are grades, list them from lowest to highest with "
        "{levels}, separated by commas.",
        found=listed(words),
    )


def check_order_of_codes(column: RawColumn) -> None:
    """pandas and Stata number words by the alphabet, and a survey may have 1 for positive."""
    if not column.value_labels or not column.cells.dtype.is_numeric():
        return
    if column.cells.drop_nulls().n_unique() > len(column.value_labels):
        return  # A scale with words at only some of its points goes by its numbers.
    words = [column.value_labels[code] for code in sorted(column.value_labels, key=float)]
    if (order := _usual_order(words)) and order != words:
        problem = naming(
            "the codes of column {name!r} are not in the order of their value labels. Add "
            "{by_word} to rank the words, or {by_code} to rank the codes.",
            name=column.name,
            by_word=_as_levels(order),
            by_code=_as_levels(words),
        )
        raise column.reader.file.error(problem)
