"""Brings the Chinese catalogue up to date with the source: ``python -m tools.catalogue``.

New messages are added without a translation, and those no longer used are removed.
"""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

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
    """Every text that users can see, in the order of the source."""
    found = [
        str(message)
        for package in ("geohazard", "qgis_plugin")
        for _file, _line, message, *_rest in extract_from_dir(
            ROOT / package, keywords={"_": None, "N_": None}
        )
    ]
    return list(dict.fromkeys([*found, *(term.label for term in load_vocabulary().terms.values())]))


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
