import geopandas

import geohazard

UNTIDY = """钻孔一览表
孔号,X,Y,水压(kPa),隔水层厚度,P2
007,4310000,37432000,4200,55,1
3-1,4310500,37432900,<100,{thickness},2
合计,,,4300,95,3
"""


def save(folder, thickness):
    (path := folder / "holes.csv").write_bytes(UNTIDY.format(thickness=thickness).encode("gbk"))
    return path


def test_it_shows_the_mapping_units_axes_and_rows_set_aside(tmp_path):
    result = geohazard.inspect(save(tmp_path, 40), columns={"fault_throw": "P2"})
    assert list(result["mapping"].values()) == [
        *("borehole", "x", "y", "water_pressure", "aquiclude_thickness", "fault_throw")
    ]
    assert (result["columns"][3]["minimum"], result["columns"][3]["maximum"]) == (0.1, 4.2)
    assert result["bounds"] == [37432000, 4310000, 37432900, 4310500]
    for words in ("kPa → MPa", "gb18030", "The easting comes from 'Y'", "row 5 (合计)", "below a limit"):
        assert words in str(result)


def test_one_fault_does_not_hide_another(tmp_path):
    result = geohazard.inspect(save(tmp_path, -40), crs="EPSG:4526")
    thickness, zone = result["problems"]
    assert "row 4, column '隔水层厚度'" in thickness
    assert "zone 37" in zone


def test_it_opens_an_untidy_file_as_a_layer(tmp_path):
    result = geohazard.inspect(save(tmp_path, 40), crs="EPSG:4525", output=tmp_path / "holes.gpkg")
    layer = geopandas.read_file(result.layers[0].path, layer=result.layers[0].name)
    assert (layer.crs, list(layer.geometry.x)) == ("EPSG:4525", [37432000, 37432900])
    assert (list(layer["孔号"]), list(layer["水压(kPa)"])) == (["007", "3-1"], [4200, 100])
