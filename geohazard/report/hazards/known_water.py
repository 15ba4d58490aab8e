"""The chapter on known water, with the structures at each face and the measures that they call for."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from geohazard.geology.pillars import probe_lead_and_casing
from geohazard.hazards.known_water.pillars import PROBE_LEAD
from geohazard.hazards.known_water.structures import COLUMN, FAULT, HOLE, INRUSH, WORKINGS
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.report.hazards.pillars import KINDS, formula_of, label, unstated_of
from geohazard.terms.text import _, listing

_NEAR_M = 200.0
_NEAREST = 5


class Chapter(HazardChapter):
    def write(self) -> None:
        rule = _(
            "These zones follow from the structures on the plan, and no borehole clears them. A structure "
            "that is not on the plan is not on this map."
        )
        self.say(Say.METHOD | Say.NOTE, rule)
        self.method.append(
            _(
                "Keep watch within the warning line of old workings, in the pillar of a tight structure, "
                "at what was treated, and under water that lies above the fractures."
            )
        )
        pillars = self.others[self.assessment.needs[0].key]
        self.caveats, pillars.caveats = pillars.caveats, []
        if (table := self.outcome.tables.get("structures")) is None:
            return
        table["label"] = table["barrier"].map(label)
        for name, faces in table[table["met"]].groupby("label", sort=False)["face"]:
            self.say(Say.FINDING, _("Faces that meet {structure}: {faces}."), structure=name, faces=faces)
        near = table["met"] | table["watched"] | (table["distance_m"] <= _NEAR_M)
        table = table[near | (table.groupby("row").cumcount() < _NEAREST)]
        barriers = table["barrier"]
        frame = table[["face", "distance_m", "met"]].assign(
            kind=[_(KINDS[each.structure.kind]) for each in barriers],
            name=[each.structure.name for each in barriers],
            pillar_m=[round(each.width, 1) for each in barriers],
            formula=barriers.map(formula_of),
            assumed=barriers.map(unstated_of),
        )
        self.add_table(
            "structures",
            _("Structures at and near each working face"),
            frame,
            face=_("Working face"),
            kind=_("Structure"),
            name=_("Name"),
            distance_m=_("Distance (m)"),
            met=_("Meets it or its pillar"),
            pillar_m=_("Pillar (m)"),
            formula=_("Governed by"),
            assumed=_("Not stated"),
        )
        self.add_measures((row.face, *each) for row in table.itertuples() for each in _measures(row))

    def add_to_verdicts(self, faces: pd.DataFrame) -> None:
        if (table := self.outcome.tables.get("structures")) is None or table["row"].max() + 1 != len(faces):
            return
        faces["at_risk"] |= self.outcome.tables["faces"]["at_risk"]
        others = table[~table["met"]]
        distances = others["label"] + others["distance_m"].map(" {:.0f} m".format).astype(str)
        notes = {
            "structures_met": table[table["met"]].groupby("row")["label"].agg(listing, most=50),
            "structure_distances": distances.groupby(others["row"]).agg(listing, most=12),
        }
        for name, each in notes.items():
            faces[name] = each.astype(object).reindex(faces.index).fillna("")


def _measures(row: Any) -> Iterator[tuple[str, str]]:
    barrier, kind = row.barrier, row.barrier.structure.kind
    figures = {"structure": row.label, "width": barrier.width, "what": unstated_of(barrier)}
    if row.in_pillar:
        text = _("Lay the face out clear of the pillar of {structure}, which is up to {width:.0f} m wide.")
        yield text.format(**figures), "92, 94"
        if barrier.unstated:
            yield (
                _("Establish for {structure}: {what}.").format(**figures),
                "76" if kind == WORKINGS else "38",
            )
    if kind == WORKINGS and row.watched and not barrier.probed.is_empty:
        text = _("Probe toward {structure} from its probe line, at least 30 m ahead, with 10 m of casing.")
        yield text.format(**figures), "38, 42, 48"
    elif not barrier.sizing.threatens.any() or row.distance_m > barrier.width + PROBE_LEAD:
        return
    elif kind in (FAULT, COLUMN):
        lead, casing = probe_lead_and_casing(barrier.sizing.pressure)
        text = _(
            "Probe toward {structure} with three holes or more, over {lead} m ahead and cased for over "
            "{casing} m."
        )
        yield text.format(lead=lead, casing=casing, **figures), "38, 43, 48"
        if barrier.sizing.pressure > 1:
            yield (
                _("Do not probe {structure} from within the coal: its water is over 1 MPa.").format(
                    **figures
                ),
                "43",
            )
    elif kind in (HOLE, INRUSH):
        yield _("Probe and drain before the workings come near {structure}.").format(**figures), "38"
    else:
        yield _("Mining under {structure} needs a design of its own.").format(**figures), "85, 87"
