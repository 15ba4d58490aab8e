"""Declares the forecast of each face's inflow."""

from typing import ClassVar

from geohazard.declarations.kinds import Kind, Polygons, Table
from geohazard.declarations.mine import MineTask, Section
from geohazard.declarations.options import Group, Output, advanced, changed, option
from geohazard.declarations.roof import RoofSection
from geohazard.terms.text import N_


class FaceInflowSection(Section):
    section = "face_inflow"
    heading = N_("Inflow per face")
    assessment = "face_inflow:FaceInflow"
    needs: ClassVar[tuple[str, ...]] = ("roof", "pumping_tests")
    reads: ClassVar[tuple[str, ...]] = (
        "hydraulic_conductivity",
        "unit_inflow",
        "aquifer_thickness",
        "roof_water_level",
    )
    above_seam = True

    inflow_records: Table | None = option(
        "Records of mined faces",
        "For the analogy: each face's mined area and normal inflow, with its greatest inflow and drawdown.",
    )
    peak_ratio: float | None = option(
        "Greatest inflow over normal",
        "Leave empty for the greatest ratio in the records, or else 2, which is a convention.",
        minimum=1,
        maximum=100,
    )
    analogy_exponents: tuple[float, ...] = advanced(
        "Exponents of the analogy",
        "m,n in: Q = Q0 × (area / area0)^m × (drawdown / drawdown0)^n.",
        default=(0.5, 1.0),
        minimum=0,
        maximum=2,
    )


class FaceInflow(MineTask, FaceInflowSection, RoofSection):
    command = "face-inflow"
    body = "tasks.face_inflow:run"
    group = Group.ASSESS
    title = "Inflow per working face"
    help = (
        "Forecasts each face's normal and greatest inflow from the aquifer above, by the big-well method and "
        "by analogy with the mine's own records, side by side and each with its range."
    )
    example = {
        "input": "boreholes_with_factors.gpkg",
        "faces": "faces.geojson",
        "inflow_records": "inflow_records.csv",
        "cell_size": 100,
    }
    prominent = ("inflow_records", "peak_ratio", "constants")
    outputs = (Output("face_inflow_inflow", Kind.TABLE, "Inflow per face"),)

    faces: Polygons = changed(advanced=False)
