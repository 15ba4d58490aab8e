"""The layer log that a hole through the synthetic ground would give."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from geohazard.geology.synthetic.ground import Floats, Ground

SEAM = "Seam 5"
AQUIFER = "Ordovician"
_BY_GRAIN = ("mudstone", "siltstone", "fine sandstone", "medium sandstone", "coarse sandstone")
_WEATHERING = ("weak", "moderate", "strong")
_WEATHERED_LAYERS = 5

# Thickness, rock, weathering, core recovery, the name of a seam or aquifer.
Stratum = tuple[float, str, str | None, float | None, str | None]


def layer_logs(ground: Ground, names: list[str], xy: Floats, rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for name, position in zip(names, xy, strict=True):
        depth = 0.0
        for thickness, *description in _strata(ground, position, rng):
            rows.append((name, round(depth, 2), round(depth + thickness, 2), *description))
            depth += thickness
    columns = ["borehole", "top_depth_m", "bottom_depth_m", "rock", "weathering", "core_recovery", "unit"]
    return pd.DataFrame(rows, columns=columns)


def _strata(ground: Ground, at: Floats, rng: np.random.Generator) -> Iterator[Stratum]:
    yield float(ground.soil_thickness(at)), "loess", None, None, None
    thicknesses = ground.weathered_thickness(at) * rng.dirichlet([8] * _WEATHERED_LAYERS)
    # Rounding each layer at its own offset keeps the mean of the layers near the true index.
    offsets = (np.arange(_WEATHERED_LAYERS) + rng.random()) / _WEATHERED_LAYERS
    grains = (ground.lithology_index(at) + rng.permutation(offsets)).astype(int)
    grades = (ground.weathering(at) + offsets[::-1]).astype(int)
    for thickness, grain, grade in zip(thicknesses, grains, grades, strict=True):
        recovery = round(min(0.97 - 0.08 * grade + rng.normal(0, 0.06), 1), 2)
        yield thickness, _BY_GRAIN[grain - 1], _WEATHERING[grade - 1], recovery, None
    roof = ground.roof_thickness(at) * rng.dirichlet([8, 8, 3])
    for thickness, rock in zip(roof, ("siltstone", "medium sandstone", "sandy mudstone"), strict=True):
        yield thickness, rock, None, None, None
    yield float(ground.seam_thickness(at)), "coal", None, None, SEAM
    sandstone, limestone = float(ground.sandstone_share(at)), rng.uniform(0.04, 0.15)
    shares = {"mudstone": 1 - sandstone - limestone, "fine sandstone": sandstone, "limestone": limestone}
    for rock, share in shares.items():
        yield float(ground.aquiclude_thickness(at)) * share, rock, None, None, None
    yield rng.uniform(15, 40), "limestone", None, None, AQUIFER
