"""Data, and comparisons with the evaluation in memory, that the tests of scale share."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import strategies as st

SCORES = st.one_of(
    st.integers(-3, 3).map(float),
    st.floats(allow_nan=False),
    st.sampled_from([0.0, -0.0, np.inf, -np.inf, 5e-324, 1.0, 1 + 2**-52]),
)
DIRECTIONS = st.sampled_from(["higher", "lower"])


@st.composite
def split_rows(draw, most=60):
    """Columns by argument, with both classes, and slices that cut them at random."""
    scores = np.array(draw(st.lists(SCORES, min_size=2, max_size=most)))
    generator, size = np.random.default_rng(draw(st.integers(0, 2**32))), len(scores)
    labels = generator.permutation([0, 1, *generator.integers(0, 2, size - 2)])
    columns = {"y_true": labels, "y_score": scores}
    if draw(st.booleans()):
        columns["sample_weight"] = generator.uniform(0.01, 5, size)
    if draw(st.booleans()):
        columns["frequency"] = generator.integers(1, 9, size)
    edges = sorted([0, size, *draw(st.lists(st.integers(0, size), max_size=5))])
    return columns, [slice(*pair) for pair in pairwise(edges)]


def part(columns, span):
    return {name: column[span] for name, column in columns.items()}


def simulated(size, seed=0, prevalence=0.3):
    generator = np.random.default_rng(seed)
    labels = (generator.random(size) < prevalence).astype(np.int64)
    return labels, generator.normal(size=size) + 1.2 * labels


def exact_auc(y_true, y_score, sample_weight=None, frequency=None, direction="higher"):
    """By every pair, in fractions."""
    weights = [Fraction(1)] * len(y_true)
    for column in (sample_weight, frequency):
        if column is not None:
            weights = [a * Fraction(b) for a, b in zip(weights, column.tolist(), strict=True)]
    rows = list(zip(y_true, np.asarray(y_score).tolist(), weights, strict=True))
    pairs = [(p, n, v * w) for y, p, v in rows if y for x, n, w in rows if not x]
    share = sum(w * (2 * (p > n) + (p == n)) for p, n, w in pairs) / sum(2 * w for *_, w in pairs)
    return share if direction == "higher" else 1 - share


def assert_same_estimate(found, expected):
    assert found.name == expected.name
    assert found == pytest.approx(expected, abs=1e-12)
    assert found.ci().method == expected.ci().method
    assert tuple(found.ci()) == pytest.approx(tuple(expected.ci()), abs=1e-9, nan_ok=True)


def assert_same_counts(found, expected):
    if expected.matrix.dtype.kind == "i":
        assert found == expected
    assert found.matrix == pytest.approx(expected.matrix, abs=1e-12 * expected.matrix.sum())


def assert_same_summary(found, expected):
    for name in ("positive", "negative", "direction", "n_positive", "n_negative", "dropped"):
        assert getattr(found, name) == getattr(expected, name)
    assert_same_estimate(found.auc(), expected.auc())
    assert_same_estimate(found.average_precision(), expected.average_precision())
    assert found.notes == expected.notes
