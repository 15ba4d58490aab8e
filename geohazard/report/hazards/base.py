"""What every section's chapter shares: how findings become sentences, and what comes with any zoning."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import Flag, auto
from functools import partial
from importlib import import_module
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from geohazard.declarations.mine import Section
from geohazard.errors import DataWarning, ExtrapolationWarning, NoSkillWarning
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.field import label_of
from geohazard.report.chapter import Chapter, Listing, Plot
from geohazard.report.maps.overlays import Features, Overlays
from geohazard.report.maps.plots import surface_sheet, zonings_sheet
from geohazard.report.wording import area_listing, area_sentence
from geohazard.report.workings import (
    face_listing,
    judged_zones,
    overlays_of,
    record_listing,
    record_sentences,
)
from geohazard.spatial.cellwise import thinned
from geohazard.spatial.validation import SurfaceValidation
from geohazard.terms.notices import SURFACE_WITHOUT_SKILL, Caption
from geohazard.terms.text import N_, _, listing

_NOTABLE_CORRELATION = 0.1
_details: WeakKeyDictionary[Any, list[Chapter]] = WeakKeyDictionary()


class Say(Flag):
    """Where a sentence goes: into a part of the chapter, onto the maps, or out as a warning."""

    FINDING = auto()
    METHOD = auto()
    TRUST = auto()
    CAVEAT = auto()
    NOTE = auto()
    ALERT = auto()
    DATA_WARNING = auto()
    EXTRAPOLATION_WARNING = auto()


Words = Mapping[str, tuple[Say, str]]
_WORDS: Words = {
    "faulted": (
        Say.METHOD,
        N_("These surfaces jump at the faults, and carry the doubt about how far: {quantities}."),
    ),
    "thrown": (Say.METHOD, N_("The seam is moved by each fault's throw, unless the holes contradict it.")),
    "wild": (
        Say.CAVEAT,
        N_(
            "These holes differ wildly from their neighbours, so check them: {holes}. They are left out of "
            "the variogram, but the surface passes through them."
        ),
    ),
    "one_input_scored": (
        Say.CAVEAT | Say.NOTE,
        N_("Too few holes have every input, so the scores are those of one input alone: {quantity}."),
    ),
}


class HazardChapter(Chapter):
    """A subclass has the ``words`` for each kind of finding, and adds more in ``write``."""

    heading: ClassVar[str] = ""
    """Where it differs from that of its section."""
    words: ClassVar[Words] = {}
    surface_titles: ClassVar[Mapping[str, str]] = {}

    def __init__(
        self, outcome: Outcome, label: str, subtitle: str, others: Mapping[str, "HazardChapter"]
    ) -> None:
        super().__init__(key=outcome.key, title="")
        self.outcome, self.assessment, self.label, self.others = outcome, outcome.assessment, label, others
        self.mine = self.assessment.mine
        self.section = self.assessment.section
        self.title = self.marked(self.name())
        self.caption = Caption(self.title, subtitle, synthetic=self.assessment.synthetic)
        self.overlays = overlays_of(self.mine.workings)
        self.maps: dict[str, Plot] = {}
        self.layers: dict[str, tuple[pd.DataFrame, dict[str, Any]]] = {}
        """Each with the fields of its ``Layer``."""
        if names := self.mine.mixed_aquifers:
            self.say(Say.ALERT, _("SEVERAL AQUIFERS: this map mixes the holes of {names}."), names=names)
        if names := [label_of(key) for key in self.mine.assumed if key in getattr(self.section, "reads", ())]:
            text = _(
                "ASSUMED VALUES: at some or all holes these are constants, and not measurements: {names}."
            )
            self.say(Say.ALERT, text, names=names)
        self.write()
        for kind, figures in (self.assessment.findings | outcome.findings).items():
            if where_and_text := {**_WORDS, **self.words}.get(kind):
                self.say(where_and_text[0], _(where_and_text[1]), **figures)
        if outcome.zoning:
            self._add_zoning()

    def name(self) -> str:
        return _(self.heading or Section.kinds()[self.assessment.kind].heading)

    def write(self) -> None:
        """Add what the findings do not say."""

    def draw(self) -> None:
        """Add the maps besides the zoning's, now that the caption and the overlays are complete."""

    def overlaid(self, other: "HazardChapter") -> Overlays:
        """Another chapter's overlays, with what this one draws on its maps."""
        return other.overlays

    def add_to_verdicts(self, faces: pd.DataFrame) -> None:
        """Add what this chapter has to say of each face to the verdicts of its seam."""

    @classmethod
    def details_of(cls, assessment: Any) -> list[Chapter]:
        """Parts that cost time, and are made only for a report. The first is merged into this chapter."""
        return []

    def details(self) -> list[Chapter]:
        return _details.get(self.assessment) or self.details_of(self.assessment)

    def marked(self, text: str) -> str:
        """The text with the name of this chapter's seam or aquifer, in a study of several."""
        return _("{text} ({name})").format(text=text, name=self.label) if self.label else text

    def say(self, where: Say, text: str, **figures: Any) -> None:
        lists = {name: listing(each) for name, each in figures.items() if np.ndim(each)}
        text = text.format(**figures | lists) if figures else text
        parts = self.findings, self.method, self.trust, self.caveats, self.caption.notes, self.caption.alerts
        for place, lines in zip(Say, parts, strict=False):
            lines += [text] * (place in where)
        if where & (Say.DATA_WARNING | Say.EXTRAPOLATION_WARNING):
            category = DataWarning if Say.DATA_WARNING in where else ExtrapolationWarning
            warnings.warn(f"{self.title}: {text}", category, stacklevel=2)

    def summary(self) -> list[str]:
        areas = [area_sentence(self.outcome.zoning)] if self.outcome.zoning else []
        return [self.title, *(f"  {line}" for line in [*areas, *self.findings, *self.trust, *self.caveats])]

    def surface_title(self, key: str, with_unit: bool = True) -> str:
        title, unit = self.marked(self.surface_name(key)), self.outcome.surfaces[key].unit
        return f"{title} ({unit})" if unit and with_unit else title

    def surface_name(self, key: str) -> str:
        return _(self.surface_titles[key])

    def add_table(
        self, key: str, title: str, frame: pd.DataFrame, whole: bool = False, **labels: str
    ) -> None:
        self.listings[key] = Listing(title, frame, labels, whole)

    def add_holes(self, title: str, rows: np.ndarray, order: dict[str, Any], **labels: str) -> None:
        """A table of some holes, in the ``order`` of these keywords of ``sort_values``."""
        frame = pd.DataFrame({"borehole": self.mine.names, **self.outcome.columns})[rows].sort_values(**order)
        self.add_table("holes", title, frame, False, borehole=_("Borehole"), **labels)

    def add_extremes(self, **labels: str) -> None:
        if (frame := self.outcome.tables.get("extremes")) is not None:
            title = _("The greatest values in each working face")
            self.add_table("extremes", title, frame, True, face=_("Working face"), **labels)

    def face_extremes(self) -> Iterable[tuple[dict[str, Any], int]]:
        """Each face's greatest values, and the zone that it is judged to be in."""
        if (extremes := self.outcome.tables.get("extremes")) is None:
            return ()
        return zip(extremes.to_dict("records"), judged_zones(self.outcome.tables["faces"]), strict=True)

    def add_measures(self, rows: Iterable[tuple[str | None, ...]]) -> None:
        """Each is a face or None for the mine, a sentence, its articles, and perhaps its ``general`` form."""
        labels = {"face": _("Working face"), "measure": _("Measure"), "article": _("Article")}
        full = [
            (face, self.marked(str(text)), article, self.marked(str((general or [text])[0])))
            for face, text, article, *general in rows
        ]
        if len(frame := pd.DataFrame(full, columns=[*labels, "general"]).drop_duplicates(ignore_index=True)):
            self.add_table("measures", _("Measures that follow from the 2018 rules"), frame, False, **labels)

    def add_map(self, key: str, notes: list[str], falling: bool = False) -> None:
        """A sheet of one of the surfaces, unless that is the same everywhere."""
        surface, mine = self.outcome.surfaces[key].surface, self.mine
        values = thinned(surface.gaussian_mean)
        if np.fmax.reduce(values, None) - np.fmin.reduce(values, None) > 1e-3:
            notes = [*notes, _("Dotted ground is not assessed. It is not safe ground.")]
            caption = replace(self.caption, title=self.surface_title(key), notes=notes)
            self.maps[key.removeprefix(f"{self.assessment.kind}_")] = surface_sheet(
                surface, mine.boundary, self.outcome.zoned.holes, caption, mine.crs, self.overlays, falling
            )

    def add_skill(self, verdict: str | None = None) -> None:
        """How far the surface can be trusted, and how its fields were kriged."""
        hazard, scores = self.assessment, self.assessment.validation
        verdict = verdict or (
            str(scores) if scores else _("Too few holes are measured to score the surface.")
        )
        self.say(Say.TRUST | Say.NOTE, verdict)
        if not hazard.skilful:
            self.say(Say.ALERT, _(SURFACE_WITHOUT_SKILL))
            warnings.warn(f"{self.title}: {verdict}", NoSkillWarning, stacklevel=2)
        self.plots |= _score_plots(scores)
        for kriging in hazard.krigings:
            self.say(Say.METHOD, _("Variogram: {variogram}."), variogram=kriging.variogram_.describe())
        for key, field in {} if hazard.krigings else hazard.fields.items():
            text = _("{quantity}, kriged from {count} holes. Variogram: {variogram}. {scores}").format(
                quantity=self.field_name(key),
                count=len(field.xy),
                variogram=field.kriging.variogram_.describe(),
                scores=field.validation or "",
            )
            self.method.append(text.strip())
            if guide := getattr(field.kriging, "guide_", None):
                helped = _("It is cokriged with a shallower horizon, which is known at {count} holes.")
                self.method[-1] += " " + helped.format(count=len(guide.data_.samples))
        pairs = {
            pair: r
            for pair, r in hazard.correlations.items()
            if pair[0] < pair[1] and abs(r) >= _NOTABLE_CORRELATION
        }
        if alike := [f"{' – '.join(map(self.field_name, pair))} {r:+.2f}" for pair, r in pairs.items()]:
            note = _("Kriging errors are taken as correlated as they are at held-out holes: {pairs}.")
            self.method.append(note.format(pairs=listing(alike, most=100)))

    def field_name(self, key: str) -> str:
        return label_of(key)

    def _add_zoning(self) -> None:
        tables = self.outcome.tables
        if not self.mine.boundary_given:
            self.say(
                Say.NOTE, _("No boundary was given: the outline is that of the boreholes, with a margin.")
            )
        self.listings = {"areas": area_listing(self.outcome.zoned, self.caption.synthetic)} | self.listings
        if "faces" in tables:
            self.listings["faces"] = face_listing(tables["faces"])
        if "records" in tables:
            self.listings["records"] = record_listing(tables["records"])
            self.caveats += record_sentences(self.outcome.findings)


