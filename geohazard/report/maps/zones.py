"""Map sheets of zonings."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from geohazard.report.drawing.labels import Labels
from geohazard.report.drawing.layout import Layout
from geohazard.report.drawing.model import Drawing, Fill, Pen, Ruling, View, parts_of
from geohazard.report.drawing.sheet import KeyEntry, scale_text
from geohazard.report.maps.features import draw_features, letter_plan, name_holes
from geohazard.report.maps.frame import draw_frame, extent_with_holes, map_sheet
from geohazard.report.maps.overlays import Overlays
from geohazard.report.wording import area_unit, rule_notes, system_note
from geohazard.spatial.zoning.rule import Zoning
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import _

UNKNOWN_GROUND = Fill("#ffffff", (Ruling(0, 1.5, 0.3, 2.7, 1.5),), Pen("#909090", 0.3))
_HATCHED_GROUND = Fill(None, (Ruling(45, 1.6),), Pen("#606060", 0.15, halo=True))


def zonings_drawing(
    layout: Layout,
    zonings: Mapping[str, Zoning],
    caption: Caption,
    crs: Any,
    overlays: Overlays,
    bounds: Any = None,
    with_rules: bool = True,
) -> Drawing:
    """Of the whole grid, or of the ground within ``bounds``."""
    zoning = list(zonings.values())[-1]
    extent = extent_with_holes(zoning.grid.bounds, zoning.holes.xy) if bounds is None else np.array(bounds)
    sheet, views, scale = map_sheet(caption, layout, extent, len(zonings))
    drawing = sheet.drawing
    for view, (title, each) in zip(views, zonings.items(), strict=True):
        labels = Labels(drawing, view.frame)
        drawing.text(
            _("Sheet frame"), (view.frame[0] + view.frame[2]) / 2, view.frame[3] + 1.5, title, 3.2, align=0.5
        )
        zones = draw_zones(drawing, view, each, with_areas=len(zonings) == 1 and bounds is None)
        draw_frame(drawing, view, labels)
        features = draw_features(
            drawing, view, labels, each.boundary, each.holes, overlays, each.scheme.ramp == "water"
        )
        crowded = name_holes(view, labels, each.holes)
        letter_plan(view, labels, overlays.plan)
        sheet.key = list({entry.look: entry for entry in [*zones, *sheet.key, *features]}.values())
    sheet.notes += [*(_notes(zoning) if with_rules else ()), *crowded, system_note(crs, zoning.grid)]
    if layout.figure_height:  # a report says the rest in its text
        sheet.notes = []
    return sheet.finish(scale_text(scale))


def draw_zones(drawing: Drawing, view: View, zoning: Zoning, with_areas: bool = False) -> list[KeyEntry]:
    unit, per_unit = area_unit(sum(zoning.areas.values()))
    key = [KeyEntry(None, _("Zones"), unit if with_areas else "")]
    for code, label, colour in zoning.scheme.legend():
        fill = UNKNOWN_GROUND if code == NOT_ASSESSED else Fill(colour)
        key.append(KeyEntry(fill, label, f"{zoning.areas[code] / per_unit:,.2f}" if with_areas else ""))
        if code in zoning.polygons:
            layer = _("Zone - {name}").format(name=zoning.scheme.name(code))
            drawing.areas(layer, view.shapes(zoning.polygons[code]), fill)
    if zoning.hatched.any() and len(hatched := parts_of(view.shapes(_hatched_ground(zoning)))):
        drawing.areas(_("Poorly known ground"), hatched, _HATCHED_GROUND)
        key.append(KeyEntry(_HATCHED_GROUND, _("Poorly known: the boreholes tell little here")))
    return key


@lru_cache(maxsize=1)
def _hatched_ground(zoning: Zoning) -> Any:
    """Kept, since every face's plan shows the same zoning."""
    return marked_ground(zoning.grid, zoning.hatched, zoning.boundary)


def _notes(zoning: Zoning) -> list[str]:
    """The rule, and what "not assessed" means. The report has the rest."""
    return [rule_notes(zoning)[0], _("Ground that is not assessed is not safe ground.")]
