"""Names, ordered categories, sequences and streams, where one meets another."""

import pickle

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import rocwise as rw
import rocwise.dask
from rocwise._command.main import app

rng = np.random.default_rng(0)
TRUTH = rng.integers(2, size=120)
SCORES, SITES = TRUTH + rng.normal(size=120), rng.choice(["north", "south"], 120)
LEVELS = ["Low", "Medium", "High"]
RISK = pd.Categorical.from_codes(np.digitize(SCORES, [0, 1]), LEVELS, ordered=True)


@pytest.mark.parametrize("query", [lambda frame: pl.from_pandas(frame).lazy(), duckdb.from_df])
def test_names_that_read_as_patterns_are_only_names(query):
    frame = pd.DataFrame({"1": SITES, "*": TRUTH, "^.*$": SCORES, "0": -SCORES})
    groups = rw.binary("*", "^.*$", data=query(frame)).by("1")
    north = SITES == "north"
    assert groups["north"].auc() == pytest.approx(roc_auc_score(TRUTH[north], SCORES[north]))
    assert list(rw.binary("*", "0", data=query(frame)).by(["1", "*"])) == [
        (site, label) for site in ("north", "south") for label in (0, 1)
    ]


def test_an_index_and_a_list_are_not_mistaken_for_a_column():
    frame = pd.DataFrame({"y": TRUTH, "p": SCORES, "site": SITES, "risk": RISK})
    with pytest.raises(rw.InputError, match=r"as its index.*reset_index"):
        rw.binary("y", "p", data=frame.set_index("y"))
    with pytest.raises(rw.InputError, match="strata names the columns 'site', 'risk', but takes"):
        rw.binary("y", "p", strata=["site", "risk"], data=frame)


def test_streams_keep_ordered_categories(tmp_path):
    rw.Accumulator().update(TRUTH[:50], RISK[:50]).save(tmp_path / "first.npz")
    rest = rw.Accumulator().update(TRUTH[50:], pl.Series(list(RISK[50:]), dtype=pl.Enum(LEVELS)))
    total = rw.Accumulator().merge(rw.Accumulator.load(tmp_path / "first.npz")).merge(rest)
    streamed, whole = pickle.loads(pickle.dumps(total)).result(), rw.binary(TRUTH, RISK)
    assert streamed.auc() == pytest.approx(roc_auc_score(TRUTH, RISK.codes))
    assert streamed.at("High").to_dict() == whole.at("High").to_dict()
    assert streamed.best().rule == whole.best().rule
    found = (RISK[TRUTH == 1] == "High").mean()
    bounds = rw.Sketch().update(TRUTH, RISK).rate_bounds("recall", "High")
    assert tuple(bounds) == pytest.approx((found, found))


@pytest.mark.parametrize("other", [SCORES, RISK.reorder_categories(LEVELS[::-1])])
def test_a_stream_has_one_scale(other):
    for first, second in ((RISK, other), (other, RISK)):
        stream = rw.Accumulator().update(TRUTH, first)
        with pytest.raises(rw.InputError, match="with the levels"):
            stream.update(TRUTH, second)
        with pytest.raises(rw.InputError, match="with the levels"):
            stream.merge(rw.Accumulator().update(TRUTH, second))
        assert stream.n_rows == len(TRUTH)


@pytest.mark.parametrize("shape", [(6, 4), (6, 4, 4)])
def test_the_remedy_for_a_doubtful_axis_of_classes_holds_over_batches(shape):
    truth, logits = rng.integers(4, size=shape), rng.normal(size=(*shape, 4))
    cluster = np.arange(6).repeat(truth[0].size)
    flat = rw.multiclass(truth.ravel(), logits.reshape(-1, 4), scores="logits", cluster=cluster)
    with pytest.raises(rw.InputError, match=r"y_score\[\.\.\., None, :\] if the classes are last"):
        rw.multiclass(truth, logits, scores="logits")
    for scores in (logits[..., None, :], np.moveaxis(logits, -1, 1)[..., None]):
        stream = rw.Accumulator(classes=range(4), scores="logits")
        for part in (slice(3), slice(3, 6)):
            stream.update(truth[part][..., None], scores[part])
        assert tuple(stream.result().auc().ci()) == pytest.approx(tuple(flat.auc().ci()))


