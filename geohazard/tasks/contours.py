"""Draws a surface as a contour plan, and writes its contours for other programs."""

from dataclasses import replace

from geohazard.declarations.drawings import Contours
from geohazard.io.surfer import surfer_grid
from geohazard.report.drawing.layout import layout_of
from geohazard.report.wording import surface_caption
from geohazard.report.workings import overlays_of
from geohazard.results.contours import contour_layer, contouring_of
from geohazard.results.job import Job
from geohazard.results.rasters import given_surface, recorded
from geohazard.results.result import Result
from geohazard.results.views import sheet_of
from geohazard.study.workings import read_workings
from geohazard.terms.text import _


def run(task: Contours, job: Job) -> Result:
    job.progress(_("Drawing the maps"), 0, 1)
    kriged, record = given_surface(task.input)
    result, contouring = Result(), contouring_of(record, task.interval, task.levels, task.limits)
    surface = result.surface = recorded(replace(kriged, record=record))
    result.overlays = overlays_of(read_workings(task, kriged.crs, surface.grid.bounds))
    sheet = result.plots["map"] = sheet_of(result, task.map_title, contouring).on(layout_of(task))
    lines = result.table = contour_layer(
        surface, record, contouring, result.overlays.faults.shapes, kriged.crs
    )
    result.values["trusted_share"] = float(lines.length[lines["trusted"]].sum() / (lines.length.sum() or 1))
    said = _("{count} contour levels; {share:.0f} % of their length can be trusted.")
    result.summary = [
        *surface_caption(record).all_alerts,
        said.format(count=lines["level"].nunique(), share=100 * result["trusted_share"]),
    ]
    job.write(result, sheet, task.output)
    job.write(
        result,
        lines,
        task.lines,
        title=_("Contours: {surface}").format(surface=sheet.title),
        label_field="level",
    )
    if task.grid:
        job.write(result, surfer_grid(surface), task.grid)
    return result
