"""The words for the verdict on each working face, and for the records set beside the zones."""

from typing import Any

import pandas as pd
import shapely

from geohazard.declarations.known_water import STRUCTURE_LAYERS
from geohazard.hazards.assessment import Findings
from geohazard.hazards.known_water.structures import names_of
from geohazard.hazards.workings import Workings
from geohazard.io.shapes import Shapes
from geohazard.report.chapter import Listing
from geohazard.report.maps.overlays import Features, Overlays
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import N_, _, listing

_RECORDS = {
    "inrushes_agree": N_(
        "The {count} known inrushes lie in worse zones than chance would put them (p = {p:.2g})."
    ),
    "inrushes_silent": N_(
        "The {count} known inrushes do not confirm the zones: chance could put them there (p = {p:.2g})."
    ),
    "flows_agree": N_("Drainage flows rise with the zone (rank correlation {rho:.2f}, p = {p:.2g})."),
    "flows_silent": N_("Drainage flows do not confirm the zones (rank correlation {rho:.2f}, p = {p:.2g})."),
    "few_flows": N_("The drainage holes are too few, or lie in too few zones, to check the map."),
}


def overlays_of(workings: Workings) -> Overlays:
    """What a map draws of the workings."""
    drawn: dict[str, Any] = {
        name: Features(
            layer.geometries if isinstance(layer, Shapes) else shapely.points(layer.xy), names_of(layer)
        )
        for name in ("faces", *STRUCTURE_LAYERS)
        if (layer := getattr(workings, name))
    }
    return Overlays(**drawn, plan=workings.plan)


def face_listing(verdicts: pd.DataFrame) -> Listing:
    labels = {
        "face": _("Working face"),
        "verdict_name": _("Verdict"),
        "worst_zone_name": _("Worst zone"),
        "worst_share": _("Share in it"),
        "not_assessed_share": _("Not assessed"),
        "chance_of_worst": _("Chance that it is as bad"),
        "confidence": _("Confidence that no part is worse"),
        "chance_hazardous": _("Chance of hazardous ground"),
        "hazardous_length_m": _("Expected length of it (m)"),
        "structures_met": _("Structures met"),
        "nearest_hole": _("Nearest borehole"),
        "nearest_hole_m": _("Distance (m)"),
    }
    return Listing(_("Verdict per working face"), verdicts, labels, whole=True)


def judged_zones(faces: pd.DataFrame) -> pd.Series:
    """Each face's verdict or, where part of it is not assessed, its worst zone."""
    return faces["verdict"].where(faces["verdict"] < NOT_ASSESSED, faces["worst_zone"])


def face_sentences(faces: pd.DataFrame) -> list[str]:
    at_risk = faces.assign(named_zone=judged_zones(faces))[faces["at_risk"]].sort_values(
        ["named_zone", "worst_share"], ascending=False, kind="stable"
    )
    zones = at_risk["verdict_name"].where(at_risk["verdict"] < NOT_ASSESSED, at_risk["worst_zone_name"])
    named = [f"{face} ({zone})" for face, zone in zip(at_risk["face"], zones, strict=True)]
    if named:
        sentences = [
            _("{count} of {total} working faces are at risk: {faces}.").format(
                count=len(named), total=len(faces), faces=listing(named, most=20)
            )
        ]
    else:
        sentences = [
            _("None of the assessed ground of the {total} working faces is in a zone of high hazard.").format(
                total=len(faces)
            )
        ]
    sentences += whole_face_sentences(at_risk)
    if len(unknown := faces["face"][faces["not_assessed_m2"] > 0]):
        sentences.append(
            _("These faces include ground that is not assessed, which is not safe ground: {faces}.").format(
                faces=listing(unknown, most=20)
            )
        )
    return sentences


def whole_face_sentences(faces: pd.DataFrame, names: str = "face") -> list[str]:
    """Why a verdict is worse than the worst zone beside it."""
    worse = faces["verdict"].between(faces["worst_zone"], NOT_ASSESSED, inclusive="neither")
    text = _(
        "These verdicts are worse than any zone shown in the face, since the accepted risk holds for the "
        "face as a whole: {faces}."
    )
    named = faces[names][worse & faces["confidence"].notna()]
    return [text.format(faces=listing(named, most=20))] if len(named) else []


def record_sentences(found: Findings) -> list[str]:
    return [_(_RECORDS[kind]).format(**figures) for kind, figures in found.items() if kind in _RECORDS]


def record_listing(records: pd.DataFrame) -> Listing:
    labels = {
        "name": _("Zone"),
        "area_share": _("Share of the area"),
        "inrushes": _("Known inrushes"),
        "inrush_share": _("Share of the inrushes"),
        "drainage_holes": _("Drainage holes"),
        "median_flow": _("Median flow"),
        "greatest_flow": _("Greatest flow"),
    }
    return Listing(_("Records by zone"), records, labels)
