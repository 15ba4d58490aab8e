"""Builds the plugin's zip: ``python -m qgis_plugin.package -o DIR``. It needs git, and no QGIS."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import geohazard
from babel.messages.extract import extract_from_dir
from geohazard.tasks.live.survey import describe_study
from geohazard.tasks.registry import describe_tasks
from geohazard.terms.plain import plain
from geohazard.terms.text import LANGUAGES, _, use_language

FOLDER = "geohazard_mine_water"
SOURCE = Path(__file__).parent
PROJECT = SOURCE.parent
PICKLING = "second_process.py"
"""Left out of the core, because the plugin repository refuses pickle."""

_LITTER = ("__pycache__", ".*")
_MODULES = {"scikit-learn": "sklearn", "xgboost-cpu": "xgboost", "python-docx": "docx"}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m qgis_plugin.package", description=__doc__)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("dist"), metavar="DIR", help="default: dist"
    )
    folder = parser.parse_args(arguments).output
    if find_spec("qgispluginci") is None or shutil.which("git") is None:
        parser.error('git and qgis-plugin-ci are needed. The second comes with: pip install ".[plugin]"')
    try:
        print(build(folder))
    except subprocess.CalledProcessError as error:
        parser.exit(1, f"{error}\n{error.stderr}")
    except OSError as error:
        parser.error(str(error))


def build(output: Path) -> Path:
    """qgis-plugin-ci archives only tracked files and resets the work tree, so it gets its own repository."""
    output.mkdir(parents=True, exist_ok=True)
    # Neither the user's git settings nor a repository that called us may reach into it.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as repository:
        stage(Path(repository, FOLDER))
        Path(repository, ".qgis-plugin-ci").write_text(f"plugin_path: {FOLDER}\n", encoding="utf-8")
        for command in (
            ["git", "init"],
            ["git", "config", "user.name", "GeoHazard"],
            ["git", "config", "user.email", "geohazard@example.org"],
            ["git", "add", "--force", "."],
            ["git", "commit", "--message", "Stage the plugin"],
            [
                sys.executable,
                "-c",
                "from qgispluginci.cli import cli; cli()",
                "package",
                geohazard.__version__,
            ],
        ):
            subprocess.run(
                command, cwd=repository, env=environment, check=True, capture_output=True, text=True
            )
        (archive,) = Path(repository).glob("*.zip")
        return Path(shutil.copy(archive, output))


def stage(plugin: Path) -> None:
    """Lay out the plugin's folder as QGIS will find it."""
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    shutil.copytree(
        SOURCE, plugin, ignore=shutil.ignore_patterns(*_LITTER, "package.py", "offline.py", "ruff.toml")
    )
    for name in ("metadata.txt", "LICENSE"):
        shutil.copy(PROJECT / name, plugin)
    wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
    for source, target in ({"geohazard": "geohazard"} | wheel.get("force-include", {})).items():
        left_out = shutil.ignore_patterns(*_LITTER, PICKLING)
        shutil.copytree(PROJECT / source, plugin / "lib" / target, ignore=left_out)
    own_text = sorted({found[2] for found in extract_from_dir(SOURCE) if isinstance(found[2], str)})
    exports = {"needs": _needs(settings["project"])}
    for language in LANGUAGES:
        with use_language(language):
            messages = {text: _(text) for text in own_text if _(text) != text}
            exports[language] = {
                "version": geohazard.__version__,
                "tasks": describe_tasks(),
                "study": describe_study(),
                "messages": messages,
            }
    (plugin / "exports").mkdir()
    ranges = "\n".join(settings["project"]["dependencies"])
    (plugin / "exports" / "ranges.txt").write_text(ranges, encoding="utf-8")
    for name, content in exports.items():
        text = json.dumps(plain(content), ensure_ascii=False)
        (plugin / "exports" / f"{name}.json").write_text(text, encoding="utf-8")


def _needs(project: dict[str, Any]) -> dict[str, Any]:
    """The least versions that ``check`` accepts in a Python that the user chose."""
    packages: dict[str, dict[str, str]] = {}
    for requirement in project["dependencies"]:
        name, least = re.split(r"[>=]=|[,;]", requirement)[:2]
        module = _MODULES.get(name, name.replace("-", "_"))
        packages.setdefault(module, {"name": name, "module": module, "least": least})
    return {"python": project["requires-python"].removeprefix(">="), "packages": list(packages.values())}


if __name__ == "__main__":
    main()
