import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import geohazard
from geohazard.errors import DataWarning, InputError
from geohazard.io.raster.zoning import read_zoning
from geohazard.terms.schemes import HAZARD, INRUSH, WATER_SCHEMES, Scheme
from tests.tasks.mines import QUICK, write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    write_study(folder, 7, "")
    geohazard.krige(
        folder / "boreholes.csv",
        field="unit_inflow",
        boundary=folder / "boundary.geojson",
        cell_size=50,
        output=folder / "q.tif",
    )
    geohazard.zone(folder / "q.tif", output=folder / "zones.tif")
    return folder


def foreign_raster(path, *bands):
    profile = {
        "driver": "GTiff",
        "width": 4,
        "height": 1,
        "count": len(bands),
        "dtype": "float32",
        "nodata": -9999,
    }
    with rasterio.open(path, "w", transform=rasterio.Affine(10, 0, 100, 0, -10, 500), **profile) as raster:
        raster.write(np.array(bands, "float32")[:, None])
    return path


def test_krige_then_zone_equals_the_one_step_task(folder, tmp_path):
    one_step = geohazard.water_bearing_zoning(
        folder / "boreholes.csv", boundary=folder / "boundary.geojson", output=tmp_path, **QUICK
    )
    first, second = (read_zoning(path).zoning for path in (folder / "zones.tif", one_step["zoning"]))
    assert first.grid == second.grid
    assert first.scheme == second.scheme
    assert (first.zones != second.zones).mean() < 1e-3
    assert (first.hatched != second.hatched).mean() < 1e-3


def test_a_lower_risk_is_nowhere_safer(folder, tmp_path):
    geohazard.zone(folder / "q.tif", risk=0.05, output=tmp_path / "cautious.tif")
    usual, cautious = (
        read_zoning(path).zoning.zones for path in (folder / "zones.tif", tmp_path / "cautious.tif")
    )
    assert (cautious >= usual).all()
    assert (cautious > usual).any()


def test_another_programs_raster_is_zoned_with_its_limits_stated(tmp_path):
    plain = foreign_raster(tmp_path / "plain.tif", [0.06, 0.061, 0.2, -9999])
    result = geohazard.zone(
        plain, breaks="0.06,0.1", names="a,b,../c", output=tmp_path / "z.tif", polygons=tmp_path / "z.gpkg"
    )
    file = read_zoning(tmp_path / "z.tif")
    assert file.zoning.zones.tolist() == [[1, 2, 3, 255]]
    assert len(file.caption.alerts) == 2
    assert gpd.read_file(result["polygons"]).set_index("name").area_m2.to_dict() == {
        "a": 100,
        "b": 100,
        "../c": 100,
    }
    with_error = foreign_raster(tmp_path / "two.tif", [0.055] * 4, [0, 0.005, 0.01, 0.1])
    geohazard.zone(with_error, breaks="0.06,0.1", output=tmp_path / "z.tif")
    assert read_zoning(tmp_path / "z.tif").zoning.zones.tolist() == [[1, 1, 2, 3]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Give the 'breaks'"),
        ({"breaks": "2,1"}, "must rise"),
        ({"breaks": "1", "names": "a,b,c"}, "give 2 entries"),
    ],
)
def test_bad_classes_are_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        geohazard.zone(
            foreign_raster(tmp_path / "plain.tif", [1, 2, 3, 4]), output=tmp_path / "z.tif", **settings
        )


def test_a_zoning_parted_from_its_probabilities_says_so(folder, tmp_path):
    (tmp_path / "alone.tif").write_bytes((folder / "zones.tif").read_bytes())
    with pytest.warns(DataWarning, match="alone_probability.tif is missing"):
        result = geohazard.map(tmp_path / "alone.tif", output=tmp_path / "map.svg")
    assert "how sure the zones are is not shown" in result["output"].read_text(encoding="utf-8")


