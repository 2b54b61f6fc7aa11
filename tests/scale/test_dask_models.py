"""Paired tests, clusters and groups on Dask equal those in memory, with the rows in many ranges."""

import gc
import json
import pickle
from itertools import product

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scale.cases import split_rows

import rocwise as rw
import rocwise.dask
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._command.main import app

ROWS, RANGE = 1500, 500
SCORES, DIRECTION = ["a", "b", "c"], {"c": "lower"}
DESIGNS = {
    "plain": {},
    "weighted": {"sample_weight": "w", "frequency": "f"},
    "clustered": {"cluster": "user", "sample_weight": "w"},
}


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    user = rng.integers(0, 200, ROWS)
    y, shared = rng.random(ROWS) < 0.35, rng.normal(size=200)[user]
    noise = rng.normal(size=(3, ROWS)) + shared
    # One large group, a large one of a single class, and small ones of which one has a single row.
    segment = rng.choice(["big", "s1", "s2", "s3"], ROWS, p=[0.7, 0.1, 0.1, 0.1]).astype(object)
    segment[np.flatnonzero(~y)[:520]], segment[-1] = "clean", "lone"
    columns = {
        "y": np.where(y, "yes", "no"),
        "a": noise[0] + 1.2 * y,
        "b": np.where(noise[1] + y > 0.5, noise[1] + y, 0),  # Zeros crowd one range.
        "c": -(noise[2] + y).round(1),
        "w": rng.lognormal(sigma=0.5, size=ROWS),
        "f": rng.integers(1, 4, ROWS),
    }
    return pd.DataFrame(columns | {"user": [f"u{each}" for each in user], "segment": segment})


@pytest.fixture(scope="module", params=DESIGNS)
def both(request, frame):
    options = DESIGNS[request.param] | {"direction": DIRECTION}
    partitions = dd.from_pandas(frame, npartitions=3)
    large = rocwise.dask.models(partitions, "y", SCORES, by="segment", range_size=RANGE, **options)
    assert isinstance(large["a"], rocwise.dask.LargeBinary)
    return large, rw.models("y", SCORES, data=frame, **options)


