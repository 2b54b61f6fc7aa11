"""Text and categories coded by their own library, which spares a Python string for every row."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from rocwise._core.containers import library_of
from rocwise._kernels.jit import Array

# Private codes, negative where a value is missing, and the level that each stands for.
Encoded = tuple[Array, list[Any]]


def encoded_by_library(values: Any) -> Encoded | None:
    """Code a pandas, Polars or Arrow column of text or categories; None for anything else."""
    match library_of(values):
        case "pandas":
            is_compound = getattr(values, "nlevels", 1) > 1  # A MultiIndex has no one array.
            return None if is_compound else _from_pandas(getattr(values, "array", values))
        case "polars" if hasattr(values, "to_physical"):
            return _from_polars(values)
        case "pyarrow" if hasattr(values, "null_count"):
            return _from_arrow(values)
    return None


def _of_two(values: Any, equal: Callable[[Any], Array]) -> Encoded | None:
    """Two comparisons are several times faster than hashing, and usually enough."""
    if not len(values) or not isinstance(first := values[0], str):
        return None
    is_first = equal(first)
    second = values[int(is_first.argmin())]
    if not isinstance(second, str) or second == first:
        return None
    is_second = equal(second)
    if np.count_nonzero(is_first) + np.count_nonzero(is_second) < len(values):
        return None
    return (is_second if first < second else is_first).astype(np.uint8), sorted((first, second))


def _from_pandas(values: Any) -> Encoded | None:
    kind = getattr(getattr(values, "dtype", None), "name", "")
    if not kind.startswith(("str", "large_string", "category")):
        return None
    if kind == "str" and (two := _of_two(values, lambda level: np.asarray(values == level))):
        return two
    codes, levels = values.factorize()
    return codes, levels.tolist()


def _from_polars(values: Any) -> Encoded | None:
    polars = sys.modules["polars"]
    if not isinstance(values.dtype, polars.String | polars.Categorical | polars.Enum):
        return None
    complete = not values.null_count()
    if complete and (two := _of_two(values, lambda level: (values == level).to_numpy())):
        return two
    levels = sorted(values.unique().drop_nulls().to_list())
    codes = values.cast(polars.Enum(levels)).to_physical().cast(int).fill_null(-1)
    return codes.to_numpy(writable=True), levels


def _from_arrow(values: Any) -> Encoded | None:
    kind = str(values.type)
    if not kind.startswith(("string", "large_string", "dictionary")):
        return None
    plain = values.cast(values.type.value_type) if kind.startswith("dictionary") else values
    whole = plain.combine_chunks() if hasattr(plain, "combine_chunks") else plain
    encoded = whole.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist()
