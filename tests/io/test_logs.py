from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard.errors import DataWarning, InputError
from geohazard.terms.vocabulary import recognise

# Rock, thickness, weathering, core recovery, bed.
LOG = [
    ("黄土", 40, "", "", ""),
    ("灰黄色粗粒砂岩", 6, "强", "60%", ""),
    ("粉砂岩", 4, "中等", "80%", ""),
    ("粉砂质泥岩", 10, "弱", "90%", ""),
    ("中砂岩", 100, "", "", ""),
    ("5煤", 4, "", "", ""),
    ("泥岩", 20, "", "", ""),
    ("细砂岩", 15, "", "", ""),
    ("粉砂岩", 10, "", "", ""),
    ("灰岩", 5, "", "", ""),
    ("灰岩", 30, "", "", "奥灰"),
]
BY_HAND = {
    "weathered_thickness_m": 20,
    "core_recovery": (6 * 0.6 + 4 * 0.8 + 10 * 0.9) / 20,
    "weathering": (6 * 3 + 4 * 2 + 10 * 1) / 20,
    "lithology_index": (6 * 5 + 4 * 2 + 10 * 1) / 20,
    "surface_elevation_m": 1160,
    "sand_ratio": 0.5,
    "mining_depth_m": 164,
    "seam_thickness_m": 4,
    "seam_floor_elevation_m": 1036,
    "roof_thickness_m": 100,
    "aquiclude_thickness_m": 50,
    "sandstone_share": 0.5,
    "mudstone_share": 0.4,
    "limestone_share": 0.1,
}
COLLARS = "孔号,X,Y,孔口标高\nBK-1,4310000,37432000,1200\nBK-10,4310500,37432900,1300\n"


def log(*depths, hole="BK-1"):
    frame = pd.DataFrame(LOG, columns=["岩性", "层厚", "风化程度", "岩芯采取率", "层位"]).astype(
        {"层厚": float}
    )
    frame["层底深度"] = frame["层厚"].cumsum()
    frame["层顶深度"] = frame["层底深度"] - frame["层厚"]
    frame = frame.drop(
        columns=list({"层厚", "层底深度", "层顶深度"} - set(depths or ["层顶深度", "层底深度"]))
    )
    return frame.assign(孔号=hole) if hole else frame


@pytest.fixture
def factors(save, tmp_path):
    def run(logs, **settings):
        if isinstance(logs, pd.DataFrame):
            logs = save(logs.to_csv(index=False), "logs.csv", "gbk")
        settings = {"collars": save(COLLARS), "seam": "5号煤层", "aquifer": "奥灰"} | settings
        run.result = geohazard.factors(logs, output=tmp_path / "factors.csv", **settings)
        return pd.read_csv(tmp_path / "factors.csv")

    return run


def assert_as_by_hand(row, **changed):
    assert row.reindex(list(BY_HAND)).to_dict() == pytest.approx(BY_HAND | changed, nan_ok=True)


def problems(factors):
    return [tuple(problem.values()) for problem in factors.result["problems"]]


@pytest.mark.parametrize("step", [1, -1], ids=["top-down", "bottom-up"])
@pytest.mark.parametrize(
    "depths", [["层厚"], ["层底深度"], ["层厚", "层底深度"], ["层厚", "层顶深度"], []], ids=str
)
def test_every_layout_gives_the_worked_example(factors, depths, step):
    frame = factors(log(*depths)[::step])
    assert_as_by_hand(frame.iloc[0])
    assert frame.loc[1, list(BY_HAND)].isna().all()
    assert problems(factors) == []


