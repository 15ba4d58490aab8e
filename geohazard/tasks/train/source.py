"""Trains a water source model, or compares methods, on a table of samples."""

import pandas as pd

from geohazard.declarations.source import CompareSource, TrainSource
from geohazard.hazards.training import (
    Training,
    choose_features,
    row_groups,
)
from geohazard.io.table import Table, read_table
from geohazard.models.source.comparison import compare_searches, function_trials
from geohazard.models.source.labels import source_labels
from geohazard.report.source.comparison import source_comparison_chapter
from geohazard.report.source.model import source_chapter
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.tasks.lab_sheet import lab_factors
from geohazard.tasks.train.common import compared, trained
from geohazard.terms.ions import INDICATORS
from geohazard.terms.places import at_fault
from geohazard.terms.text import _, listing


def run(task: TrainSource, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    factors, sources = _samples(table, task)
    settings = {"method": task.method, "search": task.search, "cv": task.folds, **task.model_settings()}
    model = Training.of("source.model:SourceModel", table, factors, sources, task, **settings).fit(
        job.progress
    )
    chapter = source_chapter(model)
    result = trained(model, chapter.findings, chapter, task, job)
    result.values |= {"sources": model.output_names(), "units": model.units_, **model.checks_}
    if (unlabelled := sources.isna().to_numpy()).any():
        note = _("Not learned from, as they have no source: {rows}.")
        result.summary.append(note.format(rows=listing(table.names()[unlabelled])))
    return result


def compare(task: CompareSource, job: Job) -> Result:
    table = read_table(task.input, **task.table_settings())
    with at_fault(table.path):
        comparison = compare_searches(
            *_samples(table, task),
            row_groups(table, task),
            methods=task.methods,
            repeats=task.repeats,
            progress=job.progress,
            **task.model_settings(),
        )
    trials = function_trials(task.seed, population=task.population, iterations=task.iterations)
    return compared(comparison, source_comparison_chapter(comparison, trials), table.synthetic, task, job)


def _samples(table: Table, task: TrainSource | CompareSource) -> tuple[pd.DataFrame, pd.Series]:
    """The factors, indexed by the file's row numbers, and the sources."""
    features = choose_features(table, task.features, task.target, INDICATORS)
    if not task.features:
        # An ion given in several units counts once.
        features = list({table.mapping.get(name, name): name for name in features[::-1]}.values())[::-1]
    return lab_factors(table, features), source_labels(table.labels(task.target))
