"""What a study and the one-step tasks share: the mine's files, and the sections that assess it."""

import pkgutil
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Literal

from geohazard.declarations.common import GridOptions, PointOptions, SeedOptions
from geohazard.declarations.kinds import Kind, Lines, OutFolder, Points, Table
from geohazard.declarations.krige import VariogramOptions
from geohazard.declarations.options import Group, Options, Output, Task, advanced, argument, option
from geohazard.declarations.zoning import DrainageOptions, MapOptions, RuleOptions, SheetOptions

EVERY_HAZARD = ("*",)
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


class MineOptions(
    RuleOptions, GridOptions, MapOptions, SheetOptions, DrainageOptions, PointOptions, SeedOptions
):
    input: Points = argument("Boreholes", "A point layer, or a table with coordinates.")
    ledger: Table | None = advanced(
        "Ledger of water levels",
        "Dated levels or pressures, by hole name. Each hole's highest of the last three years counts.",
    )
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
    deliver: (
        tuple[Literal["contours", "cad", "sections", "columns", "faces", "word", "changes"], ...] | None
    ) = advanced(
        "Also hand in",
        "Contour plans, CAD drawings, sections, borehole columns, a Word report on each face, the mine's "
        "report in Word, and what changed since the last run.",
    )
    section_lines: Lines | None = advanced("Lines of section", "Drawn besides the section along each face.")
    contour_intervals: dict[str, str] | None = advanced(
        "Contour intervals", "As in water_level=5,inrush_coefficient=0.01. The others are round."
    )


class FieldOptions(VariogramOptions):
    """A table ``[fields.KEY]`` of the study file, which fixes how one quantity is kriged."""

    transform: Literal["auto", "none", "log", "logit"] = option(
        "Transform", "The variogram is on this scale. auto is the quantity's usual one."
    )
    trend: Literal["auto", "none", "linear"] = option(
        "Trend",
        "none is ordinary kriging, linear is universal. auto takes a trend where the data support it.",
    )
    neighbors: int | None = option("Nearest points to use", minimum=1)


class Scope(Options):
    """What any section may say of its seam and aquifer, in a study of several."""

    name: str | None = option(
        "Name",
        "Of the aquifer, say. It marks the section's maps and files. Sections of one name belong together.",
    )
    seam: tuple[str, ...] | None = option(
        "Seam", "Its name, or all its names in the logs. A section without one holds for every seam."
    )
    aquifer: str | None = option("Aquifer in the logs", "In place of the one that [logs] names.")
    columns: dict[str, str] | None = option("Column meanings", "For this section alone.")
    constants: dict[str, str] | None = option("Constant factors", "For this section alone.")
    only: dict[str, str] | None = option("Use only the rows where", "For this section alone.")


class Section(Options):
    """A table of the study file. Its chapter is the module of that name in ``geohazard.report.hazards``."""

    section: ClassVar[str]
    heading: ClassVar[str]
    assessment: ClassVar[str]
    """The ``module:class`` under ``geohazard.hazards``."""
    needs: ClassVar[tuple[str, ...]] = ()
    """The sections whose outcomes it uses, where the study has them. ``EVERY_HAZARD`` stands for all."""
    terms: ClassVar[tuple[str, ...]] = ()
    """The options that name a term's column. They hold for the other sections of the same aquifer too."""
    aquifer_terms: ClassVar[tuple[str, ...]] = ()
    """The terms that differ from one aquifer to the next."""
    reads: ClassVar[tuple[str, ...]] = ()
    """The terms that it takes from the holes, its own first. Only these are checked and asked about."""
    above_seam: ClassVar[bool] = False
    """Whether its aquifer lies above the seam."""
    whole_seam: ClassVar[bool] = False
    """Whether a seam has one, over all its aquifers, in place of one for each."""
    implied_by: ClassVar[tuple[str, ...]] = ()
    """The mine's settings and the sections with which a study has it unasked."""

    def column_choices(self) -> dict[str, str]:
        """The header that its settings give each term, or an empty one where they rule the term out."""
        return {}

    @classmethod
    def kinds(cls) -> dict[str, type["Section"]]:
        """Every section that a module of this package declares, each after those that it needs."""
        for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
            import_module(f"{__package__}.{found.name}")
        kinds = {kind.section: kind for kind in sorted(Section.__subclasses__(), key=lambda k: k.section)}
        last = [name for name, kind in kinds.items() if kind.needs == EVERY_HAZARD]
        graph = {name: kind.needs for name, kind in kinds.items() if name not in last}
        return {
            name: kinds[name]
            for name in dict.fromkeys(["logs", *TopologicalSorter(graph).static_order(), *last])
        }


class MineTask(Task, MineOptions):
    """A study without a file. It runs the first section that its subclass inherits from, and of the others
    those that the data allow.
    """

    body = "tasks.study:run_sections"
    group = Group.ZONE
    outputs = ZONING_OUTPUTS

    output: OutFolder = option("Output folder")

    def sections(self) -> list[Section]:
        """Each with its own settings. Where two share a name, ``roof_levels`` is the roof's ``levels``."""
        kinds: list[Any] = [kind for kind in type(self).__mro__ if Section in kind.__bases__]

        def value(kind: type[Section], name: str) -> Any:
            if f"{kind.section}_{name}" in kind.options() or not hasattr(self, f"{kind.section}_{name}"):
                return getattr(self, name)
            shared = sum(name in other.options() for other in kinds) > 1
            return getattr(self, f"{kind.section}_{name}") or (None if shared else getattr(self, name))

        return [kind(**{name: value(kind, name) for name in kind.options()}) for kind in kinds]
