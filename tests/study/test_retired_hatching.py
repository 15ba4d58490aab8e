import numpy as np
import pandas as pd
import pytest

import geohazard
from tests.tasks.plots import SQUARE, X, Y


@pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
def test_a_rerun_without_hatched_ground_leaves_no_file_of_it(tmp_path):
    holes = pd.DataFrame({"easting": X, "northing": Y, "aquiclude_thickness": 40.0})
    given = {"boundary": SQUARE, "cell_size": 100, "output": tmp_path, "report": False, "maps": ["none"]}
    for pressure, files in ((np.random.default_rng(1).uniform(1, 4, 25), 1), (1 + X / 400, 0)):
        geohazard.floor(holes.assign(water_pressure=pressure), **given)
        assert len(list(tmp_path.glob("*_hatched.gpkg"))) == files
