"""What a binary evaluation has, under censoring: resamples, groups, pairs and refusals."""

import json
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure

import rocwise as rw

RNG = np.random.default_rng(3)
N, HORIZON = 600, 1.0
X = RNG.normal(size=N)
SITE = RNG.integers(0, 3, N)
FAILS, LEAVES = RNG.exponential(np.exp(-X)), RNG.exponential(0.6 + SITE)
TIME, EVENT = np.minimum(FAILS, LEAVES), FAILS <= LEAVES
RISK, ROUGH = (1 - np.exp(-np.exp(x)) for x in (X, X + RNG.normal(size=N)))
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": RNG.uniform(1, 3, N)},
    "frequency": {"frequency": RNG.integers(1, 3, N)},
    "clusters": {"cluster": np.arange(N) // 4},
    "strata": {"strata": X > 0},
    "survey": {"strata": np.arange(N) // 200, "cluster": np.arange(N) // 4},
}
MEASURES = {
    "auc": lambda ev: ev.auc(),
    "prevalence": lambda ev: ev.prevalence,
    "brier": lambda ev: ev.brier(),
    "net benefit": lambda ev: ev.curve("net_benefit").at(0.4),
    "intercept": lambda ev: ev.calibration().intercept,
}


def cohort(design="plain", score=RISK, rows=slice(None)):
    sampling = {name: column[rows] for name, column in DESIGNS[design].items()}
    score = {"new": RISK, "old": ROUGH} if score is None else score[rows]
    return rw.survival(TIME[rows], EVENT[rows], score, **sampling)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_two_engines_agree(design):
    ev = cohort(design).at_time(HORIZON)
    for name, measure in MEASURES.items():
        estimate = measure(ev)
        low, high = estimate.ci(0.6827, "percentile", n_resamples=600)
        assert (high - low) / 2 == pytest.approx(estimate.standard_error, rel=0.13), name


def test_estimated_weights_are_worth_more_than_fixed_ones():
    ev = cohort().at_time(HORIZON)
    known = EVENT | (TIME > HORIZON)
    weight = ev._cells.rows.sample_weight
    fixed = rw.binary(TIME[known] <= HORIZON, RISK[known], sample_weight=weight)
    assert (ev.auc(), ev.n_censored) == (pytest.approx(fixed.auc()), N - known.sum())
    assert ev.prevalence.standard_error < 0.95 * fixed.prevalence.standard_error
    half_width = np.diff([*ev.prevalence.ci()]).item() / 2
    assert half_width == pytest.approx(1.96 * ev.prevalence.standard_error, rel=0.03)


@pytest.mark.parametrize("design", ["plain", "weights", "frequency", "clusters"])
@pytest.mark.parametrize("ci", [False, True])
def test_each_group_estimates_its_own_censoring(design, ci):
    groups = cohort(design).at_time(HORIZON).by(SITE)
    alone = [cohort(design, rows=site == SITE).at_time(HORIZON) for site in range(3)]
    names = "auc", "average_precision", "ks", "brier", "prevalence", "ppv", "tp"
    for threshold in (0.5, {0: 0.3, 1: 0.5, 2: 0.6}):
        table = groups.table(*names, threshold=threshold, ci=ci)
        expected = rw.Models(dict(enumerate(alone))).table(*names, threshold=threshold, ci=ci)
        for column in set(expected) - {"model"}:
            assert table[column] == pytest.approx(expected[column]), column
    assert table["rows"].tolist() == [ev.n_rows for ev in alone]
    assert groups.overall.auc() == cohort(design).at_time(HORIZON).auc()


def test_the_mean_of_groups_has_their_variances():
    groups = cohort().at_time(HORIZON).by(SITE)
    aucs, mean = [each.auc() for each in groups.values()], groups.mean_auc("equal", fixed=True)
    assert mean == pytest.approx(np.mean(aucs)) == groups.curve().auc()
    expected = np.linalg.norm([auc.standard_error for auc in aucs]) / 3
    assert mean.standard_error == pytest.approx(expected, rel=0.01)
    low, high = mean.ci(0.6827, "percentile", n_resamples=500)
    assert (high - low) / 2 == pytest.approx(expected, rel=0.15)
    assert mean in groups.mean_auc("equal").ci()


@pytest.mark.parametrize("design", ["clusters", "strata", "survey"])
@pytest.mark.parametrize("measure", ["auc", "ks"])
def test_groups_that_share_a_design_are_tested(design, measure):
    test = cohort(design).at_time(HORIZON).by(SITE).compare(measure, n_resamples=200).joint
    plain = cohort().at_time(HORIZON).by(SITE).compare(measure).joint
    assert test.p_value == pytest.approx(plain.p_value, abs=0.15)


def test_a_group_whose_follow_up_ends_too_early_has_no_values():
    group = np.where(TIME < 0.5, "short", "long")
    group[np.flatnonzero(~EVENT & (TIME > 0.5) & (TIME < 0.8))[0]] = "short"
    groups = cohort().at_time(HORIZON).by(group)
    names = "auc", "ks", "brier", "prevalence", "sensitivity"
    for ci in (False, True):
        table = groups.table(*names, threshold=0.5, ci=ci)
        assert np.isnan([table[name][1] for name in names]).all()
        assert table["reason"].tolist() == ["", "no rows with a known outcome"]
    assert "undefined" in repr(groups)
    assert groups.mean_auc() == pytest.approx(groups["long"].auc())
    assert groups.mean_auc() in groups.mean_auc(fixed=True).ci()
    by_cohort = cohort().by(group).table("auc@time=1")
    assert by_cohort["auc@time=1"][0] == pytest.approx(groups["long"].auc())
    assert by_cohort["reason"][1].startswith("follow-up ends at")


def test_groups_and_costs_are_given_for_every_row():
    score = np.where(np.arange(N) % 50, RISK, np.nan)
    ev = rw.survival(TIME, EVENT, score, missing="drop").at_time(HORIZON)
    complete = cohort(rows=~np.isnan(score)).at_time(HORIZON)
    assert ev.by(SITE)[1].auc() == complete.by(SITE[~np.isnan(score)])[1].auc()
    by_row, flat = (ev.best(rw.cost(fp=1, fn=fn)) for fn in (np.full(N, 2.0), 2))
    assert (by_row.threshold, ev.dropped) == (flat.threshold, 12)
    assert by_row.validate().value == pytest.approx(flat.validate().value, rel=0.02)


def test_pairing_holds_across_calls_times_and_groups():
    both, new, old = cohort(score=None), cohort(), cohort(score=ROUGH)
    expected = both.at_time(HORIZON).compare()["new", "old"]
    assert rw.compare(*(each.at_time(HORIZON).auc() for each in both.values())) == expected
    apart = [each.at_time(HORIZON).auc() for each in (new, old)]
    assert rw.compare(*apart, paired=True) == expected
    with pytest.raises(rw.InputError, match="different calls"):
        rw.compare(*apart)
    of_pairs = rw.compare(new.concordance(), old.concordance(), paired=True)
    assert of_pairs == both.compare()["new", "old"]
    within = both.at_time(HORIZON).by(SITE)[1].compare()["new", "old"]
    alone = rw.survival(
        TIME[SITE == 1], EVENT[SITE == 1], {"a": RISK[SITE == 1], "b": ROUGH[SITE == 1]}
    )
    assert within.p_value == pytest.approx(alone.at_time(HORIZON).compare()["a", "b"].p_value)


@pytest.mark.parametrize("measure", ["auc", "ppv", "sensitivity", "ks"])
def test_one_score_is_tested_across_times(measure):
    sv = cohort()
    tests = rw.Models({time: sv.at_time(time) for time in (0.4, 0.7, 1.0)})
    found = tests.compare(measure, threshold=0.5, n_resamples=300)[0.7, 1.0]
    resampled = tests.compare(measure, threshold=0.5, method="bootstrap", n_resamples=300)[0.7, 1.0]
    assert found.paired
    assert found.high - found.low == pytest.approx(resampled.high - resampled.low, rel=0.2)


def test_what_needs_plain_counts_is_refused():
    models = cohort(score=None).at_time(HORIZON)
    with pytest.raises(rw.InputError, match="without censoring"):
        models.compare("sensitivity", threshold=0.5, method="mcnemar")
    for bound in ("sensitivity", "ppv", "flagged_share"):
        with pytest.raises(rw.InputError, match="under censoring they vary"):
            models["new"].best(at_least={bound: 0.6}, confidence=0.9)


def test_specificity_is_guaranteed_on_the_rows_still_at_risk():
    known = EVENT | (TIME > HORIZON)
    goal = {"goal": "sensitivity", "at_least": {"specificity": 0.8}, "confidence": 0.9}
    plain = rw.binary(TIME[known] <= HORIZON, RISK[known]).best(**goal)
    assert cohort().at_time(HORIZON).best(**goal).threshold == plain.threshold


def test_the_band_over_time():
    sv = cohort("clusters")
    curve, table = sv.curve(), sv.table("auc", "brier")
    assert 5 <= len(curve.x) <= 16
    assert curve.y.tolist() == table["auc"].tolist() == [sv.at_time(t).auc() for t in curve.x]
    assert curve.y.min() < curve.auc() < curve.y.max()
    assert sv.table("ppv", times=1, threshold=0.5)["ppv"] == sv.at_time(1).at(0.5).ppv
    each, together = curve.band(), curve.band(simultaneous=True)
    apart = curve.band(0.95 ** (1 / len(curve.x)))
    assert each.low.tolist() == table["auc_low"].tolist()
    assert ((apart.low < together.low) & (together.low < each.low)).all()
    assert pickle.loads(pickle.dumps(curve)).table().to_dict() == curve.table().to_dict()


@pytest.mark.parametrize("make", [cohort, lambda: cohort(score=None), lambda: cohort().by(SITE)])
def test_results_print_draw_and_travel(make):
    result = make()
    again = pickle.loads(pickle.dumps(result))
    assert json.dumps(again.to_dict(), allow_nan=False) == json.dumps(result.to_dict())
    assert "Harrell&#x27;s C" in result._repr_html_()
    ax = result.plot(Figure().subplots(), kind="auc", times=[0.3, 0.6])
    assert ax.lines[0].get_xdata().tolist() == [0.3, 0.6]


def test_a_cuts_resamples_are_budgeted_by_the_whole_cohort(monkeypatch):
    """Every resample estimates the censoring again, from the censored rows too."""
    monkeypatch.setattr("rocwise._inference.cuts.threshold_resampling.ROW_BUDGET", 20 * 400)
    rng = np.random.default_rng(0)
    cohort = rw.survival(rng.exponential(size=400), rng.random(400) < 0.3, rng.random(400))
    assert cohort.at_time(1).best().validate().n_resamples == 20
