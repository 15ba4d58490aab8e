"""Explains a saved model's predictions for a table."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.backends.backend_pdf import PdfPages

from geohazard.declarations.explain import Explain
from geohazard.hazards.training import (
    given_model,
    model_inputs,
)
from geohazard.io.points import has_positions
from geohazard.io.table import Table, read_table
from geohazard.models.explanation import explain_model
from geohazard.models.inrush.model import InrushModel
from geohazard.models.inrush.remedies import remedies
from geohazard.report.chapter import Plot
from geohazard.report.explanation_plots import explanation_chapter, waterfall
from geohazard.report.figures import new_figure, series_classes
from geohazard.report.notices import marked, marked_plot
from geohazard.report.training import model_summary
from geohazard.results.job import Job, within
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.terms.notices import RELATIVE
from geohazard.terms.text import _, suggestion


def run(task: Explain, job: Job) -> Result:
    model = given_model(task.model)
    table = read_table(task.input, **task.table_settings())
    inputs, names = model_inputs(model, table), table.names().tolist()
    named = _rows_named(table, task.holes or ())
    explanation = explain_model(model, inputs, random_state=task.seed, progress=job.progress)
    chapter = explanation_chapter(explanation, names, waterfalls=0)
    importance = explanation.importance()
    result = Result(
        values={
            "rows": int(explanation.explained.sum()),
            "main_factor": importance.index[0],
            "importance": importance.sum(axis=1).to_dict(),
            "skilful": model.skilful_,
            "synthetic": model.synthetic_,
        },
        summary=[*model_summary(model), *chapter.findings],
    )
    added = pd.concat([model.prediction_table(inputs).reset_index(drop=True), explanation.fields()], axis=1)
    if isinstance(model, InrushModel):
        added = added.assign(**_remedies(model, inputs, task.limit, result))
    path = within(task.output, f"contributions.{'gpkg' if has_positions(table, task.x, task.y) else 'csv'}")
    classes = series_classes(added["main_driver"].value_counts().index)
    add_rows(job, result, table, added, task, path, _("Main drivers"), field="main_driver", classes=classes)
    result.files |= {"contributions": path} if path else {}
    job.write(result, explanation.long_table(names), within(task.output, "shap_values.csv"), "shap_values")

    job.progress(_("Drawing"), 0, 1)
    drawn = [row for row in named if explanation.explained[row]] or explanation.leading_rows(task.waterfalls)
    trust = {"synthetic": model.synthetic_, "skilful": model.skilful_}
    for row in np.flatnonzero(added.get("unknown_source", pd.Series()).fillna(False)):
        names[row] = _("{name} (unlike any known source)").format(name=names[row])
    pages = [marked_plot(waterfall(explanation, row, names[row]), **trust) for row in drawn]
    plots = marked(chapter, **trust).plots | ({"waterfall": pages[0]} if pages else {})
    job.write(result, replace(chapter, key="", plots=plots), task.output)
    if pages and task.output:
        result.files["waterfalls"] = task.output / "waterfalls.pdf"
        _write_pages(pages, job.stage(result.files["waterfalls"]), job)
    return result


def _rows_named(table: Table, holes: tuple[str, ...]) -> list[int]:
    names = table.names()
    for hole in holes:
        if hole not in names:
            unknown = _("There is no hole or sample '{name}'.").format(name=hole)
            raise table.source.error(f"{unknown} {suggestion(hole, names)}")
    return [int(row) for hole in dict.fromkeys(holes) for row in np.flatnonzero(names == hole)]


def _remedies(
    model: InrushModel, inputs: pd.DataFrame, limit: float, result: Result
) -> dict[str, np.ndarray]:
    """A model without skill gives none: its "not needed" would be a guess."""
    if not model.skilful_:
        result.summary.append(
            _("No drawdown or thickening is given, as the model has no demonstrated skill.")
        )
        return {}
    table = remedies(model, inputs, limit)
    if model.relative_:
        result.summary.append(_(RELATIVE))
    sentences = {
        "drawdown_needed_mpa": _(
            "Drawdown alone brings {count} rows under a probability of {limit:g}; the most is {most:.2f} MPa."
        ),
        "thickening_needed_m": _(
            "Thickening alone brings {count} rows under a probability of {limit:g}; the most is {most:.1f} m."
        ),
    }
    for column, sentence in sentences.items():
        if column in table and (count := int((table[column] > 0).sum())):
            result.summary.append(sentence.format(limit=limit, count=count, most=table[column].max()))
    over = np.nan_to_num(model.predict(inputs)) > limit
    if count := int((over & table.filter(like="_needed_").isna().all(axis=1)).sum()):
        neither = _("For {count} rows above {limit:g}, neither drawdown nor thickening alone is shown to do.")
        result.summary.append(neither.format(count=count, limit=limit))
    return {str(name): column.to_numpy() for name, column in table.assign(remedy_limit=limit).items()}


def _write_pages(plots: list[Plot], path: Path, job: Job) -> None:
    with new_figure(*plots[0].size) as figure, PdfPages(path, metadata={"CreationDate": None}) as pages:
        for done, plot in enumerate(plots):
            job.progress(_("Drawing"), done, len(plots))
            figure.clear()
            plot.draw(figure)
            pages.savefig(figure)
