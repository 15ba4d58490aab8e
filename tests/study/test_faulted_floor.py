"""The floor check beside faults that throw the seam and part the water."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from tests.spatial.faulted import HEIGHT, WIDTH, faults
from tests.spatial.fields import gaussian_field

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
ORIGIN = np.array([37_432_000.0, 4_310_000.0])


def errors_near_faults(seed, layout, given, effect=1.0):
    """The error of T, and whether its 90 % interval holds. There are 60 holes, 24 with a level."""
    rng, grid = np.random.default_rng(seed), geohazard.Grid.from_bounds((0, 0, WIDTH, HEIGHT), 200)
    cells = grid.centres(*np.indices(grid.shape)).reshape(-1, 2)
    xy = np.vstack([rng.uniform(0, (WIDTH, HEIGHT), (60, 2)), cells])
    lines, raised = faults(layout, rng, xy)
    throws, heads = (effect * rng.uniform(*ends, 2) * rng.choice([-1, 1], 2) for ends in ((40, 90), (20, 60)))
    seam = 600 + 0.01 * xy[:, 0] + throws @ raised + 8 * gaussian_field(rng, xy, "matern", 3500)
    level = 950 + heads @ raised + 5 * gaussian_field(rng, xy, "matern", 5000)
    aquiclude = 70 + 3 * gaussian_field(rng, xy, "matern", 3500)
    holes = pd.DataFrame(xy[:60] + ORIGIN, columns=["easting", "northing"]).assign(
        seam_floor_elevation=seam[:60],
        aquiclude_thickness=aquiclude[:60],
        water_level=np.where(np.arange(60) < 24, level[:60], np.nan),
    )
    layer = geopandas.GeoDataFrame(geometry=[shapely.LineString(line + ORIGIN) for line in lines], crs=4525)
    result = geohazard.floor(
        holes,
        crs="EPSG:4525",
        boundary=shapely.box(*ORIGIN, *np.add(ORIGIN, (WIDTH, HEIGHT))),
        faults=layer if given else None,
        cell_size=200,
    )
    surface = result.surfaces["inrush_coefficient"]
    truth = (0.00981 * (level - seam + aquiclude) / aquiclude)[60:].reshape(grid.shape)
    near = shapely.dwithin(shapely.MultiLineString(lines), shapely.points(cells), 250).reshape(grid.shape)
    near &= np.isfinite(surface.estimate)
    held = (surface.quantile(0.05) <= truth) & (truth <= surface.quantile(0.95))
    return np.array([surface.estimate - truth, held])[:, near]


def test_near_faults_the_error_of_t_is_halved_and_its_intervals_hold():
    (error, held), (plain, _held) = (
        np.hstack([errors_near_faults(seed, "through", given) for seed in range(4)])
        for given in (True, False)
    )
    assert np.sqrt(np.mean(error**2)) < 0.5 * np.sqrt(np.mean(plain**2))
    assert held.mean() >= 0.85
