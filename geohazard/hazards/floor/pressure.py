"""The water pressure on the aquiclude, from whichever pressures and levels the holes record."""

import numpy as np

from geohazard.geology import floor
from geohazard.hazards.field import Field
from geohazard.hazards.hazard import Hazard
from geohazard.hazards.mine import first_known
from geohazard.hazards.sites import Greatest, Sites
from geohazard.spatial.normal import Normal
from geohazard.terms.text import _

_ROUNDING_MPA = 0.01


def tolerance(pressure: np.ndarray) -> np.ndarray:
    """How far a water level may miss a recorded pressure, in MPa, and still agree with it."""
    return np.maximum(0.1, 0.05 * pressure)


class Pressure:
    """Kriges the aquiclude, and either the pressure or the ``level`` and the ``seam`` that give it.

    ``recorded`` marks the holes with a thickness or a water, and ``at_holes`` is each hole's own pressure.
    """

    def __init__(self, check: Hazard) -> None:
        numbers, self.gradient = check.mine.numbers, check.section.water_gradient
        self._thickness, collar = numbers("aquiclude_thickness"), numbers("collar_elevation")
        self._seam = check.mine.seam_floor
        self._level = np.fmax(numbers("water_level"), collar - numbers("water_depth"))
        self._gauged = numbers("water_pressure")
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

    def _choose_water(self, check: Hazard) -> None:
        """Where a hole has both, the higher counts. Levels that are mostly lower are another aquifer's."""
        excess = self._pressure_of_levels() - self._gauged
        differ = np.abs(excess) > tolerance(self._gauged)
        lower = (differ & (excess < 0)).sum() > np.isfinite(excess).sum() / 2
        if foreign := lower and check.mine.can_krige(self._gauged):
            self._level = np.full(len(excess), np.nan)
        else:
            self._gauged = np.where(excess > _ROUNDING_MPA, np.nan, self._gauged)
        check.findings.add_holes("other_aquifer" if foreign else "level_differs", check.mine.names[differ])

    def _krige_water(self, check: Hazard) -> None:
        mine, gradient = check.mine, self.gradient
        gauged = ~np.isnan(self._gauged)
        levelled = ~np.isnan(self._level)
        has_seam = mine.can_krige(self._seam)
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
