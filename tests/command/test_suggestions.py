"""What the command suggests, and how it takes options that are repeated."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from rocwise._command import main

TRUTH, RISK = [1, 0, 1, 0, 1, 0], [0.9, 0.2, 0.7, 0.6, 0.4, 0.1]  # an AUC of 8/9
OTHER = [round(1 - risk, 1) for risk in RISK]
WORDS = ["ill" if label else "well" for label in TRUTH]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def run(line, status=0):
    result = CliRunner().invoke(main.app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout


@pytest.mark.parametrize(
    "columns",
    [
        {"truth": WORDS, "ill": RISK, "well": OTHER},
        {"truth": WORDS, "p_well": OTHER, "p_ill": RISK},
        {"y": TRUTH, "prob_0": OTHER, "prob_1": RISK},
        {"predicted_label": [1, 0, 1, 1, 0, 0], "sick": TRUTH, "risk": RISK},
        {"sample_weight": RISK[::-1], "outcome": TRUTH, "crp": RISK},
    ],
)
def test_a_suggestion_is_right_and_keeps_the_options(columns):
    write(columns)
    suggested = run("report t.csv --json --level 0.9", 2).splitlines()[-1]
    (model,) = json.loads(run(suggested.strip().removeprefix("rocwise")))["models"]
    assert (model["auc"]["value"], model["auc"]["level"]) == (8 / 9, 0.9)


@pytest.mark.parametrize(
    "columns",
    [
        {"target": TRUTH, "prediction_score": list(map(max, RISK, OTHER))},
        {"truth": WORDS, "risk": RISK},
        {"outcome": TRUTH, "risk": OTHER},
        {"outcome": TRUTH, "status": TRUTH[::-1], "risk": RISK},
        {"smoker": TRUTH, "outcome": list("abcabc"), "risk": RISK},
        {"outcome": TRUTH, "risk": [999, *RISK[1:]]},
        {"ill": WORDS, "ND": RISK},
        {"bought": TRUTH, "Label": [int(risk > 0.5) for risk in RISK], "Score": RISK},
        {"1": TRUTH, "0.5": RISK},
    ],
)
def test_no_suggestion_in_doubt(columns):
    write(columns)
    assert "rocwise" not in run("report t.csv", 2)


def test_the_positive_class_is_not_guessed():
    write({"truth": WORDS, "risk": RISK, "p_ill": RISK})
    line = "report t.csv --truth truth --score"
    assert run(f"{line} risk", 2).endswith(": --positive ill or --positive well\n")
    assert run(f"{line} p_ill", 2).endswith(": --positive ill\n")


def test_no_header():
    Path("t.txt").write_text("".join(f"{y} {p}\n" for y, p in zip(TRUTH, RISK, strict=True)))
    assert "--no-header" in run("report t.txt", 2)
    data = "t.txt --no-header --truth 1 --score 2"
    for way in ("", "--out-of-core"):
        found = json.loads(run(f"report {data} --json {way}"))
        assert (found["rows"], found["models"][0]["auc"]["value"]) == (6, 8 / 9)
    run(f"threshold {data} --save cut.json")
    assert run("apply cut.json t.txt --no-header").startswith("1 0.9 1\n0 0.2 0\n")


def test_a_threshold_for_each_score():
    write({"y": TRUTH, "a": RISK, "b": [round(10 * risk) for risk in RISK]})
    data = "t.csv --truth y --score a --score b --threshold 0.5 --threshold 5"
    found = json.loads(run(f"compare {data} --statistic sensitivity --json"))
    assert [model["sensitivity"]["value"] for model in found["models"]] == [2 / 3] * 2
    assert "b >= 5" in run(f"compare {data} --statistic sensitivity")
    found = json.loads(run(f"report {data} --json --html r.html"))
    assert [model["at_threshold"]["tp"] for model in found["models"]] == [2, 2]
    assert "once for each --score" in run(f"report {data} --threshold 1", 2)


@pytest.mark.parametrize(
    "line",
    [
        "report t.csv --truth y --truth=z",
        "report t.csv --by a --by b",
        "threshold t.csv --goal f1 --goal mcc",
        "apply cut.json t.csv --score a --score b",
        "apply cut.json t.csv --header --no-header",
        "sample-size --auc 0.8 --auc 0.9",
    ],
)
def test_other_options_are_given_once(line):
    assert "is given 2 times" in run(line, 2)


def test_words_are_not_expanded_on_windows(monkeypatch):
    settings = {}
    monkeypatch.setattr(main, "app", lambda **given: settings.update(given))
    for name in ("_tune_interpreter", "unwind_when_terminated", "gc.freeze"):
        monkeypatch.setattr(f"{main.__name__}.{name}", lambda: None)
    with pytest.raises(SystemExit):
        main.main()
    assert settings["windows_expand_args"] is False


def test_a_confidence_that_is_given_as_the_score_gets_a_note():
    risks = [number / 40 for number in range(1, 40)]
    confidences = [round(max(risk, 1 - risk), 3) for risk in risks]
    write({"y": [int(risk > 0.3) for risk in risks], "risk": risks, "confidence": confidences})
    assert "whichever class" in run("report t.csv --truth y --score confidence")
    assert "whichever class" not in run("report t.csv --truth y --score risk")


@pytest.mark.parametrize("line", ["report --by=", "compare --gate --by=", "compare --against="])
def test_an_empty_column_is_not_taken_for_none(line):
    assert "it is empty" in run(f"{line} t.csv --truth y --score a --score b", 2)
