"""Read a table or shapes that a script holds in memory."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from geohazard.errors import InputError
from geohazard.io.body import distinct_names, settle
from geohazard.io.source import Sheet, Source
from geohazard.terms.text import _


def read_frame(data: object) -> Sheet:
    """Copy a frame, a series or shapes. Messages call it ``attrs["source"]``, or else by its type."""
    given = _as_frame(data)
    source = Source(Path(given.attrs.get("source") or type(data).__name__))
    source.check_shape(*given.shape)
    if not len(given):
        raise source.error(_("The table is empty."))
    numbered = pd.api.types.is_integer_dtype(given.index) and given.index.is_unique
    rows = given.index.to_numpy(int) if numbered else np.arange(len(given))
    # An index of hole names is a column like any other.
    unused = [name for name in given.index.names if name is not None and name not in given]
    frame = given.reset_index(unused) if unused else given
    if pd.api.types.is_string_dtype(given.index) and given.index.name is None and "name" not in given:
        frame = given.reset_index(names="name")
    columns = [(name, cells.reset_index(drop=True)) for name, cells in frame.items()]
    active = getattr(given, "active_geometry_name", None)
    shapes = [cells for name, cells in columns if name == active or (not active and _holds_shapes(cells))]
    columns = [(name, cells) for name, cells in columns if name != active and not _holds_shapes(cells)]
    names = [" ".join(map(str, name if isinstance(name, tuple) else [name])).strip() for name, _c in columns]
    notes: list[str] = []
    headers = distinct_names(names, list(range(len(names))), notes)
    plain = {header: _plain(cells) for header, (_name, cells) in zip(headers, columns, strict=True)}
    sheet = Sheet(source, pd.DataFrame(plain, index=range(len(rows))), rows, notes)
    sheet.frame.attrs["synthetic"] = bool(given.attrs.get("synthetic"))
    if shapes:
        sheet.geometry = shapely.force_2d(shapes[0].to_numpy(dtype=object, na_value=None))
        sheet.crs = getattr(shapes[0].array, "crs", None)
    return sheet


def _as_frame(data: object) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame()
    shapes = list(data) if isinstance(data, list | tuple | np.ndarray) else [data]
    if not all(isinstance(shape, shapely.Geometry) for shape in shapes):
        raise InputError(
            _("Give a path, a DataFrame, a GeoDataFrame or shapely shapes, and not this {kind}.").format(
                kind=type(data).__name__
            )
        )
    return pd.DataFrame({"geometry": pd.Series(shapes, dtype=object)})


def _holds_shapes(cells: pd.Series) -> bool:
    return cells.dtype.kind == "O" and any(isinstance(c, shapely.Geometry) for c in cells.dropna().iloc[:1])


def _plain(cells: pd.Series) -> pd.Series:
    """NumPy numbers or text, as a file gives."""
    if cells.dtype.kind in "iuf":
        return cells.copy() if isinstance(cells.dtype, np.dtype) else cells.astype(float)
    return settle(cells.astype(object).where(cells.notna(), None), as_text=True)
