"""The scorer in each place of scikit-learn that takes one gives what scikit-learn's own does."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn import metrics
from sklearn import model_selection as selection
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegressionCV, RidgeClassifier, RidgeCV
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB

import rocwise as rw
from rocwise.sklearn import scorer

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
Y = (X[:, 0] + RNG.normal(size=120) > 0.4).astype(int)
WORDS = np.where(Y, "case", "control")
GRID = {"var_smoothing": [1e-9, 1.0]}
SEEDED = {"random_state": 0}


def _halving(scoring):
    search = selection.HalvingGridSearchCV(GaussianNB(), GRID, scoring=scoring, cv=2, **SEEDED)
    return search.fit(X, Y).cv_results_["mean_test_score"]


def _logistic(scoring):
    model = LogisticRegressionCV(Cs=2, cv=2, l1_ratios=(0,), use_legacy_attributes=False)
    return model.set_params(scoring=scoring).fit(X, Y).scores_


def _early_stopping(scoring):
    model = HistGradientBoostingClassifier(max_iter=3, early_stopping=True, **SEEDED)
    return model.set_params(scoring=scoring).fit(X, Y).validation_score_


def _elimination(scoring):
    return RFECV(RidgeClassifier(), cv=2, scoring=scoring).fit(X, Y).cv_results_["mean_test_score"]


def _sequential(scoring):
    return SequentialFeatureSelector(GaussianNB(), cv=2, scoring=scoring).fit(X, Y).support_


def _importance(scoring):
    model = GaussianNB().fit(X, Y)
    return permutation_importance(model, X, Y, scoring=scoring, **SEEDED).importances


def _permutations(scoring):
    options = {"cv": 2, "n_permutations": 2, "scoring": scoring}
    return selection.permutation_test_score(GaussianNB(), X, Y, **options)[1]


def _learning(scoring):
    return selection.learning_curve(GaussianNB(), X, Y, train_sizes=[30], scoring=scoring)[2]


@pytest.mark.parametrize(
    "host",
    [
        _halving,
        _logistic,
        _early_stopping,
        _elimination,
        _sequential,
        _importance,
        _permutations,
        _learning,
    ],
)
@pytest.mark.parametrize(("ours", "theirs"), [("auc", "roc_auc"), ("f1", "f1")])
def test_every_host(host, ours, theirs):
    np.testing.assert_allclose(host(scorer(ours)), host(theirs), atol=1e-12)


def test_ridge_regression_by_leaving_one_out():
    ours, theirs = (
        RidgeCV(scoring=each).fit(X[:, 1:], X[:, 0]).best_score_
        for each in (scorer("mae"), "neg_mean_absolute_error")
    )
    assert ours == pytest.approx(theirs)


def test_a_curves_axis_is_named_after_the_measure():
    options = {"param_name": "var_smoothing", "param_range": [0.1, 1], "cv": 2}
    shown = selection.ValidationCurveDisplay.from_estimator(
        GaussianNB(), X, Y, scoring=scorer("log_loss"), **options
    )
    assert shown.score_name == "Negative log loss"


def tuned(scoring, y=Y, **params):
    tuner = TunedThresholdClassifierCV(GaussianNB(), scoring=scoring, cv=2, thresholds=20)
    return tuner.fit(X, y, **params)


@pytest.mark.parametrize(
    ("ours", "theirs", "y"),
    [
        (scorer("f1"), "f1", Y),
        (scorer("mcc"), "matthews_corrcoef", Y),
        (scorer("balanced_accuracy"), "balanced_accuracy", np.where(Y, "b", "a")),
        (scorer("f1", average="macro"), "f1_macro", Y),
        (
            scorer("f1", positive="case"),
            metrics.make_scorer(metrics.f1_score, pos_label="case"),
            WORDS,
        ),
    ],
)
def test_a_rate_tunes_a_threshold(ours, theirs, y):
    ours, theirs = pickle.loads(pickle.dumps(tuned(ours, y))), tuned(theirs, y)
    assert ours.best_threshold_ == theirs.best_threshold_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_the_tuned_threshold_is_never_silently_that_of_the_negative_class():
    with pytest.raises(rw.InputError, match="positive='case'"):
        tuned(scorer("f1"), WORDS)


def test_tuning_passes_over_undefined_rates_and_lowers_errors():
    assert 0.8 < tuned(scorer("npv")).best_score_ <= 1
    assert tuned(scorer("fdr")).best_score_ == pytest.approx(tuned("precision").best_score_ - 1)


def test_tuning_with_routed_weights():
    weights = RNG.random(len(Y))
    with sklearn.config_context(enable_metadata_routing=True):
        model = GaussianNB().set_fit_request(sample_weight=False)
        f1 = metrics.make_scorer(metrics.f1_score).set_score_request(sample_weight=True)
        ours, theirs = (
            TunedThresholdClassifierCV(model, scoring=each, cv=2, thresholds=20)
            .fit(X, Y, sample_weight=weights)
            .best_score_
            for each in (scorer("f1"), f1)
        )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize("scoring", [scorer("auc"), scorer("f1", threshold=0.3)])
def test_what_no_threshold_changes_cannot_tune_one(scoring):
    with pytest.raises(rw.InputError, match="ThresholdClassifier"):
        tuned(scoring)
