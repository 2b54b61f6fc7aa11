"""`--statistic` takes every measure that the library names."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import precision_recall_curve

from rocwise._command.main import app
from rocwise._command.options import STATISTICS
from rocwise._measures.registry import measure_names

random = np.random.default_rng(0)
ROWS = pd.DataFrame({"y": random.random(300) < 0.4, "site": ["big"] * 270 + ["small"] * 30})
ROWS["new"], ROWS["old"] = random.normal(size=300) + 3 * ROWS.y, random.normal(size=300) + ROWS.y
AT_RECALL, AT_50 = "precision@recall=0.9", "precision@flagged=50"


def precision_at_recall(rows, score="old"):
    precision, recall, _ = precision_recall_curve(rows.y, rows[score])
    return pytest.approx(precision[recall >= 0.9].max())


@pytest.fixture
def run(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)

    def run(line, status=0):
        command, *options = line.split()
        words = [command, str(tmp_path / "rows.csv"), "--truth", "y", *options]
        result = CliRunner().invoke(app, words)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in options else result.output

    return run


def test_the_help_lists_the_registry():
    assert STATISTICS.split(", ") == measure_names()


@pytest.mark.parametrize("where", ["", "--out-of-core"])
def test_report(run, where):
    line = f"report --score old --statistic Precision@recall=90% --statistic {AT_50} --json {where}"
    (model,) = run(line)["models"]
    assert model[AT_RECALL]["value"] == precision_at_recall(ROWS)
    assert model[AT_50]["value"] == pytest.approx(ROWS.nlargest(50, "old").y.mean())
    assert model[AT_50]["low"] < model[AT_50]["value"] < model[AT_50]["high"]


def test_groups_and_every_output(run, tmp_path):
    page, table = tmp_path / "page.html", tmp_path / "table.csv"
    line = f"report --score old --statistic {AT_RECALL} --statistic {AT_50}"
    (model,) = run(f"{line} --by site --html {page} --json")["models"]
    big, small = model["groups"]
    assert big[AT_RECALL] == precision_at_recall(ROWS[:270])
    assert small[AT_50] is None
    assert "fewer than 50 rows" in small["reason"]
    for value in model[AT_RECALL]["value"], big[AT_RECALL]:
        assert f"{value:.3f}" in page.read_text("utf-8")
    assert model[AT_RECALL]["name"] in run(f"{line} --table {table}")
    assert pd.read_csv(table)[AT_RECALL].item() == precision_at_recall(ROWS)


def test_compare_and_its_gate(run):
    found = run(f"compare --score new --score old --statistic {AT_RECALL} --gate --json")
    assert found["difference"] + precision_at_recall(ROWS).expected == precision_at_recall(
        ROWS, "new"
    )
    assert "Gate: fail" in run(f"compare --score old --score new --statistic {AT_RECALL} --gate", 1)


def test_an_exponent_keeps_its_sign(run):
    (model,) = run("report --score old --statistic precision@recall=9e-1 --json")["models"]
    assert model["precision@recall=9e-1"]["value"] == precision_at_recall(ROWS)


@pytest.mark.parametrize("command", ["report --score old", "compare --score new --score old"])
def test_slips(run, command):
    assert "--statistic precision@recall=90: recall is" in run(
        f"{command} --statistic precision@recall=90", 2
    )
    assert "needs a number" in run(f"{command} --statistic precision@recall", 2)
    assert "precision@recall=X" in run(f"{command} --statistic precison", 2)
    assert "undefined: fewer than 500 rows" in run(f"{command} --statistic precision@flagged=500")


@pytest.mark.parametrize("name", ["auc@fpr=0:10%", "standardized-auc@tpr=0.9", "tpr@fpr=5%"])
def test_a_gate_takes_a_partial_area_or_an_operating_point(run, name):
    line = f"--statistic {name} --gate --margin 0.01 --json"
    assert run(f"compare --score new --score old {line}")["verdict"] == "pass"
    assert run(f"compare --score old --score new {line}", 1)["verdict"] == "fail"


def test_a_margin_as_large_as_a_partial_area_is_refused(run):
    line = "compare --score old --score new --statistic auc@fpr=0.01 --gate --margin"
    assert "any model would pass. For that share of the whole area, give 0.0001" in run(
        f"{line} 0.01", 2
    )
    run(f"{line} 0.0001", 1)


def test_a_figure_on_a_logarithmic_axis(run, tmp_path):
    path = tmp_path / "roc.svg"
    run(f"report --score old --plot {path} --xscale log")
    assert "0.01" in re.findall(r"(?:<!-- |>)([\d.]+)(?: -->|</text>)", path.read_text("utf-8"))
    assert "Add --plot" in run("report --score old --xscale log", 2)
    assert "Leave out --xscale" in run(
        f"compare --score old --score new --by site --plot {path} --xscale log", 2
    )
