import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw
from rocwise._figures.score_axis import ScoreAxis

RNG = np.random.default_rng(3)
TRUTH = np.arange(400) % 3 == 0
NOISE = RNG.normal(size=400) + TRUTH
AWKWARD = {
    "infinite": np.where(abs(NOISE) > 1.5, np.copysign(np.inf, NOISE), NOISE),
    "only infinite": np.copysign(np.inf, NOISE),
    "big integers": (NOISE * 50).astype(np.int64) + 2**62,
    "Python integers": [int(50 * score) + 10**400 for score in NOISE],
    "huge": NOISE * 1e307,
    "one bit apart": 1 + (NOISE > 0) * 2.0**-52,
    "all tied": np.zeros(400),
    "skewed": np.exp(4 * NOISE),
    "both tails": np.sinh(6 * NOISE),
}


def check_layout(ev):
    counts = ev._sample.counts
    axis = ScoreAxis(counts)
    centres, shares = axis.bars()
    assert shares.sum(axis=1) == pytest.approx([1, 1])
    assert axis.limits[0] < centres.min() <= centres.max() < axis.limits[1]
    lines = axis.even(axis.cut_places(np.arange(len(counts.tp))))
    assert np.isfinite(lines).all()
    slack = 1e-6 * np.ptp(axis.limits)
    assert (np.diff(-lines if counts.descending else lines) >= -slack).all()


@given(
    st.lists(st.floats(allow_nan=False) | st.floats(0, 1), min_size=2, max_size=60),
    st.sampled_from(["higher", "lower"]),
)
def test_every_score_has_a_place_and_cuts_keep_their_order(scores, direction):
    check_layout(rw.binary(np.arange(len(scores)) % 2, scores, direction=direction))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_scores_draw(name, ax):
    ev = rw.binary(TRUTH, AWKWARD[name], direction="lower" if "i" in name else "higher")
    check_layout(ev)
    ev.best().plot(ax, kind="scores")
    low, high = ax.get_xlim()
    assert low <= ax.lines[-1].get_xdata()[0] <= high
    ev.plot(ax, kind="rates", legend=False)
    ax.figure.draw_without_rendering()


def test_the_scale_is_linear_unless_that_crowds_a_class():
    def scale(scores):
        return ScoreAxis(rw.binary(TRUTH, scores)._sample.counts).scale

    found = [scale(scores) for scores in (NOISE, AWKWARD["skewed"], AWKWARD["both tails"])]
    assert found == ["linear", "log", "symlog"]


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_bars_are_a_weighted_histogram_of_each_class(direction):
    weights = np.linspace(0.5, 3, 400)
    ev = rw.binary(TRUTH, NOISE, direction=direction, sample_weight=weights)
    axis = ScoreAxis(ev._sample.counts)
    centres, shares = axis.bars()
    inside = abs(NOISE - centres[:, None]) < axis.width / 2
    for own, drawn in zip((~TRUTH, TRUTH), shares, strict=True):
        assert drawn == pytest.approx(inside @ (weights * own) / weights[own].sum())


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_the_steps_give_the_rate_of_any_threshold(direction, ax):
    ev = rw.binary([0, 1, 0, 1, 1], [1, 2, 3, 3, 5], direction=direction)
    corners = ev.plot(ax, kind="rates", rates=["sensitivity"]).lines[0].get_path().vertices
    x, y = corners[:: -1 if direction == "higher" else 1].T
    for threshold in (0.9, 1.5, 2.5, 4, 5.1):
        assert np.interp(threshold, x, y) == ev.at(threshold).sensitivity
