"""The scores of a kriged surface at held-out points, beside those of the mean and of IDW."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from geohazard.spatial.kriging.held_out import HeldOut
from geohazard.spatial.tails import Z_90
from geohazard.terms.skill import beats_baseline
from geohazard.terms.text import _


@dataclass(frozen=True, eq=False)
class SurfaceValidation:
    """Everything is on the transformed scale. Scores are NaN where too few points could be held out."""

    rmse: float
    mean_rmse: float
    idw_rmse: float
    coverage: float
    """The share of the points that fell within their 90 % interval."""
    skilful: bool
    refitted: bool
    """Whether the variogram was fitted anew without the points held out."""
    transform: str | None
    rows: np.ndarray = field(repr=False)
    """Which rows of the input were scored. The arrays below follow it."""
    observed: np.ndarray = field(repr=False)
    predicted: np.ndarray = field(repr=False)
    std: np.ndarray = field(repr=False)

    @classmethod
    def of(cls, held: HeldOut, transform: str | None) -> Self:
        observed, predicted, std = held.observed[:, 0], held.kriged[:, 0], np.sqrt(held.variance)
        losses = [(guess[:, 0] - observed) ** 2 for guess in (held.kriged, held.mean, held.idw)]
        scored = bool(np.isfinite(predicted).any())
        rmse, mean_rmse, idw_rmse = (math.sqrt(loss.mean()) if scored else math.nan for loss in losses)
        return cls(
            rmse=rmse,
            mean_rmse=mean_rmse,
            idw_rmse=idw_rmse,
            coverage=float(np.mean(np.abs(predicted - observed) <= Z_90 * std))
            if np.isfinite(std).any()
            else math.nan,
            skilful=scored and bool(np.ptp(observed)) and beats_baseline(losses[0], losses[1], held.groups),
            refitted=held.refitted,
            transform=transform,
            rows=held.rows,
            observed=observed,
            predicted=predicted,
            std=std,
        )

    @property
    def residuals(self) -> np.ndarray:
        """Observed less predicted."""
        return self.observed - self.predicted

    def to_dict(self) -> dict[str, Any]:
        """The scores, in types that JSON can hold."""
        scores = {name: getattr(self, name) for name in ("rmse", "mean_rmse", "idw_rmse", "coverage")}
        return {name: None if math.isnan(score) else score for name, score in scores.items()} | {
            "skilful": self.skilful,
            "points": len(self.rows),
            "refitted": self.refitted,
            "transform": self.transform,
        }

    def __str__(self) -> str:
        if math.isnan(self.rmse):
            return _("Too few points to validate the surface: it has no demonstrated skill.")
        wording = _(
            "At {count} held-out points, the RMSE{scale} is {rmse:.4g}; the mean gives {mean:.4g} and IDW "
            "{idw:.4g}. The 90 % intervals hold {coverage:.0f} %."
        )
        if math.isnan(self.coverage):
            wording = _("At {count} held-out points, the RMSE is {rmse:.4g}; the mean gives {mean:.4g}.")
        scores = wording.format(
            count=len(self.rows),
            scale=f" ({scale_name(self.transform)})" if self.transform else "",
            rmse=self.rmse,
            mean=self.mean_rmse,
            idw=self.idw_rmse,
            coverage=100 * self.coverage,
        )
        return f"{scores} {verdict(self.skilful)}"


def verdict(skilful: bool) -> str:
    if skilful:
        return _("The surface beats the mean.")
    return _(
        "No spatial structure is demonstrated: the surface does not beat the mean beyond sampling noise."
    )


def scale_name(transform: str) -> str:
    return _("natural log") if transform == "log" else _("logit")
