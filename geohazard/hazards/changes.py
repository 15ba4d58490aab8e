"""What a run leaves for the next to be compared with, and the comparison."""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
import shapely

from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.mine import ASSUMED, Mine
from geohazard.spatial.grid import Grid
from geohazard.spatial.reach import Reach
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE
from geohazard.terms.vocabulary import term

Snapshot = dict[str, Any]
"""Numbers, texts, lists and dicts alone, so that it equals itself read back from JSON."""
BETTER, SAME, NEWLY_ASSESSED, NO_LONGER_ASSESSED, WORSE = range(1, 6)


def snapshot(
    outcomes: Mapping[str, Outcome], labels: Mapping[str, str], inputs: Mapping[str, str]
) -> Snapshot:
    """``inputs`` are the settings and the digests of the files, by name."""
    taken: Snapshot = {"inputs": dict(inputs), "holes": {}, "readings": {}, "shapes": {}, "zonings": {}}
    for key, outcome in outcomes.items():
        mine = outcome.assessment.mine
        if outcome.assessment.section:
            _add_holes(taken, outcome.assessment, labels[key])
        taken["shapes"] |= _shapes(mine)
        if zoning := outcome.zoning:
            faces, grid = outcome.tables.get("faces", pd.DataFrame(columns=["face", "verdict"])), zoning.grid
            faces = faces.sort_values("verdict")  # of two faces with one name, the worse is kept
            taken["zonings"][key] = {
                "grid": [grid.west, grid.north, grid.cell_size, *grid.shape],
                "zones": base64.b64encode(zlib.compress(zoning.zones.tobytes())).decode(),
                "classes": len(zoning.scheme),
                "faces": {
                    str(face): int(code) for face, code in zip(faces["face"], faces["verdict"], strict=True)
                },
            }
    return taken | {"digest": _digest(taken)}


def is_sound(stored: Snapshot) -> bool:
    """Whether a snapshot that was read back is as it was taken."""
    return bool(stored["digest"] == _digest({key: stored[key] for key in stored if key != "digest"}))


def _digest(parts: Snapshot) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _add_holes(taken: Snapshot, assessment: Assessment, label: str) -> None:
    """The values that a section takes from the holes, but not those that another section estimated."""
    mine = assessment.mine
    for name, xy in zip(mine.names[mine.placed], mine.placed_xy.round(2).tolist(), strict=True):
        taken["holes"].setdefault(str(name), {"xy": xy, "values": {}})
    derived = [each.key for each in assessment.needs]
    for key in assessment.section.reads:
        if term(key).role == "measure" and mine.has(key, least=1):
            quantity = mine.quantity(key)
            own = (
                (quantity.basis != ASSUMED) & ~np.isin(quantity.origin, derived) & ~np.isnan(quantity.values)
            )
            rows = own & mine.placed
            for name, value in zip(mine.names[rows], quantity.values[rows], strict=True):
                taken["holes"][str(name)]["values"].setdefault(f"{key}|{label}", float(f"{value:.9g}"))
    if len(ledger := mine.ledger):
        latest = ledger.dropna(subset=["date", "value"]).sort_values(["date", "value"])
        for row in latest.drop_duplicates(["borehole", "quantity"], keep="last").itertuples():
            taken["readings"].setdefault(str(row.borehole), {})[f"{row.quantity}|{label}"] = [
                f"{row.date:%Y-%m-%d}",
                float(row.value),
            ]


def _shapes(mine: Mine) -> dict[str, list]:
    """A digest and the bounds of each face and structure, by its kind and name."""
    found = {}
    for kind in fields(mine.workings):
        layer = getattr(mine.workings, kind.name)
        if hasattr(layer, "geometries"):
            for name, shape in zip(layer.names, layer.geometries, strict=True):
                outline = shapely.normalize(shapely.set_precision(shape, 0.01, "pointwise"))
                found[f"{kind.name}|{name}"] = [hashlib.sha256(outline.wkb).hexdigest()[:12], *outline.bounds]
    return found


def direction(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How each zone code moved. Ground that was outside counts as not assessed."""
    was, now = before < NOT_ASSESSED, after < NOT_ASSESSED
    cases = [was & ~now, now & ~was, was & (after > before), was & (after < before)]
    return np.select(cases, [NO_LONGER_ASSESSED, NEWLY_ASSESSED, WORSE, BETTER], SAME).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Changes:
    before: Snapshot
    after: Snapshot

    def differing(self, part: str) -> list[str]:
        """The names that are new, gone or changed among the inputs, holes, readings or shapes."""
        old, new = self.before[part], self.after[part]
        return [name for name in {**new, **old} if old.get(name) != new.get(name)]

    def comparable(self, key: str) -> bool:
        return self.before["zonings"].get(key, {}).get("classes") == self.after["zonings"][key]["classes"]

    def ground(self, key: str, zoning: Zoning) -> np.ndarray:
        """The direction in each cell of today's grid."""
        stored, grid = self.before["zonings"][key], zoning.grid
        west, north, size, *shape = stored["grid"]
        old = Grid(west, north, size, (shape[0], shape[1]))
        packed = zlib.decompressobj().decompress(base64.b64decode(stored["zones"]), old.size)
        zones = np.pad(np.frombuffer(packed, np.uint8).reshape(old.shape), 1, constant_values=OUTSIDE)
        rows, columns = (
            (np.floor(metres / size) + 1).clip(0, count + 1).astype(int)
            for metres, count in zip((north - grid.y, grid.x - west), old.shape, strict=True)
        )
        moved = direction(zones[np.ix_(rows, columns)], zoning.zones)
        return np.where(zoning.zones == OUTSIDE, np.uint8(OUTSIDE), moved)

    def verdicts(self, key: str, face: str) -> tuple[int, int]:
        """A face's zone then and now. One that did not exist was not assessed."""
        then, now = (each["zonings"].get(key, {}).get("faces", {}) for each in (self.before, self.after))
        return then.get(face, NOT_ASSESSED), now.get(face, NOT_ASSESSED)

    def values(self) -> pd.DataFrame:
        """A row for each value at a hole that is new, gone or changed."""
        rows = []
        for hole in self.differing("holes"):
            old, new = (each["holes"].get(hole, {}).get("values", {}) for each in (self.before, self.after))
            rows += [
                (hole, key, old.get(key), new.get(key))
                for key in {**new, **old}
                if old.get(key) != new.get(key)
            ]
        return pd.DataFrame(rows, columns=["borehole", "quantity", "before", "after"]).astype(
            {"before": float, "after": float}
        )

    def near(self, face: Any) -> tuple[list[str], list[str]]:
        """The holes within reach of a face that changed, nearest first, and the structures that did."""
        holes, shapes = ({**self.before[part], **self.after[part]} for part in ("holes", "shapes"))
        reach = Reach.of(np.array([hole["xy"] for hole in holes.values()]).reshape(-1, 2)).usual
        gaps = {name: face.distance(shapely.Point(holes[name]["xy"])) for name in self.differing("holes")}
        structures = [
            name
            for name in self.differing("shapes")
            if face.distance(shapely.box(*shapes[name][1:])) <= reach
        ]
        return sorted((name for name in gaps if gaps[name] <= reach), key=gaps.__getitem__), structures
