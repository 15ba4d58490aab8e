"""A kriged surface as a GeoTIFF, with a record of what it was made from."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from geohazard.errors import InputError
from geohazard.io.raster.geotiff import RasterWriter, open_raster, read_raster
from geohazard.spatial.grid import Grid
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.spatial.transforms import TRANSFORMS
from geohazard.terms.text import _
from geohazard.terms.vocabulary import recognise

FORMAT = 1


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """The points behind a surface, before merging, with values in the field's units."""

    xy: np.ndarray
    values: np.ndarray
    names: list[str]
    measured: np.ndarray


@dataclass(frozen=True, kw_only=True, eq=False)
class SurfaceRecord:
    """What zoning needs to keep its safety rules from the file alone."""

    field: str
    unit: str = ""
    term: str | None = None
    """The field's key in the vocabulary, if it has one."""
    points: SurfacePoints | None = None
    boundary: Any = None
    validation: dict[str, Any] | None = None
    variogram: dict[str, Any] | None = None
    synthetic: bool = False
    settings: dict[str, Any] | None = None
    danger: str = ""
    """'high' or 'low': the side on which the ground is less safe, where the term does not say."""
    zonings: Sequence[str] = ()
    """The zonings of the checks that this surface is one part of, as paths from its own folder."""

    @property
    def dangerous_side(self) -> str:
        """'high', 'low', or nothing where that is not known."""
        heading = recognise(self.term or self.field)
        return self.danger or (heading.term.danger if heading else "")

    def to_dict(self) -> dict[str, Any]:
        stored = {item.name: getattr(self, item.name) for item in fields(self)}
        if points := self.points:
            stored["points"] = {
                "xy": np.asarray(points.xy, float).tolist(),
                "values": np.asarray(points.values, float).tolist(),
                "names": [str(name) for name in points.names],
                "measured": np.asarray(points.measured, int).tolist(),
            }
        return stored | {"boundary": None if self.boundary is None else self.boundary.wkb_hex}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        import shapely

        known = {item.name: stored[item.name] for item in fields(cls) if item.name in stored}
        known["zonings"] = tuple(stored.get("zonings", ()))
        if points := known["points"]:
            xy, values = np.array(points["xy"], float).reshape(-1, 2), np.array(points["values"], float)
            known["points"] = SurfacePoints(xy, values, points["names"], np.array(points["measured"], bool))
        known["boundary"] = shapely.from_wkb(known["boundary"], on_invalid="ignore")
        return cls(**known)


@dataclass(frozen=True, eq=False)
class SurfaceFile:
    surface: Surface
    crs: Any
    record: SurfaceRecord | None
    """None in a file from another program."""
    has_std: bool
    """Without a band of standard deviations, the surface's are zero."""
    zonings: Sequence[Any] = ()
    """Those that the record names, where they are in memory."""


def surface_bands(transform: str | None) -> tuple[str, ...]:
    """The names of a surface's bands, which are also attributes of :class:`Surface`."""
    return ("estimate", "std", "gaussian_mean", "gaussian_std")[: 4 if transform else 2]


def write_surface(path: Path, surface: Surface, crs: Any, record: SurfaceRecord) -> None:
    """Band 1 is the estimate and band 2 its standard deviation, both in the field's units."""
    names = surface_bands(surface.transform)
    with open_surface(path, surface.grid, crs, record, surface.transform, names, surface.tails) as file:
        for window in surface.grid.windows():
            tile = surface.part(window)
            file.write([getattr(tile, name) for name in names], window)


def open_surface(
    path: Path,
    grid: Grid,
    crs: Any,
    record: SurfaceRecord,
    transform: str | None,
    names: Sequence[str],
    tails: Tails = NORMAL,
) -> AbstractContextManager[RasterWriter]:
    """The same file, to be written tile by tile. Further bands may follow ``surface_bands``."""
    stored = {
        "format": FORMAT,
        "kind": "surface",
        "transform": transform,
        "tails": tails.to_dict(),
        **record.to_dict(),
    }
    units = [record.unit if name in surface_bands(None) else "" for name in names]
    return open_raster(path, grid, crs, names, record=stored, units=units)


def read_surface(path: Path | str) -> SurfaceFile:
    """Of another program's GeoTIFF, band 1 is the estimate, and band 2 of two its standard deviation."""
    raster = read_raster(path, most_bands=4)
    stored, bands = raster.record, raster.bands
    if raster.classes or (stored and stored.get("kind") != "surface"):
        raise InputError(
            _(
                "{path} holds classes or their chances. Give a surface of values, such as krige writes."
            ).format(path=path)
        )
    if not stored:
        has_std = (len(bands) == 2 or raster.names[1:2] == ("std",)) and not (bands[1] < 0).any()
        std = bands[1] if has_std else bands[0] * 0
        return SurfaceFile(Surface(raster.grid, bands[0], std), raster.crs, None, has_std)
    try:
        transform = stored["transform"]
        if stored["format"] != FORMAT or transform not in (None, *TRANSFORMS):
            raise ValueError(stored["format"])
        has_std = raster.names[1:2] == ("std",)
        mean, std = bands[2:4] if transform else (bands[0], bands[1] if has_std else bands[0] * 0)
        record, tails = SurfaceRecord.from_dict(stored), Tails(**stored.get("tails", {}))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            _("{path} has lost bands, is damaged, or comes from a newer GeoHazard. Krige it again.").format(
                path=path
            )
        ) from error
    return SurfaceFile(Surface(raster.grid, mean, std, transform, tails), raster.crs, record, has_std)
