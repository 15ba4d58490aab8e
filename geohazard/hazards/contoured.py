"""The surfaces of a seam of which a mine keeps contour plans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from geohazard.geology.floor import level_from_pressure
from geohazard.hazards.assessment import MappedSurface, Outcome
from geohazard.hazards.field import Field
from geohazard.hazards.horizons import Horizons
from geohazard.hazards.mine import Mine
from geohazard.hazards.sites import Cells
from geohazard.spatial.cellwise import gather
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.tiles import map_tiles
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import Tails
from geohazard.spatial.transforms import inverse
from geohazard.terms.cache import remembered
from geohazard.terms.progress import silent
from geohazard.terms.vocabulary import term

CONTOURED = (
    *("seam_floor_elevation", "mining_depth", "aquiclude_thickness", "water_level", "water_pressure"),
    *("inrush_coefficient", "roof_thickness", "fracture_height", "unit_inflow"),
)


def contoured(
    horizons: Horizons, outcomes: Sequence[Outcome]
) -> Iterator[tuple[str, Outcome | None, MappedSurface]]:
    """Each quantity that the seam has, with the outcome whose it is. The seam's own floor has none."""
    mine, key = horizons.mine, "seam_floor_elevation" if horizons.datum == "sea" else "mining_depth"
    if horizons.datum != "seam" and mine.can_krige(
        values := horizons.floor if horizons.datum == "sea" else -horizons.floor
    ):
        yield key, None, _mapped(mine, horizons.interpolator.krige(mine, key, values))
    for outcome in outcomes:
        check = outcome.assessment
        fields = dict(check.fields) if check.kind in ("floor", "roof") else {}
        if "water_pressure" in fields:
            floor = check.mine.numbers("seam_floor_elevation")
            thickness = check.mine.numbers("aquiclude_thickness")
            pressure = np.where(check.pressure.at_holes > 0, check.pressure.at_holes, np.nan)
            if check.mine.can_krige(
                level := level_from_pressure(pressure, floor, thickness, check.section.water_gradient)
            ):
                fields["water_level"] = check.interpolator.krige(check.mine, "water_level", level)
        for key in CONTOURED[2:]:
            if key in outcome.surfaces:
                yield key, outcome, outcome.surfaces[key]
            elif key in fields:
                yield key, outcome, _mapped(check.mine, fields[key])


def _mapped(mine: Mine, field: Field) -> MappedSurface:
    """Empty beyond the reach of the field's holes."""
    bands = _on_grid(replace(field, validation=None), mine.grid, mine.boundary)
    at_holes = inverse(field.values, field.kriging.transform)
    return MappedSurface(
        Surface(mine.grid, bands[0], bands[1], tails=Tails(field.tails.freedom)),
        at_holes,
        field.at_holes[1] == 0,
        term(field.key).unit,
        field.key,
        field.validation,
    )


@remembered
def _on_grid(field: Field, grid: Grid, boundary: Any) -> Any:
    return gather(grid.shape, map_tiles(partial(_on_tile, field), grid, boundary, silent, None))["bands"]


def _on_tile(field: Field, tile: Grid, inside: np.ndarray) -> dict[str, np.ndarray]:
    cells = Cells(tile, inside)
    value = cells.within_reach(cells.quantity(field))
    return {"bands": cells.raster(np.array([value.mean, value.std + 0 * value.mean]))}
