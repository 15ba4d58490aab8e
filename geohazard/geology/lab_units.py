"""Which unit a lab sheet is really in. Headers omit it, and sometimes state it wrongly.

Two things tell: water is neutral, so its ions balance in the right unit only, and mg/L and meq/L differ
about thirtyfold in size. Evidence is in units of log likelihood.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from geohazard.geology.chemistry import (
    DOUBTFUL_BALANCE,
    POOR_BALANCE,
    Analyses,
    Floats,
    hardness,
    ion_balance,
    major_ions,
    milliequivalents,
)
from geohazard.terms.ions import GERMAN_DEGREE, HARDNESS, IONS, MAJOR_IONS, MEQ, MG, MMOL, UNITS

_USUAL_MEQ_PER_ION, _USUAL_SPREAD, _LEAST_SPREAD = 4.0, 1.1, 0.7
_USUAL_IMBALANCE = 3.0
_BLUNDER = 6.0  # one analysis in a few hundred is far out of balance in any unit
_AGAINST_A_HABIT, _AGAINST_A_HEADER, _AGAINST_A_ROW, _DECISIVE = 0.5, 2.5, 4.0, 3.0
_FEWEST_IONS = 4  # single ions vary thirtyfold between real waters
_FEWEST_ROWS = 3
_MOST_INDEPENDENT_ROWS = 9  # the rows of one laboratory share their errors
_SUM_UNITS = {
    "hardness": {MG: 1.0, "°dH": GERMAN_DEGREE, MEQ: HARDNESS.mg_per(MEQ), MMOL: HARDNESS.mg_per(MMOL)},
    "tds": {MG: 1.0, "g/L": 1000.0},
}


@dataclass(frozen=True)
class Verdict:
    """``likely`` is empty where the assumed unit stands; otherwise it holds the units that fit better."""

    likely: tuple[str, ...] = ()
    sure: bool = False
    """Whether one unit is far ahead of all others, and the ions balance in it."""
    balanced: bool = False


def in_mg(written: Mapping[str, Floats], unit: str) -> dict[str, Floats]:
    """The main ions in mg/L. What else is given stays as it is."""
    return {key: numbers * (IONS[key].mg_per(unit) if key in IONS else 1) for key, numbers in written.items()}


def judge_sheet(
    written: Mapping[str, Floats], assumed: Analyses, known: Analyses | None, stated: bool
) -> Verdict:
    """Weigh the ions as ``assumed`` against the ``written`` numbers in each unit.

    ``known`` are waters of the same mine, which say what size to expect. A unit that the headers have
    ``stated`` takes more to overturn.
    """
    readings, base = {unit: in_mg(written, unit) for unit in UNITS}, _evidence(assumed, known)
    weight = np.sqrt(min(len(base), _MOST_INDEPENDENT_ROWS))
    gains = {unit: weight * float(np.mean(_evidence(readings[unit], known) - base)) for unit in UNITS}
    ranked = sorted(gains, key=gains.__getitem__, reverse=True)
    best, imbalance, as_assumed = gains[ranked[0]], _imbalance(readings[ranked[0]]), _imbalance(assumed)
    if as_assumed < DOUBTFUL_BALANCE and imbalance > POOR_BALANCE:
        return Verdict()  # rain or brine, of a size that would suit another unit
    if best < (_AGAINST_A_HEADER if stated else _AGAINST_A_HABIT):
        neutral = tuple(unit for unit in ranked if _imbalance(readings[unit]) < DOUBTFUL_BALANCE)
        return Verdict(neutral, balanced=True) if as_assumed > 2 * POOR_BALANCE else Verdict()
    likely = tuple(unit for unit in ranked if gains[unit] > max(best - _DECISIVE, 0))
    # One analysis with an error can balance as meq/L though it is in mmol/L, and the reverse.
    shown = likely == (MG,) or (len(likely) == 1 and imbalance < POOR_BALANCE and len(base) >= _FEWEST_ROWS)
    return Verdict(likely, best > _DECISIVE and shown, imbalance < POOR_BALANCE)


def stray_rows(
    written: Mapping[str, Floats], unit: str, known: Analyses | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that seem by weight in a sheet by charge, or the reverse; and those that balance only so.

    One row cannot tell meq/L from mmol/L.
    """
    others = (MEQ, MMOL) if unit == MG else (MG,)
    assumed, readings = in_mg(written, unit), [in_mg(written, other) for other in others]
    # Size alone must speak against a row, and its balance must not speak for it.
    gains = [
        np.max([weigh(reading, known) for reading in readings], axis=0) - weigh(assumed, known)
        for weigh in (_evidence_of_size, _evidence)
    ]
    filled = (~np.isnan([written[key] for key in written if key in IONS])).sum(axis=0)
    odd = (gains[0] > _DECISIVE) & (gains[1] > _AGAINST_A_ROW) & (filled >= _FEWEST_IONS)
    balances = np.any([np.abs(ion_balance(reading)) < DOUBTFUL_BALANCE for reading in readings], axis=0)
    return odd, odd & balances & (np.abs(ion_balance(assumed)) > DOUBTFUL_BALANCE)


def unit_of_sum(key: str, written: Floats, ions: Analyses) -> tuple[str, float] | None:
    """The unit, and its mg/L, in which hardness or dissolved solids agree with the ions they are made of."""
    weights = [IONS[major].mg_per(MEQ) for major in MAJOR_IONS]
    expected = hardness(ions) if key == "hardness" else major_ions(ions) @ weights
    usable = (written > 0) & (expected > 0)
    if not usable.any():
        return None
    ratio = np.median(expected[usable] / written[usable])
    slack = 1.3 if key == "hardness" else 4.0
    return next(((unit, mg) for unit, mg in _SUM_UNITS[key].items() if 1 / slack < ratio / mg < slack), None)


def _imbalance(analyses: Analyses) -> float:
    sizes = np.abs(ion_balance(analyses))
    return float("nan") if np.isnan(sizes).all() else float(np.nanmedian(sizes))


def _evidence(analyses: Analyses, known: Analyses | None) -> Floats:
    """How well each row passes for water, by Student's t on its imbalance and on its log concentration."""
    balance = -2 * np.log1p(np.nan_to_num(ion_balance(analyses) / _USUAL_IMBALANCE) ** 2 / 3)
    return np.maximum(balance, -_BLUNDER) + _evidence_of_size(analyses, known)


def _evidence_of_size(analyses: Analyses, known: Analyses | None) -> Floats:
    keys = [key for key in analyses if key in IONS and (known is None or key in known)]
    if not keys:
        return _evidence_of_size(analyses, None)
    meq = np.column_stack([milliequivalents(analyses, key) for key in keys])
    usual = np.array([_USUAL_MEQ_PER_ION * (key in (*MAJOR_IONS, "sodium")) for key in keys])
    spread = _USUAL_SPREAD
    if known is not None:
        seen = np.column_stack([milliequivalents(known, key) for key in keys])
        usual = np.nanmean(seen, axis=0)
        totals = np.log(np.where(np.isnan(seen), usual, seen).sum(axis=1) + 1e-9)
        usual, spread = usual * np.exp(totals.mean()) / (usual.sum() + 1e-9), max(totals.std(), _LEAST_SPREAD)
    total, expected = np.nansum(meq, axis=1), ~np.isnan(meq) @ usual
    size = np.log(np.divide(total, expected, out=np.ones(len(meq)), where=total * expected > 0))
    return -5.5 * np.log1p((size / spread) ** 2 / 10)
