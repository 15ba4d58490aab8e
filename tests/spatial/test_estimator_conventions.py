import doctest
import subprocess
import sys

import geopandas
import numpy as np
import pytest
import shapely
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from geohazard import Grid, InputError, Kriging, Variogram
from geohazard.spatial.kriging.indicator import IndicatorKriging

XY = np.random.default_rng(0).uniform(0, 1000, (12, 2))
GRID = Grid.from_bounds((0, 0, 1000, 1000), 100)


def test_a_clone_has_the_settings_and_not_the_fit():
    kriging = Kriging(Variogram("spherical"), neighbors=8).fit(XY, XY[:, 0])
    check_is_fitted(kriging)
    copy = clone(kriging).set_params(trend="none")
    assert repr(copy) == "Kriging(variogram=Variogram(model='spherical'), neighbors=8, trend='none')"
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    with pytest.raises(InputError, match="neighbors"):
        copy.set_params(nieghbors=3)


@pytest.mark.parametrize("kind", [Kriging, IndicatorKriging])
@pytest.mark.parametrize("call", [("predict", XY), ("grid", GRID), ("validate",)])
def test_an_unfitted_kriging_says_so(kind, call):
    with pytest.raises(NotFittedError, match=kind.__name__):
        getattr(kind(), call[0])(*call[1:])


def test_a_second_fit_replaces_the_first():
    kriging = Kriging().fit(XY, XY[:, 0]).fit(XY, XY[:, 1])
    np.testing.assert_allclose(kriging.predict(XY)[0], XY[:, 1])


def test_kriging_does_not_import_scikit_learn():
    script = (
        "import sys; from geohazard import Kriging;"
        "print(Kriging().fit([(0, 0), (9, 1), (3, 8), (5, 5)], [1, 2, 3, 4]), 'sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        "Kriging()",
        "False",
    ]


def test_grids_and_surfaces_take_the_crs_of_a_layer():
    holes = geopandas.GeoDataFrame(geometry=shapely.points(np.add(XY, (37_500_000, 4e6))), crs=4525)
    boundary = geopandas.GeoSeries([holes.union_all().convex_hull], crs=4525)
    grid = Grid.around(holes, boundary.to_crs(4490), 50)
    assert grid == Grid.around(holes, boundary[0], 50)
    with pytest.raises(InputError, match="datum"):
        Grid.around(holes, boundary.set_crs(2413, allow_override=True))
    surface = Kriging().fit(holes, XY[:, 0]).grid(grid, boundary)
    assert surface.part((slice(0, 2), slice(0, 2))).crs.to_epsg() == 4525
    assert 0.3 < np.isfinite(surface.estimate).mean() < 1


@pytest.mark.parametrize("public", [Kriging, Grid, Variogram])
def test_the_examples_run(public):
    failed, attempted = doctest.testmod(sys.modules[public.__module__])
    assert attempted and not failed
