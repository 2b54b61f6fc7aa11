"""The report on a reader study."""

import math
from functools import partial
from typing import Any

from rocwise._analysis.readers import ReadersJob
from rocwise._common.text import interval_text, number_text, p_value_text
from rocwise._figures.plot import draw
from rocwise._figures.records import ForestDrawing
from rocwise._inference.comparing.comparison import Comparison
from rocwise._report import methods
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet, Span
from rocwise._report.phrases import (
    capitalised,
    cell,
    counted,
    joined,
    p_equals,
    positive_text,
    quoted,
    with_limits,
)
from rocwise._report.terms import interval_term, p_value_term
from rocwise._report.views import MOST_ROWS, forest_picture, view
from rocwise._results.collections.comparisons import Comparisons

OPERATORS = {"difference": "\N{MINUS SIGN}", "ratio": "/"}
AUC = (
    "Given one positive and one negative case, the AUC is how often a reader rates them the right "
    "way round. A coin gets 0.5. It is the area under the ROC curve, which shows for each rating "
    "the share of the positives that reach it against that of the negatives."
)
VERDICTS = {"pass": "within it", "fail": "worse than that", "inconclusive": "not shown either way"}


def readers_page(job: ReadersJob) -> Page:
    study, cases = job.evaluation, job.lead.evaluation
    job.lead.outcome, name = job.outcome, job.name + job.at_cut
    readers = counted(len({reader for _, reader in job.pairs}), "reader")
    modalities = f" in {counted(len(study), 'modality', 'modalities')}" * (len(study) > 1)
    rated = f"{readers} rated the same {counted(cases.n_rows, 'case')}{modalities}"
    about = f"{rated}. Of those cases, {cases.n_positive:,} have {positive_text(job.lead)}."
    page = Page(
        "Reader study" + f" of {job.outcome}" * bool(job.outcome),
        about,
        [*job.notes],
        job.lead.sampling,
    )
    page.answers = [_how_good(job, name), _for_whom(job)]
    forest = job.drawing
    assert isinstance(forest, ForestDrawing)
    caption = "A diamond is a mean, and its width the interval."
    blocks: list[Picture | Sheet] = [
        forest_picture(partial(draw, forest), len(forest.names), 3.6, caption),
        view(job, "roc", "half"),
        _readers_sheet(job, name),
    ]
    page.methods = [
        f"In this study, {rated}. Of the cases, {cases.n_positive:,} were of the positive class "
        f"({positive_text(job.lead)}), which {cases.direction} ratings were taken to indicate.",
        *["A case that lacked any rating was excluded for all readers."] * bool(study.dropped),
        *methods.design(job.lead),
        f"Each reader's {name} was averaged over readers. The cases were treated as a random "
        f"sample, and the readers as {'fixed' if job.is_fixed else 'another'} "
        f"{methods.cite('Obuchowski and Rockette 1995')}. ROC curves were averaged at each false "
        "positive rate.",
    ]
    if job.tests:
        page.answers.insert(0, _do_they_differ(job, job.tests))
        blocks.append(_tests_sheet(job, job.tests))
        page.methods.append(_tests_method(job, job.tests))
    page.sections = [Section("Readers", blocks)]
    page.terms = {
        "Modality": "A condition under which the cases were read, such as with or without an aid.",
        **interval_term(next(iter(job.means.values()))),
    }
    if job.name == "AUC":
        page.terms["AUC and ROC curve"] = AUC
    if job.tests:
        page.terms |= p_value_term("modalities")
    return page


def _how_good(job: ReadersJob, name: str) -> Answer:
    question = "How good are the readers?"
    if not (defined := {key: mean for key, mean in job.means.items() if not math.isnan(mean)}):
        return Answer(question, "Cannot tell", f"The {name} of some readers is undefined.")
    each = [
        f"{number_text(mean)} ({job.level_text} interval {interval_text(*mean.interval)})"
        + f" in {quoted(modality)}" * (len(job.means) > 1)
        for modality, mean in defined.items()
    ]
    headline = f"{capitalised(job.name)} {joined(map(number_text, defined.values()))}"
    meaning = " That is how often they rate a positive and a negative case the right way round."
    text = f"Their mean {name} is {joined(each)}." + f"{meaning} A coin gets 0.5." * (name == "AUC")
    return Answer(question, headline, text)


