"""Weights, frequencies and clusters."""

import numpy as np
import pytest

import rocwise as rw


def results(measure, truth, first, second, **options):
    """A default interval, a bootstrap interval and a paired test."""
    m = rw.models(truth, {"a": first, "b": second}, **options)
    a, b = measure(m["a"]), measure(m["b"])
    test = rw.compare(a, b, n_resamples=40)
    return [a, *a.ci(), test.low, test.high, test.p_value, *a.ci(method="bca", n_resamples=40)]


@pytest.mark.kernels
@pytest.mark.parametrize("clustered", [False, True])
def test_frequency_equals_repeated_rows(measure, simulate, rng, clustered):
    columns, copies = simulate(60, decimals=1), rng.integers(1, 4, 60)
    cluster = rng.integers(0, 20, 60) if clustered else None
    repeated = [None if c is None else np.repeat(c, copies) for c in (*columns, cluster)]
    expected = results(measure, *repeated[:3], cluster=repeated[3])
    assert results(measure, *columns, frequency=copies, cluster=cluster) == pytest.approx(expected)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("scale", [1e-7, 1000])
def test_the_scale_of_weights_changes_nothing(measure, simulate, rng, clustered, scale):
    columns, weights = simulate(), rng.lognormal(size=120)
    cluster = rng.integers(0, 30, 120) if clustered else None
    expected = results(measure, *columns, sample_weight=weights, cluster=cluster)
    scaled = results(measure, *columns, sample_weight=scale * weights, cluster=cluster)
    assert scaled == pytest.approx(expected)


@pytest.mark.parametrize(
    "statistic",
    [lambda ev: ev.auc(fpr=(0, 0.2)), lambda ev: ev.auc(tpr=(0.6, 0.8)), lambda ev: ev.ks()],
    ids=["from 0", "inner", "ks"],
)
def test_the_rounding_of_weights_breaks_no_tie(statistic):
    """Twenty rows of each class put steps at the span's very end, and make equal gaps."""
    truth = np.arange(40) % 2
    for scores in np.random.default_rng(2).normal(truth, size=(40, 40)):
        evaluations = (rw.binary(truth, scores, sample_weight=[w] * 40) for w in (2, 0.1, 7.3))
        exact, *others = ([*statistic(ev).ci()] for ev in evaluations)
        assert others == [pytest.approx(exact)] * 2


def test_equal_weights_are_no_weights(measure, simulate):
    columns = simulate()
    weighted = results(measure, *columns, sample_weight=np.full(120, 4.0))
    assert weighted[:6] == pytest.approx(results(measure, *columns)[:6])


def test_copies_within_a_cluster_add_no_precision(measure, simulate):
    truth, scores, _ = simulate(600)
    alone = measure(rw.binary(truth, scores)).ci()
    copies = [np.repeat(column, 8) for column in (truth, scores, np.arange(600))]
    together = measure(rw.binary(*copies[:2], cluster=copies[2])).ci()
    assert together.high - together.low == pytest.approx(alone.high - alone.low, rel=0.05)


def test_clusters_of_unrelated_rows_cost_little(measure, simulate):
    truth, scores, _ = simulate(10_000)
    alone = measure(rw.binary(truth, scores)).ci()
    together = measure(rw.binary(truth, scores, cluster=np.arange(10_000) % 50)).ci()
    assert together.high - together.low < 1.45 * (alone.high - alone.low)


def case_control(tp, fp, fn, tn, **options):
    """A confusion matrix in which each negative row weighs 25."""
    truth, flagged = (np.repeat(bits, [tp, fp, fn, tn]) for bits in ([1, 0, 1, 0], [1, 1, 0, 0]))
    return rw.confusion(truth, flagged, sample_weight=np.where(truth, 1, 25), **options)


@pytest.mark.parametrize("method", [None, "clopper-pearson"])
@pytest.mark.parametrize("fp", [0, 3, 40])
def test_case_control_weights_scale_the_odds_of_the_limits_of_ppv(method, fp):
    rows = rw.Confusion(tp=60, fp=fp, fn=200, tn=5000).ppv.ci(method=method)
    expected = [end / (end + 25 * (1 - end)) for end in rows]
    assert [*case_control(60, fp, 200, 5000).ppv.ci(method=method)] == pytest.approx(expected)


