"""Writes reports as Word files, without losing one that a user has edited since."""

import warnings
from itertools import count
from pathlib import Path

from geohazard.errors import DataWarning
from geohazard.report.page import UNEDITED, Page
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.terms.text import _


def write_word(page: Page, path: Path, name: str, job: Job, result: Result) -> None:
    from geohazard.report.word import render_word

    if is_edited(path):
        copies = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
        copy = next(each for each in copies if not each.exists())
        job.stage(copy).write_bytes(path.read_bytes())
        message = _("{file} had been edited. That version is kept as {copy}, and holds the earlier results.")
        warnings.warn(message.format(file=path.name, copy=copy.name), DataWarning, stacklevel=2)
    job.write(result, render_word(page), path, name)


def is_edited(path: Path) -> bool:
    """Whether a Word file was last saved by another program."""
    return path.suffix.lower() == ".docx" and path.is_file() and not path.read_bytes().endswith(UNEDITED)
