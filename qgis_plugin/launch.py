"""The script that the worker Python runs: it answers in lines of JSON.

``run ARGUMENTS`` is the core's command line. ``look RASTER LANGUAGE`` says how to draw a zoning. ``find``
reports which packages are missing or too old, and ``try`` loads them as well.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent


def main(action: str, *arguments: str) -> int:
    sys.path.insert(0, str(ROOT / "lib"))
    # On Windows a venv's python.exe is only a parent of the process that does the work.
    send("started", pid=os.getpid())
    if action == "run":
        from geohazard.cli.main import main as command_line

        return command_line(list(arguments))
    if action == "look":
        look(*arguments)
    else:
        send("result", **survey(load=action == "try"))
    return 0


def look(path: str, language: str) -> None:
    from geohazard.errors import GeohazardError
    from geohazard.io.raster.zoning import read_zoning
    from geohazard.tasks.zone import zoning_layer
    from geohazard.terms.plain import plain
    from geohazard.terms.text import use_language

    try:
        with use_language(language):
            layer = zoning_layer(read_zoning(Path(path)), Path(path))
            send("result", look=plain(layer) | {"language": language})
    except GeohazardError as error:
        send("error", message=str(error))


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
    raise SystemExit(main(*sys.argv[1:]))
