"""Missing codes and ids as other programs spell them, and grades as an outcome."""

import json
import shlex
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat
import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")


def run(line):
    result = CliRunner().invoke(app, [*shlex.split(line), "--json"])
    return json.loads(result.stdout) if result.exit_code == 0 else " ".join(result.output.split())


@pytest.mark.parametrize(
    ("cells", "code", "kept"),
    [
        (["9,999", "2,000.5", "900"], 9999, [2000.5, 900]),
        (["9.999", "2.000,5", "900"], 9999, [2000.5, 900]),
        (["9 999", "2 000", "900"], 9999, [2000, 900]),
        (["999,000", "999", "2,000.5"], 999, [999000, 2000.5]),
        (["999.000", "999", "2.000,5"], 999, [999000, 2000.5]),
        (["999.000", "0.5", "0.25"], 999, [0.5, 0.25]),
        (["999,000", "0,5", "0,25"], 999, [0.5, 0.25]),
        (["999.0", "0,5", "0,25"], 999, [0.5, 0.25]),
        (["999%", "50%", "25%"], 9.99, [0.5, 0.25]),
        (["999", "50%", "25%"], 999, [0.5, 0.25]),
    ],
)
def test_a_code_is_the_number_that_its_column_would_read(cells, code, kept):
    write("rows.tsv", "y\tmarker", *(f"{at % 2}\t{cell}" for at, cell in enumerate(cells)))
    assert rw.read("rows.tsv", ["y", "marker"], missing_code=code)["marker"].tolist() == kept


def test_the_ids_that_r_shortens_are_matched():
    write("scores.csv", "id,p", "1e+05,0.1", "1.2e+07,0.2", "7,0.3")
    write("truth.csv", "id,y", "7,1", "12000000,0", "100000,0")
    assert rw.read("scores.csv", ["y", "p"], join="truth.csv", on="id")["y"].tolist() == [0, 0, 1]


def test_a_day_matches_its_midnight():
    write("scores.csv", "day,p", f"{date(2020, 1, 2)},0.1", f"{date(2020, 1, 1)},0.2")
    days = [datetime(2020, 1, 1), datetime(2020, 1, 2)]
    pl.DataFrame({"day": days, "y": [1, 0]}).write_parquet("y.parquet")
    assert rw.read("scores.csv", ["y", "p"], join="y.parquet", on="day")["y"].tolist() == [0, 1]


@pytest.mark.parametrize("files", [("p.txt", "y.csv"), ("y.csv", "p.txt"), ("p.txt", "y.parquet")])
def test_bare_predictions_join_a_table_with_a_header_by_row(files):
    write("p.txt", "0.1", "0.7", "0.4")
    write("y.csv", "y,age", "0,50", "1,60", "0,70")
    pl.read_csv("y.csv").write_parquet("y.parquet")
    table = rw.read(files[0], ["y", "1"], join=files[1], on=":row", header=False)
    assert (table["y"].tolist(), table["1"].tolist()) == ([0, 1, 0], [0.1, 0.7, 0.4])


def test_rows_without_ids_are_never_shifted():
    write("p.csv", "p", "0.1", "", "0.4", "0.8")
    write("y.csv", "y", "0", "1", "0", "1")
    with pytest.raises(rw.InputError, match=r"has 3 rows, but y\.csv has 4.*with NA"):
        rw.read("p.csv", ["y", "p"], join="y.csv", on=":row", unmatched="drop")
    write("p.csv", "p", "0.1", "NA", "0.4", "0.8")
    table = rw.read("p.csv", ["y", "p"], join="y.csv", on=":row", missing="drop")
    assert table["y"].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("columns", "concordance"),
    [
        ("--truth grade --score size --levels Low,Medium,High", 4 / 5),
        ("--truth size --score grade --levels Low,Medium,High", 4.5 / 6),
        ("--truth size --score assay", 5 / 6),
    ],
)
def test_a_regression_ranks_grades_and_limits(columns, concordance):
    write("rows.csv", "grade,size,assay", "Low,1,<1", "Medium,2,3", "Low,3,2", "High,4,>9")
    record = run(f"report rows.csv --regression {columns} --html page.html")
    assert record["models"][0]["concordance"]["value"] == pytest.approx(concordance)


