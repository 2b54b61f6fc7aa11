"""The Brier score's sum, in one pass and without temporaries."""

from rocwise._kernels.jit import Array, kernel
from rocwise._kernels.sums import BLOCK


@kernel
def squared_errors(probabilities: Array, is_positive: Array, weights: Array) -> float:
    """The weighted sum of squared errors. `weights` may be empty."""
    total = 0.0
    for start in range(0, len(probabilities), BLOCK):
        block, truths, block_total = probabilities[start : start + BLOCK], is_positive[start:], 0.0
        block_weights = weights[start:]
        for i in range(len(block)):
            error = block[i] - truths[i]
            block_total += error * error * (block_weights[i] if len(weights) else 1.0)
        total += block_total
    return total
