"""The three methods of ``krige``, each fitted to a column and giving named bands."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from geohazard.declarations.krige import KrigingTask, VariogramOptions
from geohazard.errors import InputError
from geohazard.io.fault_traces import faults_of
from geohazard.io.points import Points
from geohazard.io.raster.surface import surface_bands
from geohazard.io.shapes import read_lines
from geohazard.spatial import transforms
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.grid import Grid
from geohazard.spatial.idw import InverseDistance
from geohazard.spatial.kriging.cokriging import Cokriging
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.kriging.held_out import hold_out_idw
from geohazard.spatial.kriging.indicator import ClassValidation, IndicatorKriging, one_hot
from geohazard.spatial.quantities import Limits, is_horizon, limits_of
from geohazard.spatial.samples import observe
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.progress import Progress
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import recognise

_USUAL_TRANSFORMS = {"unit_inflow": "log", "inrush_probability": "logit"}
_PREDICTED = "predicted_"
_SKILL = "model_has_skill"


@dataclass(frozen=True, eq=False)
class Column:
    """The values to interpolate, in the unit that their header states."""

    header: str
    xy: np.ndarray
    values: np.ndarray
    error: np.ndarray | None
    names: np.ndarray
    unit: str
    term: str | None
    """The key in the vocabulary, if the values are in that term's standard unit."""
    usual_transform: str | None
    predicted: bool
    """Whether a model made the values, as ``predict`` does."""
    trusted: bool
    """False for the predictions of a model without demonstrated skill."""
    covariates: dict[str, np.ndarray]
    limits: Limits | None
    faults: Faults | None

    @classmethod
    def read(cls, points: Points, task: KrigingTask) -> Self:
        table, header = points.table, points.table.column(task.field)
        predicted = header.startswith(_PREDICTED)
        heading = recognise(header.removeprefix(_PREDICTED)) if predicted else table.heading(task.field)
        term, unit, usual = None, "", None
        if heading is not None:
            term = heading.term.key if heading.scale == 1 else None
            unit, usual = heading.term.unit if term else heading.unit, _USUAL_TRANSFORMS.get(heading.term.key)
        skill = list(table.labels(_SKILL)) if predicted and _SKILL in table.frame else []
        covariates = {table.column(name): table.as_written(name) for name in task.covariates or ()}
        if header in covariates:
            raise InputError(
                _("'{name}' is the column to predict, so it cannot be a factor.").format(name=header)
            )
        known, scale = (heading.term, heading.scale) if heading else (None, 1.0)
        return cls(
            limits=limits_of(header, known, scale),
            faults=_faults(task, points, known.key if known else header, scale),
            covariates=covariates,
            header=header,
            xy=points.xy,
            values=table.as_written(task.field),
            error=None if task.error is None else table.as_written(task.error),
            names=table.names(),
            unit=unit,
            term=term,
            # Percentages do not fit the logit.
            usual_transform=usual if term or usual == "log" else None,
            predicted=predicted,
            trusted=not any(str(cell).lower() in ("false", "0") for cell in skill),
        )

    def with_covariates_of(self, targets: Points) -> Self:
        """With a row for each position to estimate, if their table has columns of the covariates' names."""
        table, nothing = targets.table, np.full(len(targets), np.nan)
        added = {name: table.as_written(name) if name in table.frame else nothing for name in self.covariates}
        rows = np.isfinite(np.array([nothing, *added.values()]) + targets.xy[:, 0]).any(axis=0)
        if not rows.any():
            return self
        return replace(
            self,
            xy=np.vstack([self.xy, targets.xy[rows]]),
            values=np.r_[self.values, nothing[rows]],
            error=None if self.error is None else np.r_[self.error, nothing[rows]],
            names=np.r_[self.names, table.names()[rows]],
            covariates={name: np.r_[own, added[name][rows]] for name, own in self.covariates.items()},
        )


class Interpolation(ABC):
    """``bands`` names what ``on`` gives. It can be pickled, to run tiles on a cluster."""

    bands: list[str]
    kriging: Kriging | IndicatorKriging | None = None
    transform: str | None = None
    tails: Tails = NORMAL

    @abstractmethod
    def at(self, xy: np.ndarray) -> dict[str, np.ndarray]:
        """Columns for a table of positions."""

    @abstractmethod
    def on(self, tile: Grid, inside: np.ndarray) -> list[np.ndarray]:
        """A tile's bands."""

    @abstractmethod
    def validate(self, progress: Progress) -> SurfaceValidation | ClassValidation:
        """Scores at held-out points."""


