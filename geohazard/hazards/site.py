"""Where new boreholes would do the maps of the planned faces most good."""

from typing import Any

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import cKDTree

from geohazard.declarations.site import SiteSection
from geohazard.errors import InputError
from geohazard.hazards.assessment import Assessment, Outcome
from geohazard.hazards.mine import Mine
from geohazard.io.shapes import read_polygons
from geohazard.spatial.cellwise import thinned
from geohazard.spatial.grid import Grid, nearest_cells
from geohazard.spatial.reach import Reach
from geohazard.spatial.siting import Belief, plan_holes
from geohazard.spatial.zoning.rule import Rules
from geohazard.terms.cache import remembered
from geohazard.terms.text import _, listing
from geohazard.terms.threads import one_blas_thread

_TARGETS = 1200
_CANDIDATES = 700
_MARGIN_IN_REACHES = 0.15


class Siting(Assessment):
    """Chooses among ``candidates`` for the ``served`` maps, which are judged at ``targets`` in the faces."""

    section: SiteSection

    @classmethod
    def lacking(cls, mine: Mine, section: Any) -> list[str]:
        return [] if mine.workings.faces else ["faces"]

    def fit(self) -> None:
        self.served, self.planned = self._served(), _planned_ground(self.mine)
        self.targets = _lattice(self.planned, _TARGETS)
        self.candidates = _candidates(self.mine, self.section, self.planned)
        if (faces := self.mine.workings.faces) and (share := self.planned.area / faces.union().area) < 0.99:
            self.findings.add("faces_outside", share=100 - 100 * share)

    def conclude(self, rules: Rules) -> Outcome:
        outcome, section, area = super().conclude(rules), self.section, self.planned.area
        beliefs = [_belief(each, self.targets) for each in self.served]
        settings = {"risk": rules.risk, "spacing": section.spacing, "miss_cost": section.miss_cost}
        with one_blas_thread():
            plan = remembered(plan_holes)(
                beliefs, self.targets, self.candidates, section.count, **settings, progress=self.progress
            )
        if len(xy := self.candidates[plan.chosen]) < section.count:
            outcome.findings.add("no_room", count=len(xy), spacing=section.spacing)
        wrong, too_safe = (area * shares.mean(axis=0) for shares in (plan.wrong, plan.too_safe))
        outcome.values |= {"planned_m2": area, "wrong_m2": float(wrong[0]), "positions": xy.tolist()}
        outcome.values["gain_m2"] = float(wrong[0] - wrong[-1])
        for name, shares in {"wrong_m2": plan.wrong, "too_safe_m2": plan.too_safe}.items():
            outcome.tables[name] = pd.DataFrame(area * shares.T, columns=[each.key for each in self.served])
        outcome.layers["proposed_holes"] = _proposed(self.mine, xy).assign(
            gain_m2=-np.diff(wrong).round(),
            wrong_after_m2=wrong[1:].round(),
            too_safe_after_m2=too_safe[1:].round(),
        )
        return outcome

    def _served(self) -> list[Outcome]:
        able, wanted = [each for each in self.needs if each.assessment.evidence], self.section.serve or ()
        if missing := [kind for kind in wanted if all(each.assessment.kind != kind for each in able)]:
            message = _("serve: this run makes no kriged map for: {names}. Add its section, or leave it out.")
            raise InputError(message.format(names=listing(missing)))
        if not able:
            raise self.mine.file.source.error(
                _(
                    "There is no map for new boreholes to improve. One needs the unit inflow, or the "
                    "aquiclude's thickness and a water pressure or level, or the rock below the roof "
                    "aquifer; and in a study, its section."
                )
            )
        named = [each for each in able if each.assessment.kind in wanted]
        return named or [each for each in able if each.has_levels] or able


def _planned_ground(mine: Mine) -> Any:
    if not mine.workings.faces:
        raise InputError(_("Siting boreholes needs the planned working faces. Give them in 'faces'."))
    if not (planned := mine.workings.faces.union() & mine.boundary).area:
        raise InputError(_("The working faces lie outside the mapped ground. Give a 'boundary' around them."))
    return planned


def _lattice(ground: Any, count: int) -> np.ndarray:
    """About so many points, each standing for the same area."""
    grid = Grid.from_bounds(ground.bounds, np.sqrt(ground.area / count))
    return grid.centres(*np.nonzero(grid.mask(ground)))


def _candidates(mine: Mine, section: SiteSection, planned: Any) -> np.ndarray:
    holes = mine.placed_xy
    reach = Reach.of(holes).usual
    ground = planned.buffer(_MARGIN_IN_REACHES * reach) & mine.boundary
    if section.no_drilling is not None:
        barred = read_polygons(section.no_drilling, target_crs=mine.crs, near=holes).union()
        # Holes beside the barred ground have to serve it.
        ground = ((ground | (planned & barred).buffer(reach)) & mine.boundary) - barred
    xy = _lattice(ground, _CANDIDATES).round() if ground.area else np.empty((0, 2))
    xy = xy[shapely.contains_xy(ground, *xy.T) & (cKDTree(holes).query(xy)[0] >= section.spacing)]
    if not len(xy):
        raise InputError(
            _("No ground in or near the faces is free to drill. Check 'spacing' and 'no_drilling'.")
        )
    return xy


def _belief(outcome: Outcome, targets: np.ndarray) -> Belief:
    """Where the ground is not assessed, the mine-wide class shares stand in."""
    zoning = outcome.zoned
    rows, columns = nearest_cells(zoning.grid, targets)
    chances = zoning.probabilities[:, rows, columns]
    spread = thinned(zoning.probabilities)
    known = np.isfinite(spread[0])
    shares = spread[:, known].mean(axis=1) if known.any() else np.full(len(chances), 1 / len(chances))
    chances = np.where(np.isnan(chances), shares[:, None], chances)
    exceeded = (1 - chances.cumsum(axis=0)[:-1]).clip(0, 1)
    if number := outcome.assessment.deciding_break:
        exceeded = exceeded[number - 1 : number]
    return Belief(
        exceeded, outcome.assessment.evidence, zoning.assessed[rows, columns], zoning.rules.reach or 0.0
    )


def _proposed(mine: Mine, xy: np.ndarray) -> pd.DataFrame:
    points, faces = shapely.points(xy), mine.workings.faces
    gaps, nearest = cKDTree(mine.placed_xy).query(xy)
    columns = {
        "borehole": [f"NEW{number}" for number in range(1, len(xy) + 1)],
        "easting": xy[:, 0].astype(np.int64),
        "northing": xy[:, 1].astype(np.int64),
        "nearest_face": faces
        and faces.names[shapely.distance(points[:, None], faces.geometries).argmin(axis=1)],
        "nearest_hole": mine.names[mine.placed][nearest],
        "nearest_hole_m": gaps.round(),
    }
    return pd.DataFrame(columns | {"geometry": points})
