"""Quadratic forms of a symmetric matrix: the bulk of the work in a kriging variance."""

import numpy as np

_BAND = 80


class QuadraticForm:
    """v·(scale A v + linear), where A is the given rows and columns of a symmetric matrix.

    Only bands of the upper triangle are kept and multiplied, which nearly halves the work.
    """

    def __init__(self, matrix: np.ndarray, rows: np.ndarray | None = None, scale: float = 1.0) -> None:
        size = len(matrix if rows is None else rows)
        step = -(-size // max(size // _BAND, 1)) or 1
        self._bands = []
        for start in range(0, size, step):
            block = slice(start, start + step)
            band = (
                matrix[block, start:].copy() if rows is None else submatrix(matrix, rows[block], rows[start:])
            )
            band *= 2 * scale
            band[:, :step] *= 0.5
            self._bands.append((block, band))

    def __call__(self, vectors: np.ndarray, linear: np.ndarray | None = None) -> np.ndarray:
        """A number for each column."""
        total = np.zeros(vectors.shape[1])
        for block, band in self._bands:
            product = band @ vectors[block.start :]
            if linear is not None:
                product += linear[block]
            total += np.einsum("ij,ij->j", product, vectors[block])
        return total


def submatrix(matrix: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Several times faster than indexing with ``np.ix_``."""
    return matrix.take(rows[:, None] * len(matrix) + columns)
