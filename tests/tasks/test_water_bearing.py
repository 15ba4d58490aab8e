from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from scipy.stats import truncnorm

import geohazard
from geohazard.errors import DataWarning, InputError
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.hazards.water_bearing.fields import _class_moments
from geohazard.io.raster.zoning import read_zoning
from geohazard.terms.schemes import WATER_SCHEMES
from tests.tasks.mines import QUICK, beside_truth

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
SAMPLES = Path(__file__).parents[2] / "sample_layers"
MINE = SyntheticMine(7, rough=False)
HOLES = MINE.boreholes()[["borehole", "easting", "northing", "unit_inflow"]].assign(
    telling=np.log(MINE.ground.unit_inflow(MINE.xy)) + np.random.default_rng(0).normal(0, 0.3, 80)
)
CODES = pd.Series(WATER_SCHEMES["regulation"].classify(HOLES.unit_inflow)).replace(0, np.nan)


@pytest.fixture
def zoned(tmp_path):
    def run(table, **settings):
        table.to_csv(tmp_path / "holes.csv", index=False)
        return geohazard.water_bearing_zoning(
            tmp_path / "holes.csv", output=tmp_path / "out", **(QUICK | settings)
        )

    return run


@pytest.mark.parametrize("krige", ["inflow", "classes", "codes"])
def test_every_route_finds_the_true_zones(zoned, krige):
    result = zoned(HOLES, features=["telling"], krige=krige)
    figures = beside_truth(result["zoning"], MINE.ground.unit_inflow)
    assert result["skilful"]
    assert figures["worse"] < 0.2
    assert figures["likely_right"] > 0.65


def test_with_classes_alone_no_class_is_ruled_out(zoned):
    names = CODES.map({1: "弱", 2: "中等", 3: "强", 4: "极强"})
    zoning = read_zoning(zoned(HOLES.drop(columns="unit_inflow").assign(富水性=names))["zoning"]).zoning
    probabilities = zoning.probabilities[:, zoning.assessed]
    assert zoning.scheme == WATER_SCHEMES["regulation"]
    assert probabilities.min() > 0
    np.testing.assert_allclose(probabilities.sum(axis=0), 1, atol=1e-5)


def test_a_class_that_contradicts_its_inflow_is_named_and_the_wetter_counts(zoned):
    driest = HOLES.unit_inflow.idxmin()
    table = HOLES.assign(water_class=CODES.mask(CODES.index == driest, 4))
    with pytest.warns(DataWarning, match=f"contradicts.*{HOLES.borehole[driest]}"):
        result = zoned(table)
    hole = gpd.read_file(result["boreholes"]).loc[driest]
    assert (hole.assessed_water_class, hole.water_bearing_zone) == (4, 4)


def test_own_breaks_are_in_the_columns_unit(zoned):
    per_minute = HOLES.drop(columns="unit_inflow").assign(
        **{"unit inflow (L/(min·m))": 60 * HOLES.unit_inflow}
    )
    scheme = read_zoning(zoned(per_minute, breaks=[3, 30])["zoning"]).zoning.scheme
    assert scheme.breaks == pytest.approx((0.05, 0.5))
    assert scheme.levels == (1, 2, 4)


def test_a_flow_is_not_taken_for_a_unit_inflow(zoned):
    with pytest.raises(InputError, match="Give your own 'breaks'"):
        zoned(HOLES.rename(columns={"unit_inflow": "flow (m3/h)"}), inflow="flow (m3/h)")


def test_dry_holes_are_the_driest_class(zoned):
    table = HOLES.assign(unit_inflow=HOLES.unit_inflow.mask(HOLES.unit_inflow < 0.3, 0))
    for settings in ({}, {"breaks": [0, 1]}):
        holes = gpd.read_file(zoned(table, **settings)["boreholes"])
        assert set(holes.assessed_water_class[holes.unit_inflow == 0]) == {1}
        assert (holes.water_bearing_zone[holes.unit_inflow == 0] == 1).mean() > 0.4


def test_a_hole_without_coordinates_is_kept_and_named(zoned):
    table = HOLES.copy()
    table.loc[[table.unit_inflow.idxmax(), table.unit_inflow.isna().idxmax()], ["easting", "northing"]] = (
        np.nan
    )
    with pytest.warns(DataWarning, match="coordinates are missing"):
        result = zoned(table, features=["telling"])
    assert len(gpd.read_file(result["boreholes"])) == 80
    assert len(read_zoning(result["zoning"]).zoning.holes) == 78


