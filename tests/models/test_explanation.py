from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shap

from geohazard import InrushModel, SourceModel, WaterClassModel
from geohazard.errors import InputError, LimitError
from geohazard.models.explanation import explain_model
from geohazard.models.inrush.remedies import remedies
from tests.benchmarks.floors import floor

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
SAMPLES = Path(__file__).parents[2] / "sample_layers"
FACTORS, TARGET = floor("inrush coefficient", rows=100)
CASES, HOLES = FACTORS[:40], FACTORS[40:52]
PRESSURE, THICKNESS, DAMAGE = "water_pressure_mpa", "aquiclude_thickness_m", "floor_damage_depth_m"


@pytest.fixture(scope="module")
def model():
    return InrushModel(cv=0).fit(CASES, TARGET[:40])


@pytest.fixture(scope="module")
def published():
    return InrushModel("published", cv=0, dimensions=5, neighbors=5, search="none").fit(CASES, TARGET[:40])


def totals(explanation):
    return explanation.base + explanation.values.sum(axis=1)


def test_contributions_add_up_to_the_inrush_probability(model, published):
    holes = HOLES[:4].drop(columns="seam_dip_deg")
    holes.iloc[0, holes.columns.get_loc(DAMAGE)] = 200
    for fitted in (model, published):
        explanation = explain_model(fitted, holes)
        assert explanation.factors == list(FACTORS)
        assert totals(explanation)[:, 0] == pytest.approx(fitted.predict(holes), abs=1e-9)
        assert explanation.base == pytest.approx(fitted.predict(CASES).mean())
        assert explanation.fields()["main_driver"][0] == DAMAGE


def test_contributions_add_up_to_the_probability_of_each_water_class():
    holes = pd.read_csv(SAMPLES / "ningtiaota_pumped.csv")
    factors = holes[["thickness_m", "core_recovery", "sand_ratio"]]
    fitted = WaterClassModel(cv=0).fit(factors, holes.filter(like="class").iloc[:, 0])
    assert totals(explain_model(fitted, factors[:3])) == pytest.approx(fitted.predict_proba(factors[:3]))


def test_contributions_add_up_to_the_probability_of_each_source():
    samples = pd.read_csv(SAMPLES / "synthetic_mine" / "water_samples.csv")
    ions = samples.filter(like="mg/L")
    fitted = SourceModel(cv=0).fit(ions, samples["source"])
    explanation = explain_model(fitted, ions[::30])
    assert totals(explanation) == pytest.approx(fitted.predict_proba(ions[::30]))
    assert explanation.fields()["explained_output"].tolist() == samples["source"][::30].tolist()


def test_values_are_close_to_a_long_run_of_shaps_own(model):
    explainer = shap.KernelExplainer(model.outputs, model.training_matrix_)
    expected = explainer.shap_values(HOLES[:1].to_numpy(), nsamples=1500, l1_reg=False, silent=True)
    assert explain_model(model, HOLES[:1]).values == pytest.approx(expected, abs=0.005)


def test_the_terms_of_kde_bayes_give_the_exact_values_of_shap():
    holes = pd.read_csv(SAMPLES / "ningtiaota_pumped.csv")
    factors = holes[["thickness_m", "core_recovery", "sand_ratio"]]
    fitted = WaterClassModel(cv=0).fit(factors, holes.filter(like="class").iloc[:, 0])
    found = explain_model(fitted, factors[:3])
    explainer = shap.KernelExplainer(fitted.outputs, fitted.training_matrix_)
    expected = explainer.shap_values(found.matrix, l1_reg=False, silent=True)
    assert found.values == pytest.approx(expected, abs=1e-6)


def test_finds_the_planted_drivers_and_their_interaction(model):
    explanation = explain_model(model, HOLES)
    assert set(explanation.importance().index[:2]) == {PRESSURE, THICKNESS}
    assert set(explanation.interactions().iloc[0, :2]) == {PRESSURE, THICKNESS}


def test_speaks_in_the_headers_and_units_of_the_explained_table(model):
    holes = HOLES[:2].rename(columns={PRESSURE: "水压(kPa)"})
    holes["水压(kPa)"] *= 1000
    explanation = explain_model(model, holes)
    assert explanation.factors == list(holes)
    assert explanation.to_shap().data == pytest.approx(holes.to_numpy())
    assert explanation.values == pytest.approx(explain_model(model, HOLES[:2]).values)


def test_an_empty_row_stays_empty_and_a_missing_factor_is_no_driver(model):
    holes = HOLES[:3].assign(**{PRESSURE: np.nan})
    holes.iloc[1] = np.nan
    fields = explain_model(model, holes).fields()
    assert fields.iloc[1].isna().all()
    assert PRESSURE not in set(fields["main_driver"])
    with pytest.raises(InputError, match="none can be explained"):
        explain_model(model, holes[1:2])
    with pytest.raises(LimitError, match="Split the table"):
        explain_model(model, pd.concat([HOLES] * 500))


@pytest.mark.parametrize(
    ("column", "factor", "sign"),
    [("drawdown_needed_mpa", PRESSURE, -1), ("thickening_needed_m", THICKNESS, 1)],
)
def test_a_remedy_is_enough_and_a_little_less_is_not(model, published, column, factor, sign):
    for fitted, limit in ((model, 0.3), (published, 0.5)):
        amount = remedies(fitted, FACTORS, limit)[column]
        assert np.array_equal(amount == 0, fitted.predict(FACTORS) <= limit)
        holes, amount = FACTORS[amount > 0], amount[amount > 0]
        assert len(holes) > 3
        assert (fitted.predict(holes.assign(**{factor: holes[factor] + sign * amount})) <= limit + 1e-9).all()
        short = (amount - 1e-4 * holes[factor].max()).clip(lower=0)
        assert np.mean(fitted.predict(holes.assign(**{factor: holes[factor] + sign * short})) > limit) > 0.9


def test_the_drawdown_recovers_a_known_law():
    factors = FACTORS[[PRESSURE, THICKNESS]]
    coefficient = factors[PRESSURE] / factors[THICKNESS]
    fitted = InrushModel(cv=0).fit(factors, 1 / (1 + (0.06 / coefficient) ** 3))
    answer = remedies(fitted, factors, 0.5)
    needed = (factors[PRESSURE] - 0.06 * factors[THICKNESS]).clip(lower=0)
    assert answer["drawdown_needed_mpa"].to_numpy() == pytest.approx(needed, abs=0.15)
    assert answer["drawdown_needed_m"].to_numpy() == pytest.approx(answer["drawdown_needed_mpa"] / 0.00981)


def test_no_drawdown_mends_a_breach_and_none_is_guessed_without_a_pressure(model):
    holes = HOLES[:2].assign(**{DAMAGE: [40, 10], THICKNESS: [36, 60], PRESSURE: [2, np.nan]})
    answer = remedies(model, holes, 0.4)
    assert answer["drawdown_status"].tolist() == ["not enough alone", "factor missing"]
    assert answer["drawdown_needed_mpa"].isna().all()
    assert answer["thickening_needed_m"].iloc[0] > 4
