"""Brings the Chinese catalogue up to date with the source: ``python -m tools.catalogue``.

New messages are added without a translation, and those no longer used are removed.
"""

import ast
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from geohazard.declarations.options import Options
from geohazard.report.headers import NAME_PIECES
from geohazard.tasks.registry import all_tasks
from geohazard.terms.schemes import FIVE_ZONES
from geohazard.terms.text import LOCALE
from geohazard.terms.vocabulary import load_vocabulary

ROOT = Path(__file__).parents[1]
CATALOGUE = LOCALE / "zh.po"
_HEADER = """# GeoHazard in Simplified Chinese. Translated by a language model.
msgid ""
msgstr ""
"Language: zh_CN\\n"
"Content-Type: text/plain; charset=utf-8\\n"

"""


def messages() -> list[str]:
    """Every text that users can see: marked in the source, declared, or the label of a term."""
    files = [path for package in ("geohazard", "qgis_plugin") for path in (ROOT / package).rglob("*.py")]
    in_order = sorted(files, key=lambda path: path.parts)
    marked = [text for path in in_order for text in marked_texts(path.read_text(encoding="utf-8"))]
    labels = [term.label for term in load_vocabulary().terms.values()]
    labels += [f"name: {piece}" for piece in NAME_PIECES] + [f"vulnerability: {zone}" for zone in FIVE_ZONES]
    all_tasks()  # imports every declaration
    return [text for text in dict.fromkeys([*marked, *_declared_texts(Options), *labels]) if text]


def marked_texts(source: str) -> list[str]:
    """The texts given to ``_`` or ``N_``, inside f-strings too."""
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    marked = [call.args[0] for call in calls if getattr(call.func, "id", "") in ("_", "N_")]
    marked.sort(key=lambda text: (text.lineno, text.col_offset))
    return [str(text.value) for text in marked if isinstance(text, ast.Constant)]


def _declared_texts(group: type[Options]) -> Iterator[str]:
    for declared in group.options().values() if group is not Options else ():
        yield from (declared.label, declared.help)
        yield from (f"choice: {word}" for word in declared.choices if word.islower())
    yield from (text for name in ("title", "help") if isinstance(text := vars(group).get(name), str))
    yield from (output.label for output in getattr(group, "outputs", ()))
    for kind in sorted(group.__subclasses__(), key=lambda kind: kind.__name__):
        if kind.__module__.startswith("geohazard."):
            yield from _declared_texts(kind)


def translations() -> dict[str, str]:
    with CATALOGUE.open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


def write(known: dict[str, str]) -> None:
    catalogue = Catalog()
    for message in messages():
        catalogue.add(message, known.get(message, "")).flags.clear()
    with CATALOGUE.open("wb") as file:
        file.write(_HEADER.encode())
        write_po(file, catalogue, width=110, omit_header=True)


if __name__ == "__main__":
    write(translations())
    waiting = sum(not text for text in translations().values())
    print(f"{waiting} messages await a translation in {CATALOGUE.name}")
