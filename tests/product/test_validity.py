"""A quick, seeded part of the trials in benchmarks/validity, on the working set.

These samples show only a gross miss. docs/validity.md has the full figures.
"""

from functools import cache, partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

import rocwise as rw

with pytest.MonkeyPatch.context() as patch:  # Not for long: its scale.py would hide tests/scale.
    patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from validity import SUBJECTS, areas, cuts
    from validity.populations import synthetic
    from validity.sampling import Setting
    from validity.standard import MEDIAN_WIDTH, MOST_WIDTH, Limits, Trial, measure
    from validity.suites import WORKING

SIMULATION_ERRORS = 2
# The part, the start of the setting's name, and the number of samples.
CHOSEN = [
    ("AUC", "normal, AUC 0.85, 10+90", 400),
    ("AUC, weighted", "normal, AUC 0.85, 200+600, log-normal weights (SD 2)", 400),
    ("Average precision", "normal, AUC 0.7, 20+200", 400),
    ("Partial AUC", "FPR 0 to 0.2, normal, AUC 0.85, 100+100", 400),
    ("Brier score", "normal, AUC 0.85, 10+90", 400),
    ("Calibration slope", "normal, AUC 0.7, overconfident, 20+200", 300),
    ("ECE", "normal, AUC 0.7, calibrated, 10+10", 100),
    ("ICI", "normal, AUC 0.85, overconfident, 10+90", 100),
    ("Proportions: weights, clusters", "sensitivity at 0.75 and 0.834; wide positives", 1500),
    ("F1, MCC and other rates", "mcc at 0.75 and 0.786; normal", 400),
    ("Likelihood and odds ratios", "odds_ratio at 0.90 and 0.916; normal", 400),
    ("KS", "normal, AUC 0.85, 10+90", 200),
    ("Simultaneous bands", "roc; normal, AUC 0.85, 10+90", 160),
    ("Validated rates, other goals", "normal, AUC 0.85, 10+90; cost", 200),
    ("Validated rates, clustered", "normal, AUC 0.7, 100+200, 10 clusters", 160),
    ("Guaranteed cuts", "exponential, AUC 0.7, 150+30; npv >= 0.85", 400),
    ("Paired AUC", "normal, AUC 0.7, 10+10", 400),
    ("Paired, at low FPRs", "partial AUC over 1 negatives, normal", 120),
    ("Paired, at low FPRs", "sensitivity at FPR 0.0001, normal", 120),
    ("Paired, at a step of tied scores", "specificity at 0.764, five levels, AUC 0.7, 2000", 200),
    ("Unpaired", "AUC, normal, AUC 0.98, 10+90", 200),
    ("Joint", "AUC of 10 models, normal, AUC 0.85, 20+200", 200),
    ("Gate, AUC", "0.95 against normal, AUC 0.97, 10+300", 400),
    ("Gate, AUC", "blind to 4%, correlation 1, normal, AUC 0.97, 30+300", 300),
    ("Gate, 500 positives", "correlation 0.95, margin 0.01, normal", 200),
    ("Groups: joint test", "auc, normal, AUC 0.97, 20 unequal groups", 200),
    ("Groups: joint test, shared clusters", "auc, normal, AUC 0.7, 100+200, 10 clusters", 160),
    ("Best of 20 AUCs", "normal, AUC 0.7, 10+10", 200),
    ("Mean AUC of groups", "exponential, AUCs (0.7, 0.85, 0.97), 60 groups", 300),
    ("Pooled AUC", "normal, AUC 0.85, 3 centres", 150),
    ("Readers: Roe and Metz", "HH, separation 0.75, 5 readers", 150),
    ("Mean AUC of seeds", "normal, AUC 0.7, 10+10", 100),
    ("Rates of many classes", "balanced accuracy, normal, AUC 0.85", 200),
    ("Log loss of many classes", "normal, AUC 0.7, 3 classes, 90 rows", 200),
    ("AUC of pixels", "normal, AUC 0.85, 20 images", 150),
    ("Leaderboard: the best ruled out", "auc of 15 models, correlation 0.5; five levels", 150),
    ("Censored: AUC", "AUC; normal, AUC 0.7, 30+30, 60% censored", 300),
    ("Concordance and CPA", "concordance, normal, AUC 0.7", 400),
]
# The same, and the most that the default's width may be over a textbook interval's.
NARROW = [
    ("AUC, clustered", "exponential, AUC 0.85, 100+200, 10 clusters", 200, MEDIAN_WIDTH),
    ("Averaged AUC", "weighted, normal, AUC 0.85, 10 classes", 100, MEDIAN_WIDTH),
    ("Averaged AUC", "macro, five levels, AUC 0.97, 10 classes", 100, MOST_WIDTH),
]


