"""Scorers and boosters' metrics beside the built-in ones, and each file format beside CSV."""

import tempfile
from functools import partial
from pathlib import Path

import data
import numpy as np
import polars as pl
from race import heading, race

import rocwise as rw


def scorers():
    """A scorer on one fold, with the model's prediction"""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import get_scorer

    from rocwise.sklearn import scorer

    heading(scorers.__doc__)
    for rows in (200, 200_000):
        y, scores = data.binary(rows)
        fold = LogisticRegression().fit(scores[:, None], y), scores[:, None], y
        for ours, theirs in ("auc", "roc_auc"), ("log_loss", "neg_log_loss"), ("f1", "f1"):
            peer = {"scikit-learn": partial(get_scorer(theirs), *fold)}
            race(f"`{ours}`, {rows:,} rows", partial(scorer(ours), *fold), peer)


def _lightgbm(X, y, metric):
    import lightgbm

    train = lightgbm.Dataset(X[:2000], y[:2000])
    options = {"objective": "binary", "metric": "None" if metric else "auc", "verbose": -1}
    booster = lightgbm.Booster(options, train)
    booster.add_valid(lightgbm.Dataset(X, y, reference=train), "valid")
    for _ in range(20):
        booster.update()
    return lambda: booster.eval_valid(metric)[0][2]


def _xgboost(X, y, metric):
    import xgboost

    train, valid = xgboost.DMatrix(X[:2000], y[:2000]), xgboost.DMatrix(X, y)
    own = {"disable_default_eval_metric": True} if metric else {"eval_metric": "auc"}
    booster = xgboost.Booster({"objective": "binary:logistic"} | own, [train, valid])
    for round_ in range(20):
        booster.update(train, round_)
    evaluate = partial(booster.eval_set, [(valid, "valid")], 0, metric, output_margin=False)
    return lambda: float(evaluate().rpartition(":")[2])


def boosting():
    """The AUC of a validation set in one round of boosting"""
    from rocwise.boosting import lightgbm_metric, xgboost_metric

    heading(boosting.__doc__)
    boosters = ("LightGBM", _lightgbm, lightgbm_metric()), ("XGBoost", _xgboost, xgboost_metric())
    for rows in (500, 20_000, 500_000):
        y, scores = data.binary(rows)
        X = np.column_stack((scores, np.random.default_rng(1).normal(size=(rows, 3))))
        for name, trained, metric in boosters:
            peer = {"built in": trained(X, y, None)}
            race(f"{name}, {rows:,} rows", trained(X, y, metric), peer, tolerance=1e-5)


def _write_formats(frame, folder):
    import pyreadstat

    frame.write_csv(folder / "table.csv")
    frame.write_parquet(folder / "table.parquet")
    frame.write_ipc(folder / "table.feather")
    frame.write_ndjson(folder / "table.jsonl")
    np.savez(folder / "table.npz", **{column.name: column.to_numpy() for column in frame})
    pyreadstat.write_sav(frame, folder / "table.sav")
    pyreadstat.write_dta(frame, folder / "table.dta")
    head = "".join(f"@attribute {name} numeric\n" for name in frame.columns)
    rows = frame.write_csv(include_header=False)
    (folder / "table.arff").write_text(f"@relation table\n{head}@data\n{rows}")
    frame.select("id", "score").write_csv(folder / "scores.csv")
    frame.select("id", "truth").sort("id").write_csv(folder / "truth.csv")


def _auc_of(path, **options):
    return rw.binary(*rw.read(path, ["truth", "score"], **options).values()).auc()


def formats():
    """Reading 200,000 rows and their AUC, against the same table as CSV"""
    heading(formats.__doc__, "Format", "Time", "As CSV", "Ratio")
    y, scores = data.binary(200_000)
    ids = np.random.default_rng(1).permutation(len(y))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_formats(pl.DataFrame({"id": ids, "truth": y.astype(int), "score": scores}), folder)
        plain = {"CSV": partial(_auc_of, folder / "table.csv")}
        for suffix in ("parquet", "feather", "npz", "jsonl", "sav", "dta", "arff"):
            race(suffix, partial(_auc_of, folder / f"table.{suffix}"), plain)
        joined = partial(_auc_of, folder / "scores.csv", join=folder / "truth.csv", on="id")
        race("Two CSV files joined by id", joined, plain)
