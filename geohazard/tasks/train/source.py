"""Trains a water source model, or compares methods, on a table of samples."""

import warnings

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
from geohazard.models.source.sheet import read_chemistry
from geohazard.report.source.comparison import source_comparison_chapter
from geohazard.report.source.model import source_chapter
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.tasks.lab_sheet import lab_factors, tidied
from geohazard.tasks.train.common import compared, in_fixed_order, trained
from geohazard.terms.ions import INDICATORS, MINOR_IONS, TRACERS
from geohazard.terms.places import at_fault
from geohazard.terms.text import _, listing


def run(task: TrainSource, job: Job) -> Result:
    table = in_fixed_order(tidied(read_table(task.input, **task.table_settings())))
    factors, sources, features = _samples(table, task)
    settings = {
        "features": features,
        "method": task.method,
        "search": task.search,
        "cv": task.folds,
        **task.model_settings(),
    }
    model = Training.of("source.model:SourceModel", table, factors, sources, task, **settings).fit(
        job.progress
    )
    with warnings.catch_warnings(action="ignore"):
        chapter = source_chapter(
            model, read_chemistry(factors[sources.notna().to_numpy()], task.given_units).analyses
        )
    result = trained(model, chapter.findings, chapter, task, job)
    result.values |= {"sources": model.output_names(), "units": model.units_, **model.checks_}
    used = {factor.key for factor in model.factors_}
    if unused := [
        h for h, key in table.mapping.items() if (key in MINOR_IONS or key in TRACERS) and key not in used
    ]:
        note = _(
            "Measured too, and not among the factors: {names}. Name them all in 'features' to use these."
        )
        result.summary.append(note.format(names=listing(unused, most=20)))
    if (unlabelled := sources.isna().to_numpy()).any():
        note = _("Not learned from, as they have no source: {rows}.")
        result.summary.append(note.format(rows=listing(table.names()[unlabelled])))
    return result


def compare(task: CompareSource, job: Job) -> Result:
    table = in_fixed_order(tidied(read_table(task.input, **task.table_settings())))
    factors, sources, features = _samples(table, task)
    with at_fault(table.path):
        comparison = compare_searches(
            factors,
            sources,
            row_groups(table, task),
            methods=task.methods,
            repeats=task.repeats,
            progress=job.progress,
            features=features,
            **task.model_settings(),
        )
    trials = function_trials(task.seed, population=task.population, iterations=task.iterations)
    return compared(comparison, source_comparison_chapter(comparison, trials), table.synthetic, task, job)


def _samples(table: Table, task: TrainSource | CompareSource) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The chemistry and other factors, indexed by the file's rows; the sources; and which are the factors."""
    features = choose_features(table, task.features, task.target, INDICATORS)
    if not task.features:
        # An ion given in several units counts once.
        features = list({table.mapping.get(name, name): name for name in features[::-1]}.values())[::-1]
    names = list(lab_factors(table, features))
    return lab_factors(table, features, chemistry=True), source_labels(table.labels(task.target)), names
