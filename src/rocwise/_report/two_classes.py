"""The report on one score of two classes, or on several."""

from collections.abc import Iterator
from contextlib import suppress

from rocwise._analysis.base import Measured
from rocwise._analysis.jobs import ModelsJob, ScoresJob
from rocwise._analysis.over_time import HorizonAnalysis
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._common.errors import InputError
from rocwise._common.text import interval_text, number_text, percent
from rocwise._report import methods
from rocwise._report.calibration import with_calibration
from rocwise._report.choice import cuts_sheet, price, where_to_cut
from rocwise._report.content import Answer, Cell, Page, Picture, Section, Sheet
from rocwise._report.contest import (
    comparison_method,
    comparison_terms,
    pairs_sheet,
    short_names,
    winner,
)
from rocwise._report.explorer import add_explorers, explored
from rocwise._report.groups import with_groups
from rocwise._report.leaderboard import with_leaderboard
from rocwise._report.over_time import with_over_time
from rocwise._report.phrases import (
    capitalised,
    column,
    column_name,
    counted,
    joined,
    positive_text,
    quoted,
    with_limits,
)
from rocwise._report.terms import OVER_ALL_CUTS, binary_terms
from rocwise._report.views import estimates_sheet, forest, how_sure, logarithmic_roc, view
from rocwise._results.access import class_names
from rocwise._results.collections.leaderboard import MOST_MODELS_BY_PAIRS

LONGEST_TITLE = 70
TEXTBOOK = "AUC, DeLong's textbook interval"
WHY_TEXTBOOK = (
    "The textbook interval is symmetric, and misses the true AUC too often where rows or errors "
    "are few."
)


def binary_page(analysis: BinaryAnalysis) -> Page:
    name = analysis.evaluation.name or "a score"
    title = f"Evaluation of {column_name(name)}{_as_predictor(analysis, 'a predictor')}"
    page = Page(title, _about(analysis), [*analysis.notes], analysis.sampling)
    auc, _ = analysis["auc"], analysis.cut  # Several of the tasks need these.
    page.methods += _methods([analysis], analysis)
    _, _, whole, views = analysis.side_by_side(
        [
            lambda: [each.interval for each in analysis.calibration.values()],
            lambda: add_explorers(page, {"": analysis}),
            lambda: _estimates(analysis),
            lambda: [*_other_views(analysis)],
        ]
    )
    page.answers = [*_quality(analysis, auc, "How good is it?"), *_cut_answers(analysis)]
    if textbook := _textbook_cells(page, [analysis]):
        first, *rest = whole.rows
        whole = whole._replace(rows=[first, [TEXTBOOK, *textbook], *rest], caption=WHY_TEXTBOOK)
    page.sections = [Section("Other views", [whole, *views])]
    page.terms = binary_terms(analysis, auc) | OVER_ALL_CUTS
    with_calibration(page, analysis, {name: analysis})
    with_over_time(page, {name: analysis})
    return with_groups(page, analysis)


def models_page(job: ModelsJob) -> Page:
    scores, featured = job.scores, job.featured
    shown = explored([name for name in job.ranked if name in featured.scores], job.cuts)
    leader, focus = scores[job.ranked[0]], scores[shown[0]]
    names = joined(map(str, scores))
    names = names if len(scores) <= 3 and len(names) <= LONGEST_TITLE else f"{len(scores)} models"
    title = f"Comparison of {names}{_as_predictor(leader, 'predictors')}"
    page = Page(title, _about(leader), job.models.notes, leader.sampling)
    auc = leader["auc"].picked(len(scores), highest=True)
    good, sure = _quality(leader, auc, f"How good is {short_names(job)[job.ranked[0]]}?")
    good = good._replace(
        text=f"{good.text} The {job.level_text} interval is {sure.headline}, which allows for "
        f"picking the best of {len(scores):,}."
    )
    question = "Which is best?" if len(scores) > 2 else "Which is better?"
    page.answers = [Answer(question, *winner(job)), good, *_cut_answers(focus)]
    page.methods += _methods(list(scores.values()), focus)
    page.terms = binary_terms(focus, auc if focus is leader else focus["auc"])
    if job.tests:
        page.terms |= comparison_terms(job.tests, job.level)
        page.methods.append(comparison_method(job.tests, leader.sampling))
    page.methods.append(methods.picking("the model with the highest AUC", "lower"))
    add_explorers(page, {name: scores[name] for name in shown})
    are_probabilities = all(each.has_probabilities for each in featured.scores.values())
    views = [view(featured, "roc"), view(featured, "pr"), view(featured, "gain")]
    if leader.is_rare:
        views.insert(1, logarithmic_roc(featured))
    beside = pairs_sheet(job, job.tests) if job.tests else view(featured, "det", "half")
    whole = _models_sheet(page, featured, with_losses=are_probabilities)
    cuts = cuts_sheet("Each model's cut", [scores[name].cut for name in shown])
    kinds = (*("det",) * bool(job.tests), "cost", "lift", *("net_benefit",) * are_probabilities)
    page.sections = [
        Section("The models side by side", [*views[:3], forest(job), beside, whole, cuts]),
        Section(
            "Other views", [*views[3:], _rates_view(focus), *(view(featured, k) for k in kinds)]
        ),
    ]
    with_calibration(page, featured, featured.scores)
    if job.leaderboard:
        with_leaderboard(page, job.leaderboard, len(featured.scores))
    with_over_time(page, featured.scores)
    return with_groups(page, focus, focus.evaluation.name)


