"""What a study may hold, how its data are read, and which assessments they allow. Nothing is fitted."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from geohazard.declarations.inspect import Inspect
from geohazard.declarations.kinds import INPUT_KINDS, Kind, Option
from geohazard.declarations.mine import EVERY_HAZARD, FieldOptions, Section
from geohazard.errors import GeohazardWarning, InputError
from geohazard.hazards.hazard import Hazard
from geohazard.study.editing import Content, section_options
from geohazard.study.file import read_study, top_options
from geohazard.study.plan import Entry, Study
from geohazard.study.reading import MineReader
from geohazard.study.run import assessment_of
from geohazard.tasks.job import run_task
from geohazard.tasks.registry import all_tasks, describe_option
from geohazard.terms.plain import plain
from geohazard.terms.questions import asking, take_questions
from geohazard.terms.text import LANGUAGES, _, listing, use_language
from geohazard.terms.vocabulary import load_vocabulary


def describe_study() -> dict[str, Any]:
    """The declarations of the top settings, the sections and a field, in the current language."""

    def described(key: str, option: Option) -> dict[str, Any]:
        labels = []
        for language in LANGUAGES:
            with use_language(language):
                labels.append(_(option.label))
        return describe_option(option) | {"name": key, "names": labels}

    def section(name: str, kind: type[Section]) -> dict[str, Any]:
        own = (
            task for task in all_tasks() if [c for c in task.__mro__ if Section in c.__bases__][:1] == [kind]
        )
        options = [
            described(
                key, option if key in kind.options() or key == "name" else replace(option, advanced=True)
            )
            for key, option in section_options(kind).items()
        ]
        return {
            "name": name,
            "title": _(kind.heading),
            "help": next((_(task.help) for task in own), ""),
            "options": options,
            "repeatable": kind.needs != EVERY_HAZARD and not kind.whole_seam,
        }

    return {
        "top": [described(key, option) for key, option in top_options().items()],
        "sections": [section(name, kind) for name, kind in Section.kinds().items()],
        "field": [described(key, option) for key, option in FieldOptions.options().items()],
    }


def survey(content: Content) -> dict[str, Any]:
    """``allowed`` are the sections to run unless told otherwise. ``lacking`` says what others need.

    ``implied`` are those that run in any case.
    """
    found: dict[str, Any] = {
        "allowed": [],
        "implied": [],
        "hazards": [],
        "lacking": {},
        "problem": "",
        "questions": [],
    }
    with warnings.catch_warnings(action="ignore", category=GeohazardWarning):
        try:
            study = _with_every_section(content, found["lacking"])
            found |= _columns(study)
            with asking(study.mine.answers):
                try:
                    _check_sections(study, found)
                finally:
                    found["questions"] += plain(take_questions())
        except InputError as error:
            found["questions"] += plain(getattr(error, "questions", []))
            # The error may follow from a reading that was only assumed.
            found["problem"] = "" if any(not each["optional"] for each in found["questions"]) else str(error)
    return found | {"questions": list({each["id"]: each for each in found["questions"]}.values())}


def _with_every_section(content: Content, lacking: dict[str, str]) -> Study:
    """But for those whose settings are not enough, which go into ``lacking``."""
    kinds = Section.kinds()
    kept = {key: value for key, value in content.items() if key not in (*kinds, "fields")}
    study = read_study(kept | {"floor": [{}]}, Path())
    for name in sorted(kinds, key=lambda name: name == "logs"):
        tables, options = content.get(name) or [{}], kinds[name].options().values()
        if missing := [_(each.label) for each in options if each.required and each.name not in tables[0]]:
            lacking[name] = _needs(missing)
            continue
        try:
            study = read_study(kept | {name: tables}, Path())
            kept[name] = tables
        except InputError as error:
            lacking[name] = str(error)
    return study


def _columns(study: Study) -> dict[str, Any]:
    shared = {name: getattr(study.mine, name, None) for name in Inspect.options() if name != "output"}
    read = run_task(Inspect.from_values(shared)).values
    for column in read["columns"]:
        span = "" if column["minimum"] is None else f"{column['minimum']:.8g} … {column['maximum']:.8g}"
        column["values"] = f"{span} {column['unit']}".strip() if span else listing(column["examples"])
    terms = load_vocabulary(study.mine.vocabulary).terms.values()
    labels = {term.key: _(term.label) for term in terms if term.role != "log"}
    return {
        "columns": read["columns"],
        "terms": dict(sorted(labels.items(), key=lambda pair: pair[1].casefold())),
        "named": study.mine.columns or {},
        "notes": read["problems"] + read["notes"],
        "questions": read["questions"] + read["assumptions"],
    }


def _check_sections(study: Study, found: dict[str, Any]) -> None:
    reader, lacking = MineReader(study, lambda _path: None), found["lacking"]
    labels = {key: _(term.label) for key, term in reader.points.table.vocabulary.terms.items()}
    labels = {key: _(option.label) for key, option in top_options().items()} | labels
    for entry in study.entries:
        names = {key: _(option.label) for key, option in entry.section.options().items()} | labels
        is_hazard = issubclass(assessment_of(entry), Hazard)
        found["hazards"] += [entry.kind] * is_hazard
        try:
            if missing := assessment_of(entry).lacking(reader.mine(entry), entry.section):
                lacking[entry.kind] = _needs([names.get(key, key) for key in missing])
                continue
        except InputError as error:
            # A fault in the data must stop the run. Leaving the hazard out would give a safer map.
            lacking[entry.kind] = "" if str(error) in lacking.values() else str(error)
        if is_hazard or any(_is_input(entry, each) for each in entry.section.options().values()):
            found["allowed"].append(entry.kind)
    given = {key for key, value in vars(study.mine).items() if value is not None}
    for name, kind in Section.kinds().items():
        if given.intersection(kind.implied_by):
            found["implied"].append(name)
        elif kind.implied_by:
            lacking[name] = _("Needs a layer of faults, old workings or other structures.")


def _is_input(entry: Entry, option: Option) -> bool:
    return option.kind in INPUT_KINDS | {Kind.FILES} and getattr(entry.section, option.name) is not None


def _needs(names: list[str]) -> str:
    return _("Needs: {names}.").format(names=listing(names))
