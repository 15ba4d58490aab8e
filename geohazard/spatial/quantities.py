"""What kriging should know of a quantity from its name: its limits, and whether a fault's throw moves it."""

import re

from geohazard.terms.vocabulary import Term

Limits = tuple[float | None, float | None]

_HORIZON = re.compile(
    r"elev|标高|高程|(?<![a-z])(?:top|floor|roof|base|bottom|horizon|seam|z)[\W_]*(?:m|ft)?\W*$", re.I
)
_NOT_IN_THE_STRATA = re.compile(
    r"thick|depth|water|level|head|collar|ground|surface|厚|深|水位|孔口|地面|地表", re.I
)
_THICKNESS = re.compile(r"thick(?!\w*(?:change|diff|log))|厚度|煤厚", re.I)


def is_horizon(name: str) -> bool:
    """Whether a term's key, or a header that is no term's, names the elevation of a seam or a bed."""
    return bool(_HORIZON.search(name)) and not _NOT_IN_THE_STRATA.search(name)


def limits_of(name: str, term: Term | None, scale: float = 1.0) -> Limits | None:
    """Zero for a thickness or the like, and the whole for a share. ``scale`` converts to the term's unit."""
    if term is None:
        return (0, None) if _THICKNESS.search(name) else None
    return (0, 1 / scale if term.quantity == "fraction" else None) if term.minimum == 0 else None
