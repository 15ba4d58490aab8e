"""Rows become holes without averaging, and whatever could make a map too safe is asked about."""

import numpy as np
import pandas as pd
import pytest

from geohazard.errors import InputError, OpenQuestions
from geohazard.io.points import read_points
from geohazard.io.table import read_table
from geohazard.study.holes.checking import check_holes
from geohazard.study.holes.column import governing_rows
from geohazard.terms.questions import asking

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.DataWarning")

NEEDED = [
    "aquiclude_thickness",
    "water_pressure",
    "water_level",
    "water_depth",
    "seam_floor_elevation",
    "collar_elevation",
    "mining_depth",
    "seam_dip",
    "floor_damage_depth",
    "unit_inflow",
    "water_class",
    "mining_height",
    "roof_thickness",
]
STEP = np.arange(12)
LEVEL, THICKNESS = 380.0 + STEP % 5, 40.0 + STEP


def mine(**columns):
    base = {
        "borehole": [f"K{n}" for n in STEP],
        "easting": 37432000 + 300 * STEP,
        "northing": 4310000 + STEP % 3 * 400,
    }
    base |= {
        "collar_elevation": 410.0 + STEP,
        "seam_floor_elevation": -40.0 - STEP,
        "aquiclude_thickness": THICKNESS,
    }
    return pd.DataFrame(base | columns)


def check(frame, answers=None, only=None, ledger=None):
    with asking(answers):
        points = read_points(frame.reset_index(drop=True), allow_missing=True)
        return check_holes(points, NEEDED, only, None if ledger is None else read_table(ledger))


def values(frame, key, *args, **settings):
    return check(frame, *args, **settings).points.table.values(key)


def asked(frame, **settings):
    with pytest.raises(OpenQuestions) as stop:
        check(frame, **settings)
    return [question.id for question in stop.value.questions]


@pytest.mark.parametrize(
    ("header", "dates"),
    [
        ("观测日期", ["2019-07-15", "2023-08-15", "2025-01-15"]),
        ("期次", ["2019年7月", "2023年8月", "2025年1月"]),
        ("campaign", [2019, 2023, 2025]),
        ("read on", ["15/07/2019", "15/08/2023", "15/01/2025"]),
        ("date", [43661, 45153, 45672]),
        ("when", ["15 Jul 2019", "August 15, 2023", "Jan 2025"]),
        ("t", [20190715, 20230815, 20250115]),
    ],
)
def test_the_highest_level_of_the_last_three_years_counts(header, dates):
    rows = [
        mine(water_level=LEVEL + rise, **{header: date})
        for date, rise in zip(dates, (20, 0, -30), strict=True)
    ]
    holes = check(pd.concat(rows).sample(frac=1, random_state=0))
    np.testing.assert_array_equal(holes.points.table.numbers("water_level"), LEVEL)
    assert len(holes.ledger) == 36
    assert set(holes.ledger.query("governs")["date"].dt.year) == {2023}


def test_no_hole_loses_its_level_to_the_dates_of_others():
    old, new = mine(water_level=LEVEL, date="2015-01-01"), mine(water_level=LEVEL - 9, date="2024-05-01")
    new.loc[1, "date"], new.loc[2, "date"] = "2204-05-01", "2094-05-01"
    found = values(pd.concat([old, new[1:]]), "water_level")
    np.testing.assert_array_equal(found, LEVEL - 9 * (STEP > 2))


def test_undated_rows_give_the_least_favourable_of_each_quantity():
    wet = mine(water_depth=30.0, unit_inflow=0.1, water_class="强", season="wet")
    dry = mine(water_depth=55.0, unit_inflow=2.0, water_class="弱", season="dry")
    table = check(pd.concat([dry, wet])).points.table
    assert (set(table.numbers("water_depth")), set(table.numbers("unit_inflow"))) == ({30}, {2})
    assert set(table.labels("water_class")) == {"强"}


