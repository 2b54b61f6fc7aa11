"""The file that the page saves of each cut, as the writer of saved cutoffs wrote it."""

from typing import Any

from rocwise._analysis.cuts import CutAnalysis
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._data.numbers import Number
from rocwise._data.precision import PERCENT
from rocwise._report.stops import Stops, for_script
from rocwise._results.access import CutoffWriter
from rocwise._results.cutoffs.cutoff_file import BY_HAND
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._tables.rates import youden


class SavedCuts:
    """Each file holds the threshold that the page shows, so what is cited is what is deployed."""

    def __init__(self, analysis: BinaryAnalysis) -> None:
        assert analysis.youden.cutoff is not None
        self._unit = PERCENT if analysis.in_percent else None
        self._writer = CutoffWriter(analysis.youden.cutoff, self._unit)

    def named(self, cut: CutAnalysis, threshold: Number | None, beyond: Number) -> str:
        """`beyond` is the next score, which the cut does not flag."""
        counts = [getattr(cut.confusion, cell) for cell in COUNTS]
        if cut.cutoff is None:
            return self._writer.text(threshold, beyond, counts, BY_HAND, cut.confusion.youden)
        write = CutoffWriter(cut.cutoff, self._unit).text
        return write(threshold, beyond, counts, cut.cutoff.goal, cut.cutoff.value)

    def of_stops(self, stops: Stops) -> dict[str, Any]:
        """Two `forms` of a file, to flag nobody and somebody, and what fills their blanks.

        The script puts in a typed threshold, and the costs of a cheapest cut.
        """
        cells, write = stops.sweep.cells, self._writer.number
        columns: dict[str, list[Any]] = {
            "threshold": ["" if each is None else write(each) for each in stops.shown],
            "beyond": [*map(write, stops.beyond)],
        }
        numbers = dict(zip(COUNTS, cells, strict=True), value=youden(*cells).round(6))
        columns |= {name: [*map(for_script, each.tolist())] for name, each in numbers.items()}
        forms = [self._writer.form(flags=flags) for flags in (False, True)]
        return {"forms": forms, "columns": columns, "goal": BY_HAND}
