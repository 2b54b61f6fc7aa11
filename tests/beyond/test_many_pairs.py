"""Tests and pooled values that are worked out for many keys at once equal those taken singly."""

import pickle
from itertools import product

import numpy as np
import pytest

import rocwise as rw
from rocwise._inference.comparing.many_pairs import Crowd
from rocwise._results.collections.split import Split

RNG = np.random.default_rng(5)
# Groups so small that some lack a class, have one row of it, or show no difference at all.
GROUP = RNG.permutation(np.repeat(np.arange(14), [1, 2, 3, 4, 4, 5, 6, 8, 8, 12, 20, 40, 60, 90]))
SIZE = len(GROUP)
Y = RNG.random(SIZE) < 0.4
SIGNAL = 1.5 * Y - 0.7 + RNG.normal(size=SIZE)
SCORES = {
    name: (1 / (1 + np.exp(-SIGNAL - noise * RNG.normal(size=SIZE)))).round(2).clip(0.01, 0.99)
    for name, noise in {"a": 0, "b": 0.7, "c": 1.5}.items()
}
WEIGHT, FREQUENCY = RNG.lognormal(size=SIZE), RNG.integers(1, 4, SIZE)
CLUSTER = RNG.integers(40, size=SIZE)
DESIGNS = {
    "plain": {},
    "weights": {"sample_weight": WEIGHT, "frequency": FREQUENCY},
    "frequency": {"frequency": FREQUENCY},
    "clusters": {"cluster": CLUSTER},
    "weighted clusters": {"cluster": CLUSTER, "sample_weight": WEIGHT},
    "a cluster a group": {"cluster": GROUP},
    "strata": {"strata": CLUSTER % 3},
}
MEASURES = ["auc", "sensitivity", "gini", "average_precision", "log_loss", "fpr", "accuracy", "ppv"]


def assert_same(found, expected):
    assert type(found) is type(expected)
    for name, value in vars(expected).items():
        close = value if isinstance(value, str) else pytest.approx(value, 1e-6, 1e-9, nan_ok=True)
        assert getattr(found, name) == close, (name, found, expected)


def assert_as_one_by_one(groups, measure, **options):
    tests = groups.compare(measure, threshold=0.5, **options)
    for label, models in groups.items():
        expected = models.compare(measure, threshold=0.5, **options)
        assert list(tests[label]) == list(expected)
        for pair in expected:
            assert_same(tests[label][pair], expected[pair])
        assert_same(tests[label].joint, expected.joint)


def combinations(with_all_designs, others):
    usual = product(others, ["plain", "weighted clusters"])
    return pytest.mark.parametrize(
        ("measure", "design"), [*product(with_all_designs, DESIGNS), *usual]
    )


@combinations(MEASURES[:2], MEASURES[2:])
def test_models_within_groups(measure, design):
    groups = rw.models(Y, SCORES, **DESIGNS[design]).by(GROUP)
    gate = {"margin": 0.1, "against": "a", "level": 0.9}
    is_gate = (MEASURES.index(measure) + len(DESIGNS[design]) // 2) % 2
    assert_as_one_by_one(groups, measure, **gate if is_gate else {})


def test_a_gate_in_clustered_groups_that_lack_a_class():
    truth = Y | (GROUP >= 11)
    scores = dict.fromkeys("ab", SCORES["a"] + 0.4)
    assert_as_one_by_one(rw.models(truth, scores, cluster=CLUSTER).by(GROUP), "f1", margin=0.1)


@pytest.mark.parametrize(
    ("measure", "options"),
    [
        ("auc", {"method": "delong", "alternative": "less"}),
        ("auc", {"scale": "ratio"}),
        ("auc", {"paired": False}),
        ("auc@fpr=0.5", {}),
        ("sensitivity", {"method": "mcnemar"}),
        ("sensitivity", {"method": "delta"}),
        ("youden", {}),
        ("odds_ratio", {"margin": 0.1}),
        ("number_flagged", {}),
    ],
)
def test_other_options_within_groups(measure, options):
    two = {name: SCORES[name] for name in "ab"}
    assert_as_one_by_one(rw.models(Y, two, direction={"b": "lower"}).by(GROUP), measure, **options)


@pytest.mark.parametrize("measure", ["auc", "average_precision", "sensitivity", "ppv"])
def test_groups_get_no_evaluations_of_their_own(measure, monkeypatch):
    made, make = set(), Split._passing_part
    monkeypatch.setattr(Split, "_passing_part", lambda *a: made.add(a[1]) or make(*a))
    groups = rw.models(Y, SCORES).by(np.arange(SIZE) % 8)
    tests = groups.compare(measure, threshold={"a": 0.3, "b": 0.5, "c": 0.7})
    pooled = groups.pooled(measure, threshold=0.5)["b"]
    assert len(pooled.table()["group"]) == 8
    assert made == {0}
    assert pickle.loads(pickle.dumps(tests)).to_dict() == tests.to_dict()


@combinations(["auc", "average_precision"], ["brier", "sensitivity", "f1"])
def test_pooled(measure, design):
    def one_by_one(ev):
        return getattr(ev, measure)() if hasattr(ev, measure) else ev.at(0.5).rate(measure)

    groups = rw.binary(Y, SCORES["b"], **DESIGNS[design]).by(GROUP)
    found, expected = groups.pooled(measure, threshold=0.5), groups.pooled(one_by_one)
    assert found.notes == expected.notes
    numbers = ([p, *p.ci(), *p.prediction_interval, p.i_squared] for p in (found, expected))
    assert next(numbers) == pytest.approx(next(numbers))
    for ours, theirs in zip(found.table(0.9).values(), expected.table(0.9).values(), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-6, 1e-9)


@pytest.mark.parametrize("design", ["plain", "weighted clusters", "strata"])
@pytest.mark.parametrize(
    ("measure", "margin"), [("auc", 0), ("average_precision", 0.05), ("sensitivity", 0), ("ppv", 0)]
)
def test_all_pairs_of_many_models(measure, margin, design, monkeypatch):
    crowds, make = [], Crowd.of
    monkeypatch.setattr(Crowd, "of", lambda each: crowds.append(make(each)) or crowds[-1])
    noise = np.random.default_rng(1).normal(size=(4, SIZE))
    alike = {"twin": SIGNAL * 2, "near": SIGNAL + 1e-2 * noise[0], "signal": SIGNAL}
    models = rw.models(Y, SCORES | alike | dict(enumerate(SIGNAL + noise[2:])), **DESIGNS[design])
    tests = models.compare(measure, threshold=0.5, margin=margin)
    estimates = {
        name: getattr(ev, measure)() if hasattr(ev, measure) else ev.at(0.5).rate(measure)
        for name, ev in models.items()
    }
    assert crowds[0] is not None
    for first, second in tests:
        expected = rw.compare(estimates[first], estimates[second], margin=margin)
        assert_same(tests[first, second], expected)
