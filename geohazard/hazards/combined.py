"""The worst of a seam's hazards, which of them governs, and where a model and a rule disagree."""

from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.faces import AT_RISK_FROM_LEVEL, verdicts_on
from geohazard.io.shapes import Shapes
from geohazard.spatial.cellwise import cellwise
from geohazard.spatial.zoning.rule import Rules, Zoning, combine, levels_of
from geohazard.spatial.zoning.shapes import marked_ground, outlines
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE
from geohazard.terms.text import listing

_COLUMNS = ["disagreement", "easting", "northing", "area_m2", "faces", "boreholes", "geometry"]


class Combined(Assessment):
    """Its ``needs`` are the components."""

    def conclude(self, rules: Rules) -> Outcome:
        outcome, parts = super().conclude(rules), self.needs
        outcome.zoning = combine([part.zoned for part in parts])
        if any(part.assessment.kind == "known_water" for part in parts):
            # The inrushes are stamped on this map, so they can check only its other components.
            self.checked_by = ()
        self.synthetic = any(part.assessment.synthetic for part in parts)
        pairs = [(rule, model) for rule in parts for model in rule.assessment.outranked(parts)]
        if pairs:
            places = pd.DataFrame(
                [row for pair in pairs for row in self._disagreement(*pair)], columns=_COLUMNS
            )
            outcome.layers["disagreement"] = places
            outcome.values["disagreement_m2"] = float(places["area_m2"].sum())
        if faces := self.mine.workings.faces:
            outcome.tables["face_causes"] = self._causes(faces)
        if any(part.key != part.assessment.kind for part in parts):
            outcome.layers["governing"] = self._governed_ground(outcome.zoning)
        return outcome

    def governing(self, combined: Zoning) -> np.ndarray:
        """The place in ``needs`` of the component that sets each cell: of equals, the likeliest that bad."""

        def likeliest(zones: np.ndarray, *arrays: np.ndarray) -> np.ndarray:
            claims = []
            for part, levels, chances in zip(self.needs, arrays[::2], arrays[1::2], strict=True):
                as_bad = np.array([level >= zones for level in part.zoned.scheme.levels])
                claims.append((levels == zones) * (1 + np.nansum(chances * as_bad, axis=0)))
            return np.argmax(claims, axis=0).astype(np.uint8)

        arrays = [each for part in self.needs for each in (levels_of(part.zoned), part.zoned.probabilities)]
        return np.where(combined.assessed, cellwise(likeliest, combined.zones, *arrays), np.uint8(OUTSIDE))

    def _causes(self, faces: Shapes) -> pd.DataFrame:
        """Each component's level in each face: by its verdict or, short of one, by its worst zone."""
        causes = {}
        for part in self.needs:
            own = verdicts_on(part, faces)
            causes[part.key] = levels_of(
                part.zoned, own["verdict"].mask(own["verdict"] == NOT_ASSESSED, own["worst_zone"])
            )
        return pd.DataFrame(causes)

    def _governed_ground(self, combined: Zoning) -> pd.DataFrame:
        """The ground above the lowest level, by the component that governs it."""
        codes = np.where(combined.zones > 1, self.governing(combined), np.uint8(OUTSIDE))
        ground = outlines(combined.grid, codes, combined.boundary)
        rows = [(self.needs[number].key, shape.area, shape) for number, shape in ground.items()]
        return pd.DataFrame(rows, columns=["component", "area_m2", "geometry"])

    def _disagreement(self, rule: Outcome, model: Outcome) -> list[Any]:
        mine, rows, both = self.mine, [], rule.zoned.assessed & model.zoned.assessed
        by_rule, by_model = (levels_of(part.zoned) >= AT_RISK_FROM_LEVEL for part in (rule, model))
        for higher, cells in (("rule", by_rule & ~by_model), ("model", by_model & ~by_rule)):
            ground = marked_ground(mine.grid, both & cells, mine.boundary)
            for place in sorted(ground.geoms, key=lambda place: -place.area):
                centre, faces = place.point_on_surface(), mine.workings.faces
                touched = listing(faces.names[shapely.intersects(place, faces.geometries)] if faces else ())
                holes = listing(mine.names[shapely.intersects_xy(place, *mine.xy.T)])
                rows.append((higher, round(centre.x), round(centre.y), place.area, touched, holes, place))
        return rows
