"""The commands of a diagnostic study give what the library does."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

FILE = Path(__file__).parents[2] / "examples" / "study.csv"
ROWS = pd.read_csv(FILE)
THREE = "--score troponin --score bnp --score ecg"


def run(line, status=0):
    command, *options = line.split()
    result = CliRunner().invoke(app, [command, str(FILE), "--truth", "disease", *options])
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in options and not status else result.output


def test_the_accuracy_table_takes_a_test_with_two_results(tmp_path):
    out = tmp_path / "table.xlsx"
    cuts = "--threshold troponin=20 --threshold BNP=140"
    found = run(f"accuracy {THREE} {cuts} --missing pairwise --level 0.9 --table {out} --json")
    _, bnp, ecg = found["markers"]
    read = ROWS.dropna(subset="ecg")
    expected = rw.confusion(read.disease, read.ecg == "positive")
    assert (ecg["rows"], ecg["missing"]) == (len(read), 900 - len(read))
    assert (ecg["rule"], ecg["tp"], ecg["fp"]) == ("ecg >= positive", expected.tp, expected.fp)
    assert ecg["sensitivity"] == expected.sensitivity.to_dict(0.9)
    assert (bnp["rows"], bnp["threshold"]) == (ROWS.bnp.count(), 140)
    assert found["comparisons"][2]["rows"] == len(read.dropna())
    header, first, _, last = openpyxl.load_workbook(out).active.values
    assert first[:4] == ("troponin", 900, 0, "≥ 20")
    limits = "{:.2f} ({:.2f} to {:.2f})".format(expected.ppv, *expected.ppv.ci(0.9))
    assert last[header.index("PPV (90% CI)")] == limits


def test_dropping_says_what_each_column_cost():
    printed = run(
        f"accuracy {THREE} --threshold 20 --threshold 140 --threshold positive --missing drop"
    )
    alone = (ROWS.bnp.isna() & ROWS.ecg.notna()).sum()
    assert f"{ROWS.bnp.isna().sum()} in bnp ({alone} in rows that lack nothing else)" in printed
    assert printed.split("cut")[1].split()[:5] == [">=", "20", ">=", "140", "positive"]


@pytest.mark.parametrize("command", ["compare", "report"])
def test_other_commands_keep_each_score_its_rows(command):
    found = run(f"{command} {THREE} --missing pairwise --json")
    pair = run("compare --score troponin --score bnp --missing pairwise --json")
    assert found["comparisons"][0]["p_value"] == pair["p_value"]
    assert found["sizes"]["troponin"]["rows"] == 900
    assert found["sizes"]["bnp"]["rows"] == pair["rows"] == ROWS.bnp.count()
    assert "rows" not in found


def test_zones():
    line = "zones --score troponin --cut 30 --cut 10 --prevalence 0.1 --level 0.9"
    expected = rw.binary(ROWS.disease, ROWS.troponin).zones([10, 30], prevalence=0.1)
    found = run(f"{line} --json")["zones"]
    assert [each["probability"] for each in found] == [z.probability.to_dict(0.9) for z in expected]
    assert "grey (10 <= troponin < 30)" in run(f"{line} --name out --name grey --name in")


def test_calibration(tmp_path):
    line = f"calibration --score risk --bins 15 --strategy uniform --table {tmp_path / 'out.csv'}"
    (found,) = run(f"{line} --level 0.9 --json")["models"]
    expected = rw.binary(ROWS.disease, ROWS.risk).calibration(15, "uniform")
    for name in ("ici", "ece", "observed_expected", "slope", "intercept"):
        assert found[name] == getattr(expected, name).to_dict(0.9)
    assert [point["low"] for point in found["smooth"]] == expected.smooth().band(0.9).low.tolist()
    assert pd.read_csv(tmp_path / "out.csv")["ece"][0] == pytest.approx(expected.ece)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("accuracy --score troponin --threshold crp=3", "names 'crp' but the scores are"),
        ("accuracy --score troponin --threshold troponin=3 --threshold 4", "in every --threshold"),
        ("accuracy --score troponin --threshold high", "threshold"),
        ("zones --score troponin --cut 10,30", "Repeat --cut for each"),
        ("zones --score troponin --cut 10 --name low", "--name has 1"),
        ("calibration --score troponin", "needs probabilities"),
        (f"compare {THREE} --by centre --missing pairwise", "With --by, all scores need"),
        (f"report {THREE} --html out.html --missing pairwise", "With --html, all scores need"),
    ],
)
def test_refusals(line, named):
    assert named in run(line, 2)
