"""Tasks on objects: the same numbers as on files, and nothing on disk unless it is asked for."""

import json

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
from matplotlib.figure import Figure

import geohazard
from geohazard.errors import InputError
from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.terms.notices import SYNTHETIC

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")

MINE = SyntheticMine(0, 40)
TABLES, LAYERS = MINE.tables(), MINE.layers()
HOLES = geohazard.read_boreholes(TABLES["boreholes"], crs="EPSG:4525")
BOUNDARY = LAYERS["boundary"].geometry.iloc[0]
KRIGE = {"field": "unit_inflow", "boundary": BOUNDARY, "cell_size": 100}


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert list(tmp_path.iterdir()) == []


@pytest.fixture(scope="module")
def kriged():
    return geohazard.krige(HOLES, **KRIGE)


@pytest.fixture(scope="module")
def trained():
    return geohazard.train_source(TABLES["water_samples"], target="source", folds=0)


def test_a_chain_in_memory_equals_the_chain_of_files(kriged, tmp_path):
    HOLES.to_file(tmp_path / "holes.gpkg")
    LAYERS["faces"].to_file(tmp_path / "faces.gpkg")
    stored = geohazard.krige(tmp_path / "holes.gpkg", **KRIGE, output=tmp_path / "q.tif")
    geohazard.zone(tmp_path / "q.tif", output=tmp_path / "z.tif", polygons=tmp_path / "z.gpkg")
    geohazard.faces(tmp_path / "z.tif", faces=tmp_path / "faces.gpkg", output=tmp_path / "v.gpkg")
    zoned = geohazard.zone(kriged)
    with rasterio.open(tmp_path / "q.tif") as surface, rasterio.open(tmp_path / "z.tif") as zones:
        np.testing.assert_allclose(kriged.surface.estimate, surface.read(1), rtol=1e-5)
        np.testing.assert_allclose(stored.surface.std, surface.read(2), rtol=1e-5)
        np.testing.assert_array_equal(zoned.zoning.zones, zones.read(1))
    assert zoned.polygons.geom_equals(geopandas.read_file(tmp_path / "z.gpkg")).all()
    verdicts = geohazard.faces(zoned, faces=LAYERS["faces"]).faces
    assert verdicts["verdict"].tolist() == geopandas.read_file(tmp_path / "v.gpkg")["verdict"].tolist()
    assert {each.crs.to_epsg() for each in (kriged.surface, kriged.holes, zoned.polygons, verdicts)} == {4525}


def test_nothing_is_written_without_an_output(empty, kriged, trained):
    before = HOLES.copy()
    zoned = geohazard.zone(geohazard.krige(HOLES, **KRIGE))
    results = [
        zoned,
        trained,
        geohazard.map(zoned, faults=LAYERS["faults"], faces=list(LAYERS["faces"].geometry)),
        geohazard.map(kriged),
        geohazard.faces(zoned, faces=LAYERS["faces"], inrush_points=TABLES["inrush_points"]),
        geohazard.krige_points(HOLES, field="unit_inflow", at=BOUNDARY.centroid),
        geohazard.predict(trained, TABLES["unknown_samples"]),
        geohazard.identify(trained.model, TABLES["unknown_samples"]),
        geohazard.factors(TABLES["logs"], collars=HOLES),
        geohazard.inspect(HOLES, boundary=BOUNDARY),
    ]
    for result in results:
        assert (result.files, result.layers, result.figures) == ({}, [], [])
        json.dumps(result.to_dict(), allow_nan=False)
    pd.testing.assert_frame_equal(HOLES, before)


def test_a_surface_or_zoning_taken_from_a_result_keeps_its_guards_and_warnings(kriged):
    whole, part = geohazard.zone(kriged), geohazard.zone(kriged.surface)
    assert len(part.zoning.holes) == HOLES["unit_inflow"].count()
    np.testing.assert_array_equal(part.zoning.zones, whole.zoning.zones)
    assert SYNTHETIC in geohazard.map(part.zoning).summary


