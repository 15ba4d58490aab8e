"""A weighted sum of scaled factor surfaces, zoned at natural breaks."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from geohazard.declarations.index import IndexSection
from geohazard.errors import InputError
from geohazard.geology.index import natural_breaks
from geohazard.hazards.assessment import Outcome
from geohazard.hazards.field import Field
from geohazard.hazards.hazard import Estimate, Hazard, Mapped, chances_of, class_column, known_exactly
from geohazard.hazards.index.factors import (
    FAULT_FACTORS,
    OVER_DECADES,
    chosen_names,
    factor_name,
    protective_names,
)
from geohazard.hazards.index.model import Factor, IndexModel
from geohazard.hazards.index.weights import Weights, choose_weights
from geohazard.hazards.mine import Mine, basis
from geohazard.hazards.sites import Cells, Sites
from geohazard.hazards.workings import geometries
from geohazard.spatial.cellwise import CELLS_IN_MEMORY
from geohazard.spatial.faults import fault_measures
from geohazard.spatial.grid import Grid
from geohazard.spatial.normal import Normal
from geohazard.terms.cache import remembered
from geohazard.terms.schemes import FIVE_ZONES, Scheme
from geohazard.terms.text import N_, _, listing, word_label
from geohazard.terms.vocabulary import fold

_SET_BY_FREEZING = (
    *("factors", "fault_factors", "protective", "harmful"),
    *("comparisons", "comparison_table", "weights", "breaks"),
)
_NOTABLE_OVERSHOOT = 0.05


@dataclass(frozen=True, eq=False)
class FactorSurfaces:
    """Each factor's field, by its name. That of a factor measured from the ``faults`` is None."""

    fields: dict[str, Field | None]
    faults: np.ndarray
    radius: float

    def at(self, sites: Sites) -> list[Normal]:
        measured = {}
        if None in self.fields.values():
            distance, density = fault_measures(self.faults, sites.xy, self.radius)
            measured = {"fault_distance": distance, "fault_density": density}
        return [
            sites.exact(measured[name])
            if field is None
            else sites.within_reach(sites.kriged(field) if name in OVER_DECADES else sites.quantity(field))
            for name, field in self.fields.items()
        ]

    @remembered
    def over(self, grid: Grid, boundary: Any) -> np.ndarray:
        """(factors, cells) of the ground that all of them reach, in larger cells on a very large grid."""
        grid = Grid.from_bounds(
            grid.bounds, grid.cell_size * math.ceil(math.sqrt(grid.size / CELLS_IN_MEMORY))
        )
        tiles = (Cells(grid.part(window), inside) for window, inside in grid.masked_windows(boundary, True))
        values = np.hstack([[each.mean for each in self.at(cells)] for cells in tiles])
        return values[:, np.isfinite(values).all(axis=0)]


