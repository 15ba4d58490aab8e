import json
import subprocess
import sys
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import geohazard
from geohazard import InputError

MINE = Path(__file__).parents[2] / "sample_layers" / "synthetic_mine"
SHEET = MINE / "unknown_samples.csv"
TYPED = {
    "Na": "50",
    "K": "1.5",
    "Ca": "165.1",
    "Mg": "33.5",
    "Cl": "40",
    "SO4": "349",
    "HCO3": "290.5",
    "pH": "7.4",
}
LAYOUTS = {
    "wide": "水样编号;钾钠;钙;镁;氯化物;硫酸根;重碳酸根;pH值\n甲;51,5;165,1;33,5;40;349;290,5;7,4\n",
    "unit row": (
        "id,Na+K,Ca,Mg,Cl,SO4,HCO3,pH\n,meq/L,meq/L,meq/L,meq/L,meq/L,meq/L,\n"
        "A,2.240,8.239,2.757,1.128,7.266,4.761,7.4\n"
    ),
    "below detection": "Na,K,Ca,Mg,Cl,SO4,HCO3,CO3,pH\n51.5,<0.01,165.1,33.5,40,349,290.5,未检出,7.4\n",
    "report": (
        "Water analysis\n\nNo,Parameter,Unit,Result,Detection "
        "limit\n1,Na+K,mg/L,51.5,0.1\n2,Calcium,mg/L,165.1,0.1\n3,Magnesium,mg/L,33.5,0.1\n4,Chloride,g/L,0.04,0.001\n5,Sulfate,mg/L,349,1\n6,Bicarbonate,mg/L,290.5,1\n7,pH,-,7.4,\n8,Iron,mg/L,<0.05,0.05\n9,Odour,,none,\n"
    ),
    "two blocks": (
        "阳离子,mg/L,meq/L,meq%,阴离子,mg/L,meq/L,meq%\nK++Na+,51.5,2.24,17,Cl-,40,1.13,9\n"
        "Ca2+,165.1,8.24,62,SO42-,349,7.27,55\n"
        "Mg2+,33.5,2.76,21,HCO3-,290.5,4.76,36\npH,7.4,,,,,,\n"
    ),
}

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    return geohazard.train_source(
        MINE / "water_samples.csv", target="source", output=folder / "model.json", plots=folder
    )


@pytest.fixture(scope="module")
def model(trained):
    return trained["output"]


def chances(result):
    return [value for name, value in result["samples"][0].items() if name.startswith("probability_")]


def test_training_writes_its_diagrams_and_confusion_matrix(trained, model):
    assert {path.stem for path in trained.figures if path.stat().st_size} == {
        "piper",
        "schoeller",
        "confusion",
    }
    validation = geohazard.load_model(model).validation_
    expected = confusion_matrix(validation.observed, np.argmax(validation.predicted, axis=1))
    assert pd.read_csv(trained["confusion"], index_col=0).to_numpy().tolist() == expected.tolist()


def test_a_pure_a_mixed_and_a_foreign_water(model, tmp_path):
    result = geohazard.identify(model, SHEET, plots=tmp_path)
    pure, mixed, brine = result["samples"]
    assert (pure["predicted_source"], pure["looks_mixed"]) == ("floor limestone", False)
    assert mixed["looks_mixed"]
    assert mixed["least_share_roof sandstone"] < 0.4 < mixed["most_share_roof sandstone"]
    assert (brine["predicted_source"], brine["water_type"], brine["share_old workings"]) == (
        "unknown",
        "Cl-Na",
        None,
    )
    assert all(word in str(result) for word in ("SYNTHETIC", "MIXED", "U03: UNKNOWN"))
    assert [path.name for path in result.figures if path.exists()] == ["piper.png", "schoeller.png"]


@pytest.mark.parametrize("layout", list(LAYOUTS))
def test_sheets_as_laboratories_lay_them_out(model, layout, tmp_path):
    (tmp_path / "sheet.csv").write_text(LAYOUTS[layout], encoding="gb18030")
    result = geohazard.identify(model, tmp_path / "sheet.csv", output=tmp_path / "out.xlsx")
    clean = geohazard.identify(model, sample=TYPED)
    assert len(result["samples"]) == 1
    assert chances(result) == pytest.approx(chances(clean), rel=0.01)
    assert result["samples"][0]["novelty"] == pytest.approx(clean["samples"][0]["novelty"], rel=0.01)