@pytest.mark.parametrize("rate", ["ppv", "npv", "f1", "mcc", "prevalence", "lift"])
def test_weights_and_clusters_together_are_about_as_wide_as_the_bootstrap(rng, rate):
    estimate = case_control(200, 40, 100, 5660, cluster=rng.integers(0, 900, 6000)).rate(rate)
    widths = [np.ptp([*estimate.ci(method=method)]) for method in (None, "percentile")]
    assert widths[0] == pytest.approx(widths[1], rel=0.15)


def test_case_control_calibration_is_about_as_sure_as_the_bootstrap(rng):
    risks = rng.beta(1, 80, 40_000)
    truth = rng.random(40_000) < risks
    kept = truth | (rng.random(40_000) < 1 / 25)
    ev = rw.binary(truth[kept], risks[kept], sample_weight=np.where(truth[kept], 1, 25))
    slope = ev.calibration().slope
    widths = [np.ptp([*slope.ci(0.95, method, 300)]) for method in (None, "percentile")]
    assert widths[0] == pytest.approx(widths[1], rel=0.25)


def test_average_precision_allows_for_heavy_false_alarms_that_were_not_sampled(rng):
    def evaluation(positives, negatives, weight):
        truth = np.arange(positives + negatives) < positives
        scores = rng.normal(size=len(truth)) + 2 * truth
        return rw.binary(truth, scores, sample_weight=np.where(truth, 1, weight))

    population = evaluation(4000, 1_000_000, 1).average_precision()
    covered = [population in evaluation(60, 600, 25).average_precision().ci() for _ in range(300)]
    assert np.mean(covered) > 0.9


def obuchowski_covariance(truth, first, second, cluster):
    """Obuchowski (1997), sum by sum."""
    labels, m, n = np.unique(cluster), truth.sum(), (~truth).sum()

    def components(scores):
        psi = (np.sign(scores[truth][:, None] - scores[~truth]) + 1) / 2
        v10 = [(psi.mean(axis=1) - psi.mean())[cluster[truth] == i].sum() for i in labels]
        v01 = [(psi.mean(axis=0) - psi.mean())[cluster[~truth] == i].sum() for i in labels]
        return np.array(v10), np.array(v01)

    (a10, a01), (b10, b01) = components(first), components(second)
    i, i10, i01 = len(labels), len(set(cluster[truth])), len(set(cluster[~truth]))
    s10, s01 = i10 / ((i10 - 1) * m) * a10 @ b10, i01 / ((i01 - 1) * n) * a01 @ b01
    return s10 / m + s01 / n + i / (i - 1) * (a10 @ b01 + b10 @ a01) / (m * n)


@pytest.mark.parametrize("clusters", [6, 50])
def test_clustered_auc_follows_obuchowski(simulate, rng, clusters):
    (truth, a, b), cluster = simulate(decimals=1), rng.integers(0, clusters, 120)
    aa, bb, ab = (obuchowski_covariance(truth, *pair, cluster) for pair in ((a, a), (b, b), (a, b)))
    m = rw.models(truth, {"a": a, "b": b}, cluster=cluster)
    assert m["a"].auc().standard_error ** 2 == pytest.approx(aa, rel=1e-12)
    test = rw.compare(m["a"].auc(), m["b"].auc())
    assert test.statistic == pytest.approx(test.difference / (aa + bb - 2 * ab) ** 0.5, rel=1e-12)


def test_clustered_tests_of_equal_models_keep_their_level(rng):
    cluster, rejected = np.repeat(np.arange(40), 8), []
    for _ in range(400):
        truth = (rng.random(40) < 0.5)[cluster]
        scores = rng.normal(size=(2, 40))[:, cluster] + rng.normal(size=(2, 320)) + truth
        both = (rw.models(truth, dict(enumerate(scores)), cluster=c) for c in (cluster, None))
        rejected.append([rw.compare(m[0].auc(), m[1].auc()).p_value < 0.05 for m in both])
    honoured, ignored = np.mean(rejected, axis=0)
    assert 0.025 < honoured < 0.075
    assert ignored > 0.25


@pytest.mark.parametrize("spacing", [1, 3, 10**12])
def test_many_integer_ids_are_the_clusters_that_their_texts_are(spacing):
    rng = np.random.default_rng(spacing)
    ids = spacing * (rng.integers(1500, size=6000) - 700)
    truth, scores, weights = ids % 7 < 3, rng.random(6000) + ids % 7 / 9, rng.integers(3, size=6000)
    by_number, by_text = (
        rw.binary(truth, scores, sample_weight=weights, cluster=given).auc().ci()
        for given in (ids, ids.astype(str))
    )
    assert tuple(by_number) == pytest.approx(tuple(by_text), abs=1e-12)
