"""Counting the pairs that one class wins against each of many others, in one pass over the rows."""

import numpy as np

from rocwise._kernels.jit import Array, kernel
from rocwise._kernels.ordering.keys import to_key
from rocwise._kernels.ordering.search import BLOCK, slots_among
from rocwise._kernels.ordering.slots import index_scores
from rocwise._kernels.summing.sums import add_exactly


@kernel
def half_wins_by_class(
    own_bits: Array,
    before: Array,
    bits: Array,
    flip: int,
    magnitude: int,
    codes: Array,
    weights: Array,
    classes: int,
) -> Array:
    """The half wins of one class over the rows of each class. `weights` may be empty.

    `own_bits` are its distinct scores in order, and `before[k]` is its weight on the first k.
    """
    index, keys = index_scores(own_bits, len(bits), flip, magnitude), np.empty(BLOCK, np.int64)
    sums, errors, beaten_by = np.zeros(classes), np.zeros(classes), np.empty(BLOCK)
    for offset in range(0, len(bits), BLOCK):
        block, block_codes = bits[offset : offset + BLOCK], codes[offset:]
        for i in range(len(block)):
            keys[i] = to_key(block[i], flip, magnitude)
        slots = slots_among(index, keys[: len(block)])
        for i in range(len(block)):
            beaten_by[i] = before[np.uint32(slots[i] >> 1)] + before[np.uint32(slots[i] + 1 >> 1)]
        if len(weights):
            for i in range(len(block)):
                code, term = block_codes[i], beaten_by[i] * weights[offset + i]
                sums[code], errors[code] = add_exactly(sums[code], errors[code], term)
        else:
            for i in range(len(block)):
                sums[block_codes[i]] += beaten_by[i]
    for code in range(classes):
        sums[code] += errors[code]
    return sums