def test_a_ledger_may_be_another_table_long_or_wide():
    names = [f"k{n}" for n in STEP]
    long = pd.concat(
        pd.DataFrame({"孔号": names, "日期": d, "水位标高": LEVEL - f})
        for d, f in (("2024-1", 5), ("2024-8", 0))
    )
    wide = pd.DataFrame(
        {"孔号": names, "2018年水位标高": LEVEL + 9, "2023年水位标高": LEVEL, "2024年水位标高": LEVEL - 5}
    )
    for ledger in (long, wide):
        np.testing.assert_array_equal(
            values(mine(water_level=LEVEL - 2), "water_level", ledger=ledger), LEVEL
        )
    np.testing.assert_array_equal(values(mine().join(wide.iloc[:, 1:]), "water_level"), LEVEL)
    bare = pd.DataFrame({"孔号": [*names[:-1], "K99"], "1月": 35.0, "2月": 31.0})
    assert asked(mine(), ledger=bare) == ["unknown_holes:DataFrame", "ledger_holds:DataFrame"]
    answers = {"unknown_holes": "skip", "ledger_holds": "water_depth"}
    np.testing.assert_array_equal(values(mine(), "water_depth", answers, ledger=bare), [31] * 11 + [np.nan])


@pytest.mark.parametrize(
    ("header", "names"), [("煤层", ["5煤", "9煤"]), ("target", ["upper", "lower"]), ("组", [5, 9])]
)
def test_several_seams_are_asked_about_whatever_the_column_is_called(header, names):
    upper = mine(**{header: names[0], "aquiclude_thickness": THICKNESS + 60})
    both = pd.concat([upper, mine(**{header: names[1]})])
    assert asked(both) == [f"which_layer:{header}"]
    for answer, more in ((names[0], 60), (names[1], 0), ("worst", 0)):
        np.testing.assert_array_equal(
            values(both, "aquiclude_thickness", {"which_layer": answer}), THICKNESS + more
        )


def test_a_test_without_coordinates_counts_at_its_hole():
    again = pd.DataFrame({"borehole": ["k3"], "unit_inflow": [13.5]})
    holes = check(pd.concat([mine(unit_inflow=0.08), again]))
    assert (holes.points.table.numbers("unit_inflow")[3], holes.hole_of_row[-1], len(holes.points)) == (
        13.5,
        3,
        12,
    )
    nameless = pd.concat([mine(unit_inflow=0.08), again.assign(borehole=None)])
    assert asked(nameless) == ["nameless_rows:DataFrame"]
    assert values(nameless, "unit_inflow", {"nameless_rows": "above"})[-1] == 13.5


def test_a_name_that_is_nearly_a_holes_is_asked_about():
    frame = pd.concat([mine(unit_inflow=0.08), pd.DataFrame({"borehole": ["K-03"], "unit_inflow": [13.5]})])
    assert asked(frame) == ["similar_names:DataFrame"]
    assert values(frame, "unit_inflow", {"similar_names": "same"})[3] == 13.5
    assert len(check(frame, {"similar_names": "other"}).points) == 13


def test_a_ledger_may_have_a_column_for_each_hole():
    ledger = pd.DataFrame([LEVEL + 9, LEVEL, LEVEL - 5], columns=mine()["borehole"].tolist())
    ledger["日期"] = ["2015-08-01", "2024-08-01", "2025-01-01"]
    found = values(mine(), "water_level", {"ledger_holds": "water_level"}, ledger=ledger)
    np.testing.assert_array_equal(found, LEVEL)


def test_a_column_that_claims_the_extreme_is_not_passed_over():
    frame = mine(水位标高=LEVEL - 20, 最高水位标高=np.where(STEP < 6, LEVEL, np.nan), 太灰水位标高=LEVEL + 9)
    assert (
        asked(frame)
        == asked(mine(water_pressure=2, 最高水位=LEVEL))[:1]
        == ["resembles:water_level:DataFrame"]
    )
    np.testing.assert_array_equal(
        values(frame, "water_level", {"resembles": "worst"}), LEVEL - 20 * (STEP >= 6)
    )


