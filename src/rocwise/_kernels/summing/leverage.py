"""What leaving a whole row out does to average precision, which is more than its slope says."""

from rocwise._kernels.jit import Array, inline, kernel

LARGEST_LEVERAGE = 0.9
# Floors under divisors spare branches on the data, which no processor could predict.
TINY = 1e-300


@inline
def _magnified(slope: float, bend: float) -> float:
    """A row's part of the flagged weight, averaged over the precisions it moves, magnifies it."""
    return slope * (slope / max(slope - min(bend, LARGEST_LEVERAGE * slope), TINY))


@inline
def _left_out(share: float) -> float:
    return 1 / (1 - min(share, LARGEST_LEVERAGE))


@kernel
def precision_influences(
    totals: Array, squares: Array, flagged: Array, sums: Array, averages: Array, out: Array
) -> None:
    """Write nearly the jackknife's influence for each cell of a stack of tables, centred.

    `squares` has no columns if every row weighs 1. A table may be a stretch of a longer one:
    its five `sums` start from those of any later columns, and gain its own. The last is the total
    of the influences before they are centred.
    """
    weighted, width = squares.size > 0, totals.shape[2]
    for table in range(len(totals)):
        per_positive = 1 / flagged[table, 1, width]
        negative_row, positive_row, jackknife = 1.0, 1.0, _left_out(per_positive)
        own = sums[table]
        harm, harm_bend, gain, gain_bend, total = own[0], own[1], own[2], own[3], own[4]
        for i in range(width - 1, -1, -1):
            negatives, positives = totals[table, 0, i], totals[table, 1, i]
            fp, tp = flagged[table, 0, i + 1], flagged[table, 1, i + 1]
            inverse = 1 / (fp + tp)
            false_share, precision = fp * inverse, tp * inverse
            reach = positives * per_positive * inverse
            harm, harm_bend = harm + reach * precision, harm_bend + reach * precision * inverse
            gain, gain_bend = gain + reach * false_share, gain_bend + reach * false_share * inverse
            if weighted:
                negative_row = squares[table, 0, i] / max(negatives, TINY)
                positive_row = squares[table, 1, i] / max(positives, TINY)
                jackknife = _left_out(positive_row * per_positive)
            of_negative = -_magnified(harm, negative_row * harm_bend)
            of_positive = _magnified(gain, positive_row * gain_bend)
            of_positive += (precision - averages[table]) * per_positive
            of_positive *= jackknife
            out[table, 0, i], out[table, 1, i] = of_negative, of_positive
            total += negatives * of_negative + positives * of_positive
        own[0], own[1], own[2], own[3], own[4] = harm, harm_bend, gain, gain_bend, total
        mean = total / (flagged[table, 0, width] + flagged[table, 1, width])
        for i in range(width):
            out[table, 0, i] -= mean
            out[table, 1, i] -= mean
