"""Writes a chapter's plots and tables as files."""

from pathlib import Path

from geohazard.io.write import write_table
from geohazard.report.chapter import Chapter
from geohazard.tasks.job import Job, Result


def write_chapter(chapter: Chapter, folder: Path, job: Job, result: Result) -> None:
    prefix = f"{chapter.key}_" if chapter.key else ""
    for name, plot in chapter.plots.items():
        path = folder / f"{prefix}{name}.png"
        job.stage(path).write_bytes(plot.render("png"))
        result.figures.append(path)
    for name, table in chapter.listings.items():
        path = result.files[f"{prefix}{name}"] = folder / f"{prefix}{name}.csv"
        write_table(table.frame, job.stage(path))
