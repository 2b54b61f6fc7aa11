"""`--time` in each command, and the page on a censored outcome."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

ROWS = pd.read_csv(Path(__file__).parents[2] / "examples" / "relapse.csv")[:300]
ROWS["as_in_r"] = 1 + (ROWS.status == 1)
ROWS["words"] = ROWS.status.map({0: "Alive", 1: "Relapse", 2: "Dead"})
ROWS["early"] = ROWS.years - 0.2
MODELS = rw.survival("years", "status", ["risk5", "stage"], cause=1, data=ROWS)
FIVE = MODELS["risk5"].at_time(5)
DATA = "--time years --truth status --cause 1 --score risk5"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("rows.csv", index=False)

    def run(line, status=0):
        result = CliRunner().invoke(app, shlex.split(line.replace(" -", " rows.csv -", 1)))
        assert result.exit_code == status, (result.output, result.exception)
        return json.loads(result.stdout) if "--json" in line else " ".join(result.output.split())

    return run


def assert_same(record, estimate):
    """A report sums its count table, and a lone call the rows, so the last bit can differ."""
    expected = estimate.to_dict()
    numbers = {key: pytest.approx(expected[key], rel=1e-14) for key in ("value", "low", "high")}
    assert record == expected | numbers


def test_report_at_a_time(run):
    record = run(f"report {DATA} --at-time 5 --by hospital --statistic uno --json")
    (model,) = record["models"]
    assert (record["rows"], record["censored"]) == (FIVE.n_rows, FIVE.n_censored)
    assert (record["at_time"], record["positive"]) == (5, "event 1 by time 5")
    assert_same(model["auc"], FIVE.auc())
    assert model["uno"] == MODELS["risk5"].concordance("uno", 5).to_dict()
    assert [row["auc"] for row in model["over_time"]] == MODELS["risk5"].curve().y.tolist()
    assert model["groups"][0]["auc"] == pytest.approx(FIVE.by("hospital")["east"].auc())
    text = run(f"report {DATA} --at-time 5")
    assert f"weighted for {FIVE.n_censored} more that were censored" in text
    assert "Harrell's C" in text


def test_report_without_a_time(run):
    record = run(f"report {DATA} --score stage --by hospital --table t.csv --json")
    assert record["models"][1]["concordance"] == MODELS["stage"].concordance().to_dict()
    assert record["comparisons"][0]["p_value"] == MODELS.compare()["risk5", "stage"].p_value
    assert (record["rows"], record["events"]) == (300, (ROWS.status == 1).sum())
    assert "at_risk" in run(f"report {DATA} --table t.csv --plot p.svg")
    assert pd.read_csv("t.csv").auc.tolist() == pytest.approx(MODELS["risk5"].curve().y)


@pytest.mark.parametrize(
    ("options", "measure"),
    [
        ("--at-time 5", "auc@time=5"),
        ("", "concordance"),
        ("--statistic uno --at-time 5", "uno@time=5"),
    ],
)
def test_compare(run, options, measure):
    record = run(f"compare {DATA} --score stage {options} --by hospital --json")
    assert record["low"] == MODELS.compare(measure)["risk5", "stage"].low
    within = MODELS.by("hospital").compare(measure)["west"]["risk5", "stage"]
    assert record["group_comparisons"][1]["low"] == pytest.approx(within.low)
    assert "Gate: pass" in run(f"compare {DATA} --score stage {options} --margin 0.02 --gate")


def test_a_threshold_is_saved_and_applied(run):
    record = run(f"threshold {DATA} --at-time 5 --save cut.json --json")
    assert record["threshold"] == FIVE.best().threshold
    run("apply cut.json --output flagged.csv")
    flagged = pd.read_csv("flagged.csv").flagged
    assert flagged.tolist() == (ROWS.risk5 >= record["threshold"]).tolist()


def test_the_commands_of_a_study(run):
    (model,) = run(f"calibration {DATA} --at-time 5 --json")["models"]
    assert model["slope"] == FIVE.calibration().slope.to_dict()
    assert "Give it with --at-time" in run(f"calibration {DATA}", 2)


def test_other_codes(run):
    line = "report --time years --score risk5 --at-time 5 --json --truth"
    named = run(f"{line} words --censored alive --cause relapse")["models"][0]
    assert_same(named["auc"], FIVE.auc())
    expected = rw.survival(ROWS.years, ROWS.status == 1, ROWS.risk5).at_time(5).auc()
    coded = run(f"{line} as_in_r --censored 1")["models"][0]
    assert_same(coded["auc"], expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("report --time years --truth status --score risk5", "'status' has several.*--cause 1"),
        ("report --time years --truth as_in_r --score risk5", "--censored 1"),
        ("report --time early --truth status --cause 1 --score risk5", r"line \d+.*'early'.*negat"),
        ("report --truth status --score risk5 --at-time 5", "with --time"),
        ("report --time status --truth status --score risk5", "name one column"),
        (f"report {DATA} --at-time 50", "--at-time is 50, but follow-up ends at"),
        (f"report {DATA} --at-time 0", "no event 1 by 0"),
        (f"report {DATA} --at-time soon", "--at-time"),
        (f"report {DATA} --threshold 0.3", "--threshold is for the event by one time"),
        (f"report {DATA} --regression", "--time does not go with --regression"),
        (f"report {DATA} --positive 1", "with --cause"),
        (f"report {DATA} --out-of-core", "--time needs the rows in memory"),
        (f"threshold {DATA}", "Give it with --at-time"),
        (f"compare {DATA} --score stage --statistic auc", "Give it with --at-time"),
        (f"compare {DATA} --score stage --margin 2", "at most 1"),
    ],
)
def test_refusals(run, line, message):
    assert re.search(message, run(line, 2))


def test_pages_state_the_assumption(run, tmp_path):
    run(f"report {DATA} --at-time 5 --html by_five.html")
    rw.report(MODELS, "whole.html", groups="hospital")
    for name in ("by_five.html", "whole.html"):
        page = (tmp_path / name).read_text("utf-8")
        assert page.count("assumes independent censoring") == 1
        assert f"{MODELS['risk5'].concordance():.3f}" in page
        assert "Biostatistics 15" in page
    with pytest.raises(rw.InputError, match=r"Report on \.at_time"):
        rw.report(MODELS, "whole.html", threshold=0.3)
