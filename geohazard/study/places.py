"""Kriges the quantities that a formula needs, each from the holes that have it."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import shapely
from scipy.spatial import cKDTree

from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.method import LEAST_TO_FIT
from geohazard.spatial.normal import Errors, Normal
from geohazard.spatial.samples import COINCIDENT, clusters
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.zoning.rule import explains_little, usual_reach, within
from geohazard.study.mine import Mine
from geohazard.terms.text import _


def first_known(*choices: Any) -> np.ndarray:
    """Element for element, the first that is not NaN."""
    return reduce(lambda first, second: np.where(np.isnan(first), second, first), choices)


@dataclass(frozen=True, eq=False)
class Field:
    """One quantity at every place. ``values`` are the holes' own, and ``covered`` the places within reach."""

    label: str
    values: np.ndarray
    kriging: Kriging
    validation: SurfaceValidation | None
    mean: np.ndarray
    std: np.ndarray
    covered: np.ndarray


class Places:
    """The cells inside the boundary, then the holes, then the holes again as if each had not been drilled.

    A formula runs once over all of them, and ``cells``, ``holes`` and ``held`` pick the map, the values per
    hole and the validation out of the result. Krige every field before asking a result for its spread.
    """

    def __init__(self, mine: Mine) -> None:
        self.mine = mine
        self.inside = mine.grid.mask(mine.boundary, all_touched=True)
        count = int(self.inside.sum())
        self.cells, self.holes = slice(count), slice(count, count + len(mine))
        self.held = slice(count + len(mine), None)
        self.size = count + 2 * len(mine)
        self.errors = Errors()
        self.fields: dict[str, Field] = {}

    @cached_property
    def xy(self) -> np.ndarray:
        return np.vstack([self.mine.grid.centres(*np.nonzero(self.inside)), self.mine.xy, self.mine.xy])

    def exact(self, values: Any) -> Normal:
        return Normal(np.broadcast_to(np.asarray(values, float), self.size), {}, self.errors)

    def can_krige(self, values: np.ndarray) -> bool:
        xy = self.mine.xy[self.mine.placed & ~np.isnan(values)]
        return len(xy) >= LEAST_TO_FIT and clusters(xy, COINCIDENT).max() + 1 >= LEAST_TO_FIT

    def kriged(
        self,
        label: str,
        values: np.ndarray,
        option: str = "",
        error: np.ndarray | None = None,
        scored: bool = True,
    ) -> Normal:
        """``option`` is the setting that names the column. What two sections need is kriged once.

        A field that no score rests on is not validated, and its error is taken as independent.
        """
        if not self.can_krige(values):
            few = _(
                "{quantity} is known at {count} holes. A map needs three or more, at different positions."
            )
            hint = _("If its column was not recognised, name it in '{option}'.").format(option=option)
            count = (~np.isnan(values) & self.mine.placed).sum()
            raise self.mine.table.source.error(
                few.format(quantity=label, count=count) + (f" {hint}" if option and not count else "")
            )
        error = np.zeros(len(values)) if error is None else np.nan_to_num(error)
        key = label, values.tobytes(), error.tobytes(), scored
        if key not in self.mine.fields:
            self.mine.fields[key] = self._krige(label, values, error, scored)
        field = self.fields[label] = self.mine.fields[key]
        self.errors.stds[label] = field.std
        self.errors.correlate({label: self._residuals(each) for label, each in self.fields.items()})
        return Normal(field.mean, {label: 1.0}, self.errors)

    def kriged_or_greatest(self, label: str, values: np.ndarray, scored: bool = True) -> Normal:
        """For a quantity whose high values are the cautious ones, however few holes have it."""
        if np.nanmin(values) < np.nanmax(values) and self.can_krige(values):
            return self.kriged(label, values, scored=scored)
        return self.exact(self.own_first(np.full(self.size, np.nanmax(values)), values))

    def with_own(self, quantity: Normal, at_holes: np.ndarray) -> Normal:
        """Exact at the holes that measured the quantity itself. Held out, they do not know it."""
        values = np.full(self.size, np.nan)
        values[self.holes] = at_holes
        return quantity.replaced(values)

    def own_first(self, values: np.ndarray, at_holes: np.ndarray) -> np.ndarray:
        """``values`` over all places, with those that the holes have of their own put in."""
        values = np.array(values, float)
        for part in (self.holes, self.held):
            values[part] = first_known(at_holes, values[part])
        return values

    def nearest(self, at_holes: np.ndarray) -> np.ndarray:
        """The value of the nearest hole that has one."""
        known = at_holes[rows := ~np.isnan(at_holes) & self.mine.placed]
        values = np.full(self.size, known[0] if len(known) else np.nan)
        if len(known) and np.ptp(known):
            placed = ~np.isnan(self.xy[:, 0])
            values[placed] = known[cKDTree(self.mine.xy[rows]).query(self.xy[placed])[1]]
            values[~placed] = np.nan
        return self.own_first(values, at_holes)

    def touching(self, shape: Any) -> np.ndarray:
        holes = shapely.intersects_xy(shape, *self.mine.xy.T)
        return np.concatenate([self.mine.grid.mask(shape, all_touched=True)[self.inside], holes, holes])

    def by_face(self, values: np.ndarray) -> np.ndarray:
        """The greatest value of the faces at each place, and NaN outside them."""
        found, faces = np.full(self.size, np.nan), self.mine.overlays.faces.shapes
        for value in np.unique(values[~np.isnan(values)]):
            found[self.touching(shapely.union_all(faces[values == value]))] = value
        return found

    def of_faces(self, key: str) -> np.ndarray:
        """Each place's value of a face's attribute, NaN where no face gives one."""
        faces = self.mine.workings.faces
        return self.by_face(faces.table.numbers(key) if faces and faces.table.find(key) else np.empty(0))

    def face_factor(self, key: str) -> np.ndarray:
        """The face's own value; elsewhere the greater of the nearest hole's and the study's constant."""
        at_holes, in_faces = self.mine.numbers(key), self.of_faces(key)
        elsewhere = np.fmax(self.nearest(at_holes), self.mine.constants.get(key, np.nan))
        return self.own_first(first_known(in_faces, elsewhere), at_holes)

    def raster(self, values: np.ndarray, outside: Any = np.nan) -> np.ndarray:
        """Over the grid, from values over the places along the last axis."""
        raster = np.full((*values.shape[:-1], *self.inside.shape), outside, values.dtype)
        raster[..., self.inside] = values[..., self.cells]
        return raster

    def within_reach(self, quantity: Normal) -> Normal:
        """NaN wherever it rests on a field whose holes are all too far away."""
        beyond = np.zeros(self.size, bool)
        for label, slope in quantity.slopes.items():
            beyond |= ~self.fields[label].covered & (slope != 0)
        return quantity + np.where(beyond, np.nan, 0)

    def measured(self, quantity: Normal) -> np.ndarray:
        """The holes at which nothing in the quantity is kriged."""
        return ~np.isnan(quantity.mean[self.holes]) & (quantity.std[self.holes] == 0)

    def vague(self, quantity: Normal) -> np.ndarray:
        mean, std = quantity.mean[self.holes], quantity.std[self.holes]
        known = ~np.isnan(mean)
        variance = mean[known].var() + np.mean(std[known] ** 2) if known.any() else 0.0
        return self.raster(explains_little(quantity.std, float(variance)), False)

    def _krige(self, label: str, values: np.ndarray, error: np.ndarray, scored: bool) -> Field:
        mine, known = self.mine, ~np.isnan(values)
        rows = np.flatnonzero(known & mine.placed)
        kriging = Kriging().fit(mine.xy[rows], values[rows], error[rows], mine.names[rows])
        surface = kriging.grid(mine.grid, mine.boundary, mine.progress)
        mean, std = kriging.predict(mine.xy)
        at_holes = np.array([np.where(known, values, mean), np.where(known, error, np.nan_to_num(std))])
        held = at_holes.copy()
        if validation := kriging.validate(progress=mine.progress) if scored else None:
            held[:, rows[validation.rows]] = validation.predicted, validation.std
        mean, std = np.hstack([[surface.estimate[self.inside], surface.std[self.inside]], at_holes, held])
        reach = usual_reach(mine.xy[rows]) if mine.rules.reach is None else mine.rules.reach
        reach = max(reach, mine.rules.guard_radius + mine.grid.cell_size)
        covered = np.ones(self.size, bool)
        covered[self.cells] = within(mine.grid, mine.xy[rows], reach, self.inside)[self.inside]
        covered[self.holes][mine.placed] = cKDTree(mine.xy[rows]).query(mine.xy[mine.placed])[0] <= reach
        return Field(label, values, kriging, validation, mean, std, covered)

    def _residuals(self, field: Field) -> np.ndarray:
        std = field.std[self.held]
        return (field.values - field.mean[self.held]) / np.where(std > 0, std, np.nan)
