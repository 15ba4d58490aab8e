"""The floor section: the inrush coefficient against its limits, and the drawdown that would meet them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from scipy.special import ndtri

from geohazard.declarations.floor import FloorSection
from geohazard.errors import InputError
from geohazard.geology import floor
from geohazard.io.shapes import read_polygons
from geohazard.report.chapter import Listing
from geohazard.spatial.normal import class_chances
from geohazard.study.derived import (
    add_face_extremes,
    add_map,
    add_surface,
    report_fields,
    validate_result,
)
from geohazard.study.floor_inputs import FloorInputs
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, basis, with_given_levels
from geohazard.study.places import Places
from geohazard.terms.schemes import INRUSH_COEFFICIENT, Scheme
from geohazard.terms.text import N_, _, listing

_DRY, _BETWEEN_LIMITS, _WORST = 1, 3, 4
_ROUNDING_M = 1e-6


class FloorCheck:
    """Every result, over the places. T > limit is P − limit × M > 0, which is normal if P and M are."""

    def __init__(self, places: Places, section: FloorSection) -> None:
        self.scheme, self.damaged = _scheme(section), _damaged(places, section)
        if self.damaged.any():
            top = _("> {1:g} MPa/m, or > {0:g} on a damaged floor").format(*section.limits)
            self.scheme = replace(self.scheme, top_range=top)
        self.inputs = inputs = FloorInputs(places, section)
        pressure, aquiclude, gradient = inputs.pressure, inputs.aquiclude, section.water_gradient
        self.coefficient = floor.inrush_coefficient(pressure.mean, aquiclude.mean)
        thickness = np.maximum(aquiclude.mean, floor.THINNEST_AQUICLUDE)
        self.coefficient_std = (pressure - aquiclude * self.coefficient).std / thickness
        self.limit = np.where(self.damaged, *section.limits)
        dry, strict, intact = self.scheme.upper_bounds
        bounds = (dry, strict, np.where(self.damaged, strict, intact))
        self.excesses = [floor.excess_head(pressure, aquiclude, bound, gradient) for bound in bounds]
        breach = inputs.damage - aquiclude + _ROUNDING_M
        self.through, self.chance_through = breach.mean > 0, breach.chance_positive()
        self.probabilities = class_chances([each.chance_either_positive(breach) for each in self.excesses])
        self.chance_over = self.excesses[-1].chance_positive()
        needed = floor.excess_head(pressure, aquiclude, self.limit, gradient)
        self.drawdown = np.maximum(needed.mean + ndtri(1 - places.mine.rules.risk) * needed.std, 0).round(6)
        self.by_coefficient = self.scheme.classify(self.coefficient)
        self.over = self.by_coefficient >= np.where(self.damaged, _BETWEEN_LIMITS, _WORST)
        self.codes = np.where(self.over | self.through, _WORST, self.by_coefficient)


def assess(mine: Mine, section: FloorSection) -> Component:
    places = Places(mine)
    check = FloorCheck(places, section)
    inputs, at = check.inputs, places.holes
    holes = mine.holes(inputs.recorded, False, check.codes[at])
    probabilities = places.raster(check.probabilities)
    zoning = mine.zone(check.scheme, probabilities, holes, places.vague(check.excesses[1]))
    # The guard of a hole on intact ground can reach onto damaged ground, where the stricter limit holds.
    zoning.zones[(zoning.zones == _BETWEEN_LIMITS) & places.raster(check.damaged, False)] = _WORST
    title, rule = _("Floor: inrush coefficient"), _rule(mine, section)
    component = Component(
        key="floor",
        title=title,
        zoning=zoning,
        caption=mine.caption(title, list(rule), inputs.alerts),
        caveats=list(inputs.alerts),
        method=[*rule, *inputs.method],
        columns=_columns(places, check),
        hole_field="floor_class",
        basis_field="floor_basis",
        outranks="inrush",
    )
    component.method.append(
        _(
            "The drawdown is the fall in water level after which the chance of exceeding the limit is the "
            "accepted risk. It does not mend damage through the aquiclude. The limits are second-hand, and "
            "the formulas for pressure and damage are unchecked against the official texts."
        )
    )
    measured = places.measured(inputs.pressure) & places.measured(inputs.aquiclude)
    validation = validate_result(places, check.coefficient, check.coefficient_std, measured)
    report_fields(places, component, validation, check.excesses[1])
    _add_surfaces(places, component, check)
    _add_findings(places, component, check)
    mine.supply("water_pressure", inputs.own_pressure)
    if inputs.damage_known:
        mine.supply("floor_damage_depth", np.where(inputs.recorded, inputs.damage.mean[at], np.nan))
    return component


def _scheme(section: FloorSection) -> Scheme:
    if len(section.limits) != 2 or section.limits[0] >= section.limits[1]:
        raise InputError(_("limits: give the stricter limit, then the higher one, as in 0.06,0.1."))
    if len(section.damage_coefficients) != len(floor.DAMAGE_COEFFICIENTS):
        raise InputError(_("damage_coefficients: give four numbers: for depth, dip, width, and a constant."))
    # P is at most the weight of M metres of water exactly where the level is at or below the seam.
    scheme = replace(
        INRUSH_COEFFICIENT,
        breaks=(section.water_gradient, *section.limits),
        names=(N_("not under pressure"), *INRUSH_COEFFICIENT.names),
        levels=(1, *INRUSH_COEFFICIENT.levels),
        shades=(0, 0.12, 2 / 3, 1),
    )
    return with_given_levels(scheme, section.floor_levels)


def _damaged(places: Places, section: FloorSection) -> np.ndarray:
    mine = places.mine
    shapes = [*mine.overlays.faults.shapes]
    shapes += [*shapely.buffer(shapes, section.fault_distance, quad_segs=32)]
    if section.damaged_ground:
        near = mine.xy[mine.placed]
        shapes += [*read_polygons(section.damaged_ground, target_crs=mine.crs, near=near).geometries]
    if not shapes:
        return np.zeros(places.size, bool)
    # Nothing says that a hole without a position is far from a fault.
    return places.touching(shapely.union_all(shapes)) | np.isnan(places.xy[:, 0])


def _rule(mine: Mine, section: FloorSection) -> list[str]:
    strict, intact = section.limits
    rule = [
        _(
            "T = P / M, water pressure over aquiclude thickness. The limit is {strict:g} MPa/m on a damaged "
            "floor and {intact:g} on an intact one. Very high is over the limit, or damage through the "
            "aquiclude."
        ).format(strict=strict, intact=intact)
    ]
    if mine.workings.faults:
        near = _("The floor counts as damaged within {distance:g} m of a fault.")
        rule.append(near.format(distance=section.fault_distance))
    else:
        rule.append(_("No faults were given. Beside a fault, the high zone is over the limit."))
    if section.damaged_ground:
        rule.append(_("The floor counts as damaged within the polygons given."))
    return rule


def _columns(places: Places, check: FloorCheck) -> dict[str, object]:
    inputs, at = check.inputs, places.holes
    known = ~np.isnan(check.coefficient[at])
    exact = places.measured(inputs.pressure) & places.measured(inputs.aquiclude)
    codes = pd.Series(check.codes[at], dtype="Int64").where(check.codes[at] > 0)

    def flag(values: np.ndarray, where: np.ndarray = known) -> pd.Series:
        return pd.Series(values[at], dtype="boolean").where(where)

    return {
        "assessed_pressure_mpa": np.maximum(inputs.pressure.mean[at], 0),
        "assessed_aquiclude_m": np.maximum(inputs.aquiclude.mean[at], 0),
        "assessed_damage_depth_m": inputs.damage.mean[at] if inputs.damage_known else np.nan,
        "assessed_inrush_coefficient": check.coefficient[at],
        "coefficient_limit": check.limit[at],
        "over_limit": flag(check.over),
        "chance_over_limit": check.chance_over[at],
        "drawdown_needed_m": check.drawdown[at],
        "under_pressure": flag(check.by_coefficient > _DRY),
        "floor_damage_through": flag(check.through, (known & inputs.damage_known) | check.through[at]),
        "floor_class": codes,
        "floor_class_name": codes.map(check.scheme.name, na_action="ignore"),
        "floor_basis": basis(exact, known),
    }


def _add_surfaces(places: Places, component: Component, check: FloorCheck) -> None:
    coefficient = check.coefficient, check.coefficient_std
    key = "inrush_coefficient"
    add_surface(places, component, key, _("Inrush coefficient"), *coefficient, unit="MPa/m", term=key)
    add_surface(
        places, component, "floor_exceedance", _("Chance that the limit is exceeded"), check.chance_over
    )
    add_surface(places, component, "floor_drawdown", _("Drawdown needed"), check.drawdown, unit="m")
    if check.inputs.damage_known:
        damage = check.inputs.damage
        add_surface(
            places, component, "floor_damage", _("Floor damage depth"), damage.mean, damage.std, unit="m"
        )
    add_map(places, component, "floor_exceedance", component.caption.notes[:2])
    note = _("After this fall in water level, the chance of exceeding the limit is at most {risk:g} %.")
    add_map(places, component, "floor_drawdown", [note.format(risk=round(100 * places.mine.rules.risk, 6))])


def _add_findings(places: Places, component: Component, check: FloorCheck) -> None:
    mine, at, recorded = places.mine, places.holes, check.inputs.recorded
    sentences = {
        _("Over the limit at {count} of {total} holes: {holes}."): check.over,
        _("Floor damage reaches through the aquiclude at {count} of {total} holes: {holes}."): check.through,
        _("Not under pressure at {count} of {total} holes: {holes}."): check.by_coefficient == _DRY,
    }
    for sentence, marked in sentences.items():
        if len(names := mine.names[marked[at] & recorded]):
            component.findings.append(
                sentence.format(count=len(names), total=recorded.sum(), holes=listing(names))
            )
    drawdown = np.where(component.zoning.assessed[places.inside], check.drawdown[places.cells], 0)
    greatest = float(np.nanmax([*check.drawdown[at][recorded], np.nanmax(drawdown, initial=0)]))
    component.values |= {"holes_over_limit": int((check.over[at] & recorded).sum()), "drawdown_m": greatest}
    if greatest:
        component.findings.append(
            _("The greatest drawdown needed is {metres:.0f} m.").format(metres=np.ceil(greatest))
        )
    labels = {
        "borehole": _("Borehole"),
        "assessed_pressure_mpa": _("P (MPa)"),
        "assessed_aquiclude_m": _("M (m)"),
        "assessed_damage_depth_m": _("Damage (m)"),
        "assessed_inrush_coefficient": _("T (MPa/m)"),
        "coefficient_limit": _("Limit"),
        "chance_over_limit": _("Chance over the limit"),
        "drawdown_needed_m": _("Drawdown (m)"),
        "floor_class_name": _("Zone"),
    }
    frame = pd.DataFrame({"borehole": mine.names, **component.columns})[recorded]
    worst_first = frame.sort_values(["floor_class", "assessed_inrush_coefficient"], ascending=False)
    component.listings["holes"] = Listing(_("The floor at each borehole"), worst_first, labels)
    labels = {
        "inrush_coefficient": labels["assessed_inrush_coefficient"],
        "chance_over_limit": labels["chance_over_limit"],
        "chance_damage_through": _("Chance of damage through"),
        "drawdown_needed_m": labels["drawdown_needed_m"],
    }
    through = check.chance_through if check.inputs.damage_known else np.full(places.size, np.nan)
    add_face_extremes(
        places, component, labels, check.coefficient, check.chance_over, through, check.drawdown
    )
