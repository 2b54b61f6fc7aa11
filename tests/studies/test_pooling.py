"""Pooling centres, against metafor."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

import rocwise as rw

FROZEN = json.loads((Path(__file__).parent / "readers.json").read_text())["centres"]


def close(value):
    return pytest.approx(value, rel=1e-7, abs=1e-8)


def columns(name="differing"):
    frozen = FROZEN[name]
    centre = np.repeat(np.arange(len(frozen["sizes"])), frozen["sizes"])
    return np.array(frozen["y"]), np.array(frozen["x"]), centre


def centres(name="differing", extra=((), ())):
    """With one more centre, 9, of these labels and scores."""
    truth, scores, centre = columns(name)
    ev = rw.binary([*truth, *extra[0]], [*scores, *extra[1]])
    return ev.by([*centre, *[9] * len(extra[0])])


def by_hand(values, variances):
    """The mean at the restricted likelihood's peak."""

    def loss(tau):
        weights = 1 / (variances + tau**2)
        gaps = values - np.average(values, weights=weights)
        return (weights * gaps**2 - np.log(weights)).sum() + np.log(weights.sum())

    tau = minimize_scalar(loss, bounds=(0, 5), options={"xatol": 1e-10}).x
    return np.average(values, weights=1 / (variances + tau**2))


@pytest.mark.parametrize("name", FROZEN)
def test_metafor_agrees(name):
    pooled, frozen = centres(name).pooled(), FROZEN[name]
    assert isinstance(pooled, rw.Estimate)
    assert [float(pooled), pooled.tau, pooled.i_squared] == close(
        [frozen["value"], frozen["tau"], frozen["i_squared"]]
    )
    assert list(pooled.ci()) == close(frozen["interval"])
    assert list(pooled.prediction_interval) == close(frozen["prediction"])
    assert list(pooled.i_squared_ci()) == close(frozen["i_squared_interval"])
    assert pooled.table()["weight"].tolist() == close(frozen["weights"])


def test_centres_that_agree_give_no_more_certainty_than_their_rows():
    truth, scores, _ = columns("two")
    auc = rw.binary(truth, scores).auc()
    pooled = rw.binary([*truth] * 4, [*scores] * 4).by(np.repeat(range(4), len(truth))).pooled()
    reach = 1.959963985 * auc.standard_error / (auc * (1 - auc)) / 2
    assert list(pooled.ci()) == close(expit(logit(auc) + np.array([-reach, reach])).tolist())
    assert list(pooled.prediction_interval) == close(list(pooled.ci()))
    assert list(pooled.ci(method="delta")) == close([auc, auc])
    assert ["agree more closely" in note for note in pooled.notes] == [True]


@pytest.mark.parametrize("name", FROZEN)
@pytest.mark.parametrize("level", [0.5, 0.95])
def test_the_propagated_prediction_is_that_of_drawing_tau_and_then_a_centre(name, level):
    groups, rng = centres(name), np.random.default_rng(0)
    aucs = [each.auc() for each in groups.values()]
    values = logit(np.array(aucs))
    variances = np.array([(auc.standard_error / (auc * (1 - auc))) ** 2 for auc in aucs])

    def fitted(tau_squared):
        weights = 1 / (variances + tau_squared[:, None])
        mean = weights @ values / weights.sum(axis=1)
        return mean, weights.sum(axis=1), (weights * (values - mean[:, None]) ** 2).sum(axis=1)

    grid = np.geomspace(1e12, 1e-9, 4000)
    tau_squared = np.interp(rng.chisquare(len(aucs) - 1, 100_000), fitted(grid)[2], grid)
    mean, precision, _ = fitted(tau_squared)
    new = expit(rng.normal(mean, np.sqrt(tau_squared + 1 / precision)))
    low, high = groups.pooled().prediction(level, "propagated")
    assert [(new < low).mean(), (new > high).mean()] == pytest.approx([(1 - level) / 2] * 2, 0.06)


def test_few_centres_are_told_the_propagated_prediction():
    pooled = centres().pooled()
    wider = pooled.prediction(method="propagated")
    assert wider.low < pooled.prediction_interval.low
    assert "{:.3f} to {:.3f}".format(*wider) in pooled.notes[-1]
    assert wider.references[0].startswith("Noma")


def test_a_centre_of_one_class_is_left_out_and_named():
    pooled = centres(extra=([0, 0, 0], [1, 2, 3])).pooled()
    assert list(pooled.ci()) == close(FROZEN["differing"]["interval"])
    assert "group 9" in pooled.notes[0]


def test_a_perfect_centre_counts_as_half_an_error():
    groups = centres(extra=([0] * 20 + [1] * 20, range(-19, 21)))
    assert groups.pooled() > FROZEN["differing"]["value"] + 0.01
    assert "bound in group 9" in groups.pooled().notes[0]
    rates = [each.at(1).sensitivity for each in list(groups.values())[:-1]]
    assert max(rates) < 1
    values = np.append(logit(np.array(rates)), np.log(20.5 / 0.5))
    variances = np.append(
        [(r.standard_error / (r * (1 - r))) ** 2 for r in rates], 1 / 20.5 + 1 / 0.5
    )
    assert groups.pooled("sensitivity", threshold=1) == close(expit(by_hand(values, variances)))
    assert 1 - groups.pooled("fnr", threshold=1) == close(groups.pooled("sensitivity", threshold=1))


