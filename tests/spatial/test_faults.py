import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geohazard.spatial.faults import fault_measures


@given(st.integers(0, 1000))
def test_agrees_with_shapely(seed):
    rng = np.random.default_rng(seed)
    lines, xy = shapely.linestrings(rng.uniform(0, 3000, (3, 4, 2))), rng.uniform(0, 3000, (10, 2))
    distance, density = fault_measures(lines, xy, 500)
    faults, points = shapely.union_all(lines), shapely.points(xy)
    lengths = shapely.length(shapely.intersection(shapely.buffer(points, 500, quad_segs=256), faults))
    assert distance == pytest.approx(np.minimum(shapely.distance(points, faults), 500), abs=0.5)
    assert density == pytest.approx(lengths / 1000 / (np.pi / 4), abs=0.02)


def test_a_fault_drawn_twice_counts_once_and_no_position_gives_no_value():
    line = shapely.LineString([(-900, 0), (900, 0)])
    distance, density = fault_measures(np.array([line, line]), np.array([[0, 0], [np.nan, np.nan]]), 500)
    assert density[0] == pytest.approx(4 / np.pi)
    assert np.isnan([distance[1], density[1]]).all()


def test_a_fault_drawn_as_a_sliver_counts_once_and_holds_its_inside():
    distance, density = fault_measures(
        [shapely.box(-5000, -10, 5000, 10)], np.array([(0, 5.0), (0, 60)]), 500
    )
    np.testing.assert_allclose(distance, [0, 50])
    np.testing.assert_allclose(density, 1 / (np.pi * 0.25), rtol=0.01)
