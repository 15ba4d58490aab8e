"""Boundaries, working faces and faults, from a layer, a DXF drawing or a table of corners."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from geohazard.errors import InputError
from geohazard.io.axes import centre_of
from geohazard.io.coordinates import Coordinates, assume_order, check_system, read_coordinates
from geohazard.io.crs import crs_label, lies_within, parse_crs, transform, working_crs
from geohazard.io.geometry import stored_crs, stored_shapes
from geohazard.io.outlines import close_lines, nest_rings, valid_area
from geohazard.io.placement import likely_cause, meets, swap_fits_better, zone_shift
from geohazard.io.source import Data, PathName
from geohazard.io.table import Table, read_table
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from pyproj import CRS

# Faces and faults may lie beyond the drilled ground, by this many times its extent.
_REACH = 2.0


@dataclass(frozen=True)
class Shapes:
    """Shapely `geometries` in `crs`. `names` and `table`, which holds their attributes, go row for row."""

    geometries: np.ndarray
    names: np.ndarray
    table: Table
    crs: "CRS | None"
    corners: Coordinates | None = None
    """What they were built from, if the file is a table of corners."""

    def __len__(self) -> int:
        return len(self.geometries)

    @property
    def settled(self) -> bool:
        return self.corners is None or self.corners.settled

    @property
    def centre(self) -> np.ndarray:
        return centre_of(shapely.get_coordinates(self.geometries))

    @property
    def traces(self) -> np.ndarray:
        """The shapes as lines: an area gives its outline."""
        traces, areas = self.geometries.copy(), shapely.get_dimensions(self.geometries) == 2
        traces[areas] = shapely.boundary(traces[areas])
        return traces

    def union(self) -> shapely.Geometry:
        return shapely.union_all(self.geometries)

    def moved(self, move: Callable[[np.ndarray], np.ndarray], **changes: Any) -> "Shapes":
        return replace(self, geometries=shapely.transform(self.geometries, move), **changes)

    def to_crs(self, crs: "CRS | None") -> "Shapes":
        moved = self.moved(lambda xy: transform(xy, self.crs, crs), crs=crs or self.crs)
        if not np.isfinite(shapely.total_bounds(moved.geometries)).all():
            raise self.table.source.error(
                _("The shapes lie outside the boreholes' coordinate system. Check the system of each file.")
            )
        return moved

    def beside(self, xy: np.ndarray, reach: float, what: str) -> "Shapes":
        """Settle the order of the axes and the zone prefix by the boreholes, and refuse shapes far off."""
        shapes = self
        if self.corners and not self.settled:
            swap = swap_fits_better(xy, self.geometries, reach)
            if swap:
                shapes = self.moved(np.fliplr, corners=self.corners.swapped(self.table))
            elif swap is None and meets(xy, self.geometries, reach):
                assume_order(self.table, self.corners)
        if shift := zone_shift(xy, shapes.geometries):
            moved = shapes.moved(lambda corners: corners - [shift, 0])
            if meets(xy, moved.geometries, reach):
                self.table.note(_("The zone prefix of the eastings is matched to that of the boreholes."))
                shapes = moved
        if not meets(xy, shapes.geometries, reach):
            raise self.table.source.error(f"{what} {likely_cause(xy, shapes.geometries, reach)}")
        return shapes


def read_polygons(
    path: Data,
    *,
    target_crs: Any = None,
    near: np.ndarray | None = None,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
    radius: float | None = None,
) -> Shapes:
    """Valid polygons in `target_crs`, or else in metres. `near` are the boreholes, in that system.

    With a `radius`, points may be the centres of circles, of that radius where they state none.
    """
    target = parse_crs(target_crs)
    shapes = load_shapes(path, "polygons", columns, vocabulary, assumed=target, centres=bool(radius))
    shapes = placed(shapes, target, near)
    if not radius or shapely.get_dimensions(shapes.geometries).any():
        return shapes
    radii = _stated_radii(shapes.table)
    if (unstated := ~(radii > 0)).any():
        message = _(
            "These points state no radius, and are taken as circles of radius {radius:g} m. Give a column "
            "'radius', or their outlines."
        )
        shapes.table.note(message.format(radius=radius), shapes.table.where(unstated))
    circles = shapely.buffer(shapes.geometries, np.where(unstated, radius, radii), quad_segs=32)
    return replace(shapes, geometries=circles)


def _stated_radii(table: Table) -> np.ndarray:
    """The greatest that a radius, a diameter or a long axis gives each row, in metres; else NaN."""
    radii = [
        share * table.only(table.frame[[header]].set_axis(["?"], axis=1)).numbers("?")
        for words, share in (("半径|radius", 1), ("直径|长轴|长径|diam|(long|major).?axis", 0.5))
        for header in table.frame
        if re.search(words, header, re.IGNORECASE) and not re.search("向|方位|azim", header, re.IGNORECASE)
    ]
    return np.fmax.reduce([np.full(len(table), np.nan), *radii])


def _are_centres(table: Table, key: str) -> bool:
    """Whether each point is a shape of its own, and no corner of an outline."""
    sizes = np.unique(_corner_groups(table, key), return_counts=True)[1]
    if sizes.max() < 3 or (len(sizes) == 1 and (_stated_radii(table) > 0).all()):
        return True
    if len(sizes) > 1 or ((name := table.find(key)) and table.frame[name].nunique() == 1):
        return False
    choices = {"centres": _("Each is the centre of one"), "corners": _("They are the corners of one outline")}
    return table.ask(("points_are", table.path.stem), _("What do these points mark?"), choices) == "centres"


def read_lines(
    path: Data,
    *,
    target_crs: Any = None,
    near: np.ndarray | None = None,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
) -> Shapes:
    """As `read_polygons`, for lines. A polygon stays one, as a fault zone has an inside."""
    target = parse_crs(target_crs)
    return placed(load_shapes(path, "lines", columns, vocabulary, assumed=target), target, near)


def placed(shapes: Shapes, target: "CRS | None", near: np.ndarray | None) -> Shapes:
    """The shapes in the `target` system, or else in metres, and checked against the positions `near`."""
    shapes = shapes.to_crs(target or working_crs(shapes.crs, shapes.centre))
    if near is not None and len(near):
        return shapes.beside(near, _REACH, _("These shapes lie far from the boreholes."))
    if shapes.corners and not shapes.settled:
        assume_order(shapes.table, shapes.corners)
    return shapes


def load_shapes(
    path: Data,
    kind: str,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
    *,
    assumed: "CRS | None" = None,
    one_area: bool = False,
    centres: bool = False,
) -> Shapes:
    """The "polygons" or "lines" of a file, in its own system or else the `assumed` one.

    With `one_area` they become one shape, and a ring inside another is a hole. With `centres`, points
    that are no corners stay points.
    """
    table = read_table(path, columns=columns, vocabulary=vocabulary, kind=kind)
    key = "face" if kind == "polygons" else "fault"
    stored, corners = stored_shapes(table), None
    if stored is None:
        corners = read_coordinates(table, None, None, assumed)
        if (blank := np.isnan(corners.xy[:, 0])).any():
            raise InputError(f"{table.where(blank)}: {_('A corner needs both coordinates.')}")
        xy, crs = corners.xy, corners.crs
    else:
        if (empty := shapely.is_missing(stored) | shapely.is_empty(stored)).all():
            raise table.source.error(_("The layer has no features."))
        if empty.any():
            table.note(_("A feature without a shape is left out."), table.where(empty))
            table, stored = table.take(np.flatnonzero(~empty)), stored[~empty]
        xy = shapely.get_coordinates(stored)
        crs = stored_crs(table, xy, assumed)
    _check_system(table, xy, crs, assumed)
    if stored is None or (shapely.get_dimensions(stored) == 0).all():
        if stored is not None and len(xy) != len(table):
            raise table.source.error(_("This layer holds points. Give one of lines or polygons."))
        if centres and _are_centres(table, key):
            return Shapes(points := shapely.points(xy), _names(table, points, key), table, crs, corners)
        table, stored = _join_corners(table, xy, key)
        loose = True
    else:
        loose = bool((shapely.get_dimensions(stored) < 2).all())
    table, shapes = _as_polygons(table, stored) if kind == "polygons" else _as_lines(table, stored)
    if one_area:
        area = nest_rings(shapes) if loose else shapely.union_all(shapes)
        if loose and area.area < 0.999 * shapely.union_all(shapes).area:
            table.note(_("An outline inside another is taken as a hole in the area."))
        table, shapes = table.take(np.arange(1)), np.array([area])
    return Shapes(shapes, table.names(key) if one_area else _names(table, shapes, key), table, crs, corners)


def _check_system(table: Table, xy: np.ndarray, crs: "CRS | None", assumed: "CRS | None") -> None:
    if crs is not assumed:
        check_system(table, xy, crs)
    elif crs is not None and crs.is_geographic and not lies_within(centre_of(xy), crs):
        raise table.source.error(
            _(
                "The boreholes are in degrees and these shapes are not. Write their system after the file "
                "name, as in '|crs=EPSG:4525'."
            )
        )
    elif crs is not None and crs.utm_zone:
        # Degrees are projected to UTM, whose numbers resemble those of a Gauss-Krüger grid.
        table.note(_("The file records no system, and is taken to be in {crs}.").format(crs=crs_label(crs)))


def _names(table: Table, shapes: np.ndarray, key: str) -> np.ndarray:
    """In a drawing, a shape takes its block's attribute or the text on it, or else a number of its own."""
    if table.path.suffix.lower() != ".dxf":
        return table.names(key if table.find(key) else "part")
    from geohazard.io.drawing import labels_of

    given = table.labels(header) if (header := table.find(key)) else [None] * len(shapes)
    names = zip(given, labels_of(table.source, shapes), map(str, range(1, len(shapes) + 1)), strict=True)
    return np.array([next(filter(None, choices)) for choices in names], dtype=object)


