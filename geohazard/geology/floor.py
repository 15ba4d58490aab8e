"""The prescribed formulas for the floor of a seam."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geohazard.terms.defaults import DAMAGE_COEFFICIENTS, MPA_PER_METRE

DAMAGE_DEPTH_RANGE = (100.0, 1000.0)
THINNEST_AQUICLUDE = 0.1
"""Stands in for a thinner one, in metres, so that the inrush coefficient stays finite."""


def damage_depth(
    mining_depth: ArrayLike,
    dip: ArrayLike,
    face_width: ArrayLike,
    coefficients: tuple[float, ...] = DAMAGE_COEFFICIENTS,
) -> NDArray[np.float64]:
    """How deep mining breaks the floor, in metres. The regression was made for depths of 100 to 1,000 m."""
    per_depth, per_degree, per_width, constant = coefficients
    terms = np.multiply(per_depth, mining_depth) + np.multiply(per_degree, dip)
    return np.maximum(terms + np.multiply(per_width, face_width) + constant, 0)


def pressure_from_level(level: Any, seam_floor: Any, aquiclude: Any, gradient: float = MPA_PER_METRE) -> Any:
    """MPa on the base of the aquiclude, from elevations. Negative where the level is below that base."""
    return (level - seam_floor + aquiclude) * gradient


def level_from_pressure(
    pressure: Any, seam_floor: Any, aquiclude: Any, gradient: float = MPA_PER_METRE
) -> Any:
    return pressure / gradient + seam_floor - aquiclude


def inrush_coefficient(pressure: ArrayLike, aquiclude: ArrayLike) -> NDArray[np.float64]:
    """T = P / M, in MPa/m."""
    return np.maximum(pressure, 0.0) / np.maximum(aquiclude, THINNEST_AQUICLUDE)


def excess_head(pressure: Any, aquiclude: Any, limit: Any, gradient: float = MPA_PER_METRE) -> Any:
    """Metres by which the water level must fall for T to meet the limit. Negative where it has room."""
    return (pressure - aquiclude * limit) * (1 / gradient)


def roadway_safe_pressure(aquiclude: Any, width: float, unit_weight: float, tensile_strength: float) -> Any:
    """Formula 4-1 of the 2018 rules: the MPa that the floor of a roadway bears. The weight is in MN/m³."""
    return 2 * tensile_strength * (aquiclude / width) ** 2 + unit_weight * aquiclude


def roadway_safe_thickness(pressure: Any, width: float, unit_weight: float, tensile_strength: float) -> Any:
    """Formula 5-1: the metres of aquiclude that a roadway needs over this pressure."""
    weight = unit_weight * width
    root = np.sqrt(weight**2 + 8 * tensile_strength * np.maximum(pressure, 0))
    return width * (root - weight) / (4 * tensile_strength)
