"""The one route from kriged fields to a zoning: fit, validate, estimate tile by tile, hatch and zone."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from geohazard.hazards.assessment import Assessment, MappedSurface, Outcome
from geohazard.hazards.field import Field, label_of
from geohazard.hazards.sites import AtHoles, Cells, Correlations, Greatest, HeldOutHoles, Sites
from geohazard.hazards.validation import validate_formula
from geohazard.spatial import transforms
from geohazard.spatial.cellwise import cells_above, cellwise, gather, strips, thinned
from geohazard.spatial.grid import Grid
from geohazard.spatial.kriging.tiles import map_tiles
from geohazard.spatial.normal import Normal, class_chances, error_correlations
from geohazard.spatial.quantities import is_horizon
from geohazard.spatial.simulation.map_error import MapError
from geohazard.spatial.surface import Surface
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.zoning.rule import Holes, Rules, Zoning, blanked, explains_little, zone
from geohazard.terms.cache import remembered
from geohazard.terms.progress import Progress
from geohazard.terms.schemes import NOT_ASSESSED, OUTSIDE, Scheme

_NOT_FOR_ESTIMATES = (
    *("key", "mine", "needs", "interpolator", "progress"),
    *("findings", "columns", "values", "derived", "model", "evidence"),
)


@dataclass(frozen=True, eq=False)
class Estimate:
    """What a hazard gives at some sites."""

    probabilities: np.ndarray
    """(classes, sites)."""
    spread: np.ndarray
    """The standard deviation of the quantity that decides, by which ground is hatched."""
    quantities: dict[str, Any] = field(default_factory=dict)
    """Each a ``Normal``, or an array of exact values."""
    margin: Normal | None = None
    """For a formula of several fields, the sum of them whose size decides the zone."""

    def moments(self) -> dict[str, np.ndarray]:
        """Each quantity as (mean, standard deviation), or as its one row of exact values."""
        return {
            name: np.array([each.mean, each.std] if isinstance(each, Normal) else [each])
            for name, each in self.quantities.items()
        }


@dataclass(frozen=True, eq=False)
class Mapped:
    """A quantity's mean and, if it has one, its standard deviation, over the grid and at the holes."""

    on_grid: Any
    at_holes: np.ndarray
    tails: Tails = NORMAL

    @classmethod
    def of(cls, formula: Callable[..., np.ndarray], *parts: "Mapped") -> "Mapped":
        on_grid = cellwise(formula, *(each.on_grid for each in parts))
        return cls(on_grid, formula(*(each.at_holes for each in parts)), parts[0].tails)

    def apply(self, formula: Callable[[np.ndarray], np.ndarray]) -> "Mapped":
        return self.of(formula, self)

    def at_risk(self, risk: float, least: float = -np.inf) -> "Mapped":
        """The value that is exceeded with this chance."""
        score = float(self.tails.quantile(1 - risk))
        return self.apply(lambda each: np.maximum(each[:1] + score * each[1:], least).round(6))

    def greatest(self, zoning: Zoning, holes: np.ndarray, shape: Any = None) -> float:
        """Of some holes, and of the assessed ground within a shape or the whole mine."""
        parts = (
            [zoning.cells_in(shape)]
            if shape
            else [(w, zoning.zones[w] < NOT_ASSESSED) for w in strips(zoning.grid.shape)]
        )
        found = [self.at_holes[0][holes], *(self.on_grid[(0, *window)][cells] for window, cells in parts)]
        return float(np.fmax.reduce([np.fmax.reduce(each, initial=np.nan) for each in found]))


