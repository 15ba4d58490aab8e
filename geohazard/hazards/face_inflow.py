"""Each face's normal and greatest inflow from the roof aquifer, by the big well and by analogy."""

from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.special import ndtr

from geohazard.declarations.face_inflow import FaceInflowSection
from geohazard.errors import InputError
from geohazard.geology import inflow
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.field import Field
from geohazard.hazards.mine import Mine, first_known
from geohazard.io.table import read_table
from geohazard.spatial.normal import error_correlations
from geohazard.spatial.zoning.rule import Rules
from geohazard.terms.text import _

BIG_WELL, ANALOGY = "big well", "analogy"
USUAL_PEAK_RATIO = 2.0
_QUANTILES = {"": 0.5, "_low": 0.05, "_high": 0.95}
_DRAWS = 1000
_PLACES = 12
_LEAST_CONDUCTIVITY = 1e-5


class FaceInflow(Assessment):
    """The fields are averaged over a face, but their errors are not, which widens the ranges."""

    section: FaceInflowSection

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        if not mine.workings.faces:
            return ["faces"]
        tested = mine.has("hydraulic_conductivity", "unit_inflow", least=1)
        return [] if tested or section.inflow_records is not None else ["hydraulic_conductivity"]

    def fit(self) -> None:
        if not (faces := self.mine.workings.faces):
            raise InputError(_("A forecast of inflow needs the working faces. Give them in 'faces'."))
        if len(self.section.analogy_exponents) != 2:
            raise InputError(_("analogy_exponents: give two numbers, for the area and for the drawdown."))
        self.rng, records = np.random.default_rng(self.mine.seed), self._records()
        at_holes = {key: values for key, values in self._aquifer().items() if not np.isnan(values).all()}
        drawn, area = self._draws(at_holes, faces.geometries), shapely.area(faces.geometries)[:, None]
        forecasts = {}
        of_aquifer = ("hydraulic_conductivity", "aquifer_thickness", "aquifer_head")
        if missing := [key for key in of_aquifer if key not in drawn]:
            self.findings.add("no_big_well", missing=missing)
        else:
            conductivity, thickness, head = (drawn[key] for key in of_aquifer)
            forecasts[BIG_WELL] = inflow.big_well(conductivity, thickness, head, area)
        if records is None:
            self.findings.add("no_records")
        else:
            forecasts[ANALOGY] = self._by_analogy(records, area, drawn.get("aquifer_head", np.nan))
        if not forecasts:
            message = _("A forecast of inflow needs 'inflow_records', or these at the boreholes: {terms}.")
            raise InputError(message.format(terms=", ".join(missing)))
        recorded = np.nan if records is None else (records["greatest"] / records["normal"]).max()
        self.peak_ratio = self.section.peak_ratio or float(np.nan_to_num(recorded, nan=USUAL_PEAK_RATIO))
        tables = [self._table(faces.names, method, draws) for method, draws in forecasts.items()]
        self.table = pd.concat(tables).sort_index(kind="stable")

    def conclude(self, rules: Rules) -> Outcome:
        outcome, table = super().conclude(rules), self.table
        if roof := self.needed("roof"):
            table = table.join(roof.tables["extremes"]["chance_reached"])
        outcome.tables["inflow"] = table = table.reset_index(drop=True)
        outcome.values["inflow"] = table.to_dict("records")
        return outcome

    def _aquifer(self) -> dict[str, np.ndarray]:
        """At the holes. A plain water level is this aquifer's only if no floor aquifer is described."""
        numbers, collar = self.mine.numbers, self.mine.numbers("collar_elevation")
        thickness = numbers("aquifer_thickness")
        if np.isnan(thickness).all() and not np.isnan(thickness := numbers("weathered_thickness")).all():
            self.findings.add("weathered_aquifer")
        below = np.nan_to_num(first_known(numbers("seam_thickness"), numbers("mining_height")))
        below += numbers("roof_thickness")
        base = self.mine.seam_floor + below
        level = numbers("roof_water_level")
        if np.isnan(level).all() and not self.mine.has("aquiclude_thickness", least=1):
            level = first_known(numbers("water_level"), collar - numbers("water_depth"))
        head = first_known(numbers("aquifer_head"), level - base)
        if np.isnan(head).all() and not np.isnan(head := numbers("mining_depth") - below).all():
            self.findings.add("level_at_surface")
        thickness = np.where(thickness > 0, thickness, np.nan)
        by_test = inflow.conductivity_of(
            numbers("unit_inflow"), first_known(thickness, pd.Series(thickness).median())
        )
        if (np.isnan(given := numbers("hydraulic_conductivity")) & ~np.isnan(by_test)).any():
            self.findings.add("conductivity_of_tests")
        conductivity = np.maximum(first_known(given, by_test), _LEAST_CONDUCTIVITY)
        return {"hydraulic_conductivity": conductivity, "aquifer_thickness": thickness, "aquifer_head": head}

    def _draws(self, at_holes: dict[str, np.ndarray], faces: np.ndarray) -> dict[str, np.ndarray]:
        """(faces, draws) of each quantity. One that too few holes have, or all alike, takes its greatest."""
        self.fields: dict[str, Field] = {}
        drawn = {key: np.full((len(faces), _DRAWS), np.nanmax(values)) for key, values in at_holes.items()}
        for key, values in at_holes.items():
            if self.mine.can_krige(values) and np.nanmin(values) < np.nanmax(values):
                transform = "log" if key == "hydraulic_conductivity" else None
                self.fields[key] = self.interpolator.krige(self.mine, key, values, transform=transform)
        if exact := [key for key in at_holes if key not in self.fields]:
            self.findings.add("one_value", terms=exact)
        if not (keys := list(self.fields)):
            return drawn
        correlations = error_correlations({key: each.residuals for key, each in self.fields.items()})
        alike = [[correlations[one, other] for other in keys] for one in keys]
        scores = self.rng.multivariate_normal(np.zeros(len(keys)), alike, _DRAWS // 2, method="cholesky")
        # Halfway between the outline and the middle.
        shares = (np.arange(_PLACES) + 0.5) / _PLACES
        rims = shapely.line_interpolate_point(shapely.boundary(faces)[:, None], shares, normalized=True)
        middles = shapely.get_coordinates(shapely.centroid(faces)).repeat(_PLACES, axis=0)
        places = (shapely.get_coordinates(rims) + middles) / 2
        for (key, field), score in zip(self.fields.items(), np.vstack([scores, -scores]).T, strict=True):
            mean, std = (
                m.reshape(-1, _PLACES).mean(axis=1)[:, None] for m in field.kriging.predict_gaussian(places)
            )
            values = mean + std * field.tails.quantile(ndtr(score))
            drawn[key] = np.exp(values) if field.kriging.transform == "log" else np.maximum(values, 0)
        return drawn

    def _records(self) -> pd.DataFrame | None:
        if self.section.inflow_records is None:
            return None
        table = read_table(self.section.inflow_records, vocabulary=self.mine.vocabulary)
        records = pd.DataFrame(
            {
                "area": table.numbers("mined_area"),
                "normal": table.numbers("normal_inflow"),
                "greatest": table.values("greatest_inflow"),
                "drawdown": table.values("drawdown"),
            }
        )
        if (swapped := (records["greatest"] < records["normal"]).to_numpy()).any():
            table.refuse(
                swapped, _("The greatest inflow is below the normal one."), table.column("greatest_inflow")
            )
        if (records := records.where(records > 0).dropna(subset=["area", "normal"])).empty:
            raise table.source.error(_("No record has both a mined area and a normal inflow."))
        self.findings.add("records", count=len(records), exponents=self.section.analogy_exponents)
        return records

    def _by_analogy(self, records: pd.DataFrame, area: np.ndarray, head: Any) -> np.ndarray:
        """Each record in turn is the one that the face is like."""
        like = np.resize(records.sort_values(list(records)).index, _DRAWS)
        own = {name: each.to_numpy() for name, each in records.loc[like].items()}
        deeper = np.nan_to_num(head / own["drawdown"], nan=1)
        return inflow.by_analogy(own["normal"], area / own["area"], deeper, self.section.analogy_exponents)

    def _table(self, faces: np.ndarray, method: str, draws: np.ndarray) -> pd.DataFrame:
        normal = dict(zip(_QUANTILES, np.quantile(draws, list(_QUANTILES.values()), axis=1), strict=True))
        ratios = {"normal": 1, "greatest": self.peak_ratio}
        columns = {name + end: ratio * each for name, ratio in ratios.items() for end, each in normal.items()}
        return pd.DataFrame({"face": faces, "method": method} | columns).round(1)
