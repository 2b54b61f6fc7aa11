"""The pooled AUC of centres that truly differ, and its prediction interval."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import cycle
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

import rocwise as rw
from validity.populations import Population
from validity.standard import Limits, Trial
from validity.suites import Suite

PREVALENCE = 0.3
PREDICTIONS = {
    "hartung-knapp": "Prediction for a new centre",
    "propagated": "Prediction for a new centre, propagated",
}


class Shifts(NamedTuple):
    """A population's AUC when its positives' latent scores are shifted; `centre` at no shift."""

    shifts: np.ndarray
    aucs: np.ndarray
    centre: float

    def of(self, aucs: np.ndarray) -> np.ndarray:
        return np.interp(aucs, self.aucs, self.shifts)


@cache
def shifts_for(population: Population) -> Shifts:
    latent, shifts = ndtri((np.arange(20_000) + 0.5) / 20_000), np.linspace(-3, 3, 61)
    truth = np.repeat([0, 1], len(latent))
    scores = (population.scores(truth, np.append(latent, latent + shift)) for shift in shifts)
    aucs = np.array([rw.binary(truth, each).auc() for each in scores])
    return Shifts(shifts, aucs, aucs[30])


def pooled(population: Population, count: int, rows: int, tau: float, rng) -> rw.Estimate:
    """Centres of log-normal size, whose true AUCs are normal on the logit scale."""
    shifts = shifts_for(population)
    own = shifts.of(expit(rng.normal(logit(shifts.centre), tau, count)))
    centre = np.arange(count).repeat(np.ceil(rows * rng.lognormal(-0.125, 0.5, count)).astype(int))
    truth = rng.random(len(centre)) < PREVALENCE
    scores = population.scores(truth, rng.standard_normal(len(centre)) + own[centre] * truth)
    return rw.binary(truth, scores).by(centre).pooled()


def of_mean(population: Population, design: tuple[int, int, float], rng) -> Limits:
    mean = pooled(population, *design, rng)
    return Limits(shifts_for(population).centre, mean.ci(), {"metafor": mean.ci(method="delta")})


def of_new_centre(population: Population, design: tuple[int, int, float], method, rng) -> Limits:
    new = expit(rng.normal(logit(shifts_for(population).centre), design[2]))
    return Limits(new, pooled(population, *design, rng).prediction(method=method))


def trials(suite: Suite) -> Iterator[Trial]:
    # The number of centres, their mean rows, and tau.
    designs = cycle(
        [
            *((2, 500, 0.2), (3, 300, 0.3), (5, 400, 0), (5, 300, 0.3)),
            *((8, 150, 0.4), (12, 500, 0.15), (20, 200, 0.3)),
        ]
    )
    for population, design in zip(suite.without_r().populations, designs, strict=False):
        name = "{}, {} centres of {} rows, tau {}".format(population.name, *design)
        yield Trial("coverage", "Pooled AUC", name, partial(of_mean, population, design), 300)
        for method, part in PREDICTIONS.items():
            run = partial(of_new_centre, population, design, method)
            yield Trial("coverage", part, name, run, 300)
