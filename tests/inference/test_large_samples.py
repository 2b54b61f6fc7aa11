"""What is done another way on many rows agrees with the way for few."""

import numpy as np
import pytest
from scipy.stats import norm

import rocwise as rw
from rocwise._inference.bootstrap import Resampling, replicate
from rocwise._inference.comparing import joint_cells
from rocwise._inference.estimate import statistic_of
from rocwise._measures import averages, points
from rocwise._results.measures import take_measure

RNG = np.random.default_rng(3)
SIZE = 6000
Y = RNG.random(SIZE) < 0.4
SHARED = 0.8 * RNG.normal(size=SIZE) + Y
SCORES = {name: SHARED + 0.6 * RNG.normal(size=SIZE) for name in "ab"}


@pytest.fixture
def _large(monkeypatch):
    monkeypatch.setattr(points, "LARGE_SAMPLE", SIZE)


@pytest.mark.parametrize("weights", [None, RNG.uniform(0.5, 1.5, SIZE)], ids=["plain", "weighted"])
@pytest.mark.parametrize("where", [{"recall": 0.2}, {"recall": 0.8}, {"flagged": 1500}])
def test_the_slope_of_precision_stands_in_for_resamples(where, weights, monkeypatch):
    def results():
        a, b = (
            ev.precision_at(**where) for ev in rw.models(Y, SCORES, sample_weight=weights).values()
        )
        test = rw.compare(a, b, n_resamples=400)
        return a.standard_error, test.high - test.low

    resampled = results()
    monkeypatch.setattr(points, "LARGE_SAMPLE", SIZE)
    by_slope = results()
    assert by_slope != resampled
    assert by_slope == pytest.approx(resampled, rel=0.15)


@pytest.mark.usefixtures("_large")
@pytest.mark.parametrize(("bound", "method"), [(0.75, "paired zou-donner"), (1.0, "paired delta")])
def test_a_cut_that_may_jump_across_tied_rows_has_no_slope(bound, method):
    """Scores rounded to halves have a step at 0.75. By its slope, equal models would differ."""
    models = rw.models(Y, {name: np.round(2 * scores) for name, scores in SCORES.items()})
    a, b = (ev.sensitivity_at(specificity=norm.cdf(bound)) for ev in models.values())
    assert rw.compare(a, b, n_resamples=50).method == method


@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.parametrize("frequency", [None, RNG.integers(1, 4, SIZE)], ids=["once", "repeated"])
def test_a_weighted_variance_needs_no_cell_of_each_row(digits, frequency):
    def evaluation():
        weights = np.linspace(0.1, 3, SIZE)
        return rw.binary(Y, SCORES["a"].round(digits), sample_weight=weights, frequency=frequency)

    alone, paired = evaluation(), evaluation()
    rw.compare(paired.auc(), paired.gini())
    assert list(alone.auc().ci()) == pytest.approx(list(paired.auc().ci()), rel=1e-12)


def test_large_classes_are_sorted_and_not_searched(monkeypatch):
    truth, scores = (
        Y.astype(int) + (SHARED > 1),
        np.column_stack([-SHARED, *SCORES.values()]).round(2),
    )
    searched = rw.multiclass(truth, scores, scores="independent").auc().ci()
    monkeypatch.setattr(averages, "MOST_MEMBERS_TO_SEARCH", 0)
    found = rw.multiclass(truth, scores, scores="independent").auc().ci()
    assert list(found) == pytest.approx(list(searched), rel=1e-12)


@pytest.mark.parametrize(
    "measure",
    [
        "sensitivity@fpr=0.01",
        "specificity@sensitivity=0.9",
        "equal_error_rate",
        "precision@flagged=50",
    ],
)
def test_rows_far_from_both_cuts_are_pooled(measure, monkeypatch):
    monkeypatch.setattr(joint_cells, "MANY_ROWS", 0)
    models = rw.models(Y, {"a": SCORES["a"].round(1), "b": -SCORES["b"]}, direction={"b": "lower"})
    statistics = [statistic_of(take_measure(each, measure)) for each in models.values()]
    tables, plan = joint_cells.joint_cells(statistics), Resampling(400, paired=True)
    pairs = list(zip(tables, statistics, strict=True))
    assert tables[0].rows.size < SIZE / 2
    assert all(each.line.reweighted(t.totals) == pytest.approx(each.value) for t, each in pairs)
    pooled = [replicate(table, each.line.reweighted, plan) for table, each in pairs]
    whole = [each.replicates(plan) for each in statistics]
    assert np.std(pooled, axis=1) == pytest.approx(np.std(whole, axis=1), rel=0.2)
    assert np.corrcoef(pooled) == pytest.approx(np.corrcoef(whole), abs=0.15)
