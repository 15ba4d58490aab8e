"""What a section of a study hands back."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from geohazard.io.raster.surface import SurfaceRecord
from geohazard.report.chapter import Chapter, Plot
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Zoning
from geohazard.terms.notices import Caption
from geohazard.terms.schemes import Scheme


class Saved(Protocol):
    def save(self, path: Path) -> None: ...


@dataclass(frozen=True, eq=False)
class NamedSurface:
    title: str
    surface: Surface
    record: SurfaceRecord


@dataclass(frozen=True, eq=False)
class NamedLayer:
    title: str
    frame: pd.DataFrame
    label_field: str | None = None


@dataclass(kw_only=True, eq=False)
class Part(Chapter):
    """A chapter, and what is written for it. The keys of the dicts become file names."""

    columns: dict[str, Any] = field(default_factory=dict)
    """Attached to the boreholes, row for row."""
    values: dict[str, Any] = field(default_factory=dict)
    """Scores, for the task's result."""
    surfaces: dict[str, NamedSurface] = field(default_factory=dict)
    layers: dict[str, NamedLayer] = field(default_factory=dict)
    maps: dict[str, Plot] = field(default_factory=dict)
    model: Saved | None = None
    """Saved with the study, if it was trained in it."""


@dataclass(kw_only=True, eq=False)
class Component(Part):
    """A part with a zoning. It joins the combined hazard if its scheme has hazard levels."""

    zoning: Zoning
    caption: Caption
    hole_field: str | None = None
    """The column with each hole's class, and ``basis_field`` whether that is measured or predicted."""
    basis_field: str | None = None
    outranks: str | None = None
    """The key of the learned component that this prescribed check is compared with."""
    checked_by: tuple[str, ...] = ("inrush_points",)
    """Which of ``inrush_points`` and ``drainage_holes`` should agree with its zones."""
    evidence: list[tuple[Any, float]] = field(default_factory=list)
    """The krigings that a new hole would add to, each with its slope in the quantity that is zoned."""
    evidence_break: int | None = None
    """Set where those decide only whether this class is exceeded."""


def with_given_levels(scheme: Scheme, levels: tuple[float, ...] | None) -> Scheme:
    if levels is None:
        return scheme
    whole: Any = tuple(int(level) if level.is_integer() else level for level in levels)
    return replace(scheme, levels=whole)


def basis(measured: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """What each hole's value rests on. These words are for programs, and are not translated."""
    return np.where(measured, "measured", np.where(predicted, "predicted", "unknown"))
