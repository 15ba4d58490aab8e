"""Builds the folder that sets GeoHazard up on a Windows computer with no network, on any system.

It holds the plugin's zip, a Python and the pinned wheels. It needs micromamba, which fetches that Python.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

from qgis_plugin.environment import PYTHON_ARCHIVE
from qgis_plugin.package import SOURCE, build

PYTHON = "3.12"
# From another system, conda puts pip where Windows does not look for it.
_LEFT_OUT = {"site-packages", "include"}
_WINDOWS = {
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "os_name": "nt",
    "python_version": PYTHON,
    "python_full_version": f"{PYTHON}.0",
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m qgis_plugin.offline", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("dist/windows"), metavar="DIR")
    folder = parser.parse_args(arguments).output
    if not all(map(shutil.which, ("micromamba", "git"))):
        parser.error("micromamba and git are needed.")
    try:
        build(folder)
        download_wheels([*windows_pins(), "pip"], folder)
        pack_python(folder)
    except subprocess.CalledProcessError as error:
        parser.exit(1, f"{error}\n{error.stderr or ''}")
    except OSError as error:
        parser.error(str(error))
    print(folder)


def windows_pins() -> list[str]:
    """pip would read the conditions for the system that it runs on, whatever it downloads for."""
    pins = map(Requirement, (SOURCE / "requirements.txt").read_text(encoding="utf-8").splitlines())
    return [f"{pin.name}{pin.specifier}" for pin in pins if not pin.marker or pin.marker.evaluate(_WINDOWS)]


def download_wheels(pins: list[str], folder: Path) -> None:
    target = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    subprocess.run([*pip, *target, "--dest", folder, *pins], check=True)


def pack_python(folder: Path) -> None:
    """conda-forge's build runs from any folder, and brings Microsoft's runtime libraries."""
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "python")
        create = ["micromamba", "create", "--yes", "--quiet", "--platform", "win-64", "--prefix", str(prefix)]
        subprocess.run([*create, "--channel", "conda-forge", f"python={PYTHON}"], check=True)
        with zipfile.ZipFile(
            folder / PYTHON_ARCHIVE, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as zipped:
            for path in sorted(prefix.rglob("*")):
                name = path.relative_to(prefix)
                if path.is_file() and path.suffix not in (".pdb", ".lib") and not _LEFT_OUT & set(name.parts):
                    zipped.write(path, name)
            with zipfile.ZipFile(max(folder.glob("pip-*.whl"))) as pip:
                for member in pip.namelist():
                    zipped.writestr(f"Lib/site-packages/{member}", pip.read(member))


if __name__ == "__main__":
    main()
