"""A quantity that is known everywhere, with its error: kriged from the holes, or one value for the mine."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from geohazard.declarations.krige import VariogramOptions
from geohazard.declarations.mine import FieldOptions
from geohazard.errors import InputError
from geohazard.hazards.mine import Mine
from geohazard.hazards.shallower import Sections, shallower
from geohazard.spatial import transforms
from geohazard.spatial.faulting.traces import Faults
from geohazard.spatial.kriging.cokriging import Cokriging
from geohazard.spatial.kriging.estimator import Kriging
from geohazard.spatial.quantities import is_horizon, limits_of
from geohazard.spatial.reach import Reach
from geohazard.spatial.tails import NORMAL, Tails
from geohazard.spatial.validation import SurfaceValidation
from geohazard.spatial.variogram.model import Variogram
from geohazard.terms.cache import remembered
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _
from geohazard.terms.vocabulary import load_vocabulary

_HOLES_OF_A_SKETCH = 150


@dataclass(frozen=True, eq=False)
class Field:
    """A fitted kriging of one quantity. The arrays follow the mine's holes, on the transformed scale."""

    key: str
    kriging: Any
    validation: SurfaceValidation | None
    values: np.ndarray
    """NaN at the holes that have none."""
    at_holes: np.ndarray
    """The mean and the standard deviation: a hole's own where it has a value, and kriged elsewhere."""
    held_out: np.ndarray
    """The same, as if each hole had not been drilled."""
    xy: np.ndarray
    """The holes that it rests on."""
    reach: Reach

    @property
    def tails(self) -> Tails:
        return getattr(self.kriging, "tails_", NORMAL)

    @property
    def residuals(self) -> np.ndarray:
        """The error at each held-out hole, in standard deviations."""
        mean, std = self.held_out
        return (self.values - mean) / np.where(std > 0, std, np.nan)


@dataclass(frozen=True, eq=False)
class Interpolator:
    """Makes every kriging of a study, so that the faults and what the user fixed reach every hazard."""

    fixed: Mapping[str, FieldOptions] = field(default_factory=dict)
    reach: float | None = None
    least_reach: float = 0.0
    progress: Progress = silent
    asked: set[str] = field(default_factory=set)
    """The keys of the fields made so far, against which those of ``fixed`` are checked."""
    faults: Faults | None = None
    sections: Sections = ()

    def template(self, key: str, transform: str | None = None, fixed_scale: bool = False) -> Kriging:
        """The unfitted kriging of a quantity, given its usual transform and whether that may be changed."""
        self.asked.add(key)
        own = self.fixed.get(key, FieldOptions.from_values({}))
        usual, transform = transform, {"auto": transform, "none": None}.get(own.transform, own.transform)
        if fixed_scale and transform != usual:
            raise InputError(_("The transform of '{key}' cannot be changed. Leave it out.").format(key=key))
        variogram = Variogram(**{name: getattr(own, name) for name in VariogramOptions.options()})
        return Kriging(
            variogram,
            neighbors=own.neighbors,
            trend=own.trend,
            transform=transform,
            faults=self.faults.without_throws() if self.faults and not is_horizon(key) else self.faults,
            limits=None if transform else limits_of(key, load_vocabulary().terms.get(key)),
        )

    def krige(
        self,
        mine: Mine,
        key: str,
        values: np.ndarray,
        error: np.ndarray | None = None,
        transform: str | None = None,
        validate: bool = True,
    ) -> Field:
        """Fit and validate a field on the holes that have a value."""
        rows = np.flatnonzero(~np.isnan(values) & mine.placed)
        if not mine.can_krige(values):
            few = _(
                "{quantity} is known at {count} holes. A map needs three or more, at different positions."
            ).format(quantity=label_of(key), count=len(rows))
            hint = _("If its column was not recognised, name it in '{option}'.").format(option=key)
            raise mine.file.source.error(few if len(rows) else f"{few} {hint}")
        error = np.zeros(len(values)) if error is None else np.nan_to_num(error)
        measurements = mine.xy[rows], values[rows], error[rows], mine.names[rows]
        template = self.template(key, transform, fixed_scale=transform is not None)
        # What the user fixed describes the field itself, and not what a horizon leaves of it.
        helped = None if key in self.fixed else shallower(key, mine, mine.xy[rows], self.sections)
        kriging, validation = _fitted(template, measurements, helped, validate, progress=self.progress)
        return self.field(
            mine, key, kriging, validation, transforms.forward(values, template.transform), error
        )

    def sketch(self, mine: Mine, key: str, values: np.ndarray) -> Field:
        """A field that is only drawn. With many holes, some of them give its variogram, and faults none.

        It still passes through every hole.
        """
        rows = np.flatnonzero(~np.isnan(values) & mine.placed)
        some = np.random.default_rng(0).permutation(rows)[:_HOLES_OF_A_SKETCH]
        if len(some) == len(rows) or key in self.fixed or not np.ptp(values[some]):
            return self.krige(mine, key, values, validate=False)
        kriging = replace(self, faults=None).template(key)
        for used in (some, rows):
            measurements = mine.xy[used], values[used], None, mine.names[used]
            fitted = _fitted(kriging, measurements, None, False, progress=self.progress)[0]
            found: dict[str, Any] = {"variogram": fitted.variogram_, "trend": fitted.trend_}
            kriging = Kriging(**kriging.get_params() | found)
        return self.field(mine, key, fitted, None, values)

    def field(
        self, mine: Mine, key: str, kriging: Any, validation: Any, values: np.ndarray, error: Any = 0.0
    ) -> Field:
        """A kriging that was fitted to these values, with what it gives at the holes."""
        known, (mean, std) = ~np.isnan(values), kriging.predict_gaussian(mine.xy)
        at_holes = np.array([np.where(known, values, mean), np.where(known, error, np.nan_to_num(std))])
        held, rows = at_holes.copy(), np.flatnonzero(known & mine.placed)
        if validation:
            held[:, rows[validation.rows]] = validation.predicted, validation.std
        reach = Reach.of(mine.xy[rows], self.reach, self.least_reach)
        return Field(key, kriging, validation, values, at_holes, held, mine.xy[rows], reach)


def label_of(key: str) -> str:
    """A field's name for a reader: that of its term, or else the user's own header."""
    terms = load_vocabulary().terms
    return _(terms[key].label) if key in terms else key


@remembered
def _fitted(
    template: Kriging, measurements: tuple[Any, ...], helped: Any, validate: bool, *, progress: Progress
) -> tuple[Kriging, SurfaceValidation | None]:
    if helped:
        further, covariates = helped
        added = further, *np.full((3, len(further)), np.nan)
        rows = (np.concatenate(pair) for pair in zip(measurements, added, strict=True))
        kriging: Kriging = Cokriging(**template.get_params()).fit(*rows, covariates=covariates)
    else:
        kriging = template.fit(*measurements)
    return kriging, kriging.validate(progress=progress) if validate else None
