"""The inrush coefficient against its limits, and the drawdown that would meet them."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.floor import FloorSection
from geohazard.errors import InputError
from geohazard.geology import floor
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.floor.damage import Damage
from geohazard.hazards.floor.pressure import Pressure
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, class_column, known_exactly, with_given_levels
from geohazard.hazards.mine import Mine, basis
from geohazard.hazards.sites import Sites
from geohazard.hazards.workings import geometries
from geohazard.io.shapes import read_polygons
from geohazard.spatial.cellwise import cells_above, cellwise
from geohazard.spatial.normal import Normal, class_chances
from geohazard.terms.schemes import INRUSH_COEFFICIENT, Scheme
from geohazard.terms.text import N_, _

_DRY, _WITHIN_LIMITS, _BETWEEN_LIMITS, _WORST = 1, 2, 3, 4
_OF_EXCESS = ("pressure", "aquiclude", "excess_over_strict")
_ROUNDING_M = 1e-6


class Floor(Hazard):
    """T = P / M exceeds a limit where P − limit × M > 0, which is normal if P and M are."""

    section: FloorSection
    hole_class, hole_basis, outranks = "floor_class", "floor_basis", "inrush"

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        level = mine.has("water_level", "water_depth", least=1)
        water = mine.has("water_pressure") or (level and mine.has("seam_floor_elevation", "mining_depth"))
        known = {"aquiclude_thickness": mine.has("aquiclude_thickness"), "water_pressure": water}
        return [key for key in known if not known[key]]

    def fit(self) -> None:
        mine, section = self.mine, self.section
        self.damaged_ground = _damaged_ground(mine, section)
        self.grouting = _grouting(mine, section)
        self.grouted = shapely.union_all([shape for shape, _added in self.grouting])
        if self.grouting:
            self.findings.add("grouted")
            self.damaged_ground = (self.damaged_ground and self.damaged_ground - self.grouted) or None
        self.scheme = _scheme(section, self.damaged_ground is not None)
        self.pressure = Pressure(self)
        self.damage = Damage(self)
        at, held = (self.estimate(self.hole_sites(held_out)).quantities for held_out in (False, True))
        coefficient, recorded = at["coefficient"].mean, self.pressure.recorded
        measured, known = known_exactly(at["pressure"], at["aquiclude"]), ~np.isnan(coefficient)
        strict = floor.excess_head(at["pressure"], at["aquiclude"], section.limits[0], section.water_gradient)
        self.tails = strict.tails
        self.score_formula(at["coefficient"], held["coefficient"], measured, strict)

        by_coefficient, damaged = self.scheme.classify(coefficient), self._damaged(self.hole_sites())
        over = by_coefficient >= np.where(damaged, _BETWEEN_LIMITS, _WORST)
        through = at["damage"].mean - at["aquiclude"].mean + _ROUNDING_M > 0
        codes = np.where(over | through, _WORST, by_coefficient)
        self.holes = mine.holes(recorded, False, codes)
        safe_thickness = self._roadway(floor.roadway_safe_thickness, at["pressure"].mean)
        found = {"over": over, "through": through, "roadway_unsafe": safe_thickness > at["aquiclude"].mean}
        for kind, marked in (found | {"dry": by_coefficient == _DRY}).items():
            self.findings.add_holes(kind, mine.names[marked & recorded], total=recorded.sum())
        self.values["holes_over_limit"] = int((over & recorded).sum())
        damage = np.where(self.damage.known, at["damage"].mean, np.nan)
        self.derived = {
            "water_pressure": self.pressure.at_holes,
            "floor_damage_depth": np.where(recorded, damage, np.nan),
        }

        def flag(values: np.ndarray, where: np.ndarray = known) -> pd.Series:
            return pd.Series(values, dtype="boolean").where(where)

        self.columns = {
            "assessed_pressure_mpa": np.maximum(at["pressure"].mean, 0),
            "assessed_aquiclude_m": np.maximum(at["aquiclude"].mean, 0),
            "assessed_damage_depth_m": damage,
            "assessed_inrush_coefficient": coefficient,
            "coefficient_limit": np.where(damaged, *section.limits),
            "over_limit": flag(over),
            "chance_over_limit": at["chance_over"],
            "drawdown_needed_m": np.nan,
            "roadway_safe_thickness_m": safe_thickness,
            "roadway_safe_pressure_mpa": self._roadway(
                floor.roadway_safe_pressure, at["aquiclude"].mean.clip(0)
            ),
            "under_pressure": flag(by_coefficient > _DRY),
            "floor_damage_through": flag(through, (known & self.damage.known) | through),
            "floor_class": class_column(codes),
            "floor_class_name": class_column(codes).map(self.scheme.name, na_action="ignore"),
            "floor_basis": basis(measured, known),
        }

    def estimate(self, sites: Sites) -> Estimate:
        (pressure, aquiclude), damage = self.pressure.at(sites), self.damage.at(sites)
        if self.grouting:
            # The water then bears on the base of the grouted rock, which lies deeper.
            added = np.max(
                [m * shapely.contains_xy(shape, *sites.xy.T) for shape, m in self.grouting], axis=0
            )
            pressure, aquiclude = pressure + added * self.section.water_gradient, aquiclude + added
        damaged, (dry, strict, intact) = self._damaged(sites), self.scheme.upper_bounds
        *excesses, needed = (
            floor.excess_head(pressure, aquiclude, bound, self.section.water_gradient)
            for bound in (
                dry,
                strict,
                np.where(damaged, strict, intact),
                np.where(damaged, *self.section.limits),
            )
        )
        breach = damage - aquiclude + _ROUNDING_M
        coefficient = floor.inrush_coefficient(pressure.mean, aquiclude.mean)
        error = (pressure - aquiclude * coefficient) * (
            1 / np.maximum(aquiclude.mean, floor.THINNEST_AQUICLUDE)
        )
        quantities = {
            "pressure": pressure,
            "aquiclude": aquiclude,
            "damage": damage,
            "coefficient": Normal(coefficient, error.slopes, sites.errors),
            "excess_head": needed,
            "excess_over_strict": excesses[1],
            "stretched": self.damage.stretched(sites).astype(float),
            "chance_over": excesses[-1].chance_positive(),
            "chance_through": np.where(self.damage.known, breach.chance_positive(), np.nan),
        }
        chances = class_chances([each.chance_either_positive(breach) for each in excesses])
        return Estimate(chances, excesses[1].std, quantities, excesses[1])

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        zoning = outcome.zoned
        if self.damaged_ground is not None:
            # The guard of a hole on intact ground can reach onto damaged ground and its stricter limit.
            damaged = zoning.grid.mask(self.damaged_ground, all_touched=True)
            zoning.zones[(zoning.zones == _BETWEEN_LIMITS) & damaged] = _WORST
        self.withhold(outcome, zoning.zones == _WITHIN_LIMITS, mapped["stretched"])
        drawdown = mapped["excess_head"].at_risk(zoning.rules.risk, least=0)
        outcome.columns["drawdown_needed_m"] = drawdown.at_holes[0]
        outcome.values["drawdown_m"] = greatest = np.fmax(
            drawdown.greatest(zoning, self.pressure.recorded), 0
        )
        if greatest:
            outcome.findings.add("drawdown", metres=np.ceil(greatest))
        more = self._by_limit(outcome, mapped) | self._for_roadways(mapped, zoning.rules.risk)
        key = "inrush_coefficient"
        self.add_surface(outcome, key, mapped["coefficient"], unit="MPa/m", term=key, decides=True)
        self.add_surface(outcome, "floor_exceedance", mapped["chance_over"], danger="high", decides=True)
        self.add_surface(outcome, "floor_drawdown", drawdown, unit="m", danger="high")
        strict = more["drawdown_to_strict_limit_m"]
        self.add_surface(outcome, "floor_drawdown_strict", strict, unit="m", danger="high")
        if self.damage.known:
            self.add_surface(outcome, "floor_damage", mapped["damage"], unit="m", danger="high")
        self.add_face_extremes(
            outcome,
            inrush_coefficient=mapped["coefficient"],
            chance_over_limit=mapped["chance_over"],
            chance_damage_through=mapped["chance_through"],
            drawdown_needed_m=drawdown,
            **more,
        )

    def exceeds(self, limit: float, risk: float) -> np.ndarray:
        """The cells in which T is over any limit with more than this chance."""
        excess = cellwise(partial(self._drawdown, limit, risk), *(self.rasters[name] for name in _OF_EXCESS))
        return cells_above(excess, 0)

    def _drawdown(self, limit: float, risk: float, *moments: np.ndarray) -> np.ndarray:
        """The variance of P − limit × M is a parabola in the limit, fixed by those of P, M and one excess."""
        (pressure, of_p), (aquiclude, of_m), (_mean, of_excess) = (each.astype(float) for each in moments)
        strict, gradient = self.scheme.upper_bounds[1], self.section.water_gradient
        covariance = (of_p**2 + (strict * of_m) ** 2 - (gradient * of_excess) ** 2) / (2 * strict)
        std = np.sqrt(np.maximum(of_p**2 - 2 * limit * covariance + (limit * of_m) ** 2, 0))
        needed = floor.excess_head(pressure + self.tails.quantile(1 - risk) * std, aquiclude, limit, gradient)
        return np.maximum(needed, 0)[None].round(3)

    def _by_limit(self, outcome: Outcome, mapped: dict[str, Mapped]) -> dict[str, Mapped]:
        """The drawdown that brings T down to each limit, whichever of them holds."""
        found, figures, parts = dict[str, Mapped](), dict[str, float](), [mapped[name] for name in _OF_EXCESS]
        for name, limit in zip(("strict", "intact"), self.section.limits, strict=True):
            column = f"drawdown_to_{name}_limit_m"
            formula = partial(self._drawdown, limit, outcome.rules.risk)
            found[column] = drawdown = Mapped.of(formula, *parts)
            outcome.columns[column] = drawdown.at_holes[0]
            outcome.values[column] = np.fmax(drawdown.greatest(outcome.zoned, self.pressure.recorded), 0)
            figures |= {name: limit, f"to_{name}": np.ceil(outcome.values[column])}
        if figures["to_strict"]:
            outcome.findings.add("drawdown_to_limits", **figures)
        return found

    def _for_roadways(self, mapped: dict[str, Mapped], risk: float) -> dict[str, Mapped]:
        needed = mapped["pressure"].at_risk(risk).apply(partial(self._roadway, floor.roadway_safe_thickness))
        lack = Mapped.of(lambda t, m: np.maximum(t - m, 0), needed, mapped["aquiclude"].at_risk(1 - risk))
        return {"roadway_safe_thickness_m": needed, "roadway_shortfall_m": lack}

    def _roadway(self, formula: Any, values: np.ndarray) -> np.ndarray:
        section = self.section
        return formula(values, section.roadway_width, section.aquiclude_weight, section.aquiclude_strength)

    def _damaged(self, sites: Sites) -> np.ndarray:
        if self.damaged_ground is None:
            return np.zeros(len(sites), bool)
        # Nothing says that a hole without a position is far from a fault.
        return sites.touching(self.damaged_ground) | np.isnan(sites.xy[:, 0])


def _scheme(section: FloorSection, damaged: bool) -> Scheme:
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
        bottom_range=_("water level below the seam's floor"),
        top_range=_("> {1:g} MPa/m, or > {0:g} on a damaged floor").format(*section.limits) * damaged,
    )
    return with_given_levels(scheme, section.levels)


def _grouting(mine: Mine, section: FloorSection) -> list[tuple[Any, float]]:
    """Each area of grouted ground, with the metres that it adds to the aquiclude."""
    if section.grouted_ground is None:
        return []
    areas = read_polygons(section.grouted_ground, target_crs=mine.crs, near=mine.placed_xy)
    return list(zip(areas.geometries, np.nan_to_num(areas.table.values("grouted_thickness")), strict=True))


def _damaged_ground(mine: Mine, section: FloorSection) -> Any:
    faults = np.concatenate([geometries(mine.workings.faults), geometries(mine.workings.collapse_columns)])
    shapes = [*faults, *shapely.buffer(faults, section.fault_distance, quad_segs=32)]
    if section.damaged_ground is not None:
        ground = read_polygons(section.damaged_ground, target_crs=mine.crs, near=mine.placed_xy)
        if not shapely.intersects(ground.geometries, mine.boundary).any():
            raise ground.table.source.error(
                _("None of this ground lies on the map. Check its coordinates and its system.")
            )
        shapes += [*ground.geometries]
    return shapely.union_all(shapes) if shapes else None
