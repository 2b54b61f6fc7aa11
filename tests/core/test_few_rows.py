"""The cheap way in and the one-call areas give what the general way gives, errors included."""

import exact
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

import rocwise as rw
from rocwise._results.access import outcome_of

LABELS = [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (1, 2), (3, 3), (0.0, np.nan)]
LEVELS = [-np.inf, -1.0, -0.0, 0.0, 0.5, 2.0, np.inf]
SHAPES = {
    "plain": lambda z: z,
    "sorted": np.sort,
    "falling": lambda z: np.sort(z)[::-1],
    "sorted but for one": lambda z: np.roll(np.sort(z), -1),
    "sorted with ties": lambda z: np.sort(z.round(2)),
    "falling with ties": lambda z: np.sort(z.round(1))[::-1],
    "sorted, half zeros": lambda z: np.sort(np.where(z > 0, z, 0 * z)),
    "mostly ones": lambda z: np.where(abs(z) > 1.5, z, 1.0),
    "two spikes": lambda z: np.where(z > 0, 0.5 + z / 1e9, 1e6 + z / 1e6),
    "mostly zeros": lambda z: np.where(z > 1, z, 0 * z),
    "all zeros": lambda z: 0 * z,
    "spike": lambda z: np.where(z > 2, 1e9 * z, 0.5 + z / 1e9),
}


def outcome(truth, scores, **options):
    try:
        ev = rw.binary(truth, scores, **options)
    except rw.InputError as error:
        return str(error)
    labels = repr((ev.positive, ev.negative))
    return labels, ev.n_rows, ev.direction, float(ev.auc()), ev.at(0.7).tp, ev.best().rule


@given(
    st.integers(0, 1000),
    st.sampled_from(LABELS),
    st.sampled_from([None, 0, 1, 2, True, "yes", [1]]),
    st.sampled_from(["higher", "lower", "up", ["higher"]]),
    st.sampled_from([None, 1.5, 0, -1, np.inf, np.nan, 1e60]),
    st.sampled_from([0.7, np.inf, np.nan]),
    st.sampled_from([np.float64, np.float32]),
)
def test_arrays_give_what_masked_arrays_give(seed, pair, positive, direction, weight, score, dtype):
    rng = np.random.default_rng(seed)
    truth, scores = np.array(pair)[rng.permutation(12) % 2], rng.random(12).astype(dtype)
    scores[3] = score
    weights = None if weight is None else np.append(rng.random(11) + 1, weight)
    options = {"positive": positive, "direction": direction, "sample_weight": weights}
    assert outcome(truth, scores, **options) == outcome(truth, np.ma.array(scores), **options)


@pytest.mark.parametrize("series", [pd.Series, lambda values, name: pl.Series(name, values)])
def test_short_series_keep_their_names(series):
    truth, scores = series([0, 1, 1, 0], name="fraud"), series([0.2, 0.9, 0.3, 0.4], name="risk")
    ev = rw.binary(truth, scores, sample_weight=series([1.0, 1, 3, 1], name="w"))
    assert (ev.auc(), ev.name, outcome_of(ev)) == (0.625, "risk", "fraud")


def test_short_series_are_held_to_one_index():
    truth, scores = pd.Series([0, 1, 1]), pd.Series([0.2, 0.9, 0.3])
    with pytest.raises(rw.InputError, match="index"):
        rw.binary(truth, scores[::-1])
    with pytest.raises(rw.InputError, match="index"):
        rw.binary(truth.to_numpy(), scores, sample_weight=scores[::-1])
    with pytest.raises(rw.InputError, match="index"):
        rw.binary(truth, scores).by(truth[::-1])


def test_later_changes_to_the_arrays_change_nothing():
    truth, scores, weights = np.array([False, True, True]), np.array([1.0, 2, 0]), np.ones(3)
    ev = rw.binary(truth, scores, sample_weight=weights)
    truth[:], scores[:], weights[1] = True, 0, 9
    assert ev.auc() == 0.5


@pytest.mark.kernels
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rows", [40, 700, 3000, 40_000])
def test_areas_equal_scikit_learns(shape, rows):
    rng = np.random.default_rng(rows)
    scores = SHAPES[shape](rng.normal(size=rows))
    truth = rng.random(rows) < 0.2 + 0.4 * (scores > 0.5)
    for weights, sign in ((None, 1), (rng.lognormal(size=rows), -1)):
        ev = rw.binary(truth, sign * scores, None, "higher" if sign > 0 else "lower", weights)
        ours = ev.auc(), ev.auc(fpr=(0, 0.3), standardized=True), ev.average_precision()
        theirs = (
            roc_auc_score(truth, scores, sample_weight=weights),
            roc_auc_score(truth, scores, sample_weight=weights, max_fpr=0.3),
            average_precision_score(truth, scores, sample_weight=weights),
        )
        assert ours == pytest.approx(theirs, abs=1e-12)


@pytest.mark.kernels
@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from(LEVELS), st.sampled_from([1e-30, 0.1, 7]))),
    st.booleans(),
    st.booleans(),
    st.sampled_from([1, 256, 5000]),
)
def test_sorted_rows_with_ties_and_weights_far_apart(rows, falling, weighted, copies):
    rows = sorted([(True, 0.0, 1), (False, 2, 1), *rows], key=lambda row: row[1], reverse=falling)
    truth, scores, weights = (np.array(column) for column in zip(*rows, strict=True))
    weights = weights.astype(float) if weighted else None
    # Repeating every row changes no area, and brings them to the route for sorted rows.
    many = (None if each is None else each.repeat(copies) for each in (truth, scores, weights))
    ev = rw.binary(next(many), next(many), sample_weight=next(many))
    points = exact.roc_points(truth, scores, weights)
    assert (ev.auc(), ev.auc(fpr=(0.2, 0.7)), ev.average_precision()) == pytest.approx(
        (
            float(exact.pairwise_auc(truth, scores, weights)),
            float(exact.area_between(points, 0.2, 0.7)),
            float(exact.average_precision(truth, scores, weights)),
        ),
        abs=1e-14 if copies == 1 else 1e-13,
    )


@pytest.mark.parametrize("rows", [60, 1500])
def test_booleans_stored_as_255_are_true(rows):
    """As in the arrays that Pillow makes of masks."""
    rng = np.random.default_rng(rows)
    truth, scores = rng.random((rows, 2)) < 0.4, np.sort(rng.random((rows, 2)), axis=0)
    odd = (truth * np.uint8(255)).view(bool)
    assert rw.binary(odd[:, 0], scores[:, 0]).auc() == rw.binary(truth[:, 0], scores[:, 0]).auc()
    given, clean = rw.multilabel(odd, scores), rw.multilabel(truth, scores)
    assert given.average_precision() == clean.average_precision()
    assert given[1].auc(fpr=(0, 0.5)) == clean[1].auc(fpr=(0, 0.5))
