"""How the command ends as a process: broken outputs, signals and faults."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

MARKERS = str(Path(__file__).parents[2] / "examples" / "markers.csv")
COMMAND = [sys.executable, "-m", "rocwise"]
GATE = ["compare", MARKERS, "--truth", "disease", "--score", "crp", "--score", "bnp", "--gate"]
SAVE = ["report", MARKERS, "--truth", "disease", "--score", "crp", "--table", "t.csv"]


def finished(command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(command, text=True, check=False, **options)


def with_fsync_replaced(statement, folder):
    """Run `statement` at the moment when an output is written but not yet in place."""
    program = (
        "import os, signal, time\n"
        f"def fsync(_):\n    {statement}\n"
        "os.fsync = fsync\n"
        "from rocwise._command.main import main; main()"
    )
    return finished([sys.executable, "-c", program, *SAVE], cwd=folder)


@pytest.mark.parametrize(
    ("statement", "status", "message"),
    [
        (f"os.kill(os.getpid(), {signal.SIGINT:d}); time.sleep(9)", 130, ""),
        (f"os.kill(os.getpid(), {signal.SIGTERM:d}); time.sleep(9)", 143, ""),
        ("raise SystemError from KeyboardInterrupt()", 130, ""),
        ("raise OSError(28, 'No space left')", 2, "No space left"),
        ("raise EOFError", 3, "rocwise has a fault"),
    ],
    ids=["ctrl-c", "terminated", "ctrl-c in a kernel", "full disk", "crash"],
)
def test_a_stopped_run_keeps_the_old_output(tmp_path, statement, status, message):
    (tmp_path / "t.csv").write_text("old")
    done = with_fsync_replaced(statement, tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_streams_are_not_taken_for_a_failed_gate():
    with Path("/dev/full").open("w") as full:
        done = finished([*COMMAND, *GATE], stdout=full)
        assert (done.returncode, done.stderr.count("No space left")) == (2, 1)
        assert finished([*COMMAND, *GATE, "--level", "95"], stderr=full).returncode == 2


def test_a_reader_that_leaves_ends_the_run_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = finished([*COMMAND, *GATE], stdout=writer)
    os.close(writer)
    assert (done.returncode, "Error" in done.stderr) == (141, False)


def test_closed_output():
    done = finished(["sh", "-c", '"$@" >&-', "sh", *COMMAND, *GATE])
    assert (done.returncode, "Standard output is closed" in done.stderr) == (2, True)
