"""Rows of two classes, which give way to their counts once the scores repeat."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rocwise._common.lazy import lazy
from rocwise._data.ranks import rankable
from rocwise._kernels.counting.few_rows import ROC
from rocwise._kernels.counting.pairs import ranked_pair_share
from rocwise._kernels.jit import Array, frozen
from rocwise._kernels.ordering.distinct import distinct_seen, no_hashes, note_hashes
from rocwise._streams.binary_ledger import BinaryLedger
from rocwise._streams.tallies import CheckedBatch, Tally, combine, join_batches
from rocwise._tables.areas import Range, auc
from rocwise._tables.counts import Counts
from rocwise._tables.sample import Sample

# A row takes a third of the room of a column of counts, so counting pays only once scores repeat.
ENTRIES_PER_SCORE = 8
FEWEST_ENTRIES = 1 << 18
# The overhead of each array in a pile, as a number of entries.
ENTRIES_PER_PART = 64


class Pile(NamedTuple):
    """Rows not yet counted, count tables not yet joined, and hashes of the scores in both."""

    batches: tuple[CheckedBatch, ...]
    tallies: tuple[Tally, ...]
    hashes: Array
    entries: int

    @classmethod
    def of(cls, part: CheckedBatch | Tally) -> Pile:
        hashes, entries = no_hashes(), len(part.scores) + ENTRIES_PER_PART
        if part.scores.dtype != object:
            note_hashes(frozen(part.scores.view(np.uint64)), hashes)
        if isinstance(part, CheckedBatch):
            return cls((part,), (), hashes, entries)
        return cls((), (part,), hashes, entries)

    def plus(self, other: Pile) -> Pile:
        hashes, entries = np.minimum(self.hashes, other.hashes), self.entries + other.entries
        return Pile(self.batches + other.batches, self.tallies + other.tallies, hashes, entries)

    def is_wasteful(self) -> bool:
        counted = len(self.tallies[0].scores) if self.tallies else 0
        distinct = max(distinct_seen(self.hashes), counted)
        return self.entries > max(FEWEST_ENTRIES, ENTRIES_PER_SCORE * distinct)

    def is_weighted(self) -> bool:
        parts: tuple[CheckedBatch | Tally, ...] = self.batches + self.tallies
        return any(part.weighted for part in parts)

    def repeats_within(self, rows: int) -> bool:
        """Whether the latest table shows that so many more rows will have few distinct scores."""
        return bool(self.tallies) and ENTRIES_PER_SCORE * len(self.tallies[-1].scores) <= rows

    def tally(self, *, descending: bool) -> Tally:
        """The one count table of everything in the pile."""
        tallies = list(self.tallies)
        if self.batches:
            tallies.append(Tally.of(join_batches(self.batches), descending=descending))
        return combine(tallies or [Tally.empty()], descending=descending)


class PileSample(Sample):
    """A sample that makes its count table when something first needs it. A lone AUC does not."""

    def __init__(self, pile: Pile, ledger: BinaryLedger) -> None:
        about = ledger.classes(), ledger.descending, ledger.score_form, ledger.dropped
        super().__init__(None, *about, sizes=np.array(ledger.sizes, np.float64))
        self.pile, self.weighted = pile, pile.is_weighted()

    @lazy
    def tally(self) -> Tally:
        tally = self.pile.tally(descending=self.descending)
        self.pile = self.pile._replace(batches=(), tallies=(tally,))
        return tally.settled()

    @lazy
    def counts(self) -> Counts:
        return self.tally.counts(descending=self.descending)

    @lazy
    def squares(self) -> Array:
        return frozen(self.tally.sums[-2:])

    def _area(self, kind: int, span: Range) -> float:
        pile = self.pile
        if pile.tallies or kind != ROC:
            return super()._area(kind, span)
        scores, is_positive, weight, _ = join_batches(pile.batches)
        if weight is not None:
            counts = Counts.of(scores, is_positive, weight, descending=self.descending)
            return float(auc(counts.totals))
        ranked, _ = rankable(scores, descending=self.descending)
        return ranked_pair_share(ranked, is_positive)
