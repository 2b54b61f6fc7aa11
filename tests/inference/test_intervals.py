import gc
import math
import pickle
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocwise as rw
from rocwise._inference.estimate import statistic_of
from rocwise._tables.rates import RATES


def assert_sane(estimate, **options):
    interval, (floor, ceiling) = estimate.ci(**options), statistic_of(estimate).bounds
    if math.isnan(estimate):
        assert interval.method == "undefined"
        return
    assert floor <= interval.low <= estimate + 1e-12
    assert estimate - 1e-12 <= interval.high <= ceiling
    assert interval.low < interval.high


def test_perfect_auc_has_a_lower_bound_well_under_one():
    low, high = rw.binary([1, 1, 1, 0, 0, 0], [4, 5, 6, 1, 2, 3]).auc().ci()
    assert low < 0.6
    assert high == 1


def test_delong_says_that_it_needs_two_of_each_class():
    auc = rw.binary([1, 0, 0, 0], [3, 1, 2, 4]).auc()
    assert auc == pytest.approx(2 / 3)
    with pytest.raises(rw.InputError, match="two rows of each class"):
        auc.ci(method="delong")


@pytest.mark.parametrize("size", [3, 40, 5000])
@pytest.mark.parametrize("sign", [1, -1])
def test_defaults_have_width_on_a_perfect_sample(measure, size, sign):
    scores = np.linspace(0, 1, 2 * size)
    assert_sane(measure(rw.binary(scores > 0.5, scores[::sign])))


@pytest.mark.parametrize(
    ("truth", "scores", "options"),
    [
        ([1, 0], [1, 0], {}),
        ([1, 0, 0, 0, 0], [0.7, 0.1, 0.2, 0.9, 0.3], {}),
        ([1, 1, 0, 0, 1], [0.5] * 5, {}),
        ([1, 1, 0, 0], [math.inf, 2, math.inf, -math.inf], {}),
        ([1, 1, 0, 0, 1, 0], [0.9, 0.2, 0.6, 0.1, 0.7, 0.3], {"cluster": [0] * 6}),
        ([1, 1, 0, 0, 1, 0], [0.9, 0.2, 0.6, 0.1, 0.7, 0.3], {"cluster": [0, 0, 1, 1, 0, 1]}),
        ([1, 1, 0, 0], [0.9, 0.2, 0.6, 0.1], {"sample_weight": [1e-9, 1, 1e9, 1]}),
        ([1, 1, 0, 0], [0.9, 0.2, 0.6, 0.1], {"frequency": [10**12, 1, 3, 10**11]}),
    ],
)
def test_degenerate_samples_get_sane_intervals_and_tests(measure, truth, scores, options):
    m = rw.models(truth, {"a": scores, "b": scores[::-1]}, **options)
    a, b = measure(m["a"]), measure(m["b"])
    assert_sane(a)
    test = rw.compare(a, b, n_resamples=20)
    if not math.isnan(test.difference):
        assert test.low <= test.difference <= test.high
        assert 0 <= test.p_value <= 1
    else:
        assert test.verdict == "inconclusive"


@given(st.tuples(*[st.sampled_from([0, 0, 1, 2, 7, 300])] * 4))
def test_every_rate_of_any_matrix_has_a_sane_interval(counts):
    matrix = rw.Confusion(**dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True)))
    for name in RATES if any(counts) else ():
        assert_sane(matrix.rate(name))


@pytest.mark.parametrize(("hits", "size"), [(0, 9), (3, 10), (17, 17), (450, 1000)])
@pytest.mark.parametrize(("ours", "theirs"), [(None, "wilson"), ("clopper-pearson", "exact")])
def test_proportions_equal_scipy(hits, size, ours, theirs):
    interval = rw.Confusion(tp=hits, fp=4, fn=size - hits, tn=2).sensitivity.ci(0.9, ours)
    expected = stats.binomtest(hits, size).proportion_ci(0.9, theirs)
    assert [*interval] == pytest.approx([*expected], abs=1e-10)


