"""Every summary of the count table against exact fractions."""

import math

import exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw

pytestmark = pytest.mark.kernels


def close(value):
    return pytest.approx(float(value), abs=1e-12)


@given(exact.samples())
def test_auc_counts_pairs(sample):
    truth, scores, weights = sample
    wanted = exact.pairwise_auc(*sample)
    ev = rw.binary(truth, scores, sample_weight=weights)
    lone = ev.auc()
    assert lone == (float(wanted) if weights is None else close(wanted))
    ev.table()
    assert ev.auc() == lone
    assert ev.gini() == close(2 * wanted - 1)
    assert rw.binary(truth, scores, None, "lower", weights).auc() == close(1 - wanted)


@given(exact.samples())
def test_table_lists_every_cut(sample):
    truth, scores, weights = sample
    thresholds, tp, fp = zip(*exact.cuts(*sample), strict=True)
    table = rw.binary(truth, scores, sample_weight=weights).table()
    assert math.isnan(table["threshold"][0])
    assert table["threshold"][1:].tolist() == list(thresholds)
    assert table["tp"] == pytest.approx([0, *map(float, tp)])
    assert table["fp"] == pytest.approx([0, *map(float, fp)])


@given(exact.samples(), exact.SCORE_KINDS.flatmap(lambda kind: kind), st.booleans(), st.booleans())
def test_any_threshold_is_compared_exactly(sample, threshold, lower, tabled):
    truth, scores, _ = sample
    ev = rw.binary(truth, scores, direction="lower" if lower else "higher")
    if tabled:
        ev.table()
    for cut in (threshold, scores[0]):
        flagged = np.array([score <= cut if lower else score >= cut for score in scores])
        assert (ev.at(cut).tp, ev.at(cut).fp) == (sum(flagged & truth), sum(flagged > truth))


@given(exact.samples())
def test_average_precision_ks_and_equal_error_rate(sample):
    truth, scores, weights = sample
    ev, points = rw.binary(truth, scores, sample_weight=weights), exact.roc_points(*sample)
    assert ev.average_precision() == close(exact.average_precision(*sample))
    assert ev.ks() == close(max(abs(y - x) for x, y in points))
    after = next(index for index, (x, y) in enumerate(points) if x + y >= 1)
    (x0, y0), (x1, y1) = points[after - 1 : after + 1]
    assert ev.equal_error_rate() == close(x0 + (x1 - x0) * (1 - x0 - y0) / (x1 + y1 - x0 - y0))


@given(exact.samples(), st.sets(st.integers(0, 20), min_size=2, max_size=2))
def test_partial_areas(sample, ends):
    truth, scores, weights = sample
    low, high = (end / 20 for end in sorted(ends))
    ev, points = rw.binary(truth, scores, sample_weight=weights), exact.roc_points(*sample)
    under = exact.area_between(points, low, high)
    beside = exact.area_between([(y, 1 - x) for x, y in points], low, high)
    assert ev.auc(fpr=(low, high)) == close(under)
    assert ev.auc(tpr=(low, high)) == close(beside)
    best, chance = high - low, (high**2 - low**2) / 2
    standardized = ev.auc(fpr=(low, high), standardized=True)
    assert standardized == pytest.approx((1 + (under - chance) / (best - chance)) / 2, abs=1e-10)
    standardized = ev.auc(tpr=(low, high), standardized=True)
    assert standardized == pytest.approx((1 + (beside - best + chance) / chance) / 2, abs=1e-10)


@given(exact.samples(), st.integers(0, 10))
def test_one_rate_at_another(sample, tenths):
    truth, scores, _ = sample
    ev, points = rw.binary(truth, scores), exact.roc_points(truth, scores)
    best = max(y for x, y in points if 10 * (1 - x) >= tenths)
    assert ev.sensitivity_at(specificity=tenths / 10) == close(best)
    best = max(1 - x for x, y in points if 10 * y >= tenths)
    assert ev.specificity_at(sensitivity=tenths / 10) == close(best)


@given(exact.samples(kinds=st.just(st.integers(-5, 5))))
def test_curves(sample):
    truth, scores, weights = sample
    ev = rw.binary(truth, scores, sample_weight=weights)
    _, tp, fp = np.array([(0, 0, 0), *exact.cuts(*sample)], float).T
    recall, fall_out, share = tp / tp[-1], fp / fp[-1], (tp + fp) / (tp + fp)[-1]
    wanted = {
        "roc": (fall_out, recall),
        "det": (fall_out, 1 - recall),
        "gain": (share, recall),
        "lift": (share[1:], recall[1:] / share[1:]),
        "pr": (recall[1:], tp[1:] / (tp + fp)[1:]),
    }
    for kind, (x, y) in wanted.items():
        curve = ev.curve(kind)
        assert (curve.x, curve.y) == (pytest.approx(x), pytest.approx(y))
        assert len(curve.thresholds) == len(x)


SUMMARIES = {
    "auc": lambda ev: ev.auc(),
    "partial": lambda ev: ev.auc(fpr=(0.1, 0.6)),
    "average_precision": lambda ev: ev.average_precision(),
    "ks": lambda ev: ev.ks(),
    "equal_error_rate": lambda ev: ev.equal_error_rate(),
    "sensitivity_at": lambda ev: ev.sensitivity_at(0.55),
}


@pytest.mark.parametrize("summary", SUMMARIES.values(), ids=SUMMARIES)
@given(exact.samples(most=30, kinds=st.just(st.integers(-9, 9))), st.integers(0, 99))
def test_invariances(summary, sample, seed):
    truth, scores = np.array(sample[0]), np.array(sample[1])
    rng = np.random.default_rng(seed)
    order, copies = rng.permutation(len(truth)), rng.integers(1, 4, len(truth))
    value = summary(rw.binary(truth, scores))
    assert summary(rw.binary(truth[order], scores[order])) == value
    assert summary(rw.binary(truth, np.exp(scores))) == value
    assert summary(rw.binary(truth, -scores, direction="lower")) == value
    assert summary(rw.binary(np.where(truth, "a", "b"), scores, "a")) == value
    assert summary(rw.binary(truth, scores, sample_weight=np.full(len(truth), 8))) == value
    repeated = summary(rw.binary(truth.repeat(copies), scores.repeat(copies)))
    assert summary(rw.binary(truth, scores, frequency=copies)) == repeated
