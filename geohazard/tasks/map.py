"""Draws a zoning or a surface as a map sheet."""

from dataclasses import replace
from pathlib import Path

from geohazard.declarations.zoning import Map
from geohazard.io.raster.geotiff import read_raster
from geohazard.report.drawing.layout import layout_of
from geohazard.report.wording import surface_caption
from geohazard.report.workings import overlays_of
from geohazard.results.job import Job
from geohazard.results.rasters import captioned, given_surface, given_zoning, recorded
from geohazard.results.result import Result
from geohazard.results.views import sheet_of
from geohazard.spatial.zoning.rule import Zoning
from geohazard.study.workings import read_workings
from geohazard.terms.text import _


def run(task: Map, job: Job) -> Result:
    job.progress(_("Drawing the maps"), 0, 1)
    result, source = Result(), task.input
    stored = read_raster(source, most_bands=1).record if isinstance(source, Path) else {}
    if isinstance(source, Zoning) or stored.get("kind") == "zoning":
        zoned = given_zoning(source)
        result.zoning, caption = captioned(zoned), zoned.caption
        grid = result.zoning.grid
    else:
        kriged, record = given_surface(source)
        result.surface, caption = recorded(replace(kriged, record=record)), surface_caption(record)
        grid = result.surface.grid
    result.overlays = overlays_of(read_workings(task, grid.crs, grid.bounds))
    result.summary = list(caption.all_alerts)
    result.plots["map"] = sheet_of(result, task.map_title).on(layout_of(task))
    job.write(result, result.plots["map"], task.output)
    return result
