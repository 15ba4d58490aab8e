import math

import pytest

from geohazard.errors import InputError
from geohazard.terms.rocks import load_rocks

ROCKS = load_rocks()


@pytest.mark.parametrize(
    ("score", "names"),
    [
        (1, ["泥岩", "粉砂质泥岩", "深灰色炭质泥岩", "泥岩夹细砂岩", "Silty mudstone", "mudstone with coal"]),
        (1.5, ["砂质泥岩", "灰绿色砂质泥岩", "Sandy Mudstone"]),
        (2, ["粉砂岩", "泥质粉砂岩", "muddy siltstone"]),
        (
            3,
            [
                "细粒砂岩",
                "细砂岩",
                "中细粒砂岩",
                "细粒长石砂岩",
                "灰白色，细砂岩，泥质胶结",
                "Sandstone, fine-grained",
            ],
        ),
        (4, ["中粒砂岩", "中砂岩", "中风化中砂岩", "Medium-Grained Sandstone", "fine to medium sandstone"]),
        (5, ["粗粒砂岩", "含砾粗砂岩", "coarse_sandstone"]),
        (6, ["砾岩", "砂砾岩", "conglomerates"]),
    ],
)
def test_scores_of_table_3(score, names):
    assert [ROCKS.rock(name).score for name in names] == [score] * len(names)


@pytest.mark.parametrize(
    ("group", "names"),
    [
        ("coal", ["煤", "6煤", "5-2煤层", "煤3上", "Seam 5", "No. 5 coal"]),
        ("limestone", ["石灰岩", "奥灰", "L8灰岩", "Ordovician limestone"]),
        ("cover", ["黄土", "黄土、断层", "风积沙", "细砂", "砂质黏土", "sandy clay"]),
        ("other", ["凝灰岩", "煤矸石", "角砾岩"]),
        ("sandstone", ["砂岩", "中风化砂岩"]),
    ],
)
def test_rocks_without_a_score(group, names):
    assert {(ROCKS.rock(name).group, math.isnan(ROCKS.rock(name).score)) for name in names} == {(group, True)}


@pytest.mark.parametrize(
    "name", ["", "砂质板岩", "砂泥岩互层", "sandstone and mudstone", "charcoal", "sandstnoe"]
)
def test_unknown_names_are_not_guessed(name):
    assert ROCKS.rock(name) is None


def test_degrees_of_table_2():
    words = [
        "弱",
        "中等风化",
        "强风化",
        "Ⅲ",
        "Moderately weathered",
        "2",
        "未风化",
        "unweathered",
        "中-强",
        "wet",
    ]
    assert [ROCKS.weathering(word) for word in words] == [1, 2, 3, 3, 2, 2, 0, 0, 2.5, None]


def test_degrees_within_a_name():
    names = ["强风化细砂岩", "slightly weathered siltstone", "未风化泥岩", "unweathered mudstone", "中砂岩"]
    assert [ROCKS.weathering_in(name) for name in names] == [3, 1, 0, None, None]
    assert math.isnan(ROCKS.weathering_in("风化细砂岩"))


def test_a_users_table_adds_and_overrides(tmp_path):
    path = tmp_path / "rocks.toml"
    path.write_text(
        '[rocks.mudstone]\nnames = ["砂质泥岩"]\n'
        '[rocks.mixed]\ngroup = "mudstone"\nscore = 2.5\nnames = ["互层"]',
        "utf-8",
    )
    assert [load_rocks(path).rock(name).score for name in ("砂质泥岩", "互层", "砂泥岩互层", "泥岩")] == [
        1,
        2.5,
        2.5,
        1,
    ]
    path.write_text('[rocks.slate]\nnames = ["slate"]')
    with pytest.raises(InputError, match="'slate' needs a group"):
        load_rocks(path)
