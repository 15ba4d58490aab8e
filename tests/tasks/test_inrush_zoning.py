import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard.geology.floor import damage_depth
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.raster.zoning import read_zoning
from tests.tasks.mines import QUICK, beside_truth

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
MINE = SyntheticMine(7)
GROUND, XY = MINE.ground, MINE.xy
HOLES = MINE.boreholes()[["borehole", "easting", "northing"]].assign(
    water_pressure=GROUND.water_pressure(XY),
    aquiclude_thickness=GROUND.aquiclude_thickness(XY),
    floor_damage_depth=damage_depth(GROUND.mining_depth(XY), 5, 160),
    sandstone_share=GROUND.sandstone_share(XY),
    mining_depth=GROUND.mining_depth(XY),
)
CASES = MINE.tables()["inrush_cases"]


@pytest.fixture
def zoned(tmp_path):
    def run(holes, cases=CASES, **settings):
        holes.to_csv(tmp_path / "holes.csv", index=False)
        if cases is not None:
            cases.to_csv(settings.setdefault("cases", tmp_path / "cases.csv"), index=False)
        result = geohazard.inrush_zoning(
            tmp_path / "holes.csv", output=tmp_path / "out", **(QUICK | settings)
        )
        return result, gpd.read_file(result["boreholes"])

    return run


@pytest.mark.parametrize("cases", [CASES, None], ids=["from cases", "from the holes themselves"])
def test_holes_with_a_probability_are_measured_and_score_the_surface(zoned, cases):
    given = np.where(np.arange(80) % 3 == 0, GROUND.inrush_probability(XY), np.nan)
    result, holes = zoned(HOLES.assign(inrush_probability=given), cases)
    assert holes.inrush_basis.value_counts().to_dict() == {"predicted": 53, "measured": 27}
    np.testing.assert_allclose(holes.assessed_inrush_probability[::3], given[::3])
    assert result["surface_score"] < result["surface_baseline"]
    assert beside_truth(result["zoning"], GROUND.inrush_probability)["worse"] < 0.2


def test_damage_through_the_aquiclude_and_an_inrush_on_record_give_the_worst_zone(zoned):
    breached, flooded = np.argsort(GROUND.inrush_probability(XY))[:2]
    table = HOLES.assign(inrush=np.where(HOLES.index == flooded, "yes", "no"))
    table.loc[breached, "floor_damage_depth"] = table.aquiclude_thickness[breached] + 1
    outcomes = CASES.drop(columns="inrush_probability").assign(
        inrush=np.where(CASES.inrush_probability > 0.3, "yes", "no")
    )
    result, holes = zoned(table, outcomes, target="inrush")
    assert holes.inrush_zone[[breached, flooded]].tolist() == [5, 5]
    assert holes.assessed_inrush_probability[flooded] == 1
    assert any("ranks" in alert for alert in read_zoning(result["zoning"]).caption.alerts)


def test_an_absent_factor_is_named_on_the_map_and_makes_it_no_safer(zoned):
    whole = pd.DataFrame(zoned(HOLES)[0]["zone_areas"])
    result, _holes = zoned(HOLES.drop(columns="aquiclude_thickness"))
    assert any("Aquiclude thickness" in alert for alert in read_zoning(result["zoning"]).caption.alerts)
    assert result["zone_areas"][0]["share"] < whole.share[0]
