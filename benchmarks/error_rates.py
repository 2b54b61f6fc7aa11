"""How often tests at the 5% level tell equal models apart, under weights and clusters.

    python benchmarks/error_rates.py                       every design
    python benchmarks/error_rates.py weights --runs 500

The last columns say how often default 95% intervals miss the truth. The exit status is 1 if a test
leaves the range from 3.5% to 6.5% by more than simulation error.
"""

import argparse
import math
import sys
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

import rocwise as rw

SHIFT, THRESHOLD = 1.2, 0.6
AUC, SENSITIVITY = ndtr(SHIFT / math.sqrt(2)), ndtr(SHIFT - THRESHOLD)
# Venkatraman's test is costly, so it gets one sample in this many, and few permutations.
CURVE_EVERY, PERMUTATIONS = 2, 39


class Design(NamedTuple):
    about: str
    units: int
    rows_per_unit: int = 1
    uneven: bool = False
    weight_spread: float = 0

    def draw(self, rng: np.random.Generator) -> rw.Models:
        """Three equally good models. Rows of a cluster share half the variance of each score."""
        sizes = np.full(self.units, self.rows_per_unit)
        if self.uneven:
            sizes = rng.geometric(1 / self.rows_per_unit, self.units)
        unit = np.repeat(np.arange(self.units), sizes)
        truth = rng.random(len(unit)) < rng.beta(2, 3, self.units)[unit]
        shared = rng.normal(size=(4, self.units, 2))[:, unit, truth.astype(int)]
        noise = (shared + rng.normal(size=shared.shape)) / math.sqrt(2)
        scores = (noise[0] + noise[1:]) / math.sqrt(2) + SHIFT * truth
        weights = rng.lognormal(0, self.weight_spread, len(unit)) * np.where(truth, 1, 3)
        return rw.models(
            truth,
            dict(zip("abc", scores, strict=True)),
            sample_weight=weights if self.weight_spread else None,
            cluster=unit if self.rows_per_unit > 1 else None,
        )


DESIGNS = {
    "plain": Design("200 rows", 200),
    "weights": Design("200 rows, log-normal weights (SD 0.5)", 200, weight_spread=0.5),
    "heavy": Design("500 rows, log-normal weights (SD 1)", 500, weight_spread=1),
    "few": Design("15 clusters of 20", 15, 20),
    "clusters": Design("60 clusters of 5", 60, 5),
    "uneven": Design("40 clusters of uneven size, mean 10", 40, 10, uneven=True),
    "both": Design("100 uneven clusters, mean 4, weighted", 100, 4, True, 0.5),
}
TESTS = ("Paired AUC", "Unpaired AUC", "Joint AUC", "Average precision", "Sensitivity", "Curves")
INTERVALS = ("AUC interval", "Sensitivity interval")


def error_rates(design: Design, runs: int) -> np.ndarray:
    rng, errors = np.random.default_rng(design.units), []
    for run in range(runs):
        m = design.draw(rng)
        a, b, every = m["a"], m["b"], m.compare()
        recalls = a.at(THRESHOLD).sensitivity, b.at(THRESHOLD).sensitivity
        tests = [
            every["a", "b"],
            rw.compare(a.auc(), design.draw(rng)["a"].auc(), paired=False),
            every.joint,
            rw.compare(a.average_precision(), b.average_precision()),
            rw.compare(*recalls),
        ]
        curves = math.nan
        if run % CURVE_EVERY == 0:
            test = rw.compare(a.curve(), b.curve(), n_resamples=PERMUTATIONS, seed=run)
            curves = test.p_value <= 0.05
        missed = AUC not in a.auc().ci(), SENSITIVITY not in recalls[0].ci()
        errors.append([*(test.p_value <= 0.05 for test in tests), curves, *missed])
    return np.nanmean(errors, axis=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("designs", nargs="*", metavar="DESIGN", help=", ".join(DESIGNS))
    parser.add_argument("--runs", type=int, default=2000, help="samples a design")
    options = parser.parse_args()
    if unknown := set(options.designs) - set(DESIGNS):
        parser.error(f"no such design: {', '.join(unknown)}")
    headers = ("Design", *TESTS, *INTERVALS)
    print("| " + " | ".join(headers) + " |\n" + "|---" * len(headers) + "|")
    tolerance, astray = 0.015 + 2 * math.sqrt(0.05 * 0.95 / options.runs), False
    for design in (DESIGNS[name] for name in options.designs or DESIGNS):
        rates = error_rates(design, options.runs)
        print(f"| {design.about} | " + " | ".join(f"{r:.1%}" for r in rates) + " |", flush=True)
        astray |= bool((abs(rates[: len(TESTS)] - 0.05) > tolerance).any())
    return int(astray)


if __name__ == "__main__":
    sys.exit(main())
