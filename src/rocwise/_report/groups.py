"""What a report adds when its rows are split into groups."""

from typing import Any

import numpy as np

from rocwise._core.text import count_text, number_text
from rocwise._evaluations.groups import Groups
from rocwise._figures.parts import extremes
from rocwise._report.choice import RATE_NAMES, Choice
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet
from rocwise._report.phrases import capitalised, cell, counted, p_equals, quoted
from rocwise._report.views import MOST_ROWS, forest, shortened, view

CUT_RATES = ("flagged_share", "sensitivity", "specificity", "ppv")


def add_groups(page: Page, groups: Groups, choice: Choice | None, whose: str = "") -> None:
    """`whose` names the model, if the page has several."""
    of = f" of {whose}" if whose else ""
    table = groups.table()
    values, sizes = table[groups._headline], dict(zip(groups, table["rows"].tolist(), strict=True))
    name = groups._lead(groups.overall).name
    labels = extremes(groups, MOST_ROWS, groups._headline)
    rows: list[list[Cell]] = [
        [str(label), count_text(sizes[label]), cell(groups._lead(groups[label]))]
        for label in labels
    ]
    header = ["Group", "Rows", capitalised(name)]
    caption = f"Each value has its 95% interval.{shortened(len(labels), groups)}"
    blocks: list[Picture | Sheet] = [forest(groups)]
    if choice is not None:
        header += [RATE_NAMES[rate] for rate in CUT_RATES]
        for row, label in zip(rows, labels, strict=True):
            confusion = groups[label].at(choice.mark.threshold)
            row += [cell(confusion.rate(rate), share=True) for rate in CUT_RATES]
        caption = f"Rates are in sample, at one cut for all: {choice.mark.rule}. {caption}"
        if not np.isnan(values).all():
            blocks.append(view(groups, "roc", "half"))
    blocks.append(Sheet("Each group", header, rows, caption, "full" if choice else "half"))
    answer = _answer(groups, values, f"{name}{of}")
    page.answers.append(answer)
    page.notes += [note for note in groups.notes if note not in page.notes]
    page.sections.insert(bool(whose), Section(f"By group{f' ({whose})' * bool(whose)}", blocks))
    page.methods.append(
        f"The {name}{of} was also estimated within each of {counted(len(groups), 'group')}."
    )
    if np.count_nonzero(values == values) > 1:
        page.methods.append(
            "The highest and the lowest group were compared, with Bonferroni's adjustment for the "
            "number of pairs."
        )


def _answer(groups: Groups, values: Any, name: str) -> Answer:
    question, labels = "Does it hold in every group?", list(groups)
    defined = np.flatnonzero(values == values)
    if len(defined) < 2:
        return Answer(question, "Cannot tell", f"The {name} is defined in fewer than two groups.")
    order = defined[values[defined].argsort(kind="stable")]
    low, high = labels[order[0]], labels[order[-1]]
    # The two were picked for being furthest apart, out of this many pairs.
    pairs = len(defined) * (len(defined) - 1) // 2
    p_value = min(groups.compare(high, low).p_value * pairs, 1)
    text = (
        f"The {name} runs from {number_text(values[order[0]])} in {quoted(low)} to "
        f"{number_text(values[order[-1]])} in {quoted(high)} ({'adjusted ' * (pairs > 1)}"
        f"{p_equals(p_value)}). "
    )
    if p_value < 0.05:
        return Answer(question, "Groups differ", f"{text}That gap is more than chance explains.")
    text += "Chance could explain that gap, though it does not show that all groups are alike."
    return Answer(question, "No clear gap", text)
