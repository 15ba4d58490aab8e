"""The QGIS plugin: dialogs, styles and a bridge to the core, which runs in another Python.

Everything here but ``package``, ``offline`` and ``launch`` runs inside QGIS, so it imports only the standard
library and what comes with QGIS, and keeps to Python 3.9.
"""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .plugin import Plugin

    return Plugin(iface)
