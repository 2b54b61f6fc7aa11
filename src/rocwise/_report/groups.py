"""What a report adds when its rows are split into groups."""

import numpy as np

from rocwise._core.text import count_text, number_text
from rocwise._evaluations.groups import Groups
from rocwise._figures.confidence import level, level_text
from rocwise._figures.parts import extremes
from rocwise._kernels.jit import Array
from rocwise._report.choice import RATE_NAMES, Choice
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet
from rocwise._report.phrases import capitalised, cell, counted, p_equals, quoted
from rocwise._report.views import MOST_ROWS, forest, shortened, view

MOST_INTERVALS = 300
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
    caption = f"Each value has its {level_text()} interval.{shortened(len(labels), groups)}"
    blocks: list[Picture | Sheet] = [forest(groups, 3.6 if choice else 0)]
    if choice is not None:
        header += [RATE_NAMES[rate] for rate in CUT_RATES]
        for row, label in zip(rows, labels, strict=True):
            confusion = groups[label].at(choice.mark.threshold)
            row += [cell(confusion.rate(rate), share=True) for rate in CUT_RATES]
        caption = f"Rates are in sample, at one cut for all: {choice.mark.rule}. {caption}"
        if not np.isnan(values).all():
            blocks.append(view(groups, "roc", "half"))
    blocks.append(Sheet("Each group", header, rows, caption, "full" if choice else "half"))
    page.answers.append(_answer(groups, values, f"{name}{of}"))
    page.notes += [note for note in groups.notes if note not in page.notes]
    if whose:  # The models side by side stay first.
        page.sections.insert(1, Section(f"By group ({whose})", blocks))
    else:
        page.sections.insert(0, Section("By group", blocks))
    page.methods.append(
        f"The {name}{of} was also estimated within each of {counted(len(groups), 'group')}."
    )
    if np.count_nonzero(~np.isnan(values)) > 1:
        page.methods.append(
            "The two groups that lay furthest apart were compared, with Bonferroni's adjustment "
            "for all pairs."
        )


def _answer(groups: Groups, values: Array, name: str) -> Answer:
    question, labels = "Does it hold in every group?", list(groups)
    defined = np.flatnonzero(~np.isnan(values))
    if len(defined) < 2:
        return Answer(question, "Cannot tell", f"The {name} is defined in fewer than two groups.")
    order = defined[values[defined].argsort(kind="stable")]
    low, high = _clearest_gap(groups, order)
    pairs = len(defined) * (len(defined) - 1) // 2  # These two were picked from so many.
    p_value = min(groups.compare(labels[high], labels[low]).p_value * pairs, 1)
    gap = "that gap"
    if (low, high) != (order[0], order[-1]):
        gap = f"the clearest gap, between {quoted(labels[low])} and {quoted(labels[high])}"
    text = (
        f"The {name} runs from {number_text(values[order[0]])} in {quoted(labels[order[0]])} to "
        f"{number_text(values[order[-1]])} in {quoted(labels[order[-1]])}. "
    )
    test = f"({p_equals(p_value, adjusted=pairs > 1)})"
    if p_value < 1 - level():
        return Answer(question, "Groups differ", f"{text}Chance hardly explains {gap} {test}.")
    text += f"Chance could explain {gap} {test}, though that does not show that all are alike."
    return Answer(question, "No clear gap", text)


def _clearest_gap(groups: Groups, order: Array) -> tuple[int, int]:
    """The groups whose intervals lie furthest apart. The extreme values are often of tiny ones."""
    if len(groups) <= MOST_INTERVALS:
        table = groups.table(ci=True, level=level())
        lows, highs = (table[f"{groups._headline}_{end}"][order] for end in ("low", "high"))
        if highs.argmin() < lows.argmax():
            return order[highs.argmin()], order[lows.argmax()]
    return order[0], order[-1]
