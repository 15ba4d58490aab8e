"""What a field has beside its variogram: jumps at faults, and the ground around wild holes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from geohazard.spatial.patches import Patches


@dataclass(frozen=True, eq=False)
class Effects:
    """The field gains patches(x) · (mean + loadings · a), where a is independent and standard normal.

    So its covariance gains a part of low rank, and kriging estimates a together with the rest.
    """

    patches: Patches
    mean: np.ndarray
    loadings: np.ndarray

    def at(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The expected effect at each position, and the loadings there: (positions, effects)."""
        terms, values = self.patches.at(xy)
        return self.mean[terms] @ values, values.T @ self.loadings[terms]

    def centred(self) -> Self:
        return type(self)(self.patches, np.zeros_like(self.mean), self.loadings)

    def beside(self, other: "Effects | None") -> "Effects":
        if other is None:
            return self
        patches = Patches(self.patches.patches + other.patches.patches)
        return Effects(patches, np.r_[self.mean, other.mean], block_diag(self.loadings, other.loadings))
