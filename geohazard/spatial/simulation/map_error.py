"""How the error of the quantity behind a map hangs together from place to place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgError, cholesky
from scipy.spatial.distance import cdist

from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.samples import extent
from geohazard.spatial.simulation.errors import grain, independent_parts
from geohazard.spatial.simulation.lattice import SMALLEST_PATCH_M, Lattice
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.spatial.variogram.model import Variogram, correlate

_RISE_BETWEEN_POINTS = 1.5
"""By how much a rough field's peak lies above a lattice's, in standard deviations of a midpoint."""
_JITTER = 1e-6
_MOST_STORED = 20_000
_GUESSED_RANGES_M = (200.0, 1000.0)
_SHRINKING_HOLES = 3


@dataclass(frozen=True, eq=False)
class MapError:
    """A sum of kriging errors, each times its slope. A positive error makes the ground worse than mapped."""

    parts: tuple[tuple[Any, float], ...]
    freedom: float = math.inf
    """Of its tails."""
    shared: float = 0.0
    """The standard deviation of a further error that is the same all over a face, such as a formula's."""
    whole: bool = True
    """False where some of it is guessed or was not stored, so that chances must err toward danger."""

    @classmethod
    def of(cls, evidence: Sequence[tuple[Any, float]], shared: float = 0.0) -> Self | None:
        """From fitted estimators and their slopes. None if no kriging in them is uncertain."""
        parts = [part for part in independent_parts(evidence) if abs(part[1]) * part[0].variogram_.sill > 0]
        freedoms = [getattr(kriging, "tails_", NORMAL).freedom for kriging, _slope in parts]
        return cls(tuple(parts), min(freedoms), shared) if parts else None

    @classmethod
    def guessed(cls, holes: np.ndarray, near: np.ndarray) -> Self:
        """For a map that does not say: rough, and unrelated from one hole to the next."""
        spacing = extent(holes) / math.sqrt(2 * len(holes)) if len(holes) else 0.0
        length = float(np.clip(spacing, *_GUESSED_RANGES_M))
        return cls(((unconditioned(Variogram("exponential", length, 1, 0), near), 1.0),), whole=False)

    def on(self, lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
        """A root of its correlation, and the score by which it peaks higher between points."""
        squared = cdist(lattice.xy, lattice.xy, "sqeuclidean")
        covariance, midpoints = np.full_like(squared, self.shared**2), np.zeros(2)
        for kriging, slope in self.parts:
            nugget = grain(kriging.variogram_, kriging.data_.samples.xy)
            own = kriging.error_covariance(lattice.xy)
            own += nugget.psill * correlate(squared / nugget.range**2, nugget.model)
            covariance += slope**2 * own
            midpoints += slope**2 * _midpoint_variance(
                kriging.variogram_, [SMALLEST_PATCH_M, lattice.spacing]
            )
        scale = max(covariance.diagonal().max(), 1e-30)
        std = np.sqrt(np.maximum(covariance.diagonal(), 0) + _JITTER * scale)
        np.fill_diagonal(covariance, std**2)
        root = _root(covariance / np.outer(std, std))
        # Subnormal numbers, which single precision would make of these, are very slow.
        root[np.abs(root) < 1e-9] = 0
        rise = _RISE_BETWEEN_POINTS * np.diff(np.sqrt(midpoints)).clip(0) / std
        return root.astype(np.float32), np.minimum(rise, 1)

    def to_dict(self) -> dict[str, Any] | None:
        """In types that JSON can hold, without the measurements, and without faults and wild holes."""
        if any(len(kriging.data_.samples) > _MOST_STORED for kriging, _ in self.parts):
            return None
        return {
            "parts": [_record(kriging) | {"slope": slope} for kriging, slope in self.parts],
            "freedom": self.freedom if math.isfinite(self.freedom) else None,
            "shared": self.shared,
            "whole": self.whole and not any(kriging.solver.effects for kriging, _slope in self.parts),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        parts = tuple((_rebuilt(part), float(part["slope"])) for part in stored["parts"])
        return cls(
            parts,
            Tails(float(stored["freedom"] or math.inf)).freedom,
            float(stored["shared"]),
            bool(stored["whole"]),
        )


def unconditioned(variogram: Variogram, near: np.ndarray) -> Kriging:
    """A kriging whose error is the whole field, as all of its holes are far away."""
    far_away = near + 20 * variogram.range * np.outer(np.arange(1, 21), [1, 0])
    return Kriging(variogram).fit(far_away, np.zeros(len(far_away)))


def correlation_among(errors: Sequence[MapError]) -> np.ndarray:
    """As at held-out holes. A hole that only one of two maps has weakens their link, which is cautious."""
    parts = [(number, *part) for number, error in enumerate(errors) for part in error.parts]
    holes = [kriging.data_.samples.xy for _number, kriging, _slope in parts]
    distinct, hole = np.unique(np.vstack(holes), axis=0, return_inverse=True)
    residuals = np.zeros((len(errors), len(distinct)))
    for (number, kriging, slope), rows in zip(
        parts, np.split(hole, np.cumsum([*map(len, holes)])), strict=False
    ):
        if len(rows) > _SHRINKING_HOLES:
            alone = np.arange(len(rows))
            solver: Any = kriging.solver
            held_out = solver.held_out(alone, alone)[0][0] if hasattr(solver, "held_out") else solver.level
            residuals[number, rows] += slope * (kriging.data_.samples.values[:, 0] - held_out)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-300)
    correlation = residuals @ residuals.T * len(distinct) / (len(distinct) + _SHRINKING_HOLES)
    np.fill_diagonal(correlation, 1)
    return correlation


def _root(correlation: np.ndarray) -> np.ndarray:
    try:
        return cholesky(correlation, lower=True, check_finite=False)
    except LinAlgError:
        # A field that is all but a plane has errors so small that their covariance is mostly rounding.
        spectrum, vectors = np.linalg.eigh(correlation.clip(-1, 1))
        root = vectors * np.sqrt(spectrum.clip(0))
        return root / np.linalg.norm(root, axis=1, keepdims=True)


def _midpoint_variance(variogram: Variogram, lengths: Sequence[float]) -> np.ndarray:
    """Of the ground halfway between two points, about their mean, leaving the nugget aside."""
    half, whole = variogram(np.outer([0.5, 1], lengths), variogram.azimuth + 45) - variogram.nugget
    return np.maximum(2 * half - whole / 2, 0)


def _record(kriging: Any) -> dict[str, Any]:
    samples = kriging.data_.samples
    return {
        "variogram": dict(sorted(kriging.variogram_.to_dict().items())),
        "trend": getattr(kriging, "trend_", "none"),
        "holes": np.column_stack(
            [samples.xy, np.sqrt(kriging.solver.error * kriging.variogram_.sill)]
        ).tolist(),
    }


def _rebuilt(record: dict[str, Any]) -> Kriging:
    """A kriging with the same errors, which do not depend on the values."""
    holes = np.array(record["holes"], float).reshape(-1, 3)
    kriging = Kriging(Variogram(**record["variogram"]), trend=record["trend"])
    return kriging.fit(holes[:, :2], np.zeros(len(holes)), holes[:, 2])
