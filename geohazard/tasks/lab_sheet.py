"""Lab sheets as they arrive: a row per sample, a row per ion, or one sample typed in."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geohazard.io.body import REPEAT_SUFFIX
from geohazard.io.cells import cell_text
from geohazard.io.numbers import share_of_numbers
from geohazard.io.source import Sheet, Source
from geohazard.io.table import Table
from geohazard.terms.ions import ANALYTES
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import Vocabulary, recognise

_NOT_A_RESULT = re.compile(
    r"%|％|limit|\b(?:lod|loq|mdl|rl|standard|guideline|uncertainty|method)\b|检出限|限值|标准|方法|百分",
    re.IGNORECASE,
)
_MIN_ITEMS = 2


def typed_sample(values: Mapping[str, str], vocabulary: Vocabulary) -> Table:
    frame = pd.DataFrame([values], dtype=object)
    return Table(Sheet(Source(Path(_("the typed sample"))), frame, np.array([1])), vocabulary)


def lab_factors(table: Table, headers: Iterable[str]) -> pd.DataFrame:
    """As ``Table.factors``, indexed by the file's rows, but each ion stays in the unit it was written in."""
    columns = {}
    for header in headers:
        heading = table.heading(header)
        plain_name = f"{heading.term.key} {heading.unit}".strip() if heading else ""
        if heading and heading.term.key in ANALYTES and not recognise(header) and recognise(plain_name):
            columns[plain_name] = table.as_written(header)
        else:
            columns |= {name: values.to_numpy() for name, values in table.factors([header]).items()}
    return pd.DataFrame(columns, index=table.rows)


def row_per_sample(table: Table) -> Table:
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
    frame.insert(0, "sample", blocks[0].index if len(frame) > 1 else table.path.stem)
    table.note(
        _("The ions run down a column. Read as samples: {columns}.").format(columns=listing(blocks[0].index))
    )
    sheet = replace(table.sheet, frame=frame, rows=np.arange(1, len(frame) + 1), notes=[], geometry=None)
    return Table(sheet, table.vocabulary)


def _lists_analytes(table: Table, header: str) -> bool:
    headings = (table.vocabulary.recognise(cell_text(cell)) for cell in table.frame[header].iloc[:200])
    return len({heading.term.key for heading in headings if heading} & set(ANALYTES)) >= _MIN_ITEMS


def _turned(table: Table, headers: list[str]) -> pd.DataFrame:
    """A row per column of results, and a column per item, headed with its unit."""
    words, items = table.vocabulary, table.labels(headers[0])
    rows = table.frame[pd.notna(items)]
    unit_column = next(
        (h for h in headers[1:] if any(words.is_unit(cell_text(c)) for c in rows[h] if cell_text(c))), None
    )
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
