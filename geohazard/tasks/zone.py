"""Zones a kriged surface."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from geohazard.declarations.zoning import Zone
from geohazard.errors import DataWarning, InputError, NoSkillWarning
from geohazard.geology.water_classes import with_levels
from geohazard.io.raster.surface import SurfaceFile, SurfaceRecord
from geohazard.io.raster.zoning import ZoningFile
from geohazard.report.wording import area_listing, area_sentence, rule_notes, surface_caption
from geohazard.results.job import Job
from geohazard.results.rasters import given_surface
from geohazard.results.result import Result
from geohazard.results.zones import holes_of, write_zones
from geohazard.results.zones import zoning_layer as zoning_layer
from geohazard.spatial import transforms
from geohazard.spatial.zoning.rule import (
    Rules,
    check_size,
    class_probabilities,
    explains_little,
    zone,
)
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.schemes import PROTECTIVE_TERMS, USUAL_SCHEMES, Scheme
from geohazard.terms.text import N_, _
from geohazard.terms.vocabulary import recognise


def run(task: Zone, job: Job) -> Result:
    file, record = given_surface(task.input)
    surface = file.surface
    name = task.input if isinstance(task.input, Path) else record.field
    check_size(surface.grid)
    job.progress(_("Zoning"), 0, 2)
    scheme, caption = _scheme(task, record), surface_caption(record)
    caption.title = _("Zones of {quantity}").format(quantity=caption.title)
    caption.notes.insert(0, _("Classes: {scheme}.").format(scheme=_(scheme.title)))
    if not file.has_std:
        caption.alerts.append(
            _("The surface has no standard deviation, so the zones make no allowance for its error.")
        )
    holes, rules = holes_of(record, scheme), Rules(task.risk, task.guard_radius, task.reach)
    if not len(holes):
        if task.reach is not None:
            raise InputError(
                _("{path} does not record its boreholes, so 'reach' cannot be applied.").format(path=name)
            )
        rules = replace(rules, reach=math.inf)
        caption.alerts.append(
            _(
                "The surface does not record its boreholes: ground far from them is not marked, and no "
                "measurement is guarded."
            )
        )
    boundary = record.boundary or marked_ground(surface.grid, ~np.isnan(surface.gaussian_mean), None)
    if boundary.is_empty:
        raise InputError(_("{path} holds no values.").format(path=name))
    boundary = shapely.intersection(boundary, shapely.box(*surface.grid.bounds))
    zoning = zone(
        surface.grid, boundary, scheme, class_probabilities(surface, scheme), holes, rules, _vague(file)
    )
    for alert in caption.alerts:
        warnings.warn(alert, NoSkillWarning if len(holes) else DataWarning, stacklevel=2)
    job.progress(_("Zoning"), 1, 2)
    made = ZoningFile(zoning, caption, file.crs)
    result = write_zones(made, task.output, task.polygons, job)
    result.table = area_listing(zoning, caption.synthetic).frame
    job.write(result, result.table, task.areas, title=_("Area table"))
    result.summary = [*caption.all_alerts, area_sentence(zoning), *rule_notes(zoning)]
    return result


def _scheme(task: Zone, record: SurfaceRecord) -> Scheme:
    heading = recognise(record.field)
    key, scale = (record.term, 1.0) if record.term or not heading else (heading.term.key, heading.scale)
    falling = task.danger == "low" or (task.danger == "auto" and key in PROTECTIVE_TERMS)
    usual = [
        known
        if scale == 1
        else replace(known, breaks=tuple(bound / scale for bound in known.breaks), unit=record.unit)
        for known in (() if falling else USUAL_SCHEMES.get(key or "", ()))
    ]
    if not task.breaks and not usual:
        missing = _("There are no usual classes for '{field}'. Give the 'breaks', in the surface's own unit.")
        raise InputError(missing.format(field=record.field))
    scheme = next((known for known in usual if not task.breaks or known.breaks == task.breaks), None)
    if scheme is None:
        own = Scheme(
            N_("own breaks"),
            task.breaks or (),
            unit=record.unit,
            falling=falling,
            ramp=usual[0].ramp if usual else "hazard",
        )
        scheme = with_levels(own, usual[0] if usual else None)
    return replace(scheme, names=task.names or scheme.names)


def _vague(file: SurfaceFile) -> np.ndarray | bool:
    if file.record is None or file.record.points is None:
        return False
    if not (file.record.validation or {}).get("skilful"):
        return True
    variance = transforms.forward(file.record.points.values, file.surface.transform).var(ddof=1)
    return explains_little(file.surface.gaussian_std, variance)
