"""Which columns, rows and logs of the boreholes are those of a section's seam and aquifer."""

from dataclasses import replace
from functools import cache
from typing import Any

from geohazard.declarations.mine import Section
from geohazard.geology.logs.factors import Targets
from geohazard.hazards.logs import targets_of
from geohazard.io.table import Table
from geohazard.study.holes.selection import layer_names, same_layer
from geohazard.study.plan import Entry, Study
from geohazard.terms.text import _

_kinds = cache(Section.kinds)
_OF_THE_SEAM = ("seam_floor_elevation", "mining_depth", "seam_thickness", "floor_damage_depth")
_BETWEEN_SEAM_AND_AQUIFER = ("aquiclude_thickness", "roof_thickness")


def meanings(study: Study, file: Table, entry: Entry) -> tuple[Table, list[str]]:
    """The borehole file with the section's columns, and the terms to check in it.

    These are its own, and those of the sections that it may need, whose part it plays without them.
    """
    section, table = entry.section, file.having(file.frame)
    for key, header in _columns(study, file, entry).items():
        table.assign(key, header)
    for key in _of_other_beds(study, file, entry, table):
        table.assign(key, "")
    needed, choices = dict.fromkeys(section.reads), section.column_choices()
    for kind in (_kinds()[name] for name in section.needs if name in _kinds()):
        if not kind.above_seam:
            others = study.partners(entry, kind.section)
            needed |= {key: None for key in kind.reads if len(others) < 2 or key not in kind.aquifer_terms}
            choices |= others[0].section.column_choices() if len(others) == 1 else {}
    for key, header in choices.items():
        heading = table.heading(header) if header else None
        # A flow that is zoned by the user's own breaks is not a unit inflow.
        holds_term = heading.term.key == key if heading else not getattr(section, "breaks", None)
        if not header or holds_term:
            table.assign(key, header)
        if not (header and holds_term):
            needed.pop(key, None)
    return table, list(needed)


def _columns(study: Study, table: Table, entry: Entry) -> dict[str, str]:
    """Those named for its aquifer. A column that is named for another is not recognised for this one."""
    found = (study.partners(entry, kind) for kind in {each.kind: 0 for each in study.entries})
    together = [each[0] for each in found if len(each) == 1 and each[0].kind != entry.kind] + [entry]
    named = {key: header for each in together for key, header in each.columns.items()}
    taken = {
        table.column(header)
        for other in study.entries
        if other not in together
        for key, header in other.columns.items()
        if header and (key in other.section.aquifer_terms or not other.is_of(entry.seam))
    }
    keys = {reading.term.key for header in taken for reading in table.readings(header)}
    for key in sorted(keys - named.keys()):
        if len(left := [header for header in table.candidates(key) if header not in taken]) < 2:
            named[key] = "".join(left)
    return named


def _of_other_beds(study: Study, file: Table, entry: Entry, table: Table) -> list[str]:
    """The terms whose column describes another seam or aquifer. One column cannot describe several."""

    def beds(each: Entry, key: str) -> str:
        seam = next((names[0] for names in study.seams if each.seam and each.is_of(names)), "")
        if key in _OF_THE_SEAM or not (targets := logs_for(study, each)[1]):
            return seam
        aquifer = targets.roof_aquifer if each.section.above_seam else targets.aquifer
        return "/".join(filter(None, [seam, aquifer]))

    foreign = []
    for key in (*_OF_THE_SEAM, *_BETWEEN_SEAM_AND_AQUIFER):
        takers = [each for each in study.entries if key in each.section.reads and beds(each, key)]
        if len({beds(each, key) for each in takers}) > 1:
            takers = [
                each for each in takers if not (key in _columns(study, file, each) or row_labels(file, each))
            ]
        owners = {beds(each, key): beds(each, key) for each in takers}
        if len(owners) > 1 and entry in takers and (header := table.find(key)):
            cause = _("The study has several seams or aquifers. Which does this column describe?")
            choices = owners | {"all": _("All of them"), "none": _("None of them")}
            answer = table.ask(("column_of", header), cause, choices, column=header)
            if answer not in ("all", beds(entry, key)):
                foreign.append(key)
    return foreign


def row_labels(table: Table, entry: Entry) -> dict[str, Any]:
    """The labels of a section's rows: those that it gives, or else its seam's and its aquifer's names."""
    only: dict[str, Any] = dict(entry.scope.only or {})
    given = {table.column(name) for name in only}
    aquifer = () if entry.columns else tuple(filter(None, [entry.scope.name, entry.scope.aquifer]))
    for kind, names in (("seam", entry.seam), ("aquifer", aquifer)):
        for header, labels in layer_names(table, kind).items() if names else ():
            found = tuple(name for name in names if any(same_layer(name, label) for label in labels))
            if found and header not in given:
                only[header] = found if kind == "seam" else found[0]
    return only


def logs_for(study: Study, entry: Entry) -> tuple[Entry, Targets] | tuple[None, None]:
    """The section's logs, and the beds that it asks of them."""
    found = [entry] if entry.kind == "logs" else study.partners(entry, "logs")
    if not found:
        return None, None
    section: Any = found[0].section
    own: dict[str, Any] = {
        "roof_aquifer" if entry.section.above_seam else "aquifer": entry.scope.aquifer,
        # Logs that name no seam are described by the study's first.
        "seam": entry.seam or section.seam or study.seams[0],
    }
    return found[0], replace(targets_of(section), **{key: value for key, value in own.items() if value})
