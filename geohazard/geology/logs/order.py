"""Which way is up, in logs that list only thicknesses."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from geohazard.geology.logs.strata import Stratum, name_key, seam_key

TOP_DOWN, BOTTOM_UP = "top-down", "bottom-up"

_MOST_BEDS = 30
_MOST_NEIGHBOURS = 200


class Listing(NamedTuple):
    """A log's layers in the order of its rows."""

    layers: list[Stratum]
    numbering: int = 0
    """1 where the layer numbers rise down the rows, -1 where they fall, and 0 without numbers."""
    counted_upward: bool = False
    """Whether the header says that they are counted from the bottom."""


def directions(
    listings: Sequence[Listing], upright: Sequence[list[Stratum]] = (), order: str | None = None
) -> list[tuple[str | None, bool]]:
    """The direction of each listing, or None; and whether that is because the signs disagree.

    Soil and weathered rock lie on top, and seams lie in the same order in every hole. A log with neither
    sign runs as the others that are numbered like it. `upright` are logs known to run from the top down, and
    `order` is the user's word. Below, 1 is top-down, -1 bottom-up and 0 unknown.
    """
    given = {TOP_DOWN: 1, BOTTOM_UP: -1, None: 0}[order]
    sure = [_by_topsoil(each.layers) or -each.numbering * each.counted_upward for each in listings]
    # Clay, sand and weathered rock also lie at depth, so they are weaker signs.
    weak = [_by_cover(each.layers) for each in listings]
    votes = sure if any(sure) else weak
    beds = [_beds(each.layers) for each in listings]
    voters = [row for row, sign in enumerate(votes) if sign][:_MOST_NEIGHBOURS]
    known = [*map(_beds, upright[:_MOST_NEIGHBOURS]), *(beds[row][:: votes[row]] for row in voters)]
    above = Counter(pair for names in known for pair in combinations(names, 2))
    own = {row: votes[row] for row in voters}
    by_beds = [_by_beds(names, above, own.get(row, 0)) for row, names in enumerate(beds)]
    habits = Counter(
        (each.numbering, sign) for row, each in enumerate(listings) if (sign := votes[row] or by_beds[row])
    )
    found = []
    for row, each in enumerate(listings):
        signs = ({given, _by_topsoil(each.layers)} if given else {sure[row], by_beds[row]}) - {0}
        if not signs and (sign := weak[row]):
            backing = habits[each.numbering, sign] - (sign == votes[row]) - habits[each.numbering, -sign]
            signs = {sign} if backing > 0 or (backing == 0 and sign > 0) else {1, -1}
        signs = signs or _by_habit(each, habits)
        found.append(((TOP_DOWN if 1 in signs else BOTTOM_UP) if len(signs) == 1 else None, len(signs) > 1))
    return found


def _by_topsoil(layers: Sequence[Stratum]) -> int:
    return layers[0].is_topsoil - layers[-1].is_topsoil


def _by_cover(layers: Sequence[Stratum]) -> int:
    first, last = (
        (end.group == "cover", end.is_weathered_bedrock, end.weathering or 0)
        for end in (layers[0], layers[-1])
    )
    return (first > last) - (first < last)


def is_overturned(layers: Sequence[Stratum]) -> bool:
    """Whether a log ends in topsoil and begins in rock."""
    return layers[-1].is_topsoil and layers[0].group not in ("cover", None)


def _beds(layers: Sequence[Stratum]) -> list[str]:
    """The numbered seams and the named units, in order. One that comes back further down shows nothing."""
    runs: list[str] = []
    for stratum in layers:
        if stratum.units or stratum.group == "coal":
            names = [seam_key(stratum.description)] * (stratum.group == "coal") + [
                *map(name_key, stratum.units)
            ]
            if (name := next(filter(None, names), "")) and name not in runs[-1:]:
                runs.append(name)
    counts = Counter(runs)
    return [name for name in runs if counts[name] == 1][:_MOST_BEDS]


def _by_beds(names: list[str], above: Counter[tuple[str, str]], own: int) -> int:
    """Which way most pairs of beds lie in the other logs. `own` is how this log itself was counted."""
    votes = [above[upper, lower] - above[lower, upper] - own for upper, lower in combinations(names, 2)]
    down, up = sum(vote > 0 for vote in votes), sum(vote < 0 for vote in votes)
    return (down > 3 * up) - (up > 3 * down)


def _by_habit(listing: Listing, habits: Counter[tuple[int, int]]) -> set[int]:
    if len(listing.layers) == 1:
        return {1}
    alike = {sign for numbering, sign in habits if numbering == listing.numbering}
    if not habits and listing.numbering > 0 and listing.layers[0].group != "coal":
        # Rows and numbers both start from the top by custom, except where they start from the seam.
        return {1}
    return alike if len(alike) == 1 else set()


def stack(layers: list[Stratum], order: str) -> list[Stratum]:
    """The layers from the top down, each beginning where the last ends."""
    stacked, depth = [], 0.0
    for stratum in layers if order == TOP_DOWN else layers[::-1]:
        stacked.append(stratum._replace(top=depth, bottom=depth + stratum.thickness))
        depth += stratum.thickness
    return stacked
