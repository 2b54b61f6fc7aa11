import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scale.cases import DIRECTIONS, assert_same_summary, exact_auc, part, simulated, split_rows

import rocwise as rw


def assert_same_table(found, expected):
    found, expected = found.table(), expected.table()
    assert found["threshold"][1:].tolist() == expected["threshold"][1:].tolist()
    for cell in ("tp", "fp"):
        np.testing.assert_allclose(found[cell], expected[cell], rtol=1e-12)


@given(split_rows(), DIRECTIONS)
def test_any_batching_and_merging_gives_the_result_in_memory(case, direction):
    columns, spans = case
    expected = rw.binary(**columns, direction=direction)
    updated, merged = rw.Accumulator(direction=direction), rw.Accumulator(direction=direction)
    for span in spans[::-1]:
        updated.update(**part(columns, span))
        shard = rw.Accumulator(direction=direction).update(**part(columns, span))
        merged.merge(pickle.loads(pickle.dumps(shard)))
    for found in (updated.result(), merged.result()):
        assert_same_summary(found, expected)
        assert_same_table(found, expected)
        assert found.best().threshold == expected.best().threshold
        assert found.auc() == pytest.approx(exact_auc(**columns, direction=direction), abs=1e-12)


@pytest.mark.parametrize("decimals", [1, 4, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_long_streams(decimals, weighted):
    labels, scores = simulated(700_000)
    columns = {"y_true": labels, "y_score": scores.round(decimals)}
    if weighted:
        columns["sample_weight"] = np.random.default_rng(1).random(len(labels))
    accumulator = rw.Accumulator().update(**part(columns, slice(200_000)))
    for start in range(200_000, len(labels), 5000):
        accumulator.update(**part(columns, slice(start, start + 5000)))
    assert_same_summary(accumulator.result(), rw.binary(**columns))
    assert_same_table(accumulator.result(), rw.binary(**columns))


def test_scores_may_stop_repeating():
    labels, scores = simulated(1_200_000)
    scores[:700_000] = scores[:700_000].round(1)
    labels, accumulator = labels.astype(bool), rw.Accumulator()
    for start in range(0, len(labels), 5000):
        accumulator.update(labels[start : start + 5000], scores[start : start + 5000])
    assert_same_summary(accumulator.result(), rw.binary(labels, scores))


def test_batches_are_neither_squashed_nor_averaged():
    squashed = rw.Accumulator().update([1, 0], [1.5, -1]).update([1, 0], [0.95, 0.9])
    assert squashed.result().auc() == 1
    shards = [rw.Accumulator().update([1, 0], scores) for scores in ([2, 1], [4, 3])]
    assert shards[0].merge(shards[1]).result().auc() == 0.75


def test_batches_without_weights_count_once():
    accumulator = rw.Accumulator().update([1, 0], [2, 1]).update([1, 0], [4, 3], frequency=[2, 3])
    accumulator.update([1, 0, 0], [1, 2, 5], sample_weight=[0.5, 2, 0])
    expected = rw.binary(
        [1, 0, 1, 0, 1, 0],
        [2, 1, 4, 3, 1, 2],
        sample_weight=[1, 1, 1, 1, 0.5, 2],
        frequency=[1, 1, 2, 3, 1, 1],
    )
    assert_same_summary(accumulator.result(), expected)


@pytest.mark.parametrize(
    "batches",
    [
        [np.array([0.1, 0.7], np.float32), np.array([0.1, 0.7])],
        [np.array([2**53 + 1, 2**53]), np.array([3, 2**53])],
        [np.array([2**53 + 1, 2**53]), np.array([3, 4])],
        [np.array([2**53 + 1, 2**53]), np.array([0.5, 2.0**53])],
        [np.array([2**64 - 1, 2**64 - 2], np.uint64), np.array([-1, 2**62 + 1])],
        [np.array([2**64 - 1, 2**64 - 2], np.uint64), np.array([1, 2**62 + 1])],
        [[10**30 + 1, Fraction(1, 3)], [1e30, np.inf]],
    ],
)
def test_scores_of_different_types_stay_exact(batches, tmp_path):
    accumulator = rw.Accumulator()
    for scores in batches:
        accumulator.update([1, 0], scores).save(tmp_path / "state")
        accumulator = rw.Accumulator.load(tmp_path / "state")
    scores = [score for batch in batches for score in np.asarray(batch, object).tolist()]
    assert accumulator.result().auc() == exact_auc([1, 0, 1, 0], np.array(scores, object))
    assert accumulator.result().table()["threshold"][1:].tolist() == sorted(set(scores))[::-1]


def test_pair_counts_beyond_64_bits():
    columns = {"y_true": [1, 0, 1, 0], "y_score": [4, 3, 2, 1]}
    frequency = np.array([3 * 10**12, 10**12 + 1, 7, 5 * 10**12])
    found = rw.Accumulator().update(**columns, frequency=frequency).result()
    assert found.n_positive * found.n_negative > 2**63
    assert found.auc() == pytest.approx(exact_auc(**columns, frequency=frequency), abs=1e-15)


@pytest.mark.kernels
def test_memory_follows_the_distinct_scores():
    labels, scores = simulated(50_000)
    scores, accumulator = scores.round(2), rw.Accumulator()
    for _ in range(12):  # Whatever has to be compiled is compiled here.
        accumulator.update(labels, scores)
    tracemalloc.start()
    for _ in range(100):
        accumulator.update(labels, scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6  # The rows would take 45 MB.
    assert len(pickle.dumps(accumulator)) < 20_000


@pytest.mark.parametrize("size", [10, 200_000])
def test_nothing_is_shared_with_inputs_or_earlier_results(size):
    labels, scores = simulated(size, prevalence=0.5)
    labels, weights = labels == 1, np.ones(size)
    expected = rw.binary(labels, scores, sample_weight=weights)
    accumulator = rw.Accumulator().update(labels, scores, weights)
    merged, copied = rw.Accumulator().merge(accumulator), copy.copy(accumulator)
    earlier = accumulator.result()
    labels[:], scores[:], weights[::2] = ~labels, 0, 9
    accumulator.update(labels, scores)
    for found in (earlier, merged.result(), copied.result()):
        assert_same_summary(found, expected)
    merged.update(labels, scores)
    assert accumulator.n_rows == 2 * size


def test_threads_may_share_one():
    labels, scores = simulated(300_000)
    accumulator = rw.Accumulator()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(accumulator.update, np.split(labels, 600), np.split(scores, 600)))
    assert_same_summary(accumulator.result(), rw.binary(labels, scores))


def test_series_and_missing_values():
    frame = pd.DataFrame({"y": ["no", "yes", None, "yes", "no"], "p": [1, 2, 3, np.nan, 4]})
    accumulator = rw.Accumulator(missing="drop")
    for rows in (frame[:2], frame[2:4], frame[4:]):
        accumulator.update(rows.y, rows.p)
    assert_same_summary(accumulator.result(), rw.binary(frame.y, frame.p, missing="drop"))


def test_what_needs_rows_is_refused():
    first, second = (rw.Accumulator().update([1, 0, 1, 0], s).result() for s in np.eye(4)[:2])
    with pytest.raises(rw.InputError, match="needs the rows"):
        first.by(["a", "a", "b", "b"])
    with pytest.raises(rw.InputError, match="needs the rows"):
        rw.compare(first.auc(), second.auc(), paired=True)
    assert rw.compare(first.auc(), second.auc(), paired=False).difference == 0.5
    assert first.auc().ci(method="percentile").high == 1
