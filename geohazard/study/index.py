"""The index section: a weighted sum of scaled factor surfaces, zoned at natural breaks."""

from functools import reduce
from operator import add

import numpy as np
import pandas as pd

from geohazard.declarations.index import IndexSection
from geohazard.errors import InputError
from geohazard.geology.index import natural_breaks
from geohazard.report.chapter import Listing
from geohazard.spatial.normal import Normal, class_chances
from geohazard.study import index_factors
from geohazard.study.derived import add_surface, report_fields, validate_result
from geohazard.study.index_model import Factor, IndexModel
from geohazard.study.index_weights import Weights, choose_weights
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, basis
from geohazard.study.places import Places
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import N_, _, listing

_TITLES = {"vulnerability": N_("Vulnerability index"), "abundance": N_("Water-abundance index")}
_FIVE_ZONES = (N_("lowest"), N_("lower"), N_("middle"), N_("higher"), N_("highest"))
_WEIGHTINGS = {
    "judged": N_("The weights are the user's judgement."),
    "entropy": N_("The weights follow the entropy of the scaled factors at the holes, not their importance."),
    "combined": N_("The weights are the geometric mean of the user's judgement and the entropy weights."),
    "equal": N_("The weights are equal."),
}
_RELATIVE = N_(
    "The index is relative: it paints part of any mine red, and a low zone is not safe ground. It is left "
    "out of the combined hazard."
)
_SET_BY_FREEZING = (
    *("factors", "fault_factors", "protective", "harmful"),
    *("comparisons", "comparison_table", "weights", "breaks"),
)


def assess(mine: Mine, section: IndexSection) -> Component:
    places, frozen = Places(mine), _frozen(section)
    names = [each.name for each in frozen.factors] if frozen else index_factors.chosen_names(places, section)
    surfaces = index_factors.factor_surfaces(places, names, (frozen or section).fault_radius)
    covered = np.logical_and.reduce([np.isfinite(each.mean) for each in surfaces.values()])
    if not covered[places.cells].any():
        raise mine.table.source.error(_("No ground is within reach of holes for every one of the factors."))
    recorded = np.any([~np.isnan(field.values) for field in places.fields.values()], axis=0) & mine.placed
    cells, at_holes = np.zeros((2, places.size), bool)
    cells[places.cells], at_holes[places.holes] = covered[places.cells], recorded & covered[places.holes]
    if frozen:
        index_factors.warn_of_overshoot(frozen.factors, surfaces, cells)
        model, weights = frozen, Weights(frozen.basis, np.array(frozen.weights))
    else:
        model, weights = _fitted(mine, section, surfaces, cells, at_holes)
    index, scheme = _index(model.factors, weights.values, surfaces), _scheme(model, section)
    values, measured = index.mean[places.holes], places.measured(index)
    codes = scheme.classify(values)
    chances = class_chances([(index - bound).chance_positive() for bound in scheme.upper_bounds])
    probabilities = places.raster(chances)
    title, table = _(_TITLES[model.index]), _factor_listing(mine, model, weights)
    shares = (
        f"{label} {weight:.3f}" for label, weight in zip(table.frame["label"], model.weights, strict=True)
    )
    notes = [
        _(_RELATIVE),
        _("Weights: {weights}.").format(weights=listing(shares, most=20)),
        _("Classes: {scheme}.").format(scheme=_(scheme.title)),
    ]
    component = Component(
        key="index",
        title=title,
        zoning=mine.zone(scheme, probabilities, mine.holes(recorded, False, codes), places.vague(index)),
        caption=mine.caption(title, notes, [], model.synthetic),
        findings=notes[1:],
        caveats=notes[:1],
        method=_method(model, weights, section),
        listings={"factors": table},
        columns={
            "assessed_index": values,
            "index_class": pd.Series(codes, dtype="Int64").where(codes > 0),
            "index_basis": basis(measured, codes > 0),
        },
        values={
            "weights": dict(zip(names, model.weights, strict=True)),
            "breaks": list(model.breaks),
            "consistency_ratio": weights.consistency_ratio,
        },
        model=None if frozen else model,
        hole_field="index_class",
        basis_field="index_basis",
        checked_by=("inrush_points",) if model.index == "vulnerability" else ("drainage_holes",),
    )
    if weights.comparisons is not None:
        matrix = pd.DataFrame(
            weights.comparisons, table.frame["label"].rename(_("Factor")), table.frame["label"]
        )
        component.listings["comparisons"] = Listing(_("AHP comparisons"), matrix.reset_index(), whole=True)
    # The fault factors are known everywhere, and would make any surface look skilful.
    kriged = np.array([bool(each.slopes) for each in surfaces.values()])
    scored = _index(model.factors, weights.values * kriged, surfaces)
    report_fields(places, component, validate_result(places, scored.mean, scored.std, measured), index)
    add_surface(places, component, "index_surface", title, index.mean, index.std)
    for number, (label, unit, surface) in enumerate(
        zip(table.frame["label"], table.frame["unit"], surfaces.values(), strict=True), 1
    ):
        add_surface(places, component, f"index_factor_{number}", label, surface.mean, surface.std, unit=unit)
    return component


