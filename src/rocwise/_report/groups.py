"""What a report adds when its rows are split into groups."""

from typing import Any

import numpy as np

from rocwise._analysis.groups import RATES_TESTED, GroupAnalysis
from rocwise._analysis.scores import BinaryAnalysis, ScoreAnalysis
from rocwise._common.text import count_text, number_text, p_value_text, percent
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet
from rocwise._report.group_rates import rates_by_group
from rocwise._report.methods import cite, described
from rocwise._report.phrases import (
    capitalised,
    cell,
    counted,
    joined,
    p_equals,
    quoted,
    with_limits,
)
from rocwise._report.pooled import with_pooled
from rocwise._report.terms import p_value_term
from rocwise._report.views import MOST_ROWS, forest, logarithmic_roc, shortened, view
from rocwise._results.access import Sampling, extremes


def with_groups(page: Page, analysis: ScoreAnalysis, whose: str = "") -> Page:
    """`whose` names the model, if the page has several."""
    if (groups := analysis.groups) is None:
        return page
    name, sizes = analysis[groups.headline].name, groups.evaluation.table()
    subject = f"{name} of {whose}" if whose else name
    labels = extremes(groups.evaluation, MOST_ROWS, groups.headline)
    names, lead = [analysis[n].name for n in groups.shown], ""
    blocks: list[Picture | Sheet] = [forest(groups, 3.6 if groups.cut else 0)]
    if groups.cut and not np.isnan(sizes["auc"]).all():
        is_rare = isinstance(analysis, BinaryAnalysis) and analysis.is_rare
        blocks.append(logarithmic_roc(groups, "half") if is_rare else view(groups, "roc", "half"))
    if groups.cut:
        blocks.append(rates_by_group(page, groups, labels))
        lead = (
            f"The table of rates follows the explorer's {'model and ' * bool(whose)}cut. The rest "
            f"stays with the cut at which this report starts: {groups.cut.mark.rule}."
        )
    blocks.append(_groups_sheet(groups, labels, names, sizes["rows"].tolist()))
    page.answers.append(_answer(groups, subject))
    page.notes += [note for note in groups.notes if note not in page.notes]
    count = counted(len(groups.evaluation), "group")
    page.methods.append(f"The {subject} was also estimated within each of {count}.")
    if groups.tests:
        blocks.append(_gaps_sheet(groups))
        page.terms.setdefault(*p_value_term("groups").popitem())
        page.methods.append(_method(groups, analysis.sampling))
    # The models side by side stay first.
    title = "By group" + f" ({whose})" * bool(whose)
    page.sections.insert(bool(whose), Section(title, blocks, lead))
    return with_pooled(page, groups, whose)


def _groups_sheet(
    groups: GroupAnalysis, labels: list[Any], names: list[str], sizes: list[int]
) -> Sheet:
    size_of = dict(zip(groups.evaluation, sizes, strict=True))
    among, caption = shortened(groups, len(labels), "value")
    rows = [
        [str(n), count_text(size_of[n]), *(cell(each.picked(among)) for each in groups.within(n))]
        for n in labels
    ]
    header = ["Group", "Rows", *map(capitalised, names)]
    return Sheet(
        "Each group", header, rows, caption, "third" if groups.cut and len(names) == 1 else "half"
    )


def _answer(groups: GroupAnalysis, name: str) -> Answer:
    question = "Does it hold in every group?"
    if groups.why_untested:
        return Answer(question, groups.finding, groups.why_untested)
    if not groups.tests:
        return Answer(question, groups.finding, f"The {name} is defined in fewer than two groups.")
    # Adjusted p-values often tie.
    measure = min(groups.tests, key=lambda measure: groups.tests[measure].joint.p_value)
    tested = _called(groups, *groups.tests)
    test = p_equals(groups.p_values[measure], adjusted=len(groups.tests) > 1)
    if groups.finding == "Groups differ":
        lowest = "lowest " * (len(groups.differing) > 1)
        differing = _called(groups, *groups.differing)
        text = f"Chance hardly explains the gaps in {differing} ({lowest}{test})."
    elif groups.finding == "Possible gap":
        text = (
            "One test, taken alone, finds a gap. But with all the tests that were made, of "
            f"{tested}, chance could still explain it ({test})."
        )
    else:
        text = (
            f"Chance could explain the gaps in {tested} ({test}), though that does not show that "
            "all are alike."
        )
    tests, write = groups.tests[measure], percent if measure in RATES_TESTED else number_text
    gap = tests.clearest
    assert gap is not None
    text += (
        f" The clearest gap is in {_called(groups, measure)}: {write(gap.higher_value)} in "
        f"group {quoted(gap.higher)} against {write(gap.lower_value)} in {quoted(gap.lower)}."
    )
    if groups.cut and groups.tests.keys() & RATES_TESTED:
        text += f" The cut is {groups.cut.mark.rule}."
    return Answer(question, groups.finding, text)


def _called(groups: GroupAnalysis, *measures: str) -> str:
    return joined(groups.tests[n].name + " at the cut" * (n in RATES_TESTED) for n in measures)


def _gaps_sheet(groups: GroupAnalysis) -> Sheet:
    rows: list[list[Cell]] = []
    for measure, tests in groups.tests.items():
        gap = tests.clearest
        assert gap is not None
        rows.append(
            [
                capitalised(_called(groups, measure)),
                p_value_text(tests.joint.p_value),
                f"{quoted(gap.higher)} \N{MINUS SIGN} {quoted(gap.lower)}",
                with_limits(gap.difference, gap.low, gap.high, share=measure in RATES_TESTED),
                p_value_text(gap.p_value),
            ]
        )
    header = [
        "Statistic",
        "All equal? p",
        "Clearest pair",
        f"Gap ({groups.level_text} interval)",
        "p",
    ]
    caption = "The interval and p of a pair allow for picking it from all pairs."
    title = "Gaps between groups"
    if groups.cut and groups.tests.keys() & RATES_TESTED:
        caption += " The share flagged and precision follow prevalence, and are not tested."
        title += f" at {groups.cut.mark.rule}"
    return Sheet(
        title, header, rows, caption, "most" if groups.cut and len(groups.shown) == 1 else "full"
    )


def _method(groups: GroupAnalysis, sampling: Sampling) -> str:
    tested = _called(groups, *groups.tests)
    if groups.cut and groups.tests.keys() & RATES_TESTED:
        tested += f" ({groups.cut.mark.rule})"
    text = (
        f"Equality across groups of {tested} was tested by "
        f"{described((each.joint.method for each in groups.tests.values()), sampling)}"
    )
    if len(groups.tests) > 1:
        text += f", with Holm's adjustment for the {len(groups.tests)} measures {cite('Holm 1979')}"
    if len(groups.evaluation) > 2:
        text += ". The clearest pair has Bonferroni's adjustment for all pairs"
    return f"{text}."
