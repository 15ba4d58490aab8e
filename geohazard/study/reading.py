"""From a study's files or frames to the mine of each of its sections."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import shapely

from geohazard.declarations.kinds import Kind
from geohazard.declarations.mine import Section
from geohazard.geology.logs.strata import name_key, seam_key
from geohazard.hazards.logs import FACTOR_KEYS, BoreholeLogs, LogFactors, read_borehole_logs
from geohazard.hazards.mine import DERIVED, FACE_FACTORS, Mine
from geohazard.hazards.workings import Workings
from geohazard.io.points import Points, locate
from geohazard.io.table import Table, read_table
from geohazard.spatial.grid import Grid
from geohazard.spatial.reach import Reach
from geohazard.spatial.zoning.rule import check_size
from geohazard.study.holes.checking import check_holes
from geohazard.study.holes.constants import read_constant, with_constant
from geohazard.study.holes.ledger import LEDGER_KEYS
from geohazard.study.holes.merging import continue_holes
from geohazard.study.holes.mined_height import check_faces
from geohazard.study.holes.selection import layer_kind, layer_names, rows_where
from geohazard.study.plan import Entry, Study
from geohazard.study.scope import logs_for, meanings, row_labels
from geohazard.study.workings import poorly_sealed, read_workings
from geohazard.terms.notes import merged_notes
from geohazard.terms.text import _
from geohazard.terms.vocabulary import term


class MineReader:
    """Reads what all sections share: the borehole file as ``points``, the boundary, grid and workings."""

    @merged_notes()
    def __init__(self, study: Study, protect: Callable[[Path], None]) -> None:
        self.study, self._protect, options = study, protect, study.mine
        table = read_table(options.input, **options.table_settings(), kind="points")
        points = locate(
            table, x=options.x, y=options.y, crs=options.crs, boundary=options.boundary, allow_missing=True
        )
        points = continue_holes(points)
        self.points = points = points.take(np.flatnonzero(rows_where(points.table, options.only or {})))
        self._ledger = (
            None if options.ledger is None else read_table(options.ledger, vocabulary=options.vocabulary)
        )
        self.boundary = points.boundary or _ground_around_holes(points.table, points.xy)
        self.grid = replace(Grid.around(points.xy, self.boundary, options.cell_size), crs=points.crs)
        check_size(self.grid)
        self._read_workings()
        self._checked: dict[str, Mine] = {}
        self._reusable: dict[str, Mine] = {}
        self._logs = cache(self._read_logs)
        self._factors = cache(lambda section, targets: self._logs(section).factors(targets))

    def again(self, study: Study) -> Self:
        """For a study that differs only in its faces or its risk. The holes are not read or checked anew."""
        reader = copy(self)
        reader.study, reader._reusable = study, self._checked
        reader._read_workings()
        return reader

    @merged_notes()
    def _read_workings(self) -> None:
        study = self.study
        self.workings = read_workings(study.mine, self.points.crs, self.grid.bounds)
        if not self.workings.unsealed_holes:
            self.workings = replace(self.workings, unsealed_holes=poorly_sealed(self.points))
        if faces := self.workings.faces:
            wanted = [key for key in FACE_FACTORS if any(key in each.section.reads for each in study.entries)]
            planned = check_faces(faces.table, wanted)
            self.workings = replace(self.workings, faces=replace(faces, table=planned))

    def holes(self, mines: list[Mine]) -> tuple[Points, np.ndarray]:
        """The file with one row for each hole of these mines, in its own order, and which rows those are."""
        holes, table = np.column_stack([mine.hole_of_row for mine in mines]), self.points.table
        # Twins keep a row each, under their own names.
        names = [name_key(name or "") for name in table.labels("borehole")] if table.find("borehole") else ""
        repeats = pd.DataFrame(holes).assign(name=names).duplicated().to_numpy() & (holes >= 0).any(axis=1)
        points, rows = self.points.take(np.flatnonzero(~repeats)), np.flatnonzero(~repeats)
        frame = points.table.frame.astype(object) if repeats.any() else points.table.frame
        for mine in mines if repeats.any() else ():
            own = mine.hole_of_row[rows]
            merged = np.isin(own, mine.hole_of_row[repeats]) & (own >= 0)
            headers = frame.columns.drop(table.candidates("borehole"))
            frame.loc[merged, headers] = mine.file.frame[headers].to_numpy(object)[own[merged]]
        return points.having(points.table.having(frame.infer_objects())), rows

    @merged_notes()
    def mine(self, entry: Entry) -> Mine:
        """The holes and columns of one section, with gaps filled from the logs, faces and constants."""
        if (known := self._reusable.get(entry.key)) is not None:
            return _with_gaps_filled(replace(known, workings=self.workings_of(entry.seam)))
        options, (table, needed) = self.study.mine, meanings(self.study, self.points.table, entry)
        logs, logged, from_logs = self._from_logs(entry)
        checked = check_holes(
            self.points.having(table),
            needed,
            row_labels(self.points.table, entry),
            self._ledger,
            aquifer=self._aquifer_in_ledger(entry),
            sought=entry.section.reads,
            named=_named_headers(table, entry.section),
            logged=from_logs,
        )
        constants = (options.constants or {}) | (entry.scope.constants or {})
        mine = Mine(
            file=checked.points.table,
            xy=checked.points.xy,
            hole_of_row=checked.hole_of_row,
            ledger=checked.ledger,
            crs=self.points.crs,
            boundary=self.boundary,
            boundary_given=self.points.boundary is not None,
            grid=self.grid,
            workings=self.workings_of(entry.seam),
            constants={key: read_constant(table, key, text) for key, text in constants.items()},
            logs=logs,
            logged=logged,
            mixed_aquifers=checked.mixed_aquifers,
            vocabulary=options.vocabulary,
            seed=options.seed,
        )
        for key, by_row in from_logs.items():
            mine = mine.supply(key, checked.at_holes(by_row), DERIVED, "logs")
        self._checked[entry.key] = mine
        return _with_gaps_filled(mine)

    def workings_of(self, seam: tuple[str, ...]) -> Workings:
        """Without the faces that their layer puts in another seam."""
        faces, seams = self.workings.faces, self.study.seams
        if not (faces and (header := faces.table.find("seam")) and layer_kind(faces.table, header)):
            return self.workings
        keys, labels = [set(map(seam_key, names)) for names in seams], faces.table.labels(header)
        others = {key for names in keys if seam and names.isdisjoint(map(seam_key, seam)) for key in names}
        spellings = {seam_key(label): label for label in sorted(filter(None, labels))}
        for key, label in spellings.items() if any(keys) or len(spellings) > 1 else ():
            if not any(key in names for names in keys):
                cause = _("These faces are in {seam}. Do the boreholes describe that seam?").format(
                    seam=label
                )
                choices = {"yes": _("Give them a verdict"), "no": _("Leave them out")}
                if faces.table.ask(("faces_of", label), cause, choices, labels == label, header) == "no":
                    others.add(key)
        rows = np.flatnonzero([seam_key(label or "") not in others for label in labels])
        if len(rows) == len(labels):
            return self.workings
        own = replace(
            faces, geometries=faces.geometries[rows], names=faces.names[rows], table=faces.table.take(rows)
        )
        return replace(self.workings, faces=own or None)

    def _from_logs(
        self, entry: Entry
    ) -> tuple[BoreholeLogs | None, LogFactors | None, dict[str, np.ndarray]]:
        """The section's logs, their factors, and those that it takes, for each row of the borehole file."""
        logs, targets = logs_for(self.study, entry)
        if logs is None:
            return None, None, {}
        section, logged = logs.section, self._factors(logs.section, targets)
        # Of several aquifers, one with a column of its own is not the one that the logs were asked for.
        apart = self._has_siblings(entry) and not entry.scope.aquifer and not logs.scope.name
        foreign = entry.columns.keys() & entry.section.aquifer_terms if apart else set()
        keys = [key for key in FACTOR_KEYS if term(key).column in logged.frame and key not in foreign]
        return (
            self._logs(section),
            logged,
            {key: logged.frame[term(key).column].to_numpy(float) for key in keys},
        )

    def _has_siblings(self, entry: Entry) -> bool:
        return sum(each.kind == entry.kind and each.is_of(entry.seam) for each in self.study.entries) > 1

    def _aquifer_in_ledger(self, entry: Entry) -> str | None:
        """The section's aquifer, where the ledger could be of another."""
        if self._ledger is None:
            return None
        labelled = any(layer_kind(self._ledger, header) == "aquifer" for header in self._ledger.frame)
        own_water = row_labels(self.points.table, entry) or any(
            each.columns.keys() & LEDGER_KEYS for each in (entry, *self.study.needs(entry))
        )
        several = self._has_siblings(entry) and (labelled or own_water)
        return (
            (entry.scope.name or entry.scope.aquifer)
            if several or layer_names(self._ledger, "aquifer")
            else None
        )

    def _read_logs(self, section: Any) -> BoreholeLogs:
        vocabulary = self.study.mine.vocabulary
        return read_borehole_logs(section, self.points.table, vocabulary=vocabulary, protect=self._protect)


