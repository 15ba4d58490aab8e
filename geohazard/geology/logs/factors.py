"""Factors from a layer log.

The six water-bearing factors are those of "Prediction of the Water-Bearing Properties of Weathered Bedrock
Aquifers Based on Kernel Density Estimator-Bayes Discriminant". Core recovery, weathering and lithology are
means over the weathered bedrock, weighted by thickness (its equations 6 to 8).
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from geohazard.geology.logs.strata import (
    DEPTH_TOLERANCE,
    Flaw,
    Problem,
    Stratum,
    breaks,
    layer_key,
    mentions,
    seam_key,
)

MOST_UNSOUND = 0.05
"""The share of an interval that may be gaps, overlaps or unscored rock before its factors are left empty."""
LEAST_RECORDED = 0.5
"""The share of the weathered bedrock that must have a core recovery, or a degree, for their mean."""
FRESH_BREAK = 20.0
"""Metres of fresh rock that end the weathered zone. Older weathered surfaces lie deeper."""
MOST_PARTING = 3.0
"""Metres of rock between two benches of one seam."""


@dataclass(frozen=True)
class Targets:
    """The beds asked for. Without `roof_aquifer`, the roof aquifer is the weathered bedrock."""

    seam: tuple[str, ...] = ()
    """The names that the seam goes by, the preferred first. A hole takes the first that its log has."""
    aquifer: str | None = None
    roof_aquifer: str | None = None
    siltstone_is_sand: bool = True

    @property
    def sand_groups(self) -> tuple[str, ...]:
        return ("sandstone", "siltstone") if self.siltstone_is_sand else ("sandstone",)

    @property
    def mud_groups(self) -> tuple[str, ...]:
        return ("mudstone",) if self.siltstone_is_sand else ("mudstone", "siltstone")


@dataclass
class HoleFactors:
    """`values` go by term key. A factor that the log cannot give is absent, and `problems` say why."""

    hole: str
    values: dict[str, float] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def report(self, flaw: Flaw, strata: Sequence[Stratum]) -> None:
        self.problems += [Problem(self.hole, flaw, s.top, s.bottom, s.description) for s in strata]

    def report_span(self, flaw: Flaw, strata: Sequence[Stratum]) -> None:
        self.problems.append(Problem(self.hole, flaw, strata[0].top, strata[-1].bottom))

    def is_sound(self, top: float, bottom: float, flaws: tuple[Flaw, ...] = (Flaw.GAP, Flaw.OVERLAP)) -> bool:
        broken = sum(
            max(0, min(p.bottom, bottom) - max(p.top, top)) for p in self.problems if p.flaw in flaws
        )
        return broken <= MOST_UNSOUND * (bottom - top)


def hole_factors(hole: str, strata: Sequence[Stratum], collar: float, targets: Targets) -> HoleFactors:
    """`strata` are sorted by their tops, in metres below the `collar` elevation, which may be NaN."""
    result = HoleFactors(hole, problems=breaks(hole, strata))
    result.report(Flaw.UNKNOWN_ROCK, [stratum for stratum in strata if stratum.rock is None])
    weathered = _weathered_zone(result, strata)
    if weathered and result.is_sound(weathered[0].top, max(stratum.bottom for stratum in weathered)):
        _water_bearing(result, weathered, collar, targets)
    else:
        weathered = []
    # A table of only the seams and aquifers leaves out the rock between them on purpose.
    whole = 2 * sum(problem.flaw is Flaw.GAP for problem in result.problems) < len(strata)
    if targets.seam and (seam := _seam(result, strata, targets.seam)):
        top, floor = seam[0].top, seam[-1].bottom
        coal = [stratum for stratum in seam if stratum.group == "coal"] or seam
        result.values |= {
            "mining_depth": floor,
            "seam_thickness": _thickness(coal) - _excess(coal),
            "seam_floor_elevation": collar - floor,
        }
        if targets.aquifer:
            _floor(result, strata[strata.index(seam[-1]) + 1 :], seam, targets, whole)
        above = strata[: strata.index(seam[0])]
        if targets.roof_aquifer:
            if (base := _base_of_aquifer(above, targets.roof_aquifer)) is not None:
                _roof(result, above, base, top, whole)
            else:
                result.problems.append(Problem(hole, Flaw.NO_AQUIFER, 0, top, targets.roof_aquifer))
        elif weathered and weathered[0].top < floor:
            _roof(result, above, weathered[-1].bottom, top, whole)
    return result


def _roof(result: HoleFactors, above: Sequence[Stratum], base: float, seam_top: float, whole: bool) -> None:
    """The aquifer may end anywhere in a gap below it, so protection begins with the next logged rock."""
    result.report(Flaw.BROKEN, broken := [s for s in above if s.bottom > base and s.is_broken])
    base = max([base, *(stratum.bottom for stratum in broken)])
    sound = [stratum for stratum in above if stratum.bottom > base]
    start = min((stratum.top for stratum in sound), default=seam_top)
    base = start if whole and start > base + DEPTH_TOLERANCE else base
    result.values["roof_thickness"] = max(seam_top - base - _excess(sound), 0)


def _base_of_aquifer(above: Sequence[Stratum], name: str) -> float | None:
    """Logs often name a bed at its first layer only, so unnamed layers of the same rock continue it."""
    last, group = None, None
    for stratum in above:
        adjoins = last is not None and stratum.top <= last.bottom + DEPTH_TOLERANCE
        same = stratum.group == group and group in ("sandstone", "limestone")
        if is_bed(stratum, name) or (adjoins and same and not stratum.units):
            last, group = stratum, stratum.group
        elif adjoins and stratum.is_broken:
            last = stratum
    return None if last is None else last.bottom


def is_bed(stratum: Stratum, name: str) -> bool:
    return _is_named((stratum.description, *stratum.units), name)


@lru_cache(maxsize=4096)
def _is_named(labels: tuple[str, ...], name: str) -> bool:
    return any(mentions(label, name) or layer_key(label) == layer_key(name) for label in labels)


@lru_cache(maxsize=4096)
def _is_seam(labels: tuple[str, ...], name: str) -> bool:
    return any(seam_key(re.split("[:：,，;；。]", label)[0]) == seam_key(name) for label in labels)


def _weathered_zone(result: HoleFactors, strata: Sequence[Stratum]) -> list[Stratum]:
    weathered = [stratum for stratum in strata if stratum.is_weathered_bedrock]
    if weathered and _is_buried(weathered, strata):
        result.report(Flaw.DEEP_WEATHERING, weathered)
        weathered = []
    for count in range(1, len(weathered)):
        start, end = weathered[count - 1].bottom, weathered[count].top
        if (
            end - start > FRESH_BREAK
            and _thickness([s for s in strata if start <= s.top < end]) > FRESH_BREAK
        ):
            result.report(Flaw.DEEP_WEATHERING, weathered[count:])
            return weathered[:count]
    if not weathered:
        bedrock = next((stratum for stratum in strata if stratum.group != "cover"), None)
        if bedrock is not None and bedrock.weathering == 0:
            result.values["weathered_thickness"] = 0.0
        else:
            result.report_span(Flaw.NO_WEATHERING, strata)
    return weathered


def _is_buried(weathered: Sequence[Stratum], strata: Sequence[Stratum]) -> bool:
    """Whether the first weathered rock is oxidised coal or an old land surface, far below the rockhead."""
    above = [s for s in strata if s.top < weathered[0].top and s.group != "cover"]
    in_coal_measures = any(s.group == "coal" or s.weathering == 0 for s in (*above, weathered[0]))
    return in_coal_measures and _thickness(above) > FRESH_BREAK


def _water_bearing(result: HoleFactors, zone: list[Stratum], collar: float, targets: Targets) -> None:
    total = _thickness(zone)
    result.values |= {"weathered_thickness": total, "surface_elevation": collar - zone[0].top}
    if total <= 0:
        return

    def mean(key: str, value: Callable[[Stratum], float], flaw: Flaw, least: float) -> None:
        known = [stratum for stratum in zone if not math.isnan(value(stratum))]
        result.report(flaw, [stratum for stratum in zone if math.isnan(value(stratum))])
        if _thickness(known) >= least * total:
            result.values[key] = sum(value(stratum) * stratum.thickness for stratum in known) / _thickness(
                known
            )

    mean("core_recovery", lambda s: s.recovery, Flaw.NO_RECOVERY, LEAST_RECORDED)
    mean("weathering", lambda s: s.weathering or math.nan, Flaw.NO_DEGREE, LEAST_RECORDED)
    if all(stratum.rock for stratum in zone):
        mean(
            "lithology_index", lambda s: s.rock.score if s.rock else math.nan, Flaw.NO_SCORE, 1 - MOST_UNSOUND
        )
        result.values["sand_ratio"] = _share(zone, targets.sand_groups)


def _seam(result: HoleFactors, strata: Sequence[Stratum], names: Sequence[str]) -> list[Stratum]:
    """The seam under the first of its names that the log has; empty where that is not one bed."""
    seam = next(filter(None, (benches(strata, name) for name in names)), [])
    if not seam:
        result.report_span(Flaw.NO_SEAM, strata)
    elif any(lower.top - upper.bottom > MOST_PARTING for upper, lower in pairwise(seam)):
        result.report(Flaw.SEVERAL_SEAMS, seam)
    elif _thickness(seam) > 0 and result.is_sound(seam[0].top, seam[-1].bottom, (Flaw.OVERLAP,)):
        return seam
    return []


def benches(strata: Sequence[Stratum], name: str) -> list[Stratum]:
    """The coal that carries a seam's name, and any partings that do."""
    numbered = bool(seam_key(name))
    return [
        stratum
        for stratum in strata
        if stratum.group in ("coal", None) or stratum.units
        if _is_seam((stratum.description, *stratum.units), name) or (not numbered and stratum.group == "coal")
    ]


