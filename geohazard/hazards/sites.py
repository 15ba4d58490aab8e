"""Where a hazard's formulas are evaluated: at any points, at the cells of a tile, or at the holes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import shapely
from scipy.spatial import cKDTree

from geohazard.hazards.field import Field
from geohazard.hazards.mine import Mine, first_known
from geohazard.hazards.workings import geometries
from geohazard.spatial import transforms
from geohazard.spatial.grid import Grid
from geohazard.spatial.normal import Errors, Normal
from geohazard.spatial.zoning.rule import within

Correlations = dict[tuple[str, str], float]


class Sites:
    """Points of the ground. A formula asks them for its inputs, and so runs alike on every kind of site."""

    def __init__(self, xy: np.ndarray, correlations: Correlations | None = None) -> None:
        self.xy, self.errors = xy, Errors(correlations=correlations or {})
        self._fields: dict[str, Field] = {}

    def __len__(self) -> int:
        return len(self.xy)

    def kriged(self, field: Field) -> Normal:
        """A field on the scale on which it was kriged."""
        self._fields[field.key] = field
        mean, self.errors.stds[field.key] = self._moments(field)
        self.errors.tails[field.key] = field.tails
        return Normal(mean, {field.key: 1.0}, self.errors)

    def quantity(self, source: "Field | Greatest") -> Normal:
        """A field in its own unit, or the one value that stands in for it."""
        if isinstance(source, Greatest):
            return self.exact(first_known(self.own(source.at_holes), np.nanmax(source.at_holes)))
        kriged = self.kriged(source)
        if source.kriging.transform is None:
            return kriged
        mean, std = transforms.moments(kriged.mean, kriged.std, source.kriging.transform)
        return Normal(mean, {source.key: std / np.where(kriged.std > 0, kriged.std, 1)}, self.errors)

    def classes(self, kriging: Any) -> tuple[np.ndarray, np.ndarray]:
        """An indicator kriging's (classes, sites) probabilities and, on a grid, its standard deviation."""
        return kriging.predict(self.xy).T, np.full(len(self), np.nan)

    def exact(self, values: Any) -> Normal:
        return Normal(np.broadcast_to(np.asarray(values, float), len(self)), {}, self.errors)

    def own(self, at_holes: np.ndarray) -> np.ndarray:
        """A hole's value where the site is that hole, and NaN elsewhere."""
        return np.full(len(self), np.nan)

    def measured(self, at_holes: np.ndarray) -> np.ndarray:
        """The same for a measurement, which a held-out hole does not know."""
        return self.own(at_holes)

    def nearest(self, holes: np.ndarray, at_holes: np.ndarray) -> np.ndarray:
        """The value of the nearest hole that has one."""
        known = at_holes[rows := ~np.isnan(at_holes + holes[:, 0])]
        values = np.full(len(self), known[0] if len(known) else np.nan)
        if len(known) and np.ptp(known):
            placed = ~np.isnan(self.xy[:, 0])
            values[placed], values[~placed] = known[cKDTree(holes[rows]).query(self.xy[placed])[1]], np.nan
        return first_known(self.own(at_holes), values)

    def touching(self, shape: Any) -> np.ndarray:
        return shapely.intersects_xy(shape, *self.xy.T)

    def within_reach(self, quantity: Normal) -> Normal:
        """NaN wherever it rests on a field whose holes are all too far away."""
        beyond = np.zeros(len(self), bool)
        for key, slope in quantity.slopes.items():
            beyond |= ~self._covered(self._fields[key]) & (slope != 0)
        return quantity + np.where(beyond, np.nan, 0)

    def _moments(self, field: Field) -> Any:
        return field.kriging.predict_gaussian(self.xy)

    def _covered(self, field: Field) -> np.ndarray:
        return np.isnan(self.xy[:, 0]) | field.reach.covers(self.xy)


class Cells(Sites):
    """The cells of a tile that lie inside the boundary."""

    def __init__(self, tile: Grid, inside: np.ndarray, correlations: Correlations | None = None) -> None:
        super().__init__(tile.centres(*np.nonzero(inside)), correlations)
        self.tile, self.inside = tile, inside

    def classes(self, kriging: Any) -> tuple[np.ndarray, np.ndarray]:
        surface = kriging.tile(self.tile, self.inside)
        return surface.probabilities[:, self.inside], surface.std[self.inside]

    def touching(self, shape: Any) -> np.ndarray:
        return self.tile.mask(shape, all_touched=True)[self.inside]

    def raster(self, values: np.ndarray) -> np.ndarray:
        """Over the tile, from values at the sites along the last axis."""
        blank = np.False_ if values.dtype == bool else np.float32(np.nan)
        raster = np.full((*values.shape[:-1], *self.tile.shape), blank)
        raster[..., self.inside] = values
        return raster

    def _moments(self, field: Field) -> Any:
        surface = field.kriging.tile(self.tile, self.inside)
        return surface.gaussian_mean[self.inside], surface.gaussian_std[self.inside]

    def _covered(self, field: Field) -> np.ndarray:
        return within(self.tile, field.xy, field.reach.distances)[self.inside]


class AtHoles(Sites):
    """The holes of the mine, each with its own measurements."""

    def own(self, at_holes: np.ndarray) -> np.ndarray:
        return at_holes

    def _moments(self, field: Field) -> Any:
        return field.at_holes


class HeldOutHoles(AtHoles):
    """The holes of the mine, each as if it had not been drilled."""

    def measured(self, at_holes: np.ndarray) -> np.ndarray:
        return np.full(len(self), np.nan)

    def _moments(self, field: Field) -> Any:
        return field.held_out


@dataclass(frozen=True, eq=False)
class Greatest:
    """Stands in for a field where too few holes have a value and a high one is the cautious choice."""

    at_holes: np.ndarray


@dataclass(frozen=True, eq=False)
class FaceFactor:
    """A quantity that belongs to a working face, such as its width or its mining height."""

    faces: np.ndarray
    of_faces: np.ndarray
    holes: np.ndarray
    at_holes: np.ndarray
    constant: float

    @classmethod
    def of(cls, mine: Mine, key: str) -> Self:
        faces, shapes = mine.workings.faces, geometries(mine.workings.faces)
        of_faces = (
            faces.table.numbers(key) if faces and faces.table.find(key) else np.full(len(shapes), np.nan)
        )
        return cls(shapes, of_faces, mine.xy, mine.numbers(key), mine.constants.get(key, np.nan))

    @cached_property
    def greatest(self) -> float:
        """NaN if no face, hole or constant gives a value."""
        return float(np.fmax.reduce([*self.of_faces, *self.at_holes, self.constant]))

    def in_faces(self, sites: Sites) -> np.ndarray:
        """The greatest value of the faces at each site, and NaN outside them."""
        found = np.full(len(sites), np.nan)
        for value in np.unique(self.of_faces[~np.isnan(self.of_faces)]):
            found[sites.touching(shapely.union_all(self.faces[self.of_faces == value]))] = value
        return found

    def at(self, sites: Sites) -> np.ndarray:
        """A hole's or a face's own value; elsewhere the greater of the nearest hole's and the constant."""
        elsewhere = np.fmax(sites.nearest(self.holes, self.at_holes), self.constant)
        return first_known(sites.own(self.at_holes), self.in_faces(sites), elsewhere, self.greatest)