class Index(Hazard):
    """``index`` is the model in use: frozen by an earlier run, or fitted here."""

    section: IndexSection
    hole_class, hole_basis = "index_class", "index_basis"

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        """An index is a matter of judgement, and is made only for factors or weights that were chosen."""
        chosen = any(getattr(section, name) is not None for name in ("frozen", *_SET_BY_FREEZING))
        return [] if chosen else ["factors"]

    def fit(self) -> None:
        mine, section, frozen = self.mine, self.section, _frozen(self.section)
        names = [each.name for each in frozen.factors] if frozen else chosen_names(mine, section)
        fields = {name: self._field(name) for name in names}
        self.surfaces = FactorSurfaces(
            fields, geometries(mine.workings.faults), (frozen or section).fault_radius
        )
        if not (ground := self.surfaces.over(mine.grid, mine.boundary)).size:
            raise mine.file.source.error(
                _("No ground is within reach of holes for every one of the factors.")
            )
        at, held = (self.surfaces.at(self.hole_sites(held_out)) for held_out in (False, True))
        recorded = np.any([~np.isnan(field.values) for field in self.fields.values()], axis=0) & mine.placed
        if frozen:
            self.index, self.weights = frozen, Weights(frozen.basis, np.array(frozen.weights))
            self._check_ranges(ground)
        else:
            at_holes = np.array([each.mean for each in at])
            self._fit_index(names, ground, at_holes[:, recorded & np.isfinite(at_holes).all(axis=0)])

        index, self.scheme = self._sum(at, self.weights.values), _scheme(self.index, section)
        codes, measured = self.scheme.classify(index.mean), known_exactly(index)
        # The fault factors are known everywhere, and would make any surface look skilful.
        scored = self.weights.values * [field is not None for field in fields.values()]
        self.score_formula(self._sum(at, scored), self._sum(held, scored), measured, index)
        self.holes = mine.holes(recorded, False, codes)
        self.synthetic = self.synthetic or self.index.synthetic
        self.checked_by = ("inrush_points" if self.index.index == "vulnerability" else "drainage_holes",)
        self.columns = {
            "assessed_index": index.mean,
            "index_class": class_column(codes),
            "index_basis": basis(measured, codes > 0),
        }
        self.values |= {
            "weights": dict(zip(names, self.index.weights, strict=True)),
            "breaks": list(self.index.breaks),
            "consistency_ratio": self.weights.consistency_ratio,
        }

    def estimate(self, sites: Sites) -> Estimate:
        factors = self.surfaces.at(sites)
        index = self._sum(factors, self.weights.values)
        numbered = {f"index_factor_{number}": each for number, each in enumerate(factors, 1)}
        return Estimate(chances_of(index, self.scheme), index.std, {"index_surface": index} | numbered, index)

    def finish(self, outcome: Outcome, mapped: dict[str, Mapped]) -> None:
        terms = self.mine.file.vocabulary.terms
        units = {name: each.unit for name, each in terms.items()} | {
            n: f[1] for n, f in FAULT_FACTORS.items()
        }
        protective = {factor.name for factor in self.index.factors if factor.protective}
        for (key, quantity), name in zip(mapped.items(), ["", *self.surfaces.fields], strict=True):
            danger = "low" if name in protective else "high"
            self.add_surface(outcome, key, quantity, unit=units.get(name, ""), danger=danger)

    def _field(self, name: str) -> Field | None:
        """A column of the boreholes by the name of a fault factor is kriged, unless there are faults."""
        table = self.mine.table
        if name in FAULT_FACTORS and self.mine.workings.faults:
            return None
        if name in FAULT_FACTORS and fold(name) not in map(fold, table.frame):
            raise InputError(
                _("The factor {name} needs the faults. Give them in 'faults'.").format(name=name)
            )
        return self.krige(name, table.numbers(name), transform="log" if name in OVER_DECADES else None)

    def _fit_index(self, names: list[str], ground: np.ndarray, at_holes: np.ndarray) -> None:
        mine, section = self.mine, self.section
        protective = protective_names(mine, section, names)
        factors = tuple(
            Factor(name, name in protective, float(f"{values.min():.9g}"), float(f"{values.max():.9g}"))
            for name, values in zip(names, ground, strict=True)
        )
        if flat := [factor.name for factor in factors if factor.low == factor.high]:
            self.findings.add("flat", names=flat)
        holes, cells = (
            np.array([f.scaled(v) for f, v in zip(factors, each, strict=True)]) for each in (at_holes, ground)
        )
        self.weights = weights = choose_weights(section, names, holes.T, lambda name: factor_name(mine, name))
        if not (
            breaks := section.breaks or remembered(natural_breaks)(weights.values @ cells, section.zones)
        ):
            raise mine.file.source.error(_("The index is the same everywhere. Choose factors that vary."))
        shares = tuple(weights.values.tolist())
        self.model = self.index = IndexModel(
            section.kind, factors, shares, weights.basis, breaks, section.fault_radius, mine.synthetic
        )

    def _check_ranges(self, ground: np.ndarray) -> None:
        if names := [
            factor.name
            for factor, values in zip(self.index.factors, ground, strict=True)
            if max(factor.low - values.min(), values.max() - factor.high)
            > _NOTABLE_OVERSHOOT * (factor.high - factor.low) + 1e-6
        ]:
            self.findings.add("past_range", names=names)

    def _sum(self, values: list[Normal], weights: np.ndarray) -> Normal:
        terms = zip(self.index.factors, values, weights.tolist(), strict=True)
        return reduce(add, (factor.scaled(each) * weight for factor, each, weight in terms))


def _frozen(section: IndexSection) -> IndexModel | None:
    if section.frozen is None:
        return None
    if given := [name for name in _SET_BY_FREEZING if getattr(section, name) is not None]:
        message = _("A frozen index brings its own factors, weights and breaks. Leave out: {names}.")
        raise InputError(message.format(names=listing(given)))
    return section.frozen if isinstance(section.frozen, IndexModel) else IndexModel.load(section.frozen)


def _scheme(model: IndexModel, section: IndexSection) -> Scheme:
    unfrozen = N_("own breaks") if section.breaks else N_("natural breaks")
    title = N_("frozen breaks") if section.frozen else unfrozen
    names = tuple(
        word_label(model.index, name) for name in FIVE_ZONES if len(model.breaks) + 1 == len(FIVE_ZONES)
    )
    return Scheme(title, model.breaks, names, ramp="hazard" if model.index == "vulnerability" else "water")
