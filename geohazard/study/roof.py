"""The roof section: whether the fractures reach the aquifer, and how wet it is there."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from geohazard.declarations.roof import RoofSection
from geohazard.errors import DataWarning
from geohazard.geology.roof import STRENGTHS, lift_nodes
from geohazard.report.chapter import Listing
from geohazard.spatial.normal import class_chances
from geohazard.spatial.zoning.rule import Zoning, levels_of
from geohazard.study.derived import (
    add_face_extremes,
    add_map,
    add_surface,
    report_fields,
    validate_result,
)
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, basis, with_given_levels
from geohazard.study.places import Places
from geohazard.study.roof_inputs import RoofInputs
from geohazard.terms.schemes import NOT_ASSESSED, Scheme
from geohazard.terms.text import N_, _, listing

ROOF = Scheme(
    N_("roof fractures and aquifer"),
    names=(
        N_("clear of the aquifer"),
        N_("reaches a weak aquifer"),
        N_("reaches a moderate aquifer"),
        N_("reaches a strong or untested aquifer"),
    ),
    levels=(1, 2, 3, 4),
)
_REACH = Scheme("", names=("clear", "reached"))
_WETTEST = 3
_ROUNDING_M = 1e-9


def assess(mine: Mine, section: RoofSection) -> Component:
    places, scheme = Places(mine), with_given_levels(ROOF, section.roof_levels)
    inputs, at = RoofInputs(places, section), places.holes
    rock, lift = inputs.rock, inputs.lift
    height = inputs.linearised(inputs.height)
    clearance = rock - inputs.linearised(inputs.needed)
    reached, chance = clearance.mean < -_ROUNDING_M, _chance_reached(inputs)
    known = np.isfinite(clearance.mean[at])
    holes = mine.holes(inputs.recorded, False, np.where(known, 1 + reached[at], 0))
    probabilities = places.raster(class_chances([chance]))
    reach = mine.zone(_REACH, probabilities, holes, places.vague(rock))
    water = mine.components.get("water_bearing")
    wetness = _wetness_at_holes(mine, water)
    codes = np.where(known, 1 + reached[at] * wetness, 0)
    zoning = _crossed(reach, water.zoning if water else None, scheme)
    title, measured = _("Roof: fractures and aquifer"), places.measured(clearance)
    notes = [
        _(
            "Ground where the fractures and the protective layer reach the aquifer takes its class from the "
            "water-bearing zones. Where those are not assessed, it takes the worst."
        )
    ]
    if water is not None:
        assumed = _("The column '{column}' is taken to describe the aquifer above the seam.")
        notes.append(assumed.format(column=water.values["tested_column"]))
    alerts = _water_alerts(water, bool((reach.zones == len(_REACH)).any()), mine.alerts)
    classes = pd.Series(codes, dtype="Int64").where(known)
    component = Component(
        key="roof",
        title=title,
        zoning=replace(zoning, holes=mine.holes(inputs.recorded, False, codes)),
        caption=mine.caption(title, notes + inputs.notes, alerts, bool(water and water.caption.synthetic)),
        caveats=list(alerts),
        method=[*notes, *inputs.notes, *inputs.method],
        columns={
            "assessed_roof_thickness_m": rock.mean[at],
            "mined_thickness_m": lift.mean[at],
            "roof_strength": np.array(list(STRENGTHS))[inputs.strength[at]],
            "fracture_height_m": height.mean[at],
            "protective_layer_m": (inputs.needed(lift.mean) - height.mean)[at],
            "roof_clearance_m": clearance.mean[at],
            "chance_reached": chance[at],
            "roof_class": classes,
            "roof_class_name": classes.map(scheme.name, na_action="ignore"),
            "roof_basis": basis(measured, known),
        },
        hole_field="roof_class",
        basis_field="roof_basis",
        checked_by=(),
        evidence_break=1,
    )
    validation = validate_result(places, clearance.mean, clearance.std, measured)
    report_fields(places, component, validation, clearance)
    title = _("Clearance to the roof aquifer")
    add_surface(places, component, "roof_clearance", title, clearance.mean, clearance.std, unit="m")
    title = _("Height of the fractured zone")
    add_surface(places, component, "fracture_height", title, height.mean, height.std, unit="m")
    note = _("Below zero, the fractures and the protective layer reach the aquifer.")
    add_map(places, component, "roof_clearance", [note, *inputs.notes], falling=True)
    _add_findings(places, component, inputs.recorded, reached[at])
    labels = {
        "fracture_height_m": _("Fractured zone (m)"),
        "shortfall_m": _("Lack of clearance (m)"),
        "chance_reached": _("Chance of reaching the aquifer"),
    }
    margin = ndtri(1 - mine.rules.risk)
    shortfall = np.maximum(margin * clearance.std - clearance.mean, 0)
    add_face_extremes(places, component, labels, height.mean + margin * height.std, shortfall, chance)
    component.method.append(
        _("A face's fractured zone and lack of clearance are those at the accepted risk.")
    )
    return component


def _chance_reached(inputs: RoofInputs) -> np.ndarray:
    """The rock is normal, given the mined thickness; that is integrated over, as the height jumps with it."""
    rock, lift = inputs.rock, inputs.lift
    shift = rock.covariance(lift) / np.maximum(lift.std, _ROUNDING_M)
    rest = np.maximum(np.sqrt(np.maximum(rock.std**2 - shift**2, 0)), _ROUNDING_M**2)
    chance = np.zeros(len(rest))
    for score, weight in lift_nodes(lift.mean, lift.std):
        lack = inputs.needed(lift.mean + score * lift.std) - rock.mean - score * shift
        chance += weight * ndtr((lack - _ROUNDING_M) / rest)
    return chance.clip(0, 1)


def _wetness_at_holes(mine: Mine, water: Component | None) -> np.ndarray:
    if water is None:
        return np.full(len(mine), _WETTEST)
    tested = water.columns["water_class_basis"] == "measured"
    codes = np.where(tested, water.columns["assessed_water_class"].fillna(0), water.zoning.at(mine.xy))
    return np.minimum(levels_of(water.zoning, codes.astype(int)), _WETTEST).astype(int)


def _crossed(reach: Zoning, water: Zoning | None, scheme: Scheme) -> Zoning:
    """The two maps laid over each other, which is never safer than their joint chances would give."""
    wetness: np.ndarray = np.full(reach.zones.shape, _WETTEST)
    wetter = np.ones((_WETTEST, *wetness.shape), np.float32)
    unsure = np.ones(wetness.shape, bool)
    if water is not None:
        wetness, unsure = np.minimum(levels_of(water), _WETTEST), water.vague | (water.zones == NOT_ASSESSED)
        for level in range(1, _WETTEST):
            above = water.probabilities[np.array(water.scheme.levels) > level].sum(axis=0)
            wetter[level] = np.where(water.assessed, np.nan_to_num(above, nan=1), 1)
    reached = reach.zones == len(_REACH)
    return replace(
        reach,
        scheme=scheme,
        zones=np.where(reached, 1 + wetness, reach.zones).astype(np.uint8),
        probabilities=class_chances(reach.probabilities[1] * wetter),
        vague=reach.vague | (reached & unsure),
    )


def _water_alerts(water: Component | None, reached: bool, shared: list[str]) -> list[str]:
    if not reached:
        return []
    if water is not None:
        return [f"{water.title}: {alert}" for alert in water.caption.alerts if alert not in shared]
    alert = _("NO WATER-BEARING ZONES: wherever the fractures reach the aquifer, the worst class is shown.")
    remedy = _("They need three or more pump-tested holes and, in a study, a [water_bearing] section.")
    warnings.warn(f"{alert} {remedy}", DataWarning, stacklevel=2)
    return [alert]


def _add_findings(places: Places, component: Component, recorded: np.ndarray, reached: np.ndarray) -> None:
    names = places.mine.names[reached & recorded]
    component.values["holes_reached"] = len(names)
    if len(names):
        sentence = _("There is no clearance to the aquifer at {count} of {total} holes: {holes}.")
        component.findings.append(
            sentence.format(count=len(names), total=recorded.sum(), holes=listing(names))
        )
    labels = {
        "borehole": _("Borehole"),
        "assessed_roof_thickness_m": _("Rock (m)"),
        "mined_thickness_m": _("Mined (m)"),
        "fracture_height_m": _("Fractured zone (m)"),
        "protective_layer_m": _("Protective layer (m)"),
        "roof_clearance_m": _("Clearance (m)"),
        "roof_class_name": _("Zone"),
    }
    frame = pd.DataFrame({"borehole": places.mine.names, **component.columns})[recorded]
    component.listings["holes"] = Listing(
        _("The roof at each borehole"), frame.sort_values("roof_clearance_m"), labels
    )
