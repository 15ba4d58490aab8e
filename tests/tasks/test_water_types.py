"""Water in an emergency: any sheet is answered, with a model or without one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard import InputError
from geohazard.errors import DataWarning
from geohazard.models.factors import Factor, factor_matrix

MINE = Path(__file__).parents[2] / "sample_layers" / "synthetic_mine"
KARST = {"Na": 52, "Ca": 165, "Mg": 33, "Cl": 40, "SO4": 349, "HCO3": 290}
SODA = {"Na": 400, "Ca": 10, "Mg": 5, "Cl": 120, "SO4": 60, "HCO3": 830}
# In meq/L: 2 + 10 + 5 + 15 of iron + 10 of aluminium + 1 of acid, against 1 + 42.
ACID = {"Na": 46, "Ca": 200.4, "Mg": 60.8, "Fe": 418.8, "Al": 89.9, "Cl": 35.5, "SO4": 2017.3, "pH": 3}

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


@pytest.fixture(scope="module")
def model():
    samples = pd.read_csv(MINE / "water_samples.csv").query("source != 'old workings'")
    return geohazard.train_source(samples, target="source", folds=0).model


def answers(model, sheet, folder):
    (folder / "sheet.csv").write_text(sheet, "utf-8")
    return pd.DataFrame(geohazard.identify(model, folder / "sheet.csv")["samples"])


def test_acid_water_is_unknown_balances_and_suggests_old_workings(model):
    result = geohazard.identify(model, sample=ACID | {"Zn": 2, "δ18O": -8.5})
    (answer,) = result["samples"]
    assert (answer["predicted_source"], answer["acid_sulphate"]) == ("unknown", True)
    assert answer["ion_balance_percent"] == pytest.approx(0, abs=0.1)
    assert answer["nearest_sources"].startswith("floor limestone; ")
    assert "pH 3 < " in answer["sets_apart"] and "2017 > " in answer["sets_apart"]
    assert "OLD WORKINGS" in str(result)
    (known,) = geohazard.identify(model, sample=KARST | {"Fe": 0.3})["samples"]
    assert (known["nearest_sources"], known["sets_apart"], known["acid_sulphate"]) == ("", "", False)


@pytest.mark.parametrize(
    ("change", "marked"),
    [
        ({"pH": 7.2}, False),
        ({"pH": 7.2, "Fe2+": 30}, True),
        ({"pH": 5.8}, True),
        ({"pH": 0}, False),
        ({"pH": 4.8, "SO4": 20, "HCO3": 1, "Cl": 2}, False),
    ],
    ids=["gypsum", "iron", "acid", "no pH", "acid rain"],
)
def test_what_marks_old_workings(change, marked):
    result = geohazard.water_types(sample=KARST | {"SO4": 900} | change, units="mg/L")
    assert result["acid_sulphate"] == marked


def test_an_isotope_parts_waters_with_the_same_ions():
    random = np.random.default_rng(0)
    samples = pd.DataFrame([KARST] * 30) * random.lognormal(0, 0.03, (30, 6))
    samples["δ¹⁸O (‰)"] = np.repeat([-10.5, -7.0], 15) + random.normal(0, 0.3, 30)
    samples["Sr (μg/L)"] = random.lognormal(6, 0.2, 30)
    samples["source"] = np.repeat(["karst", "river"], 15)
    assert "δ¹⁸O (‰), Sr (μg/L)" in str(geohazard.train_source(samples, target="source", folds=0))
    model = geohazard.train_source(samples, target="source", features=[*KARST, "d18O", "Sr"], folds=0).model
    found = [geohazard.identify(model, sample=KARST | {"d18O": d, "Sr": 0.4}) for d in (-10.4, -7.1)]
    assert [each["source"] for each in found] == ["karst", "river"]
    assert found[0]["samples"][0]["factors_missing"] == ""


def test_a_factor_that_had_no_meaning_in_training_stays_as_written():
    frame = pd.DataFrame({"Sr (μg/L)": [400.0]})
    assert factor_matrix([Factor("Sr (μg/L)"), Factor("Sr", "strontium")], frame)[0, 0] == 400


def test_nitrate_counts_in_the_balance_of_training_too():
    random = np.random.default_rng(1)
    upper = {"Na": 35, "Ca": 82, "Mg": 24, "Cl": 52, "SO4": 48, "HCO3": 127, "NO3": 188}
    samples = pd.DataFrame([upper] * 10 + [KARST | {"NO3": 1}] * 10) * random.lognormal(0, 0.02, (20, 7))
    trained = geohazard.train_source(
        samples.assign(source=np.repeat(["a", "b"], 10)), target="source", folds=0
    )
    assert "over 5 % in 0 samples" in str(trained) and "NO3" not in trained.model.feature_names_in_
    assert {row["ion_balance_check"] for row in geohazard.identify(trained, samples)["samples"]} == {"good"}


def long_rows(name, water, unit="mg/L", times=1):
    return "".join(f"{name},{ion},{value * times},{unit},0.5\n" for ion, value in water.items())


@pytest.mark.parametrize(
    "sheet",
    [
        f"Sample,Analyte,Result,Unit,LOR\n{long_rows('S1', KARST)}{long_rows('S2', SODA)}",
        f"Sample,Analyte,Result,Unit,LOR\n{long_rows('S1', KARST)}{long_rows('S2', SODA, 'g/L', 0.001)}",
        "Analyte,Unit,LOR,S1,S2\n" + "".join(f"{ion},mg/L,1,{KARST[ion]},{SODA[ion]}\n" for ion in KARST),
        "Sample,Na,Ca,Mg,Cl,SO4,HCO3\nLOR,1,1,1,1,1,1\nS1,52,165,33,40,349,290\nS2,400,10,5,120,60,830\n",
        "Sample,Na,Ca,Mg,Cl,SO4,Total alkalinity as CaCO3,Fe\n"
        "S1,52,165,33,40,349,237.84,trace\nS2,400,10,5,120,60,680.73,0.01\n",
    ],
    ids=["long", "long in two units", "a column of limits", "a row of limits", "alkalinity"],
)
def test_any_layout_gives_the_same_answers(model, sheet, tmp_path):
    found, clean = (
        answers(model, sheet, tmp_path),
        geohazard.identify(model, pd.DataFrame([KARST, SODA])).table,
    )
    assert list(found["sample"]) == ["S1", "S2"]
    np.testing.assert_allclose(found["novelty"], clean["novelty"], rtol=1e-3)


def test_a_long_table_trains_and_one_ion_twice_is_refused(model, tmp_path):
    wide = pd.read_csv(MINE / "water_samples.csv").drop(columns="synthetic")
    long = wide.melt(["sample", "source"], var_name="analyte", value_name="result")
    models = [geohazard.train_source(each, target="source", folds=0).model for each in (wide, long)]
    np.testing.assert_array_equal(models[0].training_matrix_, models[1].training_matrix_)
    with pytest.raises(InputError, match="one result for each ion"):
        answers(model, f"Sample,Analyte,Result,Unit,LOR\n{long_rows('S1', KARST)}S1,Ca,3,mg/L,1\n", tmp_path)


def test_one_soft_water_does_not_refuse_the_sheet(model, tmp_path):
    sheet = "Sample,Na (mg/L),Ca (mg/L),Mg (mg/L),Cl (mg/L),SO4 (mg/L),HCO3 (mg/L)\n"
    with pytest.warns(DataWarning, match="far more dilute"):
        found = answers(model, f"{sheet}S1,52,165,33,40,349,290\nrain,3,1,1,5,1,1\n", tmp_path)
    assert list(found["predicted_source"]) == ["floor limestone", "unknown"]


def test_types_and_diagrams_need_no_model(tmp_path):
    samples = pd.DataFrame([KARST, SODA, ACID, KARST | {"Na": None}])
    result = geohazard.water_types(samples, plots=tmp_path, output=tmp_path / "types.csv")
    table = pd.read_csv(tmp_path / "types.csv")
    assert list(table["water_type"]) == ["SO4·HCO3-Ca", "HCO3-Na", "SO4-Ca·Mg", "SO4·HCO3-Ca"]
    assert list(table["acid_sulphate"]) == [False, False, True, False]
    assert table["ion_balance_percent"].isna().tolist() == [False, False, False, True]
    assert [path.name for path in result.figures if path.exists()] == ["piper.png", "schoeller.png"]
    with pytest.raises(InputError, match="A water type needs"):
        geohazard.water_types(sample={"Ca": 30})
