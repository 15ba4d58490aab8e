"""What a water analysis reports, how laboratories head it, and its units. The standard unit is mg/L."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from geohazard.terms.text import N_

MG, MEQ, MMOL = UNITS = ("mg/L", "meq/L", "mmol/L")


@dataclass(frozen=True)
class Solute:
    label: str
    symbol: str
    molar_mass: float
    charge: int
    formulas: tuple[str, ...]
    words: tuple[str, ...]

    def mg_per(self, unit: str) -> float:
        """The mg/L in one of ``UNITS``."""
        return {MG: 1.0, MEQ: self.molar_mass / abs(self.charge), MMOL: self.molar_mass}[unit]


def _solute(label: str, symbol: str, molar_mass: float, charge: int, formulas: str, words: str) -> Solute:
    return Solute(label, symbol, molar_mass, charge, tuple(formulas.split()), tuple(words.split()))


IONS = {
    # Laboratories report the pair at sodium's weight.
    "sodium_potassium": _solute(
        N_("Sodium and potassium"),
        "Na⁺+K⁺",
        22.990,
        1,
        "NaK KNa Na+K K+Na Na++K K++Na Na&K K&Na NaplusK",
        "sodium+potassium potassium+sodium sodium_and_potassium 钾钠 钠钾 钾+钠 钠+钾",
    ),
    "sodium": _solute(N_("Sodium"), "Na⁺", 22.990, 1, "Na", "钠"),
    "potassium": _solute(N_("Potassium"), "K⁺", 39.098, 1, "K", "钾"),
    "calcium": _solute(N_("Calcium"), "Ca²⁺", 40.078, 2, "Ca", "钙"),
    "magnesium": _solute(N_("Magnesium"), "Mg²⁺", 24.305, 2, "Mg", "镁"),
    "bicarbonate": _solute(
        N_("Bicarbonate"), "HCO₃⁻", 61.017, -1, "HCO3", "hydrogencarbonate 重碳酸根 碳酸氢根 重碳酸盐 重碳酸"
    ),
    "carbonate": _solute(N_("Carbonate"), "CO₃²⁻", 60.009, -2, "CO3", "碳酸根 碳酸盐"),
    "sulphate": _solute(N_("Sulphate"), "SO₄²⁻", 96.06, -2, "SO4", "sulfate 硫酸根 硫酸盐"),
    "chloride": _solute(N_("Chloride"), "Cl⁻", 35.453, -1, "Cl", "氯化物 氯根 氯"),
    "nitrate": _solute(N_("Nitrate"), "NO₃⁻", 62.004, -1, "NO3", "硝酸根 硝酸盐"),
}
MINOR_IONS = {
    # Dissolved iron in a mine's water is mostly ferrous.
    "iron": _solute(N_("Iron"), "Fe", 55.845, 2, "", "Fe TFe total_iron total_Fe Fe_total 铁 总铁 全铁"),
    "ferrous_iron": _solute(N_("Ferrous iron"), "Fe²⁺", 55.845, 2, "Fe", "亚铁 二价铁"),
    "ferric_iron": _solute(N_("Ferric iron"), "Fe³⁺", 55.845, 3, "Fe", "高铁 三价铁"),
    "manganese": _solute(N_("Manganese"), "Mn²⁺", 54.938, 2, "Mn", "锰 总锰"),
    "aluminium": _solute(N_("Aluminium"), "Al³⁺", 26.982, 3, "Al", "aluminum 铝"),
    "ammonium": _solute(N_("Ammonium"), "NH₄⁺", 18.038, 1, "NH4", "铵 铵根"),
    "strontium": _solute(N_("Strontium"), "Sr²⁺", 87.62, 2, "Sr", "锶"),
    "barium": _solute(N_("Barium"), "Ba²⁺", 137.327, 2, "Ba", "钡"),
    "lithium": _solute(N_("Lithium"), "Li⁺", 6.94, 1, "Li", "锂"),
    "fluoride": _solute(N_("Fluoride"), "F⁻", 18.998, -1, "F", "氟 氟化物"),
    "bromide": _solute(N_("Bromide"), "Br⁻", 79.904, -1, "Br", "溴 溴化物"),
    "nitrite": _solute(N_("Nitrite"), "NO₂⁻", 46.005, -1, "NO2", "亚硝酸根 亚硝酸盐"),
}
"""They count in the ion balance, and a model may take them as factors. Their unit is never inferred."""
TRACES = (
    "F",
    "F-",
    "B",
    "I",
    "Si",
    "P",
    "PO4",
    "CO2",
    "S2",
    "Zn",
    "Cu",
    "Pb",
    "Cd",
    "Cr",
    "Ni",
    "Co",
    "As",
    "Se",
    "Mo",
    "Hg",
    "Rb",
    "U",
    "COD",
    "DO",
    "TOC",
    "14C",
)
"""What else a laboratory reports. A model takes any of these as a factor by its header."""
ISOTOPES = ("deuterium", "oxygen_18", "sulphur_34", "carbon_13", "strontium_ratio")
TRACERS = (
    *ISOTOPES,
    "tritium",
    "radon",
    "silica",
    "boron",
    "hydrogen_sulphide",
    "electrical_conductivity",
    "redox_potential",
)
"""Other things that tell waters apart. words/tracers.toml has their names and units."""
MAJOR_IONS = ("sodium_potassium", "calcium", "magnesium", "bicarbonate", "sulphate", "chloride")
"""Three cations, then three anions."""
INDICATORS = (*MAJOR_IONS, "sodium", "potassium", "hardness", "ph")
"""The published method's eight indicators, with sodium and potassium also apart."""
ANALYTES = (*IONS, "hardness", "tds", "ph")

