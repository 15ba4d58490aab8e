"""Runs a declared task."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from geohazard.declarations.kinds import OUTPUT_KINDS, Kind
from geohazard.declarations.options import Task
from geohazard.errors import OutputError
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.terms.progress import Progress, silent
from geohazard.terms.questions import asking
from geohazard.terms.text import _


def run_task(task: Task, progress: Progress = silent, keep: Iterable[Path] = ()) -> Result:
    """No output replaces an input, or a file in ``keep``: the original of an input that came as a copy."""
    outputs = {
        name: getattr(task, name)
        for name, declared in task.options().items()
        if declared.kind in OUTPUT_KINDS and getattr(task, name) is not None
    }
    module, function = task.body.split(":")
    answers = getattr(task, "answers", None)
    try:
        with Job(progress) as job, asking(answers):
            job.admit(task)
            for original in keep:
                job.protect(original)
            for output in outputs.values():
                job.check(output)
            result: Result = getattr(import_module(f"geohazard.{module}"), function)(task, job)
            for name, output in outputs.items():
                # A study keeps its own list of files.
                keeps = task.accumulates or "results" in result.files
                if task.options()[name].kind == Kind.OUT_FOLDER and not keeps:
                    job.supersede(output, task.command.replace(" ", "-"))
    except OSError as error:
        raise OutputError(
            _(
                "A file could not be read or written: {reason}. Check the free space and the permissions, "
                "and that no other program has it open. Earlier outputs are unchanged."
            ).format(reason=error)
        ) from error
    result.answers = result.answers or answers
    result.files = outputs | result.files
    return result
