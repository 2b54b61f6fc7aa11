"""Streams, sketches and Dask on simulated rows. Every answer is checked against another.

    python benchmarks/scale.py [PART ...] [--fraction 0.05]

The parts are accumulator, sketch, growth, large, paired, disk, groups and spark. The last needs
Java and pyspark. `paired` kills one of its own workers, to show that the answer stays the same.
Clusters have one worker process a core, of 2 GB each, and listen on 127.0.0.1 only. Neither they
nor Spark are timed while they start. Files go to a temporary folder; `paired` needs 15 GB there.
Peak memory is read as Linux gives it.
"""

import argparse
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import data
import numpy as np
from race import duration, fastest, heading, report, row

import rocwise as rw
import rocwise.dask
from rocwise._kernels.threads import thread_count

FILE_ROWS = 2_000_000
BATCH = 1_000_000
WORKER_BYTES = 2e9


def once(work):
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def check(agrees, what):
    if not agrees:
        raise SystemExit(f"The answers disagree: {what}")


def pieces(rows, size, shape="probabilities"):
    for seed, start in enumerate(range(0, rows, size)):
        yield data.binary(max(min(size, rows - start), 4), shape, seed)


def fill(stream, truth, scores, size):
    for start in range(0, len(truth), size):
        stream.update(truth[start : start + size], scores[start : start + size])
    return stream


def accumulator(fraction, folder):
    rows = int(1e7 * fraction)
    columns = "Scores", "Batches", "rw.binary", "Ratio"
    heading(f"AUC of {rows:,} rows in batches of 1,000", *columns)
    for shape in ("probabilities", "float32", "heavy ties"):
        truth, scores = columns = data.binary(rows, shape)
        own, _, whole = fastest(
            shape,
            lambda columns=columns: fill(rw.Accumulator(), *columns, 1000).result().auc(),
            {"one call": lambda truth=truth, scores=scores: rw.binary(truth, scores).auc()},
            tolerance=1e-12,
        )
        ratio = own / whole
        row(shape, duration(own), duration(whole), f"{ratio:.1f}")


