import gc
import pickle
from dataclasses import replace

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scale.cases import (
    DIRECTIONS,
    assert_same_counts,
    assert_same_estimate,
    assert_same_summary,
    exact_auc,
    simulated,
    split_rows,
)
from scipy.special import expit

import rocwise as rw
from rocwise._inference.needs import Needs
from rocwise._inference.statistic import Statistic
from rocwise._measures.ranking import AUC
from rocwise.dask import LargeBinary, _outline, binary


def lazily(columns, chunks):
    arrays = {name: da.from_array(np.asarray(each), (chunks,)) for name, each in columns.items()}
    return {"truth": arrays.pop("y_true"), "score": arrays.pop("y_score"), **arrays}


def assert_same_cutoff(found, expected):
    for name in ("threshold", "gap", "ties", "rule", "goal"):
        assert getattr(found, name) == getattr(expected, name)
    assert_same_counts(found.confusion, expected.confusion)


@settings(max_examples=40)
@given(split_rows(), DIRECTIONS, st.integers(1, 30))
def test_any_partitions_and_ranges_give_the_result_in_memory(case, direction, range_size):
    columns, spans = case
    arrays = lazily(columns, tuple(span.stop - span.start for span in spans))
    with dask.config.set(scheduler="synchronous"):
        found = binary(**arrays, direction=direction, range_size=range_size)
    expected = rw.binary(**columns, direction=direction)
    assert_same_summary(found, expected)
    assert_same_cutoff(found.best(), expected.best())
    for threshold in (None, 0.5, columns["y_score"][0]):
        assert_same_counts(found.at(threshold), expected.at(threshold))


@pytest.fixture(scope="module", params=["plain", "weighted", "lower, tied and rare"])
def pair(request):
    """The same rows in ranges and in memory. Coarse thinning lets no thinned answer pass."""
    labels, scores = simulated(30_000, prevalence=0.01 if "rare" in request.param else 0.3)
    columns, direction = {"y_true": labels, "y_score": expit(scores)}, "higher"
    if request.param == "weighted":
        generator = np.random.default_rng(1)
        # Heavy negatives bring in the correction for bias of average precision.
        columns["sample_weight"] = generator.lognormal(size=len(labels)) * np.where(labels, 1, 9)
        columns["frequency"] = generator.integers(0, 4, len(labels))
    if "lower" in request.param:
        columns["y_score"], direction = np.where(scores < 0, 0, -scores.round(4)), "lower"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_outline, "STEPS", 4)
        found = binary(**lazily(columns, 7000), direction=direction, range_size=4000)
    assert isinstance(found, LargeBinary)
    return found, rw.binary(**columns, direction=direction)


@pytest.mark.parametrize(
    "measure",
    [
        lambda ev: ev.auc(),
        lambda ev: ev.gini(),
        lambda ev: ev.average_precision(),
        lambda ev: ev.auc(fpr=(0, 0.13)),
        lambda ev: ev.auc(fpr=(0.21, 0.77)),
        lambda ev: ev.auc(tpr=(0.83, 1), standardized=True),
        lambda ev: ev.at(0.4321).f1,
        lambda ev: ev.curve("pr").auc(),
    ],
)
def test_smooth_statistics_and_their_errors_are_exact(pair, measure):
    found, expected = map(measure, pair)
    assert_same_estimate(found, expected)
    assert found.standard_error == pytest.approx(expected.standard_error, rel=1e-9, nan_ok=True)


def test_delong_and_an_unpaired_test(pair):
    found, expected = (ev.auc() for ev in pair)
    assert tuple(found.ci(0.9, "delong")) == pytest.approx(tuple(expected.ci(0.9, "delong")), 1e-12)
    other = rw.binary(*simulated(500)).auc()
    tests = [rw.compare(each, other, paired=False) for each in (found, expected)]
    assert tests[0].p_value == pytest.approx(tests[1].p_value, rel=1e-9)


@pytest.mark.parametrize("options", [{}, {"bins": 7}, {"bins": 20, "strategy": "uniform"}])
def test_calibration_bins_are_exact(pair, options):
    if pair[0].direction == "lower":
        with pytest.raises(rw.InputError, match="needs probabilities"):
            pair[0].calibration(**options)
        return
    found, expected = (ev.curve("calibration", **options) for ev in pair)
    for name, column in expected.table().items():
        np.testing.assert_allclose(found.table()[name], column, rtol=1e-11)
    with pytest.raises(rw.InputError, match="needs the whole count table"):
        _ = found.slope


def test_losses(pair):
    for name in ("brier", "log_loss"):
        if pair[0].direction == "lower":
            with pytest.raises(rw.InputError, match="needs probabilities"):
                getattr(pair[0], name)()
        else:
            assert_same_estimate(*(getattr(ev, name)() for ev in pair))


