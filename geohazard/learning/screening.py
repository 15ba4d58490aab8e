"""Checks on a training table: scaling, extreme rows, collinearity, distributions and grey relations."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from scipy.stats import kstest

from geohazard.learning.arrays import Floats, safe_std


@dataclass(frozen=True)
class MinMax:
    """Maps each training column onto 0..1, and a constant one to 0."""

    low: Floats
    span: Floats

    @classmethod
    def fit(cls, matrix: Floats) -> Self:
        span = np.ptp(matrix, axis=0)
        return cls(matrix.min(axis=0), np.where(span > 0, span, 1.0))

    def __call__(self, matrix: Floats) -> Floats:
        return (matrix - self.low) / self.span


def grubbs_limit(count: int, significance: float = 0.05) -> float:
    """The two-sided critical value of max |x - mean| / s."""
    t = stdtrit(count - 2, 1 - significance / (2 * count))
    return float((count - 1) / np.sqrt(count) * np.sqrt(t**2 / (count - 2 + t**2)))


def grubbs_outliers(matrix: Floats, significance: float = 0.05) -> np.ndarray:
    """True for each cell that Grubbs' test rejects, repeated on a column until it rejects no more.

    The test assumes normal values. It skips a column of two values, such as a yes/no factor.
    """
    extreme = np.zeros(matrix.shape, bool)
    for index, column in enumerate(matrix.T):
        rows = np.flatnonzero(~np.isnan(column))
        while len(rows) > 6 and len(np.unique(values := column[rows])) > 2:
            distance = np.abs(values - values.mean()) / values.std(ddof=1)
            if distance.max() <= grubbs_limit(len(rows), significance):
                break
            extreme[rows[distance.argmax()], index] = True
            rows = np.delete(rows, distance.argmax())
    return extreme


def variance_inflation(matrix: Floats) -> Floats:
    """1 / (1 - R²) of each column on the others: infinite if they determine it, NaN if it is constant."""
    standard = (matrix - matrix.mean(axis=0)) / safe_std(matrix)
    inflation = np.full(matrix.shape[1], np.nan)
    for index in np.flatnonzero(np.ptp(matrix, axis=0) > 0):
        column, others = standard[:, index], np.delete(standard, index, axis=1)
        unexplained = np.mean((column - others @ np.linalg.lstsq(others, column)[0]) ** 2)
        inflation[index] = 1 / unexplained if unexplained > 1e-10 else np.inf
    return inflation


def uncollinear(matrix: Floats, target: Floats, max_vif: float) -> np.ndarray:
    """The columns left by dropping, while any is too inflated, the one of those least tied to the target."""
    tie = np.abs((target - target.mean()) @ (matrix - matrix.mean(axis=0)) / safe_std(matrix))
    kept = np.arange(matrix.shape[1])
    while len(kept) > 1 and len(inflated := kept[variance_inflation(matrix[:, kept]) > max_vif]):
        kept = kept[kept != inflated[tie[inflated].argmin()]]
    return kept


def grey_grades(matrix: Floats, target: Floats, resolution: float = 0.5) -> Floats:
    """Deng's grey relational grade of each column with the target, all min-max scaled.

    It measures closeness, so a factor that moves against the target scores low however much it matters.
    """
    both = np.column_stack([target, matrix])
    scaled = MinMax.fit(both)(both)
    gap = np.abs(scaled[:, 1:] - scaled[:, :1])
    slack = resolution * gap.max()
    return ((gap.min() + slack) / (gap + slack)).mean(axis=0) if slack else np.ones(matrix.shape[1])


def screening_table(factors: pd.DataFrame, target: Floats) -> pd.DataFrame:
    """A row per factor: range, extreme values, variance inflation, normality and grey relational grade.

    The Kolmogorov-Smirnov test is against a normal with the column's own mean and deviation, which
    makes its p-value lenient. Imputer count as the column's mean in the inflation and the grade.
    """
    filled = factors.fillna(factors.mean()).to_numpy(float)
    columns = [column.dropna() for _name, column in factors.items()]
    tests = [
        kstest((column - column.mean()) / column.std(), "norm")[:2]
        if column.nunique() > 1
        else (np.nan, np.nan)
        for column in columns
    ]
    return pd.DataFrame(
        {
            "factor": factors.columns,
            "minimum": filled.min(axis=0),
            "maximum": filled.max(axis=0),
            "missing": factors.isna().sum().to_numpy(),
            "grubbs_outliers": grubbs_outliers(factors.to_numpy(float)).sum(axis=0),
            "vif": variance_inflation(filled),
            "ks_statistic": [test[0] for test in tests],
            "ks_p_value": [test[1] for test in tests],
            "grey_grade": grey_grades(filled, target),
        }
    )
