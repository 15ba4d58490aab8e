"""The answer for one water sample, in words that can be read out over a telephone."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from geohazard.models.source.labels import UNKNOWN
from geohazard.terms.text import N_, _, listing

_SHARE_WORTH_TELLING = 0.1
_BALANCE = {
    "good": N_("Water type {type}; the ions balance ({balance:+.1f} %)."),
    "doubtful": N_("Water type {type}; the ion balance is doubtful ({balance:+.1f} %)."),
    "poor": N_(
        "Water type {type}; the ions do NOT balance ({balance:+.1f} %). Check the analysis and its units."
    ),
}


def answer_lines(answer: Mapping[str, Any], sources: Sequence[str]) -> list[str]:
    """Put into words a row of the prediction table and mixing shares, with its ``sample``'s name."""
    name, source = answer["sample"], answer["predicted_source"]
    if pd.isna(source):
        return [_("Sample {name}: no answer, as none of the model's factors was measured.").format(name=name)]
    details = []
    if source == UNKNOWN:
        first = _("Sample {name}: UNKNOWN. It is unlike every known source.").format(name=name)
        details.append(_("The nearest are: {sources}.").format(sources=answer["nearest_sources"]))
        details.append(
            _("Against all samples of the nearest, it has: {factors}.").format(factors=answer["sets_apart"])
            if answer["sets_apart"]
            else _("No one factor sets it apart from the nearest: their proportions do.")
        )
    else:
        first = _("Sample {name}: {source}.").format(name=name, source=_with_chance(answer, source))
        kept = f"; {answer['plausible_sources']}; "
        others = [other for other in sources if other != source and f"; {other}; " in kept]
        others.sort(key=lambda other: -answer[f"probability_{other}"])
        rivals = listing((_with_chance(answer, other) for other in others), most=len(sources))
        if others:
            details.append(_("Cannot be ruled out: {sources}.").format(sources=rivals))
        elif not answer["looks_mixed"]:
            details.append(_("No other known source is plausible."))
    details += _mixing(answer, sources)
    details += chemistry_lines(answer)
    if answer["factors_outside_range"]:
        details.append(
            _("Outside the training range: {names}.").format(names=answer["factors_outside_range"])
        )
    if answer["factors_missing"]:
        details.append(_("Not measured: {names}.").format(names=answer["factors_missing"]))
    return [first, *(f"  {line}" for line in details)]


def chemistry_lines(answer: Mapping[str, Any]) -> list[str]:
    """What the analysis says without a model."""
    lines = []
    if answer.get("acid_sulphate"):
        lines.append(_("This is acid or iron-rich sulphate water, which suggests OLD WORKINGS."))
    if check := answer.get("ion_balance_check"):
        lines.append(
            _(_BALANCE[check]).format(type=answer["water_type"], balance=answer["ion_balance_percent"])
        )
    return lines


def _with_chance(answer: Mapping[str, Any], source: str) -> str:
    """The source with its probability: never 0 % or 100 %, which a few dozen samples cannot show."""
    percent = round(100 * answer[f"probability_{source}"])
    return f"{source} ({'>99' if percent > 99 else '<1' if percent < 1 else percent} %)"


def _mixing(answer: Mapping[str, Any], sources: Sequence[str]) -> list[str]:
    if math.isnan(answer[f"share_{sources[0]}"]):
        return []
    ranked = sorted(sources, key=lambda source: -answer[f"share_{source}"])
    parts = [
        _("{source} {share:.0f} % ({least:.0f} to {most:.0f})").format(
            source=source,
            share=100 * answer[f"share_{source}"],
            least=100 * answer[f"least_share_{source}"],
            most=100 * answer[f"most_share_{source}"],
        )
        for place, source in enumerate(ranked)
        if place < 2 or answer[f"share_{source}"] >= _SHARE_WORTH_TELLING
    ]
    if answer["unknown_source"]:
        sentence = _("Its ions would also fit a mixture of known waters: {shares}.")
    elif answer["looks_mixed"]:
        sentence = _("It looks MIXED. The shares and their 90 % intervals are: {shares}.")
    else:
        sentence = _("If it is a mixture, the shares and their 90 % intervals are: {shares}.")
    return [sentence.format(shares=listing(parts))]
