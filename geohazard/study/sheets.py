"""The paper, scale and title block of a study's sheets."""

from dataclasses import replace

from geohazard.hazards.assessment import Outcome
from geohazard.report.drawing.layout import Layout, ScaledPlot, layout_of
from geohazard.study.run import AssessedStudy


def sheet_layout(study: AssessedStudy, outcome: Outcome) -> Layout:
    """The title block names the seam that the outcome is of, unless the study gives that name itself."""
    layout, keys = layout_of(study.study.mine), {each.key for each in (outcome, *outcome.assessment.needs)}
    entries = sorted(study.study.entries, key=lambda entry: entry.key != outcome.key)
    seam = next((entry.seam[0] for entry in entries if entry.seam and entry.key in keys), "")
    return replace(layout, seam=(layout.seam if len(study.leads) == 1 else "") or seam)


def add_title_blocks(study: AssessedStudy) -> None:
    """The chapters' own maps, which a web page embeds, stay on A4."""
    for chapter in study.chapters.values():
        layout = replace(sheet_layout(study, chapter.outcome), paper=None, scale=None)
        chapter.maps |= {
            name: each.on(layout) for name, each in chapter.maps.items() if isinstance(each, ScaledPlot)
        }
