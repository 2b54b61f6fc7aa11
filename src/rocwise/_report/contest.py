"""What a report says of which model is best."""

from typing import Any

from rocwise._analysis.jobs import ModelsJob
from rocwise._common.text import interval_text, number_text, p_value_text
from rocwise._figures.words import told_apart
from rocwise._report import methods
from rocwise._report.content import Sheet
from rocwise._report.leaderboard import leader_of
from rocwise._report.phrases import (
    p_equals,
    some_of,
    with_limits,
)
from rocwise._results.access import Sampling
from rocwise._results.collections.comparisons import Comparisons
from rocwise._results.collections.leaderboard import MOST_MODELS_BY_PAIRS

MOST_PAIRS, LONGEST_NAME = 15, 28


def short_names(job: ModelsJob) -> dict[Any, str]:
    ranked = job.ranked[:MOST_MODELS_BY_PAIRS]
    return dict(zip(ranked, told_apart(ranked, LONGEST_NAME), strict=True))


def winner(job: ModelsJob) -> tuple[str, str]:
    """A headline and its reason."""
    if job.leaderboard:
        return leader_of(job.leaderboard)
    called = short_names(job)
    best, several = called[job.ranked[0]], len(job.ranked) > 2
    if job.contest is None:
        return (
            "Not tested",
            f"{best} has the highest AUC, but a paired test needs the rows in memory.",
        )
    rival, test, p_value, is_won, beaten = job.contest
    gap = number_text(abs(test.difference))
    lead = f"is {gap} above" if test.difference else "equals"
    text = (
        f"The AUC of {best} {lead} that of {called[rival]} ({'simultaneous ' * several}"
        f"{job.level_text} CI {interval_text(test.low, test.high)}; "
        f"{p_equals(p_value, adjusted=several)}). "
    )
    if not is_won:
        text += "Chance could explain that, though it does not show that they are equal."
        if close := [name for name in job.ranked[1:] if name != rival and name not in beaten]:
            text += f" Nor is {best} clearly ahead of {some_of([called[name] for name in close])}."
        if beaten:
            worse, verb = some_of([called[n] for n in beaten]), "are" if beaten[1:] else "is"
            text += f" But {worse} {verb} clearly worse than {best}."
        return "Too close to call", text
    whose = "Its lead over each of the others" if several else "Its lead"
    text += f"{whose} is more than chance explains."
    return str(job.ranked[0]), text


def pairs_sheet(job: ModelsJob, tests: Comparisons) -> Sheet:
    several, too_many = len(tests.pairs) > 1, len(tests.pairs) > MOST_PAIRS
    shown = dict(tests.pairs)
    if too_many:
        shown = {pair: job.picked_gap(*pair) for pair in shown if job.ranked[0] in pair}
    rows = [
        [
            f"{pair[0]} \N{MINUS SIGN} {pair[1]}",
            with_limits(test.difference, test.low, test.high),
            p_value_text(tests.adjusted[pair]),
        ]
        for pair, test in shown.items()
    ]
    caption = "The tests are paired, and so can tell apart two models whose own intervals overlap."
    if several:
        intervals = "intervals by Bonferroni's" if too_many else "intervals are not"
        caption += (
            f" P-values are adjusted for {len(tests.pairs):,} pairs by Holm's method; {intervals}. "
            f"The test that all are equal has {p_equals(tests.joint.p_value)}."
        )
    header = ["Pair", f"Difference ({job.level_text} interval)", "Adjusted p" if several else "p"]
    return Sheet("Differences in AUC", header, rows, caption, "half")


def comparison_terms(tests: Comparisons, level: float) -> dict[str, str]:
    (first, second), test = next(iter(tests.pairs.items()))
    return {
        "P-value": (
            "If two models had the same true AUC, how often would a sample like this show a gap at "
            f"least as large? For {first} and {second}, {p_equals(test.p_value)}. Under "
            f"{1 - level:.3g} is taken here as more than chance. It is not the probability that "
            "the models are equal, and a real gap may still be too small to matter. With more than "
            "two models, p-values are adjusted upwards, as some pair would look different by luck."
        )
    }


def comparison_method(tests: Comparisons, sampling: Sampling) -> str:
    paired = methods.described((test.method for test in tests.values()), sampling)
    text = f"AUCs were compared, two-sided, by {paired}"
    if len(tests) == 1:
        return f"{text}."
    return (
        f"{text}, with Holm's adjustment for {len(tests):,} pairs {methods.cite('Holm 1979')}. "
        f"Equality of all was tested by {methods.described([tests.joint.method], sampling)}."
    )
