"""The mined thickness, and how high the fractures above it rise."""

from collections.abc import Callable

import numpy as np

from geohazard.declarations.roof import RoofSection
from geohazard.errors import InputError
from geohazard.geology.roof import STRENGTH_LABELS, STRENGTHS, FractureLaw, calibrated, strength_number
from geohazard.hazards.hazard import Hazard
from geohazard.hazards.mine import ASSUMED, MEASURED, Mine, first_known
from geohazard.hazards.sites import FaceFactor, Greatest, Sites
from geohazard.io.table import read_table
from geohazard.spatial.normal import Normal
from geohazard.terms.text import _, listing

Law = Callable[[np.ndarray], np.ndarray]
MEASURED_HEIGHT = "measured_fracture_height"


class MinedThickness:
    """A face's or a hole's own mining height; elsewhere the kriged height or, without one, the whole seam."""

    def __init__(self, check: Hazard) -> None:
        mine = check.mine
        self.planned, given = FaceFactor.of(mine, "mining_height"), mine.quantity("mining_height")
        self.own = np.where(given.basis == MEASURED, given.values, np.nan)
        # A constant that is safer than the measured heights fills no gap, and so is nowhere assumed.
        assumed = given.values[given.basis == ASSUMED].max(initial=-np.inf)
        constant = (
            assumed if assumed > 0 else np.nan if np.isfinite(self.own).any() else self.planned.constant
        )
        heights = first_known(self.own, constant)
        at_holes = first_known(heights, mine.numbers("seam_thickness"))
        if np.isfinite(at_holes).any():
            key = "mining_height" if np.isfinite(heights).any() else "seam_thickness"
            self.usual = check.krige_or_greatest(key, at_holes)
        elif np.isfinite(self.planned.greatest):
            self.usual = Greatest(np.full(len(mine), self.planned.greatest))
        else:
            raise mine.file.source.error(
                _(
                    "The roof check needs the mined thickness. Give a mining height or a seam thickness as a "
                    "column, mining_height as an attribute of the faces, or mining_height in 'constants'."
                )
            )

    def at(self, sites: Sites) -> Normal:
        exact = first_known(sites.own(self.own), self.planned.in_faces(sites))
        return sites.within_reach(sites.quantity(self.usual).at_least(0).replaced(exact))


class Fractures:
    """The fracture law at a site: that for the rock of the nearest hole which logged the roof or its rock."""

    def __init__(self, mine: Mine, section: RoofSection, recorded: np.ndarray) -> None:
        own, ratio = section.height_coefficients, section.height_ratio
        if own is not None and (len(own) != 5 or not own[1]):
            raise InputError(_("height_coefficients: give five numbers, a,b,c,d,e, with b above zero."))
        self.laws = [
            FractureLaw(own[:3] if own else law.standard, own[3:] if own else law.linear, law.caving, ratio)
            for law in STRENGTHS.values()
        ]
        given = np.full(len(mine), np.nan)
        if header := mine.file.find("rock_strength"):
            labels = mine.file.labels(header)
            given = np.array([label and strength_number(label) for label in labels], float)
            if (unknown := np.isnan(given) & labels.astype(bool)).any():
                message = _("This is not a rock strength. Use one of: {names}.")
                mine.file.refuse(unknown, message.format(names=listing(map(_, STRENGTH_LABELS))), header)
        self.usual, self.holes = strength_number(section.strength) or 0, mine.xy
        self.at_holes = np.where(recorded, first_known(given, self.usual), given)
        self.factor, self.error = 1.0, section.height_error

    def calibrate(self, check: Hazard, lift: np.ndarray) -> None:
        """On the heights measured at the holes, with this ``lift``, in the faces and in a table."""
        mine, faces = check.mine, check.mine.workings.faces
        ratios = [mine.numbers(MEASURED_HEIGHT) / self.law(check.hole_sites())(lift)]
        tables = [faces.table] if faces and faces.table.find(MEASURED_HEIGHT) else []
        if check.section.measured_heights is not None:
            tables.append(table := read_table(check.section.measured_heights, vocabulary=mine.vocabulary))
            table.column(MEASURED_HEIGHT)
        # The weakest rock of the mine gives the greatest ratio.
        law = self.laws[self.strength(check.hole_sites()).max()]
        for table in tables:
            heights, mined = table.numbers(MEASURED_HEIGHT), table.numbers("mining_height")
            if (lacking := (heights > 0) & ~(mined > 0)).any():
                table.refuse(
                    lacking, _("A measured height needs its mining height."), table.column(MEASURED_HEIGHT)
                )
            ratios.append(heights / law.height(mined))
        found = np.concatenate(ratios)
        if len(found := found[np.isfinite(found) & (found > 0)]):
            self.factor, self.error = calibrated(found, self.error)
            check.findings.add("calibrated", count=len(found), factor=self.factor)

    def strength(self, sites: Sites) -> np.ndarray:
        """Each site's place in ``STRENGTHS``."""
        return first_known(sites.nearest(self.holes, self.at_holes), self.usual).astype(int)

    def law(self, sites: Sites, caved: bool = False) -> Law:
        """From the mined thickness at each site to the height of the fractured zone, or of the caved one."""
        strength, factor = self.strength(sites), 1 if caved else self.factor
        laws = {n: self.laws[n].caved_height if caved else self.laws[n].height for n in np.unique(strength)}
        if len(laws) == 1:
            return lambda lift: factor * laws[strength[0]](lift)
        return lambda lift: (
            factor * np.select([strength == n for n in laws], [f(lift) for f in laws.values()])
        )


def linearised(law: Law, lift: Normal) -> Normal:
    """A law of the mined thickness, with its slope over one standard deviation either way."""
    slope = (law(lift.mean + lift.std) - law(lift.mean - lift.std)) / (
        2 * np.where(lift.std > 0, lift.std, 1)
    )
    return Normal(law(lift.mean), (lift * slope).slopes, lift.errors)
