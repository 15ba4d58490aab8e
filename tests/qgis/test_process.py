"""The worker and the set-up, without QGIS, so that these run on Windows too."""

import sys
import zipfile
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from qgis_plugin.package import stage

HOLES = Path(__file__).parents[2] / "sample_layers/synthetic_mine/boreholes.csv"


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("插件 folder")
    stage(folder / "staged_plugin")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        modules = [import_module(f"staged_plugin.{name}") for name in ("environment", "worker")]
        yield SimpleNamespace(**vars(modules[0]) | vars(modules[1]))


@pytest.fixture(scope="module")
def worker(plugin):
    with plugin.Worker(plugin.Interpreter(Path(sys.executable))) as started:
        yield started


def krige(worker, feedback, output, cell_size=200, field="unit_inflow"):
    words = ["krige", str(HOLES), f"--field={field}", f"--cell-size={cell_size}", f"--output={output}"]
    return worker.run([*words, "--events", "--language=zh"], [output], feedback)


def test_one_process_answers_call_after_call_and_keeps_no_output_open(plugin, worker, tmp_path):
    output = tmp_path / "单位 涌水量.tif"
    first, pid = krige(worker, plugin.Feedback(), output), worker.pid
    with pytest.raises(plugin.Failure, match="无此列"):
        krige(worker, plugin.Feedback(), output, field="无此列")
    assert krige(worker, plugin.Feedback(), output) == first
    assert (worker.pid, first["files"]["output"]) == (pid, str(output))
    output.unlink()


def test_a_cancelled_worker_leaves_nothing_and_starts_again(plugin, worker, tmp_path):
    output, impatient = tmp_path / "q.tif", plugin.Feedback()
    output.write_bytes(b"earlier")
    impatient.isCanceled = lambda: any(tmp_path.glob(".geohazard-*/q.tif"))
    with pytest.raises(plugin.Failure, match=r"Stopped|已停止"):
        krige(worker, impatient, output, cell_size=0.5)
    # On Windows the folder could not go while the process, a child of the one that was started, lived.
    assert (list(tmp_path.iterdir()), output.read_bytes()) == ([output], b"earlier")
    assert krige(worker, plugin.Feedback(), output)["values"]["rmse"] > 0


def wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", "import sqlite3, ssl")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")


def test_with_only_a_mirror_the_packages_go_beside_the_python_of_qgis(plugin, tmp_path, monkeypatch):
    (project := tmp_path / "mirror/ore").mkdir(parents=True)
    wheel(project, "ore", "1.1")
    (project / "index.html").write_text('<a href="ore-1.1-py3-none-any.whl">ore-1.1-py3-none-any.whl</a>')
    (plugin.ROOT / "requirements.txt").write_text("ore==1.2\n")
    (plugin.ROOT / "exports/ranges.txt").write_text("ore>=1\n")
    needs = '{"python": "3.11", "packages": [{"name": "ore", "module": "ore", "least": "1"}%s]}'
    (plugin.ROOT / "exports/needs.json").write_text(needs % "")
    monkeypatch.setattr(plugin.Installer, "venv_on_qgis", False)
    monkeypatch.setitem(plugin.Installer.install.__globals__, "qgis_own", lambda: base_python(plugin))
    log, warnings = plugin.Feedback(), []
    log.pushWarning = warnings.append

    python = plugin.Installer(tmp_path / "家", log, index=(tmp_path / "mirror").as_uri()).install()
    assert python == plugin.installed(tmp_path / "家")
    assert (python.of_qgis, len(warnings)) == (True, 1)
    # QGIS's own packages stay out of sight.
    (plugin.ROOT / "exports/needs.json").write_text(
        needs % ', {"name": "pip", "module": "pip", "least": "1"}'
    )
    with plugin.Worker(python) as worker:
        assert worker.faults(log, load=True) == ["These packages are not installed: pip."]


def base_python(plugin):
    return plugin.Interpreter(Path(sys._base_executable), of_qgis=True)
