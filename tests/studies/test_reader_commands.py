"""Reader studies and pooled centres from the command, and in the report."""

import html
import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

EXAMPLES = Path(__file__).parents[2] / "examples"
READINGS, PATIENTS = (pd.read_csv(EXAMPLES / f"{name}.csv") for name in ("readers", "study"))
KEYS = {"reader": "reader", "case": "case", "modality": "modality"}
COLUMNS = "--truth cancer --score rating --reader reader --case case"
CENTRES = "--truth disease --score troponin --by centre --pool"


def run(command, path, options, status=0):
    result = CliRunner().invoke(app, [command, str(path), *options.split()])
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout


def readers(options, status=0, path=EXAMPLES / "readers.csv"):
    return run("readers", path, f"{COLUMNS} {options}", status)


@pytest.fixture(scope="module")
def study():
    return rw.readers("cancer", "rating", **KEYS, data=READINGS)


def test_json_has_the_librarys_numbers(study):
    record = json.loads(readers("--modality modality --level 0.9 --json"))
    (test,) = record["comparisons"]
    assert test.items() >= study.compare("aided", "plain", level=0.9).to_dict().items()
    assert record["modalities"][1] == {
        "modality": "plain",
        "auc": study["plain"].auc().to_dict(0.9),
    }
    assert [row["auc"] for row in record["readers"]] == study.reader_table()["auc"].tolist()
    assert (record["rows"], record["notes"]) == (100, [])


def test_a_gate_at_a_cut(study):
    options = "--modality modality --statistic sensitivity --threshold 4 --margin 0.02 --gate"
    expected = study.compare("aided", "plain", "sensitivity", threshold=4, margin=0.02)
    assert f"{expected}\nVerdict: pass" in readers(f"{options} --against Plain")
    assert "Verdict: fail" in readers(f"{options} --against aided", status=1)


def test_scores_are_modalities_or_else_readers(study, tmp_path):
    by_modality = READINGS.pivot(index=["reader", "case", "cancer"], columns="modality")["rating"]
    by_modality.to_csv(tmp_path / "modalities.csv")
    options = "--truth cancer --score aided --score plain --reader reader --case case"
    assert str(study.compare("aided", "plain")) in run(
        "readers", tmp_path / "modalities.csv", options
    )
    by_modality["aided"].unstack("reader").to_csv(tmp_path / "runs.csv")
    options = "--truth cancer" + "".join(f" --score {name}" for name in study["aided"])
    assert str(study["aided"].auc().ci()) in run("readers", tmp_path / "runs.csv", options)


def test_an_absent_reading_is_refused_with_a_remedy_that_works(tmp_path):
    READINGS[1:].to_csv(path := tmp_path / "gap.csv", index=False)
    assert "99 complete cases of 100 with --missing drop" in readers("--modality modality", 2, path)
    assert "99 cases" in readers("--modality modality --missing drop", 0, path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "line 602: column 'case' has a second reading"),
        ("--modality modality --time case --at-time 50", "does not go with --time"),
        ("--modality modality --margin 0.05", "Name it with --against"),
        ("--modality modality --against unaided", "'aided', 'plain'"),
        ("--modality modality --statistic sensitivity", "--threshold"),
    ],
)
def test_slips_are_named(options, message):
    assert message in readers(options, status=2)


def test_the_report_on_readers_shows_their_test_and_keeps_names_as_text(tmp_path):
    named = READINGS.replace({"aided": "<b>aided", "R1": "$x$ {r}"})
    study = rw.readers("cancer", "rating", **KEYS, data=named)
    page = rw.report(study, tmp_path / "readers.html").read_text("utf-8")
    test = study.compare("<b>aided", "plain")
    assert f"({test.low:.3f} to {test.high:.3f})" in page
    assert "Hillis SL (2007)" in page
    assert "<b>aided" not in page
    assert "<b>aided" in html.unescape(page)


def test_pooling_gives_the_librarys_numbers():
    centres = rw.binary("disease", "troponin", data=PATIENTS).by("centre")
    output = run("report", EXAMPLES / "study.csv", f"{CENTRES} --threshold 20 --level 0.9 --json")
    pooled = json.loads(output)["models"][0]["pooled"]
    assert pooled["auc"] == centres.pooled().to_dict(0.9)
    assert pooled["specificity"] == centres.pooled("specificity", threshold=20).to_dict(0.9)
    text = run("report", EXAMPLES / "study.csv", CENTRES)
    assert str(centres.pooled().prediction_interval) in text
    assert "pooled sensitivity" not in text  # The best cut would flatter it.
    assert "--by" in run("report", EXAMPLES / "study.csv", "--pool", status=2)


def test_the_report_on_pooled_centres_names_its_cut(tmp_path):
    centres = rw.binary("disease", "troponin", data=PATIENTS).by("centre")
    pooled = centres.pooled("sensitivity", threshold=20)
    page = html.unescape(rw.report(pooled, tmp_path / "centres.html").read_text("utf-8"))
    assert "{:.3f} to {:.3f}".format(*pooled.prediction_interval) in page
    assert "Sensitivity at troponin >= 20" in page
    assert "Hartung J, Knapp G (2001)" in page
    with pytest.raises(rw.InputError, match="pickled"):
        rw.report(pickle.loads(pickle.dumps(pooled)), tmp_path / "centres.html")
