"""Turn tables of layers into one log for each hole, from the top down."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geohazard.geology.logs.order import BOTTOM_UP, TOP_DOWN, Listing, directions, is_overturned, stack
from geohazard.geology.logs.strata import DEPTH_TOLERANCE, Flaw, Log, Problem, Stratum, name_key
from geohazard.io.logs.collars import hole_dips
from geohazard.io.logs.depths import layer_depths
from geohazard.io.logs.layout import DEPTH_KEYS, hole_names
from geohazard.io.table import Table
from geohazard.terms.rocks import RockTable
from geohazard.terms.text import _, listing

_COUNTED_UPWARD = re.compile(
    r"下[到至而往向]上|bottom.?(?:up|to)|from.(?:the.)?(?:bottom|base)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class _Part:
    """The layers of one hole that one table gives."""

    table: Table
    log: Log
    listed: Listing
    has_depths: bool


def read_logs(
    tables: Iterable[Table], rocks: RockTable, order: str | None = None, holes: Collection[str] = ()
) -> dict[str, Log]:
    """The logs by `name_key`. `holes` are names to look for in a sheet's title or a file's name.

    `order` says which way the rows run where they give thicknesses only.
    """
    logs: dict[str, Log] = {}
    parts: dict[str, list[_Part]] = defaultdict(list)
    for table in tables:
        strata = _strata(table, rocks)
        names = hole_names(table, strata, holes)
        keys = pd.Series(names).map({name: name_key(name) for name in set(names)})
        groups = keys.groupby(keys, sort=False).indices
        tops, bottoms = (depths.tolist() for depths in layer_depths(table, strata, groups.values()))
        collars, dips, numbers = _collars(table), hole_dips(table, in_log=True), _numbers(table)
        has_depths = any(table.candidates(key) for key in DEPTH_KEYS[:2])
        counted_upward = bool(_COUNTED_UPWARD.search(table.find("serial") or ""))
        for key, rows in groups.items():
            log = logs.setdefault(key, Log(names[rows[0]], from_collar=has_depths))
            log.collar = float(np.fmax.reduce(collars[rows], initial=log.collar))
            log.dip = next((dip for dip in dips[rows] if not math.isnan(dip)), log.dip)
            layers = [Stratum(tops[row], bottoms[row], *strata[row][2:]) for row in rows]
            if has_depths:
                layers.sort(key=lambda stratum: (stratum.top, stratum.bottom))
            numbering = int(np.sign(np.nan_to_num(numbers[rows[-1]] - numbers[rows[0]])))
            part = _Part(table, log, Listing(layers, numbering, counted_upward), has_depths)
            if _is_new(part, parts[key]):
                parts[key].append(part)
    _place([part for each in parts.values() for part in each], order)
    # Where other logs begin with soil, one that begins in rock is an outcrop.
    at_surface = any(log.strata[0].group == "cover" for log in logs.values())
    for key, log in logs.items():
        log.from_collar |= at_surface
        _check(log, parts[key][0].table)
    return logs


def _strata(table: Table, rocks: RockTable) -> list[Stratum]:
    """One for each row, as yet without depths."""
    descriptions = [text or "" for text in table.labels("rock")]
    named = {text: (rocks.rock(text), rocks.weathering_in(text)) for text in set(descriptions)}
    degrees = _degrees(
        table, rocks, np.array([getattr(named[text][0], "group", "") for text in descriptions])
    )
    labels = [table.labels(header) for header in table.candidates("unit_name", loose=True)]
    units = [tuple(filter(None, row)) for row in zip(*labels, strict=True)] or [()] * len(table)
    cores, trues = (table.values(key).tolist() for key in ("core_recovery", "true_thickness"))
    rows = zip(descriptions, degrees, cores, units, trues, strict=True)
    return [
        Stratum(0, 0, text, named[text][0], named[text][1] if degree is None else degree, core, unit, true)
        for text, degree, core, unit, true in rows
    ]


def _degrees(table: Table, rocks: RockTable, groups: np.ndarray) -> list[float | None]:
    """ISRM's grades begin with I for fresh rock, and the degrees of Chinese logs with I for weathered."""
    if (header := table.find("weathering")) is None:
        return [None] * len(table)
    texts = table.labels(header)
    written = set(texts) - {None}
    grades = {text: grade for text in written if (grade := rocks.grade(text)) is not None}
    numerals = {text for text in grades if not text[0].isdigit()}
    is_isrm = any(grades[text] > 3 or text[0] in "Ww" for text in numerals)
    # Plain numbers are scores, unless they leave nothing fresh even at the seam.
    seam_is_one = any(grades.get(text) == 1 for text in texts[groups == "coal"])
    has_fresh = any(rocks.weathering(text) == 0 for text in written)
    if not is_isrm and not has_fresh and (numerals or (seam_is_one and all(texts[groups != "cover"]))):
        choices = {"isrm": _("Fresh, as ISRM grades it"), "weak": _("Weakly weathered")}
        cause = _("Is rock of the first grade fresh, or weakly weathered?")
        is_isrm = table.ask(("log_grades",), cause, choices, column=header) == "isrm"
    scores = {text: rocks.weathering(text) for text in written}
    if is_isrm:
        scores |= {text: min(grade - 1, 3) for text, grade in grades.items()}
    if (unknown := np.array([text is not None and scores[text] is None for text in texts])).any():
        table.refuse(
            unknown,
            _(
                "This is not a degree of weathering. Write weak, moderate, strong or fresh, or add the word "
                "to 'rocks'."
            ),
            header,
        )
    return [scores.get(text) for text in texts]


