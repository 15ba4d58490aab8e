"""The chapter on barrier pillars."""

from dataclasses import replace
from typing import Any

import numpy as np

from geohazard.hazards.known_water import structures
from geohazard.hazards.known_water.pillars import Barrier
from geohazard.hazards.known_water.widths import CONVENTION, LEAST, UNKNOWN_DIP
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.report.maps.overlays import Features, Overlays
from geohazard.terms.text import N_, _, listing

KINDS = {
    structures.FAULT: N_("fault"),
    structures.COLUMN: N_("collapse column"),
    structures.WORKINGS: N_("old workings"),
    structures.HOLE: N_("poorly sealed hole"),
    structures.SURFACE_WATER: N_("surface water"),
    structures.INRUSH: N_("recorded inrush"),
    structures.BOUNDARY: N_("mine boundary"),
}
_FORMULAS = {
    "": N_("no pillar needed"),
    LEAST: N_("the least, 20 m"),
    CONVENTION: N_("a convention"),
    "6-6": N_("figure 6-6"),
}
_UNSTATED = {
    "conducts": N_("whether it conducts"),
    "flooded": N_("whether they are flooded"),
    "treated": N_("whether it was treated"),
    "throw": N_("the throw"),
    "dip": N_("the dip"),
    "pressure": N_("the water level"),
}
_STATE = dict.fromkeys((structures.FAULT, structures.COLUMN), "conducts") | {structures.WORKINGS: "flooded"}
_ASSUMPTION = Say.CAVEAT | Say.METHOD


def label(barrier: Barrier) -> str:
    return f"{_(KINDS[barrier.structure.kind])} {barrier.structure.name}".strip()


def formula_of(barrier: Barrier) -> str:
    name = barrier.sizing.formula
    return _(_FORMULAS[name]) if name in _FORMULAS else _("formula {number}").format(number=name)


def unstated_of(barrier: Barrier) -> str:
    state = _STATE.get(barrier.structure.kind, "treated")
    return listing(_(_UNSTATED[state if each == "wet" else each]) for each in barrier.unstated)


class Chapter(HazardChapter):
    words = {
        "no_pressure": (
            _ASSUMPTION,
            N_("No floor pressure is recorded, so the water is taken to stand at the surface."),
        ),
        "one_pressure": (
            _ASSUMPTION,
            N_("There is no floor check, so the greatest pressure at any hole counts: {pressure:.2f} MPa."),
        ),
        "no_depth": (_ASSUMPTION, N_("The seam is taken to lie {depth:g} m deep. Give 'mining_depth'.")),
        "no_lift": (_ASSUMPTION, N_("The seam is taken to be {lift:g} m thick. Give 'mining_height'.")),
        "no_roof": (
            Say.METHOD,
            N_("There is no roof check: the fractures are those of hard rock, and no roof aquifer counts."),
        ),
    }

    def write(self) -> None:
        self._describe_method()
        if not (barriers := vars(self.outcome)["barriers"]):
            return
        values, table = self.outcome.values, self.outcome.tables["structures"]
        self.say(Say.FINDING, _("The pillars cover {area:,.1f} ha."), area=values["pillar_area_m2"] / 1e4)
        if np.isfinite(values["pillar_coal_t"]):
            self.say(
                Say.FINDING,
                _("They tie up about {coal:,.0f} kt of coal."),
                coal=values["pillar_coal_t"] / 1e3,
            )
        if open_to := [each for each in barriers if each.width_if_stated < each.width - 0.5]:
            text = _("{structure}: stating {what} could take the pillar from {width:.0f} m to {least:.0f} m")
            changes = [
                text.format(structure=label(b), what=unstated_of(b), width=b.width, least=b.width_if_stated)
                for b in open_to
            ]
            said = _("What is not stated is taken at its dangerous value.")
            self.caveats += [said, *(line + _(".") for line in changes[:8])]
        table = table.assign(
            kind=[_(KINDS[each]) for each in table["kind"]],
            formula=list(map(formula_of, barriers)),
            unstated=list(map(unstated_of, barriers)),
            flow_m3_h=[each.structure.flow for each in barriers],
            date=[each.structure.date for each in barriers],
        ).round({"least_width_m": 1, "width_m": 1, "width_if_stated_m": 1, "area_m2": 0, "coal_t": 0})
        title = self.marked(_("Barrier pillars"))
        self.add_table(
            "pillars",
            title,
            table.drop(columns="geometry"),
            kind=_("Structure"),
            name=_("Name"),
            pressure_mpa=_("P (MPa)"),
            inrush_coefficient=_("T less the throw (MPa/m)"),
            least_width_m=_("Width from (m)"),
            width_m=_("Width to (m)"),
            formula=_("Governed by"),
            coal_t=_("Coal (t)"),
            unstated=_("Not stated"),
            width_if_stated_m=_("Least width if stated (m)"),
        )
        look: dict[str, Any] = {"outline": True, "label_field": "name"}
        self.layers["pillars"] = table[table["area_m2"] > 0], look | {"title": title}
        if len(lines := self.outcome.layers["water_lines"]):
            classes = ("probe", _("Probe line"), "#b2182b"), ("warning", _("Warning line"), "#e08214")
            title = self.marked(_("Probe and warning lines"))
            self.layers["water_lines"] = lines, {"title": title, "field": "line", "classes": classes}

    def overlaid(self, other: HazardChapter) -> Overlays:
        own, theirs = {self.outcome, *self.assessment.needs}, {other.outcome, *other.assessment.needs}
        if "pillars" not in self.layers or (self.label and not own & theirs):
            return other.overlays

        def features(frame: Any) -> Features:
            return Features(frame["geometry"].to_numpy(), frame["name"].to_numpy(object))

        pillars, lines = self.outcome.layers["pillars"], self.outcome.layers["water_lines"]
        return replace(
            other.overlays,
            pillars=features(pillars[pillars["kind"] != structures.BOUNDARY]),
            probe_lines=features(lines[lines["line"] == "probe"]),
            warning_lines=features(lines[lines["line"] == "warning"]),
        )

    def _describe_method(self) -> None:
        rule = _(
            "Widths follow appendix 6 of the 2018 water control rules, and are never under 20 m. They take "
            "the pressure on the aquiclude at the accepted risk, with K = {safety_factor:g}, Kp = "
            "{coal_strength:g} MPa, Ts = {critical_coefficient:g} MPa/m and a caving angle of "
            "{caving_angle:g}°. A fault's throw comes off the aquiclude, on both its sides."
        )
        conventions = _(
            "These are conventions, as the rules give no figure: the pillars of collapse columns and "
            "recorded inrushes; a dip of {dip:g}° where none is stated; a fault of up to {small_throw:g} m "
            "counting as tight; a drift of {hole_drift:g} m per metre of a hole; the probe line "
            "{probe_distance:g} m from old workings, and the warning line {warning_distance:g} m beyond it."
        )
        self.method += [text.format(dip=UNKNOWN_DIP, **vars(self.section)) for text in (rule, conventions)]