@pytest.mark.parametrize("extra", [([0, 0, 1], [1, 3, 2]), ([0, 0, 1, 1], [1, 1, 1, 1])])
def test_a_centre_that_shows_no_variance_weighs_little(extra):
    weights = centres(extra=extra).pooled().table()["weight"]
    assert 0 < weights[-1] < weights[:-1].min()


def test_all_centres_may_be_perfect():
    pooled = rw.binary([0, 1] * 60, [0, 1] * 60).by(np.arange(120) // 40).pooled()
    assert 0.85 < pooled.ci().low < pooled < 1


def test_a_note_tells_when_groups_are_too_small_to_weigh():
    rng, truth = np.random.default_rng(0), np.arange(1200) % 2
    ev = rw.binary(truth, 2 * truth + rng.normal(size=1200))
    small, large = (ev.by(np.arange(1200) // size).pooled() for size in (12, 200))
    assert (ev.auc() in small.ci(), ev.auc() in large.ci()) == (False, True)
    assert ["few errors" in " ".join(each.notes) for each in (small, large)] == [True, False]


def test_each_measure_has_its_scale():
    groups = centres()
    assert groups.pooled("gini") == close(2 * groups.pooled() - 1)
    ratios = [each.at(0).lr_positive for each in groups.values()]
    variances = np.array([(each.standard_error / each) ** 2 for each in ratios])
    pooled = groups.pooled("lr_positive", threshold=0)
    assert (pooled.scale, pooled) == ("log", close(np.exp(by_hand(np.log(ratios), variances))))
    slopes = [each.sigmoid().slope for each in groups.values()]
    variances = np.array([each.standard_error**2 for each in slopes])
    pooled = groups.pooled(lambda ev: ev.sigmoid().slope)
    assert (pooled.scale, pooled) == ("raw", close(by_hand(np.array(slopes), variances)))


def test_groups_of_the_same_patients_are_worth_no_more_than_one():
    truth, scores, _ = columns("two")
    patient, month = np.tile(np.arange(len(truth)), 6), np.repeat(range(6), len(truth))
    pooled = rw.binary([*truth] * 6, [*scores] * 6, cluster=patient).by(month).pooled()
    assert pooled.standard_error == pytest.approx(
        rw.binary(truth, scores).auc().standard_error, rel=0.01
    )


def test_it_is_tested_against_a_number_by_its_interval():
    pooled = centres().pooled()
    assert rw.compare(pooled, pooled.ci().low).p_value == pytest.approx(0.05, rel=1e-6)


def test_a_pickle_keeps_the_analysis_and_no_rows():
    truth, scores, centre = (np.tile(column, 50) for column in columns())
    pooled = rw.binary(truth, scores).by(centre).pooled()
    again = pickle.loads(saved := pickle.dumps(pooled))
    assert len(saved) < 4000
    assert (again.to_dict(), again.ci(0.8)) == (pooled.to_dict(), pooled.ci(0.8))
    assert str(pooled) == str(float(pooled))


def test_what_cannot_be_pooled_is_refused():
    with pytest.raises(rw.InputError, match=r"two or more groups .* only 'a'"):
        rw.binary([0, 1, 0, 1, 1], [1, 2, 3, 4, 5]).by(list("aaaab")).pooled()
    with pytest.raises(rw.InputError, match="has an interval"):
        centres().pooled("tp", threshold=0)
    with pytest.raises(rw.InputError, match="no paired test"):
        rw.compare(centres().pooled(), centres().pooled())
    with pytest.raises(rw.InputError, match="bootstrap of the rows"):
        centres().pooled().ci(method="bca")


def test_the_forest_ends_with_the_mean_and_the_prediction():
    ax = centres().pooled().plot(Figure().subplots())
    assert [label.get_text() for label in ax.get_yticklabels()][-3:] == [
        "5",
        "Pooled",
        "A new group",
    ]
    diamond, bar = ax.patches[0].get_xy()[:, 0], ax.collections[-1].get_segments()[0][:, 0]
    assert [diamond.min(), diamond.max()] == close(FROZEN["differing"]["interval"])
    assert bar.tolist() == close(FROZEN["differing"]["prediction"])


def test_a_centre_that_flags_everybody_does_not_take_all_the_weight():
    """Its J is 0 with no variance. Rounding must not pass for a very small one."""
    truth = [0] * 10 + [1] * 15 + [0, 0, 0, 1, 1, 1] * 20
    scores = [1] * 25 + [0, 0, 1, 1, 1, 0] * 10 + [0, 0, 0, 1, 1, 0] * 10
    centres = rw.binary(truth, scores).by([0] * 25 + [1] * 60 + [2] * 60)
    pooled = centres.pooled("youden", threshold=1)
    assert centres[0].at(1).rate("youden").standard_error == 0
    assert max(pooled.table()["weight"]) < 0.4
    assert pooled.i_squared > 0.8
