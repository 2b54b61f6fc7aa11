"""Labels, groups and clusters of any type, as small integer codes."""

from typing import Any, NamedTuple

import numpy as np

from rocwise._common.errors import InputError
from rocwise._data.containers import GLANCE, as_vector, bare_numbers, only_column
from rocwise._data.encoded import encoded_by_library
from rocwise._data.numbers import is_missing
from rocwise._data.ranks import distinct_with_ranks
from rocwise._kernels.checks import mark_higher, match_two
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.threads import ROWS_PER_THREAD, run_spans

_BYTE = np.dtype(np.uint8)
# Numba has no half or long floats, and reads only this machine's byte order.
COMPILED_TYPES = {np.dtype(code) for code in "?bBhHiIlLqQfd"}


class Labels(NamedTuple):
    """Row i has the label `levels[codes[i]]`."""

    codes: Array
    levels: list[Any]

    def counts(self) -> Array:
        return np.bincount(self.codes, minlength=len(self.levels))

    def take(self, rows: Array | slice) -> "Labels":
        """These rows alone, without the levels that none of them has."""
        part, present = Labels(self.codes[rows], self.levels), np.zeros(len(self.levels), np.bool_)
        if len(present):
            present[part.codes] = True  # Counting would widen every code to eight bytes.
        return part.rearranged(np.flatnonzero(present).tolist())

    def sorted(self) -> "Labels":
        """The same labels with the levels in ascending order; numbers come before text."""
        positions = range(len(self.levels))
        try:
            order = sorted(positions, key=self.levels.__getitem__)
        except TypeError:
            order = sorted(positions, key=lambda code: _mixed_order(self.levels[code]))
        return self.rearranged(order)

    def rearranged(self, order: list[int]) -> "Labels":
        """Keep the levels with these codes, in this order."""
        if order == list(range(len(self.levels))):
            return self
        recode = np.zeros(max(len(self.levels), 1), self.codes.dtype)
        recode[order] = np.arange(len(order))
        return Labels(recode[self.codes], [self.levels[code] for code in order])


def sorted_levels(levels: list[Any]) -> list[Any]:
    return Labels(np.zeros(0, np.int64), levels).sorted().levels


def _mixed_order(level: Any) -> tuple[float, str]:
    return (level, "") if isinstance(level, int | float) else (np.inf, str(level))


def as_labels(values: Any, argument: str) -> tuple[Labels, Array | None]:
    """Code one label a row, and say which rows are missing (None if none is).

    The codes are private. Those of missing rows mean nothing, and `Labels.take` clears them away.
    """
    if type(values) is not np.ndarray:
        values = bare_numbers(values)
    if type(values) is np.ndarray and values.ndim == 1:
        return _code(values, argument)
    values = only_column(values, argument)
    if encoded := encoded_by_library(values):
        codes, levels = encoded
        absent = codes < 0 if len(codes) and codes.dtype.kind == "i" and codes.min() < 0 else None
        return Labels(codes if absent is None else codes.clip(0), levels), absent
    array, missing = as_vector(values, argument)
    if missing is None or not missing.any():
        return _code(array, argument)
    present = np.flatnonzero(~missing)
    (known, levels), also_missing = _code(array[present], argument)
    codes, missing = np.zeros(len(array), np.int64), missing.copy()
    codes[present] = known
    if also_missing is not None:
        missing[present[also_missing]] = True
    return Labels(codes, levels), missing


def _code(array: Array, argument: str) -> tuple[Labels, Array | None]:
    kind = array.dtype.kind
    if len(array) == 0:
        return Labels(np.zeros(0, np.int64), []), None
    if kind in "biuf":
        labels = _code_two_numbers(array)
        return (labels, None) if labels else _code_numbers(array)
    if kind in "US" and (labels := _code_two_texts(array)):
        return labels, None
    if kind == "U" and len(array) > GLANCE**2 and (coded := _code_few_texts(array, argument)):
        return coded
    if kind == "O" and len(array) > GLANCE**2 and len(set(map(id, array[: 4 * GLANCE]))) <= GLANCE:
        return _code_shared_objects(array, argument)
    if kind == "M" and np.datetime_data(array.dtype)[0] == "ns":
        array = array.astype("datetime64[us]")  # Nanoseconds would become bare integers.
    return _code_objects(array.tolist(), argument)


def _code_two_numbers(array: Array) -> Labels | None:
    """The common case of at most two labels, in one pass."""
    if array.dtype not in COMPILED_TYPES:
        return None
    values, codes = np.ascontiguousarray(array), np.empty(len(array), _BYTE)
    if len(values) < ROWS_PER_THREAD:
        low, high, only_these = mark_higher(values, 0, len(values), codes)
    else:
        low, high, only_these = _mark_in_parallel(values, codes)
    return Labels(codes, [low] if low == high else [low, high]) if only_these else None


