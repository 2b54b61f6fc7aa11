"""The section on whether probabilities can be taken at face value."""

from collections.abc import Mapping
from typing import Any

from rocwise._analysis.base import Analysis, Measured
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._common.text import number_text, percent
from rocwise._report.content import Cell, Page, Picture, Ranged, Section, Sheet
from rocwise._report.methods import cite
from rocwise._report.phrases import cell
from rocwise._report.pictures import picture
from rocwise._report.views import drawer
from rocwise._results.display import estimate_text

TITLE = "Are the probabilities right?"
TERM = "Calibration, observed / expected, ICI and ECE"
# Each measure's name in a table, and its value under perfect calibration.
MEASURES = {
    "observed_expected": ("Observed / expected", 1),
    "intercept": ("Calibration in the large", 0),
    "slope": ("Calibration slope", 1),
    "ici": ("Integrated calibration index (ICI)", 0),
    "ece": ("Expected calibration error (ECE)", 0),
}
MOST_COLUMNS = 3
CAPTION = "Noise alone keeps the ICI and the ECE above 0. Their intervals allow for that."
PLOTTED = "Calibration was plotted as the observed share of positives against the probability."
SMOOTH = (
    "The curve was smoothed by lowess with a span of 2/3 and no robustness steps "
    f"{cite('Cleveland 1979')}, and its mean absolute distance from the probabilities is the "
    "integrated calibration index (ICI). The calibration slope is that of a logistic regression on "
    "the log odds. Calibration in the large is the calibration intercept with that slope set to 1."
)
LEFT_OUT = "Calibration was not assessed: with clusters, it needs all the rows in memory."
BINNED = "The expected calibration error (ECE) used up to ten bins of equal weight."


def with_calibration(page: Page, whole: Analysis, scores: Mapping[Any, BinaryAnalysis]) -> Page:
    """`whole` is the one score's analysis, or else that of all, which must all be probabilities."""
    if not all(each.has_probabilities for each in scores.values()):
        return page
    found = {name: each.calibration for name, each in scores.items()}
    first, *others = found.values()
    if not first:
        page.methods.append(LEFT_OUT)
        return page
    shown = [name for name in first if all(name in each for each in others)]
    sheet, is_smooth = _sheet(found, shown, whole.level_text), "ici" in shown
    if others:
        drawn = drawer(whole.evaluation, whole.level, kind="calibration", smooth=is_smooth)
    else:  # This curve has its fit already.
        drawn = drawer(next(iter(scores.values())).calibration_curve, whole.level, smooth=is_smooth)
    figure = picture(drawn, "If the scores are true probabilities, it lies near the diagonal.")
    for ici in (each["ici"] for each in found.values() if is_smooth):
        _quote_as_in_table(figure, ici)
    page.sections.insert(-1, Section(TITLE, [figure, sheet], "" if others else _verdict(first)))
    page.methods += [PLOTTED, *[SMOOTH] * is_smooth, BINNED]
    page.terms[TERM] = _term(first, f" for {next(iter(found))}" * bool(others))
    return page


def _quote_as_in_table(figure: Picture, ici: Measured) -> None:
    """A legend's three decimals would leave the ICI of a rare class a single digit."""
    if isinstance(shown := cell(ici), Ranged):
        usual = estimate_text(ici.estimate, "ICI", ici.level)
        fuller = f"ICI {shown[0]} ({ici.level_text} CI {str(shown[1])[1:]}"
        figure.legend = [e._replace(label=e.label.replace(usual, fuller)) for e in figure.legend]


def _sheet(found: Mapping[Any, Mapping[str, Measured]], shown: list[str], level: str) -> Sheet:
    """A column for each model, beside the figure; or for many a row each, under it."""
    names, perfect = zip(*(MEASURES[name] for name in shown), strict=True)
    heads = [*map(str, found)] if len(found) > 1 else ["Value"]
    rows: list[list[Cell]] = [
        *(
            [head, *(cell(each[n]) for n in shown)]
            for head, each in zip(heads, found.values(), strict=True)
        ),
        ["Perfect", *map(str, perfect)],
    ]
    caption = f"Each value has its {level} interval. {CAPTION}"
    if len(found) > MOST_COLUMNS:
        return Sheet("Calibration", ["Model", *names], rows, caption)
    turned = [[name, *(row[at] for row in rows)] for at, name in enumerate(names, 1)]
    return Sheet("Calibration", ["Statistic", *heads, "Perfect"], turned, caption, "most")


def _verdict(found: Mapping[str, Measured]) -> str:
    faults, (low, high) = [], found["observed_expected"].interval
    if low > 1 or high < 1:
        faults.append(f"On the whole, they are too {'low' if low > 1 else 'high'}.")
    low, high = found["slope"].interval if "slope" in found else (1, 1)
    if low > 1 or high < 1:
        fault, cure = ("cautious", "further apart") if low > 1 else ("extreme", "closer together")
        faults.append(f"They are too {fault}. The high and the low ones should lie {cure}.")
    if not faults and any(found[name].interval.low for name in ("ici", "ece") if name in found):
        faults.append("They are off in some range, as the curve shows.")
    return " ".join(faults) or (
        "These rows show no clear fault, though the intervals say how large one could still be."
    )


def _term(found: Mapping[str, Measured], whose: str) -> str:
    return (
        "Probabilities are calibrated if, of the rows that are given 20%, about 20% are positive, "
        "and so on. Observed / expected is the number of positives over the sum of the "
        f"probabilities,{whose or ' here'} {number_text(found['observed_expected'])}; calibration "
        "in the large says the same in log odds. A slope under 1 means that the probabilities are "
        "too extreme. The ECE is the mean gap between probability and share of positives in ten "
        f"bins, {percent(found['ece'])}, and the ICI is that gap along a smooth curve."
    )