def _for_whom(job: ReadersJob) -> Answer:
    question = "For whom does it hold?"
    if job.is_fixed:
        text = "Intervals and tests allow for other cases, but say nothing of other readers."
        return Answer(question, "These very readers", text)
    text = "Intervals and tests allow both for other cases and for how much readers differ."
    return Answer(question, "Readers like these", text)


def _do_they_differ(job: ReadersJob, tests: Comparisons) -> Answer:
    question, p_value = "Do the modalities differ?", tests.joint.p_value
    if math.isnan(p_value):
        return Answer(question, "Cannot tell", f"The {job.name} of some readers is undefined.")
    differ = p_value < 1 - job.level
    text = (
        f"Chance hardly explains it ({p_equals(p_value)})."
        if differ
        else f"Chance could explain it ({p_equals(p_value)}), though that does not show that they "
        "are alike."
    )
    if len(tests) > 1:
        text = f"The table gives the gap between each pair. {text}"
    else:
        ((pair, test),) = tests.items()
        text = (
            f"The {test.scale} in mean {job.name}, {_pair_text(map(quoted, pair), test)}, is "
            f"{number_text(test.difference)} ({job.level_text} interval "
            f"{interval_text(test.low, test.high)}). {text}"
        )
    return Answer(question, "They differ" if differ else "No clear difference", text)


def _pair_text(names: Any, test: Comparison) -> str:
    return f" {OPERATORS[test.scale]} ".join(map(str, names))


def _readers_sheet(job: ReadersJob, name: str) -> Sheet:
    study, readers = job.evaluation, list(dict.fromkeys(reader for _, reader in job.pairs))
    rows: list[list[Cell]] = [
        [
            str(reader),
            *(cell(job.of_reader(m, reader)) if reader in study[m] else "" for m in study),
        ]
        for reader in readers[:MOST_ROWS]
    ]
    rows.append(["Mean", *map(cell, job.means.values())])
    caption = f"Each value has its {job.level_text} interval."
    caption += f" These are the first {MOST_ROWS} readers." * (len(readers) > MOST_ROWS)
    header = ["Reader", *(map(str, study) if len(study) > 1 else [capitalised(job.name)])]
    span: Span = "half" if len(study) < 3 and job.tests else "full"
    return Sheet(f"{capitalised(name)} of each reader", header, rows, caption, span)


def _tests_sheet(job: ReadersJob, tests: Comparisons) -> Sheet:
    lead, several = next(iter(tests.values())), len(tests) > 1
    header = ["Pair", f"{capitalised(lead.scale)} ({job.level_text} interval)", "p"]
    header += ["Adjusted p"] * several + [f"Margin {lead.margin:g}"] * bool(lead.margin)
    rows: list[list[Cell]] = [
        [
            _pair_text(pair, test),
            with_limits(test.difference, test.low, test.high),
            p_value_text(test.p_value),
            *[p_value_text(tests.adjusted[pair])] * several,
            *[VERDICTS[test.verdict]] * bool(test.margin),
        ]
        for pair, test in tests.items()
    ]
    caption = "With a margin, p is that of being worse by so much." * bool(lead.margin)
    span: Span = "half" if len(job.means) < 3 else "full"
    return Sheet("Between modalities", header, rows, caption, span)


def _tests_method(job: ReadersJob, tests: Comparisons) -> str:
    lead = next(iter(tests.values()))
    how = "a normal test" if job.is_fixed else "a t test on Hillis's degrees of freedom"
    source = {"delong": "DeLong's method", "bootstrap": "a bootstrap"}.get(
        lead.method.rpartition("+")[2], "the delta method"
    )
    text = f"Modalities were compared by {how}, with the covariances from {source}"
    if math.isnan(getattr(lead, "standard_error", math.nan)):  # The readers show no variance.
        text = f"Modalities were compared by the method {quoted(lead.method)}"
    text += f", for non-inferiority at a margin of {lead.margin:g}" * bool(lead.margin)
    text += f" {methods.cite(*lead.references)}."
    if len(tests) > 1:
        joint = "Tukey's range test" if tests.joint.name == "range" else "the same model's test"
        text += (
            f" The pairs have Holm's adjustment {methods.cite('Holm 1979')}, and equality of all "
            f"was tested by {joint} {methods.cite(*tests.joint.references)}."
        )
    return text
