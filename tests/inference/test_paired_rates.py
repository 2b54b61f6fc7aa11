"""Two rules on the same rows. freeze_matched_pairs.R keeps R's numbers in matched_pairs.json."""

import json
import math
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import rocwise as rw

FROZEN = json.loads(Path(__file__).with_name("matched_pairs.json").read_text())
SIDES = "two-sided", "greater", "less"


def rules(positives, negatives=(1, 1, 1, 5), **design):
    """Two matrices, from the rows that both flag, the first alone, the second alone and neither."""
    counts = [*positives, *negatives]
    truth, first, second = (
        np.repeat(column, counts) for column in ([1] * 4 + [0] * 4, [1, 1, 0, 0] * 2, [1, 0] * 4)
    )
    return [ev.at(1) for ev in rw.models(truth, {"a": first, "b": second}, **design).values()]


def sensitivities(table, **design):
    return [rule.sensitivity for rule in rules(table, **design)]


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda frozen: str(frozen["table"]))
def test_tango_and_mcnemar_equal_r(frozen):
    pair = sensitivities(frozen["table"])
    test, at_90 = rw.compare(*pair), rw.compare(*pair, level=0.9)
    assert test.method == "paired tango"
    limits = [test.low, test.high, at_90.low, at_90.high]
    assert limits == pytest.approx(frozen["tango"] + frozen["tango_90"], abs=1e-6)
    assert test.p_value == pytest.approx(frozen["score_p"])
    exact = [rw.compare(*pair, side, method="mcnemar").p_value for side in SIDES]
    assert exact == pytest.approx(frozen["exact_p"])


@pytest.mark.parametrize("scale", ["difference", "ratio"])
def test_the_exact_test_and_its_interval_agree(scale):
    null = scale == "ratio"
    for wins, losses in product(range(8), range(3)):
        pair = sensitivities((6, wins, losses, 2))
        exact, score = (rw.compare(*pair, method=x, scale=scale) for x in ("mcnemar", None))
        assert (exact.low <= null <= exact.high) == (exact.p_value >= 0.05)
        assert (exact.verdict == "pass") == (exact.p_value < 0.05 and wins > losses)
        if (exact.p_value < 0.05) == (score.p_value < 0.05):
            assert (exact.low, exact.high) == (score.low, score.high)


def test_the_gate_on_sensitivities_holds_its_level_by_enumeration():
    size, margin, wins = 30, 0.1, 0.02
    tables = [(b, c) for b in range(6) for c in range(12)]
    passing = [
        (b, c, size - b - c)
        for b, c in tables
        if rw.compare(*sensitivities((size - b - c, b, c, 0)), margin=margin).verdict == "pass"
    ]
    chance = stats.multinomial.pmf(passing, size, [wins, wins + margin, 1 - 2 * wins - margin])
    assert 0.005 < chance.sum() < 0.04


def test_rules_that_flag_the_same_ten_rows_are_not_shown_equal():
    first, second = rules((10, 0, 0, 0), (0, 0, 0, 10))
    for rate in ("sensitivity", "specificity", "accuracy", "ppv", "f1", "mcc", "youden"):
        test = rw.compare(first.rate(rate), second.rate(rate), margin=0.05)
        assert (test.difference, test.verdict) == (0, "inconclusive")
        assert test.low < -0.1 < 0.1 < test.high


@pytest.mark.parametrize("table", [(1, 1, 7, 12), (150, 31, 14, 5), (9, 4, 0, 3)])
def test_the_limits_of_a_ratio_are_where_pearsons_statistic_reaches_its_critical_value(table):
    test, seen = rw.compare(*sensitivities(table), scale="ratio"), np.array(table)
    assert test.difference == pytest.approx((table[0] + table[1]) / (table[0] + table[2]))
    assert test.p_value == pytest.approx(rw.compare(*sensitivities(table)).p_value)
    for ratio in (test.low, test.high):
        shares = optimize.minimize(
            lambda p: -seen @ np.log(p) / seen.sum(),
            np.full(4, 0.25),
            bounds=[(1e-12, 1)] * 4,
            constraints=optimize.LinearConstraint(
                [[1, 1, 1, 1], [1 - ratio, 1, -ratio, 0]], [1, 0], [1, 0]
            ),
            method="SLSQP",
            tol=1e-14,
        ).x
        expected = seen.sum() * shares
        assert ((seen - expected) ** 2 / expected).sum() == pytest.approx(3.8415, abs=0.01)


