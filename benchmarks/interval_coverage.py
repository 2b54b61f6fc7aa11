"""How often default 95% intervals and bands cover the truth, in seeded simulations.

    python benchmarks/interval_coverage.py                 every part
    python benchmarks/interval_coverage.py auc ks --runs 500 --verbose
    python benchmarks/interval_coverage.py --awkward       other shapes, imbalance and weights

The exit status is 1 if any part falls short of its floor by more than simulation error.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import binom

import rocwise as rw

SHAPES = ("normal", "skewed", "five-level")
# Positives and negatives.
SIZES = ((10, 10), (10, 90), (30, 30), (30, 270), (100, 100), (400, 400))
AUCS = (0.7, 0.85, 0.97)
AWKWARD_SHAPES = ("wide", "narrow", "hidden", "censored")
# The last is a case-control sample, in which a negative row weighs 25.
AWKWARD_SIZES = ((15, 300), (150, 20), (25, 50), (60, 600, 25))
AWKWARD_AUCS = (0.65, 0.92)
STATISTICS: dict[str, Callable[[rw.Binary], rw.Estimate]] = {
    "auc": lambda ev: ev.auc(),
    "partial_auc_fpr": lambda ev: ev.auc(fpr=(0, 0.2)),
    "partial_auc_tpr": lambda ev: ev.auc(tpr=(0.9, 1), standardized=True),
    "average_precision": lambda ev: ev.average_precision(),
    "ks": lambda ev: ev.ks(),
    "equal_error_rate": lambda ev: ev.equal_error_rate(),
    "sensitivity_at": lambda ev: ev.sensitivity_at(specificity=0.9),
    "specificity_at": lambda ev: ev.specificity_at(sensitivity=0.9),
    "kernel_auc": lambda ev: ev.curve().smooth("kernel").auc(),
    "binormal_auc": lambda ev: ev.curve().smooth("binormal").auc(),
}
BANDS = {
    "pointwise_band": ("roc", False),
    "simultaneous_band": ("roc", True),
    "pointwise_pr_band": ("pr", False),
    "simultaneous_pr_band": ("pr", True),
    "pointwise_gain_band": ("gain", False),
}
RATES = (
    *("ppv", "npv", "f1", "mcc", "kappa", "youden"),
    *("lr_positive", "lr_negative", "odds_ratio", "lift"),
)
# Sensitivity and specificity.
RULES = ((0.65, 0.65), (0.7, 0.9), (0.9, 0.7), (0.93, 0.93))
AWKWARD_RULES = ((0.3, 0.997), (0.55, 0.98), (0.8, 0.8), (0.97, 0.4))


class Setting(NamedTuple):
    shape: str
    auc: float
    positives: int
    negatives: int
    negative_weight: int = 1

    def __str__(self) -> str:
        weighted = " weighted" if self.negative_weight > 1 else ""
        return f"{self.shape}, AUC {self.auc}, {self.positives}+{self.negatives}{weighted}"

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)

    def scores(self, noise: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Scores from standard normal noise. Ties lower the AUC a little."""
        if self.shape == "skewed":
            return -np.log(ndtr(-noise)) * np.where(truth, self.auc / (1 - self.auc), 1)
        if self.shape == "hidden":  # Some positives look like negatives, and the rest stand out.
            hidden, place = 2 * (1 - self.auc), ndtr(noise)
            like_negatives = ndtri(np.minimum(place / hidden, 1))
            return np.where(truth, np.where(place < hidden, like_negatives, 3 + noise), noise)
        spread = {"wide": 2, "narrow": 0.5}.get(self.shape, 1)  # Of the positives.
        shift = math.hypot(1, spread) * ndtri(self.auc)
        scores = np.where(truth, shift + spread * noise, noise)
        if self.shape == "censored":  # Half of the negatives lie under a limit of detection.
            return scores.clip(0)
        if self.shape == "five-level":
            edges = shift / 2 + (1 + shift / 4) * np.array([-0.9, -0.3, 0.3, 0.9])
            return np.digitize(scores, edges)
        return scores

    def population(self, size: int = 200_000) -> rw.Binary:
        """Evenly spaced quantiles of both classes, weighted to the prevalence."""
        noise, truth = np.tile(ndtri((np.arange(size) + 0.5) / size), 2), np.repeat([0, 1], size)
        weights = np.where(truth, self.positives, self.negatives * self.negative_weight)
        return rw.binary(truth, self.scores(noise, truth), frequency=weights)

    def samples(self, runs: int, *, fixed_classes: bool = True) -> Iterator[rw.Binary]:
        shape = (SHAPES + AWKWARD_SHAPES).index(self.shape)
        rng = np.random.default_rng([shape, round(100 * self.auc), self.positives, self.negatives])
        size = self.positives + self.negatives
        for _ in range(runs):
            positives = self.positives if fixed_classes else rng.binomial(size, self.prevalence)
            truth = np.arange(size) < np.clip(positives, 1, size - 1)
            weights = np.where(truth, 1, self.negative_weight) if self.negative_weight > 1 else None
            yield rw.binary(truth, self.scores(rng.normal(size=size), truth), sample_weight=weights)


