"""Draws a zoning or a surface as a map sheet."""

from dataclasses import replace

from geohazard.declarations.zoning import Map
from geohazard.io.raster.geotiff import read_raster
from geohazard.io.raster.surface import SurfaceRecord, read_surface
from geohazard.io.raster.zoning import read_zoning
from geohazard.report.maps.plots import surface_sheet, zonings_sheet
from geohazard.report.wording import surface_caption
from geohazard.tasks.job import Job, Result
from geohazard.tasks.overlays import read_workings
from geohazard.tasks.zone import holes_of
from geohazard.terms.text import _


def run(task: Map, job: Job) -> Result:
    job.progress(_("Drawing the maps"), 0, 1)
    if read_raster(task.input, most_bands=1).record.get("kind") == "zoning":
        zoned = read_zoning(task.input)
        caption = replace(zoned.caption, subtitle=task.map_title or zoned.caption.subtitle)
        overlays = read_workings(task, zoned.crs, zoned.zoning.grid.bounds).overlays
        sheet = zonings_sheet({"": zoned.zoning}, caption, zoned.crs, overlays)
    else:
        kriged = read_surface(task.input)
        record = kriged.record or SurfaceRecord(field=task.input.stem)
        caption = replace(surface_caption(record), subtitle=task.map_title or "")
        overlays = read_workings(task, kriged.crs, kriged.surface.grid.bounds).overlays
        sheet = surface_sheet(
            kriged.surface, record.boundary, holes_of(record), caption, kriged.crs, overlays
        )
    format = task.output.suffix.lower().lstrip(".")
    job.stage(task.output).write_bytes(sheet.render(format))
    return Result(summary=caption.all_alerts, figures=[task.output] if format != "pdf" else [])
