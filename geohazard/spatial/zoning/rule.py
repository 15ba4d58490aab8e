"""From class probabilities to zones, by one rule.

A cell shows the safest class whose chance of being exceeded is at most ``risk``. Around a measured hole it
is never safer than the measurement, and far from every hole it is not assessed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from geohazard.errors import InputError, LimitError
from geohazard.spatial.cellwise import Window, cellwise
from geohazard.spatial.grid import Grid
from geohazard.spatial.reach import Reach
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.shapes import outlines
from geohazard.terms.defaults import GUARD_RADIUS, RISK
from geohazard.terms.schemes import HAZARD, NOT_ASSESSED, OUTSIDE, Scheme
from geohazard.terms.text import _

MOST_CELLS = 25_000_000
LEAST_EXPLAINED = 0.2
"""Ground is hatched where the surface explains less than this share of the variance."""
_DISCS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Holes:
    """The holes that a zoning rests on. ``codes`` are their classes, 0 where a hole has none."""

    xy: np.ndarray
    names: np.ndarray
    measured: np.ndarray
    codes: np.ndarray

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: np.ndarray) -> "Holes":
        return Holes(self.xy[rows], self.names[rows], self.measured[rows], self.codes[rows])


NO_HOLES = Holes(np.empty((0, 2)), np.empty(0, object), np.empty(0, bool), np.empty(0, int))


@dataclass(frozen=True)
class Rules:
    risk: float = RISK
    guard_radius: float = GUARD_RADIUS
    reach: float | None = None
    """Ground farther than this from every hole is not assessed. None follows the hole spacing."""
    longest_reach: float | None = None
    """Set by a zoning in which thinly drilled districts reach farther than the usual ``reach``."""

    def __post_init__(self) -> None:
        if not 0 < self.risk < 1:
            raise InputError(_("The risk is a chance between 0 and 1, as in 0.2."))


@dataclass(frozen=True, eq=False)
class Composition:
    """Zonings laid over each other, of which the worst or the best governs."""

    parts: tuple["Zoning", ...]
    codes: tuple[tuple[int, ...], ...]
    """For each part, the class that it gives where it is not assessed, then those of its own classes."""
    worst_governs: bool


@dataclass(frozen=True, eq=False)
class Zoning:
    """Arrays over the grid. Class codes count from 1; ``NOT_ASSESSED`` and ``OUTSIDE`` mark the rest."""

    grid: Grid
    scheme: Scheme
    boundary: Any
    holes: Holes
    rules: Rules
    zones: np.ndarray
    probabilities: Any
    """(classes, rows, columns), NaN where the ground is not assessed. A lazy array on a very large grid."""
    hatched: np.ndarray
    """Where the surface adds little to the mine-wide class shares."""
    errors: tuple[MapError, ...] = ()
    """How its chances hang together in space, for the faces: one for each kriged component."""
    made_of: Composition | None = None

    def composed(self, parts: Sequence["Zoning"], codes: Any, worst_governs: bool, **own: Any) -> "Zoning":
        """This zoning's ground with other zones, which come from laying these parts over each other."""
        errors = tuple(error for part in parts for error in part.errors)
        made_of = Composition(tuple(parts), tuple(map(tuple, codes)), worst_governs)
        return replace(self, errors=errors, made_of=made_of, **own)

    @property
    def assessed(self) -> np.ndarray:
        return self.zones < NOT_ASSESSED

    @property
    def likely(self) -> np.ndarray:
        """The most likely class; a tie goes to the worse."""
        best = cellwise(lambda p: (len(p) - p[::-1].argmax(axis=0)).astype(np.uint8), self.probabilities)
        return np.where(self.assessed, best, self.zones)

    @property
    def chance_worse(self) -> Any:
        """The chance that the truth is worse than the zone shown."""

        def beyond(chances: np.ndarray, zones: np.ndarray) -> np.ndarray:
            return np.minimum(sum(chance * (code > zones) for code, chance in enumerate(chances, 1)), 1)

        return cellwise(beyond, self.probabilities, self.zones)

    @cached_property
    def polygons(self) -> dict[int, Any]:
        """A multipolygon for each zone that occurs. Together they tile the boundary."""
        return outlines(self.grid, self.zones, self.boundary)

    @cached_property
    def areas(self) -> dict[int, float]:
        """Square metres of each class, then of the ground that is not assessed."""
        codes = [*range(1, len(self.scheme) + 1), NOT_ASSESSED]
        return {code: self.polygons[code].area if code in self.polygons else 0.0 for code in codes}

    def at(self, xy: np.ndarray) -> np.ndarray:
        """The zone at each position."""
        across = np.nan_to_num((xy - (self.grid.west, self.grid.north)) / self.grid.cell_size, nan=-1)
        cells = np.floor(across[:, ::-1] * (-1, 1))
        on_grid = ((cells >= 0) & (cells < self.grid.shape)).all(axis=1)
        zones = np.full(len(xy), OUTSIDE, np.uint8)
        zones[on_grid] = self.zones[tuple(cells[on_grid].astype(int).T)]
        return zones

    def cells_in(self, shape: Any) -> tuple[Window, np.ndarray]:
        """The window around a shape, and a mask of its assessed cells that the shape touches."""
        grid = self.grid
        west, south, east, north = shape.bounds
        edges = np.array([[grid.north - north, west - grid.west], [grid.north - south, east - grid.west]])
        start = np.floor(edges[0] / grid.cell_size).clip(0, grid.shape).astype(int)
        stop = np.ceil(edges[1] / grid.cell_size).clip(0, grid.shape).astype(int)
        window = slice(start[0], stop[0]), slice(start[1], stop[1])
        assessed = self.zones[window] < NOT_ASSESSED
        return window, assessed & _touched(grid.part(window), shape)


