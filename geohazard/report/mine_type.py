"""The words for a mine's hydrogeological type, and for the drainage that goes with it."""

import pandas as pd

from geohazard.geology.inflow import pump_capacities, sump_volume
from geohazard.hazards.mine_type import Typing
from geohazard.report.chapter import Chapter, Listing
from geohazard.terms.text import N_, _, listing

_TYPES = (N_("simple type"), N_("medium type"), N_("complex type"), N_("very complex type"))
_ROWS = {
    "unit_inflow": N_("Greatest unit inflow (L/(s·m))"),
    "normal_inflow": N_("Normal inflow of the mine (m³/h)"),
    "greatest_inflow": N_("Greatest inflow of the mine (m³/h)"),
    "inrush_flow": N_("Greatest inrush (m³/h)"),
    "recharge": N_("Recharge of the aquifers"),
    "old_water": N_("Water in old workings"),
    "mining_effect": N_("Inrushes that affect mining"),
    "control_work": N_("Water control work"),
}
_JUDGED = {
    "recharge": (N_("poor recharge"), N_("moderate recharge"), N_("good recharge"), N_("very good recharge")),
    "old_water": (N_("no such water"), N_("all known"), N_("partly known"), N_("not known")),
    "mining_effect": (N_("no effect"), N_("rare"), N_("at times"), N_("frequent")),
    "control_work": (N_("simple work"), N_("easy work"), N_("fairly hard work"), N_("hard work")),
}
_COMPLEX = 3


def describe_type(chapter: Chapter, typing: Typing) -> list[tuple[None, str, str]]:
    """Fill a chapter, and return the measures with their articles."""
    values, name = typing.values, _(_TYPES[typing.type - 1])
    governing, missing = (
        listing(_(_ROWS[row]) for row in values[k]) for k in ("governing_rows", "rows_not_given")
    )
    chapter.findings.append(_("The mine is of the {type}, by: {rows}.").format(type=name, rows=governing))
    if missing and typing.type < len(_TYPES):
        chapter.caveats.append(
            _("These rows are not given, and could make it worse: {rows}.").format(rows=missing)
        )
    chapter.method.append(_("The worst row of table 2-1 of the 2018 rules decides."))
    rows = [
        (
            _(_ROWS[row]),
            None if not each else _(_JUDGED[row][each - 1]) if row in _JUDGED else f"{typing.given[row]:.4g}",
            _(_TYPES[each - 1]) if each else _("not given"),
            each == typing.type,
        )
        for row, each in typing.types.items()
    ]
    labels = {"row": _("Criterion"), "value": _("Value"), "type": _("Mine type"), "governs": _("Governs")}
    chapter.listings["type"] = Listing(
        _("Hydrogeological type"), pd.DataFrame(rows, columns=list(labels)), labels
    )
    measures = []
    if normal := typing.given["normal_inflow"]:
        duty, standby = pump_capacities(normal, typing.given["greatest_inflow"] or normal)
        pumps = _("Provide duty pumps for {duty:,.0f} m³/h, and standby pumps for {standby:,.0f} m³/h.")
        measures.append((None, pumps.format(duty=duty, standby=standby), "106"))
        sump = _("Provide a main sump of {volume:,.0f} m³, and keep half of it empty.")
        measures.append((None, sump.format(volume=sump_volume(normal)), "108"))
    if typing.type >= _COMPLEX:
        doors = _("Provide flood doors, or separate submersible pumps for the greatest inflow.")
        measures.append((None, doors, "96"))
    return measures
