"""Running kernels side by side.

Numba's own parallel layers do not all survive a fork or calls from several threads, so kernels
release the GIL and run on a plain thread pool.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from rocwise._kernels.cgroups import cpu_quota
from rocwise._kernels.jit import Array

Task = TypeVar("Task")
Result = TypeVar("Result")

# Below this many rows, waking a thread costs more than it saves.
ROWS_PER_THREAD = 1 << 15


def thread_count() -> int:
    """ROCWISE_NUM_THREADS if set; else the usable cores, capped by a quota and OMP_NUM_THREADS."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    cores = min(cores, cpu_quota() or cores)
    return _setting("ROCWISE_NUM_THREADS") or min(cores, _setting("OMP_NUM_THREADS") or cores)


def _setting(variable: str) -> int:
    outermost = os.environ.get(variable, "").split(",")[0].strip()
    return int(outermost) if outermost.isdecimal() else 0


def threads_for(rows: int) -> int:
    """How many threads a pass over so many rows deserves."""
    return 1 if rows < 2 * ROWS_PER_THREAD else min(thread_count(), rows // ROWS_PER_THREAD)


def spans(size: int, parts: int) -> list[slice]:
    """Cut range(size) into nearly equal parts."""
    return [slice(a, b) for a, b in pairwise(size * part // parts for part in range(parts + 1))]


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(os.cpu_count() or 1, 4), thread_name_prefix="rocwise")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """Do every task, and return the results in order.

    The caller works too and never waits for a helper that has not started, so nested and
    concurrent calls cannot deadlock.
    """
    if threads == 1 or len(tasks) < 2:
        return [work(task) for task in tasks]
    results: list[Any] = [None] * len(tasks)
    waiting = list(enumerate(tasks))[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    index, task = waiting.pop()
                except IndexError:
                    return
                results[index] = work(task)
        finally:
            waiting.clear()  # After an error or Ctrl-C the other threads stop too.

    helpers = []
    with suppress(RuntimeError):  # No thread can start while the interpreter exits.
        for _ in range(min(threads, len(tasks)) - 1):
            helpers.append(_pool().submit(drain))
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


def run_spans(work: Callable[[slice], Result], rows: int, *, light: bool = False) -> list[Result]:
    """Give each thread one span of the rows. A `light` pass, such as a copy, needs more of them."""
    if rows < ROWS_PER_THREAD or (threads := threads_for(rows // 4 if light else rows)) == 1:
        return [work(slice(0, rows))]
    return run_all(work, spans(rows, threads), threads)


def gather(values: Array, places: Array) -> Array:
    """`values[places]` of vectors, for places known to be valid. Threads share the cache misses."""
    found = np.empty(len(places), values.dtype)
    run_spans(lambda span: values.take(places[span], out=found[span], mode="clip"), len(places))
    return found
