"""Whether the fractures reach the aquifer, and how wet it is there."""

from dataclasses import replace
from typing import Any

import numpy as np

from geohazard.declarations.roof import RoofSection
from geohazard.geology.roof import STRENGTHS, lift_nodes, outside_range
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, class_column, known_exactly, with_given_levels
from geohazard.hazards.mine import Mine, basis
from geohazard.hazards.roof.fractures import MEASURED_HEIGHT, Fractures, Law, MinedThickness, linearised
from geohazard.hazards.roof.setting import Setting
from geohazard.hazards.sites import FaceFactor, Sites
from geohazard.spatial.cellwise import cells_above, cellwise
from geohazard.spatial.normal import Normal, class_chances
from geohazard.spatial.tails import Tails
from geohazard.spatial.zoning.rule import Zoning, levels_of
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE, Scheme
from geohazard.terms.text import N_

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
_CLEAR, _REACHED, _WETTEST = 1, 2, 3
_FORMULA = "fracture_formula"
"""The name of the formula's error, which is one for all the ground of a face."""
_ROUNDING_M = 1e-9


class Roof(Hazard):
    """Zones the ground as clear or reached, then lays the water-bearing zones over what is reached."""

    section: RoofSection
    scheme = Scheme("", names=("clear", "reached"))
    hole_class, hole_basis, checked_by, deciding_break = "roof_class", "roof_basis", (), 1

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        mined = mine.has("seam_thickness", least=1) or FaceFactor.of(mine, "mining_height").greatest > 0
        return ["roof_thickness"] * (not mine.has("roof_thickness")) + ["mining_height"] * (not mined)

    def fit(self) -> None:
        mine, thickness = self.mine, self.mine.numbers("roof_thickness")
        self.recorded = ~np.isnan(thickness)
        self.crossed_scheme = with_given_levels(ROOF, self.section.levels)
        self.fractures = Fractures(mine, self.section, self.recorded)
        self.rock = self.krige("roof_thickness", thickness)
        self.lift = MinedThickness(self)
        lift = self.lift.at(self.hole_sites()).mean
        self.fractures.calibrate(self, lift)
        self.setting = Setting(
            self, self.fractures.law(self.hole_sites())(lift) * (1 + 3 * self.fractures.error)
        )
        at, held = (self.estimate(self.hole_sites(held_out)).quantities for held_out in (False, True))
        # The holes test the kriging, and not the formula.
        clearance, held_out = (_without_formula_error(each["clearance"]) for each in (at, held))
        measured = known_exactly(clearance)
        self.score_formula(clearance, held_out, measured, at["rock"])

        known, reached = np.isfinite(clearance.mean), clearance.mean < -_ROUNDING_M
        reached |= mine.numbers(MEASURED_HEIGHT) + self.protective_layer(lift) > at["rock"].mean
        self.codes = np.where(known & (reached | (at["beyond_range"] == 0)), 1 + reached, 0)
        self.holes = mine.holes(self.recorded, False, self.codes)
        self.findings.add_holes("reached", mine.names[reached & self.recorded], total=self.recorded.sum())
        self.values["holes_reached"] = int((reached & self.recorded).sum())
        self.synthetic |= any(each.assessment.synthetic for each in self.needs)
        self.columns = {
            "assessed_roof_thickness_m": at["rock"].mean,
            "mined_thickness_m": at["lift"].mean,
            "roof_strength": np.array(list(STRENGTHS))[self.fractures.strength(self.hole_sites())],
            "fracture_height_m": at["height"].mean,
            "caved_height_m": at["caved"].mean,
            "protective_layer_m": self.protective_layer(at["lift"].mean),
            "roof_clearance_m": clearance.mean,
            "chance_reached": at["chance_reached"],
            "roof_basis": basis(measured, known),
        }

    def estimate(self, sites: Sites) -> Estimate:
        rock, lift = sites.within_reach(sites.quantity(self.rock)), self.lift.at(sites)
        law, sites.errors.stds[_FORMULA] = self.fractures.law(sites), 1.0
        height = linearised(law, lift)
        height += Normal(0, {_FORMULA: self.fractures.error * height.mean}, sites.errors)
        chance = self._chance_reached(rock, lift, law, (rock - height).tails)
        quantities: dict[str, Any] = {
            "rock": rock,
            "lift": lift,
            "height": height,
            "caved": linearised(self.fractures.law(sites, caved=True), lift),
            "clearance": rock - height - linearised(self.protective_layer, lift),
            "chance_reached": chance,
            **self.setting.at(sites, lift, height),
        }
        return Estimate(class_chances([chance]), rock.std, quantities, quantities["clearance"] * -1)

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        reach, water, scheme = outcome.zoned, self.needed("water_bearing"), self.crossed_scheme
        codes = np.where(self.codes == _REACHED, 1 + self.wetness_at(self.mine.xy), self.codes)
        crossed = _crossed(reach, water.zoned if water else None, scheme)
        outcome.zoning = replace(crossed, holes=self.mine.holes(self.recorded, False, codes))
        self.withhold(outcome, reach.zones == _CLEAR, mapped["beyond_range"])
        open_above = {name: each for name, each in mapped.items() if name == "chance_to_surface"}
        for each in open_above.values():
            cells = cells_above(each.on_grid, reach.rules.risk)
            outcome.columns["chance_to_surface"] = each.at_holes[0]
            if share := (cells & reach.assessed).sum() / (reach.zones != OUTSIDE).sum():
                outcome.findings.add("to_surface", share=max(100 * share, 1))
        outcome.columns["fracture_height_at_risk_m"] = mapped["height"].at_risk(reach.rules.risk).at_holes[0]
        outcome.columns["roof_class"] = class_column(codes)
        outcome.columns["roof_class_name"] = class_column(codes).map(scheme.name, na_action="ignore")
        if (reach.zones == _REACHED).any():
            outcome.findings.add("rests_on_water" if water else "no_water_zones")
        beyond = np.asarray(cellwise(outside_range, mapped["lift"].on_grid[0]))[reach.zones != OUTSIDE]
        if beyond.any() and self.section.height_ratio is None:
            outcome.findings.add("beyond_formula", share=max(100 * beyond.mean(), 1))

        self.add_surface(outcome, "roof_clearance", mapped["clearance"], unit="m", danger="low", decides=True)
        self.add_surface(outcome, "fracture_height", mapped["height"], unit="m", danger="high")
        lack = mapped["clearance"].apply(lambda each: np.array([-each[0], each[1]]))
        self.add_face_extremes(
            outcome,
            fracture_height_m=mapped["height"].at_risk(reach.rules.risk),
            shortfall_m=lack.at_risk(reach.rules.risk, least=0),
            chance_reached=mapped["chance_reached"],
            caved_height_m=mapped["caved"].at_risk(reach.rules.risk),
            **open_above,
        )

    def protective_layer(self, lift: np.ndarray) -> np.ndarray:
        fixed = self.section.protective_layer
        return self.section.protective_ratio * lift if fixed is None else fixed + 0 * lift

    def wetness_at(self, xy: np.ndarray) -> np.ndarray:
        """1 where the aquifer is weak, 2 where moderate, and 3 where strong or untested."""
        if (water := self.needed("water_bearing")) is None:
            return np.full(len(xy), _WETTEST)
        tested = water.zoned.holes[water.zoned.holes.measured]
        own = dict(sorted(zip(map(tuple, tested.xy), tested.codes, strict=True)))  # the wettest stays
        codes = [own.get(tuple(at), zone) for at, zone in zip(xy, water.zoned.at(xy), strict=True)]
        return np.minimum(levels_of(water.zoned, np.array(codes)), _WETTEST).astype(int)

    def _chance_reached(self, rock: Normal, lift: Normal, law: Law, tails: Tails) -> np.ndarray:
        """The clearance has these tails, given the mined thickness. That is integrated over, as H jumps."""
        shift = rock.covariance(lift) / np.maximum(lift.std, _ROUNDING_M)
        rest, chance = np.maximum(rock.std**2 - shift**2, _ROUNDING_M**4), np.zeros(len(shift))
        for score, weight in lift_nodes(lift.mean, lift.std):
            height = law(mined := lift.mean + score * lift.std)
            lack = height + self.protective_layer(mined) - rock.mean - score * shift
            chance += weight * tails.cdf(
                (lack - _ROUNDING_M) / np.sqrt(rest + (self.fractures.error * height) ** 2)
            )
        return chance.clip(0, 1)


