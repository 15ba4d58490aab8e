"""Writes the sample mine."""

from pathlib import Path

import pandas as pd

from geohazard.declarations.study import Sample
from geohazard.errors import InputError
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.io.rows import write_rows
from geohazard.results.job import Job
from geohazard.results.result import Layer, Result
from geohazard.study.file import read_study
from geohazard.study.reading import MineReader, supplied_columns
from geohazard.tasks.sample.files import write_mine
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.text import _, listing


def run(task: Sample, job: Job) -> Result:
    folder = task.output
    written: dict[Path, Path] = {}

    def place(name: str) -> Path:
        return written.setdefault(folder / name, job.stage(folder / name))

    write_mine(SyntheticMine(task.seed, task.holes), place)
    if others := [
        path.name
        for path, staged in written.items()
        if path.exists() and path.read_bytes() != staged.read_bytes()
    ]:
        raise InputError(
            _(
                "{folder} has other files by the sample's names, which would be lost: {files}. Choose an "
                "empty folder."
            ).format(folder=folder, files=listing(others))
        )
    study = read_study(place("study.toml"))
    reader = MineReader(study, job.protect)
    mine = reader.mine(study.entries[0])
    holes = folder / "boreholes_with_factors.gpkg"
    write_rows(reader.points, pd.DataFrame(supplied_columns(mine)).iloc[mine.hole_of_row], job.stage(holes))
    files = {
        "study": "study.toml",
        "boundary": "boundary.geojson",
        "cases": "inrush_cases.csv",
        "boreholes": holes.name,
    }
    return Result(
        files={name: folder / file for name, file in files.items()},
        layers=[
            Layer(path=holes, title=_("Synthetic boreholes")),
            Layer(path=folder / "faults.geojson", title=_("Synthetic faults"), label_field="fault"),
            Layer(
                path=folder / "faces.geojson",
                title=_("Synthetic working faces"),
                outline=True,
            ),
            Layer(path=folder / "boundary.geojson", title=_("Synthetic boundary"), outline=True),
            Layer(path=folder / "inrush_cases.csv", title=_("Synthetic inrush cases")),
        ],
        summary=[_(SYNTHETIC), _("Its study file is {study}.").format(study=folder / "study.toml")],
    )