HARDNESS = _solute(N_("Total hardness"), "", 100.087, 2, "", "total_hardness 总硬度 硬度 全硬度")
"""As calcium carbonate."""
GERMAN_DEGREE = 17.848

_BY_MASS = {
    1.0: "mg/L ppm mg/dm3 mg/kg g/m3 毫克/升 毫克每升",
    1000.0: "g/L g/dm3 g/kg kg/m3 克/升",
    0.001: "μg/L ug/L ppb 微克/升",
}
_BY_CHARGE = {
    1.0: "meq/L meq meq/dm3 me/L epm mval/L mval/dm3 mmolc/L 毫克当量/升 毫克当量",
    0.001: "μeq/L ueq/L",
}
_BY_AMOUNT = {1.0: "mmol/L mmol mM mmol/dm3 mol/m3 毫摩尔/升", 1000.0: "mol/L", 0.001: "μmol/L umol/L"}
_AS_LIME = (
    "mg/L_as_CaCO3 mg/L_CaCO3 mg_CaCO3/L as_CaCO3 CaCO3_mg/L as_CaCO3_mg/L "
    "mg/L以CaCO3计 以CaCO3计mg/L 以CaCO3计"
)
_GERMAN = "°dH dH °d 德国度 德度 german_degrees"
_SATURATED = 500_000


def vocabulary_entries() -> dict[str, Any]:
    """The analytes in the layout of ``vocabulary.toml``."""
    units = {key: _units(solute) for key, solute in {**IONS, **MINOR_IONS, "hardness": HARDNESS}.items()}
    units["hardness"] |= _spelled({GERMAN_DEGREE: _GERMAN})
    units["tds"] = _spelled(_BY_MASS)
    terms = {key: _term(key, ion.label, _headers(key, ion)) for key, ion in (IONS | MINOR_IONS).items()}
    terms["hardness"] = _term("hardness", HARDNESS.label, list(HARDNESS.words))
    solids = [
        "total dissolved solids",
        "mineralisation",
        "mineralization",
        "矿化度",
        "总矿化度",
        "溶解性总固体",
    ]
    terms["tds"] = _term("tds", N_("Total dissolved solids"), solids)
    terms["ph"] = {"label": N_("pH"), "minimum": 0, "maximum": 14, "names": ["pH value", "pH值", "酸碱度"]}
    return {"units": units, "terms": terms}


def is_chemistry(key: str | None) -> bool:
    """Whether a term of the vocabulary counts in the checks of an analysis."""
    return key in ANALYTES or key in MINOR_IONS


def _term(key: str, label: str, names: list[str]) -> dict[str, Any]:
    limits = {"minimum": 0, "maximum": _SATURATED}
    return {"label": label, "column": f"{key}_mg_l", "quantity": key, "unit": MG, "names": names, **limits}


def _units(solute: Solute) -> dict[str, float]:
    per_charge = solute.mg_per(MEQ)
    return (
        _spelled(_BY_MASS)
        | _spelled(_BY_CHARGE, per_charge)
        | _spelled(_BY_AMOUNT, solute.molar_mass)
        | _spelled({per_charge / HARDNESS.mg_per(MEQ): _AS_LIME})
    )


def _spelled(spellings: dict[float, str], times: float = 1.0) -> dict[str, float]:
    return {unit: scale * times for scale, units in spellings.items() for unit in units.split()}


def _headers(key: str, ion: Solute) -> list[str]:
    """Each formula with its charge in every usual place: Ca, Ca2+, Ca+2, Ca++, ρ(Ca²⁺)."""
    size = abs(ion.charge)
    signs = ("+",) if ion.charge > 0 else ("-", "−", "–")
    charges = {"", *(sign * size for sign in signs)}
    if size > 1:
        charges |= {str(size), *(f"{size}{sign}" for sign in signs), *(f"{sign}{size}" for sign in signs)}
    # A bare Fe is all the iron, and a bare F may be anything.
    if ion.formulas in (("Fe",), ("F",)):
        charges -= {"", "-"}
    marks = charges | {f"^{charge}" for charge in charges if charge}
    formulas = ["".join(parts) for parts in product(("", "ρ"), ion.formulas, sorted(marks))]
    return [*formulas, *ion.words, *(f"{word}离子" for word in ion.words if not word.isascii()), f"{key} ion"]
