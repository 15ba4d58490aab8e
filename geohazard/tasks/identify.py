"""From one lab sheet to the source of its water."""

import warnings
from itertools import cycle
from typing import Any

import pandas as pd

from geohazard.declarations.source import Identify
from geohazard.errors import DataWarning, InputError, LimitError, NoSkillWarning
from geohazard.geology.chemistry import major_ions
from geohazard.hazards.training import (
    given_model,
    model_inputs,
)
from geohazard.io.table import Table, read_table
from geohazard.models.source.labels import UNKNOWN
from geohazard.models.source.model import SourceModel
from geohazard.models.source.sheet import Chemistry, analyte
from geohazard.report.source.answers import answer_lines
from geohazard.report.training import model_summary
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.tasks.lab_sheet import lab_factors, row_per_sample, typed_sample
from geohazard.terms.ions import ANALYTES
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.places import at_fault
from geohazard.terms.plain import plain
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import load_vocabulary

MAX_SAMPLES = 20_000
_MAX_SUMMARISED = 20


def run(task: Identify, job: Job) -> Result:
    model = given_model(task.model)
    if not isinstance(model, SourceModel):
        raise InputError(
            _("{path} is not a water source model. Use 'predict' with it.").format(path=task.model)
        )
    table = _lab_sheet(task, list(model.feature_names_in_))
    chemistry = [header for header, key in table.mapping.items() if key in ANALYTES]
    others = [name for name in model_inputs(model, table) if analyte(name) is None]
    inputs = lab_factors(table, [*chemistry, *others])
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


def _lab_sheet(task: Identify, factors: list[str]) -> Table:
    if task.sample and task.input is None:
        table = typed_sample(task.sample, load_vocabulary(task.vocabulary))
        if strange := [name for name in table.frame if name not in table.mapping and name not in factors]:
            message = _(
                "These names are neither ions nor factors of the model: {names}. Check their spelling."
            )
            raise table.source.error(message.format(names=listing(strange)))
        return table
    if task.sample or task.input is None:
        raise InputError(_("Give either a lab sheet or one typed sample, as in sample: Na=52,Ca=165,Mg=33."))
    table = row_per_sample(read_table(task.input, **task.table_settings()))
    if len(table) > MAX_SAMPLES:
        message = _(
            "{source} has {count:,} samples; the limit is {limit:,}. Use 'predict', which leaves out mixing."
        )
        raise LimitError(message.format(source=table.source, count=len(table), limit=MAX_SAMPLES))
    return table


def _classes(model: SourceModel) -> tuple[tuple[str, str, str], ...]:
    from geohazard.report.figures import SERIES

    known = [(name, name, colour) for name, colour in zip(model.output_names(), cycle(SERIES))]
    return (*known, (UNKNOWN, _("unknown"), "#ffffff"))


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