def test_ratios_follow_the_textbook_log_formulas():
    matrix, z = rw.Confusion(tp=30, fp=12, fn=8, tn=50), stats.norm.ppf(0.975)
    for estimate, variance in (
        (matrix.lr_positive, 1 / 30 - 1 / 38 + 1 / 12 - 1 / 62),
        (matrix.lr_negative, 1 / 8 - 1 / 38 + 1 / 50 - 1 / 62),
        (matrix.odds_ratio, 1 / 30 + 1 / 12 + 1 / 8 + 1 / 50),
    ):
        expected = estimate * np.exp(np.array([-z, z]) * variance**0.5)
        assert [*estimate.ci()] == pytest.approx(expected)


def test_a_ratio_of_small_counts_is_widened_unless_the_log_interval_is_named():
    ratio = rw.Confusion(tp=2, fp=30, fn=8, tn=60).lr_negative
    default, log = ratio.ci(), ratio.ci(method="log")
    assert (default.method, log.method) == ("log+score", "log")
    assert log.low * log.high == pytest.approx(ratio**2)
    assert default.low < log.low


@pytest.mark.parametrize("decimals", [9, 0])
def test_influences_equal_finite_differences(measure, simulate, rng, decimals):
    truth, scores, _ = simulate(40, decimals=decimals)
    weights = rng.uniform(0.5, 2, 40)
    for take in (measure, lambda ev: ev.curve().smooth("least-squares").auc()):

        def value(change, take=take):
            return take(rw.binary(truth, scores, sample_weight=weights + change))

        statistic = statistic_of(value(0))
        if statistic.smooth and statistic.name not in ("kernel-smoothed AUC", "average precision"):
            direction = rng.normal(size=40)
            slope = (value(1e-6 * direction) - value(-1e-6 * direction)) / 2e-6
            assert statistic.line.influence @ direction == pytest.approx(slope, rel=1e-5, abs=1e-8)


@pytest.mark.parametrize("decimals", [9, 0])
def test_influences_on_average_precision_are_nearly_the_jackknifes(simulate, rng, decimals):
    truth, scores, _ = simulate(60, decimals=decimals)
    weights = rng.lognormal(0, 0.7, 60) if decimals else np.ones(60)

    def value(weights):
        return rw.binary(truth, scores, sample_weight=weights).average_precision()

    effects = np.array([value(weights) - value(weights * kept) for kept in 1 - np.eye(60)])
    influences = statistic_of(value(weights)).line.influence
    expected = effects - weights * effects.sum() / weights.sum()
    assert np.corrcoef(weights * influences, expected)[0, 1] > 0.995
    assert (weights * influences).std() == pytest.approx(expected.std(), rel=0.05)


@pytest.mark.parametrize("method", ["percentile", "bca"])
def test_bootstraps_agree_with_scipy(simulate, method):
    truth, scores, _ = simulate(80, shift=1.6)

    def auc(positives, negatives, axis):
        return (positives[..., :, None] > negatives[..., None, :]).mean(axis=(-2, -1))

    samples = scores[truth], scores[~truth]
    expected = stats.bootstrap(samples, auc, n_resamples=20_000, batch=2000, method=method, rng=0)
    interval = rw.binary(truth, scores).auc().ci(method=method, n_resamples=20_000)
    assert [*interval] == pytest.approx([*expected.confidence_interval], abs=0.005)


def test_default_and_bootstrap_agree_on_a_large_sample(measure, simulate):
    estimate = measure(rw.binary(*simulate(4000)[:2]))
    default, resampled = estimate.ci(), estimate.ci(method="percentile", n_resamples=300)
    assert (default.high - default.low) / (resampled.high - resampled.low) == pytest.approx(
        1, abs=0.3
    )


def test_only_statistics_free_of_prevalence_are_stratified(simulate):
    ev = rw.binary(*simulate()[:2])
    assert statistic_of(ev.auc()).line.within_classes
    assert not statistic_of(ev.average_precision()).line.within_classes
    assert [*ev.prevalence.ci(method="percentile")] == pytest.approx([0.31, 0.49], abs=0.02)


