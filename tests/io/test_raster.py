"""GeoTIFFs, as rasterio itself reads and writes them."""

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine

from geohazard import Grid, InputError
from geohazard.errors import OutputError
from geohazard.io.raster.geotiff import open_raster, read_raster, write_raster
from geohazard.io.raster.surface import SurfacePoints, SurfaceRecord, read_surface, write_surface
from geohazard.spatial.surface import Surface

GRID = Grid(37_432_000, 4_312_000, 2.5, (300, 270))
RAMP = np.arange(GRID.size, dtype=float).reshape(GRID.shape)


def foreign(path, bands, transform, **profile):
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, None, transform, bands.dtype, **profile
    ) as file:
        file.write(bands)
    return path


def test_a_raster_is_north_up_tiled_compressed_and_one_file(tmp_path):
    write_raster(tmp_path / "a.tif", GRID, "EPSG:4525", {"深度": RAMP})
    with rasterio.open(tmp_path / "a.tif") as file:
        assert file.xy(0, 0) == (37_432_001.25, 4_311_998.75)
        assert (file.crs.to_epsg(), file.descriptions) == (4525, ("深度",))
        assert file.profile["tiled"] and file.compression and np.isnan(file.nodata)
        np.testing.assert_array_equal(file.read(1), RAMP)
    assert [path.name for path in tmp_path.iterdir()] == ["a.tif"]


def test_cells_never_written_hold_no_data(tmp_path):
    with open_raster(tmp_path / "a.tif", GRID, None, ["a"]) as file:
        file.write([np.zeros((2, 3))], (slice(5, 7), slice(0, 3)))
    raster = read_raster(tmp_path / "a.tif")
    assert (raster.grid, raster.crs, np.isfinite(raster.bands).sum()) == (GRID, None, 6)


def test_classes_keep_their_names_and_colours_and_are_no_surface(tmp_path):
    classes = {1: ("弱", "#eaf3c8"), 2: ("strong", "#24478f")}
    write_raster(tmp_path / "a.tif", GRID, None, {"zone": np.ones(GRID.shape, np.uint8)}, classes=classes)
    assert read_raster(tmp_path / "a.tif").classes == classes
    with pytest.raises(InputError, match="holds classes"):
        read_surface(tmp_path / "a.tif")


@pytest.mark.parametrize("transform", [None, "log", "logit"])
def test_a_surface_comes_back_with_its_distribution_and_record(tmp_path, transform):
    surface = Surface(GRID, RAMP / GRID.size - 1, RAMP / GRID.size, transform)
    holes = SurfacePoints(
        np.array([[37_432_010.123, 4_311_990.0]]), np.array([0.3]), ["007"], np.array([True])
    )
    record = SurfaceRecord(field="q", unit="L/(s·m)", points=holes, boundary=shapely.box(*GRID.bounds))
    write_surface(tmp_path / "a.tif", surface, "EPSG:4525", record)
    back = read_surface(tmp_path / "a.tif")
    assert back.has_std and back.record.to_dict() == record.to_dict()
    np.testing.assert_allclose(back.surface.exceedance(0.4), surface.exceedance(0.4), atol=1e-5)
    np.testing.assert_allclose(
        read_raster(tmp_path / "a.tif").bands[:2], [surface.estimate, surface.std], atol=1e-6
    )


def test_another_programs_raster_is_turned_north_up_and_its_no_data_honoured(tmp_path):
    south_up = Affine(10, 0, 100, 0, 10, 200)
    path = foreign(tmp_path / "a.tif", np.array([[[1, 2], [3, -9999]]], np.int16), south_up, nodata=-9999)
    back = read_surface(path)
    assert (back.surface.grid, back.has_std, back.record) == (Grid(100, 220, 10, (2, 2)), False, None)
    np.testing.assert_array_equal(back.surface.estimate, [[3, np.nan], [1, 2]])


def test_unusable_files_are_named(tmp_path):
    oblong = foreign(tmp_path / "oblong.tif", np.ones((1, 2, 2)), Affine(10, 0, 0, 0, -20, 0))
    with pytest.raises(InputError, match=r"oblong\.tif.*square cells"):
        read_raster(oblong)
    write_raster(tmp_path / "cut.tif", GRID, None, {"a": RAMP})
    (tmp_path / "cut.tif").write_bytes((tmp_path / "cut.tif").read_bytes()[:900])
    with pytest.raises(InputError, match=r"cut\.tif cannot be read"):
        read_raster(tmp_path / "cut.tif")
    with pytest.raises(OutputError, match="Cannot write"):
        write_raster(tmp_path / "absent" / "a.tif", GRID, None, {"a": RAMP})
