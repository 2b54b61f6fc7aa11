"""Tasks that are the first to need a library must not deadlock over importing it."""

import subprocess
import sys

import polars as pl
import pytest
from scale.cases import simulated

# A thread that enters a package by a submodule holds that one's lock, and not yet the package's.
# Another can then pass it and take the locks of a half-loaded package in the other order.
WATCHED = """
import sys, threading, dask, rocwise.dask

def watch(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        package, dot, _ = arguments[0].partition(".")
        is_ours = sys._getframe(1).f_globals["__name__"].startswith("rocwise")
        if dot and package not in sys.modules and is_ours:
            print(arguments[0])

sys.addaudithook(watch)
with dask.config.set(num_workers=4):
    found = rocwise.dask.models_from_files(sys.argv[1:], "y", ["p", "q"], cluster="id", by="site")
    found.compare(), found.by("site").compare()
"""


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_no_task_enters_a_new_package_by_a_submodule(tmp_path, suffix):
    labels, scores = simulated(800)
    rows = pl.DataFrame({"y": labels, "p": scores, "q": scores[::-1]}).with_columns(
        id=pl.format("patient {}", pl.int_range(800) // 4), site=pl.int_range(800) % 2
    )
    files = [tmp_path / f"{number}.{suffix}" for number in range(4)]
    for file, part in zip(files, rows.iter_slices(200), strict=True):
        getattr(part, f"write_{suffix}")(file)
    assert subprocess.check_output([sys.executable, "-c", WATCHED, *files], text=True) == ""
