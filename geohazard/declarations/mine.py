"""What a study and the one-step tasks share: the mine's files, and the sections that assess it."""

from typing import ClassVar, Literal

from geohazard.declarations.common import GridOptions, PointOptions, SeedOptions
from geohazard.declarations.kinds import Kind, OutFolder, Points
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option
from geohazard.declarations.zoning import DrainageOptions, MapOptions, RuleOptions

LEVELS_HELP = "For each class, its level in the combined hazard: 1 low, 2 moderate, 3 high, 4 very high."
ZONING_OUTPUTS: tuple[Output, ...] = (
    Output("zoning", Kind.RASTER, "Zoning"),
    Output("polygons", Kind.POLYGONS, "Zone polygons"),
    Output("boreholes", Kind.POINTS, "Assessed boreholes"),
    Output("areas", Kind.TABLE, "Area table"),
    Output("map", Kind.FILE, "Map"),
    Output("report", Kind.FILE, "Report"),
    Output("not_assessed_share", Kind.NUMBER, "Share of the area that is not assessed"),
)
SKILL_OUTPUTS = (
    Output("model_score", Kind.NUMBER, "Held-out score of the model (lower is better)"),
    Output("model_baseline", Kind.NUMBER, "The model's score for guessing"),
    Output("surface_score", Kind.NUMBER, "Held-out score of the surface (lower is better)"),
    Output("surface_baseline", Kind.NUMBER, "The surface's score for guessing"),
    Output("skilful", Kind.FLAG, "Beats guessing beyond sampling noise"),
)
SURFACE_OUTPUTS = SKILL_OUTPUTS[2:]


class MineOptions(RuleOptions, GridOptions, MapOptions, DrainageOptions, PointOptions, SeedOptions):
    input: Points = argument("Boreholes", "A point layer, or a table with coordinates.")
    constants: dict[str, str] | None = advanced(
        "Constant factors",
        "Values for holes that have none, as in face_width=160,seam_dip=5. Lengths in m, pressure in MPa.",
    )
    only: dict[str, str] | None = advanced(
        "Use only the rows where",
        "Picks one aquifer or seam from a table of several, as in aquifer=Ordovician.",
    )
    maps: tuple[Literal["png", "pdf", "svg", "none"], ...] = advanced(
        "Map formats", "Any of png, pdf and svg; or none.", default=("png",)
    )
    report: bool = advanced(
        "Write the report", "An HTML page with its plots, and a workbook of its tables.", default=True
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

    output: OutFolder = option("Output folder")
