"""The independent ways in which faults can displace a field, before its values are seen.

A fault that runs through the area, or closes a block with others, offsets whole blocks. One that ends inside
displaces the ground around it, most at its middle and not at all at its tips. The jump may also vary along
a long fault, and a block between several faults may stand apart from what their jumps add up to.
"""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from geohazard.errors import LimitError
from geohazard.spatial.faulting.blocks import partition
from geohazard.spatial.faulting.slip import ALONG, slips
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.patches import Patch, Patches
from geohazard.terms.text import _

MOST_FAULTS = 1_000
"""Of more, the longest are taken."""
_MOST_NUMBERS = 100_000_000
_MOST_PARTING = 60
_MOST_VARYING = 8
_MOST_STRETCHES = 4
# Shares of the area's diagonal.
_NEAR_THE_EDGE = 0.03
_TOUCHING = 0.01
_LEAST_TO_RUN_ON = 0.15
_MAJOR = 0.35
_FRAME = 3.0
# Shares of a fault's length over which the jump, and its variation, die out toward a tip.
_TAPER, _TAPER_OF_VARIATION = 0.2, 0.04
# How many lengths away a short fault is felt, and one that is long enough for its jump to vary.
_REACH, _LONG_REACH = 0.6, 1.5
_OWN_OFFSET = 0.6
_NUDGE = np.array([1.3e-6, 0.7e-6])
"""Takes traces off the round coordinates of holes and cell centres, which then have a definite side."""


@dataclass(frozen=True, eq=False)
class Network:
    """Each mode is a sum of patches, of unknown size. The first modes are the faults' own jumps."""

    patches: Patches
    modes: np.ndarray
    """(patch terms, modes)."""
    owners: np.ndarray
    """(modes, faults): the share of each fault's squared jump in a mode's variance."""
    varying: np.ndarray
    """Which modes vary the jump along a fault."""
    parting: np.ndarray
    """Which faults part blocks."""
    relative: np.ndarray
    """The jump to expect of each fault, beside others of its kind. Short faults have small throws."""
    lines: list[shapely.LineString]
    throws: np.ndarray
    sides: np.ndarray

    def at(self, xy: np.ndarray) -> np.ndarray:
        """(positions, modes)."""
        terms, values = self.patches.at(xy)
        return values.T @ self.modes[terms]

    @property
    def kinds(self) -> np.ndarray:
        """(4, modes): variances for unit jumps of the parting faults, the others, and each's variation."""
        by_fault = np.array([self.parting, ~self.parting]) * self.relative**2 @ self.owners.T
        return np.vstack([by_fault * ~self.varying, by_fault * self.varying])