def test_a_map_has_all_its_parts(folder, tmp_path):
    overlays = {
        name: folder / file
        for name, file in (
            ("faults", "faults.geojson"),
            ("faces", "faces.geojson"),
            ("inrush_points", "inrush_points.csv"),
        )
    }
    geohazard.map(folder / "zones.tif", map_title="Seam 5", output=tmp_path / "map.svg", **overlays)
    text = (tmp_path / "map.svg").read_text(encoding="utf-8")
    parts = (
        "Seam 5",
        "weak (≤ 0.1 L/(s·m))",
        "not assessed",
        "37434000",
        "4312000",
        "1000 m",
        "N",
        "F1",
        "5101",
        "Known inrush (6)",
        "Measured borehole (36)",
    )
    assert [part for part in parts if f"<!-- {part} -->" not in text] == []
    assert "20 %" in text


def test_the_map_is_neither_mirrored_nor_shifted(tmp_path):
    ramp = pd.DataFrame(np.mgrid[0:1001:100, 0:1001:100].reshape(2, -1).T, columns=["easting", "northing"])
    ramp.assign(unit_inflow=np.exp(ramp.northing / 100 - 6)).to_csv(tmp_path / "ramp.csv", index=False)
    picture = imread(
        geohazard.water_bearing_zoning(tmp_path / "ramp.csv", output=tmp_path / "out", report=False)["map"]
    )
    frame = picture[:, : picture.shape[1] * 2 // 3, :3]
    rows = [
        np.nonzero((np.abs(frame - to_rgb(colour)) < 0.005).all(axis=2))[0].mean()
        for _code, _label, colour in WATER_SCHEMES["regulation"].legend()[:4]
    ]
    assert rows == sorted(rows, reverse=True)


@pytest.mark.parametrize(("ending", "signature"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_a_surface_is_drawn_in_each_format(folder, tmp_path, ending, signature):
    assert (
        geohazard.map(folder / "q.tif", output=tmp_path / f"q.{ending}")["output"]
        .read_bytes()
        .startswith(signature)
    )


@pytest.mark.parametrize("scheme", [HAZARD, INRUSH, *WATER_SCHEMES.values(), Scheme("many", tuple(range(7)))])
def test_colours_darken_steadily_in_grey_and_without_red_or_green_cones(scheme):
    linear = np.array([to_rgb(colour) for _code, _label, colour in scheme.legend()[:-1]]) ** 2.2
    for weights in ((0.2126, 0.7152, 0.0722), (0.11, 0.82, 0.07), (0.29, 0.66, 0.05)):
        assert (np.diff((linear @ weights) ** (1 / 3)) < -0.04).all()


def test_faces_get_their_areas_and_the_records_are_checked(folder, tmp_path):
    result = geohazard.faces(
        folder / "zones.tif",
        faces=folder / "faces.geojson",
        inrush_points=folder / "inrush_points.csv",
        drainage_holes=folder / "drainage_holes.csv",
        output=tmp_path / "faces.gpkg",
        checks=tmp_path / "checks.csv",
    )
    faces, zoning = gpd.read_file(tmp_path / "faces.gpkg"), read_zoning(folder / "zones.tif").zoning
    for code, polygons in zoning.polygons.items():
        np.testing.assert_allclose(
            faces["not_assessed_m2" if code == 254 else f"zone_{code}_m2"],
            shapely.intersection(faces.geometry, polygons).area,
            atol=0.5,
        )
    untreated = pd.read_csv(folder / "inrush_points.csv").query("treated == 'no'")
    flooded = faces.intersects(shapely.multipoints(untreated[["easting", "northing"]].to_numpy()))
    assert faces.at_risk.tolist() == ((faces.worst_zone >= 3) | flooded).tolist()
    assert result["faces_at_risk"] == faces.at_risk.sum()
    checks, drains = pd.read_csv(tmp_path / "checks.csv"), pd.read_csv(folder / "drainage_holes.csv")
    with rasterio.open(folder / "zones.tif") as raster:
        zones = np.ravel(list(raster.sample(drains[["easting", "northing"]].to_numpy())))
    assert checks.set_index("zone").median_flow.dropna().to_dict() == pytest.approx(
        drains.iloc[:, 3].groupby(zones).median().to_dict()
    )
    assert checks.inrushes.sum() == 6
