"""ISOMAP beside other ways to reduce dimensions, by nearest-neighbour reconstruction error."""

import warnings

import numpy as np
import pandas as pd

from geohazard.learning.arrays import Floats, spaced
from geohazard.learning.isomap import MAX_LANDMARKS, Isomap, reconstruction_error
from geohazard.terms.progress import Progress, silent
from geohazard.terms.text import _


def compare_reductions(
    rows: Floats, dimensions: int, neighbors: int, random_state: int | None = 0, progress: Progress = silent
) -> pd.Series:
    """The error of each method on scaled ``rows``; lower keeps the neighbourhoods better."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE, LocallyLinearEmbedding, smacof
    from sklearn.metrics import pairwise_distances

    rows = rows[spaced(len(rows), MAX_LANDMARKS)]
    size, seed = min(dimensions, rows.shape[1], len(rows) - 2), random_state
    methods = {
        "ISOMAP": lambda: Isomap.fit(rows, size, neighbors)(rows),
        "PCA": lambda: PCA(size, random_state=seed).fit_transform(rows),
        # LLE needs more neighbours than dimensions.
        "LLE": lambda: LocallyLinearEmbedding(
            n_neighbors=min(max(neighbors, size + 1), len(rows) - 1), n_components=size, eigen_solver="dense"
        ).fit_transform(rows),
        "MDS": lambda: smacof(pairwise_distances(rows), n_components=size, n_init=1, random_state=seed)[0],
        "t-SNE": lambda: TSNE(
            size, perplexity=min(30, len(rows) / 4), method="exact", max_iter=500, random_state=seed
        ).fit_transform(rows),
        "autoencoder": lambda: _encoded(rows, size, seed),
    }
    errors = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a fit that stops short shows in its error
        for done, (name, embed) in enumerate(methods.items()):
            progress(_("Comparing reductions"), done, len(methods))
            errors[name] = reconstruction_error(rows, embed(), neighbors)
    return pd.Series(errors, name="reconstruction_error").rename_axis("method")


def _encoded(rows: Floats, size: int, random_state: int | None) -> Floats:
    """The narrow layer of a network that is trained to give back its input."""
    from sklearn.neural_network import MLPRegressor

    centred = rows - rows.mean(axis=0)
    network = MLPRegressor(
        hidden_layer_sizes=size, activation="tanh", solver="lbfgs", max_iter=300, random_state=random_state
    ).fit(centred, centred.squeeze())
    return np.tanh(centred @ network.coefs_[0] + network.intercepts_[0])
