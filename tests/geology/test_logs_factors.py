import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geohazard
from geohazard.geology.logs.factors import Targets, hole_factors
from geohazard.geology.logs.strata import Stratum, mentions
from geohazard.terms.rocks import load_rocks

ROCKS = load_rocks()
SCORES = {"mudstone": 1, "sandy mudstone": 1.5, "siltstone": 2, "fine sandstone": 3, "conglomerate": 6}
LAYERS = st.tuples(st.sampled_from(list(SCORES)), st.integers(1, 30), st.integers(1, 3), st.floats(0, 1))


@given(st.lists(LAYERS, min_size=1, max_size=8))
def test_factors_are_the_means_over_every_metre(layers):
    strata, depth = [Stratum(0, 12, "loess", ROCKS.rock("loess"), 3)], 12
    for name, thickness, degree, recovery in layers:
        strata.append(Stratum(depth, depth := depth + thickness, name, ROCKS.rock(name), degree, recovery))
    metres = np.array(
        [(SCORES[name], *rest) for name, thickness, *rest in layers for _metre in range(thickness)]
    )
    assert hole_factors("A", strata, 1000, Targets()).values == pytest.approx(
        {
            "weathered_thickness": len(metres),
            "lithology_index": metres[:, 0].mean(),
            "weathering": metres[:, 1].mean(),
            "core_recovery": metres[:, 2].mean(),
            "sand_ratio": (metres[:, 0] >= 2).mean(),
            "surface_elevation": 988,
        }
    )


@pytest.mark.parametrize(("degree", "expected"), [(0, {"weathered_thickness": 0}), (None, {})])
def test_fresh_is_zero_and_unrecorded_is_unknown(degree, expected):
    strata = [Stratum(0, 9, "mudstone", ROCKS.rock("mudstone"), degree)]
    assert hole_factors("A", strata, 1000, Targets()).values == expected


def test_a_name_is_matched_whole():
    texts = ["L1", "l1 limestone", "L1灰岩", "L10", "L1-2", "XL1"]
    assert [mentions(text, "L1") for text in texts] == [True, True, True, False, False, False]
    assert not mentions("十二灰", "二灰")


@pytest.mark.parametrize(("name_above", "aquiclude"), [("奥灰", 40), ("本溪组灰岩", 55)])
def test_an_aquifer_is_found_by_any_spelling_and_goes_on_below_its_name(name_above, aquiclude):
    layers = [
        ("黄土", 10, ""),
        ("中砂岩", 5, "直罗组"),
        ("细砂岩", 15, ""),
        ("泥岩", 70, ""),
        ("煤", 4, "6煤"),
    ]
    layers += [("泥岩", 40, ""), ("石灰岩", 15, name_above), ("石灰岩", 30, "奥陶系灰岩")]
    logs = pd.DataFrame(layers, columns=["岩性", "层厚", "标志层名称"]).assign(孔号="A")
    with pytest.warns(geohazard.GeohazardWarning, match="No collar"):
        found = geohazard.factors(logs, seam="6煤", aquifer="奥陶系灰岩", roof_aquifer="直罗组").table
    assert found[["roof_thickness_m", "aquiclude_thickness_m"]].iloc[0].tolist() == [70, aquiclude]
