import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

import rocwise as rw
from rocwise.sklearn import ThresholdClassifier

X, y = make_classification(300, 6, weights=[0.75], flip_y=0.1, random_state=0)


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    """Threads only slow such small fits down."""
    with threadpool_limits(1):
        yield


@parametrize_with_checks(
    [ThresholdClassifier(LogisticRegression()), ThresholdClassifier(RidgeClassifier(), threshold=0)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {"goal": "f1", "prevalence": 0.1},
        {"goal": "specificity", "at_least": {"sensitivity": 0.9}, "confidence": 0.95},
        {"goal": "sensitivity", "at_most": {"flagged": 40}},
        {"goal": rw.cost(fp=1, fn=np.abs(X[:, 0]) * 5)},
        {"goal": lambda tp, fp, fn, tn: min(tp, tn)},
    ],
)
def test_the_threshold_comes_from_out_of_fold_scores(options):
    folds = StratifiedKFold(3)
    model = ThresholdClassifier(LogisticRegression(), cv=folds, **options).fit(X, y)
    scores = cross_val_predict(LogisticRegression(), X, y, cv=folds, method="predict_proba")
    assert model.threshold_ == rw.binary(y, scores[:, 1]).best(**options).threshold
    final = LogisticRegression().fit(X, y).predict_proba(X)[:, 1]
    assert np.array_equal(model.predict(X), final >= model.threshold_)


def test_a_model_that_memorises_is_not_flattered():
    model = ThresholdClassifier(RandomForestClassifier(10, random_state=0)).fit(
        X, np.arange(300) % 2
    )
    assert model.cutoff_.value < 0.2


def test_groups_stay_in_one_fold():
    rows = np.arange(300).repeat(3)
    model = ThresholdClassifier(RandomForestClassifier(10, random_state=0), cv=3)
    assert model.fit(X[rows], rows % 2).cutoff_.value > 0.5
    assert model.fit(X[rows], rows % 2, groups=rows).cutoff_.value < 0.2


@pytest.mark.parametrize("positive", ["fraud", "legit"])
@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_a_fitted_model_is_left_as_it_is(positive, method):
    labels = np.where(y, "fraud", "legit")
    fitted = LogisticRegression().fit(X[:150], labels[:150])
    before = fitted.coef_.copy()
    options = {"goal": "f1", "positive": positive, "response_method": method}
    for model in (
        ThresholdClassifier(FrozenEstimator(fitted), **options),
        ThresholdClassifier(fitted, cv="prefit", **options),
    ):
        predicted = model.fit(X[150:], labels[150:]).predict(X[150:])
        assert rw.confusion(labels[150:], predicted, positive) == model.cutoff_.confusion
        assert model.cutoff_.confusion.youden > 0.3
    assert np.array_equal(fitted.coef_, before)


@pytest.mark.parametrize("positive", [0, 1])
def test_flagging_nobody(positive):
    goal = {"goal": "sensitivity", "at_most": {"flagged": 0}, "positive": positive}
    model = ThresholdClassifier(LogisticRegression(), **goal).fit(X, y)
    assert model.threshold_ is None
    assert positive not in model.predict(1000 * X)
    assert rw.binary(y, model.decision_function(X)).auc() > 0.7


def test_pipelines_grid_searches_and_data_frames():
    frame = pd.DataFrame(X, index=np.arange(300)[::-1], columns=list("abcdef"))
    pipeline = make_pipeline(StandardScaler(), ThresholdClassifier(LogisticRegression(), cv=3))
    grid = {
        "thresholdclassifier__goal": ["ppv", "f1"],
        "thresholdclassifier__estimator__tol": [1e-4, 1e-3],
    }
    search = GridSearchCV(pipeline, grid, scoring="f1", cv=3).fit(frame, y)
    assert search.best_params_["thresholdclassifier__goal"] == "f1"
    inner = make_pipeline(StandardScaler(), LogisticRegression())
    model = ThresholdClassifier(inner, probabilities=True).fit(frame, y, sample_weight=1 + 9 * y)
    assert list(model.feature_names_in_) == list("abcdef")
    assert model.predict_proba(frame)[:, 1].mean() > 0.5
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(frame), model.predict(frame))


@pytest.mark.parametrize(
    "cv", [TimeSeriesSplit(2), RepeatedStratifiedKFold(n_repeats=2, random_state=0)]
)
def test_folds_that_test_rows_never_or_twice(cv):
    goal = {"goal": "sensitivity", "at_most": {"flagged": 60}}
    model = ThresholdClassifier(LogisticRegression(), cv=cv, **goal).fit(X, y)
    assert 0.17 < model.cutoff_.confusion.flagged_share <= 0.2


def test_a_precomputed_kernel():
    plain = ThresholdClassifier(SVC(kernel="linear")).fit(X, y)
    kernel = ThresholdClassifier(SVC(kernel="precomputed")).fit(X @ X.T, y)
    assert kernel.threshold_ == pytest.approx(plain.threshold_, abs=0.01)


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"goal": "f1"}, np.where(y, "fraud", "legit"), "Say which is the positive class"),
        ({"threshold": 0.2}, np.where(y, "fraud", "legit"), "Say which is the positive class"),
        ({"threshold": 30}, y, "the scores are probabilities"),
        ({"threshold": 0.3, "goal": "f1"}, y, "only one of them"),
        ({"cv": "prefit"}, y, "not fitted"),
        ({"goal": rw.cost(fn=[1, 2])}, y, "has 2 rows"),
    ],
)
def test_refusals(options, labels, message):
    with pytest.raises(ValueError, match=message):
        ThresholdClassifier(LogisticRegression(), **options).fit(X, labels)
