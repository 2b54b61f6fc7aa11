"""The stops of one explorer's slider: their thresholds, counts and rates."""

import math
from typing import Any

import numpy as np

from rocwise._analysis.scores import BinaryAnalysis
from rocwise._analysis.shortest import shortest_threshold
from rocwise._analysis.sweep import Sweep
from rocwise._common.text import count_text, score_text
from rocwise._data.numbers import Number, python_number
from rocwise._data.precision import last_to_round_to, rounded
from rocwise._report.positions import positions
from rocwise._results.access import cut_table, form_of, row_counts

# The stops of one explorer, and of all on a page. Fewer serve if not every cut can be one.
ROOM, SHARED_ROOM, THINNED_SHARE = 2000, 3600, 0.6
NOBODY = "flag nobody"


class Stops:
    """From flagging nobody to flagging everybody. This explorer is one `among` so many.

    Attributes
    ----------
    last, beyond
        The last score that each stop flags, and the first that it does not.
    shown
        The shortest threshold of each.
    named
        The stop of each of the analysis's notable cuts.
    """

    def __init__(self, analysis: BinaryAnalysis, among: int) -> None:
        evaluation, notable = analysis.evaluation, analysis.notable_cuts
        self.table = cut_table(evaluation, [cut.threshold for cut in notable.values()])
        self.counts, self.form = self.table.counts, form_of(evaluation)
        cuts = {key: self.counts.cut_at(cut.mark.threshold) for key, cut in notable.items()}
        room = min(ROOM, SHARED_ROOM // among)
        room = room if self.table.n_cuts <= room else int(THINNED_SHARE * room)
        is_weighted = analysis.sampling.weighted or analysis.sampling.censored
        # Where counts are sums of weights, the rows themselves are what a saved cut flags.
        self.rows = row_counts(evaluation) if is_weighted and analysis.sampling.has_rows else None
        wanted = [*cuts.values(), *self._at_round_numbers(room // 6)]
        self.cuts, corners, self.all_corners = positions(self.counts, wanted, room)
        self.corners = self.cuts.searchsorted(corners).tolist()
        self.named = {key: int(self.cuts.searchsorted(cut)) for key, cut in cuts.items()}
        self.last = [self.counts.threshold_of(cut) for cut in self.cuts.tolist()]
        self.beyond = [self._beyond(cut) for cut in self.cuts.tolist()]
        self.shown = [
            None if last is None else shortest_threshold(last, beyond, self.form)
            for last, beyond in zip(self.last, self.beyond, strict=True)
        ]
        named = self.named.values()
        self.sweep = Sweep(evaluation, analysis.level, self.last, named, among, self.corners)

    def _at_round_numbers(self, most: int) -> list[int]:
        """The cuts that readers type: thresholds of two digits, and round numbers of rows."""
        counts, size = self.counts, len(self.counts.scores)
        ranks = np.linspace(0, size - 1, most), np.geomspace(1, size, most // 2) - 1
        some = counts.scores[np.concatenate(ranks).astype(np.intp)].tolist()
        some = [float(score) for score in some if abs(score) < 1e300] or [0]
        some += np.linspace(min(some), max(some), most).tolist()  # Also where scores are sparse.
        thresholds = {float(f"{score:.{digits}g}") for score in some for digits in (1, 2)}
        rows = np.outer(10.0 ** np.arange(10), [1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 7.5, 8, 9]).ravel()
        of_rows = self.rows or counts
        by_rows = of_rows.flagged.sum(axis=0).searchsorted(rows, "right") - 1
        by_score = (counts.cut_at(rounded(each, self.form.precision)) for each in thresholds)
        return [*(counts.cut_at(of_rows.threshold_of(cut)) for cut in by_rows.tolist()), *by_score]

    def _beyond(self, cut: int) -> Number:
        lenient = -math.inf if self.counts.descending else math.inf
        if cut == len(self.counts.scores):
            return lenient
        last = self.counts.threshold_of(cut)
        if last is None or len(self.counts.tp) == self.table.n_cuts:
            return python_number(self.counts.scores[cut])
        # A thinned table does not know the next score, so the gap is taken as the least possible.
        step = int(math.copysign(1, lenient))
        return math.nextafter(last, lenient) if isinstance(last, float) else last + step

    def rows_text(self, threshold: Number | None) -> str:
        """How many rows a threshold flags, whatever they weigh."""
        assert self.rows is not None
        met = None if threshold is None else rounded(threshold, self.form.precision)
        return count_text(self.rows.fp[self.rows.cut_at(met)])

    def gaps(self) -> dict[str, list[float | str | None]]:
        """The strictest typed numbers that flag each stop's last score, and the next score.

        The second is left out where it is the first of the next stop.
        """
        sparing = not self.counts.descending
        reaches, spares = (
            [
                None if s is None else last_to_round_to(s, self.form.precision, descending=sparing)
                for s in scores
            ]
            for scores in (self.last, self.beyond)
        )
        after = [*reaches[1:], None]
        spares = [None if own == next_ else own for own, next_ in zip(spares, after, strict=True)]
        return {"last": [*map(for_script, reaches)], "beyond": [*map(for_script, spares)]}


def threshold_text(threshold: Number | None) -> str:
    return NOBODY if threshold is None else score_text(threshold)


def for_script(number: Any) -> float | str | None:
    """Short, and in strict JSON, which has no infinities."""
    if number is None:
        return None
    if abs(number) > 1.7e308:
        return "Infinity" if number > 0 else "-Infinity"
    return int(number) if float(number).is_integer() and abs(number) < 2**53 else float(number)