@pytest.mark.parametrize(
    "measure",
    [
        lambda ev: ev.ks(),
        lambda ev: ev.equal_error_rate(),
        *(lambda ev, least=least: ev.sensitivity_at(least) for least in (0, 0.37, 0.95, 1)),
        *(lambda ev, least=least: ev.specificity_at(least) for least in (0, 0.9, 1)),
    ],
)
def test_points_of_the_curve_are_exact(pair, measure):
    assert_same_estimate(*map(measure, pair))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"goal": "mcc", "prevalence": 0.1},
        {"goal": rw.cost(fp=1, fn=7)},
        {"goal": lambda tp, fp, fn, tn: -abs(tp + fp - 123.2)},
        {"goal": "specificity", "at_least": {"sensitivity": 0.9}},
        {"goal": "sensitivity", "at_most": {"flagged": 777}},
        {"goal": "sensitivity", "at_most": {"flagged": 0}},
    ],
)
def test_best_is_exact(pair, options):
    assert_same_cutoff(*(ev.best(**options) for ev in pair))


def test_an_impossible_constraint_gets_the_same_message(pair):
    messages = []
    for ev in pair:
        with pytest.raises(rw.InputError, match="No cut has") as caught:
            ev.best(at_least={"sensitivity": 0.95, "specificity": 0.95})
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


def test_curves_are_thinned_to_exact_points(pair):
    found, expected = (ev.curve() for ev in pair)
    assert "thinned" in str(found)
    assert len(found.x) < len(expected.x) / 4
    kept = np.append(True, np.isin(expected.thresholds[1:], found.thresholds))
    np.testing.assert_allclose([found.x, found.y], [expected.x[kept], expected.y[kept]], atol=1e-12)
    assert found.hull().auc() == pytest.approx(expected.hull().auc(), abs=1e-12)
    assert len(pair[0].table(thinned=True)["tp"]) == len(found.x)
    for kind in ("cost", "net_benefit")[: 2 if pair[0].direction == "higher" else 1]:
        np.testing.assert_allclose(*(ev.curve(kind).y for ev in pair), atol=1e-12)


@pytest.mark.parametrize(
    "ask",
    [
        lambda ev: ev.auc().ci(method="percentile"),
        lambda ev: ev.gini().ci(method="bca"),
        lambda ev: ev.ks().standard_error,
        lambda ev: ev.table(),
        lambda ev: ev.sigmoid(),
        lambda ev: ev.isotonic(),
        lambda ev: ev.curve().smooth(),
        lambda ev: ev.curve("gain").auc(),
        lambda ev: ev.best().validate(),
        lambda ev: ev.best().ci(),
        lambda ev: rw.compare(ev.curve(), ev.curve(), paired=False),
    ],
)
def test_what_cannot_be_exact_is_refused(pair, ask):
    with pytest.raises(rw.InputError, match=r"needs the (whole count table|rows)"):
        ask(pair[0])


def test_no_measure_takes_the_outline(pair):
    found, _ = pair
    with pytest.raises(TypeError, match="thinned"):
        Statistic(AUC, found._source.trace)
    with pytest.raises(rw.InputError, match="whole count table"):
        found._source.statistic(replace(AUC, needs=Needs()))


def test_printing_plots_and_the_report(pair, tmp_path):
    found, expected = pair
    assert str(found).startswith(str(expected))
    assert found.plot(Figure().add_subplot()).lines
    assert found.plot(Figure().add_subplot(), kind="pr", threshold=found.best()).lines
    found.best().save(tmp_path / "cut.json")
    assert rw.load_cutoff(tmp_path / "cut.json").threshold == expected.best().threshold
    rw.report(found, tmp_path / "report.html")
    assert f"{expected.auc():.3f}" in (tmp_path / "report.html").read_text()


def test_a_cutoff_is_drawn_and_reported_on_its_evaluation(pair, tmp_path):
    found, expected = (each.best("f1") for each in pair)
    points = [cut.plot(Figure().add_subplot()).lines[1].get_xydata() for cut in (found, expected)]
    assert points[0] == pytest.approx(points[1], abs=1e-12)
    assert len(points[0]) == 1
    page = rw.report(found, tmp_path / "report.html").read_text("utf-8")
    assert str(expected.threshold) in page
    assert f"{pair[1].auc():.3f}" in page
    with pytest.raises(rw.InputError, match="no longer has its data"):
        rw.report(pickle.loads(pickle.dumps(found)), tmp_path / "report.html")


def test_a_series_may_stand_for_a_column_name():
    labels, scores = simulated(500)
    frame = dd.from_pandas(pd.DataFrame({"y": labels, "p": scores}), 3)
    found = binary(frame, truth="y", score="p", sample_weight=frame.p.abs())
    assert found.name == "p"
    assert_same_summary(found, rw.binary(labels, scores, sample_weight=abs(scores)))


