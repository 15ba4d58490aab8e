"""Logs as they are really kept give the right depths, or a question."""

import warnings

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard.errors import InputError, OpenQuestions

FROM_TO = """hole,from,to,lithology
A,0,10,soil
A,10,100,sandstone
A,100,104,coal
A,104,144,mudstone
A,144,160,limestone
"""
FLOOR = {"seam": "coal", "aquifer": "limestone"}


@pytest.fixture
def factors(save):
    def run(logs, collars=None, **settings):
        logs = save(logs, "logs.csv") if isinstance(logs, str) else logs
        collars = None if collars is None else save(collars)
        return geohazard.factors(logs, collars=collars, **{"seam": "5煤"} | settings).table

    return run


def asked(call, *arguments, **settings):
    with pytest.raises(OpenQuestions) as raised:
        call(*arguments, **settings)
    return [question.id for question in raised.value.questions]


def listed(hole, top, numbers=(4, 3, 2, 1), step=1, bottom="泥岩"):
    layers = [f"{top},1", "粉砂岩,299", "5煤,5", f"{bottom},20"][::step]
    return "".join(f"{hole},{number},{layer}\n" for number, layer in zip(numbers, layers, strict=True))


def test_logs_numbered_from_the_bottom_follow_their_neighbours(factors):
    header = "孔号,序号,名称,厚度/m\n"
    logs = header + listed("A", "表土") + listed("B", "腐殖土") + listed("C", "细砂岩")
    assert list(factors(logs)["mining_depth_m"]) == [305] * 3
    assert asked(factors, header + listed("C", "细砂岩")) == ["log_order:numbers_fall"]
    assert asked(factors, logs + listed("D", "细砂岩", (1, 2, 3, 4))) == ["log_order:numbers_rise"]
    assert asked(factors, logs + listed("D", "细砂岩", bottom="黏土")) == ["log_order:D"]
    assert asked(factors, header + listed("A", "表土"), order="bottom-up")[0] == "log_order:A"


def test_seams_lie_in_one_order_in_every_hole(factors):
    layers = ["细砂岩,50", "3煤,2", "泥岩,100", "5煤,4", "黏土,10"]
    rows = [f"A,{row}" for row in ["黄土,5", *layers[:-1]]] + [f"B,{row}" for row in layers]
    rows += [f"C,{row}" for row in layers[-2::-1]]
    assert list(factors("\n".join(["孔号,岩性,层厚", *rows]))["mining_depth_m"]) == [161, 156, 156]


def test_a_merged_layer_counts_once(factors, save_book):
    rows = [["孔号", "层厚", "岩性", "描述"], ["A", 10, "黄土"], ["A", 3, "5煤"], ["A", 40, "泥岩", "深灰"]]
    rows += [[None, None, None, "含植物化石"], ["A", 10, "灰岩"]]
    book = save_book({"柱状": rows}, merge=["A4:A5", "B4:B5", "C4:C5"])
    assert factors(book, aquifer="灰岩")["aquiclude_thickness_m"][0] == 40
    rows[4][2] = "砂岩"
    with pytest.raises(InputError, match=r"row 5.*merged cell serves several layers"):
        factors(save_book({"柱状": rows}, merge=["B4:B5"]))


def test_holes_are_never_stacked(factors):
    first, second = ["10,黄土", "100,细砂岩", "3,5煤"], ["20,黄土", "200,细砂岩", "40,灰岩"]
    rows = [f"A,{row}" for row in first] + [f"B,{row}" for row in second]
    found = factors("\n".join(["工程代号,层厚,岩性", *rows]), aquifer="灰岩")
    assert list(found["borehole"]) == ["A", "B"] and "aquiclude_thickness_m" not in found
    assert asked(factors, "\n".join(["层厚,岩性", *first, *second])) == ["log_soil:logs"]
    assert asked(factors, "\n".join(["孔号,层厚,岩性", *rows[:3], *rows[:3]])) == ["log_soil:A"]
    by_age = ["Q,10,黄土", "Q,5,黏土", "J,100,细砂岩", "J,3,5煤"]
    assert list(factors("\n".join(["时代,层厚,岩性", *by_age]))["mining_depth_m"]) == [118]