@pytest.mark.parametrize("rate", ["ppv", "npv"])
def test_predictive_values_follow_kosinskis_formula(rate):
    positives, negatives = (60, 14, 5, 21), (9, 6, 19, 120)
    test = rw.compare(*(rule.rate(rate) for rule in rules(positives, negatives)))
    right, wrong = (positives, negatives) if rate == "ppv" else (negatives[::-1], positives[::-1])
    hits = np.add(right[0], right[1:3])
    sizes = hits + np.add(wrong[0], wrong[1:3])
    pooled = hits.sum() / sizes.sum()
    shared = (right[0] * (1 - pooled) ** 2 + wrong[0] * pooled**2) / sizes.sum()
    variance = (pooled * (1 - pooled) - 2 * shared) * (1 / sizes).sum()
    assert test.method == "paired kosinski"
    assert test.p_value == pytest.approx(stats.chi2.sf(np.ptp(hits / sizes) ** 2 / variance, 1))


def test_predictive_values_of_separate_rows_get_pearsons_test():
    test = rw.compare(*(rule.ppv for rule in rules((0, 10, 85, 5), (0, 0, 15, 50))))
    expected = stats.chi2_contingency([[10, 0], [85, 15]], correction=False).pvalue
    assert test.p_value == pytest.approx(expected)


@pytest.mark.parametrize("rate", ["sensitivity", "ppv"])
def test_weights_and_clusters_count_for_what_they_are_worth(rate):
    def test(copies=1, **design):
        tables = (copies * np.array(each) for each in ((60, 14, 5, 21), (9, 6, 19, 66)))
        found = rw.compare(*(rule.rate(rate) for rule in rules(*tables, **design)))
        return [found.statistic, found.low, found.high]

    assert test(frequency=np.full(200, 3)) == pytest.approx(test(3))
    assert test(sample_weight=np.full(200, 7.5)) == pytest.approx(test())
    assert test(5, cluster=np.arange(1000) // 5) == pytest.approx(test(), rel=0.1, abs=0.01)


def test_likelihood_and_odds_ratios_are_compared_as_ratios():
    positives, negatives = (300, 70, 25, 105), (45, 30, 95, 600)
    first, second = rules(positives, negatives)
    test = rw.compare(first.lr_positive, second.lr_positive)
    # The variance of the log of a ratio of paired shares (Pepe 2003, section 3.3).
    variance = sum((b + c) / ((a + b) * (a + c)) for a, b, c, _ in (positives, negatives))
    ratio, factor = first.lr_positive / second.lr_positive, math.exp(1.96 * math.sqrt(variance))
    assert [test.difference, test.low, test.high] == pytest.approx(
        [ratio, ratio / factor, ratio * factor], rel=0.01
    )
    assert str(test).startswith("LR+ ratio 2.125, 95% CI")
    assert rw.compare(first.odds_ratio, second.odds_ratio).scale == "ratio"
    assert rw.compare(first.lr_positive, second.lr_positive, margin=0.5).scale == "difference"


def test_the_margin_of_a_ratio_is_a_share_of_the_second():
    first, second = rules((300, 25, 70, 105), (45, 95, 30, 600))
    for rate, worst in (
        ("sensitivity", lambda test: 1 - test.low),
        ("fpr", lambda test: test.high - 1),
    ):
        pair = first.rate(rate), second.rate(rate)
        needed = worst(rw.compare(*pair, scale="ratio"))
        gates = (rw.compare(*pair, margin=needed + step, scale="ratio") for step in (1e-6, -1e-6))
        assert [gate.verdict for gate in gates] == ["pass", "inconclusive"]


@pytest.mark.parametrize(
    ("rate", "design", "options", "named"),
    [
        ("ppv", {}, {"method": "mcnemar"}, "such as sensitivities"),
        ("recall", {}, {"method": "mcnemar", "margin": 0.1}, "no margin"),
        ("recall", {}, {"method": "mcnemar", "paired": False}, "two paired rates"),
        ("recall", {"cluster": np.arange(18) // 2}, {"method": "mcnemar"}, "independent rows"),
        ("recall", {"sample_weight": np.arange(1, 19)}, {"method": "mcnemar"}, "independent rows"),
        ("mcc", {}, {"scale": "ratio"}, "MCC can be negative"),
        ("recall", {}, {"scale": "ratio", "margin": 1}, "share of the second"),
        ("recall", {}, {"scale": "log"}, "ratio"),
    ],
)
def test_what_a_method_cannot_do_is_refused(rate, design, options, named):
    with pytest.raises(rw.InputError, match=named):
        rw.compare(*(rule.rate(rate) for rule in rules((3, 4, 0, 3), **design)), **options)


@pytest.mark.parametrize("clusters", [2, 3])
def test_very_few_clusters_show_no_difference_between_equal_models(clusters):
    rng, size = np.random.default_rng(clusters), 20 * clusters
    cluster, truth = np.arange(size) % clusters, np.arange(size) < 0.4 * size

    def p_value():
        shared = rng.normal(1.3 * truth, 0.7)
        models = rw.models(truth, {name: rng.normal(shared, 0.7) for name in "ab"}, cluster=cluster)
        return models.compare("f1", threshold=1.8)["a", "b"].p_value

    assert np.mean([p_value() < 0.005 for _ in range(200)]) <= 0.01