class ByKriging(Interpolation):
    kriging: Kriging

    def __init__(self, column: Column, task: KrigingTask) -> None:
        self.transform, self.thresholds = _transform(column, task), _thresholds(task)
        self.kriging = (Cokriging if column.covariates else Kriging)(
            _variogram(task),
            neighbors=task.neighbors,
            trend=task.trend,
            transform=self.transform,
            faults=column.faults,
            limits=column.limits,
            engine=task.engine,
        )
        helped = {"covariates": np.column_stack([*column.covariates.values()])} if column.covariates else {}
        self.kriging.fit(column.xy, column.values, column.error, column.names, **helped)
        self.tails = self.kriging.tails_
        self.bands = [*surface_bands(self.transform), *self.thresholds]

    def at(self, xy: np.ndarray) -> dict[str, np.ndarray]:
        mean, std = self.kriging.predict_gaussian(xy)
        columns = dict(zip(("estimate", "std"), transforms.moments(mean, std, self.transform), strict=True))
        for name, probability in (("lower_90", 0.05), ("upper_90", 0.95)):
            columns[name] = transforms.quantile(mean, std, probability, self.transform, self.tails)
        for name, threshold in self.thresholds.items():
            columns[name] = transforms.exceedance(mean, std, threshold, self.transform, self.tails)
        return columns

    def on(self, tile: Grid, inside: np.ndarray) -> list[np.ndarray]:
        surface = self.kriging.tile(tile, inside)
        moments = [getattr(surface, name) for name in surface_bands(self.transform)]
        return [*moments, *map(surface.exceedance, self.thresholds.values())]

    def validate(self, progress: Progress) -> SurfaceValidation:
        return self.kriging.validate(progress=progress)


class ByIndicators(Interpolation):
    kriging: IndicatorKriging

    def __init__(self, column: Column, task: KrigingTask) -> None:
        _refuse_unused(task, "transform", "trend", "error", "residuals", "covariates")
        if not (thresholds := _thresholds(task)):
            raise InputError(_("Indicator kriging needs the setting 'thresholds', as in 0.1,1,5."))
        classes = one_hot(column.values, list(thresholds.values()))
        self.kriging = IndicatorKriging(
            _variogram(task), neighbors=task.neighbors, faults=column.faults, engine=task.engine
        )
        self.kriging.fit(column.xy, classes, names=column.names)
        self.bands = list(thresholds)

    def at(self, xy: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.bands, _above(self.kriging.predict(xy).T), strict=True))

    def on(self, tile: Grid, inside: np.ndarray) -> list[np.ndarray]:
        return _above(self.kriging.tile(tile, inside).probabilities)

    def validate(self, progress: Progress) -> ClassValidation:
        return self.kriging.validate(progress=progress)


class ByInverseDistance(Interpolation):
    def __init__(self, column: Column, task: KrigingTask) -> None:
        unused = ("transform", "trend", "error", "thresholds", "neighbors", "engine", "covariates", "faults")
        _refuse_unused(task, *unused, *VariogramOptions.options())
        self.data = observe(column.xy, column.values[:, None], None, column.names)
        self.data.warn()
        self.weighting, self.bands = InverseDistance(self.data.samples), ["estimate"]

    def at(self, xy: np.ndarray) -> dict[str, np.ndarray]:
        return {"estimate": self.weighting.at(xy)[:, 0]}

    def on(self, tile: Grid, inside: np.ndarray) -> list[np.ndarray]:
        estimate = tile.full(math.nan)
        estimate[inside] = self.weighting.at(tile.centres(*np.nonzero(inside)))[:, 0]
        return [estimate]

    def validate(self, progress: Progress) -> SurfaceValidation:
        return SurfaceValidation.of(hold_out_idw(self.data), None)


def fit_method(column: Column, task: KrigingTask) -> Interpolation:
    if task.method == "idw":
        return ByInverseDistance(column, task)
    return ByIndicators(column, task) if task.method == "indicator" else ByKriging(column, task)


def _faults(task: KrigingTask, points: Points, name: str, metres_in_unit: float) -> Faults | None:
    if task.faults is None:
        return None
    placed = points.xy[np.isfinite(points.xy).all(axis=1)]
    shapes = read_lines(task.faults, target_crs=points.crs, near=placed, vocabulary=task.vocabulary)
    faults = faults_of(
        shapes, points.boundary, is_horizon(name) if task.throws == "auto" else task.throws == "use"
    )
    faults.throws /= metres_in_unit
    return faults


def _variogram(task: KrigingTask) -> Variogram:
    return Variogram(**{name: getattr(task, name) for name in VariogramOptions.options()})


def _transform(column: Column, task: KrigingTask) -> str | None:
    if task.transform != "auto":
        return None if task.transform == "none" else task.transform
    # The user's own variances are in the column's units, unless they name a transform.
    has_scale = bool(task.psill or task.nugget or task.error)
    return None if has_scale else column.usual_transform


def _thresholds(task: KrigingTask) -> dict[str, float]:
    return {f"probability_above_{value:.15g}": value for value in sorted(task.thresholds or ())}


def _above(class_probabilities: np.ndarray) -> list[np.ndarray]:
    return list(class_probabilities[:0:-1].cumsum(axis=0)[::-1])


def _is_set(value: Any, default: Any) -> bool:
    return value is not None and not (isinstance(value, str) and value in (default, "none"))


def _refuse_unused(task: KrigingTask, *names: str) -> None:
    declared = task.options()
    if given := [name for name in names if _is_set(getattr(task, name), declared[name].default)]:
        raise InputError(
            _("The method '{method}' does not use these settings. Leave them out: {names}.").format(
                method=task.method, names=listing(given)
            )
        )