def test_a_surface_of_ones_own_is_zoned_with_a_warning():
    tested = HOLES.dropna(subset="unit_inflow")
    grid = geohazard.Grid.from_bounds(HOLES, 200)
    zoned = geohazard.zone(
        geohazard.Kriging().fit(tested, tested["unit_inflow"]).grid(grid), breaks=[1], danger="high"
    )
    assert "does not record its boreholes" in str(zoned) and zoned.polygons.crs == HOLES.crs


def test_a_result_still_holds_its_own_surface_when_its_file_is_replaced(kriged, tmp_path):
    first = geohazard.krige(HOLES, **KRIGE, output=tmp_path / "q.tif")
    geohazard.krige(HOLES, field="water_level", cell_size=200, output=tmp_path / "q.tif")
    np.testing.assert_allclose(first.surface.estimate, kriged.surface.estimate)


def test_rows_pass_from_task_to_task_with_their_positions(empty):
    factors = geohazard.factors(TABLES["logs"], collars=HOLES)
    model = geohazard.train_water_class(factors, target="unit_inflow")
    predicted = geohazard.predict(model, factors).table
    assert predicted.crs == HOLES.crs and predicted.geometry.geom_equals(HOLES.geometry).all()
    explained = geohazard.explain(model, predicted.head(3), waterfalls=1)
    assert explained.table["main_driver"].notna().all() and "waterfall" in explained.plots


def test_the_wrong_object_is_refused_by_name(kriged, trained):
    for call, message in [
        (lambda: geohazard.zone(trained), "input: This result has no zoning, surface"),
        (lambda: geohazard.zone(HOLES), "Give a kriged surface"),
        (lambda: geohazard.faces(kriged, faces=BOUNDARY), "Give a zoning"),
        (lambda: geohazard.predict(kriged, HOLES), "model: This result has no model"),
        (lambda: geohazard.predict(geohazard.SourceModel(), HOLES), "not fitted"),
        (lambda: geohazard.krige(HOLES, **KRIGE, vocabulary=HOLES), "vocabulary: Give the path"),
        (lambda: geohazard.krige({"x": 1}, field="x"), "not this dict"),
        (lambda: geohazard.sample_mine(), "'output' is missing"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    with pytest.raises(AttributeError, match=r"no zoning\. It has: holes"):
        _ = kriged.zoning


def test_a_notebook_shows_the_map_and_keeps_text_as_text(kriged):
    faces = LAYERS["faces"].head(1).assign(face="<script>alert(1)</script>")
    page = geohazard.faces(geohazard.zone(kriged), faces=faces)._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page and "data:image/png" in page


def test_results_plot_in_ground_coordinates(kriged):
    at_points = geohazard.krige_points(HOLES, field="unit_inflow", at=HOLES)
    for result in (kriged, geohazard.zone(kriged), at_points):
        axes = Figure().subplots()
        assert result.plot(axes) is axes
        assert axes.viewLim.contains(BOUNDARY.centroid.x, BOUNDARY.centroid.y)
        assert SYNTHETIC in axes.get_xlabel() or result is at_points


def test_a_hazard_in_memory_equals_the_one_written_and_feeds_other_tasks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    holes = geohazard.factors(TABLES["logs"], collars=HOLES, seam="Seam 5", aquifer="Ordovician")
    given = {"boundary": BOUNDARY, "faults": LAYERS["faults"], "faces": LAYERS["faces"], "cell_size": 100}
    floor = geohazard.floor(holes, **given)
    assert list(tmp_path.iterdir()) == [] and floor.files == {}
    written = geohazard.floor(holes, **given, maps="none", report=False, output="floor")
    with rasterio.open(written["zoning"]) as zones:
        np.testing.assert_array_equal(floor.zoning.zones, zones.read(1))
    assert {each.crs.to_epsg() for each in (floor.holes, floor.polygons, floor.faces)} == {4525}
    again = geohazard.faces(floor.zonings["worst"], faces=LAYERS["faces"]).faces
    assert again["verdict"].tolist() == floor.faces["verdict"].tolist()
    assert SYNTHETIC in floor.plot(Figure().subplots()).get_xlabel() and "<img" in floor._repr_html_()
