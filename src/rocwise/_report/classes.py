"""The report on many classes or labels."""

import numpy as np

from rocwise._analysis.scores import ClassAnalysis
from rocwise._common.text import count_text, interval_text, number_text, percent
from rocwise._figures.matrix import matrix_size
from rocwise._kernels.jit import Array
from rocwise._report import methods
from rocwise._report.choice import cuts_sheet
from rocwise._report.confidence import with_confidence
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet
from rocwise._report.explorer import add_explorers, explored
from rocwise._report.groups import with_groups
from rocwise._report.phrases import capitalised, cell, counted, quoted, some_of
from rocwise._report.pictures import picture
from rocwise._report.terms import binary_terms, interval_term
from rocwise._report.views import (
    MOST_ROWS,
    drawer,
    estimates_sheet,
    forest,
    how_sure,
    shortened,
    view,
)
from rocwise._results.access import extremes, nouns_of
from rocwise._results.evaluations.class_confusion import OVERALL_RATES

MOST_CLASSES_IN_MATRIX = 100
RATES_OF_A_CLASS = {
    "Recall, precision, specificity and F1": (
        "A class's recall is the share of its rows that are predicted as it, and its precision the "
        "share of those predictions that are right. Specificity is the share of the other rows "
        "that are not taken for it. F1 is the harmonic mean of recall and precision, and a macro "
        "average counts every class equally."
    )
}
AGREEMENT = {
    "Cohen's kappa and MCC": (
        "Both measure how far the predicted classes agree with the true ones beyond what guessing "
        "would give: 0 by chance, and 1 at best."
    )
}


def classes_page(analysis: ClassAnalysis) -> Page:
    classes = analysis.evaluation
    many = f"{len(classes):,} {nouns_of(classes)[1]}"
    names, of_what = (
        some_of([*map(quoted, classes)], 6),
        f" of {analysis.outcome}" * bool(analysis.outcome),
    )
    about = f"The task is to give each of {counted(classes.n_rows, 'row')} its "
    about += f"{nouns_of(classes)[not analysis.is_exclusive]}{of_what}, from {names}."
    page = Page(f"Evaluation of {many}{of_what}", about, [*analysis.notes], analysis.sampling)
    evaluated = f"We evaluated predictions of {many}{of_what} on {classes.n_rows:,} observations."
    page.methods = [evaluated, *methods.design(analysis)]
    if analysis.has_scores:
        _add_scores(page, analysis)
    if analysis.is_exclusive:
        _add_predictions(page, analysis)
    return with_groups(with_confidence(page, analysis.confidence), analysis)


def _add_scores(page: Page, analysis: ClassAnalysis) -> None:
    classes, auc, order = analysis.evaluation, analysis["auc"], analysis.ranked
    noun, nouns = nouns_of(classes)
    text = (
        f"Given a row with a {noun} and a row without it, that {noun}'s score ranks them the right "
        f"way round {percent(auc)} of the time, on average over the {nouns}. That is the "
        "macro AUC. A coin gets 50%."
    )
    lowest = analysis.part(order[0])["auc"].picked(len(order), highest=False)
    hardest = (
        f"Its AUC against the rest is {number_text(lowest)} ({analysis.level_text} CI "
        f"{interval_text(*lowest.interval)}, which allows for picking the lowest of "
        f"{len(order):,})."
    )
    near = [f"{quoted(n)} ({number_text(value)})" for n, value in analysis.nearly_lowest.items()]
    if near:
        hardest += f" It is a near tie with {some_of(near)}: another sample may change the order."
    if order[-1] not in (order[0], *analysis.nearly_lowest):
        highest = number_text(analysis.part(order[-1])["auc"])
        hardest += f" The highest is {highest}, for {quoted(order[-1])}."
    page.answers += [
        Answer("How good is it?", f"Macro AUC {number_text(auc)}", text),
        how_sure(auc, counted(classes.n_rows, "row")),
        Answer(f"Which {noun} has the lowest AUC?", str(order[0]), hardest),
    ]
    shown = explored(order, analysis.cuts)
    page.explored = noun, f"{capitalised(noun)}, lowest AUC first"
    blocks: list[Picture | Sheet] = [
        view(analysis, "roc", "half"),
        view(analysis, "pr", "half"),
        forest(analysis),
        estimates_sheet("Averages", analysis.averages, "half"),
        _classes_sheet(analysis, noun),
        cuts_sheet(f"Each {noun}'s own cut", [analysis.part(n).cut for n in classes if n in shown]),
    ]
    page.sections.append(Section(f"Each {noun} against the rest", blocks))
    page.terms = {
        "One against the rest, and averages": (
            f"Each {noun} is judged as a question of its own: this {noun}, or not? The macro "
            f"average of their AUCs, {number_text(auc)}, counts every {noun} equally, and the "
            "weighted average counts each by its rows. The micro average pools all the scores "
            f"into one curve, and so also rewards knowing which {nouns} are common. The "
            f"terms below take {quoted(shown[0])} as their example."
        ),
    }
    example = analysis.part(shown[0])
    page.terms |= binary_terms(example, lowest if shown[0] == order[0] else example["auc"])
    page.methods += [
        f"Each {noun} was evaluated against the rest by the area under its empirical ROC curve "
        "(AUC), with ties counted as one half, and the areas were averaged with equal weight.",
        "The weighted average counts each by its rows, and the micro average pools all scores.",
        methods.picking(f"the {noun} with the lowest AUC", "upper"),
        f"Each {noun} has its own threshold against the rest, by Youden's J unless one was given.",
    ]
    add_explorers(page, {label: analysis.part(label) for label in shown})


