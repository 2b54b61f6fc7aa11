"""The rows that a sensitivity or a specificity needs."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import binom

import rocwise as rw
from rocwise._command.main import app

PLANS = json.loads(Path(__file__).with_name("epir.json").read_text())["plans"]


def interval(hits, rows, method):
    return rw.Confusion(tp=hits, fn=rows - hits, fp=1, tn=1).sensitivity.ci(method=method)


def power(rows, rate, minimum, method="wilson"):
    """Of the library's own interval, by trying each outcome from the best down."""
    short = next(k for k in range(rows, -1, -1) if interval(k, rows, method).low <= minimum)
    return binom.sf(short, rows, rate)


@pytest.mark.parametrize(("rate", "prevalence", "width", "of_positives", "of_negatives"), PLANS)
def test_the_normal_formula_is_that_of_epir(rate, prevalence, width, of_positives, of_negatives):
    options = {"width": width, "prevalence": prevalence, "method": "normal"}
    assert rw.sample_size(sensitivity=rate, **options).n_rows == of_positives
    assert rw.sample_size(specificity=rate, **options).n_rows == of_negatives
    both = rw.sample_size(sensitivity=rate, specificity=rate, **options)
    assert both.n_rows == max(of_positives, of_negatives)


@pytest.mark.parametrize("method", ["wilson", "clopper-pearson"])
def test_a_width_is_that_of_the_interval_itself(method):
    low, high = interval(90, 100, method)
    plan = rw.sample_size(specificity=0.9, n_negative=100, method=method)
    assert (plan.width, plan.n_rows) == (pytest.approx(high - low), 100)
    assert rw.sample_size(sensitivity=0.9, width=high - low + 1e-9, method=method).n_rows == 100


@pytest.mark.parametrize("method", ["wilson", "clopper-pearson"])
def test_power_is_exact_and_lasts(method):
    plan = rw.sample_size(sensitivity=0.95, minimum=0.8, method=method)
    found = [power(plan.n_positive + more, 0.95, 0.8, method) for more in range(-1, 25)]
    assert plan.power == pytest.approx(found[1])
    assert found[0] < 0.8 <= min(found[1:])


def test_a_cohort_attains_the_power_though_its_positives_vary():
    plan = rw.sample_size(sensitivity=0.95, minimum=0.8, prevalence=0.2)
    sizes = np.arange(15, 90)
    attained = binom.pmf(sizes, plan.n_rows, 0.2) @ [power(n, 0.95, 0.8) for n in sizes.tolist()]
    assert 0.8 < attained == pytest.approx(plan.power, abs=1e-3)


def test_both_rates_must_pass_together():
    plan = rw.sample_size(sensitivity=0.95, specificity=0.9, minimum=(0.8, 0.75))
    each = power(plan.n_positive, 0.95, 0.8), power(plan.n_negative, 0.9, 0.75)
    assert 0.8 <= plan.power == pytest.approx(each[0] * each[1])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"sensitivity": None}, "Say what you expect"),
        ({}, "Pass the width"),
        ({"sensitivity": 90, "width": 0.1}, "sensitivity is 90"),
        ({"minimum": 0.9}, "cannot be shown to exceed"),
        ({"minimum": (0.8, 0.7)}, "has 2 values"),
        ({"minimum": 0.8, "width": 0.1}, "width and minimum"),
        ({"auc": 0.8}, "auc and sensitivity"),
        ({"width": 0.1, "method": "binormal"}, "wilson"),
        ({"width": 0.1, "alternative": "one-sided"}, "belongs to a test"),
        ({"minimum": 0.8, "margin": 0.1}, "belong to an auc"),
    ],
)
def test_impossible_plans_are_explained(options, named):
    with pytest.raises(rw.InputError, match=named):
        rw.sample_size(**{"sensitivity": 0.9} | options)


def test_the_command():
    def run(line):
        return CliRunner().invoke(app, ["sample-size", *line.split()]).output

    assert "705 rows in all" in run("--sensitivity 0.9 --width 0.1 --prevalence 0.2")
    found = json.loads(run("--sensitivity 0.95 --specificity 0.9 --minimum 0.8 --json"))
    assert found == rw.sample_size(sensitivity=0.95, specificity=0.9, minimum=0.8).to_dict()
    assert "--auc, --sensitivity or --specificity" in run("--width 0.1")
