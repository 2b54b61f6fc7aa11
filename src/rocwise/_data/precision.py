"""The floating-point type that scores came in, which is the type in which a threshold meets them.

Scores are held as float64, which keeps every narrower type exact. Only thresholds are rounded.
"""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from rocwise._data.containers import named_columns
from rocwise._data.numbers import Number
from rocwise._kernels.jit import Array

FLOAT64 = "float64"
PERCENT, LOG_PROBABILITY = "percent", "log probability"
UNITS = None, PERCENT, LOG_PROBABILITY
# Coarsest first: the bits of the significand, and the exponent of the least normal number.
PRECISIONS = {
    "bfloat16": (8, -125),
    "float16": (11, -13),
    "float32": (24, -125),
    FLOAT64: (53, -1021),
}
_NUMPY_CODES = {"e": "float16", "f": "float32", "d": FLOAT64}
_ARROW_NAMES = {"halffloat": "float16", "float": "float32"}
_NARROW_NAME = re.compile(r"\b(b?float16|float32|halffloat|float)\b")


class Level(int):
    """A place among ordered categories, which prints as the category's name."""

    name: str

    def __new__(cls, place: int, name: str = "") -> "Level":
        level = super().__new__(cls, place)
        level.name = name
        return level

    def __repr__(self) -> str:
        return repr(self.name)

    def __str__(self) -> str:
        return self.name


class ScoreForm(NamedTuple):
    """How scores were given. Their `unit` is PERCENT if a file wrote 0.47 as 47%.

    Ordered categories have `levels`, lowest first, and each score is a place among those.
    """

    precision: str = FLOAT64
    unit: str | None = None
    levels: tuple[str, ...] | None = None

    def printed(self, threshold: Any) -> Any:
        """The shortest number that flags the same scores: 0.7 for the float32 0.699999988."""
        if self.levels and threshold in range(len(self.levels)):
            return Level(int(threshold), self.levels[int(threshold)])
        if threshold is None or not _is_roundable(threshold, self.precision):
            return threshold
        return spellings(threshold, self.precision)[0]

    def named(self, thresholds: Array) -> Array:
        """Thresholds for a table, where ordered categories stand by their names."""
        if not self.levels:
            return thresholds
        return np.array([self.levels[int(at)] if at == at else at for at in thresholds], object)


FORMS = {precision: ScoreForm(precision) for precision in PRECISIONS}


def precision_of(values: Any) -> str:
    """The type of a number, array, tensor or column: one of PRECISIONS, and by default float64."""
    dtype = getattr(values, "dtype", None)
    if precision := _NUMPY_CODES.get(getattr(dtype, "char", "")):
        return precision
    if type(values) in (float, int) or (isinstance(dtype, np.dtype) and dtype.kind in "biu"):
        return FLOAT64
    if columns := named_columns(values):
        return finest(*(precision_of(column) for _, column in columns))
    if isinstance(values, list | tuple) or (isinstance(dtype, np.dtype) and dtype.char == "O"):
        if precision_of(next(iter(values), None)) == FLOAT64:
            return FLOAT64
        return finest(*{precision_of(value) for value in values})
    found = _NARROW_NAME.search(
        str(getattr(values, "type", "") if dtype is None else dtype).lower()
    )
    return _ARROW_NAMES.get(found[0], found[0]) if found else FLOAT64


def finest(*precisions: str) -> str:
    return max(precisions, key=PRECISIONS.__getitem__)


def coarsest(*precisions: str) -> str:
    return min(precisions, key=PRECISIONS.__getitem__)


def _is_roundable(number: Number, precision: str) -> bool:
    return precision != FLOAT64 and -1e300 < number < 1e300


def _spacing(number: float, precision: str) -> float:
    bits, least_exponent = PRECISIONS[precision]
    return math.ldexp(1, max(math.frexp(number)[1], least_exponent) - bits)


def rounded(number: Number, precision: str) -> Number:
    """The nearest number of this precision, as a cast gives it, except that nothing overflows."""
    if not _is_roundable(number, precision):
        return number
    step = _spacing(float(number), precision)
    return round(float(number) / step) * step


def last_to_round_to(number: Number, precision: str, *, descending: bool) -> Number:
    """The threshold that flags the scores which would reach `number` once both were rounded."""
    if not _is_roundable(number, precision):
        return number
    number, lenient = float(rounded(number, precision)), -math.inf if descending else math.inf
    step = _spacing(math.nextafter(number, lenient), precision)
    halfway = number + math.copysign(step / 2, lenient)
    return halfway if rounded(halfway, precision) == number else math.nextafter(halfway, number)


def spellings(number: Number, precision: str) -> list[Number]:
    """The decimals that stand for this number in that precision, from the shortest to the exact."""
    exact = rounded(number, precision)
    decimals = (float(f"{exact:.{digits}g}") for digits in range(1, 18))
    return [decimal for decimal in decimals if rounded(decimal, precision) == exact]
