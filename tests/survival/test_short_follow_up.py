"""What is said where follow-up is short, or times and codes are not as expected."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocwise as rw

RNG = np.random.default_rng(0)
RISK = RNG.uniform(size=120)
TIME = np.ceil(10 * RNG.exponential(0.2 / (RISK + 0.05))).clip(max=12) / 10
EVENT = (RNG.uniform(size=120) < 0.7) & (TIME < 1.2)
SV = rw.survival(TIME, EVENT, RISK)


def test_a_site_that_closed_early_is_named_and_stops_no_report(tmp_path):
    site = np.resize(["early", "late", "later"], 120)
    closed = (site == "early") & (TIME >= 0.5)
    ev = rw.survival(np.where(closed, 0.5, TIME), EVENT & ~closed, RISK).at_time(0.8)
    notes = " ".join(ev.by(site).notes)
    assert "Follow-up ends too early in group 'early'" in notes
    assert "Only one class" not in notes
    page = rw.report(ev, tmp_path / "sites.html", groups=site).read_text(encoding="utf-8")
    assert "Follow-up ends too early" in page


def test_a_paired_test_allows_for_how_few_remain_at_risk():
    m = rw.survival(TIME, EVENT, {"new": RISK, "old": RISK + np.sin(99 * RISK)})
    for time, is_late in ((0.4, False), (1.1, True)):
        pair = [ev.auc() for ev in m.at_time(time).values()]
        test, normal = rw.compare(*pair), rw.compare(*pair, method="delong")
        tails = stats.t(np.count_nonzero(time < TIME) - 1) if is_late else stats.norm
        assert test.statistic == normal.statistic
        assert test.p_value == pytest.approx(2 * tails.sf(abs(test.statistic)))
    early, late = (m["new"].at_time(time).auc() for time in (0.4, 1.1))
    test, normal = rw.compare(late, early), rw.compare(late, early, method="delong")
    assert "zou-donner" in test.method
    assert test.low < normal.low


def test_equal_predictive_values_are_seldom_told_apart_with_few_at_risk():
    """About three rows remain. Referred to the normal distribution, 1 in 8 would be."""
    rng, rejected = np.random.default_rng(0), []
    for _ in range(150):
        frailty = rng.normal(size=200)
        fails, leaves = rng.exponential(2 * np.exp(-frailty)), rng.exponential(0.28, 200)
        if (time := np.minimum(fails, leaves)).max() > 1:
            scores = {name: frailty + rng.normal(size=200) for name in "ab"}
            m = rw.survival(time, fails < leaves, scores).at_time(1)
            rejected.append(rw.compare(*(ev.at(0.3).ppv for ev in m.values())).p_value < 0.05)
    assert np.mean(rejected) < 0.05


def test_a_table_has_concordance_up_to_each_time():
    table = SV.table("concordance", "uno", times=[0.3, 0.8])
    for name, method in (("concordance", "harrell"), ("uno", "uno")):
        assert table[name].tolist() == [SV.concordance(method, time) for time in (0.3, 0.8)]
    with pytest.raises(rw.InputError, match="One of times is 5, but follow-up ends"):
        SV.table(times=[0.3, 5])


def test_narrow_times_read_as_they_were_written():
    narrow = rw.survival(TIME.astype(np.float32), EVENT, RISK)
    assert narrow.table().to_dict() == SV.table().to_dict()
    with pytest.raises(rw.InputError, match=r"The first is at 0\.1:"):
        narrow.at_time(0.05)


def test_survival_probabilities_get_their_remedy_at_one_time():
    assert "take 1 minus each" in rw.survival(TIME, EVENT, 1 - RISK).at_time(0.5).notes[0]


def test_the_remedy_never_guesses_that_death_is_censoring():
    with pytest.raises(rw.InputError, match="no 0 for censored rows") as caught:
        rw.survival(TIME, np.where(EVENT, "Death", "Well"), RISK)
    assert "censored='Death'" not in str(caught.value)


@pytest.mark.parametrize(
    ("time", "remedy"),
    [
        (pd.cut(TIME, [0, 0.5, 2]), "as a number"),
        (pd.to_timedelta(TIME, "D"), "timedelta64.1, 'D'"),
    ],
)
def test_times_without_a_unit_of_their_own_are_refused(time, remedy):
    with pytest.raises(rw.InputError, match=remedy):
        rw.survival(time, EVENT, RISK)


@pytest.mark.parametrize("measure", ["calibration_slope", "calibration_intercept", "ici"])
def test_fitted_measures_are_compared_between_groups(measure):
    site = np.arange(120) % 2
    alone = [rw.survival(*(c[site == k] for c in (TIME, EVENT, RISK))).at_time(0.5) for k in (0, 1)]
    attribute = measure.removeprefix("calibration_")
    apart = rw.compare(*(getattr(ev.calibration(), attribute) for ev in alone), paired=False)
    test = SV.at_time(0.5).by(site).compare(0, 1, measure)
    assert (test.low, test.high) == pytest.approx((apart.low, apart.high))


@pytest.mark.parametrize("measure", ["calibration_slope", "ppv"])
def test_a_measure_is_pooled_alike_by_either_way_to_its_time(measure):
    site, cut = np.arange(120) % 3, {"threshold": 0.5} if measure == "ppv" else {}
    first = SV.at_time(0.5).by(site).pooled(measure, **cut)
    second = SV.by(site).pooled(f"{measure}@time=0.5", **cut)
    assert (*first.ci(), first.rule) == (*second.ci(), second.rule)
    assert first.rule == "score >= 0.5" * bool(cut)


def test_concordance_of_one_weighted_pair_has_a_gate():
    m = rw.survival([1, 2], [1, 0], {"right": [2, 1], "wrong": [1, 2]}, sample_weight=[1.5, 0.2])
    assert m.compare(margin=0.1)["right", "wrong"].verdict == "inconclusive"


def test_the_accuracy_table_says_why_its_counts_exceed_its_rows():
    (note,) = SV.at_time(0.5).accuracy_table("sensitivity", threshold=0.5)["note"]
    assert f"weighted for {np.count_nonzero(~EVENT & (TIME <= 0.5))} more rows" in note