def _corner_groups(table: Table, key: str) -> np.ndarray:
    """A number for each row, which the corners of one shape share."""
    groups = np.zeros(len(table), dtype=int)
    if table.find(key) is None and (header := _grouping_column(table)):
        table.assign(key, header)
        table.note(_("The column '{header}' is taken to name the shapes.").format(header=header))
    for header in filter(None, (table.find(key), table.find("part"))):
        codes, names = pd.factorize(pd.Series(table.labels(header)).ffill(), use_na_sentinel=False)
        # A name that changes with every row is the corner's own.
        if (np.diff(codes) == 0).any():
            groups = groups * len(names) + codes
    return groups


def _join_corners(table: Table, xy: np.ndarray, key: str) -> tuple[Table, np.ndarray]:
    """One shape for each name; a return to the first corner ends a ring."""
    groups = _corner_groups(table, key)
    firsts: list[int] = []
    shapes, owner = [], np.zeros(len(table), int)
    for rows in pd.Series(groups).groupby(groups, sort=False).indices.values():
        while len(rows):
            returns = np.flatnonzero((xy[rows[3:]] == xy[rows[0]]).all(axis=1))
            ring, rows = np.split(rows, [returns[0] + 4 if len(returns) else len(rows)])
            if len(ring) < (3 if key == "face" else 2):
                raise InputError(f"{table.where(ring)}: {_('These are too few corners for a shape.')}")
            owner[ring] = len(firsts)
            firsts.append(ring[0])
            shapes.append(_ring_of(table, xy, ring) if key == "face" else shapely.LineString(xy[ring]))
    # An attribute may stand beside any corner. Of several values, the least favourable counts.
    joined = table.take(np.array(firsts)).having(table.frame.groupby(owner).first().reset_index(drop=True))
    for header in table.frame:
        if (heading := table.heading(header)) and heading.term.danger:
            worst = (
                pd.Series(table.numbers(header))
                .groupby(owner)
                .agg("max" if heading.term.danger == "high" else "min")
            )
            joined = joined.with_numbers(header, worst.to_numpy())
    return joined, np.array(shapes)


