"""Runs a study, from its file or from a one-step task."""

from pathlib import Path

from geohazard.declarations.mine import MineTask
from geohazard.declarations.study import RunStudy
from geohazard.results.job import Job, within
from geohazard.study.file import read_study
from geohazard.study.outputs import CACHE_FOLDER, StudyResult, write_study
from geohazard.study.plan import Entry, Study
from geohazard.study.run import AssessedStudy
from geohazard.terms.cache import cache_in
from geohazard.terms.questions import asking
from geohazard.terms.text import current_language, use_language


def run_file(task: RunStudy, job: Job) -> StudyResult:
    study = read_study(task.input)
    for options in (study.mine, *study.sections.values()):
        job.admit(options)
    with use_language(study.language or current_language()), asking(study.mine.answers):
        return _run(study, job, task.output)


def run_sections(task: MineTask, job: Job) -> StudyResult:
    own, *others = task.sections()
    wanted = set(getattr(task, "serve", None) or (each.section for each in others))
    needed = wanted | {kind for each in others if each.section in wanted for kind in each.needs}
    entries = [Entry(each) for each in (own, *others) if each is own or each.section in needed]
    result = _run(Study(task, entries), job, task.output, needed - set(getattr(task, "serve", None) or ()))
    result.values |= (
        result.values.get(own.section, {}) if own.section not in result.study.leads[0].key else {}
    )
    return result


def _run(study: Study, job: Job, folder: Path | None, optional: set[str] | None = None) -> StudyResult:
    with cache_in(within(folder, CACHE_FOLDER)) as cache:
        result = write_study(AssessedStudy(study, job, optional), job, folder)
        for outdated in cache.save(job.stage):
            job.retire(outdated)
    result.answers = study.mine.answers
    return result
