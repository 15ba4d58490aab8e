"""Runs a study, from its file, from layers or from a one-step task."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from geohazard.declarations.inrush_zoning import InrushSection
from geohazard.declarations.mine import MineOptions, MineTask, Section
from geohazard.declarations.study import Assess, RunStudy
from geohazard.hazards.hazard import Hazard
from geohazard.results.job import Job
from geohazard.study.file import parsed, read_study, top_options
from geohazard.study.outputs import StudyResult, write_study
from geohazard.study.plan import Entry, Study
from geohazard.study.run import AssessedStudy, assessment_of, working_on
from geohazard.terms.cache import warm_up


def run_file(task: RunStudy, job: Job) -> StudyResult:
    return _run(read_study(task.input), job, task.output)


def run_layers(task: Assess, job: Job) -> StudyResult:
    top = {key: each for key, each in top_options().items() if each.name in MineOptions.options()}
    given = {
        key: value for key, each in top.items() if _is_given(value := getattr(task, each.name), each.default)
    }
    bare = [kind for kind in Section.kinds().values() if not any(o.required for o in kind.options().values())]
    hazards = [kind.section for kind in bare if issubclass(assessment_of(Entry(kind())), Hazard)]
    content = parsed(task.study) if task.study else {name: {} for name in hazards}
    study = read_study(content, task.study.parent if task.study else Path(), **given)
    if task.cases is not None:
        entries = [
            replace(each, section=replace(each.section, cases=task.cases))
            if isinstance(each.section, InrushSection)
            else each
            for each in study.entries
        ]
        study = Study(study.mine, entries, study.language)
    return _run(study, job, task.output, optional=() if task.study else hazards)


def run_sections(task: MineTask, job: Job) -> StudyResult:
    own, *others = task.sections()
    served = set(getattr(task, "serve", None) or ())
    wanted = served or {each.section for each in others}
    wanted |= {kind for each in others if each.section in wanted for kind in each.needs}
    entries = [Entry(each) for each in (own, *others) if each is own or each.section in wanted]
    result = _run(Study(task, entries), job, task.output, wanted - served, whole=False)
    result.values = result.values.get(own.section, {}) | result.values
    return result


def _run(
    study: Study, job: Job, folder: Path | None, optional: Collection[str] = (), whole: bool = True
) -> StudyResult:
    for options in (study.mine, *study.sections.values()):
        job.admit(options)
    with working_on(study, folder) as cache:
        if folder and (study.mine.report or study.mine.maps != ("none",)):
            warm_up("geohazard.report.drawing.picture")
        assessed = AssessedStudy(study, job, optional, whole, reported=bool(folder and study.mine.report))
        result = write_study(assessed, job, folder)
        for outdated in cache.save(job.stage):
            job.retire(outdated)
    result.answers = study.mine.answers
    return result


def _is_given(value: object, default: object) -> bool:
    return type(value) is not type(default) or value != default
