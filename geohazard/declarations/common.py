"""Options that several tasks share."""

from typing import Any

from geohazard.declarations.kinds import Column, Crs, File, Polygons
from geohazard.declarations.options import Options, advanced, option

FROM_HEADER = "Leave empty to recognise it from its header."
FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


class AnswerOptions(Options):
    answers: dict[str, str] | None = advanced(
        "Answers", "Answers to the questions that a run stopped with, as in column:water_level=Level2."
    )


class TableOptions(AnswerOptions):
    layer: str | None = advanced(
        "Sheet or layer", "Which sheet of a workbook, or layer of a GeoPackage, where the file has several."
    )
    columns: dict[str, str] | None = advanced(
        "Column meanings",
        "Says what a column holds where its header is not recognised, as in water_pressure=P1.",
    )
    vocabulary: File | None = advanced(
        "Extra vocabulary",
        "A TOML file with your own column names, added to those that GeoHazard knows.",
        suffixes=(".toml",),
    )

    def table_settings(self) -> dict[str, Any]:
        """Keywords for ``read_table``."""
        return {"layer": self.layer, "columns": self.columns, "vocabulary": self.vocabulary}


class PointOptions(TableOptions):
    x: Column | None = advanced(
        "Easting column",
        "For a table without geometry. Leave empty to recognise it from the headers and the numbers.",
    )
    y: Column | None = advanced("Northing column", "Give it with the easting column.")
    crs: Crs | None = advanced(
        "Coordinate system",
        "For a file that does not record one, as in EPSG:4525. Leave empty for a local grid in metres.",
    )

    def point_settings(self) -> dict[str, Any]:
        """Keywords for ``read_points``."""
        return self.table_settings() | {"x": self.x, "y": self.y, "crs": self.crs}


class GridOptions(Options):
    boundary: Polygons | None = option(
        "Mine boundary",
        "Polygons, a DXF outline or a table of corners. Without one, the area around the holes is mapped.",
    )
    cell_size: float | None = option(
        "Cell size (m)", "Leave empty for a size that suits the extent.", minimum=0
    )


class SeedOptions(Options):
    seed: int = advanced(
        "Random seed",
        "The same inputs and seed give the same outputs.",
        default=0,
        minimum=0,
        maximum=2**31 - 1,
    )
