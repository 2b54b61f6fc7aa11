"""Accumulators of many classes, of labels and of images give what one call on all rows gives."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scale.test_streams import rewrite
from scipy.special import softmax
from sklearn.metrics import average_precision_score, confusion_matrix, roc_auc_score

import rocwise as rw

RNG = np.random.default_rng(0)
Y = np.sort(RNG.integers(4, size=90))  # Sorted, so that most batches lack classes.
LOGITS = (RNG.normal(size=(90, 4)) + np.eye(4)[Y]).astype(np.float32)
P = softmax(LOGITS, axis=1)
MARKS = (RNG.random((90, 4)) < P).astype(int)
PADDED, MASKED = np.where(np.arange(90) % 30 < 11, -100, Y), np.where(P < 0.1, -100, MARKS)
HOLED = np.where(RNG.random(P.shape) < 0.05, np.nan, P)
NAMES = np.array(["ant", "bee", "cat", "dog"])
PIXELS, HEAT = RNG.choice([0, 1, 255], (12, 3, 5)), RNG.random((12, 3, 5), np.float32)
PIXELS[1:3] = 255
TOKENS, TOKEN_LOGITS = PADDED.reshape(15, 6), LOGITS.reshape(15, 6, 4)
FOUR = {"classes": range(4)}
# The function of one call, its truth and scores, and the options that both take.
CASES = {
    "probabilities": (rw.multiclass, Y, P, FOUR),
    "logits": (rw.multiclass, Y, LOGITS, FOUR | {"scores": "logits"}),
    "large integers": (
        rw.multiclass,
        Y,
        (9 * P).astype(int) + 2**60,
        FOUR | {"scores": "independent"},
    ),
    "text": (rw.multiclass, NAMES[Y], P[:, ::-1], {"classes": NAMES[::-1]}),
    "an absent class": (rw.multiclass, Y.clip(1), P, FOUR),
    "ignored": (rw.multiclass, PADDED, P, FOUR | {"ignore": -100}),
    "an ignored class": (rw.multiclass, Y, P, FOUR | {"ignore": [0, -100]}),
    "dropped": (rw.multiclass, Y, HOLED, FOUR | {"missing": "drop"}),
    "predicted classes": (rw.multiclass, Y, P.argmax(axis=1), FOUR),
    "tokens": (rw.multiclass, TOKENS, TOKEN_LOGITS, FOUR | {"scores": "logits", "ignore": -100}),
    "labels": (rw.multilabel, MARKS, P, {"labels": NAMES}),
    "labels of -1 and 1": (rw.multilabel, 2 * MARKS - 1, P, {"labels": NAMES}),
    "masked labels": (
        rw.multilabel,
        MASKED,
        HOLED,
        {"labels": NAMES, "ignore": -100, "missing": "drop"},
    ),
    "images": (rw.binary, PIXELS, HEAT, {"ignore": 255}),
}


def assert_same(found, expected):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys()
        found, expected = list(found.values()), [expected[key] for key in found]
    if isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == (
            pytest.approx(expected, abs=1e-12) if type(expected) is float else expected
        )


def fed(options, truth, scores, spans, **columns):
    accumulator = rw.Accumulator(**options)
    for span in spans:
        accumulator.update(truth[span], scores[span], **{k: v[span] for k, v in columns.items()})
    return accumulator


@pytest.mark.parametrize("design", ["plain", "weighted and clustered"])
@pytest.mark.parametrize("case", CASES)
def test_batches_merges_and_files_give_one_calls_result(case, design, tmp_path):
    evaluate, truth, scores, options = CASES[case]
    rows, columns = np.arange(len(truth)), {}
    if design != "plain":
        columns = {"sample_weight": rows % 7 / 2, "frequency": rows % 2 + 1, "cluster": rows % 5}
    spans = [slice(*ends) for ends in [(0, 0), (0, 1), (1, 3), (3, 8), (8, 10), (10, None)]]
    fed(options, truth, scores, spans[:3], **columns).save(tmp_path / "first")
    second = pickle.loads(pickle.dumps(fed(options, truth, scores, spans[3:], **columns)))
    whole = rw.Accumulator.load(tmp_path / "first").merge(rw.Accumulator(**options)).merge(second)
    found, expected = whole.result(), evaluate(truth, scores, **options, **columns)
    assert (type(found), whole.n_rows) == (type(expected), expected.n_rows)
    assert_same(json.loads(json.dumps(whole.to_dict(), allow_nan=False)), expected.to_dict())
    assert_same(*(each.by(rows % 2).table().to_dict() for each in (found, expected)))


def test_values_are_scikit_learns_however_small_the_batches():
    spans = [slice(row % 90, row % 90 + 1) for row in range(2250)]
    mc, ml = (fed(*given, P, spans).result() for given in ((FOUR, Y), ({"labels": NAMES}, MARKS)))
    assert mc.auc(average=None) == pytest.approx(roc_auc_score(np.eye(4)[Y], P, average=None))
    assert mc.auc("ovo") == pytest.approx(roc_auc_score(Y, P, multi_class="ovo"))
    assert (mc.confusion.matrix == 25 * confusion_matrix(Y, P.argmax(axis=1))).all()
    assert ml.average_precision("micro") == pytest.approx(
        average_precision_score(MARKS, P, average="micro")
    )


def test_results_outlive_later_batches_resets_and_reused_buffers():
    truth, scores = Y.copy(), P.copy()
    accumulator = rw.Accumulator(**FOUR).update(truth, scores)
    truth[:], scores[:] = 0, 0.25
    first = accumulator.result()
    assert accumulator.update(Y, P[::-1]).result().auc() < first.auc() == rw.multiclass(Y, P).auc()
    with pytest.raises(rw.InputError, match="no rows"):
        accumulator.reset().result()
    with pytest.raises(rw.InputError, match="only one class, 0"):
        accumulator.update([], []).update(truth, scores).result()
    assert first.n_rows == accumulator.n_rows == 90


def test_named_columns_may_come_in_any_order():
    frame, marks = pd.DataFrame(P, columns=NAMES), pd.DataFrame(MARKS, columns=NAMES)
    mc, ml = rw.Accumulator(classes=NAMES), rw.Accumulator(labels=NAMES)
    for span, order in ((slice(50), NAMES[[1, 2, 0, 3]]), (slice(50, None), NAMES[::-1])):
        mc.update(NAMES[Y][span], frame[span][order])
        ml.update(marks[span][order], frame[span][order[::-1]])
    assert_same(mc.to_dict(), rw.multiclass(NAMES[Y], frame).to_dict())
    assert_same(ml.to_dict(), rw.multilabel(marks, frame).to_dict())


def test_batches_of_different_types_keep_every_score(tmp_path):
    batches = [np.float32(2.0**60), 2**60 + 1, 2**70, np.float64(0.1)]
    accumulator = rw.Accumulator(labels=["a"])
    for mark, score in zip((0, 1, 0, 0), batches, strict=True):
        accumulator.update(np.array([[mark]]), np.array([[score]])).save(tmp_path / "state")
    assert len(rw.Accumulator.load(tmp_path / "state").result()["a"].table()["tp"]) == 5
    narrow = rw.Accumulator(classes=[0, 1]).update([0, 1], np.float32([[0.3, 0.7]] * 2))
    assert narrow.result()[1].at(0.7).tp == 1


def test_earlier_batches_settle_which_axis_holds_the_classes():
    accumulator = rw.Accumulator(**FOUR, scores="logits", ignore=-100).update(TOKENS, TOKEN_LOGITS)
    accumulator.update(TOKENS[:, :4], TOKEN_LOGITS[:, :4])
    truth = np.append(TOKENS, TOKENS[:, :4])
    logits = np.concatenate([LOGITS, TOKEN_LOGITS[:, :4].reshape(-1, 4)])
    assert (
        accumulator.result().auc()
        == rw.multiclass(truth, logits, scores="logits", ignore=-100).auc()
    )


def changed(array, value):
    array = array.astype(np.result_type(array, value))
    array[7] = value
    return array


@pytest.mark.parametrize(
    ("case", "truth", "scores", "columns", "message"),
    [
        ("probabilities", changed(Y, 4), P, {}, "label 4, .* row 7"),
        ("probabilities", changed(Y, -1), P, {}, "label -1, .* row 7"),
        ("probabilities", Y, changed(P, np.nan), {}, "missing value at row 7"),
        ("probabilities", Y, changed(P, 0.26), {}, "sum to 1.04, .* row 7"),
        ("probabilities", Y, changed(P, np.array([2, -1, 0, 0])), {}, "outside 0 to 1 at row 7"),
        ("probabilities", Y, LOGITS, {}, "scores='logits'"),
        ("probabilities", Y, P[:, :3], {}, "4 labels, but y_score has 3 columns"),
        ("probabilities", Y[1:], P, {}, "has 90 rows"),
        ("probabilities", Y, P[:, 1], {}, "one score a row"),
        ("probabilities", Y, Y, {}, "cannot take predicted classes"),
        ("probabilities", Y, P, {"cluster": Y}, "cannot take rows with clusters"),
        ("probabilities", Y, P, {"strata": Y}, "strata need all of them at once"),
        ("probabilities", Y, P, {"sample_weight": changed(Y, -1)}, "negative value"),
        ("logits", Y, changed(LOGITS, np.nan), {}, "missing value at row 7"),
        ("tokens", Y, LOGITS, {}, "holds images, and cannot take rows"),
        ("labels", changed(MARKS, 0.5), P, {}, "value 0.5 at row 7"),
        ("labels", MARKS, changed(P, np.nan), {}, "missing value at row 7"),
        ("labels", 2 * MARKS - 1, P, {}, "pass ignore=-1"),
        ("labels of -1 and 1", MARKS, P, {}, "value 0 at row"),
        ("images", Y % 2, P[:, 0], {}, "holds images, and cannot take rows"),
        ("images", Y, P, {}, r"make an Accumulator\(classes="),
        ("images", changed(PIXELS, 2), HEAT, {}, "third label, 2"),
    ],
)
def test_a_refused_batch_changes_nothing(case, truth, scores, columns, message):
    _, *first, options = CASES[case]
    accumulator = rw.Accumulator(**options).update(*first)
    before = pickle.dumps(accumulator)
    with pytest.raises(rw.InputError, match=message):
        accumulator.update(truth, scores, **columns)
    assert pickle.dumps(accumulator) == before


def test_only_like_accumulators_merge():
    names = ["probabilities", "logits", "text", "predicted classes", "labels", "labels of -1 and 1"]
    cases = [CASES[name][1:] for name in (*names, "images")] + [(Y % 2, P[:, 0], {})]
    accumulators = [rw.Accumulator(**options).update(*batch) for *batch, options in cases]
    for first in accumulators:
        before = pickle.dumps(first)
        for second in (each for each in accumulators if each is not first):
            with pytest.raises(rw.InputError, match=r"(?i)cannot (merge|take)"):
                first.merge(second)
        assert pickle.dumps(first) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": 10}, r"classes=range\(10\)"),
        ({"classes": [1]}, "at least two"),
        ({"labels": ["a", "a"]}, "repeats"),
        (FOUR | {"labels": range(4)}, "only one of these"),
        (FOUR | {"direction": "lower"}, "only one of these"),
        (FOUR | {"scores": "logit"}, "not known"),
        ({"scores": "logits"}, "ranked as they are"),
    ],
)
def test_options_are_checked_before_any_batch(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.Accumulator(**options)


@pytest.mark.parametrize(
    "changes",
    [
        {"truth": Y + 1},
        {"truth": Y[1:]},
        {"kept_scores": P.T[:3]},
        {"kept_scores": HOLED.T},
        {"rows": 89},
        {"kind": "labels"},
        {"shapes": [[3, 3]]},
    ],
)
def test_a_file_that_contradicts_itself_is_refused(changes, tmp_path):
    rw.Accumulator(**FOUR).update(Y, P).save(tmp_path / "state.npz")
    rewrite(tmp_path / "state.npz", **changes)
    with pytest.raises(rw.InputError, match="damaged"):
        rw.Accumulator.load(tmp_path / "state.npz")


@pytest.mark.parametrize("stream", [rw.Accumulator, rw.Sketch])
def test_streams_of_two_classes_ignore_labels_after_loading_and_resetting(stream, tmp_path):
    stream(ignore=255).update(np.array([255]), np.array([0.5])).save(tmp_path / "state")
    loaded = stream.load(tmp_path / "state").update([0, 1], [0.9, 0.1]).reset()
    for truth, scores in zip(PIXELS, HEAT, strict=True):
        loaded.update(truth.ravel(), scores.ravel())
    auc = loaded.result().auc() if stream is rw.Accumulator else loaded.auc_bounds().low
    assert auc == pytest.approx(roc_auc_score(PIXELS[PIXELS < 2], HEAT[PIXELS < 2]))
    assert rw.Sketch(ignore=255).update(PIXELS, HEAT).auc_bounds().high == pytest.approx(auc)


def test_files_of_version_2_still_open():
    saved = rw.Accumulator.load(Path(__file__).parent / "saved/accumulator-2.npz")
    assert saved.update([1], np.float32([0.7])).result().at(0.7).tp == 2


def test_tensors():
    torch = pytest.importorskip("torch")
    truth, logits = torch.tensor(Y), torch.tensor(LOGITS, requires_grad=True).bfloat16()
    for scores, kind in ((logits, "logits"), (logits.softmax(1), None)):
        accumulator = fed(FOUR | {"scores": kind}, truth, scores, [slice(40), slice(40, None)])
        assert_same(accumulator.to_dict(), rw.multiclass(truth, scores, scores=kind).to_dict())
    assert accumulator.result()[0].best().form.precision == "bfloat16"


def test_a_batch_of_named_columns_may_have_no_row_left():
    seen = rw.Accumulator(classes=["cat", "dog"])
    seen.update(np.array(["cat"]), {"dog": [0.5], "cat": [0.5]}, frequency=[0])
    seen.update(["dog", "cat"], {"dog": [0.8, 0.3], "cat": [0.2, 0.7]})
    assert (seen.n_rows, seen.result().auc()) == (2, 1)
