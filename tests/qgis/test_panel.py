"""The study panel in real QGIS, held to what Python gives for the same study."""

import shutil
import tomllib
from pathlib import Path

import docx
import ezdxf
import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio

import geohazard
from tests.qgis.compare import assert_same_file, read_layer

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
COLUMNS = ["borehole", "aquiclude_thickness_m", "water_pressure_mpa", "unit_inflow", "geometry"]


@pytest.fixture
def files(mine, tmp_path):
    """A mine's layers as a user has them. The holes allow a floor check and water-bearing zones."""
    read_layer(mine / "boreholes_with_factors.gpkg")[COLUMNS].to_file(tmp_path / "钻孔.gpkg")
    for name in ("boundary", "faults", "faces"):
        geopandas.read_file(mine / f"{name}.geojson").to_file(tmp_path / f"{name}.gpkg")
    return [tmp_path / f"{name}.gpkg" for name in ("boundary", "faces", "faults", "钻孔")]


@pytest.fixture
def study(files, tmp_path):
    text = """# As the chief engineer wants it.
        boreholes = "钻孔.gpkg"
        boundary = "boundary.gpkg"
        faces = "faces.gpkg"
        cell_size = 100
        maps = "none"
        report = false
        [floor]
    """
    (tmp_path / "study.toml").write_text(text, encoding="utf-8")
    return tmp_path / "study.toml"


def from_layers_to_a_saved_study(files, path, hole):
    from pathlib import Path

    from driver import Driver

    with Driver(*files) as user:
        data = user.panel.data
        dialog = data.edit(None, None)
        dialog.form.widgets["maps"].insert("none")
        dialog.form.widgets["report"].setChecked(False)
        user.type(dialog.form.widgets["cell_size"], "100")
        found = {
            "ticked": user.ticked(),
            "texts": [
                label.text() for label in data.findChildren(type(data.notes)) if "Needs" in label.text()
            ],
            "meanings": {
                data.columns.item(row, 0).text(): data.columns.cellWidget(row, 1).currentData()
                for row in range(data.columns.rowCount())
            },
        }
        user.run()
        user.click_map(*hole)
        user.panel.save(Path(path))
        user.wait()
        return found | {"verdicts": user.verdicts(), "why": user.why(), "output": user.panel.draft.output}


def test_layers_become_a_study_that_python_runs_to_the_same_result(qgis, files, tmp_path):
    hole = read_layer(files[-1]).sort_values("water_pressure_mpa").dropna().iloc[-1]
    found = qgis(from_layers_to_a_saved_study, files, tmp_path / "saved.toml", hole.geometry.coords[0])

    assert {"floor", "water_bearing"} <= set(found["ticked"])
    assert not {"roof", "inrush", "index", "site"} & set(found["ticked"])
    assert "Needs: Inrush cases." in found["texts"]
    assert found["meanings"]["water_pressure_mpa"] == "water_pressure"
    saved = tomllib.loads((tmp_path / "saved.toml").read_text(encoding="utf-8"))
    assert (saved["boreholes"], saved["faults"], saved["cell_size"]) == ("钻孔.gpkg", "faults.gpkg", 100)
    expected = geohazard.run_study(tmp_path / "saved.toml", output=tmp_path / "python")
    assert_same_file(Path(found["output"], "combined_zones.tif"), tmp_path / "python/combined_zones.tif")
    assert found["verdicts"] == dict(zip(expected.faces["face"], expected.faces["verdict_name"], strict=True))
    (zone,) = expected.zoning.at(np.array(hole.geometry.coords))
    assert found["why"].splitlines()[0].endswith(expected.zoning.scheme.label(zone))
    assert all(text in found["why"] for text in ("Governed by", "Water pressure (MPa)", hole.borehole))


def edit_while_watching(files, path, face, shape, hole):
    import shutil
    from pathlib import Path

    from driver import Driver
    from qgis.core import QgsFeature, QgsGeometry

    with Driver(*files) as user:
        user.panel.open(Path(path))
        user.wait()
        user.run()
        output, layers, verdicts = Path(user.panel.draft.output), user.results(), []

        first = (output / "floor_zones.tif").read_bytes()

        def keep(name):
            user.wait()
            assert not user.message(), user.message()
            shutil.copy(
                user.project.mapLayer(layers["floor_zones.tif"]).source(), output.parent / f"{name}.tif"
            )
            verdicts.append(user.verdicts())

        user.panel.results.slider.setValue(0)
        keep("risk")
        (faces := user.layers["faces"]).startEditing()
        faces.changeGeometry(next(faces.getFeatures(f"face = '{face}'")).id(), QgsGeometry.fromWkt(shape))
        keep("face")
        (holes := user.layers["钻孔"]).startEditing()
        new = QgsFeature(holes.fields())
        new.setGeometry(QgsGeometry.fromWkt(hole.pop("geometry")))
        for name, value in hole.items():
            new[name] = value
        holes.addFeature(new)
        keep("hole")
        written = (output / "floor_zones.tif").read_bytes() == first
        surface = user.project.mapLayer(layers["inrush_coefficient.tif"])
        user.project.layerTreeRoot().findLayer(surface).setItemVisibilityChecked(True)
        user.wait()
        shutil.copy(surface.source(), output.parent / "ticked.tif")
        user.run()
        at_home = all(Path(layer.source()).is_relative_to(output) for layer in user.panel.assessor.layers())
        kept = {name: layer for name, layer in user.results().items() if name in layers} == layers
        return {
            "verdicts": verdicts,
            "kept": kept and written and at_home,
            "groups": len(user.project.layerTreeRoot().findGroups()),
        }


