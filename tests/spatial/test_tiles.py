"""Grids, boundaries, progress, and executors."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely

from geohazard import Cancelled, Grid, InputError, Kriging, Variogram
from geohazard.errors import LimitError
from geohazard.spatial.kriging.estimator import grid_together
from tests.spatial.fields import SIDE, scattered

GRID = Grid.from_bounds((0, 0, SIDE, SIDE), 20)
FIXED = Variogram("spherical", 3000, 1, 0.05)


class Counting(ThreadPoolExecutor):
    submitted = 0

    def submit(self, *arguments):
        self.submitted += 1
        return super().submit(*arguments)


def test_cell_centres_run_from_the_north_west():
    grid = Grid.from_bounds((100, 200, 130, 215), cell_size=10)
    assert (grid.x.tolist(), grid.y.tolist()) == ([105, 115, 125], [210, 200])
    assert Grid.from_bounds((0, 0, 0.3, 0.7), 0.1).shape == (7, 3)


@pytest.mark.parametrize("side", [3.0, 870.0, 12_345.0, 4e5])
def test_the_default_grid_follows_the_extent_and_covers_the_points(side):
    xy = np.array([37_432_001.3, 4_310_000.7]) + np.array([[0, 0], [side, 0]])
    grid = Grid.around(xy)
    assert 500 <= max(grid.shape) <= 1002
    assert shapely.contains_xy(shapely.box(*grid.bounds), *xy.T).all()


def test_an_impossible_grid_is_refused_at_once():
    with pytest.raises(LimitError, match="try 20"):
        Grid.from_bounds((0, 0, SIDE, SIDE), 0.0001)
    with pytest.raises(InputError, match="empty"):
        Grid.from_bounds((5, 0, 0, 5))
    with pytest.raises(LimitError, match="in memory"):
        Kriging(FIXED).fit(*scattered(5)).grid(Grid.from_bounds((0, 0, SIDE, SIDE), 0.5))


@pytest.mark.parametrize("neighbors", [None, 16])
def test_a_thin_boundary_keeps_its_values_and_skips_the_other_tiles(neighbors):
    kriging = Kriging(FIXED, neighbors=neighbors).fit(*scattered(200))
    strip = shapely.LineString([(0, 300), (SIDE, SIDE)]).buffer(4)
    with Counting(2) as executor:
        clipped = kriging.grid(GRID, strip, executor=executor)
    assert executor.submitted < len(GRID.windows()) / 2
    x, y = np.meshgrid(GRID.x, GRID.y)
    inside = np.isfinite(clipped.estimate)
    assert shapely.distance(strip, shapely.points(x[inside], y[inside])).max() <= 10 * 2**0.5
    assert inside.any(axis=0).all()
    np.testing.assert_array_equal(inside, np.isfinite(clipped.std))
    np.testing.assert_allclose(clipped.estimate[inside], kriging.grid(GRID).estimate[inside], atol=1e-9)


def test_a_boundary_elsewhere_is_an_error():
    with pytest.raises(InputError, match="outside the grid"):
        Kriging(FIXED).fit(*scattered(9)).grid(GRID, shapely.box(-9, -9, -5, -5))


def test_progress_counts_tiles_and_cancelling_stops_them():
    kriging, steps = Kriging(FIXED).fit(*scattered(9)), []
    kriging.grid(GRID, progress=lambda _stage, done, total: steps.append((done, total)))
    assert steps == [(done, 16) for done in range(17)]

    def cancel(*_report):
        raise Cancelled

    huge = Grid.from_bounds((0, 0, SIDE, SIDE), 0.5)
    with Counting(1) as executor, pytest.raises(Cancelled):
        list(kriging.tiles(huge, progress=cancel, executor=executor))
    assert executor.submitted < 40 < len(huge.windows())


def test_fields_that_share_a_variogram_share_a_solve():
    xy, values = scattered(60)
    krigings = [
        Kriging(FIXED).fit(xy, values),
        Kriging().fit(xy, values),
        Kriging(FIXED, transform="log").fit(xy, values**2),
    ]
    with Counting(2) as executor:
        together = grid_together(krigings, GRID, executor=executor)
    assert executor.submitted == 2 * len(GRID.windows())
    for kriging, surface in zip(krigings, together, strict=True):
        alone = kriging.grid(GRID)
        np.testing.assert_allclose([surface.estimate, surface.std], [alone.estimate, alone.std], atol=1e-8)


def test_a_pickled_kriging_leaves_its_matrix_behind():
    xy, values = scattered(500)
    kriging = Kriging(FIXED).fit(xy, values)
    packed = pickle.dumps(kriging)
    assert len(packed) < 100_000
    np.testing.assert_allclose(pickle.loads(packed).predict(xy + 9), kriging.predict(xy + 9), atol=1e-10)
