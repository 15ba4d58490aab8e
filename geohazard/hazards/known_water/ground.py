"""The water and the rock along the structures, from the floor and roof checks or else from the holes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import shapely
from scipy.special import ndtri

from geohazard.geology import floor
from geohazard.geology.roof import STRENGTHS
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.mine import Mine, first_known
from geohazard.hazards.sites import FaceFactor, Sites
from geohazard.spatial.normal import Normal
from geohazard.terms.defaults import HEIGHT_ERROR, MPA_PER_METRE, PROTECTIVE_RATIO

UNKNOWN_DEPTH, UNKNOWN_LIFT = 500.0, 6.0
_SPACING = 50.0
_ASIDE = 5.0
_TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Ground:
    """Each quantity at its dangerous end, at the accepted risk. The last axis follows the places."""

    pressure: np.ndarray
    """A row for each floor aquifer, as in ``aquiclude``, which is NaN if unknown, and ``under_pressure``."""
    aquiclude: np.ndarray
    under_pressure: np.ndarray
    lift: np.ndarray
    depth: np.ndarray
    seam_floor: np.ndarray
    fractured: np.ndarray
    protective: np.ndarray
    roof_wetness: np.ndarray
    """1 weak, 2 moderate, 3 strong or untested; 0 without a roof check."""

    def __getitem__(self, places: Any) -> "Ground":
        return Ground(*(getattr(self, each.name)[..., places] for each in fields(self)))


def places_along(shape: Any) -> list[np.ndarray]:
    """The corners of each line, ring or point of a shape, with more between them."""
    paths = []
    for part in shapely.get_parts(shapely.get_parts(shapely.simplify(shape, _TOLERANCE))):
        lines = shapely.get_rings(part) if part.geom_type == "Polygon" else [part]
        paths += [shapely.get_coordinates(shapely.segmentize(line, _SPACING)) for line in lines]
    return [path for path in paths if len(path)]


def ground_along(paths: list[np.ndarray], mine: Mine, checks: Sequence[Outcome], risk: float) -> Ground:
    """The worse of the two sides counts, as a fault parts the fields."""
    xy, score = np.concatenate(paths), float(ndtri(1 - risk))
    along = np.concatenate([np.gradient(p, axis=0) if len(p) > 1 else [[1.0, 0]] for p in paths])
    aside = _ASIDE * along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    sides, sites = np.concatenate([xy + aside, xy - aside]), Sites(xy)

    def high(quantity: Normal, beyond_reach: Any = np.nan) -> np.ndarray:
        values = np.fmax(*np.split(quantity.quantile(1 - risk), 2))
        return first_known(values, np.fmax.reduce([*values, *np.atleast_1d(beyond_reach)]))

    depth = first_known(sites.nearest(mine.xy, mine.numbers("mining_depth")), UNKNOWN_DEPTH)
    floors = []
    for check in (each for each in checks if each.assessment.kind == "floor"):
        at, gradient = check.assessment.at(sides).quantities, check.assessment.section.water_gradient
        pressures, thicknesses = (check.columns[f"assessed_{n}"] for n in ("pressure_mpa", "aquiclude_m"))
        head = high(at["pressure"] - at["aquiclude"] * gradient, pressures - thicknesses * gradient)
        floors.append((high(at["pressure"], pressures), -high(at["aquiclude"] * -1, -thicknesses), head > 0))
    floors = floors or [_floor_of_holes(mine, depth)]

    seam = sites.nearest(mine.xy, mine.numbers("seam_thickness"))
    lift = first_known(np.fmax(FaceFactor.of(mine, "mining_height").at(sites), seam), UNKNOWN_LIFT)
    roofs = []
    for check in (each for each in checks if each.assessment.kind == "roof"):
        at = check.assessment.at(sides).quantities
        height = high(at["height"], check.columns["fracture_height_m"])
        protective = check.assessment.protective_layer(lift)
        roofs.append((height, protective, check.assessment.wetness_at(xy)))
    by_formula = STRENGTHS["hard"].height(lift) * (1 + score * HEIGHT_ERROR)
    roofs = roofs or [(by_formula, PROTECTIVE_RATIO * lift, 0 * lift)]
    fractured, protective, wetness = np.fmax.reduce(np.array(roofs, float))
    pressure, aquiclude, under_pressure = (np.array(each) for each in zip(*floors, strict=True))
    seam_floor = sites.nearest(mine.xy, mine.numbers("seam_floor_elevation"))
    return Ground(
        pressure, aquiclude, under_pressure, lift, depth, seam_floor, fractured, protective, wetness
    )


def recorded_pressure(mine: Mine) -> float:
    """The greatest at any hole, or NaN."""
    level = first_known(
        mine.numbers("water_level"), mine.numbers("collar_elevation") - mine.numbers("water_depth")
    )
    lowest = np.fmin.reduce(mine.numbers("seam_floor_elevation"))
    thickest = np.fmax.reduce([0, *mine.numbers("aquiclude_thickness")])
    by_level = floor.pressure_from_level(level, lowest, thickest)
    return float(np.fmax.reduce([*mine.numbers("water_pressure"), *by_level]))


def _floor_of_holes(mine: Mine, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Without a record of it, the water is taken to stand at the surface."""
    pressure = first_known(recorded_pressure(mine) + 0 * depth, MPA_PER_METRE * depth)
    return pressure, np.fmin.reduce(mine.numbers("aquiclude_thickness")) + 0 * depth, pressure > 0
