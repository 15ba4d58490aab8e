"""Makes one deliverable of a study, and writes nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from geohazard.declarations.deliverables import (
    ChangesTask,
    Columns,
    FaceReport,
    MineReport,
    OfStudy,
    SectionTask,
)
from geohazard.errors import InputError
from geohazard.hazards.changes import NO_LONGER_ASSESSED
from geohazard.report.drawing.layout import ScaledPlot
from geohazard.report.hazards.base import alerts_of
from geohazard.report.page import Page, render_html
from geohazard.report.sections.cuts import section_along
from geohazard.results.job import Job, within
from geohazard.results.result import Result
from geohazard.results.word_files import write_word
from geohazard.study.deliverables import Deliverables
from geohazard.study.file import read_study
from geohazard.study.handing_in import earlier_runs
from geohazard.study.outputs import study_report
from geohazard.study.run import AssessedStudy, working_on
from geohazard.study.sheets import add_title_blocks
from geohazard.terms.text import _, listing, suggestion


def section(task: SectionTask, job: Job) -> Result:
    if sum(given is not None for given in (task.line, task.face, task.through)) != 1:
        raise InputError(_("Give one of 'line', 'face' and 'through'."))
    if task.through is not None and (len(task.through) < 4 or len(task.through) % 2):
        raise InputError(_("'through' takes an easting and a northing for each of two or more points."))
    with _assessed(task, job) as (study, result):
        made = Deliverables(study)
        names = [seam.name for seam in made.seams]
        if task.seam and len(names) > 1 and task.seam not in names:
            raise InputError(f"seam: {suggestion(task.seam, names)}")
        if task.face is None or task.seam:
            made.seams = [next((seam for seam in made.seams if seam.name == task.seam), made.seams[0])]
        if task.through is not None:
            line = shapely.LineString(np.reshape(task.through, (-1, 2)))
            sheets = {
                "": made.placed(made.seams[0], section_along(made.seams[0], line, _("Geological section")))
            }
        else:
            sheets = made.face_sections([task.face]) if task.face else made.line_sections(task.line)
        if task.line is not None and len(sheets) > 1:
            message = _("'line' holds {count} lines. Select one, or give them to a study as 'section_lines'.")
            raise InputError(message.format(count=len(sheets)))
        sheet = result.plots["section"] = _on_paper(next(iter(sheets.values())), task)
        result.summary.append(sheet.title)
        job.write(result, sheet, task.output)
    return result


def columns(task: Columns, job: Job) -> Result:
    with _assessed(task, job) as (study, result):
        if not (sheets := Deliverables(study).columns(task.hole)):
            raise InputError(_("No borehole column is drawn, since the study has no [logs]."))
        for done, (stem, sheet) in enumerate(sheets.items()):
            job.progress(_("Drawing the maps"), done, len(sheets))
            result.plots[stem] = _on_paper(sheet, task)
            # A copy is drawn, so that the result does not keep every picture.
            job.write(result, replace(result.plots[stem]), within(task.output, f"{stem}.{task.format}"), stem)
        result.summary.append(listing(sheet.title for sheet in sheets.values()))
    return result


def face_report(task: FaceReport, job: Job) -> Result:
    with _assessed(task, job) as (study, result):
        made = Deliverables(study)
        if not (count := sum(len(seam.face_names) for seam in made.seams)):
            raise InputError(_("No face report is made, since the study has no 'faces'."))
        for done, (stem, page) in enumerate(made.face_pages(task.face)):
            job.progress(_("Writing the face reports"), done, len(task.face) if task.face else count)
            result.summary.append(page.sections[0].blocks[0].verdict)
            if task.output:
                write_word(page, task.output / f"{stem}.docx", stem, job, result)
                result.files.setdefault("report", result.files[stem])
    return result


def mine_report(task: MineReport, job: Job) -> Result:
    with _assessed(task, job) as (study, result):
        report = study_report(study, job)
        result.summary += [
            line for block in report.conclusions() for line in (block.verdict, *block.lines) if line
        ]
        if task.output:
            _write_page(report.page, task.output, job, result)
    return result


def changes(task: ChangesTask, job: Job) -> Result:
    if isinstance(task.earlier, Path) and task.earlier.suffix.lower() == ".json":
        if not (runs := earlier_runs(task.earlier)):
            raise InputError(_("{path} is not the last_run.json of a study.").format(path=task.earlier))
    else:
        with Job(job.progress) as own, _assessed(replace(task, input=task.earlier), own) as (study, _result):
            runs = [{"date": "", "state": Deliverables(study).snapshot(own.inputs)}]
    with _assessed(task, job) as (study, result):
        made = Deliverables(study)
        now = made.snapshot(job.inputs)
        # A run that already holds today's data is compared by way of the one before it.
        before = runs[0] if runs[-1]["state"] == now else runs[-1]
        report = made.changes(before["state"], now, before["date"])
        result.summary += report.summary
        result.table = report.faces
        result.values["faces_worse"] = int((report.faces["change"] >= NO_LONGER_ASSESSED).sum())
        if task.output:
            _write_page(report.page(), task.output, job, result)
    return result


@contextmanager
def _assessed(task: OfStudy, job: Job) -> Iterator[tuple[AssessedStudy, Result]]:
    """The study, in its own language, and a result that opens with its warnings."""
    plan = read_study(task.input)
    for options in (plan.mine, *plan.sections.values()):
        job.admit(options)
    with working_on(plan, Path(task.results) if task.results else None):
        study = AssessedStudy(plan, job)
        add_title_blocks(study)
        yield study, Result(summary=alerts_of(study.lead_chapters))


def _on_paper(sheet: ScaledPlot, task: Any) -> ScaledPlot:
    return sheet.on(
        replace(sheet.layout, paper=None if task.paper == "auto" else task.paper, scale=task.scale)
    )


def _write_page(page: Page, path: Path, job: Job, result: Result) -> None:
    if path.suffix.lower() == ".docx":
        write_word(page, path, "", job, result)
    else:
        job.write(result, render_html(page), path)
