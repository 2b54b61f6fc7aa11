"""`rocwise compare --against` and `--by`, and a gate of several tests."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from rocwise._command.main import app

random = np.random.default_rng(0)
ROWS = pd.DataFrame({"y": random.random(900) < 0.4, "month": [10] * 700 + [2] * 200})
for name, gap in {"old": 1, "good": 3, "fair": 2, "bad": 0}.items():
    ROWS[name] = (random.normal(size=900) + gap * ROWS.y).round(2)
ROWS["uneven"] = ROWS.good.where(ROWS.month == 10, ROWS.bad)
ROWS["site"] = np.where(ROWS.y & (ROWS.index < 20), "sick", "mixed")


def gain(score, rows=ROWS):
    return pytest.approx(roc_auc_score(rows.y, rows[score]) - roc_auc_score(rows.y, rows.old))


@pytest.fixture
def run(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)

    def run(scores, options, status=0):
        named = [word for score in scores.split() for word in ("--score", score)]
        line = ["compare", str(tmp_path / "rows.csv"), "--truth", "y", *named, *options.split()]
        result = CliRunner().invoke(app, line)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in options else result.output

    return run


@pytest.mark.parametrize("scores", ["old good bad", "good old bad", "good bad"])
def test_each_other_score_minus_the_baseline(run, scores):
    pairs = run(scores, "--against old --json")["comparisons"]
    found = [(pair["first"], pair["second"], pair["difference"]) for pair in pairs]
    assert found == [("good", "old", gain("good")), ("bad", "old", gain("bad"))]


@pytest.mark.parametrize("scores", ["old good", "good old", "good"])
def test_of_two_scores_the_baseline_comes_second(run, scores):
    found = run(scores, "--against OLD --gate --json")
    assert (found["first"], found["difference"], found["verdict"]) == ("good", gain("good"), "pass")


def test_a_gate_passes_only_if_every_score_does(run, tmp_path):
    assert "Gate: pass: 2 of 2 tests pass" in run("good fair", "--against old --gate")
    options = f"--against old --gate --margin 0.01 --table {tmp_path / 'out.csv'}"
    assert "- fail: bad is shown to be worse than old by more" in run("good bad", options, 1)
    assert pd.read_csv(tmp_path / "out.csv").verdict.tolist() == ["pass", "fail"]
    found = run("good bad", f"{options} --json", 1)
    assert (found["verdict"], [test["first"] for test in found["not_passed"]]) == ("fail", ["bad"])


def test_slips_with_a_baseline(run):
    assert "with --against" in run("good fair old", "--gate", 2)
    assert "nothing to compare" in run("old", "--against old", 2)
    assert "'older'" in run("good", "--against older", 2)
    two_ways = "--against old --direction higher --direction lower"
    assert "Name it with --score too" in run("good bad", two_ways, 2)


def test_paired_tests_within_groups(run):
    found = run("old good bad", "--against old --by month --json")
    tests = [(t["group"], t["first"], t["difference"]) for t in found["group_comparisons"]]
    assert tests == [
        (str(month), score, gain(score, ROWS[ROWS.month == month]))
        for month in (2, 10)
        for score in ("good", "bad")
    ]
    first = found["groups"][0]
    assert (first["group"], first["model"], first["rows"]) == ("2", "old", 200)
    assert first["auc"] == pytest.approx(roc_auc_score(ROWS.y[700:], ROWS.old[700:]))
    least = min(found["group_comparisons"], key=lambda test: test["p_value"])
    assert least["p_adjusted"] == 4 * least["p_value"]


def test_one_group_blocks_a_gate_that_all_rows_pass(run, tmp_path):
    assert "Gate: pass" in run("uneven old", "--gate")
    assert "Gate: pass: 3 of 3" in run("good old", "--gate --by month")
    options = f"--gate --by month --table {tmp_path / 'out.csv'}"
    assert "- month 2: fail: uneven is shown to be worse" in run("uneven old", options, 1)
    assert pd.read_csv(tmp_path / "out.csv").verdict.tolist() == ["fail", "pass"]
    found = run("uneven old", f"{options} --json", 1)
    assert found["verdict"] == "fail"
    assert found["not_passed"] == [
        {"first": "uneven", "second": "old", "group": "2", "verdict": "fail"}
    ]


@pytest.mark.parametrize("statistic", ["auc", "average_precision", "precision@flagged=50"])
def test_a_group_without_a_value_is_inconclusive(run, statistic):
    found = run("good old", f"--gate --by site --margin 0.5 --statistic {statistic} --json", 1)
    assert [test["group"] for test in found["not_passed"]] == ["sick"]
    assert found["verdict"] == "inconclusive"
    assert found["groups"][-1]["reason"]


def test_rates_by_group_at_each_score_s_threshold(run, tmp_path):
    options = "--statistic sensitivity --threshold 2 --threshold 1 --by month --json"
    found = run("good old", f"{options} --plot {tmp_path / 'out.svg'}")
    sick = ROWS[ROWS.y & (ROWS.month == 2)]
    difference = (sick.good >= 2).mean() - (sick.old >= 1).mean()
    assert found["group_comparisons"][0]["difference"] == pytest.approx(difference)
    assert "Sensitivity" in (tmp_path / "out.svg").read_text("utf-8")
