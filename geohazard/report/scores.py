"""A model's validation as a table."""

import pandas as pd

from geohazard.learning.validation import SCORE_LABELS, Validation
from geohazard.report.chapter import Listing
from geohazard.terms.text import _


def score_listing(validation: Validation) -> Listing:
    rows = [
        (_(SCORE_LABELS.get(name, name)), score, validation.baseline.get(name))
        for name, score in validation.scores.items()
    ]
    title = _("Scores on {rows} held-out rows, in {folds} folds").format(
        rows=validation.rows, folds=validation.folds
    )
    labels = {"score": _("Score"), "model": _("Model"), "guessing": _("Guessing")}
    return Listing(title, pd.DataFrame(rows, columns=list(labels)), labels)