def test_the_risk_a_redrawn_face_and_a_new_hole_update_the_results_in_place(qgis, files, study, tmp_path):
    holes, faces, written = read_layer(files[-1]), read_layer(files[1]), study.read_bytes()
    coefficient = holes.water_pressure_mpa / holes.aquiclude_thickness_m
    safest = holes.geometry[coefficient.idxmin()]
    settings = {"boundary": files[0], "cell_size": 100, "risk": 0.01}
    first = geohazard.floor(holes, faces=faces, output=tmp_path / "risk", **settings)
    face = first.faces.sort_values("verdict")["face"].iloc[-1]
    faces.loc[faces.face == face, "geometry"] = safest.buffer(20)
    second = geohazard.floor(holes, faces=faces, output=tmp_path / "face", **settings)
    hole = {"borehole": "新1", "aquiclude_thickness_m": 15.0, "water_pressure_mpa": 3.0}
    place = geopandas.GeoSeries([safest], crs=holes.crs).translate(30, 0)
    holes = pd.concat([holes, geopandas.GeoDataFrame([hole], geometry=place)], ignore_index=True)
    third = geohazard.floor(holes, faces=faces, output=tmp_path / "hole", **settings)

    found = qgis(
        edit_while_watching, files, study, face, safest.buffer(20).wkt, hole | {"geometry": place[0].wkt}
    )
    expected = [dict(each.faces[["face", "verdict_name"]].to_numpy()) for each in (first, second, third)]
    assert found["verdicts"] == expected
    assert expected[0][face] != expected[1][face] != expected[2][face]
    for name in ("risk", "face", "hole"):
        assert_same_file(tmp_path / f"{name}.tif", tmp_path / name / "floor_zones.tif")
    assert_same_file(tmp_path / "ticked.tif", tmp_path / "hole/surfaces/inrush_coefficient.tif")
    assert_same_file(tmp_path / "results/floor_zones.tif", tmp_path / "hole.tif")
    assert (found["kept"], found["groups"], study.read_bytes()) == (True, 1, written)


def change_a_variogram(path):
    from pathlib import Path

    from driver import Driver

    with Driver() as user:
        user.panel.open(Path(path))
        user.wait()
        user.run()
        user.panel.tabs.setCurrentIndex(2)
        page = user.panel.variograms
        user.choose(page.fields, "Water pressure – Floor: inrush coefficient")
        scores = [user.cells(page.scores)[0][1:]]
        user.type(page.form.widgets["range"], "150")
        scores.append(user.cells(page.scores)[0][1:])
        user.click(page.use)
        scores.append(user.cells(page.scores)[0][1:])
        user.panel.save(Path(path))
        user.wait()
        return scores, page.plot.pixmap().width()


def test_a_changed_variogram_moves_the_score_and_goes_into_the_study(qgis, study):
    written = study.read_bytes()
    (automatic, tried, used), width = qgis(change_a_variogram, study)
    assert automatic[0] == automatic[1] == tried[0]
    assert float(tried[1]) > float(tried[0])
    field = geohazard.run_study(study).assessments["floor"].fields["water_pressure"]
    assert field.kriging.variogram_.range == 150
    assert used == [tried[1]] * 2 == [f"{field.validation.rmse:.4g}"] * 2
    assert (width > 300, study.with_suffix(".toml.bak").read_bytes()) == (True, written)


def answer_and_choose(holes, drawing):
    from driver import Driver

    with Driver() as user:
        data = user.panel.data
        user.panel.draft.top |= {"cell_size": 100, "maps": "none", "report": False}
        data.pickers["boreholes"].choose(holes)
        data.pickers["boundary"].choose(drawing)
        user.wait()
        user.choose(data.pickers["boundary"].cad_layers, "甲")
        data.ticks["floor"].clicked.emit(True)
        user.click(user.panel.buttons["run"])
        stopped = user.message(), user.results()
        (box,) = (box for box in data.answers.values() if box.currentData() is None)
        user.choose(box, box.itemText(2))
        user.run()
        return stopped, user.panel.draft.top["answers"], user.panel.draft.output


