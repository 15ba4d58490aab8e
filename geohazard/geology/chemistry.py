"""Formulas of hydrochemistry. An ``Analyses`` maps analyte keys to arrays in mg/L, with NaN for missing."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from geohazard.terms.ions import HARDNESS, IONS, MAJOR_IONS, MEQ, MINOR_IONS

Floats = NDArray[np.float64]
Analyses = Mapping[str, Floats]

DOUBTFUL_BALANCE, POOR_BALANCE = 5.0, 10.0
"""Per cent."""
_NO_ALKALINITY_PH = 4.5
_LOWEST_PH = 1.0  # a pH of 0 stands for not measured
_NAMED_SHARE = 0.25
_TYPE_NAMES = ("Na", "Ca", "Mg", "HCO3", "SO4", "Cl")


def column(analyses: Analyses, key: str) -> Floats:
    """One analyte, all missing where the sheet lacks it."""
    return analyses[key] if key in analyses else np.full(len(next(iter(analyses.values()))), np.nan)


def milliequivalents(analyses: Analyses, key: str) -> Floats:
    return column(analyses, key) / (IONS.get(key) or MINOR_IONS[key]).mg_per(MEQ)


def major_ions(analyses: Analyses) -> Floats:
    """meq/L, a column per ``MAJOR_IONS``. Potassium counts with sodium, and carbonate with bicarbonate."""
    majors = np.column_stack([milliequivalents(analyses, key) for key in MAJOR_IONS])
    apart = milliequivalents(analyses, "sodium") + np.nan_to_num(milliequivalents(analyses, "potassium"))
    majors[:, 0] = np.where(np.isnan(apart), majors[:, 0], apart)
    # Water this acid holds no bicarbonate, and laboratories leave it blank.
    majors[np.isnan(majors[:, 3]) & (column(analyses, "ph") < _NO_ALKALINITY_PH), 3] = 0
    majors[:, 3] += np.nan_to_num(milliequivalents(analyses, "carbonate"))
    return majors


def ion_balance(analyses: Analyses) -> Floats:
    """100 (cations - anions) / (cations + anions), in meq/L. NaN unless all major ions are there."""
    majors = major_ions(analyses)
    others = {
        key: np.nan_to_num(milliequivalents(analyses, key))
        for key in ("nitrate", *MINOR_IONS)
        if key in analyses
    }
    if "iron" in others:
        # Total iron holds the other two.
        others["iron"] = others["iron"] * (others.get("ferrous_iron", 0) + others.get("ferric_iron", 0) == 0)
    charges = {key: ion.charge for key, ion in (IONS | MINOR_IONS).items()}
    ph = column(analyses, "ph")
    hydrogen = np.where(ph >= _LOWEST_PH, 1000 * 10**-ph, 0)
    cations = (
        majors[:, :3].sum(axis=1) + hydrogen + sum(meq for key, meq in others.items() if charges[key] > 0)
    )
    anions = majors[:, 3:].sum(axis=1) + sum(meq for key, meq in others.items() if charges[key] < 0)
    return 100 * _ratio(cations - anions, cations + anions)


def is_acid_sulphate(analyses: Analyses) -> NDArray[np.bool_]:
    """Whether each water bears the marks of pyrite that has oxidised in air, as it does in old workings.

    Sulphate is at least 250 mg/L and half of the anions, and the water is acid, rich in iron, or without
    bicarbonate. The limits are a convention.
    """
    bicarbonate, sulphate, chloride = major_ions(analyses)[:, 3:].T
    ph = column(analyses, "ph")
    iron = [column(analyses, key) for key in ("iron", "ferrous_iron", "ferric_iron")]
    leads = (column(analyses, "sulphate") >= 250) & (sulphate >= np.nansum([bicarbonate, chloride], axis=0))
    acid = np.where(ph >= _LOWEST_PH, ph < 6.5, bicarbonate < 0.01 * sulphate)
    return leads & (acid | (np.fmax.reduce(iron) >= 10))


def ion_shares(majors: Floats) -> Floats:
    """Each cation's share of the cations, and each anion's share of the anions."""
    sides = majors.reshape(-1, 2, 3)
    return _ratio(sides, sides.sum(axis=2, keepdims=True)).reshape(-1, 6)


def hardness(analyses: Analyses) -> Floats:
    """From calcium and magnesium, in mg/L as calcium carbonate."""
    earths = milliequivalents(analyses, "calcium") + milliequivalents(analyses, "magnesium")
    return earths * HARDNESS.mg_per(MEQ)


def water_types(majors: Floats) -> list[str]:
    """Shchukarev's names, such as ``HCO3·SO4-Ca``: the ions with 25 % or more, the largest first."""
    shares = ion_shares(majors).reshape(-1, 2, 3)
    order = np.argsort(-shares, axis=2, kind="stable")
    named = np.take_along_axis(shares, order, axis=2) >= _NAMED_SHARE - 1e-12
    codes = np.where(named, order + np.array([[0], [3]]), -1).reshape(-1, 6)
    kinds, kind_of_row = np.unique(codes, axis=0, return_inverse=True)
    names = [_type_name(kind[3:], kind[:3]) for kind in kinds]
    return [names[kind] for kind in kind_of_row.ravel()]


def _type_name(*sides: NDArray[np.int64]) -> str:
    names = ["·".join(_TYPE_NAMES[code] for code in side if code >= 0) for side in sides]
    return "-".join(names) if all(names) else ""


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
