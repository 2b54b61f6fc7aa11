import numpy as np
import pytest

import rocwise as rw


def only_note(*arguments, **options):
    (note,) = rw.binary(*arguments, **options).notes
    return note


@pytest.mark.parametrize("size", [30, 300, 5000])
@pytest.mark.parametrize("shift", [0.5, 1.5, 4])
@pytest.mark.parametrize("decimals", [9, 0])
def test_ordinary_data_gets_no_note(simulate, size, shift, decimals):
    assert not any(rw.binary(*simulate(size, shift, decimals)[:2]).notes for _ in range(10))


def test_pure_noise_is_rarely_remarked_on(simulate):
    assert sum(bool(rw.binary(*simulate(60, 0)[:2]).notes) for _ in range(400)) <= 8


def test_a_reversed_score(simulate):
    truth, scores, _ = simulate()
    assert "direction to 'lower'" in only_note(truth, -scores)
    assert "direction to 'higher'" in only_note(truth, scores, direction="lower")


def test_predicted_classes_given_as_scores(simulate):
    truth, scores, _ = simulate()
    assert "predicted classes" in only_note(truth, scores > 0.5)
    assert "Every score is the same" in only_note(truth, 0 * scores)


def test_very_few_positives():
    assert "only 3 positive rows" in only_note(np.arange(100) >= 97, np.arange(100))


def test_very_few_clusters(simulate):
    assert "only 3 clusters" in only_note(*simulate()[:2], cluster=np.arange(120) % 3)


def test_a_score_that_is_informative_but_not_monotone():
    positives, negatives = [*range(1, 21), *range(81, 101)], list(range(31, 71))
    truth = [1] * 40 + [0] * 40
    assert rw.binary(truth, positives + negatives).auc() == 0.5
    assert "not monotone" in only_note(truth, positives + negatives)


def test_models_share_common_notes_and_name_their_own():
    truth, scores = np.arange(40) >= 35, np.arange(40)
    few, reversed_score = rw.models(truth, {"a": scores, "b": -scores}).notes
    assert few.startswith("There are only 5")
    assert reversed_score.startswith("b: ")
