"""Lab sheets as they arrive: a row per sample, a row per ion, or one sample typed in."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geohazard.declarations.source import Identify, WaterTypes
from geohazard.errors import InputError
from geohazard.io.body import REPEAT_SUFFIX
from geohazard.io.cells import cell_text
from geohazard.io.numbers import share_of_numbers
from geohazard.io.source import Sheet, Source
from geohazard.io.table import Table, read_table
from geohazard.terms.ions import ANALYTES, HARDNESS, IONS, MEQ, TRACES, is_chemistry
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Vocabulary, load_vocabulary, recognise

_LIMIT = r"\b(?:limits?|lo[dqr]|[mi]?dl|m?rl|[ep]ql|guideline)\b(?![-_ ]?\d)|检[出测]限|测定下限|定量限|限值"
_NOT_A_SAMPLE = re.compile(_LIMIT, re.IGNORECASE)
_NOT_A_RESULT = re.compile(
    rf"{_LIMIT}|%|％|\b(?:standard|uncertainty|method|dilution)\b|标准|方法|百分|稀释", re.IGNORECASE
)
_MIN_ITEMS = 2


def lab_sheet(task: Identify | WaterTypes, factors: Sequence[str] = ()) -> Table:
    """The task's lab sheet, or its typed sample, whose names must be known or among the ``factors``."""
    if bool(task.sample) == (task.input is not None):
        raise InputError(_("Give either a lab sheet or one typed sample, as in sample: Na=52,Ca=165,Mg=33."))
    if task.input is not None:
        return tidied(read_table(task.input, **task.table_settings()))
    sheet = Sheet(
        Source(Path(_("the typed sample"))), pd.DataFrame([task.sample], dtype=object), np.array([1])
    )
    table = Table(sheet, load_vocabulary(task.vocabulary))
    if strange := [
        name for name in table.frame if name not in table.mapping and name not in (*factors, *TRACES)
    ]:
        message = _("These names are neither ions nor factors of the model: {names}. Check their spelling.")
        raise table.source.error(message.format(names=listing(strange)))
    return tidied(table)


def lab_factors(table: Table, headers: Sequence[str], *, chemistry: bool = False) -> pd.DataFrame:
    """As ``Table.factors``, indexed by the file's rows, but each ion stays in the unit it was written in.

    With ``chemistry``, the other analytes come too, as the ion balance needs them all.
    """
    columns: dict[str, np.ndarray] = {}
    for header, key in table.mapping.items() if chemistry else ():
        if header not in headers and is_chemistry(key):
            try:
                columns |= dict(lab_factors(table, [header]))
            except InputError:
                if key in ANALYTES:
                    raise
                table.note(_("Column '{header}' is left out of the ion balance.").format(header=header))
    for header in headers:
        heading = table.heading(header)
        plain_name = f"{heading.term.key} {heading.unit}".strip() if heading else ""
        if heading and heading.term.key in ANALYTES and not recognise(header) and recognise(plain_name):
            columns[plain_name] = table.as_written(header)
        else:
            columns |= {name: values.to_numpy() for name, values in table.factors([header]).items()}
    ordered = sorted(columns, key=lambda name: name not in headers)
    return pd.DataFrame({name: np.asarray(columns[name]) for name in ordered}, index=table.rows)


def tidied(table: Table) -> Table:
    """A row for each sample and a column for each analyte, however the laboratory laid them out."""
    table = _row_per_sample(table)
    texts = [header for header in list(table.frame)[:2] if table.mapping.get(header) not in ANALYTES]
    limits = np.array(
        [any(_NOT_A_SAMPLE.search(cell_text(cell)) for cell in row) for row in table.frame[texts].to_numpy()],
        bool,
    )
    if limits.any() and not limits.all():
        table.note(_("This row gives limits, and is no sample."), table.where(limits))
        table = table.take(np.flatnonzero(~limits))
    if table.find("alkalinity") and not table.find("bicarbonate"):
        table.note(_("Bicarbonate is taken from the total alkalinity."))
        carbonate = np.nan_to_num(table.values("carbonate")) / IONS["carbonate"].mg_per(MEQ)
        charge = np.maximum(table.numbers("alkalinity") / HARDNESS.mg_per(MEQ) - carbonate, 0)
        table = table.with_numbers("bicarbonate", charge * IONS["bicarbonate"].mg_per(MEQ))
    return table