class Hazard(Assessment):
    """An assessment that is mapped.

    Its ``fit`` kriges the ``fields``, and sets the ``scheme``, the ``holes`` that the zoning rests on, and
    the ``variance`` of the deciding quantity over the mine. Its ``estimate`` may use all that it has set
    but the mine and the outcomes that it needs: the rasters are remembered by the rest.
    """

    hole_class: ClassVar[str]
    """The column with each hole's class, and ``hole_basis`` that with what the class rests on."""
    hole_basis: ClassVar[str]
    deciding_break: ClassVar[int | None] = None
    """Set where new holes would decide only whether this class is exceeded."""

    scheme: Scheme
    holes: Holes
    variance = 0.0
    validation: Any = None
    skilful = guided = False
    """``guided`` says whether a model's predictions shape the map, and ``answers`` holds them."""
    answers: Any = None

    def __init__(self, *arguments: Any, **named: Any) -> None:
        self.fields: dict[str, Field] = {}
        self.correlations: Correlations = {}
        self.krigings: list[Any] = []
        """Those behind a field that is zoned as it is. A formula has one in each of its ``fields``."""
        super().__init__(*arguments, **named)
        self.values["skilful"] = self.skilful
        self._note_faults_and_wild_holes()

    def estimate(self, sites: Sites) -> Estimate:
        """The hazard's formulas."""
        raise NotImplementedError

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        """Add to the zoning what else depends on the rules: surfaces, columns, tables and findings."""

    def at(self, xy: np.ndarray) -> Estimate:
        """The estimate at any points, in the mine's system."""
        return self.estimate(Sites(np.atleast_2d(xy), self.correlations))

    def hole_sites(self, held_out: bool = False) -> Sites:
        return (HeldOutHoles if held_out else AtHoles)(self.mine.xy, self.correlations)

    @cached_property
    def rasters(self) -> dict[str, Any]:
        """The probabilities, the hatching and each quantity, over the grid."""
        formulas = copy.copy(self)
        for name in _NOT_FOR_ESTIMATES:
            delattr(formulas, name)
        return _on_grid(formulas, self.mine.grid, self.mine.boundary, progress=self.progress)

    def conclude(self, rules: Rules) -> Outcome:
        outcome, mine, rasters = super().conclude(rules), self.mine, self.rasters
        chances, hatched = rasters["probabilities"], rasters["hatched"]
        at, held = (self.estimate(self.hole_sites(held_out)) for held_out in (False, True))
        slopes = {key: self._slope(key, at, held) for key in at.margin.slopes} if at.margin else {}
        if kriged := [key for key in slopes if key in self.fields]:
            self.evidence = [(self.fields[key].kriging, slopes.pop(key)) for key in kriged]
        # An error that is not a field's, such as a formula's, is the same all over a face.
        error = MapError.of(self.evidence, shared=math.hypot(*slopes.values()))
        outcome.zoning = zone(
            mine.grid, mine.boundary, self.scheme, chances, self.holes, rules, hatched, self.skilful, error
        )
        tails = {name: getattr(each, "tails", NORMAL) for name, each in at.quantities.items()}
        self.finish(
            outcome, {name: Mapped(rasters[name], each, tails[name]) for name, each in at.moments().items()}
        )
        return outcome

    def krige(self, key: str, values: np.ndarray, **details: Any) -> Field:
        """Add a field. Its errors go with those of the others as they do at held-out holes."""
        self.fields[key] = self.interpolator.krige(self.mine, key, values, **details)
        self.correlations = error_correlations({name: each.residuals for name, each in self.fields.items()})
        return self.fields[key]

    def krige_or_greatest(self, key: str, values: np.ndarray, validate: bool = True) -> Field | Greatest:
        """For a quantity whose high values are the cautious ones, however few holes have it."""
        if np.nanmin(values) < np.nanmax(values) and self.mine.can_krige(values):
            return self.krige(key, values, validate=validate)
        return Greatest(values)

    def score(self, validation: Any) -> None:
        """Keep the validation of the quantity that is zoned."""
        self.validation, self.skilful = validation, bool(validation and validation.skilful)
        if validation:
            kriged = isinstance(validation, SurfaceValidation)
            self.values["surface_score"] = validation.rmse if kriged else validation.score
            self.values["surface_baseline"] = validation.mean_rmse if kriged else validation.baseline_score

    def score_formula(self, at_holes: Normal, held_out: Normal, measured: np.ndarray, spread: Normal) -> None:
        """Validate a result at the holes that measured all its fields. ``spread`` decides the hatching."""
        if (validation := validate_formula(self.mine, at_holes.mean, held_out, measured)) is None:
            first = next(iter(self.fields.values()))
            self.findings.add("one_input_scored", quantity=label_of(first.key))
            validation = first.validation
        self.score(validation)
        if (known := ~np.isnan(spread.mean)).any():
            self.variance = float(spread.mean[known].var() + np.mean(spread.std[known] ** 2))

    def withhold(self, outcome: Outcome, safe: np.ndarray, beyond: Mapped) -> None:
        """Ground that is only ``safe`` by a formula ``beyond`` its range is not assessed."""
        zoning = outcome.zoned
        if (cells := safe & cells_above(beyond.on_grid, 0)).any():
            outcome.findings.add(
                "unproven", share=max(100 * cells.sum() / (zoning.zones != OUTSIDE).sum(), 1)
            )
            outcome.zoning = replace(
                zoning,
                zones=np.where(cells, np.uint8(NOT_ASSESSED), zoning.zones),
                probabilities=blanked(zoning.probabilities, ~cells),
                hatched=zoning.hatched & ~cells,
            )

    def add_surface(self, outcome: Outcome, name: str, quantity: Mapped, **record: Any) -> None:
        """A raster of a formula's result, which is empty where the ground is not assessed."""
        quantity = quantity.apply(lambda each: np.concatenate([each, 0 * each])[:2])
        bands, (mean, std) = blanked(quantity.on_grid, outcome.zoned.assessed), quantity.at_holes
        used = np.isin(self.mine.names, outcome.zoned.holes.names)
        surface = Surface(self.mine.grid, bands[0], bands[1], tails=quantity.tails)
        outcome.surfaces[name] = MappedSurface(surface, np.where(used, mean, np.nan), std == 0, **record)

    def add_field_surface(
        self, outcome: Outcome, key: str, at_holes: np.ndarray, measured: np.ndarray, **record: Any
    ) -> None:
        """A raster of the one field that is zoned."""
        bands, field = self.rasters[key], self.fields[key]
        surface = Surface(self.mine.grid, bands[0], bands[1], field.kriging.transform, field.tails)
        outcome.surfaces[key] = MappedSurface(
            surface, at_holes, measured, validation=self.validation, **record
        )

    def add_face_extremes(self, outcome: Outcome, **quantities: Mapped) -> None:
        """A table of each quantity's greatest value in the assessed ground and the holes of each face."""
        if faces := self.mine.workings.faces:
            holes = self.hole_sites()
            rows = [
                [each.greatest(outcome.zoned, holes.touching(face), face) for each in quantities.values()]
                for face in faces.geometries
            ]
            table = pd.DataFrame(rows, pd.Index(faces.names, name="face"), list(quantities))
            outcome.tables["extremes"] = table.reset_index()

    def _note_faults_and_wild_holes(self) -> None:
        parts = {key: self.krigings or [field.kriging] for key, field in self.fields.items()}
        if faulted := [key for key, own in parts.items() if any(each.jumps_at_faults for each in own)]:
            self.findings.add("faulted", quantities=[*map(label_of, faulted)])
        faults = self.interpolator.faults
        if faults and any(map(is_horizon, faulted)) and (faults.throws > 0).any():
            self.findings.add("thrown")
        wild = {name for own in parts.values() for each in own for name in getattr(each, "wild_", ())}
        self.findings.add_holes("wild", self.mine.names[np.isin(self.mine.names, [*wild])])

    def _slope(self, key: str, *at_holes: Any) -> float:
        """How much the margin moves with a field, on average over the cells and the holes."""
        slopes = [np.broadcast_to(each.margin.slopes[key], len(self.mine)) for each in at_holes]
        return float(np.nanmean(np.hstack([thinned(self.rasters[f"slope {key}"]).ravel(), *slopes])))