@pytest.mark.parametrize("title", ["All depths in feet", "units,ft,,"])
def test_feet_in_the_title(factors, title):
    assert factors(f"{title}\n{FROM_TO}", **FLOOR)["aquiclude_thickness_m"][0] == pytest.approx(12.192)


def test_a_plain_depth_is_whichever_adds_up(factors):
    tops = "hole,depth,lithology\nA,0,soil\nA,10,sandstone\nA,100,coal\nA,104,mudstone\nA,144,limestone\n"
    assert factors(tops, **FLOOR).loc[0, ["seam_thickness_m", "aquiclude_thickness_m"]].tolist() == [4, 40]
    part = tops.replace("A,0,soil\n", "")
    assert asked(factors, part, **FLOOR) == ["log_depth:depth"]
    assert factors(part, **FLOOR, answers={"log_depth": "top"})["seam_thickness_m"][0] == 4
    with pytest.raises(InputError, match=r"no factor.*no base"):
        factors(tops.partition("A,104")[0], seam="coal")


def test_a_mistyped_base_is_not_sorted_away(factors):
    logs = "孔号,层底深度,岩性\nA,10,黄土\nA,100,细砂岩\nA,104,5煤\nA,1440,泥岩\nA,160,灰岩\nA,190,泥岩\n"
    assert asked(factors, logs, aquifer="灰岩") == ["log_sorting:logs.csv"]


@pytest.mark.parametrize(
    ("header", "cells", "answers"),
    [("Azimuth,Dip", "90,-45", {}), ("天顶角", "45", {}), ("方位角,倾角", "90,45", {"hole_dip": "down"})],
)
def test_an_inclined_hole_gives_vertical_depths(factors, header, cells, answers):
    collars = f"HoleID,RL,{header}\nA,1000,{cells}\n"
    row = factors(FROM_TO, collars, **FLOOR, answers=answers).iloc[0]
    assert [row["aquiclude_thickness_m"], row["seam_floor_elevation_m"]] == pytest.approx(
        [28.28, 926.46], abs=0.01
    )
    if answers:
        assert asked(factors, FROM_TO, collars, **FLOOR) == ["hole_dip"]


def test_a_seams_dip_tilts_no_hole_and_an_upward_hole_gives_nothing(factors):
    assert factors(FROM_TO, "hole,RL,倾角\nA,1000,82\n", **FLOOR)["aquiclude_thickness_m"][0] == 40
    both = FROM_TO + FROM_TO.partition("\n")[2].replace("A,", "B,")
    found = factors(both, "hole,RL,azimuth,dip\nA,1000,0,-90\nB,1000,0,30\n", **FLOOR)
    np.testing.assert_array_equal(found["aquiclude_thickness_m"], [40, np.nan])


def test_oxidised_coal_at_depth_is_not_the_weathered_bedrock(factors):
    found = factors("孔号,层厚,岩性\nA,20,黄土\nA,130,细砂岩\nA,2,风化煤\nA,6,5煤\n")
    assert found["mining_depth_m"][0] == 158 and not {"roof_thickness_m", "weathered_thickness_m"} & set(
        found
    )


@pytest.mark.parametrize(
    ("grades", "is_asked"), [("III II I", True), ("3 2 1", True), ("IV II I", False), ("W3 W2 W1", False)]
)
def test_the_first_grade_may_be_fresh(factors, grades, is_asked):
    upper, lower, first = grades.split()
    logs = "hole,from,to,lithology,weathering grade\nA,0,5,soil,\n"
    logs += f"A,5,15,siltstone,{upper}\nA,15,25,siltstone,{lower}\nA,25,100,siltstone,{first}\n"
    logs += f"A,100,104,coal,{first}\n"
    if is_asked:
        assert asked(factors, logs, seam="coal") == ["log_grades"]
        assert factors(logs, seam="coal", answers={"log_grades": "weak"})["roof_thickness_m"][0] == 0
    found = factors(logs, seam="coal", answers={"log_grades": "isrm"} if is_asked else None)
    assert found.loc[0, ["weathered_thickness_m", "roof_thickness_m"]].tolist() == [20, 75]


