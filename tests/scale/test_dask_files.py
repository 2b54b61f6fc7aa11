import io
import json
import sys

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scale.cases import assert_same_summary, simulated

import rocwise as rw
from rocwise._command.main import app
from rocwise._common import progress
from rocwise.dask import _reading, binary_from_files


@pytest.fixture
def rows():
    labels, scores = simulated(6000)
    return pl.DataFrame({"y": labels, "p": scores, "w": np.linspace(0, 2, len(labels))})


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_folder_or_a_pattern(rows, tmp_path, kind):
    for number, piece in enumerate([rows[:0], *rows.sort("y").iter_slices(1100)]):
        getattr(piece, f"write_{kind}")(tmp_path / f"{number}.{kind}")
    expected = rw.binary(rows["y"], rows["p"], positive=0, sample_weight=rows["w"])
    for source in (tmp_path, tmp_path / f"*.{kind}", sorted(tmp_path.iterdir())):
        found = binary_from_files(source, "y", "p", positive="0", sample_weight="w", range_size=900)
        assert_same_summary(found, expected)


def test_a_large_parquet_file_is_shared_out(rows, tmp_path, monkeypatch):
    monkeypatch.setattr(_reading, "PART_BYTES", 9000)
    path = tmp_path / "rows.parquet"
    rows.write_parquet(path)
    assert_same_summary(binary_from_files(path, "y", "p"), rw.binary(rows["y"], rows["p"]))
    rows[4321, "p"] = None
    rows.write_parquet(path)
    with pytest.raises(rw.InputError, match=r"rows\.parquet, row 4322: .*missing value"):
        binary_from_files(path, "y", "p")
    assert binary_from_files(path, "y", "p", missing="drop").dropped == 1


def write(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.csv").write_text(text)
    return folder


def test_files_may_spell_things_differently(tmp_path):
    write(tmp_path, "y,p\nLegit,1\n", "P;Y\n3,0;legit \n2,5;Fraud\n", "y,p\nFRAUD,4\nlegit,\n")
    found = binary_from_files(tmp_path, "y", "p", positive="fraud", missing="drop")
    assert (found.positive, found.negative, found.dropped) == ("Fraud", "Legit", 1)
    assert found.auc() == 0.75


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("y,p\nno,1\nyes,high\n", r"1\.csv, line 3: .*'high'"),
        ("y,p\nno,1\nyes,2\nyes,2\nno,3\nyse,3\n", r"1\.csv, line 6: .*third label, 'yse'"),
        ("y,p\n1,1\n", r"1\.csv: .*more than two classes"),
        ("y,q\nno,1\n", r"1\.csv.*'p'"),
        ("y,p\nfraud,1\n", r"1\.csv: Column 'y' has the labels 'fraud'"),
    ],
)
def test_a_fault_names_its_file(tmp_path, second, message):
    with pytest.raises(rw.InputError, match=message):
        binary_from_files(write(tmp_path, "y,p\nno,1\nyes,2\n", second), "y", "p")


def test_progress_shows_on_a_terminal_only(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(progress, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(_reading, "PART_BYTES", 4)
    monkeypatch.setenv("TERM", "xterm")
    for stream in (Terminal(), io.StringIO()):
        monkeypatch.setattr(sys, "stderr", stream)
        binary_from_files(write(tmp_path, "y,p\n0,1\n1,2\n"), "y", "p")
        assert ("Counting rows" in stream.getvalue()) == stream.isatty()


def test_a_report_of_several_scores_says_that_they_are_not_tested(tmp_path):
    (path := tmp_path / "rows.csv").write_text("y,p,q\n1,2,1\n0,1,2\n1,4,3\n0,3,4\n")
    models = rw.Models({name: binary_from_files(path, "y", name) for name in "qp"})
    page = rw.report(models, tmp_path / "report.html").read_text("utf-8")
    assert ", but a paired test needs the rows" in page
    assert "a paired test with" not in page


def test_several_scores_lose_the_same_rows(tmp_path):
    write(tmp_path, "y,p,q\n0,1,1\n1,2,2\n0,9,\n", "y,p,q\n1,,0\n0,3,3\n1,4,4\n")
    line = ["report", str(tmp_path), "--truth", "y", "--score", "p", "--score", "q", "--json"]
    result = CliRunner().invoke(app, [*line, "--missing", "drop", "--out-of-core"])
    found = json.loads(result.stdout)
    assert (found["rows"], found["dropped"]) == (4, 2)
    assert [model["auc"]["value"] for model in found["models"]] == [0.75, 0.75]


@pytest.mark.parametrize(
    ("positive", "files"),
    [
        ("Severe", [["None", "None"], ["Severe"], ["Severe", "None"]]),
        ("sick", [["sick", "NA"], ["NA"], ["healthy"], ["NA", "sick"]]),
        ("1", [["1"], ["other", "1"], ["other"]]),
        ("true", [["unsure"], ["TRUE", ""], ["unsure"]]),
    ],
)
def test_a_file_with_one_class_is_read_as_among_the_others(positive, files, tmp_path):
    scores = iter([3, 1, 2, 7, 5, 4])
    write(tmp_path, *("y,p\n" + "".join(f"{y},{next(scores)}\n" for y in own) for own in files))
    line = ["report", str(tmp_path), "--truth", "y", "--score", "p", "--positive", positive]
    line += ["--missing", "drop", "--json"]
    large, small = (CliRunner().invoke(app, line + more) for more in (["--out-of-core"], []))
    large, small = json.loads(large.stdout), json.loads(small.stdout)
    for name in ("rows", "dropped", "positive", "positives"):
        assert large[name] == small[name]
    assert large["models"][0]["auc"] == small["models"][0]["auc"]


def test_percent_signs_are_in_all_files_or_none(tmp_path):
    write(tmp_path, "y,p\n0,10%\n1,47%\n", "y,p\n0,0\n", "y,p\n1,80%\n")
    with pytest.raises(rw.InputError, match="47%"):
        binary_from_files(tmp_path, "y", "p").best().predict([47, 10])
    with pytest.raises(rw.InputError, match=r"1\.csv: in column .* percent sign"):
        binary_from_files(write(tmp_path, "y,p\n0,10%\n", "y,p\n1,47\n"), "y", "p")