def assert_same(ours, theirs):
    """Of plain values, as `to_dict` gives."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = list(ours.values()), list(theirs.values())
    if isinstance(theirs, list):
        for mine, other in zip(ours, theirs, strict=True):
            assert_same(mine, other)
    else:
        is_float = isinstance(theirs, float)
        assert ours == (pytest.approx(theirs, rel=1e-9, abs=1e-12) if is_float else theirs)


def check(both, ask):
    assert_same(*(ask(models).to_dict() for models in both))


@pytest.mark.parametrize("name", ["auc", "average_precision"])
def test_areas(both, name):
    check(both, lambda m: m.table(name, ci=True))
    check(both, lambda m: m.compare(name))
    check(both, lambda m: m.compare(name, against="b", margin=0.02))


@settings(max_examples=8)
@given(split_rows(), st.integers(1, 30), st.sampled_from([None, 2, 7]))
def test_any_partitions_ties_and_clusters(case, range_size, clusters):
    columns, spans = case
    truth, first = columns.pop("y_true"), columns.pop("y_score")
    if clusters:
        columns["cluster"] = np.arange(len(truth)) // 2 % clusters
    scores = {"a": first, "b": np.roll(first, 1)}
    chunks = (tuple(span.stop - span.start for span in spans),)

    def lazily(arrays):
        return {name: da.from_array(each, chunks) for name, each in arrays.items()}

    with dask.config.set(scheduler="synchronous"):
        large = rocwise.dask.models(
            da.from_array(truth, chunks), lazily(scores), **lazily(columns), range_size=range_size
        )
    both = large, rw.models(truth, scores, **columns)
    check(both, lambda m: m.table("auc", "average_precision", ci=True))
    check(both, lambda m: m.compare("average_precision", margin=0.1))


def test_what_follows_from_the_same_influences(both):
    check(both, lambda m: rw.compare(m["a"].gini(), m["c"].gini(), method="delong"))
    check(both, lambda m: rw.compare(m["a"].auc(), m["b"].auc(), scale="ratio", margin=0.1))
    check(both, lambda m: m.leaderboard())
    check(both, lambda m: rw.compare(m["a"].auc(), m["a"].auc()))


def test_losses(frame):
    rows = frame.assign(a=1 / (1 + np.exp(-frame.a)), c=1 / (1 + np.exp(frame.c)))
    options = {"cluster": "user", "sample_weight": "w"}
    large = rocwise.dask.models(
        dd.from_pandas(rows, 2), "y", ["a", "c"], range_size=RANGE, **options
    )
    both = large, rw.models("y", ["a", "c"], data=rows, **options)
    check(both, lambda m: m.table("brier", ci=True))
    check(both, lambda m: m.compare("brier", margin=0.01))


def in_ranges_and_in_memory(rows, scores, **options):
    partitions = dd.from_pandas(rows, 2)
    large = rocwise.dask.models(partitions, "y", scores, range_size=RANGE, **options)
    return large, rw.models("y", scores, data=rows, **options)


def test_one_models_loss_does_not_spoil_those_of_the_others(frame):
    rows = frame.assign(p=1 / (1 + np.exp(-frame.a)), q=1 / (1 + np.exp(frame.c)))
    rows["certain"] = rows.p.round()  # Its log loss is infinite, and "a" has none.
    both = in_ranges_and_in_memory(rows, ["certain", "p", "q", "a"], cluster="user")
    check(both, lambda m: m["p"].log_loss())
    check(both, lambda m: m["certain"].log_loss())
    check(both, lambda m: rw.compare(m["p"].log_loss(), m["q"].log_loss(), margin=0.02))
    check(both, lambda m: rw.compare(m["certain"].log_loss(), m["q"].log_loss()))
    with pytest.raises(rw.InputError, match="needs probabilities"):
        both[0]["a"].log_loss()


def test_losses_in_a_large_group_of_one_class(frame):
    rows = frame.assign(p=1 / (1 + np.exp(-frame.a)), q=1 / (1 + np.exp(frame.c)))
    both = in_ranges_and_in_memory(rows, ["p", "q"])
    check(both, lambda m: m.by("segment")["clean"].compare("brier"))


@pytest.mark.parametrize("name", ["auc", "average_precision"])
def test_models_that_rank_almost_alike(frame, name):
    """The variance of their difference is next to nothing beside their own."""
    rows = frame.assign(same=np.exp(frame.a), near=frame.a, w=frame.w.copy())
    rows.loc[0, ["near", "w"]] = frame.a[0] + 0.5, 1e-5
    both = in_ranges_and_in_memory(rows, ["a", "same", "near"], sample_weight="w")
    for other in ("same", "near"):
        ours, theirs = (m.compare(name, against="a")[other, "a"] for m in both)
        assert ours.method == theirs.method
        assert ours.high - ours.low == pytest.approx(theirs.high - theirs.low, rel=1e-4, abs=0)


@pytest.mark.parametrize("cut", [0.5, 99])
def test_all_rates_at_once(both, cut):
    """At 99 some cells are empty, and so hold no row that could move a rate."""
    check(both, lambda m: m.compare("balanced_accuracy", threshold=cut, method="delta"))
    check(both, lambda m: m.compare("f1", threshold=cut, against="a", margin=0.02))


def test_separate_calls_are_not_paired(frame):
    """Their stand-in rows look alike, and would give a far too narrow interval."""
    partitions, options = dd.from_pandas(frame, 2), {"cluster": "user", "range_size": 1000}
    aucs = [rocwise.dask.binary(partitions, "y", name, **options).auc() for name in "ab"]
    with pytest.raises(rw.InputError, match=r"rocwise\.dask\.models"):
        rw.compare(*aucs, paired=True)


@pytest.mark.parametrize("rate", ["sensitivity", "ppv", "f1"])
def test_rates_at_a_cut(both, rate):
    def rates(models):
        return models["a"].at(0.8).rate(rate), models["c"].at(-0.5).rate(rate)

    check(both, lambda m: rates(m)[1])
    check(both, lambda m: rw.compare(*rates(m)))
    check(both, lambda m: rw.compare(*rates(m), margin=0.05))


def test_groups(both):
    groups = [models.by("segment") for models in both]
    check(groups, lambda g: g.table("auc", "ks"))
    check(
        groups, lambda g: g.table("auc", "average_precision", "specificity", threshold=0.5, ci=True)
    )
    check(groups, lambda g: g.compare(against="a", margin=0.05))
    check(groups, lambda g: g.compare("average_precision", against="a", margin=0.05))
    check(groups, lambda g: g["s2"]["b"].auc())
    assert groups[0].notes == groups[1].notes
    assert str(groups[0]) == str(groups[1])


def test_groups_against_each_other(both):
    groups = [models["a"].by("segment") for models in both]
    check(groups, lambda g: rw.compare(g["s1"].auc(), g["s2"].auc(), paired=False))
    with pytest.raises(rw.InputError, match="cannot be pickled"):
        pickle.dumps(groups[0])
    check(groups, lambda g: g.compare())
    check(groups, lambda g: g.compare("specificity", threshold=0.5, against="big"))
    check(groups, lambda g: g.compare("big", "s1", "average_precision"))
    if groups[1].overall._cells.clustered:
        with pytest.raises(rw.InputError, match="share clusters"):
            groups[0].compare("big", "s1", "ks")
    for summary in (groups[0].mean_auc, groups[0].pooled):
        with pytest.raises(rw.InputError, match="one place"):
            summary()


QUESTIONS = {
    "partial area": lambda ev: ev.auc(fpr=(0, 0.3)).ci(),
    "KS": lambda ev: ev.ks().ci(),
    "rate at a rate": lambda ev: ev.sensitivity_at(0.8).ci(),
    "precision at the top": lambda ev: ev.precision_at(flagged=100).ci(),
    "zones": lambda ev: ev.zones([0, 1]).table(ci=True),
    "guarantee": lambda ev: ev.best(at_least={"sensitivity": 0.8}, confidence=0.9).confusion.ppv,
    "pickled": lambda ev: pickle.loads(pickle.dumps(ev)).auc().ci(),
    "pickled precision": lambda ev: pickle.loads(pickle.dumps(ev)).average_precision().ci(),
    "pickled matrix": lambda ev: pickle.loads(pickle.dumps(ev.at(0))).sensitivity.ci(),
    "two cuts": lambda ev: rw.compare(ev.at(0).f1, ev.at(1).f1),
}
NEED_ROWS = "zones", "pickled", "pickled precision", "pickled matrix"


@pytest.mark.parametrize("question", QUESTIONS)
def test_all_else_is_right_or_refused(both, question):
    large, memory = (models["a"] for models in both)
    try:
        found = QUESTIONS[question](large).to_dict()
    except rw.InputError as refusal:
        found = str(refusal)
    if isinstance(found, str):
        assert question == "guarantee" or (memory._cells.clustered and question in NEED_ROWS)
        assert any(words in found for words in ("one place", "pickled", "confidence needs"))
    else:
        assert_same(found, QUESTIONS[question](memory).to_dict())


@pytest.mark.parametrize("range_size", [RANGE, 10**6])
def test_arrays_with_gaps_and_groups_named_later(frame, range_size):
    y, a, b = (frame[name].to_numpy() for name in ("y", "a", "b"))
    y, a = y == "yes", np.where(np.arange(ROWS) % 97, a, np.nan)
    users, months = np.arange(ROWS) // 4, np.arange(ROWS) % 3
    chunked = [da.from_array(each, 600) for each in (y, a, b, users, months)]
    options = {"missing": "drop", "range_size": range_size}
    large = rocwise.dask.models(chunked[0], {"a": chunked[1], "b": chunked[2]}, **options)
    memory = rw.models(y, {"a": a, "b": b}, missing="drop")
    assert large.dropped == memory.dropped
    assert_same(large.by(chunked[4]).compare().to_dict(), memory.by(months).compare().to_dict())
    alone = rocwise.dask.binary(chunked[0], chunked[2], **options).by(chunked[4])
    assert_same(alone.table(ci=True).to_dict(), rw.binary(y, b).by(months).table(ci=True).to_dict())
    clustered = rocwise.dask.binary(chunked[0], chunked[2], cluster=chunked[3], **options)
    assert_same(clustered.auc().to_dict(), rw.binary(y, b, cluster=users).auc().to_dict())


@pytest.mark.parametrize("kind", [float, object, "Int64", "category", "string"])
def test_a_cluster_is_the_same_in_partitions_with_gaps_and_without(frame, kind):
    users = pd.Series(np.arange(ROWS) % 40).astype(kind).mask(frame.index == 3)
    rows, options = frame.assign(user=users), {"cluster": "user", "missing": "drop"}
    with dask.config.set({"dataframe.convert-string": False}):
        found = rocwise.dask.binary(dd.from_pandas(rows, 3), "y", "a", **options)
    assert_same(found.to_dict(), rw.binary("y", "a", data=rows, **options).to_dict())


@pytest.mark.parametrize("cluster", [None, "user"])
def test_an_ignored_label(frame, cluster):
    rows = frame.assign(y=frame.y.mask(frame.f == 3, "unsure"))
    options = {"ignore": "unsure", "cluster": cluster}
    found = rocwise.dask.binary(dd.from_pandas(rows, 2), "y", "a", **options)
    assert_same(found.to_dict(), rw.binary("y", "a", data=rows, **options).to_dict())


@pytest.mark.parametrize("closes", [True, False])
def test_files_go_without_the_garbage_collector(frame, tmp_path, closes):
    gc.disable()
    try:
        with dask.config.set({"temporary-directory": str(tmp_path)}):
            partitions, options = dd.from_pandas(frame, 2), {"cluster": "user", "range_size": 1000}
            models = rocwise.dask.models(partitions, "y", ["a", "b"], **options)
            models.compare(), models.by("f").table()
        assert len(list(tmp_path.iterdir())) == 2
        if closes:
            models.close()
        else:
            del models
        assert not list(tmp_path.iterdir())
    finally:
        gc.enable()


def test_numbered_clusters_are_resampled_as_in_memory(frame):
    rows, options = frame.assign(user=frame.index * 7 % 90), {"cluster": "user"}
    both = (
        rocwise.dask.binary(dd.from_pandas(rows, 2), "y", "a", **options),
        rw.binary("y", "a", data=rows, **options),
    )
    check(both, lambda ev: ev.auc().ci(method="percentile", n_resamples=100))


def test_a_clustered_report_says_what_it_leaves_out(frame, monkeypatch):
    monkeypatch.setattr("rocwise.dask._groups.MOST_FETCHED", ROWS - 1)
    rows = dd.from_pandas(frame.assign(a=1 / (1 + np.exp(-frame.a))), 2)
    large = rocwise.dask.binary(rows, "y", "a", cluster="user", by="f", range_size=1000)
    analysis = BinaryAnalysis(large, 0.95, groups=large.by("f"))
    assert analysis.has_probabilities
    assert not analysis.calibration
    assert "may share clusters" in analysis.groups.why_untested


@pytest.mark.parametrize("range_size", [RANGE, 10**6])
def test_groups_of_several_columns(frame, tmp_path, range_size):
    grades = pd.Categorical.from_codes(frame.index % 2, ["low", "high"], ordered=True)
    rows, by = frame.assign(score_band=grades), ["score_band", "f"]
    partitions, memory = dd.from_pandas(rows, 2), rw.models("y", ["a", "b"], data=rows)
    large = rocwise.dask.models(partitions, "y", ["a", "b"], by=by, range_size=range_size)
    for groups in (by, partitions[by]):
        assert list(large.by(groups)) == list(memory.by(by))
        assert_same(large.by(groups).compare().to_dict(), memory.by(by).compare().to_dict())
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    found = rocwise.dask.binary_from_files(path, "y", "a", range_size=range_size).by(by)
    expected = memory["a"].by({"band": grades.astype(str), "f": rows.f})
    assert_same(found.table(ci=True).to_dict(), expected.table(ci=True).to_dict())


def test_a_row_without_a_group_is_named(frame):
    partitions = dd.from_pandas(frame.assign(segment=frame.segment.mask(frame.index == 7)), 3)
    for groups in ("segment", ["f", "segment"]):
        with pytest.raises(rw.InputError, match=r"Partition 0: column 'segment'.* row 7"):
            rocwise.dask.binary(partitions, "y", "a").by(groups)


COMMANDS = (
    "compare --score a --score b --by f --cluster user --gate --margin 0.05",
    "compare --score a --score b --statistic average_precision --cluster user --gate",
    "compare --score a --score b --statistic sensitivity --threshold 0.5 --weight w",
    "report --score a --score b --by f --threshold 0.5",
)


@pytest.mark.parametrize(
    ("command", "range_size"),
    [*product(COMMANDS, [RANGE, 10**6]), ("report --score a --by segment --cluster user", RANGE)],
)
def test_the_command(frame, tmp_path, monkeypatch, command, range_size):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    monkeypatch.setitem(rocwise.dask.models_from_files.__kwdefaults__, "range_size", range_size)
    (verb, *options), printed = command.split(), []
    for extra in ([], ["--out-of-core"]):
        words = [verb, str(path), "--truth", "y", "--json", *options, *extra]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.stdout, done.stderr
        status, record = done.exit_code, json.loads(done.stdout)
        for model in record["models"] if range_size == RANGE else ():
            # A large table's best cut is not validated.
            model.get("youden", {}).pop("out_of_sample", None)
        printed.append([status, record])
    assert_same(*printed)
