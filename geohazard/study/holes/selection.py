"""A map is of one seam and one aquifer: pick their rows, however they are spelt."""

import re
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from geohazard.geology.logs.strata import layer_key
from geohazard.io.numbers import share_of_numbers
from geohazard.io.table import Table
from geohazard.terms.text import _, listing, suggestion

WORST = "worst"
_STRATA = ("aquiclude_thickness", "seam_floor_elevation", "roof_thickness", "seam_thickness", "mining_depth")
_WATER = ("unit_inflow", "water_class", "water_pressure", "water_level", "water_depth")
_MOST_LAYERS = 12


def rows_where(table: Table, wanted: Mapping[str, str | tuple[str, ...]]) -> np.ndarray:
    """Mask the rows with these labels. Ask about labels that may be other spellings, and about blanks."""
    kept = np.ones(len(table), bool)
    for name, given in wanted.items():
        value, *aliases = [given] if isinstance(given, str) else given
        header, labels, key = table.column(name), table.labels(name), layer_key(value)
        spellings = sorted(set(labels) - {None})
        same = {label for label in spellings if layer_key(label) in (key, *map(layer_key, aliases))}
        choices = {"yes": _("Use these rows too"), "no": _("Leave them out")}
        for label in spellings:
            if label not in same and _may_be_one(layer_key(label), key):
                cause = _("Is '{label}' another name of {value}?").format(label=label, value=value)
                if table.ask(("same_layer", value, label), cause, choices, labels == label, header) == "yes":
                    same.add(label)
        if not same:
            absent = _("No row has '{value}' in the column '{name}'.").format(value=value, name=name)
            raise table.source.error(f"{absent} {suggestion(value, spellings)}")
        rows = pd.Series(labels).isin(same).to_numpy()
        if (blank := kept & ~labels.astype(bool) & _filled(table, _WATER)).any():
            cause = _("These rows hold measurements, and no label. Are they of {value}?").format(value=value)
            rows = rows | blank & (table.ask(("unlabelled", value), cause, choices, blank, header) == "yes")
        if not (kept := kept & rows).any():
            raise table.source.error(_("No row has all the labels in 'only'."))
        if not kept.all():
            used = _("Only the {count} of {total} rows with {name}={value} are used.")
            table.note(used.format(count=kept.sum(), total=len(table), name=name, value=value))
    return kept


def choose_layers(
    table: Table, hole: np.ndarray, needed: Collection[str], passed_over: Collection[str]
) -> dict[str, str]:
    """Ask which seam or aquifer is meant, where a column tells apart rows that would otherwise be mixed.

    A column of unknown meaning does so if it splits the holes whose strata differ from row to row.
    """
    chosen: dict[str, str] = {}
    strata = [key for key in _STRATA if key in needed]
    split = _differs(table, hole, strata)
    at_odds = split | _differs(table, hole, [key for key in _WATER if key in needed])
    for header in sorted(table.frame, key=lambda header: table.heading(header) is None):
        kind = layer_kind(table, header)
        unknown = split.any() and table.heading(header) is None
        if header in passed_over or not (kind or unknown):
            continue
        keys, names = _layers(table, header)
        varies = keys.groupby(hole).transform("nunique").to_numpy() > 1
        if kind:
            mixed = (varies & at_odds).any() or (
                kind == "seam" and keys[_filled(table, strata)].nunique() > 1
            )
        else:
            mixed = varies[split].mean() > 0.5 and len(names) <= min(_MOST_LAYERS, split.sum() / 2)
        if mixed:
            chosen |= ask_layer(table, header)
            varies = varies | (kind == "seam")
            split, at_odds = split & ~varies, at_odds & ~varies
    return chosen


def ask_layer(table: Table, header: str) -> dict[str, str]:
    """The setting `only` for the label that the user chooses, or nothing to take the worst of all."""
    names = _layers(table, header)[1]
    cause = _(
        "The rows are of several seams or aquifers: {names}. Which is meant? The setting 'only' says it too, "
        "as in {header}={first}."
    ).format(names=listing(names), header=header, first=names[0])
    choices = {WORST: _("All: the least favourable value at each hole")} | {name: name for name in names}
    answer = table.ask(("which_layer", header), cause, choices, column=header)
    return {} if answer == WORST else {header: answer}


def layer_kind(table: Table, header: str) -> str | None:
    """Whether a column names the seam or the aquifer. One of decimals holds their thicknesses."""
    kind = next((h.term.key for h in table.readings(header) if h.term.key in ("seam", "aquifer")), None)
    if kind and share_of_numbers(table.frame[header]) > 0.5 and table.frame[header].nunique() > _MOST_LAYERS:
        return None
    return kind


def layer_names(table: Table, kind: str) -> dict[str, list[str]]:
    """The columns that name more than one seam or aquifer, and those names."""
    found = {header: _layers(table, header)[1] for header in table.frame if layer_kind(table, header) == kind}
    return {header: names for header, names in found.items() if len(names) > 1}


def mixed_aquifers(table: Table) -> tuple[str, ...]:
    """The aquifers of a table that still holds several, of which the maps must warn."""
    for header, names in layer_names(table, "aquifer").items():
        remedy = _(
            "The column '{header}' names several aquifers: {names}. Pick one with the setting 'only', "
            "as in {header}={first}."
        )
        table.note(remedy.format(header=header, names=listing(names), first=names[0]))
        return tuple(names)
    return ()


def same_layer(first: str, second: str) -> bool:
    """Whether two labels are spellings of one seam or aquifer."""
    return layer_key(first) == layer_key(second)


def _layers(table: Table, header: str) -> tuple[pd.Series, list[str]]:
    """Each row's layer, and one spelling of each."""
    labels = table.labels(header)
    keys = {label: layer_key(label) for label in sorted(set(labels) - {None}, key=lambda n: (-len(n), n))}
    return pd.Series(labels).map(keys), sorted({key: label for label, key in keys.items()}.values())


def _may_be_one(first: str, second: str) -> bool:
    """An abbreviation or a slip of the pen. Other numbers make another layer."""
    short, long = sorted((first, second), key=len)
    if re.findall(r"\d+", short) != re.findall(r"\d+", long):
        return False
    letters = iter(long)
    alike = SequenceMatcher(None, short, long).ratio() > 0.8 or short.removesuffix("灰") == long[:1]
    return alike or all(letter in letters for letter in short)


def _filled(table: Table, keys: Collection[str]) -> np.ndarray:
    cells = [table.cells(header).notna() for key in keys for header in table.candidates(key)]
    return np.any([np.zeros(len(table), bool), *cells], axis=0)


def _differs(table: Table, hole: np.ndarray, keys: Collection[str]) -> np.ndarray:
    """The rows of the holes at which one of these terms has several values."""
    headers = [header for key in keys for header in table.candidates(key)]
    if not headers or hole.max() + 1 == len(hole):
        return np.zeros(len(table), bool)
    cells = pd.DataFrame({header: table.cells(header) for header in headers})
    return (cells.groupby(hole).transform("nunique") > 1).any(axis=1).to_numpy()
