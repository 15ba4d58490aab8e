"""The verdict on each working face, and the records set beside the zones."""

import numpy as np
import pandas as pd

from geohazard.geology.water_classes import with_levels
from geohazard.report.chapter import Listing
from geohazard.spatial.zoning.checks import chance_placement, face_verdicts, rank_correlation
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE
from geohazard.terms.skill import SIGNIFICANCE
from geohazard.terms.text import _, listing

_AT_RISK_FROM_LEVEL = 3


def face_listing(zoning: Zoning, faces: np.ndarray, names: np.ndarray) -> Listing:
    """A face is at risk where its worst zone is of a high hazard level."""
    scheme, frame = zoning.scheme, face_verdicts(zoning, faces)
    levels = np.array([0, *with_levels(scheme, None).levels])
    worst = frame["worst_zone"].to_numpy()
    in_worst = np.array([row.get(f"zone_{row['worst_zone']}_m2", np.nan) for row in frame.to_dict("records")])
    frame.insert(0, "face", names)
    frame.insert(2, "verdict_name", [scheme.name(code) for code in frame["verdict"]])
    frame.insert(3, "at_risk", levels[worst] >= _AT_RISK_FROM_LEVEL)
    frame["worst_share"], frame["not_assessed_share"] = (
        in_worst / frame["area_m2"],
        frame["not_assessed_m2"] / frame["area_m2"],
    )
    frame.insert(5, "worst_zone_name", [scheme.name(code or NOT_ASSESSED) for code in worst])
    labels = {
        "face": _("Working face"),
        "worst_zone_name": _("Worst zone"),
        "worst_share": _("Share in it"),
        "not_assessed_share": _("Not assessed"),
        "chance_of_worst": _("Chance that it is as bad"),
        "confidence": _("Confidence that it is no worse"),
        "nearest_hole": _("Nearest borehole"),
        "nearest_hole_m": _("Distance (m)"),
    }
    return Listing(_("Verdict per working face"), frame, labels, whole=True)


def face_sentences(faces: pd.DataFrame) -> list[str]:
    at_risk = faces[faces["at_risk"]].sort_values(
        ["worst_zone", "worst_share"], ascending=False, kind="stable"
    )
    named = [
        f"{face} ({zone})" for face, zone in zip(at_risk["face"], at_risk["worst_zone_name"], strict=True)
    ]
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
    if len(unknown := faces["face"][faces["not_assessed_m2"] > 0]):
        sentences.append(
            _("These faces include ground that is not assessed, which is not safe ground: {faces}.").format(
                faces=listing(unknown, most=20)
            )
        )
    return sentences


def record_check(
    zoning: Zoning, inrushes: np.ndarray | None, drains: np.ndarray | None, flows: np.ndarray | None
) -> tuple[Listing, list[str]]:
    """Known inrushes and drainage flows by zone, and whether they follow the zones beyond chance."""
    areas = pd.Series(zoning.areas)
    frame = pd.DataFrame(
        {"zone": areas.index, "name": map(zoning.scheme.name, areas.index), "area_share": areas / areas.sum()}
    )
    sentences = []
    if inrushes is not None:
        zones = _zones_at(zoning, inrushes)
        frame["inrushes"] = pd.Series(zones).value_counts().reindex(frame.index, fill_value=0)
        frame["inrush_share"] = frame["inrushes"] / len(zones)
        chance = chance_placement(zoning, zones)
        agreeing = _(
            "The {count} known inrushes lie in worse zones than chance would put them (p = {p:.2g})."
        )
        silent = _(
            "The {count} known inrushes do not confirm the zones: chance could put them there (p = {p:.2g})."
        )
        if not np.isnan(chance):
            sentences.append(
                (agreeing if chance < SIGNIFICANCE else silent).format(
                    count=(zones < NOT_ASSESSED).sum(), p=max(chance, 1e-9)
                )
            )
    if drains is not None and flows is not None:
        zones = _zones_at(zoning, drains)
        by_zone = pd.Series(flows).groupby(zones.astype(int))
        frame["drainage_holes"] = by_zone.count().reindex(frame.index, fill_value=0)
        frame["median_flow"], frame["greatest_flow"] = by_zone.median(), by_zone.max()
        rho, chance = rank_correlation(zones, flows)
        agreeing = _("Drainage flows rise with the zone (rank correlation {rho:.2f}, p = {p:.2g}).")
        silent = _("Drainage flows do not confirm the zones (rank correlation {rho:.2f}, p = {p:.2g}).")
        too_few = _("The drainage holes are too few, or lie in too few zones, to check the map.")
        sentences.append(
            (too_few if np.isnan(rho) else agreeing if chance < SIGNIFICANCE else silent).format(
                rho=rho, p=chance
            )
        )
    labels = {
        "name": _("Zone"),
        "area_share": _("Share of the area"),
        "inrushes": _("Known inrushes"),
        "inrush_share": _("Share of the inrushes"),
        "drainage_holes": _("Drainage holes"),
        "median_flow": _("Median flow"),
        "greatest_flow": _("Greatest flow"),
    }
    return Listing(_("Records by zone"), frame.reset_index(drop=True), labels), sentences


def _zones_at(zoning: Zoning, xy: np.ndarray) -> np.ndarray:
    zones = zoning.at(xy)
    return np.where(zones == OUTSIDE, NOT_ASSESSED, zones)
