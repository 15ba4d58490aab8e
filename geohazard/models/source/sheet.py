"""A table's chemistry in mg/L, whatever it was written in: converted, or refused, and never misread."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from geohazard.errors import DataWarning, InputError
from geohazard.geology.chemistry import (
    DOUBTFUL_BALANCE,
    POOR_BALANCE,
    Analyses,
    Floats,
    column,
    hardness,
    ion_balance,
    is_acid_sulphate,
    major_ions,
    water_types,
)
from geohazard.geology.lab_units import in_mg, judge_sheet, stray_rows, unit_of_sum
from geohazard.models.factors import column_numbers
from geohazard.terms.ions import ANALYTES, IONS, MEQ, MG, MINOR_IONS, UNITS
from geohazard.terms.text import N_, _, listing, suggestion
from geohazard.terms.vocabulary import Heading, recognise

_REMEDY = N_("Write the right unit in each header, as in 'Ca (meq/L)', or give the setting 'units'.")


@dataclass(frozen=True)
class Chemistry:
    """``scales`` holds the mg/L in one written unit of each analyte; ``unit`` is that of the ions."""

    analyses: dict[str, Floats] = field(default_factory=dict)
    scales: dict[str, float] = field(default_factory=dict)
    unit: str = MG


def analyte(header: str) -> Heading | None:
    heading = recognise(header)
    return heading if heading and heading.term.key in ANALYTES else None


def read_chemistry(
    frame: pd.DataFrame, units: str | None = None, known: Chemistry | None = None
) -> Chemistry:
    """``units`` overrules the headers of the ions. ``known`` is the table that a model was trained on."""
    columns = _columns(frame)
    if not columns:
        return Chemistry()
    headings = {key: heading for key, (_header, heading) in columns.items()}
    written = {
        key: column_numbers(frame, header) / heading.scale for key, (header, heading) in columns.items()
    }
    minor = _minor_ions(frame)
    scales = {key: heading.scale for key, heading in headings.items()}
    unit = known.unit if known else MG
    if ions := {key: numbers for key, numbers in written.items() if key in IONS}:
        unit, ion_scales = _ion_scales(
            ions,
            minor | {key: written[key] for key in written.keys() & {"ph"}},
            headings,
            units,
            known,
            frame.index,
        )
        scales |= ion_scales
    analyses = {key: numbers * scales[key] for key, numbers in written.items()} | minor
    for key in sorted(written.keys() & {"hardness", "tds"}):
        if known and not headings[key].unit:
            scales[key] = known.scales.get(key, 1.0)
        found = unit_of_sum(key, written[key], analyses)
        if found and not np.isclose(found[1], scales[key]):
            message = _("Column '{name}' agrees with the ions only in {unit}, and is read so.")
            warnings.warn(message.format(name=columns[key][0], unit=found[0]), DataWarning, stacklevel=4)
            scales[key] = found[1]
        analyses[key] = written[key] * scales[key]
    return Chemistry(analyses, scales, unit)


def supply(key: str, sheet: Chemistry, known: Analyses) -> Floats:
    """An analyte that a model needs, worked out from the others in the rows that lack it."""
    analyses, given = sheet.analyses, column(sheet.analyses, key)
    if not np.isnan(given).any():
        return given
    if key == "hardness":
        return np.where(np.isnan(given), hardness(analyses), given)
    if key == "sodium_potassium":
        return np.where(np.isnan(given), _alkalis(sheet), given)
    if key in ("sodium", "potassium") and "sodium" not in analyses:
        both = np.nansum(column(known, "sodium")) + np.nansum(column(known, "potassium"))
        return np.where(np.isnan(given), _alkalis(sheet) * np.nansum(known[key]) / max(both, 1e-12), given)
    return given


def chemistry_columns(analyses: Analyses) -> dict[str, Any]:
    """The water type and the ion balance of each row, for a sheet that has ions."""
    if not analyses.keys() & IONS.keys():
        return {}
    balance = ion_balance(analyses)
    limits = [np.abs(balance) <= DOUBTFUL_BALANCE, np.abs(balance) <= POOR_BALANCE, ~np.isnan(balance)]
    return {
        "water_type": water_types(major_ions(analyses)),
        "ion_balance_percent": balance,
        "ion_balance_check": np.select(limits, ["good", "doubtful", "poor"], ""),
        "acid_sulphate": is_acid_sulphate(analyses),
    }


def _alkalis(sheet: Chemistry) -> Floats:
    """Na+K as a laboratory gets it: by adding the two in the sheet's unit, or else from the ion balance."""
    analyses, sodium = sheet.analyses, IONS["sodium"]
    weight = sodium.mg_per(sheet.unit) / IONS["potassium"].mg_per(sheet.unit)
    added = column(analyses, "sodium") + weight * np.nan_to_num(column(analyses, "potassium"))
    added = np.where(np.isnan(added), column(analyses, "sodium_potassium"), added)
    majors = major_ions(analyses)
    by_difference = np.maximum(majors[:, 3:].sum(axis=1) - majors[:, 1:3].sum(axis=1), 0) * sodium.mg_per(MEQ)
    if count := (np.isnan(added) & ~np.isnan(by_difference)).sum():
        message = _("Samples without sodium: {count}. It is taken from the balance of the other ions.")
        warnings.warn(message.format(count=count), DataWarning, stacklevel=5)
    return np.where(np.isnan(added), by_difference, added)