def test_the_axis_of_classes_outlasts_an_epoch():
    truth, logits = rng.integers(4, size=(6, 7)), rng.normal(size=(6, 7, 4))
    stream = rw.Accumulator(classes=range(4), scores="logits").update(truth, logits).reset()
    accuracy = stream.update(truth[:, :4], logits[:, :4]).result().confusion.accuracy
    assert accuracy == pytest.approx((logits.argmax(axis=-1) == truth)[:, :4].mean())


def test_sequences_get_remedies_that_work():
    truth, logits = rng.integers(4, size=(6, 7)), rng.normal(size=(6, 7, 4))
    predicted = logits.argmax(axis=-1)
    with pytest.raises(rw.InputError, match=r"predicted classes, y_true\[\.\.\., None\]"):
        rw.multiclass(truth, predicted)
    accuracy = rw.multiclass(truth[..., None], predicted[..., None]).confusion.accuracy
    assert accuracy == pytest.approx((truth == predicted).mean())
    truth[:, -1] = -100
    for classes in (None, range(4)):
        with pytest.raises(rw.InputError, match="pass ignore=-100"):
            rw.multiclass(truth, logits, classes, "logits")


def test_a_cutoff_tells_how_to_pass_one_image():
    cut, image = rw.binary(TRUTH, SCORES).best(), SCORES.reshape(10, 12)
    with pytest.raises(rw.InputError, match=r"scores\[None\]"):
        cut.predict(image)
    assert (cut.predict(image[None])[0] == (image >= cut.threshold)).all()


def test_dask_keeps_ordered_categories():
    parts = dd.from_pandas(pd.DataFrame({"y": TRUTH, "score": RISK}), 2)
    cut = rocwise.dask.binary(parts.y, parts.score).best()
    assert cut.rule == rw.binary(TRUTH, RISK).best().rule


def test_a_saturated_softmax_is_noted():
    truth = rng.integers(3, size=400)
    logits = (rng.normal(size=(400, 3)) + np.eye(3)[truth]).astype(np.float32)
    (note,) = rw.multiclass(truth, softmax(30 * logits, axis=1)).notes
    assert "are exactly 1, where right and wrong predictions tie" in note
    assert not rw.multiclass(truth, 30 * logits, scores="logits").notes
    assert not rw.multiclass(truth, softmax(logits, axis=1)).notes


@pytest.mark.parametrize("column", ["rowIndex", "other"])
def test_the_command_tells_of_repeated_rows_once(tmp_path, column):
    frame = pd.DataFrame({"y": TRUTH, "p": SCORES, column: range(len(TRUTH))})
    pd.concat([frame] * 3).to_csv(tmp_path / "cv.csv", index=False)
    arguments = ["report", str(tmp_path / "cv.csv"), "--truth", "y", "--score", "p"]
    printed = CliRunner().invoke(app, arguments).stdout
    assert printed.count("repeated cross-validation") == 1
    assert ("--cluster rowIndex" in printed) == (column == "rowIndex")


def test_a_cost_may_name_a_column():
    amounts, truth = rng.exponential(3, 120), np.where(SITES == "north", TRUTH, 255)
    table = pl.LazyFrame({"y": truth, "p": SCORES, "amount": amounts})
    cut = rw.binary("y", "p", data=table, ignore=255).best(rw.cost(fp=1, fn="amount"))
    flagged = np.append(SCORES, np.inf)[:, None] <= SCORES
    totals = flagged @ (truth == 0).astype(float) + ~flagged @ (amounts * (truth == 1))
    assert cut.total_cost == pytest.approx(totals.min())
    with pytest.raises(rw.InputError, match=r"The cost fn is 'amount'.*data="):
        rw.binary(TRUTH, SCORES).best(rw.cost(fp=1, fn="amount"))
