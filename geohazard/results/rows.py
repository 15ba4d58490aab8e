"""The rows of an input, with what a task found for each."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from geohazard.declarations.common import PointOptions
from geohazard.io.points import Points
from geohazard.io.rows import rows_frame, write_rows
from geohazard.io.table import Table
from geohazard.results.job import Job
from geohazard.results.result import Layer, Result


def add_rows(
    job: Job,
    result: Result,
    rows: Table | Points,
    added: pd.DataFrame,
    options: PointOptions,
    path: Path | None,
    title: str,
    part: str = "table",
    **look: Any,
) -> None:
    """Keep them as that ``part`` of the result, and write them if there is a path.

    ``look`` are fields of the ``Layer``, which apply where the rows can be drawn.
    """
    place: dict[str, Any] = {"x": options.x, "y": options.y, "crs": options.crs}
    result.kept[part] = partial(rows_frame, rows, added, **place)
    if path:
        drawable = write_rows(rows, added, job.stage(path), **place)
        layer = Layer(path=path, title=title, name=path.stem, **look) if drawable else None
        result.layers.append(layer or Layer(path=path, title=title))
