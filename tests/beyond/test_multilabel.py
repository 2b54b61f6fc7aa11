import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk

import rocwise as rw


def simulated(seed=0, rows=30):
    generator = np.random.default_rng(seed)
    truth = (generator.random((rows, 4)) < [0.2, 0.4, 0.5, 0.7]).astype(int)
    truth[:4] = np.eye(4)
    truth = truth[truth.any(axis=1) & ~truth.all(axis=1)]
    return truth, (truth + generator.normal(size=truth.shape)).round(1)


@given(
    st.integers(0, 10**6), st.sampled_from(["macro", "weighted", "micro", "samples"]), st.booleans()
)
def test_equals_sklearn(seed, average, weighted):
    truth, scores = simulated(seed, 15)
    weight = np.random.default_rng(seed).uniform(0.1, 3, len(truth)) if weighted else None
    ml = rw.multilabel(truth, scores, sample_weight=weight)
    for ours, theirs in (
        (ml.auc, sk.roc_auc_score),
        (ml.average_precision, sk.average_precision_score),
    ):
        expected = theirs(truth, scores, average=average, sample_weight=weight)
        assert ours(average) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        pd.DataFrame,
        np.ndarray.tolist,
        lambda truth: truth == 1,
        lambda truth: 2.0 * truth - 1,
    ],
)
def test_every_form_of_truth_gives_the_same(form):
    truth, scores = simulated()
    assert rw.multilabel(form(truth), scores).auc() == rw.multilabel(truth, scores).auc()


def test_columns_are_matched_by_name():
    truth, scores = (pd.DataFrame(part, columns=list("abcd")) for part in simulated())
    expected = rw.multilabel(truth.to_numpy(), scores.to_numpy(), labels=list("abcd"))
    shuffled = rw.multilabel(truth, scores[list("cadb")].add_prefix("p_"))
    assert {k: ev.auc() for k, ev in shuffled.items()} == {
        k: ev.auc() for k, ev in expected.items()
    }
    with pytest.raises(rw.InputError, match="none for 'd'"):
        rw.multilabel(truth, scores.rename(columns={"d": "e"}))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["is_cat", "is_cow", "is_dog"], ["p_dog", "p_cow", "p_cat"]),
        (["cat_true", "cow_true", "dog_true"], ["Dog", "Cow", "Cat"]),
        (["y1", "y2", "y12"], ["p12", "p2", "p1"]),
        ([0, 1, 2], [2, 1, 0]),
    ],
)
def test_truth_and_scores_may_each_have_their_own_affixes(labels, names):
    truth, scores = np.eye(3), np.eye(3)[:, ::-1]
    ml = rw.multilabel(pd.DataFrame(truth, columns=labels), pd.DataFrame(scores, columns=names))
    assert (ml.auc(average=None).tolist(), ml.labels) == ([1, 1, 1], labels)


def test_names_that_match_nothing_get_a_note():
    truth, scores = (pd.DataFrame(np.eye(3), columns=list(names)) for names in ("abc", "xyz"))
    assert "were taken as 'a', 'b', 'c'" in rw.multilabel(truth, scores).notes[0]
    assert rw.multilabel(pd.DataFrame(np.eye(3)), scores).labels == list("xyz")


def test_labels_and_rows_with_nothing_to_rank_are_left_out():
    ml = rw.multilabel([[1, 0, 1], [0, 0, 1]], [[3, 2, 1], [1, 2, 3]])
    assert ml.auc() == 1
    assert ml.table()["reason"].tolist() == ["", "no positive rows", "no negative rows"]
    assert "over 1 of 3 labels" in ml.notes[0]
    assert rw.multilabel([[1, 0], [0, 0], [1, 1]], [[2, 1], [1, 2], [1, 2]]).auc("samples") == 1


def test_rates_at_a_cut_for_each_label():
    truth, scores = simulated()
    table = rw.multilabel(truth, scores).table("f1", threshold=0.5)
    assert table["f1"] == pytest.approx(sk.f1_score(truth, scores >= 0.5, average=None))


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ([[1, 0], [0, 2]], "the value 2 at row 1"),
        (sparse.csr_array([[1, 0], [0, 0.5]]), "the value 0.5 at row 1"),
        ([[1, 0, 0], [0, 1, 0]], "3 columns, but y_score has 2"),
        ([[1, 0], [1, 0]], "No label has both"),
        ([[1, 0], [None, 1]], "missing value at row 1"),
        ([0, 1], "shape"),
    ],
)
def test_bad_input_is_explained(truth, message):
    with pytest.raises(rw.InputError, match=message):
        rw.multilabel(truth, np.eye(2))
