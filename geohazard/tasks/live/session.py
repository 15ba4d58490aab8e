"""One open study: its last assessment, and the fits that the next one can use again."""

import shutil
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from geohazard.declarations.study import RunStudy
from geohazard.errors import InputError, OutputError
from geohazard.hazards.hazard import Hazard
from geohazard.io.raster.zoning import read_zoning
from geohazard.io.staging import Staging
from geohazard.report.hazards.base import alerts_of
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.study.editing import Content, content_of, study_text
from geohazard.study.file import read_study
from geohazard.study.outputs import StudyResult, write_study
from geohazard.study.reading import MineReader
from geohazard.study.run import AssessedStudy, working_on
from geohazard.tasks.job import run_task
from geohazard.tasks.live.survey import survey
from geohazard.tasks.live.variogram import fields_of, try_variogram
from geohazard.tasks.live.why import Why, colour_of, percent
from geohazard.tasks.registry import task_functions
from geohazard.terms.cache import cache_in
from geohazard.terms.plain import plain
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, current_language


class Session:
    """Each public method is a request. Its arguments, and the values of its result, are as JSON has them."""

    def __init__(self) -> None:
        self.progress: Progress = silent
        self._lasting = ExitStack()
        self._lasting.enter_context(cache_in(None))
        self._study: Content = {}
        self._extras: dict[str, set[str]] = {}
        self._held: tuple[AssessedStudy, Why, Path] | None = None

    def close(self) -> None:
        self._lasting.close()

    def open(self, path: str) -> Result:
        return Result({"study": plain(content_of(Path(path).absolute()))})

    def save(self, study: Content, path: str) -> Result:
        """A file with comments, which would be lost, is first copied to ``NAME.toml.bak``."""
        file = Path(path).absolute()
        try:
            with Staging() as staging:
                if file.is_file() and b"#" in file.read_bytes() and not Path(f"{file}.bak").exists():
                    shutil.copyfile(file, staging.stage(Path(f"{file}.bak")))
                staging.stage(file).write_text(study_text(study, file.parent), encoding="utf-8")
        except OSError as error:
            raise OutputError(
                _("{path} could not be written: {reason}.").format(path=file, reason=error)
            ) from error
        return Result()

    def cad_layers(self, source: str) -> Result:
        from geohazard.io.drawing import cad_layers

        drawn = (each for each in cad_layers(Path(source)) if each.points or each.lines or each.polygons)
        return Result({"names": [each.name for each in drawn]})

    def survey(self, study: Content) -> Result:
        return Result(survey(study))

    def assess(self, study: Content, output: str) -> Result:
        """Run the study into its folder."""
        made: Any = run_task(RunStudy.from_values({"input": study, "output": output}), self.progress)
        return self._hold(made, study, Path(output))

    def preview(
        self, study: Content, output: str, folder: str, files: list[str], hurry: bool, same_holes: bool
    ) -> Result:
        """Write only these layers, into a temporary folder.

        In a ``hurry``, no new holes are sited. ``same_holes`` says that nothing has changed since the last
        assessment but the faces or the risk.
        """
        files = [name for name in files if not (hurry and name.startswith("proposed_holes"))]
        earlier = self._held[0] if self._held else None
        brief = {key: value for key, value in study.items() if key not in self._dispensable(files)}
        # A zoning's hatching is written with its polygons.
        stems = {name.removesuffix("_hatched.gpkg").removesuffix(".tif") for name in files}
        only = {
            *files,
            *(stem + ending for stem in stems if stem.endswith("_zones") for ending in (".tif", ".gpkg")),
        }
        made = self._assess_again(
            brief, Path(output), Path(folder), only, earlier.reader if earlier and same_holes else None
        )
        return self._hold(made, study, Path(output))

    def recall(self, study: Content, output: str) -> Result:
        """Take the study into memory, and say whether its folder still holds the same zones."""
        folder = Path(output)
        result = self._hold(made := self._assess_again(study, folder), study, folder)
        result.values["is_as_written"] = all(
            (path := folder / f"{key}_zones.tif").is_file()
            and np.array_equal(read_zoning(path).zoning.zones, each.zones)
            for key, each in made.zonings.items()
        )
        result.files = {"report": report} if (report := folder / "report.html").is_file() else {}
        return result

    def warm_up(self) -> Result:
        self._assessed()[1].warm_up()
        return Result()

    def why(self, xy: list[float], within: float) -> Result:
        return Result({"blocks": plain(self._assessed()[1].at(np.array(xy), within))})

    def variogram(self, **trial: Any) -> Result:
        return Result(try_variogram(self._assessed()[0], **trial))

    def section(self, line: list[list[float]], path: str) -> Result:
        return self._deliver("section", through=np.ravel(line).tolist(), output=path)

    def face_reports(self, names: list[str]) -> Result:
        """They go beside the results, where no rerun replaces a report that has been edited or signed."""
        folder = self._assessed()[2].parent / f"face_reports_{datetime.now():%Y%m%d_%H%M%S}"
        self._deliver("face_report", face=names, output=folder)
        return Result({"reports": sorted(folder.rglob("*.docx"))})

    def _assess_again(
        self,
        study: Content,
        output: Path,
        folder: Path | None = None,
        only: set[str] | None = None,
        reader: MineReader | None = None,
    ) -> StudyResult:
        """From the fits in memory and in ``output``, which is left as it is."""
        planned = read_study(study)
        with Job(self.progress) as job, working_on(planned, output):
            return write_study(AssessedStudy(planned, job, reader=reader), job, folder, only)

    def _dispensable(self, files: list[str]) -> set[str]:
        """The sections that these files can do without, and that add nothing to the verdicts."""
        return {kind for kind, own in self._extras.items() if not own.intersection(files)}

    def _deliver(self, task: str, **options: Any) -> Result:
        results = self._assessed()[2]
        task_functions()[task](self._study, results=str(results), progress=self.progress, **options)
        return Result()

    def _assessed(self) -> tuple[AssessedStudy, Why, Path]:
        if self._held is None:
            raise InputError(_("Run the study first."))
        return self._held

    def _hold(self, made: StudyResult, content: Content, folder: Path) -> Result:
        study, self._study = made.study, content
        kinds = {each.kind for each in study.assessments.values()}
        kept = {kind: files for kind, files in self._extras.items() if kind not in kinds}
        self._extras = kept | _extras(study)
        self._held = study, Why(study), folder
        alerts = alerts_of(study.lead_chapters)
        values = {
            "faces": _faces(study),
            "fields": fields_of(study),
            "alerts": [line for line in alerts if not any(line.endswith(f" {other}") for other in alerts)],
            "language": study.study.language or current_language(),
        }
        return Result(values, made.files, made.layers)