def _without_formula_error(quantity: Normal) -> Normal:
    return replace(quantity, slopes={key: each for key, each in quantity.slopes.items() if key != _FORMULA})


def _crossed(reach: Zoning, water: Zoning | None, scheme: Scheme) -> Zoning:
    """The two maps laid over each other, which is never safer than their joint chances would give."""

    def joint(chances: np.ndarray, of_water: Any = None) -> np.ndarray:
        wetter = np.ones((_WETTEST, *chances.shape[1:]), np.float32)
        for level in range(1, _WETTEST) if water else ():
            wetter[level] = np.nan_to_num(of_water[levels > level].sum(axis=0) + 0 * of_water[0], nan=1)
        return class_chances(chances[1] * wetter)

    reached, levels = reach.zones == _REACHED, np.array(water.scheme.levels if water else ())
    wetness = np.minimum(levels_of(water), _WETTEST) if water else np.uint8(_WETTEST)
    unsure = water.hatched | (water.zones == NOT_ASSESSED) if water else True
    parts, codes = [reach], [[0, 1, 1 + _WETTEST]]
    if water:
        parts.append(water)
        codes.append([1 + _WETTEST, *(1 + np.minimum(levels, _WETTEST)).tolist()])
    return reach.composed(
        parts,
        codes,
        worst_governs=False,
        scheme=scheme,
        zones=np.where(reached, 1 + wetness, reach.zones),
        probabilities=cellwise(joint, *(each.probabilities for each in (reach, water) if each)),
        hatched=reach.hatched | (reached & unsure),
    )
