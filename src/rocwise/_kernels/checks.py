"""Checking and copying input in one pass."""

import numpy as np

from rocwise._kernels.jit import Array, kernel


@kernel
def match_two(words: Array, first: Array, second: Array, is_second: Array) -> int:
    """Mark the rows of fixed-width text that equal `second`; count those that equal either."""
    found = 0
    for row in range(len(words)):
        from_first = from_second = np.uint32(0)
        for i in range(len(first)):
            from_first |= words[row, i] ^ first[i]
            from_second |= words[row, i] ^ second[i]
        is_second[row] = from_second == 0
        found += min(from_first, from_second) == 0
    return found


@kernel
def copy_plain(labels: Array, scores: Array, is_positive: Array, copied: Array) -> int:
    """Copy both columns and count the positives; -1 for a NaN or a label other than 0 and 1."""
    positives, unusual = 0, False
    for i in range(len(labels)):
        is_positive[i] = labels[i] != 0
        positives += labels[i] != 0
        unusual |= (labels[i] != 0) & (labels[i] != 1)
    for i in range(len(scores)):
        copied[i] = scores[i]
        unusual |= scores[i] != scores[i]
    return -1 if unusual else positives
