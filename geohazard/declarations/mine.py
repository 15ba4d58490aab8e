"""What a study and the one-step tasks share: the mine's files, and the sections that assess it."""

from pathlib import Path
from typing import Any, ClassVar

from geohazard.declarations.common import GridOptions, PointOptions, SeedOptions
from geohazard.declarations.options import Group, Kind, Options, Output, Task, option
from geohazard.declarations.zoning import DrainageOptions, MapOptions, RuleOptions
from geohazard.terms.text import N_

LEVELS_HELP = N_("For each class, its level in the combined hazard: 1 low, 2 moderate, 3 high, 4 very high.")
ZONING_OUTPUTS: tuple[Output, ...] = (
    Output("zoning", Kind.RASTER, N_("Zoning")),
    Output("polygons", Kind.POLYGONS, N_("Zone polygons")),
    Output("boreholes", Kind.POINTS, N_("Assessed boreholes")),
    Output("areas", Kind.TABLE, N_("Area table")),
    Output("map", Kind.FILE, N_("Map")),
    Output("report", Kind.FILE, N_("Report")),
    Output("not_assessed_share", Kind.NUMBER, N_("Share of the area that is not assessed")),
)
SKILL_OUTPUTS = (
    Output("model_score", Kind.NUMBER, N_("Held-out score of the model (lower is better)")),
    Output("model_baseline", Kind.NUMBER, N_("The model's score for guessing")),
    Output("surface_score", Kind.NUMBER, N_("Held-out score of the surface (lower is better)")),
    Output("surface_baseline", Kind.NUMBER, N_("The surface's score for guessing")),
    Output("skilful", Kind.FLAG, N_("Beats guessing beyond sampling noise")),
)
SURFACE_OUTPUTS = SKILL_OUTPUTS[2:]


def column_option(label: str, advanced: bool = False) -> Any:
    """The column of a term. The option takes the term's key as its name, and is listed in ``terms``."""
    hint = N_("Leave empty to recognise it from its header.")
    return option(Kind.FIELD, label, hint, default=None, advanced=advanced)


class MineOptions(RuleOptions, GridOptions, MapOptions, DrainageOptions, PointOptions, SeedOptions):
    input: Path = option(
        Kind.POINTS, N_("Boreholes"), N_("A point layer, or a table with coordinates."), positional=True
    )
    constants: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Constant factors"),
        N_(
            "Values for holes that have none, as in face_width=160,seam_dip=5. Lengths in m, pressure in MPa."
        ),
        default=None,
        advanced=True,
    )
    only: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Use only the rows where"),
        N_("Picks one aquifer or seam from a table of several, as in aquifer=Ordovician."),
        default=None,
        advanced=True,
    )
    maps: tuple[str, ...] = option(
        Kind.TEXTS,
        N_("Map formats"),
        N_("Any of png, pdf and svg; or none."),
        default=("png",),
        choices=("png", "pdf", "svg", "none"),
        advanced=True,
    )
    report: bool = option(
        Kind.FLAG,
        N_("Write the report"),
        N_("An HTML page with its plots, and a workbook of its tables."),
        default=True,
        advanced=True,
    )


class Section(Options):
    """A table of the study file. Sections run in the order of their ``step``.

    ``assess`` names the ``module:function`` under ``geohazard.study`` that takes (mine, section)
    and returns a :class:`~geohazard.report.chapter.Chapter`.
    """

    section: ClassVar[str]
    assess: ClassVar[str]
    step: ClassVar[int]
    terms: ClassVar[tuple[str, ...]] = ()
    """The options that name a term's column. They hold for the whole study."""

    @classmethod
    def kinds(cls) -> dict[str, type["Section"]]:
        """Every section among the declarations that are imported."""
        found = sorted((kind for kind in Section.__subclasses__()), key=lambda kind: kind.step)
        return {kind.section: kind for kind in found}


class MineTask(Task, MineOptions):
    """A study without a file: it runs the sections that its subclass also inherits from."""

    body = "study.run:run_sections"
    group = Group.ZONE
    outputs = ZONING_OUTPUTS

    output: Path = option(Kind.OUT_FOLDER, N_("Output folder"))
