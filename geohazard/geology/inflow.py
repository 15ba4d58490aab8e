"""Forecasts of inflow as the textbooks give them, and the drainage that the rules ask for it."""

from typing import Any

import numpy as np

from geohazard.geology.pumping import STANDARD_DIAMETER, STANDARD_DRAWDOWN, influence_radius

_M2_A_DAY = 86.4
"""A unit inflow of 1 L/(s·m)."""


def big_well(conductivity: Any, thickness: Any, head: Any, area: Any) -> Any:
    """m³/h into an area, in m², that drains an aquifer to its base, above which the water stood at ``head``.

    Confined water turns unconfined: Q = π K (2 H M − M²) / ln(R0 / r0), with K in m/d, r0 = √(F / π) and
    R0 = r0 + 10 H √K. Where the water stands within the aquifer, Q = π K H² / ln(R0 / r0), with
    R0 = r0 + 2 H √(H K).
    """
    head = np.maximum(head, 1e-6)
    wet, radius = np.clip(thickness, 0, head), np.sqrt(area / np.pi)
    reach = np.where(
        head > thickness, influence_radius(head, conductivity), 2 * head * np.sqrt(head * conductivity)
    )
    return np.pi * conductivity * (2 * head - wet) * wet / np.log1p(reach / radius) / 24


def by_analogy(inflow: Any, area_ratio: Any, drawdown_ratio: Any, exponents: tuple[float, ...]) -> Any:
    """Q = Q0 (F / F0)^m (S / S0)^n."""
    return inflow * area_ratio ** exponents[0] * drawdown_ratio ** exponents[1]


def conductivity_of(unit_inflow: Any, thickness: Any) -> Any:
    """m/d, by Dupuit's formula for a confined aquifer, from q in the standard hole."""
    conductivity = scale = _M2_A_DAY * unit_inflow / (2 * np.pi * thickness)
    for _step in range(12):
        reach = influence_radius(STANDARD_DRAWDOWN, conductivity)
        conductivity = scale * np.log(np.maximum(reach / (STANDARD_DIAMETER / 2000), np.e))
    return conductivity


def pump_capacities(normal: float, greatest: float) -> tuple[float, float]:
    """Article 106: m³/h of the duty pumps and of the standby ones. A day's inflow is cleared in 20 hours."""
    duty = normal * 24 / 20
    return duty, max(0.7 * duty, greatest * 24 / 20 - duty)


def sump_volume(normal: float) -> float:
    """Article 108: m³ of the main sump."""
    return 8 * normal if normal <= 1000 else 2 * (normal + 3000)
