"""The ground around a seam as elevations with their errors, along any line or at a borehole."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from geohazard.geology.logs.strata import DEPTH_TOLERANCE, Log, Stratum
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.field import Field, Interpolator
from geohazard.hazards.mine import Mine, first_known
from geohazard.hazards.sites import Sites
from geohazard.spatial.normal import Normal
from geohazard.spatial.reach import Reach

AQUIFER_SHOWN = 20.0
"""Metres of an aquifer that are drawn. The checks know its near side only."""
_MOST_BEDS = 8
_LEAST_SHARE = 0.3


class Horizon(NamedTuple):
    """An elevation at each station, NaN where unknown, and its 90 % interval.

    ``kind`` is a group of rocks, or ground, seam, aquifer, roof_aquifer, water, fractured, caved,
    protective or damaged.
    """

    kind: str
    name: str
    middle: np.ndarray
    low: np.ndarray
    high: np.ndarray
    base: np.ndarray | None = None
    """The other side of a bed or a zone."""


class Horizons:
    """Everything but the water and the surface hangs from the seam's floor, and its interval is about that.

    ``datum`` is sea where elevations are known, or else surface, or else seam. ``aquifers`` has
    the name that marks each outcome, if any.
    """

    def __init__(
        self, mine: Mine, interpolator: Interpolator, outcomes: Sequence[Outcome], aquifers: Mapping[str, str]
    ) -> None:
        self._aquifers = aquifers
        self.mine, self.interpolator = mine, interpolator
        self._checks = [each.assessment for each in outcomes if each.assessment.kind in ("floor", "roof")]
        self._depth = mine.numbers("mining_depth")
        collars = [log.collar if log else np.nan for log in self.logs]
        collar = first_known(mine.numbers("collar_elevation"), np.array(collars))
        floor = first_known(mine.numbers("seam_floor_elevation"), collar - self._depth)
        self.datum = "sea" if mine.can_krige(floor) else "surface" if mine.can_krige(self._depth) else "seam"
        if self.datum == "sea":
            self.floor, self.collar = floor, first_known(collar, floor + self._depth)
        elif self.datum == "surface":
            self.floor, self.collar = -self._depth, np.zeros(len(mine))
        elif self._checks:
            self.floor, self.collar = np.zeros(len(mine)), self._depth
        else:
            self.datum, self.floor, self.collar = "sea", floor, collar

    @cached_property
    def logs(self) -> list[Log | None]:
        """Hole for hole."""
        found = [self.mine.logs.log(name) if self.mine.logs else None for name in self.mine.names]
        return [log if log and log.strata else None for log in found]

    @cached_property
    def spacing(self) -> float:
        return Reach.of(self.mine.placed_xy).usual

    @cached_property
    def seam(self) -> Field | float:
        """The seam's floor. A check that kriged it has the one to use."""
        key = "seam_floor_elevation"
        return self._of_checks(key) or self._field(
            key if self.datum == "sea" else "seam_level", self.floor, sketched=False
        )

    def along(self, xy: np.ndarray) -> list[Horizon]:
        """In the order of drawing."""
        sites = Sites(xy)
        surface, floor, thickness, cover = (_at(sites, each) for each in self._frame)
        thickness = np.nan_to_num(thickness.mean).clip(0)
        found = [_horizon("cover", "", cover.at_least(0) * -1 + surface.mean, surface.mean)]
        for (name, group), top, thick in self._beds:
            height = _at(sites, top) + floor.mean
            found.append(_horizon(group, name, height, height.mean - _at(sites, thick).mean.clip(0)))
        for check in self._checks:
            own = Sites(xy, check.correlations)
            found += _checked(
                check,
                self._aquifers[check.key],
                check.estimate(own).quantities,
                _at(own, self.seam),
                thickness,
            )
        found += [_horizon("seam", "", floor, floor.mean + thickness), _horizon("ground", "", surface)]
        return [each for each in found if np.isfinite(each.middle).any()]

    def at_hole(self, hole: int, collar: float) -> list[Horizon]:
        """The checks' zones and water levels at one borehole, whose collar is drawn at this elevation."""
        floor, found = self.floor[hole] - self.collar[hole] + collar, []
        thickness = np.nan_to_num(self.mine.numbers("seam_thickness")[hole])
        for check, sites, quantities in self._at_holes:
            for row in np.flatnonzero(check.mine.names == self.mine.names[hole])[:1]:
                for each in _checked(
                    check, self._aquifers[check.key], quantities, sites.exact(floor), thickness
                ):
                    edges: Any = [edge if edge is None else edge[row : row + 1] for edge in each[2:]]
                    found.append(Horizon(each.kind, each.name, *edges))
        return [each for each in found if np.isfinite(each.middle).all()]

    @cached_property
    def _at_holes(self) -> list[tuple]:
        sites = [check.hole_sites() for check in self._checks]
        return [
            (check, at, check.estimate(at).quantities) for check, at in zip(self._checks, sites, strict=True)
        ]

    @cached_property
    def _frame(self) -> list[Field | float]:
        """The surface, the seam's floor, its thickness, and the thickness of the cover."""
        covers = [
            next((each.top for each in log.strata if each.group != "cover"), np.nan)
            if log and log.from_collar
            else np.nan
            for log in self.logs
        ]
        return [
            self._field("collar_elevation", self.collar),
            self.seam,
            self._of_checks("seam_thickness")
            or self._field("seam_thickness", self.mine.numbers("seam_thickness")),
            self._field("cover_thickness", np.array(covers)) if np.any(np.array(covers) > 0) else np.nan,
        ]

    @cached_property
    def _beds(self) -> list[tuple[tuple[str, str], Field | float, Field | float]]:
        """The other named beds that many logs share: the height of each above the seam, and its thickness."""
        by_hole = [_named_beds(log) if log and log.from_collar else {} for log in self.logs]
        counts = Counter(key for beds in by_hole for key in beds)
        least = max(3, _LEAST_SHARE * sum(map(bool, self.logs)))
        shown = [np.zeros(len(self.mine))] + [
            -check.mine.numbers("aquiclude_thickness")
            for check in self._checks
            if len(check.mine) == len(self.mine)
        ]
        found = []
        for key, count in counts.most_common(_MOST_BEDS + len(shown)):
            top, base = self._depth - np.array([beds.get(key, (np.nan, np.nan)) for beds in by_hole]).T
            known = np.isfinite(top)
            drawn = any(
                (np.abs(edge - other)[known] < DEPTH_TOLERANCE).sum() > known.sum() / 2
                for edge in (top, base)
                for other in shown
            )
            if count >= least and not drawn and self.mine.can_krige(top):
                found.append((key, self._field("bed_height", top), self._field("bed_thickness", top - base)))
        return found[:_MOST_BEDS]

    def _of_checks(self, key: str) -> Field | None:
        return next((check.fields[key] for check in self._checks if key in check.fields), None)

    def _field(self, key: str, values: np.ndarray, sketched: bool = True) -> Field | float:
        """One number where all holes agree, and NaN where too few have a value."""
        known = values[np.isfinite(values)]
        if len(known) and np.ptp(known) < 1e-9:
            return float(known[0])
        if not self.mine.can_krige(values):
            return np.nan
        if sketched:
            return self.interpolator.sketch(self.mine, key, values)
        return self.interpolator.krige(self.mine, key, values, validate=False)


