"""Describes water samples of unknown origin: their types, their ion balance and their diagrams."""

from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.source import WaterTypes
from geohazard.geology.chemistry import major_ions, water_types
from geohazard.io.table import Table
from geohazard.models.source.sheet import chemistry_columns, read_chemistry, supply
from geohazard.report.chapter import Chapter
from geohazard.report.notices import marked
from geohazard.report.source.answers import chemistry_lines
from geohazard.report.water_diagrams import Waters, water_plots
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.tasks.lab_sheet import lab_factors, lab_sheet
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.places import at_fault
from geohazard.terms.plain import plain
from geohazard.terms.text import _, listing

_MOST_GROUPS = 8
_MOST_TOLD = 20


def run(task: WaterTypes, job: Job) -> Result:
    table = lab_sheet(task)
    with at_fault(table.source):
        sheet = read_chemistry(lab_factors(table, [], chemistry=True), task.given_units)
    majors = major_ions(sheet.analyses) if sheet.analyses else np.full((len(table), 6), np.nan)
    if np.isnan(majors[:, 1:]).any(axis=1).all():
        raise table.source.error(
            _("A water type needs calcium, magnesium, bicarbonate, sulphate and chloride.")
        )
    found, names = pd.DataFrame(chemistry_columns(sheet.analyses)), table.names()
    if (no_sodium := np.isnan(majors[:, 0])).any():
        # Sodium by difference gives a type, and would only feign a balance.
        completed = sheet.analyses | {"sodium_potassium": supply("sodium_potassium", sheet, {})}
        majors[no_sodium] = major_ions(completed)[no_sodium]
        found["water_type"] = water_types(majors)
    records = [{"sample": name} | row for name, row in zip(names, found.to_dict("records"), strict=True)]
    result = Result(summary=[_(SYNTHETIC)] * table.synthetic + _summary(found, names))
    result.values = {
        "water_type": found["water_type"][0],
        "acid_sulphate": int(found["acid_sulphate"].sum()),
        "samples": plain(records),
    }
    look: dict[str, Any] = (
        {"field": "water_type", "classes": _classes(found["water_type"])} if task.output else {}
    )
    add_rows(job, result, table, found, task, task.output, _("Water types"), **look)
    plots = water_plots(Waters(majors, _groups(table, task.colour_by, found["water_type"])))
    job.write(result, marked(Chapter(key="", title="", plots=plots), synthetic=table.synthetic), task.plots)
    return result


def _summary(found: pd.DataFrame, names: np.ndarray) -> list[str]:
    if len(found) <= _MOST_TOLD:
        told = (chemistry_lines(row) or [row["water_type"] or "–"] for row in found.to_dict("records"))
        return [f"{name}: {' '.join(lines)}" for name, lines in zip(names, told, strict=True)]
    counts = found["water_type"][found["water_type"] != ""].value_counts()
    lines = [_("Water types: {types}.").format(types=listing(f"{name} ({n})" for name, n in counts.items()))]
    for marks, text in (
        (
            found["acid_sulphate"],
            _("Acid or iron-rich sulphate water, which suggests OLD WORKINGS: {names}."),
        ),
        (found["ion_balance_check"] == "poor", _("The ions do NOT balance in: {names}.")),
    ):
        lines += [text.format(names=listing(names[marks.to_numpy()], most=_MOST_TOLD))] * bool(marks.any())
    return lines


def _groups(table: Table, column: str | None, types: pd.Series) -> list[str]:
    """What each sample is shown as: a few by their own names, and many by the commonest groups."""
    if header := column or table.find("source"):
        groups = pd.Series(table.labels(header)).fillna(_("unknown"))
    else:
        groups = pd.Series(table.names()) if len(table) <= _MOST_GROUPS else types
    counts = groups[groups != ""].value_counts()
    shown = counts.index[: _MOST_GROUPS - (len(counts) > _MOST_GROUPS)]
    return groups.where(groups.isin(shown), _("others")).tolist()


def _classes(types: pd.Series) -> tuple[tuple[str, str, str], ...]:
    from geohazard.report.figures import series_classes

    return series_classes(types.value_counts().index)
