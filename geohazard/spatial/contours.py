"""Contours of a surface: lines that break at faults and say where they are in doubt, and bands between."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from contourpy import contour_generator

from geohazard.errors import InputError, LimitError
from geohazard.spatial import transforms
from geohazard.spatial.grid import nearest_cells
from geohazard.spatial.reach import Reach
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import explains_little
from geohazard.terms.text import _

MOST_LEVELS = 200
_USUAL_LEVELS = 14
_CELLS_BEYOND = 2


@dataclass(frozen=True, kw_only=True, eq=False)
class Contouring:
    """Which contours to draw, and what is known of the holes behind the surface."""

    interval: float | None = None
    levels: Sequence[float] = ()
    limits: Sequence[float] = ()
    """Values that matter in themselves, such as the greatest inrush coefficient allowed."""
    values: np.ndarray | None = None
    """At each hole."""
    skilful: bool = True


@dataclass(frozen=True, eq=False)
class ContourLines:
    """An entry for each stretch of line."""

    lines: np.ndarray
    level: np.ndarray
    trusted: np.ndarray


class Contours:
    """A line is in doubt where the standard deviation exceeds the interval, where the holes explain little
    or are far away, and everywhere on a surface without skill.
    """

    def __init__(self, surface: Surface, boundary: Any, holes_xy: np.ndarray, contouring: Contouring) -> None:
        rows, columns = surface.grid.shape
        surface = surface.part((slice(0, rows), slice(0, columns)))  # in memory, if it was kept on disk
        self._surface, self._boundary, self._xy, self._contouring = surface, boundary, holes_xy, contouring
        known = surface.estimate[np.isfinite(surface.estimate)]
        self.span = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
        self.regular, self.interval = _regular_levels(*self.span, contouring, surface.transform == "log")
        """The levels without the limits, and the step between them if it is even."""
        wanted = np.union1d(self.regular, contouring.limits)
        self.levels = wanted[(wanted > self.span[0]) & (wanted < self.span[1])]
        grid, margin = surface.grid, np.array([-1, 1]) * surface.grid.cell_size / 2
        self._x = np.r_[grid.x[0] + margin[0], grid.x, grid.x[-1] + margin[1]]
        self._y = np.r_[grid.y[0] + margin[1], grid.y, grid.y[-1] + margin[0]]
        self._values = np.pad(_to_boundary(surface, boundary), 1, "edge")

    def bands(self) -> list[np.ndarray]:
        """The polygons below the first level, between each two, and above the last."""
        return self._filled(self.levels)

    def gaps(self) -> Any:
        """The ground that has no value."""
        ground = shapely.box(*self._surface.grid.bounds) if self._boundary is None else self._boundary
        parts = shapely.get_parts(ground.difference(shapely.multipolygons(self._filled(())[0])))
        return parts[shapely.area(parts) > self._surface.grid.cell_size**2 / 100]

    def _filled(self, levels: Any) -> list[np.ndarray]:
        generator = contour_generator(self._x, self._y, self._values, fill_type="ChunkCombinedOffsetOffset")
        margin = 1 + abs(self.span[0]) + abs(self.span[1])
        filled: list[Any] = generator.multi_filled([self.span[0] - margin, *levels, self.span[1] + margin])
        bands = []
        for (points,), (rings,), (polygons,) in filled:
            if points is None:
                bands.append(np.empty(0, object))
            else:
                offsets = (np.asarray(rings, int), np.asarray(polygons, int))
                found = shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)
                bands.append(self._clipped(found)[0])
        return bands

    def lines(self, faults: Any = ()) -> ContourLines:
        values = self._values
        if len(faults):
            crossed = self._surface.grid.mask(shapely.geometrycollections(faults), all_touched=True)
            values = np.where(np.pad(crossed, 1, "edge"), np.nan, values)
        generator = contour_generator(self._x, self._y, values, line_type="Separate", corner_mask=False)
        traced: list[tuple[Any, float]] = [
            (xy, level) for level in self.levels for xy in generator.lines(level)
        ]
        if not traced:
            return ContourLines(np.empty(0, object), np.empty(0), np.empty(0, bool))
        counts = [len(xy) for xy, _level in traced]
        vertices, line = np.concatenate([xy for xy, _level in traced]), np.repeat(range(len(counts)), counts)
        level = np.array([level for _xy, level in traced])[line]
        trusted = self._trusted(vertices, level)
        # Each stretch ends on the first vertex of the next.
        steps = np.flatnonzero(line[:-1] == line[1:])
        begins = np.r_[True, (np.diff(steps) > 1) | (np.diff(trusted[steps]) != 0)]
        firsts, lasts = steps[begins], steps[np.r_[begins[1:], True]] + 1
        stretches = [
            shapely.LineString(vertices[first : last + 1]) for first, last in zip(firsts, lasts, strict=True)
        ]
        lines, stretch = self._clipped(np.array(stretches, object))
        return ContourLines(lines, level[firsts][stretch], trusted[firsts][stretch])

    def _trusted(self, xy: np.ndarray, level: np.ndarray) -> np.ndarray:
        surface, values = self._surface, self._contouring.values
        at = nearest_cells(surface.grid, xy)
        doubtful = np.full(len(xy), not self._contouring.skilful)
        if len(self.regular) > 1:
            doubtful |= surface.std[at] > np.interp(level, self.regular, np.gradient(self.regular))
        if values is not None and np.isfinite(values).sum() > 1:
            with np.errstate(all="ignore"):
                scaled = np.ma.masked_invalid(
                    transforms.forward(values[np.isfinite(values)], surface.transform)
                )
            doubtful |= explains_little(surface.gaussian_std[at], float(scaled.var()))
        if len(self._xy) > 1:
            doubtful |= ~Reach.of(self._xy).covers(xy)
        return ~doubtful

    def _clipped(self, shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The parts within the boundary, and the shape that each came from."""
        kind = shapely.get_dimensions(shapes)
        if self._boundary is not None:
            shapely.prepare(self._boundary)
            crossing = ~shapely.contains(self._boundary, shapes)
            whole = shapely.make_valid(shapes[crossing], method="structure", keep_collapsed=False)
            shapes[crossing] = shapely.intersection(whole, self._boundary)
        parts, source = shapely.get_parts(shapes, return_index=True)
        kept = (shapely.get_dimensions(parts) == kind[source]) & (shapely.length(parts) > 0)
        return parts[kept], source[kept]


