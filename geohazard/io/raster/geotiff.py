"""GeoTIFFs, written tile by tile: north-up, tiled, compressed, and described within the one file."""

import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from geohazard.errors import InputError, OutputError
from geohazard.spatial.grid import Grid
from geohazard.terms.text import _

RECORD_TAG = "GEOHAZARD"

_BLOCK = 256
_CACHE_BYTES = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Raster:
    """``bands`` is (bands, rows, columns) of float64, with NaN for no data and the first row northmost."""

    grid: Grid
    bands: np.ndarray
    names: tuple[str | None, ...]
    crs: Any
    """A pyproj CRS, or None for a local grid."""
    record: dict[str, Any]
    """Empty in a file from another program."""
    classes: dict[int, tuple[str, str]]
    """{value: (name, colour)}, in a raster of classes."""


class RasterWriter:
    """What ``open_raster`` yields. Cells that are never written hold no data."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset

    def write(
        self, bands: Sequence[np.ndarray] | np.ndarray, window: tuple[slice, slice] | None = None
    ) -> None:
        """Write one array a band, over the whole grid or over (rows, columns)."""
        dtype = np.dtype(self._dataset.dtypes[0])
        block = np.empty((len(bands), *bands[0].shape), dtype)
        for target, band in zip(block, bands, strict=True):
            target[:] = np.clip(band, np.finfo(dtype).min, np.finfo(dtype).max) if dtype.kind == "f" else band
        self._dataset.write(block, window=None if window is None else Window.from_slices(*window))


@contextmanager
def open_raster(
    path: Path,
    grid: Grid,
    crs: Any,
    names: Sequence[str],
    *,
    dtype: Any = "float32",
    nodata: float | None = None,
    classes: Mapping[int, tuple[str, str]] | None = None,
    record: Mapping[str, Any] | None = None,
    units: Sequence[str] = (),
) -> Iterator[RasterWriter]:
    """Create a GeoTIFF with a band for each name.

    No data is NaN, or an integer type's largest value, unless ``nodata`` says otherwise. ``classes`` is
    {value: (name, "#rrggbb")} for a single band of uint8. ``record`` is anything that JSON can hold.
    """
    floating = np.dtype(dtype).kind == "f"
    profile = {
        "driver": "GTiff",
        "height": grid.shape[0],
        "width": grid.shape[1],
        "count": len(names),
        "dtype": dtype,
        "nodata": nodata if nodata is not None else np.nan if floating else np.iinfo(dtype).max,
        "crs": crs,
        "transform": grid.transform,
        "tiled": True,
        "blockxsize": _BLOCK,
        "blockysize": _BLOCK,
        "interleave": "band",
        "compress": "deflate",
        "zlevel": 1,
        "num_threads": "all_cpus",
        "predictor": 3 if floating else 1,
        "bigtiff": "if_safer",
    }
    try:
        with _gdal(), rasterio.open(path, "w", **profile) as dataset:
            dataset.descriptions = tuple(names)
            for band, unit in enumerate(units, 1):
                dataset.set_band_unit(band, unit)
            if record is not None:
                dataset.update_tags(**{RECORD_TAG: json.dumps(record, separators=(",", ":"))})
            if classes:
                colours = {
                    value: (*bytes.fromhex(colour[1:7]), 255) for value, (_name, colour) in classes.items()
                }
                dataset.write_colormap(1, colours)
                dataset.update_tags(
                    1, **{f"CLASS_{value}": name for value, (name, _colour) in classes.items()}
                )
            yield RasterWriter(dataset)
        _check_whole(path)
    except RasterioError as error:
        raise OutputError(
            _("Cannot write {name}: {reason}. Check the free space and the permissions.").format(
                name=Path(path).name, reason=error.__cause__ or error
            )
        ) from error


def write_raster(path: Path, grid: Grid, crs: Any, bands: Mapping[str, np.ndarray], **options: Any) -> None:
    """Write whole arrays, by band name. Floats become float32; options are those of ``open_raster``."""
    arrays = list(bands.values())
    options.setdefault("dtype", "float32" if arrays[0].dtype.kind == "f" else arrays[0].dtype.name)
    with open_raster(path, grid, crs, list(bands), **options) as writer:
        writer.write(arrays)


def read_raster(path: Path | str, most_bands: int | None = None) -> Raster:
    """Read a raster of square cells, from GeoHazard or from any other program."""
    try:
        with _gdal(), rasterio.open(Path(path), driver="GTiff") as dataset:
            grid, south_up = _grid_of(dataset, path)
            count = min(dataset.count, most_bands or dataset.count)
            bands = grid.full(np.nan, bands=count)
            for index, band in enumerate(bands):
                dataset.read(index + 1, out=band)
                band[dataset.read_masks(index + 1) == 0] = np.nan
                band *= dataset.scales[index]
                band += dataset.offsets[index]
            return Raster(
                grid=grid,
                bands=bands[:, ::-1] if south_up else bands,
                names=dataset.descriptions[:count],
                crs=_crs_of(dataset),
                record=json.loads(dataset.tags().get(RECORD_TAG, "{}")),
                classes=_classes_of(dataset),
            )
    except (RasterioError, json.JSONDecodeError) as error:
        raise InputError(
            _("{path} cannot be read as a GeoTIFF: {reason}").format(
                path=path, reason=error.__cause__ or error
            )
        ) from error


@contextmanager
def _gdal() -> Iterator[None]:
    # A small cache makes GDAL stream; without side files, an output is always the one file.
    with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, GDAL_PAM_ENABLED="NO"), warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        yield


def _check_whole(path: Path) -> None:
    """GDAL reports no error for a write that fails as the file closes, as on a full disk."""
    size = Path(path).stat().st_size
    with _gdal(), rasterio.open(path) as dataset:
        for band in dataset.indexes:
            for (row, column), _window in dataset.block_windows(band):
                start, length = (
                    int(dataset.get_tag_item(f"BLOCK_{item}_{column}_{row}", "TIFF", bidx=band) or 0)
                    for item in ("OFFSET", "SIZE")
                )
                if not length or start + length > size:
                    raise RasterioError(_("the file was cut short"))


def _grid_of(dataset: Any, path: Path | str) -> tuple[Grid, bool]:
    transform = dataset.transform
    square = transform.a > 0 and np.isclose(transform.a, abs(transform.e), rtol=1e-6, atol=0)
    if transform.is_identity or transform.b or transform.d or not square:
        raise InputError(
            _(
                "{path} must have a position and square cells, without rotation. "
                "Warp it to such a grid first, as with Raster > Projections > Warp in QGIS."
            ).format(path=path)
        )
    north = max(transform.f, transform.f + transform.e * dataset.height)
    return Grid(transform.c, north, transform.a, dataset.shape), transform.e > 0


def _crs_of(dataset: Any) -> Any:
    from pyproj import CRS

    return CRS.from_user_input(dataset.crs) if dataset.crs else None


def _classes_of(dataset: Any) -> dict[int, tuple[str, str]]:
    tags = dataset.tags(1)
    names = {int(tag[6:]): name for tag, name in tags.items() if tag[:6] == "CLASS_" and tag[6:].isdecimal()}
    if not names or dataset.colorinterp[0].name != "palette":
        return {}
    colours = dataset.colormap(1)
    return {value: (names[value], f"#{bytes(colours[value][:3]).hex()}") for value in sorted(names)}