def _floor(
    result: HoleFactors, below: Sequence[Stratum], seam: list[Stratum], targets: Targets, whole: bool
) -> None:
    floor, aquifer = seam[-1].bottom, targets.aquifer or ""
    first = next((count for count, stratum in enumerate(below) if is_bed(stratum, aquifer)), None)
    if first is None:
        result.problems.append(
            Problem(result.hole, Flaw.NO_AQUIFER, floor, (below or seam)[-1].bottom, aquifer)
        )
        return
    # Water may rise through broken ground, so only the rock between it and the seam protects.
    result.report(Flaw.BROKEN, broken := [stratum for stratum in below[:first] if stratum.is_broken])
    first = below.index(broken[0]) if broken else first
    between, base = below[:first], max(below[first].top, floor)
    # The aquifer may begin anywhere in a gap above it, so only logged rock counts as protection.
    if whole:
        base = min(base, max([floor, *(stratum.bottom for stratum in between)]))
    if not result.is_sound(floor, base, (Flaw.OVERLAP,)):
        return
    result.values["aquiclude_thickness"] = max(base - floor - _excess(between), 0)
    if _thickness(between) > 0 and all(stratum.rock for stratum in between) and result.is_sound(floor, base):
        result.values |= {
            "sandstone_share": _share(between, targets.sand_groups),
            "mudstone_share": _share(between, targets.mud_groups),
            "limestone_share": _share(between, ("limestone",)),
        }


def _thickness(strata: Sequence[Stratum]) -> float:
    return sum(stratum.thickness for stratum in strata)


def _excess(strata: Sequence[Stratum]) -> float:
    return sum(stratum.excess for stratum in strata)


def _share(strata: Sequence[Stratum], groups: tuple[str, ...]) -> float:
    return _thickness([stratum for stratum in strata if stratum.group in groups]) / _thickness(strata)
