"""Text for programs keeps every digit, and text for people never rounds the meaning away."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocwise as rw
from rocwise._common.text import interval_text, number_text, percent, value_text


def test_an_estimate_is_written_with_every_digit():
    recall = rw.Confusion(tp=2, fp=1, fn=1, tn=3).sensitivity
    file = io.StringIO()
    csv.writer(file).writerow([recall])
    written = [str(recall), format(recall), f"{recall!s}", file.getvalue().strip()]
    assert written == [repr(2 / 3)] * 4
    assert repr(recall) == "sensitivity = 0.667"


@pytest.mark.parametrize(
    ("value", "number", "share"),
    [
        (0.99999, "0.99999", "99.9990%"),
        (0.00001, "1.00e-05", "0.0010%"),
        (0.9994, "0.999", "99.940%"),
        (1.0, "1.000", "100%"),
        (1 - 2**-53, "1.000", "100%"),
        (0.0, "0.000", "0%"),
    ],
)
def test_only_the_ends_read_as_the_ends(value, number, share):
    assert (number_text(value), percent(value)) == (number, share)
    assert number_text(-value) == "-" + number


@given(st.floats(1e-9, 0.99), st.integers(2, 12), st.sampled_from([number_text, percent]))
def test_an_interval_keeps_its_width_and_its_value(low, closeness, write):
    high = low * (1 + 10.0**-closeness)
    texts = interval_text(low, high, write), value_text((low + high) / 2, low, high, write)
    first, last, value = map(float, " to ".join(texts).replace("%", "").split(" to "))
    assert first <= value <= last
    assert first < last


def test_a_negative_gap_has_the_digits_of_a_positive_one():
    assert [percent(gap) for gap in (-0.041, -0.00041)] == ["-4.1%", "-0.041%"]


def test_summaries_and_tables_show_a_rate_near_one_and_a_narrow_interval():
    c = rw.Confusion(tp=3 * 10**8, fp=100, fn=10**8, tn=10**7 - 100)
    assert re.search(r"specificity +0\.999990 +95% CI 0\.999988 to 0\.999992", str(c))
    assert re.search(r"sensitivity +0\.75000 +95% CI 0\.74996 to 0\.75004", str(c))
    table = rw.Table(auc=[0.75, 0.99999], auc_low=[0.74996, 0.9], auc_high=[0.75004, 1.0])
    for text in (str(table), table.to_markdown()):
        assert re.findall(r"\d\.\d+", text) == [
            *("0.75000", "0.74996", "0.75004"),
            *("0.99999", "0.900", "1.000"),
        ]


def test_no_sentence_shows_every_digit(write):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=90)
    scores = (np.eye(3)[truth] + rng.normal(size=(90, 3))).round(2)
    for evaluation in (
        rw.models(truth == 0, {"a": scores[:, 0], "b": -scores[:, 1]}),
        rw.multiclass(truth, scores, scores="independent"),
        rw.regression(truth, scores[:, 2]),
    ):
        assert not re.findall(r".{30}\.\d{9}", f"{evaluation} {write(evaluation).text}")


@pytest.mark.parametrize(
    ("error", "text"), [(0.0004, "4.00e-04"), (0.00062, "0.000620"), (250_000, "250,000")]
)
def test_a_regression_has_the_digits_that_its_units_need(write, error, text):
    truth = 10 * error * np.arange(100)
    report = write(rw.regression(truth, truth + error * np.tile([0.5, -1.5], 50)))
    assert f"How far off is it? {text} on average" in report.text
    assert f"Mean absolute error {text} (" in report.text


def test_the_legend_and_the_table_give_the_same_ici(write):
    rng = np.random.default_rng(1)
    risk = rng.beta(1, 150, 5000)
    ev = rw.binary(rng.random(5000) < risk, risk)
    text, digits = write(ev).text, f"{ev.calibration().ici:#.3g}"
    assert f"ICI {digits} (95% CI" in text
    assert f"(ICI) {digits} (" in text


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", ["probabilities", "logits"])
def test_a_confidence_to_abstain_under_is_short_and_answers_its_share(write, kind, dtype):
    rng = np.random.default_rng(2)
    truth = rng.integers(3, size=200)
    logits = np.eye(3)[truth] + rng.normal(size=(200, 3))
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    ev = rw.multiclass(truth, (logits if kind == "logits" else shares).astype(dtype), scores=kind)
    steps = re.findall(r"confidence ≥ (\S+) ([\d.]+)%", text := write(ev).text)
    assert len(steps) == 5
    assert ("logarithm of the highest" in text) == (kind == "logits")
    confidence = np.log(shares.max(axis=1)) if kind == "logits" else shares.max(axis=1)
    for threshold, answered in steps:
        assert len(threshold) < 9
        assert 100 * np.mean(confidence >= float(threshold)) == pytest.approx(float(answered))
