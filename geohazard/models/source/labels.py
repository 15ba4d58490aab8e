"""The names of the sources, as people type them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geohazard.errors import DataWarning, InputError
from geohazard.learning.arrays import Integers
from geohazard.terms.text import _, listing

UNKNOWN = "unknown"
MAX_SOURCES = 20
_UNLABELLED = {"", "?", "？", UNKNOWN, "未知", "待判", "待测", "待定"}


def source_labels(y: Any) -> pd.Series:
    """The source of each sample, or None. Names that differ only in case or spaces become one."""
    labels = pd.Series(np.ravel(np.asarray(y, dtype=object))).infer_objects()
    if pd.api.types.is_numeric_dtype(labels):
        return labels
    first_spelling: dict[str, str] = {}
    names: dict[Any, str | None] = {}
    for label in labels.value_counts().index:
        name = " ".join(str(label).split())
        names[label] = (
            None if name.casefold() in _UNLABELLED else first_spelling.setdefault(name.casefold(), name)
        )
    if respelled := [label for label, name in names.items() if name and name != str(label).strip()]:
        message = _(
            "These names differ from another source's only in case or spaces, and count as it: {names}."
        )
        warnings.warn(message.format(names=listing(respelled)), DataWarning, stacklevel=4)
    return labels.map(names)


def source_codes(labels: pd.Series) -> tuple[NDArray[Any], Integers]:
    """The sources in sorted order, and each row's place among them."""
    whole = pd.api.types.is_numeric_dtype(labels) and (labels % 1 == 0).all()
    sources, codes = np.unique(
        np.array((labels.astype(int) if whole else labels).tolist()), return_inverse=True
    )
    if not 2 <= len(sources) <= MAX_SOURCES:
        raise InputError(
            _("The target must name 2 to {most} sources, and holds: {labels}.").format(
                most=MAX_SOURCES, labels=listing(sources)
            )
        )
    if (rare := sources[np.bincount(codes) < 3]).size:
        message = _("These sources have under three samples, too few to recognise them reliably: {names}.")
        warnings.warn(message.format(names=listing(rare)), DataWarning, stacklevel=4)
    return sources, codes
