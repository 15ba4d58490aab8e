import re
from string import Formatter

from geohazard.terms.text import _, use_language
from tools.catalogue import messages, translations


def placeholders(text):
    return {
        (name, format, conversion)
        for _text, name, format, conversion in Formatter().parse(text)
        if name is not None
    }


def test_every_message_has_a_translation_and_none_is_left_over():
    """``python -m tools.catalogue`` brings the catalogue up to date."""
    assert {message for message, text in translations().items() if text} == set(messages())


def test_translations_keep_their_placeholders_and_the_names_of_settings():
    for message, text in translations().items():
        assert placeholders(text) == placeholders(message), message
        assert all(name in text for name in re.findall(r"'([a-z_]+)'", message)), message


def test_the_language_holds_within_its_block():
    with use_language("zh"):
        assert _("not assessed") == "未评价"
    assert _("not assessed") == "not assessed"
