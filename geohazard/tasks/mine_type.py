"""Gives a mine its hydrogeological type."""

import numpy as np

from geohazard.declarations.mine_type import MineType
from geohazard.hazards.mine_type import Typing
from geohazard.io.table import read_table
from geohazard.report.chapter import Chapter
from geohazard.report.mine_type import describe_type
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.study.holes.meanings import with_unit_inflow
from geohazard.terms.text import _


def run(task: MineType, job: Job) -> Result:
    wettest = np.nan
    if task.input is not None:
        holes = with_unit_inflow(read_table(task.input, **task.table_settings()))
        wettest = np.fmax.reduce(holes.numbers("unit_inflow"))
    typing, chapter = Typing.of(task, unit_inflow=wettest), Chapter(key="", title=_("Hydrogeological type"))
    measures = [
        _("{measure} (article {article})").format(measure=measure, article=article)
        for _face, measure, article in describe_type(chapter, typing)
    ]
    result = Result(values=typing.values, summary=[*chapter.findings, *chapter.caveats, *measures])
    result.table = chapter.listings["type"].frame
    job.write(result, result.table, task.output, title=chapter.title)
    return result
