"""Files as version 0.1.0 saved them. They are never written again: every later version must open them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from geohazard import load_model
from geohazard.geology.synthetic.records import water_samples
from geohazard.hazards.index.model import IndexModel
from geohazard.models.loading import model_from_json
from geohazard.study.file import read_study
from geohazard.terms.plain import plain
from tests.tasks.mines import write_study

FILES = Path(__file__).with_name("format_1")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["auto", "published"])
def test_inrush_models_predict_what_they_did(method):
    expected = pd.read_csv(FILES / "inrush_expected.csv")
    predicted = load_model(FILES / f"inrush_{method}.json").predict(expected)
    assert predicted == pytest.approx(expected[method], abs=1e-6)


@pytest.mark.parametrize("method", ["auto", "published"])
def test_water_class_models_give_the_top_class_the_chance_that_they_did(method):
    expected = pd.read_csv(FILES / "water_class_expected.csv")
    chances = load_model(FILES / f"water_class_{method}.json").predict_proba(expected)
    assert chances[:, -1] == pytest.approx(expected[method], abs=1e-6)


def test_the_source_model_knows_its_sources():
    model, table = load_model(FILES / "source.json"), water_samples(np.random.default_rng(1), 12)
    known = table[table["source"].isin(model.classes_)]
    likeliest = model.classes_[model.predict_proba(known.select_dtypes("number")).argmax(axis=1)]
    assert likeliest.tolist() == known["source"].tolist()


@pytest.mark.parametrize("name", ["inrush_auto", "inrush_published", "water_class_auto", "source"])
def test_a_model_is_written_again_as_it_was_read(name):
    text = (FILES / f"{name}.json").read_text(encoding="utf-8")
    assert json.loads(model_from_json(text).to_json())["state"] == json.loads(text)["state"]


def test_the_frozen_index_opens_whole():
    saved, index = (
        json.loads((FILES / "index.json").read_text()),
        plain(IndexModel.load(FILES / "index.json")),
    )
    assert {"factors", "weights", "breaks"} <= set(index)
    assert index.items() <= saved.items()


def test_the_study_file_keeps_its_settings(tmp_path):
    write_study(tmp_path, 0, "")
    study = read_study(Path(shutil.copy(FILES / "study.toml", tmp_path)))
    settings = {name: value for section in study.sections.values() for name, value in vars(section).items()}
    asked = {"logs", "water_bearing", "roof", "floor", "inrush", "index", "site"}
    assert set(study.sections) == asked | {"pillars", "known_water"}  # its faults bring these two
    assert (study.mine.risk, study.mine.constants) == (0.2, {"face_width": "160", "seam_dip": "5"})
    assert (settings["limits"], settings["protective_ratio"], settings["count"]) == ((0.06, 0.1), 6, 5)
