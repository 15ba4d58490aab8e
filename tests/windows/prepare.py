"""Fills Wine's drive C for `.ci/windows`: the offline folder, pytest, and a Python in place of QGIS's."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from qgis_plugin import offline
from qgis_plugin.environment import PYTHON_ARCHIVE

# Wine 8 lacks CopyFile2. Without it, shutil copies in another way.
SITECUSTOMIZE = r"""
import _winapi, site
if hasattr(_winapi, "CopyFile2"):
    del _winapi.CopyFile2
site.addsitedir(r"C:\testing")
"""
TESTING = ["pytest", "pytest-xdist", "hypothesis", "openpyxl", "colorama"]


def main(drive):
    folder = drive / "离线 安装包"
    offline.main(["--output", str(folder)])
    with zipfile.ZipFile(folder / PYTHON_ARCHIVE, "a") as python:
        python.writestr("Lib/sitecustomize.py", SITECUSTOMIZE)
        python.extractall(drive / "QGIS")
    shutil.copy(Path(__file__).with_name("set_up.py"), drive / "QGIS")
    target = ["--platform", "win_amd64", "--python-version", offline.PYTHON, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *target, "--target", drive / "testing", *TESTING], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
