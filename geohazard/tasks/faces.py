"""Gives each working face its verdict from a zoning."""

from pathlib import Path

from geohazard.declarations.zoning import Faces
from geohazard.report.chapter import Listing
from geohazard.report.workings import face_listing, face_sentences, record_check
from geohazard.results.faces import write_faces
from geohazard.results.job import Job
from geohazard.results.rasters import captioned, given_zoning
from geohazard.results.result import Result
from geohazard.spatial.zoning.rule import Zoning
from geohazard.tasks.overlays import Workings, read_workings
from geohazard.terms.text import _


def run(task: Faces, job: Job) -> Result:
    file = given_zoning(task.input)
    zoning, workings = file.zoning, read_workings(task, file.crs, file.zoning.grid.bounds)
    result = Result(summary=list(file.caption.all_alerts))
    if faces := workings.faces:
        verdicts = face_listing(zoning, faces.geometries, faces.names).frame
        verdicts = verdicts.assign(synthetic=True) if file.caption.synthetic else verdicts
        raster = task.input if isinstance(task.input, Path) else None
        write_faces(faces, verdicts, zoning, task.output, job, result, raster)
        result.summary += face_sentences(verdicts)
    records, sentences = check_records(zoning, workings, ("inrush_points", "drainage_holes"))
    result.summary += sentences
    result.values["records"] = records.frame.to_dict("records")
    result.zoning, result.overlays, result.table = captioned(file), workings.overlays, records.frame
    job.write(result, records.frame, task.checks, title=_("Inrush points and flows by zone"))
    return result


def check_records(zoning: Zoning, workings: Workings, kinds: tuple[str, ...]) -> tuple[Listing, list[str]]:
    inrushes, drains = (
        points.xy if points and kind in kinds else None
        for kind, points in (
            ("inrush_points", workings.inrush_points),
            ("drainage_holes", workings.drainage_holes),
        )
    )
    return record_check(zoning, inrushes, drains, workings.drainage_flows)
