"""The water pressure on the aquiclude, from whichever pressures and levels the holes record."""

import re

import numpy as np

from geohazard.geology import floor
from geohazard.hazards.field import Field
from geohazard.hazards.hazard import Hazard
from geohazard.hazards.mine import first_known
from geohazard.hazards.sites import Greatest, Sites
from geohazard.spatial.normal import Normal
from geohazard.terms.text import _

_ELEVATION = re.compile("标高|高程|elev|head", re.IGNORECASE)
_USUAL_DEPTH_M = 300.0
_AGREEMENT_MPA = 0.1
_AGREEMENT_SHARE = 0.05


class Pressure:
    """Kriges the aquiclude, and either the pressure or the ``level`` and the ``seam`` that give it.

    ``recorded`` marks the holes with a thickness or a water, and ``at_holes`` is each hole's own pressure.
    """

    def __init__(self, check: Hazard) -> None:
        numbers, self.gradient = check.mine.numbers, check.section.water_gradient
        self._thickness, collar = numbers("aquiclude_thickness"), numbers("collar_elevation")
        self._seam = first_known(numbers("seam_floor_elevation"), collar - numbers("mining_depth"))
        self._level = first_known(numbers("water_level"), collar - numbers("water_depth"))
        self._gauged = numbers("water_pressure")
        self._refuse_depths_as_levels(check)
        self.aquiclude = check.krige("aquiclude_thickness", self._thickness)
        self._choose_water(check)
        self.at_holes = first_known(self._gauged, self._pressure_of_levels())
        self.recorded = ~np.isnan(first_known(self._thickness, self._gauged, self._level))
        self.water: Field | Greatest
        self.seam: Field | None = None
        self._krige_water(check)

    def at(self, sites: Sites) -> tuple[Normal, Normal]:
        """P and M."""
        aquiclude, pressure = sites.quantity(self.aquiclude), sites.quantity(self.water)
        if self.seam:
            pressure = floor.pressure_from_level(
                pressure, sites.quantity(self.seam), aquiclude, self.gradient
            )
            pressure = pressure.replaced(sites.measured(self._gauged))
        return sites.within_reach(pressure), sites.within_reach(aquiclude)

    def _pressure_of_levels(self) -> np.ndarray:
        return np.maximum(
            floor.pressure_from_level(self._level, self._seam, self._thickness, self.gradient), 0
        )

    def _refuse_depths_as_levels(self, check: Hazard) -> None:
        """Depths to water, read as elevations, would put a whole mine out of pressure."""
        mine = check.mine
        header, levels = mine.file.find("water_level"), mine.numbers("water_level")
        stated = "water_level" in mine.named or _ELEVATION.search(header or "")
        known, depth = (
            ~np.isnan(levels + self._seam),
            first_known(mine.numbers("mining_depth"), _USUAL_DEPTH_M),
        )
        like_depth = ((levels < self._seam) & (levels >= 0) & (levels < depth))[known]
        if not stated and check.section.water_from != "pressure" and known.any() and like_depth.mean() > 0.5:
            raise mine.file.source.error(
                _(
                    "As elevations, the values of '{header}' put the water below the seam; as depths, above "
                    "it. Say which with the setting 'columns': water_level={header} or "
                    "water_depth={header}."
                ).format(header=header)
            )

    def _choose_water(self, check: Hazard) -> None:
        """A table's water level is often that of another aquifer, which shows where a hole has both."""
        nothing = np.full(len(self._level), np.nan)
        if check.section.water_from == "level":
            self._gauged = nothing
        elif check.section.water_from == "pressure":
            self._level = nothing
        gap = np.abs(self._pressure_of_levels() - self._gauged)
        differ = gap > np.maximum(_AGREEMENT_MPA, _AGREEMENT_SHARE * self._gauged)
        if mostly := differ.sum() > np.isfinite(gap).sum() / 2 and check.mine.can_krige(self._gauged):
            self._level = nothing
        check.findings.add_holes("other_aquifer" if mostly else "level_differs", check.mine.names[differ])

    def _krige_water(self, check: Hazard) -> None:
        mine, gradient = check.mine, self.gradient
        gauged, levelled, has_seam = (
            ~np.isnan(self._gauged),
            ~np.isnan(self._level),
            mine.can_krige(self._seam),
        )
        # A pressure of zero says only that the level is somewhere below.
        implied = floor.level_from_pressure(self._gauged, self._seam, self._thickness, gradient)
        level = np.where(self._gauged == 0, np.fmin(implied, self._level), first_known(implied, self._level))
        convertible = has_seam and np.isfinite(level).any() and not np.isnan(implied[gauged]).any()
        # Of pressures alone, krige whichever varies less: the level does, under a seam that dips.
        alone = not levelled.any() and mine.can_krige(self._gauged)
        if convertible and not (alone and np.nanstd(self._gauged) / gradient < np.nanstd(level)):
            self._krige_level(check, level)
        elif has_seam and levelled.any():
            # Pressures and levels of different holes meet through the kriged seam and aquiclude.
            seam, holes = check.krige("seam_floor_elevation", self._seam), check.hole_sites()
            base = holes.quantity(seam) - holes.quantity(self.aquiclude)
            level = first_known(self._gauged / gradient + base.mean, self._level)
            self._krige_level(check, level, np.where(gauged, base.std, 0))
        elif gauged.any():
            check.findings.add_holes("levels_unused", mine.names[levelled & np.isnan(self.at_holes)])
            check.findings.add("by_pressure")
            self.water = check.krige("water_pressure", self.at_holes)
        else:
            raise mine.file.source.error(
                _(
                    "The floor check needs a water pressure, or a water level and the seam's floor elevation "
                    "at three or more holes. Name the columns in 'water_pressure', or in 'water_level' and "
                    "'seam_floor_elevation'."
                )
            )

    def _krige_level(self, check: Hazard, level: np.ndarray, error: np.ndarray | None = None) -> None:
        if check.mine.can_krige(level):
            self.water = check.krige("water_level", level, error=error)
        else:
            self.water = Greatest(level)
            check.findings.add("one_level", level=np.nanmax(level))
        check.findings.add("by_level", gradient=self.gradient)
        self.seam = check.krige("seam_floor_elevation", self._seam)
