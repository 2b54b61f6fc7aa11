"""An axis of scores, on which every score has a place: skewed, infinite or too long for a float."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.scale import LogTransform, SymmetricalLogTransform
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import IdentityTransform, Transform

from rocwise._common.text import score_text
from rocwise._data.numbers import Number, python_number
from rocwise._figures.style import TINY, round_ticks, text_size
from rocwise._figures.words import as_typed, told_apart
from rocwise._kernels.jit import Array
from rocwise._tables.counts import Counts

MOST_SINGLE_BARS = 24
# A class whose middle 80% fills less of a linear axis than this may do better on a logarithmic one.
LEAST_BULK = 0.13
LARGEST, FINEST = 1e100, 1e-9


class ScoreAxis:
    """Where the scores of one count table lie along x.

    x is the score itself, on a linear or logarithmic scale, with a slot beyond either end for
    infinities. Where floats cannot tell the scores apart, x is their rank. Layout is done in
    "even" units, in which equal steps look equal.
    """

    def __init__(self, counts: Counts, levels: Sequence[str] | None = None) -> None:
        self.levels = levels
        self.counts = counts
        order = slice(None, None, -1 if counts.descending else 1)
        self.scores, self.totals = counts.scores[order], counts.totals[:, order]
        self.infinite = bool(self.scores[0] == -math.inf), bool(self.scores[-1] == math.inf)
        self.finite = slice(int(self.infinite[0]), len(self.scores) - self.infinite[1])
        self.values = self._as_floats()
        self.ranked = self.values is None
        self.scale, self.options = "linear", dict[str, float]()
        self.transform: Any = IdentityTransform()
        if self.values is not None and len(self.values) > 4:
            self._choose_scale(self.values)
        self._lay_out()

    def _as_floats(self) -> Array | None:
        finite = self.scores[self.finite]
        if not len(finite):
            return None
        low, high = finite[[0, -1]].tolist()
        size = max(abs(low), abs(high))
        if size > LARGEST or (low != high and high - low < max(FINEST * size, 1 / LARGEST)):
            return None
        return finite.astype(np.float64, copy=False)

    def _choose_scale(self, values: Array) -> None:
        """Leave the linear scale only if it crowds a class, and another does so far less."""
        levels = np.array([0.1, 0.25, 0.75, 0.9])
        columns = [side.searchsorted(side[-1] * levels) - 1 for side in self.counts.flagged]
        quantiles, ends = values[self._finite_index(np.array(columns))], values[[0, -1]]
        bulks = quantiles[quantiles[:, 0] != quantiles[:, -1]][:, [0, -1]]
        if not len(bulks):
            return

        def room(transform: Transform) -> float:
            even = transform.transform_non_affine
            return float(abs(np.diff(even(bulks))).min() / np.ptp(even(ends)))

        typical = max(abs(quantiles[quantiles != 0]).min(), abs(ends).max() / 1e30)
        near_zero = 10.0 ** math.floor(math.log10(typical))
        logarithmic = values[0] > typical / 1e4
        other = LogTransform(10) if logarithmic else SymmetricalLogTransform(10, near_zero, 1)
        if room(self.transform) < min(LEAST_BULK, room(other) / 2):
            self.scale, self.transform = "log" if logarithmic else "symlog", other
            self.options = {} if logarithmic else {"linthresh": near_zero}

    def _finite_index(self, columns: Array) -> Array:
        rising = len(self.scores) - 1 - columns if self.counts.descending else columns
        return np.clip(rising, self.finite.start, self.finite.stop - 1) - self.finite.start

    def even(self, x: Any) -> Array:
        return self.transform.transform_non_affine(np.asarray(x, float))

    def from_even(self, even: Any) -> Array:
        return self.transform.inverted().transform_non_affine(np.asarray(even, float))

    def _even_of(self, index: Array) -> Array:
        """The even place of finite scores, counted from the lowest."""
        return index.astype(float) if self.values is None else self.even(self.values[index])

    def _lay_out(self) -> None:
        """Choose the bars: one for each score if they are few, else bins."""
        size = self.finite.stop - self.finite.start
        low, high = self._even_of(np.array([0, max(size - 1, 0)]))
        self.single = size <= MOST_SINGLE_BARS
        if self.single:
            self.centres = self._even_of(np.arange(size))
            span = high - low or max(abs(low), 1.0)
            self.width = float(
                np.clip(0.8 * np.diff(self.centres).min(initial=span), span / 90, span / 12)
            )
            self.starts = np.arange(size)
            margin = self.width if size > 1 else span / 2
            self.ends = low - margin, high + margin
        else:
            edges = self._bin_edges(low, high, size)
            self.centres, self.width = (edges[:-1] + edges[1:]) / 2, float(edges[1] - edges[0])
            # Scores such as 0.15 sit on an edge: all must fall to the same side of theirs.
            inner = edges[1:-1] - 1e-7 * self.width
            found = (
                inner if self.values is None else self.values.searchsorted(self.from_even(inner))
            )
            self.starts = np.concatenate(([0], np.ceil(found))).astype(np.intp)
            self.ends = edges[0], edges[-1]
        reach = 0.09 * (self.ends[1] - self.ends[0])
        self.slots = self.ends[0] - reach, self.ends[1] + reach
        room = self.width / 2 + 0.15 * reach
        self.limits = (
            self.slots[0] - room if self.infinite[0] else self.ends[0] - 0.15 * reach,
            self.slots[1] + room if self.infinite[1] else self.ends[1] + 0.15 * reach,
        )

    def _bin_edges(self, low: float, high: float, size: int) -> Array:
        bins = int(np.clip(3 * math.sqrt(size), 12, min(60, size - 1)))
        if self.scale != "linear":
            return np.linspace(low, high, bins + 1)
        return np.asarray(MaxNLocator(bins, steps=[1, 2, 4, 5, 10]).tick_values(low, high))

    def bars(self) -> tuple[Array, Array]:
        """The even centre of each bar, and each class's share there, negatives first."""
        first, stop = self.finite.start, self.finite.stop
        bounds = np.array([0, *(self.starts + first), stop, len(self.scores)])
        cuts = len(self.scores) - bounds if self.counts.descending else bounds
        shares = abs(np.diff(self.counts.flagged[:, cuts])) / self.counts.flagged[:, -1:]
        centres = np.array([self.slots[0], *self.centres, self.slots[1]])
        used = shares.any(axis=0)
        return centres[used], shares[:, used]

    def even_places(self, columns: Array) -> Array:
        """Where these columns of the count table lie, in even units."""
        rising = len(self.scores) - 1 - columns if self.counts.descending else columns
        places = np.zeros(len(columns))
        if self.finite.stop > self.finite.start:
            places = self._even_of(self._finite_index(columns))
        places[rising < self.finite.start] = self.slots[0]
        places[rising >= self.finite.stop] = self.slots[1]
        return places

    def all_even_places(self) -> Array:
        """`even_places` of every column, which on a long table is quicker without their indexes."""
        if self.values is None or any(self.infinite):
            return self.even_places(np.arange(len(self.scores)))
        return self.even(self.values)[:: -1 if self.counts.descending else 1]

    def cut_places(self, cuts: Array) -> Array:
        """The x of each cut's line. It runs beside a lone score's bar, not through it."""
        columns = np.maximum(cuts - 1, 0)
        places = self.even_places(columns)
        alone = self.single | (places < self.ends[0]) | (places > self.ends[1])
        places[alone] += self.width * (-0.56 if self.counts.descending else 0.56)
        places[cuts == 0] = self.limits[1] if self.counts.descending else self.limits[0]
        return self.from_even(np.clip(places, *self.limits))

    def threshold_place(self, threshold: Number | None) -> float:
        """The x of any threshold, which need not be an observed score."""
        cut = self.counts.cut_at(threshold)
        beside_a_bar = self.single and threshold == self.counts.threshold_of(cut)
        if self.values is not None and threshold is not None and not beside_a_bar:
            low, high = self.values[[0, -1]].tolist()
            if low < threshold < high:
                return float(threshold)
        return float(self.cut_places(np.array([cut]))[0])

    def label(self, name: str | None) -> str:
        name = name or "Score"
        if self.ranked:
            return f"{name} (in rank order)"
        return name if self.scale == "linear" else f"{name} (logarithmic scale)"

    def dress(self, ax: Axes) -> None:
        """Set the scale, limits and ticks."""
        ax.set_xscale(self.scale, **self.options)
        ax.set_xlim(*self.from_even(self.limits))
        ax.xaxis.set_minor_locator(NullLocator())
        if self.levels:
            columns = np.arange(0, len(self.counts.scores), len(self.counts.scores) // 8 + 1)
            levels = [self.levels[int(score)] for score in self.counts.scores[columns]]
            places = self.from_even(self.even_places(columns))
            ax.set_xticks(places, told_apart(levels, 60 // len(levels)))
            as_typed(*ax.get_xticklabels())
            return
        if self.scale == "linear" and not self.ranked and not any(self.infinite):
            ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            return
        names = dict(self._ticks())
        for present, slot, sign in zip(self.infinite, self.slots, "\N{MINUS SIGN}+", strict=True):
            if present:
                names[float(self.from_even([slot])[0])] = f"{sign}\N{INFINITY}"
        ax.set_xticks(sorted(names))
        ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: names.get(x, f"{x:g}")))
        if self.ranked and len(names) > 1 and max(map(len, names.values())) > 8:
            # Such long ticks point inwards.
            first, *_, last = ax.get_xticklabels()
            first.set(ha="left", size=text_size(ax, TINY))
            last.set(ha="right", size=text_size(ax, TINY))

    def _ticks(self) -> list[tuple[float, str]]:
        finite = self.scores[self.finite]
        if self.ranked:
            ends = sorted({0, len(finite) - 1}) if len(finite) else []
            return [(float(end), score_text(python_number(finite[end]))[:24]) for end in ends]
        low, high = self.from_even(self.ends)
        if self.scale == "linear":
            ticks = np.asarray(round_ticks(5).tick_values(low, high))
        else:
            smallest = self.options.get("linthresh", low)
            powers = np.arange(
                math.floor(math.log10(smallest)), math.log10(max(-low, high)) + 1, dtype=float
            )
            ticks = np.outer(10**powers, [1, 3] if len(powers) < 5 else [1]).ravel()
            ticks = np.concatenate((-ticks[::-1], [0], ticks))
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        stride = math.ceil(len(ticks) / (6 if self.scale == "linear" else 5)) or 1
        ticks = ticks[int(abs(ticks).argmin()) % stride :: stride] if len(ticks) else ticks
        return [
            (tick, f"{tick:.10g}" if 1e-4 <= abs(tick) < 1e6 else f"{tick:g}") for tick in ticks
        ]
