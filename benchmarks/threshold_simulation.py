"""Simulate what chosen thresholds, and the intervals of calibration statistics, really do.

    python benchmarks/threshold_simulation.py

It is seeded, and fails if a guarantee or the validation misses its mark by more than chance.
"""

import math
import sys

import numpy as np
from scipy import stats
from scipy.special import expit

import rocwise as rw

RUNS = 1000
# The score distributions of negatives and of positives.
SCORES = {
    "normal": (stats.norm(), stats.norm(1.5)),
    "skewed": (stats.expon(), stats.expon(scale=5)),
    "counts": (stats.poisson(3), stats.poisson(7)),
}


def samples(shape, size, seed, runs=RUNS):
    generator = np.random.default_rng(seed)
    scores = np.hstack([each.rvs((runs, size), random_state=generator) for each in SCORES[shape]])
    return [rw.binary(np.repeat([0, 1], size), row) for row in scores]


def true_rates(shape, cuts):
    below = np.nextafter([math.inf if c.threshold is None else c.threshold for c in cuts], -np.inf)
    negatives, positives = SCORES[shape]
    return {"sensitivity": positives.sf(below), "specificity": negatives.cdf(below)}


def guarantees():
    print("Share of cuts whose true rate is at least 0.9: plain, and with confidence=0.95")
    lowest = 1.0
    for rate, goal in (("sensitivity", "specificity"), ("specificity", "sensitivity")):
        for size in (29, 100, 1000):
            line = f"  {rate}, {size:4} + {size:4} rows:"
            for shape in SCORES:
                evaluations = samples(shape, size, size, 2 * RUNS)
                plain, sure = (
                    np.mean(true_rates(shape, cuts)[rate] >= 0.9)
                    for cuts in (
                        [ev.best(goal, at_least={rate: 0.9}, confidence=c) for ev in evaluations]
                        for c in (None, 0.95)
                    )
                )
                line, lowest = f"{line}  {shape} {plain:.3f} {sure:.3f}", min(lowest, sure)
            print(line)
    return lowest >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / (2 * RUNS))


def noise():
    print("Mean Youden's J on pure noise: in sample, and validated")
    generator, worst = np.random.default_rng(1), 0.0
    for name, units, copies, weighted in (
        ("15 + 15 rows", 15, 1, False),
        ("30 + 30 rows", 30, 1, False),
        ("200 + 200 rows", 200, 1, False),
        ("30 + 30 rows, weighted", 30, 1, True),
        ("30 + 30 clusters of 5", 30, 5, False),
    ):
        truth, cluster = np.repeat([0, 1], units * copies), np.arange(2 * units).repeat(copies)
        values = []
        for _ in range(RUNS // 2):
            scores = generator.normal(size=2 * units)[cluster]
            cut = rw.binary(
                truth,
                scores + generator.normal(0, 0.3, len(truth)),
                sample_weight=generator.uniform(0.2, 3, len(truth)) if weighted else None,
                cluster=cluster if copies > 1 else None,
            ).best()
            values.append((cut.value, cut.validate().value))
        inside, outside = np.mean(values, axis=0)
        print(f"  {name:24} {inside:.3f} {outside:+.3f}")
        worst = max(worst, abs(outside))
    return worst < 0.03


def signal():
    print("Mean Youden's J of the chosen cut: true, in sample, validated; then how often the")
    print("validated interval covers the true J, and cut.ci() the best threshold")
    for size in (30, 200):
        cuts = [ev.best() for ev in samples("normal", size, 2, RUNS // 2)]
        truths = sum(true_rates("normal", cuts).values()) - 1
        validated = [cut.validate().youden for cut in cuts]
        means = np.mean([truths, [cut.value for cut in cuts], validated], axis=1)
        covered = np.mean([true in j.ci() for true, j in zip(truths, validated, strict=True)])
        located = np.mean([0.75 in cut.ci(n_resamples=400) for cut in cuts])
        print(f"  {size:3} + {size:3} rows:", *(f"{x:.3f}" for x in (*means, covered, located)))


def calibration():
    print("Coverage of 95% intervals: Brier score, log loss, calibration slope and intercept")
    generator = np.random.default_rng(3)
    for mean, spread, size in ((0, 1.5, 30), (0, 6, 50), (-1, 1.5, 300), (-4.5, 1.5, 1000)):
        grid = expit(stats.norm(mean, spread).ppf((np.arange(10**5) + 0.5) / 10**5))
        truths = np.mean(grid * (1 - grid)), np.mean(stats.bernoulli(grid).entropy()), 1, 0
        hits = []
        for _ in range(RUNS):
            p = generator.choice(grid, size)
            ev = rw.binary(generator.random(size) < p, p)
            curve = ev.calibration()
            estimates = ev.brier(), ev.log_loss(), curve.slope, curve.intercept
            hits.append([true in e.ci() for true, e in zip(truths, estimates, strict=True)])
        coverage = (f"{x:.3f}" for x in np.mean(hits, axis=0))
        print(f"  {size:4} rows, prevalence {grid.mean():.2f}, Brier {truths[0]:.3f}:", *coverage)


if __name__ == "__main__":
    passed = [guarantees(), noise()]
    signal()
    calibration()
    sys.exit(not all(passed))
