"""What leaving a whole row out does to average precision, beyond what its slope says."""

from rocwise._kernels.jit import Array, inline, kernel

LARGEST_LEVERAGE = 0.9


@inline
def _excess(weight: float, slope: float, bend: float) -> float:
    """A row's part of the flagged weight, averaged over the precisions it moves, magnifies it."""
    leverage = min(weight * bend / max(slope, 1e-300), LARGEST_LEVERAGE)
    return slope * leverage / (1 - leverage)


@kernel
def add_leverage(totals: Array, squares: Array, flagged: Array, slopes: Array) -> None:
    """Turn the gradient of average precision into nearly the jackknife's influences, in place."""
    positives = flagged[1, -1]
    harm = harm_bend = gain = gain_bend = 0.0
    for i in range(totals.shape[1] - 1, -1, -1):
        fp, tp = flagged[0, i + 1], flagged[1, i + 1]
        if totals[1, i]:
            inverse = 1 / (fp + tp)
            reach = totals[1, i] * inverse * inverse / positives
            harm, harm_bend = harm + reach * tp, harm_bend + reach * tp * inverse
            gain, gain_bend = gain + reach * fp, gain_bend + reach * fp * inverse
            weight = squares[1, i] / totals[1, i]
            slopes[1, i] += _excess(weight, gain, gain_bend)
            slopes[1, i] /= 1 - min(weight / positives, LARGEST_LEVERAGE)
        if totals[0, i]:
            slopes[0, i] -= _excess(squares[0, i] / totals[0, i], harm, harm_bend)
