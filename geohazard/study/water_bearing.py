"""The water-bearing section: tested holes, predicted holes, and their zoning."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.errors import InputError
from geohazard.geology.water_classes import WATER_FACTOR_KEYS
from geohazard.hazards.water_tests import WaterTests, read_tests
from geohazard.report.chapter import Listing
from geohazard.report.maps.plots import zonings_sheet
from geohazard.report.wording import area_unit
from geohazard.spatial.zoning.rule import Zoning
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, basis, with_given_levels
from geohazard.study.surfaces import named_surface, report_surface
from geohazard.study.water_fields import WaterField, choose_route, water_field
from geohazard.terms.text import N_, _, listing

if TYPE_CHECKING:
    from geohazard.study.water_predictions import Predictions

_ROUTES = {
    "inflow": N_(
        "The natural logarithm of the inflow is kriged, and gives each cell a probability for every class. "
        "The inflow is taken as given: it is not standardised to a hole diameter or a drawdown."
    ),
    "classes": N_("The cumulative class probabilities are kriged, with one variogram for all classes."),
    "codes": N_(
        "The class numbers are kriged as if they were measurements, and cut halfway between whole numbers."
    ),
}


def assess(mine: Mine, section: WaterBearingSection) -> Component:
    tests, predictions = _tests_and_predictions(mine, section)
    tests = replace(tests, scheme=with_given_levels(tests.scheme, section.levels))
    untested = predictions.known & ~tests.tested & mine.placed if predictions else np.zeros(len(mine), bool)
    allowed = {"always": True, "never": False, "skilful": bool(predictions and predictions.model.skilful_)}
    guided = bool(untested.any()) and allowed[section.predicted_holes]
    route = choose_route(section.krige, tests)

    def zoned(with_predicted: bool, validate: bool) -> tuple[WaterField, Zoning]:
        if not mine.can_krige(tests.tested | (untested & with_predicted)):
            raise mine.table.source.error(
                _(
                    "A water-bearing map needs three or more tested holes at different positions, or a "
                    "saved model with demonstrated skill."
                )
            )
        field = water_field(
            mine, tests, predictions.without if predictions and with_predicted else None, route, validate
        )
        holes = mine.holes(tests.tested, untested & with_predicted, tests.codes)
        no_skill = validate and not (field.validation and field.validation.skilful)
        return field, mine.zone(tests.scheme, field.probabilities, holes, field.vague | no_skill)

    field, zoning = zoned(guided, validate=True)
    title = _("Water-bearing zones")
    column = tests.column if tests.scheme.unit != "L/(s·m)" else _("unit inflow q")
    notes = [_("Classes of {quantity}: {scheme}.").format(quantity=column, scheme=_(tests.scheme.title))]
    component = Component(
        key="water_bearing",
        title=title,
        zoning=zoning,
        caption=mine.caption(
            title, notes, [], synthetic=bool(predictions and guided and predictions.model.synthetic_)
        ),
        columns=_columns(tests, predictions),
        hole_field="assessed_water_class",
        basis_field="water_class_basis",
        checked_by=("drainage_holes",),
        values={"tested_column": tests.column},
    )
    if predictions:
        predictions.report(component, untested, guided)
    component.method.append(_(_ROUTES[route]))
    report_surface(component, field.validation, field.krigings, guided)
    if field.surface is not None and field.at_holes is not None:
        is_inflow = route == "inflow"
        key, label = ("unit_inflow", _("Inflow")) if is_inflow else ("water_class_codes", _("Class number"))
        term = "unit_inflow" if is_inflow and tests.scheme.unit == "L/(s·m)" else None
        component.surfaces[key] = named_surface(
            mine,
            component,
            label,
            field.surface,
            field.at_holes,
            tests.tested,
            field.validation,
            unit=tests.scheme.unit if is_inflow else "",
            term=term,
        )
    if section.compare and untested.any():
        other = zoned(not guided, validate=False)[1]
        _compare(mine, component, *((other, zoning) if guided else (zoning, other)), allowed["skilful"])
    return component


def _tests_and_predictions(
    mine: Mine, section: WaterBearingSection
) -> tuple[WaterTests, "Predictions | None"]:
    table = mine.table
    inflow, classes = (
        section.inflow or table.find("unit_inflow"),
        section.classes or table.find("water_class"),
    )
    features = section.features or [header for key in WATER_FACTOR_KEYS if (header := table.find(key))]
    if section.model is None and not features:
        return read_tests(table, inflow, classes, section), None
    # Only a study with a model pays for importing scikit-learn.
    from geohazard.study.water_predictions import load_and_predict, train_and_predict

    if section.model is not None:
        return load_and_predict(mine, section, section.model, inflow, classes)
    tests = read_tests(table, inflow, classes, section)
    if answers := {table.column(name) for name in features} & {
        table.column(name) for name in (inflow, classes) if name
    }:
        raise InputError(
            _("'{name}' is the column to predict, so it cannot be a factor.").format(name=listing(answers))
        )
    return tests, train_and_predict(mine, section, list(features), tests)


def _columns(tests: WaterTests, predictions: "Predictions | None") -> dict[str, object]:
    count = len(tests.scheme)
    predicted = predictions.probabilities if predictions else np.full((len(tests.codes), count), np.nan)
    probabilities = np.where(tests.tested[:, None], np.eye(count)[tests.codes - 1], predicted)
    known = ~np.isnan(probabilities[:, 0])
    codes = pd.Series(count - probabilities[:, ::-1].argmax(axis=1), dtype="Int64").where(known)
    return {
        "assessed_water_class": codes,
        "water_class_name": codes.map({code: tests.scheme.label(code) for code in range(1, count + 1)}),
        "water_class_scheme": _(tests.scheme.title),
        "water_class_basis": basis(tests.tested, known),
        **{f"probability_{code}": column for code, column in enumerate(probabilities.T, start=1)},
    }


def _compare(mine: Mine, component: Component, alone: Zoning, guided: Zoning, skilful: bool) -> None:
    both = alone.assessed & guided.assessed
    changes = {
        _("Zoned wetter with the predicted holes"): both & (guided.zones > alone.zones),
        _("Zoned drier with the predicted holes"): both & (guided.zones < alone.zones),
        _("Assessed in only one of the two maps"): alone.assessed != guided.assessed,
    }
    areas = np.array([marked_ground(mine.grid, cells, mine.boundary).area for cells in changes.values()])
    frame = pd.DataFrame(
        {"change": list(changes), "area_km2": areas / 1e6, "share": areas / mine.boundary.area}
    )
    title = _("Water-bearing zones without and with the predicted holes")
    component.listings["comparison"] = Listing(
        title, frame, {"change": _("Change"), "area_km2": _("Area (km²)"), "share": _("Share")}
    )
    component.values["changed_area_m2"] = float(areas.sum())
    unit, size = area_unit(mine.boundary.area)
    notes = [f"{change}: {area / size:,.2f} {unit}." for change, area in zip(changes, areas, strict=True)]
    component.findings += notes
    alerts = (
        []
        if skilful
        else [_("The model has no demonstrated skill: do not use the map with predicted holes.")]
    )
    caption = component.caption
    caption = replace(caption, title=title, notes=notes + caption.notes[:1], alerts=alerts + caption.alerts)
    panels = {_("Measured holes alone"): alone, _("With the predicted holes"): guided}
    component.maps["comparison"] = zonings_sheet(panels, caption, mine.crs, mine.overlays)
