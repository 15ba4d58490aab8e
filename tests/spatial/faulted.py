"""Faulted ground with known truth, made without the code under test."""

import numpy as np
import shapely

from tests.spatial.fields import gaussian_field

WIDTH, HEIGHT = 5000.0, 4000.0
LAYOUTS = ("through", "crossing", "ending", "abutting", "ring", "varying", "swarm")


def left_of(line, xy):
    """Of a straight line."""
    (start, end), offsets = np.array(line), xy - line[0]
    return (end - start)[0] * offsets[:, 1] - (end - start)[1] * offsets[:, 0] > 0


def share_along(line, xy):
    chord = np.subtract(line[-1], line[0])
    return (xy - line[0]) @ chord / (chord @ chord)


def faults(layout, rng, xy):
    """Traces, and how far each raises the positions for a throw of one."""
    a, b, c, d = rng.uniform(-400, 400, 4)
    west, east = [(1600 + a, 0), (1900 + b, HEIGHT)], [(3500 + c, 0), (3200 + d, HEIGHT)]
    across = [(0, 1800 + c), (WIDTH, 2200 + d)]
    if layout in ("through", "crossing", "varying"):
        lines = [west, across if layout == "crossing" else east]
        wave = 0.3 * (layout == "varying")
        return lines, [
            left_of(each, xy) * (1 + wave * np.sin(5 * share_along(each, xy) + a)) for each in lines
        ]
    if layout == "ending":
        lines = [[west[0], (1800 + b, 2700)], [(3000 + c, 800), (3800 + d, 3300)]]
        one, two = (share_along(each, xy) for each in lines)
        tapers = ((1 - one) / 0.3).clip(0, 1), np.sqrt((4 * two * (1 - two)).clip(0))
        return lines, [(left_of(each, xy) - 0.5) * taper for each, taper in zip(lines, tapers, strict=True)]
    if layout == "abutting":
        branch = [np.mean(west, axis=0) + np.array([15, 0]), across[1]]
        return [west, branch], [left_of(west, xy), left_of(branch, xy) & ~left_of(west, xy)]
    if layout == "ring":
        ring = shapely.Point(2500 + a, 2000 + b).buffer(1100, quad_segs=3)
        return [shapely.get_coordinates(ring)], [-1.0 * shapely.contains_xy(ring, *xy.T)]
    lines, raised = [], []
    for centre, angle, length in zip(
        rng.uniform(0, (WIDTH, HEIGHT), (50, 2)),
        rng.uniform(0, 3.14, 50),
        rng.uniform(400, 1600, 50),
        strict=True,
    ):
        half = length / 2 * np.array([np.cos(angle), np.sin(angle)])
        lines.append(line := [centre - half, centre + half])
        along, distance = (
            share_along(line, xy),
            shapely.distance(shapely.LineString(line), shapely.points(xy)),
        )
        fading = np.sqrt((4 * along * (1 - along)).clip(0)) * np.exp(-2 * distance / length)
        raised.append((left_of(line, xy) - 0.5) * fading * length / 4000)
    return lines, raised


def faulted_seam(layout, seed, holes=60, effect=1.0, checks=400):
    """Traces, throws (above zero if the left is up), holes, values, and checks within 250 m of a fault."""
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    xy = rng.uniform(0, (WIDTH, HEIGHT), (holes + checks, 2))
    lines, raised = faults(layout, rng, xy)
    throws = effect * rng.uniform(40, 90, len(lines)) * rng.choice([-1, 1], len(lines))
    seam = 600 + xy @ rng.normal(0, 0.01, 2) + throws @ np.array(raised, float)
    seam += 10 * gaussian_field(rng, xy, rng.choice(["matern", "spherical"]), 3500, 0.005)
    near = shapely.dwithin(shapely.MultiLineString(lines), shapely.points(xy), 250) & (
        np.arange(len(xy)) >= holes
    )
    if layout == "swarm":
        throws *= [shapely.LineString(line).length / 4000 for line in lines]
    return lines, throws, xy[:holes], seam[:holes], xy[near], seam[near]
