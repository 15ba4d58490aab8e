"""Applies a saved model to a table."""

import warnings

from geohazard.declarations.predict import Predict
from geohazard.errors import ExtrapolationWarning, NoSkillWarning, SyntheticWarning
from geohazard.hazards.training import (
    given_model,
    model_inputs,
)
from geohazard.io.table import read_table
from geohazard.report.training import model_summary
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.places import at_fault
from geohazard.terms.text import _, listing


def run(task: Predict, job: Job) -> Result:
    model = given_model(task.model)
    table = read_table(task.input, **task.table_settings())
    job.progress(_("Predicting"), 0, 1)
    inputs = model_inputs(model, table)
    with at_fault(table.source):
        added = model.prediction_table(inputs)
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
    answer = str(added.columns[0])
    rows = int(added[answer].notna().sum())
    result = Result(
        values={
            "rows": rows,
            "outside_range": int(outside.sum()),
            "skilful": model.skilful_,
            "synthetic": model.synthetic_,
        },
        summary=[
            *summary,
            _("{count} of {total} rows have a prediction, in '{column}'.").format(
                count=rows, total=len(table), column=answer
            ),
        ],
    )
    scheme = getattr(model, "scheme_", None)
    classes = scheme.legend()[:-1] if scheme else ()
    add_rows(job, result, table, added, task, task.output, _("Predictions"), field=answer, classes=classes)
    return result