def _collars(table: Table) -> np.ndarray:
    """In a log, a plain 'elevation' is the layer's and not the collar's."""
    heading = table.heading("collar_elevation") if table.find("collar_elevation") else None
    return table.numbers("collar_elevation") if heading and not heading.loose else np.full(len(table), np.nan)


def _numbers(table: Table) -> np.ndarray:
    if (serial := table.find("serial")) is None:
        return np.full(len(table), np.nan)
    return pd.to_numeric(table.frame[serial], errors="coerce").to_numpy(float)


def _is_new(part: _Part, earlier: list[_Part]) -> bool:
    """A hole may go on in another table, if depths show where. A copy of its log is read once."""
    layers = part.listed.layers
    for other in earlier:
        mine, theirs = (
            [(s.description, round(s.thickness, 2)) for s in p.listed.layers] for p in (part, other)
        )
        if theirs in (mine, mine[::-1]):
            part.table.note(
                _("This log is given twice, and is read once."), f"{part.table.source} ({part.log.hole})"
            )
            return False
        shared = min(layers[-1].bottom, other.listed.layers[-1].bottom) - max(
            layers[0].top, other.listed.layers[0].top
        )
        if not (part.has_depths and other.has_depths) or shared > DEPTH_TOLERANCE:
            raise part.table.source.error(
                _(
                    "The log of {hole} is given twice, here and in {other}, and the two differ. Leave one "
                    "out, or give each hole its own name."
                ).format(hole=part.log.hole, other=other.table.source)
            )
    return True


def _place(parts: list[_Part], order: str | None) -> None:
    """Give each log its layers from the top down, and ask where nothing shows which way is up."""
    stacked = [part for part in parts if not part.has_depths]
    upright = [part.listed.layers for part in parts if part.has_depths]
    found = dict(zip(stacked, directions([part.listed for part in stacked], upright, order), strict=True))
    doubts: dict[object, list[_Part]] = defaultdict(list)
    for part, (direction, conflict) in found.items():
        if direction is None:
            numbering = ("unnumbered", "numbers_rise", "numbers_fall")[part.listed.numbering]
            doubts[part.log.hole if conflict else numbering].append(part)
    choices = {TOP_DOWN: _("The first row is the top"), BOTTOM_UP: _("The first row is the bottom")}
    for about, alike in doubts.items():
        cause = (
            _("The signs disagree: the log of {holes} may run from the top down or from the bottom up.")
            if found[alike[0]][1]
            else _(
                "Nothing shows whether the log of {holes} runs from the top down or from the bottom up. "
                "Set 'order' to top-down or bottom-up, or add a column of depths."
            )
        ).format(holes=listing(part.log.hole for part in alike))
        found |= dict.fromkeys(alike, (alike[0].table.ask(("log_order", about), cause, choices), False))
    for part in parts:
        layers = part.listed.layers
        part.log.strata += layers if part.has_depths else stack(layers, str(found[part][0]))
        part.log.strata.sort(key=lambda stratum: stratum.top)


def _check(log: Log, table: Table) -> None:
    """Soil lies on top: it is no hole's last layer, and lies under no seam."""
    last = log.strata[-1]
    if math.isnan(last.bottom):
        log.strata[-1] = last._replace(bottom=last.top)
        log.problems.append(Problem(log.hole, Flaw.OPEN_END, last.top, last.top, last.description))
    first_coal = next((stratum.top for stratum in log.strata if stratum.group == "coal"), math.inf)
    buried = next((s for s in log.strata if s.is_topsoil and s.top > first_coal), None)
    if buried or is_overturned(log.strata):
        soil = buried or last
        cause = _(
            "In {hole}, '{soil}' lies under rock at {depth:.1f} m. Correct the log if it is upside down, "
            "is pasted twice, or runs on into another hole."
        ).format(hole=log.hole, soil=soil.description, depth=soil.top)
        table.ask(("log_soil", log.hole), cause, {"right": _("The log is right")})
