"""Running sums over a count table that do not drift, however long it is."""

import numpy as np

from rocwise._kernels.jit import Array, in_any_order, inline, kernel

# The areas sum in blocks, which keeps rounding near 1e-14 at a third of the cost of `add_exactly`.
BLOCK = 1 << 10
# An area's sum over the columns so far, and their negatives and positives. A table that is never
# held whole is swept part by part.
Sweep = tuple[float, float, float]
UNSWEPT: Sweep = 0.0, 0.0, 0.0


@inline
def add_exactly(total: float, error: float, term: float) -> tuple[float, float]:
    """Add a term, and keep what rounding lost (Knuth's two-sum)."""
    rounded = total + term
    taken = rounded - total
    return rounded, error + ((total - (rounded - taken)) + (term - taken))


@kernel
def cumulate(weights: Array, out: Array) -> None:
    """For each row of a matrix, write 0 and then its running sums."""
    for row in range(len(weights)):
        terms, sums = weights[row], out[row]
        total = error = sums[0] = 0.0
        for i in range(len(terms)):
            total, error = add_exactly(total, error, terms[i])
            sums[i + 1] = total + error


@inline
def roc_sweep(negatives: Array, positives: Array, sweep: Sweep) -> Sweep:
    wins, fp, tp = sweep
    for start in range(0, len(negatives), BLOCK):
        block_negatives, block_positives = negatives[start : start + BLOCK], positives[start:]
        block_wins = block_tp = block_fp = 0.0
        for i in range(len(block_negatives)):
            block_wins += block_negatives[i] * (block_tp + 0.5 * block_positives[i])
            block_tp += block_positives[i]
            block_fp += block_negatives[i]
        wins += block_wins + tp * block_fp
        tp, fp = tp + block_tp, fp + block_fp
    return wins, fp, tp


@inline
def roc_area(sweep: Sweep) -> float:
    wins, fp, tp = sweep
    return min(wins / (tp * fp), 1.0)


@in_any_order
def _block_total(weights: Array) -> float:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    return total


@inline
def _total(weights: Array) -> float:
    total = error = 0.0
    for start in range(0, len(weights), BLOCK):
        total, error = add_exactly(total, error, _block_total(weights[start : start + BLOCK]))
    return total + error


@inline
def partial_roc_area(negatives: Array, positives: Array, low: float, high: float) -> float:
    """The area between two false positive rates."""
    all_negatives, all_positives = _total(negatives), _total(positives)
    start, stop = low * all_negatives, high * all_negatives
    area = fp = tp = 0.0
    for first in range(0, len(negatives), BLOCK):
        block_negatives, block_positives = negatives[first : first + BLOCK], positives[first:]
        block_area = block_tp = block_fp = 0.0
        for i in range(len(block_negatives)):
            before, width, middle = fp + block_fp, block_negatives[i], 0.5
            if before >= stop:
                break
            if before < start or before + width > stop:
                # Only part of this score's segment lies in the range, or none.
                right = min(stop - before, width)
                left = min(max(start - before, 0.0), right)
                width, middle = right - left, (left + right) / max(2 * width, 1e-300)
            block_area += width * (tp + block_tp + middle * block_positives[i])
            block_tp += block_positives[i]
            block_fp += block_negatives[i]
        area, tp, fp = area + block_area, tp + block_tp, fp + block_fp
    return min(area / (all_negatives * all_positives), high - low)


@inline
def precision_sweep(negatives: Array, positives: Array, sweep: Sweep) -> Sweep:
    area, fp, tp = sweep
    for start in range(0, len(negatives), BLOCK):
        block_negatives, block_positives = negatives[start : start + BLOCK], positives[start:]
        block_area = block_tp = block_fp = 0.0
        for i in range(len(block_negatives)):
            block_tp += block_positives[i]
            block_fp += block_negatives[i]
            found = tp + block_tp
            # The floor spares a branch where nothing is flagged yet and the term is 0 anyway.
            block_area += block_positives[i] * (found / max(found + fp + block_fp, 1e-300))
        area, tp, fp = area + block_area, tp + block_tp, fp + block_fp
    return area, fp, tp


@inline
def precision_area(sweep: Sweep) -> float:
    area, _, tp = sweep
    return min(area / tp, 1.0)


@kernel
def roc_areas(totals: Array) -> Array:
    """The AUC of each table in a stack shaped (tables, 2, scores), negatives first."""
    areas = np.empty(len(totals))
    for table in range(len(totals)):
        areas[table] = roc_area(roc_sweep(totals[table, 0], totals[table, 1], UNSWEPT))
    return areas


@kernel
def partial_roc_areas(totals: Array, low: float, high: float) -> Array:
    areas = np.empty(len(totals))
    for table in range(len(totals)):
        areas[table] = partial_roc_area(totals[table, 0], totals[table, 1], low, high)
    return areas


@kernel
def precision_areas(totals: Array) -> Array:
    areas = np.empty(len(totals))
    for table in range(len(totals)):
        areas[table] = precision_area(precision_sweep(totals[table, 0], totals[table, 1], UNSWEPT))
    return areas
