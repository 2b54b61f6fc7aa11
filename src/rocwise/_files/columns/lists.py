"""Columns with a list of scores in each row: one for each class."""

import numpy as np
import polars as pl

from rocwise._files.columns.numbers import Converted, is_missing, tidy
from rocwise._files.columns.raw import RawColumn

# As JSON, Python or NumPy writes one.
_WRITTEN = r"(?i)^\s*\[(\s|,|[-+]?([0-9.]+(e[-+]?[0-9]+)?|inf(inity)?)|nan|null|none)*\]\s*$"
_WRITTEN_VECTOR = r'^\{\s*"type":\s*[01],.*"values":\s*\['
# Spark's vector. A sparse one has a size, and the indices of its values.
_VECTOR = pl.Struct(
    {"type": pl.Int8, "size": pl.Int32, "indices": pl.List(pl.Int32), "values": pl.List(pl.Float64)}
)


def holds_lists(cells: pl.Series) -> bool:
    if isinstance(cells.dtype, pl.Struct):
        return set(cells.struct.fields) == set(_VECTOR.to_schema())
    if isinstance(cells.dtype, pl.List | pl.Array):
        return cells.dtype.inner.is_numeric() or cells.dtype.inner == pl.Boolean
    if cells.dtype != pl.String:
        return False
    some = cells.drop_nulls().head(1000)
    if not (some >= "[").any():  # Digits sort first, so plain numbers leave here at little cost.
        return False
    some = _bare(some.filter(~is_missing(tidy(some))))
    are_lists = some.str.contains(_WRITTEN) | some.str.contains(_WRITTEN_VECTOR)
    return 4 * are_lists.sum() > 3 * len(some)


def as_matrix(column: RawColumn) -> Converted:
    """A row for each list. One that lacks any of its scores is missing."""
    lists = _as_lists(column)
    lengths = lists.list.len()
    width: int = next(iter(lengths.filter(lengths > 0)), 1)
    if (differs := lengths != width).any():
        row = differs.arg_true()[0]
        raise column.error(
            row,
            f"a list of {lengths[row]:,} scores among lists of {width:,}. "
            "Give every row one score for each class.",
        )
    scores = lists.list.to_array(width).to_numpy()
    absent = np.isnan(scores).any(axis=1)
    return Converted(np.where(absent[:, None], 0, scores), absent if absent.any() else None)


def element_of(column: RawColumn, place: int) -> pl.Series:
    """One score of each list, counting from 0."""
    if not column.cells.count():
        return column.cells
    if not holds_lists(column.cells):
        raise column.error(0, f"which is no list, and so has no element {place}. Check the name.")
    scores, absent = as_matrix(column)
    if place >= scores.shape[1]:
        problem = f"which has no element {place}. They count from 0 to {scores.shape[1] - 1}."
        raise column.error(0, problem)
    cells = pl.Series(scores[:, place])
    return cells if absent is None else cells.set(pl.Series(absent), None)


def _bare(cells: pl.Series) -> pl.Series:
    """A list of NumPy's numbers is written as [np.float64(0.2), np.float64(0.8)]."""
    return cells.str.replace_all(r"np\.float\d+\(([^)]*)\)", "$1")


def _as_lists(column: RawColumn) -> pl.Series:
    cells = column.cells
    if cells.dtype == pl.String:
        cells = _parsed(column)
    if isinstance(cells.dtype, pl.Struct):
        cells = _dense(cells)
    inner = cells.dtype.inner  # type: ignore[attr-defined]
    return cells.cast(pl.List(inner if inner.is_float() else pl.Float64))


def _parsed(column: RawColumn) -> pl.Series:
    cells = _bare(column.cells.set(is_missing(tidy(column.cells)), None))
    if cells.str.contains(_WRITTEN_VECTOR).all():
        try:
            return cells.str.json_decode(_VECTOR)
        except pl.exceptions.PolarsError:
            raise column.error(
                0, "but not all its rows are such vectors. Write it again."
            ) from None
    words = cells.str.extract_all(r"[^\s,\[\]]+")
    is_stray = pl.element().cast(pl.Float64, strict=False).is_null()
    is_stray &= ~pl.element().str.to_lowercase().is_in(["null", "none"])
    if (refused := ~cells.str.contains(_WRITTEN) | words.list.eval(is_stray).list.any()).any():
        problem = "which is not a list of numbers, as the other rows are. Correct it."
        raise column.error(refused.arg_true()[0], problem)
    return words.cast(pl.List(pl.Float64), strict=False)


def _dense(vectors: pl.Series) -> pl.Series:
    fields = vectors.struct.unnest()
    if not (fields["type"] == 0).any():
        return fields["values"]

    def filled(size: int | None, indices: list[int], values: list[float]) -> list[float]:
        if size is None:
            return values
        given = dict(zip(indices, values, strict=False))
        return [given.get(at, 0.0) for at in range(size)]

    rows = fields.select("size", "indices", "values").iter_rows()
    return pl.Series([filled(*row) for row in rows], dtype=pl.List(pl.Float64))
