"""Synthetic floors: the fifteen inrush factors, and probabilities from several invented mechanisms.

``python -m tests.benchmarks.floors`` prints a table of 50 cases, the size of the paper's.
"""

import numpy as np
import pandas as pd
from scipy.special import expit


def floor_factors(rows, seed=0):
    rng = np.random.default_rng(seed)
    depth, width, dip = rng.uniform(250, 1050, rows), rng.uniform(80, 240, rows), rng.uniform(2, 28, rows)
    seam = rng.uniform(1.2, 8, rows)
    damage = (0.0085 * depth + 0.1665 * dip + 0.1079 * width - 4.3579) * rng.lognormal(0, 0.12, rows)
    shares = rng.dirichlet([4, 4, 2], rows)
    return pd.DataFrame(
        {
            "face_width_m": width,
            "water_pressure_mpa": depth * rng.uniform(0.003, 0.008, rows),
            "monthly_advance_m": rng.uniform(40, 200, rows),
            "aquiclude_thickness_m": np.maximum(rng.uniform(35, 110, rows), damage + 4),
            "floor_damage_depth_m": damage,
            "sandstone_share": shares[:, 0],
            "mudstone_share": shares[:, 1],
            "limestone_share": shares[:, 2],
            "mining_height_m": seam * rng.uniform(0.75, 1, rows),
            "fault_throw_m": rng.exponential(4, rows),
            "mining_depth_m": depth,
            "water_temperature_c": 14 + 0.025 * depth + rng.normal(0, 2, rows),
            "strike_length_m": rng.uniform(400, 2000, rows),
            "seam_dip_deg": dip,
            "seam_thickness_m": seam,
        }
    )


def _z(values):
    return (values - values.mean()) / values.std()


def _intact(f):
    return f.aquiclude_thickness_m - f.floor_damage_depth_m


MECHANISMS = {
    "inrush coefficient": lambda f: np.log(f.water_pressure_mpa / _intact(f)) + 0.06 * f.fault_throw_m,
    "beam failure": lambda f: np.log(
        f.water_pressure_mpa
        / (0.024 * _intact(f) + 12 * f.sandstone_share * (_intact(f) / f.face_width_m) ** 2)
    ),
    "fault conduit": lambda f: f.water_pressure_mpa * np.tanh(f.fault_throw_m / 5) - 0.02 * _intact(f),
    "karst threshold": lambda f: (
        2.0 * ((f.limestone_share > 0.2) & (f.water_pressure_mpa > 3)) - 0.02 * f.aquiclude_thickness_m
    ),
    "mudstone seal": lambda f: 0.3 * f.water_pressure_mpa - np.sqrt(f.mudstone_share * _intact(f)) / 2,
    "mining stress": lambda f: (
        _z(f.mining_depth_m * f.mining_height_m)
        + 0.7 * _z((f.seam_dip_deg - 15) ** 2)
        - 0.5 * _z(f.monthly_advance_m)
    ),
    "weakest of two paths": lambda f: np.maximum(
        _z(f.water_pressure_mpa / f.aquiclude_thickness_m), _z(np.sqrt(f.fault_throw_m))
    ),
    "weighted index": lambda f: _z(f) @ np.array([2, 5, -1, -4, 3, 0, -2, 2, 2, 3, 1, 0, 1, 1, 0]),
    # The default's settings were chosen on the mechanisms above, before these were written.
    "leakage": lambda f: (
        np.sqrt(f.water_pressure_mpa) * (f.sandstone_share + 2 * f.limestone_share) / np.sqrt(_intact(f))
    ),
    "hydraulic fracture": lambda f: (
        f.water_pressure_mpa - 0.004 * f.mining_depth_m - 0.03 * _intact(f) * np.exp(-f.fault_throw_m / 6)
    ),
    "rising water": lambda f: np.minimum(
        (f.floor_damage_depth_m + 6 * f.water_pressure_mpa + 1.5 * f.fault_throw_m) / f.aquiclude_thickness_m,
        1.2,
    ),
    "slow wide face": lambda f: (
        np.log(f.face_width_m / f.monthly_advance_m) + 0.1 * f.water_pressure_mpa * (f.seam_dip_deg > 12)
    ),
}


def true_probability(factors, mechanism, offset=0.0):
    return expit(1.5 * _z(MECHANISMS[mechanism](factors)).to_numpy() + offset)


def floor(mechanism, rows=600, seed=0):
    """Factors and a noisy probability. Mechanisms take turns at noise on the logit and on the probability."""
    factors, rng = floor_factors(rows, seed), np.random.default_rng([seed, 1])
    chance, noise = true_probability(factors, mechanism), rng.normal(size=rows)
    if list(MECHANISMS).index(mechanism) % 2:
        return factors, np.clip(chance + 0.06 * noise, 0, 1)
    return factors, expit(np.log(chance / (1 - chance)) + 0.35 * noise)


if __name__ == "__main__":
    cases, chances = floor("inrush coefficient", rows=50)
    print(cases.assign(inrush_probability=chances, synthetic=True).round(4).to_csv(index=False), end="")
