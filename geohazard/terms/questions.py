"""Ask where an input has two plausible readings, and gather the questions so that all come at once."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from geohazard.errors import Choice, InputError, OpenQuestions, Question
from geohazard.terms.notes import note
from geohazard.terms.text import _, listing, suggestion

_answers: ContextVar[Mapping[str, str]] = ContextVar("answers")
_open: ContextVar[dict[str, Question] | None] = ContextVar("open", default=None)


def ask(
    topic: tuple[object, ...],
    text: str,
    choices: Mapping[str, str],
    *,
    source: object = "",
    rows: Iterable[int] = (),
    column: str = "",
    typed: str = "",
    optional: bool = False,
) -> str:
    """Return the user's answer. Without one, record the question and return the first choice to go on with.

    `topic` is the kind of question and then what it is about; it makes the id. An answer to the kind alone
    holds for every question of that kind. `choices` maps each answer to its label. `typed` describes an
    answer in the user's own words, where one is accepted. Outside `asking`, the question is raised at once.
    An `optional` question is only a warning: use it where the first choice can make no map safer.
    """
    key = ":".join(map(_word, topic))
    if (given := given_answer(topic)) is not None:
        known = {_word(answer).casefold(): answer for answer in choices}
        if not typed and _word(given).casefold() not in known:
            wrong = _("answers: '{answer}' does not answer {id}.").format(answer=given, id=key)
            raise InputError(f"{wrong} {suggestion(given, map(_word, choices))}")
        return known.get(_word(given).casefold(), given)
    offered = tuple(Choice(label, {"answers": {key: _word(answer)}}) for answer, label in choices.items())
    question = Question(key, text, offered, str(source), tuple(map(int, rows)), column, typed, optional)
    if optional:
        others = listing(f"{key}={_word(answer)}" for answer in list(choices)[1:])
        note("", _("{text} If that is wrong, add to 'answers': {answers}.").format(text=text, answers=others))
    if (pending := _open.get()) is not None:
        pending.setdefault(key, question)
    elif not optional:
        raise _stop([question])
    return next(iter(choices), "")


def given_answer(topic: tuple[object, ...]) -> str | None:
    """What the user has answered to this question, or else to all of its kind."""
    keys = (":".join(map(_word, topic[:count])) for count in range(len(topic), 0, -1))
    answers = _answers.get({})
    return next((answers[key] for key in keys if key in answers), None)


@contextmanager
def asking(answers: Mapping[str, object] | None = None) -> Iterator[None]:
    """Apply `answers` within the block. The outermost block ends by raising every question left open."""
    outermost = _open.get() is None
    given = _answers.set({**{key: str(value) for key, value in (answers or {}).items()}, **_answers.get({})})
    pending = _open.set({} if outermost else _open.get())
    try:
        yield
        if outermost:
            stop_if_asked()
    except InputError:
        # The error may follow from a reading that was only assumed.
        if outermost:
            stop_if_asked()
        raise
    finally:
        _open.reset(pending)
        _answers.reset(given)


def stop_if_asked() -> None:
    """Raise the open questions now. Call it once the inputs are read, before the long work."""
    if questions := [question for question in take_questions() if not question.optional]:
        raise _stop(questions) from None


def take_questions() -> list[Question]:
    """Hand over the open questions, for a caller that shows them and does not stop."""
    pending = _open.get() or {}
    return [pending.pop(key) for key in list(pending)]


def question_lines(question: Question) -> list[str]:
    """The question, and under it each answer as it is written in the setting 'answers'."""
    lines = [f"{question.id}={c.setting['answers'][question.id]}  {c.label}" for c in question.choices]
    lines += [f"{question.id}=…  {question.typed}"] if question.typed else []
    return [question.text, *(f"    {line}" for line in lines)]


def _stop(questions: list[Question]) -> OpenQuestions:
    how = _(
        "Correct the input, or answer in the setting 'answers': --answers ID=ANSWER, or in a study file "
        '"ID" = "ANSWER" under [answers].'
    )
    lines = [line for question in questions for line in question_lines(question)]
    return OpenQuestions("\n".join([*lines, how]), questions)


def _word(part: object) -> str:
    """Text that needs no quoting on a command line."""
    return re.sub(r"[^\w.+-]+", "_", str(part)).strip("_")
