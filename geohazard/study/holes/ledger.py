"""Dated water levels and pressures. The highest of the last three years stands for each hole."""

import re

import numpy as np
import pandas as pd

from geohazard.geology.logs.strata import layer_key, name_key
from geohazard.io.table import Table
from geohazard.study.holes.dates import date_column, split_date
from geohazard.study.holes.doubts import without_zeros
from geohazard.study.holes.meanings import settle_level
from geohazard.study.holes.merging import nearly_named
from geohazard.study.holes.selection import ask_layer, layer_kind, layer_names, rows_where, same_layer
from geohazard.terms.text import _, listing

LEDGER_KEYS = ("water_level", "water_depth", "water_pressure")
YEARS = 3
_SYSTEM = re.compile("[奥太寒茅]灰")
"""Limestones of different ages, none of which is another's name or a part of it."""
_COLUMNS = ["hole", "date", "quantity", "value", "source", "row"]


def readings(table: Table, hole: np.ndarray, dates: np.ndarray, holes: Table) -> pd.DataFrame:
    """Every level and pressure in a table, from a row for each date or a column for each date.

    `hole` is each row's position in `holes`. Values are in the standard unit of their `quantity`.
    """
    columns: list[tuple[str, np.ndarray, object]]
    columns = [(key, table.numbers(key), dates) for key in LEDGER_KEYS if table.find(key)]
    for name, dated in dated_columns(table).items():
        long = _stacked(table, name, list(dated), _("What do the columns headed by dates hold: {headers}?"))
        long = without_zeros(settle_level(long, holes.take(np.tile(hole, len(dated)))), LEDGER_KEYS)
        for key in filter(long.find, LEDGER_KEYS):
            values = long.numbers(key).reshape(len(dated), -1)
            columns += [(key, *pair) for pair in zip(values, dated.values(), strict=True)]
    frames = [
        pd.DataFrame(
            dict(zip(_COLUMNS, (hole, date, key, values, str(table.source), table.rows), strict=True))
        )
        for key, values, date in columns
    ]
    return pd.concat(frames).dropna(subset="value") if frames else pd.DataFrame(columns=_COLUMNS)


def dated_columns(table: Table) -> dict[str, dict[str, np.datetime64]]:
    """Headers that are a level's or a pressure's with a date, or a date alone, by what is left of them."""
    found: dict[str, dict[str, np.datetime64]] = {}
    for header in table.frame:
        if not table.readings(header) and (parts := split_date(header)):
            heading = table.vocabulary.recognise(parts[0])
            if not parts[0] or (heading and heading.term.key in LEDGER_KEYS):
                found.setdefault(parts[0], {})[header] = parts[1]
    return found


def separate_readings(ledger: Table, holes: Table, aquifer: str | None) -> pd.DataFrame:
    """The readings of a table of their own, matched to `holes` by name."""
    known = {name_key(name): position for position, name in enumerate(holes.names())}
    if not ledger.find("borehole") and (across := [name for name in ledger.frame if name_key(name) in known]):
        ledger = _by_hole(ledger, across)
    if not (ledger.find("borehole") and holes.find("borehole")):
        raise ledger.source.error(_("The ledger and the boreholes each need a column of hole names."))
    names = pd.Series(ledger.labels("borehole")).ffill().fillna("").to_numpy()
    ledger = ledger.with_labels("borehole", names)
    if not len(ledger := ledger.take(np.flatnonzero(_of_aquifer(ledger, aquifer)))):
        return pd.DataFrame(columns=_COLUMNS)
    names = ledger.labels("borehole")
    hole = np.array([known.get(name_key(name or ""), -1) for name in names])
    hole = np.maximum(hole, nearly_named(ledger, hole < 0, names, holes.names()))
    if (hole < 0).any():
        cause = _("These holes are not among the boreholes: {holes}. Add them there, or correct their names.")
        cause = cause.format(holes=listing(dict.fromkeys(names[hole < 0])))
        ledger.ask(("unknown_holes", ledger.source), cause, {"skip": _("Leave them out")}, hole < 0)
        ledger, hole = ledger.take(np.flatnonzero(hole >= 0)), hole[hole >= 0]
    if not len(ledger):
        raise ledger.source.error(_("No hole of the ledger is among the boreholes."))
    ledger = without_zeros(settle_level(ledger, holes.take(hole)), LEDGER_KEYS)
    found = readings(ledger, hole, date_column(ledger, pd.factorize(hole)[0])[1], holes)
    if found.empty:
        raise ledger.source.error(
            _(
                "The ledger needs a water level, a depth to water or a pressure; its columns are {headers}."
            ).format(headers=listing(ledger.frame.columns))
        )
    return found


