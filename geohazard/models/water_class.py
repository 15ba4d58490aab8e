"""The water-bearing class of a borehole, from its factors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin

from geohazard.errors import InputError
from geohazard.geology.water_classes import classes_from_labels, ordered_labels
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.averaged_kde import AveragedKde, Candidate
from geohazard.learning.kde_bayes import bayes_probabilities, fails_normality, shapiro_wilk
from geohazard.learning.shapley import Additive
from geohazard.learning.validation import validate
from geohazard.models.base import FactorModel
from geohazard.models.factors import Factors
from geohazard.terms.defaults import LEAST_TESTED_HOLES as LEAST_ROWS
from geohazard.terms.folds import ALWAYS_TRAINING, deal_folds, out_of_fold, splits
from geohazard.terms.progress import Progress, silent
from geohazard.terms.schemes import MOST_CLASSES, Scheme, water_scheme
from geohazard.terms.skill import SIGNIFICANCE
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import recognise

_LEAVE_ONE_OUT_UP_TO = 30
_INNER_FOLDS = 10


@dataclass(kw_only=True, repr=False, eq=False)
class WaterClassModel(ClassifierMixin, FactorModel):
    """KDE-Bayes classifier of water-bearing classes.

    Parameters
    ----------
    method
        ``"auto"``: KDE-Bayes averaged over smoothing and factors, which uses the order of the classes and
        falls back to their shares where the factors say little. ``"published"``: the paper's equations 3
        to 5. ``"mixed"``: kernel densities only for the factors that fail the Shapiro-Wilk test.
        ``"gaussian"``: Gaussian naive Bayes.
    scheme
        ``"regulation"``, ``"paper"``, or a list of breaks. With one, the classes are numbered from 1.
    target
        Whether ``y`` holds a ``"class"`` or a unit ``"inflow"`` to be classed by the scheme (the
        regulation's if none is given). ``"auto"`` takes inflow where ``y`` has fractions, is named as a
        unit inflow, or breaks are given.
    cv
        Folds of the validation that ``fit`` runs: None for leave-one-out up to 30 rows and ten folds
        above, 0 for none.
    random_state
        Seeds the folds.

    Examples
    --------
    >>> import pandas as pd
    >>> from geohazard import WaterClassModel
    >>> holes = pd.DataFrame({"sand_ratio": [0.1, 0.15, 0.2, 0.25, 0.6, 0.7, 0.75, 0.8]})
    >>> inflow = [0.02, 0.05, 0.03, 0.08, 0.4, 0.7, 0.5, 0.9]
    >>> model = WaterClassModel(scheme="regulation").fit(holes, inflow)
    >>> model.predict(pd.DataFrame({"sand_ratio": [0.18, 0.72]})).tolist()
    [1, 2]
    """

    kind = "water-class"
    methods = ("auto", "published", "mixed", "gaussian")

    scheme: str | Sequence[float] | Scheme | None = None
    target: str = "auto"
    cv: int | None = None
    random_state: int | None = 0
    scheme_: Scheme | None = field(init=False)
    classes_: np.ndarray = field(init=False)
    rank_of_class_: Integers = field(init=False)
    ordered_: bool = field(init=False)
    ranks_: Integers = field(init=False)
    groups_: Integers = field(init=False, metadata={"key": "twins"})
    candidates_: list[Candidate] = field(init=False)

    def fit(
        self, X: Factors, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress = silent
    ) -> Self:
        """Fit and validate on the rows with a target. Equal rows, and those of a group, share a fold."""
        matrix, target, self.groups_, _known = self._training_rows(X, y, groups, LEAST_ROWS)
        self._learn_classes(target)
        self.candidates_ = self._fit_candidates(np.arange(len(matrix)))
        count = self.groups_.max() + 1
        if self.cv == 0 or count < 2:
            self._keep_validation(None)
            return self
        wanted = max(self.cv, 2) if self.cv else count if count <= _LEAVE_ONE_OUT_UP_TO else 10
        folds = deal_folds(self.groups_, self.ranks_, wanted, self.random_state)

        def fit_and_predict(train: Integers, held: Integers) -> Floats:
            return self._predict(train, self._fit_candidates(train), matrix[held])

        held_out = out_of_fold(fit_and_predict, folds, progress)
        observed = np.argsort(self.rank_of_class_)[self.ranks_]
        self._keep_validation(validate(observed, held_out, folds, self.groups_))
        return self

    def predict_proba(self, X: Factors) -> Floats:
        """The probability of each of ``classes_``."""
        return self.outputs(self.matrix(X))

    def predict(self, X: Factors) -> NDArray[Any]:
        """The likeliest class of each row."""
        return self._likeliest(self.predict_proba(X))

    def unseen_outputs(self, matrix: Floats, withheld: NDArray[np.bool_] | None = None) -> Floats:
        """``outputs``, but a row that was trained on is answered without itself and its group.

        The rows marked ``withheld`` are kept out of the training altogether, the weighing included.
        """
        own = self.training_rows_of(matrix)
        group = np.where(own >= 0, self.groups_[own], -1)
        kept = np.flatnonzero(~np.isin(self.groups_, [] if withheld is None else group[withheld]))
        candidates = self.candidates_
        if 0 < len(kept) < len(self.groups_):
            candidates = self._fit_candidates(kept)
        else:
            kept = np.arange(len(self.groups_))
        outputs = self._predict(kept, candidates, matrix)
        folds = np.where(np.isin(group, self.groups_[kept]), group % _INNER_FOLDS, ALWAYS_TRAINING)
        for _others, rows in splits(folds):
            if len(train := kept[self.groups_[kept] % _INNER_FOLDS != folds[rows[0]]]):
                outputs[rows] = self._predict(train, candidates, matrix[rows])
        return outputs

    def normality(self) -> pd.DataFrame:
        """The Shapiro-Wilk test of each factor over the training rows."""
        statistic, p = shapiro_wilk(self.training_matrix_).T
        return pd.DataFrame(
            {"factor": self.feature_names_in_, "W": statistic, "p": p, "normal": p >= SIGNIFICANCE}
        )

    def factor_weights(self) -> pd.Series:
        """For ``"auto"``, the share of the average in which each factor takes part; otherwise 1."""
        weights = self._averaged(slice(None), self.candidates_).factor_weights()
        return pd.Series(weights if self.method == "auto" else 1.0, self.feature_names_in_)

    def additive(self) -> Additive | None:
        averaged = self._averaged(slice(None), self.candidates_)
        return averaged.additive(self.rank_of_class_) if self.method == "auto" else None

    def outputs(self, matrix: Floats) -> Floats:
        return self._predict(np.arange(len(self.ranks_)), self.candidates_, matrix)

    def output_names(self) -> list[str]:
        return [self.scheme_.name(code) if self.scheme_ else str(code) for code in self.classes_.tolist()]

    def prediction_table(self, X: Factors) -> pd.DataFrame:
        """Each row's class, probabilities and flags. A row with no factor at all gets no class."""
        matrix = self.matrix(X)
        probabilities = self.outputs(matrix)
        table = pd.DataFrame({"predicted_water_class": self._likeliest(probabilities)}).convert_dtypes()
        if self.scheme_:
            labels = {code: self.scheme_.label(code) for code in self.classes_.tolist()}
            table["predicted_water_class_name"] = table["predicted_water_class"].map(labels)
            table["water_class_scheme"] = _(self.scheme_.title)
        for label, column in zip(self.classes_, probabilities.T, strict=True):
            table[f"probability_{label}"] = column
        table.loc[np.isnan(matrix).all(axis=1)] = None
        return table.assign(**self.flags(matrix))

    def _likeliest(self, probabilities: Floats) -> NDArray[Any]:
        """The most probable class of each row; a tie goes to the wetter."""
        wettest_first = np.argsort(-self.rank_of_class_)
        return self.classes_[wettest_first[probabilities[:, wettest_first].argmax(axis=1)]]

    def _learn_classes(self, target: pd.Series) -> None:
        self.scheme_ = None if self.scheme is None else water_scheme(self.scheme)
        self.ordered_ = True
        if self._holds_inflow(target):
            heading = recognise(str(target.name))
            inflow = pd.to_numeric(target, errors="coerce") * (heading.scale if heading else 1)
            if inflow.isna().any() or (inflow < 0).any():
                raise InputError(_("A unit inflow must be a number, zero or more."))
            self.scheme_ = self.scheme_ or water_scheme("regulation")
            codes = self.scheme_.classify(inflow)
        elif self.scheme_:
            codes = classes_from_labels(target, self.scheme_)[0]
        if self.scheme_:
            self.classes_ = np.arange(1, len(self.scheme_) + 1)
            self.rank_of_class_, self.ranks_ = self.classes_ - 1, codes - 1
            return
        whole = pd.api.types.is_float_dtype(target)
        self.classes_, indices = np.unique(
            np.array((target.astype(int) if whole else target).tolist()), return_inverse=True
        )
        if not 2 <= len(self.classes_) <= MOST_CLASSES:
            raise InputError(
                _(
                    "The target must hold 2 to {most} classes, and holds: {labels}. "
                    "For inflows, give a scheme or breaks."
                ).format(most=MOST_CLASSES, labels=listing(self.classes_))
            )
        labels = self.classes_.tolist()
        stated = isinstance(target.dtype, pd.CategoricalDtype) and target.cat.ordered
        order = (
            [label for label in target.cat.categories if label in labels]
            if stated
            else ordered_labels(labels)
        )
        self.ordered_ = order is not None
        self.rank_of_class_ = np.array([(order or labels).index(label) for label in labels])
        self.ranks_ = self.rank_of_class_[indices]

    def _holds_inflow(self, target: pd.Series) -> bool:
        if self.target not in ("auto", "class", "inflow"):
            raise InputError(_("target must be 'auto', 'class' or 'inflow'."))
        if self.target != "auto" or not pd.api.types.is_numeric_dtype(target):
            return self.target == "inflow"
        heading = recognise(str(target.name))
        if heading and heading.term.key in ("unit_inflow", "water_class"):
            return heading.term.key == "unit_inflow"
        return bool((target % 1 != 0).any()) or not isinstance(self.scheme, str | Scheme | None)

    def _averaged(self, rows: Integers | slice, candidates: list[Candidate]) -> AveragedKde:
        matrix, ranks = self.training_matrix_[rows], self.ranks_[rows]
        return AveragedKde(matrix, ranks, len(self.classes_), self.ordered_, candidates)

    def _fit_candidates(self, rows: Integers) -> list[Candidate]:
        return self._averaged(rows, []).fit(self.groups_[rows]).candidates if self.method == "auto" else []

    def _predict(self, rows: Integers, candidates: list[Candidate], queries: Floats) -> Floats:
        """``outputs`` from these training rows alone."""
        if self.method == "auto":
            return self._averaged(rows, candidates).predict_proba(queries)[:, self.rank_of_class_]
        matrix = self.training_matrix_[rows]
        by_kernel = np.full(matrix.shape[1], self.method == "published")
        by_kernel = fails_normality(matrix) if self.method == "mixed" else by_kernel
        by_rank = bayes_probabilities(matrix, self.ranks_[rows], len(self.classes_), queries, by_kernel)
        return by_rank[:, self.rank_of_class_]

    @classmethod
    def from_content(cls, content: dict[str, Any]) -> Self:
        model = super().from_content(content)
        return model.set_params(scheme=model.scheme_) if isinstance(model.scheme, dict) else model
