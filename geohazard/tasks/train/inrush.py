"""Trains an inrush model, or compares methods, on a table of cases."""

from dataclasses import replace

import numpy as np

from geohazard.declarations.inrush import CompareInrush, TrainInrush
from geohazard.hazards.training import inrush_training, read_cases, read_target, row_groups
from geohazard.io.table import read_table
from geohazard.models.inrush.comparison import compare_methods
from geohazard.report.inrush.comparison import comparison_chapter
from geohazard.report.inrush.model import inrush_model_chapter
from geohazard.report.training import inrush_notes
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.tasks.train.common import compared, in_fixed_order, trained
from geohazard.terms.places import at_fault


def run(task: TrainInrush, job: Job) -> Result:
    table = in_fixed_order(read_table(task.input, **task.table_settings()))
    model = inrush_training(table, task.target, task, task.seed).fit(job.progress)
    chapter = replace(inrush_model_chapter(model, job.progress), key="") if task.plots else None
    names = table.names()[~np.isnan(read_target(table, task.target))]
    result = trained(model, inrush_notes(model, names), chapter, task, job)
    result.values["relative"] = model.relative_
    return result


def compare(task: CompareInrush, job: Job) -> Result:
    table = in_fixed_order(read_table(task.input, **task.table_settings()))
    factors, target = read_cases(table, task.target, task.features)
    with at_fault(table.path):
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
    return compared(comparison, comparison_chapter(comparison), table.synthetic, task, job)
