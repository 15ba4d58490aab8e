"""The water pressure, the aquiclude and the floor damage at every place, from whatever the holes record."""

import re
import warnings
from dataclasses import dataclass, field

import numpy as np
import shapely

from geohazard.declarations.floor import FloorSection
from geohazard.errors import DataWarning, ExtrapolationWarning
from geohazard.geology import floor
from geohazard.spatial.normal import Normal
from geohazard.study.places import Places, first_known
from geohazard.terms.text import N_, _, listing
from geohazard.terms.vocabulary import term

_ELEVATION = re.compile("标高|高程|elev|head", re.IGNORECASE)
_USUAL_DEPTH_M = 300.0
_AGREEMENT_MPA = 0.1
_AGREEMENT_SHARE = 0.05
_FORMULA_KEYS = ("mining_depth", "seam_dip", "face_width")
_DAMAGE_UNKNOWN = N_(
    "FLOOR DAMAGE NOT CHECKED: without {missing}, the map cannot show where mining breaks through the "
    "aquiclude."
)


@dataclass(eq=False)
class FloorInputs:
    """``damage`` is zero where it is unknown. ``recorded`` marks the holes with a thickness or a water."""

    places: Places
    section: FloorSection
    method: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        numbers = self.places.mine.numbers
        self._thickness = numbers("aquiclude_thickness")
        collar, self._depth = numbers("collar_elevation"), numbers("mining_depth")
        self._seam = first_known(numbers("seam_floor_elevation"), collar - self._depth)
        self._level = first_known(numbers("water_level"), collar - numbers("water_depth"))
        self._gauged = numbers("water_pressure")
        self._refuse_depths_as_levels()
        self.aquiclude = self._kriged("aquiclude_thickness", self._thickness)
        self._choose_water()
        self.own_pressure = first_known(self._gauged, self._pressure_of_levels())
        self.recorded = ~np.isnan(first_known(self._thickness, self._gauged, self._level))
        self.pressure = self.places.within_reach(self._pressure())
        self.aquiclude = self.places.within_reach(self.aquiclude)
        damage = self._damage()
        self.damage_known, self.damage = damage is not None, damage or self.places.exact(0)

    def _kriged(self, key: str, values: np.ndarray) -> Normal:
        return self.places.kriged(_(term(key).label), values, key)

    def _pressure_of_levels(self) -> np.ndarray:
        gradient = self.section.water_gradient
        return np.maximum(floor.pressure_from_level(self._level, self._seam, self._thickness, gradient), 0)

    def _refuse_depths_as_levels(self) -> None:
        """Depths to water, read as elevations, would put a whole mine out of pressure."""
        mine = self.places.mine
        header = mine.table.find("water_level")
        stated = "water_level" in (mine.options.columns or {}) or _ELEVATION.search(header or "")
        levels = mine.numbers("water_level")
        known = ~np.isnan(levels + self._seam)
        like_depth = (
            (levels < self._seam) & (levels >= 0) & (levels < first_known(self._depth, _USUAL_DEPTH_M))
        )
        if (
            not stated
            and self.section.water_from != "pressure"
            and known.any()
            and like_depth[known].mean() > 0.5
        ):
            raise mine.table.source.error(
                _(
                    "As elevations, the values of '{header}' put the water below the seam; as depths, above "
                    "it. Say which with the setting 'columns': water_level={header} or "
                    "water_depth={header}."
                ).format(header=header)
            )

    def _choose_water(self) -> None:
        """A table's water level is often that of another aquifer, which shows where a hole has both."""
        mine, nothing = self.places.mine, np.full(len(self._level), np.nan)
        if self.section.water_from == "level":
            self._gauged = nothing
        elif self.section.water_from == "pressure":
            self._level = nothing
        gap = np.abs(self._pressure_of_levels() - self._gauged)
        differ = gap > np.maximum(_AGREEMENT_MPA, _AGREEMENT_SHARE * self._gauged)
        if not differ.any():
            return
        message = _("The water level does not give the recorded pressure at: {holes}. The pressure is used.")
        if differ.sum() > np.isfinite(gap).sum() / 2 and self.places.can_krige(self._gauged):
            self._level = nothing
            message = _(
                "The water level does not give the recorded pressure at most holes ({holes}), so it may be "
                "another aquifer's. Only the pressures are used. To use the levels, set 'water_from'."
            )
        warnings.warn(message.format(holes=listing(mine.names[differ])), DataWarning, stacklevel=2)

    def _pressure(self) -> Normal:
        places, gradient = self.places, self.section.water_gradient
        gauged, levelled = ~np.isnan(self._gauged), ~np.isnan(self._level)
        # A pressure of zero says only that the level is somewhere below.
        implied = floor.level_from_pressure(self._gauged, self._seam, self._thickness, gradient)
        level = np.where(self._gauged == 0, np.fmin(implied, self._level), first_known(implied, self._level))
        convertible = (
            places.can_krige(self._seam) and np.isfinite(level).any() and not np.isnan(implied[gauged]).any()
        )
        # Of pressures alone, krige whichever varies less: the level does, under a seam that dips.
        alone = not levelled.any() and places.can_krige(self._gauged)
        if convertible and not (alone and np.nanstd(self._gauged) / gradient < np.nanstd(level)):
            return self._by_level(level)
        if places.can_krige(self._seam) and levelled.any():
            # Pressures and levels of different holes meet through the kriged seam and aquiclude.
            base = self._kriged("seam_floor_elevation", self._seam) - self.aquiclude
            implied = self._gauged / gradient + base.mean[places.holes]
            return self._by_level(
                first_known(implied, self._level), np.where(gauged, base.std[places.holes], 0)
            )
        if not gauged.any():
            raise places.mine.table.source.error(
                _(
                    "The floor check needs a water pressure, or a water level and the seam's floor elevation "
                    "at three or more holes. Name the columns in 'water_pressure', or in 'water_level' and "
                    "'seam_floor_elevation'."
                )
            )
        if (unused := levelled & np.isnan(self.own_pressure)).any():
            message = _("Without the seam's floor elevation, these water levels are set aside: {holes}.")
            warnings.warn(message.format(holes=listing(places.mine.names[unused])), DataWarning, stacklevel=2)
        self.method.append(_("The pressure is taken as that on the base of the aquiclude, and is kriged."))
        return self._kriged("water_pressure", self.own_pressure)

    def _by_level(self, level: np.ndarray, error: np.ndarray | None = None) -> Normal:
        places, gradient = self.places, self.section.water_gradient
        if places.can_krige(level):
            surface = places.kriged(_(term("water_level").label), level, "water_level", error)
        else:
            surface = places.exact(places.own_first(np.full(places.size, np.nanmax(level)), level))
            alert = _(
                "ONE WATER LEVEL: too few holes have one to krige it, so the highest, {level:.1f} m, stands "
                "for the whole mine, with no allowance for its error."
            )
            self.alerts.append(alert.format(level=np.nanmax(level)))
        self.method.append(
            _(
                "P = {gradient:g} × (water level − seam floor elevation + M), in MPa. A recorded pressure is "
                "turned into a level first. The three are kriged, each from its own holes, so that P and M "
                "share the error of M."
            ).format(gradient=gradient)
        )
        seam = self._kriged("seam_floor_elevation", self._seam)
        return places.with_own(
            floor.pressure_from_level(surface, seam, self.aquiclude, gradient), self._gauged
        )

    def _damage(self) -> Normal | None:
        places = self.places
        measured = places.mine.numbers("floor_damage_depth")
        known = ~np.isnan(measured)
        formula = None if known[~np.isnan(self._thickness)].all() else self._formula(alert=not known.any())
        if not known.any():
            return formula
        base = formula or places.exact(0)
        excess = measured - base.mean[places.holes]
        if places.can_krige(excess):
            label = _("Floor damage beyond the formula") if formula else _(term("floor_damage_depth").label)
            damage = base + places.kriged(label, excess, scored=False)
        else:
            damage = base + np.nanmax(excess, initial=0)
            self.method.append(
                _("Too few damage depths are measured to krige them: the least favourable sets the rest.")
            )
        self.method.append(_("A measured floor damage depth overrides the formula."))
        return places.with_own(damage.at_least(0), measured)

    def _formula(self, alert: bool) -> Normal | None:
        places = self.places
        dip, width = places.face_factor("seam_dip"), places.face_factor("face_width")
        if np.isnan(width).all() and len(faces := places.mine.overlays.faces.shapes):
            width = places.by_face(_widths(faces))
            self.method.append(_("Face widths are measured on the polygons. The widest holds outside them."))
        given = (np.isfinite(each).any() for each in (self._depth, dip, width))
        if missing := [key for key, found in zip(_FORMULA_KEYS, given, strict=True) if not found]:
            if alert:
                self.alerts.append(_(_DAMAGE_UNKNOWN).format(missing=listing(missing)))
                remedy = _("Give them as columns, as attributes of the faces, or in 'constants'.")
                warnings.warn(f"{self.alerts[-1]} {remedy}", DataWarning, stacklevel=2)
            return None
        low, high = floor.DAMAGE_DEPTH_RANGE
        if (outside := (self._depth < low) | (self._depth > high)).any():
            message = _(
                "The floor damage formula was made for depths of {low:g} to {high:g} m, and is stretched at: "
                "{holes}. Give a measured depth if you have one."
            ).format(low=low, high=high, holes=listing(places.mine.names[outside]))
            warnings.warn(message, ExtrapolationWarning, stacklevel=2)
        depth = places.kriged_or_greatest(_(term("mining_depth").label), self._depth, scored=False)
        dip, width = (first_known(each, np.nanmax(each)) for each in (dip, width))
        coefficients = self.section.damage_coefficients
        self.method.append(
            _("Floor damage depth in m = a × depth + b × dip + c × face width + d, with {values}.").format(
                values=listing(
                    f"{name} = {value:g}" for name, value in zip("abcd", coefficients, strict=True)
                )
            )
        )
        mean = floor.damage_depth(depth.mean, dip, width, coefficients)
        return Normal(mean, (depth * coefficients[0]).slopes, places.errors)


def _widths(faces: np.ndarray) -> np.ndarray:
    corners = shapely.get_coordinates(shapely.oriented_envelope(faces)).reshape(-1, 5, 2)
    return np.linalg.norm(np.diff(corners, axis=1), axis=2).min(axis=1).round()
