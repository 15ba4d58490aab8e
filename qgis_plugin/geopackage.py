"""Finds a layer in a GeoPackage, and stores its style there.

This goes through SQLite, because QGIS's own call leaves the file in write-ahead mode, in which the next run
must take it for open in another program.
"""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

_STYLE_NAME = "GeoHazard"
_STYLES_TABLE = """
    CREATE TABLE IF NOT EXISTS layer_styles (
        id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
        f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT,
        useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30),
        update_time DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))
    )
"""


def source_in(path: str, name: str | None = None) -> str:
    """An output as QGIS must open it: in a GeoPackage of several layers, the one that was just written."""
    if not path.lower().endswith(".gpkg") or not Path(path).is_file():
        return path
    written, *others = layer_names(Path(path), name)
    return f"{path}|layername={written}" if others else path


def layer_names(path: Path, name: str | None) -> list[str]:
    """The one just written comes first: ``name``, else the file's namesake, else the newest."""
    query = """
        SELECT table_name FROM gpkg_contents WHERE table_name != 'layer_styles'
        ORDER BY lower(table_name) = lower(?) DESC, last_change DESC
    """
    with closing(sqlite3.connect(path)) as database:
        return [row[0] for row in database.execute(query, [name or path.stem])]


def store_style(path: Path, layer: str, qml: str) -> None:
    """As the layer's default. Styles that the user saved for it stay in the file."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(_STYLES_TABLE)
        database.execute(
            "INSERT OR IGNORE INTO gpkg_contents (table_name, data_type, identifier) "
            "VALUES ('layer_styles', 'attributes', 'layer_styles')"
        )
        database.execute(
            "DELETE FROM layer_styles WHERE f_table_name = ? AND styleName = ?", [layer, _STYLE_NAME]
        )
        database.execute("UPDATE layer_styles SET useAsDefault = 0 WHERE f_table_name = ?", [layer])
        database.execute(
            "INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, "
            "styleName, styleQML, useAsDefault) "
            "SELECT '', '', table_name, column_name, ?, ?, 1 FROM gpkg_geometry_columns WHERE table_name = ?",
            [_STYLE_NAME, qml, layer],
        )