def _frozen(section: IndexSection) -> IndexModel | None:
    if section.frozen is None:
        return None
    if given := [name for name in _SET_BY_FREEZING if getattr(section, name)]:
        message = _("A frozen index brings its own factors, weights and breaks. Leave out: {names}.")
        raise InputError(message.format(names=listing(given)))
    return IndexModel.load(section.frozen)


def _fitted(
    mine: Mine, section: IndexSection, surfaces: dict[str, Normal], cells: np.ndarray, holes: np.ndarray
) -> tuple[IndexModel, Weights]:
    factors = index_factors.fitted_factors(mine, section, surfaces, cells)
    scaled = np.column_stack([factor.scaled(surfaces[factor.name]).mean[holes] for factor in factors])
    weights = choose_weights(
        section, list(surfaces), scaled, lambda name: index_factors.factor_name(mine, name)
    )
    breaks = section.breaks or natural_breaks(
        _index(factors, weights.values, surfaces).mean[cells], section.zones
    )
    if not breaks:
        raise mine.table.source.error(_("The index is the same everywhere. Choose factors that vary."))
    shares = tuple(weights.values.tolist())
    model = IndexModel(
        section.kind, factors, shares, weights.basis, breaks, section.fault_radius, mine.synthetic
    )
    return model, weights


def _index(factors: tuple[Factor, ...], weights: np.ndarray, surfaces: dict[str, Normal]) -> Normal:
    pairs = zip(factors, weights.tolist(), strict=True)
    return reduce(add, (factor.scaled(surfaces[factor.name]) * weight for factor, weight in pairs))


def _scheme(model: IndexModel, section: IndexSection) -> Scheme:
    title = (
        N_("frozen breaks")
        if section.frozen
        else N_("own breaks")
        if section.breaks
        else N_("natural breaks")
    )
    names = _FIVE_ZONES if len(model.breaks) + 1 == len(_FIVE_ZONES) else ()
    return Scheme(title, model.breaks, names, ramp="hazard" if model.index == "vulnerability" else "water")


def _method(model: IndexModel, weights: Weights, section: IndexSection) -> list[str]:
    method = [
        _(
            "The index is the sum of weight × factor, each factor's surface scaled from 0 at its safe end to "
            "1 at the other. The AHP formulas are second-hand, and the rest is unchecked against its sources."
        ),
        _(_WEIGHTINGS[model.basis]),
    ]
    if weights.consistency_ratio is not None:
        method.append(
            _("The comparisons have a consistency ratio of {ratio:.3f}.").format(
                ratio=weights.consistency_ratio
            )
        )
    if any(factor.name in ("fault_density", "fault_distance") for factor in model.factors):
        note = _("Faults count within {radius:g} m. The scores are those of the kriged factors alone.")
        method.append(note.format(radius=model.fault_radius))
    if section.frozen:
        note = _("The factors, their ranges, the weights and the breaks are frozen in {file}.")
        method.append(note.format(file=section.frozen.name))
    return method


def _factor_listing(mine: Mine, model: IndexModel, weights: Weights) -> Listing:
    rows = [
        (
            factor.name,
            *index_factors.factor_label(mine, factor.name),
            _("low values") if factor.protective else _("high values"),
            factor.low,
            factor.high,
        )
        for factor in model.factors
    ]
    frame = pd.DataFrame(rows, columns=["factor", "label", "unit", "danger", "low", "high"])
    labels = {
        "label": _("Factor"),
        "unit": _("Unit"),
        "danger": _("Raises the index at"),
        "low": _("Least"),
        "high": _("Greatest"),
        "judged": _("Judged weight"),
        "entropy": _("Entropy weight"),
        "weight": _("Weight"),
    }
    parts = weights.parts if len(weights.parts) > 1 else {}
    return Listing(_("Factors and weights"), frame.assign(**parts, weight=weights.values), labels, whole=True)
