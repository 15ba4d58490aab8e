"""The rock below the roof aquifer, the mined thickness and the fracture law at every place."""

from collections.abc import Callable

import numpy as np

from geohazard.declarations.roof import RoofSection
from geohazard.errors import InputError
from geohazard.geology.roof import (
    LIFT_RANGE,
    STRENGTH_LABELS,
    STRENGTHS,
    FractureLaw,
    outside_range,
    strength_number,
)
from geohazard.spatial.normal import Normal
from geohazard.study.places import Places, first_known
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import term


class RoofInputs:
    """``strength`` indexes ``STRENGTHS``, and ``recorded`` marks the holes that measured the rock."""

    def __init__(self, places: Places, section: RoofSection) -> None:
        self._places, self._section = places, section
        self.notes: list[str] = []
        self.method: list[str] = []
        self._laws = _laws(section)
        thickness = places.mine.numbers("roof_thickness")
        self.recorded = ~np.isnan(thickness)
        self.rock = places.within_reach(
            places.kriged(_(term("roof_thickness").label), thickness, "roof_thickness")
        )
        self.lift = places.within_reach(self._lift())
        self.strength = self._strength()
        self._used = np.unique(self.strength).tolist()
        self._describe()

    def height(self, lift: np.ndarray) -> np.ndarray:
        laws = [self._laws[number].height(lift) for number in self._used]
        return laws[0] if len(laws) == 1 else np.select([self.strength == each for each in self._used], laws)

    def needed(self, lift: np.ndarray) -> np.ndarray:
        """The fractured zone and the protective layer."""
        fixed = self._section.protective_layer
        return self.height(lift) + (self._section.protective_ratio * lift if fixed is None else fixed)

    def linearised(self, law: Callable[[np.ndarray], np.ndarray]) -> Normal:
        """A law of the mined thickness, with its slope over one standard deviation either way."""
        mean, step = self.lift.mean, self.lift.std
        slope = (law(mean + step) - law(mean - step)) / (2 * np.where(step > 0, step, 1))
        return Normal(law(mean), (self.lift * slope).slopes, self.lift.errors)

    def _lift(self) -> Normal:
        places, mine = self._places, self._places.mine
        file, planned = mine.points.table, places.of_faces("mining_height")
        own = file.numbers("mining_height") if file.find("mining_height") else np.full(len(mine), np.nan)
        heights = first_known(own, mine.constants.get("mining_height", np.nan))
        at_holes = first_known(heights, mine.numbers("seam_thickness"))
        if np.isfinite(at_holes).any():
            key = "mining_height" if np.isfinite(heights).any() else "seam_thickness"
            lift = places.kriged_or_greatest(_(term(key).label), at_holes).at_least(0)
        elif np.isfinite(planned).any():
            lift = places.exact(np.nanmax(planned))
        else:
            raise mine.table.source.error(
                _(
                    "The roof check needs the mined thickness. Give a mining height or a seam thickness as a "
                    "column, mining_height as an attribute of the faces, or mining_height in 'constants'."
                )
            )
        self.method.append(
            _("The mined thickness t is the mining height or, where none is given, the whole seam.")
        )
        return lift.replaced(places.own_first(planned, own))

    def _strength(self) -> np.ndarray:
        """That of the nearest hole which logged the roof or its strength."""
        table, usual = self._places.mine.table, strength_number(self._section.strength) or 0
        given = np.full(len(table), np.nan)
        if header := table.find("rock_strength"):
            labels = table.labels(header)
            given = np.array([label and strength_number(label) for label in labels], float)
            if (unknown := np.isnan(given) & labels.astype(bool)).any():
                message = _("This is not a rock strength. Use one of: {names}.")
                table.refuse(unknown, message.format(names=listing(map(_, STRENGTH_LABELS))), header)
        at_holes = np.where(self.recorded, first_known(given, usual), given)
        return first_known(self._places.nearest(at_holes), usual).astype(int)

    def _describe(self) -> None:
        section, names = self._section, [_(name) for name in STRENGTH_LABELS]
        if section.height_ratio is not None:
            self.notes.append(
                _("Fractured zone: {ratio:g} × t, as measured.").format(ratio=section.height_ratio)
            )
        else:
            self.notes.append(_("Roof: {names}.").format(names=listing(names[n] for n in self._used)))
            formula = _(
                "Fractured zone in {rock}: H = 100 t / ({0:g} t + {1:g}) + {2:g} for t of {low:g} to "
                "{high:g} m. Outside that range, {3:g} t + {4:g} counts where it is higher."
            )
            low, high = LIFT_RANGE
            for number in self._used:
                law = self._laws[number]
                self.method.append(
                    formula.format(*law.standard, *law.linear, rock=names[number], low=low, high=high)
                )
            if share := outside_range(self.lift.mean[self._places.cells]).mean():
                note = _(
                    "On {share:.0f} % of the ground the mined thickness is outside the usual formula's range."
                )
                self.notes.append(note.format(share=max(100 * share, 1)))
            self.method.append(_("These formulas are partly second-hand and partly unchecked."))
        self.method.append(
            _("Clearance = rock between seam and aquifer − H − a protective layer of {layer}.").format(
                layer=f"{section.protective_ratio:g} t"
                if section.protective_layer is None
                else f"{section.protective_layer:g} m"
            )
        )


def _laws(section: RoofSection) -> list[FractureLaw]:
    own = section.height_coefficients
    if own is not None and (len(own) != 5 or not own[1]):
        raise InputError(_("height_coefficients: give five numbers, a,b,c,d,e, with b above zero."))
    return [
        FractureLaw(own[:3] if own else law.standard, own[3:] if own else law.linear, section.height_ratio)
        for law in STRENGTHS.values()
    ]
