"""One seam's chapters, from which its sections, columns, contour plans and face reports are all made."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import shapely

from geohazard.hazards.faces import verdicts_on
from geohazard.hazards.horizons import Horizons
from geohazard.hazards.workings import geometries
from geohazard.report.chapter import Listing
from geohazard.report.hazards.base import HazardChapter
from geohazard.spatial.simulation.lattice import Lattice
from geohazard.terms.notices import Caption
from geohazard.terms.text import _


@dataclass(eq=False)
class Seam:
    """``lead`` gives the verdict, and ``chapters`` are the seam's sections."""

    name: str
    lead: HazardChapter
    chapters: list[HazardChapter]

    def __post_init__(self) -> None:
        self.mine, self.faces = self.lead.mine, self.lead.mine.workings.faces
        self.face_shapes = geometries(self.faces)

    @cached_property
    def face_names(self) -> list[str]:
        return [str(name) for name in self.faces.names] if self.faces else []

    def axis(self, face: int) -> shapely.LineString:
        """The line along which a face's metres are counted."""
        return shapely.LineString(Lattice.of(self.face_shapes[face]).ends)

    @cached_property
    def horizons(self) -> Horizons:
        """From the holes of the first prescribed check, or else of the first section."""
        first = min(self.chapters, key=lambda each: each.assessment.kind not in ("floor", "roof"))
        return Horizons(
            first.mine,
            first.assessment.interpolator,
            [each.outcome for each in self.chapters],
            {each.key: each.label for each in self.chapters},
        )

    @cached_property
    def components(self) -> list[tuple[HazardChapter, pd.DataFrame]]:
        """Each zoning with its verdicts on the seam's faces."""
        zoned = [each for each in self.chapters if each.outcome.zoning]
        return [(each, verdicts_on(each.outcome, self.faces)) for each in zoned] if self.faces else []

    def caption(self, title: str, *notes: str) -> Caption:
        """With the warnings of the seam's verdict."""
        return replace(self.lead.caption, title=self.lead.marked(title), notes=list(notes))

    def listings(self, key: str) -> list[tuple[HazardChapter, Listing]]:
        every = dict.fromkeys([*self.chapters, self.lead])
        return [(each, each.listings[key]) for each in every if key in each.listings]


def bare(face: str) -> str:
    """A face's name for a sentence that itself says "working face"."""
    return str(face).removesuffix(_("Working face")) or face
