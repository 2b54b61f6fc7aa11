"""The report on a prediction of a numeric outcome."""

from rocwise._analysis.base import Measured
from rocwise._analysis.scores import RegressionAnalysis
from rocwise._common.text import interval_text, number_text, percent, value_text
from rocwise._report import methods
from rocwise._report.content import Answer, Cell, Page, Ranged, Section
from rocwise._report.groups import with_groups
from rocwise._report.phrases import capitalised, counted, in_units
from rocwise._report.terms import interval_term
from rocwise._report.views import estimates_sheet, how_sure, view


def regression_page(analysis: RegressionAnalysis) -> Page:
    evaluation, (concordance, cpa) = analysis.evaluation, analysis.main.values()
    name, rows = evaluation.name or "the prediction", counted(evaluation.n_rows, "row")
    outcome = analysis.outcome or "a numeric outcome"
    about = f"The task is to predict {outcome} for each of {rows}."
    role = f" as a predictor of {outcome}" if evaluation.name else f" of {outcome}"
    title = f"Evaluation of {name}" + role * bool(analysis.outcome)
    page = Page(title, about, [*analysis.notes], analysis.sampling)
    text = (
        f"Given two rows that differ in {analysis.outcome or 'their outcome'}, it ranks them the "
        f"right way round {percent(concordance)} of the time. That is its concordance. "
        "A coin gets 50%."
    )
    page.answers = [
        Answer("How good is it?", f"Concordance {number_text(concordance)}", text),
        how_sure(concordance, rows),
    ]
    page.terms = {
        "Concordance": (
            "Take every pair of rows whose outcomes differ. Concordance, here "
            f"{number_text(concordance)}, is the share that the prediction puts in the right "
            "order, with a tie counting half. It is the AUC of an outcome with more than two "
            "values, and ignores how far off it is."
        ),
        "UROC curve and CPA": (
            "Every level of the outcome makes a two-class question: is it above this level? The "
            f"UROC curve is a weighted mean of their ROC curves, and CPA, here {number_text(cpa)}, "
            "its area. It is like concordance, but counts a pair for more if more levels lie "
            "between its rows."
        ),
        **interval_term(concordance),
    }
    page.methods = [
        f"We evaluated {name} against {outcome} on {evaluation.n_rows:,} observations, "
        f"with {evaluation.direction} values taken to indicate higher outcomes.",
        *methods.design(analysis),
        "Ranking was measured by concordance, leaving out pairs with equal outcomes and counting "
        "tied predictions as one half, and by the coefficient of predictive ability (CPA), which "
        "is the area under the UROC curve.",
    ]
    if analysis.errors:
        _add_errors(page, analysis)
    kinds = ("uroc", "rec", "rroc") if analysis.errors else ("uroc",)
    sheet = estimates_sheet("Statistics", [concordance, cpa])
    if analysis.errors:
        labels = "Mean absolute error of always the median", "RMSE of always the mean"
        own = ([capitalised(each.name), _error_cell(each)] for each in analysis.errors.values())
        plain = (in_units(error) for _, error in analysis.baseline.values())
        sheet = sheet._replace(rows=[*sheet.rows, *own, *zip(labels, plain, strict=True)])
    page.sections = [Section("Curves", [*(view(analysis, kind) for kind in kinds), sheet])]
    return with_groups(page, analysis)


def _error_text(error: Measured) -> str:
    return value_text(error, error.interval.low, error.interval.high, in_units)


def _limits_text(error: Measured) -> str:
    return interval_text(error.interval.low, error.interval.high, in_units)


def _error_cell(error: Measured) -> Cell:
    return Ranged(_error_text(error), f"({_limits_text(error)})", error)


def _add_errors(page: Page, analysis: RegressionAnalysis) -> None:
    (error, rmse), (median, plain_error) = analysis.errors.values(), analysis.baseline["mae"]
    verdict, guess = "no better", f"{median:,.6g}" if abs(median) < 1e5 else in_units(median)
    if error < plain_error:
        verdict = f"{percent(1 - error / plain_error)} closer"
    text = (
        f"That is the mean absolute error ({error.level_text} CI "
        f"{_limits_text(error)}). Always guessing the median, {guess}, is "
        f"{in_units(plain_error)} off, so this is {verdict}. Errors have a meaning only if the "
        "prediction is in the outcome's units."
    )
    page.answers.append(Answer("How far off is it?", f"{_error_text(error)} on average", text))
    page.methods.append(
        "Errors, the prediction less the outcome, were summarised by their mean absolute value "
        "and their root mean square (RMSE), beside those of always predicting the outcome's "
        "median and mean."
    )
    page.terms["Errors, REC and RROC"] = (
        f"An error is the prediction minus the outcome. Their mean size is {_error_text(error)}; "
        f"RMSE, here {_error_text(rmse)}, squares them first and so counts large ones "
        "for more. The REC curve shows the share of errors within each tolerance. The RROC curve "
        "shows how a constant added to every prediction trades under-estimation for "
        "over-estimation."
    )
