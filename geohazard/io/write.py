"""Write tables and layers so that text stays text. Callers stage the path to make it atomic."""

import math
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from geohazard.errors import InputError, LimitError, OutputError
from geohazard.io.cells import is_plain_number, shield_formula
from geohazard.io.source import PathName
from geohazard.terms.text import _
from geohazard.terms.vocabulary import recognise

_EXCEL_ROWS = 1_048_575
_EXCEL_CHARACTERS = 32_767


def write_table(frame: pd.DataFrame, path: PathName, layer: str | None = None) -> None:
    """Write a DataFrame or GeoDataFrame as .gpkg, .csv or .xlsx. A GeoPackage keeps its other layers."""
    path = Path(path)
    match path.suffix.lower():
        case ".gpkg":
            _write_geopackage(frame, path, layer or path.stem)
        case ".xlsx":
            write_workbook({layer or path.stem: frame}, path)
        case ".csv":
            _write_csv(_flat(frame, shapes_as_text=True), path)
        case _:
            raise InputError(_("{path} should end in .gpkg, .csv or .xlsx.").format(path=path.name))


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: PathName) -> None:
    """Write one sheet a table. Sheet names are cut to what Excel allows."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    if any(len(frame) > _EXCEL_ROWS for frame in sheets.values()):
        raise LimitError(
            _("Excel holds at most {rows:,} rows. Write .gpkg or .csv.").format(rows=_EXCEL_ROWS)
        )
    titles = _distinct(re.sub(r"[\[\]:*?/\\']", " ", name)[:28].strip() or "Sheet" for name in sheets)
    try:
        with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
            bold = book.add_format({"bold": True})
            for title, frame in zip(titles, sheets.values(), strict=True):
                _fill(book.add_worksheet(title), _flat(frame, shapes_as_text=False), bold)
    except FileCreateError as error:
        raise _not_written(Path(path), error) from error


def _fill(sheet: Any, frame: pd.DataFrame, header_format: Any) -> None:
    for column, (header, cells) in enumerate(frame.items()):
        _write_text(sheet, 0, column, str(header), header_format)
        # One '<0.01' makes a column text; its other cells are still numbers.
        is_measure = (heading := recognise(str(header))) is not None and heading.term.role == "measure"
        for row, cell in enumerate(cells.to_numpy(dtype=object, na_value=None).tolist(), start=1):
            if is_measure and isinstance(cell, str) and is_plain_number(cell):
                cell = float(cell)
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(row, column, cell)
            elif cell is not None:
                _write_text(sheet, row, column, str(cell))
    sheet.freeze_panes(1, 0)
    sheet.autofit()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > _EXCEL_CHARACTERS:
        raise LimitError(
            _("A text in row {row} is too long for Excel. Write .gpkg or .csv.").format(row=row + 1)
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    def shield(cell: object) -> object:
        return shield_formula(cell) if isinstance(cell, str) else cell

    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    frame[texts] = frame[texts].astype(object).map(shield)
    # The byte-order mark is what tells Excel that the file is UTF-8.
    frame.rename(columns=shield).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _flat(frame: pd.DataFrame, shapes_as_text: bool) -> pd.DataFrame:
    """A copy without geometry. Points give coordinate columns, unless the table has its own."""
    name = getattr(frame, "active_geometry_name", None)
    if name is None:
        return frame.copy()
    shapes, flat = frame.geometry, pd.DataFrame(frame.drop(columns=name))
    if not shapes.geom_type.dropna().eq("Point").all():
        return flat.assign(wkt=shapes.to_wkt(rounding_precision=-1)) if shapes_as_text else flat
    headings = [recognise(str(header)) for header in flat]
    if sum(heading is not None and heading.term.role == "position" for heading in headings) >= 2:
        return flat
    if shapes.crs is not None and shapes.crs.is_geographic:
        return flat.assign(longitude=shapes.x, latitude=shapes.y)
    return flat.assign(easting=shapes.x, northing=shapes.y)


def _write_geopackage(frame: pd.DataFrame, path: Path, layer: str) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    # A GeoPackage ignores case in field names, and needs two of its own that no column has.
    *fields, key, shape = _distinct([*map(str, frame.columns), "fid", "geom"])
    geometry = getattr(frame, "active_geometry_name", None)
    frame = frame.set_axis(
        [old if old == geometry else new for old, new in zip(frame, fields, strict=True)], axis=1
    )
    try:
        if path.exists() and path.stat().st_size:
            # Left to itself the driver replaces a file that it cannot open.
            layer = next(
                (name for name, _type in pyogrio.list_layers(path) if name.lower() == layer.lower()), layer
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "'crs' was not provided")
            pyogrio.write_dataframe(
                frame.reset_index(drop=True),
                path,
                layer=re.sub(r"^(?=gpkg|sqlite_|\W)", "layer_", layer),
                driver="GPKG",
                # Older QGIS releases warn about the version that newer GDAL writes by default.
                dataset_options={"VERSION": "1.2"},
                layer_options={"FID": key, "GEOMETRY_NAME": shape},
            )
    except (DataSourceError, DataLayerError) as error:
        raise _not_written(path, error) from error


def _distinct(names: Iterable[str]) -> list[str]:
    """Number the names that differ from an earlier one in case at most."""
    taken: dict[str, str] = {}
    for name in names:
        unique, number = name, 1
        while unique.lower() in taken:
            number += 1
            unique = f"{name}_{number}"
        taken[unique.lower()] = unique
    return list(taken.values())


def _not_written(path: Path, error: Exception) -> OutputError:
    return OutputError(
        _(
            "{path} could not be written: {reason}. Check the free space, and that no other program has "
            "it open."
        ).format(path=path.name, reason=error)
    )
