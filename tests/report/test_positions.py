import numpy as np
import pytest

import rocwise as rw
from rocwise._report.positions import MOST_CORNERS, positions


@pytest.mark.parametrize("prevalence", [0.3, 0.002])
def test_few_stops_hold_the_cheapest_cut_for_any_costs(prevalence):
    rng = np.random.default_rng(6)
    truth = rng.random(100_000) < prevalence
    counts = rw.binary(truth, rng.normal(size=len(truth)) + truth)._sample.counts
    stops = positions(counts, [54_321], 300)
    assert len(stops.cuts) < 500
    assert {0, 54_321, 100_000, *stops.corners} <= set(stops.cuts)
    _, fp, fn, _ = counts.counts_at(slice(None))
    for miss in np.geomspace(1e-4, 1e6, 60):
        costs = fp + miss * fn
        assert costs[stops.corners].min() == costs.min()
    steps = np.diff(counts.flagged[:, stops.cuts] / counts.flagged[:, -1:])
    assert steps.max() < 0.03


def test_a_hull_with_too_many_corners_is_thinned_and_says_so():
    size = 2 * MOST_CORNERS
    scores, weights = np.tile(np.arange(size), 2), np.append(np.ones(size), 1 + np.arange(size))
    ev = rw.binary(np.repeat([0, 1], size), scores, frequency=weights)
    stops = positions(ev._sample.counts, [], 300)
    assert not stops.all_corners
    assert len(stops.cuts) < MOST_CORNERS + 300