def test_caved_top_coal_counts_as_mined():
    assert set(values(mine(采高=2.5, 放煤高度=3), "mining_height")) == {5.5}
    assert set(values(mine(采高=2.5, 放煤高度=3), "mining_height", {"top_coal": "total"})) == {2.5}
    assert set(values(mine(采高=2.5, 煤厚=7, 采煤方法=["综放", "综采"] * 6), "mining_height")) == {7, 2.5}
    assert asked(mine(采高=2.5, 采煤方法="综放")) == ["top_coal:采高"]


def test_swapped_levels_and_seams_are_asked_about():
    assert asked(mine(seam_floor_elevation=LEVEL, 水位标高=-40.0 - STEP)) == ["water_far_below:水位标高"]


def test_slips_that_many_holes_share_are_found():
    third = STEP % 3 == 0
    np.testing.assert_array_equal(
        np.isnan(values(mine(水位标高=np.where(third, -99, STEP + 5)), "water_level")), third
    )
    assert asked(mine(水位标高=np.where(third, 410 + STEP - LEVEL, LEVEL))) == [
        "surprising:water_level:group"
    ]
    assert asked(mine(aquiclude_thickness=THICKNESS * np.where(third, 10, 1))) == [
        "surprising:aquiclude_thickness:group"
    ]


def test_an_aquifer_is_picked_in_all_its_spellings():
    frame = mine(unit_inflow=1.0, aquifer=["奥灰", "奥陶系灰岩", "奥陶纪灰岩含水层", "太灰"] * 3)
    assert len(check(frame, only={"aquifer": "奥灰"}).points) == 9
    frame["aquifer"] = ["Ordovician", "Ordovician limestone", None, "L1"] * 3
    only = {"aquifer": "Ordovician"}
    assert asked(frame, only=only) == ["same_layer:Ordovician:Ordovician_limestone", "unlabelled:Ordovician"]
    assert len(check(frame, {"same_layer": "yes", "unlabelled": "no"}, only).points) == 6


def test_the_order_of_the_rows_changes_nothing():
    frame = pd.concat([mine(unit_inflow=0.5, remark="a"), mine(unit_inflow=STEP / 7 + 0.1, remark="b")[:3]])
    first, shuffled = check(frame), frame.sample(frac=1, random_state=1)
    second = check(shuffled)
    pd.testing.assert_frame_equal(first.points.table.frame, second.points.table.frame)
    assert list(second.points.table.names()[second.hole_of_row]) == list(shuffled["borehole"])


@pytest.mark.parametrize(("header", "sign"), [("静止水位(m)", 1), ("静水位", -1), ("Water level (m)", 1)])
def test_depths_headed_as_a_level_are_asked_about(header, sign):
    depth = 410 + STEP - LEVEL
    frame = mine(**{header: sign * depth})
    assert asked(frame)[0].startswith("level_or_depth:")
    np.testing.assert_array_equal(values(frame, "water_depth", {"level_or_depth": "depth"}), depth)
    np.testing.assert_array_equal(values(mine(**{header: LEVEL}), "water_level"), LEVEL)
    np.testing.assert_array_equal(values(mine(水位标高=depth), "water_level"), depth)


def test_depths_must_agree_with_the_elevations():
    frame = mine(water_level=LEVEL, 埋深=410 + STEP - LEVEL)
    assert asked(frame) == ["depth_of:埋深"]
    assert np.isnan(values(frame, "mining_depth", {"depth_of": "water"})).all()
    frame = mine(mining_depth=450.0 + 2 * STEP)
    frame.loc[4, "seam_floor_elevation"] = 44
    assert "seam_depth:mining_depth" in asked(frame)
    assert values(frame, "seam_floor_elevation", {"seam_depth": "deeper"})[4] == -44


