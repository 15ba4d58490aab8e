"""Whatever kind of layer QGIS holds, the core gets the rows and columns that the user sees."""

import shutil

import ezdxf
import geopandas
import pytest

import geohazard
from tests.qgis.compare import assert_same_file, read_layer
from tests.qgis.host import QgisError

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
SETTINGS = {"cell_size": 200, "transform": "log"}


@pytest.fixture
def holes(mine, tmp_path):
    return shutil.copy(mine / "boreholes_with_factors.gpkg", tmp_path / "钻孔 holes.gpkg")


def kriged_in_python(frame, folder, **settings):
    frame.to_file(folder / "expected.gpkg")
    geohazard.krige(
        folder / "expected.gpkg", field="unit_inflow", output=folder / "expected.tif", **SETTINGS, **settings
    )
    return folder / "expected.tif"


def krige_part(path, how, output):
    from inside import run
    from qgis.core import QgsProcessingFeatureSourceDefinition, QgsProject, QgsVectorLayer

    layer = source = QgsProject.instance().addMapLayer(QgsVectorLayer(path, "holes"))
    kept, dropped = "borehole <= 'ZK60'", "borehole > 'ZK60'"
    if how == "selection":
        layer.selectByExpression(kept)
        source = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    elif how == "limit":
        source = QgsProcessingFeatureSourceDefinition(layer.id(), False, 60)
    elif how == "filter":
        layer.setSubsetString(kept)
    elif how == "filter in the source":
        source = f"{path}|subset={kept}"
    else:
        layer.startEditing()
        layer.deleteFeatures([feature.id() for feature in layer.getFeatures(dropped)])
    run("krige", INPUT=source, FIELD="unit_inflow", CELL_SIZE=200, TRANSFORM="log", OUTPUT=output)


@pytest.mark.parametrize("how", ["selection", "limit", "filter", "filter in the source", "unsaved edits"])
def test_only_the_features_in_view_are_used(qgis, holes, tmp_path, how):
    expected = kriged_in_python(read_layer(holes).query("borehole <= 'ZK60'"), tmp_path)
    qgis(krige_part, holes, how, tmp_path / "found.tif")
    assert_same_file(tmp_path / "found.tif", expected)


def krige_as_set_up_in_qgis(path, table, how, output):
    from inside import run
    from qgis.core import QgsCoordinateReferenceSystem, QgsField, QgsVectorLayer

    layer, field = QgsVectorLayer(path), "unit_inflow"
    if how == "virtual field":
        copy, field = QgsField(layer.fields().field(field)), "q again"
        copy.setName(field)
        layer.addExpressionField("unit_inflow", copy)
    elif how == "delimited text":
        layer = QgsVectorLayer(
            f"{table}?xField=easting&yField=northing&crs=EPSG:2361", "holes", "delimitedtext"
        )
    else:
        layer.setCrs(QgsCoordinateReferenceSystem("EPSG:2361"))
    run("krige", INPUT=layer, FIELD=field, CELL_SIZE=200, TRANSFORM="log", OUTPUT=output)


@pytest.mark.parametrize("how", ["assigned coordinate system", "virtual field", "delimited text"])
def test_what_was_set_up_in_qgis_counts(qgis, mine, holes, tmp_path, how):
    crs = 4525 if how == "virtual field" else 2361
    expected = kriged_in_python(read_layer(holes).set_crs(crs, allow_override=True), tmp_path)
    qgis(krige_as_set_up_in_qgis, holes, (mine / "boreholes.csv").as_uri(), how, tmp_path / "found.tif")
    assert_same_file(tmp_path / "found.tif", expected)


def krige_in_memory(path, boundary, geometry, crs, output):
    import processing
    from inside import run
    from qgis.core import NULL, QgsCoordinateReferenceSystem, QgsFeature, QgsGeometry, QgsVectorLayer

    layer = QgsVectorLayer(
        f"{geometry}?field=Q:double&field=q:double&field=孔号:string", "钻孔/2024", "memory"
    )
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    for hole in QgsVectorLayer(path).getFeatures():
        at, feature = hole.geometry().asPoint(), QgsFeature(layer.fields())
        position = f"({at.x()!r} {at.y()!r} 1200)"
        feature.setGeometry(
            QgsGeometry.fromWkt(
                f"{geometry} ({position})" if "Multi" in geometry else f"{geometry} {position}"
            )
        )
        feature.setAttributes([999.0, hole["unit_inflow"] or NULL, hole["borehole"]])
        layer.dataProvider().addFeature(feature)
    if boundary:
        moved = {"INPUT": boundary, "TARGET_CRS": "EPSG:4490", "OUTPUT": "memory:"}
        boundary = processing.run("native:reprojectlayer", moved)["OUTPUT"]
    run("krige", INPUT=layer, FIELD="q", BOUNDARY=boundary, CELL_SIZE=200, TRANSFORM="log", OUTPUT=output)


def test_a_memory_layer_of_multipoints_with_nulls_and_a_boundary_in_degrees(qgis, mine, holes, tmp_path):
    geopandas.read_file(mine / "boundary.geojson").to_crs(4490).to_file(tmp_path / "degrees.gpkg")
    expected = kriged_in_python(read_layer(holes), tmp_path, boundary=tmp_path / "degrees.gpkg")
    qgis(
        krige_in_memory, holes, mine / "boundary.geojson", "MultiPointZ", "EPSG:4525", tmp_path / "found.tif"
    )
    assert_same_file(tmp_path / "found.tif", expected)


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_local_grid_stays_without_a_coordinate_system(qgis, holes, tmp_path):
    expected = kriged_in_python(read_layer(holes).set_crs(None, allow_override=True), tmp_path)
    qgis(krige_in_memory, holes, None, "PointZ", "", tmp_path / "found.tif")
    assert_same_file(tmp_path / "found.tif", expected)