@lru_cache(maxsize=64)
def _touched(grid: Grid, shape: Any) -> np.ndarray:
    """Every zoning of a study asks this of every face."""
    return grid.mask(shape, all_touched=True)


def check_size(grid: Grid) -> None:
    if grid.size > MOST_CELLS:
        raise LimitError(
            _(
                "{cells:,} cells are past the limit of {limit:,} for a zoning. Use cells of {size:.2g} m "
                "or more."
            ).format(
                cells=grid.size,
                limit=MOST_CELLS,
                size=1.1 * grid.cell_size * math.sqrt(grid.size / MOST_CELLS),
            )
        )


def class_probabilities(surface: Surface, scheme: Scheme) -> np.ndarray:
    """The chance of each class under the surface's predictive distribution."""
    mean = surface.gaussian_mean
    above = np.empty((len(scheme.breaks), *mean.shape), np.float32)
    for band, bound in zip(above, scheme.upper_bounds, strict=True):
        band[:] = surface.exceedance(bound)
    above[:, np.isnan(mean)] = np.nan
    probabilities = np.maximum(-np.diff(above, axis=0, prepend=np.float32(1), append=np.float32(0)), 0)
    return probabilities[::-1] if scheme.falling else probabilities


def explains_little(std: np.ndarray, variance: float) -> np.ndarray:
    """Where a predictive spread is nearly that of the whole mine, whose variance is given."""
    return std**2 > (1 - LEAST_EXPLAINED) * variance


def zone(
    grid: Grid,
    boundary: Any,
    scheme: Scheme,
    probabilities: Any,
    holes: Holes,
    rules: Rules,
    hatched: np.ndarray | bool = False,
    skilful: bool = True,
    error: MapError | None = None,
) -> Zoning:
    """Apply the rule. Cells whose probabilities are NaN are not assessed. A reach of infinity covers all.

    Without demonstrated skill, all ground is hatched but that around the measured holes.
    """

    def safest_within_risk(chances: np.ndarray) -> np.ndarray:
        exceeded = np.cumsum(chances[:0:-1], axis=0) > rules.risk + 1e-6
        return (1 + exceeded.sum(axis=0, dtype=np.uint8)) * np.isfinite(chances).all(axis=0)

    reach = Reach.of(holes.xy, rules.reach)
    longest = float(reach.distances.max(initial=0))
    rules = replace(rules, reach=reach.usual, longest_reach=longest if longest > reach.usual else None)
    zones = np.asarray(cellwise(safest_within_risk, probabilities))
    inside, known = grid.mask(boundary, all_touched=True), zones > 0

    guarded = _guard(zones, grid, holes.xy[holes.measured], holes.codes[holes.measured], rules)

    assessed = known & (guarded | within(grid, holes.xy, reach.distances) | (reach.usual == math.inf))
    assessed = inside & (assessed | (guarded & (zones == len(scheme))))
    zones[~assessed] = NOT_ASSESSED
    zones[~inside] = OUTSIDE
    hatched = (hatched | (not skilful)) & assessed & ~guarded
    probabilities, errors = blanked(probabilities, assessed), (error,) if error else ()
    return Zoning(grid, scheme, boundary, holes, rules, zones, probabilities, hatched, errors)


def raise_around(zoning: Zoning, xy: np.ndarray, codes: np.ndarray) -> None:
    """Make the assessed ground within the guard radius of each position no safer than its class."""
    _guard(zoning.zones, zoning.grid, xy, codes, zoning.rules)


