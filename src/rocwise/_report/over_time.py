"""The section on a censored outcome over time, and the report that has no one time to go by."""

from collections.abc import Mapping
from typing import Any

from rocwise._analysis.base import Analysis
from rocwise._analysis.over_time import SurvivalAnalysis, cohort_analysis
from rocwise._analysis.scores import ScoreAnalysis
from rocwise._analysis.survival_job import SurvivalJob
from rocwise._common.text import number_text, p_value_text, percent, score_text
from rocwise._report import methods
from rocwise._report.content import Answer, Page, Picture, Section, Sheet, Span
from rocwise._report.groups import with_groups
from rocwise._report.phrases import column, counted, joined, some_of, with_limits
from rocwise._report.terms import interval_term, p_value_term
from rocwise._report.views import estimates_sheet, how_sure, view
from rocwise._results.collections.comparisons import Comparisons
from rocwise._results.evaluations.survival_models import SurvivalModels

CENSORING = (
    "A row is censored if its follow-up ended before its event was seen. Leaving such rows out, or "
    "counting them as free of the event, would bias every figure. Instead, each hands its weight "
    "on to the rows that were followed further. That is right only if those who leave early are "
    "like those who stay."
)
AUC_BY_TIME = (
    "Given one row that had the event by some time and one that had not, the AUC at that time is "
    "how often the score ranks them the right way round. A coin gets 0.5."
)
COMPETING = (
    "Rows with a competing event were counted as never having the event "
    f"{methods.cite('Blanche, Dartigues and Jacqmin-Gadda 2013', 'Wolbers et al. 2014')}."
)
OVER_TIME = (
    "The AUC at each time compares the rows that had the event by then with all others, weighted "
    "by the inverse Kaplan-Meier probability of remaining uncensored "
    f"{methods.cite('Uno et al. 2007', 'Blanche, Dartigues and Jacqmin-Gadda 2013')}, with a "
    "score interval for that time alone that allows for estimating the weights. Concordance was "
    "measured by Harrell's C, and by Uno's, which has such weights."
)


def with_over_time(page: Page, scores: Mapping[Any, ScoreAnalysis]) -> Page:
    """Only if the outcome has times."""
    found = {name: cohort_analysis(each) for name, each in scores.items()}
    cohorts = {name: each for name, each in found.items() if each is not None}
    if len(cohorts) < len(scores):
        return page
    lead, *others = cohorts.values()
    blocks: list[Picture | Sheet]
    if others:
        whole = SurvivalModels({name: each.evaluation for name, each in cohorts.items()})
        figure, blocks = Analysis(whole, lead.level), [_concordances(cohorts)]
    else:
        figure, blocks = lead, [estimates_sheet("Concordance", [*lead.main.values()])]
    if lead.table:
        blocks = [view(figure, "auc", "half"), _by_time(cohorts), *blocks]
    page.sections.insert(max(len(page.sections) - 1, 0), Section("Over time", blocks))
    page.methods += [OVER_TIME, *[methods.INDEPENDENT_CENSORING] * (not page.sampling.censored)]
    page.methods += [COMPETING] * bool(lead.evaluation.n_competing)
    page.terms["Censoring (censored)"] = CENSORING
    page.terms.setdefault("AUC", AUC_BY_TIME)
    page.terms["Concordance"] = (
        "Take every pair of rows in which one is known to have had the event first. Harrell's C is "
        "the share of them that the score ranks that way, with a tie counting half. It depends on "
        "how much is censored; Uno's C weighs the pairs so that it does not."
    )
    return page


def _concordances(cohorts: Mapping[Any, SurvivalAnalysis]) -> Sheet:
    lead = next(iter(cohorts.values()))
    columns = (column([each.main[name] for each in cohorts.values()]) for name in lead.main)
    rows = list(zip(map(str, cohorts), *columns, strict=True))
    header = ["Model", *(each.name for each in lead.main.values())]
    caption = f"Each value has its {lead.level_text} interval."
    return Sheet("Concordance", header, rows, caption, "half")


