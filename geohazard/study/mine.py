"""The mine that a study's sections assess: its holes and their factors, its workings, and the one grid."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from geohazard.declarations.mine import MineOptions
from geohazard.errors import InputError
from geohazard.io.points import locate
from geohazard.io.table import Table, read_table
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.method import LEAST_TO_FIT
from geohazard.spatial.zoning.rule import Holes, Rules, Zoning, check_size, usual_reach, zone
from geohazard.study.aquifers import mixed_aquifers, rows_where
from geohazard.study.parts import Component, Part
from geohazard.tasks.job import Job
from geohazard.tasks.overlays import read_workings
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import Scheme
from geohazard.terms.text import _

_FACE_FACTORS = ("face_width", "strike_length", "monthly_advance", "mining_height", "seam_dip")


class Mine:
    """``points.table`` is the borehole file as found; ``table`` has the gaps filled that ``supplied`` lists.

    A hole without coordinates has NaN in ``xy``: it can train a model, and is on no map.
    """

    def __init__(self, options: MineOptions, job: Job) -> None:
        self.options, self.job, self.progress = options, job, job.progress
        table = read_table(options.input, **options.table_settings(), kind="points")
        table = rows_where(table, options.only or {})
        self.points = locate(
            table, x=options.x, y=options.y, crs=options.crs, boundary=options.boundary, allow_missing=True
        )
        self.alerts = mixed_aquifers(self.points)
        self.table: Table = self.points.table
        self.xy, self.crs, self.names = self.points.xy, self.points.crs, self.table.names()
        self.placed = ~np.isnan(self.xy[:, 0])
        self.boundary = self.points.boundary or self._ground_around_holes()
        self.grid = Grid.around(self.xy, self.boundary, options.cell_size)
        check_size(self.grid)
        self.rules = Rules(options.risk, options.guard_radius, options.reach)
        self.workings = read_workings(options, self.crs, self.grid.bounds)
        self.overlays = self.workings.overlays
        self.synthetic = self.table.synthetic
        self.supplied: dict[str, np.ndarray] = {}
        self.parts: dict[str, Part] = {}
        self.fields: dict[Any, Any] = {}
        """What the sections have kriged, for those that follow."""

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def components(self) -> dict[str, Component]:
        return {key: part for key, part in self.parts.items() if isinstance(part, Component)}

    def numbers(self, key: str) -> np.ndarray:
        """Each hole's value of a term of the vocabulary, in its standard unit. NaN where there is none."""
        return self.table.numbers(key) if self.table.find(key) else np.full(len(self), np.nan)

    def supply(self, key: str, values: Any) -> None:
        """Fill the gaps in a factor with values in its standard unit. What a hole has already is kept."""
        own = self.numbers(key)
        filled = np.where(np.isnan(own), values, own)
        if np.isnan(filled).sum() == np.isnan(own).sum():
            return
        column, header = self.table.vocabulary.term(key).column, self.table.find(key)
        heading = self.table.heading(key) if header else None
        frame = self.table.frame.assign(**{header or column: filled / (heading.scale if heading else 1)})
        table = Table(
            replace(self.table.sheet, frame=frame, notes=[]), self.table.vocabulary, self.options.columns
        )
        table.notes = self.table.notes
        table.assign(key, header or column)
        self.table, self.supplied[f"{column}_used" if column in self.points.table.frame else column] = (
            table,
            filled,
        )

    def fill_gaps(self) -> None:
        """After the logs: from the working faces, the constants, and the elevations."""
        if faces := self.workings.faces:
            hole, face = shapely.STRtree(faces.geometries).query(shapely.points(self.xy), "intersects")
            for key in filter(faces.table.find, _FACE_FACTORS):
                values = np.full(len(self), np.nan)
                np.fmax.at(values, hole, faces.table.numbers(key)[face])
                self.supply(key, values)
        for key, value in self.constants.items():
            self.supply(key, value)
        if self.table.find("seam_floor_elevation"):
            depth = self.numbers("collar_elevation") - self.numbers("seam_floor_elevation")
            if (depth < 0).any():
                above = _("The seam lies above the collar. Check for a missing minus sign.")
                self.table.refuse(depth < 0, above, self.table.column("seam_floor_elevation"))
            self.supply("mining_depth", depth)

    @property
    def constants(self) -> dict[str, float]:
        return {key: self._constant(key, text) for key, text in (self.options.constants or {}).items()}

    def can_krige(self, holes: np.ndarray) -> bool:
        return len(np.unique(self.xy[holes & self.placed], axis=0)) >= LEAST_TO_FIT

    def holes(self, measured: np.ndarray, predicted: np.ndarray | bool, codes: np.ndarray) -> Holes:
        """The holes that a zoning rests on: those measured, and the predicted ones that count."""
        return Holes(self.xy, self.names, measured, codes)[(measured | predicted) & self.placed]

    def zone(
        self, scheme: Scheme, probabilities: np.ndarray, holes: Holes, vague: np.ndarray | bool
    ) -> Zoning:
        return zone(self.grid, self.boundary, scheme, probabilities, holes, self.rules, vague)

    def caption(self, title: str, notes: list[str], alerts: list[str], synthetic: bool = False) -> Caption:
        if self.points.boundary is None:
            notes = [*notes, _("No boundary was given: the outline is that of the boreholes, with a margin.")]
        return Caption(
            title, self.options.map_title or "", notes, [*self.alerts, *alerts], self.synthetic or synthetic
        )

    def _constant(self, key: str, text: str) -> float:
        try:
            term = self.table.vocabulary.term(key)
            if term.role != "measure" or not term.minimum <= float(text) <= term.maximum:
                raise ValueError(text)
        except InputError as error:
            raise InputError(f"constants: {error}") from None
        except ValueError:
            message = _("constants: {key} = {value} is not a possible value. Give a plain number, in {unit}.")
            raise InputError(message.format(key=key, value=text, unit=term.unit or "0..1")) from None
        return float(text)

    def _ground_around_holes(self) -> Any:
        xy = self.xy[self.placed]
        if not (margin := usual_reach(xy) / 2):
            raise self.table.source.error(_("A map needs boreholes at three or more different positions."))
        return shapely.multipoints(xy).convex_hull.buffer(margin, quad_segs=4)
