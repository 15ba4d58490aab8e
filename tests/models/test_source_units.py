from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geohazard import InputError, SourceModel
from geohazard.errors import DataWarning
from geohazard.geology.synthetic.records import water_samples

NINE_ROWS = Path(__file__).parents[2] / "sample_layers" / "xinzhuangzi_nine_rows.csv"
IONS = ["Na+K", "Ca", "Mg", "Cl", "SO4", "HCO3"]
MG_PER = {
    "mg/L": np.ones(6),
    "meq/L": np.array([22.99, 20.039, 12.1525, 35.453, 48.03, 61.017]),
    "mmol/L": np.array([22.99, 40.078, 24.305, 35.453, 96.06, 61.017]),
}
TABLE = water_samples(np.random.default_rng(0), 12).rename(columns=lambda name: name.split(" (")[0])
X, Y = TABLE[[*IONS, "pH"]], TABLE["source"]

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


def written_in(unit, label="", frame=X):
    converted = frame.assign(**(frame[IONS] / MG_PER[unit]))
    return converted.rename(columns={ion: f"{ion} ({label})" for ion in IONS if label})


@pytest.fixture(scope="module")
def model():
    return SourceModel(cv=0).fit(X, Y)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("unit", list(MG_PER))
def test_any_unit_gives_the_same_model_and_the_same_answers(model, unit, labelled):
    sheet = written_in(unit, unit * labelled)
    other = SourceModel(cv=0).fit(sheet, Y)
    assert other.units_ == unit
    assert model.predict_proba(sheet) == pytest.approx(model.predict_proba(X), abs=1e-6)
    assert other.predict_proba(X) == pytest.approx(model.predict_proba(X), abs=1e-3)


@settings(max_examples=80)
@given(st.integers(0, len(X) - 1), st.sampled_from(list(MG_PER)), st.sampled_from(["", *MG_PER]))
def test_a_lone_sample_is_read_rightly_or_refused(model, row, unit, label):
    try:
        read = model.matrix(written_in(unit, label, X.iloc[[row]]))
    except InputError:
        assert label != unit
        assert label or unit != "mg/L"
    else:
        exact = label in ("", unit) or "mg/L" in (label, unit)
        assert np.abs(np.log2(read / X.iloc[[row]].to_numpy())).max() < (1e-9 if exact else 1.001)


def test_headers_that_the_numbers_contradict_are_refused_until_overruled(model):
    sheet = written_in("meq/L", "mg/L")
    with pytest.raises(InputError, match="point to meq/L"):
        model.predict(sheet)
    with pytest.raises(InputError, match="point to meq/L"):
        SourceModel().fit(sheet, Y)
    assert model.read(sheet, units="meq/L")[0] == pytest.approx(X.to_numpy())


def test_one_row_in_another_unit_is_named(model):
    sheet = X.copy()
    sheet.iloc[[7]] = written_in("meq/L").iloc[[7]]
    with pytest.raises(InputError, match="these rows are not: 7"):
        model.predict(sheet)


def test_a_partial_sheet_in_another_unit_is_refused(model):
    with pytest.raises(InputError, match="do not look like mg/L"):
        model.predict(written_in("meq/L")[["Ca", "Cl", "SO4"]])


@pytest.mark.parametrize("times", [0.02, 30])
def test_rain_and_brine_are_unknown_and_not_another_unit(model, times):
    assert model.predict(X.iloc[[0]].assign(**(X.iloc[[0]][IONS] * times))).tolist() == ["unknown"]


def test_the_papers_rows_are_milliequivalents_and_german_degrees():
    rows = pd.read_csv(NINE_ROWS)
    with pytest.warns(DataWarning, match="read as meq/L"):
        model = SourceModel(cv=0).fit(rows.drop(columns=["sample", "source"]), rows["source"])
    first = dict(zip(model.feature_names_in_, model.training_matrix_[0], strict=True))
    assert first["Ca"] == pytest.approx(0.32 * 20.04, rel=1e-3)
    assert first["hardness"] == pytest.approx((0.32 + 0.48) * 50.04, rel=1e-2)
    assert model.predict(rows).tolist() == rows["source"].tolist()
    assert model.matrix(rows.drop(columns="hardness")) == pytest.approx(model.training_matrix_, rel=0.15)


@pytest.mark.parametrize("unit", ["mg/L", "meq/L"])
def test_sodium_and_potassium_apart_or_together(model, unit):
    together = written_in(unit, unit)
    both = together.iloc[:, 0]
    apart = together.iloc[:, 1:].assign(**{f"Na ({unit})": 0.95 * both, f"K ({unit})": 0.05 * both})
    assert model.matrix(apart) == pytest.approx(X.to_numpy())
    assert (SourceModel(cv=0).fit(apart, Y).predict(together) == Y).all()


def test_absent_sodium_comes_from_the_balance(model):
    roof = X[Y == "roof sandstone"]
    with pytest.warns(DataWarning, match="balance of the other ions"):
        assert model.matrix(roof.drop(columns="Na+K"))[:, 0] == pytest.approx(roof["Na+K"], rel=0.1)


def test_an_ion_twice_is_refused_unless_in_two_units(model):
    with pytest.raises(InputError, match="two columns"):
        model.predict(X.assign(钙=X["Ca"]))
    assert model.matrix(X.assign(**{"Ca (meq/L)": X["Ca"] / 20})) == pytest.approx(X.to_numpy())
