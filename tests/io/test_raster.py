"""GeoTIFFs, as rasterio itself reads and writes them."""

import numpy as np
import pytest
import rasterio
import shapely
from affine import Affine
from pyproj import Geod

from geohazard import Grid, InputError
from geohazard.errors import DataWarning, OutputError
from geohazard.io.raster.geotiff import open_raster, read_raster, write_raster
from geohazard.io.raster.surface import SurfacePoints, SurfaceRecord, read_surface, write_surface
from geohazard.spatial.surface import Surface

GRID = Grid(37_432_000, 4_312_000, 2.5, (300, 270))
RAMP = np.arange(GRID.size, dtype=float).reshape(GRID.shape)


def foreign(path, bands, transform, crs=None, **profile):
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, crs, transform, bands.dtype, **profile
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
    degrees = foreign(tmp_path / "degrees.tif", np.ones((1, 2, 2)), Affine(0.01, 0, 110, 0, -0.01, 39))
    with pytest.raises(InputError, match=r"degrees\.tif.*records no system"):
        read_raster(degrees)
    picture = foreign(tmp_path / "picture.tif", np.ones((3, 2, 2), np.uint8), GRID.transform)
    with pytest.raises(InputError, match="coloured picture"):
        read_raster(picture)
    write_raster(tmp_path / "cut.tif", GRID, None, {"a": RAMP})
    (tmp_path / "cut.tif").write_bytes((tmp_path / "cut.tif").read_bytes()[:900])
    with pytest.raises(InputError, match=r"cut\.tif cannot be read"):
        read_raster(tmp_path / "cut.tif")
    with pytest.raises(OutputError, match="Cannot write"):
        write_raster(tmp_path / "absent" / "a.tif", GRID, None, {"a": RAMP})


def test_no_data_in_a_side_file_an_alpha_band_or_an_undeclared_code(tmp_path):
    values, expected = np.array([[[1, 2], [3, 0]]], np.uint8), [[1, 2], [3, np.nan]]
    side = foreign(tmp_path / "side.tif", values, GRID.transform)
    (tmp_path / "side.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><NoDataValue>0</NoDataValue></PAMRasterBand></PAMDataset>'
    )
    np.testing.assert_array_equal(read_surface(side).surface.estimate, expected)
    for dtype in (np.uint8, np.float32):
        bands = np.vstack([values, 255 * (values > 0)]).astype(dtype)
        back = read_surface(foreign(tmp_path / "alpha.tif", bands, GRID.transform, alpha="yes"))
        np.testing.assert_array_equal(back.surface.estimate, expected)
        assert not back.has_std
    coded = foreign(tmp_path / "coded.tif", np.where(values, values, -9999.0), GRID.transform)
    with pytest.warns(DataWarning, match="-9999"):
        np.testing.assert_array_equal(read_surface(coded).surface.estimate, expected)


def test_degrees_and_oblong_cells_become_square_metres(tmp_path):
    values = np.ones((1, 100, 100))
    values[0, :50, :50] = 2
    raster = read_raster(foreign(tmp_path / "a.tif", values, Affine(3e-4, 0, 110, 0, -3e-4, 39), "EPSG:4490"))
    quarter = Geod(ellps="GRS80").polygon_area_perimeter(
        [110, 110, 110.015, 110.015], [39, 38.985, 38.985, 39]
    )
    assert (raster.bands == 2).sum() * raster.grid.cell_size**2 == pytest.approx(quarter[0], rel=0.02)
    assert raster.bands[0, 20, 20] == 2 and raster.crs.is_projected
    oblong = read_raster(foreign(tmp_path / "b.tif", values, Affine(10, 0, 0, 0, -20, 0)))
    np.testing.assert_array_equal(oblong.bands, values.repeat(2, axis=1))


def test_a_damaged_raster_of_ours_is_refused_or_reads_the_same(tmp_path):
    path, grid = tmp_path / "a.tif", Grid(37_432_000, 4_312_000, 10, (40, 30))
    values = np.random.default_rng(0).random(grid.shape)
    write_raster(path, grid, None, {"a": values}, record={"breaks": [0.06, 0.1]})
    whole, sound, refused = path.read_bytes(), read_raster(path), 0
    for at in np.random.default_rng(1).integers(len(whole), size=60):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            back = read_raster(path)
        except InputError:
            refused += 1
            continue
        np.testing.assert_array_equal(back.bands, sound.bands)
        assert back.record in (sound.record, {})
    assert refused > 40
    path.write_bytes(whole.replace(b"0.06", b"0.09"))
    with pytest.raises(InputError, match="is damaged"):
        read_raster(path)


def test_a_raster_of_ours_may_be_clipped_and_not_edited(tmp_path):
    write_raster(tmp_path / "a.tif", GRID, None, {"a": RAMP}, record={"kind": "test"})
    with rasterio.open(tmp_path / "a.tif", "r+") as file:
        corner, tags = file.read()[:, 10:20, 5:15], file.tags()
        file.write(np.zeros((1, 1, 1), np.float32), window=((9, 10), (9, 10)))
    with pytest.raises(InputError, match="changed by another program"):
        read_raster(tmp_path / "a.tif")
    clip = foreign(tmp_path / "b.tif", corner, GRID.part(np.s_[10:20, 5:15]).transform, nodata=np.nan)
    with rasterio.open(clip, "r+") as file:
        file.update_tags(**tags)
    assert read_raster(clip).record == {"kind": "test"}
