"""The prescribed formulas for the floor of a seam."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MPA_PER_METRE = 0.00981
DAMAGE_COEFFICIENTS = (0.0085, 0.1665, 0.1079, -4.3579)


def damage_depth(
    mining_depth: ArrayLike,
    dip: ArrayLike,
    face_width: ArrayLike,
    coefficients: tuple[float, ...] = DAMAGE_COEFFICIENTS,
) -> NDArray[np.float64]:
    """How deep mining breaks the floor, in metres. The regression was made for depths of 100 to 1,000 m."""
    per_depth, per_degree, per_width, constant = coefficients
    terms = np.multiply(per_depth, mining_depth) + np.multiply(per_degree, dip)
    return np.maximum(terms + np.multiply(per_width, face_width) + constant, 0)
