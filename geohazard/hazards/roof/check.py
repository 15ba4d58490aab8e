"""Whether the fractures reach the aquifer, and how wet it is there."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import ndtr

from geohazard.declarations.roof import RoofSection
from geohazard.geology.roof import STRENGTHS, lift_nodes, outside_range
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, class_column, known_exactly, with_given_levels
from geohazard.hazards.mine import Mine, basis
from geohazard.hazards.roof.fractures import Fractures, Law, MinedThickness, linearised
from geohazard.hazards.sites import Sites
from geohazard.spatial.cellwise import cellwise
from geohazard.spatial.normal import Normal, class_chances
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
_REACHED, _WETTEST = 2, 3
_ROUNDING_M = 1e-9


class Roof(Hazard):
    """Zones the ground as clear or reached, then lays the water-bearing zones over what is reached."""

    section: RoofSection
    scheme = Scheme("", names=("clear", "reached"))
    hole_class, hole_basis, checked_by, deciding_break = "roof_class", "roof_basis", (), 1

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        return [] if mine.has("roof_thickness") else ["roof_thickness"]

    def fit(self) -> None:
        mine, thickness = self.mine, self.mine.numbers("roof_thickness")
        self.recorded, self.crossed_scheme = (
            ~np.isnan(thickness),
            with_given_levels(ROOF, self.section.levels),
        )
        self.fractures = Fractures(mine, self.section, self.recorded)
        self.rock = self.krige("roof_thickness", thickness)
        self.lift = MinedThickness(self)
        at, held = (self.estimate(self.hole_sites(held_out)).quantities for held_out in (False, True))
        clearance, measured = at["clearance"], known_exactly(at["clearance"])
        self.score_formula(clearance, held["clearance"], measured, at["rock"])

        known, reached = np.isfinite(clearance.mean), clearance.mean < -_ROUNDING_M
        self.codes = np.where(known, 1 + reached, 0)
        self.holes = mine.holes(self.recorded, False, self.codes)
        self.findings.add_holes("reached", mine.names[reached & self.recorded], total=self.recorded.sum())
        self.values["holes_reached"] = int((reached & self.recorded).sum())
        self.synthetic |= any(each.assessment.synthetic for each in self.needs)
        self.columns = {
            "assessed_roof_thickness_m": at["rock"].mean,
            "mined_thickness_m": at["lift"].mean,
            "roof_strength": np.array(list(STRENGTHS))[self.fractures.strength(self.hole_sites())],
            "fracture_height_m": at["height"].mean,
            "protective_layer_m": self._protective_layer(at["lift"].mean),
            "roof_clearance_m": clearance.mean,
            "chance_reached": at["chance_reached"],
            "roof_basis": basis(measured, known),
        }

    def estimate(self, sites: Sites) -> Estimate:
        rock, lift = sites.within_reach(sites.quantity(self.rock)), self.lift.at(sites)
        height = self.fractures.law(sites)

        def needed(mined: np.ndarray) -> np.ndarray:
            return height(mined) + self._protective_layer(mined)

        chance = _chance_reached(rock, lift, needed)
        quantities: dict[str, Any] = {
            "rock": rock,
            "lift": lift,
            "height": linearised(height, lift),
            "clearance": rock - linearised(needed, lift),
            "chance_reached": chance,
        }
        return Estimate(class_chances([chance]), rock.std, quantities, quantities["clearance"] * -1)

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        reach, water, scheme = outcome.zoned, self.needed("water_bearing"), self.crossed_scheme
        codes = np.where(self.codes == _REACHED, 1 + self._wetness_at_holes(water), self.codes)
        crossed = _crossed(reach, water.zoned if water else None, scheme)
        outcome.zoning = replace(crossed, holes=self.mine.holes(self.recorded, False, codes))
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
        )

    def _protective_layer(self, lift: np.ndarray) -> np.ndarray:
        fixed = self.section.protective_layer
        return self.section.protective_ratio * lift if fixed is None else fixed + 0 * lift

    def _wetness_at_holes(self, water: Outcome | None) -> Any:
        if water is None:
            return _WETTEST
        tested, xy = water.zoned.holes[water.zoned.holes.measured], self.mine.xy
        own = dict(sorted(zip(map(tuple, tested.xy), tested.codes, strict=True)))  # the wettest stays
        codes = [own.get(tuple(at), zone) for at, zone in zip(xy, water.zoned.at(xy), strict=True)]
        return np.minimum(levels_of(water.zoned, np.array(codes)), _WETTEST).astype(int)


def _chance_reached(rock: Normal, lift: Normal, needed: Law) -> np.ndarray:
    """The rock is normal, given the mined thickness; that is integrated over, as the height jumps with it."""
    shift = rock.covariance(lift) / np.maximum(lift.std, _ROUNDING_M)
    rest = np.maximum(np.sqrt(np.maximum(rock.std**2 - shift**2, 0)), _ROUNDING_M**2)
    chance = np.zeros(len(rest))
    for score, weight in lift_nodes(lift.mean, lift.std):
        lack = needed(lift.mean + score * lift.std) - rock.mean - score * shift
        chance += weight * ndtr((lack - _ROUNDING_M) / rest)
    return chance.clip(0, 1)


def _crossed(reach: Zoning, water: Zoning | None, scheme: Scheme) -> Zoning:
    """The two maps laid over each other, which is never safer than their joint chances would give."""

    def joint(chances: np.ndarray, of_water: Any = None) -> np.ndarray:
        wetter = np.ones((_WETTEST, *chances.shape[1:]), np.float32)
        for level in range(1, _WETTEST) if water else ():
            wetter[level] = np.nan_to_num(of_water[levels > level].sum(axis=0) + 0 * of_water[0], nan=1)
        return class_chances(chances[1] * wetter)

    reached, levels = reach.zones == _REACHED, np.array(water.scheme.levels if water else ())
    wetness = np.minimum(levels_of(water), _WETTEST) if water else np.uint8(_WETTEST)
    unsure = water.vague | (water.zones == NOT_ASSESSED) if water else True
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
        vague=reach.vague | (reached & unsure),
    )
