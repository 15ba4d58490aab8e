"""The logs section: gives the holes the factors that the borehole file lacks."""

from geohazard.declarations.logs import LogSection
from geohazard.hazards.logs import FACTOR_KEYS, read_borehole_logs, targets_of
from geohazard.report.chapter import Listing
from geohazard.study.mine import Mine
from geohazard.study.parts import Part
from geohazard.terms.text import _, listing
from geohazard.terms.vocabulary import term


def assess(mine: Mine, section: LogSection) -> Part:
    mine.progress(_("Reading the logs"), 0, 1)
    logs = read_borehole_logs(
        section, mine.table, vocabulary=mine.options.vocabulary, protect=mine.job.protect
    )
    found = logs.factors(targets_of(section))
    keys = [key for key in FACTOR_KEYS if term(key).column in found.frame]
    for key in keys:
        mine.supply(key, found.frame[term(key).column].to_numpy())
    mine.synthetic |= found.synthetic
    part = Part(key="logs", title=_("Factors from the logs"))
    part.findings.append(
        _("Factors for {holes} of {rows} boreholes: {factors}.").format(
            holes=found.frame.notna().any(axis=1).sum(),
            rows=len(mine),
            factors=listing((_(term(key).label) for key in keys), most=20),
        )
    )
    part.method.append(_("A value in the borehole file takes the place of the one from the log."))
    part.method.append(
        _("Siltstone counts as sandstone.")
        if section.siltstone == "sandstone"
        else _("Siltstone counts as mudstone.")
    )
    if found.problems:
        labels = {
            "borehole": _("Borehole"),
            "top_depth_m": _("From (m)"),
            "bottom_depth_m": _("To (m)"),
            "problem": _("Problem"),
            "detail": _("Detail"),
        }
        part.listings["problems"] = Listing(_("Problems in the logs"), found.problem_table(), labels)
    return part
