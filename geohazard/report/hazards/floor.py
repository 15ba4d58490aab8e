"""The chapter on the floor check."""

import math
from collections.abc import Iterator
from typing import Any

from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.terms.text import N_, _


class Chapter(HazardChapter):
    heading = N_("Floor: inrush coefficient")
    surface_titles = {
        "inrush_coefficient": N_("Inrush coefficient"),
        "floor_exceedance": N_("Chance that the limit is exceeded"),
        "floor_drawdown": N_("Drawdown needed"),
        "floor_drawdown_strict": N_("Drawdown needed for the stricter limit"),
        "floor_damage": N_("Floor damage depth"),
    }
    words = {
        "over": (Say.FINDING, N_("Over the limit at {count} of {total} holes: {holes}.")),
        "through": (
            Say.FINDING,
            N_("Floor damage reaches through the aquiclude at {count} of {total} holes: {holes}."),
        ),
        "dry": (Say.FINDING, N_("Not under pressure at {count} of {total} holes: {holes}.")),
        "drawdown": (
            Say.FINDING,
            N_("A drawdown of {metres:.0f} m brings T everywhere within the limit that holds there."),
        ),
        "drawdown_to_limits": (
            Say.FINDING,
            N_(
                "For {strict:g} MPa/m on all ground the drawdown is {to_strict:.0f} m, and for {intact:g} "
                "it is {to_intact:.0f} m."
            ),
        ),
        "roadway_unsafe": (
            Say.FINDING,
            N_("The aquiclude is too thin for a roadway at {count} of {total} holes: {holes}."),
        ),
        "grouted": (
            Say.METHOD | Say.NOTE,
            N_("In grouted ground the higher limit holds, and any grouted thickness is added to M."),
        ),
        "unproven": (
            Say.ALERT | Say.CAVEAT,
            N_(
                "BEYOND THE FORMULA: {share:.0f} % of the ground is not cleared, as the damage formula does "
                "not hold at its depth. Give a measured 'floor_damage_depth'."
            ),
        ),
        "level_differs": (
            Say.DATA_WARNING,
            N_(
                "The water level does not give the recorded pressure at: {holes}. The higher of the two is "
                "used."
            ),
        ),
        "other_aquifer": (
            Say.DATA_WARNING,
            N_(
                "The water level does not give the recorded pressure at most holes ({holes}), so it may be "
                "another aquifer's. Only the pressures are used. To use the levels, set 'water_from'."
            ),
        ),
        "levels_unused": (
            Say.DATA_WARNING,
            N_("Without the seam's floor elevation, these water levels are set aside: {holes}."),
        ),
        "by_pressure": (
            Say.METHOD,
            N_("The pressure is taken as that on the base of the aquiclude, and is kriged."),
        ),
        "by_level": (
            Say.METHOD,
            N_(
                "P = {gradient:g} × (water level − seam floor elevation + M), in MPa. A recorded pressure is "
                "turned into a level first. The three are kriged, each from its own holes, so that P and M "
                "share the error of M."
            ),
        ),
        "one_level": (
            Say.ALERT | Say.CAVEAT,
            N_(
                "ONE WATER LEVEL: too few holes have one to krige it, so the highest, {level:.1f} m, stands "
                "for the whole mine, with no allowance for its error."
            ),
        ),
        "damage_unknown": (
            Say.ALERT | Say.CAVEAT | Say.DATA_WARNING,
            N_(
                "FLOOR DAMAGE NOT CHECKED: without {missing}, the map cannot show where mining breaks "
                "through the aquiclude. Give them as columns, as attributes of the faces, or in "
                "'constants'."
            ),
        ),
        "widths_measured": (
            Say.METHOD,
            N_("Face widths are measured on the polygons. The widest holds outside them."),
        ),
        "formula_stretched": (
            Say.EXTRAPOLATION_WARNING,
            N_(
                "The floor damage formula was made for depths of {low:g} to {high:g} m, and is stretched at: "
                "{holes}. Give a measured depth if you have one."
            ),
        ),
        "damage_formula": (
            Say.METHOD,
            N_("Floor damage depth in m = a × depth + b × dip + c × face width + d, with {values}."),
        ),
        "few_damages": (
            Say.METHOD,
            N_("Too few damage depths are measured to krige them: the least favourable sets the rest."),
        ),
        "damage_measured": (Say.METHOD, N_("A measured floor damage depth overrides the formula.")),
    }

    def write(self) -> None:
        section, on_map = self.section, Say.METHOD | Say.NOTE
        rule = _(
            "T = P / M, water pressure over aquiclude thickness. The limit is {strict:g} MPa/m on a damaged "
            "floor and {intact:g} on an intact one. Very high is over the limit, or damage through the "
            "aquiclude."
        )
        self.say(on_map, rule, strict=section.limits[0], intact=section.limits[1])
        if self.mine.workings.faults:
            near = _("The floor counts as damaged within {distance:g} m of a fault.")
            self.say(on_map, near, distance=section.fault_distance)
        else:
            self.say(on_map, _("No faults were given. Beside a fault, the high zone is over the limit."))
        if section.damaged_ground is not None:
            self.say(on_map, _("The floor counts as damaged within the polygons given."))
        self.method.append(
            _(
                "The drawdown is the fall in water level after which the chance of exceeding the limit is "
                "the accepted risk. It does not mend damage through the aquiclude. T and its limits follow "
                "appendix 5 of the 2018 rules. The damage formula is an empirical one from outside them."
            )
        )
        roadway = _(
            "A roadway's safe thickness and pressure follow formulas 5-1 and 4-1, with a width of "
            "{roadway_width:g} m, a tensile strength of {aquiclude_strength:g} MPa and a unit weight of "
            "{aquiclude_weight:g} MN/m³."
        )
        self.method.append(roadway.format(**vars(section)))
        self.add_skill()
        to_limit = [_("Drawdown to {limit:g} (m)").format(limit=each) for each in section.limits]
        shared: dict[str, Any] = {
            "chance_over_limit": _("Chance over the limit"),
            "drawdown_to_strict_limit_m": to_limit[0],
            "drawdown_to_intact_limit_m": to_limit[1],
            "roadway_safe_thickness_m": _("M for a roadway (m)"),
        }
        self.add_holes(
            _("The floor at each borehole"),
            self.assessment.pressure.recorded,
            {"by": ["floor_class", "assessed_inrush_coefficient"], "ascending": False},
            assessed_pressure_mpa=_("P (MPa)"),
            assessed_aquiclude_m=_("M (m)"),
            assessed_damage_depth_m=_("Damage (m)"),
            assessed_inrush_coefficient=_("T (MPa/m)"),
            coefficient_limit=_("Limit"),
            **shared,
            floor_class_name=_("Zone"),
        )
        through = _("Chance of damage through")
        self.add_extremes(inrush_coefficient=_("T (MPa/m)"), chance_damage_through=through, **shared)
        self.add_measures(self._measures())

    def _measures(self) -> Iterator[tuple[str, ...]]:
        general = _("Lower the water level, or grout the floor, before mining.")
        for row, zone in self.face_extremes():
            if row["drawdown_needed_m"] > 0:
                text = _("Lower the water level by {metres:.0f} m, or grout the floor, before mining.")
                yield row["face"], text.format(metres=math.ceil(row["drawdown_needed_m"])), "72", general
            elif zone == len(self.assessment.scheme):
                yield row["face"], _("Grout the floor, or drain the aquifer, before mining."), "70, 72"
            elif zone > 1:
                yield row["face"], _("Mining above confined water needs approved safety measures."), "71"
            if row["roadway_shortfall_m"] > 0:
                text = _(
                    "The floor may not bear a roadway: probe it by drilling and geophysics before driving."
                )
                yield row["face"], text, "73"

    def draw(self) -> None:
        self.add_map("floor_exceedance", self.caption.notes[:2])
        note = _("After this fall in water level, the chance of exceeding the limit is at most {risk:g} %.")
        self.add_map("floor_drawdown", [note.format(risk=round(100 * self.outcome.rules.risk, 6))])

    def field_name(self, key: str) -> str:
        beyond = key == "floor_damage_depth" and "excess_kriged" in self.assessment.findings
        return _("Floor damage beyond the formula") if beyond else super().field_name(key)
