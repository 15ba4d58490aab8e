"""Writes a synthetic mine as the files that a mine would have, with a study that uses them."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from geohazard.geology.synthetic.mine import SyntheticMine
from geohazard.terms.text import N_, _


def write_mine(mine: SyntheticMine, place: Callable[[str], Path]) -> None:
    """``place`` gives the path to write for each file name."""
    for name, table in mine.tables().items():
        table.to_csv(place(f"{name}.csv"), index=False, lineterminator="\n")
    for name, layer in mine.layers().items():
        place(f"{name}.geojson").write_text(layer.to_json(drop_id=True) + "\n", encoding="utf-8")
    study, title = (files(__package__) / "study.toml").read_bytes(), N_("Synthetic mine, seam 5")
    place("study.toml").write_bytes(study.replace(title.encode(), _(title).encode()))