def train_on_copy(path, features, output):
    import processing
    from inside import run

    # As every tool of QGIS does, this copies the GeoPackage's feature number into a field.
    everything = {"INPUT": path, "EXPRESSION": "true", "OUTPUT": "memory:"}
    copy = processing.run("native:extractbyexpression", everything)["OUTPUT"]
    run("trainwaterclass", INPUT=copy, TARGET="涌水 q", FEATURES=features, METHOD="gaussian", OUTPUT=output)


@pytest.mark.parametrize("features", [[""], ['甲 (a, "b")', "乙，丙"]])
def test_factors_keep_odd_names_and_feature_numbers_are_none(qgis, holes, tmp_path, features):
    """The model designer stores a list of one empty name where no field is chosen."""
    table = read_layer(holes).dropna(subset="unit_inflow")
    names = {"unit_inflow": "涌水 q", "easting": '甲 (a, "b")', "northing": "乙，丙"}
    table[[*names, "geometry"]].rename(columns=names).to_file(tmp_path / "odd.gpkg")
    qgis(train_on_copy, tmp_path / "odd.gpkg", features, tmp_path / "model.json")
    assert list(geohazard.load_model(tmp_path / "model.json").feature_names_in_) == ['甲 (a, "b")', "乙，丙"]


def test_a_table_that_qgis_would_misread_goes_to_the_core_as_it_is(qgis, tmp_path):
    rows = [
        "某矿抽水试验成果表",
        "孔号,东坐标,北坐标,单位涌水量",
        "007,37432100,4310800,0.5",
        "3-1,37432900,4311500,<0.01",
    ]
    (tmp_path / "成果.csv").write_bytes("\r\n".join(rows).encode("gbk"))
    qgis.run("inspect", INPUT=tmp_path / "成果.csv", CRS="EPSG:4525", OUTPUT=tmp_path / "read.gpkg")
    read = read_layer(tmp_path / "read.gpkg")
    assert list(read["孔号"]) == ["007", "3-1"]
    assert list(read.geometry.x) == [37432100, 37432900]


def predict_filtered(model, path):
    from inside import run

    run("predict", MODEL=model, INPUT=f"{path}|subset=borehole < 'ZK10'", OUTPUT=path)


def test_an_output_never_replaces_the_file_behind_a_filtered_layer(qgis, made, holes):
    with pytest.raises(QgisError, match="never replaces an input"):
        qgis(predict_filtered, made / "water.json", holes)
    assert len(read_layer(holes)) == 80


def test_a_mistake_gives_the_cores_message_and_no_traceback(qgis, holes, tmp_path):
    with pytest.raises(QgisError, match=r"钻孔 holes.*no column 'unit_inflw'.*'unit_inflow'") as raised:
        qgis.run("krige", INPUT=holes, FIELD="unit_inflw", OUTPUT=tmp_path / "q.tif")
    assert "Traceback" not in str(raised.value)
    assert not (tmp_path / "q.tif").exists()


@pytest.mark.parametrize("destination", ["TEMPORARY_OUTPUT", "memory:"])
def test_temporary_outputs_are_files(qgis, made, holes, destination):
    results = qgis.run("predict", MODEL=made / "water.json", INPUT=holes, OUTPUT=destination)
    assert len(read_layer(results["OUTPUT"])) == results["ROWS"] == 80


def krige_within_drawing(holes, drawing, cad_layer, output):
    from inside import run
    from qgis.core import QgsVectorLayer

    # As QGIS opens a drawing.
    lines = QgsVectorLayer(f"{drawing}|layername=entities|geometrytype=LineString")
    boundary = {"BOUNDARY": lines, "BOUNDARY_CAD_LAYER": cad_layer} if cad_layer else {"BOUNDARY": drawing}
    run("krige", INPUT=holes, FIELD="unit_inflow", CELL_SIZE=200, TRANSFORM="log", OUTPUT=output, **boundary)


@pytest.mark.parametrize(("after_the_file", "cad_layer"), [("", "甲"), ("|layername=甲", "")])
def test_a_cad_layer_of_a_drawing_can_be_chosen(qgis, mine, holes, tmp_path, after_the_file, cad_layer):
    drawing = ezdxf.new()
    for name, file in (("甲", "boundary.geojson"), ("乙", "faces.geojson")):
        for shape in geopandas.read_file(mine / file).geometry:
            drawing.modelspace().add_lwpolyline(shape.exterior.coords, close=True, dxfattribs={"layer": name})
    drawing.saveas(tmp_path / "plan.dxf")
    expected = kriged_in_python(read_layer(holes), tmp_path, boundary=mine / "boundary.geojson")
    qgis(
        krige_within_drawing, holes, f"{tmp_path}/plan.dxf{after_the_file}", cad_layer, tmp_path / "found.tif"
    )
    assert_same_file(tmp_path / "found.tif", expected)


def inspect_as(path, encoding, output):
    from inside import run
    from qgis.core import QgsVectorLayer

    layer = QgsVectorLayer(path)
    layer.setProviderEncoding(encoding)
    run("inspect", INPUT=layer, OUTPUT=output)


def test_an_encoding_set_in_qgis_counts(qgis, holes, tmp_path):
    named = read_layer(holes)[["borehole", "geometry"]].assign(borehole=lambda frame: "鑽" + frame.borehole)
    named.to_file(tmp_path / "holes.shp", encoding="big5")
    (tmp_path / "holes.cpg").write_text("GBK")
    qgis(inspect_as, tmp_path / "holes.shp", "Big5", tmp_path / "read.gpkg")
    assert list(read_layer(tmp_path / "read.gpkg").borehole) == list(named.borehole)
