"""The combined hazard, and the places where a learned model and a prescribed rule disagree."""

import pandas as pd
import shapely

from geohazard.report.chapter import Listing
from geohazard.report.wording import area_unit
from geohazard.spatial.zoning.rule import combine, levels_of
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, NamedLayer
from geohazard.terms.schemes import HAZARD
from geohazard.terms.text import _, listing

_HIGH = 3


def combined_hazard(mine: Mine) -> Component | None:
    """None where fewer than two components have hazard levels."""
    parts = [part for part in mine.components.values() if part.zoning.scheme.levels]
    if len(parts) < 2:
        return None
    alerts = [
        f"{part.title}: {alert}"
        for part in parts
        for alert in part.caption.alerts
        if alert not in mine.alerts
    ]
    notes = [_("Components: {names}.").format(names=listing(part.title for part in parts))]
    caption = mine.caption(_("Combined hazard"), notes, alerts, any(part.caption.synthetic for part in parts))
    component = Component(
        key="combined",
        title=caption.title,
        checked_by=(),
        zoning=combine([part.zoning for part in parts]),
        caption=caption,
    )
    rows = [
        (part.title, part.zoning.scheme.label(code), HAZARD.name(level))
        for part in parts
        for code, level in enumerate(part.zoning.scheme.levels, 1)
    ]
    labels = {"component": _("Component"), "zone": _("Zone"), "level": _("Hazard level")}
    component.listings["levels"] = Listing(
        _("Hazard level of each zone"), pd.DataFrame(rows, columns=list(labels)), labels
    )
    component.method.append(
        _(
            "The levels are a convention. The probabilities of the combined hazard take the components as "
            "independent. The chance that some component is worse than shown can be higher than the accepted "
            "risk, which holds for each one alone."
        )
    )
    for rule in parts:
        if model := mine.components.get(rule.outranks or ""):
            _report_disagreement(mine, component, rule, model)
    return component


def _report_disagreement(mine: Mine, combined: Component, rule: Component, model: Component) -> None:
    from geopandas import GeoDataFrame

    both = rule.zoning.assessed & model.zoning.assessed
    by_rule, by_model = (levels_of(part.zoning) >= _HIGH for part in (rule, model))
    kinds = {
        _("The rule gives a high hazard and the model does not; the rule stands"): both & by_rule & ~by_model,
        _("The model gives a high hazard and the rule does not; the model's warning stands"): both
        & by_model
        & ~by_rule,
    }
    unit, size = area_unit(mine.boundary.area)
    rows = []
    for kind, cells in kinds.items():
        ground = marked_ground(mine.grid, cells, mine.boundary)
        combined.findings.append(
            _("{kind}: {area:,.2f} {unit}, in {count} places.").format(
                kind=kind, area=ground.area / size, unit=unit, count=len(ground.geoms)
            )
        )
        for place in sorted(ground.geoms, key=lambda place: -place.area):
            centre, faces = place.point_on_surface(), mine.overlays.faces
            touched = listing(faces.names[shapely.intersects(place, faces.shapes)])
            holes = listing(mine.names[shapely.intersects_xy(place, *mine.xy.T)])
            rows.append((kind, round(centre.x), round(centre.y), place.area, touched, holes, place))
    labels = {
        "disagreement": _("Disagreement"),
        "easting": _("Easting (m)"),
        "northing": _("Northing (m)"),
        "area_m2": _("Area (m²)"),
        "faces": _("Working faces"),
        "boreholes": _("Boreholes"),
    }
    frame = pd.DataFrame(rows, columns=[*labels, "geometry"])
    title = _("Where the model and the rule disagree")
    combined.listings["disagreement"] = Listing(title, frame.drop(columns="geometry"), labels)
    combined.values["disagreement_m2"] = float(frame["area_m2"].sum())
    if rows:
        combined.layers["disagreement"] = NamedLayer(title, GeoDataFrame(frame, crs=mine.crs))
