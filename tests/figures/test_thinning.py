import numpy as np
import pytest
from scipy.spatial import KDTree

import rocwise as rw
from rocwise._figures.thinning import STRIPS, visible_points


@pytest.mark.parametrize("kind", ["roc", "pr", "gain"])
@pytest.mark.parametrize("prevalence", [0.3, 0.002])
def test_a_large_curve_is_thinned_to_within_a_pixel(kind, prevalence, ax):
    rng = np.random.default_rng(4)
    truth = rng.random(50_000) < prevalence
    curve = rw.binary(truth, rng.normal(size=len(truth)) + 2 * truth).curve(kind)
    drawn = curve.plot(ax, band=False).lines[0].get_path().vertices
    assert len(ax.lines[0].get_xdata()) <= 4 * STRIPS
    along = np.append(0, np.hypot(*np.diff(drawn, axis=0).T).cumsum())
    dense = np.arange(0, along[-1], 1e-4)
    line = np.column_stack([np.interp(dense, along, column) for column in drawn.T])
    distances, _ = KDTree(line).query(np.column_stack((curve.x, curve.y))[::7])
    assert distances.max() < 1 / 1500


@pytest.mark.parametrize("way", [1, -1])
def test_a_lone_spike_is_kept(way):
    y = np.zeros(100_000)
    y[[12_345, 54_321]] = 1, -1
    kept = visible_points(np.linspace(0, 1, len(y))[::way], y)
    assert {0, 12_345, 54_321, 99_999} <= set(kept.tolist())