def _row_per_sample(table: Table) -> Table:
    """A report that lists the ions down a column, turned on its side. Any other table comes back as it is.

    Cations and anions may stand in blocks side by side. Each column of results is a sample.
    """
    if set(table.mapping.values()) & set(ANALYTES):
        return table
    headers = list(table.frame)
    starts = [index for index, header in enumerate(headers) if _lists_analytes(table, header)]
    if not starts:
        return table
    if len(starts) == 1:
        headers.insert(0, headers.pop(starts[0]))
        if (long := _from_long(table, headers)) is not None:
            return long
        starts = [0]
    blocks = [
        _turned(table, headers[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    frame = pd.concat([block.reset_index(drop=True) for block in blocks], axis=1)
    if frame.columns.has_duplicates or len({len(block) for block in blocks}) > 1 or frame.empty:
        raise table.source.error(
            _(
                "The ions run down a column, but the results beside them are "
                "missing or repeated. Give each ion once."
            )
        )
    is_named = len(frame) > 1 or re.fullmatch(r"\w{0,4}[-#]?\d[\w#-]*", blocks[0].index[0])
    frame.insert(0, "sample", blocks[0].index if is_named else table.path.stem)
    table.note(
        _("The ions run down a column. Read as samples: {columns}.").format(columns=listing(blocks[0].index))
    )
    sheet = replace(table.sheet, frame=frame, rows=np.arange(1, len(frame) + 1), notes=[], geometry=None)
    return Table(sheet, table.vocabulary)


def _from_long(table: Table, headers: list[str]) -> Table | None:
    """A table with a row for each sample and analyte. The first of `headers` names the analytes."""
    name = table.find("borehole")
    if name in (None, headers[0]) or not table.frame[name].ffill().duplicated().any():
        return None
    keys = table.frame[[name, *table.candidates("date")[:1]]].ffill()
    samples = [
        table.take(rows) for rows in keys.groupby(list(keys), sort=False, dropna=False).indices.values()
    ]
    # What stays the same within each sample, such as its source and its place, describes it.
    own = [h for h in headers[1:] if all(each.frame[h].nunique() <= 1 for each in samples)]
    described = [h for h in own if h in table.mapping or share_of_numbers(table.frame[h]) < 0.5]
    units = [h for h in headers[1:] if _holds_units(table.frame[h], table.vocabulary)]
    described = [header for header in described if header not in units]
    rest = [header for header in headers if header not in described]
    rows = []
    for sample in sorted(samples, key=lambda each: each.rows[0]):
        results = _turned(sample, rest)
        if len(results) != 1 or results.columns.has_duplicates:
            raise InputError(
                _("{place}: Give each sample one result for each ion, in one column.").format(
                    place=table.where(np.isin(table.rows, sample.rows))
                )
            )
        rows.append({**sample.frame[described].bfill().iloc[0], **results.iloc[0]})
    firsts = np.sort([sample.rows[0] for sample in samples])
    frame = _one_column_each(pd.DataFrame(rows, dtype=object), table.vocabulary)
    return Table(replace(table.sheet, frame=frame, rows=firsts, notes=[], geometry=None), table.vocabulary)


def _one_column_each(frame: pd.DataFrame, words: Vocabulary) -> pd.DataFrame:
    """Where samples give an analyte in different units, each cell takes its unit into the first column."""
    firsts: dict[str, str] = {}
    for header in list(frame):
        if (heading := words.recognise(header)) and heading.term.role == "measure":
            first = firsts.setdefault(heading.term.key, header)
            if first != header:
                cells = frame.pop(header).map(
                    lambda cell, unit=heading.unit: f"{cell} {unit}".strip(), na_action="ignore"
                )
                frame[first] = frame[first].where(frame[first].notna(), cells)
    return frame


def _holds_units(cells: pd.Series, words: Vocabulary) -> bool:
    return any(words.is_unit(text) for cell in cells.unique()[:50] if (text := cell_text(cell)))


def _lists_analytes(table: Table, header: str) -> bool:
    headings = (table.vocabulary.recognise(cell_text(cell)) for cell in table.frame[header].iloc[:200])
    return len({heading.term.key for heading in headings if heading} & set(ANALYTES)) >= _MIN_ITEMS


def _turned(table: Table, headers: list[str]) -> pd.DataFrame:
    """A row per column of results, and a column per item, headed with its unit."""
    # Not `labels`, to which sodium's Na is a missing value.
    words, items = table.vocabulary, table.frame[headers[0]].map(cell_text, na_action="ignore").to_numpy()
    rows = table.frame[pd.notna(items)]
    unit_column = next((header for header in headers[1:] if _holds_units(rows[header], words)), None)
    results = [
        header
        for header in headers[1:]
        if share_of_numbers(rows[header]) > 0.5
        and not _NOT_A_RESULT.search(header)
        and header not in table.mapping
    ]
    units = [_unit_in(header, words) for header in results]
    # The same results in a second unit are not a second sample.
    results = [header for header, unit in zip(results, units, strict=True) if unit == units[0]]
    names = []
    for index, item in zip(rows.index, items[pd.notna(items)], strict=True):
        unit = cell_text(rows[unit_column][index]) if unit_column else "".join(units[:1])
        heading = words.recognise(item)
        has_own = heading is not None and (heading.unit or not heading.term.quantity)
        names.append(item if has_own or unit.strip("-/— ") == "" else f"{item} ({unit})")
    return pd.DataFrame(rows[results].to_numpy(dtype=object).T, results, names, dtype=object)


def _unit_in(header: str, words: Vocabulary) -> str:
    """The unit of concentration that a header such as 'Result (mg/L)' ends with."""
    return words.impose(f"result {REPEAT_SUFFIX.sub('', header)}", "calcium").unit
