import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau, spearmanr
from sklearn import metrics as sk

import rocwise as rw

FROZEN = json.loads(Path(__file__).with_name("survival_concordance.json").read_text())


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=1e-12)


def simulated(rows, seed=0):
    y, noise = np.random.default_rng(seed).normal(size=(2, rows))
    return y, y + noise


@given(
    st.integers(0, 10**6), st.integers(2, 300), st.sampled_from([2, 5, 40, 10**6]), st.booleans()
)
def test_concordance_and_cpa_equal_brute_force(seed, rows, levels, weighted):
    generator = np.random.default_rng(seed)
    y, x = generator.integers(0, levels, (2, rows))
    y[:2] = 0, 1
    w = generator.uniform(0.1, 3, rows) if weighted else np.ones(rows)
    r = rw.regression(y, x, sample_weight=w if weighted else None)
    wins = (np.sign(np.subtract.outer(x, x)) + 1) / 2
    classes = np.unique(y, return_inverse=True)[1]
    steps = np.subtract.outer(classes, classes).clip(0)
    assert r.concordance() == close(np.average(wins, weights=np.outer(w, w) * (steps > 0)))
    assert r.cpa() == close(np.average(wins, weights=np.outer(w, w) * steps))


@pytest.mark.parametrize("name", FROZEN)
def test_concordance_and_its_variance_equal_r(name):
    case = FROZEN[name]
    weight = case["weight"] if name == "weighted" else None
    cluster = case["cluster"] if name == "clustered" else None
    c = rw.regression(case["y"], case["x"], sample_weight=weight, cluster=cluster).concordance()
    units = len(set(case["cluster"]))
    assert c == close(case["concordance"])
    # R divides by n where a sample variance divides by n - 1.
    assert c.standard_error**2 * (units - 1) / units == close(case["variance"])


@pytest.mark.kernels
@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_rows_of_few_values_equal_their_frequencies(direction, weighted):
    generator = np.random.default_rng(0)
    y, x = np.round(simulated(60))
    k, w = generator.integers(50, 200, 60), generator.uniform(0.1, 3, 60) if weighted else None
    rows = generator.permutation(np.arange(60).repeat(k))
    short = rw.regression(y, x, direction, w, k).concordance()
    long = rw.regression(y[rows], x[rows], direction, w[rows] if weighted else None).concordance()
    assert [long, *long.ci()] == close([short, *short.ci()])


@pytest.mark.kernels
@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("outcome_decimals", [0, 1])
def test_few_outcomes_give_the_same_without_weights_as_with_equal_ones(direction, outcome_decimals):
    y, x = simulated(40_000)
    columns = y.round(outcome_decimals), x.round(4), direction
    equal = rw.regression(*columns, sample_weight=np.ones(len(y)))
    assert rw.regression(*columns).concordance() == close(equal.concordance())


def test_large_samples_equal_kendall_and_spearman():
    y, x = simulated(100_000)
    r = rw.regression(y, x)
    assert r.concordance() == close((kendalltau(y, x).statistic + 1) / 2)
    assert r.cpa() == close((spearmanr(y, x).statistic + 1) / 2)
    curve = r.curve("uroc")
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(r.cpa(), abs=1e-4)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_two_outcomes_give_the_auc(direction):
    y, x = simulated(200)
    options = {"direction": direction, "sample_weight": 1 + np.arange(200) % 3}
    r, ev = rw.regression(y > 0, x.round(1), **options), rw.binary(y > 0, x.round(1), **options)
    curve = r.curve("uroc")
    for value in (r.concordance(), r.cpa(), r.above(0).auc(), np.trapezoid(curve.y, curve.x)):
        assert value == close(ev.auc())
    for estimate in (r.concordance(), r.cpa()):
        assert estimate.standard_error == pytest.approx(ev.auc().standard_error, rel=0.01)


def test_uroc_is_the_weighted_mean_of_every_roc_curve():
    y, x = (column.round(1) for column in simulated(80))
    r, at = rw.regression(y, x), np.linspace(0.01234, 0.98765, 23)
    cuts = np.unique(y)[:-1]
    heights = [np.interp(at, *sk.roc_curve(y > cut, x)[:2]) for cut in cuts]
    pairs = [(y > cut).sum() * (y <= cut).sum() for cut in cuts]
    curve = r.curve("uroc")
    assert np.interp(at, curve.x, curve.y) == close(np.average(heights, axis=0, weights=pairs))
    assert np.trapezoid(curve.y, curve.x) == close(r.cpa())


def test_rec_is_the_distribution_of_absolute_errors():
    y, x = simulated(50)
    w = 1 + np.arange(50) % 4
    r = rw.regression(y, x, frequency=w)
    curve = r.curve("rec")
    assert curve.y == close([np.average(abs(x - y) <= limit, weights=w) for limit in curve.x])
    assert r.within(curve.x[20]) == close(curve.y[20])
    assert curve.x[-1] - curve.auc() == close(r.mae())
    assert r.mae() == close(sk.mean_absolute_error(y, x, sample_weight=w))
    assert r.rmse() == close(sk.root_mean_squared_error(y, x, sample_weight=w))


def test_rroc_follows_its_definition():
    y, x = (column.round(1) for column in simulated(50))
    curve = rw.regression(y, x).curve("rroc")
    errors = x - y + curve.thresholds[:, None]
    assert curve.x == close(errors.clip(0).sum(axis=1))
    assert curve.y == close(errors.clip(None, 0).sum(axis=1))
    assert -np.trapezoid(curve.y, curve.x) == close(np.var(x - y) * 50**2 / 2)


def test_above_is_strict_and_exact():
    r = rw.regression([2**60, 2**60 + 1, 2**60 + 2], [1, 3, 2])
    assert (r.above(2**60).n_positive, r.above(2**60 + 1).auc()) == (2, 0.5)
    assert np.isnan(r.above(2**61).auc())
    assert rw.compare(r.above(2**60).auc(), r.concordance()).paired


@pytest.mark.parametrize("value", ["a", None, np.nan])
def test_a_cut_or_tolerance_must_be_a_number(value):
    r = rw.regression([1, 2], [1, 2])
    for method, argument in ((r.above, "outcome"), (r.within, "tolerance")):
        with pytest.raises(rw.InputError, match=f"{argument} is"):
            method(value)


def test_infinities_are_ranked_but_have_no_error():
    r = rw.regression([1, 2, 3], [-np.inf, 0, np.inf])
    assert r.concordance() == r.cpa() == 1
    with pytest.raises(rw.InputError, match="infinity at row 0"):
        r.curve("rec")


def test_notes():
    y, x = simulated(100)
    assert rw.regression(y, x).notes == []
    assert "reversed" in rw.regression(y, -x).notes[0]
    assert "Every prediction" in rw.regression(y, 0 * x).notes[0]
    assert "dropped" in str(rw.regression([*y, None], [*x, 1], missing="drop"))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([3, 3], "3 in every row"),
        (["a", "b"], "not a number"),
        ([1, np.nan], "row 1"),
        ([1], "rows"),
    ],
)
def test_bad_input_is_explained(y, message):
    with pytest.raises(rw.InputError, match=message):
        rw.regression(y, [1, 2])
