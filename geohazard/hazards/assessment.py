"""What every section of a study is, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from geohazard.hazards.field import Interpolator
from geohazard.hazards.mine import ASSUMED, MEASURED, Mine
from geohazard.spatial.surface import Surface
from geohazard.spatial.zoning.rule import Rules, Zoning


class Findings(dict[str, dict[str, Any]]):
    """What was found or assumed, by kind and in order, with its figures. Chapters have the words for them."""

    def add(self, kind: str, /, **figures: Any) -> None:
        self[kind] = figures

    def add_holes(self, kind: str, holes: np.ndarray, **figures: Any) -> None:
        """A finding about some holes, if there are any."""
        if len(holes):
            self.add(kind, holes=holes, count=len(holes), **figures)


class Assessment:
    """One section of a study, on one seam and aquifer.

    ``fit`` does all that does not depend on the accepted risk, and ``conclude`` the rest. ``needs`` are the
    outcomes of the sections that its declaration names, as far as the study has them.
    """

    checked_by: tuple[str, ...] = ("inrush_points",)
    """Which of ``inrush_points`` and ``drainage_holes`` should agree with its zones."""
    outranks: ClassVar[str] = ""
    """The learned section that this prescribed check is compared with."""

    def __init__(
        self, key: str, mine: Mine, section: Any, interpolator: Interpolator, needs: Sequence["Outcome"] = ()
    ) -> None:
        self.key, self.section, self.interpolator, self.needs = key, section, interpolator, needs
        self.kind: str = getattr(section, "section", "combined")
        self.progress, self.findings = interpolator.progress, Findings()
        self.columns: dict[str, Any] = {}
        """For the borehole layer, hole for hole."""
        self.values: dict[str, Any] = {}
        """Scores, for programs."""
        self.derived: dict[str, np.ndarray] = {}
        """Quantities at the holes, which fill gaps for the sections that need this one."""
        self.corrected: dict[str, np.ndarray] = {}
        """The same, for values that take the place of the file's."""
        self.model: Any = None
        """What was learned or frozen here, to be saved with the study."""
        self.evidence: list[tuple[Any, float]] = []
        """The krigings that a new hole would add to, each with its slope in the quantity that is zoned."""
        self.mine, self.synthetic = mine, mine.synthetic
        self.fit()
        self._mark_assumed()

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        """The terms of the vocabulary, or the settings, without which it cannot be made."""
        return []

    @classmethod
    def begin(cls, mine: Mine, section: Any) -> None:
        """Start ``ahead`` what needs no other section, while the earlier ones are fitted."""

    def fit(self) -> None:
        """Fit and validate."""

    def _mark_assumed(self) -> None:
        """A hole's result is not measured if a constant stands in it for the ground."""
        if (name := getattr(self, "hole_basis", "")) in self.columns:
            for key in self.mine.assumed.keys() & getattr(self.section, "reads", ()):
                marked = self.mine.assumed[key] & (self.columns[name] == MEASURED)
                self.columns[name] = np.where(marked, ASSUMED, self.columns[name])

    def conclude(self, rules: Rules) -> "Outcome":
        """Apply the rules. Nothing is fitted."""
        return Outcome(self, rules, None, dict(self.columns), dict(self.values))

    def outranked(self, others: Sequence["Outcome"]) -> list["Outcome"]:
        """Those of the others that are learned from this check's own aquifer."""
        learned = (each for each in others if each.assessment.kind == self.outranks)
        return [each for each in learned if any(need.assessment is self for need in each.assessment.needs)]

    def needed(self, kind: str) -> "Outcome | None":
        return next((each for each in self.needs if each.assessment.kind == kind), None)


@dataclass(frozen=True, eq=False)
class MappedSurface:
    """A raster of a result, with its values at the holes that it rests on and NaN at the others."""

    surface: Surface
    at_holes: np.ndarray
    measured: np.ndarray
    unit: str = ""
    term: str | None = None
    validation: Any = None
    danger: str = ""
    """'high' or 'low': the side on which the ground is less safe, where the term does not say."""
    decides: bool = False
    """Whether the zones rest on it and on other rules, which zoning it anew must not lose."""


@dataclass(eq=False)
class Outcome:
    """An assessment under one accepted risk. The keys of the dicts become names of columns and files."""

    assessment: Any
    rules: Rules
    zoning: Zoning | None
    columns: dict[str, Any] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    """Those that depend on the risk. The others are the assessment's."""
    surfaces: dict[str, MappedSurface] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    layers: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Each with a column ``geometry`` of shapes in the mine's system."""
    zonings: dict[str, Zoning] = field(default_factory=dict)
    """Other zonings, that are drawn for comparison."""

    @property
    def key(self) -> str:
        return str(self.assessment.key)

    @property
    def zoned(self) -> Zoning:
        """The zoning of an outcome that is known to have one."""
        if self.zoning is None:
            raise AttributeError(self.key)
        return self.zoning

    @property
    def has_levels(self) -> bool:
        """Whether it counts in the combined hazard."""
        return bool(self.zoning and self.zoning.scheme.levels)
