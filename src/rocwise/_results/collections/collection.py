"""Evaluations by key: what models, groups and classes have in common."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, TypeVar, Unpack, overload

import numpy as np

from rocwise._common.errors import Argument, InputError, check_choice, check_fraction, listed
from rocwise._common.types import Adjustment, Label
from rocwise._figures.records import Drawing
from rocwise._inference.batch import Estimates
from rocwise._inference.bootstrap import Resampling
from rocwise._inference.comparing.several import ADJUSTMENTS, joint_test
from rocwise._inference.estimate import statistic_of
from rocwise._results.collections.comparisons import (
    EVERY_OTHER,
    TWO_SIDED,
    Comparisons,
    CurveComparisons,
    every_pair,
    pairs_of,
)
from rocwise._results.collections.leaderboard import Leaderboard, leaderboard_of
from rocwise._results.collections.options import PairOptions, RankingOptions
from rocwise._results.collections.overlaid import MOST_NAMED_CURVES, cuts_by_name, forest, overlay
from rocwise._results.curves.kinds import CURVES
from rocwise._results.cutoffs.cutoff import Cutoff
from rocwise._results.cutoffs.goals import COUNTS
from rocwise._results.display import Plotted, Table
from rocwise._results.labelled import Labelled, rekeyed
from rocwise._results.measures import (
    NO_THRESHOLD,
    NamedMeasure,
    Thresholds,
    cut_of,
    measure_name,
    one_by_one,
    take_measure,
)

Part = TypeVar("Part")


class Collection(Labelled[Part], Plotted):
    """A mapping to evaluations, with one table and one figure of them all."""

    # The measure that figures, summaries and tests take unless told otherwise.
    _headline = "auc"
    # Whether `.curve(kind)` is the parts' mean curve, and whether even a few parts show it.
    _has_mean_curve = _leads_with_mean = False

    def table(
        self,
        *measures: NamedMeasure,
        threshold: Thresholds = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row a model, group or class, and one column a measure.

        Parameters
        ----------
        *measures
            Each is the name of a statistic, such as "auc" or "precision@recall=0.9", the name of a
            rate or count at `threshold`, or a function of an evaluation. By default, the main one.
        threshold
            A number or a Cutoff, or a mapping with one for each key.
        ci
            Whether each estimate gets two more columns, for the ends of its interval.
        level
            The level of those intervals.

        Returns
        -------
        Table
            Its column `reason` says why a value is undefined, and `note` what a sample cannot
            resolve. They appear only if they have something to say.

        Examples
        --------
        >>> import rocwise as rw
        >>> scores = {"old": [7, 2, 6, 3, 8, 4, 5, 1], "new": [8, 7, 6, 3, 5, 4, 2, 1]}
        >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
        >>> m.table("auc", "sensitivity", threshold={"old": 5, "new": 6})
          model    auc  sensitivity
          old    0.500        0.500
          new    0.875        0.750
        """
        table, level = self._key_columns(), check_fraction("level", level)
        names, threshold = [], self._cuts(threshold)
        notes: dict[str, list[str]] = {}
        for measure in measures or self._default_measures():
            name = wanted = measure_name(measure)
            while name in table and callable(measure):  # Two functions may well share a name.
                name = f"{wanted}_{sum(column.startswith(wanted) for column in table) + 1}"
            own_level = level if ci and measure not in COUNTS else None
            found = self._estimates(measure, threshold, own_level)
            table.update(found.headed(name))
            notes |= {name: found.notes} if found.notes else {}
            names.append(name)
        return self._explained(table, names, notes)

    def _estimates(self, measure: NamedMeasure, threshold: Any, level: float | None) -> Estimates:
        found = self._all_at_once(measure, threshold, level) if isinstance(measure, str) else None
        return found or one_by_one(self._each(measure, threshold), level)

    def _explained(self, table: Table, names: list[str], said: dict[str, list[str]]) -> Table:
        """An undefined value's note is its reason. `said` has the notes of some of the measures."""
        gaps = {name: np.isnan(table[name]) for name in names}
        reasons, notes = [""] * len(self), [""] * len(self)
        for index in np.flatnonzero(np.any(list(gaps.values()), axis=0)).tolist():
            first = next(name for name in names if gaps[name][index])
            own = said[first][index] if first in said else ""
            reasons[index] = self._lack_of(index) or own or f"{first} is 0/0"
        for index, row in enumerate(zip(*said.values(), strict=True)):
            kept = (note for name, note in zip(said, row, strict=True) if not gaps[name][index])
            notes[index] = "; ".join(dict.fromkeys(filter(None, kept)))
        for column, texts in (("reason", reasons), ("note", notes)):
            if any(texts):
                table[column] = np.array(texts)
        return table

    def _baseline(self, against: Any) -> Any:
        """The key that `against` names; EVERY_OTHER if it names none."""
        if against is EVERY_OTHER or (against is None and None not in self):
            return EVERY_OTHER
        if against not in self:
            raise InputError(
                Argument("against"), f" is {against!r}, but the {self._nouns} are {listed(self)}."
            )
        return self._labels[self._index(against)]

    def _key_columns(self) -> Table:
        """The keys, and the sizes of their parts."""
        raise NotImplementedError

    def _default_measures(self) -> tuple[str, ...]:
        return (self._headline,)

    def _all_at_once(self, name: str, threshold: Any, level: float | None) -> Estimates | None:
        """None if there is no quicker way than part by part."""
        return None

    def _passing_part(self, index: int) -> Part:
        """A part that need not be kept, since only one estimate is taken of it."""
        return self._part(index)

    def _each(self, measure: NamedMeasure, threshold: Any) -> Iterator[Any]:
        for index, label in enumerate(self):
            yield take_measure(self._passing_part(index), measure, cut_of(label, threshold))

    def _lack_of(self, index: int) -> str:
        """Why a part's rows cannot be ranked; empty if they can."""
        return getattr(self._passing_part(index), "_lack", "")

    def _cuts(self, threshold: Any) -> Any:
        """One threshold for all, or a mapping. A Cutoff serves only the scores it was chosen on."""
        if isinstance(threshold, Cutoff) and len(self._owners(threshold)) < len(self):
            raise InputError(
                f"The cutoff {threshold.rule} was chosen on one score, but there are "
                f"{len(self):,} {self._nouns}. Give each its own, as in threshold={{key: ev.best() "
                f"for key, ev in {self._nouns}.items()}}, or give all the same number with "
                "threshold=cutoff.threshold."
            )
        return rekeyed(threshold)

    def _owners(self, cutoff: Cutoff) -> list[Any]:
        """The keys of the parts that a Cutoff is meant for."""
        return list(self)

    def _kinds(self) -> tuple[str, ...]:
        """The figures that there are, with the default first."""
        crowded = len(self) > MOST_NAMED_CURVES and not self._leads_with_mean
        return ("forest", *CURVES) if crowded else (*CURVES, "forest")

    def _drawing(self, level: float, kind: str | None = None, **options: Any) -> Drawing:
        kind = kind or self._kinds()[0]
        check_choice("kind", kind, self._kinds())
        cuts = cuts_by_name(self, options.pop("threshold", None))
        if kind == "forest":
            return forest(self, level, cuts, **options)
        return overlay(self, level, cuts, kind, **options)


