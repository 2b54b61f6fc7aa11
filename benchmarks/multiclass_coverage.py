"""How often default 95% intervals beyond two classes cover the truth, in seeded simulations.

    python benchmarks/multiclass_coverage.py                    every part
    python benchmarks/multiclass_coverage.py regression --runs 500 --verbose

The truth is the statistic of one very large sample. The exit status is 1 if a statistic covers
less than 92% in some setting, by more than simulation error.
"""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import rocwise as rw

FLOOR = 0.92
ROWS_A_CLASS = 30
LARGE = 300_000
SHAPES = ("normal", "skewed", "five-level")

# Given a generator and whether to make the sample very large, its statistics by name.
Draw = Callable[[np.random.Generator, bool], dict[str, rw.Estimate]]


def marker(generator: np.random.Generator, signal: np.ndarray, shape: str) -> np.ndarray:
    if shape == "skewed":
        return signal + generator.exponential(size=signal.shape)
    scores = signal + generator.normal(size=signal.shape)
    return scores.round().clip(-1, 3) if shape == "five-level" else scores


def classes(count: int, signal: float, shape: str, generator: np.random.Generator, large: bool):
    """Classes that differ in how hard they are, with 30 rows each."""
    y = np.arange(LARGE if large else count * ROWS_A_CLASS) % count
    scores = marker(generator, signal * np.diag(np.linspace(0.7, 1.3, count))[y], shape)
    mc = rw.multiclass(y, scores, scores="logits" if shape == "normal" else "independent")
    return {
        "macro AUC": mc.auc(),
        "Hand-Till AUC": mc.auc("ovo"),
        "micro AUC": mc.auc(average="micro"),
        "macro average precision": mc.average_precision(),
        "macro F1": mc.confusion.f1,
        "MCC": mc.confusion.mcc,
    }


def outcomes(levels: int, signal: float, shape: str, generator: np.random.Generator, large: bool):
    """An ordered outcome with 30 rows a level or, for no levels, 30 or 200 continuous ones."""
    if levels < ROWS_A_CLASS:
        y = np.arange(LARGE if large else levels * ROWS_A_CLASS) % levels
    else:
        y = generator.normal(size=LARGE if large else levels)
    r = rw.regression(y, marker(generator, signal * y / (y.std() if levels < 30 else 1), shape))
    return {"concordance": r.concordance(), "CPA": r.cpa()}


def folds(count: int, signal: float, shape: str, generator: np.random.Generator, large: bool):
    """Folds that share 100 rows a class."""
    y = np.arange(LARGE if large else 200) % 2
    ev = rw.binary(y, marker(generator, signal * y, shape))
    return {"cross-validated AUC": ev.by(np.arange(len(y)) // 2 % count).cross_validated_auc()}


def users(count: int, signal: float, shape: str, generator: np.random.Generator, large: bool):
    """A sample of users with 2 to 20 rows each, whom the score serves unequally well."""
    count = LARGE // 10 if large else count
    user = np.arange(count).repeat(generator.integers(2, 21, count))
    y = generator.random(len(user)) < 0.25
    scores = marker(generator, (signal * generator.uniform(0, 2, count))[user] * y, shape)
    return {"mean AUC of users": rw.binary(y, scores, cluster=user).by(user).mean_auc()}


PARTS = {
    "multiclass": (classes, (3, 10), (0.5, 1.5, 2.5)),
    "regression": (outcomes, (2, 3, 5, 30, 200), (0.3, 1, 3)),
    "folds": (folds, (5, 10), (0.5, 1.5, 2.5)),
    "users": (users, (30, 200), (0.5, 2)),
}


def coverages(draw: Draw, runs: int, seed: int) -> Iterator[tuple[str, float, float, float]]:
    """Each statistic's name, true value, coverage and mean width."""
    generator = np.random.default_rng(seed)
    truths = {name: float(value) for name, value in draw(generator, True).items()}
    intervals = defaultdict(list)
    for _ in range(runs):
        for name, estimate in draw(generator, False).items():
            intervals[name].append([*estimate.ci()])
    for name, truth in truths.items():
        low, high = np.array(intervals[name]).T
        yield name, truth, np.mean((low <= truth) & (truth <= high)), np.mean(high - low)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    results = defaultdict(list)
    for part in options.parts:
        make, sizes, signals = PARTS[part]
        for seed, setting in enumerate(product(sizes, signals, SHAPES)):
            draw = partial(make, *setting)
            for name, truth, covered, width in coverages(draw, options.runs, seed):
                results[name].append(covered)
                if options.verbose:
                    print(f"{name} {setting}: truth {truth:.3f}, {covered:.1%}, width {width:.3f}")
    for name, each in results.items():
        print(f"{name}: lowest {min(each):.1%}, mean {np.mean(each):.1%}, {len(each)} settings")
    allowed = FLOOR - 2 * math.sqrt(FLOOR * (1 - FLOOR) / options.runs)
    return int(any(min(each) < allowed for each in results.values()))


if __name__ == "__main__":
    sys.exit(main())
