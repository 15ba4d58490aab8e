"""``krige`` with faults, limits and tails, from files to files."""

import numpy as np
import pandas as pd
import pytest

from geohazard import InputError, krige, krige_points
from geohazard.io.raster.surface import read_surface
from geohazard.spatial.quantities import is_horizon
from tests.tasks.test_krige import ORIGIN, VALUES, XY, table

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")

WEST = XY[:, 0] < ORIGIN[0] + 7000
BESIDE = pd.DataFrame(np.add(ORIGIN, [(6999, 5000), (7001, 5000)]), columns=["easting", "northing"])


@pytest.fixture
def faults(tmp_path):
    corners = pd.DataFrame(np.add(ORIGIN, [(7000, -50), (7000, 10_050)]), columns=["easting", "northing"])
    corners.assign(断层="F1", 落差=40, 下降盘="东").to_csv(tmp_path / "faults.csv", index=False)
    return tmp_path / "faults.csv"


@pytest.mark.parametrize(
    ("field", "throws", "jump"),
    [
        ("煤层底板标高", "auto", -40),
        ("seam floor elevation (ft)", "auto", -40 / 0.3048),
        ("water_level", "auto", 0),
        ("value", "use", -40),
        ("herrin_top_m", "ignore", 0),
    ],
)
def test_a_throw_moves_horizons_only(tmp_path, faults, field, throws, jump):
    holes = table(tmp_path / "holes.csv", XY[WEST], **{field: 500 + VALUES[WEST]})
    result = krige_points(holes, field=field, at=BESIDE, faults=faults, throws=throws)
    assert np.diff(result.table["estimate"]) == pytest.approx(jump, rel=0.03, abs=1)


@pytest.mark.parametrize("name", ["seam_floor_elevation", "herrin_top_m", "奥灰顶板标高", "Z"])
def test_horizons_are_known_by_name(name):
    assert is_horizon(name)


@pytest.mark.parametrize(
    "name", ["collar_elevation", "水位标高", "roof_thickness", "top_depth", "seam_dip", "roof_rqd", "zinc"]
)
def test_other_quantities_are_not(name):
    assert not is_horizon(name)


def test_a_raster_jumps_at_the_fault_and_is_read_back_with_its_tails(tmp_path, faults):
    holes = table(tmp_path / "holes.csv", water_level=500 + VALUES + 30 * WEST)
    result = krige(holes, field="water_level", faults=faults, cell_size=200, output=tmp_path / "level.tif")
    surface = read_surface(tmp_path / "level.tif").surface
    east = np.searchsorted(surface.grid.x, ORIGIN[0] + 7000)
    np.testing.assert_allclose(surface.estimate[:, east - 1] - surface.estimate[:, east], 30, atol=3)
    assert surface.tails == result.surface.tails and surface.tails.freedom < 30
    assert "as much as the holes show" in " ".join(result.summary)
    with pytest.raises(InputError, match="faults"):
        krige(holes, field="water_level", faults=faults, method="idw")


@pytest.mark.parametrize(
    ("field", "whole"), [("core_recovery", 1), ("core recovery (%)", 100), ("herrin_thick_m", np.inf)]
)
def test_thicknesses_and_shares_stay_within_their_limits(tmp_path, field, whole):
    holes = table(tmp_path / "holes.csv", **{field: VALUES.clip(0, 1) * min(whole, 100)})
    krige(holes, field=field, cell_size=200, output=tmp_path / "out.tif")
    surface = read_surface(tmp_path / "out.tif").surface
    assert surface.estimate.min() == surface.quantile(0.01).min() == 0
    assert surface.quantile(0.99).max() <= whole
