"""The losses, top-label calibration and abstention curve of many classes."""

import json
import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from scipy.special import log_softmax, softmax
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

import rocwise as rw
from rocwise._command.main import app

MEASURES = {
    "log_loss": rw.Multiclass.log_loss,
    "brier": rw.Multiclass.brier,
    "aurc": lambda mc: mc.abstention().auc(),
}


def simulated(rows=240, count=4, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(count, size=rows)
    return truth, rng.normal(size=(rows, count)) + 1.5 * np.eye(count)[truth]


TRUTH, LOGITS = simulated()
P = softmax(LOGITS, axis=1)
WEIGHTS = np.random.default_rng(1).lognormal(0, 0.5, len(TRUTH))


def by_definition(truth, p, weights):
    wrong, confidence = p.argmax(axis=1) != truth, p.max(axis=1)
    among = confidence >= confidence[:, None]
    errors = among @ (weights * wrong) / (among @ weights)
    return {
        "log_loss": log_loss(truth, p, sample_weight=weights),
        "brier": brier_score_loss(truth, p, sample_weight=weights),
        "aurc": np.average(errors, weights=weights),
    }


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_values_follow_their_definitions(name, weights):
    tied = softmax(LOGITS.round()[:, :1] * np.eye(4)[LOGITS.argmax(axis=1)], axis=1)
    for p in (P, tied):
        expected = by_definition(TRUTH, p, np.ones(len(p)) if weights is None else weights)[name]
        mc = rw.multiclass(TRUTH, p, sample_weight=weights)
        assert MEASURES[name](mc) == pytest.approx(expected, abs=1e-12)
    shifted = rw.multiclass(TRUTH, LOGITS + WEIGHTS[:, None], scores="logits")
    assert MEASURES[name](shifted) == pytest.approx(MEASURES[name](rw.multiclass(TRUTH, P)))


@pytest.mark.parametrize("name", MEASURES)
def test_standard_errors_are_those_of_the_slopes_by_weight(name):
    truth, p, measure = TRUTH[:40], P[:40], MEASURES[name]
    nudged = [measure(rw.multiclass(truth, p, sample_weight=w)) for w in 1 + 1e-7 * np.eye(40)]
    slopes = (np.array(nudged) - measure(rw.multiclass(truth, p))) / 1e-7
    for cluster in (np.arange(40), np.arange(40) // 4):
        sums = np.bincount(cluster, slopes)
        estimate = measure(rw.multiclass(truth, p, cluster=cluster))
        assert estimate.standard_error == pytest.approx(sums.std(ddof=1) * len(sums) ** 0.5, 1e-4)
        assert all(estimate in estimate.ci(method=how, n_resamples=200) for how in (None, "bca"))


@pytest.mark.parametrize("name", MEASURES)
def test_frequencies_groups_and_paired_tests(name):
    measure, times, site = MEASURES[name], TRUTH % 3 + 1, np.arange(len(P)) % 2
    repeated = measure(rw.multiclass(TRUTH.repeat(times), P.repeat(times, axis=0)))
    counted = measure(rw.multiclass(TRUTH, P, frequency=times))
    assert [counted, *counted.ci()] == pytest.approx([repeated, *repeated.ci()])
    mc = rw.multiclass(TRUTH, P, strata=site)
    table, part = mc.by(site).table(name, ci=True), measure(rw.multiclass(TRUTH[1::2], P[1::2]))
    assert table[f"{name}_low"][1] < table[name][1] == pytest.approx(part)
    noisy = softmax(LOGITS + 2 * np.random.default_rng(2).normal(size=P.shape), axis=1)
    worse = measure(rw.multiclass(TRUTH, noisy, strata=site))
    assert rw.compare(worse, measure(mc), paired=True).low > 0
    assert mc.to_dict()[name]["value"] == measure(mc)


def test_two_classes_have_the_losses_of_a_binary_evaluation():
    truth, logits = simulated(count=2)
    p = softmax(logits, axis=1)
    mc, ev = rw.multiclass(truth, p), rw.binary(truth, p[:, 1])
    assert [mc.brier(), mc.log_loss()] == pytest.approx([ev.brier(), ev.log_loss()])


def test_confident_logits_neither_underflow_nor_tie():
    mc = rw.multiclass(TRUTH, 100 * LOGITS, scores="logits")
    own = log_softmax(100 * LOGITS, axis=1)[np.arange(len(P)), TRUTH]
    assert mc.log_loss() == pytest.approx(-own.mean())
    assert len(mc.abstention().x) == len(P)


def test_a_probability_of_zero_makes_the_log_loss_infinite():
    mc = rw.multiclass([0, 1, 2], [[1, 0, 0], [1, 0, 0], [0, 0, 1]])
    assert mc.log_loss() == mc.log_loss().ci().low == np.inf
    assert json.loads(json.dumps(mc.to_dict(), allow_nan=False))["log_loss"]["value"] == "inf"


def test_scores_that_are_no_probabilities_can_only_abstain():
    mc = rw.multiclass(TRUTH, LOGITS, scores="independent")
    for refused in (mc.log_loss, mc.brier, mc.calibration):
        with pytest.raises(rw.InputError, match="scores='logits'"):
            refused()
    assert mc.abstention().thresholds[0] == LOGITS.max()
    assert "log_loss" not in mc.to_dict()
    with pytest.raises(rw.InputError, match="no scores"):
        rw.multiclass(TRUTH, P.argmax(axis=1)).abstention()


def test_top_label_calibration_is_that_of_right_against_wrong():
    right, confidence = P.argmax(axis=1) == TRUTH, P.max(axis=1)
    curve = rw.multiclass(TRUTH, LOGITS, scores="logits").calibration(5, "uniform")
    assert np.allclose([curve.y, curve.x], calibration_curve(right, confidence, n_bins=5))
    assert curve.slope == pytest.approx(rw.binary(right, confidence).calibration().slope)


def test_the_curve_and_its_points():
    wrong, confidence = P.argmax(axis=1) != TRUTH, P.max(axis=1)
    curve = rw.multiclass(TRUTH, P).abstention()
    assert curve.y == pytest.approx([wrong[confidence >= cut].mean() for cut in curve.thresholds])
    band = curve.band(x=curve.x[10::20])
    assert ((band.low <= curve.y[10::20]) & (curve.y[10::20] < band.high)).all()
    for mc in (rw.multiclass(TRUTH, P), rw.multiclass(TRUTH, LOGITS, scores="logits")):
        answers = mc.abstention().at(0.6)
        assert answers.answered == (confidence >= 0.6).mean()
        assert answers.error == wrong[confidence >= 0.6].mean()
    assert pickle.loads(pickle.dumps(curve)).auc() == curve.auc()


def test_a_model_that_is_always_right_has_room_for_errors():
    mc = rw.multiclass(P.argmax(axis=1), P)
    curve = mc.abstention()
    assert curve.auc() == 0 < curve.auc().ci().high < 0.05
    assert curve.band(x=[1]).high == pytest.approx(1 - mc.confusion.accuracy.ci().low)
    assert (mc.calibration().y == 1).all()
    assert json.dumps([curve.to_dict(), mc.calibration().to_dict()], allow_nan=False)


def test_figures():
    mc = rw.multiclass(TRUTH, P)
    ax = mc.plot(Figure().subplots(), kind="abstention", threshold=0.6)
    assert ax.get_legend_handles_labels()[1][0].startswith("AURC 0.")
    assert mc.confusion.plot(Figure().subplots()).get_title().startswith("Confusion")
    ax = mc.by(TRUTH % 2).plot(Figure().subplots(), kind="abstention")
    assert len(ax.lines) == 2


@pytest.mark.parametrize("kind", ["logits", "independent"])
def test_the_command_and_the_page_show_them(kind, tmp_path):
    data, page = tmp_path / "data.csv", tmp_path / "page.html"
    np.savetxt(data, np.c_[TRUTH, LOGITS], "%.17g", ",", header="y,s0,s1,s2,s3", comments="")
    columns = [part for number in range(4) for part in ("--score", f"s{number}")]
    command = ["report", str(data), "--multiclass", "--truth", "y", *columns, "--scores-are", kind]
    shown = CliRunner().invoke(
        app, [*command, "--html", str(page)] if kind == "logits" else command
    )
    found = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)["models"][0]
    confidence = (P if kind == "logits" else LOGITS).max(axis=1)
    wrong = (P.argmax(axis=1) != TRUTH)[confidence.argsort()[::-1]]
    assert [step["error"]["value"] for step in found["abstention"]] == [
        wrong[:rows].mean() for rows in (120, 192, 216, 228, 240)
    ]
    assert f"{found['aurc']['value']:.3f}" in shown.stdout
    assert ("log loss" in shown.stdout) == ("log_loss" in found) == (kind == "logits")
    if kind == "logits":
        assert found["log_loss"]["value"] == pytest.approx(log_loss(TRUTH, P))
        assert all(words in page.read_text("utf-8") for words in ("Abstention curve", "Guo C"))
