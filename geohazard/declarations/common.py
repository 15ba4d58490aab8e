"""Options that several tasks share."""

from pathlib import Path
from typing import Any

from geohazard.declarations.options import Kind, Options, option
from geohazard.terms.text import N_

TABLE_SUFFIXES = (".gpkg", ".csv", ".xlsx")
RASTER_SUFFIXES = (".tif", ".tiff")
FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


class TableOptions(Options):
    layer: str | None = option(
        Kind.TEXT,
        N_("Sheet or layer"),
        N_("Which sheet of a workbook, or layer of a GeoPackage, where the file has several."),
        default=None,
        advanced=True,
    )
    columns: dict[str, str] | None = option(
        Kind.PAIRS,
        N_("Column meanings"),
        N_("Says what a column holds where its header is not recognised, as in water_pressure=P1."),
        default=None,
        advanced=True,
    )
    vocabulary: Path | None = option(
        Kind.FILE,
        N_("Extra vocabulary"),
        N_("A TOML file with your own column names, added to those that GeoHazard knows."),
        default=None,
        advanced=True,
        suffixes=(".toml",),
    )

    def table_settings(self) -> dict[str, Any]:
        """Keywords for ``read_table``."""
        return {"layer": self.layer, "columns": self.columns, "vocabulary": self.vocabulary}


class PointOptions(TableOptions):
    x: str | None = option(
        Kind.FIELD,
        N_("Easting column"),
        N_("For a table without geometry. Leave empty to recognise it from the headers and the numbers."),
        default=None,
        advanced=True,
    )
    y: str | None = option(
        Kind.FIELD, N_("Northing column"), N_("Give it with the easting column."), default=None, advanced=True
    )
    crs: str | None = option(
        Kind.CRS,
        N_("Coordinate system"),
        N_("For a file that does not record one, as in EPSG:4525. Leave empty for a local grid in metres."),
        default=None,
        advanced=True,
    )

    def point_settings(self) -> dict[str, Any]:
        """Keywords for ``read_points``."""
        return self.table_settings() | {"x": self.x, "y": self.y, "crs": self.crs}


class GridOptions(Options):
    boundary: Path | None = option(
        Kind.POLYGONS,
        N_("Mine boundary"),
        N_(
            "Polygons, a DXF outline or a table of corners. Without one, the area around the holes is mapped."
        ),
        default=None,
    )
    cell_size: float | None = option(
        Kind.NUMBER,
        N_("Cell size (m)"),
        N_("Leave empty for a size that suits the extent."),
        default=None,
        minimum=0,
    )


class SeedOptions(Options):
    seed: int = option(
        Kind.INTEGER,
        N_("Random seed"),
        N_("The same inputs and seed give the same outputs."),
        default=0,
        minimum=0,
        maximum=2**31 - 1,
        advanced=True,
    )