def test_only_remedies_that_serve_a_weight_are_given_for_one():
    write("rows.csv", "y,p,w,site", "0,1,1,a", "1,2,lost,b", "1,3,2,c", "0,4,1,a")
    command = "report rows.csv --truth y --score p --weight"
    assert run(f"{command} site").endswith("Name a column of numbers.")
    assert run(f"{command} w").endswith("name it with --missing-code w=lost.")
    assert run(f"{command} w --missing-code w=lost")["rows"] == 3


def test_the_command_asks_which_way_a_column_of_censoring_runs():
    write("rows.csv", "AVAL,CNSR,p", "1,0,0.9", "2,1,0.1", "3,0,0.5", "4,1,0.2")
    command = "report rows.csv --time AVAL --truth CNSR --score p"
    assert "--censored 1" in run(command)
    assert run(f"{command} --censored 1")["models"][0]["concordance"]["value"] == 1


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_a_code_that_only_its_label_calls_missing_gets_a_note(suffix):
    rows = pl.DataFrame({"y": [0, 0, 1, 1, 0], "rating": [1, 2, 3, 4, 5]})
    words = {"rating": {1: "Normal", 4: "Abnormal", 5: "Not done", 6: "Unknown"}}
    getattr(pyreadstat, f"write_{suffix}")(rows, f"rows.{suffix}", variable_value_labels=words)
    command = f"report rows.{suffix} --truth y --score rating"
    (note,) = (note for note in run(command)["notes"] if "labelled" in note)
    assert note.endswith("add --missing-code rating=5.")
    record = run(f"{command} --missing-code rating=5")
    assert record["models"][0]["auc"]["value"] == 1
    assert "labelled" not in " ".join(record["notes"])
    rw.binary([0, 1], [2, 3]).best().save("cut.json")
    assert note in CliRunner().invoke(app, f"apply cut.json rows.{suffix} --score rating").output


def test_lists_of_numpy_numbers_are_read_as_pandas_writes_them():
    lists = [list(row) for row in np.array([[0.75, 0.25], [0, 1]])]
    write("rows.csv", "y,p", f'0,"{lists[0]}"', f'1,"{lists[1]}"')
    assert rw.read("rows.csv", ["y", "p"])["p"].tolist() == [0.25, 1]


def test_many_different_words_are_not_taken_for_grades():
    write("rows.csv", "y,p", *(f"{row % 2},tensor(0.{row})" for row in range(10, 50)))
    assert "Write each as a bare number" in run("report rows.csv --truth y --score p")


def test_a_labelled_zero_is_not_censored_if_another_code_says_it_is():
    rows = pl.DataFrame({"t": [1, 2, 3, 4], "status": [0, 1, 0, 1], "p": [0.9, 0.1, 0.5, 0.2]})
    for word in ("Censored", "Alive"):
        labels = {"status": {0: "Dead", 1: word}}
        pyreadstat.write_sav(rows, f"{word}.sav", variable_value_labels=labels)
    options = "--time t --truth status --score p"
    assert "--censored Alive" in run(f"report Alive.sav {options}")
    for line in (f"report Censored.sav {options}", f"report Alive.sav {options} --censored Alive"):
        assert run(line)["models"][0]["concordance"]["value"] == 1


def test_several_codes_may_be_censored():
    write("rows.csv", "t,end,p", "1,lost,0.9", "2,dead,0.5", "3,alive,0.2")
    record = run("report rows.csv --time t --truth end --score p --censored lost --censored alive")
    assert (record["censored"], record["models"][0]["concordance"]["value"]) == (2, 1)
