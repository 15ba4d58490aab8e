"""A deep seam or aquifer that few holes reach is mapped with the help of a shallow one."""

import numpy as np
import pandas as pd
import pytest

import geohazard
from tests.spatial.fields import gaussian_field

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")


def test_a_deep_aquiclude_follows_the_shallow_one():
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, 4000, (60, 2))
    upper = 45 + 8 * gaussian_field(rng, xy, "matern", 1800)
    lower = upper + 30 + gaussian_field(rng, xy, "matern", 3000)
    xy += (500_000, 4_000_000)
    deep = np.where(np.arange(60) < 12, lower, np.nan)
    holes = pd.DataFrame({"easting": xy[:, 0], "northing": xy[:, 1], "M1": upper, "M2": deep})
    holes = holes.assign(P1=1 + rng.normal(0, 0.05, 60), P2=4 + rng.normal(0, 0.05, 60))
    floors = [{"name": f"A{n}", "aquiclude_thickness": f"M{n}", "water_pressure": f"P{n}"} for n in (1, 2)]
    errors = []
    for sections in (floors, floors[1:]):
        study = geohazard.run_study({"boreholes": holes, "cell_size": 200, "floor": sections}).study
        check = [each for each in study.assessments.values() if each.kind == "floor"][-1]
        estimate = check.fields["aquiclude_thickness"].kriging.predict(xy[12:])[0]
        errors.append(np.sqrt(np.mean((estimate - lower[12:]) ** 2)))
    assert errors[0] < 0.3 * errors[1]
