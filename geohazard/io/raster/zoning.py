"""A zoning as three GeoTIFFs: the zones, the most likely class, and the probabilities."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from geohazard.errors import DataWarning, InputError
from geohazard.io.raster.geotiff import Raster, open_raster, read_raster, write_raster
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.zoning.rule import Holes, Rules, Zoning
from geohazard.terms.notices import Caption
from geohazard.terms.plain import plain
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE, Scheme
from geohazard.terms.text import _

FORMAT = 1


@dataclass(frozen=True, eq=False)
class ZoningFile:
    zoning: Zoning
    caption: Caption
    crs: Any


def beside(path: Path, what: str) -> Path:
    """The path of the ``likely`` or the ``probability`` raster of a zoning."""
    return path.with_name(f"{path.stem}_{what}{path.suffix}")


def write_zoning(file: ZoningFile, path: Path, stage: Callable[[Path], Path]) -> None:
    """The zones carry all that a map or a face verdict needs to know about how they were made."""
    zoning, scheme = file.zoning, file.zoning.scheme
    record = plain(
        {
            "format": FORMAT,
            "kind": "zoning",
            "scheme": scheme,
            "rules": zoning.rules,
            "holes": zoning.holes,
            "caption": file.caption,
            "boundary": None if zoning.boundary is None else zoning.boundary.wkb_hex,
        }
    )
    stored = (error.to_dict() for error in zoning.errors)
    # The components' own probabilities are not stored, so a composed zoning is never whole.
    record["errors"] = [error | {"whole": error["whole"] and not zoning.made_of} for error in stored if error]
    classes = {code: (label, colour) for code, label, colour in scheme.legend()}
    mark = {"synthetic": file.caption.synthetic}
    place = zoning.grid, file.crs
    write_raster(stage(path), *place, {"zone": zoning.zones}, classes=classes, record=record)
    likely = {"most likely class": zoning.likely}
    write_raster(stage(beside(path, "likely")), *place, likely, classes=classes, record=mark)
    classes_of = [f"probability of class {code}" for code in range(1, len(scheme) + 1)]
    names, worse = ["chance of being worse than shown", *classes_of, "hatched"], zoning.chance_worse
    with open_raster(stage(beside(path, "probability")), *place, names, record=mark) as raster:
        for window in zoning.grid.windows():
            hatched = np.where(zoning.zones[window] < NOT_ASSESSED, zoning.hatched[window], np.nan)
            raster.write([worse[window], *zoning.probabilities[(..., *window)], hatched], window)


def read_zoning(path: Path) -> ZoningFile:
    raster = read_raster(path, most_bands=1)
    if raster.record.get("kind") != "zoning":
        raise InputError(
            _("{path} is not a zoning. Give the zoning raster that zone or a study wrote.").format(path=path)
        )
    stored = raster.record
    try:
        if stored["format"] != FORMAT:
            raise ValueError(stored["format"])
        scheme = Scheme.from_dict(stored["scheme"])
        rules = Rules(**stored["rules"])
        caption = Caption(**stored["caption"])
        types = {"xy": float, "names": object, "measured": bool, "codes": int}
        holes: dict[str, np.ndarray] = {
            name: np.array(stored["holes"][name], dtype) for name, dtype in types.items()
        }
        holes["xy"] = holes["xy"].reshape(-1, 2)
        errors = tuple(map(MapError.from_dict, stored.get("errors", ())))
        boundary = shapely.from_wkb(stored["boundary"], on_invalid="ignore")
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            _("{path} is damaged, or comes from a newer GeoHazard. Make the zoning again.").format(path=path)
        ) from error
    zones = np.nan_to_num(raster.bands[0], nan=OUTSIDE).astype(np.uint8)
    bands = _probability_bands(beside(path, "probability"), raster, len(scheme))
    if bands is None:
        missing = _("{name} is missing or does not match, so how sure the zones are is not shown.").format(
            name=beside(path, "probability").name
        )
        warnings.warn(missing, DataWarning, stacklevel=2)
        caption.alerts.append(missing)
        bands = raster.grid.full(np.nan, np.float32, bands=len(scheme) + 2)
    chances, hatched = bands[1:-1], bands[-1] == 1
    zoning = Zoning(raster.grid, scheme, boundary, Holes(**holes), rules, zones, chances, hatched, errors)
    return ZoningFile(zoning, caption, raster.crs)


def _probability_bands(path: Path, zones: Raster, classes: int) -> np.ndarray | None:
    if not path.is_file():
        return None
    raster = read_raster(path)
    matches = raster.grid == zones.grid and len(raster.bands) == classes + 2
    return raster.bands.astype(np.float32) if matches else None
