"""Invented records that have no place on the map: inrush cases from other mines, and lab sheets."""

import numpy as np
import pandas as pd

from geohazard.geology.floor import damage_depth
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