def settings(part: str, *, awkward: bool) -> list[Setting]:
    shapes, aucs, sizes = SHAPES, AUCS, SIZES
    if awkward:
        shapes, aucs, sizes = AWKWARD_SHAPES, AWKWARD_AUCS, AWKWARD_SIZES
    if part in BANDS and BANDS[part][0] != "roc":
        shapes, aucs = shapes[:2], aucs[1:2]
    elif part == "kernel_auc":  # A smooth curve through few points has an area of its own.
        shapes = shapes[:2]
    elif part == "binormal_auc":
        shapes = [shape for shape in shapes if shape in ("normal", "wide", "narrow")]
    return [Setting(shape, auc, *size) for shape, auc, size in product(shapes, aucs, sizes)]


class Outcome(NamedTuple):
    setting: object
    coverage: float
    detail: str = ""


def statistic_coverage(part: str, runs: int, awkward: bool) -> Iterator[Outcome]:
    measure = STATISTICS[part]
    for setting in settings(part, awkward=awkward):
        population = setting.population()
        truth = float(population.auc() if part == "kernel_auc" else measure(population))
        ends = []
        for ev in setting.samples(runs, fixed_classes=part != "average_precision"):
            try:
                estimate = measure(ev)
            except rw.InputError:  # The classes overlap too little for a binormal fit.
                continue
            ends.append((*estimate.ci(), estimate))
        if len(ends) < runs / 2:  # What is left is no fair sample of the setting.
            print(f"{part} leaves out {setting}: most samples allow no fit.", file=sys.stderr)
            continue
        low, high, values = np.array(ends, float).T
        above, below = np.mean(low > truth + 1e-9), np.mean(high < truth - 1e-9)
        width = np.mean(high - low) / (2 * 1.96 * values.std())
        detail = f"above {above:.1%}, below {below:.1%}, width {width:.2f} of 3.92 SD"
        yield Outcome(setting, 1 - above - below, detail)


def band_coverage(part: str, runs: int, awkward: bool) -> Iterator[Outcome]:
    """A pointwise band is judged by its mean coverage over x from 0.05 to 0.95."""
    kind, simultaneous = BANDS[part]
    for setting in settings(part, awkward=awkward):
        truth, covered = setting.population().curve(kind), []
        x = np.linspace(0.005, 0.995, 100) if simultaneous else np.linspace(0.05, 0.95, 19)
        heights = np.interp(x, truth.x, truth.y)
        for ev in setting.samples(runs, fixed_classes=kind == "roc"):
            band = ev.curve(kind).band(simultaneous=simultaneous, x=x)
            inside = (band.low <= heights + 1e-9) & (heights <= band.high + 1e-9)
            covered.append(inside.all() if simultaneous else inside.mean())
        yield Outcome(setting, float(np.mean(covered)))


