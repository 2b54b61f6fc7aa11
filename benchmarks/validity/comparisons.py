"""Tests between two or more models, intervals of their differences, and the gate."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import cycle, product
from operator import methodcaller
from typing import Any

import numpy as np
from scipy.stats import rankdata

import rocwise as rw
from validity.populations import Cohort, Population, synthetic
from validity.sampling import Sampling, Setting
from validity.standard import Decision, Limits, Trial
from validity.suites import Suite

Rng = np.random.Generator
# Scores are moved to the scale of probabilities, with this cut between the classes' medians.
CUT = 0.5
BLIND_SHARE = 0.04
# Tests take only a correlation and a skew from the bootstrap, so few resamples will do.
compare = partial(rw.compare, n_resamples=100)


def _rate(name: str) -> Callable[[rw.Binary], rw.Estimate]:
    return lambda ev: ev.at(CUT).rate(name)


RATES = (
    *("sensitivity", "specificity", "accuracy", "ppv", "npv"),
    *("f1", "mcc", "youden", "lr_positive", "odds_ratio"),
)
SUMMARIES: dict[str, Callable[[rw.Binary], rw.Estimate]] = {
    "average precision": rw.Binary.average_precision,
    "partial AUC": lambda ev: ev.auc(fpr=(0, 0.2)),
    "Brier score": rw.Binary.brier,
    "KS": rw.Binary.ks,
    "log loss": rw.Binary.log_loss,
    "sensitivity at 0.9": lambda ev: ev.sensitivity_at(0.9),
    "equal error rate": rw.Binary.equal_error_rate,
}
MEASURES = {"AUC": rw.Binary.auc, **SUMMARIES, **{name: _rate(name) for name in RATES}}
OTHERS = [*SUMMARIES, *RATES]


@cache
def _as_probabilities(population: Population) -> Population:
    def build() -> tuple[np.ndarray, np.ndarray]:
        low, high = map(np.median, population.classes)
        spread = np.ptp(np.quantile(population.classes[0], [0.1, 0.9])) / 2 + high - low
        moved = ((side - (low + high) / 2) / (spread or 1) for side in population.classes)
        negatives, positives = (CUT + np.arctan(4 * side) / np.pi for side in moved)
        return negatives, positives

    return replace(population, build=build)


@cache
def _blinded(population: Population) -> Population:
    """A share of the positives get the scores of negatives."""

    def build() -> tuple[np.ndarray, np.ndarray]:
        negatives, positives = population.classes
        positives = np.repeat(positives, -(-10_000 // len(positives)))
        places = np.arange(0.5, BLIND_SHARE * len(positives)) / (BLIND_SHARE * len(positives))
        positives[(places * len(positives)).astype(int)] = np.quantile(
            negatives, places, method="inverted_cdf"
        )
        return negatives, positives

    return Population(f"{population.name}, blind", build)


def _model(shape: str, auc: float) -> Population:
    return _as_probabilities(synthetic(shape, auc))


def _settings(suite: Suite, kind: str, step: int = 1, start: int = 0) -> list[Setting]:
    chosen = suite.settings(kind)[start::step]
    return [replace(each, population=_as_probabilities(each.population)) for each in chosen]


def _mixed(suite: Suite, step: int, start: int = 0) -> list[Setting]:
    kinds = enumerate(("plain", "weighted", "clustered"), start)
    return [each for n, kind in kinds for each in _settings(suite, kind, step, n % step)]


def _models(setting: Setting, rng: Rng, populations: list[Population], **how: Any) -> rw.Models:
    truth, scores, data = setting.draw(rng, populations, **how)
    return rw.models(truth, dict(enumerate(scores)), **data)


@cache
def _truth(setting: Setting, measure: str) -> float:
    return float(MEASURES[measure](setting.whole()))


def _rejects(test: Any) -> Decision | None:
    return None if np.isnan(test.p_value) else Decision(test.p_value < 0.05)


def _paired_size(setting: Setting, take: Callable[[rw.Binary], float], rng: Rng) -> Decision | None:
    return _rejects(compare(*map(take, _models(setting, rng, [setting.population] * 2).values())))


def _swapped_size(cohort: Cohort, setting: Setting, measure: str, rng: Rng) -> Decision | None:
    """Two real scores, ranked and then swapped in a random half of the rows."""
    truth = np.arange(setting.positives + setting.negatives) < setting.positives
    ranks = rankdata(cohort.resample(rng, truth), axis=1) / (len(truth) + 1)
    m = rw.models(truth, dict(enumerate(rng.permuted(ranks, axis=0))))
    return _rejects(compare(*map(MEASURES[measure], m.values())))


def _unpaired_size(first: Setting, second: Setting, measure: str, rng: Rng) -> Decision | None:
    estimates = (MEASURES[measure](each.sample(rng)) for each in (first, second))
    return _rejects(compare(*estimates, paired=False))


def _joint_size(setting: Setting, count: int, measure: str, rng: Rng) -> Decision | None:
    m = _models(setting, rng, [setting.population] * count)
    return _rejects(m.compare(MEASURES[measure], n_resamples=100).joint)


def _pair(setting: Setting, worse: Population, measure: str, rng: Rng) -> list[rw.Estimate]:
    m = _models(setting, rng, [worse, setting.population])
    return [MEASURES[measure](each) for each in m.values()]


def _true_gap(setting: Setting, worse: Population, measure: str) -> float:
    return _truth(replace(setting, population=worse), measure) - _truth(setting, measure)


def _coverage(setting: Setting, worse: Population, measure: str, rng: Rng) -> Limits | None:
    estimates = _pair(setting, worse, measure, rng)
    test = compare(*estimates, scale="difference")
    if np.isnan(test.low):
        return None
    rival = compare(*estimates, scale="difference", method=_textbook(measure))
    rivals = {"textbook": (rival.low, rival.high)}
    return Limits(_true_gap(setting, worse, measure), (test.low, test.high), rivals)


def _textbook(measure: str) -> str:
    return "bootstrap" if measure in ("KS", "sensitivity at 0.9", "equal error rate") else "delong"


def _unpaired(setting: Setting, worse: Population, measure: str, rng: Rng) -> list[rw.Estimate]:
    """The better model is measured on five times the rows."""
    larger = replace(setting, positives=5 * setting.positives, negatives=5 * setting.negatives)
    samples = replace(setting, population=worse).sample(rng), larger.sample(rng)
    return [MEASURES[measure](each) for each in samples]


def _unpaired_coverage(setting: Setting, worse: Population, rng: Rng) -> Limits:
    estimates = _unpaired(setting, worse, "AUC", rng)
    test, rival = (compare(*estimates, paired=False, method=each) for each in (None, "delong"))
    rivals = {"DeLong": (rival.low, rival.high)}
    return Limits(_true_gap(setting, worse, "AUC"), (test.low, test.high), rivals)


def _passes(estimates: list[rw.Estimate], gap: float, **options: Any) -> Decision:
    return Decision(compare(*estimates, margin=abs(gap), **options).verdict == "pass")


def _gate(setting: Setting, worse: Population, measure: str, rng: Rng) -> Decision:
    return _passes(_pair(setting, worse, measure, rng), _true_gap(setting, worse, measure))


def _unpaired_gate(setting: Setting, worse: Population, measure: str, rng: Rng) -> Decision:
    estimates = _unpaired(setting, worse, measure, rng)
    return _passes(estimates, _true_gap(setting, worse, measure), paired=False)


def _blind_gate(setting: Setting, correlation: float, measure: str, rng: Rng) -> Decision:
    population = setting.population
    truth, (new, old), data = setting.draw(rng, [population] * 2, correlation)
    blind = truth & (rng.random(len(truth)) < BLIND_SHARE)
    new[blind] = rng.choice(population.classes[0], blind.sum())
    estimates = map(MEASURES[measure], rw.models(truth, {"new": new, "old": old}, **data).values())
    return _passes(list(estimates), _true_gap(setting, _blinded(population), measure))


def _gate_power(
    setting: Setting, measure: str, correlation: float, margin: float, rng: Rng
) -> Decision:
    m = _models(setting, rng, [setting.population] * 2, correlation=correlation)
    estimates = [MEASURES[measure](each) for each in m.values()]
    tests = (compare(*estimates, margin=margin, method=x) for x in (None, "delong"))
    return Decision(*(test.verdict == "pass" for test in tests))


def _test_power(setting: Setting, worse: Population, measure: str, rng: Rng) -> Decision:
    """AUCs of separate samples, and other measures of the same rows, beside the textbook test."""
    paired = measure != "AUC"
    estimates = (_pair if paired else _unpaired)(setting, worse, measure, rng)
    tests = (compare(*estimates, paired=paired, method=x) for x in (None, _textbook(measure)))
    return Decision(*(test.p_value < 0.05 for test in tests))


def _unequal_pairs(suite: Suite, step: int, start: int = 0) -> Iterator[tuple[Setting, Population]]:
    """Synthetic settings, each with a model of the same shape that is a little worse."""
    pairs = product(suite.shapes, suite.aucs)
    worse = {_model(shape, auc): _model(shape, round(auc - 0.03, 2)) for shape, auc in pairs}
    for setting in _mixed(suite.without_r(), step, start):
        yield setting, worse[setting.population]


def _size_trials(suite: Suite) -> Iterator[Trial]:
    size, usual = partial(Trial, "size"), suite.shapes[0]
    for setting in _mixed(suite, 4):
        yield size("Paired AUC", str(setting), partial(_paired_size, setting, rw.Binary.auc))
    for setting, name in zip(_mixed(suite, 2), cycle(OTHERS)):
        run = partial(_paired_size, setting, MEASURES[name])
        yield size("Paired, other measures", f"{name}, {setting}", run, 300)
    for cohort, name in product(suite.cohorts, ("AUC", "average precision", "f1")):
        setting = Setting(cohort.populations[0], *suite.sizes[3])
        part = "Paired AUC" if name == "AUC" else "Paired, other measures"
        yield size(part, f"{name}, {cohort.name}", partial(_swapped_size, cohort, setting, name))

    for shape, inside in product(suite.shapes[::3], (1, 3, 5)):
        setting = Setting(synthetic(shape, suite.aucs[1]), 200, 1000)
        run = partial(_paired_size, setting, partial(rw.Binary.auc, fpr=(0, inside / 1000)))
        yield size("Paired, at low FPRs", f"partial AUC over {inside} negatives, {setting}", run)
    for shape, fpr in zip(suite.shapes, (1e-4, 1e-3, 5e-3), strict=False):
        setting = Setting(synthetic(shape, suite.aucs[2]), 200, 2000)
        run = partial(_paired_size, setting, lambda ev, fpr=fpr: ev.sensitivity_at(1 - fpr))
        yield size("Paired, at low FPRs", f"sensitivity at FPR {fpr:g}, {setting}", run, 200)

    lopsided = [Setting(_model(usual, 0.98), 10, 90), *_mixed(suite, 4, 1)]
    for first, name in zip(lopsided, cycle(x for other in OTHERS[1::2] for x in ("AUC", other))):
        times = 30 if first.positives <= 10 else 3
        second = replace(
            first, positives=times * first.positives, negatives=times * first.negatives
        )
        run = partial(_unpaired_size, first, second, name)
        yield size("Unpaired", f"{name}, {first}, against {times} times the rows", run, 300)

    many = [(Setting(_model(usual, auc), 20, 200), 10, "AUC") for auc in suite.aucs[1:]]
    names = cycle(("AUC", "sensitivity", "average precision", "ppv", "lr_positive"))
    many += [(setting, 4, name) for setting, name in zip(_mixed(suite, 8, 2), names, strict=False)]
    for setting, count, name in many:
        run = partial(_joint_size, setting, count, name)
        yield size("Joint", f"{name} of {count} models, {setting}", run, 200)


def _step_trials(suite: Suite) -> Iterator[Trial]:
    """The fixed rate is just what one level of a rating scale gives, so the cut may take either."""
    shape = next(shape for shape in suite.shapes if shape.endswith("levels"))
    designs = [(size, Sampling()) for size in (*suite.sizes[-2:], (2000, 3000))]
    designs += [suite.weighted[0], suite.clustered[-1]]
    for auc, (size, sampling), of_class in product(suite.aucs[:2], designs, (0, 1)):
        setting = Setting(synthetic(shape, auc), *size, sampling)
        level = np.quantile(setting.population.classes[of_class], 0.3 if of_class else 0.85)
        sensitivity, specificity = setting.population.rates(level + (1 - of_class) / 2)
        name, bound = ("specificity", sensitivity) if of_class else ("sensitivity", specificity)
        run = partial(_paired_size, setting, methodcaller(f"{name}_at", bound))
        about = f"{name} at {bound:.3f}, {setting}"
        yield Trial("size", "Paired, at a step of tied scores", about, run, 200)


def _gate_trials(suite: Suite) -> Iterator[Trial]:
    gate, usual = partial(Trial, "false pass"), suite.shapes[0]
    for positives in (10, 30, 100, 500):
        setting = Setting(_model(usual, 0.97), positives, 300)
        run = partial(_gate, setting, _model(usual, 0.95), "AUC")
        yield gate("Gate, AUC", f"0.95 against {setting}", run)
        for correlation in (0.7, 1):
            run = partial(_blind_gate, setting, correlation, "AUC")
            yield gate("Gate, AUC", f"blind to 4%, correlation {correlation}, {setting}", run)
    for setting, worse in _unequal_pairs(suite, 5):
        yield gate("Gate, AUC", str(setting), partial(_gate, setting, worse, "AUC"))
    for (setting, worse), name in zip(_unequal_pairs(suite, 3), cycle(OTHERS)):
        run = partial(_gate, setting, worse, name)
        yield gate("Gate, other measures", f"{name}, {setting}", run, 300)
    harmed = [name for name in OTHERS if name != "specificity"]
    for setting, name in zip(_mixed(suite, 4, 2), cycle(harmed)):
        run = partial(_blind_gate, setting, 0.98, name)
        yield gate("Gate, other measures", f"{name}, blind to 4%, {setting}", run, 300)
    names = cycle(("AUC", "sensitivity", "average precision"))
    for (setting, worse), name in zip(_unequal_pairs(suite, 7, 1), names, strict=False):
        run = partial(_unpaired_gate, setting, worse, name)
        yield gate("Gate, unpaired", f"{name}, {setting}", run, 300)


def _power_trials(suite: Suite) -> Iterator[Trial]:
    plans = cycle(((0.9, 0.02), (0.95, 0.01), (0.7, 0.01), (0.8, 0.005)))
    for (shape, auc), plan in zip(product(suite.shapes[::2], suite.aucs), plans, strict=False):
        setting = Setting(synthetic(shape, auc), 500, 1000)
        about = "correlation {}, margin {}, {}".format(*plan, setting)
        run = partial(_gate_power, setting, "AUC", *plan)
        yield Trial("power", "Gate, 500 positives", about, run, 300)
    for shape, name in zip(suite.shapes, ("average precision", "sensitivity", "f1"), strict=False):
        setting = Setting(_model(shape, suite.aucs[1]), 500, 1000)
        run = partial(_gate_power, setting, name, 0.9, 0.03)
        yield Trial("power", "Gate, 500 positives", f"{name}, margin 0.03, {setting}", run, 200)
    names = "AUC", "partial AUC", "sensitivity", "ppv", "f1", "sensitivity at 0.9"
    for shape, name in zip(suite.shapes, names, strict=True):
        setting, worse = Setting(_model(shape, 0.85), 500, 1000), _model(shape, 0.825)
        run = partial(_test_power, setting, worse, name)
        yield Trial("power", "Tests, 500 positives", f"{name}, {setting}", run, 200)


def _coverage_trials(suite: Suite) -> Iterator[Trial]:
    for (setting, worse), name in zip(_unequal_pairs(suite, 3, 1), cycle(MEASURES)):
        run = partial(_coverage, setting, worse, name)
        yield Trial("coverage", "Paired differences", f"{name}, {setting}", run, 300)
    for setting, worse in _unequal_pairs(suite, 7):
        run = partial(_unpaired_coverage, setting, worse)
        yield Trial("coverage", "Unpaired differences of AUCs", str(setting), run, 300)


def trials(suite: Suite) -> Iterator[Trial]:
    for subject in (_size_trials, _step_trials, _gate_trials, _power_trials, _coverage_trials):
        yield from subject(suite)
