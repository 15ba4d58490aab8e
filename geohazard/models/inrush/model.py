"""The probability of a floor water inrush, from the factors of a hole or a working face."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit, ndtri
from sklearn.base import RegressorMixin
from threadpoolctl import threadpool_limits

from geohazard.errors import DataWarning, InputError
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.screening import grubbs_outliers, screening_table
from geohazard.models.base import FactorModel
from geohazard.models.factors import Factors
from geohazard.models.inrush.physics import breached
from geohazard.models.inrush.predictor import HIGHEST, Predictor, fit_predictor
from geohazard.models.inrush.published import Recipe
from geohazard.models.inrush.target import is_binary, probabilities
from geohazard.models.inrush.validation import score_held_out, validation_folds
from geohazard.terms.defaults import LEAST_CASES as LEAST_ROWS
from geohazard.terms.folds import NestedProgress, out_of_fold
from geohazard.terms.notices import RELATIVE
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import N_, _

LEVEL = 0.9
_REVERSED = N_(
    "In this table the target falls as the water pressure on the floor rises, against the physics. "
    "Check that 1 means an inrush, and that the columns are not swapped."
)


@dataclass(kw_only=True, repr=False, eq=False)
class InrushModel(RegressorMixin, Recipe, FactorModel):
    """Learns from probabilities in 0..1, or from yes/no outcomes. ``predict`` returns the probability.

    Under either method, floor damage that reaches through the aquiclude gives the highest probability.

    Parameters
    ----------
    method
        ``"auto"`` blends XGBoost with smooth learners, and keeps to the physics of the factors that it
        recognises. ``"published"`` is Gaussian mixture, ISOMAP and XGBoost tuned by the whale algorithm.
    base_rate
        For outcomes, the share of such places that really have an inrush.
    cv
        The validation that ``fit`` runs, with all fitting redone inside it: a number of folds, ``"loo"`` for
        leave-one-out, ``"holdout"`` for a fifth of the rows, or 0 for none.
    random_state
        Seeds the folds, the trees, the generated rows and the search.
    scale, remove_outliers
        These and the rest are stages of the published method: min-max scaling, and training without the
        rows that Grubbs' test flags.
    max_vif
        Drop factors until no variance inflation factor is above this; the paper uses 5.
    augment
        The rows after augmentation, as a multiple of those given; 1 switches it off.
    reduction
        ``"isomap"``, ``"grey"`` (keep the factors of highest grey relational grade) or ``"none"``.
    dimensions, neighbors
        Of the reduction; None chooses from 2 to 10, or keeps 9 factors under ``"grey"``.
    search, population, iterations
        The swarm and its budget; ``"none"`` takes the paper's hyperparameters.

    Attributes
    ----------
    binary_ : whether it learned from outcomes.
    outliers_ : for each training row and factor, whether Grubbs' test flags the value.
    predictor_ : the fitted parts.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from geohazard import InrushModel
    >>> cases = pd.DataFrame({"water_pressure": np.linspace(1, 5, 20)})
    >>> model = InrushModel(cv=0).fit(cases, np.linspace(0.1, 0.9, 20))
    >>> model.predict(pd.DataFrame({"water_pressure": [2, 4]})).round(1).tolist()
    [0.3, 0.7]
    """

    kind = "inrush"
    methods = ("auto", "published")

    base_rate: float | None = None
    cv: int | str = 5
    training_target_: Floats = field(init=False, metadata={"key": "target"})
    predictor_: Predictor = field(init=False)

    def fit(
        self, X: Factors, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress = silent
    ) -> Self:
        """Validate, then fit on all rows. Equal rows, and rows of one group, are held out together."""
        matrix, target, groups, _known = self.training_data(X, y, groups)
        keys, binary = self.keys_, is_binary(target)
        shift = self._base_rate_shift(target)
        recipe = self.checked_recipe() if self.method == "published" else None

        def fit(rows: Integers, report: Progress) -> Predictor:
            return fit_predictor(
                matrix[rows], target[rows], groups[rows], keys, recipe, binary, self.random_state, report
            )

        def estimate(train: Integers, held: Integers) -> Floats:
            return np.column_stack(fit(train, steps.inner).estimate(matrix[held], LEVEL))

        validation, steps = None, NestedProgress(progress)
        with threadpool_limits(1):  # on matrices this small, threads only wait for each other
            if self.cv != 0:
                folds = validation_folds(self.cv, target, groups, self.random_state)
                predicted, lower, upper = out_of_fold(estimate, folds, steps).T
                validation = score_held_out(predicted, target, groups, folds)
                if not binary:
                    inside = (lower <= target) & (target <= upper)
                    validation.scores["coverage"] = float(inside.sum() / validation.rows)
            whole = fit(
                np.arange(len(target)), lambda _stage, *steps: progress(_("Training the model"), *steps)
            )
        self.predictor_ = replace(whole, shift=shift, lowest=whole.lowest * min(np.exp(shift), 1))
        self.training_target_ = target
        self._keep_validation(validation)
        if self.relative_:
            warnings.warn(_(RELATIVE), DataWarning, stacklevel=2)
        if whole.features.contradicted(whole.gaps.fill(matrix), target):
            warnings.warn(_(_REVERSED), DataWarning, stacklevel=2)
        return self

    def training_data(
        self, X: Factors, y: ArrayLike, groups: ArrayLike | None = None
    ) -> tuple[Floats, Floats, Integers, np.ndarray]:
        """Learn the factors. Returns the rows that have a target, their targets, groups and mask."""
        target = probabilities(np.ravel(y), lambda row: _("Row {row}").format(row=row))
        matrix, _target, groups, known = self._training_rows(X, target, groups, LEAST_ROWS)
        if np.ptp(target[known]) == 0:
            message = _("Every target is {value:g}. To learn, the table needs both safer and riskier cases.")
            raise InputError(message.format(value=target[known][0]))
        if all(factor.low == factor.high for factor in self.factors_):
            raise InputError(_("Every row has the same factors, so there is nothing to learn from."))
        return matrix, target[known], groups, known

    @property
    def keys_(self) -> list[str | None]:
        """The vocabulary's key for each factor."""
        return [factor.key for factor in self.factors_]

    @property
    def binary_(self) -> bool:
        return is_binary(self.training_target_)

    @property
    def relative_(self) -> bool:
        """Whether the output only ranks places, having been learned from outcomes without a base rate."""
        return self.binary_ and self.base_rate is None

    @property
    def outliers_(self) -> np.ndarray:
        return grubbs_outliers(self.training_matrix_)

    def screening(self) -> pd.DataFrame:
        """Grubbs' test, variance inflation, the Kolmogorov-Smirnov test and grey grade of each factor."""
        as_given = self.training_matrix_ / [factor.scale for factor in self.factors_]
        return screening_table(pd.DataFrame(as_given, columns=self.feature_names_in_), self.training_target_)

    def predict(self, X: Factors) -> Floats:
        """The probability for each row; NaN for a row with no factor at all."""
        matrix = self.matrix(X)
        return self.predictor_.probability(matrix)

    def predict_interval(self, X: Factors, level: float = LEVEL) -> tuple[Floats, Floats]:
        """Lower and upper bounds. They widen away from the training rows, and where factors are missing."""
        if not 0 < level < 1:
            raise InputError(_("The level of an interval lies between 0 and 1, as in 0.9."))
        matrix = self.matrix(X)
        return self.predictor_.estimate(matrix, level)[1:]

    def predict_logit(self, X: Factors) -> tuple[Floats, Floats]:
        """The mean and standard deviation of each row's log odds, for kriging with error."""
        matrix = self.matrix(X)
        predictor = self.predictor_
        probability, lower, upper = predictor.estimate(matrix, LEVEL)
        mean = logit(probability.clip(5 * predictor.lowest, 1 - 5 * (1 - HIGHEST)))
        # The bound nearer to one half is the one that the ends of the scale do not distort.
        bound = logit(np.where(probability < 0.5, upper, lower).clip(predictor.lowest, HIGHEST))
        return mean, np.maximum(np.abs(bound - mean) / ndtri(0.5 + LEVEL / 2), 0.01)

    def outputs(self, matrix: Floats) -> Floats:
        return self.predictor_.probability(matrix)[:, None]

    def output_names(self) -> list[str]:
        return ["inrush_probability"]

    def prediction_table(self, X: Factors) -> pd.DataFrame:
        matrix = self.matrix(X)
        probability, lower, upper = self.predictor_.estimate(matrix, LEVEL)
        columns = {
            "predicted_inrush_probability": probability,
            "inrush_probability_lower": lower,
            "inrush_probability_upper": upper,
            "damage_through_aquiclude": breached(matrix, self.keys_),
        }
        if self.relative_:
            columns["probability_is_relative"] = np.full(len(matrix), True)
        return pd.DataFrame(
            columns | self.flags(matrix), index=X.index if isinstance(X, pd.DataFrame) else None
        )

    def _base_rate_shift(self, target: Floats) -> float:
        """King and Zeng's prior correction, from "Logistic Regression in Rare Events Data"."""
        if self.base_rate is None:
            return 0.0
        if not is_binary(target):
            raise InputError(
                _("A base rate corrects yes/no outcomes. This target holds probabilities: leave it out.")
            )
        if not 0 < self.base_rate < 1:
            raise InputError(_("The base rate is a share between 0 and 1, as in 0.05 for 5 %."))
        return float(logit(self.base_rate) - logit(target.mean()))
