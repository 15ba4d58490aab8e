"""The order of a table's rows does not change the model that is trained on it."""

import numpy as np
import pandas as pd
import pytest

import geohazard

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")


@pytest.mark.parametrize(
    ("task", "factors", "classes"),
    [
        ("train_inrush", ["water_pressure", "aquiclude_thickness"], [0, 1]),
        ("train_water_class", ["weathered_thickness", "lithology_index"], ["weak", "strong"]),
        ("train_source", ["Cl (mg/L)", "SO4 (mg/L)"], ["roof", "floor"]),
    ],
)
def test_shuffled_rows_train_the_same_model(task, factors, classes):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.uniform(1, 5, (30, 2)), columns=factors)
    rows["outcome"] = np.take(classes, rows[factors[0]] + rng.normal(size=30) > 3)
    first, second = (
        getattr(geohazard, task)(each, target="outcome")
        for each in (rows, rows.sample(frac=1, random_state=0))
    )
    assert first["score"] == second["score"]
    assert first.model.predict(rows[factors]).tolist() == second.model.predict(rows[factors]).tolist()
