"""Counting the pairs of a cohort without weights in which the earlier event has the higher risk.

Rows arrive in order of risk, and each marks its place in time in a set of bits. A case then counts
the marks before its own time: within one word by its bits, and beyond it by running totals, of
which there is a tier for each digit of the word's number. All of that stays in cache.

Few distinct risks need no sort: rows then arrive in order of time, and the totals are by risk.
"""

import numpy as np

from rocwise._kernels.counting.tally import WORTH_SHORTCUTS, Ordered, put_in_order
from rocwise._kernels.counting.ties import count_few_values, probe
from rocwise._kernels.jit import Array, inline, kernel
from rocwise._kernels.ordering.keys import Ranking
from rocwise._kernels.ordering.partition import partition
from rocwise._kernels.ordering.slots import find_slots

DIGIT_BITS = 5
BASE = 1 << DIGIT_BITS
# A row's place, and how many rows outlast it, share one int64.
MOST_ROWS = 1 << 31


def concordant_share(by_time: Ordered, spared: int, risks: Ranking) -> float:
    """Harrell's C, or NaN if there is no pair. Tied risks count one half.

    `by_time` runs from the last row to the first, as `risks` do, and its positives had the event.
    The first `spared` rows are no cases.
    """
    places, pairs = _places(by_time.buckets.keys, by_time.is_positive, spared)
    if not pairs:
        return np.nan
    unlabelled = np.zeros(len(places), bool)
    repeating = len(places) >= WORTH_SHORTCUTS and probe(risks.bits)[2]
    if repeating and (few := count_few_values(risks, unlabelled)):
        slots, totals = find_slots(few[0], *risks), _tiers(len(few[0]) + 1)
        return _half_wins_by_time(slots, places, totals, BASE) / (2 * pairs)
    keys, places, _ = put_in_order(partition(risks, unlabelled, places)).buckets
    words = len(keys) // 64 + 1
    return _half_wins(keys, places, np.zeros(words, np.uint64), _tiers(words), BASE) / (2 * pairs)


def _tiers(entries: int) -> Array:
    return np.zeros((len(range(0, entries.bit_length(), DIGIT_BITS)), entries + BASE), np.int32)


@kernel
def _places(times: Array, had_event: Array, spared: int) -> tuple[Array, int]:
    """Each row's place, and in the upper half a case's number of pairs; and the sum of those."""
    places, further, pairs = np.empty(len(times), np.int64), 0, 0
    for row in range(len(times)):
        before = max(row - 1, 0)
        if (times[row] != times[before]) | (had_event[row] != had_event[before]):
            further = row
        own = further * (had_event[row] & (row >= spared))
        places[row], pairs = own << 32 | row, pairs + own
    return places, pairs


@kernel
def _half_wins(risks: Array, places: Array, marks: Array, totals: Array, base: int) -> int:
    """A run of tied risks counts before it is marked and after. A lone row's two are equal."""
    halves = first = 0
    while first < len(risks):
        stop = first + 1
        while stop < len(risks) and risks[stop] == risks[first]:
            stop += 1
        alone = stop - first == 1
        for row in range(first + alone, stop):
            halves += _marked_before(marks, totals, places[row] >> 32)
        for row in range(first, stop):
            _mark(marks, totals, places[row] & 0xFFFFFFFF, base)
        for row in range(first, stop):
            halves += _marked_before(marks, totals, places[row] >> 32) << alone
        first = stop
    return halves


@kernel
def _half_wins_by_time(slots: Array, places: Array, totals: Array, base: int) -> int:
    """`slots` are twice each row's rank among the distinct risks, and one."""
    halves = entered = 0
    for row in range(len(slots)):
        further, rank = places[row] >> 32, slots[row] >> 1
        while entered < further:
            _enter(totals, slots[entered] >> 1, base)
            entered += 1
        lower, not_higher = _entered_before(totals, rank), _entered_before(totals, rank + 1)
        halves += (lower + not_higher) * (further > 0)
    return halves


@inline
def _enter(totals: Array, entry: int, base: int) -> None:
    """`base` is an argument because a loop of known length is unrolled, and then not vectorised."""
    place, last_digit = np.uint64(entry), np.uint64(base - 1)
    for tier in range(len(totals)):
        first, own = place & ~last_digit, np.int32(place & last_digit)
        for digit in range(base):
            totals[tier, first + np.uint64(digit)] += np.int32(digit) > own
        place >>= np.uint64(DIGIT_BITS)


@inline
def _entered_before(totals: Array, entry: int) -> int:
    place, count = np.uint64(entry), 0
    for tier in range(len(totals)):
        count += totals[tier, place]
        place >>= np.uint64(DIGIT_BITS)
    return count


@inline
def _mark(marks: Array, totals: Array, place: int, base: int) -> None:
    marks[np.uint64(place >> 6)] |= np.uint64(1 << (place & 63))
    _enter(totals, place >> 6, base)


@inline
def _marked_before(marks: Array, totals: Array, place: int) -> int:
    in_word = np.int64(marks[np.uint64(place >> 6)]) & ~(-1 << (place & 63))
    return _ones(in_word) + _entered_before(totals, place >> 6)


@inline
def _ones(bits: int) -> int:
    """How many are set, of the lower 63. Numba has no `bit_count`."""
    bits -= bits >> 1 & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333)
    bits = bits + (bits >> 4) & 0x0F0F0F0F0F0F0F0F
    return bits * 0x0101010101010101 >> 56
