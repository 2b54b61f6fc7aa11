"""Checking the commonest forms of input in a single pass."""

import numpy as np

from rocwise._kernels.jit import Array, kernel


@kernel
def all_finite(values: Array) -> bool:
    finite = True
    for i in range(len(values)):
        finite &= abs(values[i]) < np.inf
    return finite


@kernel
def count_ones(labels: Array, is_one: Array) -> int:
    """Mark and count the ones among integers; -1 unless all the others are zeros."""
    ones = bits = 0
    for i in range(len(labels)):
        is_one[i] = labels[i] == 1
        ones, bits = ones + labels[i], bits | labels[i]
    return ones if bits >> 1 == 0 else -1
