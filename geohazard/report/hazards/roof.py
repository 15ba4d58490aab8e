"""The chapter on the roof check."""

from collections.abc import Iterator

import numpy as np

from geohazard.geology.roof import LIFT_RANGE, STRENGTH_LABELS
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.report.wording import titled
from geohazard.terms.text import N_, _

_ON_MAP = Say.METHOD | Say.NOTE


class Chapter(HazardChapter):
    heading = N_("Roof: fractures and aquifer")
    surface_titles = {
        "roof_clearance": N_("Clearance to the roof aquifer"),
        "fracture_height": N_("Height of the fractured zone"),
    }
    words = {
        "reached": (
            Say.FINDING,
            N_("There is no clearance to the aquifer at {count} of {total} holes: {holes}."),
        ),
        "no_water_zones": (
            Say.ALERT | Say.CAVEAT | Say.DATA_WARNING,
            N_(
                "NO WATER-BEARING ZONES: wherever the fractures reach the aquifer, the worst class is shown. "
                "They need three or more pump-tested holes and, in a study, a [water_bearing] section."
            ),
        ),
        "calibrated": (
            _ON_MAP,
            N_(
                "Calibrated on {count} measured heights: the fractures rise {factor:.2f} times as high as "
                "stated."
            ),
        ),
        "to_surface": (
            Say.ALERT | Say.FINDING,
            N_("FRACTURES REACH THE SURFACE on {share:.0f} % of the ground: rain and streams can enter."),
        ),
        "unproven": (
            Say.ALERT | Say.CAVEAT | Say.EXTRAPOLATION_WARNING,
            N_(
                "BEYOND THE FORMULA: {share:.0f} % of the ground is not cleared, as the seam there dips "
                "more than 54°, is mined over 15 m thick or lies over 1,000 m deep. Give a measured "
                "'height_ratio'."
            ),
        ),
        "dip_unknown": (Say.METHOD, N_("No dip is given, and the seam is taken to dip less than 54°.")),
        "beyond_formula": (
            _ON_MAP,
            N_("On {share:.0f} % of the ground the mined thickness is outside the usual formula's range."),
        ),
    }

    def write(self) -> None:
        crossing = _(
            "Ground where the fractures and the protective layer reach the aquifer takes its class from the "
            "water-bearing zones. Where those are not assessed, it takes the worst."
        )
        self.say(_ON_MAP, crossing)
        if water := self.assessment.needed("water_bearing"):
            assumed = _("The column '{column}' is taken to describe the aquifer above the seam.")
            self.say(_ON_MAP, assumed, column=water.values["tested_column"])
            theirs = self.others[water.key]
            for alert in theirs.caption.alerts if "rests_on_water" in self.outcome.findings else ():
                if alert not in self.caption.alerts:
                    self.say(Say.ALERT | Say.CAVEAT, titled(theirs.title, alert))
        self._law = self._describe_law()
        self.add_skill()
        height, caved = _("Fractured zone (m)"), _("Caved zone (m)")
        self.add_holes(
            _("The roof at each borehole"),
            self.assessment.recorded,
            {"by": "roof_clearance_m"},
            assessed_roof_thickness_m=_("Rock (m)"),
            mined_thickness_m=_("Mined (m)"),
            fracture_height_m=height,
            caved_height_m=caved,
            protective_layer_m=_("Protective layer (m)"),
            roof_clearance_m=_("Clearance (m)"),
            roof_class_name=_("Zone"),
        )
        reached = _("Chance of reaching the aquifer")
        self.add_extremes(
            fracture_height_m=height,
            caved_height_m=caved,
            shortfall_m=_("Lack of clearance (m)"),
            chance_reached=reached,
            chance_to_surface=_("Chance of reaching the surface"),
        )
        self.add_measures(self._measures())
        self.method.append(_("A face's fractured zone and lack of clearance are those at the accepted risk."))

    def draw(self) -> None:
        note = _("Below zero, the fractures and the protective layer reach the aquifer.")
        self.add_map("roof_clearance", [note, self._law], falling=True)

    def _measures(self) -> Iterator[tuple[str, str, str]]:
        for row, zone in self.face_extremes():
            if zone > 1:
                text = _(
                    "The fractures reach the aquifer: drain or grout it, fill, or limit the mining height."
                )
                yield row["face"], text, "62"
            if zone > 2:
                yield row["face"], _("Measure the caved and fractured zones."), "87"
            if row.get("chance_to_surface", 0) > self.outcome.rules.risk:
                yield (
                    row["face"],
                    _("The fractures reach the surface: fill the cracks and lead water away."),
                    "54",
                )

    def _describe_law(self) -> str:
        """Returns the one line of it that the maps carry."""
        section, fractures = self.section, self.assessment.fractures
        self.method.append(
            _("The mined thickness t is the mining height or, where none is given, the whole seam.")
        )
        if section.height_ratio is not None:
            self.say(_ON_MAP, _("Fractured zone: {ratio:g} × t, as measured."), ratio=section.height_ratio)
        else:
            used = {
                n: _(STRENGTH_LABELS[n]) for n in np.unique(fractures.strength(self.assessment.hole_sites()))
            }
            self.say(_ON_MAP, _("Roof: {names}."), names=list(used.values()))
            formula = _(
                "Fractured zone in {rock}: H = 100 t / ({0:g} t + {1:g}) + {2:g} for t of {low:g} to "
                "{high:g} m. Outside that range, {3:g} t + {4:g} counts where it is higher."
            )
            for number, rock in used.items():
                law, (low, high) = fractures.laws[number], LIFT_RANGE
                self.method.append(formula.format(*law.standard, *law.linear, rock=rock, low=low, high=high))
            self.method.append(
                _("These formulas are taken from publications that quote the 2017 pillar code.")
            )
        error = _("The chances allow for an error of {error:.0f} % in the height, as a standard deviation.")
        self.say(Say.METHOD, error, error=100 * fractures.error)
        fixed = section.protective_layer
        clearance = _("Clearance = rock between seam and aquifer − H − a protective layer of {layer}.")
        self.say(
            Say.METHOD,
            clearance,
            layer=f"{section.protective_ratio:g} t" if fixed is None else f"{fixed:g} m",
        )
        return self.caption.notes[-1]
