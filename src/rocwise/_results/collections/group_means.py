"""What groups come to together: their mean AUC, their mean curve, and their pooled value."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from rocwise._common.errors import check_choice
from rocwise._common.lazy import lazy
from rocwise._inference.batch import TableStatistics
from rocwise._inference.entries import TableEntries
from rocwise._inference.estimate import Estimate, statistic_of
from rocwise._inference.statistic import Statistic
from rocwise._kernels.jit import Array
from rocwise._measures.group_means import mean_auc
from rocwise._results.collections.pooled import PooledEstimate, pool
from rocwise._results.collections.split import Split
from rocwise._results.curves.curve import Curve
from rocwise._results.curves.mean_curves import mean_curve
from rocwise._results.labelled import rekeyed
from rocwise._results.measures import NO_THRESHOLD, NamedMeasure, Thresholds, cut_of, take_measure
from rocwise._tables.grouped import GroupTables

GroupWeights: TypeAlias = Literal["rows", "positives", "pairs", "equal"]
# With fewer groups, or more rows in each, one evaluation a group is as quick as a batch.
MANY_GROUPS, SMALL_GROUP = 8, 1 << 12
Part = TypeVar("Part")


class GroupMeans(Split[Part]):
    """The methods of `Groups` that sum them all up."""

    @lazy
    def _tables(self) -> GroupTables:
        raise NotImplementedError

    @property
    def _are_many_and_small(self) -> bool:
        return len(self) >= MANY_GROUPS and self._rows.size <= SMALL_GROUP * len(self)

    def _batch(self, name: NamedMeasure, threshold: Any) -> TableStatistics | None:
        """A measure of all groups at once; None if its variance takes one group at a time."""
        raise NotImplementedError

    def _entries(
        self, name: NamedMeasure, threshold: Any, whole: Callable[[int], Any], level: float = 0.95
    ) -> TableEntries | None:
        """Each group's statistic, if a batch pays and can serve. `whole` gives its evaluation."""
        if not self._are_many_and_small:
            return None
        batch = self._batch(name, threshold)
        if batch is None or batch.measure.is_ratio:  # Its limits differ in kind between groups.
            return None

        def statistic(index: int) -> Statistic:
            cut = cut_of(self._labels[index], threshold)
            return statistic_of(take_measure(whole(index), name, cut))

        return TableEntries(batch, statistic, level)

    def pooled(
        self, measure: NamedMeasure | None = None, *, threshold: Thresholds = NO_THRESHOLD
    ) -> PooledEstimate:
        """A random-effects meta-analysis of the groups, such as the centres of a study.

        Groups weigh by their precision, and the result also says how far they truly differ. For
        many small groups, such as users, `mean_auc` suits better.

        Parameters
        ----------
        measure
            The name of a statistic or of a rate at `threshold`, or a function from an evaluation to
            an Estimate. By default, the one that `table` shows.
        threshold
            A number or a Cutoff, or a mapping with one for each group.

        Returns
        -------
        PooledEstimate
            An Estimate, which also has a `prediction_interval` and `i_squared`.

        References
        ----------
        Debray et al. 2017; Hartung and Knapp 2001; Higgins and Thompson 2002.

        Examples
        --------
        >>> import rocwise as rw
        >>> ev = rw.binary([0, 1] * 6, [1, 2, 3, 4, 1, 3, 2, 4, 2, 1, 3, 4])
        >>> round(ev.by(list("aaaabbbbcccc")).pooled(), 3)
        0.738
        """
        return pool(self, measure or self._headline, rekeyed(threshold))

    def _shares(self, weights: str) -> Array:
        negatives, positives = self._tables.weights
        shares = {
            "rows": negatives + positives,
            "equal": np.ones(len(self)),
            "positives": positives,
            "pairs": negatives * positives,
        }
        check_choice("weights", weights, shares)
        return shares[weights]

    def mean_auc(self, weights: GroupWeights = "rows", *, fixed: bool = False) -> Estimate:
        """The groups' mean AUC. Groups with one class are left out.

        Parameters
        ----------
        weights
            Weigh each group by its "rows", its "positives" or its "pairs" of a positive and a
            negative, or make all "equal".
        fixed
            Whether the interval is for these very groups. By default they count as a sample, as
            users are, and it is for the mean over all such groups.

        Returns
        -------
        Estimate
            The mean, with its interval.

        Examples
        --------
        >>> import rocwise as rw
        >>> rw.binary([0, 1, 0, 1, 1], [1, 2, 3, 4, 2]).by(list("aabbb")).mean_auc()
        mean AUC of groups (by rows) = 0.700
        """
        how = "equally weighted" if weights == "equal" else f"by {weights}"
        name, tables, shares = f"mean AUC of groups ({how})", self._tables, self._shares(weights)
        return Estimate(mean_auc(name, tables, shares, tables.rows, fixed=fixed))

    def cross_validated_auc(self) -> Estimate:
        """The mean AUC of the groups, which are folds, with an interval for that mean.

        References
        ----------
        LeDell et al. 2015.
        """
        shares = self._shares("equal")
        tables, name = self._tables, "cross-validated AUC"
        return Estimate(mean_auc(name, tables, shares, tables.sample.rows, fixed=True))

    def curve(self, kind: Literal["roc", "pr"] = "roc", weights: GroupWeights = "equal") -> Curve:
        """The groups' mean curve: their mean height at every x.

        Parameters
        ----------
        kind
            "roc" or "pr".
        weights
            As in `mean_auc`.

        Returns
        -------
        Curve
            Its area is the groups' mean area. It has no thresholds.

        Examples
        --------
        >>> import rocwise as rw
        >>> g = rw.binary([0, 1, 0, 1, 1, 0], [1, 2, 3, 4, 2, 1]).by(list("aabbbb"))
        >>> g.curve().auc()
        mean AUC of groups (equally weighted) = 0.875
        """
        defined = ~np.isnan(self._tables.aucs)
        tables = map(self._tables.table, np.flatnonzero(defined).tolist())
        shares = self._shares(weights)[defined]
        area: Callable[[], float] = partial(self.mean_auc, weights)
        if kind == "pr" and defined.any():
            precisions = self._tables.average_precisions[defined]
            area = partial(float, np.average(precisions, weights=shares))
        return mean_curve(kind, "Mean", tables, shares, area)
