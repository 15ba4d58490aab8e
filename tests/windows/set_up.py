"""Installs the plugin's zip and runs its set-up, from the offline folder alone, as QGIS would on Windows."""

import sys
import zipfile
from pathlib import Path


def main(folder, profile):
    with zipfile.ZipFile(next(folder.glob("geohazard_mine_water.*.zip"))) as plugin:
        plugin.extractall(profile / "plugins")
    sys.path.append(str(profile / "plugins"))
    from geohazard_mine_water.environment import Installer, installed
    from geohazard_mine_water.process import Feedback

    log, said = Feedback(), []
    log.pushConsoleInfo = log.pushWarning = said.append
    try:
        Installer(profile / "geohazard", log, wheels=str(folder)).install()
    finally:
        print(*said[-12:], sep="\n")
    (profile / "python.txt").write_text(str(installed(profile / "geohazard").path), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
