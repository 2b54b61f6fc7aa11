"""The section on whether a model of many classes is right when it is confident."""

from rocwise._analysis.confidence import ConfidenceAnalysis
from rocwise._common.text import number_text, percent
from rocwise._report.content import Cell, Page, Picture, Section, Sheet
from rocwise._report.methods import cite
from rocwise._report.phrases import cell
from rocwise._report.pictures import picture
from rocwise._report.views import drawer, estimates_sheet, view

ABSTENTION = (
    "Abstention was evaluated by the error among the rows whose highest score reached each "
    f"threshold {cite('El-Yaniv and Wiener 2010')}, and by the area under that risk-coverage curve "
    "(AURC). The curve's band is pointwise."
)
CALIBRATION = (
    "Top-label calibration and its expected calibration error (ECE) compared the probability of "
    "the predicted class with the share of right predictions, in up to ten bins of equal weight "
    f"{cite('Guo et al. 2017')}."
)


def with_confidence(page: Page, analysis: ConfidenceAnalysis | None) -> Page:
    if analysis is None:
        return page
    rows: list[list[Cell]] = [
        [
            rule.replace(">=", "\N{GREATER-THAN OR EQUAL TO}"),
            cell(answered, share=True),
            cell(error, share=True),
        ]
        for rule, (answered, error) in analysis.steps.items()
    ]
    header = ["Answer where", "Share answered", "Error of the answers"]
    caption = f"Each share has its {analysis.level_text} interval."
    if analysis.has_probabilities and any(">= -" in rule for rule in analysis.steps):
        caption += " With logits, confidence is the natural logarithm of the highest probability."
    blocks: list[Picture | Sheet] = [
        view(analysis, "abstention", "half"),
        Sheet("Leaving out the least confident", header, rows, caption, "half"),
    ]
    page.methods.append(ABSTENTION)
    page.terms["Abstention curve (AURC)"] = (
        "A row's confidence is its highest score, and a model abstains by leaving the least "
        "confident rows to someone else. The curve shows the error of what it still answers. Its "
        f"area, here {number_text(analysis['aurc'])}, is the mean of that error: lower is better."
    )
    if analysis.has_probabilities:
        _add_probabilities(page, analysis, blocks)
    blocks.append(estimates_sheet("Losses (lower is better)", [*analysis.main.values()], "half"))
    page.sections.append(Section("Is it right when it is confident?", blocks, _lead(analysis)))
    return page


def _add_probabilities(
    page: Page, analysis: ConfidenceAnalysis, blocks: list[Picture | Sheet]
) -> None:
    drawn = drawer(analysis.evaluation.calibration(), analysis.level)
    blocks.append(picture(drawn, "Under the diagonal, the model is too confident.", "half"))
    page.methods.append(CALIBRATION)
    page.terms["Top-label calibration (ECE)"] = (
        "Of the predictions that are given a probability of 80%, about 80% should be right, and so "
        f"on. The ECE, here {percent(analysis['ece'])}, is the mean gap between the two in ten "
        "bins. Noise alone keeps it above 0, which its interval allows for."
    )
    page.terms["Log loss and Brier score"] = (
        "Both are 0 if every row's own class gets a probability of 1. The log loss, here "
        f"{number_text(analysis['log_loss'])}, has no limit for a confident mistake. The Brier "
        f"score, here {number_text(analysis['brier'])}, is the probabilities' squared error."
    )


def _lead(analysis: ConfidenceAnalysis) -> str:
    *some, (_, overall) = analysis.steps.values()
    if not some:
        return "Too many rows are equally confident to tell."
    answered, error = some[0]
    return (
        f"It is wrong on {percent(overall)} of all rows, and on {percent(error)} of the "
        f"{percent(answered)} on which it is most confident."
    )
