"""Curves through every cut of a count table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rocwise._core import rates
from rocwise._core.errors import check_choice
from rocwise._core.rates import Rate
from rocwise._core.sample import Sample
from rocwise._evaluations.display import Plotted, Summary, Table
from rocwise._kernels.jit import Array


@dataclass(eq=False, repr=False)
class Curve(Plotted):
    """Points `x` and `y`, and the threshold of each. The threshold that flags nobody is NaN."""

    kind: str
    title: str
    x_label: str
    y_label: str
    x: Array
    y: Array
    thresholds: Array | None = None
    _sample: Sample | None = field(default=None, kw_only=True)

    def table(self) -> Table:
        """The points as columns."""
        cuts = {} if self.thresholds is None else {"threshold": self.thresholds}
        return Table({**cuts, "x": self.x, "y": self.y})

    def _summary(self) -> Summary:
        return Summary(
            f"{self.title}: {self.y_label} against {self.x_label}, {len(self.x):,} points"
        )


CURVES: dict[str, Callable[..., Curve]] = {}


def curve_of(sample: Sample, kind: str, **options: Any) -> Curve:
    check_choice("kind", kind, CURVES)
    return CURVES[kind](sample, **options)


def _register_rates(
    kind: str, title: str, x: tuple[Rate, str], y: tuple[Rate, str], first_cut: int = 0
) -> None:
    def build(sample: Sample, prevalence: float | None = None) -> Curve:
        counts, cuts = sample.counts, slice(first_cut, None)
        xs, ys = counts.rates([axis.at_prevalence(prevalence) for axis, _ in (x, y)], cuts)
        return Curve(kind, title, x[1], y[1], xs, ys, counts.thresholds()[cuts], _sample=sample)

    CURVES[kind] = build


_FPR = rates.fpr, "False positive rate (1 - specificity)"
_FLAGGED = rates.flagged_share, "Share of rows flagged"
_register_rates("roc", "ROC curve", _FPR, (rates.sensitivity, "True positive rate (sensitivity)"))
_register_rates("det", "DET curve", _FPR, (rates.fnr, "False negative rate (1 - sensitivity)"))
_register_rates("gain", "Gain curve", _FLAGGED, (rates.sensitivity, "Share of positives found"))
# Precision and lift are undefined while nobody is flagged.
_register_rates("lift", "Lift curve", _FLAGGED, (rates.lift, "Lift"), first_cut=1)
_register_rates(
    "pr",
    "Precision-recall curve",
    (rates.sensitivity, "Recall (sensitivity)"),
    (rates.ppv, "Precision (PPV)"),
    first_cut=1,
)