def _as_predictor(analysis: BinaryAnalysis, noun: str) -> str:
    if isinstance(analysis, HorizonAnalysis):
        return f" as {noun} of {positive_text(analysis)}"
    return f" as {noun} of {column_name(analysis.outcome)}" if analysis.outcome else ""


def _about(analysis: BinaryAnalysis) -> str:
    evaluation, sampling = analysis.evaluation, analysis.sampling
    weighted = ", weighted" if sampling.weighted or sampling.censored else ""
    rows = counted(evaluation.n_rows + evaluation.n_censored, "row")
    censored = (
        f" The other {evaluation.n_censored:,} were censored: their follow-up ended too soon to "
        "tell. The rest are weighted to stand for them."
    )
    return (
        f"The task is to find the positives: the rows with {positive_text(analysis)}. Of {rows}, "
        f"{evaluation.n_positive:,} are positive (prevalence {percent(analysis['prevalence'])}"
        f"{weighted}) and {evaluation.n_negative:,} are negative "
        f"({quoted(class_names(evaluation)[0])}).{censored * sampling.censored}"
    )


def _quality(analysis: BinaryAnalysis, auc: Measured, question: str) -> tuple[Answer, Answer]:
    evaluation = analysis.evaluation
    text = (
        f"Given one row with {positive_text(analysis)} and one without, the first has the "
        f"{evaluation.direction} score {percent(auc)} of the time (a tie counts half). That is the "
        "AUC. A coin gets 50%."
    )
    basis = (
        f"{evaluation.n_positive:,} positive and {counted(evaluation.n_negative, 'negative row')}"
    )
    if clusters := analysis.sampling.clusters:
        basis += f" in {counted(clusters, 'cluster')}"
    return Answer(question, f"AUC {number_text(auc)}", text), how_sure(auc, basis)


def _cut_answers(analysis: BinaryAnalysis) -> tuple[Answer, Answer]:
    cut = analysis.cut
    return where_to_cut(cut, positive_text(analysis)), price(cut, analysis.sampling)


def _estimates(analysis: BinaryAnalysis) -> Sheet:
    others = analysis.measures("gini", "ks", "equal_error_rate")
    values = analysis.main | others | analysis.losses
    return estimates_sheet("Over all cuts", [*values.values()], "third")


def _rates_view(analysis: BinaryAnalysis) -> Picture:
    return view(analysis, "rates", threshold=analysis.cut.shown)


def _other_views(analysis: BinaryAnalysis) -> Iterator[Picture]:
    yield _rates_view(analysis)
    last = ("net_benefit",) if analysis.has_probabilities else ("lift", "sigmoid")
    for kind in ("gain", "det", "cost", *last):
        with suppress(InputError):  # Infinite scores, for one, have no S-curve.
            yield view(analysis, kind)


def _textbook_cells(page: Page, analyses: list[BinaryAnalysis]) -> list[Cell]:
    """Each AUC with the interval that other programs print, if any reads otherwise than ours."""
    pairs = [(each["auc"], each.textbook_interval) for each in analyses]
    if all(
        not other or interval_text(*other) == interval_text(*auc.interval) for auc, other in pairs
    ):
        return []
    page.methods.append(
        "For comparison, the AUC is also given with the textbook interval, which is symmetric and "
        f"rests on the same variance {methods.cite('DeLong et al. 1988')}."
    )
    return [with_limits(auc, *other) if other else "too few rows" for auc, other in pairs]


def _models_sheet(page: Page, job: ScoresJob, *, with_losses: bool) -> Sheet:
    scores = list(job.scores.values())
    values = [each.main | each.losses if with_losses else each.main for each in scores]
    auc, *others = (
        [capitalised(lead.name), *column([each[name] for each in values])]
        for name, lead in values[0].items()
    )
    columns = [["Model", *map(str, job.scores)], auc, *others]
    caption = f"Each value has its {job.level_text} interval."
    if textbook := _textbook_cells(page, scores):
        columns.insert(2, [TEXTBOOK, *textbook])
        caption += f" {WHY_TEXTBOOK}"
    if any(each.evaluation.direction == "lower" for each in scores):
        columns.append(["Flags scores that are", *(each.evaluation.direction for each in scores)])
    header, *rows = zip(*columns, strict=True)
    return Sheet("Over all cuts", header, rows, caption)


def _methods(analyses: list[BinaryAnalysis], lead: BinaryAnalysis) -> list[str]:
    evaluations, focus = [each.evaluation for each in analyses], lead.evaluation
    positive = positive_text(lead)
    scores = joined(each.name or "the score" for each in evaluations)
    scores = scores if len(evaluations) <= MOST_MODELS_BY_PAIRS else f"{len(evaluations):,} models"
    lower = [each.name or "the score" for each in evaluations if each.direction == "lower"]
    way = "higher values"
    if lower:
        way = "lower values"
        if len(lower) < len(evaluations):
            way += f" of {joined(lower)} and higher values of the rest"
    return [
        f"We evaluated {scores} on {focus.n_rows:,} observations, {focus.n_positive:,} of them of "
        f"the positive class ({positive}), with {way} taken to indicate that class.",
        *methods.design(lead),
        "Discrimination was measured by the area under the empirical ROC curve (AUC), with ties "
        "counted as one half, and by average precision without interpolation.",
    ]