def chances_of(quantity: Normal, scheme: Scheme, transform: str | None = None) -> np.ndarray:
    """Each class's probability, for a quantity that is normal on the transformed scale."""
    bounds = transforms.forward_threshold(scheme.upper_bounds, transform)
    return class_chances([(quantity - bound).chance_positive() for bound in bounds])


def known_exactly(*quantities: Normal) -> np.ndarray:
    """The sites at which nothing in these quantities is kriged."""
    return np.all([~np.isnan(each.mean) & (each.std == 0) for each in quantities], axis=0)


def class_column(codes: np.ndarray) -> pd.Series:
    """Class numbers for a layer, empty where a hole has none."""
    return pd.Series(codes, dtype="Int64").where(codes > 0)


def with_given_levels(scheme: Scheme, levels: tuple[float, ...] | None) -> Scheme:
    """The scheme with the user's own hazard levels, if there are any."""
    whole: Any = levels and tuple(int(level) if level.is_integer() else level for level in levels)
    return replace(scheme, levels=whole) if whole else scheme


@remembered
def _on_grid(hazard: Hazard, grid: Grid, boundary: Any, *, progress: Progress) -> dict[str, Any]:
    return gather(grid.shape, map_tiles(partial(_on_tile, hazard), grid, boundary, progress, None))


def _on_tile(hazard: Hazard, tile: Grid, inside: np.ndarray) -> dict[str, np.ndarray]:
    cells = Cells(tile, inside, hazard.correlations)
    found = hazard.estimate(cells)
    arrays = {"probabilities": found.probabilities, "hatched": explains_little(found.spread, hazard.variance)}
    slopes = found.margin.slopes if found.margin else {}
    arrays |= {f"slope {key}": np.broadcast_to(slope, len(cells)) for key, slope in slopes.items()}
    return {name: cells.raster(values) for name, values in (arrays | found.moments()).items()}
