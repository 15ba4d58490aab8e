"""The source of a water sample, from its chemistry."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from geohazard.errors import DataWarning, ExtrapolationWarning, InputError
from geohazard.geology.mixing import Mixtures
from geohazard.learning.arrays import Floats, Integers, patterns
from geohazard.learning.open_set import plausible
from geohazard.learning.validation import validate
from geohazard.models.base import FactorModel
from geohazard.models.factors import Factors, as_frame
from geohazard.models.source.labels import UNKNOWN, source_codes, source_labels
from geohazard.models.source.published import SEARCHES
from geohazard.models.source.sheet import Chemistry, analyte, chemistry_columns, read_chemistry, supply
from geohazard.models.source.training import INNER_FOLDS, Predictor, Trainer
from geohazard.terms.ions import ANALYTES, IONS, is_chemistry
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, suggestion
from geohazard.terms.threads import one_blas_thread
from geohazard.terms.vocabulary import recognise

_MIN_IONS_TO_UNMIX = 3
_MOST_NAMED = 3
_LEAST_SPREAD = 0.1


@dataclass(kw_only=True, repr=False, eq=False)
class SourceModel(ClassifierMixin, FactorModel):
    """Tells which known source a water sample came from, or that it is like none of them.

    Parameters
    ----------
    method
        ``"auto"``: a calibrated pool of kernel, mixture and linear discriminants on concentrations, ion
        shares and ion ratios. ``"published"``: XGBoost tuned by a sparrow search.
    units
        ``"mg/L"``, ``"meq/L"`` or ``"mmol/L"``: the unit of the training table's ions, whatever its headers
        say. None takes it from the headers and checks it against the numbers.
    features
        The columns that are factors; by default all. Other ions still count in the check of the units.
    cv
        Folds of the validation that ``fit`` runs; 0 for none. The published search is repeated in each.
    search, population, iterations
        For the published method: ``"clssa"`` or another search, ``"none"`` for the paper's optimum, or
        ``"untuned"`` for XGBoost's defaults; and the search's budget.
    random_state
        Seeds the folds, the mixtures and the search.

    Attributes
    ----------
    units_ : the unit in which the training table's ions were read.
    checks_ : on held-out rows, how often the plausible set held the true source (``set_coverage``), its
        mean size (``set_size``), and the share called unknown (``called_unknown``).

    Examples
    --------
    >>> import pandas as pd
    >>> from geohazard import SourceModel
    >>> ions = {"Na (mg/L)": [20, 24, 28, 400, 450, 500], "Ca (mg/L)": [90, 99, 85, 9, 12, 8]}
    >>> model = SourceModel(cv=0).fit(pd.DataFrame(ions), ["limestone"] * 3 + ["sandstone"] * 3)
    >>> model.predict(pd.DataFrame({"Na (mg/L)": [430], "Ca (mg/L)": [10]})).tolist()
    ['sandstone']
    """

    kind = "source"
    methods = ("auto", "published")

    units: str | None = None
    features: Sequence[str] | None = None
    cv: int = 5
    search: str = "clssa"
    population: int = 60
    iterations: int = 100
    random_state: int | None = 0
    classes_: np.ndarray = field(init=False)
    codes_: Integers = field(init=False)
    groups_: Integers = field(init=False)
    units_: str = field(init=False)
    checks_: dict[str, float] = field(init=False)
    predictor_: Predictor = field(init=False)

    def fit(
        self, X: Factors, y: ArrayLike, groups: ArrayLike | None = None, progress: Progress = silent
    ) -> Self:
        """Fit and validate on the rows with a source. Duplicates, and rows of one group, share a fold."""
        trainer = self.trainer(X, y, groups)
        self.codes_, self.groups_ = trainer.classes, trainer.groups
        self.checks_ = {}
        with one_blas_thread():
            self.predictor_ = trainer.fit(np.arange(len(self.codes_)), progress)
            if not self.cv or self.groups_.max() == 0:
                self._keep_validation(None)
                return self
            held_out, self.checks_ = trainer.held_out(progress)
        self._keep_validation(validate(self.codes_, held_out, trainer.folds, self.groups_))
        return self

    def trainer(self, X: Factors, y: ArrayLike, groups: ArrayLike | None = None) -> Trainer:
        """The first step of ``fit``: learn the factors, their units and the sources."""
        if self.search not in SEARCHES:
            unknown = _("There is no search '{name}'.").format(name=self.search)
            raise InputError(f"{unknown} {suggestion(str(self.search), SEARCHES)}")
        frame = as_frame(X)
        sheet = read_chemistry(frame, self.units)
        converted = {
            header: sheet.analyses[heading.term.key] / heading.scale
            for header in frame
            if (heading := analyte(header))
        }
        frame = frame.assign(**converted)[list(self.features or frame.columns)]
        matrix, target, groups, _known = self._training_rows(frame, source_labels(y), groups, least=6)
        self.factors_ = [replace(f, scale=sheet.scales.get(f.key or "", f.scale)) for f in self.factors_]
        self.units_ = sheet.unit
        self.classes_, codes = source_codes(target)
        return Trainer(
            matrix,
            codes,
            [factor.key or "" for factor in self.factors_],
            groups,
            folds=max(self.cv, 2) if self.cv else INNER_FOLDS,
            seed=self.random_state,
            search=self.search if self.method == "published" else None,
            population=self.population,
            iterations=self.iterations,
        )

    def predict_proba(self, X: Factors) -> Floats:
        """The probability of each source, given that the sample comes from one of them."""
        return self.outputs(self.matrix(X))

    def predict(self, X: Factors) -> NDArray[Any]:
        """The likeliest source, or ``"unknown"`` (-1 among numbered sources) for a sample like none."""
        matrix = self.matrix(X)
        unknown = -1 if self.classes_.dtype.kind in "if" else UNKNOWN
        return np.where(
            self.novelty(matrix) <= 1, self.classes_[self.outputs(matrix).argmax(axis=1)], unknown
        )

    def prediction_table(self, X: Factors, units: str | None = None) -> pd.DataFrame:
        """Each sample's source, probabilities and checks. ``units`` overrules the headers of the ions."""
        table = self.answers(*self.read(X, units))
        if count := table["unknown_source"].sum():
            message = _("Samples that are unlike every known source, and are called unknown: {count}.")
            warnings.warn(message.format(count=count), ExtrapolationWarning, stacklevel=2)
        if count := np.sum(table.get("ion_balance_check", "") == "poor"):
            message = _("Samples whose ions do not balance: {count}. Check those analyses and their units.")
            warnings.warn(message.format(count=count), DataWarning, stacklevel=2)
        return table

    def answers(self, matrix: Floats, sheet: Chemistry) -> pd.DataFrame:
        """``prediction_table`` for what ``read`` returned."""
        probabilities, distances = self.outputs(matrix), self.distances(matrix)
        novelty = distances.min(axis=1)
        names, unknown = np.array(self.output_names(), dtype=object), novelty > 1
        order = np.argsort(-probabilities, axis=1, kind="stable")
        kept = np.take_along_axis(plausible(probabilities, self.predictor_.classifier.limits), order, axis=1)
        sets = ["; ".join(ranked[chosen]) for ranked, chosen in zip(names[order], kept, strict=True)]
        table = pd.DataFrame(
            {
                "predicted_source": np.where(unknown, UNKNOWN, names[order[:, 0]]),
                "plausible_sources": np.where(unknown, UNKNOWN, np.array(sets, dtype=object)),
                **{
                    f"probability_{name}": column for name, column in zip(names, probabilities.T, strict=True)
                },
                "novelty": novelty,
            }
        )
        table.loc[np.isnan(novelty)] = None
        nearest, apart = np.full((2, len(matrix)), "", dtype=object)
        for row in np.flatnonzero(unknown):
            ranked = np.argsort(distances[row], kind="stable")
            nearest[row], apart[row] = "; ".join(names[ranked[:2]]), self._sets_apart(matrix[row], ranked[0])
        table = table.assign(unknown_source=unknown, nearest_sources=nearest, sets_apart=apart)
        return table.assign(**chemistry_columns(sheet.analyses), **self.flags(matrix))

    def mixing_shares(self, X: Factors, units: str | None = None) -> pd.DataFrame:
        """Each source's share with its 90 % interval; empty where no mixture of them explains the sample."""
        return self.shares(self.read(X, units)[0])

    @one_blas_thread()
    def shares(self, matrix: Floats) -> pd.DataFrame:
        """``mixing_shares`` for rows in standard units."""
        is_ion = np.array([factor.key in IONS for factor in self.factors_])
        estimates = np.full((len(matrix), len(self.classes_), 3), np.nan)
        if is_ion.sum() >= _MIN_IONS_TO_UNMIX:
            mixtures = Mixtures(self.predictor_.fill(self.training_matrix_)[:, is_ion], self.codes_)
            familiar = self.novelty(matrix) <= 1
            for rows, measured in patterns(matrix[:, is_ion]):
                if measured.sum() >= _MIN_IONS_TO_UNMIX:
                    found = mixtures.shares(matrix[rows][:, is_ion], measured)
                    explained = (found.fits | familiar[rows])[:, None, None]
                    estimates[rows] = np.where(
                        explained, np.dstack([found.mean, found.low, found.high]), np.nan
                    )
        headers = [
            f"{part}_{name}"
            for name in self.output_names()
            for part in ("share", "least_share", "most_share")
        ]
        table = pd.DataFrame(estimates.reshape(len(matrix), len(headers)), columns=headers)
        return table.assign(looks_mixed=estimates[:, :, 2].max(axis=1) < 1)

    def novelty(self, matrix: Floats) -> Floats:
        """The distance to the nearest training sample. Above 1, a sample is unknown."""
        return self.distances(matrix).min(axis=1)

    @one_blas_thread()
    def distances(self, matrix: Floats) -> Floats:
        """The same to each source."""
        return self.predictor_.distances(self.training_matrix_, self.codes_, self.groups_, matrix)

    def _sets_apart(self, sample: Floats, source: int) -> str:
        """The factors that lie furthest beyond all the samples of a source, in the training table's units."""
        own = self.predictor_.fill(self.training_matrix_[self.codes_ == source])
        limit = np.clip(sample, own.min(axis=0), own.max(axis=0))
        logs, edge, known = (self.predictor_.views.logs(rows, 0.2) for rows in (sample, limit, own))
        beyond = np.nan_to_num(np.abs(logs - edge) / (known.std(axis=0) + _LEAST_SPREAD))
        return "; ".join(
            f"{self.factors_[index].name} {sample[index] / self.factors_[index].scale:.4g} "
            f"{'>' if sample[index] > limit[index] else '<'} {limit[index] / self.factors_[index].scale:.4g}"
            for index in np.argsort(-beyond)[:_MOST_NAMED]
            if beyond[index] > max(beyond.max() / 10, 1e-9)
        )

    @one_blas_thread()
    def outputs(self, matrix: Floats) -> Floats:
        return self.predictor_.probabilities(matrix)

    def output_names(self) -> list[str]:
        return [str(label) for label in self.classes_.tolist()]

    def columns_in(self, headers: list[str]) -> list[str]:
        """The headers of the factors and of every analyte, since the ion balance needs them all."""
        others = super().columns_in([header for header in headers if not analyte(header)])
        chemistry = [h for h in headers if (heading := recognise(h)) and is_chemistry(heading.term.key)]
        return [header for header in headers if header in chemistry or header in others]

    def matrix(self, X: Factors) -> Floats:
        return self.read(X)[0]

    def read(self, X: Factors, units: str | None = None) -> tuple[Floats, Chemistry]:
        """The model's factors in standard units, and all the chemistry of ``X``."""
        check_is_fitted(self, "predictor_")
        frame, known = as_frame(X, list(self.feature_names_in_)), self.training_chemistry()
        sheet = read_chemistry(frame, units, known)
        frame = frame.drop(columns=[header for header in frame if analyte(header)])
        for factor in self.factors_:
            if sheet.analyses and (heading := analyte(factor.name)):
                values = supply(heading.term.key, sheet, known.analyses)
                if heading.term.key in sheet.analyses or not np.isnan(values).all():
                    frame[factor.name] = values / heading.scale
        return super().matrix(frame), sheet

    def training_chemistry(self) -> Chemistry:
        columns = {f.key: index for index, f in enumerate(self.factors_) if f.key and f.key in ANALYTES}
        return Chemistry(
            {key: self.training_matrix_[:, index] for key, index in columns.items()},
            {key: self.factors_[index].scale for key, index in columns.items()},
            self.units_,
        )