def sketch(fraction, folder):
    rows = int(1e8 * fraction)
    columns = "Scores", "Million rows a second", "Gap between the bounds", "Memory"
    heading(f"A sketch of {rows:,} rows in batches of {BATCH:,}", *columns)
    fill(rw.Sketch(), *data.binary(BATCH), BATCH).auc_bounds()
    for shape in ("probabilities", "logits", "float32", "mostly zeros", "spike and outliers"):
        truth, scores = map(np.concatenate, zip(*pieces(rows, BATCH, shape), strict=True))
        sketch_row(shape, truth, scores)
    sketch_row(f"sorted, {rows // 10:,} rows", *data.binary(rows // 10, "sorted"))


def sketch_row(label, truth, scores):
    runs = [once(lambda: fill(rw.Sketch(), truth, scores, BATCH)) for _ in range(2)]
    speed, filled = len(truth) / min(seconds for seconds, _ in runs) / 1e6, runs[0][1]
    low, high = filled.auc_bounds()
    check(low <= rw.binary(truth, scores).auc() <= high, label)
    row(label, f"{speed:.0f}", f"{high - low:.1e}", f"{filled.nbytes / 1e6:.1f} MB")


def write_files(folder, rows, with_rival=False):
    """Write Parquet files. Return a sketch of their rows, by which to check any size."""
    import polars as pl

    folder.mkdir()
    bounds = rw.Sketch()
    for number, (truth, scores) in enumerate(pieces(rows, FILE_ROWS)):
        frame = pl.DataFrame({"y": truth.astype(np.int8), "p": scores})
        if with_rival:
            ids = np.random.default_rng(number).integers(0, 10**6, len(truth), np.int32)
            groups = {f"of {count}": ids % count for count in (1000, 10_000)}
            frame = frame.with_columns(q=scores + (ids % 1009) / 5000, user=ids, **groups)
        frame.write_parquet(folder / f"{number:05}.parquet", compression="snappy")
        bounds.update(truth, scores)
    return bounds


@contextmanager
def cluster(folder):
    """A client whose workers have loaded their libraries and kernels."""
    from distributed import Client, LocalCluster

    write_files(folder / "warm", 200_000, with_rival=True)
    with (
        patch.dict(os.environ),  # Dask sets OMP_NUM_THREADS=1 here, for its workers to inherit.
        LocalCluster(
            n_workers=thread_count(),
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            local_directory=folder,
            silence_logs=logging.ERROR,
        ) as workers,
        Client(workers) as client,
    ):
        for _ in range(3):
            on_dask(folder / "warm", range_size=20_000)
            paired_test(models_on_dask, folder / "warm", range_size=100_000)
        yield client


def on_dask(files, **options):
    """The AUC. The same call also finds its interval, the average precision and the curves."""
    import dask.dataframe as dd

    return float(rocwise.dask.binary(dd.read_parquet(files), truth="y", score="p", **options).auc())


def on_disk(files):
    return float(rocwise.dask.binary_from_files(files, "y", "p").auc())


def check_bounds(auc, bounds):
    low, high = bounds.auc_bounds()
    check(low <= auc <= high, f"{auc} is outside {low} to {high}")


def peak_bytes():
    """On Linux. By `getrusage`, a restarted worker would start from its parent's peak."""
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def growth(fraction, folder):
    sizes = int(1e7 * fraction), int(1e8 * fraction)
    heading("Ten times the rows", "Path", *(f"{n:,} rows" for n in sizes), "Ratio")
    bounds = [write_files(folder / str(rows), rows) for rows in sizes]

    def measure(label, path):
        times = []
        for rows, sketched in zip(sizes, bounds, strict=True):
            seconds, auc = min(once(lambda rows=rows: path(folder / str(rows))) for _ in range(2))
            check_bounds(auc, sketched)
            times.append(seconds)
        ratio = times[1] / times[0]
        row(label, *map(duration, times), f"{ratio:.1f}")

    with cluster(folder):
        measure("cluster", on_dask)
    measure("one machine, on disk", on_disk)


def large(fraction, folder):
    rows, files = int(3e8 * fraction), folder / "rows"
    heading(f"{rows:,} distinct scores", "Path", "Time", "Most memory in a process", "AUC")
    bounds = write_files(files, rows)
    seconds, local = once(lambda: on_disk(files))
    row("one machine, on disk", duration(seconds), f"{peak_bytes() / 1e9:.2f} GB", repr(local))
    with cluster(folder) as client:
        processes = client.run(os.getpid)
        seconds, auc = once(lambda: on_dask(files))
        check(client.run(os.getpid) == processes, "a worker was restarted")
        peak = max(client.run(peak_bytes).values())
    memory = f"{peak / 1e9:.2f} GB"
    row("cluster", duration(seconds), memory, repr(auc))
    check(abs(auc - local) < 1e-12, "the cluster and the single machine")
    check_bounds(auc, bounds)


def models_on_dask(files, **options):
    import dask.dataframe as dd

    return rocwise.dask.models(dd.read_parquet(files), "y", ["p", "q"], **options)


def models_on_disk(files, **options):
    return rocwise.dask.models_from_files(files, "y", ["p", "q"], **options)


def models_in_memory(files, by=None, **options):
    columns = rw.read(files, ["y", "p", "q", "user", *[by] * bool(by)])
    return rw.models("y", ["p", "q"], data=columns, **options)


def paired_test(models, files, **options):
    return models(files, **options).compare()["p", "q"].statistic


def tests_by_group(models, files, by):
    """The sum of the groups' statistics."""
    tests = models(files, by=by).by(by).compare()
    return np.nansum([each["p", "q"].statistic for each in tests.values()])


def command_by_group(files, by):
    words = "compare", files, "--truth", "y", "--score", "p", "--score", "q", "--by", by
    command = [sys.executable, "-m", "rocwise", *words, "--out-of-core", "--json"]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return sum(test["statistic"] or 0 for test in found["group_comparisons"])


def two_sizes(title, rows, folder, *columns):
    """Start a table, and write files of a tenth of the rows and of all of them."""
    sizes = rows // 10, rows
    heading(title, "Work", *(f"{size:,} rows" for size in sizes), "Growth", *columns)
    for size in sizes:
        write_files(folder / str(size), size, with_rival=True)
    return [folder / str(size) for size in sizes]


def at_both(sizes, work, expected):
    """The time and the answer on the larger files, and the cells of a row."""
    (small, found), (large, answer) = (once(partial(work, files)) for files in sizes)
    check(np.isclose(found, expected, rtol=1e-9, atol=0), f"{found} and {expected} in memory")
    return large, answer, (duration(small), duration(large), f"{large / small:.1f}")


def against_one_model(sizes, one, models, after):
    """Print rows that end in what `after` gives. Return the paired test's time and answer."""
    in_memory, results = partial(paired_test, models_in_memory, sizes[0]), []
    for label, work, expected in (
        ("One model", one, models_in_memory(sizes[0])["p"].auc()),
        ("Paired test", partial(paired_test, models), in_memory()),
        (
            "With 10^6 clusters",
            partial(paired_test, models, cluster="user"),
            in_memory(cluster="user"),
        ),
    ):
        seconds, answer, cells = at_both(sizes, work, float(expected))
        results.append((seconds, answer))
        row(label, *cells, f"{seconds / results[0][0]:.1f}", *after())
    return results[1]


def paired(fraction, folder):
    columns = "Against one model", "Most memory in a worker so far", "Workers restarted so far"
    sizes = two_sizes("Two models on a cluster", int(1e8 * fraction), folder, *columns)
    with cluster(folder) as client:
        processes = set(client.run(os.getpid).values())

        def workers():
            client.wait_for_workers(len(processes))
            restarted = processes - set(client.run(os.getpid).values())
            return f"{max(client.run(peak_bytes).values()) / 1e9:.2f} GB", str(len(restarted))

        seconds, expected = against_one_model(sizes, on_dask, models_on_dask, workers)
        check(workers()[1] == "0", "a worker was restarted")
        killer = threading.Timer(seconds / 2, os.kill, (min(processes), signal.SIGKILL))
        killer.start()
        seconds, found = once(partial(paired_test, models_on_dask, sizes[1]))
        killer.cancel()
        check(found == expected, f"{found} with a killed worker, and {expected} without")
        row("Paired test, a worker killed halfway", "", duration(seconds), "", "", *workers())


def disk(fraction, folder):
    title = "Two models on one machine, on disk"
    sizes = two_sizes(title, int(1e8 * fraction), folder, "Against one model")
    paired_test(
        models_on_disk, sizes[0] / "00000.parquet", range_size=100_000
    )  # Loads the kernels.
    against_one_model(sizes, on_disk, models_on_disk, tuple)


def groups(fraction, folder):
    sizes = two_sizes("A paired test in each group", int(3e7 * fraction), folder, "Against 1,000")
    columns = {"1,000": "of 1000", "10,000": "of 10000"}
    expected = {by: tests_by_group(models_in_memory, sizes[0], by) for by in columns.values()}

    def measure(place, work):
        times = []
        for count, by in columns.items():
            seconds, _, cells = at_both(sizes, partial(work, by=by), expected[by])
            times.append(seconds)
            row(f"{count} groups, {place}", *cells, f"{seconds / times[0]:.1f}")

    with cluster(folder):
        measure("cluster", partial(tests_by_group, models_on_dask))
    measure("on disk", partial(tests_by_group, models_on_disk))
    measure("the command with --out-of-core", command_by_group)


def spark(fraction, folder):
    rows, files = int(2e7 * fraction), folder / "rows"
    heading(f"Exact AUC of {rows:,} Parquet rows on {thread_count()} cores")
    write_files(files, rows)
    with cluster(folder):
        ours = {"cluster": min(once(lambda: on_dask(files)) for _ in range(3))}
    ours["one machine, on disk"] = min(once(lambda: on_disk(files)) for _ in range(3))
    seconds, theirs = on_spark(folder, files)
    exact = rw.binary(*rw.read(files, ["y", "p"]).values()).auc()
    for label, (own, auc) in ours.items():
        check(abs(auc - exact) < 1e-12 and abs(auc - theirs) < 1e-9, f"{auc}, {exact}, {theirs}")
        report(label, own, "Spark", seconds)


def on_spark(folder, files):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.master": f"local[{thread_count()}]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "8g",
        "spark.local.dir": str(folder),
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        evaluator = BinaryClassificationEvaluator(rawPredictionCol="p", labelCol="y", numBins=0)
        evaluator.evaluate(session.read.parquet(str(folder / "warm")))
        return once(lambda: evaluator.evaluate(session.read.parquet(str(files))))


PARTS = {
    part.__name__: part
    for part in (accumulator, sketch, growth, large, paired, disk, groups, spark)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--fraction", type=float, default=1, help="of the full number of rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    if len(arguments.parts) == 1:
        with tempfile.TemporaryDirectory(prefix="rocwise-scale-") as scratch:
            PARTS[arguments.parts[0]](arguments.fraction, Path(scratch))
    else:
        # A process each, or one part's peak memory would count against the next.
        for name in arguments.parts or PARTS:
            command = [sys.executable, __file__, name, "--fraction", str(arguments.fraction)]
            subprocess.run(command, check=True)
