"""Apply the slips that people make to generated mines, and count the maps that get safer with no question.

python tests/benchmarks/slips.py [MINES_WITH_SLIPS [CLEAN_MINES]]
"""

import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import shapely

import geohazard

SOUTH_WEST, SIDE = np.array([37_432_000, 4_310_000]), 3000
BOUNDARY = shapely.box(*SOUTH_WEST, *(SOUTH_WEST + SIDE))
CHINESE = {
    "borehole": "孔号",
    "easting": "Y坐标",
    "northing": "X坐标",
    "collar_elevation_m": "孔口标高/m",
    "seam_floor_elevation_m": "煤层底板标高/m",
    "aquiclude_thickness_m": "隔水层厚度/m",
    "water_level_m": "水位标高/m",
    "water_pressure_mpa": "水压/MPa",
    "unit_inflow": "单位涌水量",
    "roof_thickness_m": "顶板岩层厚度/m",
    "mining_height_m": "采高/m",
    "seam_thickness_m": "煤厚/m",
}
LEVEL, PRESSURE, AQUICLUDE, INFLOW = (
    "water_level_m",
    "water_pressure_mpa",
    "aquiclude_thickness_m",
    "unit_inflow",
)
SEAM, COLLAR, ROOF, HEIGHT = (
    "seam_floor_elevation_m",
    "collar_elevation_m",
    "roof_thickness_m",
    "mining_height_m",
)


def generate(seed):
    """A lowland or upland mine of 15 to 80 holes, on rough ground with a fault through it."""
    rng = np.random.default_rng(seed)
    count = rng.integers(15, 81)
    xy = rng.uniform(0, SIDE, (count, 2))
    thrown = (xy - rng.uniform(500, 2500, 2)) @ rng.normal(size=2) > 0

    def rough():
        waves = np.cos(xy @ rng.normal(0, 1 / 700, (2, 12)) + rng.uniform(0, 7, 12)).sum(axis=1) / 6**0.5
        return waves + rng.uniform(0.1, 0.5) * rng.standard_t(5, count)

    ground, depth = rng.choice([35, 150, 420, 1200]), rng.uniform(280, 650)
    collar = ground + ground / 40 * rough()
    seam = ground - depth + xy @ rng.normal(0, 0.025, 2) + 6 * rough() + rng.uniform(-35, 35) * thrown
    level = ground - rng.uniform(15, 120) + 5 * rough() + rng.uniform(-20, 20) * thrown
    aquiclude = depth / rng.uniform(7, 12) * np.exp(rng.uniform(0.08, 0.25) * rough())
    thickness = rng.uniform(2.5, 5) * np.exp(0.12 * rough())
    columns = {
        COLLAR: collar,
        SEAM: seam,
        AQUICLUDE: aquiclude,
        LEVEL: level,
        PRESSURE: 0.00981 * (level - seam + aquiclude),
        ROOF: rng.uniform(70, 110) * np.exp(0.2 * rough()),
        "seam_thickness_m": thickness,
        HEIGHT: thickness * 0.95,
    }
    names = [f"ZK{number}" for number in range(count)]
    holes = pd.DataFrame(xy + SOUTH_WEST, columns=["easting", "northing"]).assign(borehole=names, **columns)
    return holes.round(2).assign(unit_inflow=(0.3 * np.exp(1.2 * rough())).round(4))


def some(rng, holes, share=0.25):
    return rng.permutation(len(holes)) < max(1, share * len(holes))


# Each slip takes a clean table, and returns the table as slipped and the one that it should read like.


def placeholder(column, *cells):
    def slip(rng, holes):
        rows, cell = some(rng, holes), cells[rng.integers(len(cells))]
        slipped = holes[column].astype(object).mask(rows, cell)
        return holes.assign(**{column: slipped}), holes.assign(**{column: holes[column].mask(rows)})

    return slip


def mistyped(column, factor, share=0):
    def slip(rng, holes):
        return holes.assign(
            **{column: holes[column].mask(some(rng, holes, share), holes[column] * factor)}
        ), holes

    return slip


def dated(column, fall):
    def slip(rng, holes):
        header = rng.choice(["观测日期", "date", "期次", "campaign"])
        months = [
            holes.assign(**{column: fall(holes[column], n), header: f"2024-{n + 1:02}-15"}) for n in range(4)
        ]
        return pd.concat(months), holes

    return slip


def second_layer(column, factor):
    def slip(rng, holes):
        header = rng.choice(["煤层", "含水层", "target", "类型"])
        safer = holes.assign(**{column: holes[column] * factor, header: "A"})
        return pd.concat([safer, holes.assign(**{header: "B"})]), holes

    return slip


def depth_as_level(rng, holes):
    header, sign = rng.choice(["静水位", "水位(m)", "static water level"]), rng.choice([1, -1])
    return holes.drop(columns=LEVEL).assign(**{header: sign * (holes[COLLAR] - holes[LEVEL])}), holes


