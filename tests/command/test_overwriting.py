"""No output replaces an input or a log, or becomes part of the next run's input."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import rocwise as rw
from rocwise._command.main import app

ROWS = "y,p,q\n0,0.1,1\n1,0.9,2\n0,0.3,3\n1,0.6,4\n"
COLUMNS = "--truth y --score p"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data/day=1").mkdir(parents=True)
    for name in ("in.csv", "data/a.csv", "data/day=1/a.csv"):
        Path(name).write_text(ROWS)
    Path("log").write_text("earlier\n")
    Path("shortcut").symlink_to("data")
    rw.binary([0, 1], [0.3, 0.6]).best().save("cut.json")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(line):
    line = line.replace("rocwise", f"{shlex.quote(sys.executable)} -m rocwise")
    return subprocess.run(line, shell=True, capture_output=True, text=True, check=False)


def refusal(line, **options):
    before = contents()
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False, **options)
    assert (result.exit_code, contents()) == (2, before)
    return result.output


@pytest.mark.parametrize(
    "line",
    [
        f"rocwise report - {COLUMNS} --table in.csv < in.csv",
        "rocwise apply cut.json in.csv --score p >> in.csv",
        f"rocwise threshold in.csv {COLUMNS} --save log >> log",
        "rocwise apply cut.json in.csv --score p --output /dev/fd/3 3>> log",
    ],
)
def test_a_redirected_file_is_left_alone(line):
    before = contents()
    assert (shell(line).returncode, contents()) == (2, before)


def test_standard_output_by_its_name_is_appended_to():
    shell("rocwise apply cut.json in.csv --score p --output /dev/stdout >> log")
    assert Path("log").read_text().startswith("earlier\ny,p,q,flagged\n0,0.1,1,0\n1,0.9,2,1\n")


def test_the_file_that_was_piped_in_is_an_input():
    assert "an input" in refusal(f"report - {COLUMNS} --table in.csv", input=ROWS)
    assert "an input" in refusal("apply cut.json - --score p --output in.csv", input=ROWS)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    "line",
    [
        f"report in.csv {COLUMNS} --html link.html",
        f"report in.csv {COLUMNS} --plot link.svg",
        f"compare in.csv {COLUMNS} --score q --table link.md",
        f"threshold in.csv {COLUMNS} --save link.json",
        "apply cut.json in.csv --score p --output link.csv",
    ],
)
def test_a_link_to_an_input_is_an_input(link, line):
    link(Path(line.split()[-1]), "in.csv")
    assert "an input" in refusal(line)


def test_the_cutoff_is_an_input_and_each_output_needs_its_own_name():
    assert "an input" in refusal("apply cut.json in.csv --score p --output cut.json")
    assert "same name" in refusal(f"threshold in.csv {COLUMNS} --table t.csv --save data/../T.csv")


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("data", "data/out.csv"),
        ("data", "shortcut/day=1/out.parquet"),
        ("data/*.csv", "data/out.csv"),
        ("data/*", "data/out.xlsx"),
        ("data/day=*", "data/day=1/out.csv"),
        ("data/**", "data/day=1/out.txt"),
        ("data/**/*.csv", "data/out.csv"),
        ("i*.csv", "in-flagged.csv"),
    ],
)
def test_an_output_never_joins_its_input(source, output):
    assert "next run" in refusal(f"apply cut.json {source} --score p --output {output}")
    assert "next run" in refusal(f"threshold {source} {COLUMNS} --save {output}")


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("data", "data/out.xlsx"),
        ("data", "data/_out.csv"),
        ("data/a*.csv", "data/out.csv"),
        ("data/*.csv", "data/day=1/out.csv"),
        ("data/a.csv", "data/out.csv"),
    ],
)
def test_an_output_that_is_not_read_may_lie_beside_the_input(source, output):
    line = ["apply", "cut.json", source, "--score", "p", "--output", output]
    first, second = (CliRunner().invoke(app, line) for _ in range(2))
    assert (first.exit_code, first.output) == (0, second.output)


def test_the_library_replaces_no_open_stream():
    ev = rw.binary([0, 1], [0.3, 0.6])
    writers = ev.table().to_csv, ev.best().save, rw.Accumulator().save
    with open("log", "a") as log:
        Path("link").symlink_to(f"/dev/fd/{log.fileno()}")
        for write in writers:
            with pytest.raises(ValueError, match="open stream"):
                write("link")
    assert Path("log").read_text() == "earlier\n"
