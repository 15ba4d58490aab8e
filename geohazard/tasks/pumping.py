"""Converts pumping tests to the standard unit inflow."""

import numpy as np

from geohazard.declarations.pumping import PumpingTests
from geohazard.hazards.pumping import CONVERTED, convert_tests
from geohazard.io.table import read_table
from geohazard.report.chapter import Chapter
from geohazard.report.pumping import describe_tests
from geohazard.results.job import Job, within
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.terms.text import _


def run(task: PumpingTests, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    tests, chapter = convert_tests(table, task.diameter), Chapter(key="", title=_("Pumping tests"))
    frame = describe_tests(chapter, tests)
    result = Result(
        values={"converted": sum(each.basis == CONVERTED for each in tests)},
        summary=[*chapter.findings, *chapter.caveats],
    )
    # Only the positions go on: the rate and the drawdown of one step would give another q.
    holes = table.take(np.array([each.row for each in tests]))
    places = [name for name, key in holes.mapping.items() if holes.vocabulary.term(key).role == "position"]
    kept = [name for name in holes.frame if name in (task.x, task.y, *places)]
    path = within(task.output, "unit_inflows.csv")
    add_rows(job, result, holes.only(holes.frame[kept]), frame, task, path, _("Unit inflow of each hole"))
    result.files |= {"unit_inflows": path} if path else {}
    chapter.listings.clear()
    job.write(result, chapter, task.output)
    return result