def test_the_sample_mine_as_a_chinese_survey_would_save_it(factors, save):
    sample = Path(__file__).parents[2] / "sample_layers" / "synthetic_mine"
    clean = factors(
        sample / "logs.csv", collars=sample / "boreholes.csv", seam="Seam 5", aquifer="Ordovician"
    )
    logs, holes = pd.read_csv(sample / "logs.csv"), pd.read_csv(sample / "boreholes.csv")
    words = {
        "fine sandstone": "灰白色细粒砂岩",
        "mudstone": "泥岩",
        "Seam 5": "5煤",
        "Ordovician": "奥灰",
        "weak": "弱",
    }
    logs = logs.replace(words).assign(core_recovery=logs["core_recovery"] * 100).drop(columns="top_depth_m")
    logs = logs.rename(
        columns={"bottom_depth_m": "层底深度/m", "core_recovery": "采取率（%）", "rock": "岩性"}
    )
    holes = holes.rename(columns={"borehole": "孔号", "collar_elevation_m": "孔口标高"})
    untidy = factors(
        save(
            f"钻孔柱状表\n{logs[::-1].to_csv(index=False, sep=';', decimal=',')}备注：无", "logs.csv", "gbk"
        ),
        collars=save(holes.to_csv(index=False, sep="\t"), "collars.txt", "utf-16"),
    )
    assert clean[list(BY_HAND)].notna().all(axis=None)
    pd.testing.assert_frame_equal(untidy[list(BY_HAND)], clean[list(BY_HAND)])


def test_the_vocabulary_knows_every_factor():
    assert all(recognise(header).term.column == header for header in BY_HAND)


def test_a_name_on_the_first_layer_only(factors):
    logs = pd.concat([log("层厚", hole=["bk-1"] + [""] * 10), log("层厚", hole=["ＢＫ－10"] + [""] * 10)])
    frame = factors(logs)
    assert_as_by_hand(frame.iloc[1], surface_elevation_m=1260, seam_floor_elevation_m=1136)


def test_a_sheet_for_each_hole(factors, save_book):
    frame = log("层厚", hole=None)
    rows = [list(frame.columns), *frame.to_numpy().tolist()]
    collars = [line.split(",") for line in COLLARS.split()]
    book = save_book({"孔口": collars, "BK-1柱状": rows, "Sheet2": [["孔号：BK-10"], *rows]})
    frame = factors(book, collars=f"{book}|layername=孔口")
    assert list(frame["surface_elevation_m"]) == [1160, 1260]


def test_a_file_for_each_hole(factors, save, tmp_path):
    for name in ("mine_BK-1", "mine_BK-10"):
        path = save(log("层厚", hole=None).to_csv(index=False), f"logs/{name}.csv")
    assert list(factors(path.parent)["surface_elevation_m"]) == [1160, 1260]
    with pytest.raises(InputError, match="never replaces an input"):
        geohazard.factors(path.parent, output=path)


def test_numbering_from_the_bottom_does_not_turn_a_log_over(factors):
    bare = log("层厚")[4:].drop(columns="风化程度")
    with pytest.raises(InputError, match="top down or from the bottom up"):
        factors(bare)
    assert factors(bare[::-1], order="bottom-up")["aquiclude_thickness_m"][0] == 50
    assert factors(bare.assign(**{"序号(从下到上)": range(7, 0, -1)}))["aquiclude_thickness_m"][0] == 50


def test_a_part_of_a_hole_has_no_depth(factors):
    lost = ["surface_elevation_m", "seam_floor_elevation_m", "mining_depth_m"]
    assert_as_by_hand(factors(log("层厚")[1:]).iloc[0], **dict.fromkeys(lost, np.nan))
    assert_as_by_hand(factors(log("层厚", "层底深度")[1:]).iloc[0])


def test_siltstone_as_mudstone(factors):
    assert_as_by_hand(
        factors(log(), siltstone="mudstone").iloc[0], sand_ratio=0.3, sandstone_share=0.3, mudstone_share=0.6
    )


def test_weathering_within_rock_names(factors):
    logs = log()
    logs["岩性"] = logs.pop("风化程度").map(lambda degree: degree and f"{degree}风化") + logs["岩性"]
    assert_as_by_hand(factors(logs).iloc[0])