def test_a_pickled_result_keeps_its_summary(pair):
    found = pickle.loads(pickle.dumps(pair[0]))
    assert_same_summary(found, pair[1])
    with pytest.raises(rw.InputError, match="was pickled"):
        found.best()


def test_one_dominant_score_costs_nothing(tmp_path):
    labels, scores = simulated(200_000)
    scores[np.arange(len(scores)) % 50 > 0] = 0
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        found = binary(da.from_array(labels, 20_000), da.from_array(scores, 30_000), range_size=500)
    assert_same_summary(found, rw.binary(labels, scores))
    assert max(path.stat().st_size for path in tmp_path.glob("*/*")) < 750 * 16
    del found
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_few_distinct_scores_give_an_ordinary_evaluation():
    labels, scores = simulated(5000)
    found = binary(da.from_array(labels, 700), da.from_array(scores.round(1), 700))
    assert not isinstance(found, LargeBinary)
    assert found.sigmoid().slope == pytest.approx(
        rw.binary(labels, scores.round(1)).sigmoid().slope
    )


def test_pair_counts_beyond_64_bits():
    columns = {"y_true": [1, 0, 1, 0, 1], "y_score": [4, 3, 2, 1, 3]}
    columns["frequency"] = np.array([3 * 10**12, 10**12 + 1, 7, 5 * 10**12, 2 * 10**12])
    found = binary(**lazily(columns, 2), range_size=1)
    assert found.auc() == pytest.approx(exact_auc(**columns), abs=1e-15)
    assert found.at(3).fp == 10**12 + 1


def test_large_integers_stay_apart():
    columns = {"y_true": [1, 0, 1, 0, 1, 0], "y_score": [2**60 + 1, 2**60, 1, 2, 2**60 + 3, 2**61]}
    found = binary(**lazily(columns, 2), range_size=2)
    assert found.auc() == pytest.approx(exact_auc(**columns), abs=1e-15)
    assert found.at(2**60 + 1).tp == 2


@pytest.fixture
def frame():
    rows = {"y": ["no"] * 4 + ["yes", "no", "yes", "yes"], "p": [1.0, 2, 6, 3, 4, 5, 7, 8]}
    return pd.DataFrame(rows | {"w": np.arange(1.0, 9)})


def test_every_way_to_name_the_columns(frame):
    ddf, expected = dd.from_pandas(frame, 4), rw.binary(frame.y, frame.p, sample_weight=frame.w)
    labels = (ddf.y == "yes").map({True: "yes", False: "no"}, meta=("y", object)).to_dask_array()
    for found in (
        binary(ddf, truth="y", score="p", sample_weight="w"),
        binary(ddf, "y", "p", sample_weight="w", range_size=2),
        binary(ddf.y, ddf.p, sample_weight=ddf.w),
        binary(labels, ddf.p.to_dask_array(), sample_weight=ddf.w),
        binary(list(frame.y), da.from_array(frame[["p"]].to_numpy(), 3), sample_weight=frame.w),
    ):
        assert_same_summary(found, expected)
    assert binary(ddf, "y", "p").at(4).rule == "p >= 4"
    assert binary(ddf[ddf.p > 3], "y", "p").n_rows == 5


def test_bad_input_names_its_cause_and_place(frame, tmp_path):
    def refuses(message, rows=frame, score="p", **options):
        folder = dask.config.set({"temporary-directory": str(tmp_path)})
        with folder, pytest.raises(rw.InputError, match=message):
            binary(dd.from_pandas(rows, 4), "y", score, **options)

    gap = frame.assign(p=frame.p.where(frame.index != 5))
    refuses("Partition 2: column 'p' has a missing value at row 1", gap)
    assert binary(dd.from_pandas(gap, 4), "y", "p", missing="drop").dropped == 1
    refuses(
        "Partition 3: .*'maybe'", frame.assign(y=[*frame.y[:6], "maybe", "maybe"]), positive="yes"
    )
    refuses("Partition 0: column 'w' has the negative", frame.assign(w=frame.w - 2), frequency="w")
    refuses("only one class, 'no'", frame[:4])
    refuses("no rows", frame[:0])
    refuses("no column named 'q'", score="q")
    refuses("Strata need the rows", strata="w")
    refuses("direction='up'", direction="up")
    gc.collect()
    assert not list(tmp_path.iterdir())
    with pytest.raises(rw.InputError, match="y_true has 3 rows, but y_score has 4"):
        binary(da.ones(3), da.ones(4))
    with pytest.raises(rw.InputError, match=r"y_score\[:, 1\]"):
        binary(da.ones(3), da.ones((3, 2)))
    with pytest.raises(rw.InputError, match=r"use rocwise\.binary"):
        binary(frame, "y", "p")
