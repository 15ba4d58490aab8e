import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import geohazard
from geohazard.cli.main import main
from geohazard.tasks.registry import all_tasks

SAMPLES = Path(__file__).parents[2] / "sample_layers"
TRAIN = [
    "train",
    "water-class",
    str(SAMPLES / "ningtiaota_pumped.csv"),
    "--target",
    "water_class",
    "--method",
    "gaussian",
]


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "geohazard", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "krige" in finished.stdout
    assert not imported & {"numpy", "pandas", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    ("variables", "words", "title"),
    [
        ({"LANG": "zh_CN.UTF-8"}, [], "克里金"),
        ({"LANG": "zh_CN.UTF-8"}, ["--language", "en"], "Krige"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, [], "Krige"),
        ({"LANG": "de_DE"}, [], "Krige"),
    ],
)
def test_the_command_follows_the_systems_language(variables, words, title, monkeypatch, capsys):
    monkeypatch.setattr(os, "environ", variables)
    with pytest.raises(SystemExit):
        main([*words, "--help"])
    assert title in capsys.readouterr().out


def test_units_are_readable_under_code_page_936():
    command = [sys.executable, "-m", "geohazard", "run", "矿 km² m³ −5.toml", "-o", "out"]
    finished = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp936"})
    assert "矿 km2 m3 -5.toml" in finished.stderr.decode("cp936")


@pytest.mark.parametrize("task", all_tasks(), ids=lambda task: task.command)
def test_every_option_is_in_the_help_and_in_python(task, capsys):
    with pytest.raises(SystemExit):
        main([*task.command.split(), "--help"])
    shown = capsys.readouterr().out
    parameters = inspect.signature(getattr(geohazard, task.function_name())).parameters
    for name, declared in task.options().items():
        assert name in parameters
        assert declared.positional or f"--{name.replace('_', '-')}" in shown


def test_results_go_to_stdout_and_warnings_to_stderr(tmp_path, capsys):
    assert main([*TRAIN, "-o", str(tmp_path / "model.json"), "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["values"]["skilful"] is False
    assert "no demonstrated skill" in err


def test_events_are_lines_of_json_that_end_with_the_result(tmp_path, capsys):
    assert main([*TRAIN, "-o", str(tmp_path / "model.json"), "--events"]) == 0
    events = [json.loads(line)["event"] for line in capsys.readouterr().out.splitlines()]
    assert (events[0], events[-1]) == ("progress", "result")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "absent.toml", "-o", "out"], "there is no file absent.toml"),
        ([*TRAIN, "-o", "model.json", "--metod", "auto"], "Did you mean '--method'"),
        ([*TRAIN, "-o", "model.txt"], "should end in one of: .json"),
        ([*TRAIN, "-o", "model.json", "--seed", "x"], "is not a number"),
        (["zone"], "required"),
    ],
)
def test_a_users_mistake_exits_with_2_and_one_message(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err
    assert not list(tmp_path.iterdir())


def test_an_open_question_stops_the_writing_and_its_answer_lets_it_go_on(tmp_path, capsys):
    rows = [f"{37432000 + 300 * i},{4310000 + i * i * 70},{i},{2 * i}" for i in range(12)]
    (tmp_path / "holes.csv").write_text("\n".join(["easting,northing,water level,水位标高", *rows]), "utf-8")
    output = tmp_path / "level.tif"
    command = ["krige", str(tmp_path / "holes.csv"), "--field", "water_level", "-o", str(output), "--events"]
    assert main([*command, "--cell-size", "500"]) == 2
    (question,) = json.loads(capsys.readouterr().out.splitlines()[-1])["questions"]
    assert not output.exists()
    answer = question["choices"][1]["setting"]["answers"][question["id"]]
    assert main([*command, "--cell-size", "500", "--answers", f"{question['id']}={answer}"]) == 0
    assert output.exists()
