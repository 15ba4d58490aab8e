"""The results that the three training tasks, and the two comparisons, have in common."""

from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.inrush import CompareInrush
from geohazard.declarations.source import CompareSource
from geohazard.declarations.training import TrainTask
from geohazard.io.table import Table
from geohazard.models.base import FactorModel
from geohazard.report.chapter import Chapter
from geohazard.report.notices import marked
from geohazard.report.training import model_summary
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.plain import plain
from geohazard.terms.text import _


def in_fixed_order(table: Table) -> Table:
    """The rows in an order that their cells decide, so that folds and searches do not follow the file's."""
    keys = [pd.to_numeric(table.frame[name], errors="coerce") for name in table.numeric_columns()]
    keys += [pd.factorize(table.frame[name].map(str), sort=True)[0] for name in table.frame]
    return table.take(np.lexsort([np.asarray(key, float) for key in keys[::-1]]))


def trained(
    model: FactorModel, notes: list[str], chapter: Chapter | None, task: TrainTask, job: Job
) -> Result:
    values: dict[str, Any] = {
        "features": list(model.feature_names_in_),
        "skilful": model.skilful_,
        "synthetic": model.synthetic_,
    }
    if validation := model.validation_:
        values["score"] = validation.scores[validation.main]
        values["baseline"] = validation.baseline[validation.main]
        values["validation"] = validation.brief()
    result = Result(values=values, summary=model_summary(model) + notes)
    result.model = model
    job.write(result, model, task.output)
    if chapter:
        job.write(result, marked(chapter, synthetic=model.synthetic_, skilful=model.skilful_), task.plots)
    return result


def compared(
    comparison: Any, chapter: Chapter, synthetic: bool, task: CompareInrush | CompareSource, job: Job
) -> Result:
    result = Result(
        values={"best": comparison.best, "scores": plain(comparison.table.to_dict("index"))},
        summary=[_(SYNTHETIC)] * synthetic + chapter.findings,
    )
    result.table = comparison.table
    job.write(result, marked(chapter, synthetic=synthetic), task.output)
    return result
