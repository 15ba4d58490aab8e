"""The working faces with their verdicts."""

from pathlib import Path
from typing import Any

import pandas as pd

from geohazard.io.points import geoframe
from geohazard.io.rows import with_columns
from geohazard.io.shapes import Shapes
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.text import _


def face_counts(verdicts: pd.DataFrame) -> dict[str, int]:
    return {
        "faces_at_risk": int(verdicts["at_risk"].sum()),
        "faces_not_assessed": int((verdicts["not_assessed_m2"] > 0).sum()),
    }


def write_faces(
    faces: Shapes,
    verdicts: pd.DataFrame,
    zoning: Zoning,
    path: Path | None,
    job: Job,
    result: Result,
    describes: Path | None = None,
) -> None:
    frame = with_columns(faces.table, verdicts) if faces.corners is None else verdicts
    result.faces = geoframe(faces.table, frame, faces.geometries, faces.crs)
    result.values |= {"faces": verdicts.to_dict("records")} | face_counts(verdicts)
    look: dict[str, Any] = {"field": "verdict", "classes": zoning.scheme.legend(), "label_field": "face"}
    drawn = look if path and path.suffix.lower() == ".gpkg" else {}
    job.write(result, result.faces, path, title=_("Verdict per working face"), describes=describes, **drawn)