@cache
def trials_of(subject):
    return list(import_module(f"validity.{subject}").trials(WORKING.without_r()))


def find(part, setting):
    """The first such trial, and its subject."""
    every = ((trial, subject) for subject in SUBJECTS for trial in trials_of(subject))
    return next((t, s) for t, s in every if t.part == part and t.setting.startswith(setting))


def meeting_the_standard(trial, runs):
    result = measure(trial._replace(runs=runs), second_look=False)
    assert result.runs > 0.9 * runs
    assert result.misses(errors=SIMULATION_ERRORS) == [], result
    return result


def narrowest_rival(result):
    """The default's median width over that of the narrowest rival, whether or not that covers."""
    return max(width for _, width in result.rivals.values())


def test_every_subject_takes_part():
    assert {find(part, setting)[1] for part, setting, _ in CHOSEN} == set(SUBJECTS)


@pytest.mark.parametrize(("part", "setting", "runs"), CHOSEN)
def test_default_meets_the_standard(part, setting, runs):
    meeting_the_standard(find(part, setting)[0], runs)


@pytest.mark.parametrize(("part", "setting", "runs", "most"), NARROW)
def test_default_is_no_wider_than_needed(part, setting, runs, most):
    assert narrowest_rival(meeting_the_standard(find(part, setting)[0], runs)) <= most


def test_average_precision_of_rare_positives_is_no_wider_than_needed():
    setting = Setting(synthetic("normal", 0.72), 100, 15_000)
    trial = areas.trial("Rare", setting, rw.Binary.average_precision, areas.share_rivals)
    assert narrowest_rival(meeting_the_standard(trial, 100)) <= MEDIAN_WIDTH


@pytest.mark.parametrize("rate", ["sensitivity", "specificity"])
def test_validation_describes_the_chosen_cut_of_a_score_with_five_levels(rate):
    setting = Setting(synthetic("five levels", 0.7), 100, 100)
    run = partial(cuts.validated, setting, "Youden's J", rate)
    meeting_the_standard(Trial("coverage", "Validated", rate, run), 150)


def test_a_guarantee_covers_a_bound_on_ppv_beside_one_on_specificity():
    setting = Setting(synthetic("normal", 0.9), 600, 1400)
    floors = {"ppv": 0.75, "specificity": 0.8}
    found = setting.whole().best("sensitivity", at_least=floors).confusion.sensitivity
    cut = setting.sample(np.random.default_rng(0)).best(
        "sensitivity", at_least=floors, confidence=cuts.CONFIDENCE
    )
    assert cut.confusion.sensitivity > found / 2  # A refusal would break no bound either.
    run = partial(cuts.broken, setting, floors)
    meeting_the_standard(Trial("false pass", "Guaranteed", "PPV", run), 200)


def test_sensitivity_at_an_fpr_that_the_sample_cannot_resolve():
    setting = Setting(synthetic("normal", 0.9977), 200, 2000)  # The means are 4 SDs apart.
    true_sensitivity = norm.sf(norm.isf(1e-6) - 4)

    def run(rng):
        interval = setting.sample(rng).sensitivity_at(1 - 1e-6).ci()
        assert "cannot resolve" in str(interval)
        return Limits(true_sensitivity, interval)

    meeting_the_standard(Trial("coverage", "Unresolved", "FPR 1e-6", run), 80)
