"""What multiclass and multilabel evaluations share: a binary one for each column, and averages."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from rocwise._core.class_scores import ClassScores
from rocwise._core.errors import check_choice
from rocwise._core.sample import Classes
from rocwise._core.text import count_text
from rocwise._evaluations.averaged import Labelled, mean_curve
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.curve import Curve
from rocwise._evaluations.display import Table, estimate_row
from rocwise._evaluations.groupable import Groupable
from rocwise._evaluations.measures import (
    NO_THRESHOLD,
    Measure,
    add_estimates,
    label_column,
    take_measure,
)
from rocwise._evaluations.notes import FEW_ROWS
from rocwise._evaluations.one_class import binary_of, lacking
from rocwise._inference.averages import (
    AUC,
    AVERAGE_PRECISION,
    Area,
    Average,
    Pooled,
    class_shares,
)
from rocwise._inference.estimate import Estimate

AVERAGES = ("macro", "weighted", "micro")
# A summary of more scores than this leaves out the intervals of averages, to stay instant.
MOST_SCORES_FOR_SUMMARY_INTERVALS = 10**7


class PerClass(Labelled[Binary], Groupable):
    """A mapping from each class to its evaluation against the rest."""

    _scores: ClassScores

    def _part(self, index: int) -> Binary:
        label, scores = self._labels[index], self._scores
        name = f"log probability of {label}" if scores.matrix.logits else f"score of {label}"
        return binary_of(scores.sample(index, Classes(label, f"not {label}")), name)

    def _average(self, area: Area, average: str) -> Estimate:
        check_choice("average", average, AVERAGES)
        if average == "micro":
            return Estimate(Pooled(area, self._scores, self._cells))
        return Estimate(Average(area, self._scores, self._cells, by_size=average == "weighted"))

    def table(
        self,
        *measures: Measure,
        threshold: Any = NO_THRESHOLD,
        ci: bool = False,
        level: float = 0.95,
    ) -> Table:
        """One row a class, and one column a statistic; with `ci`, two more for its interval.

        A measure is the name of a statistic, a rate at `threshold` (one for all, or a mapping by
        class), or a function of a binary evaluation. `reason` appears if a class is undefined.
        """
        scores = self._scores
        table = Table({self._noun: label_column(self._labels), "support": scores.sizes.copy()})
        cuts = threshold if isinstance(threshold, Mapping) else dict.fromkeys(self, threshold)
        for measure in measures or ("auc", "average_precision"):
            if measure in ("auc", "average_precision") and not ci:
                table[str(measure)] = getattr(scores, f"{measure}s").copy()
                continue
            each = (take_measure(self[key], measure, cuts.get(key, NO_THRESHOLD)) for key in self)
            add_estimates(table, measure, each, level if ci else None)
        if not scores.defined.all():
            table["reason"] = np.array([lacking(self.n_rows - n, n) for n in scores.sizes.tolist()])
        return table

    def curve(self, kind: str = "roc", average: str = "macro") -> Curve:
        """The classes' mean "roc" or "pr" curve, whose area is their mean area.

        The "micro" curve, of any kind, pools every pair of a row and a class instead.
        """
        check_choice("average", average, AVERAGES)
        scores = self._scores
        area = partial(self._average, AUC if kind == "roc" else AVERAGE_PRECISION, average)
        if average == "micro":
            curve = binary_of(scores.pooled(), None).curve(kind)
            curve.title = f"{curve.title} (micro average)"
            curve._area = area if kind in ("roc", "pr") else curve._area
            return curve
        shares = class_shares(scores, by_size=average == "weighted")[scores.defined]
        tables = (scores.table(index).totals for index in np.flatnonzero(scores.defined).tolist())
        title = "Macro-averaged" if average == "macro" else "Weighted mean"
        return mean_curve(kind, title, tables, shares, area)

    def _class_notes(self) -> list[str]:
        scores, notes = self._scores, []
        defined, sizes = scores.defined, scores.sizes
        for missing, which in ((sizes == 0, "No row"), (sizes == self.n_rows, "Every row")):
            if missing.any():
                notes.append(
                    f"{which} has {self._some(missing)}: that leaves the AUC undefined, so "
                    f"averages are over {defined.sum():,} of {len(self):,} {self._nouns}."
                )
        if (few := defined & (sizes < FEW_ROWS)).any():
            notes.append(
                f"Fewer than {FEW_ROWS} rows have {self._some(few)}. With so few, results are "
                "uncertain: go by the intervals."
            )
        # Four standard errors of pure noise, which a thousand classes seldom reach by chance.
        smaller = np.minimum(sizes, self.n_rows - sizes).clip(1)
        if (turned := scores.aucs < 0.5 - 4 / np.sqrt(6 * smaller)).any():
            notes.append(
                f"The AUC of {self._some(turned)} is clearly under 0.5. Check that the columns "
                f"are in the order of the {self._nouns}."
            )
        return notes

    def _grid(self, *averages: Estimate) -> list[Any]:
        def class_row(index: int) -> list[str]:
            size = int(self._scores.sizes[index])
            name = f"AUC of {self._labels[index]} ({count_text(size)} row{'s' * (size != 1)})"
            return estimate_row(self._part(index).auc(), name)

        quick = self._scores.matrix.size <= MOST_SCORES_FOR_SUMMARY_INTERVALS
        rows = [estimate_row(each) if quick else [each.name, str(each), ""] for each in averages]
        return [*rows, *self._shown(class_row)]