def _grouping_column(table: Table) -> str | None:
    """An unrecognised column whose values come in runs that are long enough for shapes."""
    for header in table.frame:
        cells = pd.Series(table.labels(header)).ffill()
        runs = cells.groupby((cells != cells.shift()).cumsum()).size()
        if table.heading(header) is None and len(runs) == cells.nunique() > 1 and runs.min() >= 2:
            return header
    return None


def _ring_of(table: Table, xy: np.ndarray, rows: np.ndarray) -> shapely.Polygon:
    ring = shapely.Polygon(xy[rows])
    # Corners out of order cut away much of the area, which no repair of the ring brings back.
    if len(rows) == 4 and not ring.is_valid and ring.convex_hull.area > 0:
        table.note(
            _("The four corners are not in order around the shape; they are reordered."), table.where(rows)
        )
        return ring.convex_hull
    return ring


def _as_polygons(table: Table, shapes: np.ndarray) -> tuple[Table, np.ndarray]:
    dimensions = shapely.get_dimensions(shapes)
    rows = np.flatnonzero(dimensions == 2)
    areas = list(shapes[rows])
    if (lines := np.flatnonzero(dimensions == 1)).size:
        rings, still_open, gap = close_lines(shapes[lines])
        if still_open:
            ends = listing(f"{line.coords[0][0]:.0f} {line.coords[0][1]:.0f}" for line in still_open)
            message = _("Lines that end at these points enclose no area: {ends}.").format(ends=ends)
            if not rings and not areas:
                raise table.source.error(f"{message} {_('Close the outline.')}")
            table.note(f"{message} {_('They are left out.')}")
        if gap:
            table.note(_("Gaps in the outline are closed; the widest is {gap:.3g} across.").format(gap=gap))
        if rings:
            rows, areas = np.concatenate([rows, lines[_drawn_by(rings, shapes[lines])]]), areas + rings
    if not areas:
        raise table.source.error(_("This layer holds points. Give one of lines or polygons."))
    table, polygons = table.take(rows), np.array(areas)
    if (invalid := ~shapely.is_valid(polygons)).any():
        polygons[invalid] = valid_area(polygons[invalid])
        table.note(_("An outline that crosses itself is repaired. Check its corners."), table.where(invalid))
    if (flat := shapely.area(polygons) == 0).any():
        raise InputError(f"{table.where(flat)}: {_('This shape encloses no area. Check its corners.')}")
    return table, polygons


def _drawn_by(rings: list[shapely.Polygon], lines: np.ndarray) -> np.ndarray:
    """The line that makes most of each ring, and so lends it its attributes. Neighbours share a side."""
    outlines = shapely.get_exterior_ring(rings)[:, None]
    samples = shapely.line_interpolate_point(outlines, np.linspace(0.01, 0.99, 25), normalized=True)
    sample, line = shapely.STRtree(lines).query(
        samples.ravel(), "dwithin", 1e-3 * shapely.length(outlines).repeat(25)
    )
    votes = pd.DataFrame({"ring": sample // 25, "line": line}).value_counts(sort=False).reset_index()
    best = votes.sort_values("count", ascending=False, kind="stable").drop_duplicates("ring")
    return best.set_index("ring")["line"].reindex(range(len(rings)), fill_value=0).to_numpy()


def _as_lines(table: Table, shapes: np.ndarray) -> tuple[Table, np.ndarray]:
    dimensions = shapely.get_dimensions(shapes)
    if (points := dimensions == 0).any():
        table.note(_("A point among the lines is left out."), table.where(points))
    shapes = shapes.copy()
    shapes[dimensions == 2] = valid_area(shapes[dimensions == 2])
    return table.take(np.flatnonzero(~points)), shapes[~points]
