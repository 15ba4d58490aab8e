"""Trains a water source model, or compares methods, on a table of samples."""

import numpy as np
import pandas as pd

from geohazard.declarations.source import CompareSource, TrainSource
from geohazard.errors import InputError
from geohazard.io.table import Table, read_table
from geohazard.models.source.comparison import compare_searches, function_trials
from geohazard.models.source.labels import source_labels
from geohazard.models.source.model import SourceModel
from geohazard.report.notices import marked
from geohazard.report.source.comparison import source_comparison_chapter
from geohazard.report.source.model import source_chapter
from geohazard.tasks.chapter_files import write_chapter
from geohazard.tasks.job import Job, Result
from geohazard.tasks.lab_sheet import lab_factors
from geohazard.tasks.train.common import choose_features, fit_on_table, save_trained
from geohazard.terms.ions import INDICATORS
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.plain import plain
from geohazard.terms.text import _, listing


def run(task: TrainSource, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    factors, sources = _samples(table, task)
    model = SourceModel(method=task.method, search=task.search, cv=task.folds, **task.model_settings())
    fit_on_table(model, table, factors, sources, task, job.progress)
    result = save_trained(model, task, job)
    result.values |= {"sources": model.output_names(), "units": model.units_, **model.checks_}
    chapter = source_chapter(model)
    result.summary += chapter.findings
    if (unlabelled := sources.isna().to_numpy()).any():
        note = _("Not learned from, as they have no source: {rows}.")
        result.summary.append(note.format(rows=listing(table.names()[unlabelled])))
    if task.plots:
        write_chapter(marked(chapter, synthetic=model.synthetic_), task.plots, job, result)
    return result


def compare(task: CompareSource, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    names = table.names()
    labels = table.labels(task.group_by) if task.group_by else names
    try:
        comparison = compare_searches(
            *_samples(table, task),
            np.where(pd.notna(labels), labels, names),
            methods=task.methods,
            repeats=task.repeats,
            progress=job.progress,
            **task.model_settings(),
        )
    except InputError as error:
        raise type(error)(f"{table.path}: {error}") from None
    trials = function_trials(task.seed, population=task.population, iterations=task.iterations)
    chapter = marked(source_comparison_chapter(comparison, trials), synthetic=table.synthetic)
    result = Result(
        values={"best": comparison.best, "scores": plain(comparison.table.to_dict("index"))},
        summary=[_(SYNTHETIC)] * table.synthetic + chapter.findings,
    )
    write_chapter(chapter, task.output, job, result)
    return result


def _samples(table: Table, task: TrainSource | CompareSource) -> tuple[pd.DataFrame, pd.Series]:
    """The factors, indexed by the file's row numbers, and the sources."""
    features = choose_features(table, task.features, task.target, INDICATORS)
    if not task.features:
        # An ion given in several units counts once.
        features = list({table.mapping.get(name, name): name for name in features[::-1]}.values())[::-1]
    return lab_factors(table, features), source_labels(table.labels(task.target))
