"""Surfaces and zonings in a script's hands. They carry what their files would record, warnings included."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from geohazard.errors import InputError
from geohazard.io.raster.surface import SurfaceFile, SurfaceRecord, read_surface, write_surface
from geohazard.io.raster.zoning import ZoningFile, read_zoning
from geohazard.spatial.cellwise import CELLS_IN_MEMORY
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import NO_HOLES, Holes, Zoning
from geohazard.terms.cache import remembered
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedSurface(Surface):
    record: SurfaceRecord | None
    has_std: bool
    zonings: Sequence[Zoning] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class CaptionedZoning(Zoning):
    caption: Caption


def recorded(file: SurfaceFile) -> Surface:
    return RecordedSurface(
        **_placed(file.surface, Surface, file.crs),
        record=file.record,
        has_std=file.has_std,
        zonings=file.zonings,
    )


def captioned(file: ZoningFile) -> Zoning:
    return CaptionedZoning(**_placed(file.zoning, Zoning, file.crs), caption=file.caption)


def given_surface(source: Any) -> tuple[SurfaceFile, SurfaceRecord]:
    """From a path or a surface. One that records nothing is given a record of its name alone."""
    if isinstance(source, Path):
        file, name = read_surface(source), source.stem
    elif isinstance(source, Surface):
        record, has_std = getattr(source, "record", None), getattr(source, "has_std", True)
        file = SurfaceFile(source, source.crs, record, has_std, getattr(source, "zonings", ()))
        name = _("Estimate")
    else:
        raise InputError(_("Give a kriged surface: its file, or the result of 'krige'."))
    return file, file.record or SurfaceRecord(field=name)


def given_zoning(source: Any) -> ZoningFile:
    if isinstance(source, Path):
        return read_zoning(source)
    if not isinstance(source, Zoning):
        raise InputError(_("Give a zoning: its file, or the result of 'zone' or of a study."))
    return ZoningFile(source, getattr(source, "caption", None) or Caption(_("Zones")), source.grid.crs)


def holes_of(record: SurfaceRecord, scheme: Scheme | None = None) -> Holes:
    if (points := record.points) is None:
        return NO_HOLES
    codes = scheme.classify(points.values) if scheme else np.zeros(len(points.xy), int)
    return Holes(points.xy, np.array(points.names, object), points.measured, codes)


def save_surface(file: SurfaceFile, path: Path) -> None:
    """A rerun of a study does not compress an unchanged surface again."""
    if file.surface.grid.size <= CELLS_IN_MEMORY:
        path.write_bytes(_geotiff(file))
    else:
        _write(file, path)


@remembered
def _geotiff(file: SurfaceFile) -> bytes:
    with TemporaryDirectory() as folder:
        _write(file, path := Path(folder, "surface.tif"))
        return path.read_bytes()


def _write(file: Any, path: Path) -> None:
    write_surface(path, file.surface, file.crs, file.record)


def _placed(raster: Any, kind: type, crs: Any) -> dict[str, Any]:
    parts = {each.name: getattr(raster, each.name) for each in fields(kind) if each.init}
    return parts | {"grid": replace(raster.grid, crs=crs)}
