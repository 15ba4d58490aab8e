"""The published recipe: screening, Gaussian mixture, ISOMAP, and XGBoost tuned by a swarm.

From "Cross-Scenario Interpretable Prediction of Coal Mine Water Inrush Probability: An Integrated
Approach Driven by Gaussian Mixture Modeling with Manifold Learning and Metaheuristic Optimization".
"""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from geohazard.errors import InputError, LimitError
from geohazard.learning.arrays import Floats, Integers
from geohazard.learning.augmentation import generate_rows
from geohazard.learning.isomap import Isomap, best_size, reconstruction_table
from geohazard.learning.screening import MinMax, grey_grades, grubbs_outliers, uncollinear
from geohazard.learning.search import METHODS
from geohazard.learning.trees import Trees, grow, training_matrix
from geohazard.learning.tuning import Axis, BoostingTuner, Fold
from geohazard.models.inrush.physics import SHARE_KEYS, Keys
from geohazard.terms.folds import out_of_fold, splits
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _, suggestion

SPACE = (
    Axis("n_estimators", 10, 150),
    Axis("max_depth", 2, 8),
    Axis("learning_rate", 0.02, 0.3, 0.01),
    Axis("reg_alpha", 0, 1, 0.05),
    Axis("reg_lambda", 0, 3, 0.25),
)
PAPER_PARAMS = {
    "n_estimators": 100,
    "max_depth": 6,
    "learning_rate": 0.085,
    "reg_alpha": 0.28,
    "reg_lambda": 1.15,
}
"""The paper's optimum, used where the search is switched off. It prints no tree count."""
REDUCTIONS = ("isomap", "grey", "none")
SEARCHES = (*METHODS, "none")
MAX_ROWS = 25_000
_GREY_FACTORS = 9


@dataclass(kw_only=True, repr=False, eq=False)
class Recipe:
    """Which stages run, and how. ``InrushModel`` inherits these settings, and documents them."""

    scale: bool = True
    remove_outliers: bool = False
    max_vif: float | None = None
    augment: int = 5
    reduction: str = "isomap"
    dimensions: int | None = None
    neighbors: int | None = None
    search: str = "woa"
    population: int = 20
    iterations: int = 100
    random_state: int | None = 0

    def checked_recipe(self, **changes: Any) -> "Recipe":
        """A copy of these settings alone, with ``changes``. Raises InputError for an impossible one."""
        for name, choices in (("reduction", REDUCTIONS), ("search", SEARCHES)):
            if (value := getattr(self, name)) not in choices:
                unknown = _("There is no {setting} '{value}'.").format(setting=name, value=value)
                raise InputError(f"{unknown} {suggestion(str(value), choices)}")
        for name in ("augment", "dimensions", "neighbors", "max_vif"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise InputError(
                    _("{setting} must be 1 or more, not {value}.").format(setting=name, value=value)
                )
        return Recipe(**{item.name: getattr(self, item.name) for item in fields(Recipe)} | changes)


@dataclass(frozen=True)
class Reducer:
    """From factors to the inputs of XGBoost."""

    scaling: MinMax
    columns: np.ndarray
    isomap: Isomap | None

    def __call__(self, matrix: Floats) -> Floats:
        scaled = self.scaling(matrix)[:, self.columns]
        return self.isomap(scaled) if self.isomap else scaled


@dataclass(frozen=True)
class Prepared:
    """Training rows after every stage before XGBoost. The generated rows follow the ``real`` ones."""

    matrix: Floats
    target: Floats
    real: int
    reducer: Reducer


@dataclass(frozen=True)
class Pipeline:
    reducer: Reducer
    trees: Trees
    params: dict[str, Any]
    convergence: list[float]

    def __call__(self, matrix: Floats) -> Floats:
        return self.trees(self.reducer(matrix))


def prepare(matrix: Floats, target: Floats, keys: Keys, recipe: Recipe) -> Prepared:
    """Screen, augment and reduce rows without gaps."""
    if recipe.remove_outliers and (ordinary := ~grubbs_outliers(matrix).any(axis=1)).sum() >= 3:
        matrix, target = matrix[ordinary], target[ordinary]
    real, count = matrix.shape
    scaling = MinMax.fit(matrix) if recipe.scale else MinMax(np.zeros(count), np.ones(count))
    columns = uncollinear(matrix, target, recipe.max_vif) if recipe.max_vif else np.arange(count)
    if recipe.reduction == "grey":
        ranking = np.argsort(-grey_grades(matrix[:, columns], target), kind="stable")
        columns = np.sort(columns[ranking[: recipe.dimensions or _GREY_FACTORS]])
    if recipe.augment > 1:
        rows = np.column_stack([matrix, target])
        shares = [keys.index(key) for key in SHARE_KEYS if key in keys]
        more = generate_rows(
            rows, (recipe.augment - 1) * real, shares=shares, random_state=recipe.random_state
        )
        matrix, target = np.vstack([matrix, more[:, :-1]]), np.r_[target, more[:, -1]]
    isomap = None
    if recipe.reduction == "isomap":
        scaled = scaling(matrix)[:, columns]
        isomap = Isomap.fit(
            scaled, *best_size(reconstruction_table(scaled, recipe.dimensions, recipe.neighbors))
        )
    return Prepared(matrix, target, real, Reducer(scaling, columns, isomap))


def search_folds(
    matrix: Floats, target: Floats, keys: Keys, recipe: Recipe, folds: Integers, progress: Progress = silent
) -> list[Fold]:
    """Folds whose generated rows and embedding know nothing of the real rows that they are scored on."""
    built, pairs = [], splits(folds)
    for done, (train, held) in enumerate(pairs):
        progress(_("Preparing the folds"), done, len(pairs))
        part = prepare(matrix[train], target[train], keys, recipe)
        built.append(Fold(part.reducer(part.matrix), part.target, part.reducer(matrix[held]), target[held]))
    return built


def fit_published(
    matrix: Floats, target: Floats, keys: Keys, recipe: Recipe, folds: Integers, progress: Progress = silent
) -> tuple[Pipeline, Floats]:
    """The pipeline, and what its hyperparameters predict for each row when that row's fold is held out."""
    if len(matrix) * recipe.augment > MAX_ROWS:
        message = _(
            "The published method takes up to {most} rows after augmentation, and here are {rows}. "
            "Lower the augmentation, or use the default method."
        )
        raise LimitError(message.format(most=MAX_ROWS, rows=len(matrix) * recipe.augment))
    whole = prepare(matrix, target, keys, recipe)
    if isomap := whole.reducer.isomap:
        recipe = replace(recipe, dimensions=isomap.projection.shape[1], neighbors=isomap.neighbors)
    parts = search_folds(matrix, target, keys, recipe, folds, progress)
    params: dict[str, Any] = PAPER_PARAMS
    convergence = []
    if recipe.search != "none":
        tuning = BoostingTuner(parts, SPACE).tune(
            recipe.search,
            population=recipe.population,
            iterations=recipe.iterations,
            random_state=recipe.random_state,
            progress=progress,
        )
        params, convergence = tuning.params, tuning.curve.tolist()

    def predict(_train: Integers, held: Integers) -> Floats:
        part = parts[folds[held[0]]]
        return grow(training_matrix(part.train_factors, part.train_target), params)(part.test_factors)

    trees = grow(training_matrix(whole.reducer(whole.matrix), whole.target), params)
    return Pipeline(whole.reducer, trees, dict(params), convergence), out_of_fold(predict, folds)
