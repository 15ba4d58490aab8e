"""Questions come all at once, as data, and their own settings answer them. Notes come once for each cause."""

import pandas as pd
import pytest

from geohazard import read_boreholes
from geohazard.errors import DataWarning, InputError, OpenQuestions
from geohazard.terms.notes import merged_notes, note
from geohazard.terms.questions import ask, asking

CHOICES = {"depth": "Depths", "level": "Elevations"}


def read(answers=None, fault=False):
    with asking(answers):
        found = [ask(("water", header), "Which?", CHOICES, column=header) for header in ("水位(m)", "WL, m")]
        if fault:
            raise InputError("A later fault")
    return found


@pytest.mark.parametrize("fault", [False, True])
def test_all_questions_come_together_and_their_settings_answer_them(fault):
    with pytest.raises(OpenQuestions, match="water:水位_m=level") as stop:
        read(fault=fault)
    first, second = stop.value.questions
    assert read(first.choices[1].setting["answers"] | second.choices[0].setting["answers"]) == [
        "level",
        "depth",
    ]


def test_an_answer_to_the_kind_holds_for_all_but_those_answered_singly():
    assert read({"water": "Level", "water:WL_m": "depth"}) == ["level", "depth"]
    with pytest.raises(InputError, match="Did you mean 'level'"):
        read({"water": "levl"})


def test_a_question_is_never_lost_outside_a_block():
    with pytest.raises(OpenQuestions):
        ask(("water",), "Which?", CHOICES)


def test_notes_with_one_cause_become_one():
    with pytest.warns(DataWarning) as raised, merged_notes():
        for number in range(19):
            note(f"{number}.csv", "Same cause.")
        note("3.csv", "Another.")
    assert [str(each.message) for each in raised] == [
        "0.csv; 1.csv; 2.csv; 3.csv and 15 more: Same cause.",
        "3.csv: Another.",
    ]


def test_the_order_of_the_axes_is_a_question():
    frame = pd.DataFrame({"孔号": ["A", "B"], "X": [5000, 5900], "Y": [200, 700]})
    with pytest.raises(OpenQuestions) as stop:
        read_boreholes(frame)
    choices = stop.value.questions[0].choices
    assert [read_boreholes(frame, **choice.setting).geometry.x[0] for choice in choices] == [5000, 200]
