"""Find the rows of each hole, and make them one by the least favourable value. Nothing is averaged."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from geohazard.geology.logs.strata import name_key
from geohazard.geology.water_classes import ordered_labels
from geohazard.io.numbers import share_of_numbers
from geohazard.io.points import Points
from geohazard.io.table import Table
from geohazard.spatial.samples import COINCIDENT, clusters
from geohazard.terms.text import _, listing

_SAME_HOLE_M = 10.0


def continue_holes(points: Points) -> Points:
    """Ask whether rows without a position belong to the hole above them, or to one of nearly their name."""
    table, unplaced = points.table, np.isnan(points.xy[:, 0])
    if not unplaced.any() or not table.find("borehole"):
        return points
    names, own = table.labels("borehole"), np.arange(len(table))
    alike = nearly_named(table, unplaced, names, np.where(unplaced, "", names))
    own = np.where(alike >= 0, alike, own)
    above = own[np.maximum.accumulate(np.where(unplaced & ~names.astype(bool), 0, np.arange(len(table))))]
    choices = {"above": _("They belong to the hole above"), "apart": _("Leave them off the map")}
    cause = _("These rows have no name and no coordinates.")
    orphans = (above != own) & ~unplaced[above]
    if orphans.any() and table.ask(("nameless_rows", table.source), cause, choices, orphans) == "above":
        own = np.where(orphans, above, own)
    return points.having(table.with_labels("borehole", names[own]), points.xy[own])


def nearly_named(table: Table, rows: np.ndarray, names: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """For the `rows` in a mask, the hole whose name differs only as ZK-01 does from ZK1, if the user agrees.

    Gives positions in `holes`, and -1 for no hole.
    """

    def bare(name: str | None) -> str:
        return re.sub(r"[-_#.号孔]|(?<!\d)0+(?=\d)", "", name_key(name or ""))

    known = {bare(name): position for position, name in enumerate(holes) if name}
    found = np.array(
        [known.get(bare(name), -1) if row else -1 for name, row in zip(names, rows, strict=True)]
    )
    if not (matched := found >= 0).any():
        return found
    pairs = listing(
        dict.fromkeys(
            f"{name} → {hole}" for name, hole in zip(names[matched], holes[found[matched]], strict=True)
        )
    )
    choices = {"same": _("They are the same holes"), "other": _("They are other holes")}
    cause = _("These names are nearly those of boreholes: {names}.").format(names=pairs)
    return (
        found
        if table.ask(("similar_names", table.source), cause, choices, matched) == "same"
        else np.full(len(names), -1)
    )


def number_holes(points: Points) -> np.ndarray:
    """Each row's hole, numbered by position, and so the same in any order of the rows."""
    table, placed = points.table, ~np.isnan(points.xy[:, 0])
    distinct = placed.all() and len(np.unique(points.xy, axis=0)) == len(points)
    if distinct and (cKDTree(points.xy).query(points.xy, [2], p=np.inf)[0] > _SAME_HOLE_M).all():
        return np.lexsort(points.xy.T[::-1]).argsort()
    labels = table.labels("borehole") if table.find("borehole") else [None] * len(table)
    keys = pd.DataFrame(points.xy, columns=["x", "y"]).assign(name=[name_key(name or "") for name in labels])
    named = placed & (keys["name"] != "").to_numpy()
    # A collar that was surveyed again, or rounded, is still that hole's.
    spots = keys[named].groupby("name")[["x", "y"]]
    near = keys.index[named][(spots.transform("max") - spots.transform("min")).max(axis=1) <= _SAME_HOLE_M]
    keys.loc[near, ["x", "y"]] = spots.transform("min").loc[near]
    spots = keys[placed].groupby(clusters(keys.loc[placed, ["x", "y"]].to_numpy(), COINCIDENT))[["x", "y"]]
    keys.loc[placed, ["x", "y"]] = spots.transform("min")
    keys.loc[placed, "name"] = ""
    if (lone := ~placed & ~pd.Series(labels).notna().to_numpy()).any():
        keys.loc[lone, "name"] = table.contents()[lone] + "\0" + table.rows[lone].astype(str).astype(object)
    return keys.groupby(["x", "y", "name"], dropna=False).ngroup().to_numpy()


def merge_rows(
    points: Points, hole: np.ndarray, dates: np.ndarray, apart: Collection[str], named: Collection[str]
) -> Points:
    """One row for each hole: the least favourable of each measurement, and the latest of anything else.

    The terms in `apart` are left to the caller. Of a `named` column, the user says which side counts.
    """
    table = points.table
    if hole.max() + 1 == len(hole):
        return points.take(np.argsort(hole))
    ranks = pd.DataFrame({"hole": hole, "date": dates, "text": table.contents()})
    order = ranks.sort_values(["hole", "date", "text"], ascending=[True, False, True]).index.to_numpy()
    merged = points.take(order[np.unique(hole[order], return_index=True)[1]])
    filled = pd.DataFrame({header: table.cells(header) for header in table.frame})
    holes = merged.table.having(filled.iloc[order].groupby(hole[order]).first().reset_index(drop=True))
    differ = np.zeros(len(holes), bool)
    for header in table.frame:
        heading = table.heading(header)
        key, danger = (heading.term.key, heading.term.danger) if heading else ("", "")
        is_apart = key in apart and table.find(key) == header
        if is_apart or not (filled[header].groupby(hole).nunique() > 1).any():
            continue
        if (
            not danger
            and header in named
            and key != "water_class"
            and share_of_numbers(table.frame[header]) > 0.5
        ):
            danger = ask_direction(table, header)
        if danger:
            values = pd.Series(table.numbers(header)).groupby(hole)
            worst = values.agg({"high": "max", "low": "min", "mean": "mean"}[danger])
            holes = holes.with_numbers(header, worst.to_numpy())
            differ = differ | (values.nunique() > 1).to_numpy()
        elif key == "water_class":
            labels = table.labels(header)
            if known := ordered_labels(sorted(set(labels) - {None})):
                wettest = pd.Series(pd.Categorical(labels, known, ordered=True)).groupby(hole).max()
                holes = holes.with_labels(header, wettest.to_numpy(object, na_value=None))
    if differ.any():
        message = _("These holes have several rows, and the least favourable value of each counts: {holes}.")
        table.note(message.format(holes=listing(holes.names()[differ])))
    return merged.having(holes)


def ask_direction(table: Table, header: str) -> str:
    """Which of a hole's values counts, in a column of unknown meaning: high, low or mean."""
    choices = {"high": _("The highest"), "low": _("The lowest"), "mean": _("Their mean")}
    cause = _("Each hole has several values, of different dates or layers. Which is to be mapped?")
    return table.ask(("repeated", header), cause, choices, column=header)