def supplied_columns(mine: Mine) -> dict[str, np.ndarray]:
    """The quantities whose gaps were filled, under their names in the borehole layer."""
    columns = {mine.file.vocabulary.term(key).column: each.values for key, each in mine.supplied.items()}
    return {f"{name}_used" if name in mine.file.frame else name: values for name, values in columns.items()}


def _named_headers(table: Table, section: Section) -> list[str]:
    """The columns of the borehole file that a section's settings name."""
    names: list[str] = []
    for name, option in section.options().items():
        if option.kind in (Kind.FIELD, Kind.FIELDS) and (value := getattr(section, name)):
            names += [value] if option.kind == Kind.FIELD else value
    return [header for header in table.frame if header in names]


def _with_gaps_filled(mine: Mine) -> Mine:
    if faces := mine.workings.faces:
        hole, face = shapely.STRtree(faces.geometries).query(shapely.points(mine.xy), "intersects")
        for key in filter(faces.table.find, FACE_FACTORS):
            values = np.full(len(mine), np.nan)
            np.fmax.at(values, hole, faces.table.numbers(key)[face])
            mine = mine.supply(key, values, DERIVED, "faces")
    for key, value in mine.constants.items():
        mine = with_constant(mine, key, value)
    if "seam_floor_elevation" in mine.supplied or mine.file.candidates("seam_floor_elevation"):
        depth = mine.numbers("collar_elevation") - mine.numbers("seam_floor_elevation")
        mine = mine.supply(
            "mining_depth",
            np.where(depth < 0, np.nan, depth),
            DERIVED,
            "collar_elevation - seam_floor_elevation",
        )
    return mine


def _ground_around_holes(table: Table, xy: np.ndarray) -> Any:
    xy = xy[~np.isnan(xy[:, 0])]
    if not (margin := Reach.of(xy).usual / 2):
        raise table.source.error(_("A map needs boreholes at three or more different positions."))
    return shapely.multipoints(xy).convex_hull.buffer(margin, quad_segs=4)
