"""The chapter on the three zones."""

import pandas as pd

from geohazard.hazards.three_zones import THREE_ZONES
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.report.wording import titled
from geohazard.terms.text import N_, _

# Each reason, and what would lift it.
_REASONS = {
    "over_limit": (
        N_("T is over {forbidden_coefficient:g} MPa/m"),
        N_("lower the water level, or thicken the aquiclude by grouting"),
    ),
    "between_limits": (
        N_("T is over {minable_coefficient:g} MPa/m"),
        N_("explore, then drain or grout the floor until T is within the limit"),
    ),
    "damage_through": (
        N_("floor damage reaches through the aquiclude"),
        N_("grout the floor, or narrow the face"),
    ),
    "floor_unknown": (
        N_("the floor is not assessed"),
        N_("drill to the floor aquifer and observe its level"),
    ),
    "strong_roof": (
        N_("the fractures reach a strong or untested aquifer"),
        N_("test the aquifer, and drain or grout it, or limit the mining height"),
    ),
    "moderate_roof": (
        N_("the fractures reach a moderate aquifer"),
        N_("drain the aquifer ahead, or limit the mining height"),
    ),
    "roof_unknown": (N_("the roof is not assessed"), N_("log the roof, and measure the fractured zone")),
    "pillar": (N_("barrier pillar"), N_("drain or seal the structure, and have the pillar redesigned")),
    "boundary": (N_("pillar at the mine boundary"), N_("nothing: it stays")),
    "water_unknown": (
        N_("the water of a structure or of old workings is not known"),
        N_("establish it by geophysics and drilling"),
    ),
    "probe_line": (N_("within the probe line of old workings"), N_("probe and drain the old workings")),
}
_LEFT_OUT = Say.ALERT | Say.CAVEAT


class Chapter(HazardChapter):
    words = {
        "no_floor": (_LEFT_OUT, N_("FLOOR NOT CHECKED: these zones leave out the water under the seam.")),
        "no_roof": (_LEFT_OUT, N_("ROOF NOT CHECKED: these zones leave out the water above the seam.")),
        "no_workings": (Say.CAVEAT | Say.NOTE, N_("No old workings were given.")),
    }

    def write(self) -> None:
        draft = _("DRAFT for the chief engineer: the thresholds are settings. Check them against the rule.")
        self.say(Say.ALERT | Say.CAVEAT, draft)
        rule = _(
            "The floor is minable up to T = {minable_coefficient:g} MPa/m, or {grouted_coefficient:g} where "
            "grouted, and forbidden above {forbidden_coefficient:g}. Between them it is deferred, unless it "
            "is intact and over {thick_aquiclude:g} m thick."
        )
        self.say(Say.METHOD | Say.NOTE, rule.format(**vars(self.section)))
        self.method.append(
            _(
                "The floor's thresholds come from a damaged copy of the three zones rule of 2022. The zones "
                "of old workings follow article 77 of the 2018 rules. Deferring ground under a moderate "
                "aquifer is a convention. Minable ground still needs the mine's own assessment."
            )
        )
        for need in self.assessment.needs:
            other = self.others[need.key]
            self.caption.alerts += [
                titled(other.title, line) for line in other.caption.alerts if line not in self.caption.alerts
            ]
        pieces = self._worded(self.outcome.layers["zone_reasons"])
        title = self.marked(_("The three zones, with their reasons"))
        look = {"title": title, "field": "zone", "classes": THREE_ZONES.legend()[:-1], "visible": False}
        self.layers["zone_reasons"] = pieces, look
        areas = pieces.groupby(["name", "reason", "remedy"], sort=False, as_index=False)["area_m2"].sum()
        labels = {"reason": _("Reason"), "remedy": _("What would improve it")}
        self.add_table(
            "reasons", title, areas.round(), False, name=_("Zone"), area_m2=_("Area (m²)"), **labels
        )
        if (faces := self.outcome.tables.get("by_face")) is not None:
            faces = self._worded(faces).drop(columns="zone").rename(columns={"name": "zone"})
            named = {"face": _("Working face"), "zone": _("Zone"), "share": _("Share")}
            self.add_table(
                "three_zones", _("The three zones in each working face"), faces, False, **named | labels
            )

    def _worded(self, frame: pd.DataFrame) -> pd.DataFrame:
        def text(reasons: tuple[str, ...], part: int) -> str:
            return _("; ").join(_(_REASONS[each][part]).format(**vars(self.section)) for each in reasons)

        clear = _("no check that was made stands against it")
        return frame.assign(
            name=frame["zone"].map(THREE_ZONES.name),
            reason=[text(each, 0) or clear for each in frame["reasons"]],
            remedy=[text(each, 1) for each in frame["reasons"]],
        ).drop(columns="reasons")
