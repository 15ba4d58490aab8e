"""Boreholes with their positions, in metres, and the boundary that they lie in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import shapely

from geohazard.errors import InputError
from geohazard.geology.logs.strata import name_key
from geohazard.io.axes import centre_of
from geohazard.io.coordinates import (
    Coordinates,
    assume_order,
    check_points,
    coordinate_headers,
    read_coordinates,
)
from geohazard.io.crs import UNKNOWN_DATUM, crs_label, parse_crs, transform, working_crs
from geohazard.io.geometry import stored_crs, stored_shapes
from geohazard.io.placement import swap_fits_better, zone_shift
from geohazard.io.shapes import Shapes, load_shapes
from geohazard.io.source import Data, PathName
from geohazard.io.table import Table, read_table
from geohazard.terms.notes import merged_notes
from geohazard.terms.questions import asking
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from pyproj import CRS

# A boundary must touch the ground among the holes, give or take this share of its extent.
_REACH = 0.1


@dataclass(frozen=True)
class Points:
    """`xy` is (easting, northing) in metres in `crs`, row for row with `table`. No `crs` is a local grid."""

    table: Table
    xy: np.ndarray
    crs: "CRS | None"
    boundary: shapely.Geometry | None = None
    headers: tuple[str, ...] = ()
    """The easting and northing columns, if the positions came from columns."""

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, positions: np.ndarray) -> "Points":
        """These rows only."""
        return self.having(self.table.take(positions), self.xy[positions])

    def having(self, table: Table, xy: np.ndarray | None = None) -> "Points":
        """The same points with another table, and perhaps other positions."""
        return replace(self, table=table, xy=self.xy if xy is None else xy)

    def to_geoframe(self, frame: pd.DataFrame | None = None) -> "GeoDataFrame":
        """The table as found, or another frame with the same rows, with a point for each row."""
        shapes = shapely.points(self.xy)
        shapes[np.isnan(self.xy[:, 0])] = None
        return geoframe(self.table, self.table.frame if frame is None else frame, shapes, self.crs)


def geoframe(table: Table, frame: pd.DataFrame, shapes: np.ndarray, crs: Any) -> "GeoDataFrame":
    from geopandas import GeoDataFrame
    from geopandas.array import GeometryArray

    frame = frame.rename(columns={"geometry": "geometry_text"})
    layer = GeoDataFrame(frame, geometry=GeometryArray(shapes, crs=crs))
    layer.attrs["synthetic"] = table.synthetic
    return layer


def read_points(
    path: Data,
    *,
    x: str | None = None,
    y: str | None = None,
    crs: Any = None,
    layer: str | None = None,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
    boundary: Data | None = None,
    target_crs: Any = None,
    allow_missing: bool = False,
) -> Points:
    """Read a point layer or a table with coordinates. See `locate` and `read_table` for the settings."""
    table = read_table(path, layer=layer, columns=columns, vocabulary=vocabulary, kind="points")
    return locate(
        table, x=x, y=y, crs=crs, boundary=boundary, target_crs=target_crs, allow_missing=allow_missing
    )


def read_boreholes(
    path: Data,
    *,
    x: str | None = None,
    y: str | None = None,
    crs: "str | int | CRS | None" = None,
    layer: str | None = None,
    columns: Mapping[str, str] | None = None,
    vocabulary: PathName | None = None,
    boundary: Data | None = None,
    target_crs: "str | int | CRS | None" = None,
    allow_missing: bool = True,
    answers: Mapping[str, str] | None = None,
) -> "GeoDataFrame":
    """Read boreholes into a GeoDataFrame in metres, with every row and column of the input.

    Parameters
    ----------
    path : path, DataFrame or GeoDataFrame
        A point layer, or a table with coordinates.
    x, y : str, optional
        The easting and northing columns. By default the headers and the numbers settle them.
    crs : str, int or pyproj.CRS, optional
        The system of an input that records none. Without one, it is a local grid in metres.
    layer, columns, vocabulary, answers : optional
        As in `read_table`.
    boundary : path, GeoDataFrame or shapely polygon, optional
        The mine's outline. It shows which column is the easting, and lends its system.
    target_crs : str, int or pyproj.CRS, optional
        The system wanted.
    allow_missing : bool
        Keep a row without coordinates, with no geometry. Otherwise it is refused.

    Returns
    -------
    GeoDataFrame
        Columns of measurements are numbers, in the unit that their header states.

    Examples
    --------
    >>> import pandas as pd
    >>> from geohazard import read_boreholes
    >>> rows = pd.DataFrame({"easting": [37432100, 37432900], "northing": [4321000, 4321650]})
    >>> holes = read_boreholes(rows.assign(core_recovery=["85%", "60%"]), crs="EPSG:4525")
    >>> holes["core_recovery"].tolist(), holes.crs.to_epsg()
    ([0.85, 0.6], 4525)
    """
    with asking(answers), merged_notes():
        table = read_table(path, layer=layer, columns=columns, vocabulary=vocabulary, kind="points")
        points = locate(
            table, x=x, y=y, crs=crs, boundary=boundary, target_crs=target_crs, allow_missing=allow_missing
        )
        return points.to_geoframe(points.table.cleaned())


def has_positions(table: Table, x: str | None = None, y: str | None = None) -> bool:
    return stored_shapes(table) is not None or coordinate_headers(table, x, y) is not None


def locate(
    table: Table,
    *,
    x: str | None = None,
    y: str | None = None,
    crs: Any = None,
    boundary: Data | None = None,
    target_crs: Any = None,
    allow_missing: bool = False,
) -> Points:
    """Give the rows of a table their positions.

    `x` and `y` name the easting and northing columns. `crs` is the system of a file that records none.
    `target_crs` is the system wanted. A row without coordinates is refused, or NaN with `allow_missing`.
    """
    found = _at_known_holes(table, _positions(table, x, y, crs))
    if (missing := np.isnan(found.xy[:, 0])).any():
        if not allow_missing:
            refusal = _("The coordinates are missing. Fill them in, or remove the row.")
            raise InputError(f"{table.where(missing)}: {refusal}")
        table.note(
            _("The coordinates are missing; the row is kept without a position."), table.where(missing)
        )
    check_points(table, found)
    outline = None
    if boundary is not None:
        outline = load_shapes(boundary, "polygons", assumed=parse_crs(crs) or found.crs, one_area=True)
        found = _settled_by(outline, found, table)
    if not found.settled:
        assume_order(table, found)
    target = parse_crs(target_crs) or _working_system(found, parse_crs(crs), outline)
    xy = transform(found.xy, found.crs, target)
    if (lost := ~np.isfinite(xy).all(axis=1) & ~missing).any():
        refusal = _("This position is impossible in {crs}. Correct it.").format(crs=crs_label(found.crs))
        raise InputError(f"{table.where(lost)}: {refusal}")
    xy = np.where(missing[:, None], np.nan, xy)
    if found.crs is not None and target is not None and found.crs != target:
        table.note(_("The coordinates are converted to {crs}.").format(crs=crs_label(target)))
    points = Points(table, xy, target, headers=found.headers)
    return points if outline is None else _bounded(points, outline)


def _positions(table: Table, x: str | None, y: str | None, crs: Any) -> Coordinates:
    shapes = None if x or y else stored_shapes(table)
    if shapes is None or shapely.is_missing(shapes).all():
        recorded = parse_crs(table.sheet.crs)
        return read_coordinates(
            table, x, y, crs or (recorded if recorded and recorded.is_projected else None)
        )
    counts = shapely.get_num_coordinates(shapes)
    if (counts > 1).any() or not counts.any():
        refusal = _("This is not a single point. Give a layer of points, or name the columns 'x' and 'y'.")
        raise InputError(f"{table.where(counts != 1)}: {refusal}")
    xy = np.full((len(table), 2), np.nan)
    xy[counts == 1] = shapely.get_coordinates(shapes)
    return Coordinates(xy, stored_crs(table, xy, crs))


def _at_known_holes(table: Table, found: Coordinates) -> Coordinates:
    """A row without coordinates takes those of the other rows of its hole, if these agree."""
    if not np.isnan(found.xy[:, 0]).any() or not table.find("borehole"):
        return found
    xy = pd.DataFrame(found.xy)
    rows = xy.groupby(np.array([name and name_key(name) for name in table.labels("borehole")], object))
    known = rows.transform("min").where((rows.transform("nunique") == 1).all(axis=1), axis=0)
    return replace(found, xy=xy.fillna(known).to_numpy())


def _settled_by(outline: Shapes, found: Coordinates, table: Table) -> Coordinates:
    """A boundary shows which column is the easting, and lends its system to holes that have none."""
    if not found.settled and outline.settled:
        target = found.crs or outline.crs
        swap = swap_fits_better(found.xy, outline.to_crs(target).geometries, _REACH)
        found = found.swapped(table) if swap else replace(found, settled=swap is not None)
    if found.crs is None and outline.crs is not None:
        if outline.crs.is_geographic:
            raise table.source.error(
                _("The boundary is in degrees, so the boreholes need their system. Give the setting 'crs'.")
            )
        xy = np.add(found.xy, [zone_shift(found.xy, outline.geometries), 0])
        outline.beside(xy, _REACH, _("No borehole lies in or near this boundary."))
        table.note(
            _("The boreholes are taken to be in the boundary's system, {crs}.").format(
                crs=crs_label(outline.crs)
            )
        )
        found = replace(found, xy=xy, crs=outline.crs)
    return found


def _working_system(found: Coordinates, stated: "CRS | None", outline: Shapes | None) -> "CRS | None":
    """A projected system that the user named or that a file has, before one of our own making."""
    centre = centre_of(found.xy)
    for crs in (stated, found.crs, None if outline is None else outline.crs):
        if crs is not None and crs.is_projected:
            return working_crs(crs, transform(centre[None], found.crs, crs)[0])
    if outline is not None and outline.crs is not None and found.crs == parse_crs(UNKNOWN_DATUM):
        return working_crs(outline.crs, centre)
    return working_crs(found.crs, centre)


def _bounded(points: Points, outline: Shapes) -> Points:
    outline = outline.to_crs(points.crs)
    area = outline.beside(points.xy, _REACH, _("No borehole lies in or near this boundary.")).geometries[0]
    outside = ~shapely.intersects_xy(area, *points.xy.T) & ~np.isnan(points.xy[:, 0])
    if outside.any():
        points.table.note(
            _("Outside the boundary, and used all the same: {holes}.").format(
                holes=listing(points.table.take(np.flatnonzero(outside)).names())
            )
        )
    return replace(points, boundary=area)
