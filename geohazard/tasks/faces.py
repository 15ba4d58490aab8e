"""Gives each working face its verdict from a zoning."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import shapely

from geohazard.declarations.zoning import Faces
from geohazard.errors import DataWarning
from geohazard.hazards.faces import check_records, judge_faces
from geohazard.hazards.known_water.structures import structures_of
from geohazard.hazards.workings import Workings
from geohazard.io.shapes import Shapes
from geohazard.report.workings import face_sentences, overlays_of, record_sentences
from geohazard.results.faces import write_faces
from geohazard.results.job import Job
from geohazard.results.rasters import captioned, given_zoning
from geohazard.results.result import Result
from geohazard.spatial.zoning.outlooks import is_bound
from geohazard.study.workings import read_workings
from geohazard.terms.text import _, listing


def run(task: Faces, job: Job) -> Result:
    file = given_zoning(task.input)
    zoning, workings = file.zoning, read_workings(task, file.crs, file.zoning.grid.bounds)
    result = Result(summary=list(file.caption.all_alerts))
    if file.caption.omits:
        result.summary.append(file.caption.omits)
        warnings.warn(file.caption.omits, DataWarning, stacklevel=2)
    if faces := workings.faces:
        verdicts = judge_faces(zoning, faces)
        if workings.inrush_points:
            result.summary += _add_inrushes(verdicts, faces, workings)
        result.summary += _add_known_water(verdicts, faces, file.caption.known_water)
        verdicts = verdicts.assign(synthetic=True) if file.caption.synthetic else verdicts
        raster = task.input if isinstance(task.input, Path) else None
        write_faces(faces, verdicts, zoning, task.output, job, result, raster)
        result.summary += face_sentences(verdicts)
        result.values["cautious_bound"] = is_bound(zoning)
        if is_bound(zoning):
            result.summary.append(
                _(
                    "This zoning does not record all that a whole face's chances rest on, so they are "
                    "cautious bounds. A run that is given the faces has the exact ones."
                )
            )
    records, found = check_records(zoning, workings)
    result.summary += record_sentences(found)
    result.values["records"] = records.to_dict("records")
    result.zoning, result.overlays, result.table = captioned(file), overlays_of(workings), records
    job.write(result, records, task.checks, title=_("Inrush points and flows by zone"))
    return result


def _add_known_water(verdicts: pd.DataFrame, faces: Shapes, ground: Sequence[str]) -> list[str]:
    """One hazard's zoning clears no face of the known water that its run was given."""
    parts = shapely.from_wkt(list(ground), on_invalid="ignore") if ground else []
    struck = shapely.intersects(faces.geometries[:, None], parts).any(axis=1)
    verdicts["at_risk"] |= struck
    text = _("These faces meet a pillar or a probe line, and are at risk whatever their zones: {faces}.")
    return [text.format(faces=listing(verdicts["face"][struck]))] * int(struck.any())


def _add_inrushes(verdicts: pd.DataFrame, faces: Shapes, workings: Workings) -> list[str]:
    """No zoning clears a face that holds an untreated inrush."""
    untreated = [each for each in structures_of(workings) if each.wet is not False]
    held = [[each.name for each in untreated if face.intersects(each.shape)] for face in faces.geometries]
    verdicts["structures_met"] = list(map(listing, held))
    verdicts["at_risk"] |= (struck := verdicts["structures_met"] != "")
    text = _("These faces hold an untreated inrush, and are at risk whatever their zones: {faces}.")
    return [text.format(faces=listing(verdicts["face"][struck]))] * int(struck.any())
