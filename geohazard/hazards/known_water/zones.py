"""Known water as a hazard: it follows from the plan, and no borehole clears it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.known_water import STRUCTURE_LAYERS
from geohazard.errors import InputError
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.known_water.pillars import Barrier
from geohazard.hazards.known_water.structures import BOUNDARY
from geohazard.hazards.mine import MEASURED, Mine
from geohazard.io.shapes import Shapes
from geohazard.spatial.cellwise import CELLS_IN_MEMORY, LazyArray
from geohazard.spatial.zoning.rule import NO_HOLES, Rules, Zoning
from geohazard.terms.schemes import OUTSIDE, Scheme
from geohazard.terms.text import N_, _, listing

KNOWN_WATER = Scheme(
    N_("known water"),
    names=(N_("none mapped"), N_("keep watch"), N_("within a probe line"), N_("pillar against water")),
    levels=(1, 2, 3, 4),
)
_SLIVER_M2 = 1.0


class KnownWater(Assessment):
    """The inrushes are stamped on this map, so they check the others and not this one."""

    hole_class, hole_basis, checked_by = "known_water_class", "known_water_basis", ()

    def fit(self) -> None:
        if all(each.kind == BOUNDARY for each in self.needs[0].assessment.structures):
            message = _("Known water needs at least one of these layers: {layers}.")
            raise InputError(message.format(layers=listing(STRUCTURE_LAYERS)))

    def conclude(self, rules: Rules) -> Outcome:
        outcome, mine, pillars = super().conclude(rules), self.mine, self.needs[0]
        self.synthetic |= pillars.assessment.synthetic
        barriers = [each for each in vars(pillars)["barriers"] if each.structure.kind != BOUNDARY]
        zones = mine.grid.full(1, np.uint8)
        for code, part in enumerate(("watched", "probed", "threatened"), start=2):
            zones[cells_under(mine, [getattr(each, part) for each in barriers])] = code
        outcome.zoning = ruled_zoning(mine, KNOWN_WATER, zones, rules)
        ground = shapely.union_all([part for each in barriers for part in (each.probed, each.threatened)])
        self.hazardous_ground: str = shapely.to_wkt(ground.simplify(0.5), rounding_precision=1)
        outcome.columns = {self.hole_class: outcome.zoning.at(mine.xy).astype(int), self.hole_basis: MEASURED}
        if mine.workings.faces:
            outcome.tables["structures"] = _structures_by_face(mine.workings.faces, barriers)
        return outcome


def cells_under(mine: Mine, shapes: Sequence[Any]) -> np.ndarray:
    """Every cell that any of the polygons touches."""
    if shapes := [each for each in shapes if each]:
        return mine.grid.mask(shapely.union_all(shapes), all_touched=True)
    return mine.grid.full(False, bool)


def ruled_zoning(mine: Mine, scheme: Scheme, zones: np.ndarray, rules: Rules) -> Zoning:
    """Zones that a rule sets. They rest on no hole, and have no chance but 0 or 1."""
    zones = np.where(mine.grid.mask(mine.boundary, all_touched=True), zones, np.uint8(OUTSIDE))
    by_code = np.full((len(scheme), OUTSIDE + 1), np.nan, np.float32)
    by_code[:, 1 : len(scheme) + 1] = np.eye(len(scheme))
    lazy = LazyArray(zones.shape, lambda cells: by_code[:, zones[cells]])
    chances = lazy if zones.size > CELLS_IN_MEMORY else np.asarray(lazy)
    unhatched, everywhere = mine.grid.full(False, bool), Rules(rules.risk, rules.guard_radius, math.inf)
    return Zoning(mine.grid, scheme, mine.boundary, NO_HOLES, everywhere, zones, chances, unhatched)


def _structures_by_face(faces: Shapes, barriers: list[Barrier]) -> pd.DataFrame:
    """A row for each face and structure, the nearest first. ``row`` is the face's place in its layer."""
    shapes, count = faces.geometries[:, None], len(barriers)

    def overlaps(part: str) -> np.ndarray:
        others = np.array([getattr(each, part) for each in barriers])
        face, other = shapely.STRtree(others).query(faces.geometries, "intersects")
        found = np.zeros((len(faces), count), bool)
        found[face, other] = shapely.area(shapely.intersection(shapes[face, 0], others[other])) > _SLIVER_M2
        return found.ravel()

    distance = shapely.distance(shapes, np.array([each.structure.shape for each in barriers])).ravel()
    table = pd.DataFrame(
        {
            "row": np.arange(len(faces)).repeat(count),
            "face": faces.names.repeat(count),
            "barrier": barriers * len(faces),
            "distance_m": distance.round(1),
            "in_pillar": overlaps("pillar"),
            "watched": overlaps("watched"),
        }
    )
    table["met"] = table["in_pillar"] | (distance == 0)
    return table.sort_values(["row", "distance_m"], kind="stable", ignore_index=True)
