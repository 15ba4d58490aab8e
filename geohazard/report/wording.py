"""The sentences and tables that describe a zoning, on a map, in a report and in a GIS alike."""

import math
import re
from typing import Any

import pandas as pd

from geohazard.io.raster.surface import SurfaceRecord
from geohazard.report.chapter import Listing
from geohazard.report.page import percent
from geohazard.spatial.grid import Grid
from geohazard.spatial.validation import scale_name
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL, Caption
from geohazard.terms.schemes import HAZARD
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import load_vocabulary, term

NOT_A_CERTIFICATE = N_(
    "The prescribed limits and coefficients are settings. This report does not certify compliance with any "
    "regulation."
)
_SYSTEM_WORDS = {
    r"3-degree Gauss-Kruger zone (\d+)": N_("3-degree Gauss-Kruger zone {0}"),
    r"3-degree Gauss-Kruger CM (\d+)E": N_("3-degree Gauss-Kruger CM {0}E"),
    r"Gauss-Kruger zone (\d+)": N_("Gauss-Kruger zone {0}"),
    r"Gauss-Kruger CM (\d+)E": N_("Gauss-Kruger CM {0}E"),
    r"UTM zone (\w+)": N_("UTM zone {0}"),
    "Beijing 1954": N_("Beijing 1954"),
    "Xian 1980": N_("Xian 1980"),
}


def rule_notes(zoning: Zoning) -> list[str]:
    rules = zoning.rules
    if zoning.scheme == HAZARD:
        rule = _(
            "Each cell shows the worst level of the components. Each of those shows the safest class whose "
            "chance of being exceeded is at most {risk:g} % ({assurance:g} % assurance)."
        )
    else:
        rule = _(
            "Each cell shows the safest class whose chance of being exceeded is at most {risk:g} % "
            "({assurance:g} % assurance)."
        )
    notes = [rule.format(risk=round(100 * rules.risk, 6), assurance=round(100 - 100 * rules.risk, 6))]
    if zoning.holes.measured.any():
        guard = _("Within {radius:g} m of a measured borehole, the zone is never safer than the measurement.")
        notes.append(guard.format(radius=rules.guard_radius))
    if zoning.scheme == HAZARD:
        notes.append(_("A borehole is drawn as measured if any component measured it."))
        notes.append(_("Ground that any component leaves out is not assessed, unless another is very high."))
    elif rules.reach is None:
        notes.append(_("Ground far from the boreholes used is not assessed. It is not safe ground."))
    elif rules.longest_reach:
        far = _(
            "Ground more than {reach:g} m from the boreholes used, or up to {longest:g} m where they are "
            "sparse, is not assessed. It is not safe ground."
        )
        notes.append(far.format(reach=rules.reach, longest=rules.longest_reach))
    elif math.isfinite(rules.reach):
        far = _(
            "Ground more than {reach:g} m from the boreholes used is not assessed. It is not safe ground."
        )
        notes.append(far.format(reach=rules.reach))
    return notes


def surface_caption(record: SurfaceRecord) -> Caption:
    name = _(term(record.term).label) if record.term in load_vocabulary().terms else record.field
    caption = Caption(f"{name} ({record.unit})" if record.unit else name, synthetic=record.synthetic)
    scores = record.validation or {}
    if record.validation is not None and not scores.get("skilful"):
        caption.alerts.append(_(SURFACE_WITHOUT_SKILL))
    if scores.get("rmse") is not None:
        scale = f" ({scale_name(scores['transform'])})" if scores.get("transform") else ""
        note = _(
            "At {points} held-out points, the RMSE{scale} is {rmse:.3g}; the mean gives {mean_rmse:.3g}."
        )
        caption.notes.append(note.format(scale=scale, **scores))
    return caption


def system_note(crs: Any, grid: Grid) -> str:
    system = _("as given, in no named system") if crs is None else crs.name
    for pattern, words in _SYSTEM_WORDS.items():
        if found := re.search(pattern, system):
            system = system.replace(found[0], _(words).format(*found.groups()))
    return _("Coordinates: {system}. Grid north. Cells of {size:g} m.").format(
        system=system, size=grid.cell_size
    )


def area_unit(total: float) -> tuple[str, float]:
    """The unit in which to show the parts of an area of so many square metres, and its size."""
    return ("km²", 1e6) if total >= 1e6 else ("ha", 1e4) if total >= 1e4 else ("m²", 1.0)


def area_listing(zoning: Zoning, synthetic: bool = False) -> Listing:
    """A row for each class, and one for the ground that is not assessed."""
    areas = pd.Series(zoning.areas)
    frame = pd.DataFrame(
        {
            "zone": areas.index,
            "name": [zoning.scheme.name(code) for code in areas.index],
            "range": [zoning.scheme.range(code) for code in areas.index],
            "area_m2": areas.to_numpy(),
            "area_km2": areas.to_numpy() / 1e6,
            "share": (areas / areas.sum()).to_numpy(),
        }
    )
    labels = {"name": _("Zone"), "range": _("Range"), "area_km2": _("Area (km²)"), "share": _("Share")}
    if not frame["range"].any():
        del labels["range"]
    return Listing(_("Areas"), frame.assign(synthetic=True) if synthetic else frame, labels)


def titled(title: str, line: str) -> str:
    """A line that says which map it is about."""
    return _("{title}: {line}").format(title=title, line=line)


def area_sentence(zoning: Zoning) -> str:
    total = sum(zoning.areas.values())
    unit, size = area_unit(total)
    shares = [
        f"{zoning.scheme.name(code)} {percent(area / total)}" for code, area in zoning.areas.items() if area
    ]
    return _("Of {area:,.2f} {unit}: {shares}.").format(
        area=round(total, 3) / size, unit=unit, shares=listing(shares, most=len(shares))
    )
