"""The evaluations that Dask gives. Their groups come from reading the data again."""

from collections.abc import Mapping
from typing import Any, Protocol

from rocwise._common.errors import InputError
from rocwise._results.evaluations.binary import Binary
from rocwise._results.evaluations.models import Models
from rocwise._sources.source import Source
from rocwise.dask._source import Partitioned

# In place of one score's name.
ALL_SCORES = ...


class DaskCall(Protocol):
    """The call that a result came from."""

    def groups_of(self, whole: Any, name: Any, by: Any) -> Any:
        """The Groups of the score with this name, or the ModelGroups of ALL_SCORES."""

    def close(self) -> None: ...


class FromDask:
    """A result with a way back to its data, which pickling leaves behind."""

    _origin: DaskCall | None = None
    _score: Any = ALL_SCORES

    def by(self, groups: Any) -> Any:
        """The evaluation within each group, such as a site, a month or a user.

        Parameters
        ----------
        groups
            The name of a column, or a Dask array or series. A list of names, a Dask data frame or
            a dict of arrays groups by their combinations. The data is read again.

        Returns
        -------
        Groups or ModelGroups
            As in memory.
        """
        if self._origin is None:
            raise InputError(
                "Only a whole result of rocwise.dask that was not pickled can be grouped. "
                "Evaluate the data again, and group it by several columns at once."
            )
        return self._origin.groups_of(self, self._score, groups)

    def close(self) -> None:
        """Free now what the call keeps on workers or on disk, for all its models and groups."""
        if self._origin is not None:
            self._origin.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_origin": None}


class DaskBinary(FromDask, Binary):
    """An ordinary evaluation, of data that Dask read."""

    def __init__(self, source: Source, name: Any, origin: DaskCall | None) -> None:
        super().__init__(source, None if name is None else str(name))
        self._origin, self._score = origin, name


class DaskModels(FromDask, Models):
    """The same of several scores."""

    def __init__(self, evaluations: Mapping[Any, Binary], origin: DaskCall) -> None:
        super().__init__(evaluations)
        self._origin = origin


class LargeBinary(DaskBinary):
    """An evaluation whose count table stays in pieces, on a cluster's workers or on disk.

    Every number is exact. Curves and plots are thinned to some thousands of exact points. What
    needs the whole table in one place, such as the bootstrap or a fitted curve, is refused.
    The AUC, average precision, Gini, KS, notes and curves outlive the cluster; the rest asks it.

    Examples
    --------
    >>> import dask.array as da, rocwise.dask
    >>> columns = da.from_array([1, 0, 1, 0], chunks=2), da.from_array([2, 1, 4, 3], chunks=2)
    >>> large = rocwise.dask.binary(*columns, range_size=2)
    >>> large.n_scores, large.auc()
    (4, AUC = 0.750)
    >>> large.close()
    """

    _source: Partitioned

    @property
    def n_scores(self) -> int:
        """The number of distinct scores."""
        return self._source.trace.n_scores


def evaluations_of(
    sources: Mapping[Any, Source], origin: DaskCall | None = None
) -> dict[Any, Binary]:
    return {
        name: (LargeBinary if source.thinned else DaskBinary)(source, name, origin)
        for name, source in sources.items()
    }
