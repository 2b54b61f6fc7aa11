"""What a report says of a cut: one that it chose, was given, or that its reader set."""

from collections.abc import Iterable

from rocwise._analysis.cuts import CutAnalysis
from rocwise._common.text import interval_text, number_text, percent, value_text
from rocwise._report.content import Answer, Sheet
from rocwise._report.methods import cite
from rocwise._report.phrases import counted, errors_text
from rocwise._results.access import Sampling

RATE_NAMES = {
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "ppv": "Precision (PPV)",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "flagged_share": "Share flagged",
    "f1": "F1",
    "mcc": "MCC",
    "youden": "Youden's J",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
}
BUTTONS = {
    "youden": "Best Youden's J",
    "f1": "Best F1",
    "accuracy": "Best accuracy",
    "sensitivity-90": "Sensitivity \N{GREATER-THAN OR EQUAL TO} 90%",
    "specificity-90": "Specificity \N{GREATER-THAN OR EQUAL TO} 90%",
    "half": "Threshold 0.5",
}
AS_FIXED = (
    "These intervals hold for a threshold that was fixed before seeing these rows. They do not "
    "allow for picking it on them: expect a picked cut to do worse on new rows."
)
TAKEN_AS_FIXED = "treat it as fixed, and do not allow for choosing it on these data."


def where_to_cut(cut: CutAnalysis, positive: str) -> Answer:
    """`positive` says what a flag stands for."""
    cutoff, rule = cut.cutoff, cut.mark.rule
    meaning = f"Flag the rows that meet this rule as {positive}. " * (cut.threshold is not None)
    if cutoff is None:
        text = (
            "This cut was given, not chosen by this report. If it was tuned on these same "
            "rows, expect it to do worse on new ones."
        )
        return Answer("Which cut?", rule, meaning + text)
    text = f"It is the best cut for the goal: {cutoff.goal}."
    if cut.is_youden:
        text = (
            "This cut best balances finding the positives against sparing the negatives (Youden's "
            "J). If errors have their own costs, enter those below."
        )
    elif cutoff.cost_per_row is not None:
        text += f" In sample it costs {number_text(cutoff.cost_per_row)} a row"
        later = None if cut.validation is None else cut.validation.cost_per_row
        text += "." if later is None else f", and out of sample {number_text(later)}."
    if cutoff.ties:
        text += f" {counted(len(cutoff.ties), 'other cut is', 'other cuts are')} equally good."
    return Answer("Where to cut?", rule, meaning + text)


def price(cut: CutAnalysis, sampling: Sampling) -> Answer:
    now, later = cut.confusion, cut.validation
    headline = ", ".join(errors_text(now))
    text = (
        f"On these rows{' (in sample)' * bool(cut.cutoff)} it finds "
        f"{percent(now.sensitivity)} of the positives and wrongly flags {percent(now.fpr)} of "
        "the negatives"
    )
    text += f"; {percent(now.ppv)} of its flags are right." if now.tp + now.fp else "."
    if later is not None:
        text += (
            f" On new rows (out of sample), expect it to find {percent(later.sensitivity)} and "
            f"wrongly flag {percent(later.fpr)}."
        )
    elif cut.cutoff:
        text += " These rates are too hopeful, and could not be checked out of sample."
    if cut.cutoff:
        text = " ".join([text, *cut.cutoff.notes])
    if sampling.weighted or sampling.censored:
        text += " The counts are weighted."
    return Answer("What does that cut cost?", headline, text)


def cut_basis(cut: CutAnalysis) -> str:
    """What the intervals of its rates allow for."""
    if cut.validation is None:
        return AS_FIXED
    return (
        "A cut looks better on the rows that chose it than it will on new ones. The out-of-sample "
        "rates are without that optimism, which was measured by choosing again in "
        f"{cut.validation.n_resamples:,} resamples. Their intervals allow for choosing the cut for "
        "this goal, but not for trying other goals or scores."
    )


def citation(cut: CutAnalysis) -> str:
    """One sentence for a paper or a message."""
    rates = (cut.out_of_sample or cut).measures("sensitivity", "specificity")
    found = " and ".join(
        f"{name} was {value_text(rate, low, high, percent)} ({cut.level_text} CI "
        f"{interval_text(low, high, percent)})"
        for name, rate in rates.items()
        for low, high in [rate.interval]
    )
    how = "corrected for choosing the threshold" if cut.validation else "taking it as fixed"
    return f"With the rule {cut.mark.rule}, {found}, {how}."


def cut_method(cut: CutAnalysis, *, clustered: bool) -> str:
    if cut.cutoff is None:
        supplied = f"Rates are given for a supplied threshold ({cut.mark.rule})"
        return f"{supplied}; their intervals {TAKEN_AS_FIXED}"
    goal = "to maximise Youden's J" if cut.is_youden else f"for the goal: {cut.cutoff.goal}"
    chosen = f"The threshold ({cut.mark.rule}) was chosen from all observed scores {goal}"
    if cut.shown != cut.threshold:
        chosen += ", and is given as the shortest number that flags the same observations"
    if cut.validation is None:
        return f"{chosen}. Its rates are in sample, and so optimistic; intervals {TAKEN_AS_FIXED}"
    return (
        f"{chosen}. Its rates were corrected for optimism (out of sample) by repeating the choice "
        f"in {cut.validation.n_resamples:,} bootstrap resamples{' of whole clusters' * clustered} "
        f"{cite('Harrell, Lee and Mark 1996', 'formulas.md')}; their intervals were computed at "
        "the corrected counts, and widened to allow for the choice."
    )


def of_other_cuts(level: str) -> dict[str, str]:
    """The same for a cut that has no button. The script fills in the braces."""
    rates = (f"{n} was {{{n}}} ({level} CI {{{n}_limits}})" for n in ("sensitivity", "specificity"))
    return {
        "heading": f"{level} interval",
        "basis": AS_FIXED,
        "citation": f"With the rule {{rule}}, {' and '.join(rates)}, taking it as fixed.",
        "method": "Rates are given for a threshold that was set by hand ({rule}); their "
        f"intervals {TAKEN_AS_FIXED}",
        "cheapest_method": "The threshold ({rule}) was chosen to minimise the total cost, at "
        "{alarm} for a false positive and {miss} for a false negative. Its rates are in sample, "
        f"and so optimistic; intervals {TAKEN_AS_FIXED}",
    }


def cuts_sheet(title: str, cuts: Iterable[CutAnalysis]) -> Sheet:
    """Several cuts, each with its in-sample rates and the out-of-sample ones beside them."""
    rows = []
    for cut in cuts:
        rates = [
            "not checked" if each is None else percent(each[name])
            for name in ("sensitivity", "specificity")
            for each in (cut, cut.out_of_sample)
        ]
        goal = "given" if cut.cutoff is None else cut.cutoff.goal
        rows.append([cut.mark.rule, *rates, "Youden's J" if cut.is_youden else goal])
    header = ["Rule", "Sensitivity in sample", "Sensitivity out of sample"]
    header += ["Specificity in sample", "Specificity out of sample", "Goal"]
    return Sheet(title, header, rows, "These are the cuts at which the explorer starts.")