def alerts_of(chapters: Iterable[HazardChapter]) -> list[str]:
    """The alerts of their maps, each once."""
    return list(dict.fromkeys(line for each in chapters for line in each.caption.all_alerts))


def begin_plots(assessment: Any) -> None:
    """Have the second process draw the report's plots of one assessment, while the next is fitted."""
    _details[assessment] = details = _chapter_for(assessment).details_of(assessment)
    for plots in [_score_plots(getattr(assessment, "validation", None)), *(each.plots for each in details)]:
        for plot in plots.values():
            plot.begin()


def chapters_of(
    outcomes: Mapping[str, Outcome], labels: Mapping[str, str], subtitle: str | None
) -> dict[str, HazardChapter]:
    """Each outcome's chapter, by key."""
    chapters: dict[str, HazardChapter] = {}
    for key, outcome in outcomes.items():
        chapters[key] = _chapter_for(outcome.assessment)(outcome, labels[key], subtitle or "", chapters)
    for chapter in (each for each in chapters.values() if each.outcome.zoning):
        for plan in (each for each in outcomes.values() if "proposed_holes" in each.layers):
            if {chapter.outcome, *chapter.assessment.needs} & set(plan.assessment.needs):
                holes = plan.layers["proposed_holes"]
                proposed = Features(holes["geometry"].to_numpy(), holes["borehole"].to_numpy(object))
                chapter.overlays = replace(chapter.overlays, proposed_holes=proposed)
        for other in chapters.values():
            chapter.overlays = other.overlaid(chapter)
        zoning = {"": chapter.outcome.zoned}
        # Scores stay in the report and the raster's record. A sheet's warnings say where they are poor.
        brief = replace(
            chapter.caption, notes=[note for note in chapter.caption.notes if note not in chapter.trust]
        )
        chapter.maps["zones"] = zonings_sheet(zoning, brief, chapter.mine.crs, chapter.overlays)
        chapter.draw()
    return chapters


def _chapter_for(assessment: Any) -> type[HazardChapter]:
    """The class ``Chapter`` of the module named for its section."""
    return import_module(f"{__package__}.{assessment.kind}").Chapter


def _score_plots(scores: Any) -> dict[str, Plot]:
    if not (isinstance(scores, SurfaceValidation) and np.isfinite(scores.rmse)):
        return {}
    return {"validation": Plot(_("The surface at held-out holes"), partial(_draw_scores, scores))}


def _draw_scores(validation: SurfaceValidation, figure: Any) -> None:
    from geohazard.report.kriging_plots import draw_validation

    draw_validation(figure, validation)
