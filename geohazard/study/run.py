"""Runs the sections of a study, from a study file or from a one-step task."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module

from geohazard.declarations.mine import MineOptions, MineTask
from geohazard.declarations.study import RunStudy
from geohazard.errors import GeohazardWarning, SyntheticWarning
from geohazard.study.combined import combined_hazard
from geohazard.study.file import Study, read_study, section_kinds
from geohazard.study.mine import Mine
from geohazard.study.outputs import write_study
from geohazard.tasks.job import Job, Result
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.text import _, current_language, use_language


def run_file(task: RunStudy, job: Job) -> Result:
    study = read_study(task.input)
    for options in (study.mine, *study.sections.values()):
        job.admit(options)
    with use_language(study.language or current_language()):
        mine, remarks = assess_mine(study, job)
        with _noting(remarks):
            if combined := combined_hazard(mine):
                mine.parts[combined.key] = combined
        return write_study(study, mine, remarks, task.output)


def run_sections(task: MineTask, job: Job) -> Result:
    study = Study(task, {kind: task for kind in section_kinds().values() if isinstance(task, kind)})
    return write_study(study, *assess_mine(study, job), task.output)


def assess_mine(study: Study, job: Job) -> tuple[Mine, list[str]]:
    """The mine with a part for each section, and every warning raised on the way."""
    remarks: list[str] = []
    job.progress(_("Reading the boreholes"), 0, 1)
    with _noting(remarks):
        mine = Mine(_with_named_columns(study), job)
    for preparing in (True, False):
        for kind, section in study.sections.items():
            if (kind.step == 0) == preparing:
                module, function = kind.assess.split(":")
                with _noting(remarks):
                    part = getattr(import_module(f"geohazard.study.{module}"), function)(mine, section)
                mine.parts[part.key] = part
        if preparing:
            with _noting(remarks):
                mine.fill_gaps()
    if any(component.caption.synthetic for component in mine.components.values()):
        warnings.warn(_(SYNTHETIC), SyntheticWarning, stacklevel=2)
    return mine, remarks


def _with_named_columns(study: Study) -> MineOptions:
    named = {key: getattr(section, key) for kind, section in study.sections.items() for key in kind.terms}
    columns = (study.mine.columns or {}) | {key: header for key, header in named.items() if header}
    return replace(study.mine, columns=columns or None)


@contextmanager
def _noting(remarks: list[str]) -> Iterator[None]:
    """Keep the warnings for the report, and pass each on once."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GeohazardWarning)
            yield
    finally:
        for warning in caught:
            if str(warning.message) not in remarks:
                if issubclass(warning.category, GeohazardWarning):
                    remarks.append(str(warning.message))
                warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)
