"""Trains a water-bearing class model on pump-tested holes."""

from dataclasses import replace

import pandas as pd

from geohazard.declarations.water_bearing import TrainWaterClass
from geohazard.geology.water_classes import WATER_FACTOR_KEYS
from geohazard.hazards.training import (
    choose_features,
    water_training,
)
from geohazard.hazards.water_tests import chosen_scheme, read_tests
from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table, read_table
from geohazard.report.water_model import water_model_chapter
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.tasks.train.common import in_fixed_order, trained
from geohazard.terms.schemes import MOST_CLASSES


def run(task: TrainWaterClass, job: Job) -> Result:
    table = in_fixed_order(read_table(task.input, **task.table_settings()))
    features = choose_features(table, task.features, task.target, WATER_FACTOR_KEYS)
    inflow: str | None
    classes: str | None
    if _holds_inflow(table, task):
        inflow, classes = task.target, table.find("water_class")
    else:
        inflow, classes = table.find("unit_inflow"), task.target
    if inflow or chosen_scheme(task):
        tests = read_tests(table, inflow, classes, task)
        model = water_training(table, features, tests, task, task.seed).fit(job.progress)
    else:
        numbered = share_of_numbers(table.frame[table.column(task.target)]) == 1
        labels = table.numbers(task.target) if numbered else pd.Series(table.labels(task.target))
        model = water_training(table, features, labels, task, task.seed).fit(job.progress)
    chapter = replace(water_model_chapter(model), key="")
    result = trained(model, chapter.findings, chapter, task, job)
    result.values["normality"] = model.normality().to_dict("records")
    return result


def _holds_inflow(table: Table, task: TrainWaterClass) -> bool:
    """Otherwise the target holds classes."""
    heading = table.heading(task.target)
    if heading is not None:
        return heading.term.role == "measure"
    if share_of_numbers(table.frame[table.column(task.target)]) <= 0.5:
        return False
    values = pd.Series(table.numbers(task.target)).dropna()
    return bool(task.breaks) or bool((values % 1 != 0).any()) or values.nunique() > MOST_CLASSES
