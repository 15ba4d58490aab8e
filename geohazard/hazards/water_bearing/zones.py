"""Zones an aquifer from its tested holes and, where a model has shown skill, its predicted ones."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geohazard.declarations.water_bearing import WaterBearingSection
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, chances_of, class_column, with_given_levels
from geohazard.hazards.mine import Mine, basis
from geohazard.hazards.sites import Sites
from geohazard.hazards.validation import Boreholes
from geohazard.hazards.water_bearing.fields import (
    WaterField,
    choose_route,
    class_field,
    factor_field,
    value_field,
)
from geohazard.hazards.water_bearing.predictions import Predictions, tests_and_model
from geohazard.spatial.simulation.errors import independent_parts
from geohazard.spatial.zoning.rule import raise_around
from geohazard.spatial.zoning.shapes import marked_ground
from geohazard.terms.text import _

_FIELDS = {"inflow": "unit_inflow", "codes": "water_class_codes", "classes": "water_class"}


class WaterBearing(Hazard):
    """``route`` says what is kriged, and ``guided`` whether predicted holes shape the map.

    They do so ``by_factors`` where it can be, and otherwise by the classes that the model gives them.
    """

    section: WaterBearingSection
    hole_class, hole_basis, checked_by = "assessed_water_class", "water_class_basis", ("drainage_holes",)

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        named = section.inflow or section.classes or section.model is not None
        return [] if named or mine.has("unit_inflow", "water_class") else ["unit_inflow"]

    def fit(self) -> None:
        mine, section, (tests, saved) = self.mine, self.section, tests_and_model(self)
        self.scheme = with_given_levels(tests.scheme, section.levels)
        self.tests, self.route = tests, choose_route(section.krige, tests)
        self.answers = saved and saved.answers_for(mine.table)
        predictions = self.answers and Predictions(self.answers, tests.scheme)
        self.untested = (predictions.known if predictions else False) & ~tests.tested & mine.placed
        self.shown = self._classify_holes(predictions)
        wanted = bool(self.untested.any()) and section.predicted_holes != "never"
        key, transform = _FIELDS[self.route], "log" if self.route == "inflow" else None
        template = self.interpolator.template(key, transform, fixed_scale=True)
        holes, found = Boreholes.of(mine), None
        # A model from more holes than this mine has tested knows what they could not teach a regression.
        local = saved and (self.model or len(saved.model.training_matrix_) <= tests.tested.sum())
        if wanted and transform and local and mine.can_krige(tests.tested):
            factors = self.answers.matrix
            found = factor_field(holes, tests, factors, self.shown, template, progress=self.progress)
        trusted = section.predicted_holes == "always" or bool(saved and saved.skilful)
        self.by_factors = bool(found and (trusted or found.validation.skilful))
        self.guided = self.by_factors or (wanted and trusted)
        if not mine.can_krige(tests.tested | (self.untested & self.guided)):
            raise mine.file.source.error(
                _(
                    "A water-bearing map needs three or more tested holes at different positions, or a "
                    "saved model with demonstrated skill."
                )
            )
        if not (found and self.by_factors):
            fit = class_field if self.route == "classes" else value_field
            found = fit(holes, tests, predictions if self.guided else None, template, progress=self.progress)
        self._keep(key, found)
        self.holes = mine.holes(tests.tested, self.untested & self.guided, tests.codes)
        self.values["tested_column"] = tests.column
        if self.answers:
            self.synthetic |= self.guided and self.answers.saved.synthetic
            self.answers.record(self, self.untested, self.guided)
            if self.by_factors and found.validation.skilful:
                # The map rests on the regression, which has shown its own skill.
                self.findings.pop("unskilled_model_used", None)

    def estimate(self, sites: Sites) -> Estimate:
        if self.route == "classes":
            return Estimate(*sites.classes(self.kriging))
        ((key, field),) = self.fields.items()
        value = sites.kriged(field)
        numbered = replace(self.scheme, breaks=tuple(np.arange(1.5, len(self.scheme))))
        chances = chances_of(
            value, self.scheme if self.route == "inflow" else numbered, field.kriging.transform
        )
        return Estimate(chances, value.std, {key: value})

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        tests, unit = self.tests, self.scheme.unit
        if self.by_factors:
            # The map is never safer than the class that it shows at a predicted hole.
            raise_around(outcome.zoned, self.mine.xy[self.untested], self.shown[self.untested])
        if self.route == "inflow":
            inflow = np.where(np.isnan(tests.inflow), np.exp(self.fields["unit_inflow"].values), tests.inflow)
            term = "unit_inflow" if unit == "L/(s·m)" else None
            self.add_field_surface(
                outcome, "unit_inflow", inflow, tests.tested, unit=unit, term=term, danger="high"
            )
        elif self.route == "codes":
            self.add_field_surface(
                outcome, _FIELDS["codes"], self.fields[_FIELDS["codes"]].values, tests.tested, danger="high"
            )
        if self.section.compare and self.untested.any():
            self._compare(outcome)

    def _keep(self, key: str, found: WaterField) -> None:
        self.kriging, self.variance, self.evidence = found.kriging, found.variance, [(found.kriging, 1.0)]
        self.krigings = getattr(
            found.kriging, "parts", [part for part, _weight in independent_parts(self.evidence)]
        )
        self.score(found.validation)
        if found.kriged is not None:
            self.fields[key] = self.interpolator.field(self.mine, key, found.kriging, None, found.kriged)

    def _classify_holes(self, predictions: Predictions | None) -> np.ndarray:
        """Fill the columns, and return each hole's class, or 0."""
        tests, scheme, count = self.tests, self.scheme, len(self.scheme)
        predicted = predictions.without(np.zeros(len(self.mine), bool)) if predictions else np.nan
        chances = np.where(tests.tested[:, None], np.eye(count)[tests.codes - 1], predicted)
        known = ~np.isnan(chances[:, 0])
        shown = known * (count - chances[:, ::-1].argmax(axis=1))
        codes = class_column(shown)
        self.columns = {
            "assessed_water_class": codes,
            "water_class_name": codes.map({code: scheme.label(code) for code in range(1, count + 1)}),
            "water_class_scheme": _(scheme.title),
            "water_class_basis": basis(tests.tested, known),
            **{f"probability_{code}": column for code, column in enumerate(chances.T, start=1)},
        }
        return shown

    def _compare(self, outcome: Outcome) -> None:
        """The same zoning with the predicted holes if this one is without, and the other way about."""
        section = replace(self.section, predicted_holes="never" if self.guided else "always", compare=False)
        other = WaterBearing(self.key, self.mine, section, self.interpolator).conclude(outcome.rules).zoned
        alone, guided = (other, outcome.zoned) if self.guided else (outcome.zoned, other)
        both, boundary = alone.assessed & guided.assessed, self.mine.boundary
        changes = both & (guided.zones > alone.zones), both & (guided.zones < alone.zones)
        cells = *changes, alone.assessed != guided.assessed
        areas = np.array([marked_ground(self.mine.grid, each, boundary).area for each in cells])
        outcome.tables["comparison"] = pd.DataFrame({"area_km2": areas / 1e6, "share": areas / boundary.area})
        outcome.values["changed_area_m2"] = float(areas.sum())
        outcome.zonings = {"alone": alone, "guided": guided}
