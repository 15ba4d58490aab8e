"""Declares the weighted index."""

from pathlib import Path

from geohazard.declarations.mine import SURFACE_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Kind, Output, option
from geohazard.terms.text import N_


class IndexSection(Section):
    section = "index"
    assess = "index:assess"
    step = 50

    kind: str = option(
        Kind.CHOICE,
        N_("Index"),
        N_("The vulnerability of the floor, or the water abundance of an aquifer."),
        default="vulnerability",
        choices=("vulnerability", "abundance"),
    )
    factors: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Factor columns"),
        N_("Leave empty for those of the index's usual factors that the table has."),
        default=None,
    )
    fault_factors: tuple[str, ...] | None = option(
        Kind.TEXTS,
        N_("Fault factors"),
        N_("They follow the columns. Leave empty for both, if there are faults."),
        default=None,
        choices=("fault_density", "fault_distance", "none"),
    )
    protective: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Protective factors"),
        N_("Columns whose high values are safe, besides the known ones such as the aquiclude's thickness."),
        default=None,
    )
    harmful: tuple[str, ...] | None = option(
        Kind.FIELDS,
        N_("Harmful factors"),
        N_("Columns whose high values are dangerous, though they are usually taken as protective."),
        default=None,
        advanced=True,
    )
    weighting: str = option(
        Kind.CHOICE,
        N_("Weights"),
        N_(
            "judged takes your comparisons (AHP) or weights, entropy follows the data, and combined is the "
            "geometric mean of the two. auto is judged where you give a judgement, and otherwise entropy."
        ),
        default="auto",
        choices=("auto", "judged", "entropy", "combined", "equal"),
    )
    comparisons: str | None = option(
        Kind.TEXT,
        N_("AHP comparisons"),
        N_(
            "The matrix in the order of the factors, as in 1,3,5; 1/3,1,3; 1/5,1/3,1, or the part above its "
            "diagonal, as in 3,5; 3."
        ),
        default=None,
    )
    comparison_table: Path | None = option(
        Kind.TABLE,
        N_("AHP comparisons as a table"),
        N_("The matrix with the factors' names in its header and its first column."),
        default=None,
        advanced=True,
    )
    weights: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Own weights"),
        N_(
            "One for each factor, as in water_pressure=0.6,fault_density=0.4. They are scaled to add up to 1."
        ),
        default=None,
        advanced=True,
    )
    fault_radius: float = option(
        Kind.NUMBER,
        N_("Reach of a fault (m)"),
        N_("Fault density is counted within this radius, and a greater distance to a fault is no safer."),
        default=500.0,
        minimum=1,
        advanced=True,
    )
    zones: int = option(Kind.INTEGER, N_("Number of zones"), default=5, minimum=2, maximum=12, advanced=True)
    breaks: tuple[float, ...] | None = option(
        Kind.NUMBERS,
        N_("Own class breaks"),
        N_("Rising values of the index, in place of natural breaks."),
        default=None,
        advanced=True,
    )
    frozen: Path | None = option(
        Kind.FILE,
        N_("Frozen index"),
        N_(
            "The index_model.json of an earlier run. Its factors, ranges, weights and breaks are used as "
            "they are, so that the two maps can be compared."
        ),
        default=None,
        suffixes=(".json",),
    )


class Index(MineTask, IndexSection):
    command = "index"
    group = Group.ASSESS
    title = N_("Vulnerability or water-abundance index")
    help = N_(
        "Adds up weighted factor surfaces, with fault density and distance, and zones the sum at natural "
        "breaks. The weights come from AHP, entropy or both. The index is relative: it ranks the ground of "
        "one mine, and does not say that any of it is safe."
    )
    prominent = ("boundary", "faults", "kind", "factors", "protective", "weighting", "comparisons", "frozen")
    outputs = (
        *ZONING_OUTPUTS,
        Output("index_surface", Kind.RASTER, N_("Index")),
        Output("index_model", Kind.FILE, N_("Frozen index")),
        Output("consistency_ratio", Kind.NUMBER, N_("Consistency ratio of the comparisons")),
        *SURFACE_OUTPUTS,
    )
