"""Read layer logs: one long table, one sheet for each hole, or one file for each."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from geohazard.errors import InputError
from geohazard.geology.logs.order import TOP_DOWN, direction, from_bottoms, stack
from geohazard.geology.logs.strata import DEPTH_TOLERANCE, Log, Stratum, mentions, name_key
from geohazard.io.source import Data, PathName
from geohazard.io.table import Table, read_tables
from geohazard.terms.rocks import RockTable
from geohazard.terms.text import _, listing

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".ods")
_DEPTH_KEYS = ("top_depth", "bottom_depth", "layer_thickness")
_DEFAULT_SHEET = re.compile(r"(?:sheet|工作表)\s*\d*", re.IGNORECASE)


def log_tables(
    sources: Iterable[Data], columns: Mapping[str, str] | None = None, vocabulary: PathName | None = None
) -> list[Table]:
    """Every sheet with a rock name and a depth or thickness, in these files and folders."""
    paths = [file for source in sources for file in _files(source)]
    tables = [table for path in paths for table in read_tables(path, columns=columns, vocabulary=vocabulary)]
    logs = [table for table in tables if is_log(table)]
    need = _(
        "A log needs a rock name, and a thickness or a bottom depth; the columns here are {headers}. "
        "Name them with the setting 'log_columns', as in rock=Description,layer_thickness=H."
    )
    if not logs:
        raise tables[0].source.error(need.format(headers=listing(tables[0].frame.columns, most=20)))
    for table in tables:
        if not is_log(table):
            table.note(
                f"{_('This is not read as a log.')} {need.format(headers=listing(table.frame.columns))}"
            )
    return logs


def is_log(table: Table) -> bool:
    return bool(table.candidates("rock")) and any(table.candidates(key) for key in _DEPTH_KEYS[1:])


def read_logs(
    tables: Iterable[Table], rocks: RockTable, order: str | None = None, holes: Collection[str] = ()
) -> dict[str, Log]:
    """The logs by `name_key`. `holes` are names to look for in a sheet's title or a file's name.

    `order` says which way the rows run where they give thicknesses only.
    """
    logs: dict[str, Log] = {}
    unordered: list[tuple[Table, Log, list[Stratum]]] = []
    directions = set()
    for table in tables:
        strata, names = _strata(table, rocks), _hole_names(table, holes)
        collars = table.numbers(found) if (found := _own_column(table, "collar_elevation")) else None
        keys = pd.Series(names).map({name: name_key(name) for name in set(names)})
        has_depths = any(table.candidates(key) for key in _DEPTH_KEYS[:2])
        has_tops = any(table.candidates(key) for key in _DEPTH_KEYS[::2])
        serial = table.find("serial")
        numbers = pd.to_numeric(table.frame[serial], errors="coerce").to_numpy(float) if serial else None
        for key, rows in keys.groupby(keys, sort=False).indices.items():
            log, layers = logs.setdefault(key, Log(names[rows[0]])), [strata[row] for row in rows]
            if collars is not None:
                log.collar = float(np.fmax.reduce(collars[rows]))
            log.from_collar = has_depths
            if has_depths:
                log.strata += layers if has_tops else from_bottoms(log, layers)
            elif found := order or direction(
                layers, serial or "", None if numbers is None else numbers[rows]
            ):
                directions.add(found)
                log.strata += stack(layers, found)
            else:
                unordered.append((table, log, layers))
    for table, log, layers in unordered:
        if len(directions) != 1 and len(layers) > 1:
            raise table.source.error(
                _(
                    "Nothing shows whether the log of {hole} runs from the top down or from the bottom up. "
                    "Set 'order' to top-down or bottom-up, or add a column of depths."
                ).format(hole=log.hole)
            )
        log.strata += stack(layers, next(iter(directions), TOP_DOWN))
    for log in logs.values():
        log.strata.sort(key=lambda stratum: (stratum.top, stratum.bottom))
    # Where other logs begin with soil, one that begins in rock is an outcrop.
    if any(log.strata[0].group in ("cover", None) for log in logs.values()):
        for log in logs.values():
            log.from_collar = True
    return logs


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


def _own_column(table: Table, key: str) -> str | None:
    """In a log, a plain 'elevation' is the layer's and not the collar's."""
    header = table.find(key)
    return header if header and (heading := table.heading(key)) and not heading.loose else None


def _strata(table: Table, rocks: RockTable) -> list[Stratum]:
    """One for each row. Where the table gives no tops, they are 0 for now."""
    descriptions = [text or "" for text in table.labels("rock")]
    if not any(descriptions):
        raise table.source.error(_("The column of rock names is empty."))
    named = {text: (rocks.rock(text), rocks.weathering_in(text)) for text in set(descriptions)}
    degrees = _degrees(table, rocks)
    recovery = table.numbers("core_recovery") if table.find("core_recovery") else np.full(len(table), np.nan)
    labels = [table.labels(header) for header in table.candidates("unit_name", loose=True)]
    units = [tuple(filter(None, row)) for row in zip(*labels, strict=True)] or [()] * len(table)
    rows = zip(*_depths(table), descriptions, degrees, recovery.tolist(), units, strict=True)
    return [
        Stratum(top, bottom, text, named[text][0], named[text][1] if degree is None else degree, core, unit)
        for top, bottom, text, degree, core, unit in rows
    ]


def _degrees(table: Table, rocks: RockTable) -> list[float | None]:
    if (header := table.find("weathering")) is None:
        return [None] * len(table)
    texts = table.labels(header)
    scores = {text: rocks.weathering(text) for text in set(texts) - {None}}
    if (unknown := np.array([text is not None and scores[text] is None for text in texts])).any():
        table.refuse(
            unknown,
            _(
                "This is not a degree of weathering. Write weak, moderate, strong or fresh, or add the word "
                "to 'rocks'."
            ),
            header,
        )
    return [scores.get(text) for text in texts]


def _depths(table: Table) -> tuple[list[float], list[float]]:
    headers = [table.find(key) for key in _DEPTH_KEYS]
    top, bottom, thickness = (
        table.numbers(key) if header else np.full(len(table), np.nan)
        for key, header in zip(_DEPTH_KEYS, headers, strict=True)
    )
    present = [header for header in headers if header]
    if len(present) == 1:
        top = np.zeros(len(table))
    elif len(present) == 3 and (differ := np.abs(bottom - top - thickness) > DEPTH_TOLERANCE).any():
        table.note(_("The thickness disagrees with the depths; the depths are used."), table.where(differ))
    bottom = np.where(np.isnan(bottom), top + thickness, bottom)
    top = np.where(np.isnan(top), bottom - thickness, top)
    for cells, header in ((bottom, headers[1]), (top, headers[0])):
        if np.isnan(cells).any():
            table.refuse(np.isnan(cells), _("A layer needs its depth or thickness."), header or present[-1])
    if (bottom < top).any():
        table.refuse(bottom < top, _("The layer's base lies above its top. Correct the depths."), present[1])
    if (high := top < -DEPTH_TOLERANCE).any():
        table.refuse(high, _("The layer is thicker than its base is deep. Correct one of them."), present[-1])
    return top.tolist(), bottom.tolist()


def _hole_names(table: Table, holes: Collection[str]) -> np.ndarray:
    """A name holds until the next one. Without a column, the title, the sheet or the file names the hole."""
    for header in table.candidates("borehole"):
        names = pd.Series(table.labels(header), dtype=object)
        is_sure = any(h.term.key == "borehole" and not h.loose for h in table.readings(header))
        # A loosely headed column with a new value on every row numbers the layers.
        if header != table.find("rock") and names.notna().any() and (is_sure or names.nunique() < len(table)):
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
