"""Say how a file is read, column by column."""

import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.inspect import Inspect
from geohazard.declarations.mine import Section
from geohazard.errors import DataWarning, InputError
from geohazard.io.crs import crs_label, parse_crs
from geohazard.io.geometry import stored_shapes
from geohazard.io.logs import is_log
from geohazard.io.numbers import share_of_numbers
from geohazard.io.points import Points, has_positions, locate
from geohazard.io.table import Table, read_table
from geohazard.results.job import Job
from geohazard.results.result import Result
from geohazard.results.rows import add_rows
from geohazard.study.aquifers import aquifers_in_headers
from geohazard.study.holes.checking import check_holes
from geohazard.terms.notes import merged_notes
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.plain import plain
from geohazard.terms.questions import asking, question_lines, take_questions
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Heading


@dataclass
class Column:
    """`minimum` and `maximum` are in the standard `unit`; a cell times `scale` is in that unit."""

    header: str
    term: str | None = None
    meaning: str = ""
    unit: str = ""
    written_unit: str = ""
    scale: float = 1.0
    filled: int = 0
    minimum: float | None = None
    maximum: float | None = None
    examples: tuple[str, ...] = ()

    def cells(self) -> list[str]:
        unit = f"{self.written_unit} → {self.unit or '0–1'}" if self.scale != 1 else self.unit
        span = listing(self.examples) if self.minimum is None else f"{self.minimum:.9g} … {self.maximum:.9g}"
        return [
            self.header,
            f"{self.meaning} ({self.term})" if self.term else "-",
            unit,
            str(self.filled),
            span,
        ]


def run(task: Inspect, job: Job) -> Result:
    problems: list[str] = []
    # The notes are this task's result, so they are not raised as warnings too.
    with warnings.catch_warnings(record=True) as raised, asking(), merged_notes():
        warnings.simplefilter("always", DataWarning)
        table = read_table(task.input, **task.table_settings())
        columns = [_describe(table, header, problems) for header in table.frame]
        needed, by_aquifer = _needed(table)
        for key in dict.fromkeys(column.term for column in columns if column.term):
            if table.vocabulary.term(key).role in ("measure", "label") and key not in by_aquifer:
                with _collected(problems):
                    table.find(key)
        points, place = None, [_("Coordinates: not read.")]
        with _collected(problems):
            points, place = _place(table, task)
        holes = None
        if points and needed and not problems:
            with _collected(problems):
                holes = check_holes(points, needed).points.table
                columns = [_as_settled(column, table, holes) for column in columns]
                place += [_("The rows are those of {count} holes.").format(count=len(holes))] * (
                    len(holes) < len(table)
                )
        # Measurements become numbers, so that a GIS offers them as such, unless one of them is at fault.
        with _collected(problems):
            table.frame = table.frame if is_log(table) else table.cleaned()
        result, nothing = Result(), pd.DataFrame(index=table.frame.index)
        label = table.find("borehole") if task.output else None
        add_rows(job, result, points or table, nothing, task, task.output, table.path.stem, label_field=label)
        asked = take_questions()
    questions = [question for question in asked if not question.optional]
    notes = list(dict.fromkeys(str(note.message) for note in raised if note.category is DataWarning))
    size = _("{source}: {rows} rows, {columns} columns.").format(
        source=table.source, rows=len(table), columns=len(columns)
    )
    titles = [_("Column"), _("Read as"), _("Unit"), _("Filled"), _("Values")]
    summary = [
        *([_(SYNTHETIC)] if table.synthetic else []),
        f"{size} {table.sheet.form}".strip(),
        "",
        *_aligned([titles, *(column.cells() for column in columns)]),
        "",
        *place,
    ]
    for title, lines in ((_("Set aside or interpreted:"), notes), (_("To put right:"), problems)):
        summary += ["", title, *(f"- {line}" for line in lines)] if lines else []
    if questions:
        summary += ["", _("To answer, in the setting 'answers':")]
        summary += [line for question in questions for line in question_lines(question)]
    values: dict[str, Any] = {
        "rows": len(table),
        "holes": holes and len(holes),
        "columns": [asdict(column) for column in columns],
        "mapping": {column.header: column.term for column in columns if column.term},
        "crs": points.crs.to_string() if points and points.crs else None,
        "bounds": _bounds(points) if points else None,
        "notes": notes,
        "problems": problems,
        "problem_count": len(problems),
        "questions": plain(questions),
        "assumptions": plain([question for question in asked if question.optional]),
    }
    result.values, result.summary = values, summary
    return result