def test_an_open_question_is_put_as_a_choice_and_a_cad_layer_is_picked(qgis, files, tmp_path):
    holes = read_layer(files[-1]).drop(columns="unit_inflow")
    holes.assign(水压=holes.water_pressure_mpa * 1.5).to_file(tmp_path / "two.gpkg")
    drawing = ezdxf.new()
    for name, file in (("甲", files[0]), ("乙", files[1])):
        for shape in read_layer(file).geometry:
            drawing.modelspace().add_lwpolyline(shape.exterior.coords, close=True, dxfattribs={"layer": name})
    drawing.saveas(tmp_path / "plan.dxf")
    stopped, answers, output = qgis(answer_and_choose, tmp_path / "two.gpkg", tmp_path / "plan.dxf")
    assert stopped == ["Answer the questions about your data.", {}]
    geohazard.floor(
        tmp_path / "two.gpkg", boundary=files[0], cell_size=100, answers=answers, output=tmp_path / "p"
    )
    assert_same_file(Path(output, "floor_zones.tif"), tmp_path / "p/floor_zones.tif")


def run_on(holes):
    from driver import Driver

    with Driver(holes) as user:
        user.click(user.panel.buttons["run"])
        return user.ticked(), user.message(), user.results()


def test_a_slip_in_one_hazards_data_stops_the_run_and_does_not_drop_that_hazard(qgis, files):
    holes = read_layer(files[-1]).astype({"aquiclude_thickness_m": str})
    holes.loc[3, "aquiclude_thickness_m"] = "4O.5"
    holes.to_file(files[-1])
    ticked, message, results = qgis(run_on, files[-1])
    assert ("floor" in ticked, "4O.5" in message, results) == (True, True, {})


def cancel_then_save_project(path, project):
    from pathlib import Path

    from driver import Driver
    from qgis.PyQt.QtTest import QTest

    with Driver() as user:
        user.panel.open(Path(path))
        user.wait()
        user.run()
        layers, draft = user.results(), user.panel.draft
        draft.set(draft.top, "cell_size", 2)
        while not user.panel.progress.format():
            QTest.qWait(2)
        user.click(user.panel.buttons["cancel"])
        found = user.message(), user.results() == layers, user.verdicts()
        draft.top["cell_size"] = 100
        user.project.setFileName(project)
        draft.remember()
        user.project.write()
        return found


def open_project(project, place):
    from driver import Driver

    with Driver() as user:
        user.project.read(project)
        user.wait()
        user.panel.tabs.setCurrentIndex(1)
        user.panel.tools.show_mine()
        user.click_map(*place)
        return user.message(), user.verdicts(), user.why()


def test_a_cancel_keeps_the_results_and_a_moved_project_remembers_its_study(qgis, files, study, tmp_path):
    message, is_kept, verdicts = qgis(cancel_then_save_project, study, tmp_path / "mine.qgs")
    assert ("Stopped" in message, "still shows the earlier" in message, is_kept) == (True, True, True)
    with rasterio.open(tmp_path / "results/floor_zones.tif") as zoning:
        assert zoning.res == (100, 100)
    place = read_layer(files[-1]).geometry[0].coords[0]
    moved = Path(shutil.move(tmp_path, tmp_path.with_name(f"{tmp_path.name} 移动")))
    message, recalled, why = qgis(open_project, moved / "mine.qgs", place)
    assert (message, recalled, "Floor" in why) == ("", verdicts, True)


def draw_and_report(path, line):
    from pathlib import Path

    from driver import RIGHT, Driver

    with Driver() as user:
        user.panel.open(Path(path))
        user.wait()
        user.run()
        user.click(user.panel.results.buttons["section"])
        for place in line:
            user.click_map(*place)
        user.click_map(*line[-1], RIGHT)
        dialog = user.panel.tools.section_dialog
        user.select_face("5101")
        user.click(user.panel.results.buttons["face"])
        return user.message(), dialog.picture.pixmap().width(), user.opened, user.verdicts()["5101"]


def test_a_drawn_line_gives_its_section_and_a_picked_face_its_report(qgis, files, made, tmp_path):
    study = shutil.copy(made / "study.toml", tmp_path)
    line = read_layer(files[-1]).get_coordinates().to_numpy()[[10, 60]].tolist()
    message, width, (report,), verdict = qgis(draw_and_report, study, line)
    assert (message, width > 500) == ("", True)
    text = " ".join(paragraph.text for paragraph in docx.Document(report).paragraphs)
    assert "5101" in text
    assert verdict in text
