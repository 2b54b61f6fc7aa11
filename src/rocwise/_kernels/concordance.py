"""Counting, for each row, the rows that both outcome and prediction put below it."""

import numpy as np

from rocwise._kernels.jit import Array, kernel

# Each node of the tree has 2 ** FAN_BITS children, and holds the weight before each of them.
FAN_BITS = 4
FAN = 1 << FAN_BITS


@kernel
def wins_over_lower(levels: Array, ranks: Array, weights: Array, distinct: int) -> Array:
    """For rows in order of outcome, the weight with a lower outcome and a lower prediction.

    A tied prediction counts one half. `ranks` are below `distinct`, and rows have the same outcome
    where `levels` repeats. A wide tree needs few reads, and is updated in vector registers.
    """
    firsts, depth, nodes = np.zeros(64 // FAN_BITS + 1, np.uint64), 0, distinct
    while depth == 0 or nodes > 1:
        nodes = (nodes + FAN - 1) >> FAN_BITS
        firsts[depth + 1] = firsts[depth] + np.uint64(nodes * FAN)
        depth += 1
    tree, steps = np.zeros(np.int64(firsts[depth])), np.zeros((2, FAN, FAN))
    for child in range(FAN):
        steps[0, child, child] = 0.5
        for later in range(child + 1, FAN):
            steps[0, child, later] = steps[1, child, later] = 1.0

    wins, waiting = np.empty(len(ranks)), 0
    bits, last_child = np.uint64(FAN_BITS), np.uint64(FAN - 1)
    for i in range(len(ranks)):
        while levels[waiting] != levels[i]:
            rank, weight = np.uint64(ranks[waiting]), weights[waiting]
            for height in range(depth):
                node, own, kind = (
                    firsts[height] + (rank & ~last_child),
                    rank & last_child,
                    min(height, 1),
                )
                for child in range(FAN):
                    tree[node + np.uint64(child)] += weight * steps[kind, own, child]
                rank >>= bits
            waiting += 1
        rank, won = np.uint64(ranks[i]), 0.0
        for height in range(depth):
            won += tree[firsts[height] + rank]
            rank >>= bits
        wins[i] = won
    return wins
