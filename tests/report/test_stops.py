"""What the explorer holds of each stop: a short threshold, intervals, and the file to save."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw
from rocwise._analysis.shortest import shortest_threshold
from rocwise._analysis.subjects import analysis_of
from rocwise._analysis.sweep import Sweep
from rocwise._data.precision import ScoreForm
from rocwise._report.choice import RATE_NAMES
from rocwise._report.saved_cuts import SavedCuts
from rocwise._report.stops import Stops


@given(st.sampled_from([32, 64]), st.data())
def test_the_shortest_threshold_flags_the_same_scores(width, data):
    pair = st.lists(st.floats(width=width, allow_nan=False), min_size=2, max_size=2, unique=True)
    last, beyond = data.draw(pair)
    short = shortest_threshold(last, beyond, ScoreForm(f"float{width}"))
    scores = np.array([last, beyond], f"float{width}")
    ev = rw.binary([1, 0], scores, direction="higher" if last > beyond else "lower")
    assert ev.at(float(str(short))).accuracy == 1


@pytest.mark.parametrize(
    ("last", "beyond", "short"),
    [
        (0.51724, 0.49, 0.5),
        (0.51724, 0.5, 0.51),
        (0.51724, 0.6, 0.52),
        (0.013, -0.2, 0),
        (14.3, 9, 10),
    ],
)
def test_it_is_the_shortest(last, beyond, short):
    assert shortest_threshold(last, beyond, ScoreForm()) == short


def test_a_guaranteed_cut_keeps_its_threshold(rows):
    ev = rw.binary(*rows)
    cut = ev.best("specificity", at_least={"sensitivity": 0.8}, confidence=0.9)
    assert analysis_of(ev, 0.95, cut, None).cut.shown == cut.threshold


def sampled(size, design):
    rng = np.random.default_rng(5)
    card, truth = np.arange(size) // 5, rng.random(size) < 0.2
    scores = 1.5 * truth + rng.normal(size=size) + rng.normal(size=size)[card]
    options = {
        "weights": {"sample_weight": rng.lognormal(0, 1, size) * (20 - 19 * truth)},
        "frequencies": {"frequency": rng.integers(1, 4, size)},
        "clusters": {"cluster": card},
        "sites": {"cluster": np.arange(size) * 12 // size},
        "strata": {"strata": card // 2},
        "cases": {"strata": truth},
    }
    given = {name: column for word in design for name, column in options.get(word, {}).items()}
    if "censored" not in design:
        return rw.binary(truth, scores, **given), scores
    event, end = rng.exponential(np.exp(-scores / 2)), rng.exponential(2, size)
    return rw.survival(np.minimum(event, end), event < end, scores, **given).at_time(1), scores


def check_limits(ev, scores, share, among=1):
    """Each limit lies within a `share` of the true width, at the outermost cuts and between."""
    thresholds = [None, *np.sort(scores)[::-1].tolist()]
    sweep, size = Sweep(ev, 0.9, thresholds, among=among), len(thresholds)
    limits = sweep.limits(*RATE_NAMES)
    for at in {*range(6), *range(7, size, size // 9), *range(size - 6, size)}:
        confusion = ev.at(thresholds[at])
        for name in (name for name in RATE_NAMES if not np.isnan(confusion.rate(name))):
            exact = np.array([*confusion.rate(name).ci(0.9)])
            # The climb may stop one direction short of the best.
            own_share = max(share, 1e-3) if name in ("f1", "mcc") else share
            allowed = 1e-9 + own_share * (np.ptp(exact) if exact[1] < np.inf else exact[0])
            assert limits[name][:, at] == pytest.approx(exact, abs=allowed), (name, at)
    return all(sweep.is_exact(name).all() for name in RATE_NAMES)


@pytest.mark.parametrize("size", [60, 1500])
@pytest.mark.parametrize(
    "design",
    [
        "weights",
        "clusters",
        "weights sites",
        "frequencies sites",
        "weights frequencies cases",
        "weights clusters strata",
    ],
)
def test_every_cut_has_its_own_intervals_under_a_design(design, size):
    assert check_limits(*sampled(size, design.split()), share=1e-6)


def test_a_weighted_stream_has_them_too():
    rng = np.random.default_rng(4)
    truth, scores = rng.random(200) < 0.3, rng.normal(size=200)
    stream = rw.Accumulator().update(truth, scores, sample_weight=rng.lognormal(size=200))
    assert check_limits(stream.result(), scores, share=1e-6)


@pytest.mark.parametrize(("size", "among"), [(100, 1), (1500, 1), (1500, 12)])
@pytest.mark.parametrize(("design", "share"), [("", 0.03), ("weights", 0.03), ("sites", 0.1)])
def test_limits_under_censoring_are_marked_and_close(design, share, size, among):
    assert not check_limits(*sampled(size, ["censored", design]), share, among)


def test_plain_rows_have_the_intervals_of_each_threshold():
    assert check_limits(*sampled(1500, []), share=1e-6)


@pytest.mark.parametrize("positives", [3, 12])
def test_few_rows_have_the_intervals_of_each_threshold_up_to_the_ends(positives):
    truth = np.arange(24) < positives
    scores = truth + np.random.default_rng(6).normal(size=24)
    ev, thresholds = rw.binary(truth, scores), [None, *np.sort(scores)[::-1].tolist()]
    for name, limits in Sweep(ev, 0.95, thresholds).limits(*RATE_NAMES).items():
        for threshold, ends in zip(thresholds, limits.T, strict=True):
            if not np.isnan(rate := ev.at(threshold).rate(name)):
                # The climb may stop one direction short of the best.
                allowed = 1e-4 if name in ("f1", "mcc") else 1e-12
                assert ends == pytest.approx([*rate.ci()], abs=allowed)


def test_round_thresholds_are_stops_where_scores_are_sparse():
    rng = np.random.default_rng(7)
    truth = rng.random(50_000) < 0.02
    scores = 1 / (1 + np.exp(6 - 5 * truth - 1.5 * rng.normal(size=50_000)))
    stops = Stops(analysis_of(rw.binary(truth, scores), 0.95, None, None), 1)
    assert {np.sum(scores >= k / 100) for k in range(1, 95)} <= {*stops.cuts}


@pytest.mark.parametrize(
    ("goal", "prices"),
    [
        (rw.cost(fp=1e-7, fn=2.5), (1e-7, 2.5)),
        (rw.cost(fn=3), (0, 3)),
        (rw.cost(tp=-10, fp=2, fn=5), (2, 15)),
        (rw.cost(fp=1, fn=np.arange(300)), None),
        ("f1", None),
    ],
    ids=str,
)
def test_a_cutoff_tells_the_prices_that_chose_it(rows, goal, prices):
    assert analysis_of(rw.binary(*rows).best(goal), 0.95, None, None).cut.prices == prices


def files_of(ev):
    """Each stop's file, put together as the page's script does."""
    analysis = analysis_of(ev, 0.95, None, None)
    stops = Stops(analysis, 1)
    packed = SavedCuts(analysis).of_stops(stops)
    for at in range(len(stops.cuts)):
        blanks = {name: str(column[at]) for name, column in packed["columns"].items()}
        blanks |= {"goal": json.dumps(packed["goal"]), "goal_is_cost": "false"}
        yield "".join(blanks.get(piece, piece) for piece in packed["forms"][at > 0])


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    "scores",
    [
        np.array([0.1, 0.7, 0.70000005, 0.333], np.float32),
        np.array([0.1, 0.7, 0.7004, 0.333], np.float16),
        np.array([-np.inf, 1, np.nextafter(1, 2), np.inf]),
        np.array([np.float32(0.7), 0.7, 0.69, 0.8]),
        2**62 + np.arange(4),
        np.full(4, 7),
    ],
    ids=["float32", "float16", "infinite", "widened", "huge", "constant"],
)
def test_the_file_of_every_stop_flags_its_rows(scores, direction, tmp_path):
    ev = rw.binary([0, 1, 0, 1], scores, direction=direction)
    table = ev.table()
    for text, tp, fp in zip(files_of(ev), table["tp"], table["fp"], strict=True):
        (tmp_path / "cut.json").write_text(text)
        cutoff = rw.load_cutoff(tmp_path / "cut.json")
        flags = cutoff.predict(scores)
        assert (flags[1::2].sum(), flags[::2].sum()) == (tp, fp)
        assert (cutoff.confusion.tp, cutoff.confusion.fp) == (tp, fp)


def test_ten_million_weighted_rows_in_groups_fit_into_the_size(write):
    """Frequencies stand in for the rows: they make the counts as long, and the limits as fine."""
    rng = np.random.default_rng(9)
    truth = rng.random(10_000) < 0.3
    scores = 1 / (1 + np.exp(1 - 1.5 * truth - rng.normal(size=10_000)))
    ev = rw.binary(truth, scores, None, "higher", rng.uniform(1, 9, 10_000), np.full(10_000, 1000))
    report = write(ev, groups=np.arange(10_000) % 2)
    assert report.path.stat().st_size < 1_500_000


def test_a_censored_outcome_counts_every_row_that_a_cut_flags():
    rng = np.random.default_rng(3)
    risk = rng.normal(size=200).astype(np.float32)
    event, end = rng.exponential(np.exp(-risk)), rng.exponential(2, 200)
    ev = rw.survival(np.minimum(event, end), event < end, risk).at_time(1)
    stops = Stops(analysis_of(ev, 0.95, None, None), 1)
    assert ev.n_censored > 20
    for threshold in stops.shown[1:]:
        assert stops.rows_text(threshold) == str(np.sum(risk >= threshold))
    limits = stops.sweep.limits("sensitivity")["sensitivity"][:, 60]
    assert limits == pytest.approx([*ev.at(stops.shown[60]).sensitivity.ci()])


def test_rows_of_weight_zero_are_said_to_be_in_no_count(write, rows):
    truth, scores = rows
    weights = np.arange(300) % 10
    text = write(rw.binary(truth, scores, sample_weight=weights), threshold=0.5).text
    assert f"Flags {np.sum((scores >= 0.5) & (weights > 0))} of 270 rows in use" in text
    assert "The counts leave out 30 rows with a weight of zero" in text
