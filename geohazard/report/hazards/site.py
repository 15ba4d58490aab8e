"""The chapter on where to drill next."""

from functools import partial
from typing import Any

import numpy as np

from geohazard.report.chapter import Plot
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.terms.text import N_, _

_HECTARE = 1e4


class Chapter(HazardChapter):
    words = {
        "no_room": (Say.DATA_WARNING, N_("There is room for only {count} boreholes, {spacing:g} m apart.")),
        "faces_outside": (
            Say.DATA_WARNING,
            N_("{share:.0f} % of the faces lies outside the mapped ground, and gets no new boreholes."),
        ),
    }

    def write(self) -> None:
        holes, served = self.outcome.layers["proposed_holes"], self.assessment.served
        hectares = {
            self.others[key].title: m2.to_numpy() / _HECTARE
            for key, m2 in self.outcome.tables["wrong_m2"].items()
        }
        gain = _(
            "{map}: of {area:,.1f} ha in the faces, {before:,.1f} ha are expected to be wrongly zoned or "
            "are not assessed. The {count} new holes should bring that to {after:,.1f} ha."
        )
        no_fall = _(
            "It need not fall, since the zoning shows any new doubt as danger. The part that is zoned too "
            "safe should go from {before:,.1f} to {after:,.1f} ha."
        )
        area, too_safe = self.outcome.values["planned_m2"] / _HECTARE, self.outcome.tables["too_safe_m2"]
        for (title, wrong), unsafe in zip(hectares.items(), too_safe.to_numpy().T / _HECTARE, strict=True):
            text = gain.format(map=title, area=area, before=wrong[0], after=wrong[-1], count=len(holes))
            if wrong[-1] > wrong[0]:
                text += " " + no_fall.format(before=unsafe[0], after=unsafe[-1])
            self.findings.append(text)
        self.caveats.append(
            _(
                "The gain is an average over what the holes could find. One campaign can gain much more, or "
                "less."
            )
        )
        if weak := [self.others[each.key].title for each in served if not each.assessment.skilful]:
            doubt = _(
                "These maps have no demonstrated skill, so the gain expected of them is doubtful: {names}."
            )
            self.say(Say.CAVEAT, doubt, names=weak)
        self.method.append(
            _(
                "Each hole is taken to be logged and tested for every map served, and the variograms to "
                "stay as they are. The holes are chosen together, to leave the least area whose zone "
                "differs from the truth, and are listed in the order to drill. The table gives the mean "
                "over the maps."
            )
        )
        weighs = _("Ground zoned too safe weighs {cost:g} against 1 for ground zoned too cautiously.")
        self.say(Say.METHOD, weighs, cost=self.section.miss_cost)
        if any(each.assessment.kind == "roof" for each in served):
            self.method.append(_("For the roof, only whether the fractures reach the aquifer counts."))
        self.plots["gain"] = Plot(
            _("Expected wrongly zoned area in the faces"), partial(_draw_gain, hectares)
        )
        title = self.marked(_("Proposed boreholes"))
        self.layers["proposed_holes"] = holes, {"title": title, "label_field": "borehole"}
        self.add_table(
            "holes",
            title,
            holes.drop(columns="geometry"),
            True,
            borehole=_("Borehole"),
            easting=_("Easting (m)"),
            northing=_("Northing (m)"),
            nearest_face=_("Working face"),
            nearest_hole=_("Nearest borehole"),
            nearest_hole_m=_("Distance (m)"),
            gain_m2=_("Expected gain (m²)"),
            wrong_after_m2=_("Still wrongly zoned (m²)"),
        )


def _draw_gain(hectares: dict[str, np.ndarray], figure: Any) -> None:
    axes = figure.subplots()
    for title, wrong in hectares.items():
        axes.plot(wrong, marker="o", markersize=4, label=title)
    axes.set(xlabel=_("Number of new boreholes"), ylabel=_("Area (ha)"), ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right upper", frameon=False)
