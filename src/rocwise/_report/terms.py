"""Each term explained to a student, in the numbers of their own data."""

from rocwise._analysis.base import Measured
from rocwise._analysis.scores import BinaryAnalysis
from rocwise._common.text import interval_text, number_text, percent
from rocwise._report.phrases import amount, positive_text, quoted
from rocwise._results.access import class_names


def interval_term(value: Measured) -> dict[str, str]:
    level = value.level_text
    return {
        "Confidence interval": (
            f"Another sample would give another {value.name}. The {level} interval, "
            f"{interval_text(*value.interval)}, comes from a method that takes in the true "
            f"value in about {level} of all samples. It allows for the luck of sampling, "
            "but not for a biased sample, or for a model that was fitted to these same rows. A "
            "study four times as large in every way makes it about half as wide."
        )
    }


def p_value_term(compared: str) -> dict[str, str]:
    return {
        "P-value": (
            f"If the {compared} were truly alike, how often would a sample like this show gaps at "
            "least as large? A small p is taken as more than chance. An adjusted p allows for "
            "making several tests, of which some would find a gap by luck."
        )
    }


OVER_ALL_CUTS = {
    "Gini, KS distance and equal error rate": (
        "Three more summaries of the ROC curve. Gini is twice the AUC less 1, so that a coin gets "
        "0. The KS distance is the widest gap between the shares of the positives and of the "
        "negatives that a cut flags. At the equal error rate, as large a share of the positives "
        "is missed as of the negatives is flagged."
    )
}


def binary_terms(analysis: BinaryAnalysis, auc: Measured) -> dict[str, str]:
    """`auc` is the analysis's own, with an interval that allows for any picking."""
    evaluation, cut = analysis.evaluation, analysis.cut
    negative, positive = quoted(class_names(evaluation)[0]), positive_text(analysis)
    c, name = cut.confusion, evaluation.name or "the score"
    tp, fp, fn, tn = map(amount, (c.tp, c.fp, c.fn, c.tn))
    positives, negatives = amount(c.tp + c.fn), amount(c.fp + c.tn)
    weighted = " The counts are sums of weights." if analysis.sampling.weighted else ""
    terms = {
        "Positive class and threshold": (
            f"The positive class is the one to be found, here {positive}; the negative class is "
            f"{negative}. A threshold, or cut, turns a score into a decision. The terms below use "
            f"the rule: {cut.mark.rule}."
        ),
        "Confusion matrix": (
            f"The four things that can happen to a row. True positives ({tp}) are rightly flagged, "
            f"and true negatives ({tn}) rightly left alone. False positives ({fp}) are false "
            f"alarms, and false negatives ({fn}) are misses.{weighted}"
        ),
        "Sensitivity (recall, true positive rate)": (
            f"The share of the positives that are flagged: {tp} of {positives}, or "
            f"{percent(c.sensitivity)}. Flagging everybody would make it 100%, so read it together "
            "with specificity."
        ),
        "Specificity and false positive rate": (
            f"Specificity is the share of the negatives that are left alone: {tn} of {negatives}, "
            f"or {percent(c.specificity)}. The rest, {percent(c.fpr)}, is the false positive rate."
        ),
        "Precision (PPV) and NPV": (
            f"Precision is the share of the flagged rows that are truly positive: {tp} of "
            f"{amount(c.tp + c.fp)} ({percent(c.ppv)}). NPV is the share of the others that are "
            f"truly negative: {tn} of {amount(c.tn + c.fn)} ({percent(c.npv)}). Both depend on "
            f"the prevalence, the share of rows that are positive, which is {percent(c.prevalence)}"
            " here. Where positives are rarer, the same rule has a lower precision."
        ),
        "Accuracy, F1 and MCC": (
            f"Accuracy is the share of all rows that are classed rightly, {percent(c.accuracy)}. "
            "Always naming the commoner class gets "
            f"{percent(max(c.prevalence, 1 - c.prevalence))}. F1, here {number_text(c.f1)}, is the "
            f"harmonic mean of precision and sensitivity. MCC, here {number_text(c.mcc)}, is the "
            "correlation of flag and truth: 0 by chance and 1 at best."
        ),
        "Youden's J and likelihood ratios": (
            f"J is sensitivity + specificity - 1, here {number_text(c.youden)}: the height of the "
            f"ROC curve above its diagonal. A flag multiplies the odds of {positive} by LR+, here "
            f"{number_text(c.lr_positive)}, and no flag multiplies them by LR-, here "
            f"{number_text(c.lr_negative)}."
        ),
        "ROC curve": (
            "Each threshold has a sensitivity and a false positive rate, and so is one point. The "
            "curve joins them all, from flagging nobody at the bottom left to flagging everybody "
            "at the top right. A useless score follows the diagonal; a perfect one reaches the top "
            "left corner."
        ),
        "AUC": (
            f"The area under the ROC curve, here {number_text(auc)}. Pair every positive with "
            f"every negative: {name} is {evaluation.direction} for the positive in {percent(auc)} "
            "of the pairs, with a tie counting half. It is not the share of rows classed rightly, "
            "and it does not say where to cut."
        ),
        "Precision-recall curve and average precision": (
            "The curve shows the precision at each sensitivity. Average precision (AP), here "
            f"{number_text(analysis['average_precision'])}, is the area under its steps. A "
            f"useless score gets about the prevalence, {number_text(c.prevalence)}, so AP shows "
            "what false alarms mean for a rare class."
        ),
        **interval_term(auc),
    }
    if analysis.has_probabilities:
        terms["Log loss and Brier score"] = (
            "Both judge the scores as probabilities, and lower is better. The Brier score is the "
            "mean squared gap between a probability and what happened, 0 or 1. Always predicting "
            f"the prevalence gets {c.prevalence * (1 - c.prevalence):.3g}, so a rare class has "
            "small scores whatever the model. Log loss punishes a confident mistake far more."
        )
    if cut.validation is not None:
        terms["In sample and out of sample"] = (
            "The best of many cuts is partly the luckiest, and the luck does not come again. On "
            "the rows that chose it (in sample), this cut has a Youden's J of "
            f"{number_text(c.youden)}. Choosing again in resampled rows, and trying each choice on "
            "the rows left out, measures that luck. Without it (out of sample), the same cut has "
            f"{number_text(cut.validation.youden)}. Plan with the second."
        )
    return terms