def _by_time(cohorts: Mapping[Any, SurvivalAnalysis]) -> Sheet:
    lead = next(iter(cohorts.values()))
    columns = [
        map(score_text, lead.table["time"].tolist()),
        *(map("{:,}".format, lead.table[name].tolist()) for name in ("events", "at_risk")),
        *(
            map(with_limits, *(each.table[f"auc{end}"] for end in ("", "_low", "_high")))
            for each in cohorts.values()
        ),
    ]
    names = [f"AUC of {name}" for name in cohorts] if len(cohorts) > 1 else ["AUC"]
    header = ["Time", "Events by then", "Still at risk", *names]
    span: Span = "half" if len(cohorts) <= 2 else "full"
    caption = f"Each AUC is for the event by that time, and has its {lead.level_text} interval."
    return Sheet("AUC by time", header, list(zip(*columns, strict=True)), caption, span)


def survival_page(job: SurvivalJob) -> Page:
    scores, several = job.scores, len(job.scores) > 1
    best = max(scores, key=lambda name: scores[name]["concordance"])
    lead, names = scores[best], joined(str(name or "a score") for name in scores)
    sv, value = lead.evaluation, lead["concordance"].picked(len(scores), highest=True)
    competing = f", {sv.n_competing:,} had a competing event," if sv.n_competing else ""
    sizes = f"{sv.n_events:,} had the event{competing} and {sv.n_censored:,} were censored"
    event = f"the event in {lead.outcome}" if lead.outcome else "the event"
    about = (
        f"The task is to tell which rows have {event} soonest. Of {counted(sv.n_rows, 'row')}, "
        f"{sizes}. A report on the event by one chosen time also has cuts and calibration."
    )
    predicts = f" as {'predictors' if several else 'a predictor'} of {lead.outcome}"
    title = f"{'Comparison' if several else 'Evaluation'} of {names}"
    title += f"{predicts * bool(lead.outcome)} over time"
    page = Page(title, about, [*job.notes], lead.sampling)
    text = (
        "Given two rows of which one is known to have had the event first, it ranks them the right "
        f"way round {percent(value)} of the time. That is its concordance. A coin gets 50%."
    )
    picked = f", allowing for picking the best of {len(scores):,}" * several
    page.answers = [
        Answer(f"How good is {best if several else 'it'}?", f"C {number_text(value)}", text),
        how_sure(value, counted(sv.n_events, "event") + picked),
    ]
    page.methods = [
        f"We evaluated {names} against the time to an event on {sv.n_rows:,} observations, of "
        f"which {sizes}.",
        *methods.design(lead),
    ]
    with_over_time(page, scores)
    if job.tests:
        page.answers.insert(0, _which_is_best(job.tests, best, job.level))
        page.terms |= p_value_term("models")
        (only,), differences = page.sections, _differences(page, job, job.tests)
        page.sections = [only._replace(blocks=[*only.blocks, differences])]
    page.terms |= interval_term(value)
    return with_groups(page, lead, str(best) * several)


def _which_is_best(tests: Comparisons, best: Any, level: float) -> Answer:
    rivals = {b if a == best else a: p for (a, b), p in tests.adjusted.items() if best in (a, b)}
    beaten = [str(name) for name, p_value in rivals.items() if p_value < 1 - level]
    close = [str(name) for name, p_value in rivals.items() if not p_value < 1 - level]
    text = f"{best} has the highest concordance."
    if close:
        text += f" Chance could explain its lead over {some_of(close)}."
    if beaten:
        text += f" Its lead over {some_of(beaten)} is more than chance explains."
    question = "Which is best?" if len(rivals) > 1 else "Which is better?"
    return Answer(question, "Too close to call" if close else str(best), text)


def _differences(page: Page, job: SurvivalJob, tests: Comparisons) -> Sheet:
    rows = [
        [
            f"{first} \N{MINUS SIGN} {second}",
            with_limits(test.difference, test.low, test.high),
            p_value_text(tests.adjusted[first, second]),
        ]
        for (first, second), test in tests.items()
    ]
    how = methods.described((test.method for test in tests.values()), page.sampling)
    holm = f", with Holm's adjustment {methods.cite('Holm 1979')}" * (len(rows) > 1)
    page.methods += [
        f"Concordances were compared, two-sided, by {how}{holm}.",
        methods.picking("the model with the highest concordance", "lower"),
    ]
    header = ["Pair", f"Difference ({job.level_text} interval)", "Adjusted p" if holm else "p"]
    return Sheet("Differences in Harrell's C", header, rows, "The tests are paired.", "half")
