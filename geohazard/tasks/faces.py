"""Gives each working face its verdict from a zoning."""

from pathlib import Path

import pandas as pd

from geohazard.declarations.zoning import Faces
from geohazard.io.points import geoframe
from geohazard.io.raster.zoning import read_zoning
from geohazard.io.rows import with_columns
from geohazard.io.shapes import Shapes
from geohazard.io.write import write_table
from geohazard.report.chapter import Listing
from geohazard.report.workings import face_listing, face_sentences, record_check
from geohazard.spatial.zoning.rule import Zoning
from geohazard.tasks.job import Job, Layer, Result
from geohazard.tasks.overlays import Workings, read_workings
from geohazard.terms.text import _


def run(task: Faces, job: Job) -> Result:
    file = read_zoning(task.input)
    zoning, workings = file.zoning, read_workings(task, file.crs, file.zoning.grid.bounds)
    result = Result(summary=list(file.caption.all_alerts))
    if faces := workings.faces:
        verdicts = face_listing(zoning, faces.geometries, faces.names).frame
        write_faces(
            faces,
            verdicts.assign(synthetic=True) if file.caption.synthetic else verdicts,
            zoning,
            task.output,
            job,
            result,
        )
        result.summary += face_sentences(verdicts)
    records, sentences = check_records(zoning, workings, ("inrush_points", "drainage_holes"))
    result.summary += sentences
    result.values["records"] = records.frame.to_dict("records")
    if task.checks:
        write_table(records.frame, job.stage(task.checks))
        result.layers.append(Layer(path=task.checks, title=_("Inrush points and flows by zone")))
    return result


def write_faces(
    faces: Shapes, verdicts: pd.DataFrame, zoning: Zoning, path: Path, job: Job, result: Result
) -> None:
    frame = with_columns(faces.table, verdicts) if faces.corners is None else verdicts
    write_table(geoframe(faces.table, frame, faces.geometries, faces.crs), job.stage(path))
    result.values |= {
        "faces": verdicts.to_dict("records"),
        "faces_at_risk": int(verdicts["at_risk"].sum()),
        "faces_not_assessed": int((verdicts["not_assessed_m2"] > 0).sum()),
    }
    if path.suffix.lower() == ".gpkg":
        result.layers.append(
            Layer(
                path=path,
                title=_("Verdict per working face"),
                field="verdict",
                classes=zoning.scheme.legend(),
                label_field="face",
            )
        )


def check_records(zoning: Zoning, workings: Workings, kinds: tuple[str, ...]) -> tuple[Listing, list[str]]:
    inrushes, drains = (
        points.xy if points and kind in kinds else None
        for kind, points in (
            ("inrush_points", workings.inrush_points),
            ("drainage_holes", workings.drainage_holes),
        )
    )
    return record_check(zoning, inrushes, drains, workings.drainage_flows)
