"""From one lab sheet to the source of its water."""

import warnings
from dataclasses import replace
from itertools import cycle

import pandas as pd

from geohazard.declarations.source import Identify
from geohazard.errors import DataWarning, InputError, LimitError, NoSkillWarning
from geohazard.geology.chemistry import major_ions
from geohazard.io.table import Table, read_table
from geohazard.models.loading import load_model
from geohazard.models.source.labels import UNKNOWN
from geohazard.models.source.model import SourceModel
from geohazard.models.source.sheet import Chemistry, analyte
from geohazard.report.source.answers import answer_lines
from geohazard.tasks.job import Job, Layer, Result
from geohazard.tasks.lab_sheet import lab_factors, row_per_sample, typed_sample
from geohazard.tasks.predict import model_inputs
from geohazard.tasks.train.common import model_summary
from geohazard.terms.ions import ANALYTES
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.plain import plain
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import load_vocabulary

MOST_SAMPLES = 20_000
_MOST_TOLD = 20


def run(task: Identify, job: Job) -> Result:
    model = load_model(task.model)
    if not isinstance(model, SourceModel):
        raise InputError(
            _("{path} is not a water source model. Use 'predict' with it.").format(path=task.model)
        )
    table = _lab_sheet(task, list(model.feature_names_in_))
    chemistry = [header for header, key in table.mapping.items() if key in ANALYTES]
    others = [name for name in model_inputs(model, table) if analyte(name) is None]
    inputs = lab_factors(table, [*chemistry, *others])
    try:
        matrix, sheet = model.read(inputs, task.given_units)
    except InputError as error:
        raise table.source.error(str(error)) from None
    job.progress(_("Predicting"), 0, 1)
    answers = pd.concat([model.answers(matrix, sheet), model.shares(matrix)], axis=1)
    names = table.names().tolist()
    records = [{"sample": name} | row for name, row in zip(names, answers.to_dict("records"), strict=True)]
    summary = [_(SYNTHETIC)] * model.synthetic_
    for record in records[:_MOST_TOLD]:
        summary += answer_lines(record, model.output_names())
    if len(records) > _MOST_TOLD:
        more = _("{count} more samples are not shown here; an output file holds them all.")
        summary.append(more.format(count=len(records) - _MOST_TOLD))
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
    _write_rows(model, table, answers, task, job, result)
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
    if len(table) > MOST_SAMPLES:
        message = _(
            "{source} has {count:,} samples; the limit is {limit:,}. Use 'predict', which leaves out mixing."
        )
        raise LimitError(message.format(source=table.source, count=len(table), limit=MOST_SAMPLES))
    return table


def _write_rows(
    model: SourceModel, table: Table, answers: pd.DataFrame, task: Identify, job: Job, result: Result
) -> None:
    if task.output is None:
        return
    from geohazard.io.rows import write_rows

    layer = Layer(path=task.output, title=_("Identified samples"))
    if write_rows(table, answers, job.stage(task.output), x=task.x, y=task.y, crs=task.crs):
        from geohazard.report.figures import SERIES

        classes = [(name, name, colour) for name, colour in zip(model.output_names(), cycle(SERIES))]
        classes.append((UNKNOWN, _("unknown"), "#ffffff"))
        layer = replace(layer, field="predicted_source", classes=tuple(classes))
    result.layers.append(layer)


def _draw(
    model: SourceModel, sheet: Chemistry, names: list[str], task: Identify, job: Job, result: Result
) -> None:
    if task.plots is None:
        return
    from geohazard.report.chapter import Chapter
    from geohazard.report.notices import marked
    from geohazard.report.source.model import diagrams
    from geohazard.report.water_diagrams import Waters
    from geohazard.tasks.chapter_files import write_chapter

    plots = diagrams(model, Waters(major_ions(sheet.analyses), names) if sheet.analyses else None)
    if not plots:
        warnings.warn(
            _("The model lacks some of the six major ions, so there is no diagram."),
            DataWarning,
            stacklevel=2,
        )
    write_chapter(
        marked(Chapter(key="", title="", plots=plots), synthetic=model.synthetic_), task.plots, job, result
    )
