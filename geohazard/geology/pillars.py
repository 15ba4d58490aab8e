"""Widths of barrier pillars, by appendix 6 of the coal mine water control rules of 2018 (煤矿防治水细则).

Lengths are in metres, pressures and strengths in MPa, and angles in degrees.
"""

from typing import Any

import numpy as np

LEAST_WIDTH = 20.0
"""Article 93."""
PROTECTIVE_ROCK = 10.0


def coal_width(pressure: Any, lift: Any, safety_factor: float, tensile_strength: float) -> Any:
    """Formula 6-3: the coal that holds back water along the seam."""
    return 0.5 * safety_factor * lift * np.sqrt(3 * np.maximum(pressure, 0) / tensile_strength)


def safe_rock(pressure: Any, limit: Any) -> Any:
    """Formula 6-6: Ha, the rock to keep between the workings and the water, at this inrush coefficient."""
    return np.maximum(pressure, 0) / limit + PROTECTIVE_ROCK


def beside_high_aquifer(rock: Any, fractured: Any, dip: Any, caving_angle: float) -> Any:
    """Formula 6-4: the top of the fractured zone stays Ha from a fault that bears water above it."""
    return rock / np.sin(np.radians(dip)) + fractured * (_cot(dip) + _cot(caving_angle))


def beside_low_aquifer(rock: Any, aquifer_top: Any, dip: Any, caving_angle: float) -> Any:
    """Formula 6-5: across the fault, an aquifer's top is this far above the seam, within the fractures."""
    sine, cosine = np.sin(np.radians(caving_angle)), np.cos(np.radians(caving_angle))
    return rock * (sine - cosine * _cot(dip)) + (rock * cosine + aquifer_top) * (
        _cot(dip) + _cot(caving_angle)
    )


def above_conducting_fault(rock: Any, dip: Any) -> Any:
    """Formula 6-7: the seam floor stays Ha from the plane of the fault."""
    return rock / np.sin(np.radians(dip))


def above_tight_fault(rock: Any, aquiclude: Any, dip: Any) -> Any:
    """Figure 6-6: the seam floor stays Ha from where the aquifer's top meets the fault.

    That point lies ``aquiclude`` below the seam, and is taken to lie on the side of the workings.
    """
    depth = np.maximum(aquiclude, 0)
    return np.where(depth < rock, depth * _cot(dip) + np.sqrt(np.maximum(rock**2 - depth**2, 0)), 0)


def at_mine_boundary(head: Any, fractured: Any, caving_angle: float) -> Any:
    """Formula 6-8 with λ = 1, carried down to the seam as in figure 6-7. ``head`` is in metres above it."""
    return np.maximum(head - fractured, 0) / 10 + fractured * _cot(caving_angle)


def probe_lead_and_casing(pressure: float) -> tuple[int, int]:
    """Table 4-1: the metres that a probe hole in rock must lead the heading by, and be cased for."""
    step = int(np.clip(pressure, 0, 3))
    return 10 + 5 * step, 5 + 5 * step


def _cot(angle: Any) -> Any:
    return 1 / np.tan(np.radians(angle))
