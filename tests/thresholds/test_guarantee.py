import numpy as np
import pytest
from exact import stacked
from scipy.stats import binom

import rocwise as rw

SENSITIVE = {"goal": "specificity", "at_least": {"sensitivity": 0.9}, "confidence": 0.95}


def interleaved(size, **options):
    return rw.binary(*stacked(np.arange(size) + 0.5, np.arange(size)), **options)


def test_the_fewest_rows():
    with pytest.raises(rw.InputError, match=r"29 positive rows are needed.*only 28"):
        interleaved(28).best(**SENSITIVE)
    cut = interleaved(29).best(**SENSITIVE)
    assert cut.threshold == 0.5
    assert cut.goal == "highest specificity with sensitivity >= 0.9 at 95% confidence"


@pytest.mark.parametrize("size", [46, 100, 1234])
@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    ("goal", "bounds", "error"),
    [
        ("specificity", {"at_least": {"recall": 0.9}}, "fn"),
        ("specificity", {"at_most": {"fnr": 0.1}}, "fn"),
        ("sensitivity", {"at_least": {"specificity": 0.9}}, "fp"),
        ("sensitivity", {"at_most": {"fpr": 0.1}}, "fp"),
    ],
)
def test_it_allows_as_many_errors_as_the_binomial_does(size, direction, goal, bounds, error):
    cut = interleaved(size, direction=direction).best(goal, **bounds, confidence=0.95)
    errors = getattr(cut.confusion, error)
    assert binom.cdf(errors, size, 0.1) <= 0.05 < binom.cdf(errors + 1, size, 0.1)


def test_it_holds_in_the_population():
    generator, truth = np.random.default_rng(0), np.arange(120) % 2
    cuts = [rw.binary(truth, generator.random(120)).best(**SENSITIVE) for _ in range(1000)]
    assert np.mean([1 - cut.threshold >= 0.9 for cut in cuts]) > 0.94


def test_two_guarantees_share_the_risk():
    both = {"at_least": {"sensitivity": 0.9, "specificity": 0.9}, "confidence": 0.95}
    with pytest.raises(rw.InputError, match="35 positive rows are needed"):
        interleaved(34).best(**both)
    with pytest.raises(rw.InputError, match=r"where the confidence needs 0\.96"):
        interleaved(100).best(**both)


def test_weights_and_clusters_are_valid_or_refused():
    plain, rows = interleaved(80).best(**SENSITIVE).threshold, np.arange(160)
    for harmless in ({"sample_weight": np.repeat([0.1, 7], 80)}, {"cluster": rows % 80}):
        assert interleaved(80, **harmless).best(**SENSITIVE).threshold == plain
    truth, scores = stacked(rows[:20] + 0.5, rows[:20])
    counted = rw.binary(truth, scores, frequency=[4] * 40).best(**SENSITIVE)
    assert counted.threshold == rw.binary(truth * 4, scores * 4).best(**SENSITIVE).threshold
    with pytest.raises(rw.InputError, match="equal weights"):
        interleaved(80, sample_weight=1 + rows % 2).best(**SENSITIVE)
    with pytest.raises(rw.InputError, match="80 positive rows share 40 clusters"):
        interleaved(80, cluster=rows // 2).best(**SENSITIVE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at_least": {"ppv": 0.5}}, "confidence applies to"),
        ({"at_least": {"sensitivity": 1}}, "No sample can show"),
        ({"confidence": 95}, "strictly between"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(rw.InputError, match=message):
        interleaved(100).best(**SENSITIVE | options)