def fault_network(faults: Faults | None, xy: np.ndarray) -> Network | None:
    """The network around holes at these positions. None where no fault comes near them."""
    if not faults:
        return None
    hull = shapely.convex_hull(shapely.multipoints(xy))
    area = hull if faults.area is None else faults.area
    low, high = np.reshape(shapely.total_bounds([hull, area]), (2, 2))
    size = math.dist(low, high) or float(shapely.length(faults.lines).max())
    lines, throws, sides = _joined(faults, area, size)
    if not len(lines):
        return None
    inner = area.buffer(-_NEAR_THE_EDGE * size)
    prolonged, tips = _prolonged(lines, area.centroid if inner.is_empty else inner, size)
    frame = shapely.box(*(low - _FRAME * size), *(high + _FRAME * size))
    cut = partition(lines[:_MOST_PARTING], prolonged[:_MOST_PARTING], frame)
    count, lengths = len(lines), shapely.length(lines)
    parting = np.pad(cut.parting, (0, count - len(cut.parting)))

    patches: list[Patch] = [*cut.blocks]
    mode_of_term: list[int] = []
    varied: list[int] = []
    spacing = size / math.sqrt(2 * len(xy))
    for fault, line in enumerate(lines):
        # Among many faults, the holes have enough to do in telling their jumps apart.
        varies = count <= _MOST_VARYING or (fault < _MOST_VARYING // 2 and lengths[fault] > _MAJOR * size)
        stretches = min(round(lengths[fault] / spacing), _MOST_STRETCHES) * varies
        profiles = list(_stretches(stretches) * _taper(tips[fault], _TAPER_OF_VARIATION))
        modes = [count + len(varied) + number for number in range(len(profiles))]
        varied += [fault] * len(profiles)
        if not parting[fault]:
            profiles.append(_taper(tips[fault], _TAPER))
            modes.append(fault)
        for piece in (
            slips(line, np.array(profiles), _LONG_REACH if stretches > 2 else _REACH) if profiles else []
        ):
            patches.append(piece)
            mode_of_term += modes

    blocks, between = len(cut.blocks), np.flatnonzero(cut.borders.sum(axis=1) > 1)
    first_own = count + len(varied)
    matrix = np.zeros((blocks + len(mode_of_term), first_own + len(between)))
    matrix[:blocks, : len(cut.parting)] = cut.offsets
    matrix[blocks + np.arange(len(mode_of_term)), mode_of_term] = 1
    matrix[between, first_own + np.arange(len(between))] = 1
    borders = np.pad(cut.borders[between], ((0, 0), (0, count - len(cut.parting))))
    own = _OWN_OFFSET**2 * borders / borders.sum(axis=1, keepdims=True)
    owners = np.vstack([np.eye(count)[[*range(count), *varied]], own])
    varying = np.repeat([False, True, False], [count, len(varied), len(between)])
    if len(xy) * len(owners) > _MOST_NUMBERS:
        raise LimitError(
            _(
                "{points:,} points are too many to krige with {faults:,} faults. Keep the larger faults only."
            ).format(points=len(xy), faults=count)
        )
    relative = np.where(parting, 1, np.minimum(lengths / size, 1) ** 0.75)
    return Network(Patches(patches), matrix, owners, varying, parting, relative, list(lines), throws, sides)


def _joined(faults: Faults, area: shapely.Geometry, size: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whole faults near the area, the longest first. Pieces that are alike and meet end to end are one."""
    lines = np.array(faults.lines, object)
    near = shapely.dwithin(lines, area, np.minimum(shapely.length(lines), size) + size / 4)
    # With the downthrown side always on the right, pieces join only where they agree on it.
    lines = np.where(faults.sides < 0, shapely.reverse(lines), lines)
    kinds = np.column_stack([np.nan_to_num(faults.throws, nan=-1), faults.sides != 0])
    found = []
    for throw, sided in np.unique(kinds[near], axis=0):
        alike = lines[near & (kinds == (throw, sided)).all(axis=1)]
        distinct = {shapely.normalize(line).wkb: line if sided else shapely.normalize(line) for line in alike}
        merged = shapely.line_merge(
            shapely.multilinestrings([distinct[key] for key in sorted(distinct)]), directed=bool(sided)
        )
        found += [(line, throw if throw >= 0 else math.nan, sided) for line in shapely.get_parts(merged)]
    found.sort(key=lambda fault: (-round(fault[0].length, 3), fault[0].bounds))
    lines, throws, sides = np.array(found[:MOST_FAULTS], object).reshape(-1, 3).T
    return (
        shapely.transform(lines, lambda corners: corners + _NUDGE),
        throws.astype(float),
        sides.astype(float),
    )


def _prolonged(lines: np.ndarray, inner: shapely.Geometry, size: float) -> tuple[np.ndarray, np.ndarray]:
    """The lines carried on where they leave the area or nearly meet another, and which ends are tips."""
    ends = np.stack([shapely.get_point(lines, end) for end in (0, -1)], axis=1)
    within = shapely.line_interpolate_point(lines[:, None], [0.25, 0.75], normalized=True)
    at = shapely.get_coordinates(ends).reshape(-1, 2, 2)
    outward = at - shapely.get_coordinates(within).reshape(-1, 2, 2)
    far = at + outward * (2 * _FRAME + 2) * size / np.linalg.norm(outward, axis=2, keepdims=True).clip(1e-9)
    rays = shapely.linestrings(np.stack([at, far], axis=2))
    lengths, closed = shapely.length(lines), shapely.is_closed(lines)[:, None]
    runs_on = ~shapely.intersects(rays, inner) & (lengths[:, None] > _LEAST_TO_RUN_ON * size) & ~closed
    tips, onward = ~runs_on & ~closed, np.where(runs_on[..., None], far, at)

    slack = np.repeat(np.minimum(_TOUCHING * size, lengths / 20), 2)
    end, other = shapely.STRtree(lines).query(ends.ravel(), "dwithin", slack)
    for fault, side, met in zip(*np.divmod(end, 2), other, strict=True):
        if tips[fault, side] and (met != fault or math.dist(*at[fault]) < slack[2 * fault]):
            target = ends[fault, 1 - side] if met == fault else lines[met]
            gap = (
                shapely.get_coordinates(shapely.shortest_line(ends[fault, side], target))[1] - at[fault, side]
            )
            heading = gap if np.hypot(*gap) > 1e-6 else outward[fault, side]
            # A hair past it, so that rounding cannot leave a gap.
            onward[fault, side] += gap + 1e-3 * heading / np.hypot(*heading) * (met != fault)
            tips[fault, side] = False
    prolonged = [
        shapely.linestrings(np.vstack([before, shapely.get_coordinates(line), after]))
        for line, (before, after) in zip(lines, onward, strict=True)
    ]
    return np.array(prolonged, object), tips


def _taper(tips: np.ndarray, share: float) -> np.ndarray:
    from_tips = np.array([ALONG, 1 - ALONG])[tips]
    return np.sin(np.pi / 2 * np.minimum(from_tips / share, 1)).prod(axis=0)


def _stretches(count: int) -> np.ndarray:
    """Overlapping humps along a fault, whose squares add up to one. A single one would add nothing."""
    if count < 2:
        return np.empty((0, len(ALONG)))
    return np.cos(np.pi / 2 * np.minimum(np.abs(ALONG * (count - 1) - np.arange(count)[:, None]), 1)).round(
        12
    )
