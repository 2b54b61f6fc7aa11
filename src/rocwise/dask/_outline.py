"""A thinned count table: only some of the cuts, but each of them with its exact counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.summing.hull import upper_hull
from rocwise._streams.tallies import Tally
from rocwise._tables.areas import first_highest
from rocwise._tables.counts import running_totals

# A thinned curve steps through each class in at least so many even steps.
STEPS = 2048
# Real scores have under a thousand corners on their convex hull; only designed data has more.
MOST_CORNERS = 4096
# Near the ends, where precision and DET curves change fastest, steps grow by this factor.
GROWTH = 1.03
# A class may start or end deep in any range, where logarithmic axes magnify its outermost rows.
# So many growing steps lead in from each end of a class in one range, and in all ranges together.
TAIL_STEPS, ALL_TAIL_STEPS = 128, 2048


class Outline(NamedTuple):
    """Neighbouring scores pooled into columns. A column has the last of its scores.

    `cuts[k]` is the number of distinct scores in the first k columns and before them.
    """

    tally: Tally
    cuts: Array

    @classmethod
    def whole(cls, tally: Tally, first_cut: int = 0) -> "Outline":
        return cls(tally, np.arange(first_cut, first_cut + len(tally.scores) + 1))

    @classmethod
    def joined(cls, parts: Sequence["Outline"]) -> "Outline":
        """Stretches that follow each other, as one."""
        scores = np.concatenate([part.tally.scores for part in parts])
        sums = np.concatenate([part.tally.sums for part in parts], axis=1)
        widths = np.concatenate([parts[0].cuts[:1], *(np.diff(part.cuts) for part in parts)])
        return cls(Tally(scores, sums), widths.cumsum())

    def columns(self, start: int, stop: int) -> "Outline":
        scores, sums = self.tally
        return Outline(Tally(scores[start:stop], sums[:, start:stop]), self.cuts[start : stop + 1])

    def pooled(self, places: Array) -> "Outline":
        """Keep the two ends, and the cuts after so many columns."""
        scores, sums = self.tally
        places = np.unique(np.append(places, (0, len(scores))).clip(0, len(scores)))
        pooled = Tally(scores[places[1:] - 1], np.add.reduceat(sums, places[:-1], axis=1))
        return Outline(pooled, self.cuts[places])


def thinned(tally: Tally, totals: Array, number: int, ranges: int) -> tuple[Outline, bool]:
    """The outline of one of so many ranges, given the weight of each class in them all.

    Also says whether it has every corner of the range's convex hull, and so those of the whole.
    """
    size, flagged = len(tally.scores), running_totals(tally.sums[:2])
    corners = upper_hull(*map(frozen, flagged))
    gaps = flagged[1] / totals[1] - flagged[0] / totals[0]
    near_ks = np.add.outer([first_highest(-gaps), first_highest(gaps)], [-1, 0, 1]).ravel()
    places = [corners[:: 1 + len(corners) // MOST_CORNERS], near_ks]
    for side, total in zip(flagged, totals, strict=True):
        tail = _tail_weights(side, total, min(TAIL_STEPS, ALL_TAIL_STEPS // ranges))
        levels = np.concatenate((np.arange(0, side[-1], total / STEPS), tail, side[-1] - tail))
        crossings = side.searchsorted(levels, "right")
        places += [crossings - 1, crossings]
    growing = (GROWTH ** np.arange(np.log(size + 1) / np.log(GROWTH))).astype(np.int64)
    if number == 0:
        places.append(growing)
    if number == ranges - 1:
        places.append(size - growing)
    return Outline.whole(tally).pooled(np.concatenate(places)), len(corners) < MOST_CORNERS


def _tail_weights(flagged: Array, total: float, steps: int) -> Array:
    """Weights that grow from half of a class's first row's to where the even steps are as fine."""
    if not flagged[-1]:
        return np.empty(0)
    first = flagged[flagged.searchsorted(0, "right")]
    return np.geomspace(first / 2, total / STEPS / (GROWTH - 1), steps)
