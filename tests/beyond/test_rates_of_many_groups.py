"""Rates and mean losses of many groups have the intervals that each group has by itself."""

import numpy as np
import pytest

import rocwise as rw
from rocwise._results.collections.split import Split

RATES = "sensitivity", "specificity", "ppv", "flagged", "flagged_share", "youden", "mcc", "f1"
LOSSES = "brier", "log_loss"
DESIGNS = [(), ("sample_weight",), ("frequency",), ("cluster",), ("sample_weight", "cluster")]
DESIGNS += [("sample_weight", "frequency")]


def grouped(design, rows=300):
    """Groups from one row to 75, some of one class or one cluster, and one with a certain error."""
    rng = np.random.default_rng(len(str(design)))
    truth = rng.random(rows) < 0.3
    scores = (1 / (1 + np.exp(1 - rng.normal(size=rows) - 2 * truth))).round(2)
    groups = rng.geometric(0.25, rows)
    columns = {
        "sample_weight": rng.lognormal(size=rows),
        "frequency": rng.integers(1, 4, rows),
        "cluster": rng.integers(0, rows // 10, rows),
        "strata": np.arange(rows) % 4,
    }
    truth[0], scores[0], groups[1:4], columns["cluster"][1:4] = True, 0, 99, 0
    return rw.binary(truth, scores, **{name: columns[name] for name in design}).by(groups)


@pytest.mark.parametrize("design", [*DESIGNS, ("strata",)], ids=str)
def test_all_at_once_equals_one_by_one(design):
    groups = grouped(design)
    for name in (*RATES, *LOSSES, "prevalence", "lr_positive"):
        together = groups.table(name, threshold=0.4, ci=True)
        apart = groups.table(lambda part, name=name: part._named(name, 0.4), ci=True)
        for ours, theirs in zip(together.values(), apart.values(), strict=True):
            if ours.dtype.kind == "f":
                np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-7, err_msg=name)


@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_no_group_is_evaluated_by_itself(design, monkeypatch):
    groups = grouped(design)
    monkeypatch.delattr(Split, "_members")
    table = groups.table(*RATES, *LOSSES, threshold=0.4, ci=True)
    assert (table["brier_low"] <= table["brier"]).all()


@pytest.mark.parametrize("design", [("cluster",), ("sample_weight", "cluster")], ids=str)
def test_groups_that_share_clusters_are_tested_at_once_as_one_by_one(design):
    for name in ("auc", "gini", "average_precision", "brier", "sensitivity", "ppv", "mcc"):
        groups = grouped(design)
        together = groups.compare(name, threshold=0.4)
        assert len(groups._parts) <= 2 or name == "average_precision"
        apart = groups.compare(lambda part, name=name: part._named(name, 0.4))
        assert together.joint.method == apart.joint.method == "joint rao-scott"
        assert together.joint.statistic == pytest.approx(apart.joint.statistic, rel=1e-5), name
        assert together.joint.p_value == pytest.approx(apart.joint.p_value, rel=1e-4), name
