"""Text that users see, in their language. Translations are gettext catalogues in ``locale/``."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from geohazard.errors import InputError

LANGUAGES = ("en", "zh")
LOCALE = Path(__file__).with_name("locale")

_language: ContextVar[str] = ContextVar("language", default="en")


def _(message: str) -> str:
    """Translate now. Fill placeholders afterwards, with ``str.format``."""
    return _catalogue(_language.get()).get(message, message)


def N_(message: str) -> str:
    """Mark a constant for translation; pass it through ``_`` where it is shown."""
    return message


def word_label(kind: str, word: str) -> str:
    """A word that programs read, for a reader. The catalogue has it by kind, as in ``choice: auto``."""
    return _catalogue(_language.get()).get(f"{kind}: {word}", word)


def choice_label(word: str) -> str:
    """The same for a word that an option takes."""
    return word_label("choice", word)


def current_language() -> str:
    return _language.get()


@contextmanager
def use_language(language: str) -> Iterator[None]:
    """Write labels, maps, reports and messages in this language within the block.

    Parameters
    ----------
    language : {"en", "zh"}
        English or Simplified Chinese.

    Examples
    --------
    >>> import geohazard
    >>> with geohazard.use_language("zh"):
    ...     result = geohazard.inspect("boreholes.csv")
    >>> "坐标" in str(result)
    True
    """
    if language not in LANGUAGES:
        raise InputError(f"There is no language {language!r}. {suggestion(language, LANGUAGES)}")
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid word or, where none is near, all of them."""
    by_folded = {word.casefold(): word for word in valid}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1, cutoff=0.5):
        return _("Did you mean '{word}'?").format(word=by_folded[nearest[0]])
    return _("Choose from: {words}.").format(words=listing(by_folded.values(), most=40))


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items with commas between them, a long list cut short."""
    words = [str(item) for item in items]
    shown = _(", ").join(words[:most])
    if len(words) <= most:
        return shown
    return _("{shown} and {count} more").format(shown=shown, count=len(words) - most)


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (LOCALE / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string}
