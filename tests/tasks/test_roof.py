import numpy as np
import pytest
import shapely

import geohazard
from geohazard import InputError, Kriging
from geohazard.io.raster.zoning import read_zoning
from tests.tasks.plots import CENTRE, ORIGIN, X, Y, holes_of, only, run, value_at, write_layer, zones_at

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
CLEAR, WEAK, MODERATE, STRONG = 1, 2, 3, 4
# In medium rock, 2 m of coal need 35.0 m for the fractures and 8 m to protect.
THINNING = {"roof_thickness": 20 + Y / 20, "seam_thickness": 2}


def roof(folder, columns, **settings):
    return run(geohazard.roof, folder, columns, **{"strength": "medium"} | settings)


@pytest.mark.parametrize("scheme", ["regulation", "paper"])
def test_reach_is_crossed_with_the_water_bearing_zones(tmp_path, scheme):
    result = roof(tmp_path, THINNING | {"unit_inflow": 10 ** (X / 330 - 2)}, scheme=scheme)
    assert zones_at(result, (100, 130), (500, 130), (900, 130), (900, 870)) == [WEAK, MODERATE, STRONG, CLEAR]
    clearance = holes_of(result)["roof_clearance_m"].to_numpy()
    assert clearance == pytest.approx(20 + Y / 20 - (200 / 6.8 + 5.6) - 8)
    assert result["holes_reached"] == 10
    zoning = read_zoning(result["zoning"]).zoning
    assert zoning.probabilities[:, zoning.assessed].sum(axis=0) == pytest.approx(1, abs=1e-3)
    assert np.nanmax(zoning.chance_worse) <= 0.201


@pytest.mark.parametrize("inflow", [{}, {"unit_inflow": only([3], 0.01)}])
def test_without_pumping_tests_reach_is_the_worst_class(tmp_path, inflow):
    result = roof(tmp_path, THINNING | inflow)
    assert zones_at(result, (100, 130), (900, 870)) == [STRONG, CLEAR]
    assert value_at(result["roof_clearance"], 510, 890) == pytest.approx(64.5 - 43.01, abs=0.3)
    assert "NO WATER-BEARING ZONES" in str(result)


def test_ground_beyond_the_pumping_tests_is_the_worst_class(tmp_path):
    result = roof(tmp_path, THINNING | {"unit_inflow": np.where(X < 300, 0.01 + Y / 1e5, np.nan)})
    assert zones_at(result, (100, 130), (990, 130)) == [WEAK, STRONG]


def test_a_face_sets_its_own_height_and_only_its_own(tmp_path):
    faces = write_layer(tmp_path / "faces.geojson", [shapely.box(400, 400, 600, 600)], mining_height=[2.5])
    result = roof(tmp_path, {"roof_thickness": 100, "seam_thickness": 6}, faces=faces)
    heights = [value_at(result["fracture_height"], x, 510) for x in (450, 610 + 20)]
    assert heights == pytest.approx([250 / 7.6 + 5.6, 130])
    assert zones_at(result, (450, 510), (630, 510)) == [CLEAR, STRONG]


def test_strength_is_hard_unless_given(tmp_path):
    columns = THINNING | {"覆岩类型": np.where(np.arange(25) == CENTRE, "软弱", "")}
    heights = holes_of(run(geohazard.roof, tmp_path, columns))["fracture_height_m"]
    assert heights[[0, CENTRE]].tolist() == pytest.approx([200 / 4.4 + 8.9, 200 / 11.2 + 4])


def test_a_measured_ratio_and_a_fixed_layer(tmp_path):
    holes = holes_of(roof(tmp_path, THINNING, height_ratio=12, protective_layer=5))
    assert holes["roof_clearance_m"].to_numpy() == pytest.approx(20 + Y / 20 - 29)


def test_the_chance_agrees_with_simulation_across_the_jump(tmp_path):
    rng = np.random.default_rng(0)
    fields = {
        "roof_thickness": rng.normal(72, 8, 25),
        "seam_thickness": only([0, 4, 7, 12, 17, 20, 24], rng.normal(3, 0.4, 25)),
    }
    zoning = read_zoning(roof(tmp_path, fields)["zoning"]).zoning
    place = ORIGIN + np.array([[370, 630]])
    rock, lift = (
        rng.normal(*Kriging().fit(np.c_[X, Y] + ORIGIN, values).predict(place), 400_000)
        for values in fields.values()
    )
    height = np.where(lift > 3, 20 * lift + 10, 100 * lift / (1.6 * lift + 3.6) + 5.6)
    reached = height * rng.normal(1, 0.25, len(lift)) + 4 * lift > rock
    assert 0.1 < reached.mean() < 0.9
    assert 1 - zoning.probabilities[0, 18, 18] == pytest.approx(reached.mean(), abs=0.005)


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"seam_thickness": 2}, {}, "name it in 'roof_thickness'"),
        ({"roof_thickness": 50}, {}, "needs the mined thickness"),
        (THINNING | {"rock_strength": ["hard"] * 24 + ["granite"]}, {}, "row 26.*granite"),
        (THINNING, {"height_coefficients": "1,2,3"}, "five numbers"),
    ],
)
def test_refusals(tmp_path, columns, settings, message):
    with pytest.raises(InputError, match=message):
        roof(tmp_path, columns, **settings)
