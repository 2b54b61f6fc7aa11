"""NumPy arrays from lists, pandas, Polars, Arrow and PyTorch, without importing any of those."""

from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from typing import Any

import numpy as np

from rocwise._common.errors import InputError
from rocwise._kernels.jit import Array

# Every integer up to here is a float64 too.
EXACT_INTEGERS = 2**53
# How many of the first rows to look at, for a guess at what the rest are like.
GLANCE = 64
_POLARS_NUMBERS = {"Boolean", "Float32", "Float64"} | {
    f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)
}


def library_of(values: Any) -> str:
    """The package that defines this container, or the one that it extends."""
    return _library_of_type(type(values))  # type: ignore[arg-type]


@lru_cache
def _library_of_type(kind: type) -> str:
    for ancestor in kind.__mro__:
        package = ancestor.__module__.partition(".")[0].lstrip("_")
        if package in ("numpy", "pandas", "polars", "pyarrow", "torch", "duckdb"):
            return package
    return ""


def is_series(values: Any) -> bool:
    return type(values).__name__ == "Series"


def bare_numbers(values: Any) -> Any:
    """The NumPy array of a pandas or Polars series of numbers with no mask; all else as it is."""
    if not is_series(values):
        return values
    library = library_of(values)
    if library == "pandas":
        dtype = values.dtype
        is_bare = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
    else:
        is_bare = library == "polars" and type(values.dtype).__name__ in _POLARS_NUMBERS
        is_bare = is_bare and not values.null_count()
    return values.to_numpy() if is_bare else values


def named_columns(table: Any) -> list[tuple[Any, Any]] | None:
    """The names and columns of a data frame or mapping; None for anything else."""
    if type(table) is np.ndarray:
        return None
    library = library_of(table)
    if isinstance(table, Mapping) or (library == "pandas" and getattr(table, "ndim", 0) == 2):
        return list(table.items())
    if library == "polars" and hasattr(table, "get_columns"):
        return [(column.name, column) for column in table.get_columns()]
    if library == "pyarrow" and hasattr(table, "column_names"):
        return list(zip(table.column_names, table.columns, strict=True))
    return None


def index_of(values: Any) -> Any:
    """The row index of a pandas object, or None."""
    kind: Any = type(values)
    return getattr(values, "index", None) if _library_of_type(kind) == "pandas" else None


def same_index(first: Any, second: Any) -> bool:
    """Whether two pandas indexes hold the same values, in whatever types."""
    if first is second or first.equals(second):
        return True
    if first.nlevels > 1 or second.nlevels > 1:
        return bool(first.tolist() == second.tolist())
    return bool(first.dtype != second.dtype and first.astype(object).equals(second.astype(object)))


def only_column(values: Any, argument: str) -> Any:
    """Unwrap a data frame of one column."""
    columns = named_columns(values)
    if columns is None or isinstance(values, Mapping):
        return values
    if len(columns) != 1:
        tops = [as_array(column[:GLANCE], argument)[0] for _, column in columns[:2]]
        places = [f"{argument}[{name!r}]" for name, _ in columns]
        remedy = one_column_remedy(argument, tops, places)
        raise InputError(f"{argument} has {len(columns)} columns. {remedy}")
    return columns[0][1]


def as_vector(values: Any, argument: str) -> tuple[Array, Array | None]:
    """One value a row, and which of them the container marks as missing. May share memory."""
    if type(values) is np.ndarray and values.ndim == 1:
        return values, None
    array, missing = as_array(only_column(bare_numbers(values), argument), argument)
    if array.ndim == 1:
        return array, missing
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0], None if missing is None else missing[:, 0]
    remedy = "Pass one value a row."
    if array.ndim == 2 and (len(array) > 1 or array.shape[1] == 2):
        places = [f"{argument}[:, {column}]" for column in range(min(array.shape[1], 3))]
        remedy = one_column_remedy(argument, array[:GLANCE].T, places)
        if array.shape[1] > 2:
            remedy = _matrix_remedy(argument, array, remedy)
        remedy = remedy if hasattr(values, "shape") else f"Make it a NumPy array. {remedy}"
    raise InputError(f"{argument} has shape {array.shape}. {remedy}")


