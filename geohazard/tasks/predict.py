"""Applies a saved model to a table."""

import warnings

import pandas as pd

from geohazard.declarations.predict import Predict
from geohazard.errors import ExtrapolationWarning, InputError, NoSkillWarning, SyntheticWarning
from geohazard.io.rows import write_rows
from geohazard.io.table import Table, read_table
from geohazard.models.base import FactorModel
from geohazard.models.loading import load_model
from geohazard.tasks.job import Job, Layer, Result
from geohazard.tasks.train.common import model_summary
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.text import _, listing


def run(task: Predict, job: Job) -> Result:
    model = load_model(task.model)
    table = read_table(task.input, **task.table_settings())
    job.progress(_("Predicting"), 0, 1)
    inputs = model_inputs(model, table)
    try:
        added = model.prediction_table(inputs)
    except InputError as error:
        raise table.source.error(str(error)) from None
    outside = added["outside_training_range"].to_numpy(bool)
    if outside.any():
        message = _(
            "These rows lie outside the range that the model was trained on, and are flagged: {rows}."
        )
        warnings.warn(
            message.format(rows=listing(table.names()[outside])), ExtrapolationWarning, stacklevel=2
        )
    summary = model_summary(model)
    if model.synthetic_:
        warnings.warn(_(SYNTHETIC), SyntheticWarning, stacklevel=2)
    if not model.skilful_:
        warnings.warn(summary[-1], NoSkillWarning, stacklevel=2)
    drawable = write_rows(table, added, job.stage(task.output), x=task.x, y=task.y, crs=task.crs)
    answer = str(added.columns[0])
    rows = int(added[answer].notna().sum())
    return Result(
        values={
            "rows": rows,
            "outside_range": int(outside.sum()),
            "skilful": model.skilful_,
            "synthetic": model.synthetic_,
        },
        layers=[_layer(model, task, answer, drawable)],
        summary=[
            *summary,
            _("{count} of {total} rows have a prediction, in '{column}'.").format(
                count=rows, total=len(table), column=answer
            ),
        ],
    )


def model_inputs(model: FactorModel, table: Table) -> pd.DataFrame:
    """The columns that the model reads, by their header or their meaning, indexed by the file's rows."""
    headers = model.columns_in(list(table.frame.columns))
    matched = {table.mapping.get(header) for header in headers}
    headers += [
        header
        for factor in model.factors_
        if factor.key not in {None, *matched} and (header := table.find(str(factor.key)))
    ]
    if not headers:
        raise table.source.error(
            _("The table has none of the model's factors: {names}.").format(
                names=listing(model.feature_names_in_, most=20)
            )
        )
    return table.factors(headers).set_axis(table.rows)


def _layer(model: FactorModel, task: Predict, answer: str, drawable: bool) -> Layer:
    scheme = getattr(model, "scheme_", None)
    classes = scheme.legend()[:-1] if scheme else ()
    return Layer(
        path=task.output, title=_("Predictions"), field=answer if drawable else None, classes=classes
    )