@contextmanager
def _collected(problems: list[str]) -> Iterator[None]:
    """One fault must not hide the others."""
    try:
        yield
    except InputError as error:
        if str(error) not in problems:
            problems.append(str(error))


def _needed(table: Table) -> tuple[list[str], list[str]]:
    """The terms of the assessments that the table seems meant for, and those that it has for each aquifer."""
    needed: list[str] = []
    by_aquifer: list[str] = []
    for section in Section.kinds().values():
        present = [
            key
            for key in section.reads
            if table.candidates(key) or (key == "unit_inflow" and table.candidates("drawdown"))
        ]
        if section.aquifer_terms and aquifers_in_headers(table, section.aquifer_terms):
            by_aquifer += section.aquifer_terms
        elif present and (present[0] == section.reads[0] or len(present) > 3):
            needed += section.reads
    return [key for key in dict.fromkeys(needed) if key not in by_aquifer], by_aquifer


def _as_settled(column: Column, table: Table, holes: Table) -> Column:
    """The other columns, or an answer, may have given a column another meaning than its header did."""
    header = column.header
    if header not in holes.frame or holes.mapping.get(header) == table.mapping.get(header):
        return column
    return _describe(holes, header, [])


def _meaning(table: Table, header: str) -> Heading | None:
    """The reading that a task would use: a column gives way to one with a better claim."""
    readings = [h for h in table.readings(header) if header in table.candidates(h.term.key)]
    if is_log(table):
        return next((h for h in readings if h.term.role == "log"), next(iter(readings), None))
    return next((h for h in readings if h.term.role != "log"), None)


def _describe(table: Table, header: str, problems: list[str]) -> Column:
    heading, labels = _meaning(table, header), pd.Series(table.labels(header)).dropna()
    column = Column(header, filled=len(labels), examples=tuple(text[:16] for text in labels.unique()[:3]))
    is_numeric = share_of_numbers(table.frame[header]) > 0.5
    if heading is not None:
        known = heading.term
        column.term, column.meaning, column.unit = known.key, _(known.label), known.unit
        column.written_unit, column.scale = heading.unit, heading.scale
        is_numeric = bool(known.quantity) or (known.role == "measure" and (is_numeric or not is_log(table)))
    if is_numeric:
        with _collected(problems):
            only = heading is not None and table.candidates(heading.term.key) == [header]
            values = table.numbers(column.term if only and column.term else header)
            if (known_values := values[~np.isnan(values)]).size:
                column.minimum, column.maximum = float(known_values.min()), float(known_values.max())
    return column


def _place(table: Table, task: Inspect) -> tuple[Points | None, list[str]]:
    shapes = None if task.x else stored_shapes(table)
    if shapes is not None and (shapely.get_dimensions(shapes) > 0).any():
        system = crs_label(parse_crs(table.source.crs or table.sheet.crs))
        return None, [_("Lines or polygons, in {crs}.").format(crs=system)]
    if not has_positions(table, task.x, task.y) and task.boundary is None:
        return None, [_("Coordinates: none found.")]
    points = locate(table, x=task.x, y=task.y, crs=task.crs, boundary=task.boundary, allow_missing=True)
    west, south, east, north = map(round, _bounds(points))
    lines = [
        _("Coordinates: easting {west} to {east}, northing {south} to {north}, in {crs}.").format(
            west=west, south=south, east=east, north=north, crs=crs_label(points.crs)
        )
    ]
    if points.headers:
        easting, northing = points.headers
        lines.append(
            _("The easting comes from '{easting}' and the northing from '{northing}'.").format(
                easting=easting, northing=northing
            )
        )
    if points.boundary is not None:
        lines.append(_("The boundary encloses {area:.3f} km².").format(area=points.boundary.area / 1e6))
    return points, lines


def _bounds(points: Points) -> list[float]:
    return [*np.nanmin(points.xy, axis=0).tolist(), *np.nanmax(points.xy, axis=0).tolist()]


def _aligned(rows: list[list[str]]) -> list[str]:
    """Chinese characters are two columns wide."""

    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
