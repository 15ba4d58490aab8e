"""The site section: where new boreholes would do the maps of the planned faces most good."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import cKDTree

from geohazard.declarations.site import SiteSection
from geohazard.errors import DataWarning, InputError
from geohazard.io.shapes import read_polygons
from geohazard.report.chapter import Listing, Plot
from geohazard.report.maps.overlays import Features
from geohazard.spatial.grid import Grid
from geohazard.spatial.siting import Belief, Plan, plan_holes
from geohazard.spatial.zoning.rule import usual_reach
from geohazard.study.mine import Mine
from geohazard.study.parts import Component, NamedLayer, Part
from geohazard.terms.text import _, listing
from geohazard.terms.threads import one_blas_thread

_TARGETS = 1200
_CANDIDATES = 700
_MARGIN_IN_REACHES = 0.15
_HECTARE = 1e4


def assess(mine: Mine, section: SiteSection) -> Part:
    served, planned = _served(mine, section), _planned_ground(mine)
    targets = _lattice(planned, _TARGETS)
    candidates = _candidates(mine, section, planned)
    with one_blas_thread():
        plan = plan_holes(
            [_belief(component, targets) for component in served],
            targets,
            candidates,
            section.count,
            risk=mine.rules.risk,
            spacing=section.spacing,
            miss_cost=section.miss_cost,
            progress=mine.progress,
        )
    if len(plan.chosen) < section.count:
        message = _("There is room for only {count} boreholes, {spacing:g} m apart.")
        warnings.warn(
            message.format(count=len(plan.chosen), spacing=section.spacing), DataWarning, stacklevel=2
        )
    wrong, too_safe = (planned.area * shares.mean(axis=0) for shares in (plan.wrong, plan.too_safe))
    part = Part(key="site", title=_("Where to drill next"))
    part.values = {
        "planned_m2": planned.area,
        "wrong_m2": float(wrong[0]),
        "gain_m2": float(wrong[0] - wrong[-1]),
    }
    _add_holes(mine, part, candidates[plan.chosen], wrong, too_safe)
    _describe(part, section, served, plan, planned.area)
    return part


def _served(mine: Mine, section: SiteSection) -> list[Component]:
    able = {key: component for key, component in mine.components.items() if component.evidence}
    if missing := [key for key in section.serve or () if key not in able]:
        message = _("serve: this run makes no kriged map for: {names}. Add its section, or leave it out.")
        raise InputError(message.format(names=listing(missing)))
    if not able:
        raise mine.table.source.error(
            _(
                "There is no map for new boreholes to improve. One needs the unit inflow, or the aquiclude's "
                "thickness and a water pressure or level, or the rock below the roof aquifer; and in a "
                "study, its section."
            )
        )
    hazards = [key for key, component in able.items() if component.zoning.scheme.levels]
    return [able[key] for key in dict.fromkeys(section.serve or hazards or able)]


def _planned_ground(mine: Mine) -> Any:
    if not mine.workings.faces:
        raise InputError(_("Siting boreholes needs the planned working faces. Give them in 'faces'."))
    faces = mine.workings.faces.union()
    if not (planned := faces & mine.boundary).area:
        raise InputError(_("The working faces lie outside the mapped ground. Give a 'boundary' around them."))
    if planned.area < 0.99 * faces.area:
        message = _("{share:.0f} % of the faces lies outside the mapped ground, and gets no new boreholes.")
        warnings.warn(message.format(share=100 - 100 * planned.area / faces.area), DataWarning, stacklevel=2)
    return planned


def _lattice(ground: Any, count: int) -> np.ndarray:
    """About so many points, each standing for the same area."""
    grid = Grid.from_bounds(ground.bounds, np.sqrt(ground.area / count))
    return grid.centres(*np.nonzero(grid.mask(ground)))


def _candidates(mine: Mine, section: SiteSection, planned: Any) -> np.ndarray:
    holes = mine.xy[mine.placed]
    ground = planned.buffer(_MARGIN_IN_REACHES * usual_reach(holes)) & mine.boundary
    if section.no_drilling:
        barred = read_polygons(section.no_drilling, target_crs=mine.crs, near=holes).union()
        # Holes beside the barred ground have to serve it.
        ground = ((ground | (planned & barred).buffer(usual_reach(holes))) & mine.boundary) - barred
    xy = _lattice(ground, _CANDIDATES).round() if ground.area else np.empty((0, 2))
    xy = xy[shapely.contains_xy(ground, *xy.T) & (cKDTree(holes).query(xy)[0] >= section.spacing)]
    if not len(xy):
        raise InputError(
            _("No ground in or near the faces is free to drill. Check 'spacing' and 'no_drilling'.")
        )
    return xy


def _belief(component: Component, targets: np.ndarray) -> Belief:
    """Where the ground is not assessed, the mine-wide class shares stand in."""
    zoning, grid = component.zoning, component.zoning.grid
    cells = ((grid.north, grid.west) * np.array([1, -1]) + targets[:, ::-1] * (-1, 1)) // grid.cell_size
    rows, columns = cells.astype(int).clip(0, np.array(grid.shape) - 1).T
    chances = zoning.probabilities[:, rows, columns]
    known = np.isfinite(zoning.probabilities[0])
    shares = (
        zoning.probabilities[:, known].mean(axis=1)
        if known.any()
        else np.full(len(chances), 1 / len(chances))
    )
    chances = np.where(np.isnan(chances), shares[:, None], chances)
    exceeded = (1 - chances.cumsum(axis=0)[:-1]).clip(0, 1)
    if number := component.evidence_break:
        exceeded = exceeded[number - 1 : number]
    return Belief(exceeded, component.evidence, zoning.assessed[rows, columns], zoning.rules.reach or 0.0)


def _add_holes(mine: Mine, part: Part, xy: np.ndarray, wrong: np.ndarray, too_safe: np.ndarray) -> None:
    from geopandas import GeoDataFrame

    points, faces = shapely.points(xy), mine.overlays.faces
    names = np.array([f"NEW{number}" for number in range(1, len(xy) + 1)], object)
    gaps, nearest = cKDTree(mine.xy[mine.placed]).query(xy)
    frame = pd.DataFrame(
        {
            "borehole": names,
            "easting": xy[:, 0].astype(np.int64),
            "northing": xy[:, 1].astype(np.int64),
            "nearest_face": faces.names[shapely.distance(points[:, None], faces.shapes).argmin(axis=1)],
            "nearest_hole": mine.names[mine.placed][nearest],
            "nearest_hole_m": gaps.round(),
            "gain_m2": -np.diff(wrong).round(),
            "wrong_after_m2": wrong[1:].round(),
            "too_safe_after_m2": too_safe[1:].round(),
        }
        | ({"synthetic": True} if mine.synthetic else {})
    )
    labels = {
        "borehole": _("Borehole"),
        "easting": _("Easting (m)"),
        "northing": _("Northing (m)"),
        "nearest_face": _("Working face"),
        "nearest_hole": _("Nearest borehole"),
        "nearest_hole_m": _("Distance (m)"),
        "gain_m2": _("Expected gain (m²)"),
        "wrong_after_m2": _("Still wrongly zoned (m²)"),
    }
    title = _("Proposed boreholes")
    part.listings["holes"] = Listing(title, frame, labels, whole=True)
    part.layers["proposed_holes"] = NamedLayer(
        title, GeoDataFrame(frame, geometry=points, crs=mine.crs), "borehole"
    )
    part.values["positions"] = xy.tolist()
    mine.overlays = replace(mine.overlays, proposed_holes=Features(points, names))


def _describe(part: Part, section: SiteSection, served: list[Component], plan: Plan, area: float) -> None:
    sentence = _(
        "{map}: of {area:,.1f} ha in the faces, {before:,.1f} ha are expected to be wrongly zoned or are not "
        "assessed. The {count} new holes should bring that to {after:,.1f} ha."
    )
    hectares = {each.title: shares * area / _HECTARE for each, shares in zip(served, plan.wrong, strict=True)}
    part.findings += [
        sentence.format(
            map=title, area=area / _HECTARE, before=wrong[0], after=wrong[-1], count=len(plan.chosen)
        )
        for title, wrong in hectares.items()
    ]
    part.caveats.append(
        _("The gain is an average over what the holes could find. One campaign can gain much more, or less.")
    )
    if weak := [each.title for each in served if not each.values.get("skilful")]:
        doubt = _("These maps have no demonstrated skill, so the gain expected of them is doubtful: {names}.")
        part.caveats.append(doubt.format(names=listing(weak)))
    part.method += [
        _(
            "Each hole is taken to be logged and tested for every map served, and the variograms to stay as "
            "they are. The holes are chosen together, to leave the least area whose zone differs from the "
            "truth, and are listed in the order to drill. The table gives the mean over the maps."
        ),
        _("Ground zoned too safe weighs {cost:g} against 1 for ground zoned too cautiously.").format(
            cost=section.miss_cost
        ),
    ]
    if any(each.key == "roof" for each in served):
        part.method.append(_("For the roof, only whether the fractures reach the aquifer counts."))
    part.plots["gain"] = Plot(
        _("Expected wrongly zoned area in the faces"), partial(_draw_gain, hectares=hectares)
    )


def _draw_gain(figure: Any, hectares: dict[str, np.ndarray]) -> None:
    axes = figure.subplots()
    for title, wrong in hectares.items():
        axes.plot(wrong, marker="o", markersize=4, label=title)
    axes.set(xlabel=_("Number of new boreholes"), ylabel=_("Area (ha)"), ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right upper", frameon=False)
