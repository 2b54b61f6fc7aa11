"""The statistic of each of many tables, for rules that take one at a time."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rocwise._common.lazy import Remembering, lazy
from rocwise._inference.batch import TableStatistics
from rocwise._inference.distributions import critical_value
from rocwise._inference.linearization import Linearization
from rocwise._inference.statistic import Limits, Reach, Statistic
from rocwise._kernels.jit import Array


class TableEntries(Remembering):
    """Those of a smooth `batch`. `whole` gives a table's statistic from an evaluation of its own.

    `level` is the one at which tests will ask for limits.
    """

    def __init__(
        self, batch: TableStatistics, whole: Callable[[int], Statistic], level: float = 0.95
    ) -> None:
        self.batch, self.whole, self.level = batch, whole, level
        self.values = np.asarray(batch.value).tolist()
        # Its data is a table's number.
        self.measure = replace(batch.measure, value=self.values.__getitem__, rescale=None)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Statistic]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, table: int) -> Statistic:
        if math.isnan(self.values[table]):  # Those are all alike.
            return self.remember("undefined", lambda: self.whole(table))
        return Entry(self, table)

    @lazy
    def variances(self) -> list[float]:
        with np.errstate(divide="ignore", invalid="ignore"):  # A table may lack a class.
            return np.asarray(self.batch.variance).tolist()

    @lazy
    def freedoms(self) -> list[float]:
        return np.broadcast_to(self.batch.degrees_of_freedom, len(self)).tolist()

    def limits(self, level: float) -> list[Limits]:
        def compute() -> list[Limits]:
            with np.errstate(divide="ignore", invalid="ignore"):
                ends, method = self.batch.limits_of_each(level), self.batch.reach.method
            return [Limits(low, high, method) for low, high in ends.T.tolist()]

        return self.remember(level, compute)


class Entry(Statistic):
    """It reads what it can off the batch, and makes its table's own evaluation only for more."""

    def __init__(self, entries: TableEntries, table: int) -> None:
        super().__init__(entries.measure, table)
        self._entries, self._table = entries, table

    @lazy
    def _whole(self) -> Statistic:
        return self._entries.whole(self._table)

    @property
    def caveat(self) -> str:
        return self._whole.caveat if self.measure.caveat else ""

    @lazy
    def line(self) -> Linearization:
        return self._whole.line

    @lazy
    def reach(self) -> Reach:
        return self._whole.reach

    @property
    def smooth(self) -> bool:
        return True

    @lazy
    def variance(self) -> float:
        return self._entries.variances[self._table]

    @property
    def degrees_of_freedom(self) -> float:
        return self._entries.freedoms[self._table]

    @lazy
    def class_sizes(self) -> Array:
        sizes = self._entries.batch.class_sizes[:, self._table]
        return sizes[sizes > 0]

    def limits(self, z: float) -> Limits:
        is_usual = z == critical_value(self._entries.level, self.degrees_of_freedom)
        return self.limits_at(self._entries.level) if is_usual else super().limits(z)

    def limits_at(self, level: float, reach: Reach | None = None) -> Limits:
        if reach is None:
            return self._entries.limits(level)[self._table]
        return super().limits_at(level, reach)
