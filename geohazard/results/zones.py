"""What every zoning comes with: its rasters, polygons and hatching."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from geohazard.io.raster.zoning import ZoningFile, beside, write_zoning
from geohazard.report.wording import area_listing, rule_notes
from geohazard.results.job import Job
from geohazard.results.rasters import captioned
from geohazard.results.result import Layer, Result
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.schemes import NOT_ASSESSED
from geohazard.terms.text import _


def write_zones(file: ZoningFile, raster: Path | None, polygons: Path | None, job: Job) -> Result:
    """A result with the zoning, its polygons and its areas, and with the files that have a path."""
    zoning, caption = file.zoning, file.caption
    result = Result(
        values={
            "zone_areas": area_listing(zoning).frame.to_dict("records"),
            "not_assessed_share": zoning.areas[NOT_ASSESSED] / sum(zoning.areas.values()),
            "risk": zoning.rules.risk,
            "reach": zoning.rules.reach,
            "synthetic": caption.synthetic,
        },
    )
    result.zoning, result.polygons = captioned(file), partial(_polygon_layer, file)
    if polygons:
        _write_hatching(file, beside(polygons, "hatched"), raster, job, result)
        job.write(result, result.polygons, polygons)
        title = _("{title}: polygons").format(title=caption.title)
        shown = zoning_layer(file, polygons)
        result.layers.append(replace(shown, title=title, field="zone", visible=False, describes=raster))
    if raster:
        write_zoning(file, raster, job.stage)
        result.files |= {name: beside(raster, name) for name in ("likely", "probability")}
        result.layers.append(zoning_layer(file, raster))
    return result


def zoning_layer(file: ZoningFile, raster: Path) -> Layer:
    caption = file.caption
    notes = (*caption.all_alerts, *caption.notes, *rule_notes(file.zoning))
    return Layer(path=raster, title=caption.title, classes=file.zoning.scheme.legend(), notes=notes)


def _write_hatching(file: ZoningFile, path: Path, raster: Path | None, job: Job, result: Result) -> None:
    """The ground that maps hatch. Where there is none, an earlier run's file is retired."""
    from geopandas import GeoDataFrame

    zoning = file.zoning
    pieces = []
    if zoning.hatched.any():
        pieces = list(shapely.get_parts(marked_ground(zoning.grid, zoning.hatched, zoning.boundary)))
    if not pieces:
        job.retire(path)
    else:
        job.write(result, GeoDataFrame(geometry=pieces, crs=file.crs), path, "hatched")
        title = _("The boreholes add little here to the mine-wide shares")
        result.layers.append(Layer(path=path, title=title, hatched=True, describes=raster))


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
