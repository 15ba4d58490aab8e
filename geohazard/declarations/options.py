"""How a task is declared: once, for Python, the command line, the study file and QGIS."""

import dataclasses
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Self, dataclass_transform

from geohazard.declarations.kinds import OUTPUT_KINDS, Kind, Option, implied_by
from geohazard.declarations.values import checked_values


def option(label: str, help: str = "", **details: Any) -> Any:
    """Declare a field of an :class:`Options` class. ``details`` are the fields of :class:`Option`.

    The annotation gives the kind and, unless ``default`` is given, the default: None where it allows None,
    False for a flag, and the first word of a ``Literal``. Any other option is required.
    The texts are translated without being marked.

    Name a task's main input ``input`` and its main output ``output``: QGIS shows names in upper case,
    and ``output`` is ``-o`` on the command line.
    """
    return changed(label=label, help=help, **details)


def advanced(label: str, help: str = "", **details: Any) -> Any:
    """An option that most users leave alone."""
    return option(label, help, advanced=True, **details)


def argument(label: str, help: str = "", **details: Any) -> Any:
    """An option that is given by position."""
    return option(label, help, positional=True, **details)


def changed(**details: Any) -> Any:
    """An inherited option, with these details changed."""
    return dataclasses.field(metadata=details)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """A group of options. Subclasses are frozen dataclasses, and combine by inheritance."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    prominent: ClassVar[tuple[str, ...]] = ()
    """For a task that inherits many options: the only ones, of those not required, that are not advanced."""

    def __init_subclass__(cls) -> None:
        for name, annotation in inspect.get_annotations(cls).items():
            if isinstance(field := vars(cls).get(name), dataclasses.Field):
                details = dict(field.metadata)
                if "label" not in details:
                    inherited = (
                        getattr(base, "__dataclass_fields__", {}).get(name) for base in cls.__bases__
                    )
                    details = next(filter(None, inherited)).metadata["details"] | details
                declared = Option(name=name, **implied_by(annotation) | details)
                metadata = {"option": declared, "details": details}
                default = dataclasses.MISSING if declared.needed else declared.usual
                setattr(cls, name, dataclasses.field(default=default, metadata=metadata))
        dataclass(frozen=True, kw_only=True, repr=False, eq=False)(cls)

    @classmethod
    def options(cls) -> dict[str, Option]:
        """In the order to show them: positional, required, the rest, then outputs."""
        found = [field.metadata["option"] for field in dataclasses.fields(cls)]
        if cls.prominent:
            found = [
                dataclasses.replace(o, advanced=not (o.required or o.name in cls.prominent)) for o in found
            ]
        found.sort(key=lambda o: (not o.positional, o.kind in OUTPUT_KINDS, not o.required, o.advanced))
        return {declared.name: declared for declared in found}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Check values as a user gave them, typed or as text, and build the options."""
        return cls(**checked_values(cls.options(), values))


@dataclass(frozen=True)
class Output:
    """A named value or file in a task's result, besides the output options."""

    name: str
    kind: Kind
    label: str


class Group(StrEnum):
    PREPARE = "prepare"
    TRAIN = "train"
    PREDICT = "predict"
    INTERPOLATE = "interpolate"
    ZONE = "zone"
    ASSESS = "assess"
    DELIVER = "deliver"


class Task(Options):
    """A user task. Its docstring is for programmers; ``title`` and ``help`` are for users.

    ``command`` is the subcommand, one or two words. The Python function is the same with underscores,
    and the QGIS id the same without separators, unless ``function`` says otherwise.
    ``body`` names the ``module:function`` under ``geohazard`` that takes (task, job) and
    returns a :class:`~geohazard.results.result.Result`.
    ``example`` gives options by name, with files of the sample mine. A task among its values stands for
    the result of that task's own example. It goes into the docstring and the manual, and a test runs it.
    """

    command: ClassVar[str]
    function: ClassVar[str] = ""
    body: ClassVar[str]
    group: ClassVar[Group]
    title: ClassVar[str]
    help: ClassVar[str]
    example: ClassVar[dict[str, Any]]
    outputs: ClassVar[tuple[Output, ...]] = ()
    accumulates: ClassVar[bool] = False
    """Whether its output folder keeps the files of earlier runs, each of which stands alone."""

    @classmethod
    def function_name(cls) -> str:
        return cls.function or cls.command.replace(" ", "_").replace("-", "_")

    @classmethod
    def algorithm_id(cls) -> str:
        return cls.function_name().replace("_", "")