def _at(sites: Sites, source: Field | float) -> Normal:
    return sites.within_reach(sites.quantity(source)) if isinstance(source, Field) else sites.exact(source)


def _horizon(kind: str, name: str, level: Normal, base: np.ndarray | None = None) -> Horizon:
    return Horizon(kind, name, level.mean, level.quantile(0.05), level.quantile(0.95), base)


def _checked(
    check: Any, name: str, quantities: dict, floor: Normal, thickness: np.ndarray
) -> Iterator[Horizon]:
    if check.kind == "floor":
        top = quantities["aquiclude"] * -1 + floor.mean
        yield _horizon("aquifer", name, top, top.mean - AQUIFER_SHOWN)
        head = quantities["pressure"] * (1 / check.section.water_gradient)
        yield _horizon("water", name, floor - quantities["aquiclude"] + head)
        if check.damage.known:
            yield _horizon("damaged", "", quantities["damage"] * -1 + floor.mean, floor.mean)
    else:
        roof = floor.mean + thickness
        base = quantities["rock"] + roof
        yield _horizon("roof_aquifer", name, base, base.mean + AQUIFER_SHOWN)
        needed = (quantities["rock"] - quantities["clearance"]).mean + roof
        yield Horizon("protective", "", needed, needed, needed)
        for kind, key in (("fractured", "height"), ("caved", "caved")):
            if key in quantities:
                yield _horizon(kind, "", quantities[key] + roof, roof)


def _named_beds(log: Log) -> dict[tuple[str, str], tuple[float, float]]:
    """Depths of the top and the base of each seam and named unit, by its name and its main rock."""
    members: dict[str, list[Stratum]] = {}
    for stratum in log.strata:
        numbered = stratum.group == "coal" and any(map(str.isdigit, stratum.description))
        for name in stratum.units or [stratum.description] * numbered:
            members.setdefault(name, []).append(stratum)
    return {
        (name, max(strata, key=lambda each: each.thickness).group or "other"): (
            strata[0].top,
            strata[-1].bottom,
        )
        for name, strata in members.items()
    }
