"""`rocwise compare --method` and `--scale`."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from rocwise._command.main import app


@pytest.fixture
def run(tmp_path):
    """Of ten positives, `new` finds seven, and `old` and `copy` three of those."""
    old = [1] * 3 + [0] * 7 + [1, 0, 0, 0]
    columns = {"y": [1] * 10 + [0] * 4, "new": [1] * 7 + old[7:], "old": old, "copy": old}
    pd.DataFrame(columns).to_csv(tmp_path / "rules.csv", index=False)

    def run(scores, options, status=0):
        named = [word for score in scores.split() for word in ("--score", score)]
        line = ["compare", str(tmp_path / "rules.csv"), "--truth", "y", "--threshold", "1", *named]
        result = CliRunner().invoke(app, [*line, *options.split()])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in options else result.output

    return run


def test_the_exact_test(run):
    options = "--statistic sensitivity --method mcnemar --json"
    assert run("new old", options)["p_value"] == pytest.approx(0.125)
    pairs = run("new old copy", options)["comparisons"]
    assert [pair["p_value"] for pair in pairs] == pytest.approx([0.125, 0.125, 1])
    assert "Leave out --method" in run("new old", "--statistic ppv --method mcnemar", 2)


def test_ratios(run):
    found = run("new old", "--statistic sensitivity --scale ratio --json")
    assert (found["scale"], found["difference"]) == ("ratio", pytest.approx(7 / 3))
    assert "new over old\nLR+ ratio 2.333" in run("new old", "--statistic lr_positive")
    assert "LR+ difference 1.600" in run("new old", "--statistic lr_positive --scale difference")


def test_ten_rows_that_agree_do_not_pass_the_gate(run):
    found = run("copy old", "--statistic sensitivity --gate --margin 0.05 --json", 1)
    assert (found["verdict"], found["low"]) == ("inconclusive", pytest.approx(-0.2775, abs=1e-4))
