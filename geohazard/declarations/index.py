"""Declares the weighted index."""

from typing import Literal

from geohazard.declarations.kinds import Column, File, Kind, Table
from geohazard.declarations.mine import SURFACE_OUTPUTS, ZONING_OUTPUTS, MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, option
from geohazard.terms.text import N_


class IndexSection(Section):
    section = "index"
    heading = N_("Index")
    assessment = "index.zones:Index"
    needs = ("floor", "inrush")

    kind: Literal["vulnerability", "abundance"] = option(
        "Index", "The vulnerability of the floor, or the water abundance of an aquifer."
    )
    factors: tuple[Column, ...] | None = option(
        "Factor columns", "Leave empty for those of the index's usual factors that the table has."
    )
    fault_factors: tuple[Literal["fault_density", "fault_distance", "none"], ...] | None = option(
        "Fault factors", "They follow the columns. Leave empty for both, if there are faults."
    )
    protective: tuple[Column, ...] | None = option(
        "Protective factors",
        "Columns whose high values are safe, besides the known ones such as the aquiclude's thickness.",
    )
    harmful: tuple[Column, ...] | None = advanced(
        "Harmful factors",
        "Columns whose high values are dangerous, though they are usually taken as protective.",
    )
    weighting: Literal["auto", "judged", "entropy", "combined", "equal"] = option(
        "Weights",
        "judged takes your comparisons (AHP) or weights, entropy follows the data, and combined is the "
        "geometric mean of the two. auto is judged where you give a judgement, and otherwise entropy.",
    )
    comparisons: str | None = option(
        "AHP comparisons",
        "The matrix in the order of the factors, as in 1,3,5; 1/3,1,3; 1/5,1/3,1, or the part above its "
        "diagonal, as in 3,5; 3.",
    )
    comparison_table: Table | None = advanced(
        "AHP comparisons as a table", "The matrix with the factors' names in its header and its first column."
    )
    weights: dict[str, str] | None = advanced(
        "Own weights",
        "One for each factor, as in water_pressure=0.6,fault_density=0.4. They are scaled to add up to 1.",
    )
    fault_radius: float = advanced(
        "Reach of a fault (m)",
        "Fault density is counted within this radius, and a greater distance to a fault is no safer.",
        default=500.0,
        minimum=1,
    )
    zones: int = advanced("Number of zones", default=5, minimum=2, maximum=12)
    breaks: tuple[float, ...] | None = advanced(
        "Own class breaks", "Rising values of the index, in place of natural breaks."
    )
    frozen: File | None = option(
        "Frozen index",
        "The index_model.json of an earlier run. Its factors, ranges, weights and breaks are used as they "
        "are, so that the two maps can be compared.",
        suffixes=(".json",),
    )


class Index(MineTask, IndexSection):
    command = "index"
    group = Group.ASSESS
    title = "Vulnerability or water-abundance index"
    help = (
        "Adds up weighted factor surfaces, with fault density and distance, and zones the sum at natural "
        "breaks. The weights come from AHP, entropy or both. The index is relative: it ranks the ground of "
        "one mine, and does not say that any of it is safe."
    )
    example = {"input": "boreholes_with_factors.gpkg", "faults": "faults.geojson", "cell_size": 100}
    prominent = ("boundary", "faults", "kind", "factors", "protective", "weighting", "comparisons", "frozen")
    outputs = (
        *ZONING_OUTPUTS,
        Output("index_surface", Kind.RASTER, "Index"),
        Output("index_model", Kind.FILE, "Frozen index"),
        Output("consistency_ratio", Kind.NUMBER, "Consistency ratio of the comparisons"),
        *SURFACE_OUTPUTS,
    )
