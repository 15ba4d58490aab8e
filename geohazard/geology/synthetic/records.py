"""Invented records that have no place on the map: inrush cases, tests, ledgers and lab sheets."""

import numpy as np
import pandas as pd

from geohazard.geology.floor import damage_depth
from geohazard.geology.pumping import USUAL_INFLUENCE_RADIUS, in_standard_hole
from geohazard.geology.synthetic.ground import inrush_probability

_IONS = ("Na+K", "Ca", "Mg", "Cl", "SO4", "HCO3")
_MG_PER_MEQ = np.array([23.0, 20.04, 12.15, 35.45, 48.03, 61.02])
# Typical meq/L of the ions above, and pH.
_WATERS = {
    "weathered bedrock": ((0.9, 2.8, 1.1, 0.4, 0.7, 3.7), 7.6),
    "roof sandstone": ((7.5, 1.1, 0.6, 1.6, 2.0, 5.6), 8.3),
    "floor limestone": ((2.6, 6.4, 3.0, 1.3, 6.2, 4.5), 7.4),
    "old workings": ((5.0, 10.5, 5.5, 1.5, 17.5, 2.0), 6.5),
}
_TEST_DIAMETER = 130
_BRINE = ((60.0, 9.0, 4.0, 68.0, 2.0, 3.0), 7.8)


def inrush_cases(rng: np.random.Generator, count: int = 60) -> pd.DataFrame:
    depth, width = rng.uniform(170, 360, count), rng.uniform(100, 220, count)
    aquiclude, sandstone = rng.uniform(24, 80, count), rng.uniform(0.12, 0.68, count)
    pressure = (depth + aquiclude - rng.uniform(10, 110, count)) / 102
    damage = damage_depth(depth, rng.uniform(1, 12, count), width)
    probability = inrush_probability(pressure, aquiclude, damage, sandstone, rng.normal(size=count))
    return pd.DataFrame(
        {
            "case": [f"C{number:02}" for number in range(1, count + 1)],
            "water_pressure_mpa": pressure.round(2),
            "aquiclude_thickness_m": aquiclude.round(1),
            "floor_damage_depth_m": damage.round(1),
            "sandstone_share": sandstone.round(2),
            "mining_depth_m": depth.round(),
            "inrush_probability": probability.round(3),
        }
    )


def step_tests(holes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Three steps in a 130 mm hole at each, which convert to about its unit inflow."""
    rows = []
    for hole in holes.to_dict("records"):
        at_ten = 10 * hole["unit_inflow"] / in_standard_hole(1, _TEST_DIAMETER, USUAL_INFLUENCE_RADIUS)
        for step, share in enumerate(np.array([0.5, 0.9, 1.3]) * rng.uniform(0.85, 1.3), start=1):
            drawdown = round((8 * share + 2 * share**2) * rng.normal(1, 0.01), 2)
            rows.append((hole["borehole"], step, float(f"{share * at_ten:.3g}"), drawdown, _TEST_DIAMETER))
    return pd.DataFrame(
        rows, columns=["borehole", "step", "pumping rate (L/s)", "drawdown_m", "hole_diameter_mm"]
    )


def level_ledger(holes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Two years of monthly levels at a few holes. The highest of each is that of the borehole table."""
    months, ledgers = pd.date_range("2024-01-01", periods=24, freq="MS"), []
    for hole in holes.dropna(subset="water_level_m")[::10].to_dict("records"):
        swing = rng.uniform(1, 3) * np.sin((months.month.to_numpy() - 6) * np.pi / 6) + rng.normal(0, 0.3, 24)
        levels = (hole["water_level_m"] + swing - swing.max()).round(1)
        ledgers.append(pd.DataFrame({"borehole": hole["borehole"], "date": months, "water_level_m": levels}))
    return pd.concat(ledgers, ignore_index=True)


def fracture_heights(rng: np.random.Generator, count: int = 5) -> pd.DataFrame:
    """Over the faces of ``inflow_records``. They rise less high than the formula for medium rock says."""
    lift = rng.uniform(3.4, 4.3, count).round(1)
    heights = (17 * lift * rng.lognormal(0, 0.1, count)).round(1)
    faces = [f"500{number + 1}" for number in range(count)]
    return pd.DataFrame({"face": faces, "mining_height_m": lift, "measured_fracture_height_m": heights})


def inflow_records(rng: np.random.Generator, count: int = 5) -> pd.DataFrame:
    area, drawdown = rng.uniform(12e4, 26e4, count).round(-3), rng.uniform(65, 90, count).round()
    normal = 0.009 * np.sqrt(area) * drawdown * rng.lognormal(0, 0.25, count)
    return pd.DataFrame(
        {
            "face": [f"500{number + 1}" for number in range(count)],
            "mined_area_m2": area,
            "drawdown_m": drawdown,
            "normal_inflow_m3_h": normal.round(),
            "greatest_inflow_m3_h": (normal * rng.uniform(1.3, 1.7, count)).round(),
        }
    )


def water_samples(rng: np.random.Generator, each: int = 18) -> pd.DataFrame:
    sources = np.repeat(list(_WATERS), each)
    sheets = np.array([_analysis(*_WATERS[source], rng) for source in sources])
    return _lab_sheet("W", sheets).assign(source=sources)


def unknown_samples(rng: np.random.Generator) -> pd.DataFrame:
    """Floor limestone water, a mixture of it with 40 % roof sandstone water, and a brine from elsewhere."""
    floor, roof = (_analysis(*_WATERS[source], rng) for source in ("floor limestone", "roof sandstone"))
    pure = _analysis(*_WATERS["floor limestone"], rng)
    return _lab_sheet("U", np.array([pure, 0.6 * floor + 0.4 * roof, _analysis(*_BRINE, rng)]))


def _analysis(typical: tuple[float, ...], ph: float, rng: np.random.Generator) -> np.ndarray:
    meq = np.array(typical) * rng.lognormal(0, 0.25, len(typical)) * rng.lognormal(0, 0.15)
    meq[3:] *= meq[:3].sum() / meq[3:].sum() * rng.normal(1, 0.02)
    return np.append(meq * _MG_PER_MEQ, rng.normal(ph, 0.25))


def _lab_sheet(prefix: str, analyses: np.ndarray) -> pd.DataFrame:
    sheet = pd.DataFrame(analyses.round(1), columns=[*(f"{ion} (mg/L)" for ion in _IONS), "pH"])
    sheet.insert(0, "sample", [f"{prefix}{number:02}" for number in range(1, len(sheet) + 1)])
    return sheet
