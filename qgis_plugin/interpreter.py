"""The Pythons that could run the core, and the environment that each must be started in."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsApplication, QgsSettings

from .bundle import ROOT, _

VARIABLE = "GEOHAZARD_PYTHON"
SETTING = "MINEWATER_PYTHON"
REQUIREMENTS = ROOT / "requirements.txt"

# QGIS sets these for its own libraries. In another Python they load the wrong ones.
_QGIS_VARIABLES = (
    "PYTHON",
    "__PYVENV",
    "PROJ_",
    "GDAL_",
    "GEOTIFF_",
    "QT_",
    "LD_LIBRARY_PATH",
    "DYLD_",
    "MPL",
)


@dataclass(frozen=True)
class Interpreter:
    path: Path
    origin: str = ""
    """Why this one is used, in words."""
    of_qgis: bool = False

    def environment(self) -> dict[str, str]:
        if self.of_qgis:
            return dict(os.environ)
        variables = foreign_environment()
        prefix = self.path.parent if sys.platform == "win32" else self.path.parent.parent
        if (prefix / "conda-meta").is_dir():
            # What activating the conda environment would set.
            library = prefix / "Library" if sys.platform == "win32" else prefix
            variables["PATH"] = os.pathsep.join([str(library / "bin"), variables["PATH"]])
            for name, folder in (("PROJ_DATA", "proj"), ("GDAL_DATA", "gdal")):
                if (library / "share" / folder).is_dir():
                    variables[name] = str(library / "share" / folder)
        return variables


def chosen_by_user() -> Interpreter | None:
    choices = (
        (os.environ.get(VARIABLE), _("named by the variable {name}").format(name=VARIABLE)),
        (
            QgsSettings().value(f"Processing/Configuration/{SETTING}", "", type=str),
            _("named in Settings > Options > Processing > Providers"),
        ),
    )
    return next((Interpreter(Path(path).expanduser(), origin) for path, origin in choices if path), None)


def managed() -> Interpreter | None:
    """The environment that ``setup`` finished, if it holds the packages that this version pins."""
    try:
        ready = json.loads(_marker().read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    python = python_in(home() / ready["folder"])
    current = ready["requirements"] == _fingerprint() and python.exists()
    return Interpreter(python, _("installed by the set-up")) if current else None


def mark_ready(folder: Path) -> None:
    draft = _marker().with_suffix(".new")
    draft.write_text(json.dumps({"folder": folder.name, "requirements": _fingerprint()}), encoding="utf-8")
    draft.replace(_marker())


def qgis_own() -> Interpreter:
    """``sys.executable`` comes last, because on Windows and macOS it is QGIS itself."""
    name, beside = "python{}.{}".format(*sys.version_info), Path(sys.executable).parent
    places = [Path(sys.prefix, "python.exe"), Path(sys.prefix, "bin", name), beside / "python", beside / name]
    path = next((place for place in places if place.is_file()), Path(sys.executable))
    return Interpreter(path, _("that of QGIS"), of_qgis=True)


def home() -> Path:
    """In the user's profile, and outside the plugin's folder, which an upgrade replaces."""
    return Path(QgsApplication.qgisSettingsDirPath(), "geohazard")


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def foreign_environment() -> dict[str, str]:
    """QGIS's environment without QGIS."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_QGIS_VARIABLES)}
    roots = {Path(root) for root in (os.environ.get("OSGEO4W_ROOT"), QgsApplication.prefixPath()) if root}
    roots.discard(Path("/usr"))
    folders = [Path(entry) for entry in os.get_exec_path()]
    kept = [str(folder) for folder in folders if not any(folder.is_relative_to(root) for root in roots)]
    return variables | {"PATH": os.pathsep.join(kept)}


def _marker() -> Path:
    return home() / "ready.json"


def _fingerprint() -> str:
    return hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()
