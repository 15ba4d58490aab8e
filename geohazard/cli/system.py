"""Suits the command to the user's system: its language, and the characters that its output can hold."""

import codecs
import io
import os
import sys
import unicodedata

from geohazard.terms.text import LANGUAGES

_NEAREST = "geohazard.nearest"
_STAND_INS = {"\u2212": "-", "\u2013": "-", "\u2044": "/"}


def system_language() -> str:
    """By gettext's variables or, on Windows without them, the display language. Else English."""
    spoken = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not spoken and sys.platform == "win32":
        import ctypes
        import locale

        spoken = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return spoken[:2] if spoken[:2] in LANGUAGES else "en"


def print_nearest_characters() -> None:
    """Where the output's code page lacks a character, print the nearest: 936 has no ², and gets km2."""
    codecs.register_error(_NEAREST, _nearest)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_NEAREST)


def _nearest(error: UnicodeError) -> tuple[bytes, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    plain = unicodedata.normalize("NFKC", error.object[error.start : error.end])
    return plain.translate(str.maketrans(_STAND_INS)).encode("ascii", "backslashreplace"), error.end