def _mark_in_parallel(values: Array, codes: Array) -> tuple[Any, Any, bool]:
    def mark(span: slice) -> tuple[Any, Any, bool]:
        return mark_higher(values, span.start, span.stop, codes)

    lows, highs, only_these = zip(*run_spans(mark, len(values), light=True), strict=True)
    return lows[0], highs[0], all(only_these)


def _code_two_texts(array: Array) -> Labels | None:
    """The same for text of a fixed width."""
    other = 0
    for size in (GLANCE, GLANCE**2, len(array)):
        other = other or int((array[:size] != array[:1]).argmax())
    if not other:
        return Labels(np.zeros(len(array), np.uint8), [array[0].item()])
    pair = array[[0, other] if array[0] < array[other] else [other, 0]]
    is_second = np.empty(len(array), np.bool_)
    as_words = array.dtype.kind == "U" and array.flags.c_contiguous and len(array) > GLANCE**2

    def matches(span: slice) -> int:
        if as_words:  # NumPy compares text a character at a time.
            words, (first, second) = (_words(text) for text in (array[span], pair))
            return match_two(words, first, second, is_second[span])
        found = np.count_nonzero(array[span] == pair[0])
        return int(found + np.count_nonzero(np.equal(array[span], pair[1], out=is_second[span])))

    if sum(run_spans(matches, len(array), light=not as_words)) < len(array):
        return None
    return Labels(is_second.view(np.uint8), pair.tolist())


def _words(text: Array) -> Array:
    return frozen(text.view(np.uint32).reshape(len(text), -1))


def _code_few_texts(array: Array, argument: str) -> tuple[Labels, Array | None] | None:
    """By a hash of each text, which makes no string of it. None if two share one, or might."""
    if len(set(array[: 4 * GLANCE].tolist())) > 2 * GLANCE:
        return None
    words, rows = _words(np.ascontiguousarray(array)), len(array)
    factors = np.full(words.shape[1], 0x9E3779B1, np.uint32).cumprod(dtype=np.uint32)
    slots = (np.einsum("nk,k->n", words, factors) >> 14).astype(np.intp)
    firsts = np.full(1 << 18, rows)
    np.minimum.at(firsts, slots, np.arange(rows))
    examples = np.sort(firsts[firsts < rows])
    firsts[slots[examples]] = np.arange(len(examples))
    codes = firsts.take(slots)
    if not np.array_equal(words[examples].take(codes, axis=0), words):
        return None
    (_, levels), missing = _code_objects(array[examples].tolist(), argument)
    return Labels(codes, levels), None if missing is None else missing[codes]


def _code_numbers(array: Array) -> tuple[Labels, Array | None]:
    if array.dtype.kind != "f":
        distinct, codes = code_integers(array)
        return Labels(codes, distinct.tolist()), None
    missing = np.isnan(array)
    numbers = np.where(missing, 0, array).astype(np.promote_types(array.dtype, np.float64))
    distinct, codes = distinct_with_ranks(numbers, descending=False)
    return Labels(codes, distinct.tolist()), missing if missing.any() else None


def code_integers(array: Array) -> tuple[Array, Array]:
    """The distinct values in ascending order, and each row's place among them."""
    lowest, highest = int(array.min()), int(array.max())
    numbers = array.astype(np.uint64 if highest >= 2**63 else np.int64)
    if highest - lowest >= 2 * len(array):
        return distinct_with_ranks(numbers, descending=False)
    numbers -= lowest
    offsets, present = numbers.view(np.int64), np.zeros(highest - lowest + 1, np.bool_)
    present[offsets] = True
    distinct = present.nonzero()[0].astype(numbers.dtype) + lowest
    return distinct, offsets if len(distinct) == len(present) else (present.cumsum() - 1)[offsets]


def _code_shared_objects(array: Array, argument: str) -> tuple[Labels, Array | None]:
    """Rows of text usually point to a few objects, so code the pointers and then only those."""
    (pointers, distinct), _ = _code(np.frombuffer(array.tobytes(), np.intp), argument)
    if len(distinct) == 2:
        examples = np.array([pointers.argmin(), pointers.argmax()])
    else:
        examples = np.empty(len(distinct), np.int64)
        examples[pointers] = np.arange(len(array))
    (codes, levels), missing = _code_objects(array[examples].tolist(), argument)
    is_same = len(levels) == len(distinct)
    labels = Labels(pointers if is_same else codes[pointers], levels)
    return labels, None if missing is None else missing[pointers]


def _code_objects(values: list[Any], argument: str) -> tuple[Labels, Array | None]:
    try:
        code_of = {level: code for code, level in enumerate(dict.fromkeys(values))}
    except TypeError:
        raise InputError(f"{argument} holds lists or the like. Pass one label a row.") from None
    codes = np.fromiter(map(code_of.__getitem__, values), np.int64, len(values))
    levels = [level.item() if isinstance(level, np.generic) else level for level in code_of]
    absent = np.array([is_missing(level) for level in levels])
    return Labels(codes, levels), absent[codes] if absent.any() else None
