"""Zones a kriged surface."""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from geohazard.declarations.zoning import Zone
from geohazard.errors import DataWarning, InputError, NoSkillWarning
from geohazard.geology.water_classes import with_levels
from geohazard.io.raster.surface import SurfaceFile, SurfaceRecord
from geohazard.io.raster.zoning import ZoningFile, read_zoning
from geohazard.report.wording import area_listing, area_sentence, rule_notes, surface_caption
from geohazard.results.job import Job
from geohazard.results.rasters import given_surface, holes_of
from geohazard.results.result import Result
from geohazard.results.zones import write_zones
from geohazard.spatial import transforms
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.zoning.overruling import no_safer_than
from geohazard.spatial.zoning.rule import (
    Rules,
    Zoning,
    check_size,
    class_probabilities,
    explains_little,
    zone,
)
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.notices import Caption
from geohazard.terms.questions import ask, stop_if_asked
from geohazard.terms.schemes import INRUSH_COEFFICIENT, USUAL_SCHEMES, WATER_SCHEMES, Scheme
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import recognise

# Columns of the assessed boreholes, which may have been kriged anew.
_PARTS_OF_CHECKS = ("assessed_inrush_coefficient", "chance_over_limit", "roof_clearance_m", "chance_reached")


def run(task: Zone, job: Job) -> Result:
    file, record = given_surface(task.input)
    surface = file.surface
    name = task.input if isinstance(task.input, Path) else record.field
    check_size(surface.grid)
    job.progress(_("Zoning"), 0, 2)
    scheme, caption = _scheme(task, record), surface_caption(record)
    of_skill = list(caption.alerts)
    caption.title = _("Zones of {quantity}").format(quantity=caption.title)
    caption.notes.insert(0, _("Classes: {scheme}.").format(scheme=_(scheme.title)))
    checks = _checks(task, file, record, caption)
    stop_if_asked()
    if record.dangerous_side not in ("", "low" if scheme.falling else "high"):
        caption.alerts.append(
            _("The setting 'danger' reverses this quantity: its dangerous ground shows as safe.")
        )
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
    probabilities, hatched = class_probabilities(surface, scheme), _hatched(file)
    for check in checks:
        levels = with_levels(scheme, None).levels
        probabilities, holes = no_safer_than(check, probabilities, holes, levels)
        hatched = hatched | check.hatched
    error = _error(record, bool(checks))
    zoning = zone(surface.grid, boundary, scheme, probabilities, holes, rules, hatched, error=error)
    for alert in caption.alerts:
        warnings.warn(alert, NoSkillWarning if alert in of_skill else DataWarning, stacklevel=2)
    job.progress(_("Zoning"), 1, 2)
    made = ZoningFile(zoning, caption, file.crs)
    result = write_zones(made, task.output, task.polygons, job)
    result.table = area_listing(zoning, caption.synthetic).frame
    job.write(result, result.table, task.areas, title=_("Area table"))
    result.summary = [*caption.all_alerts, area_sentence(zoning), *rule_notes(zoning)]
    return result


def _checks(task: Zone, file: SurfaceFile, record: SurfaceRecord, caption: Caption) -> Sequence[Zoning]:
    """The zonings of the checks that the surface is one part of. The caption says whether they count."""
    checks, alone = file.zonings, {"ignore": _("Zone by the value alone")}
    if not checks and isinstance(task.input, Path):
        paths = [task.input.parent / name for name in record.zonings]
        checks = [read_zoning(path).zoning for path in paths if path.is_file()]
    whole = len(checks) == len(record.zonings) and all(
        check.grid == file.surface.grid and np.isfinite(check.probabilities[0]).any() for check in checks
    )
    if not whole:
        text = _(
            "'{field}' is one part of a check that has other rules too. They are kept in the zoning and its "
            "probabilities ({names}), which are missing or on another grid. Use the surface where "
            "it was written."
        ).format(field=record.field, names=listing(record.zonings))
        ask(("other_rules",), text, alone)
    elif not checks and record.field.startswith(_PARTS_OF_CHECKS):
        whole = False
        text = _("'{field}' is one part of a check that has other rules too. Zone the check's own surface.")
        ask(("other_rules",), text.format(field=record.field), alone)
    if whole and checks:
        caption.notes.append(
            _("No ground is shown safer than by the check that this surface is part of, with all its rules.")
        )
    elif not whole or record.term == "inrush_coefficient":
        caption.alerts.append(
            _(
                "These zones follow the value alone. The other rules of its check, such as faults, do "
                "not count."
            )
        )
    return checks if whole else ()


def _error(record: SurfaceRecord, overruled: bool) -> MapError | None:
    """None if the surface does not record how its errors hang together."""
    with suppress(KeyError, TypeError, ValueError):
        error = MapError.from_dict((record.settings or {})["error"])
        return replace(error, whole=error.whole and not overruled)
    return None


def _scheme(task: Zone, record: SurfaceRecord) -> Scheme:
    heading = recognise(record.field)
    key, scale = (record.term, 1.0) if record.term or not heading else (heading.term.key, heading.scale)
    side = record.dangerous_side if task.danger == "auto" else task.danger
    falling = side == "low"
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
    scheme = replace(scheme, names=task.names or scheme.names)
    # The regulation's own breaks show what the quantity is.
    if side or task.breaks in (WATER_SCHEMES["regulation"].breaks, INRUSH_COEFFICIENT.breaks):
        return scheme
    choices = {"high": _("High values are the dangerous ones"), "low": _("Low values are the dangerous ones")}
    text = _("Which values of '{field}' are dangerous? The setting 'danger' answers this too.")
    answer = ask(("danger", record.field), text.format(field=record.field), choices)
    return replace(scheme, falling=answer == "low")


def _hatched(file: SurfaceFile) -> np.ndarray | bool:
    if file.record is None or file.record.points is None:
        return False
    if not (file.record.validation or {}).get("skilful"):
        return True
    variance = transforms.forward(file.record.points.values, file.surface.transform).var(ddof=1)
    return explains_little(file.surface.gaussian_std, variance)