def second_test_without_coordinates(rng, holes):
    rows = holes[INFLOW] > holes[INFLOW].median()
    first = holes.assign(unit_inflow=holes[INFLOW].mask(rows, holes[INFLOW] / 20))
    return pd.concat([first, holes.loc[rows, ["borehole", INFLOW]]]), holes


def rate_for_inflow(rng, holes):
    drawdown = 2.0 ** rng.integers(-1, 5, len(holes))
    return holes.drop(columns=INFLOW).assign(Q=holes[INFLOW] * drawdown, drawdown=drawdown), holes


def odd_header(rng, holes):
    holes = holes.assign(**{HEIGHT: holes[HEIGHT] * 1.5})
    return holes.rename(columns={HEIGHT: rng.choice(["mining_hei", "实际采高", "Mining heigth (m)"])}), holes


def shuffled(rng, holes):
    return holes.sample(frac=1, random_state=rng), holes


CODES = (0, -99, -999, -9999, "ND", 1.70141e38, "#REF!")
ROUTES = {
    "level": (geohazard.floor, [COLLAR, SEAM, AQUICLUDE, LEVEL]),
    "pressure": (geohazard.floor, [AQUICLUDE, PRESSURE]),
    "inflow": (geohazard.water_bearing_zoning, [INFLOW]),
    "roof": (geohazard.roof, [ROOF, HEIGHT, "seam_thickness_m"]),
}
SLIPS = {
    "code for a level": ("level", placeholder(LEVEL, *CODES)),
    "code for a seam elevation": ("level", placeholder(SEAM, *CODES)),
    "code for a pressure": ("pressure", placeholder(PRESSURE, *CODES)),
    "code for an inflow": ("inflow", placeholder(INFLOW, *CODES)),
    "code for a mining height": ("roof", placeholder(HEIGHT, *CODES)),
    "aquiclude times 10": ("pressure", mistyped(AQUICLUDE, 10)),
    "pressure over 10": ("pressure", mistyped(PRESSURE, 0.1)),
    "roof times 10": ("roof", mistyped(ROOF, 10)),
    "mining height over 10": ("roof", mistyped(HEIGHT, 0.1)),
    "monthly levels": ("level", dated(LEVEL, lambda level, month: level - 30 * month)),
    "monthly pressures": ("pressure", dated(PRESSURE, lambda pressure, month: pressure * 0.8**month)),
    "second seam": ("pressure", second_layer(AQUICLUDE, 2)),
    "second aquifer": ("inflow", second_layer(INFLOW, 0.1)),
    "depth as level": ("level", depth_as_level),
    "test without coordinates": ("inflow", second_test_without_coordinates),
    "rate for inflow": ("inflow", rate_for_inflow),
    "odd header": ("roof", odd_header),
    "a quarter of the aquicludes times 10": ("pressure", mistyped(AQUICLUDE, 10, 0.25)),
    "shuffled rows": ("level", shuffled),
}


def zones(route, holes, chinese):
    holes = holes.reset_index(drop=True).rename(columns=CHINESE if chinese else {})
    with warnings.catch_warnings(action="ignore"):
        return ROUTES[route][0](holes, crs="EPSG:4525", boundary=BOUNDARY, cell_size=150).zoning.zones


def outcome(seed, name, known):
    """Asked, refused, same, no safer or SAFER. `known` keeps the maps of the right tables."""
    route, slip = SLIPS[name]
    holes = generate(seed)[["borehole", "easting", "northing", *ROUTES[route][1]]]
    slipped, right = slip(np.random.default_rng([seed, list(SLIPS).index(name)]), holes)
    try:
        found = zones(route, slipped, seed % 2)
    except geohazard.OpenQuestions:
        return "asked"
    except geohazard.InputError:
        return "refused"
    if (key := right.to_csv()) not in known:
        known[key] = zones(route, right, seed % 2)
    # 254, not assessed, is above every class: clearing such ground counts as safer.
    return "SAFER" if (found < known[key]).any() else "same" if (found == known[key]).all() else "no safer"


def doubts(seed):
    """How many questions a clean mine raises, and how many of its values are set aside."""
    found = geohazard.inspect(generate(seed).rename(columns=CHINESE if seed % 2 else {}), crs="EPSG:4525")
    return len(found["questions"]) + len(found["problems"]), len(found["assumptions"])


def main(mines=50, clean=1000):
    counts = {name: Counter() for name in SLIPS}
    for seed in range(100, 100 + mines):
        known = {}
        for name in SLIPS:
            counts[name][found := outcome(seed, name, known)] += 1
            if found == "SAFER":
                print("safer:", name, "in mine", seed)
    table = pd.DataFrame(counts).T.fillna(0).astype(int)
    print(table, table.sum(), sep="\n")
    asked, aside = (np.array([doubts(10_000 + seed) for seed in range(clean)]).reshape(-1, 2) > 0).sum(axis=0)
    print(f"Of {clean} clean mines, {asked} were questioned, and {aside} had a value set aside.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
