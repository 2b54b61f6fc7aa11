"""Early stopping in LightGBM and XGBoost keeps the round at which the measure is best."""

import pickle
import subprocess
import sys

import lightgbm as lgb
import numpy as np
import pytest
import xgboost as xgb
from sklearn import metrics

import rocwise as rw
from rocwise.boosting import lightgbm_metric, xgboost_metric

RNG = np.random.default_rng(1)
X, W = RNG.normal(size=(900, 4)), RNG.lognormal(size=900)
NUMBER = X[:, :3].sum(axis=1) + RNG.normal(size=900)
Y, THREE = (NUMBER > 0.7).astype(int), np.digitize(NUMBER, [-1, 1])
FIT, HELD = slice(500), slice(500, None)
LIGHT = {"metric": "None", "verbose": -1, "n_jobs": 1, "num_leaves": 3, "learning_rate": 0.4}
EXTREME = {"n_jobs": 1, "max_depth": 2, "learning_rate": 0.4}
ROUNDS, PATIENCE = 40, 4


def lightgbm_native(y, *measure, **options):
    many = {"objective": "multiclass", "num_class": 3} if y.max() > 1 else {"objective": "binary"}
    data, held = lgb.Dataset(X[FIT], y[FIT]), lgb.Dataset(X[HELD], y[HELD], weight=W[HELD])
    log, metric = {}, lightgbm_metric(*measure, **options)
    callbacks = [lgb.early_stopping(PATIENCE, verbose=False), lgb.record_evaluation(log)]
    model = lgb.train(LIGHT | many, data, ROUNDS, [held], feval=metric, callbacks=callbacks)
    return log["valid_0"][metric.__name__], model.best_iteration - 1, model.predict(X[HELD])


def lightgbm_estimator(y, *measure, **options):
    metric = lightgbm_metric(*measure, **options)
    held = {"eval_X": X[HELD], "eval_y": y[HELD], "eval_sample_weight": [W[HELD]]}
    model = lgb.LGBMClassifier(n_estimators=ROUNDS, early_stopping_round=PATIENCE, **LIGHT)
    model.fit(X[FIT], y[FIT], eval_metric=metric, **held)
    log = model.evals_result_["valid_0"][metric.__name__]
    return log, model.best_iteration_ - 1, model.booster_.predict(X[HELD])


def xgboost_native(y, *measure, **options):
    many = {"objective": "multi:softprob", "num_class": 3}
    params = EXTREME | (many if y.max() > 1 else {"objective": "binary:logistic"})
    data, held = xgb.DMatrix(X[FIT], y[FIT]), xgb.DMatrix(X[HELD], y[HELD], weight=W[HELD])
    log, metric = {}, xgboost_metric(*measure, **options)
    stopping = {"early_stopping_rounds": PATIENCE, "evals_result": log, "verbose_eval": False}
    model = xgb.train(params, data, ROUNDS, evals=[(held, "v")], custom_metric=metric, **stopping)
    scores = model.predict(held, iteration_range=(0, model.best_iteration + 1))
    return log["v"][metric.__name__], model.best_iteration, scores


def xgboost_estimator(y, *measure, **options):
    metric = xgboost_metric(*measure, **options)
    stopping = {"n_estimators": ROUNDS, "early_stopping_rounds": PATIENCE, "eval_metric": metric}
    held = {"eval_set": [(X[HELD], y[HELD])], "sample_weight_eval_set": [W[HELD]]}
    model = xgb.XGBClassifier(**stopping, **EXTREME).fit(X[FIT], y[FIT], verbose=False, **held)
    scores = pickle.loads(pickle.dumps(model)).predict_proba(X[HELD])
    log = model.evals_result()["validation_0"][metric.__name__]
    return log, model.best_iteration, scores[:, 1] if scores.shape[1] == 2 else scores


def weighted(function, **options):
    return lambda y, scores: function(y, scores, sample_weight=W[HELD], **options)


