"""Which figures each kind of result has."""

from functools import singledispatch
from typing import Any

from matplotlib.axes import Axes

from rocwise._core.errors import InputError, check_choice
from rocwise._evaluations.binary import Binary
from rocwise._evaluations.calibrators import Calibrator
from rocwise._evaluations.class_confusion import ClassConfusion
from rocwise._evaluations.confusion import Confusion
from rocwise._evaluations.curve import CURVES, Curve
from rocwise._evaluations.cutoff import Cutoff
from rocwise._evaluations.groups import Groups
from rocwise._evaluations.models import Models
from rocwise._evaluations.multiclass import Multiclass
from rocwise._evaluations.one_class import OneClass
from rocwise._evaluations.per_class import PerClass
from rocwise._evaluations.regression import Regression
from rocwise._figures.curves import draw_curve, split_options
from rocwise._figures.marks import evaluation_of, mark_of
from rocwise._figures.matrix import draw_matrix
from rocwise._figures.parts import draw_estimates, draw_overlay
from rocwise._figures.scores import draw_fit, draw_rates, draw_scores
from rocwise._figures.style import MOST_NAMED_CURVES

ALONG_THE_SCORE = {"scores": draw_scores, "rates": draw_rates}
FITS = ("sigmoid", "isotonic")
REGRESSION_CURVES = ("uroc", "rec", "rroc")


@singledispatch
def draw(subject: Any, ax: Axes, **options: Any) -> None:
    """Draw a result, all but its legend."""
    raise InputError(
        f"A {type(subject).__name__} has no figure. Pass an evaluation, a curve or a cutoff."
    )


@draw.register
def _curve(subject: Curve, ax: Axes, threshold: Any = None, **options: Any) -> None:
    if threshold is not None and subject._sample is None:
        raise InputError("This curve has no data to find a cut in. Plot the evaluation instead.")
    name = getattr(threshold, "name", None)
    mark = None if subject._sample is None else mark_of(threshold, subject._sample, name)
    draw_curve(ax, subject, mark=mark, **options)


@draw.register
def _binary(
    subject: Binary, ax: Axes, kind: str = "roc", threshold: Any = None, **options: Any
) -> None:
    check_choice("kind", kind, (*CURVES, *ALONG_THE_SCORE, *FITS, "confusion"))
    mark = mark_of(threshold, subject._sample, subject.name)
    if kind == "confusion":
        if mark is None:
            raise InputError("A confusion matrix needs a cut. Pass threshold=0.5 or ev.best().")
        confusion = subject.at(mark.threshold)
        chosen_here = isinstance(threshold, Cutoff) and threshold.confusion == confusion
        draw(threshold.confusion if chosen_here else confusion, ax, **options)
    elif isinstance(subject, OneClass):
        subject._refuse()
    elif kind in ALONG_THE_SCORE:
        ALONG_THE_SCORE[kind](ax, subject, mark, **options)  # type: ignore[operator]
    elif kind in FITS:
        draw_fit(ax, getattr(subject, kind)(), mark, **options)
    else:
        computing, drawing = split_options(options)
        drawing.setdefault("label", subject.name)
        draw_curve(ax, subject.curve(kind, **computing), mark=mark, **drawing)


@draw.register
def _cutoff(subject: Cutoff, ax: Axes, kind: str | None = None, **options: Any) -> None:
    if (evaluation := evaluation_of(subject)) is not None:
        draw(evaluation, ax, kind=kind or "roc", threshold=subject, **options)
    elif kind in (None, "confusion"):
        draw(subject.confusion, ax, **options)
    else:
        raise InputError(
            "This cutoff no longer has its data, as after saving or pickling, so it can show only "
            f"its confusion matrix. Use ev.plot(kind={kind!r}, threshold=cutoff)."
        )


@draw.register
def _confusion(subject: Confusion, ax: Axes) -> None:
    where = {True: "out of sample", False: "in sample", None: None}
    about = subject.rule or "Confusion matrix", where[getattr(type(subject), "out_of_sample", None)]
    title = ", ".join(filter(None, about))
    draw_matrix(ax, subject.matrix, subject._class_names(), title, kinds=True)


@draw.register
def _class_confusion(subject: ClassConfusion, ax: Axes) -> None:
    draw_matrix(ax, subject.matrix, subject.classes, "Confusion matrix", kinds=False)


@draw.register
def _calibrator(subject: Calibrator, ax: Axes) -> None:
    draw_fit(ax, subject)


@draw.register
def _regression(subject: Regression, ax: Axes, kind: str = "uroc", **options: Any) -> None:
    options.setdefault("label", subject.name)
    draw_curve(ax, subject.curve(kind), **options)


@draw.register
def _parts(
    subject: Models | Groups | PerClass, ax: Axes, kind: str | None = None, **options: Any
) -> None:
    kinds = kinds_of(subject)
    kind = kind or kinds[0]
    check_choice("kind", kind, kinds)
    if kind == "forest":
        draw_estimates(ax, subject, **options)
    elif kind == "confusion":
        draw(subject.confusion, ax, **options)  # type: ignore[union-attr]
    else:
        draw_overlay(ax, subject, kind, **options)


def kinds_of(parts: Models | Groups | PerClass) -> tuple[str, ...]:
    """The figures that some models, groups or classes have, with the default first."""
    if isinstance(parts, Multiclass):
        return (*CURVES, "forest", "confusion") if parts.has_scores else ("confusion",)
    if isinstance(parts, Groups) and not parts._binary:
        return "forest", *(REGRESSION_CURVES if isinstance(parts.overall, Regression) else ())
    many = len(parts) > MOST_NAMED_CURVES and not isinstance(parts, PerClass)
    return ("forest", *CURVES) if many else (*CURVES, "forest")
