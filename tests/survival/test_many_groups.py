"""Groups of a cohort get the intervals that each would alone, and tied risks the same C."""

import numpy as np
import pytest

import rocwise as rw
from rocwise._results.collections.split import Split

RNG = np.random.default_rng(2)
GROUP = RNG.permutation(np.repeat(np.arange(24), [1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 30, 60] * 2))
SIZE = len(GROUP)
RISK = RNG.random(SIZE).round(2)
TIME = RNG.exponential(1.5 - RISK).round(1) + 0.1
EVENT = (RNG.random(SIZE) < 0.65) | (GROUP == 10)  # One group has no censoring.
SAMPLING = {"sample_weight": RNG.lognormal(size=SIZE), "frequency": RNG.integers(1, 3, SIZE)}
MEASURES = [
    "auc",
    "auc@fpr=0.5",
    "average_precision",
    "brier",
    "sensitivity",
    "ppv",
    "flagged",
    "f1",
]


@pytest.mark.parametrize("sampling", [{}, SAMPLING], ids=["plain", "weighted"])
def test_intervals_at_a_time(sampling, monkeypatch):
    groups = rw.survival(TIME, EVENT, RISK, **sampling).at_time(0.8).by(GROUP)
    with monkeypatch.context() as patch:
        patch.setattr(Split, "_passing_part", None)
        found = groups.table(*MEASURES, threshold=0.5, ci=True)
    monkeypatch.setattr(type(groups), "_all_at_once", lambda *_: None)
    expected = groups.table(*MEASURES, threshold=0.5, ci=True)
    assert list(found) == list(expected)
    for name, column in expected.items():
        if column.dtype.kind == "f":
            np.testing.assert_allclose(found[name], column, 1e-9, 1e-12, err_msg=name)
        else:
            np.testing.assert_array_equal(found[name], column, err_msg=name)


@pytest.mark.parametrize("levels", [2, 31, 32, 700])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_few_distinct_risks_need_no_sort(levels, direction):
    rng, size = np.random.default_rng(levels), 20_000
    risk = rng.integers(levels, size=size) - levels // 2.0
    time, event = np.ceil(rng.exponential(50 - 30 * risk / levels)), rng.random(size) < 0.6
    plain, weighted = (
        rw.survival(time, event, risk, direction=direction, sample_weight=weights)
        for weights in (None, np.full(size, 2.0))
    )
    for horizon in (None, 40):
        assert plain.concordance(horizon=horizon) == pytest.approx(
            weighted.concordance(horizon=horizon), rel=1e-12
        )


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("frequency", [None, SAMPLING["frequency"]], ids=["once", "repeated"])
def test_concordance_of_all_groups_at_once(direction, frequency):
    groups = rw.survival(TIME, EVENT, RISK, direction=direction, frequency=frequency).by(GROUP)
    expected = groups.table(ci=True)  # Intervals take each group in turn.
    assert groups.overall._in_groups("concordance", GROUP, len(groups)) is not None
    for name, column in groups.table().items():
        np.testing.assert_array_equal(column, expected[name])