def _extras(study: AssessedStudy) -> dict[str, set[str]]:
    """The layers of each kind of section that is no hazard, and that no other section rests on."""
    needed = {
        need.assessment.kind
        for each in study.assessments.values()
        if each.kind != "site"
        for need in each.needs
    }
    extras: dict[str, set[str]] = {}
    for key, outcome in study.outcomes.items():
        kind = outcome.assessment.kind
        if not (
            kind in (*needed, "logs") or outcome in study.leads or isinstance(outcome.assessment, Hazard)
        ):
            names = (f"{name}{study.suffix(outcome)}.gpkg" for name in study.chapters[key].layers)
            extras.setdefault(kind, set()).update(
                names, (f"{key}_zones.{ending}" for ending in ("tif", "gpkg"))
            )
    return extras


def _faces(study: AssessedStudy) -> list[dict[str, str]]:
    """Each seam's, the worst first."""
    listed = []
    for lead in (lead for lead in study.leads if "faces" in lead.tables):
        table = lead.tables["faces"].assign(shape=lead.assessment.mine.workings.faces.geometries)
        for face in table.sort_values("verdict", ascending=False, kind="stable").itertuples():
            listed.append(
                {
                    "name": face.face,
                    "label": study.chapters[lead.key].marked(face.face)
                    if len(study.leads) > 1
                    else face.face,
                    "verdict": face.verdict_name,
                    "colour": colour_of(lead.zoned, face.verdict),
                    "chance": "" if np.isnan(face.chance_hazardous) else percent(face.chance_hazardous),
                    "wkt": face.shape.wkt,
                }
            )
    return listed
