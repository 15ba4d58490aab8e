"""The barrier pillar of each structure as a polygon, and the probe and warning lines of old workings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.known_water import PillarSection
from geohazard.geology.pillars import LEAST_WIDTH
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.known_water import ground
from geohazard.hazards.known_water.structures import (
    BOUNDARY,
    HOLE,
    INRUSH,
    SURFACE_WATER,
    WORKINGS,
    Structure,
    structures_of,
)
from geohazard.hazards.known_water.widths import Sizing, size, unstated
from geohazard.hazards.mine import first_known
from geohazard.hazards.sites import FaceFactor, Sites
from geohazard.hazards.workings import geometries
from geohazard.spatial.zoning.rule import Rules

PROBE_LEAD = 30.0
"""Article 48."""
_BEYOND_MAP = 1000.0
_SIDES = 32
# Drawn around the circle, so that a pillar is nowhere narrower than its width.
_CIRCLE = np.exp(2j * np.pi * (np.arange(_SIDES) + 0.5) / _SIDES) / np.cos(np.pi / _SIDES)
_NOTHING = shapely.Polygon()
_COLUMNS = (
    *("kind", "name", "formula", "least_width_m", "width_m", "pressure_mpa", "inrush_coefficient"),
    *("unstated", "width_if_stated_m", "area_m2", "coal_t", "geometry"),
)


@dataclass(frozen=True, eq=False)
class Barrier:
    """A structure and the ground around it. Each shape takes in the structure, and may be empty."""

    structure: Structure
    sizing: Sizing
    unstated: tuple[str, ...]
    width_if_stated: float
    pillar: Any
    threatened: Any
    """The part of the pillar that holds back water."""
    probed: Any
    watched: Any

    @property
    def width(self) -> float:
        return float(self.sizing.widths.max())


@dataclass(eq=False)
class PillarOutcome(Outcome):
    barriers: tuple[Barrier, ...] = ()


class Pillars(Assessment):
    """Its ``needs`` are the floor and roof checks of the seam, whose fields the widths follow."""

    section: PillarSection

    def fit(self) -> None:
        mine, limits = self.mine, [self.section.critical_coefficient]
        self.structures = structures_of(mine.workings)
        if mine.boundary_given and self.section.boundary_pillar != "none":
            self.structures.append(Structure(BOUNDARY, "", mine.boundary.boundary))
        limits += [
            each.assessment.section.limits[0] for each in self.needs if each.assessment.kind == "floor"
        ]
        self.section = replace(self.section, critical_coefficient=min(limits))
        self.synthetic |= any(each.assessment.synthetic for each in self.needs)
        if not self.needed("floor"):
            pressure = ground.recorded_pressure(mine)
            self.findings.add("no_pressure" if np.isnan(pressure) else "one_pressure", pressure=pressure)
        if np.isnan(mine.numbers("mining_depth")).all():
            self.findings.add("no_depth", depth=ground.UNKNOWN_DEPTH)
        if np.isnan([FaceFactor.of(mine, "mining_height").greatest, *mine.numbers("seam_thickness")]).all():
            self.findings.add("no_lift", lift=ground.UNKNOWN_LIFT)
        if not self.needed("roof"):
            self.findings.add("no_roof")

    def conclude(self, rules: Rules) -> Outcome:
        outcome, mine = PillarOutcome(self, rules, None), self.mine
        paths = [self._paths(each) for each in self.structures]
        if not paths:
            return outcome
        along = ground.ground_along([path for own in paths for path in own], mine, self.needs, rules.risk)
        ends = np.cumsum([0, *(sum(map(len, own)) for own in paths)])
        outcome.barriers = tuple(
            self._barrier(structure, own, along[start:end])
            for structure, own, start, end in zip(self.structures, paths, ends, ends[1:], strict=False)
        )
        table = pd.DataFrame([self._row(each) for each in outcome.barriers], columns=_COLUMNS)
        outcome.tables["structures"], outcome.layers["pillars"] = table, table[table["area_m2"] > 0]
        lines = [
            (each.structure.name, line, shape.boundary)
            for each in outcome.barriers
            if not each.probed.is_empty
            for line, shape in (("probe", each.probed), ("warning", each.watched))
        ]
        outcome.layers["water_lines"] = pd.DataFrame(lines, columns=["name", "line", "geometry"])
        whole = shapely.union_all(table["geometry"])
        outcome.values = {"pillar_area_m2": whole.area, "pillar_coal_t": self._coal(whole)}
        return outcome

    def _paths(self, structure: Structure) -> list[np.ndarray]:
        """Where the ground is sampled: along the structure, and in each face that lies under water."""
        near = shapely.box(*self.mine.grid.bounds).buffer(_BEYOND_MAP)
        shape = structure.shape
        shape = shape.intersection(near) if shape.intersects(near) else shape.representative_point()
        faces = geometries(self.mine.workings.faces if structure.kind in (WORKINGS, SURFACE_WATER) else None)
        within = shapely.get_coordinates(shapely.point_on_surface(shapely.intersection(faces, shape)))
        return [*ground.places_along(shape), *within[:, None]]

    def _barrier(self, structure: Structure, paths: list[np.ndarray], along: ground.Ground) -> Barrier:
        section, cover = self.section, np.nan_to_num(np.fmin.reduce(self.mine.numbers("mining_depth")))
        sizing, favourable = size(structure, along, section, cover), unstated(structure, section.small_throw)
        best = size(replace(structure, **favourable), along, section, cover) if favourable else sizing
        pillar = threatened = _swept(structure.shape, paths, sizing.widths)
        if (sizing.threatens != (sizing.widths > 0)).any():
            threatened = _swept(structure.shape, paths, sizing.widths * sizing.threatens)
        probed, watched, treated = _NOTHING, pillar, structure.kind in (HOLE, INRUSH)
        overhead = structure.kind in (WORKINGS, SURFACE_WATER) and structure.wet is not False
        if structure.kind == WORKINGS and not pillar.is_empty:
            probed = pillar.buffer(PROBE_LEAD) | structure.shape.buffer(section.probe_distance)
            watched = probed.buffer(section.warning_distance)
        elif pillar.is_empty and (treated or overhead):
            watched = structure.shape.buffer(LEAST_WIDTH)
        open_to = tuple(favourable) if sizing.widths.any() else ()
        return Barrier(structure, sizing, open_to, best.widths.max(), pillar, threatened, probed, watched)

    def _row(self, barrier: Barrier) -> tuple[Any, ...]:
        structure, sizing, pillar = barrier.structure, barrier.sizing, barrier.pillar
        if structure.kind == WORKINGS and not structure.height > 0:
            pillar = pillar - structure.shape
        pieces = shapely.get_parts(pillar & self.mine.boundary)
        pillar = shapely.multipolygons(pieces[shapely.area(pieces) > 0]) or shapely.MultiPolygon()
        widths = np.min(sizing.widths, where=sizing.widths > 0, initial=barrier.width), barrier.width
        return (
            *(structure.kind, structure.name, sizing.formula, *widths, sizing.pressure, sizing.coefficient),
            *(barrier.unstated, barrier.width_if_stated, pillar.area, self._coal(pillar), pillar),
        )

    def _coal(self, shape: Any) -> float:
        """Tonnes, by the thickness at the nearest holes. NaN where no hole gives one."""
        if not shape.area:
            return 0.0
        mine, corners = self.mine, shapely.get_coordinates(shape)
        thickness = first_known(mine.numbers("seam_thickness"), mine.numbers("mining_height"))
        return float(
            shape.area * Sites(corners).nearest(mine.xy, thickness).mean() * self.section.coal_density
        )


def _swept(shape: Any, paths: list[np.ndarray], widths: np.ndarray) -> Any:
    """The ground within each place's width of the paths. A stretch with a width at one end has it at both."""
    if not widths.any():
        return _NOTHING
    places = np.concatenate(paths) @ (1, 1j)
    following = np.arange(1, len(places) + 1)
    following[np.cumsum([len(path) for path in paths]) - 1] -= 1
    pairs = np.column_stack([np.arange(len(places)), following])
    pairs = pairs[widths[pairs].any(axis=1)]
    radii = np.where(widths[pairs] > 0, widths[pairs], widths[pairs].max(axis=1, keepdims=True))
    rims = (places[pairs][..., None] + radii[..., None] * _CIRCLE).reshape(len(pairs), -1)
    hulls = shapely.convex_hull(shapely.linestrings(np.stack([rims.real, rims.imag], axis=-1)))
    return shapely.union_all([*hulls, *[shape] * (shape.area > 0)])