def _classes_sheet(analysis: ClassAnalysis, noun: str) -> Sheet:
    labels = extremes(analysis.evaluation, MOST_ROWS)
    among, caption = shortened(analysis, len(labels), "area")
    rows: list[list[Cell]] = []
    for label in labels:
        part = analysis.part(label)
        areas = (cell(area.picked(among)) for area in part.main.values())
        chance = "undefined" if np.isnan(part["auc"]) else number_text(part["prevalence"])
        rows.append([str(label), count_text(part.evaluation.n_positive), *areas, chance])
    header = [capitalised(noun), "Rows", "AUC", "Average precision", "AP by chance"]
    return Sheet(f"Areas of each {noun}", header, rows, caption)


def _add_predictions(page: Page, analysis: ClassAnalysis) -> None:
    classes, accuracy = analysis.evaluation, analysis["accuracy"]
    confusion, table = classes.confusion, classes.confusion.table("recall")
    (low, high), commonest = accuracy.interval, table["support"].max() / table["support"].sum()
    guess = "The class with the highest score" if classes.has_scores else "The predicted class"
    text = (
        f"{guess} is the true one in that share of the rows ({analysis.level_text} CI "
        f"{interval_text(low, high, percent)}). Always naming the commonest class gets "
        f"{percent(commonest)}."
    )
    blocks: list[Picture | Sheet] = []
    if len(classes) <= MOST_CLASSES_IN_MATRIX:
        errors = confusion.matrix * (1 - np.eye(len(classes)))
        true, predicted = (classes.classes[i] for i in divmod(int(errors.argmax()), len(classes)))
        if errors.any():
            text += f" The commonest mistake is to take {quoted(true)} for {quoted(predicted)}."
        caption = "Darker cells hold more of their row."
        width, height = matrix_size(len(classes))
        drawn = drawer(confusion, analysis.level)
        size = width - 0.8, height - 0.8
        blocks.append(picture(drawn, caption, "half", size=size, has_names=True))
    page.answers.append(Answer("How often is it right?", percent(accuracy), text))
    blocks.append(estimates_sheet("Over all classes", [analysis[n] for n in OVERALL_RATES], "half"))
    blocks.append(_rates_sheet(analysis, table["recall"]))
    page.sections.append(Section("Predicted classes", blocks))
    page.notes += [note for note in confusion.notes if note not in page.notes]
    page.terms["Accuracy and balanced accuracy"] = (
        f"Accuracy, here {number_text(accuracy)}, is the share of the rows whose predicted class "
        f"is right. Balanced accuracy, here {number_text(analysis['balanced_accuracy'])}, is the "
        "mean of that share within each true class, so a rare class counts as much as a common "
        "one."
    )
    page.terms |= {} if analysis.has_scores else RATES_OF_A_CLASS
    page.terms |= AGREEMENT
    for term, explanation in interval_term(accuracy).items():
        page.terms.setdefault(term, explanation)
    if classes.has_scores:
        page.methods.append("The predicted class was the one with the highest score.")
    page.methods.append("The rates of each class set it against all the others.")


def _rates_sheet(analysis: ClassAnalysis, recalls: Array) -> Sheet:
    labels = list(analysis.evaluation)
    which = f"Of {len(labels):,} classes, these {MOST_ROWS} have the lowest recall."
    if len(labels) > MOST_ROWS:
        labels = [labels[index] for index in np.argsort(recalls, kind="stable")[:MOST_ROWS]]
    among, caption = shortened(analysis, len(labels), "rate", which)
    rows: list[list[Cell]] = []
    for label in labels:
        rates = analysis.predicted(label).measures("recall", "precision", "specificity", "f1")
        rows.append([str(label), *(cell(rates[n].picked(among), share=n != "f1") for n in rates)])
    header = ["Class", "Recall", "Precision", "Specificity", "F1"]
    return Sheet("Rates of each class", header, rows, caption)
