"""What is said of a trained model wherever it is used."""

from typing import TYPE_CHECKING, Any

import numpy as np

from geohazard.hazards.training import read_target
from geohazard.models.inrush.physics import breached
from geohazard.terms.notices import RELATIVE, SYNTHETIC
from geohazard.terms.text import _, listing

if TYPE_CHECKING:
    from geohazard.models.base import FactorModel
    from geohazard.models.inrush.model import InrushModel


def model_summary(model: "FactorModel") -> list[str]:
    lines = [
        _("Trained on {rows} rows, from: {factors}.").format(
            rows=len(model.training_matrix_), factors=listing(model.feature_names_in_, most=30)
        ),
        str(model.validation_ or _("The model was not validated, so it has no demonstrated skill.")),
    ]
    return [_(SYNTHETIC), *lines] if model.synthetic_ else lines


def inrush_notes(model: "InrushModel", names: Any, target: str | None = None) -> list[str]:
    """What a reader of the scores should also know. ``names`` are those of the rows that have a target."""
    if target:
        names = names.names()[~np.isnan(read_target(names, target))]
    notes = [_(RELATIVE)] if model.relative_ else []
    if (through := breached(model.training_matrix_, model.keys_)).any():
        message = _("Damage reaches through the aquiclude, so the probability is the highest, in: {rows}.")
        notes.append(message.format(rows=listing(names[through])))
    if (extreme := model.outliers_.any(axis=1)).any():
        message = (
            _("Grubbs' test flags extreme values in these rows, which were left out of training: {rows}.")
            if model.method == "published" and model.remove_outliers
            else _("Grubbs' test flags extreme values in these rows, which were kept: {rows}.")
        )
        notes.append(message.format(rows=listing(names[extreme])))
    return notes
