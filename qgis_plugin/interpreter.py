"""A Python that could run the core, and the environment that it must be started in. Needs no QGIS."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from .bundle import ROOT, _

# QGIS sets these for its own libraries. With other packages they load the wrong ones.
_OF_LIBRARIES = ("PYTHON", "__PYVENV", "PROJ_", "GDAL_", "GEOTIFF_", "QT_", "MPL")
_OF_LOADER = ("LD_LIBRARY_PATH", "DYLD_")


@dataclass(frozen=True)
class Interpreter:
    path: Path
    origin: str = ""
    """Why this one is used, in words."""
    of_qgis: bool = False
    packages: Path | None = None
    """A folder of packages that takes the place of those installed in this Python."""
    chosen_by_user: bool = False

    def launch(self) -> list[str | Path]:
        """The command that starts a worker."""
        if self.packages:
            return [self.path, "-I", "-S", "-X", "utf8", ROOT / "launch.py", self.packages]
        return [self.path, "-I", "-X", "utf8", ROOT / "launch.py"]

    def environment(self) -> dict[str, str]:
        if self.of_qgis:
            return _without(_OF_LIBRARIES if self.packages else ())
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

    def remedy(self) -> str:
        """What to do where this Python lacks something."""
        if self.chosen_by_user:
            return _(
                "The Python in use is {path}, {origin}. Install GeoHazard's packages there, or remove that "
                "choice and run 'Set up GeoHazard'."
            ).format(path=self.path, origin=self.origin)
        return _(
            "Run 'Set up GeoHazard' (minewater:setup) in the Processing toolbox, under GeoHazard Mine Water "
            "> Getting started."
        )


def qgis_own() -> Interpreter:
    """``sys.executable`` comes last, because on Windows and macOS it is QGIS itself."""
    name, beside = "python{}.{}".format(*sys.version_info), Path(sys.executable).parent
    places = [Path(sys.prefix, "python.exe"), Path(sys.prefix, "bin", name), beside / "python", beside / name]
    path = next((place for place in places if place.is_file()), Path(sys.executable))
    return Interpreter(path, _("that of QGIS"), of_qgis=True)


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def foreign_environment() -> dict[str, str]:
    """QGIS's environment without QGIS."""
    roots = {Path(root) for root in (os.environ.get("OSGEO4W_ROOT"), sys.prefix) if root} - {Path("/usr")}
    folders = [Path(entry) for entry in os.get_exec_path()]
    kept = [str(folder) for folder in folders if not any(folder.is_relative_to(root) for root in roots)]
    return _without(_OF_LIBRARIES + _OF_LOADER) | {"PATH": os.pathsep.join(kept)}


def _without(beginnings: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith(beginnings)}