def _guard(zones: np.ndarray, grid: Grid, xy: np.ndarray, codes: np.ndarray, rules: Rules) -> np.ndarray:
    """Raise the zones in place, and return the cells that are guarded."""
    # Half a cell's diagonal takes in every cell that the circle touches.
    radius, guarded = rules.guard_radius + grid.cell_size / math.sqrt(2), grid.full(False, bool)
    for code in np.unique(codes[codes > 0]):
        near = within(grid, xy[codes == code], radius)
        zones[near] = np.maximum(zones[near], code)
        guarded |= near
    return guarded


def blanked(values: Any, kept: np.ndarray) -> Any:
    """Values over the grid, with NaN in the cells that are not kept."""
    return cellwise(lambda each, keep: np.where(keep, each, np.nan).astype(np.float32), values, kept)


def within(grid: Grid, xy: np.ndarray, distance: Any) -> np.ndarray:
    """The cells whose centre is within a distance of any position. Each position may have its own."""
    rows, columns = grid.shape
    if np.any(distance == math.inf):
        return grid.full(True, bool)
    radius = np.broadcast_to(distance, len(xy)) * (1 + 1e-9) / grid.cell_size
    east, south = ((xy - (grid.west, grid.north)) * (1, -1) / grid.cell_size - 0.5).T
    touching = (abs(east - columns / 2) < radius + columns) & (abs(south - rows / 2) < radius + rows)
    # A disc covers a run of cells in each row. A cell is covered if a run that began before it ends after it.
    ends = np.zeros(grid.shape, np.min_scalar_type(columns))
    for discs in np.array_split(np.flatnonzero(touching), touching.sum() // _DISCS_AT_ONCE + 1):
        disc, row = np.nonzero(np.abs(np.arange(rows) - south[discs, None]) <= radius[discs, None])
        half = np.sqrt(radius[discs[disc]] ** 2 - (row - south[discs[disc]]) ** 2)
        first, end = np.ceil(east[discs[disc]] - half).clip(0), np.floor(east[discs[disc]] + half) + 1
        run = first < columns
        np.maximum.at(ends, (row[run], first[run].astype(int)), end[run].clip(0, columns).astype(ends.dtype))
    return np.maximum.accumulate(ends, axis=1, out=ends) > np.arange(columns, dtype=ends.dtype)


def levels_of(zoning: Zoning, codes: np.ndarray | None = None) -> np.ndarray:
    """The hazard level of each cell, or of the codes given. Codes that are no class stay as they are."""
    table = np.arange(256, dtype=np.uint8)
    table[1 : len(zoning.scheme) + 1] = zoning.scheme.levels
    return table[zoning.zones if codes is None else codes]


def combine(parts: Sequence[Zoning]) -> Zoning:
    """The worst hazard level of several zonings on one grid.

    Where one is not assessed the result is not assessed, unless another gives the top level. The
    probabilities take the parts as independent, which overstates the chance where their dangers coincide.
    """
    top, levels = len(HAZARD), np.array([levels_of(part) for part in parts])
    zones = np.where((levels == top).any(axis=0), np.uint8(top), levels.max(axis=0))

    def joint(*chances: np.ndarray) -> np.ndarray:
        at_most = np.ones((top, *chances[0].shape[1:]), np.float32)
        for part, own in zip(parts, chances, strict=True):
            counts = np.arange(1, top + 1)[:, None] >= np.array(part.scheme.levels)
            at_most *= np.nan_to_num(np.tensordot(counts.astype(np.float32), own, 1), nan=1)
        return np.diff(at_most, axis=0, prepend=np.float32(0)).clip(0, 1)

    probabilities = blanked(cellwise(joint, *(part.probabilities for part in parts)), zones <= top)
    hatched = np.array([part.hatched for part in parts])
    settled = ((levels == top) & ~hatched).any(axis=0)
    return parts[0].composed(
        parts,
        [(0, *part.scheme.levels) for part in parts],
        worst_governs=True,
        scheme=HAZARD,
        holes=_all_holes(parts),
        rules=replace(parts[0].rules, reach=None, longest_reach=None),
        zones=zones,
        probabilities=probabilities,
        hatched=hatched.any(axis=0) & ~settled & (zones <= top),
    )


def _all_holes(parts: Sequence[Zoning]) -> Holes:
    """Each hole once: measured if any part measured it."""
    xy, names, measured = (
        np.concatenate([getattr(part.holes, name) for part in parts]) for name in ("xy", "names", "measured")
    )
    order = np.argsort(~measured, kind="stable")
    first = order[np.unique(xy[order], axis=0, return_index=True)[1]]
    return Holes(xy, names, measured, np.zeros(len(xy), int))[first]
