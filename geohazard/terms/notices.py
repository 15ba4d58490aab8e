"""What an output must say about itself, in the same words wherever it appears."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from geohazard.terms.text import N_, _

SYNTHETIC = N_("SYNTHETIC DATA: this says nothing about any real mine.")
RELATIVE = N_(
    "The model learned from yes/no cases without a base rate. Case tables hold too many inrushes, so its "
    "output ranks the holes but is not their true probability. Give the base rate to correct it."
)
SURFACE_WITHOUT_SKILL = N_(
    "NO DEMONSTRATED SKILL: between the boreholes, this map does not beat guessing from the mine as a whole."
)


@dataclass
class Caption:
    """The words on a map. ``alerts`` are what its reader must not miss."""

    title: str
    subtitle: str = ""
    notes: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    synthetic: bool = False
    omits: str = ""
    """What a face's verdict would miss, if it were taken from these zones alone."""
    known_water: Sequence[str] = ()
    """The ground of the pillars and probe lines that the zones omit, as well-known text."""

    @property
    def all_alerts(self) -> list[str]:
        return [_(SYNTHETIC), *self.alerts] if self.synthetic else self.alerts