def _regular_levels(
    low: float, high: float, contouring: Contouring, log: bool
) -> tuple[np.ndarray, float | None]:
    if len(contouring.levels) > MOST_LEVELS:
        raise LimitError(_("Give at most {most} contour levels.").format(most=MOST_LEVELS))
    if len(contouring.levels) or high - low <= 1e-6 * max(abs(low), abs(high)):
        return np.unique(contouring.levels), None
    interval = contouring.interval
    if interval is None and log and high > 20 * low > 0:
        decades = 10.0 ** np.arange(math.floor(math.log10(low)), math.log10(high) + 1)
        return _tidy(np.outer(decades, (1, 2, 5) if len(decades) < 8 else (1,)).ravel()), None
    power = 10.0 ** math.floor(math.log10((high - low) / _USUAL_LEVELS))
    usual = next(
        step * power for step in (1, 2, 5, 10) if (high - low) / (step * power) <= _USUAL_LEVELS * 1.3
    )
    if interval is not None and not (interval > 0 and (high - low) / interval <= MOST_LEVELS):
        message = _(
            "The surface runs from {low:.6g} to {high:.6g}, so an 'interval' of {interval:g} is past the "
            "limit of {most} contours. Try {usual:g}."
        )
        raise InputError(message.format(low=low, high=high, interval=interval, most=MOST_LEVELS, usual=usual))
    interval = interval or usual
    return _tidy(np.arange(math.floor(low / interval), math.ceil(high / interval) + 1) * interval), interval


def _tidy(levels: np.ndarray) -> np.ndarray:
    """3 * 0.02 must equal a limit of 0.06."""
    return np.array([float(f"{level:.12g}") + 0 for level in levels])


def _to_boundary(surface: Surface, boundary: Any) -> np.ndarray:
    """The estimate, carried a little past the boundary so that contours reach it. Gaps inside stay gaps."""
    values = np.where(np.isfinite(surface.estimate), surface.estimate, np.nan).astype(float)
    if boundary is None:
        return values
    outside = ~surface.grid.mask(boundary)
    for _ring in range(_CELLS_BEYOND):
        padded = np.pad(values, 1, constant_values=np.nan)
        for neighbour in (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]):
            np.copyto(values, neighbour, where=outside & np.isnan(values))
    return values