class PairedCollection(Collection[Part]):
    """Evaluations of the same rows, whose tests are therefore paired."""

    @overload
    def compare(  # type: ignore[overload-overlap]
        self,
        measure: Literal["curve"],
        adjust: Adjustment = ...,
        *,
        threshold: Thresholds = ...,
        against: Label = ...,
        **options: Unpack[PairOptions],
    ) -> CurveComparisons: ...
    @overload
    def compare(
        self,
        measure: NamedMeasure | None = ...,
        adjust: Adjustment = ...,
        *,
        threshold: Thresholds = ...,
        against: Label = ...,
        **options: Unpack[PairOptions],
    ) -> Comparisons: ...
    def compare(
        self,
        measure: NamedMeasure | None = None,
        adjust: Adjustment = "holm",
        *,
        threshold: Thresholds = NO_THRESHOLD,
        against: Label = EVERY_OTHER,
        **options: Unpack[PairOptions],
    ) -> Comparisons | CurveComparisons:
        """Test every pair of models or classes, and all of them jointly.

        Parameters
        ----------
        measure
            The name of a statistic or of a rate at `threshold`, or a function from an evaluation to
            an Estimate. "curve" tests whole ROC curves. By default, the one that `table` shows.
        adjust
            How p-values allow for the number of tests: "holm", "bonferroni", or None for not at
            all.
        threshold
            A number or a Cutoff, or a mapping with one for each key.
        against
            The key of a baseline. Then only each of the others minus that one is tested.
        **options
            `alternative`, `margin`, `paired`, `level`, `method`, `scale`, `n_resamples` and `seed`,
            as in `rocwise.compare`.

        Returns
        -------
        Comparisons
            Each test by its two keys, with the `adjusted` p-values and the `joint` test. For
            "curve" it is a CurveComparisons, which has no joint test.

        References
        ----------
        DeLong et al. 1988; Holm 1979; Hotelling 1931; Venkatraman and Begg 1996.

        Examples
        --------
        >>> import rocwise as rw
        >>> scores = {"old": [7, 2, 6, 3, 8, 4, 5, 1], "new": [8, 7, 6, 3, 5, 4, 2, 1]}
        >>> m = rw.models([1, 1, 1, 1, 0, 0, 0, 0], scores)
        >>> m.compare(against="old")["new", "old"].difference
        0.375
        """
        if len(self) < 2:
            raise InputError(
                f"There is one {self._noun} and nothing to compare. Pass two or more scores."
            )
        check_choice("adjust", adjust, ADJUSTMENTS)
        measure = measure or self._headline
        # Without a seed, one is drawn here, so that all the tests share their resamples.
        seed = Resampling(options.get("n_resamples", 2000), options.get("seed", 0)).seed
        shared: dict[str, Any] = {**options, "seed": seed}
        names = list(pairs_of(self._labels, self._baseline(against)))

        if measure == "curve":
            curves = dict(zip(self, self._each(lambda part: part.curve(), None), strict=True))
            return CurveComparisons(every_pair(curves, names, shared), adjust)
        estimates = dict(zip(self, self._each(measure, self._cuts(threshold)), strict=True))
        pairs = of_equality = every_pair(estimates, names, shared)
        if next(iter(pairs.values())).alternative != "two-sided":
            of_equality = every_pair(estimates, names, shared | TWO_SIDED)
        statistics = [statistic_of(estimate) for estimate in estimates.values()]
        joint = joint_test(statistics, list(of_equality.values()), options.get("method"))
        return Comparisons(pairs, adjust, joint)

    def leaderboard(
        self,
        measure: NamedMeasure | None = None,
        *,
        threshold: Thresholds = NO_THRESHOLD,
        level: float = 0.95,
        **options: Unpack[RankingOptions],
    ) -> Leaderboard:
        """The models or classes from the best down, and which of them cannot be told from the best.

        Parameters
        ----------
        measure, threshold
            As in `table`.
        level
            The confidence that the truly best model is among the contenders.
        **options
            `paired`, `method`, `n_resamples` and `seed`, as in `rocwise.compare`.

        Returns
        -------
        Leaderboard
            Its tests allow for the best having been picked from so many.

        References
        ----------
        Hsu 1984

        Examples
        --------
        >>> import rocwise as rw
        >>> m = rw.models([0] * 20 + [1] * 20, {"old": [0, 1] * 20, "new": range(40)})
        >>> m.leaderboard().finding
        'new is the best of 2 models, by more than chance explains.'
        """
        if unknown := set(options) - set(RankingOptions.__annotations__):
            raise InputError(f"A leaderboard takes no {listed(unknown)}. For that, use compare.")
        # Without a seed, one is drawn here, so that all the tests share their resamples.
        options["seed"] = Resampling(options.get("n_resamples", 2000), options.get("seed", 0)).seed
        chosen, cuts = measure or self._headline, self._cuts(threshold)
        table = self.table(chosen, threshold=cuts, ci=True, level=level)

        @lru_cache(2)  # The leader's, with its resamples, serves every test.
        def estimate_of(key: Any, part: Any) -> Any:
            return take_measure(part, chosen, cut_of(key, cuts))

        def estimates_of(*keys: Any) -> list[Any]:
            return [estimate_of(*item) for item in self._paired(*keys).items()]

        nouns = self._noun, self._nouns
        return leaderboard_of(self._labels, nouns, table, estimates_of, level, **options)

    def _paired(self, *keys: Any) -> dict[Any, Part]:
        """One or two parts, on the same rows."""
        return {key: self[key] for key in keys}
