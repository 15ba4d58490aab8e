"""The chapter on a vulnerability or water-abundance index."""

import pandas as pd

from geohazard.hazards.index.factors import FAULT_FACTORS, factor_label
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.terms.text import N_, _, listing

_TITLES = {"vulnerability": N_("Vulnerability index"), "abundance": N_("Water-abundance index")}
_WEIGHTINGS = {
    "judged": N_("The weights are the user's judgement."),
    "entropy": N_("The weights follow the entropy of the scaled factors at the holes, not their importance."),
    "combined": N_("The weights are the geometric mean of the user's judgement and the entropy weights."),
    "equal": N_("The weights are equal."),
}


class Chapter(HazardChapter):
    words = {
        "flat": (
            Say.DATA_WARNING,
            N_("These factors are the same everywhere, and add nothing to the index: {names}."),
        ),
        "past_range": (
            Say.EXTRAPOLATION_WARNING,
            N_("These factors now run past their frozen range, so the index can exceed 1: {names}."),
        ),
    }

    def name(self) -> str:
        return _(_TITLES[self.assessment.index.index])

    def field_name(self, key: str) -> str:
        return factor_label(self.mine, key)[0]

    def surface_name(self, key: str) -> str:
        number = key.removeprefix("index_factor_")
        return (
            self.field_name(self.assessment.index.factors[int(number) - 1].name)
            if number != key
            else self.name()
        )

    def write(self) -> None:
        index, weights = self.assessment.index, self.assessment.weights
        labels = self._add_factors()
        relative = _(
            "The index is relative: it paints part of any mine red, and a low zone is not safe ground. It "
            "is left out of the combined hazard."
        )
        self.say(Say.NOTE | Say.CAVEAT, relative)
        shares = (f"{label} {weight:.3f}" for label, weight in zip(labels, index.weights, strict=True))
        self.say(Say.NOTE | Say.FINDING, _("Weights: {weights}."), weights=listing(shares, most=20))
        self.say(Say.NOTE | Say.FINDING, _("Classes: {scheme}."), scheme=_(self.assessment.scheme.title))
        self.method += [
            _(
                "The index is the sum of weight × factor, each factor's surface scaled from 0 at its safe "
                "end to 1 at the other. The AHP formulas are second-hand, and the rest is unchecked against "
                "its sources."
            ),
            _(_WEIGHTINGS[index.basis]),
        ]
        if weights.comparisons is not None:
            consistent = _("The comparisons have a consistency ratio of {ratio:.3f}.")
            self.say(Say.METHOD, consistent, ratio=weights.consistency_ratio)
            matrix = pd.DataFrame(weights.comparisons, labels.rename(_("Factor")), labels)
            self.add_table("comparisons", _("AHP comparisons"), matrix.reset_index(), True)
        if any(factor.name in FAULT_FACTORS for factor in index.factors):
            note = _("Faults count within {radius:g} m. The scores are those of the kriged factors alone.")
            self.say(Say.METHOD, note, radius=index.fault_radius)
        if frozen := self.section.frozen:
            note = _("The factors, their ranges, the weights and the breaks are frozen in {file}.")
            self.say(Say.METHOD, note, file=getattr(frozen, "name", "index_model.json"))
        self.add_skill()

    def _add_factors(self) -> pd.Series:
        """Returns their labels."""
        weights, ends = self.assessment.weights, {True: _("low values"), False: _("high values")}
        rows = [
            (each.name, *factor_label(self.mine, each.name), ends[each.protective], each.low, each.high)
            for each in self.assessment.index.factors
        ]
        frame = pd.DataFrame(rows, columns=["factor", "label", "unit", "danger", "low", "high"])
        self.add_table(
            "factors",
            _("Factors and weights"),
            frame.assign(**(weights.parts if len(weights.parts) > 1 else {}), weight=weights.values),
            True,
            label=_("Factor"),
            unit=_("Unit"),
            danger=_("Raises the index at"),
            low=_("Least"),
            high=_("Greatest"),
            judged=_("Judged weight"),
            entropy=_("Entropy weight"),
            weight=_("Weight"),
        )
        return frame["label"]
