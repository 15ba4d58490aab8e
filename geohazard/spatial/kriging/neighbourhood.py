"""Finding the nearest samples."""

import numpy as np
from scipy.spatial import cKDTree


def nearest(tree: cKDTree, targets: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances and indices, both of shape (targets, count), the nearest first."""
    distance, index = tree.query(targets, k=count)
    return distance.reshape(-1, count), index.reshape(-1, count)


def nearest_outside_group(tree: cKDTree, rows: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """For the tree's own points, the indices of the nearest that belong to other groups."""
    sizes = np.bincount(groups)[groups[rows]]
    count = min(count, tree.n - sizes.max())
    found = np.empty((len(rows), count), np.intp)
    small = sizes <= count
    if small.any():
        index = nearest(tree, tree.data[rows[small]], min(count + sizes[small].max(), tree.n))[1]
        own = groups[index] == groups[rows[small], None]
        found[small] = np.take_along_axis(index, own.argsort(axis=1, kind="stable")[:, :count], axis=1)
    for group in np.unique(groups[rows[~small]]):
        members, others = groups[rows] == group, np.flatnonzero(groups != group)
        found[members] = others[nearest(cKDTree(tree.data[others]), tree.data[rows[members]], count)[1]]
    return found
