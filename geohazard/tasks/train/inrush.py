"""Trains an inrush model on a table of cases."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geohazard.declarations.inrush import InrushOptions, TrainInrush
from geohazard.io.table import Table, read_table
from geohazard.learning.validation import Floats
from geohazard.models.inrush.model import RELATIVE, InrushModel
from geohazard.models.inrush.physics import FACTOR_KEYS, breached
from geohazard.models.inrush.target import outcome, probabilities
from geohazard.report.inrush.model import inrush_model_chapter
from geohazard.report.notices import marked
from geohazard.tasks.chapter_files import write_chapter
from geohazard.tasks.job import Job, Result
from geohazard.tasks.train.common import choose_features, fit_on_table, save_trained
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, listing


def run(task: TrainInrush, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    model = train_inrush(table, task.target, task, task.seed, job.progress)
    result = save_trained(model, task, job)
    result.values["relative"] = model.relative_
    result.summary += inrush_notes(model, table, task.target)
    if task.plots:
        chapter = replace(inrush_model_chapter(model, job.progress), key="")
        write_chapter(
            marked(chapter, synthetic=model.synthetic_, skilful=model.skilful_), task.plots, job, result
        )
    return result


def train_inrush(
    table: Table, target: str, options: InrushOptions, seed: int = 0, progress: Progress = silent
) -> InrushModel:
    model = InrushModel(
        method=options.method,
        base_rate=options.base_rate,
        cv=options.cv,
        search=options.search,
        random_state=seed,
        **options.recipe_settings(),
    )
    fit_on_table(model, table, *read_cases(table, target, options.features), options, progress)
    return model


def read_cases(table: Table, target: str, features: tuple[str, ...] | None) -> tuple[pd.DataFrame, Floats]:
    """The factors, and the target in 0..1."""
    return table.factors(choose_features(table, features, target, FACTOR_KEYS)), read_target(table, target)


def read_target(table: Table, name: str) -> Floats:
    """A column of probabilities, or of yes and no, as numbers in 0..1. NaN is missing."""
    words = table.labels(name)
    worded = any(outcome(word) is not None for word in set(words))
    return probabilities(
        words if worded else table.numbers(name), lambda row: table.where(row, table.column(name))
    )


def inrush_notes(model: InrushModel, table: Table, target: str) -> list[str]:
    """What a reader of the scores should also know."""
    notes = [_(RELATIVE)] if model.relative_ else []
    names = table.names()[~np.isnan(read_target(table, target))]
    if (through := breached(model.training_matrix_, model.keys_)).any():
        message = _("Damage reaches through the aquiclude, so the probability is the highest, in: {rows}.")
        notes.append(message.format(rows=listing(names[through])))
    if (extreme := model.outliers_.any(axis=1)).any():
        message = (
            _("Grubbs' test flags extreme values in these rows, which were left out of training: {rows}.")
            if model.method == "published" and model.remove_outliers
            else _("Grubbs' test flags extreme values in these rows, which were kept: {rows}.")
        )
        notes.append(message.format(rows=listing(names[extreme])))
    return notes
