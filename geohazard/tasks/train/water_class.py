"""Trains a water-bearing class model on pump-tested holes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geohazard.declarations.water_bearing import TrainWaterClass, WaterBearingSection
from geohazard.geology.water_classes import WATER_FACTOR_KEYS
from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table, read_table
from geohazard.models.water_class import WaterClassModel
from geohazard.report.notices import marked
from geohazard.report.water_model import water_model_chapter
from geohazard.tasks.chapter_files import write_chapter
from geohazard.tasks.job import Job, Result
from geohazard.tasks.train.common import choose_features, fit_on_table, save_trained
from geohazard.tasks.water_tests import WaterTests, chosen_scheme, read_tests
from geohazard.terms.progress import Progress
from geohazard.terms.schemes import MOST_CLASSES, Scheme


def run(task: TrainWaterClass, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    features = choose_features(table, task.features, task.target, WATER_FACTOR_KEYS)
    if _holds_inflow(table, task):
        model = train_on_tests(
            table,
            features,
            read_tests(table, task.target, table.find("water_class"), task),
            task,
            task.seed,
            job.progress,
        )
    elif (inflow := table.find("unit_inflow")) or chosen_scheme(task):
        model = train_on_tests(
            table, features, read_tests(table, inflow, task.target, task), task, task.seed, job.progress
        )
    else:
        labels = pd.Series(table.labels(task.target))
        numbered = share_of_numbers(table.frame[table.column(task.target)]) == 1
        model = _trained(
            table,
            features,
            table.numbers(task.target) if numbered else labels,
            None,
            task,
            task.seed,
            job.progress,
        )
    result = save_trained(model, task, job)
    chapter = water_model_chapter(model)
    result.summary += chapter.findings
    result.values["normality"] = model.normality().to_dict("records")
    if task.plots:
        write_chapter(
            marked(replace(chapter, key=""), synthetic=model.synthetic_, skilful=model.skilful_),
            task.plots,
            job,
            result,
        )
    return result


def train_on_tests(
    table: Table,
    features: list[str],
    tests: WaterTests,
    options: TrainWaterClass | WaterBearingSection,
    seed: int,
    progress: Progress,
) -> WaterClassModel:
    names = np.array([None, *(tests.scheme.names or range(1, len(tests.scheme) + 1))], object)
    return _trained(table, features, names[tests.codes], tests.scheme, options, seed, progress)


def _trained(
    table: Table,
    features: list[str],
    classes: np.ndarray | pd.Series,
    scheme: Scheme | None,
    options: TrainWaterClass | WaterBearingSection,
    seed: int,
    progress: Progress,
) -> WaterClassModel:
    model = WaterClassModel(method=options.method, scheme=scheme, target="class", random_state=seed)
    fit_on_table(model, table, table.factors(features), classes, options, progress)
    return model


def _holds_inflow(table: Table, task: TrainWaterClass) -> bool:
    """Otherwise the target holds classes."""
    heading = table.heading(task.target)
    if heading is not None:
        return heading.term.role == "measure"
    if share_of_numbers(table.frame[table.column(task.target)]) <= 0.5:
        return False
    values = pd.Series(table.numbers(task.target)).dropna()
    return bool(task.breaks) or bool((values % 1 != 0).any()) or values.nunique() > MOST_CLASSES
