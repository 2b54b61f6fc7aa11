import pickle

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from scipy.special import ndtri, softmax

import rocwise as rw


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def assert_nothing_is_cut_off(ax):
    figure = ax.figure
    figure.draw_without_rendering()
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.01


def test_a_roc_curve_has_its_points_chance_band_cut_and_auc(ev, ax):
    cut = ev.best()
    assert cut.plot(ax) is ax
    curve, dot, chance = ax.lines
    assert np.array_equal(curve.get_xydata().T, [ev.curve().x, ev.curve().y])
    assert dot.get_xydata().tolist() == [[cut.confusion.fpr, cut.confusion.sensitivity]]
    assert chance.get_xydata().tolist() == [[0, 0], [1, 1]]
    low, high = ev.auc().ci()
    assert legend(ax) == [
        f"AUC {ev.auc():.3f} (95% CI {low:.3f} to {high:.3f})",
        "95% band (pointwise)",
        f"score ≥ {cut.threshold!r}",
        "Chance",
    ]


def test_the_level_reaches_the_interval_and_the_band(ev, ax):
    ev.plot(ax, level=0.8, band="simultaneous")
    assert f"80% CI {ev.auc().ci(0.8).low:.3f}" in legend(ax)[0]
    assert legend(ax)[1] == "80% band (simultaneous)"


def test_the_area_under_the_drawn_precision_steps_is_the_average_precision(ev, ax):
    steps, baseline = ev.plot(ax, kind="pr").lines
    x, y = steps.get_path().vertices.T
    assert np.trapezoid(y, x) == pytest.approx(ev.average_precision())
    assert baseline.get_ydata()[0] == pytest.approx(ev.prevalence)


def test_curves_of_different_prevalence_share_no_baseline(rows, ev, ax):
    ev.by(rows[1] > 0.5).plot(ax, kind="pr")
    assert len(ax.lines) == len(legend(ax)) == 2


def test_det_axes_are_normal_deviates(ev, ax):
    ev.plot(ax, kind="det")
    for axis in (ax.xaxis, ax.yaxis):
        assert axis.get_transform().transform([0.01, 0.5]) == pytest.approx(ndtri([0.01, 0.5]))


def test_curves_on_shared_axes_differ_in_colour_and_in_grey(rows, ax):
    truth, scores = rows
    ax.plot([0, 1], [0.5, 0.5], label="mine")
    for name in "abcd":
        rw.binary(truth, scores).plot(ax, label=name, band=False)
    curves = [line for line in ax.lines if ": AUC" in line.get_label()]
    assert len({line.get_color() for line in curves}) == 4
    assert len({str(line._unscaled_dash_pattern) for line in curves}) == 4
    assert [text[:2] for text in legend(ax)] == ["a:", "b:", "c:", "d:", "mi", "Ch"]


def test_a_confusion_matrix_has_the_truth_in_rows(ax):
    rw.Confusion(tp=8, fp=3, fn=1, tn=5).plot(ax)
    counts = {text.get_text(): np.round(text.get_position()).tolist() for text in ax.texts}
    assert [counts[n] for n in "5318"] == [[0, 0], [1, 0], [0, 1], [1, 1]]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Predicted class", "True class")
    assert ax.yaxis_inverted()


def test_a_chosen_cut_says_where_its_counts_come_from(ev):
    assert ev.best().plot(kind="confusion").get_title().endswith("in sample")
    assert ev.best().validate().plot().get_title().endswith("out of sample")


def test_a_forest_shows_each_interval(rows, ax):
    truth, scores = rows
    models = rw.models(truth, {"a": scores, "b": -scores})
    models.plot(ax, kind="forest")
    ends = [segment[:, 0].tolist() for segment in ax.collections[0].get_segments()]
    assert ends == [[*each.auc().ci()] for each in models.values()]


def test_of_many_groups_a_forest_shows_both_ends_and_says_so():
    rng = np.random.default_rng(1)
    truth = rng.random(3000) < 0.5
    groups = rw.binary(truth, rng.normal(size=3000) + truth).by(np.arange(3000) % 100)
    ax, aucs = groups.plot(), np.sort(groups.table()["auc"])
    assert sorted(ax.lines[0].get_xdata()) == pytest.approx([*aucs[:20], *aucs[-20:]])
    assert "40 highest and lowest of 100" in ax.get_title()


@pytest.mark.parametrize(
    "kind", ["gain", "lift", "cost", "calibration", "net_benefit", "sigmoid", "isotonic"]
)
def test_each_kind_draws_its_own_numbers(ev, kind):
    ax = ev.plot(kind=kind)
    x, y = ax.lines[0].get_xydata().T
    if kind in ("sigmoid", "isotonic"):
        assert y == pytest.approx(getattr(ev, kind)().predict(x))
    else:
        assert np.array_equal([x, y], [ev.curve(kind).x, ev.curve(kind).y])
    assert_nothing_is_cut_off(ax)


@pytest.mark.parametrize("kind", ["uroc", "rec", "rroc"])
def test_regression_curves(rows, kind, ax):
    result = rw.regression(rows[1] + rows[0] / 4 - 0.1, rows[1])
    assert np.array_equal(result.plot(ax, kind=kind).lines[0].get_ydata(), result.curve(kind).y)


@pytest.mark.parametrize("kind", ["roc", "forest", "confusion"])
def test_ten_classes_with_long_names_fit(kind):
    rng = np.random.default_rng(2)
    names, truth = [f"a rather long name of class {k}" for k in range(10)], np.arange(300) % 10
    scores = softmax(rng.normal(size=(300, 10)) + 2 * np.eye(10)[truth], axis=1)
    ax = rw.multiclass(np.array(names)[truth], scores).plot(kind=kind)
    assert_nothing_is_cut_off(ax)
    if kind == "roc":
        assert len(legend(ax)) == 12
        assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)


def test_results_without_rows_still_draw(rows, ev):
    for result in (ev.curve(), ev.best(), ev.sigmoid(), ev.isotonic(), ev.calibration()):
        assert pickle.loads(pickle.dumps(result)).plot(level=0.9).has_data()
    counted = rw.Accumulator().update(*rows).result()
    assert legend(counted.plot()) == legend(ev.plot())
    assert rw.Sketch(bins=16).update(*rows).curve().plot().lines


def test_no_global_setting_changes(ev):
    pyplot.figure()  # The first figure settles the backend.
    before = dict(matplotlib.rcParams)
    ev.best().plot(kind="scores")
    assert dict(matplotlib.rcParams) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "pie"}, "'scores'"),
        ({"kind": "confusion"}, "needs a cut"),
        ({"kind": "cost", "threshold": 0.5}, "Leave the cut out"),
        ({"ax": "pr"}, "kind='pr'"),
        ({"level": 95}, "between 0 and 1"),
        ({"band": "wide"}, "pointwise"),
    ],
)
def test_a_bad_option_is_named_and_leaves_no_figure(ev, options, message):
    with pytest.raises(rw.InputError, match=message):
        ev.plot(**options)
    assert not pyplot.get_fignums()


def test_a_cutoff_of_the_other_direction_is_refused(rows, ev, ax):
    with pytest.raises(rw.InputError, match="direction"):
        rw.binary(*rows, direction="lower").plot(ax, threshold=ev.best())
