"""A seam's section along a line or a face, and the column of one of its boreholes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from geohazard.errors import InputError
from geohazard.hazards.horizons import AQUIFER_SHOWN, Horizons
from geohazard.report.drawing.layout import ScaledPlot
from geohazard.report.maps.overlays import Features
from geohazard.report.seam import Seam, bare
from geohazard.report.sections.model import Section, Stretch
from geohazard.report.sections.plots import column_sheet, section_sheet
from geohazard.terms.text import N_, _

_STATIONS = 240
_BEYOND_FACE = 0.08
_BESIDE_FAULT = 0.05
_DATUMS = {
    "surface": N_("The boreholes have no elevations, so the surface is drawn level, at zero."),
    "seam": N_("The seam has no elevations or depths, so its floor is drawn level, at zero."),
}


def section_along(seam: Seam, line: Any, title: str, start: float = 0, alerts: bool = True) -> ScaledPlot:
    """Distances are counted from ``start`` metres along the line."""
    horizons, overlays = seam.horizons, seam.lead.overlays
    if line.length == 0 or not line.intersects(seam.mine.boundary):
        message = _("{name}: the line does not cross the mine. Check its coordinates, eastings first.")
        raise InputError(message.format(name=title))
    faults = _crossed(line, overlays.faults)
    # A station on each side of a fault keeps its step upright.
    sides = [fault.start + side for fault in faults for side in (-_BESIDE_FAULT, _BESIDE_FAULT)]
    chainage = np.union1d(np.linspace(0, line.length, _STATIONS), np.clip(sides, 0, line.length))
    section = Section(
        line=line,
        chainage=chainage,
        horizons=horizons.along(shapely.get_coordinates(shapely.line_interpolate_point(line, chainage))),
        logs=_logs_near(horizons, line),
        faults=faults,
        faces=_crossed(line, overlays.faces),
        structures=_crossed(line, overlays.old_workings) + _crossed(line, overlays.collapse_columns),
        zoning=seam.lead.outcome.zoned,
        start=start,
    )
    notes = [_(_DATUMS[horizons.datum])] if horizons.datum in _DATUMS else []
    if not section.horizons:
        notes.append(_("Too few boreholes near this line give the seam's elevation or depth to draw it."))
    if any("aquifer" in each.kind for each in section.horizons):
        note = _(
            "Aquifers are drawn {metres:g} m thick. Zones and aquifers hang from the seam, without its error."
        )
        notes.append(note.format(metres=AQUIFER_SHOWN))
    caption = seam.caption(title, *notes)
    return section_sheet(section, caption if alerts else replace(caption, alerts=[]))


def face_line(axis: Any) -> tuple[Any, float]:
    """A face's axis carried on past both ends, and the distance along that at which the face starts."""
    first, last = shapely.get_coordinates(axis)[[0, -1]]
    beyond = _BEYOND_FACE * (last - first)
    return shapely.LineString([first - beyond, last + beyond]), _BEYOND_FACE * axis.length


def face_section(seam: Seam, face: int, alerts: bool = True) -> ScaledPlot:
    line, start = face_line(seam.axis(face))
    return section_along(
        seam, line, _("Section along face {name}").format(name=bare(seam.face_names[face])), start, alerts
    )


def column_of(seam: Seam, hole: int) -> ScaledPlot:
    horizons = seam.horizons
    log: Any = horizons.logs[hole]
    if known := horizons.datum == "sea" and log.from_collar and math.isfinite(horizons.collar[hole]):
        log = replace(log, collar=horizons.collar[hole])
    zones = horizons.at_hole(hole, log.collar if known else 0) if log.from_collar else []
    notes = [_("Aquifers are marked over their nearest {metres:g} m.").format(metres=AQUIFER_SHOWN)] * bool(
        zones
    )
    title = _("Column of borehole {name}").format(name=log.hole)
    return column_sheet(log if known else replace(log, collar=math.nan), zones, seam.caption(title, *notes))


def _crossed(line: Any, features: Features) -> list[Stretch]:
    stretches = []
    for row in np.flatnonzero(shapely.intersects(line, features.shapes)):
        for part in shapely.get_parts(line.intersection(features.shapes[row])):
            along = shapely.line_locate_point(line, shapely.points(shapely.get_coordinates(part)))
            stretches.append(Stretch(str(features.names[row]), along.min(), along.max()))
    return stretches


def _logs_near(horizons: Horizons, line: Any) -> list[tuple[Any, Any]]:
    """Within half the holes' spacing, and abreast of the line."""
    mine = horizons.mine
    points = shapely.points(np.nan_to_num(mine.xy))
    corridor = line.buffer(horizons.spacing / 2, cap_style="flat")
    near = np.flatnonzero(mine.placed & shapely.intersects(corridor, points))
    return [
        (replace(log, collar=horizons.collar[row]), points[row])
        for row in near
        if (log := horizons.logs[row]) and log.from_collar
    ]
