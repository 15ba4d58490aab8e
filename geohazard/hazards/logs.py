"""From layer logs and collars to one row of factors for each borehole."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from geohazard.declarations.factors import LogOptions
from geohazard.errors import DataWarning, InputError
from geohazard.geology.logs.factors import HoleFactors, Targets, hole_factors, is_bed
from geohazard.geology.logs.strata import Flaw, Log, Problem, name_key
from geohazard.io.logs import log_tables, read_logs
from geohazard.io.logs.collars import attach_collars, collar_names
from geohazard.io.table import Table
from geohazard.terms.notes import merged_notes
from geohazard.terms.rocks import load_rocks
from geohazard.terms.text import N_, _, listing, suggestion
from geohazard.terms.vocabulary import term

FACTOR_KEYS = (
    *("weathered_thickness", "core_recovery", "weathering"),
    *("lithology_index", "surface_elevation", "sand_ratio"),
    *("mining_depth", "seam_thickness", "seam_floor_elevation", "roof_thickness"),
    *("aquiclude_thickness", "sandstone_share", "mudstone_share", "limestone_share"),
)
_REMEDIES = {
    Flaw.UNKNOWN_ROCK: N_("Factors that depend on it are left empty. Correct it, or add it to 'rocks'."),
    Flaw.BROKEN: N_("Only the rock between it and the seam counts as aquiclude or roof."),
    Flaw.NO_SCORE: N_("Give the grain size, or a score in 'rocks'."),
    Flaw.SEVERAL_SEAMS: N_("Give the seam a name of its own in the log."),
}


@dataclass(frozen=True)
class LogFactors:
    """`frame` has the standard header of each factor that any hole has. NaN is unknown."""

    frame: pd.DataFrame
    names: list[str]
    problems: list[Problem]
    notes: list[str]
    """What was set aside or interpreted, and the problems in brief. Each was raised as a warning."""
    synthetic: bool

    def problem_table(self) -> pd.DataFrame:
        rows = [(p.hole, round(p.top, 3), round(p.bottom, 3), _(p.flaw), p.detail) for p in self.problems]
        return pd.DataFrame(rows, columns=["borehole", "top_depth_m", "bottom_depth_m", "problem", "detail"])


@dataclass(frozen=True)
class BoreholeLogs:
    """The logs of a mine, read once, from which the factors of any seam and aquifer follow."""

    logs: dict[str, Log]
    """By `name_key`. Each has its collar elevation, where that is known."""
    names: list[str]
    """The boreholes, row for row with the collars, or without those each logged hole."""
    notes: list[str]
    synthetic: bool

    def log(self, name: str) -> Log | None:
        return self.logs.get(name_key(name))

    def factors(self, targets: Targets) -> LogFactors:
        """One row for each of `names`."""
        if (targets.aquifer or targets.roof_aquifer) and not targets.seam:
            raise InputError(_("An aquifer is measured from a seam: give the setting 'seam' too."))
        holes = {key: _one_hole(log, targets) for key, log in self.logs.items()}
        _refuse_absent_beds(self.logs, holes, targets)
        rows = [holes[key].values if (key := name_key(name)) in holes else {} for name in self.names]
        frame = pd.DataFrame(rows, columns=FACTOR_KEYS, dtype=float).dropna(axis=1, how="all").round(10)
        if frame.columns.empty:
            raise InputError(
                _(
                    "The logs give no factor. Mark the weathered layers in a column 'weathering', or name a "
                    "seam with the setting 'seam'. {problems}"
                ).format(problems=" ".join(_in_brief([p for hole in holes.values() for p in hole.problems])))
            )
        problems = _problems(self.logs, holes)
        for message in (said := _in_brief(problems)):
            warnings.warn(message, DataWarning, stacklevel=2)
        frame = frame.rename(columns=lambda key: term(key).column)
        frame.attrs["synthetic"] = self.synthetic
        return LogFactors(frame, self.names, problems, self.notes + said, self.synthetic)


@merged_notes()
def read_borehole_logs(
    options: LogOptions,
    collars: Table | None,
    *,
    vocabulary: Path | None = None,
    protect: Callable[[Path], object] = lambda path: None,
) -> BoreholeLogs:
    """Read the logs and match them to `collars`. `protect` is told of each file that is read."""
    tables = log_tables(options.logs, options.log_columns, vocabulary)
    for table in tables:
        protect(table.path)
    names = [] if collars is None else collar_names(collars)
    order = None if options.order == "auto" else options.order
    logs = read_logs(tables, load_rocks(options.rocks), order, names)
    earlier = 0 if collars is None else len(collars.notes)
    if collars is not None:
        attach_collars(logs, collars, names)
    notes = [text for table in tables for text in table.notes] + (
        [] if collars is None else collars.notes[earlier:]
    )
    for log in logs.values():
        log.plumb()
    if inclined := [log for log in logs.values() if 0 < log.dip < 89]:
        reach = max(log.strata[-1].bottom / math.tan(math.radians(log.dip)) for log in inclined)
        message = _(
            "These holes are inclined, and their depths and thicknesses are made vertical: {holes}. They are "
            "mapped at their collars, up to {reach:.0f} m from where they end."
        ).format(holes=listing(log.hole for log in inclined), reach=reach)
        warnings.warn(message, DataWarning, stacklevel=2)
        notes.append(message)
    names = names or [log.hole for log in logs.values()]
    return BoreholeLogs(logs, names, _one_for_each_cause(notes), any(table.synthetic for table in tables))


def _one_for_each_cause(notes: list[str]) -> list[str]:
    places: dict[str, list[str]] = defaultdict(list)
    for text in notes:
        place, _colon, cause = text.partition(": ")
        places[cause].append(place)
    return [f"{listing(found, most=4)}: {cause}".removesuffix(": ") for cause, found in places.items()]


def targets_of(options: LogOptions) -> Targets:
    """The beds that these options ask for."""
    return Targets(
        options.seam or (), options.aquifer, options.roof_aquifer, options.siltstone == "sandstone"
    )


def _one_hole(log: Log, targets: Targets) -> HoleFactors:
    if log.dip <= 0:
        return HoleFactors(log.hole, problems=[Problem(log.hole, Flaw.NOT_DOWNWARD, 0, 0)])
    result = hole_factors(log.hole, log.strata, log.collar, targets)
    result.problems += log.problems
    if log.strata[-1].thickness == 0 and log.strata[-1].is_weathered_bedrock:
        # The weathered zone goes on to an unknown depth.
        result.values = {key: value for key, value in result.values.items() if key not in FACTOR_KEYS[:6]}
    if not log.from_collar:
        result.problems.append(Problem(log.hole, Flaw.NO_DATUM, 0, 0))
        for key in ("surface_elevation", "seam_floor_elevation", "mining_depth"):
            result.values.pop(key, None)
    if math.isnan(log.collar) and result.values.keys() & {"surface_elevation", "seam_floor_elevation"}:
        result.problems.append(Problem(log.hole, Flaw.NO_ELEVATION, 0, 0))
    return result


def _problems(logs: dict[str, Log], holes: dict[str, HoleFactors]) -> list[Problem]:
    """Logs that say nothing of weathering at all are not flawed for it."""
    silent = all(stratum.weathering is None for log in logs.values() for stratum in log.strata)
    found = (problem for hole in holes.values() for problem in hole.problems)
    return [problem for problem in found if not (silent and problem.flaw is Flaw.NO_WEATHERING)]


def _refuse_absent_beds(logs: dict[str, Log], holes: dict[str, HoleFactors], targets: Targets) -> None:
    """A name that no log has is a typing slip."""
    strata = [stratum for log in logs.values() for stratum in log.strata]
    absent = [
        name
        for name in (targets.aquifer, targets.roof_aquifer)
        if name and not any(is_bed(stratum, name) for stratum in strata)
    ]
    if targets.seam and all(any(p.flaw is Flaw.NO_SEAM for p in hole.problems) for hole in holes.values()):
        absent.insert(0, targets.seam[0])
    if absent:
        names = dict.fromkeys(label for s in strata for label in (*s.units, s.description) if label)
        missing = _("No log has a layer named '{name}'.").format(name=absent[0])
        raise InputError(f"{missing} {suggestion(absent[0], names)}")
    above = []
    for key, hole in holes.items():
        if "aquiclude_thickness" in hole.values or not targets.aquifer:
            return
        beds = [stratum for stratum in logs[key].strata if is_bed(stratum, targets.aquifer)]
        above.append(bool(beds) and beds[-1].bottom < hole.values.get("mining_depth", 0))
    if any(above):
        raise InputError(
            _("'{name}' lies above the seam. Give it as 'roof_aquifer'.").format(name=targets.aquifer)
        )


def place_of(problem: Problem) -> str:
    """The depths of a problem, and the words of the log there."""
    depths = f"{problem.top:.2f}–{problem.bottom:.2f} m" if problem.bottom else ""
    return f"{depths} '{problem.detail}'" if problem.detail else depths


def _in_brief(problems: list[Problem]) -> list[str]:
    places: dict[Flaw, list[str]] = defaultdict(list)
    for problem in problems:
        places[problem.flaw].append(f"{problem.hole} {place_of(problem)}".strip())
    return [
        f"{_(flaw)}: {listing(found)}. {_(_REMEDIES[flaw]) if flaw in _REMEDIES else ''}".strip()
        for flaw, found in places.items()
    ]
