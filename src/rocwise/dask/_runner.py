"""Running tasks and keeping their tables: on a cluster's workers, or else in a temporary folder."""

import os
import shutil
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from operator import getitem
from pathlib import Path
from typing import Any

import dask
from dask.base import compute, get_scheduler
from dask.callbacks import Callback
from dask.delayed import Delayed, delayed

from rocwise._common.errors import InputError
from rocwise._common.progress import progress
from rocwise._kernels.threads import thread_count

# Each thread of a local run holds one range, with some 300 MB of working space.
MOST_THREADS = 8


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    """A call that Dask makes later. Wrap an argument in `constant` unless it is a task or plain."""
    return delayed(function, pure=False)(*arguments)


def constant(value: Any) -> Delayed:
    """A value that is sent once however many tasks use it, and is not searched for tasks."""
    return delayed(value, traverse=False, pure=False)


class Runner(ABC):
    """Runs tasks, and keeps their tables until it is closed."""

    folder: Path | None = None
    _closed = False
    _release: Callable[[], Any]

    @property
    def closed(self) -> bool:
        return self._closed

    def close(self) -> None:
        """Let go of all the tables."""
        self._closed = True
        self._release()

    @contextmanager
    def closed_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def gather(self, tasks: Sequence[Delayed], description: str) -> list[Any]:
        """The results of the tasks, whose progress a terminal shows."""
        self._check_open()
        with progress(description, len(tasks)) as advance:
            self.advance = advance  # A long task in this process may report a part of itself.
            return self._compute(tasks, advance)

    def _check_open(self) -> None:
        if self.closed:
            raise InputError(
                "This needs the full counts, which went when the result or its Dask client was "
                "closed. Ask for it before closing them."
            )

    @abstractmethod
    def _compute(self, tasks: Sequence[Delayed], advance: Callable[[float], None]) -> list[Any]: ...

    @abstractmethod
    def persist(
        self, tasks: Sequence[Delayed], description: str, keeps: int = 1
    ) -> list[list[Any]]:
        """Run tasks that return so many things to keep, and then one for the client.

        Gives a list for each: of handles, and for the last of the things themselves.
        """

    @abstractmethod
    def passing(self, tasks: Sequence[Delayed], description: str) -> AbstractContextManager[Any]:
        """Handles of the lists of tables that these tasks give, for one use."""

    @abstractmethod
    def discard(self, parts: Sequence[Any]) -> None:
        """Let go of some of those handles, each of which is to a list of tables."""


class LocalRunner(Runner):
    """Uses one of Dask's schedulers for a single machine, which cannot spill to disk themselves."""

    def __init__(self, scheduler: Any) -> None:
        self.scheduler = scheduler
        parent = dask.config.get("temporary-directory", None)
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="rocwise-", dir=parent)).absolute()
        except OSError as error:
            raise InputError(
                f"Cannot make a temporary folder in {parent}: {error.strerror}. "
                "Set DASK_TEMPORARY_DIRECTORY to a folder that can be written."
            ) from None
        self._release = weakref.finalize(self, _remove, self.folder, os.getpid())

    def _compute(self, tasks: Sequence[Delayed], advance: Callable[[float], None]) -> list[Any]:
        keys = {each.key for each in tasks}
        ticks = Callback(posttask=lambda key, *_: advance(int(key in keys)))
        threads = dask.config.get("num_workers", None) or min(thread_count(), MOST_THREADS)
        options = {"num_workers": threads, "callbacks": [ticks._callback]}
        return list(compute(*tasks, scheduler=self.scheduler, **options))

    def persist(
        self, tasks: Sequence[Delayed], description: str, keeps: int = 1
    ) -> list[list[Any]]:
        return list(map(list, zip(*self.gather(tasks, description), strict=True)))

    @contextmanager
    def passing(self, tasks: Sequence[Delayed], description: str) -> Iterator[list[Any]]:
        parts = self.gather(tasks, description)
        yield parts
        self.discard(parts)

    def discard(self, parts: Sequence[Any]) -> None:
        for stored in chain.from_iterable(parts):
            stored.unlink()


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's files alone.
        shutil.rmtree(folder, ignore_errors=True)


class ClusterRunner(Runner):
    """Uses a `distributed` client, which it closes if `owned`. Lost tables are computed again."""

    def __init__(self, client: Any, *, owned: bool = False) -> None:
        self.client, self.held = client, list[Delayed]()
        self._release = weakref.finalize(self, client.close) if owned else lambda: None

    def close(self) -> None:
        self.discard(self.held)
        super().close()

    @property
    def closed(self) -> bool:
        return self._closed or self.client.status != "running"

    def _compute(self, tasks: Sequence[Delayed], advance: Callable[[float], None]) -> list[Any]:
        from distributed import as_completed

        futures = self.client.compute(list(tasks), optimize_graph=False)
        try:
            for future in as_completed(futures, loop=self.client.loop):
                if future.status != "finished":
                    future.result()  # The first error ends the wait.
                advance(1)
            return list(self.client.gather(futures))
        except BaseException:
            self.client.cancel(futures)
            raise

    def persist(
        self, tasks: Sequence[Delayed], description: str, keeps: int = 1
    ) -> list[list[Any]]:
        self._check_open()
        items = [task(getitem, each, item) for item in range(keeps + 1) for each in tasks]
        handles, count = self.client.persist(items, optimize_graph=False), len(tasks)
        self.held += handles[:-count]
        kept = [handles[item * count : (item + 1) * count] for item in range(keeps)]
        return [*kept, self.gather(handles[-count:], description)]

    def passing(self, tasks: Sequence[Delayed], description: str) -> AbstractContextManager[Any]:
        return nullcontext(tasks)  # Each runs when its tables are wanted, and nothing holds them.

    def discard(self, parts: Sequence[Any]) -> None:
        from distributed import futures_of

        # Not `cancel`: passing on to tasks that nobody holds, that cuts the client's connection.
        for future in futures_of(list(parts)):
            future.release()
        keys = {part.key for part in parts}
        self.held = [handle for handle in self.held if handle.key not in keys]


def current_runner() -> Runner:
    """The scheduler that `compute()` would use now."""
    scheduler = get_scheduler()
    client = getattr(scheduler, "__self__", None)
    if hasattr(client, "futures"):
        return ClusterRunner(client)
    return LocalRunner(scheduler or "threads")
