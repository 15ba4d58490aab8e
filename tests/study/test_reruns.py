"""A rerun redoes only what changed, and gives what a fresh run gives."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import geohazard
from geohazard.terms.codec import decode, digest, encode
from tests.tasks.mines import write_study

pytestmark = pytest.mark.filterwarnings("ignore::geohazard.GeohazardWarning")
SECTIONS = "faces = 'faces.geojson'\n[water_bearing]\n[roof]\n[floor]\n"
SECTIONS += "[inrush]\ncases = 'inrush_cases.csv'\n[index]\n"


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mine")
    write_study(folder, 0, SECTIONS)
    geohazard.run_study(folder / "study.toml", output=folder / "out")
    return folder


def outputs(folder):
    return {
        p.relative_to(folder): p.read_bytes()
        for p in folder.rglob("*")
        if p.suffix in (".tif", ".csv", ".json")
    }


def stages_of(study, output):
    stages = []
    geohazard.run_study(study, output=output, progress=lambda *step: stages.append(step))
    return [stage for stage, done, _total in stages if done == 0 and stage.startswith("Validating")]


def test_another_risk_refits_nothing_imports_no_learner_and_equals_a_fresh_run(mine):
    (mine / "risk.toml").write_text("risk = 0.05\n" + (mine / "study.toml").read_text())
    script = (
        "import sys, geohazard\n"
        "geohazard.run_study(sys.argv[1], output=sys.argv[2], progress=lambda stage, *_: print(stage))\n"
        "print('sklearn' in sys.modules)"
    )
    said = subprocess.check_output(
        [sys.executable, "-Wignore", "-c", script, mine / "risk.toml", mine / "out"], text=True
    )
    assert set(said.splitlines()) == {"Reading the boreholes", "Writing the zones", "False"}
    geohazard.run_study(mine / "risk.toml", output=mine / "fresh")
    assert outputs(mine / "out") == outputs(mine / "fresh")


def test_a_new_value_refits_its_own_field_alone(tmp_path):
    write_study(tmp_path, 0, "[water_bearing]\n[roof]\n[floor]\n")
    stages_of(tmp_path / "study.toml", tmp_path / "out")
    holes = pd.read_csv(tmp_path / "boreholes.csv")
    holes.loc[holes["water_pressure_mpa"].first_valid_index(), "water_pressure_mpa"] += 0.1
    holes.to_csv(tmp_path / "boreholes.csv", index=False)
    assert stages_of(tmp_path / "study.toml", tmp_path / "out") == ["Validating the surface"]
    stages_of(tmp_path / "study.toml", tmp_path / "fresh")
    assert outputs(tmp_path / "out") == outputs(tmp_path / "fresh")
    assert len(list(tmp_path.glob("out/cache/*"))) == len(list(tmp_path.glob("fresh/cache/*")))


def test_a_damaged_or_foreign_cache_is_ignored(tmp_path):
    write_study(tmp_path, 0, "[floor]\n")
    stages_of(tmp_path / "study.toml", tmp_path / "out")
    before, files = outputs(tmp_path / "out"), sorted(tmp_path.glob("out/cache/*"))
    pickled = io.BytesIO()
    np.savez(pickled, np.array([{}], object))
    flipped = bytearray(files[2].read_bytes())
    flipped[len(flipped) // 2] ^= 1
    damage = [
        b"",
        files[0].read_bytes(),
        flipped,
        pickled.getvalue(),
        *[files[0].read_bytes()[:99]] * len(files),
    ]
    for file, content in zip(files, damage, strict=False):
        file.write_bytes(content)
    assert stages_of(tmp_path / "study.toml", tmp_path / "out")
    assert outputs(tmp_path / "out") == before
    assert not stages_of(tmp_path / "study.toml", tmp_path / "out")


@pytest.mark.parametrize(
    "name", ["subprocess:Popen", "geohazard.__main__:main", "geohazard.terms.codec:Path"]
)
def test_the_codec_makes_none_but_our_own_objects(name):
    with pytest.raises(ValueError, match=name):
        decode(["object", name, ["dict", [], []]], [])


def test_the_codec_gives_back_what_it_was_given():
    frame = pd.DataFrame({"a": [1.5, np.nan], "b": ["煤", None], "c": pd.array([None, 2], "Int64")}, [3, 7])
    value = {"frame": frame, ("x", 1): [np.float32(0.1), b"\0", {2, 3}, geohazard.Variogram("spherical", 5)]}
    arrays = []
    back = decode(json.loads(json.dumps(encode(value, arrays))), arrays)
    pd.testing.assert_frame_equal(back["frame"], frame)
    assert back["x", 1] == value["x", 1]
    assert digest(back) == digest(value) != digest(value | {"frame": frame.assign(a=[1.5, 0])})
