"""From a study's files or frames to the mine of each of its sections."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from geohazard.errors import InputError
from geohazard.hazards.logs import FACTOR_KEYS, BoreholeLogs, read_borehole_logs, targets_of
from geohazard.hazards.mine import ASSUMED, DERIVED, Mine
from geohazard.hazards.workings import Workings
from geohazard.io.points import locate
from geohazard.io.table import Table, read_table
from geohazard.spatial.grid import Grid
from geohazard.spatial.reach import Reach
from geohazard.spatial.zoning.rule import check_size
from geohazard.study.aquifers import mixed_aquifers, rows_where
from geohazard.study.plan import Entry, Study
from geohazard.study.workings import read_workings
from geohazard.terms.places import at_fault
from geohazard.terms.text import _
from geohazard.terms.vocabulary import fold, term

_FACE_FACTORS = ("face_width", "strike_length", "monthly_advance", "mining_height", "seam_dip")


class MineReader:
    """Reads what all sections share: the borehole file as ``points``, the boundary, grid and workings."""

    def __init__(self, study: Study, protect: Callable[[Path], None]) -> None:
        self.study, self._protect, options = study, protect, study.mine
        table = rows_where(
            read_table(options.input, **options.table_settings(), kind="points"), options.only or {}
        )
        place: dict[str, Any] = {
            "x": options.x,
            "y": options.y,
            "crs": options.crs,
            "boundary": options.boundary,
        }
        self.points = points = locate(table, **place, allow_missing=True)
        self.boundary = points.boundary or _ground_around_holes(points.table, points.xy)
        self.grid = replace(Grid.around(points.xy, self.boundary, options.cell_size), crs=points.crs)
        check_size(self.grid)
        self.workings = read_workings(options, points.crs, self.grid.bounds)
        self._logs = cache(self._read_logs)
        self._factors = cache(lambda section, targets: self._logs(section).factors(targets))

    def mine(self, entry: Entry) -> Mine:
        """The holes and columns of one section, with gaps filled from the logs, faces and constants."""
        options, points, named = self.study.mine, self.points, self._columns(entry)
        whole = points.table.having(points.table.frame)
        for key, header in named.items():
            whole.assign(key, header)
        table = rows_where(whole, entry.scope.only or {})
        kept = np.isin(whole.rows, table.rows)
        constants = (options.constants or {}) | (entry.scope.constants or {})
        mine = Mine(
            file=table,
            xy=points.xy[kept],
            hole_of_row=np.where(kept, kept.cumsum() - 1, -1),
            crs=points.crs,
            boundary=self.boundary,
            boundary_given=points.boundary is not None,
            grid=self.grid,
            workings=self.workings_of(entry.seam),
            named=(options.columns or {}) | named,
            constants={key: _constant(table, key, text) for key, text in constants.items()},
            mixed_aquifers=() if entry.kind == "logs" else mixed_aquifers(table, points.xy[kept]),
            vocabulary=options.vocabulary,
            seed=options.seed,
        )
        return _with_gaps_filled(self._with_logs(mine, entry, kept))

    def workings_of(self, seam: tuple[str, ...]) -> Workings:
        """Without the faces that their layer puts in another of the study's seams."""
        faces, seams = self.workings.faces, self.study.seams
        if not (seam and len(seams) > 1 and faces and (header := faces.table.find("seam"))):
            return self.workings
        others = {fold(name) for names in seams for name in names} - set(map(fold, seam))
        rows = np.flatnonzero([fold(label or "") not in others for label in faces.table.labels(header)])
        own = replace(
            faces, geometries=faces.geometries[rows], names=faces.names[rows], table=faces.table.take(rows)
        )
        return replace(self.workings, faces=own or None)

    def _columns(self, entry: Entry) -> dict[str, str]:
        """Those named for its aquifer. A column that is named for another is not recognised for this one."""
        study, table = self.study, self.points.table
        found = (study.partners(entry, kind) for kind in {each.kind: 0 for each in study.entries})
        together = [each[0] for each in found if len(each) == 1 and each[0].kind != entry.kind] + [entry]
        named = {key: header for each in together for key, header in each.columns.items()}
        taken = {
            table.column(header)
            for other in study.entries
            if other not in together
            for key, header in other.columns.items()
            if header and (key in other.section.aquifer_terms or not other.is_of(entry.seam))
        }
        keys = {reading.term.key for header in taken for reading in table.readings(header)}
        for key in sorted(keys - named.keys()):
            if len(left := [header for header in table.candidates(key) if header not in taken]) < 2:
                named[key] = "".join(left)
        return named

    def _with_logs(self, mine: Mine, entry: Entry, kept: np.ndarray) -> Mine:
        found = [entry] if entry.kind == "logs" else self.study.partners(entry, "logs")
        if not found:
            return mine
        section: Any = found[0].section
        own: dict[str, Any] = {
            "roof_aquifer" if entry.section.above_seam else "aquifer": entry.scope.aquifer,
            "seam": entry.seam,
        }
        targets = replace(targets_of(section), **{key: value for key, value in own.items() if value})
        mine = replace(mine, logs=self._logs(section), logged=(logged := self._factors(section, targets)))
        # Of several aquifers, one with a column of its own is not the one that the logs were asked for.
        siblings = [each for each in self.study.entries if each.kind == entry.kind and each.is_of(entry.seam)]
        apart = len(siblings) > 1 and not entry.scope.aquifer and not found[0].scope.name
        for key in FACTOR_KEYS:
            foreign = apart and key in entry.columns and key in entry.section.aquifer_terms
            if term(key).column in logged.frame and not foreign:
                mine = mine.supply(key, logged.frame[term(key).column].to_numpy()[kept], DERIVED, "logs")
        return mine

    def _read_logs(self, section: Any) -> BoreholeLogs:
        vocabulary = self.study.mine.vocabulary
        return read_borehole_logs(section, self.points.table, vocabulary=vocabulary, protect=self._protect)


