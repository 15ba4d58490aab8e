"""The confusion matrix of a classifier's held-out rows."""

from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.learning.arrays import Integers
from geohazard.learning.validation import Validation
from geohazard.terms.text import _

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def confusion_counts(validation: Validation) -> Integers:
    """A row per true class and a column per likeliest class."""
    probabilities = np.array(validation.predicted)
    counts = np.zeros((probabilities.shape[1],) * 2, dtype=np.int64)
    np.add.at(counts, (validation.observed, probabilities.argmax(axis=1)), 1)
    return counts


def draw_confusion(axes: "Axes", model: Any) -> None:
    """For a validated classifier. Ordered classes are shown in their order."""
    names = model.output_names()
    order = np.arange(len(names))
    order = model.in_order(order[None])[0] if hasattr(model, "in_order") else order
    draw_counts(axes, confusion_counts(model.validation_)[np.ix_(order, order)], [names[i] for i in order])


def draw_counts(axes: "Axes", counts: Integers, names: Sequence[str]) -> None:
    """Cells are shaded by their share of the true class, so that a rare class shows too."""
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
