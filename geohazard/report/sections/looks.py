"""How rocks and horizons are drawn, in a section and in a column alike."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from geohazard.geology.logs.strata import Stratum
from geohazard.hazards.horizons import Horizon
from geohazard.report.drawing.model import Drawing, Fill, Pen, Ruling
from geohazard.report.drawing.sheet import KeyEntry
from geohazard.terms.text import N_, _

_INK = Pen("#505050", 0.12)
_DOTS = Pen("#505050", 0.22)
ROCKS: dict[str | None, tuple[str, Fill]] = {
    "cover": (N_("Loose cover"), Fill("#f6ecc9", (Ruling(90, 1.5, 0.9, 1.5, 1.2),), Pen("#9a8450", 0.12))),
    "sandstone": (N_("Sandstone"), Fill("#fbe08a", (Ruling(0, 0.9, 0.25, 1.15, 0.7),), _DOTS)),
    "siltstone": (
        N_("Siltstone"),
        Fill("#dfe3b4", (Ruling(0, 0.9, 0.2, 2.6, 1.4), Ruling(0, 0.9, 1.2, 1.6, 1.4, (0.9, 0))), _INK),
    ),
    "mudstone": (N_("Mudstone"), Fill("#cfc8c0", (Ruling(0, 0.8, 1.6, 0.8, 1.2),), _INK)),
    "limestone": (N_("Limestone"), Fill("#bcd9ea", (Ruling(0, 1.3), Ruling(90, 1.6, 1.3, 1.3, 1.3)), _INK)),
    "coal": (N_("Coal"), Fill("#000000")),
    "other": (N_("Other rock"), Fill("#e6c9d8", (Ruling(45, 1.4), Ruling(135, 1.4)), _INK)),
    None: (N_("Rock not recognised"), Fill("#ffffff")),
}
# A column gives these descriptions in its own language, and any other as it was logged.
_COMMON_ROCKS = (
    *(
        N_("loess"),
        N_("mudstone"),
        N_("sandy mudstone"),
        N_("siltstone"),
        N_("sandstone"),
        N_("fine sandstone"),
    ),
    *(N_("medium sandstone"), N_("coarse sandstone"), N_("conglomerate"), N_("limestone"), N_("coal")),
)


def rock_name(description: str) -> str:
    return _(description) if description in _COMMON_ROCKS else description


class Look(NamedTuple):
    pen: Pen
    fill: Fill | None = None


def _zone(colour: str, *rulings: Ruling) -> Look:
    return Look(Pen(colour, 0.3), Fill(None, rulings, Pen(colour, 0.12)))


HORIZONS = {group: Look(Pen("#505050", 0.15), fill) for group, (_label, fill) in ROCKS.items() if group} | {
    "coal": Look(Pen("#505050", 0.1), Fill("#707070")),
    "ground": Look(Pen("#5a4520", 0.4)),
    "seam": Look(Pen("#000000", 0.35), Fill("#000000")),
    "aquifer": Look(
        Pen("#1f6fb0", 0.3), Fill("#bfe0f5", (Ruling(0, 1.4, 2.4, 1.6, 2),), Pen("#4a94cc", 0.12))
    ),
    "roof_aquifer": Look(
        Pen("#008b8b", 0.3), Fill("#c5ece6", (Ruling(0, 1.4, 2.4, 1.6, 2),), Pen("#40a8a0", 0.12))
    ),
    "water": Look(Pen("#0050d0", 0.4, (3, 0.8, 0.5, 0.8))),
    "fractured": _zone("#d95f02", Ruling(70, 1.3)),
    "protective": Look(Pen("#d95f02", 0.25, (1.2, 0.8))),
    "caved": _zone("#8c510a", Ruling(110, 1.3)),
    "damaged": _zone("#c4007a", Ruling(110, 1.0)),
}


_LABELS = {
    "cover": N_("Loose cover"),
    "ground": N_("Ground surface"),
    "seam": N_("The seam assessed"),
    "aquifer": N_("Floor aquifer"),
    "roof_aquifer": N_("Roof aquifer"),
    "water": N_("Water level"),
    "fractured": N_("Fractured zone"),
    "protective": N_("Top of the protective layer"),
    "caved": N_("Caved zone"),
    "damaged": N_("Damaged floor"),
}


def horizon_label(horizon: Horizon) -> str:
    if horizon.kind not in _LABELS:
        return horizon.name
    label = _(_LABELS[horizon.kind])
    return _("{text} ({name})").format(text=label, name=horizon.name) if horizon.name else label


def draw_strata(drawing: Drawing, boxes: Iterable[tuple[Stratum, Any]]) -> list[KeyEntry]:
    """Fill each stratum's box with the pattern of its rock."""
    by_group = defaultdict(list)
    for stratum, box in boxes:
        by_group[stratum.group].append(box)
    key = []
    for group, (label, fill) in ROCKS.items():
        if group in by_group:
            drawing.areas(_(label), by_group[group], fill)
            key.append(KeyEntry(fill, _(label)))
    return key
