"""The ``factors`` task: layer logs and collars in, one row for each borehole out."""

from collections import defaultdict

import pandas as pd

from geohazard.declarations.factors import Factors
from geohazard.geology.logs.strata import name_key
from geohazard.hazards.logs import place_of, read_borehole_logs, targets_of
from geohazard.io.table import read_table
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.questions import stop_if_asked
from geohazard.terms.text import _, listing


def run(task: Factors, job: Job) -> Result:
    collars = None if task.collars is None else read_table(task.collars, **task.table_settings())
    logs = read_borehole_logs(task, collars, vocabulary=task.vocabulary, protect=job.protect)
    stop_if_asked()
    found = logs.factors(targets_of(task))
    remarks: dict[str, list[str]] = defaultdict(list)
    for problem in found.problems:
        remarks[name_key(problem.hole)].append(f"{_(problem.flaw)} {place_of(problem)}".strip())
    added = found.frame.assign(
        log_problems=["; ".join(remarks[name_key(name)]) or None for name in found.names]
    )
    if found.synthetic and not (collars is not None and collars.synthetic):
        added["synthetic"] = True
    holes = int(found.frame.notna().any(axis=1).sum())
    summary = [
        *([_(SYNTHETIC)] if found.synthetic else []),
        _("Factors for {holes} of {rows} boreholes: {factors}.").format(
            holes=holes, rows=len(found.names), factors=listing(found.frame.columns, most=20)
        ),
    ]
    if found.problems:
        summary.append(
            _("Problems in the logs: {count}. The column 'log_problems' lists them all.").format(
                count=len(found.problems)
            )
        )
    values = {"holes": holes, "problem_count": len(found.problems), "factors": list(found.frame.columns)}
    values["problems"] = found.problem_table().to_dict("records")
    result = Result(values=values, summary=summary)
    if collars is None:
        result.table = pd.concat([pd.DataFrame({"borehole": found.names}), added], axis=1)
        job.write(result, result.table, task.output)
    else:
        add_rows(
            job, result, collars, added, task, task.output, _("Factors"), label_field=collars.find("borehole")
        )
    return result