def _columns(frame: pd.DataFrame) -> dict[str, tuple[str, Heading]]:
    """The column of each analyte. Of the same ion in several units, the first is read."""
    columns: dict[str, tuple[str, Heading]] = {}
    for header in frame.columns:
        if heading := analyte(header):
            first, other = columns.setdefault(heading.term.key, (header, heading))
            if first != header and other.scale == heading.scale:
                raise InputError(
                    _("{label} is in two columns: {names}. Rename or remove one.").format(
                        label=_(heading.term.label), names=listing([first, header])
                    )
                )
    return columns


def _minor_ions(frame: pd.DataFrame) -> dict[str, Floats]:
    """In mg/L. A cell such as 'trace' counts as nothing."""
    headings = {header: recognise(header) for header in frame.columns}
    return {
        heading.term.key: pd.to_numeric(frame[header], errors="coerce").to_numpy(float, na_value=np.nan)
        * heading.scale
        for header, heading in headings.items()
        if heading and heading.term.key in MINOR_IONS
    }


def _ion_scales(
    written: Mapping[str, Floats],
    rest: Mapping[str, Floats],
    headings: Mapping[str, Heading],
    units: str | None,
    known: Chemistry | None,
    rows: pd.Index,
) -> tuple[str, dict[str, float]]:
    if units is not None:
        unit = next((unit for unit in UNITS if unit.casefold() == str(units).casefold()), None)
        if unit is None:
            raise InputError(
                f"{_('There is no unit {name}.').format(name=units)} {suggestion(str(units), UNITS)}"
            )
        return unit, _scales(written, unit)
    stated = {key: headings[key].scale for key in written if headings[key].unit}
    usual = known.unit if known else MG
    fitting = [u for u in (usual, *UNITS) if np.allclose([*_scales(stated, u).values()], [*stated.values()])]
    unit = fitting[0] if fitting else MG
    scales = _scales(written, unit) | stated
    if rows.empty:
        return unit, scales
    waters = known.analyses if known else None
    verdict = judge_sheet(
        {**written, **rest},
        {**{key: written[key] * scales[key] for key in written}, **rest},
        waters,
        bool(stated),
    )
    # A training table whose ions balance in no unit is taken at its word: there is nothing to compare with.
    if verdict.likely and (verdict.balanced or known):
        if stated or not verdict.sure:
            message = _("The ions do not look like {assumed}: their size and balance point to {units}.")
            assumed = listing(dict.fromkeys(headings[key].unit or unit for key in written))
            raise InputError(
                f"{message.format(assumed=assumed, units=_(' or ').join(verdict.likely))} {_(_REMEDY)}"
            )
        unit, scales = verdict.likely[0], _scales(written, verdict.likely[0])
    if not stated and (unit, usual) != (MG, MG):
        message = _(
            "The headers give no unit. The ions are read as {unit}, which suits their size and balance."
        )
        warnings.warn(message.format(unit=unit), DataWarning, stacklevel=5)
    if not fitting:
        return unit, scales
    odd, stray = stray_rows({**written, **rest}, unit, waters or in_mg(written, unit))
    if stray.any():
        message = _("The sheet is in {unit}, but by their size and ion balance these rows are not: {rows}.")
        remedy = _("Convert them or, if they are right, give the setting 'units'.")
        raise InputError(f"{message.format(unit=unit, rows=listing(rows[stray]))} {remedy}")
    if odd.any():
        message = _(
            "These rows are far more dilute or salty than the rest, and are read as {unit} too: {rows}."
        )
        warnings.warn(message.format(unit=unit, rows=listing(rows[odd])), DataWarning, stacklevel=5)
    return unit, scales


def _scales(ions: Mapping[str, object], unit: str) -> dict[str, float]:
    return {key: IONS[key].mg_per(unit) for key in ions}
