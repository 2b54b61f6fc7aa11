"""How often default 95% intervals and bands cover the truth, in seeded simulations.

    python benchmarks/interval_coverage.py                 every part
    python benchmarks/interval_coverage.py auc ks --runs 500 --verbose

The exit status is 1 if any part falls short of its floor by more than simulation error.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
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
RATES = ("f1", "mcc", "kappa", "youden", "lr_positive", "lr_negative", "odds_ratio", "lift")


class Setting(NamedTuple):
    shape: str
    auc: float
    positives: int
    negatives: int

    def __str__(self) -> str:
        return f"{self.shape}, AUC {self.auc}, {self.positives}+{self.negatives}"

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)

    def scores(self, noise: np.ndarray, truth: np.ndarray) -> np.ndarray:
        """Scores from standard normal noise. Five levels lower the AUC a little."""
        if self.shape == "skewed":
            return -np.log(ndtr(-noise)) * np.where(truth, self.auc / (1 - self.auc), 1)
        shift = math.sqrt(2) * ndtri(self.auc)
        scores = noise + shift * truth
        if self.shape == "normal":
            return scores
        return np.digitize(scores, shift / 2 + (1 + shift / 4) * np.array([-0.9, -0.3, 0.3, 0.9]))

    def population(self, size: int = 200_000) -> rw.Binary:
        """Evenly spaced quantiles of both classes, weighted to the prevalence."""
        noise, truth = np.tile(ndtri((np.arange(size) + 0.5) / size), 2), np.repeat([0, 1], size)
        weights = np.where(truth, self.positives, self.negatives)
        return rw.binary(truth, self.scores(noise, truth), frequency=weights)

    def samples(self, runs: int, *, fixed_classes: bool = True) -> Iterator[rw.Binary]:
        seed = [SHAPES.index(self.shape), round(100 * self.auc), self.positives, self.negatives]
        rng, size = np.random.default_rng(seed), self.positives + self.negatives
        for _ in range(runs):
            positives = self.positives if fixed_classes else rng.binomial(size, self.prevalence)
            truth = np.arange(size) < np.clip(positives, 1, size - 1)
            yield rw.binary(truth, self.scores(rng.normal(size=size), truth))


def settings(shapes: tuple[str, ...], aucs: tuple[float, ...] = AUCS) -> list[Setting]:
    return [Setting(shape, auc, *size) for shape, auc, size in product(shapes, aucs, SIZES)]


class Outcome(NamedTuple):
    setting: object
    coverage: float
    detail: str = ""


def statistic_coverage(part: str, runs: int) -> Iterator[Outcome]:
    measure = STATISTICS[part]
    # A smooth curve through five points has an area of its own, which is not the AUC.
    shapes = {"binormal_auc": SHAPES[:1], "kernel_auc": SHAPES[:2]}.get(part, SHAPES)
    for setting in settings(shapes):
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
            continue
        low, high, values = np.array(ends, float).T
        above, below = np.mean(low > truth + 1e-9), np.mean(high < truth - 1e-9)
        width = np.mean(high - low) / (2 * 1.96 * values.std())
        detail = f"above {above:.1%}, below {below:.1%}, width {width:.2f} of 3.92 SD"
        yield Outcome(setting, 1 - above - below, detail)


def band_coverage(part: str, runs: int) -> Iterator[Outcome]:
    """A pointwise band is judged by its mean coverage over x from 0.05 to 0.95."""
    kind, simultaneous = BANDS[part]
    for setting in settings(SHAPES) if kind == "roc" else settings(SHAPES[:2], AUCS[1:2]):
        truth, covered = setting.population().curve(kind), []
        x = np.linspace(0.005, 0.995, 100) if simultaneous else np.linspace(0.05, 0.95, 19)
        heights = np.interp(x, truth.x, truth.y)
        for ev in setting.samples(runs, fixed_classes=kind == "roc"):
            band = ev.curve(kind).band(simultaneous=simultaneous, x=x)
            inside = (band.low <= heights + 1e-9) & (heights <= band.high + 1e-9)
            covered.append(inside.all() if simultaneous else inside.mean())
        yield Outcome(setting, float(np.mean(covered)))


def rate_coverage(rate: str, runs: int) -> Iterator[Outcome]:
    """Rows are drawn from a population whose rule has a fixed sensitivity and specificity."""

    @cache
    def interval(tp: int, fp: int, fn: int, tn: int) -> rw.Interval:
        return rw.Confusion(tp=tp, fp=fp, fn=fn, tn=tn).rate(rate).ci()

    rng = np.random.default_rng(0)
    for (tpr, tnr), (m, n) in product(((0.65, 0.65), (0.7, 0.9), (0.9, 0.7), (0.93, 0.93)), SIZES):
        cells = np.array([tpr * m, (1 - tnr) * n, (1 - tpr) * m, tnr * n])
        truth = rw.Confusion(**dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))).rate(rate)
        intervals = [
            interval(*row) for row in rng.multinomial(m + n, cells / (m + n), runs).tolist()
        ]
        covered = [truth in each for each in intervals if each.method != "undefined"]
        yield Outcome(f"sensitivity {tpr}, specificity {tnr}, {m}+{n}", float(np.mean(covered)))


def proportion_coverage(part: str, runs: int) -> Iterator[Outcome]:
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
# Costly parts get fewer samples.
RUNS = {"auc": 2000, "kernel_auc": 400, "equal_error_rate": 400, **dict.fromkeys(BANDS, 100)}
RUNS["simultaneous_band"] = 400


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, help="samples a setting (default: 1,000 for most)")
    parser.add_argument("--verbose", action="store_true", help="print every setting")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print(
        "| Part | Settings | Samples each | Lowest | Mean | Lowest at |\n|---|---|---|---|---|---|"
    )
    short = False
    for part in options.parts or PARTS:
        runs = options.runs or RUNS.get(part, 1000)
        outcomes = list(PARTS[part](part, runs))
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
