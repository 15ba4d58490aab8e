"""Which pillar each kind of structure needs. What is not stated takes its dangerous value."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geohazard.declarations.known_water import PillarSection
from geohazard.geology import floor, pillars
from geohazard.hazards.known_water.ground import Ground
from geohazard.hazards.known_water.structures import (
    BOUNDARY,
    COLUMN,
    FAULT,
    HOLE,
    INRUSH,
    SURFACE_WATER,
    WORKINGS,
    Structure,
)
from geohazard.hazards.mine import first_known
from geohazard.terms.defaults import MPA_PER_METRE

UNKNOWN_DIP = 45.0
LEAST, CONVENTION = "least", "convention"
_LEAST_DIP = 10.0
_MODERATE, _STRONG = 2, 3


@dataclass(frozen=True, eq=False)
class Sizing:
    """A pillar at each place along a structure. The width is zero where none is needed."""

    widths: np.ndarray
    threatens: np.ndarray
    """Where it holds back water, and is not only the least that the rule asks for."""
    formula: str
    """That of the widest place."""
    pressure: float
    coefficient: float = np.nan
    """The greatest inrush coefficient, with the throw taken off the aquiclude."""


def unstated(structure: Structure, small_throw: float) -> dict[str, Any]:
    """What was taken at its dangerous value, each with the most favourable one."""
    kind, found = structure.kind, dict[str, Any]()
    if structure.wet is None and kind != BOUNDARY and not structure.throw <= small_throw:
        found["wet"] = False
    if kind == FAULT:
        found |= {"throw": 1e-3} if np.isnan(structure.throw) else {}
        found |= {"dip": 90.0} if np.isnan(structure.dip) else {}
    if (
        kind == WORKINGS
        and structure.wet is not False
        and np.isnan([structure.pressure, structure.level]).all()
    ):
        found["pressure"] = 1e-3
    return found


def size(structure: Structure, ground: Ground, section: PillarSection, least_cover: float) -> Sizing:
    """``least_cover`` is the rock over the seam that counts where a surface water states none."""
    if structure.kind in (FAULT, COLUMN):
        return _at_fault(structure, ground, section)
    own, everywhere = _own_pressure(structure, ground), np.ones(len(ground.lift), bool)
    flooded, of_floor = MPA_PER_METRE * ground.depth, ground.pressure.max(axis=0)
    if structure.kind == BOUNDARY:
        wide = pillars.at_mine_boundary(of_floor / MPA_PER_METRE, ground.fractured, section.caving_angle)
        return _widest(
            {"6-8": wide * (section.boundary_pillar == "complex")}, everywhere, ~everywhere, of_floor
        )
    # A hole or an inrush may tap the floor, or any water up to the surface.
    pressure = first_known(
        own, np.maximum(flooded, of_floor) if structure.kind in (HOLE, INRUSH) else flooded
    )
    coal = pillars.coal_width(pressure, ground.lift, section.safety_factor, section.coal_strength)
    wet = everywhere & (structure.wet is not False)
    if structure.kind == HOLE:
        widths = {"6-3": np.maximum(coal, pillars.LEAST_WIDTH) + section.hole_drift * ground.depth}
    elif structure.kind == INRUSH:
        widths = {CONVENTION: np.maximum(coal, pillars.safe_rock(pressure, section.critical_coefficient))}
    else:
        height: Any = structure.height
        if structure.kind == SURFACE_WATER:
            height = first_known(
                height, np.fmin(structure.level - ground.seam_floor, least_cover) - ground.lift
            )
        # Water above the seam is safe only beyond the fractured zone and the protective layer.
        wet = wet & (not np.all(height > ground.fractured + ground.protective))
        caving = np.maximum(np.nan_to_num(height), 0) / np.tan(np.radians(section.caving_angle))
        widths = {"6-3": coal, "6-2": (pillars.LEAST_WIDTH + caving) * (caving > 0)}
    return _widest(widths, wet, wet, pressure)


def _at_fault(structure: Structure, ground: Ground, section: PillarSection) -> Sizing:
    """A collapse column, for which the rule has no formula, counts as an upright fault without a throw."""
    is_fault, angle, limit = structure.kind == FAULT, section.caving_angle, section.critical_coefficient
    dip = max(np.nan_to_num(structure.dip, nan=UNKNOWN_DIP), _LEAST_DIP) if is_fault else 90.0
    throw = np.nan_to_num(structure.throw, nan=np.inf if is_fault else 0)
    small = is_fault and throw <= section.small_throw
    own = _own_pressure(structure, ground)
    pressed = ground.under_pressure | (own > 0)
    pressure = np.where(pressed, np.fmax(ground.pressure, own), 0)
    rock, left = pillars.safe_rock(pressure, limit), ground.aquiclude - throw
    coefficient = floor.inrush_coefficient(pressure, left)
    # A throw greater than the aquiclude sets the aquifer against the seam.
    opposite = {
        "6-5": pillars.beside_low_aquifer(rock, np.clip(-left, 0, ground.fractured), dip, angle)
        * (pressed & (left <= 0) & (-left < ground.fractured)),
        "6-4": pillars.beside_high_aquifer(rock, ground.fractured, dip, angle)
        * (pressed & (-left >= ground.fractured)),
    }
    widths = {name: np.nan_to_num(each).max(axis=0) for name, each in opposite.items()}
    if structure.wet or (structure.wet is None and not small):
        roof_pressure = first_known(own, MPA_PER_METRE * ground.depth) * (ground.roof_wetness >= _MODERATE)
        against_roof = pillars.beside_high_aquifer(
            pillars.safe_rock(roof_pressure, limit), ground.fractured, dip, angle
        )
        greatest = np.maximum(pressure.max(axis=0), roof_pressure)
        widths["6-3"] = pillars.coal_width(
            greatest, ground.lift, section.safety_factor, section.coal_strength
        )
        widths["6-7"] = (pillars.above_conducting_fault(rock, dip) * pressed).max(axis=0)
        widths["6-4"] = np.maximum(widths["6-4"], against_roof * (ground.roof_wetness >= _STRONG))
        needed = threatens = pressed.any(axis=0) | (roof_pressure > 0)
    else:
        widths["6-6"] = (pillars.above_tight_fault(rock, left, dip) * pressed).max(axis=0)
        threatens = (coefficient > limit * (1 + 1e-9)).any(axis=0)
        needed = threatens | (pressed.any(axis=0) & (not small))
        greatest = pressure.max(axis=0)
    found = _widest(widths, needed, threatens, greatest)
    if not is_fault:
        return replace(found, formula=found.formula and CONVENTION)
    return replace(found, coefficient=np.fmax.reduce(coefficient, None) if throw < np.inf else np.nan)


def _own_pressure(structure: Structure, ground: Ground) -> np.ndarray:
    base = ground.seam_floor + np.nan_to_num(structure.height)
    # A level that lies below all of the structure may be a depth, and counts as not stated.
    head = structure.level - base
    return np.fmax(structure.pressure, MPA_PER_METRE * np.where((head > 0).any(), head.clip(0), np.nan))


def _widest(widths: dict[str, Any], needed: np.ndarray, threatens: np.ndarray, pressure: Any) -> Sizing:
    choices = {LEAST: pillars.LEAST_WIDTH} | widths
    table = np.array([np.where(needed, each, 0) for each in choices.values()])
    formula = list(choices)[int(table.max(axis=1).argmax())] if needed.any() else ""
    return Sizing(table.max(axis=0), threatens, formula, float(np.max(pressure)))