def rate_coverage(rate: str, runs: int, awkward: bool) -> Iterator[Outcome]:
    """Rows are drawn from a population whose rule has a fixed sensitivity and specificity."""

    def rate_of(counts: Sequence[float], negative_weight: int) -> rw.Estimate:
        if negative_weight == 1:
            cells = dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True))
            return rw.Confusion(**cells).rate(rate)
        weights = [1, negative_weight] * 2
        matrix = rw.confusion([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=weights, frequency=counts)
        return matrix.rate(rate)

    @cache
    def interval(counts: tuple[int, ...], negative_weight: int) -> rw.Interval:
        return rate_of(counts, negative_weight).ci()

    rng = np.random.default_rng(0)
    rules, sizes = (AWKWARD_RULES, AWKWARD_SIZES) if awkward else (RULES, SIZES)
    for (tpr, tnr), size in product(rules, sizes):
        m, n, weight = (*size, 1)[:3]
        cells = np.array([tpr * m, (1 - tnr) * n, (1 - tpr) * m, tnr * n])
        truth = rate_of(cells * [1, weight, 1, weight], 1)
        draws = rng.multinomial(m + n, cells / (m + n), runs).tolist()
        intervals = [interval(tuple(counts), weight) for counts in draws]
        covered = [truth in each for each in intervals if each.method != "undefined"]
        about = f"sensitivity {tpr}, specificity {tnr}, {m}+{n}{' weighted' if weight > 1 else ''}"
        yield Outcome(about, float(np.mean(covered)))


def proportion_coverage(part: str, runs: int, awkward: bool) -> Iterator[Outcome]:
    """Exact, and averaged over true values, since the coverage of a count oscillates."""
    truths = np.linspace(0.005, 0.995, 199)[:, None]
    for size in (10, 30, 100, 400):
        hits = np.arange(size + 1)
        matrices = (rw.Confusion(tp=hit, fp=1, fn=size - hit, tn=1) for hit in hits.tolist())
        low, high = np.array([[*matrix.sensitivity.ci()] for matrix in matrices]).T
        chances = binom.pmf(hits, size, truths) * ((low <= truths) & (truths <= high))
        yield Outcome(f"{size} rows", float(chances.sum(axis=1).mean()))


def widest_against_delong() -> float:
    """The largest relative gap between the default width and DeLong's, at 5,000 rows a class."""
    gaps = []
    for shape, auc in product(SHAPES, AUCS):
        for ev in Setting(shape, auc, 5000, 5000).samples(10):
            default, delong = ev.auc().ci(), ev.auc().ci(method="delong")
            gaps.append(abs((default.high - default.low) / (delong.high - delong.low) - 1))
    return max(gaps)


PARTS = {
    **dict.fromkeys(STATISTICS, statistic_coverage),
    **dict.fromkeys(BANDS, band_coverage),
    **dict.fromkeys(RATES, rate_coverage),
    "proportions": proportion_coverage,
}
COSTLY = set(STATISTICS) - {"auc", "average_precision", "ks"}


def default_runs(part: str, *, awkward: bool) -> int:
    if part in BANDS:
        return 400 if part == "simultaneous_band" and not awkward else 100
    if awkward or part in COSTLY:
        return 400
    return 2000 if part == "auc" else 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, help="samples a setting (default: 100 to 2,000)")
    parser.add_argument("--awkward", action="store_true", help="use the awkward settings")
    parser.add_argument("--verbose", action="store_true", help="print every setting")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(
        "| Part | Settings | Samples each | Lowest | Mean | Lowest at |\n|---|---|---|---|---|---|"
    )
    short = False
    for part in options.parts or PARTS:
        runs = options.runs or default_runs(part, awkward=options.awkward)
        outcomes = list(PARTS[part](part, runs, options.awkward))
        for outcome in outcomes if options.verbose else ():
            print(f"  {outcome.setting!s:46} {outcome.coverage:.1%}  {outcome.detail}")
        worst = min(outcomes, key=lambda outcome: outcome.coverage)
        mean = np.mean([outcome.coverage for outcome in outcomes])
        each = "exact" if part == "proportions" else f"{runs:,}"
        cells = part, len(outcomes), each, f"{worst.coverage:.1%}", f"{mean:.1%}", worst.setting
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
        floor = 0.93 if part == "auc" else 0.92
        short |= worst.coverage < floor - 2 * math.sqrt(floor * (1 - floor) / runs)
    if "auc" in (options.parts or PARTS):
        gap = widest_against_delong()
        print(f"\nAt 5,000 rows a class the AUC's width is within {gap:.2%} of DeLong's.")
        short |= gap > 0.02
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
