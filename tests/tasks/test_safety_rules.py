"""Each safety rule of docs/zoning.md, under default settings, through the public tasks."""

import json
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geohazard
from geohazard.errors import NoSkillWarning
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.raster.zoning import read_zoning
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.schemes import NOT_ASSESSED
from tests.tasks.mines import QUICK, beside_truth, write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
MINE = SyntheticMine(3)
ROOT = Path(__file__).parents[2]


@pytest.fixture
def holes():
    """Pump-tested holes first. ``telling`` predicts the inflow, and ``noise`` does not."""
    table = MINE.boreholes()[["borehole", "easting", "northing", "unit_inflow"]]
    rng = np.random.default_rng(0)
    table["telling"] = np.log(MINE.ground.unit_inflow(MINE.xy)) + rng.normal(0, 0.2, len(table))
    table["noise"] = rng.normal(size=len(table))
    return table.sort_values("unit_inflow", key=pd.isna, kind="stable", ignore_index=True)


@pytest.fixture
def zoned(tmp_path):
    def run(table, task=geohazard.water_bearing_zoning, **settings):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        table.to_csv(folder / "holes.csv", index=False)
        MINE.layers()["boundary"].to_file(folder / "boundary.gpkg")
        result = task(
            folder / "holes.csv",
            boundary=folder / "boundary.gpkg",
            output=folder / "out",
            **(QUICK | settings),
        )
        return result, read_zoning(result["zoning"])

    return run


def test_1_a_flexible_model_on_noise_gets_no_flattering_score(holes, zoned):
    ratios = []
    for seed in range(5):
        holes["unit_inflow"] = pd.Series(np.random.default_rng(seed).lognormal(-1, 1.5, 40))
        result, _file = zoned(
            holes, features=["noise", "telling"], method="published", predicted_holes="always"
        )
        ratios.append([result[f"{what}_score"] / result[f"{what}_baseline"] for what in ("model", "surface")])
    assert (np.mean(ratios, axis=0) > 0.98).all()


def test_1_twins_are_held_out_together(holes, zoned):
    tested = holes[:36].assign(unit_inflow=np.random.default_rng(2).lognormal(-1, 1.5, 36))
    twins = tested.assign(borehole=tested.borehole + "b", easting=tested.easting + 2)
    result, _file = zoned(
        pd.concat([tested, twins, holes[36:]]), features=["noise"], predicted_holes="always"
    )
    assert not result["model_skilful"]
    assert result["surface_score"] > 0.9 * result["surface_baseline"]


def test_1_only_measured_holes_are_scored(holes, zoned):
    result, _file = zoned(holes, features=["telling"])
    assert result["model_skilful"]
    assert any("At 36 held-out points" in line for line in result.summary)


def test_2_a_surface_without_skill_says_so_on_the_map_and_in_the_report(holes, zoned):
    holes["unit_inflow"] = np.random.default_rng(3).lognormal(-1, 1.5, len(holes))
    with pytest.warns(NoSkillWarning):
        result, file = zoned(holes[:20], maps="svg", report=True)
    assert "NO DEMONSTRATED SKILL" in result["map"].read_text(encoding="utf-8")
    assert "NO DEMONSTRATED SKILL" in result["report"].read_text(encoding="utf-8")
    assert file.zoning.hatched[file.zoning.assessed].mean() > 0.95


def test_3_a_hole_outside_the_training_range_is_flagged(holes, zoned):
    holes.loc[70, "telling"], holes.loc[71, "telling"] = 40, holes.telling[:36].median()
    layer = gpd.read_file(zoned(holes, features=["telling"])[0]["boreholes"])
    assert layer.water_outside_training_range[[70, 71]].tolist() == [True, False]


@pytest.mark.parametrize(
    ("section", "field"),
    [("[water_bearing]", "unit_inflow"), ("[inrush]\ncases = 'inrush_cases.csv'", "inrush_probability")],
)
def test_3_over_many_mines_the_truth_is_worse_about_as_often_as_the_map_expects(tmp_path, section, field):
    figures = []
    for seed in range(50, 58):
        truth = getattr(write_study(tmp_path, seed, section).ground, field)
        figures.append(
            beside_truth(
                geohazard.run_study(tmp_path / "study.toml", output=tmp_path / "out")["zoning"], truth
            )
        )
    means = pd.DataFrame(figures).mean()
    assert max(each["worse"] for each in figures) <= 0.2
    assert 0.4 < means["worse"] / means["expected_worse"] < 1.5
    assert means["right"] > 0.55
    assert means["far_too_cautious"] < 0.05


@pytest.mark.parametrize("krige", ["inflow", "classes"])
def test_4_holes_predicted_without_skill_change_nothing_on_the_map(holes, zoned, krige):
    (_result, alone), (result, with_more) = (
        zoned(table, features=["noise"], krige=krige) for table in (holes[:36], holes)
    )
    assert not result["model_skilful"]
    np.testing.assert_array_equal(with_more.zoning.zones, alone.zoning.zones)
    np.testing.assert_array_equal(with_more.zoning.probabilities, alone.zoning.probabilities)
    np.testing.assert_array_equal(with_more.zoning.hatched, alone.zoning.hatched)
    assert len(with_more.zoning.holes) == 36