def _matrix_remedy(argument: str, array: Array, of_scores: str) -> str:
    """A matrix could be several things, and flattening it suits only one."""
    if argument == "scores":
        return f"{of_scores} If it is one image, pass scores[None]."
    if argument not in ("y_true", "y_score", "y_pred"):
        return of_scores
    if len(array) == 2:
        of_scores += f" If its two rows are the classes, pass {argument}[1]."
    if argument != "y_true":
        return of_scores if argument == "y_score" else "Pass one label a row."
    return (
        "If it has a column for each label, use rocwise.multilabel; if it marks one class a row, "
        "pass y_true.argmax(axis=1) to rocwise.multiclass. If each row is a sequence or a case of "
        "its own, add an axis to the truth and the scores, as in y_true[..., None], and each row "
        "is a cluster. If it is one image, pass a stack of images, or y_true[None]."
    )


def one_column_remedy(argument: str, tops: Iterable[Array], places: list[str]) -> str:
    """What to pass for several columns, given how each starts and the code that selects it."""
    if "score" not in argument or len(places) < 2:
        return "Pass one column."
    if len(places) > 2:
        return "Use rocwise.multiclass for a column per class, or rocwise.models for one per model."
    first, second = tops
    with np.errstate(all="ignore"):
        numeric = first.dtype.kind in "biuf" and second.dtype.kind in "biuf"
        # One logit alone says nothing, since any constant may be added to its row.
        if numeric and not (abs(first + second - 1) > 0.02).any():
            return f"Pass the column of the positive class, such as {places[1]}."
    return (
        "If they are logits, pass that of the positive class less the other, such as "
        f"{places[1]} - {places[0]}. If they are two models, use rocwise.models."
    )


def as_array(values: Any, argument: str) -> tuple[Array, Array | None]:
    """`as_vector` for any number of dimensions."""
    if type(values) is np.ndarray:
        return values, None
    if isinstance(values, np.ma.MaskedArray):
        return np.asarray(values.data), np.ma.getmaskarray(values)
    match library_of(values):
        case "pandas":
            return _from_pandas(values)
        case "polars" if hasattr(values, "is_null") and hasattr(values, "to_numpy"):
            return _from_polars(values)
        case "pyarrow" if hasattr(values, "null_count"):
            return _from_arrow(values)
        case "torch":
            return _from_torch(values), None
    if hasattr(values, "__array__"):
        return np.asarray(values), None
    if isinstance(values, str):
        raise InputError(
            f"{argument} is a str. Pass a list, array or column with one value a row, or evaluate "
            f"with data=, the table that has a column {values[:60]!r}."
        )
    if isinstance(values, bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise InputError(
            f"{argument} is a {type(values).__name__}. "
            "Pass a list, array or column with one value a row."
        )
    return _from_list(values if isinstance(values, list | tuple) else list(values), argument), None


def _from_pandas(values: Any) -> tuple[Array, Array | None]:
    dtype = getattr(values, "dtype", None)
    if dtype is None or isinstance(dtype, np.dtype):
        return values.to_numpy(), None
    missing = np.asarray(values.isna())
    if getattr(dtype, "kind", "O") in "biuf" and hasattr(dtype, "numpy_dtype"):
        return values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), missing
    return np.asarray(values.astype(object) if missing.any() else values), missing


def _from_polars(values: Any) -> tuple[Array, Array | None]:
    missing = values.is_null().to_numpy() if values.null_count() else None
    if str(values.dtype).endswith("Int128"):
        return np.array(values.to_list(), object), missing
    if missing is not None and values.dtype.is_integer():
        values = values.fill_null(0)  # Or they would pass through float64.
    return values.to_numpy(), missing


def _from_arrow(values: Any) -> tuple[Array, Array | None]:
    missing = np.asarray(values.is_null()) if values.null_count else None
    if missing is not None and str(values.type).startswith(("int", "uint")):
        values = values.fill_null(0)
    return values.to_numpy(zero_copy_only=False), missing


def _from_torch(tensor: Any) -> Array:
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()  # NumPy has no bfloat16, and widening is exact.
    return tensor.numpy(force=True)


def _from_list(values: list[Any] | tuple[Any, ...], argument: str) -> Array:
    if values and library_of(values[0]) == "torch":
        values = [tensor.tolist() for tensor in values]
    if values and isinstance(values[0], str):
        return np.array(values, object)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{argument} has rows of different lengths. Make them equal.") from None
    # NumPy turns numbers beside text into text, and rounds large integers beside floats.
    if array.dtype.kind in "US" or (array.dtype == np.float64 and _has_large(array)):
        return np.array(values, object)
    return array


def _has_large(array: Array) -> bool:
    return bool((np.abs(array[np.isfinite(array)]) >= EXACT_INTEGERS).any())
