import re
import shlex
from pathlib import Path

import pytest

from geohazard.cli.parser import parse
from geohazard.study.file import read_study
from tests.tasks.mines import write_study
from tools.reference import pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "sample_layers" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.filterwarnings("ignore::geohazard.errors.GeohazardWarning")
def test_the_scripting_tutorial_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(ROOT / "docs" / "scripting.md", "python")), {})
    assert "floor limestone" in capsys.readouterr().out
    assert (tmp_path / "q_zones.png").exists()


@pytest.mark.parametrize("name", ["study.md", "quickstart.zh.md"])
def test_the_study_files_in_the_docs_are_valid(tmp_path, name):
    write_study(tmp_path, 0, "")
    (tmp_path / "study.toml").write_text(blocks(ROOT / "docs" / name, "toml")[0], encoding="utf-8")
    assert len(read_study(tmp_path / "study.toml").sections) >= 2


def test_the_commands_in_the_docs_parse():
    lines = [
        line
        for page in PAGES
        for block in blocks(page, r"(?:sh|bash|console)")
        for line in block.replace("\\\n", " ").splitlines()
    ]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("geohazard ")]
    assert len(commands) > 20
    for words in commands:
        parsed = parse(words)
        parsed.task.from_values({name: getattr(parsed, name) for name in parsed.task.options()})


def test_the_reference_is_current():
    """``python -m tools.reference`` writes it again."""
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [block.strip() for block in blocks(ROOT / "README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci" / "run").read_text()
