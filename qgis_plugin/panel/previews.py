"""Shows the effect of an edit at once, from temporary files. The output folder stays as Run wrote it."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from qgis import core

from ..results import open_layer, point_at
from ..sheet import refresh_sheets
from ..sources import file_of
from ..styles import RANK, apply_style, described_by, is_hatching, source_of
from ..symbols import Look
from .draft import Draft


class Previews:
    def __init__(self, draft: Draft, scratch: Path) -> None:
        self._draft, self._scratch, self._numbers = draft, scratch / "previews", count()
        self.outdated: set[str] = set()
        """The ids of the layers, all unticked, that the last preview left as they were."""
        # A project is saved with the files that will still be there.
        self._writer = core.QgsPathResolver.setPathWriter(self._saved_source)

    def close(self) -> None:
        core.QgsPathResolver.removePathWriter(self._writer)

    def new_folder(self) -> Path:
        return self._scratch / str(next(self._numbers))

    def home(self, file: Path) -> Path:
        """The file in the output folder for which this one may be standing in."""
        if not file.is_relative_to(self._scratch):
            return file
        return Path(self._draft.output, *file.relative_to(self._scratch).parts[1:])

    def name_of(self, layer: core.QgsMapLayer) -> str:
        """Its file, within the output folder."""
        file = self.home(file_of(layer) or Path())
        return (
            file.relative_to(self._draft.output).as_posix() if file.is_relative_to(self._draft.output) else ""
        )

    def show(self, looks: Sequence[Look], layers: Sequence[core.QgsMapLayer]) -> None:
        """``layers`` are the results. Those that the preview has no new file for are unticked."""
        project, left = self._draft.project, {self.home(file_of(layer) or Path()): layer for layer in layers}
        tree, by_home = project.layerTreeRoot(), dict(left)
        for look in looks:
            home, described = (self.home(Path(look[key] or "")) for key in ("path", "describes"))
            if (layer := left.pop(home, None)) is None and look["hatched"] and described in by_home:
                above = float(by_home[described].customProperty(RANK)) - 0.5
                layer = open_layer(look | {"rank": above}, project, "GeoHazard")
            if layer is None:
                continue
            point_at(layer, source_of(look))
            kept = {"rank": layer.customProperty(RANK), "path": str(home)}
            apply_style(
                layer,
                look | kept | {"describes": str(described) if look["describes"] else described_by(layer)},
            )
            if look["hatched"] and described in by_home:
                is_shown = tree.findLayer(by_home[described].id()).itemVisibilityChecked()
                tree.findLayer(layer.id()).setItemVisibilityChecked(is_shown)
        self.outdated = {layer.id() for layer in left.values()}
        for layer in list(left.values()):
            if is_hatching(layer) and Path(described_by(layer)) in by_home.keys() - left.keys():
                project.removeMapLayer(layer.id())
            else:
                tree.findLayer(layer.id()).setItemVisibilityChecked(False)
        refresh_sheets(project)
        self.tidy()

    def tidy(self) -> None:
        """Remove the previews that no layer shows any longer."""
        files = [file_of(layer) or Path() for layer in self._draft.project.mapLayers().values()]
        for folder in self._scratch.glob("*"):
            if not any(file.is_relative_to(folder) for file in files):
                shutil.rmtree(folder, ignore_errors=True)

    def _saved_source(self, source: str) -> str:
        home = self.home(Path(source))
        return source if home == Path(source) else home.as_posix()