def test_4_a_measured_hole_keeps_its_class_whatever_the_model_says(holes, zoned):
    holes.loc[holes.telling[:36].idxmin(), "unit_inflow"] = 9
    layer = gpd.read_file(zoned(holes, features=["telling"])[0]["boreholes"])
    hole = layer.loc[layer.unit_inflow.idxmax()]
    assert (hole.assessed_water_class, hole.water_class_basis, hole.probability_4) == (4, "measured", 1)
    assert set(layer.water_class_basis[36:]) == {"predicted"}


def test_4_an_inrush_model_without_skill_leaves_the_ground_not_assessed(holes, zoned, tmp_path):
    rng = np.random.default_rng(4)
    pd.DataFrame({"noise": rng.normal(size=30), "inrush_probability": rng.uniform(0, 0.2, 30)}).to_csv(
        tmp_path / "cases.csv", index=False
    )
    result, file = zoned(holes, geohazard.inrush_zoning, cases=tmp_path / "cases.csv")
    assert result["not_assessed_share"] == 1
    assert "NOT ASSESSED" in file.caption.alerts[0]


@pytest.mark.parametrize("cell_size", [20, 400])
def test_5_the_worse_of_two_coincident_holes_sets_the_zone(holes, zoned, cell_size):
    driest = holes[:36].nsmallest(1, "unit_inflow")
    table = pd.concat([holes[:36], driest, driest, driest.assign(unit_inflow=7)])
    polygons = gpd.read_file(zoned(table, cell_size=cell_size)[0]["polygons"])
    around = shapely.Point(driest.easting.item(), driest.northing.item()).buffer(49.9)
    assert set(polygons.zone[polygons.intersects(around)]) == {4}


def test_6_a_missing_inflow_is_not_zero(holes, zoned):
    result, _file = zoned(holes)
    layer = gpd.read_file(result["boreholes"])
    assert layer.assessed_water_class[36:].isna().all()
    assert set(layer.water_class_basis[36:]) == {"unknown"}


def test_6_ground_far_from_every_hole_is_not_assessed_however_smooth_the_field(holes, zoned):
    west = holes[holes.easting < holes.easting.median()]
    west = west.assign(unit_inflow=0.01 + 1e-6 * (west.northing - west.northing.min()))
    result, file = zoned(west)
    east = np.array([[holes.easting.max() - 300, holes.northing.mean()]])
    assert file.zoning.at(east).tolist() == [NOT_ASSESSED]
    areas = pd.read_csv(result["areas"]).set_index("name")
    assert areas.share["not assessed"] > 0.3
    assert zoned(west, reach=10_000)[0]["not_assessed_share"] == 0


def test_7_a_learned_model_never_relaxes_the_rule_and_the_report_lists_the_places(tmp_path):
    write_study(tmp_path, 9, "[floor]\n[inrush]\ncases = 'inrush_cases.csv'")
    cases = pd.read_csv(tmp_path / "inrush_cases.csv")
    cases.assign(inrush_probability=cases.inrush_probability / 20).to_csv(
        tmp_path / "inrush_cases.csv", index=False
    )
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace("report = false", ""))
    result = geohazard.run_study(study, output=tmp_path / "out")
    floor, inrush, combined = (
        read_zoning(result[f"{key}_zoning"]).zoning for key in ("floor", "inrush", "combined")
    )
    over_the_limit = floor.assessed & inrush.assessed & (floor.zones > floor.scheme.classify(0.06))
    assert (inrush.zones[over_the_limit] == 1).mean() > 0.5
    assert (combined.zones[over_the_limit] >= 3).all()
    largest = gpd.read_file(result["disagreement"]).nlargest(1, "area_m2").iloc[0]
    assert "the rule stands" in largest.disagreement
    assert str(largest.easting) in result["report"].read_text(encoding="utf-8")


def test_8_no_model_ships():
    shipped = [
        path
        for folder in ("geohazard", "sample_layers")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".json", ".pkl", ".joblib", ".ubj")
    ]
    assert shipped == []


def test_8_a_model_trained_on_synthetic_data_marks_what_it_makes_of_real_holes(holes, zoned, tmp_path):
    holes.assign(synthetic=True).to_csv(tmp_path / "training.csv", index=False)
    model = tmp_path / "model.json"
    geohazard.train_water_class(
        tmp_path / "training.csv", target="unit_inflow", features=["telling"], output=model
    )
    assert json.loads(model.read_text(encoding="utf-8"))["synthetic"] is True
    result, _file = zoned(holes, model=model, maps="svg", report=True)
    for name in ("map", "report"):
        assert SYNTHETIC in result[name].read_text(encoding="utf-8")
    for name in ("boreholes", "polygons", "areas"):
        assert gpd.read_file(result[name])["synthetic"].astype(bool).all()
