"""From one lab sheet to the source of its water."""

import warnings
from typing import Any

import pandas as pd

from geohazard.declarations.source import Identify
from geohazard.errors import DataWarning, InputError, LimitError, NoSkillWarning
from geohazard.geology.chemistry import major_ions
from geohazard.hazards.training import (
    given_model,
)
from geohazard.models.factors import match_columns
from geohazard.models.source.labels import UNKNOWN
from geohazard.models.source.model import SourceModel
from geohazard.models.source.sheet import Chemistry
from geohazard.report.source.answers import answer_lines
from geohazard.report.training import model_summary
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.tasks.lab_sheet import lab_factors, lab_sheet
from geohazard.terms.ions import ANALYTES
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.places import at_fault
from geohazard.terms.plain import plain
from geohazard.terms.text import _

MAX_SAMPLES = 20_000
_MAX_SUMMARISED = 20


def run(task: Identify, job: Job) -> Result:
    if getattr(task.model, "suffix", "").lower() in (".csv", ".xls", ".xlsx"):
        raise InputError(
            _("Give the model file first. Without a model, 'water-types' describes the samples.")
        )
    model = given_model(task.model)
    if not isinstance(model, SourceModel):
        raise InputError(
            _("{path} is not a water source model. Use 'predict' with it.").format(path=task.model)
        )
    table = lab_sheet(task, list(model.feature_names_in_))
    if len(table) > MAX_SAMPLES:
        message = _(
            "{source} has {count:,} samples; the limit is {limit:,}. Use 'predict', which leaves out mixing."
        )
        raise LimitError(message.format(source=table.source, count=len(table), limit=MAX_SAMPLES))
    others = [factor for factor in model.factors_ if factor.key not in ANALYTES]
    headers = match_columns(others, list(table.frame))
    headers = [
        h or (factor.key and table.find(factor.key)) for h, factor in zip(headers, others, strict=True)
    ]
    inputs = lab_factors(table, list(filter(None, headers)), chemistry=True)
    with at_fault(table.source):
        matrix, sheet = model.read(inputs, task.given_units)
    job.progress(_("Predicting"), 0, 1)
    answers = pd.concat([model.answers(matrix, sheet), model.shares(matrix)], axis=1)
    names = table.names().tolist()
    records = [{"sample": name} | row for name, row in zip(names, answers.to_dict("records"), strict=True)]
    summary = [_(SYNTHETIC)] * model.synthetic_
    for record in records[:_MAX_SUMMARISED]:
        summary += answer_lines(record, model.output_names())
    if len(records) > _MAX_SUMMARISED:
        more = _("{count} more samples are not shown here; an output file holds them all.")
        summary.append(more.format(count=len(records) - _MAX_SUMMARISED))
    summary.append(model_summary(model)[-1])
    if not model.skilful_:
        warnings.warn(summary[-1], NoSkillWarning, stacklevel=2)
    samples = plain(records)
    values = {
        "source": samples[0]["predicted_source"] or "",
        "unknown": int(answers["unknown_source"].sum()),
        "samples": samples,
        "skilful": model.skilful_,
        "synthetic": model.synthetic_,
    }
    result = Result(values=values, summary=summary)
    look: dict[str, Any] = {"field": "predicted_source", "classes": _classes(model)} if task.output else {}
    add_rows(job, result, table, answers, task, task.output, _("Identified samples"), **look)
    _draw(model, sheet, names, task, job, result)
    return result


def _classes(model: SourceModel) -> tuple[tuple[str, str, str], ...]:
    from geohazard.report.figures import series_classes

    return (*series_classes(model.output_names()), (UNKNOWN, _("unknown"), "#ffffff"))


def _draw(
    model: SourceModel, sheet: Chemistry, names: list[str], task: Identify, job: Job, result: Result
) -> None:
    if task.plots is None:
        return
    from geohazard.report.chapter import Chapter
    from geohazard.report.notices import marked
    from geohazard.report.source.model import diagrams
    from geohazard.report.water_diagrams import Waters

    plots = diagrams(model, Waters(major_ions(sheet.analyses), names) if sheet.analyses else None)
    if not plots:
        warnings.warn(
            _("The model lacks some of the six major ions, so there is no diagram."),
            DataWarning,
            stacklevel=2,
        )
    job.write(result, marked(Chapter(key="", title="", plots=plots), synthetic=model.synthetic_), task.plots)
