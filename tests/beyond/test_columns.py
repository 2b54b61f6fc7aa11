"""A column goes to its own class, or the doubt is refused with a remedy that works."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

GRADES = ["low", "mid", "high"]


def perfect(columns, count):
    return np.eye(count)[np.tile(columns, 20)]


@pytest.mark.parametrize("kind", [int, float, str])
@pytest.mark.parametrize(
    "labels",
    [[0, 1, -100], [0, 1, 255], [1, 2, 99], [0, 1, -1], [0, 2, -1], [0, 1, -100, 255], [0, -100]],
)
def test_a_stray_code_takes_no_column(labels, kind):
    truth = [kind(label) for label in labels] * 20
    scores = perfect([label if 0 <= label < 3 else 0 for label in labels], len(labels))
    with pytest.raises(rw.InputError, match="code for rows to ignore"):
        rw.multiclass(truth, scores)
    count = len(labels)
    assert rw.multiclass(truth, perfect(range(count), count), truth[:count]).auc() == 1


@pytest.mark.parametrize(
    "labels", [[1, 255], [1, -100, 255], [0, 1, 9], ["0", "2", "ignore"], ["0", "1", "-"]]
)
def test_strays_beside_few_classes(labels):
    scores = perfect([int(labels[0])] * len(labels), len(labels))
    with pytest.raises(rw.InputError, match="code for rows to ignore"):
        rw.multiclass(labels * 20, scores)


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 0, 1],
        [-1, 1],
        [0, 255],
        [1, 7],
        [1, 2, 3],
        [10, 20, 30],
        [1, 2, 3, 5, 6, 7],
        [-5, 0, 5],
        [1, 3, 7],
        [0, 1, 8],
        [-2, 0, 2],
    ],
)
def test_other_numbers_are_classes_in_sorted_order(labels):
    assert rw.multiclass(labels * 20, perfect(range(len(labels)), len(labels))).auc() == 1


def test_labels_without_a_zero_must_show_where_they_start():
    assert rw.multiclass([1, 2] * 20, perfect([1, 2], 3)).auc() == 1
    with pytest.raises(rw.InputError, match="from 0 or from 1"):
        rw.multiclass([1, 2] * 20, perfect([0, 1], 3))


@pytest.mark.parametrize("pattern", ["{}", "class{}", "{}.5"])
def test_numbers_as_text_have_two_orders(pattern):
    labels = [pattern.format(number) for number in range(12)]
    with pytest.raises(rw.InputError, match=r"sorted.*order of their numbers"):
        rw.multiclass(labels, np.eye(12))
    assert rw.multiclass(labels, np.eye(12), labels).auc() == 1
    assert rw.multiclass(labels, pd.DataFrame(np.eye(12), columns=labels)).auc() == 1
    assert rw.multiclass(labels[:10], np.eye(10)).auc() == 1


def dictionary(labels, categories):
    return pa.DictionaryArray.from_arrays([categories.index(each) for each in labels], categories)


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical,
        lambda labels, categories: pd.Series(pd.Categorical(labels, categories, ordered=True)),
        lambda labels, categories: pd.DataFrame({"y": pd.Categorical(labels, categories)}),
        lambda labels, categories: pl.Series(labels, dtype=pl.Enum(categories)),
        dictionary,
        lambda *arguments: pa.chunked_array([dictionary(*arguments)]),
        lambda *arguments: pd.Series(pd.arrays.ArrowExtensionArray(dictionary(*arguments))),
    ],
)
def test_a_categorical_has_an_order_of_its_own(column):
    for rows in (3, 2):
        with pytest.raises(rw.InputError, match=r"'high', 'low', 'mid'.*'low', 'mid', 'high'"):
            rw.multiclass(column(GRADES[:rows], GRADES), np.eye(3)[:rows])
    assert rw.multiclass(column(GRADES, GRADES), np.eye(3), GRADES).auc() == 1
    assert (
        rw.multiclass(column(GRADES, GRADES), dict(zip(GRADES, np.eye(3), strict=True))).auc() == 1
    )
    unused = rw.multiclass(column(["b", "c"], ["a", "b", "c"]), np.eye(3)[1:])
    assert (unused.classes, unused.auc()) == (["a", "b", "c"], 1)


@pytest.mark.parametrize("names", [["p2", "p0", "p1"], ["p_mid", "p_lo", "p_hi"]])
def test_names_that_hint_at_another_order_are_refused(names):
    with pytest.raises(rw.InputError, match="names suggest"):
        rw.multiclass(["middle", "lower", "higher"], pd.DataFrame(np.eye(3), columns=names))


@pytest.fixture
def logits():
    noise = np.random.default_rng(0).random((60, 3))
    return np.tile([0, 1, 2], 20), 5 * perfect([0, 1, 2], 3) + noise


@pytest.mark.parametrize("scores", ["logits", "independent"])
@pytest.mark.parametrize("pattern", ["{}", "logit_{}", "p{}"])
@pytest.mark.parametrize("labels", [[0, 1, 2], GRADES])
def test_a_stray_column_is_no_class(logits, labels, pattern, scores):
    truth, names = np.array(labels)[logits[0]], [pattern.format(label) for label in labels]
    frame = pd.DataFrame(logits[1], columns=names)
    with pytest.raises(rw.InputError, match="'age'"):
        rw.multiclass(truth, frame.assign(age=np.linspace(20, 80, 60)), scores=scores)
    some = logits[0] < 2
    classes = labels if names == GRADES else None
    assert rw.multiclass(truth[some], frame[some], classes, scores).auc() == 1


def test_ids_show_among_unnamed_logits(logits):
    truth, rows = logits
    with pytest.raises(rw.InputError, match=r"column 0 .* whole numbers"):
        rw.multiclass(truth, np.c_[np.arange(60), rows], scores="logits")
    for lawful in (rows - rows[:, :1], rows.round()):
        assert rw.multiclass(truth, lawful, scores="logits").auc() == 1


def test_the_command_refuses_the_same(logits, tmp_path):
    def report(truth, *names):
        frame.assign(y=truth).to_csv(tmp_path / "a.csv", index=False)
        line = ["report", str(tmp_path / "a.csv"), "--truth", "y", "--multiclass"]
        line += ["--scores-are", "logits", *(f"--score={name}" for name in names)]
        result = CliRunner().invoke(app, line, catch_exceptions=False)
        assert "classes=" not in result.output
        return result.exit_code

    truth, rows = logits
    frame = pd.DataFrame(np.c_[rows, rows], columns=[*GRADES, *"abc"]).assign(id=range(60))
    assert report(np.array(GRADES)[truth], *GRADES) == report(truth, *"abc") == 0
    assert report(np.array(GRADES)[truth], "id", *GRADES) == 2
    assert report(np.array([0, 1, -100])[truth], *"abc") == 2
    assert report(np.array(["c1", "c2", "c10"])[truth], *"abc") == 2


def test_unnamed_labels_follow_the_list_or_the_other_side():
    truth = pd.DataFrame(np.eye(3), columns=list("abc"))
    assert rw.multilabel(truth, np.eye(3)[:, ::-1], labels=list("cba")).auc() == 1
    numbers = [str(number) for number in range(12)]
    dummies = pd.get_dummies(numbers)
    for arguments in ((dummies, np.eye(12)), (np.eye(12), dummies)):
        with pytest.raises(rw.InputError, match="labels="):
            rw.multilabel(*arguments)
        assert rw.multilabel(*arguments, labels=numbers).auc() == 1
    assert rw.multilabel(dummies, dummies).auc() == 1


def paired(first, second):
    return rw.compare(first, second, paired=True)


def test_paired_estimates_need_one_truth():
    generator = np.random.default_rng(0)
    marks, scores = generator.random((40, 3)) < 0.5, generator.random((40, 3))
    other = marks.copy()
    marks[0], other[0] = (1, 1, 0), (0, 0, 1)
    for measure in (lambda ml: ml.auc(), lambda ml: ml.auc("samples"), lambda ml: ml.auc("micro")):
        with pytest.raises(rw.InputError, match="differ in their rows, labels"):
            paired(*(measure(rw.multilabel(truth, scores)) for truth in (marks, other)))
    turned = rw.multilabel(marks[:, ::-1], scores[:, ::-1], labels=[2, 1, 0])
    assert abs(paired(rw.multilabel(marks, scores).auc(), turned.auc()).difference) < 1e-12

    truth = generator.integers(0, 3, 40)
    first, moved, renamed = (
        rw.multiclass(labels, scores, scores="independent")
        for labels in (truth, (truth + 1) % 3, np.array(GRADES)[truth])
    )
    for measure in (lambda mc: mc.auc(), lambda mc: mc.top_k(), lambda mc: mc.confusion.f1):
        with pytest.raises(rw.InputError, match="differ in their rows, labels"):
            paired(measure(first), measure(moved))
        assert 0 < paired(measure(first), measure(renamed)).p_value <= 1

    outcome = scores[:, 0]
    with pytest.raises(rw.InputError, match="differ in their rows, labels"):
        paired(*(rw.regression(each, scores[:, 1]).mae() for each in (outcome, 2 * outcome)))
