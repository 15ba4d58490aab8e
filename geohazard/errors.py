"""Every error and warning that GeoHazard raises on purpose."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Choice:
    """One answer. Merge `setting`, ``{"answers": {id: answer}}``, into a study file or a call."""

    label: str
    setting: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Question:
    """Something that the input does not settle. `id` is the same in every run and language.

    `typed` describes an answer in the user's own words, where one is accepted beside the `choices`.
    An `optional` question stops nothing: its first choice is the cautious one, and holds until answered.
    """

    id: str
    text: str
    choices: tuple[Choice, ...]
    source: str = ""
    rows: tuple[int, ...] = ()
    column: str = ""
    typed: str = ""
    optional: bool = False


class GeohazardError(Exception):
    """Root of the errors. The message is written for the user and names the remedy."""


class InputError(GeohazardError, ValueError):
    """A file, a value or a setting cannot be used as given."""


class OpenQuestions(InputError):
    """The input can be read in more than one way. `questions` holds all that must be answered."""

    def __init__(self, message: str, questions: Iterable[Question] = ()) -> None:
        super().__init__(message)
        self.questions = list(questions)


class LimitError(InputError):
    """The input is past a stated limit."""


class ModelFileError(InputError):
    """A model file is damaged, is not a model, or comes from a newer version."""


class OutputError(GeohazardError):
    """An output could not be written. Earlier outputs are as they were."""


class Cancelled(GeohazardError):
    """Raise this from a progress callback to stop the work."""


class GeohazardWarning(UserWarning):
    """Root of the warnings."""


class DataWarning(GeohazardWarning):
    """Part of the input was set aside, merged or interpreted."""


class NoSkillWarning(GeohazardWarning):
    """A model or a surface does not beat guessing beyond sampling noise."""


class ExtrapolationWarning(GeohazardWarning):
    """A row lies outside what the model or the formula was made for."""


class SyntheticWarning(GeohazardWarning):
    """The result rests on synthetic data and says nothing about a real mine."""