def test_higher_levels_give_wider_intervals(measure, simulate):
    estimate = measure(rw.binary(*simulate()[:2]))
    narrow, wide = estimate.ci(0.8), estimate.ci(0.99)
    assert wide.low < narrow.low < narrow.high < wide.high


def test_default_auc_interval_keeps_its_level_where_delong_does_not(rng):
    truth, auc = np.arange(24) < 12, stats.norm.cdf(2.4 / 2**0.5)
    estimates = [rw.binary(truth, rng.normal(size=24) + 2.4 * truth).auc() for _ in range(500)]
    assert np.mean([auc in each.ci() for each in estimates]) > 0.93
    assert np.mean([auc in each.ci(method="delong") for each in estimates]) < 0.88


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"level": 95}, "level"),
        ({"method": "wilson"}, "delong"),
        ({"method": "bca", "n_resamples": 1}, "n_resamples"),
        ({"method": "bca", "seed": -1}, "seed"),
    ],
)
def test_bad_options_are_named(simulate, options, named):
    with pytest.raises(rw.InputError, match=named):
        rw.binary(*simulate()[:2]).auc().ci(**options)


def test_a_pickled_estimate_keeps_its_interval_and_no_rows(simulate):
    auc = rw.binary(*simulate(5000)[:2]).auc()
    saved = pickle.dumps(auc)
    assert len(saved) < 500
    assert pickle.loads(saved).ci() == auc.ci()
    with pytest.raises(rw.InputError, match="no longer has its data"):
        pickle.loads(saved).ci(0.9)


def test_results_are_remembered_without_keeping_the_rows_alive(rng, monkeypatch):
    ev = rw.binary(np.arange(5000) % 2, rng.random(5000))
    interval, sample = ev.auc().ci(), weakref.ref(ev._sample)
    monkeypatch.setattr("rocwise._tables.areas.auc_gradient", None)
    monkeypatch.setattr(type(ev._sample), "_area", lambda *_: pytest.fail("computed again"))
    assert ev.auc().ci() == interval
    gc.disable()
    try:
        del ev
        assert sample() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("rows", [300, 5000])
@pytest.mark.parametrize("table_first", [False, True])
def test_an_evaluation_repeats_its_areas_to_the_last_bit(rng, rows, table_first):
    for _ in range(10):
        ev = rw.binary(np.arange(rows) % 2, rng.random(rows), sample_weight=rng.random(rows))
        if table_first:
            ev.table()
        first = float(ev.auc()), float(ev.average_precision())
        ev.table()
        assert (float(ev.auc()), float(ev.average_precision())) == first


def test_the_auc_allows_for_stragglers_that_a_small_class_may_have_missed(rng):
    """One positive in six looks like a negative, and the rest stand out."""
    truth, covered = np.arange(315) < 15, []
    for _ in range(400):
        scores = rng.normal(size=315) + 9 * (truth & (rng.random(315) > 1 / 6))
        covered.append(11 / 12 in rw.binary(truth, scores).auc().ci())
    assert np.mean(covered) > 0.93


@pytest.mark.parametrize("name", ["brier", "log_loss", "ks", "equal_error_rate"])
def test_a_dropped_estimate_frees_its_rows_at_once(rng, name):
    ev = rw.binary(np.arange(100_000) % 2, rng.random(100_000))
    sample = weakref.ref(ev._sample)
    gc.disable()
    try:
        getattr(ev, name)().ci()
        del ev
        assert sample() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("options", [{}, {"method": "percentile"}], ids=["default", "percentile"])
def test_an_inner_partial_area_ignores_the_unit_of_the_weights(options):
    rng = np.random.default_rng(5)
    truth = rng.random(60) < 0.4
    scores, weights = (truth + rng.normal(size=60)).round(1), rng.uniform(1, 3, 60)
    small, large = (
        rw.binary(truth, scores, sample_weight=unit * weights).auc(fpr=(0.2, 0.5)).ci(**options)
        for unit in (1, 1e12)
    )
    assert tuple(large) == pytest.approx(tuple(small))
