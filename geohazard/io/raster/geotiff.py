"""GeoTIFFs, written tile by tile: north-up, tiled, compressed, and described within the one file."""

import json
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from geohazard.errors import InputError, OutputError
from geohazard.io.raster.foreign import matrix_of, on_square_metres, without_codes
from geohazard.spatial.grid import Grid
from geohazard.terms.text import _

RECORD_TAG = "GEOHAZARD"
_CHECK_TAG = "GEOHAZARD_CHECK"
_DRIVERS = {b"DSAA": "GSAG", b"DSBB": "GSBG", b"DSRB": "GS7BG", b"NCOL": "AAIGrid"}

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
    """What ``open_raster`` yields. Write each cell once at most; the others hold no data."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset
        self.sums = [0] * dataset.count

    def write(
        self, bands: Sequence[np.ndarray] | np.ndarray, window: tuple[slice, slice] | None = None
    ) -> None:
        """Write one array a band, over the whole grid or over (rows, columns)."""
        dtype = np.dtype(self._dataset.dtypes[0])
        block = np.empty((len(bands), *bands[0].shape), dtype)
        for target, band in zip(block, bands, strict=True):
            target[:] = np.clip(band, np.finfo(dtype).min, np.finfo(dtype).max) if dtype.kind == "f" else band
        self.sums = [
            total + _sum(band, self._dataset.nodata) for total, band in zip(self.sums, block, strict=True)
        ]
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
            yield (writer := RasterWriter(dataset))
            check = {
                "record": _record_sum(dataset),
                "grid": dataset.transform[:6],
                "shape": grid.shape,
                "bands": writer.sums,
            }
            dataset.update_tags(**{_CHECK_TAG: json.dumps(check)})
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
    """Read a GeoTIFF, or a grid from Surfer or ArcGIS, as square cells in metres."""
    try:
        with Path(path).open("rb") as file:
            driver = _DRIVERS.get(file.read(4).upper(), "GTiff")
        # Other programs keep the no-data value and the system in a side file.
        with _gdal(side_files=True), rasterio.open(Path(path), driver=driver) as dataset:
            if ColorInterp.red in dataset.colorinterp:
                raise InputError(
                    _("{path} is a coloured picture. Export the raster's own values.").format(path=path)
                )
            record, crs = json.loads(dataset.tags().get(RECORD_TAG, "{}")), _crs_of(dataset)
            sums = _expected_sums(dataset, path)
            alpha = [n for n in dataset.indexes if dataset.colorinterp[n - 1] == ColorInterp.alpha]
            indexes = [n for n in dataset.indexes if n not in alpha][:most_bands]
            bands = Grid(0, 0, 1, dataset.shape).full(np.nan, bands=len(indexes))
            for index, band in zip(indexes, bands, strict=True):
                band[:] = stored = dataset.read(index)
                if sums and sums[index - 1] != _sum(stored, dataset.nodata):
                    raise _damaged(path)
                band[dataset.read_masks(index) == 0] = np.nan
                if not sums:
                    without_codes(band, path)
                band *= dataset.scales[index - 1]
                band += dataset.offsets[index - 1]
            for index in alpha:
                bands[:, dataset.read(index) == 0] = np.nan
            grid, bands = on_square_metres(bands, dataset.transform, crs, path)
            names = tuple(dataset.descriptions[index - 1] for index in indexes)
            return Raster(grid, bands, names, grid.crs, record, _classes_of(dataset))
    except (RasterioError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(
            _("{path} cannot be read as a GeoTIFF or a Surfer grid: {reason}").format(
                path=path, reason=error.__cause__ or error
            )
        ) from error


def _sum(band: np.ndarray, nodata: float) -> int:
    """A checksum that is the same in whatever tiles the cells come."""
    cells = band[~np.isnan(band) if np.isnan(nodata) else band != nodata]
    words = cells.view(f"u{min(cells.itemsize, 4)}") * np.uint32(2_654_435_761)
    return int((words ^ (words >> 15)).sum(dtype=np.uint64))


def _record_sum(dataset: Any) -> int:
    return zlib.crc32(dataset.tags().get(RECORD_TAG, "").encode())


def _expected_sums(dataset: Any, path: Path | str) -> list[int]:
    """The checksums of a raster of ours, unless it has been clipped. One that was moved is refused."""
    if _CHECK_TAG not in dataset.tags():
        return []
    try:
        check = json.loads(dataset.tags()[_CHECK_TAG])
        # Where the cells lie on the grid as it was written, which a clip keeps to.
        place = np.linalg.solve(matrix_of(check["grid"]), matrix_of(dataset.transform))
        is_whole = dataset.shape == tuple(check["shape"])
        place[:2, 2] -= 0 if is_whole else place[:2, 2].round()
        if check["record"] != _record_sum(dataset) or not np.allclose(place, np.eye(3), atol=1e-4):
            raise _damaged(path)
        if dataset.nodata is None or (is_whole and dataset.count > len(check["bands"])):
            raise _damaged(path)
        return list(check["bands"]) if is_whole else []
    except (KeyError, TypeError, ValueError):
        raise _damaged(path) from None


def _damaged(path: Path | str) -> InputError:
    return InputError(
        _(
            "{path} is damaged, or was changed by another program since GeoHazard wrote it. Make it again."
        ).format(path=path)
    )


@contextmanager
def _gdal(side_files: bool = False) -> Iterator[None]:
    # A small cache makes GDAL stream; without side files, an output is always the one file.
    with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES, GDAL_PAM_ENABLED=side_files), warnings.catch_warnings():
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