def test_an_unknown_rock_never_scores_zero(factors, save):
    logs = log().replace({"灰黄色粗粒砂岩": "板岩", "泥岩": "板岩"})
    with pytest.warns(
        DataWarning, match="Unknown rock name: BK-1 40.00–46.00 m '板岩', BK-1 164.00–184.00 m"
    ):
        row = factors(logs).iloc[0]
    lost = ["lithology_index", "sand_ratio", "sandstone_share", "mudstone_share", "limestone_share"]
    assert_as_by_hand(row, **dict.fromkeys(lost, np.nan))
    assert "板岩" in row["log_problems"]
    rocks = save('[rocks.mudstone]\nnames = ["板岩"]', "rocks.toml")
    assert_as_by_hand(factors(logs, rocks=rocks).iloc[0], lithology_index=1.2, sand_ratio=0.2)


def test_a_gap_empties_the_shares_and_is_reported(factors):
    row = factors(log().drop(index=7)).iloc[0]
    assert_as_by_hand(row, sandstone_share=np.nan, mudstone_share=np.nan, limestone_share=np.nan)
    assert problems(factors) == [("BK-1", 184, 199, "Gap in the log", "")]


def test_a_gap_above_the_aquifer_is_no_protection(factors):
    assert factors(log().drop(index=[8, 9]))["aquiclude_thickness_m"][0] == 35


def test_a_mistyped_depth_gives_no_wrong_factor(factors):
    logs = log()
    logs.loc[2, "层底深度"] = 150
    row = factors(logs).iloc[0]
    assert_as_by_hand(row, **dict.fromkeys([*list(BY_HAND)[:6], "roof_thickness_m"], np.nan))
    assert [problem[1:4] for problem in problems(factors)] == [
        (50, 60, "Layers overlap"),
        (60, 150, "Layers overlap"),
    ]


def test_an_old_weathered_surface_is_not_counted(factors):
    logs = log()
    logs.loc[10, "风化程度"] = "强"
    assert_as_by_hand(factors(logs).iloc[0])
    assert problems(factors)[0][1:3] == (214, 244)


def test_a_split_seam_and_a_named_roof_aquifer(factors):
    logs = log("层厚")
    split = pd.concat([logs[:6], logs[6:7].assign(层厚=0.5), logs[5:]])
    row = factors(split, roof_aquifer="粗粒砂岩").iloc[0]
    assert list(row[["seam_thickness_m", "mining_depth_m", "roof_thickness_m"]]) == [8, 168.5, 114]


def test_a_seam_under_several_names(factors):
    other = log(hole="BK-10").replace({"5煤": "5-1煤"})
    frame = factors(pd.concat([log().replace({"细砂岩": "5-1煤"}), other]), seam="5煤，5-1煤")
    assert list(frame["mining_depth_m"]) == [164, 164]


def test_other_seams_are_not_taken_for_it(factors):
    logs = log()
    logs.loc[7, "岩性"] = "15煤"
    assert factors(logs)["mining_depth_m"][0] == 164
    assert "mining_depth_m" not in factors(logs, seam="煤")


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"seam": "6煤"}, "No log has a layer named '6煤'. Did you mean '5煤'"),
        ({}, {"aquifer": "太灰"}, "No log has a layer named '太灰'"),
        ({}, {"aquifer": "中砂岩"}, "lies above the seam.*'roof_aquifer'"),
        ({}, {"seam": None}, "give the setting 'seam'"),
        ({"BK-1": "ZK1"}, {}, "Spell them alike"),
        ({"强": "wet"}, {}, "row 3, column '风化程度': 'wet'"),
        ({6.0: -6.0}, {}, "row 3, column '层厚': '-6'"),
        ({6.0: np.nan}, {}, "row 3.*needs its depth or thickness"),
    ],
)
def test_faults_are_named(factors, change, settings, message):
    with pytest.raises(InputError, match=message):
        factors(log("层厚").replace(change), **settings)
