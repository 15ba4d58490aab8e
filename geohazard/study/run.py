"""Assesses a study: each section after those that it needs, then the combined hazard of each seam."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from geohazard.errors import GeohazardWarning, InputError, SyntheticWarning
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.combined import Combined
from geohazard.hazards.faces import check_workings
from geohazard.hazards.field import Interpolator
from geohazard.hazards.mine import DERIVED, Mine
from geohazard.io.fault_traces import faults_of
from geohazard.report.hazards.base import HazardChapter, begin_plots, chapters_of
from geohazard.results.job import Job, within
from geohazard.spatial.zoning.rule import Rules
from geohazard.study.aquifers import aquifers_in_headers
from geohazard.study.plan import Entry, Study, file_name
from geohazard.study.reading import MineReader
from geohazard.terms.cache import Cache, cache_in
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.questions import asking, stop_if_asked
from geohazard.terms.text import _, current_language, suggestion, use_language

CACHE_FOLDER = "cache"


class AssessedStudy:
    """A study with an outcome and a chapter for each section, by key. Nothing is written.

    ``leads`` are the zonings that give the verdicts, one for each seam, and ``remarks`` the warnings raised.
    A section of the ``optional`` kinds is left out where the data do not allow it. Unless the study is
    ``whole``, the worst of its maps is not called the combined hazard, as other hazards may be missing.
    ``reader`` is that of an earlier assessment with the same holes and settings, but for faces and risk.
    If it is to be ``reported``, the report's plots are begun as the sections are fitted.
    """

    def __init__(
        self,
        study: Study,
        job: Job,
        optional: Collection[str] = (),
        whole: bool = True,
        reader: MineReader | None = None,
        reported: bool = False,
    ) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self.labels: dict[str, str] = {}
        self.of_seam: dict[str, list[Outcome]] = {}
        """The zonings of each lead's seam."""
        self.remarks: list[str] = []
        self.rules, self._job = Rules(study.mine.risk, study.mine.guard_radius, study.mine.reach), job
        job.progress(_("Reading the boreholes"), 0, 1)
        with _noting(self.remarks):
            self.reader = reader.again(study) if reader else MineReader(study, job.protect)
            self.study = self.reader.study = self._possible(study, optional)
            mines: dict[str, Mine] = {}
            for entry in self.study.entries:
                mines[entry.key] = self._mine(entry, mines)
            stop_if_asked()
            self._sections = [(entry.section.reads, mines[entry.key]) for entry in self.study.entries]
            self.holes = self.reader.holes(list(mines.values()))
            for entry in self.study.entries[1:]:
                assessment_of(entry).begin(mines[entry.key], entry.section)
            asked: set[str] = set()
            for entry in self.study.entries:
                self._assess(entry, mines[entry.key], asked)
                if reported:
                    begin_plots(self.outcomes[entry.key].assessment)
            _check_fixed_fields(self.study, asked)
            seams = self.study.seams if any(each.zoning for each in self.outcomes.values()) else []
            self.leads = [self._lead(seam, partial=not whole) for seam in seams]
            self.chapters: dict[str, HazardChapter] = chapters_of(
                self.outcomes, self.labels, study.mine.map_title
            )
        for lead in (each for each in self.leads if "faces" in each.tables):
            for each in self.of_seam[lead.key]:
                self.chapters[each.key].add_to_verdicts(lead.tables["faces"])
        if any(each.assessment.synthetic for each in self.outcomes.values() if each.zoning):
            warnings.warn(_(SYNTHETIC), SyntheticWarning, stacklevel=2)

    @property
    def assessments(self) -> dict[str, Assessment]:
        return {key: outcome.assessment for key, outcome in self.outcomes.items()}

    @property
    def lead_chapters(self) -> list[HazardChapter]:
        return [self.chapters[lead.key] for lead in self.leads]

    @property
    def main(self) -> Outcome:
        """The zoning that the result calls its own: a one-step task's, or else the first lead."""
        kind = getattr(self.study.mine, "section", None)
        own = [each for each in self.outcomes.values() if each.zoning and each.assessment.kind == kind]
        return own[0] if len(own) == 1 else self.leads[0]

    def suffix(self, outcome: Outcome) -> str:
        """What marks an outcome's files and columns in a study of several seams or aquifers."""
        return f"_{file_name(label)}" if (label := self.labels[outcome.key]) else ""

    def _possible(self, study: Study, optional: Collection[str]) -> Study:
        """With a section for each aquifer that the headers name, and without what cannot be made."""
        entries = []
        for entry in study.entries:
            terms, table = entry.section.aquifer_terms, self.reader.points.table
            open_to = terms and not (entry.columns.keys() | (study.mine.columns or {}).keys()) & set(terms)
            aquifers = aquifers_in_headers(table, terms) if open_to and not entry.scope.name else {}
            scopes = [replace(entry.scope, name=name, columns=columns) for name, columns in aquifers.items()]
            for each in [replace(entry, scope=scope) for scope in scopes] or [entry]:
                if (
                    each.kind not in optional
                    or each.section.whole_seam
                    or not assessment_of(each).lacking(self.reader.mine(each), each.section)
                ):
                    entries.append(each)
        if all(each.kind == "logs" for each in entries):
            message = _(
                "No hazard can be assessed. One needs the unit inflow, or the aquiclude's thickness and a "
                "water pressure or level, or the rock below the roof aquifer. 'inspect' shows how the "
                "columns are read."
            )
            raise self.reader.points.table.source.error(message)
        found = ["unsealed_holes"] if self.reader.workings.unsealed_holes else []
        return Study(study.mine, entries, study.language, found)

    def _mine(self, entry: Entry, earlier: dict[str, Mine]) -> Mine:
        """A section of the whole seam has the holes of one that is of an aquifer."""
        theirs = (
            each for each in self.study.entries if each.section.aquifer_terms and each.is_of(entry.seam)
        )
        if entry.section.whole_seam and (other := next((e for e in theirs if e.key in earlier), None)):
            return replace(earlier[other.key], workings=self.reader.workings_of(entry.seam))
        return self.reader.mine(entry)

    def _assess(self, entry: Entry, mine: Mine, asked: set[str]) -> None:
        needs = [self.outcomes[each.key] for each in self.study.needs(entry)]
        for need in needs if len({each.assessment.kind for each in needs}) == len(needs) else ():
            for key, values in need.assessment.derived.items():
                mine = mine.supply(key, need.assessment.mine.values_for(mine, values), DERIVED, need.key)
            for key, values in need.assessment.corrected.items():
                own, values = mine.quantity(key), need.assessment.mine.values_for(mine, values)
                kept = replace(own, values=np.where(np.isnan(values), own.values, np.nan))
                mine = replace(mine, supplied={**mine.supplied, key: kept}).supply(
                    key, values, DERIVED, need.key
                )
        least_reach = self.rules.guard_radius + mine.grid.cell_size
        faults = faults_of(mine.workings.faults, mine.boundary) if mine.workings.faults else None
        interpolator = Interpolator(
            entry.fields, self.rules.reach, least_reach, self._job.progress, asked, faults, self._sections
        )
        self._conclude(assessment_of(entry)(entry.key, mine, entry.section, interpolator, needs), entry.label)

    def _conclude(self, assessment: Assessment, label: str) -> Outcome:
        outcome = self.outcomes[assessment.key] = assessment.conclude(self.rules)
        self.labels[assessment.key] = label
        if outcome.zoning:
            check_workings(outcome)
        return outcome

    def _lead(self, seam: tuple[str, ...], partial: bool) -> Outcome:
        zoned = [self.outcomes[each.key] for each in self.study.entries if each.is_of(seam)]
        zoned = [each for each in zoned if each.zoning]
        parts = [each for each in zoned if each.has_levels]
        label = seam[0] if len(self.study.seams) > 1 else ""
        if partial:
            parts = [each for each in parts if not any(each in other.assessment.needs for other in parts)]
        # Known water alone says too little of a face to lead, where any map rests on the holes.
        mapped = [each for each in parts if len(each.zoned.holes)] or [e for e in zoned if len(e.zoned.holes)]
        lead = (mapped or parts or zoned)[-1]
        if lead in parts and len(parts) >= (1 if label else 2):
            key = "_".join(filter(None, ["worst" if partial else "combined", file_name(label)]))
            mine = replace(parts[0].assessment.mine, workings=self.reader.workings_of(seam))
            lead = self._conclude(Combined(key, mine, None, Interpolator(), parts), label)
        self.of_seam[lead.key] = zoned
        return lead


@contextmanager
def working_on(study: Study, results: Path | None) -> Iterator[Cache]:
    """Within the block, the study's language and answers hold, and the fits in its ``results`` are used."""
    spoken = use_language(study.language or current_language())
    with spoken, asking(study.mine.answers), cache_in(within(results, CACHE_FOLDER)) as cache:
        yield cache


def assessment_of(entry: Entry) -> type[Assessment]:
    module, name = entry.section.assessment.split(":")
    return getattr(import_module(f"geohazard.hazards.{module}"), name)


def _check_fixed_fields(study: Study, kriged: set[str]) -> None:
    for key in (key for entry in study.entries for key in entry.fields if key not in kriged):
        message = _("[fields.{key}]: this study kriges no such quantity.").format(key=key)
        raise InputError(f"{message} {suggestion(key, sorted(kriged))}")


@contextmanager
def _noting(remarks: list[str]) -> Iterator[None]:
    """Keep the warnings for the report, and pass each on once."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", GeohazardWarning)
            yield
    finally:
        for warning in caught:
            if str(warning.message) not in remarks:
                if issubclass(warning.category, GeohazardWarning):
                    remarks.append(str(warning.message))
                warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)
