"""The confusion matrix of a classifier's held-out rows."""

from textwrap import fill
from typing import Any

import numpy as np

from geohazard.learning.arrays import Integers
from geohazard.learning.validation import Validation
from geohazard.terms.text import _


def confusion_counts(validation: Validation, order: Integers) -> Integers:
    """A row per true class and a column per likeliest class, both in this ``order``."""
    counts = np.zeros((len(order), len(order)), dtype=np.int64)
    np.add.at(counts, (validation.observed, np.argmax(validation.predicted, axis=1)), 1)
    return counts[np.ix_(order, order)]


def draw_confusion(figure: Any, counts: Integers, names: list[str]) -> None:
    """Cells are shaded by their share of the true class, so that a rare class shows too."""
    axes = figure.add_subplot()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else "black" if count else "0.6"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    labels = [fill(name, 24) for name in names]
    slanted: Any = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), labels, **(slanted if max(map(len, names)) > 4 else {}))
    axes.set_yticks(range(len(names)), labels)
    axes.set(xlabel=_("Predicted while held out"), ylabel=_("Observed"))
    axes.tick_params(length=0)
