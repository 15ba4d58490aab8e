"""Finds a real QGIS, installs the plugin's zip in a fresh profile, and runs code inside it."""

import inspect
import json
import os
import shutil
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

PLUGIN = "geohazard_mine_water"
NOT_FOUND = (
    "QGIS was not found: put qgis_process on PATH, or set GEOHAZARD_QGIS to a conda prefix that has QGIS."
)


def find_prefix():
    if named := os.environ.get("GEOHAZARD_QGIS"):
        prefix = Path(named)
    elif program := shutil.which("qgis_process"):
        prefix = Path(program).resolve().parent.parent
    else:
        return None
    return prefix if (prefix / "share/qgis/python").is_dir() else None


class Profile:
    """A QGIS profile in `folder`, with the plugin unpacked as "Install from ZIP" would."""

    def __init__(self, prefix, archive, folder, python=sys.executable):
        self.prefix, self.folder = prefix, folder
        self.plugins = folder / "profiles/default/python/plugins"
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(self.plugins)
        shared = prefix / "share"
        ours = ("PYTHON", "VIRTUAL_ENV", "GEOHAZARD_PYTHON")
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(ours)
        } | {
            "PATH": os.pathsep.join([str(prefix / "bin"), os.defpath]),
            "PYTHONPATH": os.pathsep.join([str(shared / "qgis/python"), str(shared / "qgis/python/plugins")]),
            "QGIS_PREFIX_PATH": str(prefix),
            "QGIS_CUSTOM_CONFIG_PATH": str(folder),
            "QT_QPA_PLATFORM": "offscreen",
            "PROJ_LIB": str(shared / "proj"),
            "PROJ_DATA": str(shared / "proj"),
            "GDAL_DATA": str(shared / "gdal"),
            "LC_ALL": "C.UTF-8",
        }
        if python:
            self.environment["GEOHAZARD_PYTHON"] = str(python)

    def program(self, name):
        # Debian's wrapper of qgis_process passes a flag that the program refuses.
        return next(path for end in (".bin", "") if (path := self.prefix / "bin" / f"{name}{end}").exists())

    def qgis_process(self, *arguments):
        command = [self.program("qgis_process"), *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, encoding="utf-8", check=False
        )


class QgisError(Exception):
    """An exception inside QGIS. Its text is the message, and its cause the traceback."""


class Session:
    """A running QGIS. `session(function, *arguments)` runs the function there, and returns what it returns.

    The function travels as source, so it imports what it needs. Arguments and results travel as JSON.
    """

    def __init__(self, profile, locale="en"):
        self.profile, self._locale = profile, locale
        self._start()

    def _start(self):
        profile, locale = self.profile, self._locale
        self._process = subprocess.Popen(
            [
                profile.prefix / "bin/python3",
                Path(__file__).with_name("inside.py"),
                profile.plugins,
                locale,
            ],
            env=profile.environment,
            cwd=profile.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, function, *arguments):
        self.send(function, *arguments)
        return self.receive()

    def run(self, algorithm, **parameters):
        """`processing.run`: the results, and under "log" what the feedback was told."""
        return self(run_algorithm, algorithm, parameters)

    def send(self, function, *arguments):
        request = [textwrap.dedent(inspect.getsource(function)), function.__name__, arguments]
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)

    def receive(self):
        line = self._process.stdout.readline()
        if not line:
            code = self._process.wait()
            self._start()  # So that one crash fails one test.
            raise RuntimeError(f"QGIS ended with code {code}")
        answer = json.loads(line)
        if "error" in answer:
            raise QgisError(answer["error"]) from RuntimeError(answer["traceback"])
        return answer["value"]

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self._process.communicate()


def run_algorithm(algorithm, parameters):
    from inside import run

    return run(algorithm, **parameters)
