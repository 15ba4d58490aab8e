import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyogrio
import pytest

import geohazard
from geohazard.errors import InputError
from tests.benchmarks.floors import floor

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
SAMPLES = Path(__file__).parents[2] / "sample_layers"
FACTORS, TARGET = floor("inrush coefficient", rows=46)
FEW = FACTORS[["water_pressure_mpa", "aquiclude_thickness_m", "floor_damage_depth_m", "fault_throw_m"]]
CASES = FEW[:40].assign(case=[f"C{number}" for number in range(40)], inrush_probability=TARGET[:40])


def written(frame, path, **options):
    frame.to_csv(path, index=False, **options)
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inrush")
    cases = written(CASES, folder / "cases.csv")
    return geohazard.train_inrush(
        cases, target="inrush_probability", output=folder / "model.json", plots=folder
    )


def test_training_gives_the_estimators_model_and_its_screening(trained):
    rows = CASES.sort_values(list(FEW))
    expected = geohazard.InrushModel(cv=0).fit(rows[list(FEW)], rows["inrush_probability"]).predict(FEW)
    assert geohazard.load_model(trained["output"]).predict(FEW) == pytest.approx(expected, abs=0.02)
    assert trained["score"] < trained["baseline"] / 2
    assert pd.read_csv(trained["screening"])["factor"].tolist() == list(FEW)


def test_a_chinese_sheet_in_percent_and_kilopascals_gives_the_same_model(trained, tmp_path):
    sheet = CASES.assign(inrush_probability=100 * TARGET[:40], water_pressure_mpa=1000 * FEW.iloc[:40, 0])
    sheet.columns = ["水压(kPa)", "隔水层厚度/m", "底板破坏深度/m", "断层落差/m", "案例", "突水概率(%)"]
    path = written(sheet, tmp_path / "cases.csv", encoding="gbk", sep=";")
    geohazard.train_inrush(path, target="突水概率", validation="none", output=tmp_path / "model.json")
    expected = geohazard.load_model(trained["output"]).predict(FEW)
    assert geohazard.load_model(tmp_path / "model.json").predict(FEW) == pytest.approx(expected, abs=1e-4)


def test_outcomes_in_words_are_labelled_relative_and_an_extreme_row_is_named(tmp_path):
    cases = CASES.drop(columns="inrush_probability").assign(inrush=np.where(TARGET[:40] > 0.5, "yes", "No"))
    cases.loc[5, "fault_throw_m"] = 400
    path = written(cases.rename(columns={"case": "borehole"}), tmp_path / "cases.csv")
    result = geohazard.train_inrush(
        path, target="inrush", validation="holdout", output=tmp_path / "m.json", plots=tmp_path
    )
    assert result["relative"]
    assert re.search("which were kept: .*C5", str(result))


def test_a_bad_target_names_file_row_and_column(tmp_path):
    path = written(CASES.assign(grade=np.where(np.arange(40) == 6, 3, 1)), tmp_path / "cases.csv")
    with pytest.raises(InputError, match=r"cases\.csv, row 8, column 'grade'.*turn grades"):
        geohazard.train_inrush(path, target="grade", output=tmp_path / "model.json")
    assert not (tmp_path / "model.json").exists()


def test_the_published_method_writes_each_stage(tmp_path):
    result = geohazard.train_inrush(
        written(CASES[:20], tmp_path / "cases.csv"),
        target="inrush_probability",
        method="published",
        validation="none",
        population=2,
        iterations=2,
        output=tmp_path / "model.json",
        plots=tmp_path,
    )
    assert {path.stem for path in result.figures} == {"augmentation", "isomap", "grey_grades", "convergence"}
    assert len(pd.read_csv(result["reductions"])) == 6
    assert pd.read_csv(result["augmentation"])["kl_divergence"].between(0, 0.5).all()


def test_comparing_holds_out_whole_groups(tmp_path):
    path = written(CASES.assign(mine=np.repeat(list("ABCD"), 10)), tmp_path / "cases.csv")
    result = geohazard.compare_inrush(
        path,
        target="inrush_probability",
        group_by="mine",
        validation="holdout",
        methods="SVR,default",
        output=tmp_path,
    )
    held = pd.read_csv(result["held_out"])
    assert any(np.allclose(sorted(held["observed"]), sorted(mine)) for mine in TARGET[:40].reshape(4, 10))
    assert result["best"] == "default"


def test_explaining_attaches_contributions_and_remedies_to_the_layer(trained, tmp_path):
    holes = FEW[40:].assign(borehole=list("abcdef"), easting=37432000 + np.arange(6), northing=4310000)
    path = written(holes, tmp_path / "holes.csv")
    result = geohazard.explain(trained["output"], path, crs="EPSG:4525", holes="e,b", output=tmp_path / "out")
    layer = pyogrio.read_dataframe(result["contributions"])
    total = layer["base_probability"] + layer.filter(regex="^shap_").sum(axis=1)
    assert total.to_numpy() == pytest.approx(layer["predicted_inrush_probability"])
    assert np.array_equal(layer["drawdown_needed_mpa"] != 0, total > 0.2)
    assert layer.crs.to_epsg() == 4525
    assert {path.stem for path in result.figures} == {
        "importance",
        "beeswarm",
        "dependence",
        "interactions",
        "waterfall",
    }
    assert b"/Count 2" in result["waterfalls"].read_bytes()
    with pytest.raises(InputError, match="no hole or sample 'zz'"):
        geohazard.explain(trained["output"], path, holes="zz", output=tmp_path / "out")


def test_a_model_without_skill_offers_no_drawdown(tmp_path):
    pressure = FEW[["water_pressure_mpa"]]
    geohazard.InrushModel(cv=0).fit(pressure[:40], TARGET[:40]).save(tmp_path / "model.json")
    result = geohazard.explain(
        tmp_path / "model.json", written(pressure[:1], tmp_path / "hole.csv"), output=tmp_path
    )
    assert "drawdown_needed_mpa" not in pd.read_csv(result["contributions"])
    assert "No drawdown or thickening is given" in str(result)


def test_explains_each_source_of_each_sample(tmp_path):
    samples = pd.read_csv(SAMPLES / "synthetic_mine" / "water_samples.csv")
    ions = samples.filter(like="mg/L")
    geohazard.SourceModel(cv=0).fit(ions, samples["source"]).save(tmp_path / "model.json")
    path = written(samples[:2], tmp_path / "samples.csv")
    result = geohazard.explain(tmp_path / "model.json", path, waterfalls=0, output=tmp_path / "out")
    values = pd.read_csv(result["shap_values"])
    assert len(values) == 2 * 6 * samples["source"].nunique()
    # What a factor gives to one source, it takes from the others.
    assert values.groupby(["name", "factor"])["contribution"].sum().to_numpy() == pytest.approx(0, abs=1e-9)
