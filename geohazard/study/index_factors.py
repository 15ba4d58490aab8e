"""Which factors an index takes, which way each points, and their surfaces."""

import warnings

import numpy as np

from geohazard.declarations.index import IndexSection
from geohazard.errors import DataWarning, ExtrapolationWarning, InputError
from geohazard.spatial import transforms
from geohazard.spatial.faults import fault_measures
from geohazard.spatial.normal import Normal
from geohazard.study.index_model import Factor
from geohazard.study.mine import Mine
from geohazard.study.places import Places
from geohazard.terms.schemes import PROTECTIVE_TERMS
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import fold

_FAULT_FACTORS = {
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
_OVER_DECADES = ("unit_inflow", "hydraulic_conductivity")
_NOTABLE_OVERSHOOT = 0.05


def factor_name(mine: Mine, given: str) -> str:
    """A column's term where it has one, so that a frozen index finds it under another header."""
    for name, (label, _unit, chinese) in _FAULT_FACTORS.items():
        if fold(given) in map(fold, (name, label, chinese)):
            return name
    header = mine.table.column(given)
    heading = mine.table.heading(header)
    sole = heading and mine.table.candidates(heading.term.key) == [header]
    return heading.term.key if heading and sole else header


def factor_label(mine: Mine, name: str) -> tuple[str, str]:
    """For a reader, and the unit."""
    if name in _FAULT_FACTORS:
        return _(_FAULT_FACTORS[name][0]), _FAULT_FACTORS[name][1]
    if (term := mine.table.vocabulary.terms.get(name)) is None:
        return name, ""
    if name in _OVER_DECADES:
        return _("{quantity}, natural log").format(quantity=_(term.label)), term.unit
    return _(term.label), term.unit


def chosen_names(places: Places, section: IndexSection) -> list[str]:
    mine = places.mine
    usual = [key for key in _USUAL[section.kind] if places.can_krige(mine.numbers(key))]
    names = [factor_name(mine, given) for given in section.factors or usual]
    by_default = _FAULT_FACTORS if mine.workings.faults and not _FAULT_FACTORS.keys() & names else ()
    names = list(dict.fromkeys([*names, *(n for n in section.fault_factors or by_default if n != "none")]))
    if len(names) < 2 or not set(names) - _FAULT_FACTORS.keys():
        raise mine.table.source.error(
            _(
                "An index needs two or more factors, one of them a column. Name the columns in 'factors'. "
                "The usual ones are: {names}."
            ).format(names=listing(_USUAL[section.kind]))
        )
    return names


def factor_surfaces(places: Places, names: list[str], fault_radius: float) -> dict[str, Normal]:
    """A column of the boreholes by the name of a fault factor is kriged, unless there are faults."""
    mine, found = places.mine, {}
    if mine.workings.faults and _FAULT_FACTORS.keys() & names:
        distance, density = fault_measures(mine.overlays.faults.shapes, places.xy, fault_radius)
        found = {"fault_density": places.exact(density), "fault_distance": places.exact(distance)}
    for name in (name for name in names if name not in found):
        if name in _FAULT_FACTORS and fold(name) not in map(fold, mine.table.frame):
            raise InputError(
                _("The factor {name} needs the faults. Give them in 'faults'.").format(name=name)
            )
        values = transforms.forward(mine.table.numbers(name), "log" if name in _OVER_DECADES else None)
        found[name] = places.within_reach(places.kriged(factor_label(mine, name)[0], values))
    return {name: found[name] for name in names}


def fitted_factors(
    mine: Mine, section: IndexSection, surfaces: dict[str, Normal], counted: np.ndarray
) -> tuple[Factor, ...]:
    """Each with its range over the ``counted`` places."""
    protective, harmful = (
        {factor_name(mine, name) for name in given or ()} for given in (section.protective, section.harmful)
    )
    if strays := ((protective | harmful) - surfaces.keys()) | (protective & harmful):
        message = _("A protective or harmful factor must be one of the factors, and not both: {names}.")
        raise InputError(message.format(names=listing(sorted(strays))))
    protective |= set(_PROTECTIVE) - harmful
    ranges = {name: [float(f"{end:.9g}") for end in _ends(each, counted)] for name, each in surfaces.items()}
    if flat := [name for name, (low, high) in ranges.items() if low == high]:
        message = _("These factors are the same everywhere, and add nothing to the index: {names}.")
        warnings.warn(message.format(names=listing(flat)), DataWarning, stacklevel=2)
    return tuple(Factor(name, name in protective, *ends) for name, ends in ranges.items())


def warn_of_overshoot(factors: tuple[Factor, ...], surfaces: dict[str, Normal], counted: np.ndarray) -> None:
    def overshoots(factor: Factor) -> bool:
        low, high = _ends(surfaces[factor.name], counted)
        allowed = _NOTABLE_OVERSHOOT * (factor.high - factor.low) + 1e-6
        return max(factor.low - low, high - factor.high) > allowed

    if names := [factor.name for factor in factors if overshoots(factor)]:
        message = _("These factors now run past their frozen range, so the index can exceed 1: {names}.")
        warnings.warn(message.format(names=listing(names)), ExtrapolationWarning, stacklevel=2)


def _ends(surface: Normal, counted: np.ndarray) -> tuple[float, float]:
    return surface.mean[counted].min(), surface.mean[counted].max()
