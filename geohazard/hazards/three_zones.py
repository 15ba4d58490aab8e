"""A draft of a seam's minable, deferred and forbidden zones, with the reasons for each piece of ground."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.known_water import ThreeZoneSection
from geohazard.errors import InputError
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.known_water.structures import BOUNDARY
from geohazard.hazards.known_water.zones import cells_under, ruled_zoning
from geohazard.spatial.cellwise import cells_above, cellwise
from geohazard.spatial.zoning.rule import Rules, within
from geohazard.spatial.zoning.shapes import outlines
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE, Scheme
from geohazard.terms.text import N_, _

THREE_ZONES = Scheme(N_("three zones"), names=(N_("minable"), N_("deferred"), N_("forbidden")))
MINABLE, DEFERRED, FORBIDDEN = 1, 2, 3
_MODERATE_ROOF, _STRONG_ROOF = 3, 4

Reasons = Iterator[tuple[str, int, np.ndarray]]
"""Each with the zone that it brings, and its cells."""


class ThreeZones(Assessment):
    """The worst reason decides. A polygon lists all the reasons of its own zone."""

    section: ThreeZoneSection
    checked_by = ()

    def fit(self) -> None:
        if self.section.minable_coefficient > self.section.forbidden_coefficient:
            raise InputError(_("minable_coefficient must not exceed forbidden_coefficient."))
        if not (self.needed("floor") or self.needed("roof")):
            raise InputError(_("The three zones need a floor check or a roof check, and the data for it."))
        for kind in ("floor", "roof"):
            if not self.needed(kind):
                self.findings.add(f"no_{kind}")
        if not self.mine.workings.old_workings:
            self.findings.add("no_workings")
        self.synthetic |= any(each.assessment.synthetic for each in self.needs)

    def conclude(self, rules: Rules) -> Outcome:
        outcome, mine = super().conclude(rules), self.mine
        reasons: dict[tuple[str, int], np.ndarray] = {}
        for need in self.needs:
            of = {"floor": self._of_floor, "roof": self._of_roof, "pillars": self._of_pillars}
            for reason, zone, cells in of[need.assessment.kind](need):
                reasons[reason, zone] = reasons.get((reason, zone), False) | cells
        zones = mine.grid.full(MINABLE, np.uint8)
        for (_reason, zone), cells in reasons.items():
            zones[cells] = np.maximum(zones[cells], zone)
        outcome.zoning = ruled_zoning(mine, THREE_ZONES, zones, rules)
        rows = [
            row for zone in (FORBIDDEN, DEFERRED, MINABLE) for row in self._pieces(outcome, zone, reasons)
        ]
        pieces = pd.DataFrame(rows, columns=["zone", "reasons", "area_m2", "geometry"])
        outcome.layers["zone_reasons"] = pieces
        if faces := mine.workings.faces:
            shapes = pieces["geometry"].to_numpy()
            face, piece = shapely.STRtree(shapes).query(faces.geometries, "intersects")
            shared = shapely.area(shapely.intersection(faces.geometries[face], shapes[piece]))
            table = pieces.iloc[piece][["zone", "reasons"]].assign(
                face=faces.names[face], share=shared / shapely.area(faces.geometries)[face]
            )
            table = table[shared > 1].groupby(["face", "zone", "reasons"], sort=False, as_index=False).sum()
            outcome.tables["by_face"] = table.sort_values(["face", "zone"], ascending=[True, False])
        return outcome

    def _pieces(
        self, outcome: Outcome, zone: int, reasons: dict[tuple[str, int], np.ndarray]
    ) -> Iterator[Any]:
        own = {reason: cells for (reason, brings), cells in reasons.items() if brings == zone}
        bits = self.mine.grid.full(0, np.uint8)
        for bit, cells in enumerate(own.values()):
            bits[cells] |= 1 << bit
        bits[outcome.zoned.zones != zone] = OUTSIDE
        for code, ground in outlines(self.mine.grid, bits, self.mine.boundary).items():
            named = tuple(reason for bit, reason in enumerate(own) if code >> bit & 1)
            yield from ((zone, named, piece.area, piece) for piece in ground.geoms)

    def _of_floor(self, check: Outcome) -> Reasons:
        section, floor, grid = self.section, check.assessment, self.mine.grid
        rasters, risk, assessed = floor.rasters, check.rules.risk, check.zoned.assessed
        at_holes, recorded = check.columns["assessed_inrush_coefficient"], floor.pressure.recorded
        radius = check.rules.guard_radius + grid.cell_size / np.sqrt(2)

        def over(limit: float) -> np.ndarray:
            holes = floor.mine.xy[recorded & floor.mine.placed & (at_holes > limit * (1 + 1e-7))]
            return (floor.exceeds(limit, risk) & assessed) | within(grid, holes, radius)

        least = np.asarray(
            cellwise(lambda m: m[0] - floor.tails.quantile(1 - risk) * m[1], rasters["aquiclude"])
        )
        damaged, grouted = (cells_under(self.mine, [each]) for each in (floor.damaged_ground, floor.grouted))
        exempt = (least > section.thick_aquiclude) & ~damaged
        if grouted.any():
            exempt |= grid.mask(floor.grouted) & ~over(section.grouted_coefficient)
        through = cells_above(rasters["chance_through"], risk)
        broken = check.columns["floor_damage_through"].fillna(False).to_numpy(bool) & recorded
        yield "over_limit", FORBIDDEN, over(section.forbidden_coefficient)
        yield "between_limits", DEFERRED, over(section.minable_coefficient) & ~exempt
        yield (
            "damage_through",
            DEFERRED,
            through | within(grid, floor.mine.xy[broken & floor.mine.placed], radius),
        )
        unknown = FORBIDDEN if section.unknown_floor == "forbidden" else DEFERRED
        yield "floor_unknown", unknown, check.zoned.zones == NOT_ASSESSED

    def _of_roof(self, check: Outcome) -> Reasons:
        yield "strong_roof", FORBIDDEN, check.zoned.zones == _STRONG_ROOF
        yield "moderate_roof", DEFERRED, check.zoned.zones == _MODERATE_ROOF
        yield "roof_unknown", DEFERRED, check.zoned.zones == NOT_ASSESSED

    def _of_pillars(self, pillars: Any) -> Reasons:
        """Article 77 defers ground whose water is not known, and that is applied to every structure."""
        shapes: dict[tuple[str, int], list[Any]] = {}
        for each in pillars.barriers:
            unknown = "wet" in each.unstated
            kind = "boundary" if each.structure.kind == BOUNDARY else "water_unknown" if unknown else "pillar"
            shapes.setdefault((kind, DEFERRED if unknown else FORBIDDEN), []).append(each.pillar)
            shapes.setdefault(("probe_line", DEFERRED), []).append(each.probed)
        return ((reason, zone, cells_under(self.mine, own)) for (reason, zone), own in shapes.items())
