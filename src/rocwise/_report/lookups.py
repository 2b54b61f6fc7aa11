"""Every text that the explorer's script can show, for each stop of its slider."""

import math
from collections.abc import Sequence
from itertools import pairwise, repeat

import numpy as np

from rocwise._analysis.cuts import CutAnalysis
from rocwise._analysis.sweep import Sweep
from rocwise._common.text import (
    NumberWriter,
    count_text,
    digits_to_part,
    number_text,
    percent,
    printable,
)
from rocwise._kernels.jit import Array
from rocwise._report.choice import RATE_NAMES, citation, cut_basis, cut_method
from rocwise._report.phrases import errors_text
from rocwise._results.access import Sampling
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._tables.rates import find_rate

ABOUT = "\N{ALMOST EQUAL TO} "


def packed(value: float, low: float, high: float, write: NumberWriter) -> str:
    """A value and any limits, with spaces between."""
    if math.isnan(value) or math.isnan(low):
        return write(value, 0)
    first, last = write(low, 0), write(high, 0)
    if first == last and (more := digits_to_part(low, high, write)):
        return " ".join(write(each, more) for each in (value, low, high))
    return f"{write(value, 0)} {first} {last}"


def unpacked(column: Sequence[str], position: int = 0) -> tuple[str, str]:
    """A value and its limits as the script shows them."""
    value, *limits = next(filter(None, column[position::-1])).split()
    return value, ABOUT * (len(limits) > 2) + " to ".join(limits[:2])


def rate_columns(sweep: Sweep, *names: str) -> dict[str, list[str]]:
    """Each rate `packed`, and marked where its limits are interpolated. A repeat is left empty."""
    found = {}
    for name, limits in sweep.limits(*names).items():
        cells = map(packed, sweep.values(name).tolist(), *limits.tolist(), repeat(_writer(name)))
        marked = [
            cell if is_exact or " " not in cell else f"{cell} ~"
            for cell, is_exact in zip(cells, sweep.is_exact(name).tolist(), strict=True)
        ]
        found[name] = [cell * (cell != last) for last, cell in pairwise(["", *marked])]
    return found


def _writer(rate: str) -> NumberWriter:
    return percent if find_rate(rate).kind == "proportion" else number_text


def count_columns(sweep: Sweep) -> dict[str, list[str]]:
    counts = dict(zip(COUNTS, sweep.cells, strict=True), flagged=sweep.cells[:2].sum(axis=0))
    return {name: [*map(_count_text, _whole(values).tolist())] for name, values in counts.items()}


def _count_text(count: float) -> str:
    """With three decimals, 366.013 would read as thousands."""
    return count_text(count) if count < 1 or count % 1 == 0 else f"{count:,.2f}"


def _whole(counts: Array) -> Array:
    """Weights that add up to a whole number, as those for censoring do, miss it by rounding."""
    return np.where(np.isclose(counts, counts.round(), rtol=1e-12, atol=0), counts.round(), counts)


def of_named_cut(cut: CutAnalysis, sampling: Sampling) -> dict[str, str]:
    """What a cut with a button shows in place of its stop's texts, or beside them."""
    later, text = cut.out_of_sample, dict[str, str]()
    for name in RATE_NAMES:
        rate = (later or cut)[name]
        low, high = rate.interval
        value, text[f"{name}_limits"] = unpacked([packed(rate, low, high, _writer(name))])
        text[f"{name}_later" if later else name] = value
    if cut.validation:
        misses, alarms = errors_text(cut.validation)
        text["expected"] = f"Out of sample, expect {misses} and {alarms}."
        text["heading"] = f"Out of sample, with {cut.level_text} interval"
    text |= {"basis": cut_basis(cut), "citation": citation(cut)}
    text["method"] = cut_method(cut, clustered=bool(sampling.clusters))
    return {name: printable(words) for name, words in text.items()}
