import numpy as np
import pytest

# Every kind of statistic, as a function of an evaluation.
MEASURES = {
    "auc": lambda ev: ev.auc(),
    "gini": lambda ev: ev.gini(),
    "partial fpr": lambda ev: ev.auc(fpr=(0.07, 0.33)),
    "partial tpr": lambda ev: ev.auc(tpr=(0.77, 1), standardized=True),
    "average precision": lambda ev: ev.average_precision(),
    "ks": lambda ev: ev.ks(),
    "equal error rate": lambda ev: ev.equal_error_rate(),
    "sensitivity at": lambda ev: ev.sensitivity_at(0.8),
    "specificity at": lambda ev: ev.specificity_at(0.8),
    "kernel auc": lambda ev: ev.curve().smooth("kernel").auc(),
    **{
        rate: lambda ev, rate=rate: ev.at(0.5).rate(rate)
        for rate in ("sensitivity", "ppv", "f1", "mcc", "lr_positive", "odds_ratio", "lift")
    },
}


@pytest.fixture(params=MEASURES)
def measure(request):
    return MEASURES[request.param]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def simulate(rng):
    """Labels and two correlated scores; `decimals` makes ties."""

    def simulate(size=120, shift=1.0, decimals=9):
        truth = rng.permutation(np.arange(size) < 0.4 * size)
        noise = rng.normal(size=(3, size))
        first, second = ((noise[0] + noise[1:]) / 2**0.5 + shift * truth).round(decimals)
        return truth, first, second

    return simulate
