"""How deep mining breaks the floor: measured, or from the formula."""

from dataclasses import replace

import numpy as np
import shapely

from geohazard.geology import floor
from geohazard.hazards.field import Field
from geohazard.hazards.hazard import Hazard
from geohazard.hazards.sites import FaceFactor, Greatest, Sites
from geohazard.spatial.normal import Normal

_OF_FACES = ("seam_dip", "face_width")


class Damage:
    """The formula where its inputs are ``known``, plus the kriged ``excess`` of the measurements over it."""

    def __init__(self, check: Hazard) -> None:
        mine, self.coefficients = check.mine, check.section.damage_coefficients
        self.measured = mine.numbers("floor_damage_depth")
        self.formula: tuple[Field | Greatest, FaceFactor, FaceFactor] | None = None
        self.excess: Field | float = 0.0
        self.out_of_range = False
        known = ~np.isnan(self.measured)
        if not known[~np.isnan(mine.numbers("aquiclude_thickness"))].all():
            self._fit_formula(check, needed=not known.any())
        self.known = bool(self.formula or known.any())
        if known.any():
            excess = self.measured - self._by_formula(check.hole_sites()).mean
            if mine.can_krige(excess):
                self.excess = check.krige("floor_damage_depth", excess, validate=False)
                if self.formula:
                    check.findings.add("excess_kriged")
            else:
                self.excess = float(np.nanmax(excess, initial=0))
                check.findings.add("few_damages")
            check.findings.add("damage_measured")

    def at(self, sites: Sites) -> Normal:
        """Zero where it is unknown."""
        excess = sites.quantity(self.excess) if isinstance(self.excess, Field) else self.excess
        return (self._by_formula(sites) + excess).at_least(0).replaced(sites.measured(self.measured))

    def stretched(self, sites: Sites) -> np.ndarray:
        """Where the depth is outside the formula's range, and no measurement corrects it."""
        if self.formula is None or not (self.out_of_range and np.isnan(self.measured).all()):
            return np.zeros(len(sites), bool)
        depth, (low, high) = sites.quantity(self.formula[0]).mean, floor.DAMAGE_DEPTH_RANGE
        return (depth < low) | (depth > high)

    def _by_formula(self, sites: Sites) -> Normal:
        if self.formula is None:
            return sites.exact(0)
        depth, dip, width = sites.quantity(self.formula[0]), *(each.at(sites) for each in self.formula[1:])
        mean = floor.damage_depth(depth.mean, dip, width, self.coefficients)
        return Normal(mean, (depth * self.coefficients[0]).slopes, sites.errors)

    def _fit_formula(self, check: Hazard, needed: bool) -> None:
        mine = check.mine
        depth, dip, width = mine.numbers("mining_depth"), *(FaceFactor.of(mine, key) for key in _OF_FACES)
        if np.isnan(width.greatest) and len(width.faces):
            width = replace(width, of_faces=_widths(width.faces))
            check.findings.add("widths_measured")
        greatest = np.fmax.reduce(depth), dip.greatest, width.greatest
        if missing := np.array(["mining_depth", *_OF_FACES])[np.isnan(greatest)].tolist():
            if needed:
                check.findings.add("damage_unknown", missing=missing)
            return
        low, high = floor.DAMAGE_DEPTH_RANGE
        check.findings.add_holes(
            "formula_stretched", mine.names[(depth < low) | (depth > high)], low=low, high=high
        )
        self.out_of_range = "formula_stretched" in check.findings
        self.formula = check.krige_or_greatest("mining_depth", depth, validate=False), dip, width
        values = [f"{name} = {value:g}" for name, value in zip("abcd", self.coefficients, strict=True)]
        check.findings.add("damage_formula", values=values)


def _widths(faces: np.ndarray) -> np.ndarray:
    """That of each face's widest part."""
    parts, face = shapely.get_parts(faces, return_index=True)
    corners = shapely.get_coordinates(shapely.oriented_envelope(parts)).reshape(-1, 5, 2)
    widths = np.zeros(len(faces))
    np.maximum.at(widths, face, np.linalg.norm(np.diff(corners, axis=1), axis=2).min(axis=1))
    return widths.round()
