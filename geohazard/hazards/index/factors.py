"""Which factors an index takes, and which way each points."""

from geohazard.declarations.index import IndexSection
from geohazard.errors import InputError
from geohazard.hazards.mine import Mine
from geohazard.terms.schemes import PROTECTIVE_TERMS
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import fold

FAULT_FACTORS = {
    "fault_density": (N_("Fault density"), "km/km²", "断层密度"),
    "fault_distance": (N_("Distance to a fault"), "m", "距断层距离"),
}
_USUAL = {
    "vulnerability": ("water_pressure", "aquiclude_thickness", "floor_damage_depth", "fault_throw"),
    "abundance": (
        *("aquifer_thickness", "weathered_thickness", "unit_inflow", "hydraulic_conductivity"),
        *("core_recovery", "weathering", "lithology_index", "sand_ratio"),
    ),
}
_PROTECTIVE = (*PROTECTIVE_TERMS, "core_recovery", "mudstone_share", "fault_distance")
OVER_DECADES = ("unit_inflow", "hydraulic_conductivity")


def factor_name(mine: Mine, given: str) -> str:
    """A column's term where it has one, so that a frozen index finds it under another header."""
    for name, (label, _unit, chinese) in FAULT_FACTORS.items():
        if fold(given) in map(fold, (name, label, chinese)):
            return name
    header = mine.table.column(given)
    heading = mine.table.heading(header)
    sole = heading and mine.table.candidates(heading.term.key) == [header]
    return heading.term.key if heading and sole else header


def factor_label(mine: Mine, name: str) -> tuple[str, str]:
    """A factor's name for a reader, and its unit."""
    if name in FAULT_FACTORS:
        return _(FAULT_FACTORS[name][0]), FAULT_FACTORS[name][1]
    if (term := mine.table.vocabulary.terms.get(name)) is None:
        return name, ""
    if name in OVER_DECADES:
        return _("{quantity}, natural log").format(quantity=_(term.label)), term.unit
    return _(term.label), term.unit


def chosen_names(mine: Mine, section: IndexSection) -> list[str]:
    """The factors named, or else the usual ones that the mine has, and then those of the faults."""
    usual = [key for key in _USUAL[section.kind] if mine.can_krige(mine.numbers(key))]
    names = [factor_name(mine, given) for given in section.factors or usual]
    by_default = FAULT_FACTORS if mine.workings.faults and not FAULT_FACTORS.keys() & names else ()
    names = list(dict.fromkeys([*names, *(n for n in section.fault_factors or by_default if n != "none")]))
    if len(names) < 2 or not set(names) - FAULT_FACTORS.keys():
        raise mine.table.source.error(
            _(
                "An index needs two or more factors, one of them a column. Name the columns in 'factors'. "
                "The usual ones are: {names}."
            ).format(names=listing(_USUAL[section.kind]))
        )
    return names


def protective_names(mine: Mine, section: IndexSection, names: list[str]) -> set[str]:
    """The factors whose high values are safe."""
    protective, harmful = (
        {factor_name(mine, name) for name in given or ()} for given in (section.protective, section.harmful)
    )
    if strays := ((protective | harmful) - set(names)) | (protective & harmful):
        message = _("A protective or harmful factor must be one of the factors, and not both: {names}.")
        raise InputError(message.format(names=listing(sorted(strays))))
    return protective | (set(_PROTECTIVE) - harmful)