def mark_governing(ledger: pd.DataFrame) -> pd.DataFrame:
    """Add `governs`: true for the highest water of each hole and quantity in the ledger's last three years.

    A hole that was not read in those years keeps its own last three. A reading without a date always counts.
    """
    ledger = ledger.astype({"date": "datetime64[s]", "hole": int, "value": float})
    ledger = ledger.sort_values(["hole", "quantity", "date", "value"], ignore_index=True)
    # A mistyped year must not push the true readings out.
    past = ledger["date"].where(ledger["date"] <= pd.Timestamp.now())
    groups, span = [ledger["hole"], ledger["quantity"]], pd.DateOffset(years=YEARS)
    own, start = past.groupby(groups).transform("max"), past.max() - span
    too_old = past < (own - span).where(own < start, start)
    height = ledger["value"].where(ledger["quantity"] != "water_depth", -ledger["value"])
    return ledger.assign(governs=ledger.index.isin(height.mask(too_old, -np.inf).groupby(groups).idxmax()))


def with_highest_water(
    holes: Table, entries: list[pd.DataFrame], dated: str | None
) -> tuple[Table, pd.DataFrame]:
    """The holes with the readings that govern, and all the readings. `dated` is their date column."""
    if not (entries := [each for each in entries if len(each)]):
        return holes, pd.DataFrame(columns=[*_COLUMNS, "governs", "borehole"])
    book = mark_governing(pd.concat(entries))
    book["borehole"] = holes.names()[book["hole"]]
    repeated = book.duplicated(["hole", "quantity"]).any()
    for key, rows in book[book["governs"]].groupby("quantity"):
        governing = rows.set_index("hole").reindex(range(len(holes)))
        if not np.array_equal(governing["value"], holes.values(str(key)), equal_nan=True):
            holes = holes.with_numbers(str(key), governing["value"].to_numpy())
            if dated:
                days = governing["date"].dt.strftime("%Y-%m-%d").fillna(pd.Series(holes.labels(dated)))
                holes = holes.with_labels(dated, days.to_numpy(object))
    if repeated:
        message = _("{count} readings of water at {holes} holes: each hole's highest counts.")
        if book["date"].notna().any():
            message += " " + _("Those of the last {years} years are compared.")
        holes.note(message.format(count=len(book), holes=book["hole"].nunique(), years=YEARS))
    return holes, book


def _of_aquifer(ledger: Table, aquifer: str | None) -> np.ndarray:
    """Mask the rows of the aquifer that is assessed. Ask where the ledger does not show which they are."""
    header = next((header for header in ledger.frame if layer_kind(ledger, header) == "aquifer"), None)
    labels = sorted(set(ledger.labels(header)) - {None}) if header else []
    if header and aquifer and any(same_layer(label, aquifer) for label in labels):
        return rows_where(ledger, {header: aquifer})
    if not aquifer:
        return rows_where(
            ledger, ask_layer(ledger, header) if header and layer_names(ledger, "aquifer") else {}
        )
    if header and all(_SYSTEM.fullmatch(layer_key(name or "")) for name in {aquifer, *ledger.labels(header)}):
        return np.zeros(len(ledger), bool)
    choices = {label: label for label in labels} | {"all": _("All of them"), "none": _("None of them")}
    cause = _("Which of these readings are of {aquifer}?").format(aquifer=aquifer)
    answer = ledger.ask(("ledger_of", aquifer), cause, choices)
    return (
        rows_where(ledger, {header: answer})
        if header and answer in labels
        else np.full(len(ledger), answer == "all")
    )


def _by_hole(ledger: Table, holes: list[str]) -> Table:
    """A ledger with a column for each hole, as one with a row for each reading."""
    long = _stacked(ledger, "", holes, _("What do the columns headed by holes hold: {headers}?"))
    others = [header for header in ledger.frame if header not in holes and ledger.readings(header)]
    beside = {header: np.tile(ledger.frame[header], len(holes)) for header in others}
    return long.only(long.frame.assign(borehole=np.repeat(holes, len(ledger)), **beside))


def _stacked(table: Table, name: str, headers: list[str], question: str) -> Table:
    """These columns one below another, under one `name`. Without one, ask what they hold."""
    values = np.concatenate([table.as_written(header) for header in headers])
    if not name:
        choices = {key: _(table.vocabulary.term(key).label) for key in LEDGER_KEYS} | {
            "ignore": _("Something else")
        }
        name = table.ask(
            ("ledger_holds", table.source), question.format(headers=listing(headers, 3)), choices
        )
    return table.take(np.tile(np.arange(len(table)), len(headers))).only(pd.DataFrame({name: values}))