def test_no_bed_lies_above_the_ground():
    assert asked(mine(roof_thickness=900)) == ["roof_above_collar"]
    with pytest.raises(InputError, match="minus sign"):
        check(mine(collar_elevation=-45))


def test_the_dip_of_a_hole_is_not_the_seams():
    assert np.isnan(values(mine(Dip=85, Azimuth=120), "seam_dip")).all()
    assert np.isnan(values(mine(Dip=-90), "seam_dip")).all()
    assert asked(mine(倾角=60)) == ["dip_of:倾角"]
    assert set(values(mine(倾角=8), "seam_dip")) == {8}


def test_a_rate_and_a_drawdown_give_the_unit_inflow():
    np.testing.assert_allclose(values(mine(Q=22.0, drawdown=20), "unit_inflow"), 1.1)
    np.testing.assert_allclose(values(mine(**{"涌水量(m3/h)": 72, "降深": 20}), "unit_inflow"), 1)
    np.testing.assert_allclose(values(mine(Q=22.0, q=0.9, drawdown=20), "unit_inflow"), 0.9)
    np.testing.assert_allclose(values(mine(Q=0.9), "unit_inflow"), 0.9)


@pytest.mark.parametrize("key", ["water_level", "water_pressure", "mining_height", "unit_inflow"])
def test_a_zero_is_no_measurement_until_confirmed(key):
    frame = mine(**{key: np.where(STEP == 2, 0, LEVEL if key == "water_level" else 3)})
    assert np.flatnonzero(np.isnan(values(frame, key))).tolist() == [2]
    assert values(frame, key, {"zero": "measured"})[2] == 0


def test_zeros_at_sea_level_count_and_many_dry_holes_are_asked_about():
    assert values(mine(水位标高=STEP - 5.0), "water_level")[5] == 0
    assert asked(mine(unit_inflow=STEP % 2)) == ["zero:unit_inflow"]


def test_a_surprise_counts_in_full_only_on_the_dangerous_side():
    def with_thickness(value):
        return mine(aquiclude_thickness=np.where(STEP == 7, value, THICKNESS))

    assert asked(with_thickness(470)) == ["surprising:aquiclude_thickness:K7:470"]
    assert values(with_thickness(470), "aquiclude_thickness", {"surprising": "right"})[7] == 470
    assert np.isnan(values(with_thickness(200), "aquiclude_thickness")[7])
    assert values(with_thickness(4.7), "aquiclude_thickness")[7] == 4.7


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("mining_hei", "mining_height"),
        ("平均采高/m", "mining_height"),
        ("底板破坏深度(注水法)", "floor_damage_depth"),
        ("底板破", "floor_damage_depth"),
        ("Water presure", "water_pressure"),
    ],
)
def test_an_unused_column_that_resembles_an_absent_term_is_asked_about(header, key):
    assert asked(mine(**{header: 6.0})) == [f"resembles:{key}:DataFrame"]
    assert set(values(mine(**{header: 6.0}), key, {"resembles": header})) == {6}
    assert set(values(mine(**{header: 6.0, key: 3.0}), key)) == {3}


def test_a_ledger_without_water_is_refused():
    with pytest.raises(InputError, match="needs a water level"):
        check(mine(), ledger=pd.DataFrame({"孔号": ["K1"], "水温": [12]}))


def test_kriging_takes_one_dated_row_of_each_hole_and_all_plain_repeats():
    rows = [
        mine(water_level=LEVEL + rise, v=rise, date=year) for year, rise in ((2015, 9), (2024, 0), (2025, -9))
    ]
    points = read_points(pd.concat(rows))
    np.testing.assert_array_equal(governing_rows(points, "water_level").table.numbers("water_level"), LEVEL)
    with pytest.raises(OpenQuestions, match="repeated:v=high"):
        governing_rows(points, "v")
    assert len(governing_rows(read_points(pd.concat(rows).drop(columns="date")), "v")) == 36
