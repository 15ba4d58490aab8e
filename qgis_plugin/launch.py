"""The script that the worker Python runs. It answers lines of JSON in kind, until its input ends.

The request ``packages`` reports which packages are missing or too old. The others are the core's, in
``geohazard.cli.serve``. An argument is a folder that holds the packages, in place of this Python's own.
"""

from __future__ import annotations

import json
import os
import site
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent


def main(packages: str = "") -> None:
    sys.path.insert(0, str(ROOT / "lib"))
    if packages:
        use_packages(packages)
    # On Windows a venv's python.exe is only a parent of the process that does the work.
    send("started", pid=os.getpid())
    for line in sys.stdin:
        request = json.loads(line)
        os.chdir(request["folder"])
        if request["action"] == "packages":
            send("result", **survey(**request["details"]))
        else:
            from geohazard.cli.serve import answer

            answer(request["action"], request["details"], request["language"])
        # Windows cannot remove a folder that a process is in.
        os.chdir(ROOT.anchor)


def use_packages(folder: str) -> None:
    site.addsitedir(folder)
    if sys.platform == "win32" and "OSGEO4W_ROOT" in os.environ:
        # QGIS keeps the libraries behind Python's sqlite3 and ssl there.
        os.add_dll_directory(str(Path(os.environ["OSGEO4W_ROOT"], "bin")))


def send(event: str, **content: Any) -> None:
    print(json.dumps({"event": event, **content}), flush=True)


def survey(load: bool) -> dict[str, Any]:
    needs = json.loads((ROOT / "exports" / "needs.json").read_text(encoding="utf-8"))
    python = {"name": "Python", "least": needs["python"], "found": sys.version.split()[0]}
    packages = [python | {"problem": "old" if older(python["found"], needs["python"]) else ""}]
    for done, need in enumerate(needs["packages"]):
        send("progress", stage="", done=done, total=len(needs["packages"]))
        packages.append(need | examine(need, load))
    return {"packages": packages}


def examine(need: dict[str, str], load: bool) -> dict[str, str]:
    from importlib import import_module, metadata, util

    if util.find_spec(need["module"]) is None:
        return {"found": "", "problem": "missing"}
    installed = [
        found for name in (need["name"], need["module"]) for found in metadata.distributions(name=name)
    ]
    version = installed[0].version if installed else ""
    if version and older(version, need["least"]):
        return {"found": version, "problem": "old"}
    try:
        if load:
            module = import_module(need["module"])
            if need["module"] in ("pyproj", "rasterio"):
                # This is what fails when a package picks up another installation's PROJ database.
                module.crs.CRS.from_epsg(4525).to_wkt()
    except Exception as error:
        return {"found": version, "problem": "broken", "reason": str(error)}
    return {"found": version, "problem": ""}


def older(version: str, least: str) -> bool:
    import re

    def numbers(text: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d+", text)]

    return numbers(version) < numbers(least)


if __name__ == "__main__":
    main(*sys.argv[1:])
