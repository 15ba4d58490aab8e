"""Compares inrush methods on a table of cases."""

from geohazard.declarations.inrush import CompareInrush
from geohazard.errors import InputError
from geohazard.io.table import read_table
from geohazard.models.inrush.comparison import compare_methods
from geohazard.report.inrush.comparison import comparison_chapter
from geohazard.report.notices import marked
from geohazard.tasks.chapter_files import write_chapter
from geohazard.tasks.job import Job, Result
from geohazard.tasks.train.common import row_groups
from geohazard.tasks.train.inrush import read_cases
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.plain import plain
from geohazard.terms.text import _


def run(task: CompareInrush, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    factors, target = read_cases(table, task.target, task.features)
    try:
        comparison = compare_methods(
            factors.set_axis(table.names()).rename_axis("case"),
            target,
            row_groups(table, task),
            methods=task.methods,
            progress=job.progress,
            cv=task.cv,
            random_state=task.seed,
            **task.recipe_settings(),
        )
    except InputError as error:
        raise type(error)(f"{table.path}: {error}") from None
    chapter = marked(comparison_chapter(comparison), synthetic=table.synthetic)
    result = Result(
        values={"best": comparison.best, "scores": plain(comparison.table.to_dict("index"))},
        summary=[_(SYNTHETIC)] * table.synthetic + chapter.findings,
    )
    write_chapter(chapter, task.output, job, result)
    return result
