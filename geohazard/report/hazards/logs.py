"""The chapter on the factors that came from the logs."""

from geohazard.hazards.logs import FACTOR_KEYS
from geohazard.report.hazards.base import HazardChapter, Say
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import term


class Chapter(HazardChapter):
    def write(self) -> None:
        found = self.mine.logged
        labels = (_(term(key).label) for key in FACTOR_KEYS if term(key).column in found.frame)
        counts = {"holes": found.frame.notna().any(axis=1).sum(), "rows": len(found.frame)}
        self.say(
            Say.FINDING,
            _("Factors for {holes} of {rows} boreholes: {factors}."),
            factors=listing(labels, most=20),
            **counts,
        )
        sandy = self.section.siltstone == "sandstone"
        self.method += [
            _("A value in the borehole file takes the place of the one from the log."),
            _("Siltstone counts as sandstone.") if sandy else _("Siltstone counts as mudstone."),
        ]
        if found.problems:
            depths = {"top_depth_m": _("From (m)"), "bottom_depth_m": _("To (m)")}
            labels_of = {"borehole": _("Borehole"), **depths, "problem": _("Problem"), "detail": _("Detail")}
            self.add_table("problems", _("Problems in the logs"), found.problem_table(), False, **labels_of)
