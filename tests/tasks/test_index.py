import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from geohazard import InputError
from tests.tasks.plots import X, Y, holes_of, remarks_of, run, value_at, write_layer, zones_at

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
SLOPES = {"water_pressure": 1 + X / 500, "aquiclude_thickness": 30 + Y / 25}
THREE = SLOPES | {"karst": X * Y / 1e6}
NAMES = ["water_pressure", "aquiclude_thickness", "karst"]
WORKED = pytest.approx(dict(zip(NAMES, [0.637, 0.258, 0.105], strict=True)), abs=5e-4)


def index(folder, columns, **settings):
    return run(geohazard.index, folder, columns, **settings)


def test_the_weighted_sum_reverses_protective_factors(tmp_path):
    result = index(tmp_path, SLOPES, weights="water_pressure=3,隔水层厚度=1")
    assert value_at(result["index_surface"], 710, 210) == pytest.approx(0.75 * 0.714 + 0.25 * 0.796, abs=0.01)
    assert zones_at(result, (10, 990), (990, 10)) == [1, 5]
    turned = index(
        tmp_path, SLOPES, weighting="equal", protective="water_pressure", harmful="aquiclude_thickness"
    )
    assert zones_at(turned, (10, 990), (990, 10)) == [5, 1]


def test_faults_join_by_default(tmp_path):
    faults = write_layer(tmp_path / "faults.geojson", [shapely.LineString([(510, -900), (510, 1900)])])
    result = index(tmp_path, SLOPES, faults=faults)
    assert list(result["weights"]) == [*SLOPES, "fault_density", "fault_distance"]
    assert value_at(result["index_factor_3"], 510, 510) == pytest.approx(4 / np.pi)
    assert value_at(result["index_factor_4"], 710, 510) == pytest.approx(200)
    assert list(index(tmp_path, SLOPES, faults=faults, fault_factors="none")["weights"]) == [*SLOPES]


@pytest.mark.parametrize("text", ["1,3,5; 1/3,1,3; 1/5,1/3,1", "3，5；3", "1 3 5\n0.33 1 3\n0.2 0.33 1"])
def test_comparisons_as_typed(tmp_path, text):
    result = index(tmp_path, THREE, factors=NAMES, comparisons=text)
    assert result["weights"] == WORKED
    assert result["consistency_ratio"] == pytest.approx(0.033, abs=5e-4)


@pytest.mark.parametrize("name", ["ahp.csv", "ahp.xlsx"])
@pytest.mark.parametrize(
    "rows", [[[1, "1/5", "1/3"], [5, 1, 3], [3, "1/3", 1]], [[1, 0.2, 1 / 3], [None, 1, 3], [None, None, 1]]]
)
def test_comparisons_in_a_table_in_another_order(tmp_path, name, rows):
    order = ["karst", "水压", "aquiclude_thickness"]
    frame = pd.DataFrame(rows, order, order)
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(tmp_path / name)
    assert index(tmp_path, THREE, factors=NAMES, comparison_table=tmp_path / name)["weights"] == WORKED


def test_combined_weights_lie_between(tmp_path):
    judged = {"factors": NAMES, "comparisons": "3,5;3"}
    entropy = index(tmp_path, THREE, factors=NAMES)["weights"]
    assert max(entropy, key=entropy.get) == "karst"
    combined = index(tmp_path, THREE, weighting="combined", **judged)["weights"]
    assert 0.105 < combined["karst"] < entropy["karst"]


def test_a_frozen_index_shows_that_the_mine_got_worse(tmp_path):
    first = index(tmp_path / "first", SLOPES, weighting="equal")
    same = index(tmp_path / "same", SLOPES, frozen=first["index_model"])
    assert holes_of(same)["assessed_index"].tolist() == holes_of(first)["assessed_index"].tolist()
    risen = {"水压/kPa": 1000 * SLOPES["water_pressure"] + 1000, "隔水层厚度": SLOPES["aquiclude_thickness"]}
    later = index(tmp_path / "later", risen, frozen=first["index_model"])
    afresh = index(tmp_path / "afresh", risen, weighting="equal")
    assert later["breaks"] == first["breaks"]
    rise = value_at(later["index_surface"], 510, 510) - value_at(first["index_surface"], 510, 510)
    assert rise == pytest.approx(0.25, abs=0.01)
    assert zones_at(later, (510, 510)) > zones_at(afresh, (510, 510)) == zones_at(first, (510, 510))
    assert "past their frozen range" in remarks_of(later)


def test_abundance_takes_inflow_by_decades(tmp_path):
    columns = {"unit_inflow": 10 ** (X / 250 - 3), "aquifer_thickness": 20}
    result = index(tmp_path, columns, kind="abundance", weighting="equal", breaks="0.1,0.4")
    assert value_at(result["index_surface"], 510, 510) == pytest.approx(0.255, abs=0.01)
    assert zones_at(result, (510, 510)) == [2]
    assert "same everywhere" in remarks_of(result)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"comparisons": "9,1/9;9"}, "consistency ratio is"),
        ({"comparisons": "3"}, "3 rows of 3"),
        ({"comparisons": "3,x;3"}, "'x' is not a positive"),
        ({"comparisons": "1,3,5;3,1,3;1/5,1/3,1"}, "not the reciprocal"),
        ({"weights": "karst=1"}, "each of the factors once"),
        ({"weighting": "combined"}, "exactly one of"),
        ({"fault_factors": "fault_density"}, "needs the faults"),
        ({"factors": "karst"}, "two or more factors"),
        ({"protective": "borehole"}, "must be one of the factors"),
        ({"frozen": __file__}, "Leave out: factors"),
    ],
)
def test_refusals(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        index(tmp_path, THREE, **{"factors": NAMES} | settings)