def supplied_columns(mine: Mine) -> dict[str, np.ndarray]:
    """The quantities whose gaps were filled, under their names in the borehole layer."""
    columns = {mine.file.vocabulary.term(key).column: each.values for key, each in mine.supplied.items()}
    return {f"{name}_used" if name in mine.file.frame else name: values for name, values in columns.items()}


def _with_gaps_filled(mine: Mine) -> Mine:
    if faces := mine.workings.faces:
        hole, face = shapely.STRtree(faces.geometries).query(shapely.points(mine.xy), "intersects")
        for key in filter(faces.table.find, _FACE_FACTORS):
            values = np.full(len(mine), np.nan)
            np.fmax.at(values, hole, faces.table.numbers(key)[face])
            mine = mine.supply(key, values, DERIVED, "faces")
    for key, value in mine.constants.items():
        mine = mine.supply(key, value, ASSUMED, "constants")
    if mine.has("seam_floor_elevation", least=1):
        depth = mine.numbers("collar_elevation") - mine.numbers("seam_floor_elevation")
        if (depth < 0).any():
            above = _("The seam lies above the collar. Check for a missing minus sign.")
            mine.table.refuse(depth < 0, above, mine.table.column("seam_floor_elevation"))
        mine = mine.supply("mining_depth", depth, DERIVED, "collar_elevation - seam_floor_elevation")
    return mine


def _constant(table: Table, key: str, text: str) -> float:
    with at_fault("constants"):
        known = table.vocabulary.term(key)
    try:
        if known.role == "measure" and known.minimum <= float(text) <= known.maximum:
            return float(text)
    except ValueError:
        pass
    message = _("constants: {key} = {value} is not a possible value. Give a plain number, in {unit}.")
    raise InputError(message.format(key=key, value=text, unit=known.unit or "0..1"))


def _ground_around_holes(table: Table, xy: np.ndarray) -> Any:
    xy = xy[~np.isnan(xy[:, 0])]
    if not (margin := Reach.of(xy).usual / 2):
        raise table.source.error(_("A map needs boreholes at three or more different positions."))
    return shapely.multipoints(xy).convex_hull.buffer(margin, quad_segs=4)
