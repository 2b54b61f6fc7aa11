"""Slow answers in exact fractions, straight from the definitions, and data to ask them about."""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise
from math import inf

import numpy as np
from hypothesis import strategies as st

READERS_SCORES = [0.1, 0.2, 0.4, 0.4, 0.5, 0.5, 0.5, 0.55, 0.6, 0.6, 0.7, 0.7, 0.7, 0.8, 0.96]
READERS_TRUTH = [0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1]


def stacked(positives, negatives):
    return [1] * len(positives) + [0] * len(negatives), [*positives, *negatives]


def _rows(truth, scores, weights):
    weights = [1] * len(truth) if weights is None else map(Fraction, np.asarray(weights).tolist())
    scores = scores.tolist() if isinstance(scores, np.ndarray) else scores
    return list(zip(map(bool, truth), scores, weights, strict=True))


def pairwise_auc(truth, scores, weights=None):
    rows = _rows(truth, scores, weights)
    pairs = [(a, b, u * v) for p, a, u in rows if p for n, b, v in rows if not n]
    return Fraction(sum(w * ((a > b) + (a >= b)) for a, b, w in pairs)) / sum(
        2 * w for *_, w in pairs
    )


def cuts(truth, scores, weights=None):
    """(threshold, tp, fp) from the strictest cut to the most lenient."""
    at = defaultdict(lambda: [0, 0])
    for positive, score, weight in _rows(truth, scores, weights):
        if weight:
            at[score][positive] += weight
    found, tp, fp = [], 0, 0
    for score in sorted(at, reverse=True):
        tp, fp = tp + at[score][1], fp + at[score][0]
        found.append((score, tp, fp))
    return found


def roc_points(truth, scores, weights=None):
    found = cuts(truth, scores, weights)
    _, positives, negatives = found[-1]
    return [(0, 0)] + [(Fraction(fp) / negatives, Fraction(tp) / positives) for _, tp, fp in found]


def area_between(points, low, high):
    area = 0
    for (x0, y0), (x1, y1) in pairwise(points):
        left, right = max(x0, Fraction(low)), min(x1, Fraction(high))
        if left < right:
            area += (right - left) * (y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0))
    return area


def average_precision(truth, scores, weights=None):
    total = before = 0
    for _, tp, fp in cuts(truth, scores, weights):
        total, before = total + (tp - before) * Fraction(tp) / (tp + fp), tp
    return total / before


SCORE_KINDS = st.sampled_from(
    [
        st.floats(allow_nan=False),
        st.sampled_from([-inf, -1.0, -5e-324, -0.0, 0.0, 5e-324, 1.0, 1 + 2**-52, inf]),
        st.integers(-3, 3),
        st.integers(2**53 - 3, 2**53 + 3),
        st.sampled_from([-(2**63), -(2**63) + 1, -1, 0, 2**63 - 2, 2**63 - 1]),
        st.integers(2**64 - 4, 2**64 - 1),
        st.sampled_from([0.5, 2.0**53, 2**53 + 1, 10**30, 10**30 + 1, inf]),
    ]
)


@st.composite
def samples(draw, most=70, kinds=SCORE_KINDS):
    """(truth, scores, weights), with weight above zero in both classes."""
    size = draw(st.integers(2, most))

    def column(values, rows=size):
        return draw(st.lists(values, min_size=rows, max_size=rows))

    truth = [True, False, *column(st.booleans(), size - 2)]
    weights = None
    if draw(st.booleans()):
        weights = [0.3, 2.0, *column(st.sampled_from([0, 0.1, 1, 2.5, 1e3]), size - 2)]
    return truth, column(draw(kinds)), weights
