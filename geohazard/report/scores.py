"""Held-out scores: a model's as a table, and those of compared methods as a table and bars."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from geohazard.learning.validation import SCORE_LABELS, Validation
from geohazard.report.chapter import Chapter, Listing, Plot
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


def scores_chapter(table: pd.DataFrame, scores: Sequence[str], colours: dict[str, str]) -> Chapter:
    """``table`` has a row per method, and each score beside its ``_std``. ``colours`` marks some methods."""

    def draw(figure: Any) -> None:
        bars = {"color": [colours.get(name, "C0") for name in table.index], "error_kw": {"linewidth": 0.8}}
        for axes, score in zip(figure.subplots(1, len(scores), sharey=True), scores, strict=True):
            axes.barh(table.index, table[score], xerr=table[f"{score}_std"], **bars)
            axes.set(xlabel=_(SCORE_LABELS[score]), ylim=(len(table) - 0.4, -0.6))

    chapter = Chapter(key="", title=_("Held-out scores of the methods"))
    chapter.listings["comparison"] = Listing(chapter.title, table.reset_index())
    chapter.plots["comparison"] = Plot(chapter.title, draw, (9.0, 1.2 + 0.26 * len(table)))
    return chapter
