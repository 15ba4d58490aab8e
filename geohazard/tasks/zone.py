"""Zones a kriged surface, and writes what every zoning comes with."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.zoning import Zone
from geohazard.errors import DataWarning, InputError, NoSkillWarning
from geohazard.geology.water_classes import with_levels
from geohazard.io.raster.surface import SurfaceFile, SurfaceRecord, read_surface
from geohazard.io.raster.zoning import ZoningFile, beside, write_zoning
from geohazard.io.write import write_table
from geohazard.report.wording import area_listing, area_sentence, rule_notes, surface_caption
from geohazard.spatial import transforms
from geohazard.spatial.zoning.rule import (
    NO_HOLES,
    Holes,
    Rules,
    check_size,
    class_probabilities,
    explains_little,
    zone,
)
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.tasks.job import Job, Layer, Result
from geohazard.terms.schemes import NOT_ASSESSED, PROTECTIVE_TERMS, USUAL_SCHEMES, Scheme
from geohazard.terms.text import N_, _
from geohazard.terms.vocabulary import recognise


def run(task: Zone, job: Job) -> Result:
    file = read_surface(task.input)
    surface, record = file.surface, file.record or SurfaceRecord(field=task.input.stem)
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
                _("{path} does not record its boreholes, so 'reach' cannot be applied.").format(
                    path=task.input
                )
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
        raise InputError(_("{path} holds no values.").format(path=task.input))
    boundary = shapely.intersection(boundary, shapely.box(*surface.grid.bounds))
    zoning = zone(
        surface.grid, boundary, scheme, class_probabilities(surface, scheme), holes, rules, _vague(file)
    )
    for alert in caption.alerts:
        warnings.warn(alert, NoSkillWarning if len(holes) else DataWarning, stacklevel=2)
    job.progress(_("Zoning"), 1, 2)
    made = ZoningFile(zoning, caption, file.crs)
    result = write_zones(made, task.output, task.polygons, job)
    if task.areas:
        write_table(area_listing(zoning, caption.synthetic).frame, job.stage(task.areas))
        result.layers.append(Layer(path=task.areas, title=_("Area table")))
    result.summary = [*caption.all_alerts, area_sentence(zoning), *rule_notes(zoning)]
    return result


def holes_of(record: SurfaceRecord, scheme: Scheme | None = None) -> Holes:
    if (points := record.points) is None:
        return NO_HOLES
    codes = scheme.classify(points.values) if scheme else np.zeros(len(points.xy), int)
    return Holes(points.xy, np.array(points.names, object), points.measured, codes)


def write_zones(file: ZoningFile, raster: Path, polygons: Path | None, job: Job) -> Result:
    """The three rasters and the polygons, with the layers to show for them and the areas."""
    zoning, caption = file.zoning, file.caption
    write_zoning(file, raster, job.stage)
    shown = zoning_layer(file, raster)
    result = Result(
        values={
            "zone_areas": area_listing(zoning).frame.to_dict("records"),
            "not_assessed_share": zoning.areas[NOT_ASSESSED] / sum(zoning.areas.values()),
            "risk": zoning.rules.risk,
            "reach": zoning.rules.reach,
            "synthetic": caption.synthetic,
        },
        files={"likely": beside(raster, "likely"), "probability": beside(raster, "probability")},
        layers=[shown],
    )
    if polygons:
        write_table(_polygon_layer(file), job.stage(polygons))
        title = _("{title}: polygons").format(title=caption.title)
        result.layers.insert(0, replace(shown, path=polygons, title=title, field="zone", visible=False))
        _write_hatching(file, beside(polygons, "hatched"), job, result)
    return result


def zoning_layer(file: ZoningFile, raster: Path) -> Layer:
    caption = file.caption
    notes = (*caption.all_alerts, *caption.notes, *rule_notes(file.zoning))
    return Layer(path=raster, title=caption.title, classes=file.zoning.scheme.legend(), notes=notes)


def _write_hatching(file: ZoningFile, path: Path, job: Job, result: Result) -> None:
    """The ground that maps hatch. Where there is none, the file is written only to empty an earlier one."""
    from geopandas import GeoDataFrame

    zoning = file.zoning
    pieces = []
    if zoning.vague.any():
        pieces = list(shapely.get_parts(marked_ground(zoning.grid, zoning.vague, zoning.boundary)))
    if pieces or path.exists():
        write_table(GeoDataFrame(geometry=pieces, crs=file.crs), job.stage(path))
        result.files["hatched"] = path
    if pieces:
        title = _("The boreholes add little here to the mine-wide shares")
        result.layers.insert(0, Layer(path=path, title=title, hatched=True))


def _polygon_layer(file: ZoningFile) -> pd.DataFrame:
    from geopandas import GeoDataFrame

    scheme, polygons = file.zoning.scheme, file.zoning.polygons
    pieces, index = shapely.get_parts(list(polygons.values()), return_index=True)
    codes = pd.Series(np.array(list(polygons))[index])
    columns = {
        "zone": codes,
        "name": codes.map({code: scheme.name(code) for code in polygons}),
        "range": codes.map({code: scheme.range(code) for code in polygons}),
        "scheme": _(scheme.title),
        "area_m2": shapely.area(pieces),
    }
    return GeoDataFrame(
        columns | ({"synthetic": True} if file.caption.synthetic else {}), geometry=pieces, crs=file.crs
    )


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