def test_medium_is_a_grain_size_only_where_it_says_so(factors):
    names = [
        "Fine grained medium bedded SANDSTONE",
        "Medium strong grey SANDSTONE",
        "fine to medium sandstone",
    ]
    rows = [f"{hole},5,25,{name},strong" for hole, name in zip("ABC", names, strict=True)]
    found = factors("\n".join(["hole,from,to,lithology,weathering", *rows]), seam=None)
    np.testing.assert_array_equal(found["lithology_index"], [3, np.nan, 4])


def test_logs_side_by_side(factors):
    rows = "黄土,10,{B}黄土,20\n{A}细砂岩,100,{B}细砂岩,200\n{A}5煤,3,{B}泥岩,7\n{gap},,{B}5煤,5\n"
    named = "孔号,岩性,厚度,孔号,岩性,厚度\nA," + rows.format(A="A,", B="B,", gap=",")
    assert list(factors(named)["mining_depth_m"]) == [113, 232]
    bare = "岩性,厚度,岩性,厚度\n" + rows.format(A="", B="", gap="")
    with pytest.raises(InputError, match="side by side"):
        factors(bare)


def test_a_blank_thickness_follows_from_the_depths(factors):
    logs = "孔号,岩性,深度,厚度\nA,黄土,10,10\nA,细砂岩,,100\nA,5煤,113,\nA,泥岩,130,\n"
    assert factors(logs).loc[0, ["mining_depth_m", "seam_thickness_m"]].tolist() == [113, 3]


def test_a_hole_given_twice_is_read_once_or_refused(factors, save, save_book):
    rows = [["名称", "厚度"], ["黄土", 10], ["细砂岩", 100], ["5煤", 3]]
    folder = save("\n".join(f"{name},{thickness}" for name, thickness in rows), "logs/A.csv").parent
    save_book({"Sheet1": rows}, "logs/A.xlsx")
    assert list(factors(folder)["mining_depth_m"]) == [113]
    save_book({"Sheet1": [*rows, ["泥岩", 9]]}, "logs/A.xlsx")
    with pytest.raises(InputError, match="given twice"):
        factors(folder)


def test_a_gap_below_the_roof_aquifer_is_no_protection(factors):
    logs = "hole,from,to,lithology\nA,0,40,conglomerate\nA,70,100,mudstone\nA,100,104,coal\n"
    assert factors(logs, seam="coal", roof_aquifer="conglomerate")["roof_thickness_m"][0] == 30


def test_one_note_for_one_cause(factors, save):
    for hole in range(19):
        folder = save("钻孔柱状表\n岩性,厚度\n黄土,10\n5煤,3\n", f"logs/K{hole}.csv").parent
    with warnings.catch_warnings(record=True, action="always") as raised:
        factors(folder)
    assert sum("header is in row 2" in str(warning.message) for warning in raised) == 1


def drilled(random):
    """Six holes through two seams to a limestone. The first begins with soil, and the others may not."""
    for hole in range(6):
        rocks = ["黄土"] * (hole == 0 or random.random() < 0.6)
        for bed in ("3煤", "5煤", "灰岩"):
            rocks += [*random.choice(["泥岩", "细砂岩", "粉砂岩"], random.integers(1, 4)), bed]
        thickness = random.uniform(1, 60, len(rocks)).round(2)
        base = thickness.cumsum().round(2)
        yield pd.DataFrame(
            {
                "孔号": f"K{hole}",
                "岩性": rocks,
                "层厚": thickness,
                "层顶深度": (base - thickness).round(2),
                "层底深度": base,
            }
        )


