"""The chapter on a seam's combined hazard, or on the worst of the maps that a one-step task made."""

import pandas as pd

from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.report.wording import area_unit, titled
from geohazard.terms.schemes import HAZARD
from geohazard.terms.text import N_, _, listing

_DISAGREEMENTS = {
    "rule": N_("The rule gives a high hazard and the model does not; the rule stands"),
    "model": N_("The model gives a high hazard and the rule does not; the model's warning stands"),
}


class Chapter(HazardChapter):
    def name(self) -> str:
        return _("Combined hazard") if self.key.startswith("combined") else _("The worst of these maps alone")

    def write(self) -> None:
        parts, layers = [self.others[each.key] for each in self.assessment.needs], self.outcome.layers
        shared = list(self.caption.alerts)
        for part in parts:
            own = [line for line in part.caption.alerts if line not in [*shared, *self.caption.alerts]]
            self.caption.alerts += [titled(part.title, line) for line in own]
        self.say(Say.NOTE, _("Components: {names}."), names=listing((each.title for each in parts), most=20))
        rows = [
            (part.title, part.outcome.zoned.scheme.label(code), HAZARD.name(level))
            for part in parts
            for code, level in enumerate(part.outcome.zoned.scheme.levels, 1)
        ]
        labels = {"component": _("Component"), "zone": _("Zone"), "level": _("Hazard level")}
        self.add_table(
            "levels",
            _("Hazard level of each zone"),
            pd.DataFrame(rows, columns=list(labels)),
            False,
            **labels,
        )
        self.method.append(
            _(
                "The levels are a convention. The probabilities of the combined hazard take the components "
                "as independent. The chance that some component is worse than shown can be higher than the "
                "accepted risk, which holds for each one alone."
            )
        )
        if (causes := self.outcome.tables.get("face_causes")) is not None:
            faces = self.outcome.tables["faces"]
            causes = causes.set_axis([each.title for each in parts], axis=1)
            worst = causes.eq(causes.max(axis=1).clip(2), axis=0).to_numpy()
            faces["governed_by"] = [listing(causes.columns[row]) or None for row in worst]
        kinds = [each.assessment.kind for each in parts]
        if "known_water" in kinds and not self.key.startswith("combined"):
            # A one-step task shows its own map first, which must not pass for the verdict.
            alone = _("KNOWN WATER IS NOT ZONED HERE: see the map '{title}', on which the faces are judged.")
            for part in (each for each in parts if each.assessment.kind != "known_water"):
                part.say(Say.ALERT, alone, title=self.title)
        if "governing" in layers:
            self._add_governing(layers["governing"])
        if "disagreement" in layers:
            self._add_disagreement(layers["disagreement"])

    def _add_governing(self, ground: pd.DataFrame) -> None:
        ground = ground.assign(name=[self.others[key].title for key in ground["component"]])
        unit, size = area_unit(self.mine.boundary.area)
        if areas := [f"{row.name} {row.area_m2 / size:,.2f} {unit}" for row in ground.itertuples()]:
            self.say(
                Say.FINDING | Say.NOTE,
                _("Above the lowest level, these govern: {areas}."),
                areas=listing(areas, most=20),
            )
            title = self.marked(_("The hazard that governs"))
            self.layers["governing"] = (
                ground,
                {"title": title, "label_field": "name", "outline": True, "visible": False},
            )

    def _add_disagreement(self, places: pd.DataFrame) -> None:
        unit, size = area_unit(self.mine.boundary.area)
        for higher, kind in _DISAGREEMENTS.items():
            areas = places["area_m2"][places["disagreement"] == higher]
            text = _("{kind}: {area:,.2f} {unit}, in {count} places.")
            self.say(Say.FINDING, text, kind=_(kind), area=areas.sum() / size, unit=unit, count=len(areas))
        places = places.assign(disagreement=[_(_DISAGREEMENTS[each]) for each in places["disagreement"]])
        title = self.marked(_("Where the model and the rule disagree"))
        self.add_table(
            "disagreement",
            title,
            places.drop(columns="geometry"),
            disagreement=_("Disagreement"),
            easting=_("Easting (m)"),
            northing=_("Northing (m)"),
            area_m2=_("Area (m²)"),
            faces=_("Working faces"),
            boreholes=_("Boreholes"),
        )
        if len(places):
            self.layers["disagreement"] = places, {"title": title, "visible": False}