def test_several_samples_side_by_side(model, tmp_path):
    pd.read_csv(SHEET, index_col=0).drop(columns="synthetic").T.rename_axis("item").to_csv(
        tmp_path / "turned.csv"
    )
    assert (
        geohazard.identify(model, tmp_path / "turned.csv")["samples"]
        == geohazard.identify(model, SHEET)["samples"]
    )


def test_samples_with_coordinates_become_points(model, tmp_path):
    pd.read_csv(SHEET).assign(easting=[37432000, 37432100, 37432200], northing=4310000).to_csv(
        tmp_path / "in.csv", index=False
    )
    result = geohazard.identify(model, tmp_path / "in.csv", crs="EPSG:4525", output=tmp_path / "out.gpkg")
    layer = geopandas.read_file(tmp_path / "out.gpkg")
    assert layer.geometry.x.tolist() == [37432000, 37432100, 37432200]
    assert set(layer["predicted_source"]) <= {value for value, _label, _colour in result.layers[0].classes}


@pytest.mark.parametrize("task", ["identify", "predict", "explain"])
def test_other_units_are_converted_or_refused_on_every_route(model, task, tmp_path):
    sheet = pd.read_csv(SHEET)
    ions = [name for name in sheet if "mg/L" in name]
    meq = sheet.assign(**(sheet[ions] / [22.99, 20.039, 12.1525, 35.453, 48.03, 61.017]))

    def answers(frame):
        frame.to_csv(tmp_path / "in.csv", index=False)
        output = tmp_path / ("out" if task == "explain" else "out.csv")
        result = getattr(geohazard, task)(model, tmp_path / "in.csv", output=output)
        return (
            pd.read_csv(result.files.get("contributions", output))
            .filter(regex="^probability_|^novelty")
            .to_numpy()
        )

    expected = (
        geohazard.load_model(model).prediction_table(sheet).filter(regex="^probability_|^novelty").to_numpy()
    )
    assert answers(meq.rename(columns=lambda name: name.removesuffix(" (mg/L)"))) == pytest.approx(expected)
    with pytest.raises(InputError, match="point to meq/L"):
        answers(meq)


@pytest.mark.parametrize(
    ("header", "units"), [("X1", "meq/L"), ("X1 (meq/L)", "auto"), ("X1 (meq/L)", "meq/L")]
)
def test_a_column_named_by_the_user_is_converted_once(model, header, units, tmp_path):
    (tmp_path / "in.csv").write_text(
        f"Na+K,{header},Mg,Cl,SO4,HCO3,pH\n2.240,8.239,2.757,1.128,7.266,4.761,7.4\n"
    )
    result = geohazard.identify(model, tmp_path / "in.csv", columns={"calcium": header}, units=units)
    assert chances(result) == pytest.approx(chances(geohazard.identify(model, sample=TYPED)), rel=0.01)


def test_bad_input_names_its_cause(model, tmp_path):
    with pytest.raises(InputError, match="either a lab sheet or one typed sample"):
        geohazard.identify(model)
    with pytest.raises(InputError, match="column 'Ca'"):
        geohazard.identify(model, sample=TYPED | {"Ca": "-3"})
    with pytest.raises(InputError, match="Cq"):
        geohazard.identify(model, sample={"Cq": "3", "Mg": "30"})
    (tmp_path / "twice.csv").write_text("ion,result\nCa,1\nMg,2\nCa,3\n")
    with pytest.raises(InputError, match="Give each ion once"):
        geohazard.identify(model, tmp_path / "twice.csv")


def test_the_command_loads_no_heavy_library(model):
    typed = ",".join(f"{ion}={value}" for ion, value in TYPED.items())
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "geohazard",
        "identify",
        model,
        "--sample",
        typed,
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["values"]["source"] == "floor limestone"
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not loaded & {"xgboost", "shap", "matplotlib", "geopandas", "pyproj", "rasterio"}


def test_comparison_task(tmp_path):
    result = geohazard.compare_source(
        MINE / "water_samples.csv",
        target="source",
        methods=["clssa", "default"],
        repeats=2,
        population=4,
        iterations=2,
        output=tmp_path,
    )
    assert pd.read_csv(result["comparison"])["method"].tolist() == ["guessing", "CLSSA", "default"]
    assert result["scores"]["default"]["macro_f1"] > 0.9
    assert {path.stem for path in result.figures} == {"comparison", "convergence", "trials"}
