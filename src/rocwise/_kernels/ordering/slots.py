"""Placing every row among the scores of one class, which is all that an area needs of a sort."""

import numpy as np

from rocwise._kernels.jit import Array, inline, kernel
from rocwise._kernels.ordering.keys import to_key
from rocwise._kernels.ordering.search import BLOCK, Index, build_index, slots_among


@inline
def index_scores(own_bits: Array, rows: int, flip: int, magnitude: int) -> Index:
    """An index of distinct scores in order, as large as so many searches repay."""
    keys = np.empty(len(own_bits), np.int64)
    for i in range(len(own_bits)):
        keys[i] = to_key(own_bits[i], flip, magnitude)
    return build_index(keys, 4 * len(own_bits) + rows // 8)


@kernel
def find_slots(own_bits: Array, bits: Array, flip: int, magnitude: int) -> Array:
    """`slots_among` some distinct scores, for every row."""
    index, keys = index_scores(own_bits, len(bits), flip, magnitude), np.empty(BLOCK, np.int64)
    slots = np.empty(len(bits), np.int64)
    for offset in range(0, len(bits), BLOCK):
        block, out = bits[offset : offset + BLOCK], slots[offset:]
        for i in range(len(block)):
            keys[i] = to_key(block[i], flip, magnitude)
        found = slots_among(index, keys[: len(block)])
        for i in range(len(block)):
            out[i] = found[i]
    return slots
