"""Find the logs among files, sheets and columns, and the hole that each row belongs to."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.geology.logs.strata import Stratum, mentions, name_key, seam_key
from geohazard.io.body import REPEAT_SUFFIX
from geohazard.io.source import Data, PathName
from geohazard.io.table import Table, read_tables
from geohazard.terms.text import _, listing

DEPTH_KEYS = ("top_depth", "bottom_depth", "layer_thickness")

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".ods")
_DEFAULT_SHEET = re.compile(r"(?:sheet|工作表)\s*\d*", re.IGNORECASE)


def log_tables(
    sources: Iterable[Data], columns: Mapping[str, str] | None = None, vocabulary: PathName | None = None
) -> list[Table]:
    """Every sheet with a rock name and a depth or thickness, in these files and folders: a row a layer."""
    paths = [file for source in sources for file in _files(source)]
    sheets = [table for path in paths for table in read_tables(path, columns=columns, vocabulary=vocabulary)]
    need = _(
        "A log needs a rock name, and a thickness or a depth; the columns here are {headers}. "
        "Name them with the setting 'log_columns', as in rock=Description,layer_thickness=H."
    )
    if not any(map(is_log, sheets)):
        raise sheets[0].source.error(need.format(headers=listing(sheets[0].frame.columns, most=20)))
    for table in sheets:
        if not is_log(table):
            table.note(
                f"{_('This is not read as a log.')} {need.format(headers=listing(table.frame.columns))}"
            )
    return [_layers_only(part) for table in sheets if is_log(table) for part in _side_by_side(table)]


def is_log(table: Table) -> bool:
    return bool(table.candidates("rock")) and any(table.candidates(key) for key in DEPTH_KEYS)


def _files(source: Data) -> Sequence[Data]:
    if not isinstance(source, str | PathLike) or not Path(source).is_dir():
        return [source]
    files = sorted(
        file
        for file in Path(source).iterdir()
        if file.suffix.lower() in _TABLE_SUFFIXES and not file.name.startswith(("~$", "."))
    )
    if not files:
        raise InputError(_("The folder {path} holds no CSV or Excel file.").format(path=source))
    return files


def _side_by_side(table: Table) -> list[Table]:
    """Where the rock and the depth columns both repeat, each set of them is a table of its own."""
    count = len(rocks := table.candidates("rock"))
    repeats = [count == len(table.candidates(key)) for key in DEPTH_KEYS]
    if count == 1 or not any(repeats) or not all(map(REPEAT_SUFFIX.search, rocks)):
        return [table]
    titles = next((row for row in table.sheet.title[::-1] if len(row) == count), None)
    parts = []
    for number in range(count):
        suffix = f" #{number + 1}"
        own = [name for name in table.frame if name.endswith(suffix) or not REPEAT_SUFFIX.search(name)]
        title = [[titles[number]]] if titles else []
        source = replace(table.source, layer=titles[number]) if titles else table.source
        sheet = replace(table.sheet, source=source, frame=table.frame[own], notes=[], title=title)
        parts.append(part := Table(sheet, table.vocabulary))
        if not titles and not any(map(REPEAT_SUFFIX.search, part.candidates("borehole"))):
            raise table.source.error(
                _("Logs stand side by side here. Give each its hole's name, in a column or above its header.")
            )
    return [part for part in parts if part.frame[part.column("rock")].notna().any()]


def _layers_only(table: Table) -> Table:
    """Without the rows that only carry on a description: those with no rock and no depth of their own."""

    def is_own(header: str) -> np.ndarray:
        repeats = np.isin(table.rows, table.sheet.merged.get(header, []))
        return table.frame[header].notna().to_numpy() & ~repeats

    headers = [header for key in DEPTH_KEYS if (header := table.find(key))]
    named, measured = is_own(table.column("rock")), np.any([is_own(header) for header in headers], axis=0)
    if not named.any():
        raise table.source.error(_("The column of rock names is empty."))
    if (shared := named & ~measured & table.frame[headers].notna().any(axis=1).to_numpy()).any():
        table.refuse(shared, _("One merged cell serves several layers. Give each its own."), headers[0])
    # A row that only names a hole heads the layers below it.
    heads = np.any([is_own(header) for header in table.candidates("borehole")], axis=0) & ~(named | measured)
    if np.any(heads):
        table.frame = table.frame.assign(
            **{h: table.frame[h].ffill() for h in table.candidates("borehole")[:1]}
        )
    return table if (named | measured).all() else table.take(np.flatnonzero(named | measured))


def hole_names(table: Table, strata: Sequence[Stratum], holes: Collection[str]) -> np.ndarray:
    """A name holds until the next one. Without a column, the title, the sheet or the file names the hole."""
    if header := _hole_column(table, strata, holes):
        names = pd.Series(table.labels(header), dtype=object)
        if names[0] is None:
            table.refuse(np.arange(len(table)) == 0, _("The first layer needs the hole's name."), header)
        return names.ffill().to_numpy()
    sheet = table.source.layer
    own = table.path.stem if sheet is None or _DEFAULT_SHEET.fullmatch(sheet) else sheet
    title = [part.strip() for row in table.sheet.title for cell in row for part in re.split("[:：]", cell)]
    title = [part for part in title if part]
    for label, value in pairwise(title):
        if any(h.term.key == "borehole" and not h.loose for h in table.vocabulary.readings(label)):
            own = value.split()[0]
    for text in (own, " ".join(title), table.path.stem):
        key = name_key(text)
        near = [hole for hole in holes if name_key(hole) in key]
        matches = [hole for hole in near if name_key(hole) == key] or [
            hole for hole in near if mentions(text, hole)
        ]
        if len(set(matches)) == 1:
            own = matches[0]
            break
    return np.full(len(table), own, dtype=object)


def _hole_column(table: Table, strata: Sequence[Stratum], holes: Collection[str]) -> str | None:
    """The column headed as the hole's, or else one at whose every new value the log begins anew."""
    for header in table.candidates("borehole"):
        is_sure = any(h.term.key == "borehole" and not h.loose for h in table.readings(header))
        count = table.frame[header].nunique()
        # A loosely headed column with a new value on every row numbers the layers.
        if header != table.find("rock") and count and (is_sure or count < len(table)):
            return header
    known = set(map(name_key, holes))
    for header in table.frame:
        if table.readings(header) or table.frame[header].dtype.kind == "f" or table.labels(header)[0] is None:
            continue
        names = pd.Series(table.labels(header)).ffill()
        starts = np.flatnonzero(names != names.shift())
        if len(starts) != names.nunique() or len(starts) > len(names) / 2:
            continue
        anew = _begin_anew([strata[start:end] for start, end in pairwise([*starts, len(names)])])
        if (anew and all(anew)) or {name_key(name) for name in names[starts]} <= known:
            table.note(_("The column '{header}' is taken to name the holes.").format(header=header))
            return header
        if any(anew):
            cause = _("The log seems to begin again where this column changes. Does it name the holes?")
            choices = {"yes": _("It names the holes"), "no": _("All the rows are of one hole")}
            if table.ask(("log_holes", header), cause, choices, column=header) == "yes":
                return header
    return None


def _begin_anew(runs: list[Sequence[Stratum]]) -> list[bool]:
    """For each run after the first: whether soil follows rock, or a numbered seam comes again."""
    seams = [{seam_key(s.description) for s in run if s.group == "coal"} - {""} for run in runs]
    return [
        (run[0].group == "cover" == before[0].group != before[-1].group)
        or (run[-1].group == "cover" == before[-1].group != run[0].group)
        or bool(seams[number] & seams[number + 1])
        for number, (before, run) in enumerate(pairwise(runs))
    ]
