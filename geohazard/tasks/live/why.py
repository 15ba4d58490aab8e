"""Why a place is zoned as it is, in blocks of text for a reader."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import shapely

from geohazard.errors import GeohazardWarning
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.combined import Combined
from geohazard.hazards.field import label_of
from geohazard.report.hazards.base import HazardChapter
from geohazard.report.hazards.pillars import formula_of, label, unstated_of
from geohazard.spatial.grid import Grid
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Zoning
from geohazard.study.file import top_options
from geohazard.study.run import AssessedStudy
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE
from geohazard.terms.text import _, listing

_HOLES_NAMED = 3
_DRIVERS_NAMED = 5
_STRUCTURES_WITHIN_M = 500


@dataclass
class Block:
    title: str
    lines: list[str] = field(default_factory=list)
    rows: list[tuple[str, ...]] = field(default_factory=list)
    colour: str = ""


class Why:
    """Answers for one assessed study, which keeps what is slow to work out."""

    def __init__(self, study: AssessedStudy) -> None:
        self._study = study
        self._governing: dict[str, np.ndarray] = {}

    def at(self, xy: np.ndarray, within: float) -> list[Block]:
        """A borehole no farther than ``within`` is taken to be the one asked about."""
        study = self._study
        if study.leads[0].zoned.at(xy[None])[0] == OUTSIDE:
            return [Block(_("Outside the mine boundary"))]
        cell, blocks = _cell_at(study.reader.grid, xy), []
        for lead in study.leads:
            governing = self._governor(lead, cell)
            others = [each for each in study.of_seam[lead.key] if each not in (lead, governing)]
            if governing is not lead:
                blocks.append(self._combined(lead, governing, cell, xy))
            blocks += [self._hazard(each, cell, xy) for each in [governing] if each]
            blocks += self._holes(governing if governing and len(governing.zoned.holes) else lead, xy)
            blocks += self._structures(lead, xy)
            blocks += self._drivers(study.of_seam[lead.key], xy, within)
            blocks += [self._hazard(each, cell, xy) for each in others]
        return blocks

    def warm_up(self) -> None:
        """Load the models and their libraries, so that the first click at a hole need not."""
        for outcome in self._study.outcomes.values():
            if getattr(outcome.assessment, "answers", None) is not None:
                _explained(outcome, 0)

    def _governor(self, lead: Outcome, cell: tuple[int, int]) -> Outcome | None:
        if not isinstance(combined := lead.assessment, Combined):
            return lead
        if lead.zoned.zones[cell] >= NOT_ASSESSED:
            return None
        if lead.key not in self._governing:
            self._governing[lead.key] = combined.governing(lead.zoned)
        return combined.needs[self._governing[lead.key][cell]]

    def _combined(
        self, lead: Outcome, governing: Outcome | None, cell: tuple[int, int], xy: np.ndarray
    ) -> Block:
        block, chapters = _zone_block(self._study.chapters[lead.key], cell), self._study.chapters
        if governing:
            block.lines = [_("Governed by: {hazard}.").format(hazard=chapters[governing.key].title)]
        else:
            unknown = (each for each in lead.assessment.needs if each.zoned.zones[cell] >= NOT_ASSESSED)
            names = listing(chapters[each.key].title for each in unknown)
            block.lines = [_("Not assessed here: {hazards}. It is not safe ground.").format(hazards=names)]
        block.lines += _features_at(chapters[lead.key], xy)
        return block

    def _hazard(self, outcome: Outcome, cell: tuple[int, int], xy: np.ndarray) -> Block:
        chapter, zoning = self._study.chapters[outcome.key], outcome.zoned
        block = _zone_block(chapter, cell)
        block.lines += [*chapter.caption.alerts, *_features_at(chapter, xy), *_barriers_at(outcome, xy)]
        if zoning.zones[cell] >= NOT_ASSESSED:
            block.lines.append(_("No borehole is near enough to tell. It is not safe ground."))
            return block
        window = slice(cell[0], cell[0] + 1), slice(cell[1], cell[1] + 1)
        chances = np.asarray(zoning.probabilities[(slice(None), *window)]).ravel()
        if (
            len(zoning.holes)
            and not np.isnan(worse := chances[zoning.zones[cell] :].sum())
            and zoning.zones[cell] < len(chances)
        ):
            block.lines.append(_("Chance that it is worse: {chance}.").format(chance=percent(worse)))
        if chances[zoning.zones[cell] - 1 :].sum() <= zoning.rules.risk and (
            guard := _guarding_hole(zoning, cell, xy)
        ):
            block.lines.append(_("Never safer than the measurement at {hole}, close by.").format(hole=guard))
        if zoning.hatched[cell]:
            block.lines.append(_("The boreholes add little here to the mine-wide shares"))
        for key, mapped in outcome.surfaces.items():
            block.rows += _quantity(chapter.surface_title(key), mapped.surface.part(window))
        terms = outcome.assessment.mine.table.vocabulary.terms
        for key, kriged in getattr(outcome.assessment, "fields", {}).items():
            if key not in outcome.surfaces and kriged.reach.covers(xy[None])[0]:
                unit = terms[key].unit if key in terms else ""
                name = f"{chapter.field_name(key)} ({unit})" if unit else chapter.field_name(key)
                block.rows += _quantity(
                    name, kriged.kriging.tile(zoning.grid.part(window), np.ones((1, 1), bool))
                )
        if block.rows:
            block.rows = [("", _("Estimate"), _("90 % range")), *dict.fromkeys(block.rows)]
        return block

    def _holes(self, outcome: Outcome, xy: np.ndarray) -> Iterator[Block]:
        holes, scheme = outcome.zoned.holes, outcome.zoned.scheme
        distances = np.hypot(*(holes.xy - xy).T)
        rows = [
            (
                str(holes.names[hole]),
                f"{distances[hole]:,.0f} m",
                scheme.name(holes.codes[hole]) if holes.codes[hole] else "",
                _("measured") if holes.measured[hole] else _("predicted"),
            )
            for hole in np.argsort(distances, kind="stable")[:_HOLES_NAMED]
        ]
        if rows:
            yield Block(_("Nearest boreholes"), rows=list(rows))

    def _structures(self, lead: Outcome, xy: np.ndarray) -> Iterator[Block]:
        workings, declared, place = lead.assessment.mine.workings, top_options(), shapely.Point(xy)
        rows = []
        for name in (each.name for each in fields(workings) if each.name in declared and each.name != "plan"):
            layer = getattr(workings, name)
            if layer is None or not len(layer):
                continue
            shapes = layer.geometries if hasattr(layer, "geometries") else shapely.points(layer.xy)
            distances = np.nan_to_num(shapely.distance(shapes, place), nan=np.inf)
            names = layer.names if hasattr(layer, "names") else layer.table.names()
            for near in np.argsort(distances, kind="stable")[:2]:
                if distances[near] <= (0 if name == "faces" else _STRUCTURES_WITHIN_M):
                    rows.append((distances[near], _(declared[name].label), str(names[near])))
        if rows:
            cells = [
                (kind, name, f"{metres:,.0f} m" if metres else _("here"))
                for metres, kind, name in sorted(rows)
            ]
            yield Block(_("Structures and workings nearby"), rows=list(cells))

    def _drivers(self, outcomes: list[Outcome], xy: np.ndarray, within: float) -> Iterator[Block]:
        for outcome in (each for each in outcomes if getattr(each.assessment, "answers", None) is not None):
            mine, title = outcome.assessment.mine, self._study.chapters[outcome.key].title
            distances = np.nan_to_num(np.hypot(*(mine.xy - xy).T), nan=np.inf)
            if distances[hole := int(distances.argmin())] > within or not (
                found := _explained(outcome, hole)
            ):
                continue
            output = found.likeliest[0]
            labels = [each.label for each in outcome.assessment.answers.saved.factors]
            shares = found.values[0, :, output]
            line = _("{output}: the model gives {chance}, against {base} for the average hole.").format(
                output=_(label_of(found.outputs[output])),
                chance=percent(found.predicted[0, output]),
                base=percent(found.base[output]),
            )
            rows = [
                (labels[at], "" if np.isnan(value) else _rounded(value), f"{100 * shares[at]:+.1f} %")
                for at in np.argsort(-np.abs(shares), kind="stable")[:_DRIVERS_NAMED]
                for value in [found.matrix[0, at]]
            ]
            heading = _("{title}: SHAP drivers at {hole}").format(title=title, hole=mine.names[hole])
            yield Block(heading, [line], list(rows))


def percent(chance: float) -> str:
    return "< 1 %" if chance < 0.01 else "> 99 %" if chance > 0.99 else f"{100 * chance:.0f} %"


def colour_of(zoning: Zoning, code: int) -> str:
    colours = {value: colour for value, _name, colour in zoning.scheme.legend()}
    return colours[code] if 0 < code < NOT_ASSESSED else "#c4c4c4"


def _explained(outcome: Outcome, hole: int) -> Any:
    """None where the model has no skill, or the hole no factor."""
    answers = outcome.assessment.answers
    if not answers.saved.skilful or np.isnan(answers.matrix[hole]).all():
        return None
    from geohazard.models.explanation import explain_model

    with warnings.catch_warnings(action="ignore", category=GeohazardWarning):
        row = answers.factors.iloc[[hole]]
        return explain_model(answers.saved.model, row, random_state=outcome.assessment.mine.seed)


def _cell_at(grid: Grid, xy: np.ndarray) -> tuple[int, int]:
    return int((grid.north - xy[1]) // grid.cell_size), int((xy[0] - grid.west) // grid.cell_size)


def _zone_block(chapter: HazardChapter, cell: tuple[int, int]) -> Block:
    zoning = chapter.outcome.zoned
    code = int(zoning.zones[cell])
    title = _("{title}: {zone}").format(title=chapter.title, zone=zoning.scheme.label(code))
    return Block(title, colour=colour_of(zoning, code))


def _guarding_hole(zoning: Zoning, cell: tuple[int, int], xy: np.ndarray) -> str:
    holes = zoning.holes
    near = np.hypot(*(holes.xy - xy).T) <= zoning.rules.guard_radius
    return listing(
        holes.names[near & holes.measured & (holes.codes == zoning.zones[cell]) & (holes.codes > 1)]
    )


def _features_at(chapter: HazardChapter, xy: np.ndarray) -> Iterator[str]:
    """The polygons of a section's own layers that hold the place and give a reason."""
    for frame, look in chapter.layers.values():
        if "reason" in frame:
            reasons = frame["reason"][shapely.intersects_xy(np.asarray(frame["geometry"]), *xy)]
            yield from (
                _("{title}: {zone}").format(title=look["title"], zone=each) for each in reasons.unique()
            )


def _barriers_at(outcome: Outcome, xy: np.ndarray) -> Iterator[str]:
    """The structures whose pillar, probe line or warning line takes in the place, for known water."""
    pillars = outcome.assessment.needed("pillars") if outcome.assessment.kind == "known_water" else None
    for barrier in vars(pillars)["barriers"] if pillars else ():
        if shapely.intersects_xy([barrier.pillar, barrier.probed, barrier.watched], *xy).any():
            line = _("{structure}: its pillar is up to {width:.0f} m wide ({formula}).")
            yield line.format(structure=label(barrier), width=barrier.width, formula=formula_of(barrier))
            if barrier.unstated:
                yield _("Not stated, and so taken at its worst: {what}.").format(what=unstated_of(barrier))


def _quantity(name: str, cell: Surface) -> list[tuple[str, ...]]:
    if np.isnan(estimate := cell.estimate.item()):
        return []
    low, high = (cell.quantile(share).item() for share in (0.05, 0.95))
    return [(name, _rounded(estimate), f"{_rounded(low)} … {_rounded(high)}" if high > low else "")]


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4) + 0.0:.3g}"