@pytest.mark.parametrize(
    "train", [lightgbm_native, lightgbm_estimator, xgboost_native, xgboost_estimator]
)
@pytest.mark.parametrize(
    ("y", "measure", "options", "reference", "best"),
    [
        (Y, "standardized_auc@fpr=0:0.2", {}, weighted(metrics.roc_auc_score, max_fpr=0.2), max),
        (Y, "brier", {}, weighted(metrics.brier_score_loss), min),
        (
            Y,
            "average_precision",
            {"positive": 0},
            lambda y, scores: weighted(metrics.average_precision_score)(1 - y, -scores),
            max,
        ),
        (  # At first nobody is flagged, and the precision is undefined.
            Y,
            "precision",
            {"threshold": 0.65},
            lambda y, scores: weighted(metrics.precision_score)(y, scores >= 0.65),
            max,
        ),
        (
            THREE,
            "auc",
            {"average": "weighted"},
            weighted(metrics.roc_auc_score, multi_class="ovr", average="weighted"),
            max,
        ),
    ],
)
def test_the_best_round_is_kept(train, y, measure, options, reference, best):
    log, kept, scores = train(y, measure, **options)
    assert kept > 0
    assert log[kept] == best(log) == pytest.approx(reference(y[HELD], scores), abs=2e-6)


def prediction_error(ev):
    return ev.brier()


def test_xgboost_is_not_misled_by_a_name():
    log, kept, _ = xgboost_estimator(Y, prediction_error, better="lower")
    assert log[kept] == min(log) < log[0]
    with pytest.raises(rw.InputError, match="better='lower'"):
        xgboost_estimator(Y, prediction_error)


def test_several_labels_and_a_numeric_outcome():
    labels = (X[:, :3] + RNG.normal(size=(900, 3)) > 0).astype(int)
    for kind, y, measure, reference in (
        (xgb.XGBClassifier, labels, "auc", metrics.roc_auc_score),
        (xgb.XGBRegressor, NUMBER, "mae", metrics.mean_absolute_error),
    ):
        model = kind(n_estimators=2, eval_metric=xgboost_metric(measure), **EXTREME)
        log = model.fit(X, y, eval_set=[(X, y)], verbose=False).evals_result()["validation_0"]
        scores = getattr(model, "predict_proba", model.predict)(X)
        assert log[measure][-1] == pytest.approx(reference(y, scores), abs=2e-6)


@pytest.mark.parametrize("positive", [0, 1])
def test_the_margins_of_an_objective_of_ones_own(positive):
    _, value, _ = lightgbm_metric("log_loss", scores="logits", positive=positive)(Y, X[:, 0])
    assert value == pytest.approx(metrics.log_loss(Y, 1 / (1 + np.exp(-X[:, 0]))))


def test_an_average_over_two_classes():
    scores = 1 / (1 + np.exp(-X[:, 0]))
    _, value, _ = lightgbm_metric("f1", average="macro")(Y, scores)
    assert value == pytest.approx(metrics.f1_score(Y, scores > 0.5, average="macro"))


def test_refusals():
    with pytest.raises(rw.InputError, match="'case' is positive=0"):
        lightgbm_metric("average_precision", positive="case")
    with pytest.raises(rw.InputError, match="depends on a cut"):
        lightgbm_metric("f1")([0, 1], [0.2, 0.7])
    with pytest.raises(rw.InputError, match="scores='logits'"):
        lightgbm_metric("log_loss")([0, 1], [-0.2, 0.7])
    with pytest.raises(rw.InputError, match="multi:softprob"):
        xgboost_metric()([0, 1, 2], [0, 2, 2])


def test_a_plain_float_without_any_of_the_libraries():
    script = """
import sys
sys.modules.update(sklearn=None, lightgbm=None, xgboost=None)
from rocwise.boosting import xgboost_metric
print(repr(xgboost_metric()([0, 1, 1], [2, 1, 3])))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0.5\n"


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), (0.0, 1.0)])
def test_one_metric_follows_a_data_set_whose_labels_and_weights_change(labels):
    data, metric = xgb.DMatrix(X), xgboost_metric()
    for y, weights in (Y, None), (1 - Y, None), (Y, W):
        data.set_info(label=np.take(labels, y), weight=weights)
        expected = metrics.roc_auc_score(y, X[:, 0], sample_weight=weights)
        assert metric(X[:, 0], data)[1] == pytest.approx(expected)