@pytest.mark.parametrize("seed", range(30))
def test_any_layout_gives_the_true_depths_unasked(factors, seed):
    random = np.random.default_rng(seed)
    holes = list(drilled(random))
    layouts = [["层厚"], ["层底深度"], ["层顶深度"], ["层厚", "层底深度"], ["层厚", "层顶深度"]]
    kept, tables = layouts[seed % 5], []
    for hole in holes:
        rows = hole[["孔号", "岩性", *kept]].assign(序号=np.arange(len(hole))[:: random.choice([1, -1])] + 1)
        if len(kept) == 2:
            rows.loc[random.integers(1, len(rows) - 2), kept[0]] = np.nan
        tables.append(rows[:: random.choice([1, -1])])
    logs = pd.concat(tables, ignore_index=True)
    if random.random() < 0.5:
        logs = logs.rename(columns={"层顶深度": "深度", "层底深度": "深度"})
    found = factors(logs, aquifer="灰岩")
    floors = np.array([hole.loc[hole["岩性"] == "5煤", "层底深度"].item() for hole in holes])
    np.testing.assert_allclose(found["mining_depth_m"], floors)
    np.testing.assert_allclose(
        found["aquiclude_thickness_m"], [h["层顶深度"].iloc[-1] for h in holes] - floors
    )


def test_a_table_of_seams_and_aquifers_alone(factors):
    logs = "孔号,岩性,层底深度,层厚\nA,砾岩,40,30\nA,5煤,104,4\nA,灰岩,160,16\n"
    found = factors(logs, aquifer="灰岩", roof_aquifer="砾岩")
    assert found.loc[0, ["roof_thickness_m", "aquiclude_thickness_m"]].tolist() == [60, 40]


def test_a_log_is_no_longer_than_its_hole(factors):
    logs = "孔号,岩性,层厚\nA,黄土,100\nA,5煤,4\nA,泥岩,400\nA,灰岩,16\n"
    assert asked(factors, logs, "孔号,终孔深度\nA,160\n") == ["log_length"]
    assert factors(logs.replace("400", "40"), "孔号,终孔深度\nA,160\n")["mining_depth_m"][0] == 104


@pytest.mark.parametrize("columns", [["层厚", "层底深度"], ["层厚", "层顶深度", "层底深度"]], ids=len)
def test_no_mistyped_number_gives_safer_factors_unasked(factors, columns):
    random = np.random.default_rng(7)
    logs = pd.concat(drilled(random), ignore_index=True)[["孔号", "岩性", *columns]]
    true = factors(logs, aquifer="灰岩")
    for _trial in range(25):
        slipped = logs.copy()
        slipped.loc[random.integers(len(logs)), random.choice(columns)] *= random.choice([0.1, 0.8, 1.3, 10])
        try:
            found = factors(slipped, aquifer="灰岩")
        except InputError:
            continue
        assert not (found["aquiclude_thickness_m"] > true["aquiclude_thickness_m"] + 0.5).any()
        assert not (
            found[["seam_thickness_m", "mining_depth_m"]] < true[["seam_thickness_m", "mining_depth_m"]] - 0.5
        ).any(axis=None)


@pytest.mark.parametrize(
    ("rock", "sound"),
    [
        (rock, 20)
        for rock in ("断层角砾岩", "破碎带", "陷落柱充填物", "无充填溶洞", "泥岩(断层带)", "Fault gouge")
    ]
    + [("泥岩", 55), ("泥岩；未见断层", 55)],
)
def test_protection_ends_at_broken_ground(factors, rock, sound):
    side = ["泥岩,20", f"{rock},5", "泥岩,30"]
    layers = ["黄土,10", "中砂岩,10", *side[::-1], "5煤,4", *side, "奥灰,9"]
    found = factors("\n".join(["岩性,层厚", *layers]), aquifer="奥灰", roof_aquifer="中砂岩")
    assert list(found.loc[0, ["aquiclude_thickness_m", "roof_thickness_m"]]) == [sound, sound]


@pytest.mark.parametrize("header", ["层厚,真厚", "视厚/m,真厚度/m", "thickness,true thickness"])
def test_depths_follow_the_hole_and_thicknesses_the_beds(factors, header):
    logs = f"岩性,{header}\n黄土,10,\n中砂岩,10,8\n泥岩,50,40\n5煤,5,4\n泥岩,40,32\n奥灰,10,8"
    found = factors(logs, aquifer="奥灰", roof_aquifer="中砂岩")
    keys = ["mining_depth_m", "roof_thickness_m", "seam_thickness_m", "aquiclude_thickness_m"]
    assert list(found.loc[0, keys]) == [75, 40, 4, 32]