def test_the_comparison_gives_the_area_that_changes(zoned):
    result = zoned(HOLES, features=["telling"], compare=True)
    guided = read_zoning(result["zoning"]).zoning
    alone = read_zoning(zoned(HOLES, features=["telling"], predicted_holes="never")["zoning"]).zoning
    assert result["changed_area_m2"] == pytest.approx((guided.zones != alone.zones).sum() * 50**2, rel=0.1)


def test_too_few_tested_holes(zoned):
    with pytest.raises(InputError, match="three or more tested holes"):
        zoned(HOLES.assign(unit_inflow=[0.1, 2] + [np.nan] * 78), features=["telling"])


def test_class_moments_are_those_of_a_truncated_normal():
    known = np.array([-3.0, -1.0, 0.5, -2.2])
    centres, variances = _class_moments(known, np.log([0.1, 1, 5]))
    edges = (np.r_[-np.inf, np.log([0.1, 1, 5]), np.inf] - known.mean()) / known.std()
    expected = truncnorm(edges[:-1], edges[1:], known.mean(), known.std())
    np.testing.assert_allclose([centres, variances], [expected.mean(), expected.var()])
    far = _class_moments(np.array([-30.0, -30.1]), np.log([0.1, 1, 5]))[0]
    assert WATER_SCHEMES["regulation"].classify(np.exp(far)).tolist() == [1, 2, 3, 4]


def test_train_and_predict_reproduce_the_published_training_fit(tmp_path):
    pumped = pd.read_csv(SAMPLES / "ningtiaota_pumped.csv").query("split == 'train'")
    pumped.to_csv(tmp_path / "train.csv", index=False)
    trained = geohazard.train_water_class(
        tmp_path / "train.csv",
        target="water_class",
        scheme="paper",
        method="published",
        plots=tmp_path / "plots",
        output=tmp_path / "model.json",
    )
    assert len(trained["features"]) == 6
    assert {path.name for path in trained.figures} == {"densities.png", "confusion.png"}
    geohazard.predict(tmp_path / "model.json", tmp_path / "train.csv", output=tmp_path / "predicted.xlsx")
    predicted = pd.read_excel(tmp_path / "predicted.xlsx", engine="openpyxl")
    assert list(predicted.columns[: pumped.shape[1]]) == list(pumped.columns)
    assert predicted.predicted_water_class.tolist() == pumped.water_class.tolist()


@pytest.mark.parametrize("labels", [CODES + 1, CODES.map({1: "dry", 2: "damp", 3: "wet", 4: "flooded"})])
def test_classes_without_a_scheme_come_back_as_they_were_written(tmp_path, labels):
    HOLES.drop(columns="unit_inflow").assign(kind=labels).to_csv(tmp_path / "holes.csv", index=False)
    geohazard.train_water_class(
        tmp_path / "holes.csv", target="kind", features="telling", output=tmp_path / "model.json"
    )
    geohazard.predict(tmp_path / "model.json", tmp_path / "holes.csv", output=tmp_path / "out.gpkg")
    predicted = gpd.read_file(tmp_path / "out.gpkg")
    assert (predicted.predicted_water_class == labels)[labels.notna()].mean() > 0.7
    np.testing.assert_allclose(predicted.geometry.x, HOLES.easting)


def test_factors_improve_the_surface_and_no_zone_is_safer_than_its_holes_class(zoned):
    noisy = HOLES.assign(telling=HOLES.telling + np.random.default_rng(1).normal(0, 0.3, 80))
    helped, alone = (zoned(noisy, features=["telling"], predicted_holes=use) for use in ("skilful", "never"))
    errors = []
    for result in (helped, alone):
        kriging = result.study.assessments["water_bearing"].kriging
        errors.append(np.std(kriging.predict_gaussian(MINE.xy)[0] - np.log(MINE.ground.unit_inflow(MINE.xy))))
    assert errors[0] < 0.8 * errors[1]
    holes = helped.holes
    assert (helped.zoning.at(holes.get_coordinates().to_numpy()) >= holes["assessed_water_class"]).all()


def test_close_underground_holes_do_not_erase_the_map():
    tested = HOLES.dropna()[::2].drop(columns="telling")
    steps = np.arange(18)
    roadway = pd.DataFrame({"borehole": steps.astype(str), "unit_inflow": 0.1 + 0.01 * steps})
    roadway[["easting", "northing"]] = MINE.xy.mean(axis=0) + np.outer(steps, (60, 45))
    before, after = (
        geohazard.water_bearing_zoning(table, boundary=MINE.boundary, cell_size=100)["not_assessed_share"]
        for table in (tested, pd.concat([tested, roadway], ignore_index=True))
    )
    assert after < before + 0.03
